"""Reads how a sentence relates two values: one is above another, or lies so many days after it."""

from collections.abc import Iterator
from typing import NamedTuple

from grammar.facts import Type
from grammar.letters.naming import Mention, Usage
from grammar.letters.words import COPULAS, kind_of, negation_of
from grammar.prose.phrases import NO_WORD, Group, Word, any_has

Operand = Word | int
"""A figure or a term."""
_BEFORE_AN_ORIGIN = (*COPULAS, *"the your our you we date day of goods load product".split())
_OF_TIME = ("before", "after", "later", "earlier", "prior")


class Comparison(NamedTuple):
    word: Word
    left: Operand
    right: Operand
    sign: int
    denied: bool


class Interval(NamedTuple):
    """`19 days after delivery`: so many days from its origin must be a date that the policy names."""

    days: int
    """Below zero if they are counted backwards."""
    origins: list[Operand]
    """Whatever the origin may be."""


def comparisons(
    sentence: Group, named: list[Mention], usage: Usage, restated: set[Word], used: set[Word]
) -> Iterator[Comparison]:
    """`A is above B`, where both are in the clause."""
    for word in sentence.find("above", "below", "same"):
        if _follows_a_margin(word):
            if word.after() or word.text != "earlier":
                used.add(word)
        elif word not in restated and _compares(word) and (operands := _operands(word, named, usage)):
            negation = negation_of(word)
            used.update(filter(None, [word, negation]))
            yield Comparison(word, *operands, sign=word.has("above") - word.has("below"), denied=bool(negation))


def _follows_a_margin(word: Word) -> bool:
    """In `0.75 a case above`, the margin is checked as a figure."""
    measures = ("money", "count", "days")
    return word.step(-1).has("unit", "day", *measures) and any_has(word.before()[:3], *measures)


def _compares(word: Word) -> bool:
    """`On or after`, `under the clause`, `taken in excess` and `after 19 days` do not."""
    elapsed = word.text == "after" and word.step(1).has("days")
    stands_alone = word.step(-1).text == "in" and word.step(1).text != "of"
    return not (word.step(-1).text == "or" or word.has("small") or elapsed or stands_alone)


def _operands(word: Word, named: list[Mention], usage: Usage) -> tuple[Operand, Operand] | None:
    opener = word.clause[0]
    previous = opener.step(-1)
    resumes = opener.text == "which" or (opener.text in COPULAS and not previous.clause.has("not"))
    subject = previous.clause[::-1] if resumes and previous.has("unit", "money") else word.before()
    left, right = _nearest(subject, named, usage), _nearest(word.after(), named, usage)
    for kind in ("days", "date") if word.text in _OF_TIME else ("money", "days", "count"):
        if kind in left and kind in right and left[kind] != right[kind]:
            return left[kind], right[kind]
    return None


def _nearest(words: list[Word], named: list[Mention], usage: Usage) -> dict[str, Operand]:
    """For each kind, the first figure among `words`, or else the first term that they name."""
    found: dict[str, Operand] = {}
    for word in filter(kind_of, words):
        found.setdefault(kind_of(word), word)
    within = [mention for mention in named if not mention.name.weak and {*mention.words} <= {*words}]
    within.sort(key=lambda mention: -len(mention.words))
    for word in words:
        for mention in within:
            if word in mention.words:
                found.setdefault(usage.types[mention.term], mention.term)
    return found


def intervals(sentence: Group, named: list[Mention], usage: Usage) -> Iterator[Interval]:
    for days in sentence.find("days"):
        link = next((word for word in days.after() if not word.has("day")), NO_WORD)
        if link.text not in ("after", "from", "of", "since", "before"):
            continue
        origin = [word for word in link.after() if word.text not in _BEFORE_AN_ORIGIN][:2]
        if not origin or origin[0].has("small", "clause"):
            continue
        heads = {origin[0], *(word for word in origin if word.has("id"))}
        terms = [m.term for m in named if usage.types[m.term] is Type.DATE and heads.intersection(m.words)]
        dates = [word for word in link.after()[:4] if word.has("date")]
        yield Interval(-days.value if link.text == "before" else days.value, [*terms, *dates])
