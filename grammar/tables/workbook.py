"""Reads a workbook in a process of its own, which is this file run as a script.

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
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

MAX_MEMORY = 1_500_000_000
Row = tuple[str, int, list[str]]
"""Its sheet, its number and its cells."""


class Unreadable(Exception):
    pass


def workbook_rows(path: Path) -> Iterator[Row]:
    """Each row that is not blank. Raises `MemoryError` for a workbook that needs more than `MAX_MEMORY`."""
    command = [sys.executable, "-P", __file__, str(path), str(MAX_MEMORY)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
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
    from python_calamine import CalamineWorkbook

    with Path(path).open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.height else iter(())
        for number, row in enumerate(rows, 1):
            if row.count("") < len(row) and any(cells := [*map(_text, row)]):
                yield name, number, cells
        del sheet, rows


def _text(value: Any) -> str:
    if isinstance(value, str):
        return normalize("NFC", value.strip())
    if isinstance(value, float):
        return f"{round(value, 8):.15G}"
    if isinstance(value, datetime):
        return value.date().isoformat()
    if isinstance(value, bool):
        return "yes" if value else "no"
    # An error cell has its spelling, such as `#N/A`, in `value`.
    return str(getattr(value, "value", value))


if __name__ == "__main__":
    _send(sys.argv[1], int(sys.argv[2]))
