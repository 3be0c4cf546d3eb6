"""Sorts every row of a set of files: into a table, onto the row above it, among the strays, or aside."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress
from pathlib import Path

from grammar.diagnostic import CttError, Span
from grammar.facts import SetAside, Type
from grammar.keys import plain_id
from grammar.prose.backup import USUAL_PREFIXES
from grammar.rules.syntax import Rules
from grammar.tables.columns import LIST_OF, PROSE, TABLES, Mapping
from grammar.tables.contents import CREDITS, SPOILED, codes, days_in, ids_in, keys_of, shape_of
from grammar.tables.headers import STRAY, Block, Headers, is_a_register, table_suggested_by
from grammar.tables.narrowing import role_of
from grammar.tables.sheets import Rows, is_total, label, sheets
from grammar.tables.staging import Staging
from grammar.tables.strays import stray_keys
from grammar.tables.workbook import COMMENT
from grammar.values import Calendar, Order, date_orders, prefix

_CODE_AS_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[,. \u00a0]\d{3})+)(?:[.,]00?)?")
"""An id that a spreadsheet has formatted as a number."""
_DECIMAL_COMMA = re.compile(r"\d,\d\d?(?!\d)")
_MISFITS = {
    Type.DATE: ("amount", "number", "id"),
    Type.MONEY: ("date", "id"),
    Type.COUNT: ("date", "id"),
    Type.DAYS: ("date", "id"),
    Type.TRUTH: ("date", "amount", "id"),
    Type.TEXT: ("date",),
}
"""The shapes that show a cell to be some other column's."""
_FEW = 12


@dataclass(slots=True)
class _Pending:
    """A row, held until the next one shows whether it goes on."""

    line: int
    texts: list[str]
    headings: list[str]
    fault: str = ""


@dataclass
class _Run:
    """A block while its rows are being read."""

    block: Block
    number: int
    first: int
    """Where its first column stands."""
    pending: _Pending | None = None
    headings: list[str] = field(default_factory=list)


