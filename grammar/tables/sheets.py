"""Reads the rows of a workbook or a delimited text file, with each cell as text."""

import codecs
import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path

from grammar.diagnostic import CttError, Span
from grammar.text import decode

MAX_TABLE_BYTES = 500_000_000
MAX_WORKBOOK_BYTES = 250_000_000
"""Unpacked."""
MAX_TABLE_LINE = 1_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (*WORKBOOKS, ".csv", ".tsv", ".tab")
ESCAPED = ("=", "+", "-", "@", "'")
"""In CSV, text that starts with one of these goes after an apostrophe, or a spreadsheet would change or run it."""
Rows = Iterator[tuple[int, list[str]]]
"""Each row that is not blank, with its number."""
_TOTAL = re.compile(
    r"\**\s*(?:(?:grand |sub-? ?)?totals?|sum|summe|zwischensumme|gesamt(?:summe)?|totale?)\b(?!-\w)(.{0,30})|\*+", re.I
)
_AMOUNT = re.compile(r"[-−(]?(?:(?:[A-Z]{3} |[$£€] ?)[-−(]?)?[\d,.' \u00a0]*[-)]? ?(?:[A-Z]{3}|[$£€])?")


def label(text: str) -> str:
    """`Hold Reason`, `hold-reason` and `HOLD_REASON` are one label."""
    return "".join(filter(str.isalnum, text.lower()))


def is_total(cells: Sequence[str]) -> bool:
    """`Total Wine` may be a customer, so a label that goes on marks a total only if the rest are amounts."""
    first = next(filter(None, cells), "")
    # Excel labels a subtotal `Acme Stores Total`.
    total = _TOTAL.fullmatch(
        f"total {first[:-6][:29]}" if first.endswith(" Total") and first != "Grand Total" else first
    )
    if not total:
        return False
    _, *rest = filter(None, cells)
    return 2 * len(rest) <= len(cells) and (not label(total[1] or "") or all(map(_AMOUNT.fullmatch, rest)))


def sheets(path: Path, known: Callable[[str], bool]) -> Iterator[tuple[str, Rows]]:
    """Each sheet's name and rows. `known` recognises a column's label, which shows what separates the cells."""
    with _reading(path), path.open("rb") as file:
        if file.peek(4).startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            for name, rows in groupby(_workbook(path), itemgetter(0)):
                yield name, (row[1:] for row in rows)
        else:
            yield path.stem, _delimited(_lines(file), known, path)


def lines(path: Path) -> Iterator[str]:
    """The lines of a text file that may be too large to hold."""
    with _reading(path), path.open("rb") as file:
        yield from _lines(file)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CttError(f"cannot be read: {error.strerror}", file=str(path)) from None
    except UnicodeError:
        raise CttError("the text is cut off in the middle of a character", file=str(path)) from None
    except CttError as error:
        raise error.within(str(path)) from None


def _lines(file: io.BufferedReader) -> Iterator[str]:
    if os.fstat(file.fileno()).st_size > MAX_TABLE_BYTES:
        raise CttError(f"is larger than the limit of {MAX_TABLE_BYTES:,} bytes", help="split it into several files")
    # Latin-1 finds the line ends and keeps the bytes, for `decode` to make out.
    wide = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    done = 0
    with io.TextIOWrapper(file, "utf-16" if wide else "latin-1", newline="") as text:
        while part := text.read(MAX_TABLE_LINE):
            start = max(part.rfind("\n"), part.rfind("\r")) + 1
            part += text.readline(MAX_TABLE_LINE + 2)
            try:
                found = io.StringIO(decode(part.encode("utf-8" if wide else "latin-1"))).readlines()
            except CttError as error:
                raise CttError(error.message, Span(done + error.span.line), error.help) from None
            done += len(found)
            if len(part[start:].strip("\r\n")) > MAX_TABLE_LINE:
                raise CttError(f"this line is longer than the limit of {MAX_TABLE_LINE:,} bytes", Span(done))
            yield from found


def _delimited(lines: Iterable[str], known: Callable[[str], bool], path: Path) -> Rows:
    with _reading(path):
        head = list(islice(lines, 50))
        if "".join(head).lstrip().startswith("<"):
            raise CttError(
                "this is XML or HTML under a table's name", help="open it in a spreadsheet and save it as .xlsx"
            )
        separator = max(
            ",;\t|", key=lambda mark: max((sum(map(known, line[:50_000].split(mark))) for line in head), default=0)
        )
        reader = csv.reader(chain(head, lines), delimiter=separator, skipinitialspace=True, strict=True)
        number, width = 1, 2
        try:
            for cells in reader:
                if (
                    reader.line_num > number
                    and _swallows_rows(cells, separator, width)
                    or (separator == "\t" and any("\t" in cell for cell in cells))
                ):
                    message = "a quotation mark opens a cell here that takes in other cells"
                    raise CttError(message, Span(number), "remove the mark, or write it twice inside a quoted cell")
                cells, width = [*map(str.strip, cells)], max(width, len(cells))
                if joined := "".join(cells):
                    yield number, [*map(_unescaped, cells)] if "'" in joined or '="' in joined else cells
                number = reader.line_num + 1
        except csv.Error as error:
            message = f"a quotation mark is not closed where it should be ({error})"
            if "field limit" in str(error):
                message = f"a cell is longer than the limit of {csv.field_size_limit():,} characters"
                message += ", or its quotation mark is not closed"
            raise CttError(message, Span(number)) from None


def _swallows_rows(cells: list[str], separator: str, width: int) -> bool:
    """Each line of a record that runs over several has as many cells as a whole row."""
    return all(line.count(separator) >= width - 1 for line in separator.join(cells).split("\n") if line)


def _unescaped(cell: str) -> str:
    """Spreadsheets write `="007"` or `'007` to keep text as text."""
    if cell[:1] == "=" and cell[1:2] == cell[-1] == '"':
        return cell[2:-1]
    if cell[:1] == "'" and (cell.count("'") == 1 or cell[1:].lstrip().startswith(ESCAPED)):
        return cell[1:]
    return cell


def _workbook(path: Path) -> Iterator[tuple[str, int, list[str]]]:
    from zipfile import BadZipFile, ZipFile

    from grammar.tables import workbook

    with _reading(path):
        size = path.stat().st_size
        with suppress(BadZipFile, NotImplementedError), ZipFile(path) as archive:
            size = max(size, sum(member.file_size for member in archive.infolist()))
        if size > MAX_WORKBOOK_BYTES:
            raise CttError(
                f"unpacked, this workbook is larger than the limit of {MAX_WORKBOOK_BYTES:,} bytes",
                help="save its sheets as CSV",
            )
        try:
            yield from workbook.workbook_rows(path)
        except workbook.Unreadable as error:
            raise CttError(f"this workbook cannot be read: {error}") from None
        except MemoryError:
            raise CttError(
                f"this workbook needs more than the limit of {workbook.MAX_MEMORY // 10**6:,} MB of memory",
                help="clear any cell that lies far from its table, or save the sheets as CSV",
            ) from None
