"""Sorts what a path holds into case files, sets of tables, and files that are set aside."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ctt.ledger.store import NAME
from grammar.casefile.header import is_a_case_file
from grammar.diagnostic import CttError
from grammar.display import listed
from grammar.facts import SetAside
from grammar.tables.sheets import SUFFIXES, WORKBOOKS
from grammar.text import decode, read_bytes


@dataclass
class TableSet:
    path: Path
    files: list[Path]
    strays: list[Path] = field(default_factory=list)
    """Tables in its subfolders, which are not joined to it but may bear on it."""


@dataclass
class Contents:
    case_files: list[str] = field(default_factory=list)
    tables: list[TableSet] = field(default_factory=list)
    errors: list[CttError] = field(default_factory=list)
    unused: dict[str, list[str]] = field(default_factory=dict)
    """For each reason, the names of the files."""

    def set_aside(self) -> Iterator[SetAside]:
        for why, names in self.unused.items():
            yield SetAside(listed(names[:5] + [f"{len(names) - 5:,} more"] * (len(names) > 5)), why)


def contents_of(path: Path, links: bool = True) -> Contents:
    """Without `links`, a link inside a folder is set aside, since it could lead out of it."""
    found = Contents()
    if path.is_dir():
        _walk(path, found, None, links)
    elif path.suffix.lower() in SUFFIXES:
        found.tables.append(TableSet(path, [path]))
    else:
        found.case_files.append(str(path))
    return found


def table_files(folder: Path) -> list[Path]:
    return [file for file in sorted(folder.iterdir()) if file.suffix.lower() in SUFFIXES and not _is_litter(file.name)]


def _is_litter(name: str) -> bool:
    """What systems leave beside a user's files."""
    hidden = name[0] == "." and (name[1:2] == "_" or not name.lower().endswith((".txt", *SUFFIXES)))
    return hidden or name.startswith(("~$", NAME)) or name.lower() in ("thumbs.db", "desktop.ini")


def _walk(folder: Path, found: Contents, above: TableSet | None, links: bool) -> None:
    try:
        with os.scandir(folder) as scan:
            entries = sorted((entry for entry in scan if not _is_litter(entry.name)), key=lambda entry: entry.name)
    except OSError as error:
        found.errors.append(CttError(f"cannot be read: {error.strerror}", file=str(folder)))
        return
    texts, tables, folders = list[str](), list[Path](), list[Path]()
    for entry in entries:
        name = entry.name.lower()
        if entry.is_symlink() and (not links or entry.is_dir()):
            found.unused.setdefault("it is a link, which is not followed", []).append(entry.name)
        elif name[0] == ".":
            found.unused.setdefault("it is hidden", []).append(entry.name)
        elif entry.is_dir():
            folders.append(Path(entry.path))
        elif name.endswith(".txt"):
            texts.append(entry.path)
        elif name.endswith(SUFFIXES):
            tables.append(Path(entry.path))
        else:
            found.unused.setdefault("ctt reads only `.txt` case files and tables", []).append(entry.name)
    if tables and above and not any(map(_may_hold_deductions, tables)):
        above.strays += tables
    elif tables:
        lists = dict.fromkeys(file for file in texts if not _may_be_a_case(file))
        texts = [file for file in texts if file not in lists]
        found.tables.append(above := TableSet(folder, tables + [*map(Path, lists)]))
    found.case_files += texts
    for inner in folders:
        _walk(inner, found, above, links)


def _may_hold_deductions(file: Path) -> bool:
    from grammar.tables.headers import table_suggested_by

    return file.suffix.lower() in WORKBOOKS or table_suggested_by(file.stem) == "deductions"


def _may_be_a_case(file: str) -> bool:
    """Any other text beside tables may be one of them."""
    with suppress(CttError):
        return is_a_case_file(decode(read_bytes(file)))
    return True