class Loaded:
    """The rows of `files`. Those of `strays` are not read as tables, whatever their headers."""

    def __init__(
        self, files: Iterable[Path], strays: Iterable[Path], rules: Rules, mapping: Mapping, order: Order
    ) -> None:
        self._headers, self._mapping, self.staged = Headers(rules, mapping), mapping, Staging()
        self._aliases = {label(theirs): ours for theirs, ours in mapping.customers.items()}
        self._stray_blocks: dict[tuple[str, str], int] = {}
        self._lines: dict[tuple[str, str], list[int]] = {}
        """For a sheet and a reason, the rows that were set aside."""
        self.set_aside: list[SetAside] = []
        self.registers: list[SetAside] = []
        self.shared: set[str] = set()
        """The tables that have a row with no `case`."""
        self.cases: set[str] = set()
        """Each case number that a row names, other than a deduction's."""
        self.customers: dict[str, set[str]] = {table: set() for table in TABLES}
        self.sizes: Counter[str] = Counter()
        try:
            for file in files:
                self._file(file, True)
            for file in strays:
                self._file(file, False)
            self.staged.finish()
        except (sqlite3.OperationalError, UnicodeError) as error:
            message = f"the tables cannot be copied to the temporary folder: {error}"
            raise CttError(message, help="name a roomier one in TMPDIR") from None
        self._settle_spellings(order or mapping.date_order)
        self.supplied = {block.table for block in self.staged.blocks}
        self.set_aside += [SetAside.rows(sheet, lines, why) for (sheet, why), lines in self._lines.items()]

    def _settle_spellings(self, order: Order) -> None:
        """Tables come from different systems, so each shows its own order. Only dotted dates are alike in all."""
        blocks = self.staged.blocks
        shown = date_orders(text for block in blocks for text in block.dates.values())
        dotted = {mark: first for mark, first in shown if mark == "."}
        for block in blocks:
            block.calendar = Calendar(tuple((dotted | dict(date_orders(block.dates.values(), order))).items()))
            if block.decimal_comma:
                block.respelled |= {*filter(None, block.columns)} - {*block.typed[Type.TEXT]}

    def _file(self, file: Path, as_tables: bool) -> None:
        if self._mapping.sets_aside(file.name, file.stem, "" if as_tables else file.parent.name):
            self.set_aside.append(SetAside(file.name, "the mapping sets it aside"))
            return
        try:
            for sheet, rows in sheets(file, self._headers.knows):
                if self._mapping.sets_aside(sheet):
                    self.set_aside.append(SetAside(sheet, "the mapping sets it aside"))
                elif as_tables:
                    self._sheet(sheet, rows)
                else:
                    for line, texts in rows:
                        why = "it is in a subfolder, whose tables are not joined"
                        self._stray(f"{file.parent.name}/{sheet}", table_suggested_by(sheet), line, texts, why)
        except CttError as error:
            raise error.within(str(file)) from None

    def _sheet(self, sheet: str, rows: Rows) -> None:
        run, above = None, list[tuple[int, list[str]]]()
        for line, texts in rows:
            if (not run or self._headers.may_be_one(texts)) and (table := self._headers.table_of(sheet, texts)):
                self._flush(run)
                block = self._headers.block(table, sheet, texts, Span(line))
                block.titles += [" ".join(filter(None, cells)) for _, cells in above] + (run.headings if run else [])
                self.staged.blocks.append(block)
                run = _Run(block, len(self.staged.blocks) - 1, [*map(bool, texts)].index(True))
                while above:
                    self._stray(sheet, table, *above.pop(0), "it stands above the header")
            elif run:
                self._row(run, line, texts)
            elif is_a_register(texts):
                self.registers.append(SetAside(sheet, "it is a register of decisions, or a report"))
                return
            else:
                above.append((line, texts))
                if len(above) > 50:
                    self._headless(sheet, *above.pop(0))
        self._flush(run)
        for line, texts in above:
            self._headless(sheet, line, texts)

    def _headless(self, sheet: str, line: int, texts: list[str]) -> None:
        self._stray(sheet, table_suggested_by(sheet), line, texts, "it has no header that ctt knows")

    def _row(self, run: _Run, line: int, texts: list[str]) -> None:
        block, above = run.block, run.pending
        filled = [*compress(range(len(texts)), texts)]
        columns = [block.columns[at] if at < len(block.columns) else "" for at in filled]
        is_terms = block.table == "customer_terms" and any(texts[at][0].isdigit() for at in filled)
        if not is_terms and is_total(texts):
            self._put_aside(block.sheet, line, "it is a total")
        elif above and filled[0] > run.first and PROSE.issuperset(columns):
            above.texts += [""] * (len(texts) - len(above.texts))
            for at in filled:
                above.texts[at] = f"{above.texts[at]} {texts[at]}".strip()
        elif is_terms or not _is_remark(block, columns, texts[filled[0]]):
            self._flush(run)
            run.pending = _Pending(line, texts, [*run.headings])
        elif len(filled) == 1 and shape_of(texts[filled[0]]) in ("words", "id"):
            remark = texts[filled[0]]
            run.headings = run.headings if remark.startswith(COMMENT) else [remark]
            block.remarks += [remark] * (len(block.remarks) < 100)
            if above and len(above.headings) < _FEW:
                above.headings.append(f"below: {remark}")
            self._stray(block.sheet, block.table, line, texts, "it is a remark")
        elif above and block.table not in ("deductions", "invoice_lines"):
            above.fault = f"row {line} holds only figures, which may belong to it"
        else:
            self._put_aside(block.sheet, line, "it holds only figures, as a total does")

    def _flush(self, run: _Run | None) -> None:
        if not (run and run.pending):
            return
        block, row, run.pending = run.block, run.pending, None
        texts = row.texts
        cells = dict(zip(compress(block.columns, texts), filter(None, texts), strict=False))
        cells.pop("", None)
        overflows = any(texts[len(block.columns) :])
        if overflows or _is_a_misfit(block, cells) or _changes_another(block, texts):
            self._stray(block.sheet, "", row.line, texts, "", misfit=True)
        fault = self._tidy(block, cells) or ("it has more cells than the header" if overflows else row.fault)
        others = {header: texts[at] for at, header in block.unknown.items() if at < len(texts) and texts[at]}
        for header in block.unknown.values():
            if len(seen := block.values.setdefault(header, set())) < _FEW:
                seen.add(others.get(header, ""))
        key = self.staged.add(run.number, row.line, cells, fault, others, row.headings)
        self.sizes[block.table] += 1
        if fault:
            cells = {column: text for column, text in cells.items() if not SPOILED.fullmatch(text)}
        self.customers[block.table].add(customer := cells.get("customer", ""))
        if block.table == "deductions":
            ids = [cells[column] for column in ("invoice", "customer_reference") if column in cells]
            near = keys_of(CREDITS, ids) if self._mapping.is_signed else set()
            self.staged.index(key, {f"claims:{plain_id(id)}" for id in ids} | near)
        elif "case" in cells:
            self.cases.add(case := plain_id(cells["case"]))
            self.staged.index(key, [f"case:{case}"])
        else:
            self.shared.add(block.table)
            misspelt = not set(TABLES[block.table].keys).isdisjoint(block.misspelt.values())
            self.staged.index(key, {block.table} if misspelt else row_keys(block.table, cells, fault), customer)

    def _tidy(self, block: Block, cells: dict[str, str]) -> str:
        """Undoes what a spreadsheet did to the cells, or says why it cannot. It also notes how they are spelled."""
        fault = ""
        for column in block.typed[Type.TEXT]:
            if (text := cells.get(column)) and text[0] <= "9" and not text.isdigit():
                fault = _restore(cells, column) or fault
        for column in self._mapping.strip_zeros:
            if column in cells:
                cells[column] = cells[column].lstrip("0") or cells[column]
        if self._aliases and "customer" in cells:
            cells["customer"] = self._aliases.get(label(cells["customer"]), cells["customer"])
        for column in block.typed[Type.DATE]:
            if (text := cells.get(column)) and (spelling := _spelling(text)) is not None:
                block.dates[spelling] = text
                block.respelled.add(column)
        for column in block.typed[Type.MONEY]:
            if "," in (text := cells.get(column, "")) and _DECIMAL_COMMA.search(text):
                block.decimal_comma = True
        return fault

    def _stray(self, sheet: str, likely: str, line: int, texts: list[str], why: str, misfit: bool = False) -> None:
        """A misfit also stays in its own table, so it is not set aside."""
        if (sheet, likely) not in self._stray_blocks:
            self._stray_blocks[sheet, likely] = len(self.staged.blocks)
            self.staged.blocks.append(Block(STRAY, sheet, likely=likely, titles=[" ".join([sheet, *texts])]))
        number = self._stray_blocks[sheet, likely]
        cells = {str(at): text for at, text in enumerate(texts) if text}
        key = self.staged.add(number, line, cells, why or "its cells do not fit the header above it", {}, [])
        self.staged.index(key, stray_keys(self.staged.blocks[number], [*cells.values()], misfit))
        if not misfit:
            self._put_aside(sheet, line, why)

    def _put_aside(self, sheet: str, line: int, why: str) -> None:
        self._lines.setdefault((sheet, why), []).append(line)


