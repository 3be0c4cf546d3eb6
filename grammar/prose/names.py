"""The names that one case gives to its items and parties, as its prose may use them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from grammar.prose.lexicon import Tags, lexicon

Name = tuple[list[str], Tags, str]
_PRODUCT, _BUYER, _SELLER = (frozenset(tags) for tags in (["product"], ["buyer", "name"], ["seller", "name"]))


def names_of(
    items: tuple[tuple[str, str], ...], customer: str, desk: tuple[str, ...], words: str = "records"
) -> dict[str, list[Name]]:
    """For each word that can start a name, the names, longest first. `items` pairs each code with its description."""
    spellings = [(name, _BUYER, "") for name in _spellings(customer, words)]
    spellings += [(name, _SELLER, "") for company in desk for name in _spellings(company, words)]
    products = [(name, _PRODUCT, code) for code, description in items for name in _spellings(description, words)]
    owners = Counter(name for name, _, _ in {*products, *spellings})
    names: dict[str, list[Name]] = {}
    for name, tags, value in sorted(products + spellings, key=lambda found: -len(found[0])):
        if owners[name] == 1 or len(name) > 1 and tags is not _PRODUCT:
            names.setdefault(name[0], []).append((list(name), tags, value))
    return names


@lru_cache(maxsize=4096)
def _spellings(text: str, words: str) -> tuple[tuple[str, ...], ...]:
    return tuple(dict.fromkeys(_parts(text, words)))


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
