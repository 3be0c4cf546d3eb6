"""Reads what correspondence a customer's backup cites."""

from collections.abc import Collection, Iterator
from typing import Any

from grammar.facts import Open, one_of
from grammar.prose.correspondence import KINDS, kind_of
from grammar.prose.doubt import unexplained
from grammar.prose.phrases import Group, Passage, Word, any_has, cue, first
from grammar.prose.report import how_told
from grammar.prose.written import is_unread
from grammar.values import prefix

EITHER = (True, False)


def read_citations(
    passage: Passage, reports: Collection[Word], customer: str, known: Collection[object]
) -> Iterator[dict[str, Any]]:
    """What the backup cites. Ids that are no correspondence come marked as used; `known` are the file's own dates."""
    referenced: list[Group] = []
    for word in passage.find("id", "plain", "count"):
        if not word.used and (cited := _cites_reference(word, customer)) is not False:
            referenced.append(word.sentence)
            yield _citation(cited, reference=word.text.upper())
    for sentence in passage.sentences:
        if _may_hide_a_citation(sentence):
            why = f"{passage.quote(sentence)} was not understood, and may cite correspondence"
            yield _citation(Open(why, EITHER), reference=Open(why, stated=True))
    for day in passage.find("date"):
        if not day.used and (citation := _by_date(day, day in reports, day.sentence in referenced, known)):
            yield citation


def _citation(
    cited: bool | Open, reference: object = None, kind: object = None, dated: object = None
) -> dict[str, Any]:
    return {"reference": reference, "kind": kind, "dated": dated, "cited": cited}


def _perhaps(word: Word) -> Open:
    return Open(f"{unexplained(word)} may or may not cite correspondence", EITHER)


def _cites_reference(word: Word, customer: str) -> bool | Open:
    """`customer` is how the customer's own references start."""
    if not word.has("id"):
        return _perhaps(word) if _is_numbered_like_a_reference(word) else False
    if _retracted(word):
        return _perhaps(word)
    theirs, sentence = prefix(word.value) == customer, word.sentence
    named = first(word.before()[:4], "ours", *KINDS, "reference", "paper")
    if named.has("ours") or (not named.has(*KINDS) and named.step(-1).has("ours")):
        # Their own debit note or receipt has a number too.
        if theirs and sentence.has(*KINDS, "reference") and named is not word.step(-1):
            return True
        return _perhaps(word) if theirs or sentence.has(*KINDS) else False
    spoken_of, long = word.clause.has(*KINDS, "reference", "paper", "written"), len(word.text) > 6
    if (spoken_of and (theirs or long)) or (theirs and not sentence.has("money", "product")):
        return True
    return _perhaps(word) if theirs or spoken_of or long else False


def _is_numbered_like_a_reference(number: Word) -> bool:
    """`ref 4471` and `letter 4471`."""
    if not number.text.isdecimal() or number.step(1).has("unit"):
        return False
    before = number.before()[:4]
    labelled = any(word.text.startswith(("ref", "numbered")) or word.has(*KINDS) for word in before[:2])
    return labelled and not any_has(before, "ours")


def _retracted(word: Word) -> bool:
    retractions = word.passage.find("reverse", "disregard")
    return any(other.at > word.at and not other.text.startswith("amend") for other in retractions)


def _may_hide_a_citation(sentence: Group) -> bool:
    """It is in another language, or names a kind of correspondence beside a day or a number that was not read."""
    if not sentence.has("foreign", "unknown", *KINDS):
        return False
    if sentence.has("foreign") and sentence.has("unknown"):
        return True
    figures = sentence.find("count", "figure", "plain")
    numbers = [word for word in figures if word.text[0].isdigit() and not word.step(1).has("unit")]
    if any(is_unread(word.clause) for word in numbers):
        return True
    if not sentence.has(*KINDS) or sentence.has("date", "id"):
        return False
    if sentence.has("month") and (sentence.has("ordinal") or sentence.says("first", "second")):
        return True
    return not sentence.has("product", "money") and any(not word.step(-1).has("label") for word in numbers)


def _by_date(day: Word, is_report: bool, referenced: bool, known: Collection[object]) -> dict[str, Any] | None:
    """What `day` cites, if anything. `referenced` is whether its sentence already cites a reference."""
    kinds = _kinds(day)
    if not kinds:
        if is_report or referenced or _dates_something_else(day):
            return None
        return _citation(_perhaps(day), kind=Open("its kind is not given"), dated=day.value)
    if referenced and len(day.sentence.find(*KINDS)) < 2:
        return None
    cited: bool | Open = True
    if is_report:
        cited = Open(f"{day.passage.quote(day.clause)} is both a report and a citation", EITHER)
    elif (
        referenced
        or _is_disowned(day, kinds)
        or _may_be_yet_to_come(day, kinds)
        or _may_date_a_call_or_event(day, known)
    ):
        cited = _perhaps(day)
    return _citation(cited, kind=one_of("its kind is unclear", *map(kind_of, kinds)), dated=day.value)


def _kinds(day: Word) -> list[Word]:
    """The kinds of correspondence that `day` could be the date of."""
    nearest = how_told(day)
    if nearest.has(*KINDS):
        return nearest.clause.find(*KINDS) if len(nearest.clause.find("date")) < 2 else [nearest]
    same = day.sentence.find(*KINDS)
    if same and (len(day.sentence.find("date")) == 1 or nearest.has("written")):
        return same
    near = [word for word in day.passage.find(*KINDS) if abs(word.at - day.at) < 20]
    return [word for word in near if not word.sentence.has("id", "date")]


def _dates_something_else(day: Word) -> bool:
    """A call, a report, a delivery, a finding, or one of the customer's own papers."""
    role = cue(day, "date", "oral", "written", "event", "found", "paper")
    return role.has("oral", "written", "event", "found") or (role.has("paper") and role.step(-1).has("ours"))


def _is_disowned(day: Word, kinds: list[Word]) -> bool:
    """`No email of 3 March`, one that was only meant or is taken back, or terms that were kept `to the letter`."""
    if any([word.text for word in kind.before()[:2]] == ["the", "to"] and kind.step(1).text == "on" for kind in kinds):
        return True
    if any(kind.follows(2, "unsent", "would") for kind in kinds):
        return True
    return _retracted(day) or day.sentence.says("never") or any(any_has(kind.before()[:2], "not") for kind in kinds)


def _may_be_yet_to_come(day: Word, kinds: list[Word]) -> bool:
    """`A letter will follow on 3 March`, `reply by 3 March`, and a kind that other words only offer or doubt."""
    if day.clause.has("future") or day.step(-1).has("by", "before", "until"):
        return True
    if any(kind.clause is not day.clause and kind.clause.says("or") for kind in kinds):
        return True
    elsewhere = [kind.sentence for kind in kinds if kind.sentence is not day.sentence]
    return any(other.has("future", "request", "not", "only") or other.says("or", "whether") for other in elsewhere)


def _may_date_a_call_or_event(day: Word, known: Collection[object]) -> bool:
    if day.sentence.has("oral") and cue(day, "date", *KINDS, "oral", "event").has("oral"):
        return True
    return day.value in known and cue(day, "date", *KINDS, "event").has("event")
