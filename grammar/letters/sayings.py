"""Matches words against the ways in which a rule file says that a clause may be put, or may not."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from grammar.letters.words import KINDS, stem
from grammar.prose.phrases import Passage, Setting, Word

FIGURE = "#"
"""Stands for any figure. Figures are checked apart, so one may also stand where a saying has none."""
_LOGIC = frozenset(
    [
        *"all every again twice other another further between during until till".split(),
        "instead of",
        "rather than",
        "as well",
    ]
)
"""The small words that change what a rule says."""
_IDLE = "small rule accept attest filler you name product clause id unit day".split()
_TELLING = ("to", "notify", "tell", "reach")
_BRACKETED = re.compile(r"\(([^)]*)\)")


class Saying(NamedTuple):
    """A way to put a clause, as in `"(list) price order/po date"`."""

    steps: tuple[frozenset[str], ...]
    """The words that must come in this order, each with its alternatives."""
    optional: frozenset[str]
    true: bool

    def fits(self, gist: Sequence[str]) -> bool:
        taken = 0
        for word in gist:
            if taken < len(self.steps) and word in self.steps[taken]:
                taken += 1
            elif word != FIGURE and word not in self.optional:
                return False
        return taken == len(self.steps)


def saying_of(text: str, true: bool) -> Saying:
    """Words in brackets may stand anywhere or be left out. A slash parts alternatives."""
    steps = tuple(frozenset(map(stem, step.split("/"))) for step in _BRACKETED.sub("", text).split())
    optional = " ".join(_BRACKETED.findall(text)).split()
    return Saying(steps, frozenset(map(stem, optional)), true)


def sayings_of(names: Sequence[str], true: bool) -> list[Saying]:
    """A name that is all in brackets lists words that may stand in any of the others."""
    sayings = [saying_of(name, true) for name in names]
    shared = frozenset[str]().union(*(saying.optional for saying in sayings if not saying.steps))
    return [saying._replace(optional=saying.optional | shared) for saying in sayings if saying.steps]


def sayings_in(wording: str) -> Iterator[Saying]:
    """Each sentence of a clause is a true way to put it."""
    for sentence in Passage(wording, Setting(), "letters").sentences:
        yield Saying(tuple(frozenset([word]) for word in gist_of(sentence)), frozenset(), True)


def fitting(words: Iterable[Word], sayings: Sequence[Saying]) -> Saying | None:
    gist = gist_of(words)
    return next((saying for saying in sayings if saying.fits(gist)), None)


def gist_of(words: Iterable[Word]) -> list[str]:
    """The stems that carry the sense. Every negation is `not`, and every verb that only says a rule holds is gone."""
    return [part for word in words for part in _sense(word)]


def _sense(word: Word) -> tuple[str, ...]:
    if word.has("not", "deny", "forbid") or word.text == "unless":
        return ("not",)
    if word.has("we"):
        is_an_object = word.text == "us" and (word.step(-1).text in _TELLING or word.step(1).text == "go")
        return () if is_an_object or word.precedes(1, "accept", "deny", "rule", "binds") else ("we",)
    if word.has("delivered"):
        return (stem("as_delivered"),)
    if word.text == "all" and word.step(1).has("count"):
        return ()
    if word.step(1).has("id") and word.step(-1).text == "to" and word.step(-2).has("rule"):
        # `Applies to invoice INV-1` only brings the rule to bear on this case.
        return ()
    picks_a_price = word.text in ("your", "any") and word.step(1).text in ("rate", "price", "figure")
    if word.text in _LOGIC or picks_a_price:
        return _stems(word.text)
    if word.has(*_IDLE):
        return ()
    return (FIGURE,) if word.has(*KINDS) else _stems(word.text)


@lru_cache(maxsize=4096)
def _stems(text: str) -> tuple[str, ...]:
    return tuple(stem(part) for part in text.split() if part not in ("as", "of", "in", "the"))
