"""Writes tables as a workbook or as CSV. Text stays text in both."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ctt.render.output import replacing
from grammar.diagnostic import CttError
from grammar.tables.sheets import ESCAPED

Cell = str | int | Decimal | date | None
"""Money is a `Decimal`."""
MAX_ROWS = 1_048_576
_CUT = " [the rest does not fit in a cell]"


def decimal(cents: int | None) -> Decimal | None:
    return None if cents is None else Decimal(cents).scaleb(-2)


class Sheet:
    def __init__(self, book: Any, formats: dict[type, Any], name: str, head: Sequence[str]) -> None:
        self._sheet, self._formats, self._width, self._row = book.add_worksheet(name), formats, len(head), 0
        for column, title in enumerate(head):
            self._sheet.set_column(
                column,
                column,
                50 if title.endswith(("text", "notation", "reason", "problems")) else max(14, len(title) + 4),
            )
            self._sheet.write_string(0, column, title, formats[str])
        self._sheet.freeze_panes(1, 0)

    def add(self, row: Sequence[Cell]) -> None:
        self._row += 1
        if self._row >= MAX_ROWS:
            raise CttError(f"a sheet can hold only {MAX_ROWS:,} rows", help="write CSV instead")
        for column, value in enumerate(row):
            if isinstance(value, str):
                text = value.encode(errors="replace").decode()
                # XlsxWriter cuts text at 32,767 UTF-16 units, and tells of it only by what it returns.
                if self._sheet.write_string(self._row, column, text):
                    self._sheet.write_string(self._row, column, text[:16_000] + _CUT)
            elif value is not None:
                self._sheet.write(self._row, column, value, self._formats.get(type(value)))

    def close(self) -> None:
        self._sheet.autofilter(0, 0, self._row, self._width - 1)


@contextmanager
def workbook(path: Path, heads: dict[str, Sequence[str]]) -> Iterator[dict[str, Sheet]]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # XlsxWriter keeps each sheet in a temporary file, which it removes only on success.
    with replacing(path) as scratch, TemporaryDirectory(ignore_cleanup_errors=True) as parts:
        book = Workbook(scratch, {"constant_memory": True, "tmpdir": parts, "use_zip64": True})
        styles = {
            str: {"bold": True, "bottom": 1},
            Decimal: {"num_format": "#,##0.00"},
            date: {"num_format": "yyyy-mm-dd"},
        }
        formats = {kind: book.add_format(style) for kind, style in styles.items()}
        sheets = {name: Sheet(book, formats, name, head) for name, head in heads.items()}
        yield sheets
        for sheet in sheets.values():
            sheet.close()
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(str(error)) from None


class Csv:
    def __init__(self, file: Any) -> None:
        self._writer = csv.writer(file)

    def add(self, row: Sequence[Cell]) -> None:
        """An apostrophe keeps a spreadsheet from running text as a formula."""
        self._writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(ESCAPED) else cell for cell in row
        )


@contextmanager
def csv_file(path: Path, head: Sequence[str]) -> Iterator[Csv]:
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8-sig", errors="replace") as file:
        table = Csv(file)
        table.add(head)
        yield table
