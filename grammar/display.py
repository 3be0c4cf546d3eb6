"""How values are written for people."""

from collections.abc import Sequence
from datetime import date

from grammar.facts import Open, Type, Value

MONTHS = "January February March April May June July August September October November December".split()


def money(cents: int) -> str:
    return f"{'-' * (cents < 0)}{abs(cents) // 100:,}.{abs(cents) % 100:02}"


def spelled(value: Value | Open | None, type: Type) -> str:
    """A value as it reads in a sentence."""
    if isinstance(value, date):
        return f"{value.day} {MONTHS[value.month - 1]} {value.year}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Open):
        return listed([spelled(choice, type) for choice in value.choices], "or") or "not known"
    if type == Type.DAYS and value is not None:
        return f"{value} day{'s' * (value != 1)}"
    return "none" if value is None else str(plain(value, type))


def plain(value: Value | None, type: Type) -> bool | int | str | None:
    """A value as it stands in JSON."""
    if isinstance(value, date):
        return value.isoformat()
    return money(value) if type == Type.MONEY and isinstance(value, int) else value


def listed(words: Sequence[str], joiner: str = "and") -> str:
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)
