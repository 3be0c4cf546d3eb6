"""What every reader of a letter asks of its words: their stems, kinds, clauses and negations."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from grammar.prose.lexicon import Tags, lexicon
from grammar.prose.phrases import Group, Word

KINDS = ("money", "date", "count", "days")
"""The classes of a figure, spelled as the types of a policy's values."""
COPULAS = ("is", "are", "was", "were", "be", "been")
_PLURAL = re.compile(r"(?<=\w{3})(?<!s)s$|'s$")
_ENDING = re.compile(r"(?<=\w{3})(?:ied?|y|ing|(?<!ce)ed|e)$")


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    if word == "timing":
        # `On timing` is not `on time`.
        return word
    cut = _ENDING.sub("", _PLURAL.sub("", word.lower()))
    if cut == "not" and len(word) > len(cut):
        return "note"
    doubled = len(cut) > 3 and cut[-1] == cut[-2] and cut[-1] not in "sl"
    return cut[:-1] if doubled else cut


def vocabulary(texts: Iterable[str]) -> frozenset[str]:
    """The stem of every word in `texts`."""
    return frozenset(stem(word) for text in texts for word in re.findall(r"[a-z']+", text.lower()))


def kind_of(word: Word) -> str:
    """Empty unless the word is a figure."""
    return _kind(word.tags)


@cache
def _kind(tags: Tags) -> str:
    return next((kind for kind in KINDS if kind in tags), "")


def is_per_case(value: Word) -> bool:
    following = value.step(1).text
    prices_a_count = value.step(-1).text == "at" and value.step(-2).has("unit") and value.step(-3).has("count")
    return (
        prices_a_count or following in ("each", "apiece") or (following in ("per", "a") and value.step(2).has("unit"))
    )


def general_tags(word: Word) -> Tags:
    """Its classes in the lexicon for records, which knows more of everyday English."""
    entries = lexicon("records").split(word.text) if word.value is None else ()
    return entries[0].tags if entries else frozenset()


def clauses_of(words: Iterable[Word]) -> list[Group]:
    return list({id(word.clause): word.clause for word in words}.values())


def any_says(words: Iterable[Word], *texts: str) -> bool:
    return any(word.text in texts for word in words)


def negation_of(word: Word) -> Word | None:
    """The negation that reaches `word`. `Not ... until` denies nothing."""
    if not word.clause.has("not") or word.clause.has("until"):
        return None
    return next((other for other in word.before() if other.has("not")), None)
