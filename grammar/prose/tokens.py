"""The terminals of prose.lark as patterns, so that a value is spelled the same way everywhere."""

import re
from functools import cache

from grammar import parsers


@cache
def _terminals() -> dict[str, str]:
    ranked = sorted(parsers.build("prose/prose.lark").terminals, key=lambda terminal: -terminal.priority)
    return {terminal.name: terminal.pattern.to_regexp() for terminal in ranked}


@cache
def pattern(terminal: str) -> re.Pattern[str]:
    return re.compile(_terminals()[terminal], re.I)


@cache
def scanner() -> re.Pattern[str]:
    """Matches any one token of lower-case text. Its `lastgroup` is the terminal's name.

    The grammar nests nothing, so this does the whole of its parser's work in a third of the time. Each group is
    empty and comes last, so a terminal that fails costs less.
    """
    return re.compile("|".join(f"(?:{source})(?P<{name}>)" for name, source in _terminals().items()))
