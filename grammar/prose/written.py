"""Reads when a customer's backup says that damage was first reported in writing."""

from datetime import date

from grammar.facts import Open, one_of
from grammar.prose.correspondence import KINDS
from grammar.prose.doubt import is_foreign, unexplained
from grammar.prose.phrases import Group, Passage, Word, any_has

HOW = (*KINDS, "written", "oral", "found")
_UNCLEAR = "which date is that of the written report is unclear"
_IN_DOUBT = "leaves the written report in doubt"


def first_written(passage: Passage, written: list[Word], unsure: list[Word], other: list[Word]) -> date | Open | None:
    """Takes the dates of written reports, those that may be, and those of calls and findings. None means never."""
    if why := _why_in_doubt(passage, written):
        return Open(why)
    if not written:
        never = _never_in_writing(passage)
        if never or not _is_the_written_one(passage, unsure):
            return _not_in_writing(passage, unsure, never)
        written, unsure = unsure, []
    days = [day.value for day in written]
    if len(set(days)) > 1 and any(day.clause.has("until") for day in written):
        return one_of("it gives several dates for the first written report", *days)
    if any(map(_is_called_the_first, written)):
        unsure = [day for day in unsure if day.clause.has(*KINDS) and day.clause.has("damage")]
    maybe = [day.value for day in unsure if _may_date_a_report(day)]
    if not all(isinstance(day, date) for day in days + maybe):
        return one_of("the date of the report can be read in two ways", *days, *maybe)
    return _earliest(passage, written, maybe, other)


def _earliest(passage: Passage, written: list[Word], maybe: list[date], other: list[Word]) -> date | Open:
    earliest: date = min(day.value for day in written)
    if shared := [
        beside.value for day in written if not day.clause.has(*HOW) for beside in day.clause.find("date")[1:]
    ]:
        return one_of(_UNCLEAR, earliest, *shared)
    if later := [day.value for day in other if isinstance(day.value, date) and day.value > earliest]:
        return one_of(_UNCLEAR, earliest, *later)
    undated = next(filter(_tells_of_an_undated_report, passage.sentences), None)
    if undated and not undated.has("them"):
        return Open(f"{passage.quote(undated)} speaks of an undated report", high=earliest, stated=True)
    return one_of("an earlier report may have been in writing too", earliest, *(day for day in maybe if day < earliest))


def _why_in_doubt(passage: Passage, written: list[Word]) -> str:
    if written:
        for word in passage.find("unsent", "reverse", "withdraw", "driver", "hedge", "future", "would"):
            if _qualifies_a_report(word, written):
                return f"{unexplained(word)} {_IN_DOUBT}"
        for word in passage.find("reverse", "month", "ordinal", "duration"):
            if word.at > written[0].sentence[0].at and _may_redate(word):
                return f"{unexplained(word)} {_IN_DOUBT}"
        for word in passage.find("not"):
            if word.at > written[-1].sentence[-1].at and _denies_any_report(word):
                return f"{passage.quote(word.sentence)} {_IN_DOUBT}"
    if passage.has("unknown", "foreign"):
        for clause in passage.clauses:
            if is_unread(clause):
                return f"{passage.quote(clause)} was not understood"
    for day in written:
        if _is_negated(day):
            return f"{passage.quote(day.sentence)} may deny that the report was made"
        deadline = day.step(-1).has("by", "before") and not any_has(day.before(), "not")
        if deadline or any_has(day.before("date"), "request"):
            return f"{unexplained(day)} may be when the report was due"
    return ""


def is_unread(clause: Group) -> bool:
    """Mostly unknown words, which are not merely an item's description."""
    return len(clause) > 3 and is_foreign(clause) and not clause.has("product")


def _qualifies_a_report(word: Word, written: list[Word]) -> bool:
    """It is in the sentence that dates a report, or takes the report back afterwards."""
    sentence = word.sentence
    if sentence.has("written", *KINDS) and any(day.sentence is sentence for day in written):
        return True
    takes_back = word.has("unsent", "reverse") or (word.has("withdraw") and word.text.endswith(("ed", "ew", "wn")))
    return takes_back and word.at > written[0].at and sentence.has("them", "written", "report", *KINDS)


def _may_redate(word: Word) -> bool:
    """A correction, or a time that was not read as a date: `the 9th`, `wrote again in May`."""
    return word.has("reverse", "ordinal") or (word.sentence.has("written", *KINDS) and not word.precedes(2, *KINDS))


def _denies_any_report(negation: Word) -> bool:
    limited = negation.sentence.has("date", "before", "old", "oral", "only", "id", "then")
    return negation.clause.has("report", "written") and not limited


def _is_negated(day: Word) -> bool:
    """`Did not write on 3 March` and `... but it was never sent`; not `did not write until 3 March`."""
    if not day.sentence.has("not"):
        return False
    if any_has(day.before(), "not") and not any_has(day.before(), "until", "before"):
        return True
    return any(word.at > day.at and word.precedes(2, "sent", "got") for word in day.sentence.find("not"))


def _never_in_writing(passage: Passage) -> bool:
    """`Nothing in writing`, `this claim is our written notice` and `only by phone until this claim`."""
    if passage.has("written"):
        return any(map(_denies_writing, passage.find("written")))
    return any(word.clause.has("oral") and word.sentence.has("this_claim") for word in passage.find("only"))


def _denies_writing(written: Word) -> bool:
    undated_denial = any(group.has("not") and not group.has("date") for group in (written.clause, written.segment))
    return undated_denial or written.clause.has("this_claim")


def _is_the_written_one(passage: Passage, unsure: list[Word]) -> bool:
    """`Written notice of the damage, found on the 2nd, was given on the 9th.`"""
    if len(unsure) != 1:
        return False
    for word in passage.find("written"):
        if not word.clause.has("not", "this_claim") or (word.clause.has("until") and word.clause.has("date")):
            return word.sentence is unsure[0].sentence
    return False


def _not_in_writing(passage: Passage, unsure: list[Word], never: bool) -> date | Open | None:
    if never and not unsure:
        return None
    if unsure and not passage.has("written"):
        why = f"{unexplained(unsure[0])} does not say that it was in writing"
        return one_of(why, *(day.value for day in unsure), None)
    return Open("it does not say when the damage was first reported in writing")


def _is_called_the_first(day: Word) -> bool:
    return day.clause.has("first") or (day.clause.has("not") and day.clause.has("until"))


def _may_date_a_report(day: Word) -> bool:
    bare = len(day.clause) < 3 and not day.step(-1).mark
    return bare or day.clause.says("date") or day.clause.has("report", "sent", "you", "seller", "paper", *KINDS)


def _tells_of_an_undated_report(sentence: Group) -> bool:
    """`We emailed about the damage earlier.`"""
    if not sentence.has("written", *KINDS) or sentence.has("date", "id", "not", "this_claim"):
        return False
    return sentence.has("before", "first", "old") and sentence.has("damage", "report")
