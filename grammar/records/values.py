"""Reads one cell of a declared table."""

import re
from collections.abc import Callable, Collection
from datetime import date
from typing import Any, NamedTuple
from unicodedata import normalize

from grammar.cells import ABSENT, NOT_GIVEN, read_cell
from grammar.currency import without_currency
from grammar.display import EXAMPLES, MONTHS
from grammar.facts import DAY, Open, Type, one_of
from grammar.ranges import LIMITS
from grammar.rules.syntax import Field
from grammar.tables.contents import SPOILED, serial_to_date
from grammar.values import Calendar

_PLACES = {Type.MONEY: 2, Type.RATE: 6, Type.PERCENT: 4, Type.QUANTITY: 6}
_UNITS = {Type.DAYS: " ?(?:calendar )?days?$", Type.MINUTES: " ?min(?:ute)?s?$", Type.PERCENT: " ?(?:%|percent)$"}
_PLAIN_MONEY = re.compile(r"[0-9]{1,12}\.[0-9][0-9]")
_WITH_A_POINT = re.compile(r"(\d*|[1-9]\d{0,2}(?:[,' \u00a0]\d{3})+)(?:\.(\d+))?")
_WITH_A_COMMA = re.compile(r"(\d*|[1-9]\d{0,2}(?:[.' \u00a0]\d{3})+)(?:,(\d+))?")
_CLOCK = r"(\d\d?)(?::(\d\d)(?::\d\d(?:\.\d+)?)?|(?= ?[ap]))(?: ?([ap])\.?m\.?)?"
_TIME = re.compile(rf"(.+?)(?:[T ]|,? at |, ){_CLOCK}", re.I)
_MONTH = re.compile(r"(?P<year>\d{4})[-/. ]?(?P<month>\d\d?)|(?P<named>\d\d?|[a-z]{3,9})[-/., ]+(?P<late>\d{4})", re.I)
_UNKNOWN = ("?", "unknown", "tbd", "tbc", "n/a", "na")


class Spelling(NamedTuple):
    """What the rest of a sheet shows of how a column is written."""

    calendar: Calendar = Calendar()
    marks: frozenset[str] = frozenset(".")
    """The decimal marks that its figures show. With none, a point is one."""
    in_percent: bool = False
    """A bare figure is a percent, and no fraction."""


def decimal_marks(texts: Collection[str]) -> frozenset[str]:
    """The marks of the figures that can be read in only one way."""
    figures = {without_currency(text).strip(" %") for text in texts if "," in text or "." in text}
    ways = ((bool(_WITH_A_POINT.fullmatch(text)), bool(_WITH_A_COMMA.fullmatch(text))) for text in figures)
    return frozenset("." if point else "," for point, comma in ways if point != comma)


def read_value(text: str, field: Field, spelling: Spelling, word: Callable[[str], str | Open]) -> Any:
    """`word` gives the one spelling of a text."""
    if field.type is Type.MONEY and _PLAIN_MONEY.fullmatch(text):
        return int(text.replace(".", ""))
    if SPOILED.fullmatch(text) or text.lower() in _UNKNOWN:
        return Open(f"`{text}` gives no value" + ", and may or may not mean that there is none" * field.optional)
    if not text or text.lower() in ABSENT:
        return None if field.optional else NOT_GIVEN
    if " or " in text and field.kind != "text":
        return one_of(
            "the table gives several values", *(read_value(each, field, spelling, word) for each in text.split(" or "))
        )
    type = field.type
    value = word(text) if type is Type.TEXT else _READERS.get(type, _number)(normalize("NFKC", text), type, spelling)
    if value is None:
        return Open(f"`{text[:60]}` is not {EXAMPLES[type]}")
    if type in LIMITS and not isinstance(value, Open) and not LIMITS[type][0] <= value <= LIMITS[type][1]:
        return Open(f"`{text[:60]}` is out of range", stated=True)
    return value


