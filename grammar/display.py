"""How values are written for people."""

from collections.abc import Callable, Sequence
from datetime import date

from grammar.facts import DAY, Open, Type, Value

MONTHS = "January February March April May June July August September October November December".split()
EXAMPLES = {
    Type.MONEY: "an amount such as 20.84",
    Type.RATE: "a rate such as 0.125",
    Type.PERCENT: "a percent such as 1.5%",
    Type.QUANTITY: "a quantity such as 12.5",
    Type.COUNT: "a whole number",
    Type.DAYS: "a number of days",
    Type.MINUTES: "a number of minutes",
    Type.DATE: "a date such as 2026-03-30",
    Type.TIME: "a time such as 2026-03-30T14:05",
    Type.CLOCK: "a time of day such as 14:05",
    Type.MONTH: "a month such as 2026-03",
    Type.TRUTH: "yes or no",
    Type.TEXT: "one id or code",
}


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
    if type in (Type.DAYS, Type.MINUTES) and value is not None:
        return f"{value} {type[: -1 if value == 1 else None]}"
    if type is Type.TIME and isinstance(value, int):
        return f"{plain(value % DAY, Type.CLOCK)} on {spelled(date.fromordinal(value // DAY), Type.DATE)}"
    if type is Type.MONTH and isinstance(value, int):
        return f"{MONTHS[value % 12]} {value // 12}"
    return "none" if value is None else str(plain(value, type))


def plain(value: Value | None, type: Type) -> bool | int | str | None:
    """A value as it stands in JSON."""
    if isinstance(value, date):
        return value.isoformat()
    return _PLAIN[type](value) if type in _PLAIN and isinstance(value, int) else value


def _decimal(number: int, places: int, least: int) -> str:
    whole, fraction = divmod(abs(number), 10**places)
    digits = f"{fraction:0{places}}".rstrip("0").ljust(least, "0")
    return f"{'-' * (number < 0)}{whole:,}{'.' * bool(digits)}{digits}"


_PLAIN: dict[Type, Callable[[int], str]] = {
    Type.MONEY: money,
    **dict.fromkeys((Type.RATE, Type.EXACT), lambda number: _decimal(number, 6, 2)),
    **dict.fromkeys((Type.QUANTITY, Type.RATIO), lambda number: _decimal(number, 6, 0)),
    Type.PERCENT: lambda number: f"{_decimal(number, 4, 0)}%",
    Type.TIME: lambda number: f"{date.fromordinal(number // DAY)}T{plain(number % DAY, Type.CLOCK)}",
    Type.CLOCK: lambda number: f"{number // 60:02}:{number % 60:02}",
    Type.MONTH: lambda number: f"{number // 12}-{number % 12 + 1:02}",
}


def listed(words: Sequence[str], joiner: str = "and") -> str:
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)
