"""Reads a text that should hold exactly one value: a header line's, a labelled field's or a table cell's."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from grammar.facts import SCHEMA, Open, Type, Value
from grammar.prose.tokens import pattern
from grammar.values import Calendar, whole

ABSENT = ("none", "n/a", "na", "nil", "-", "--", "never")
NOT_GIVEN = Open("it is not given")
_DATE, _TEXT, _TRUTH = Type.DATE, Type.TEXT, Type.TRUTH
_NAMES = ("customer", "analyst", "case", "type")
"""Text that is not an id or a code, and so keeps its letter case."""
_TRUTHS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}
_CURRENCY = re.compile(r"(?:US|CA|AU)?[$£€]|\b(?:USD|EUR|GBP|CAD|AUD)|(?<=\d)(?:USD|EUR|GBP|CAD|AUD)\b", re.I)
_AMOUNT = re.compile(r"(\d+|\d{1,3}(?:([,.' ])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,](\d\d?)0*)?")
_FIGURE = re.compile(r"(\(?[-−]?\s*\(?\d(?:[\d,.']| (?=\d{3}\b))*\)?-?)\s*(.*)", re.S)
_TIME = re.compile(r"[T ]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?$", re.I)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.I)
_FILLER = {"a", "the", "of", "per", "each", "case", "cases", "cs", "calendar", "day", "days", "from", "after", "date"}
_OTHER_UNITS = re.compile(r"\d|%|\b(?:business|working|week|month|year|not|no|approx|est|thousand|k|m)\b", re.I)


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
            fields[name] = text.upper() if " " not in text or name == "reference" else Open(f"`{text}` is not one id")
        else:
            fields[name] = read_cell(text, type, calendar)
    return fields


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


@lru_cache(maxsize=4096)
def _figure(text: str, type: Type, unit: str | None) -> int | Open:
    figure = _FIGURE.fullmatch(_CURRENCY.sub("", text).strip())
    amount = figure and _AMOUNT.fullmatch(figure[1].strip("()-− ").removesuffix("."))
    if not figure or not amount or not _fits(figure[2], unit):
        return Open(f"`{text}` is not {'an amount' if type is Type.MONEY else 'a number'}")
    if amount[2] == "." and not amount[3] and amount[1].count(".") == 1:
        return Open(f"in `{text}` the point may mark thousands or decimals")
    fraction = (amount[3] or "").ljust(2, "0")
    if type is not Type.MONEY and fraction != "00":
        return Open(f"`{text}` is not a whole number")
    value = whole(amount[1] + fraction * (type is Type.MONEY))
    return -value if isinstance(value, int) and figure[1].strip() != figure[1].strip("()-− ") else value


def _fits(tail: str, unit: str | None) -> bool:
    if not tail or unit == "":
        return not _OTHER_UNITS.search(re.sub(r"s\b", "", tail))
    return set(re.findall(r"\w+", tail.lower())) <= _FILLER.union((unit or "").lower().split())
