"""Reads the dates in a customer's backup: when damage was found and reported, and what correspondence is cited."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date
from typing import Any

from grammar.facts import Open, one_of
from grammar.prose.correspondence import KINDS, kind_of
from grammar.prose.doubt import is_foreign, unexplained
from grammar.prose.phrases import NO_WORD, Group, Passage, Word, any_has, cue, first
from grammar.values import prefix

HOW = (*KINDS, "written", "oral", "found")
EITHER = (True, False)


def by_received(day: Word, received: date | Open) -> None:
    """A backup speaks of the past, which settles the year of a date that names none."""
    if isinstance(day.value, Open) and "year" in day.value.why and isinstance(received, date):
        past = [choice for choice in day.value.choices if isinstance(choice, date) and choice <= received]
        day.value = max(past, default=day.value)


def read_report(passage: Passage, delivered: date | None) -> tuple[dict[str, Any], set[Word]]:
    """The damage dates, and the words that date a written report."""
    roles: dict[str, list[Word]] = {"written": [], "oral": [], "found": [], "unsure": [], "": []}
    for day in passage.find("date"):
        early = delivered and isinstance(day.value, date) and day.value < delivered
        roles[
            ""
            if early and not (day.sentence.has("damage") and day.sentence.has("report", "found"))
            else _role(day, delivered)
        ].append(day)
    for day in roles["oral"] + roles["found"]:
        day.used = True
    fields = {
        name: one_of("it gives several dates", *(day.value for day in roles[role])) if roles[role] else None
        for name, role in [("phoned", "oral"), ("found", "found")]
    }
    return fields | {"written": _written(passage, roles)}, {*roles["written"], *roles["unsure"]}


def _role(day: Word, delivered: date | None) -> str:
    how = _how(day)
    if how.has(*KINDS):
        about = day.sentence.has("damage", "report", "found", "oral", "first", "written") or day.passage.find(
            *KINDS, "written"
        ) == [how]
        theirs = any(word.text == "your" for word in how.before()[:2])
        return "" if theirs and not day.sentence.has("damage") else "written" if about and not theirs else "unsure"
    borrowed = (
        how.tags and how.clause is not day.clause and len(day.sentence.find("date")) > 1 and "(" not in day.step(1).mark
    )
    if borrowed and day.sentence.says("former", "latter", "respectively"):
        return "unsure"
    if how.has("written") and how.clause is not day.clause and how.clause.has("this_claim", "not"):
        return "oral" if day.clause.has("report") and how.clause.has("this_claim") else "unsure"
    if how.has("written") and how.at > day.clause[-1].at and how.clause[0].has("joint") and day.clause.has("report"):
        return "unsure"
    if how.has("written", "oral"):
        return "written" if how.has("written") else "oral"
    told = cue(day, "date", "report", "found", "event")
    if told.has("report") and not (told.has("found") and told.text != "notice"):
        return "unsure"
    return "found" if how.tags or told.has("found") else "" if told.has("event") or day.value == delivered else "unsure"


def _how(day: Word) -> Word:
    """The word that says how something was told on `day`, or that it was found then."""
    if day.step(1).has(*KINDS, "oral") and not day.step(1).mark and day.step(-1).has("small", "we"):
        return day.step(1)
    for word in day.passage.find("found"):
        if word.text in ("notice", "notices", "open") or word.text == "see" and word is word.clause[0]:
            word.retag((), ["found"])
    how = cue(day, "date", *HOW)
    if (
        len(day.clause) < 3
        and day.clause[0].step(-1).clause.has(*HOW)
        and "," in day.clause[0].mark
        and day.clause[0].text == "on"
    ):
        how = first(day.clause[0].step(-1).clause[::-1], *HOW)
    if day.clause[0].text == "and" and how.clause is not day.clause and "(" not in day.step(1).mark:
        # In `was put in writing and sent on ...` the clause before says how.
        earlier = first(day.passage[day.clause[0].at - 1 :: -1] if day.clause[0].at else [], "date", *HOW)
        how = earlier if earlier.has(*HOW) and earlier.sentence is day.sentence else how
    if how.has("found") and how.at < day.at and any_has(day.before("date", "found"), "report", "sent"):
        # In `what we found was reported on ...` the date is the report's.
        return cue(day, "date", *KINDS, "written", "oral")
    if how is NO_WORD and day.sentence.has("report"):
        ways = [word for word in day.passage.find(*KINDS, "written", "oral") if not word.segment.has("date", "id")]
        near = [
            word for word in ways if word.sentence is day.sentence or word.sentence[0].at == day.sentence[-1].at + 1
        ]
        return near[0] if len(near) == 1 and not near[0].clause.has("not", "this_claim") else NO_WORD
    return how


def _written(passage: Passage, roles: dict[str, list[Word]]) -> date | Open | None:
    written = roles["written"]
    for word in passage.find("unsent", "reverse", "withdraw", "driver", "hedge", "future"):
        if (
            word.sentence.has("written", *KINDS)
            and any(day.at < word.sentence[-1].at + 1 for day in written)
            and word.sentence.has("date")
            and any(day.sentence is word.sentence for day in written)
            or word.has("unsent", "reverse")
            and written
            and word.at > written[0].at
            and word.sentence.has("them", "written", *KINDS)
        ):
            return Open(f"{unexplained(word)} leaves the written report in doubt")
    for word in passage.find("reverse", "month", "ordinal", "duration") if written else ():
        if word.at > written[0].sentence[0].at and (
            word.has("reverse", "ordinal") or word.sentence.has("written", *KINDS) and not word.precedes(2, *KINDS)
        ):
            return Open(f"{unexplained(word)} leaves the written report in doubt")
    for word in passage.find("not") if written else ():
        if (
            word.at > written[-1].sentence[-1].at
            and word.clause.has("report", "written")
            and not word.sentence.has("date", "before", "old", "oral", "only", "id", "then")
        ):
            return Open(f"{passage.quote(word.sentence)} leaves the written report in doubt")
    for clause in passage.clauses:
        if is_foreign(clause) and len(clause) > 3 and not clause.has("product"):
            return Open(f"{passage.quote(clause)} was not understood")
    for day in written:
        negation = first(day.before(), "not")
        unsent = any(w.at > day.at and w.has("not") and w.precedes(2, "sent", "got") for w in day.sentence)
        if negation.tags and not any_has(day.before(), "until", "before") or unsent:
            return Open(f"{passage.quote(day.sentence)} may deny that the report was made")
    never = any(
        word.clause.has("not", "this_claim")
        and not word.clause.has("date")
        or word.clause.has("this_claim")
        or word.segment.has("not")
        and not word.segment.has("date")
        for word in passage.find("written")
    )
    never = (
        never
        or not passage.has("written")
        and any(w.clause.has("oral") and w.sentence.has("this_claim") for w in passage.find("only"))
    )
    days = [day.value for day in written]
    unsure = roles["unsure"]
    affirmed = [
        word
        for word in passage.find("written")
        if not word.clause.has("not", "this_claim") or word.clause.has("until") and word.clause.has("date")
    ]
    if (
        not days
        and not never
        and affirmed
        and unsure
        and unsure[-1].sentence is affirmed[0].sentence
        and len(unsure) == 1
    ):
        # `Written notice of the damage, found on the 2nd, was given on the 9th.`
        written, unsure = unsure, []
        days = [written[0].value]
    if len(set(days)) > 1 and any(day.clause.has("until") for day in written):
        return one_of("it gives several dates for the first written report", *days)
    if any(day.clause.has("first") or day.clause.has("not") and day.clause.has("until") for day in written):
        unsure = [day for day in unsure if day.clause.has(*KINDS) and day.clause.has("damage")]
    maybe = [
        day.value
        for day in unsure
        if not days
        or day.clause.has("report", "sent", "you", "seller", "paper", *KINDS)
        or day.step(-1).mark == ""
        and len(day.clause) < 3
    ]
    if not days:
        if never and not maybe:
            return None
        if maybe and not passage.has("written"):
            return one_of(f"{unexplained(roles['unsure'][0])} does not say that it was in writing", *maybe, None)
        return Open("it does not say when the damage was first reported in writing")
    if not all(isinstance(day, date) for day in days + maybe):
        return one_of("the date of the report can be read in two ways", *days, *maybe)
    earliest = min(days)
    if shared := [other.value for day in written if not day.clause.has(*HOW) for other in day.clause.find("date")[1:]]:
        return one_of("which date is that of the written report is unclear", earliest, *shared)
    if later := [
        day.value for day in roles["oral"] + roles["found"] if isinstance(day.value, date) and day.value > earliest
    ]:
        return one_of("which date is that of the written report is unclear", earliest, *later)
    loose = [
        w
        for w in passage.find("written", *KINDS)
        if not w.sentence.has("date", "id", "not")
        and w.sentence.has("before", "first", "old")
        and w.sentence.has("damage", "report")
        and not w.sentence.has("this_claim")
    ]
    if loose and not loose[0].sentence.has("them"):
        return Open(f"{passage.quote(loose[0].sentence)} speaks of an undated report", high=earliest, stated=True)
    return one_of("an earlier report may have been in writing too", earliest, *(day for day in maybe if day < earliest))


def read_citations(
    passage: Passage, reports: Collection[Word], customer: str, known: Collection[object]
) -> Iterator[dict[str, Any]]:
    """What the backup cites. Ids that are no correspondence come marked as used; `known` are the file's own dates."""
    blank = dict.fromkeys(("reference", "kind", "dated"))
    referenced = set()
    for word in passage.find("id", "plain", "count"):
        if not word.used and (cited := _cites_reference(word, customer)) is not False:
            referenced.add(id(word.sentence))
            yield blank | {"cited": cited, "reference": word.text.upper()}
    dates = [day for day in passage.find("date") if not day.used]
    for sentence in passage.sentences:
        if _may_hide_a_citation(sentence):
            why = f"{passage.quote(sentence)} was not understood, and may cite correspondence"
            yield blank | {"cited": Open(why, EITHER), "reference": Open(why, stated=True)}
    for day in dates:
        kinds = _kinds(day, len(dates))
        doubt = Open(f"{unexplained(day)} may or may not cite correspondence", EITHER)
        if kinds:
            if day in reports:
                doubt = replace(doubt, why=f"{passage.quote(day.clause)} is both a report and a citation")
            sure = (
                day not in reports
                and not _retracted(day)
                and not any(word.text == "never" for word in day.sentence)
                and id(day.sentence) not in referenced
                and not any(any_has(k.before()[:2], "not") for k in kinds)
            )
            sure = sure and not (
                cue(day, "date", *KINDS, "oral", "event").has("oral")
                or day.value in known
                and cue(day, "date", *KINDS, "event").has("event")
            )
            if id(day.sentence) not in referenced or len(day.sentence.find(*KINDS)) > 1:
                kind = one_of("its kind is unclear", *map(kind_of, kinds))
                yield blank | {"cited": sure or doubt, "kind": kind, "dated": day.value}
        elif day not in reports and id(day.sentence) not in referenced:
            role = cue(day, "date", "oral", "written", "event", "found", "paper")
            if not role.has("oral", "written", "event", "found") and not (
                role.has("paper") and role.step(-1).has("ours")
            ):
                yield blank | {"cited": doubt, "kind": Open("its kind is not given"), "dated": day.value}


