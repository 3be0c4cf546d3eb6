"""Finds the cases that paths hold, as raw cases that any process can read."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from os.path import dirname
from pathlib import Path
from typing import NamedTuple

from ctt.intake.folders import Contents, TableSet
from grammar.assemble import assemble_all, refuse_other_terms
from grammar.casefile.cutting import cut_case
from grammar.casefile.header import case_number, invoice_number
from grammar.diagnostic import CttError, suggest
from grammar.display import listed
from grammar.draft import Draft, Form
from grammar.facts import Answer, Case, SetAside
from grammar.rules.syntax import Rules
from grammar.text import decode, read_bytes
from grammar.values import Order

MAPPINGS = Path(__file__).parent.with_name("mappings")
_OPENING = 640


class RawCase(NamedTuple):
    """One case before it is read: a file's bytes, a draft from tables, or why there is neither."""

    file: str
    content: bytes | Draft | CttError
    case: str = ""
    """Its number, where that is known without reading it."""
    answers: Mapping[str, Sequence[Answer]] = {}
    set_aside: tuple[SetAside, ...] = ()
    shared: str = ""
    repeats: str = ""

    def size(self) -> int:
        """About how many bytes it takes as a case file."""
        if isinstance(self.content, Draft):
            return 200 * sum(map(len, self.content.sketches.values()))
        return len(self.content) if isinstance(self.content, bytes) else 0


class Located(NamedTuple):
    """Where a case is. It takes little memory until it is fetched."""

    file: str
    folder: str
    fetch: Callable[[Sequence[Answer]], Draft] | CttError | None = None
    """None for a case file."""
    case: str = ""
    """Its number, if its file gives one."""
    mark: str = ""
    """For a case from tables, a digest of its row."""
    one_of_several: bool = False
    set_aside: tuple[SetAside, ...] = ()
    """What came in with it, and was not used."""
    shared: str = ""
    """Says which other cases have its number, if any do."""
    invoice: str = ""
    """As it is written, where that could be seen without reading the case."""
    repeats: str = ""
    """An earlier case with its customer, invoice, type and item."""

    def raw_case(self, answers: Sequence[Answer] = ()) -> RawCase:
        """For a case from tables, `answers` may say which rows belong to it."""
        try:
            fetch = self.fetch
            content = (
                read_bytes(self.file) if fetch is None else fetch if isinstance(fetch, CttError) else fetch(answers)
            )
        except CttError as error:
            content = error
        if isinstance(content, Draft):
            content.mark, content.one_of_several = self.mark, self.one_of_several
        return RawCase(self.file, content, self.case, {}, self.set_aside, self.shared, self.repeats)

    def number(self) -> str:
        """A file that gives none goes by its name."""
        return self.case or Path(self.file).stem


Place = str | Path | Located
Paths = Iterable[Place] | Path
"""One path, or several."""
Opened = tuple[list[Located], list[SetAside]]


def heading_of(file: str) -> tuple[str, str]:
    """Its case number and its invoice, which the first lines nearly always give.

    Only ASCII is sure to read the same in them as in the whole.
    """
    for size in (_OPENING, None):
        with suppress(CttError):
            text = decode(read_bytes(file)[:size])
            text = text.rpartition("\n")[0] if size else text
            number, invoice = case_number(text), invoice_number(text)
            if not size or number and invoice and (number + invoice).isascii():
                return number, invoice
    return "", ""


def cases_in(
    path: Path,
    contents: Contents,
    open_set: Callable[[TableSet], Opened],
    heading: Callable[[str], tuple[str, str]] = heading_of,
) -> list[Located]:
    """Case files first, and then each set of tables. Each case carries what was set aside beside it."""
    opened = [*map(open_set, contents.tables)]
    notes = (*contents.set_aside(), *(note for _, notes in opened for note in notes))
    cases = [
        Located(file, dirname(file) or ".", None, number, set_aside=notes, invoice=invoice)  # noqa: PTH120 - a `Path` for each of many files is slow.
        for file in contents.case_files
        for number, invoice in [heading(file)]
    ]
    for found, _ in opened:
        together = (*found[0].set_aside, *notes) if found else ()
        cases += [located._replace(set_aside=together) for located in found]
    return cases + [Located(error.file, str(path), error) for error in contents.errors]


