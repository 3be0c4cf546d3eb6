"""Finds the cases that paths hold, as parcels that any process can read."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from grammar.assemble import assemble_all, refuse_other_terms
from grammar.casefile import cut_case
from grammar.diagnostic import CttError, suggest
from grammar.draft import Draft, Form
from grammar.facts import Answer, Case
from grammar.header import case_number
from grammar.rules.syntax import Rules
from grammar.tables.sheets import SUFFIXES
from grammar.text import decode, read_bytes
from grammar.values import Order

MAPPINGS = Path(__file__).with_name("mappings")
_OPENING = 256


class Parcel(NamedTuple):
    """One case before it is read: a file's bytes, a draft from tables, or why there is neither."""

    file: str
    content: bytes | Draft | CttError
    case: str = ""
    """Its number, where that is known without reading it."""
    answers: Mapping[str, Sequence[Answer]] = {}

    def size(self) -> int:
        """About how many bytes it takes as a case file."""
        if isinstance(self.content, Draft):
            return 200 * sum(map(len, self.content.sketches.values()))
        return len(self.content) if isinstance(self.content, bytes) else 0


class Located(NamedTuple):
    """Where a case is. It takes little memory until it is fetched."""

    file: str
    folder: str
    fetch: Callable[[], bytes | Draft] | CttError | None = None
    """None for a case file."""
    case: str = ""

    def parcel(self) -> Parcel:
        try:
            fetch = self.fetch
            content = read_bytes(self.file) if fetch is None else fetch if isinstance(fetch, CttError) else fetch()
        except CttError as error:
            content = error
        return Parcel(self.file, content, self.case)

    def number(self) -> str:
        """The case's number, found without reading the rest. A file that gives none goes by its name."""
        return self.case or (_number_in(self.file) if self.fetch is None else "") or Path(self.file).stem


def _number_in(file: str) -> str:
    """The first lines nearly always give it. Only an ASCII number is sure to read the same in them as in the whole."""
    with suppress(CttError):
        number = case_number(decode(read_bytes(file)[:_OPENING]).rpartition("\n")[0])
        if number and number.isascii():
            return number
    with suppress(CttError):
        return case_number(decode(read_bytes(file)))
    return ""


Place = str | Path | Located
Paths = Iterable[Place] | Path
"""One path, or several."""


def case_files(folder: str) -> Iterator[Located]:
    """Every `.txt` file below `folder`, in order of name. Hidden files and folders are passed over."""
    for root, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        names = (name for name in sorted(files) if name[-4:].lower() == ".txt" and name[0] != ".")
        yield from (Located(f"{root}{os.sep}{name}", root) for name in names)


def locate(paths: Paths, rules: Rules, order: Order, mapping: str | Path | None) -> Iterator[Located]:
    """A folder is a set of tables only if it holds no case file."""
    for place in [paths] if isinstance(paths, str | Path) else paths:
        if isinstance(place, Located):
            yield place
            continue
        path = Path(place)
        if not path.is_dir() and path.suffix.lower() not in SUFFIXES:
            yield Located(str(path), str(path.parent))
            continue
        empty = True
        for located in case_files(str(path)) if path.is_dir() else ():
            empty = False
            yield located
        if empty:
            yield from _in_tables(path, rules, order, mapping)


def _in_tables(path: Path, rules: Rules, order: Order, mapping: str | Path | None) -> Iterator[Located]:
    from grammar.tables import book, columns

    file, folder = str(path), str(path if path.is_dir() else path.parent)
    adapted = columns.read_mapping(mapping_path(mapping), rules) if mapping else columns.Mapping()
    try:
        if not book.table_files(path):
            raise CttError("this folder holds no `.txt` case files and no tables", file=file)
        tables = book.Book(path, rules, adapted, order)
    except CttError as error:
        yield Located(file, folder, error)
        return
    empty = True
    for number, key in tables.deductions():
        empty = False
        yield Located(file, folder, partial(tables.draft, key), number)
    if empty:
        yield Located(file, folder, CttError("the table of deductions holds no deduction", file=file))


def mapping_path(name: str | Path) -> Path:
    bundled = {path.stem: path for path in MAPPINGS.glob("*.toml")}
    path = bundled.get(str(name).lower(), Path(name))
    if not path.exists():
        raise CttError(f"`{name}` is neither a bundled mapping nor a file", help=suggest(str(name), bundled))
    return path


def unpack(parcels: Sequence[Parcel], forms: Sequence[Form]) -> list[Case | CttError]:
    """Each parcel's case, or why it has none."""
    drafts = [_cut(parcel, form) for parcel, form in zip(parcels, forms, strict=True)]
    cases = iter(assemble_all((d, form) for d, form in zip(drafts, forms, strict=True) if isinstance(d, Draft)))
    return [next(cases) if isinstance(draft, Draft) else draft for draft in drafts]


def _cut(parcel: Parcel, form: Form) -> Draft | CttError:
    draft = parcel.content
    try:
        if isinstance(draft, bytes):
            digest, draft = sha256(draft).hexdigest(), cut_case(decode(draft), parcel.file, form)
            draft.digest = digest
        if form.own_terms_only and isinstance(draft, Draft):
            refuse_other_terms(draft, form.rules)
    except CttError as error:
        return error.within(parcel.file)
    return draft
