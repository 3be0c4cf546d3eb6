"""Reads where a sentence says that one of the policy's conditions holds, or that it does not."""

from collections.abc import Iterator
from typing import NamedTuple

from grammar.letters.naming import Mention, Usage
from grammar.letters.subjects import said_of, subject_of
from grammar.letters.words import COPULAS, any_says, negation_of
from grammar.prose.phrases import Word, any_has, first


class Condition(NamedTuple):
    words: tuple[Word, ...]
    terms: list[int]
    """Each term that has this name, and may be said of the subject."""
    holds: bool


def conditions(named: list[Mention], usage: Usage, restated: set[Word], used: set[Word]) -> Iterator[Condition]:
    """Of names that overlap, the longest counts."""
    for mention in sorted(named, key=lambda mention: -len(mention.words)):
        key, negation = mention.words[-1], _negation(mention)
        if key in used or negation in used:
            continue
        if negation and _is_about_some_cases(mention, negation):
            used.update([*mention.words, negation])
            continue
        if key in restated:
            continue
        if _is_of_none(key):
            negation = first(key.after(), "not")
        used.update(filter(None, [*mention.words, negation]))
        terms = (other.term for other in named if other.words == mention.words)
        yield Condition(mention.words, said_of(subject_of(mention.words[0]), terms, usage), not negation)


def _negation(mention: Mention) -> Word | None:
    key = mention.words[-1]
    names_a_thing = key.step(-1).text == "the" or (key.step(-1).has("partly") and key.step(-2).text == "the")
    if len(mention.words) == 1 and names_a_thing:
        # `We cannot accept the excess`, or `the part above`, denies something else of it.
        return None
    if _describes_what_is_refused(mention):
        return None
    answers = (word for word in (key.step(1), key.clause[-1]) if word.has("not") and word.mark == ":")
    return negation_of(key) or next(answers, None)


def _describes_what_is_refused(mention: Mention) -> bool:
    """`We cannot accept a late claim` and `we cannot accept claims made after the window` say that it was late."""
    start = mention.words[0]
    between = start.before("accept")
    is_an_object = len(between) < len(start.before()) and not any_says(between, "that", "as", *COPULAS)
    return is_an_object and not any_has(between, "not") and any_has([*between, start.step(1)], "theirs")


def _is_about_some_cases(mention: Mention, negation: Word) -> bool:
    """`11 cases were not noted short` is about those cases, whose count is checked as a figure."""
    key = mention.words[-1]
    picks_cases = key.sentence.has("count") or key.sentence.says("those", "these", "they")
    sweeping = negation.has("determiner") or key.clause.says("any")
    of_a_count = negation.text == "without" and key.clause.has("count")
    return picks_cases and (len(mention.words) > 1 or of_a_count) and not sweeping


def _is_of_none(key: Word) -> bool:
    """`A shortage of none`, `true of none`."""
    return (key.step(1).text == "of" and key.precedes(1, "not")) or (key.text == "of" and key.step(1).has("not"))
