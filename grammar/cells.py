"""Reads a text that should hold exactly one value: a header line's, a labelled field's or a table cell's."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from grammar.currency import without_currency
from grammar.facts import SCHEMA, Open, Type, Value
from grammar.prose.tokens import pattern
from grammar.ranges import in_range
from grammar.values import Calendar, whole

ABSENT = ("none", "n/a", "na", "nil", "-", "--", "never")
NOT_GIVEN = Open("it is not given")
_DATE, _TEXT, _TRUTH = Type.DATE, Type.TEXT, Type.TRUTH
_NAMES = ("customer", "analyst", "case", "type")
"""Text that is not an id or a code, and so keeps its letter case."""
_TRUTHS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}
_AMOUNT = re.compile(r"(\d+|[1-9]\d{0,2}(?:([,.' ])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,](\d\d?)0*)?")
_FIGURE = re.compile(r"(\(?[-−]?\s*\(?\d(?:[\d,.']| (?=\d{3}\b))*\)?-?)\s*(.*)", re.S)
_SPACED_ID = re.compile(r"(?:[A-Za-z]{1,4} ?[-#.]? ?)\d+")
_TIME = re.compile(r"[T ]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?$", re.I)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.I)
_UNITS = {
    Type.MONEY: {"a", "per", "case", "cs"},
    Type.COUNT: {"case", "cases", "cs"},
    Type.DAYS: {"the", "of", "calendar", "day", "days", "from", "after", "date"},
}
"""The words that may always follow a figure."""
_WANTED = {Type.MONEY: "an amount", Type.COUNT: "a number of cases", Type.DAYS: "a number of calendar days"}
_WORDS = re.compile(r"(?:[^\W\d_]|[\s,.;:/()'’-])*")
_OTHER_UNITS = re.compile(
    r"\b(?:business|working|week|month|year|hour|not|no|approx|est|thousand|million|k|m|percent|pct|cent|cr)s?\b", re.I
)


def read_cells(kind: str, cells: Mapping[str, str | Open], calendar: Calendar) -> dict[str, Any]:
    """The facts that have a cell of their own, for one record of `kind`."""
    fields: dict[str, Any] = {}
    columns = SCHEMA[kind]
    for name, text in cells.items():
        if name not in columns:
            continue
        type, optional, _ = columns[name]
        if not isinstance(text, str):
            fields[name] = text
        elif optional and text.lower() in ABSENT:
            fields[name] = None
        elif type is _TEXT and text and name not in _NAMES:
            fields[name] = _one_id(text) if name != "reference" else text.upper()
        else:
            fields[name] = read_cell(text, type, calendar)
    return fields


def _one_id(text: str) -> str | Open:
    return text.upper() if " " not in text or _SPACED_ID.fullmatch(text) else Open(f"`{text}` is not one id")


def read_cell(text: str, type: Type, calendar: Calendar, unit: str | None = None) -> Value | Open:
    """`unit` holds the words that may follow a figure. If it is empty, any may that are no other unit."""
    text = text.strip()
    if not text:
        return NOT_GIVEN
    if type is _DATE:
        return calendar.read(bare) if (bare := _bare_date(text)) else Open(f"`{text}` is not a date")
    if type is _TEXT:
        return text
    if type is _TRUTH:
        return _TRUTHS.get(text.lower(), Open(f"`{text}` is not yes or no"))
    return _figure(text, type, unit)


@lru_cache(maxsize=4096)
def _bare_date(text: str) -> str:
    """The date without its weekday and time, or nothing."""
    bare = text if len(text) == 10 else _WEEKDAY.sub("", _TIME.sub("", " ".join(text.split()))).rstrip(".")
    return bare if pattern("DAY").fullmatch(bare) else ""


def signed_amount(text: str) -> int | Open:
    """An amount of a remittance or a ledger, where the sign says which way the money went."""
    return _signed(text.strip(), Type.MONEY, None)


@lru_cache(maxsize=4096)
def _figure(text: str, type: Type, unit: str | None) -> int | Open:
    figure: int | Open = in_range(_signed(text, type, unit), type)
    return figure


def _signed(text: str, type: Type, unit: str | None) -> int | Open:
    figure = _FIGURE.fullmatch((without_currency(text) if type is Type.MONEY else text).strip())
    amount = figure and _AMOUNT.fullmatch(figure[1].strip("()-− ").removesuffix("."))
    if not figure or not amount or not _fits(figure[2], type, unit):
        return Open(f"`{text}` is not {_WANTED[type]}")
    if amount[2] == "." and not amount[3] and amount[1].count(".") == 1:
        return Open(f"in `{text}` the point may mark thousands or decimals")
    fraction = (amount[3] or "").ljust(2, "0")
    if type is not Type.MONEY and fraction != "00":
        return Open(f"`{text}` is not a whole number")
    value = whole(amount[1] + fraction * (type is Type.MONEY))
    return -value if isinstance(value, int) and figure[1].strip() != figure[1].strip("()-− ") else value


def _fits(tail: str, type: Type, unit: str | None) -> bool:
    if not _WORDS.fullmatch(tail):
        return False
    if unit == "":
        return not _OTHER_UNITS.search(tail)
    return set(re.findall(r"\w+", tail.lower())) <= _UNITS[type].union((unit or "").lower().split())
