"""Finds what a workbook shows beside a cell's stored value: a percent, a currency, a unit, or that it has no value."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

NO_VALUE = "#UNCALCULATED!"
STRUCK = "#STRUCK!"
"""Stands for the format of a cell that is struck through, and then for its value."""
Looks = dict[int, tuple[str, bool]]
"""For some cells of a row, by column: the format, and whether the cell is a formula."""
_PIECE = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|General|([^#0?.,@\s()+-])', re.S)
_TELLING_STYLE = re.compile(
    rb'<(?:\w+:)?strike\b|numFmtId="(?:[5-9]|10|42|44)"|formatCode="[^"]*(?:[%$\\\x80-\xff]|&quot;)'
)
_TELLING_ODS = re.compile(rb'value-type="(?:percentage|currency)"|number-rows-spanned="(?!1")')


class Opaque(Exception):
    """The workbook's formats cannot be seen."""


def shown(number: float, format: str) -> str:
    before, after = _around(format)
    return f"{before}{round(number * 100 if '%' in after else number, 8):.15G}{after}".strip()


@cache
def _around(format: str) -> tuple[str, str]:
    """The text that a number's format puts before it, and after it."""
    sides = ["", ""]
    section = re.match(r'(?:"[^"]*"|\\.|[^;])*', format)
    done, side = 0, 0
    for piece in _PIECE.finditer(section[0] if section else ""):
        side |= piece[0] == "General" or bool(re.search("[#0?]", format[done : piece.start()]))
        text, done = "".join(filter(None, piece.groups())), piece.end()
        sides[side] += text if text not in ("E", "/") else ""
    before, after = (text.strip(" ()") for text in sides)
    return before + " " * before.isalpha(), " " * after[:1].isalpha() + after


class Formats:
    def __init__(self, file: IO[bytes]) -> None:
        self._book: Any = None
        self._old: Any = None
        self._commented: Any = None
        self.recalculates = False
        """Its writer asks for formulas to be worked out on opening, so their stored values are placeholders."""
        with suppress(BadZipFile), ZipFile(file) as archive:
            if any(re.fullmatch(r"xl/(?:comments/)?comments?\d*\.xml", name) for name in archive.namelist()):
                from openpyxl import load_workbook

                self._commented = load_workbook(file, keep_links=False)
            if self._needs_a_look(archive):
                from openpyxl import load_workbook

                self._book = load_workbook(file, read_only=True, keep_links=False)
            return
        import xlrd

        file.seek(0)
        self._old = xlrd.open_workbook(file_contents=file.read(), formatting_info=True, verbosity=0, logfile=None)

    def _needs_a_look(self, archive: ZipFile) -> bool:
        """Most workbooks have no formula and no telling format, and a look at every cell is slow."""
        names = archive.namelist()
        if "xl/workbook.bin" in names or "content.xml" in names and _TELLING_ODS.search(archive.read("content.xml")):
            raise Opaque("ctt cannot see its cell formats and merged cells; save it as .xlsx")
        parts = [name for name in names if name.startswith("xl/") and name.endswith(".xml")]
        self.recalculates = any(
            re.search(rb'fullCalcOnLoad="(?:1|true)"', archive.read(name)) for name in parts if "workbook" in name
        )
        return any(
            (_TELLING_STYLE if "styles" in name else re.compile(rb"<(?:\w+:)?f[ >/]")).search(archive.read(name))
            for name in parts
            if "styles" in name or "worksheets" in name
        )

    def of_sheet(self, name: str) -> Iterator[Looks]:
        """One for each row from the first. It may end early."""
        if self._old:
            sheet, book = self._old.sheet_by_name(name), self._old
            for number in range(sheet.nrows):
                styles = (book.xf_list[cell.xf_index] for cell in sheet.row(number))
                yield {
                    at: (book.format_map[style.format_key].format_str or "", False) for at, style in enumerate(styles)
                }
        elif self._book and hasattr(sheet := self._book[name], "iter_rows"):
            sheet.reset_dimensions()
            for row in sheet.iter_rows():
                yield {
                    cell.column - 1: (STRUCK if cell.font.strike else cell.number_format or "", cell.data_type == "f")
                    for cell in row
                    if cell.value is not None and (cell.data_type in "nf" or cell.font.strike)
                }

    def comments(self, name: str) -> dict[int, list[str]]:
        """By the number of their row."""
        found: dict[int, list[str]] = {}
        for cells in self._commented[name].iter_rows() if self._commented and name in self._commented else ():
            if texts := [cell.comment.text for cell in cells if cell.comment]:
                found[cells[0].row] = texts
        return found
