"""Finds what a figure or a condition is said of."""

from collections.abc import Iterable

from grammar.letters.naming import Usage
from grammar.letters.words import COPULAS, stem
from grammar.prose.phrases import NO_WORD, Word

_LINKS = (*COPULAS, "came", "comes", "fell", "falls", "arrived")
_PREPOSITIONS = "of on in for against under by from with to at per re regarding concerning after before".split()
_DETERMINERS = ("the", "a", "an", "your", "our", "this", "that", "its")


def subject_of(word: Word) -> Word:
    """`Invoice` in `the invoice was late`, `the late invoice` and `an invoice of 9 May`, or else an empty word."""
    before, after = word.step(-1), word.step(1)
    if before.text in _DETERMINERS and after.has("thing") and not after.mark:
        return after
    if before.text == "of" and word.step(-2).has("thing"):
        return word.step(-2)
    link = next((other for other in word.before("thing", "id")[:4] if other.text in _LINKS), NO_WORD)
    return next((other for other in link.before() if other.has("thing", "id") and not _is_an_object(other)), NO_WORD)


def _is_an_object(noun: Word) -> bool:
    """`Invoice` in `the deduction on our invoice`."""
    outside = (word for word in noun.before() if not word.has("thing", "id") and word.text not in _DETERMINERS)
    return next(outside, NO_WORD).text in _PREPOSITIONS


def said_of(subject: Word, terms: Iterable[int], usage: Usage) -> list[int]:
    """Those of `terms` that may have this subject. A term that lists no subjects may have any."""
    noun = stem(subject.text)
    return [term for term in terms if not (noun and usage.subjects[term]) or noun in usage.subjects[term]]
