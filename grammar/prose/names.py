"""The names that one case gives to its items and parties, as its prose may use them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from grammar.prose.lexicon import Tags, lexicon

_PRODUCT, _BUYER, _SELLER = (frozenset(tags) for tags in (["product"], ["buyer", "name"], ["seller", "name"]))
Name = tuple[tuple[str, ...], Tags, str]
"""Its words, its tags and its value."""


class Spellings(NamedTuple):
    """The ways to name one item or party."""

    by_start: dict[str, list[tuple[str, ...]]]
    starts: frozenset[str]
    """The words that can start one, and their possessives."""


class Names:
    def __init__(self, bearers: Sequence[tuple[Spellings, Tags, str]] = ()) -> None:
        self._bearers = bearers
        self.starts = frozenset().union(*[spellings.starts for spellings, _, _ in bearers])

    def starting(self, word: str) -> list[Name]:
        """Longest first. A name that two bear is no name, unless it is a party's in full."""
        found = [(name, tags, value) for (own, _), tags, value in self._bearers if word in own for name in own[word]]
        if len(found) == 1:
            return found
        borne = [name for name, _, _ in set(found)]
        kept = [(n, tags, value) for n, tags, value in found if borne.count(n) == 1 or len(n) > 1 and tags != _PRODUCT]
        return sorted(kept, key=lambda name: -len(name[0]))


def names_of(items: Iterable[tuple[str, str]], customer: str, desk: Iterable[str], words: str = "records") -> Names:
    """`items` pairs each code with its description."""
    products = [(_spellings(description, words), _PRODUCT, code) for code, description in items]
    sellers = [(_spellings(company, words), _SELLER, "") for company in desk]
    return Names([*products, (_spellings(customer, words), _BUYER, ""), *sellers])


@lru_cache(maxsize=4096)
def _spellings(text: str, words: str) -> Spellings:
    by_start: dict[str, list[tuple[str, ...]]] = {}
    for name in dict.fromkeys(_parts(text, words)):
        by_start.setdefault(name[0], []).append(name)
    return Spellings(by_start, frozenset([*by_start, *(f"{start}'s" for start in by_start)]))


def _parts(text: str, words: str) -> Iterator[tuple[str, ...]]:
    """The whole name, without its pack size, and each word of it that means nothing else."""
    name = re.split(r"\s\d", text.replace("&", " and ").replace("’", "'"), maxsplit=1)[0]
    entries = lexicon(words).split(" ".join(re.findall(r"[^\W_]+(?:'[^\W_]+)?", name)))
    whole = tuple(entry.text.removesuffix("'s") for entry in entries)
    if len(whole) > 1:
        yield whole
    for entry, word in zip(entries, whole, strict=True):
        if "unknown" in entry.tags and len(word) > 2 or len(whole) == 1 and entry.tags <= {"unknown", "plain"}:
            yield (word,)
            yield (word.removesuffix("s") if word.endswith("s") else word + "s",)