def row_ids(table: str, cells: dict[str, str]) -> set[str]:
    """The ids that join a row to a case. Where its key cells are empty, they are those in its text."""
    keys = [column for column in TABLES[table].keys if column != "date"]
    ids = {id for column in keys if column in cells for id in ids_in(cells[column])}
    return (
        ids
        if _is_complete(table, cells) and (table != "correspondence" or "reference" in cells)
        else ids | codes(cells.get("text", ""))
    )


def row_keys(table: str, cells: dict[str, str], fault: str) -> set[str]:
    """A row that has no key of its own could belong to any case, and goes under its table's name."""
    days = days_in(cells.get("date") or cells.get("text", "")) if table == "correspondence" else ()
    keys = keys_of(table, row_ids(table, cells), days)
    if table == "correspondence":
        placed = bool(days)
    else:
        named = codes(cells.get("text", "")) - {cells.get("id", "").upper()}
        placed = _is_complete(table, cells) or any(
            shape_of(id) == "id" or id.isdecimal() and len(id) > 4 for id in named
        )
    return keys if placed and "digits" not in fault else {table}


def _is_complete(table: str, cells: dict[str, str]) -> bool:
    keys = TABLES[table].keys
    return bool(keys and codes(cells.get(keys[0], "")))


def _is_remark(block: Block, columns: list[str], first: str) -> bool:
    """Figures alone, or one cell that is no record's id."""
    if all(block.types.get(column) in (Type.MONEY, Type.COUNT, None) for column in columns):
        return len(columns) == 1 or any(columns)
    return len(columns) == 1 and shape_of(first) != "id"


def _changes_another(block: Block, texts: list[str]) -> bool:
    return any(role_of(header) == "changes" and any(texts[at : at + 1]) for at, header in block.unknown.items())


def _is_a_misfit(block: Block, cells: dict[str, str]) -> bool:
    """It looks like a row of another table."""
    for column, text in cells.items():
        if column not in PROSE and _clashes(text, block.types[column], column == "kind"):
            return True
    if table_suggested_by(cells.get("kind", "")) in LIST_OF.keys() - {block.table}:
        return True
    if "id" in cells and not codes(cells["id"]):
        return True
    named = {"id": LIST_OF.get(block.table), "invoice": "invoice", "promotion": "promotions"}
    return any(
        USUAL_PREFIXES.get(prefix(cells[name].upper()), kind) != kind for name, kind in named.items() if name in cells
    )


@lru_cache(maxsize=16_384)
def _clashes(text: str, type: Type, is_a_word: bool) -> bool:
    shape = shape_of(text)
    if type is Type.DATE and days_in(text):
        return False
    return shape in _MISFITS[type] or (is_a_word and shape != "words")


@lru_cache(maxsize=4096)
def _spelling(text: str) -> object:
    """The order that a date cell shows, or None if it reads the same in any table."""
    return None if re.fullmatch(r"\d{4}-\d\d-\d\d|none", text) else date_orders([text])


def _restore(cells: dict[str, str], column: str) -> str:
    text = cells[column]
    if code := _CODE_AS_NUMBER.fullmatch(text):
        # In a list of items, `441,210` may be two codes.
        cells[column] = code[1] if column == "items" else re.sub(r"\D", "", code[1])
    elif spoiled := SPOILED.fullmatch(text):
        if spoiled[1]:
            return f"a spreadsheet has turned its `{column}` into {text}, and the digits are lost"
        if column not in ("analyst", "description"):
            return f"its `{column}` is the spreadsheet error {text}"
        del cells[column]
    return ""
