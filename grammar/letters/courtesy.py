"""Tells a courtesy, which states nothing and so needs no proof, from a sentence that only sounds like one."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from grammar import parsers
from grammar.prose.phrases import NO_WORD, Group, Word

FACTS = ("money", "date", "id", "product", "clause")
"""The classes that tie a sentence to the case."""
_CONTRACTIONS = {
    "n't": " not",
    "'d": " would",
    "'ll": " will",
    "'re": " are",
    "'ve": " have",
    "'m": " am",
    "t's": "t is",
}
_CONTRACTION = re.compile(f"(?:{'|'.join(_CONTRACTIONS)})(?= )")


def is_courtesy(words: Group) -> bool:
    """Every word of it belongs to a phrase of courtesy.lark."""
    return not words.has(*FACTS, "figure", "time") and _parses(_spelled(words), True)


def is_courteous_clause(clause: Group) -> bool:
    """Also a clause that only goes on from a courtesy, as in `repay 9.00, and call us if anything is unclear`."""
    previous = clause[0].step(-1).clause
    goes_on = previous[0] is not NO_WORD and is_courteous_clause(previous)
    return not clause.has(*FACTS, "figure", "time") and _parses(_spelled(clause), not goes_on)


def _spelled(words: Iterable[Word]) -> str:
    """A party's name counts as a pronoun."""
    text = "".join("us " if word.has("seller") else "you " if word.has("buyer") else f"{word.text} " for word in words)
    return _CONTRACTION.sub(lambda found: _CONTRACTIONS[found[0]], text.lower())


@cache
def _phrases() -> list[tuple[re.Pattern[str], bool]]:
    terminals = parsers.build("letters/courtesy.lark").terminals
    return [(re.compile(each.pattern.to_regexp()), each.name.endswith("_HEAD")) for each in terminals]


@lru_cache(maxsize=4096)
def _parses(text: str, needs_a_head: bool) -> bool:
    """Phrases overlap, so this keeps each place that some run of them reaches, and whether that run had a head."""
    reached = {0: not needs_a_head}
    for start in range(len(text)):
        for phrase, is_head in _phrases() if start in reached else ():
            if (found := phrase.match(text, start)) and found.end() > start:
                reached[found.end()] = reached.get(found.end(), False) or reached[start] or is_head
    return reached.get(len(text), False)
