"""Writes files whole or not at all."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from shutil import copymode

from ctt.decision import Decision
from grammar.diagnostic import CttError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path beside `path`, which takes its place only if the block finishes."""
    scratch = path.with_name(f".{path.stem[:40]}-{token_hex(4)}{path.suffix}")
    try:
        yield scratch
        with suppress(OSError):
            copymode(path, scratch)
        scratch.replace(path)
    except OSError as error:
        raise CttError(f"cannot be written: {error.strerror or error}", file=str(path)) from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def refuse_to_overwrite(out: Path, inputs: Iterable[str | Path | None]) -> None:
    """An existing file counts as an input if it is one, or if it is a table in a folder that is one."""
    for path in (Path(path) for path in inputs if path and Path(path).exists() and out.exists()):
        if out.samefile(path) or path.is_dir() and is_table_of(path, out):
            raise CttError("is one of the inputs, and would be overwritten", help="choose another name", file=str(out))
    if not out.parent.is_dir():
        raise CttError("its folder does not exist", file=str(out))


def is_table_of(folder: Path, file: Path) -> bool:
    from grammar.tables.book import table_files

    return any(file.samefile(table) for table in table_files(folder))


def file_name(case: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", case)[:80]


def write_packet(folder: Path, decision: Decision, written: set[Path]) -> None:
    """`written` keeps two cases with one number from sharing a file."""
    folder.mkdir(parents=True, exist_ok=True)
    for reader, page in (decision.pages or {}).items():
        names = (f"{file_name(decision.case)}{f'-{n}' * (n > 1)}-{reader}.html" for n in range(1, len(written) + 2))
        path = next(folder / name for name in names if folder / name not in written)
        written.add(path)
        with replacing(path) as scratch:
            scratch.write_text(page, encoding="utf-8", errors="replace")