def _may_hide_a_citation(sentence: Group) -> bool:
    """It is in another language, or names a kind of correspondence beside a day or a number that was not read."""
    if sentence.has("foreign") and sentence.has("unknown"):
        return True
    numbers = [
        word
        for word in sentence
        if word.text[0].isdigit() and word.has("count", "figure", "plain") and not word.step(1).has("unit")
    ]
    if any(is_foreign(word.clause) and len(word.clause) > 3 and not word.clause.has("product") for word in numbers):
        return True
    unread = (
        sentence.has("month")
        and (sentence.has("ordinal") or sentence.says("first", "second"))
        or any(not word.step(-1).has("label") for word in numbers)
        and not sentence.has("product", "money")
    )
    return sentence.has(*KINDS) and not sentence.has("date", "id") and unread


def _retracted(word: Word) -> bool:
    return any(
        other.at > word.at for other in word.passage.find("reverse", "disregard") if not other.text.startswith("amend")
    )


def _cites_reference(word: Word, customer: str) -> bool | Open:
    """`customer` is how the customer's own references start."""
    before = word.before()[:4]
    doubt = Open(f"{unexplained(word)} may or may not cite correspondence", EITHER)
    if not word.has("id"):
        labelled = word.text.isdecimal() and any(
            w.text.startswith(("ref", "numbered")) or w.has(*KINDS) for w in before[:2]
        )
        return doubt if labelled and not any_has(before, "ours") and not word.step(1).has("unit") else False
    if _retracted(word):
        return doubt
    theirs = prefix(word.value) == customer
    spoken = word.clause.has(*KINDS, "reference", "paper", "written")
    named = first(before, "ours", *KINDS, "reference", "paper")
    if named.has("ours") or named.tags and not named.has(*KINDS) and named.step(-1).has("ours"):
        # Their own debit note or receipt has a number too.
        if theirs and word.sentence.has(*KINDS, "reference") and named is not word.step(-1):
            return True
        return doubt if theirs or word.sentence.has(*KINDS) else False
    if theirs or spoken and len(word.text) > 6:
        return spoken or not word.sentence.has("money", "product") or doubt
    return doubt if spoken or len(word.text) > 6 else False


def _kinds(day: Word, dates: int) -> list[Word]:
    """The kinds of correspondence that `day` could be the date of."""
    nearest = _how(day)
    if nearest.has(*KINDS):
        return [word for word in nearest.clause.find(*KINDS) if word is nearest or len(nearest.clause.find("date")) < 2]
    free = [word for word in day.passage.find(*KINDS) if not word.sentence.has("id") or word.sentence is day.sentence]
    same = [word for word in free if word.sentence is day.sentence]
    if same and (len(day.sentence.find("date")) == 1 or nearest.has("written")):
        return same
    return [word for word in free if not word.sentence.has("date") and abs(word.at - day.at) < 20]