def no_case_in(path: Path, contents: Contents) -> Located:
    registers = ["its tables are registers of decisions, or the mapping sets them aside"] * bool(contents.tables)
    causes = "; ".join([*registers, *(f"{what} is set aside, as {why}" for what, why in contents.set_aside())])
    return Located(
        str(path),
        str(path),
        CttError("this holds no `.txt` case files and no tables of cases", help=causes, file=str(path)),
    )


def open_tables(tables: TableSet, rules: Rules, order: Order, mapping: str | Path | None, count: bool = True) -> Opened:
    """A set's cases, or else why it is set aside. With `count`, they say how many rows none of them needs."""
    from grammar.tables import book, columns

    file, folder = str(tables.path), str(tables.path if tables.path.is_dir() else tables.path.parent)
    adapted = columns.read_mapping(mapping_path(mapping), rules) if mapping else columns.Mapping()
    try:
        opened = book.Book(tables.path, tables.files, tables.strays, rules, adapted, order)
    except book.NothingToRead as nothing:
        return [], [SetAside(listed([file.name for file in tables.files]), nothing.message)]
    except CttError as error:
        return [Located(file, folder, error)], []
    if count:
        opened.count_the_unneeded()
    notes, numbers = tuple(opened.set_aside), Counter(each.number.upper() for each in opened.deductions)
    cases = [
        Located(file, folder, partial(opened.draft, key), number, mark, numbers[number.upper()] > 1, notes, "", invoice)
        for number, key, mark, invoice in opened.deductions
    ]
    errors = [*opened.refusals()] or [CttError("the table of deductions holds no deduction", file=file)] * (not cases)
    return cases + [Located(file, folder, error, set_aside=notes) for error in errors], []


def mapping_path(name: str | Path) -> Path:
    bundled = {path.stem: path for path in MAPPINGS.glob("*.toml")}
    path = bundled.get(str(name).lower(), Path(name))
    if not path.exists():
        raise CttError(f"`{name}` is neither a bundled mapping nor a file", help=suggest(str(name), bundled))
    return path


def unpack(raw_cases: Sequence[RawCase], forms: Sequence[Form]) -> list[Case | CttError]:
    """Each one's case, or why it has none."""
    drafts = [_cut(raw_case, form) for raw_case, form in zip(raw_cases, forms, strict=True)]
    cases = iter(assemble_all((d, form) for d, form in zip(drafts, forms, strict=True) if isinstance(d, Draft)))
    return [next(cases) if isinstance(draft, Draft) else draft for draft in drafts]


def _cut(raw_case: RawCase, form: Form) -> Draft | CttError:
    draft = raw_case.content
    try:
        if isinstance(draft, bytes):
            digest, draft = sha256(draft).hexdigest(), cut_case(decode(draft), raw_case.file, form)
            draft.digest = draft.mark = digest
        if isinstance(draft, Draft) and (raw_case.set_aside or raw_case.shared):
            flags = draft.flags + [("NUMBER-SHARED", raw_case.shared)] * bool(raw_case.shared)
            draft = replace(draft, set_aside=[*raw_case.set_aside, *draft.set_aside], flags=flags)
        if isinstance(draft, Draft) and raw_case.repeats and "repeats" not in draft.sketches["deduction"][0].cells:
            draft = _repeating(draft, raw_case.repeats)
        if form.own_terms_only and isinstance(draft, Draft):
            refuse_other_terms(draft, form.rules)
    except CttError as error:
        return error.within(raw_case.file)
    return draft


def _repeating(draft: Draft, earlier: str) -> Draft:
    """An answer quotes this, and so goes stale if another earlier case takes its place."""
    [header] = draft.sketches["deduction"]
    source = header.source_of("case")._replace(text=f"{earlier} has the same customer, invoice, type and item")
    header = replace(header, cells=header.cells | {"repeats": earlier}, sources=header.sources | {"repeats": source})
    return replace(draft, sketches=draft.sketches | {"deduction": [header]})
