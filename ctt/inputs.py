"""Finds the cases that paths hold, as parcels that any process can read."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from grammar.assemble import assemble
from grammar.casefile import cut_case
from grammar.diagnostic import CttError
from grammar.draft import Draft, Form
from grammar.facts import Case
from grammar.text import decode, read_bytes


class Parcel(NamedTuple):
    """One case before it is read: a file's bytes, a draft from tables, or why there is neither."""

    file: str
    content: bytes | Draft | CttError


def case_files(folder: Path) -> Iterator[Path]:
    """Every `.txt` file below `folder`, in order of name. Hidden files and folders are passed over."""
    for root, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(root, name) for name in sorted(files) if name.lower().endswith(".txt") and name[0] != ".")


def parcels(paths: Iterable[str | Path]) -> Iterator[Parcel]:
    for path in map(Path, paths):
        found = False
        for file in case_files(path) if path.is_dir() else [path]:
            found = True
            yield parcel_of(file)
        if not found:
            yield Parcel(str(path), CttError("this folder holds no `.txt` case files and no tables", file=str(path)))


def parcel_of(file: Path) -> Parcel:
    try:
        return Parcel(str(file), read_bytes(file))
    except CttError as error:
        return Parcel(str(file), error)


def unpack(parcel: Parcel, form: Form) -> Case:
    file, content = parcel
    if isinstance(content, CttError):
        raise content
    try:
        return assemble(cut_case(decode(content), file, form) if isinstance(content, bytes) else content, form)
    except CttError as error:
        raise error.within(file) from None
