"""Reads a log entry: the kind, date and reference of the correspondence, and nothing that it says."""

from typing import Any

from grammar.facts import Open, one_of
from grammar.prose.doubt import unexplained
from grammar.prose.phrases import Group, Passage, Word, any_has, meant

KINDS = ("email", "letter", "fax")


def kind_of(word: Word) -> str:
    for kind in KINDS:
        if word.has(kind):
            return kind.upper()
    return "CALL" if word.has("oral") else "OTHER"


def read_entry(passage: Passage) -> dict[str, Any]:
    """Ids that name other records on the file come marked as used."""
    dates = passage.find("date")
    dates = [day for day in dates if _is_field(day)] or [day for day in dates if day.sentence is dates[0].sentence]
    head = dates[0].sentence if dates else next(iter(passage.sentences), passage)
    return {
        "dated": one_of("it does not give one date", *(day.value for day in dates)),
        "kind": one_of("it does not give one kind", *map(kind_of, _kinds(passage, head, dates))),
        "reference": _reference(passage, head),
    }


def _is_field(word: Word) -> bool:
    """It stands all but alone between bars or semicolons."""
    return len(word.segment) <= 3


def _is_prominent(word: Word) -> bool:
    return word.sentence is word.passage.sentences[0] or len(word.sentence) < 7


def _kinds(passage: Passage, head: Group, dates: list[Word]) -> list[Word]:
    """The words that name the entry's own kind, from the likeliest place that has any. `head` dates the entry."""
    return (
        [word for word in passage.find(*KINDS, "oral", "paper") if len(word.segment) == 1]
        or [word for word in head.find(*KINDS) if _is_field(word) or (dates and word.clause is dates[0].clause)]
        or head.find(*KINDS)
        or [word for word in passage.find(*KINDS) if _is_prominent(word)]
        or head.find("oral")
    )


def _reference(passage: Passage, head: Group) -> str | Open | None:
    references = [word for word in passage.find("id") if not word.used]
    if own := [word for word in references if _is_own(word, head)]:
        values: list[str] = [word.value for word in own]
        return values[0] if _is_field(own[0]) else one_of("it gives several references", *values)
    for word in references:
        if word.sentence is head and not _is_anothers(word):
            return Open(f"{unexplained(word)} may be its own reference", (word.value, None))
    return None


def _is_own(reference: Word, head: Group) -> bool:
    if len(reference.segment) == 1 or reference.at == 0:
        return True
    labelled = any_has(reference.before()[:3], "reference", "number", *KINDS) or len(meant(reference.clause)) < 4
    return labelled and not _mentioned(reference) and (reference.sentence is head or _is_prominent(reference))


def _is_anothers(reference: Word) -> bool:
    """`Replying to CR-12`, or one that is mentioned in running text."""
    if any_has(reference.before()[:4], "replying"):
        return True
    return _mentioned(reference) and len(reference.segment) > 4 and not reference.segment.has("date")


def _mentioned(reference: Word) -> bool:
    return any_has(reference.before(), "mention")
