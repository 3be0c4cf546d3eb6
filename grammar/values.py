"""Turns written values into dates, cents and counts."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from grammar.display import MONTHS
from grammar.facts import Open, Type, one_of
from grammar.ranges import RANGES

Order = Literal["day", "month", ""]
"""Which comes first in a date such as 04/05/2026. Empty if nothing says."""
LONGEST_FIGURE = 14
_MONTHS = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}
_PARTS = re.compile(r"\d+|" + "|".join(_MONTHS))
_NUMERIC = re.compile(r"(?<![\d/.-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?![\d/-])")
_AFTER_THE_FIRST_NUMBER = [re.compile(rf"\{mark}(?<!\d\d\d.)\d\d?\{mark}\d\d") for mark in "/.-"]
"""A pattern that starts with one fixed character is found much faster than one that starts with a choice."""
_NOT_DIGITS = re.compile(r"\D")


class Calendar(NamedTuple):
    """What the rest of a file says about how to read its dates."""

    orders: tuple[tuple[str, Order], ...] = ()
    """The order for each separator."""
    near: date | None = None
    """A date that names no year falls within a year of this."""

    def read(self, text: str) -> date | Open:
        return _dated(text, self.orders) or _yearless(text, self.near)


def may_show_order(text: str) -> bool:
    """A quick test, which few texts pass but those with a date such as 04/05/2026."""
    return any(pattern.search(text) for pattern in _AFTER_THE_FIRST_NUMBER)


def date_orders(texts: Iterable[str], setting: Order = "") -> tuple[tuple[str, Order], ...]:
    """The order that `texts` show for each separator. Where they show both, there is none."""
    if setting:
        return tuple((separator, setting) for separator in "/.-")
    shown: dict[str, set[Order]] = {}
    for text in texts:
        for first, separator, second in _NUMERIC.findall(text):
            if (int(first) > 12) != (int(second) > 12):
                shown.setdefault(separator, set()).add("day" if int(first) > 12 else "month")
    return tuple((separator, min(orders)) for separator, orders in shown.items() if len(orders) == 1)


def _parts(text: str) -> tuple[int, list[int]]:
    parts = _PARTS.findall(text.lower())
    return next((_MONTHS[p] for p in parts if p in _MONTHS), 0), [int(p) for p in parts if p not in _MONTHS]


def _yearless(text: str, near: date | None) -> date | Open:
    month, [day] = _parts(text)
    days = _existing((year, month, day) for year in range(near.year - 1, near.year + 2)) if near else []
    return one_of(f"`{text}` names no year", *(day for day in days if near and abs((day - near).days) <= 365))


@lru_cache(maxsize=16_384)
def _dated(text: str, orders: tuple[tuple[str, Order], ...]) -> date | Open | None:
    """None if it names no year."""
    month, numbers = _parts(text)
    if month and len(numbers) == 1:
        return None
    if month:
        readings = [(numbers[1], month, numbers[0])]
    elif numbers[0] > 99:
        readings = [(numbers[0], numbers[1], numbers[2])]
    else:
        first, second, year = numbers
        order = dict(orders).get(text.lstrip("0123456789")[0], "")
        readings = [(year, second, first)] * (order != "month") + [(year, first, second)] * (order != "day")
    days = _existing((year + 2000 * (year < 100), month, day) for year, month, day in readings)
    if not days:
        return Open(f"`{text}` is not a date")
    return days[0] if days[0] == days[-1] else Open(f"`{text}` can be read day first or month first", tuple(days))


def _existing(readings: Iterable[tuple[int, int, int]]) -> list[date]:
    days, (first, last) = [], RANGES[Type.DATE]
    for reading in readings:
        with suppress(ValueError, OverflowError):
            if first <= (day := date(*reading)) <= last:
                days.append(day)
    return days


def whole(text: str) -> int | Open:
    """The number that the digits of `text` spell."""
    digits = text if text.isdecimal() else _NOT_DIGITS.sub("", text)
    return int(digits) if len(digits) <= LONGEST_FIGURE else Open("the figure is too long")


def cents(text: str) -> int | Open:
    """For text that the grammar took as MONEY, or as a NUMBER of whole units."""
    return whole(text if "." in text else text + "00")


def prefix(id: str) -> str:
    """The letters that start an id, which tell the kind of record."""
    return id.partition("-")[0].rstrip("0123456789")
