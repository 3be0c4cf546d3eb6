"""Reads what a sentence grants or refuses, and how much of the deduction that covers."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from grammar.letters.naming import negation_of
from grammar.prose.phrases import NO_WORD, Group, Word, any_has, first

_THE_CLAIM = ("deduction", "claim")


class Extent(Enum):
    ALL = auto()
    PART = auto()
    EXCESS = auto()
    """What was taken beyond the terms."""
    UNSAID = auto()


class Conclusion(NamedTuple):
    word: Word
    grants: bool
    extent: Extent
    figure: Word
    """The amount or count that is granted or refused, or an empty word."""

    @property
    def is_outright(self) -> bool:
        """`We accept ...` or `the deduction is valid`."""
        return self.word.follows(3, "we") or any(word.text in _THE_CLAIM for word in self.word.before()[:4])


def conclusions(sentence: Group, skipped: set[Word], used: set[Word]) -> Iterator[Conclusion]:
    for word in sentence.find("accept", "deny"):
        if word in skipped or word in used:
            continue
        negation = negation_of(word) or next((other for other in word.before() if other.text == "too"), None)
        negation = negation or (word.step(1) if word.step(1).has("determiner") and not word.step(1).mark else None)
        if negation and word.step(1).has("days"):
            continue
        used.update(filter(None, [word, negation]))
        grants = word.has("deny") == bool(negation)
        if not _is_about_something_else(word, grants):
            yield Conclusion(word, grants, _extent(word, grants, negation), _object(word))
    for word in sentence.find("request"):
        if _asks_for_all(word):
            yield Conclusion(word, False, Extent.ALL, NO_WORD)


def _asks_for_all(request: Word) -> bool:
    of_the_claim = any(word.text in _THE_CLAIM for word in request.after()[:3])
    return of_the_claim and request.clause.has("wholly") and not request.clause.has("money", "partly", "not")


def _is_about_something_else(word: Word, grants: bool) -> bool:
    """`Accepted as delivered`, `the days allowed`, `the agreed rate` and `the record supports this` judge no claim."""
    clause = word.clause
    if clause.has("delivered", "days", "day"):
        return True
    if word.has("attest") or (word.has("rule") and _is_the_terms_that_act(word)):
        return not (clause.says(*_THE_CLAIM) and _governs_the_claim(word)) if grants else False
    return grants and word.step(-1).text in ("the", "a") and word.step(1).has("trade")


def _is_the_terms_that_act(verb: Word) -> bool:
    """`More than PC-1 allows`, `the period allowed by TT-5.1` and `PC-1 allows 4.40`."""
    reduced = verb.text.endswith("ed") and verb.step(-1).has("trade", "money", "count")
    compared = any(word.text in ("than", "that", "what") for word in verb.before()[:4]) and not any_has(
        verb.after()[:2], "theirs"
    )
    return reduced or compared or any_has(verb.after(), "money", "count")


def _governs_the_claim(verb: Word) -> bool:
    return any(word.text in _THE_CLAIM for word in [*verb.before()[:4], *verb.after()[:3]])


def _extent(word: Word, grants: bool, negation: Word | None) -> Extent:
    clause = word.clause
    wholly = clause.has("wholly") or word.step(1).text == "all"
    if negation and _denies_any(word, negation):
        return Extent.ALL
    if grants and any_has(word.before()[:3] + word.after()[:3], "surplus"):
        return Extent.EXCESS
    if wholly and not clause.has("partly", "money", "count"):
        return Extent.PART if negation else Extent.ALL if clause.says(*_THE_CLAIM) else Extent.UNSAID
    names_the_claim = clause.says(*_THE_CLAIM) and not (grants and clause.has("rule"))
    scope = clause if names_the_claim else word.sentence
    if clause.has("money") or (grants and clause.has("only")) or any(map(_singles_out_a_part, scope)):
        return Extent.PART
    if grants and [other.text for other in word.after()] in (["this"], ["it"], ["that"]):
        return Extent.UNSAID
    if (grants and not names_the_claim) or clause.says("them", "they", "these"):
        return Extent.PART
    return Extent.UNSAID


def _singles_out_a_part(word: Word) -> bool:
    return word.has("partly") or _is_measure(word)


def _is_measure(word: Word) -> bool:
    return word.has("count") or (word.has("above", "below") and not word.has("small"))


def _denies_any(word: Word, negation: Word) -> bool:
    """`None of the deduction is valid` and `we cannot accept any of it`."""
    sweeping = (negation.text == "none" and negation.step(1).text == "of") or word.step(1).text == "any"
    sweeping = sweeping and word.clause.says(*_THE_CLAIM) and not word.clause.says("further")
    remainder = [other for other in word.clause.find("partly") if other.step(-1).text != "any"]
    return sweeping and not remainder and not word.clause.has("money") and not any(map(_is_measure, word.clause))


def _object(verb: Word) -> Word:
    following = first(verb.after("clause", "id", "request")[:4], "money", "count")
    passive = verb.step(-1).text in ("is", "are", "be", "was", "were")
    return first(verb.clause[:3], "money", "count") if passive else following
