"""Reads a workbook in a process of its own, which is this module run as a script.

Calamine holds the whole rectangle around a sheet's cells, with a copy of each repeated text, and aborts the
process when memory runs out. A file's size does not show how much that will be.
"""

import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any
from unicodedata import normalize

from grammar.tables.formats import NO_VALUE, STRUCK, Formats, shown

COMMENT = "comment: "
"""Starts the remark that stands for a cell's comment, below its row."""
MAX_MEMORY = 1_500_000_000
Row = tuple[str, int, list[str]]
"""Its sheet, its number and its cells."""


class Unreadable(Exception):
    pass


def workbook_rows(path: Path) -> Iterator[Row]:
    """Each row that is not blank. Raises `MemoryError` for a workbook that needs more than `MAX_MEMORY`."""
    command = [sys.executable, "-m", __name__, str(path.absolute()), str(MAX_MEMORY)]
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=root) as reader:
        assert reader.stdout
        try:
            while isinstance(sent := pickle.load(reader.stdout), list) and sent:
                yield from sent
        except (EOFError, pickle.UnpicklingError):
            aborted = reader.wait() == -signal.SIGABRT
            sent = None if aborted else f"its reader stopped with status {reader.returncode}"
        finally:
            reader.kill()
    if sent != []:
        raise MemoryError if sent is None else Unreadable(sent)


def _send(path: str, memory: int) -> None:
    """Writes lists of rows, and then an empty list, or why it failed, or None if memory ran out."""
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    rows = _rows(path)
    last: list[Row] | str | None = []
    try:
        while batch := list(islice(rows, 100)):
            pickle.dump(batch, sys.stdout.buffer)
    except BaseException as error:  # A panic in Rust is no `Exception`.
        last = None if isinstance(error, MemoryError) or "limit exceeded" in str(error) else str(error)
    pickle.dump(last, sys.stdout.buffer)


def _rows(path: str) -> Iterator[Row]:
    from python_calamine import CalamineWorkbook, MergedCellsNotSupported

    with Path(path).open("rb") as file, Path(path).open("rb") as again:
        book, formats = CalamineWorkbook.from_filelike(file), Formats(again)
        for name in book.sheet_names:
            sheet, merged = book.get_sheet_by_name(name), {}
            with suppress(MergedCellsNotSupported):
                merged = {start: end for start, end in sheet.merged_cell_ranges if end[0] > start[0]}
            comments = formats.comments(name)
            for number, cells in _filled_down(_cells(sheet, formats), merged):
                yield name, number, cells
                yield from ((name, number, [COMMENT + " ".join(text.split())]) for text in comments.get(number, ()))
            del sheet


def _cells(sheet: Any, formats: Formats) -> Iterator[tuple[int, list[str]]]:
    """Each cell as its sheet shows it, from the first column."""
    rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True) if sheet.height else ()
    indent = [None] * (sheet.start[1] if sheet.height else 0)
    for number, (values, looks) in enumerate(zip_longest(rows, formats.of_sheet(sheet.name)), 1):
        if not looks and (not values or values.count(None) == len(values)):
            continue
        values = [*indent, *(values or ())]
        values += [None] * (max(looks or [0]) + 1 - len(values))
        cells = ["" if value is None else _text(value) for value in values]
        for at, (format, is_formula) in (looks or {}).items():
            if format == STRUCK:
                cells[at] = STRUCK
            elif is_formula and (values[at] is None or formats.recalculates and values[at] in (0, "")):
                cells[at] = NO_VALUE
            elif type(values[at]) in (int, float):
                cells[at] = shown(values[at], format)
        if any(cells):
            yield number, cells


def _filled_down(
    rows: Iterator[tuple[int, list[str]]], merged: dict[tuple[int, int], tuple[int, int]]
) -> Iterator[tuple[int, list[str]]]:
    """A cell that is merged over several rows belongs to each. `merged` counts rows from 0."""
    columns = {column for _, column in merged}
    spans: dict[int, tuple[int, str]] = {}
    for number, cells in rows:
        for column in (column for column in columns if column < len(cells)):
            if (number - 1, column) in merged:
                spans[column] = merged[number - 1, column][0] + 1, cells[column]
            elif column in spans and number <= spans[column][0]:
                cells[column] = spans[column][1]
        yield number, cells


def _text(value: Any) -> str:
    if isinstance(value, str):
        return normalize("NFC", value.strip())
    if isinstance(value, float):
        return f"{round(value, 8):.15G}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(value, bool):
        return "yes" if value else "no"
    # An error cell has its spelling, such as `#N/A`, in `value`.
    return str(getattr(value, "value", value))


if __name__ == "__main__":
    _send(sys.argv[1], int(sys.argv[2]))
