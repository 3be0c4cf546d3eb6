"""Finds the cases that paths hold, as parcels that any process can read."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from grammar.assemble import assemble
from grammar.casefile import cut_case
from grammar.diagnostic import CttError
from grammar.draft import Draft, Form
from grammar.facts import Answer, Case
from grammar.header import case_number
from grammar.rules.syntax import Rules
from grammar.text import decode, read_bytes
from grammar.values import Order


class Parcel(NamedTuple):
    """One case before it is read: a file's bytes, a draft from tables, or why there is neither."""

    file: str
    folder: str
    content: bytes | Draft | CttError
    case: str = ""
    """Its number, where that is known without reading it."""
    answers: Mapping[str, Sequence[Answer]] = {}


def case_files(folder: str) -> Iterator[str]:
    """Every `.txt` file below `folder`, in order of name. Hidden files and folders are passed over."""
    for root, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (f"{root}{os.sep}{name}" for name in sorted(files) if name[-4:].lower() == ".txt" and name[0] != ".")


def parcels(paths: Iterable[str | Path], rules: Rules, order: Order, mapping: str | Path | None) -> Iterator[Parcel]:
    for path in map(Path, paths):
        found = False
        for file in case_files(str(path)) if path.is_dir() else [str(path)]:
            found = True
            yield parcel_of(file)
        if not found:
            yield Parcel(
                str(path), str(path), CttError("this folder holds no `.txt` case files and no tables", file=str(path))
            )


def parcel_of(file: str) -> Parcel:
    folder = file.rpartition(os.sep)[0] or os.curdir
    try:
        return Parcel(file, folder, read_bytes(file))
    except CttError as error:
        return Parcel(file, folder, error)


def number_of(parcel: Parcel) -> str:
    """The case's number, found without reading the rest. A file that gives none goes by its name."""
    try:
        number = case_number(decode(parcel.content)) if isinstance(parcel.content, bytes) else parcel.case
    except CttError:
        number = ""
    return number or Path(parcel.file).stem


def unpack(parcel: Parcel, form: Form) -> Case:
    content = parcel.content
    if isinstance(content, CttError):
        raise content
    try:
        return assemble(cut_case(decode(content), parcel.file, form) if isinstance(content, bytes) else content, form)
    except CttError as error:
        raise error.within(parcel.file) from None
