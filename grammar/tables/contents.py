"""Reads what one cell of a table holds: its value, and the ids and dates that could join it to another row."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache

from grammar.cells import read_cell, signed_amount
from grammar.facts import Open, Type
from grammar.keys import numbers_of
from grammar.prose.phrases import PLAIN_PUNCTUATION
from grammar.prose.tokens import pattern
from grammar.tables.staging import Row
from grammar.values import Calendar

SPOILED = re.compile(r"(\d(?:[.,]\d+)?E\+\d+)|#(?:N/A|NV|DIV/0!|NAME\?|[A-Z]+!)", re.I)
"""A long id that a spreadsheet has rounded, or a formula that failed or has no value."""
CREDITS = "credits"
"""Indexes the deductions' rows by the digits of their ids, since a repayment may add a suffix to one."""
_TOKEN = re.compile(r"(?<![\w/-])[\w/-]*\d[\w/-]*")
_EXCEL_EPOCH = date(1899, 12, 30)
_LONGEST_ID = 40


def codes(text: str) -> set[str]:
    """What in a text could be an id."""
    text = (text if text.isascii() else text.translate(PLAIN_PUNCTUATION)).upper()
    return {code for word in text.split() if not word.isalpha() for code in _TOKEN.findall(word)}


def ids_in(cell: str) -> set[str]:
    """The ids of a cell that should hold just one. It may be spelled with any punctuation."""
    found = codes(cell)
    return found | {cell.upper()} if found and len(cell) < _LONGEST_ID else found


def days_in(text: str) -> set[str]:
    """The month and day of each date in a text, read either way."""
    return {day for found in pattern("DAY").findall(serial_to_date(text)) for day in _days(found)}


@lru_cache(maxsize=4096)
def _days(text: str) -> tuple[str, ...]:
    read = Calendar(near=date(2024, 7, 1)).read(text.strip())
    return tuple(f"{day:%m-%d}" for day in (read.choices if isinstance(read, Open) else [read]))


def keys_of(table: str, ids: Iterable[str], days: Iterable[str] = ()) -> set[str]:
    """Ids go by their digits, so that one is found however else it is spelled."""
    return {f"{table}:{number}" for id in ids for number in numbers_of(id)} | {f"{table}@{day}" for day in days}


@lru_cache(maxsize=16_384)
def shape_of(text: str) -> str:
    """`date`, `amount`, `number`, `id` or `words`."""
    if text.isdecimal():
        return "number"
    if len(text) > _LONGEST_ID or not any(map(str.isdigit, text)):
        return "words"
    if pattern("DAY").match(text):
        return "date"
    if not isinstance(signed_amount(text), Open):
        return "amount"
    return "id" if pattern("CODE").fullmatch(text) else "words"


def serial_to_date(text: str) -> str:
    serial = re.fullmatch(r"([2-6]\d{4})(?:[.,]\d+)?", text)
    return (_EXCEL_EPOCH + timedelta(int(serial[1]))).isoformat() if serial else text


@lru_cache(maxsize=4096)
def _iso_date(text: str, calendar: Calendar) -> str | Open:
    day = read_cell(serial_to_date(text), Type.DATE, calendar)
    return day if isinstance(day, Open) else str(day)


def day_of(row: Row, text: str) -> date | None:
    day = read_cell(serial_to_date(text), Type.DATE, row.block.calendar)
    return day if isinstance(day, date) else None


def cell(row: Row, column: str) -> str | Open:
    """A cell's text as a case file would have it, given how its own table writes dates and amounts."""
    text, type = row.cells[column], row.block.types[column]
    if text == "?":
        return Open("its value is not known", stated=True)
    if " or " in text and column not in ("customer", "description", "analyst"):
        choices = [
            None if part == "none" else read_cell(part.upper(), type, row.block.calendar) for part in text.split(" or ")
        ]
        if not any(isinstance(choice, Open) for choice in choices):
            return Open(
                "the table gives several values", tuple(choice for choice in choices if not isinstance(choice, Open))
            )
    if type is Type.DATE and text[:1].isdigit():
        return _iso_date(text, row.block.calendar)
    if row.block.decimal_comma and type is not Type.TEXT:
        if re.search(r"\d,\d{3}(?!\d)", text):
            return Open(f"in `{text}` the comma may mark thousands or decimals")
        return re.sub(r"(?<=[1-9])(\d{0,2})\.(?=\d{3}(?!\d))|(?<=\d{3})\.(?=\d{3}(?!\d))", r"\1", text)
    return text
