"""Reads the rows of a workbook or a delimited text file, with each cell as text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from grammar.diagnostic import CttError, Span
from grammar.text import decode, read_bytes

MAX_TABLE_BYTES = 500_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (*WORKBOOKS, ".csv", ".tsv", ".tab")
Rows = Iterator[tuple[int, list[str]]]
"""Each row that is not blank, with its number."""
_TOTAL = re.compile(
    r"\**\s*(?:(?:grand |sub-? ?)?totals?|sum|summe|zwischensumme|gesamt(?:summe)?|totale?)\b.{0,30}|\*+", re.I
)


def label(text: str) -> str:
    """`Hold Reason`, `hold-reason` and `HOLD_REASON` are one label."""
    return "".join(filter(str.isalnum, text.lower()))


def is_total(cells: Sequence[str]) -> bool:
    first = next(filter(None, cells), "")
    return bool(_TOTAL.fullmatch(first)) and sum(map(bool, cells)) * 2 <= len(cells) + 2


def sheets(path: Path, known: Callable[[str], bool]) -> Iterator[tuple[str, Rows]]:
    """Each sheet's name and rows. `known` recognises a column's label, which shows what separates the cells."""
    data = read_bytes(path, MAX_TABLE_BYTES)
    try:
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            yield from _workbook(data)
            return
        text = decode(data)
        if text[:200].lstrip().startswith("<"):
            raise CttError(
                "this is XML or HTML under a table's name", help="open it in a spreadsheet and save it as .xlsx"
            )
    except CttError as error:
        raise error.within(str(path)) from None
    del data
    head = text[:50_000].split("\n")[:50]
    separator = max(",;\t|", key=lambda mark: max(sum(map(known, line.split(mark))) for line in head))
    yield path.stem, _delimited(text, separator, path)


def _delimited(text: str, separator: str, path: Path) -> Rows:
    reader = csv.reader((line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text)), delimiter=separator, strict=True)
    number = 1
    try:
        for cells in reader:
            if any(cells := [_unescaped(cell.strip()) for cell in cells]):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise CttError(
            f"a quotation mark is not closed where it should be ({error})", Span(number), file=str(path)
        ) from None


def _unescaped(cell: str) -> str:
    """Spreadsheets write `="007"` or `'007` to keep text as text."""
    if cell[:1] == "=" and cell[1:2] == cell[-1] == '"':
        return cell[2:-1]
    return cell[1:] if cell[:1] == "'" and cell.count("'") == 1 else cell


def _workbook(data: bytes) -> Iterator[tuple[str, Rows]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            yield name, _texts(sheet.iter_rows() if sheet.height else ())
    except CalamineError as error:
        raise CttError(f"this workbook cannot be read: {error}") from None


def _texts(rows: Iterable[Sequence[Any]]) -> Rows:
    for number, row in enumerate(rows, 1):
        if any(cells := [*map(_text, row)]):
            yield number, cells


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{round(value, 8):.15G}"
    if isinstance(value, datetime):
        return value.date().isoformat()
    return ("yes" if value else "no") if isinstance(value, bool) else str(value).strip()
