"""Finds where a letter uses the names that a rule file gives to values, and which value each figure stands for."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from grammar.prose.lexicon import lexicon
from grammar.prose.phrases import Group, Word, first

UNNAMED, FAR = 20.0, 99.0
"""The distance from a figure to a term that its sentence does not name, and to a value that no term has."""
_PLURAL = re.compile(r"(?<=\w{3})(?<!s)s$|'s$")
_ENDING = re.compile(r"(?<=\w{3})(?:ied?|y|ing|(?<!ce)ed|e)$")
COPULAS = ("is", "are", "was", "were", "be", "been")
KINDS = ("money", "date", "count", "days")
_TRANSPARENT = ("small", "unit", "day", "we", "you", "id", "clause", "name", "product")


class Name(NamedTuple):
    """One way of naming a value, as a rule file writes it: `"you paid"`, `"not noted"`, `"(claim)"`."""

    stems: tuple[str, ...]
    actor: str
    """Who does it, if the name starts with `you` or `we`."""
    negated: bool
    weak: bool
    """It is in brackets: it counts only where no better name is near."""


class Mention(NamedTuple):
    term: int
    name: Name
    words: tuple[Word, ...]


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    cut = _ENDING.sub("", _PLURAL.sub("", word.lower()))
    if cut == "not" and len(word) > len(cut):
        return "note"
    return cut[:-1] if len(cut) > 3 and cut[-1] == cut[-2] and cut[-1] not in "sl" else cut


@lru_cache(maxsize=4096)
def name_of(text: str) -> Name:
    words = re.findall(r"[\w']+", text.lower())
    actor = words.pop(0) if len(words) > 1 and words[0] in ("you", "we") else ""
    negated = len(words) > 1 and words[0] == "not" and bool(words.pop(0))
    kept = [word for word in words if word not in ("a", "an", "the")]
    return Name(tuple(map(stem, kept)), actor, negated, text.startswith("("))


def negation_of(word: Word) -> Word | None:
    """The negation that reaches `word`. `Not ... until` denies nothing."""
    earlier = word.before()
    found = next((other for other in earlier if other.has("not")), None)
    return None if not found or word.clause.has("until") else found


def mentions(sentence: Group, names: Sequence[Sequence[str]], gap: Sequence[int]) -> Iterator[Mention]:
    """`gap` is how many other words may stand inside each term's names."""
    stems = [
        (stem(part), word)
        for word in sentence
        for part in ([word.text] if word.text.startswith("proof") else word.text.split())
    ]
    starts: dict[str, list[int]] = {}
    for at, (text, _) in enumerate(stems):
        starts.setdefault(text, []).append(at)
    for term, spellings in enumerate(names):
        for name in map(name_of, spellings):
            for at in starts.get(name.stems[0], ()) if name.stems else ():
                words = _match(stems, at, name.stems, 0 if name.weak else gap[term])
                if words and not (name.negated and not negation_of(words[-1])):
                    yield Mention(term, name, words)


def _match(stems: list[tuple[str, Word]], at: int, wanted: tuple[str, ...], gap: int) -> tuple[Word, ...]:
    found = [stems[at][1]]
    for text, word in stems[at + 1 :]:
        if len(found) == len(wanted) or word.clause is not found[0].clause:
            break
        if text == wanted[len(found)]:
            found.append(word)
        elif word.mark == ":" or not word.has(*_TRANSPARENT, *KINDS) and (gap := gap - 1) < 0:
            break
    return tuple(found) if len(found) == len(wanted) else ()


def clauses_of(words: Group) -> list[Group]:
    return list({id(word.clause): word.clause for word in words}.values())


def kind_of(word: Word) -> str:
    return next((kind for kind in KINDS if kind in word.tags), "")


def distance(value: Word, mention: Mention) -> float:
    """How loosely the name is tied to the figure. Under 3, it is the figure's own label."""
    cost = (
        _reach(value, mention)
        + 2.5 * (mention.name.weak or mention.words[0].has("id") and len(mention.words) == 1)
        - 0.4 * (len(mention.name.stems) - 1)
        - mention.name.negated
    )
    rivals = [word for word in value.sentence if word is not value and kind_of(word) == kind_of(value)]
    # In `11 of the 41 claimed were not noted`, the verb belongs to the part and not to the whole.
    if value.step(1).text == "of" and (whole := first([value.step(2), value.step(3)], kind_of(value))).tags:
        return (
            1.0
            if mention.words[0].at > whole.at + 2
            and not mention.name.weak
            and mention.words[0].clause is value.clause
            and mention.name.negated == bool(negation_of(mention.words[-1]))
            else cost + 3 * (mention.words[0].at > whole.at)
        )
    return cost + 3 * any(_reach(rival, mention) < _reach(value, mention) for rival in rivals)


def _reach(value: Word, mention: Mention) -> float:
    word = min(mention.words, key=lambda word: abs(word.at - value.at))
    low, high = sorted((word.at, value.at))
    between = value.passage[low + 1 : high]
    cost = sum(0.1 if other.has(*_TRANSPARENT) else 4 if kind_of(other) == kind_of(value) else 0.8 for other in between)
    if word.clause is not value.clause:
        return cost + (2 if word.at < value.at else 3.5) + 3 * (word.segment is not value.segment)
    if word.at < value.at:
        return cost + 1
    # `The 20.84 billed` and `the 10-day window`: a name straight after the figure is its own.
    attached = not any(
        other.has("small") and other.text not in ("per", "a", "each") for other in between
    ) and not word.mark.strip("~")
    following = mention.words[-1].step(1)
    return cost + (0.4 if attached and cost < 0.5 and kind_of(following) != kind_of(value) else 1.8)


def vocabulary(texts: Sequence[str]) -> frozenset[str]:
    return frozenset(
        stem(part)
        for text in texts
        for entry in lexicon("letters").split(" ".join(re.findall(r"[a-z']+", text.lower())))
        for part in entry.text.split()
    )