def _number(text: str, type: Type, spelling: Spelling) -> int | Open | None:
    bare = without_currency(text).strip() if type in (Type.MONEY, Type.RATE) else text
    bare = re.sub(_UNITS[type], "", bare, flags=re.I) if type in _UNITS else bare
    forms = {".": _WITH_A_POINT.fullmatch(bare), ",": _WITH_A_COMMA.fullmatch(bare)} if 0 < len(bare) < 40 else {}
    places, readings = _PLACES.get(type, 0), {}
    for mark, found in forms.items():
        if found and len((fraction := found[2] or "").rstrip("0")) <= places:
            readings[mark] = int(re.sub(r"\D", "", f"0{found[1]}") + fraction.ljust(places, "0")[:places])
    # A rate seldom runs to thousands, whatever the marks beside it show.
    if len(forms) > 1 and all(forms.values()) and not (type is Type.RATE and "," in bare and "," not in spelling.marks):
        readings = {mark: value for mark, value in readings.items() if mark in (spelling.marks or ".")}
    values = [*readings.values()]
    if type is Type.PERCENT and bare == text and not spelling.in_percent and any(values):
        shares = (value * factor for value in values for factor in (1, 100) if value * factor <= LIMITS[type][1])
        return Open(f"`{text}` has no percent sign, and may be a fraction", tuple(shares), stated=True)
    return one_of(f"in `{text}` the mark may stand for thousands or decimals", *values) if values else None


def _date(text: str, _: Type, spelling: Spelling) -> int | Open | None:
    day = read_cell(serial_to_date(text), Type.DATE, spelling.calendar)
    if isinstance(day, Open) and day.choices:
        return Open(day.why, tuple(choice.toordinal() for choice in day.choices if isinstance(choice, date)))
    return day.toordinal() if isinstance(day, date) else None


def _minutes(hours: str, minutes: str | None, half: str | None) -> int | None:
    if int(minutes or 0) > 59 or not (1 <= int(hours) <= 12 if half else int(hours) < 24):
        return None
    return (int(hours) % 12 + 12 * (half.lower() == "p") if half else int(hours)) * 60 + int(minutes or 0)


def _clock(text: str, *_: object) -> int | None:
    found = re.fullmatch(_CLOCK, text, re.I)
    return _minutes(*found.groups()) if found else None


def _time(text: str, type: Type, spelling: Spelling) -> int | Open | None:
    if serial := re.fullmatch(r"([2-6]\d{4})[.,](\d+)", text):
        midnight = date.fromisoformat(serial_to_date(serial[1])).toordinal() * DAY
        return midnight + round(float(f"0.{serial[2]}") * DAY)
    found = _TIME.fullmatch(text)
    day = _date(found[1], type, spelling) if found else _date(text, type, spelling)
    if not found:
        known = isinstance(day, int) and day
        return Open(f"`{text}` gives no time of day", (), known * DAY, known * DAY + DAY - 1, True) if known else None
    if day is None or (minutes := _minutes(*found.groups()[1:])) is None:
        return None
    if isinstance(day, Open):
        return Open(day.why, tuple(each * DAY + minutes for each in day.choices if isinstance(each, int)))
    return day * DAY + minutes


def _month(text: str, type: Type, spelling: Spelling) -> int | None:
    """A spreadsheet turns a month into its first day."""
    if not (found := _MONTH.fullmatch(text)):
        first = date.fromordinal(day) if isinstance(day := _date(text, type, spelling), int) else None
        return first.year * 12 + first.month - 1 if first and first.day == 1 else None
    name = (found["month"] or found["named"]).lower()
    named = (at for at, month in enumerate(MONTHS, 1) if month.lower().startswith(name))
    number = int(name) if name.isdecimal() else next(named, 0)
    return int(found["year"] or found["late"]) * 12 + number - 1 if 1 <= number <= 12 else None


def _duration(text: str, type: Type, spelling: Spelling) -> int | Open | None:
    found = re.fullmatch(r"(\d{1,6})(?::([0-5]\d)| ?h(?:ours?|rs?)?)", text, re.I)
    return int(found[1]) * 60 + int(found[2] or 0) if found else _number(text, type, spelling)


def _truth(text: str, *_: object) -> Any:
    return {"1": True, "0": False}.get(text, read_cell(text, Type.TRUTH, Calendar()))


_READERS: dict[Type, Callable[[str, Type, Spelling], Any]] = {
    Type.DATE: _date,
    Type.TIME: _time,
    Type.CLOCK: _clock,
    Type.MINUTES: _duration,
    Type.MONTH: _month,
    Type.TRUTH: _truth,
}
