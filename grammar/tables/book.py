"""Joins a set of tables into one draft for each deduction."""

import re
from bisect import insort
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

from grammar.cells import ABSENT, read_cell
from grammar.diagnostic import CttError
from grammar.display import money
from grammar.draft import Draft, Sketch
from grammar.facts import LISTS, Open, Source, Type
from grammar.rules.syntax import Rules
from grammar.sense import doubt_mixed_currencies
from grammar.tables.columns import TABLES, Mapping, columns_of
from grammar.tables.sheets import SUFFIXES, label
from grammar.tables.staging import EVERYONE, Row, Staging, cell, codes, tokens
from grammar.text import MAX_LINE, MAX_RECORDS
from grammar.values import Calendar, Order

LIST_OF = {
    "invoice_lines": "lines", "deliveries": "deliveries", "promotions": "promotions",
    "amendments": "amendments", "price_notices": "notices", "correspondence": "log",
}  # fmt: skip
MAX_ROWS = len(TABLES) * MAX_RECORDS + 1
"""A case with this many rows has too many in some table, so no more are fetched."""
LONGEST_ROW = 2 * MAX_LINE
NO_TERMS = Source(0, "(no row of customer_terms gives it)", "customer_terms")


def table_files(path: Path) -> list[Path]:
    """The tables at `path`: itself, or the tables directly in it."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [file for file in files if file.suffix.lower() in SUFFIXES and not file.name.startswith((".", "~$"))]


Level = dict[str, tuple[str | Open, Source]]
"""The terms that some rows give, each with its row."""


class Book:
    def __init__(self, path: Path, rules: Rules, mapping: Mapping, order: Order) -> None:
        self._file, self._mapping = str(path), mapping
        try:
            self._staged = Staging(table_files(path), rules, mapping, order)
        except CttError as error:
            raise error.within(self._file) from None
        self._fields: dict[tuple[str, str], dict[str, str]] = {(table, "terms"): {} for table in TABLES}
        """For a table and a kind of record, the field that each column gives."""
        for table in TABLES:
            for column, fact in columns_of(table, rules).items():
                kind, _, name = fact.partition(".")
                self._fields.setdefault((table, kind), {})[column] = name
        self._shared_terms: dict[str, tuple[Level, str]] = {}
        self._codes = {label(code): type for code, type in mapping.codes.items()}
        if "deductions" not in self._staged.supplied:
            hint = "docs/tables.md lists the columns; --mapping adapts other names"
            raise CttError("no table of deductions was found here", help=hint, file=self._file)

    def deductions(self) -> Iterator[tuple[str, int]]:
        """Each deduction's case number, and its key for `draft`."""
        for row in self._staged.deductions():
            if (amount := self._signed_amount(row)) is None or amount < 0:
                yield _number(row), row.key

    def _signed_amount(self, row: Row) -> int | None:
        """The amount, if it can be read and the source tells deductions from payments by its sign."""
        if not self._mapping.deductions_are_negative or "amount_deducted" not in row.cells:
            return None
        text = cell(row, "amount_deducted")
        amount = read_cell(text, Type.MONEY, Calendar()) if isinstance(text, str) else None
        return amount if isinstance(amount, int) else None

    def draft(self, key: int) -> Draft:
        staged = self._staged
        row = staged.row(key)
        draft = Draft(self._file, _number(row), orders=row.block.calendar.orders)
        if row.fault:
            raise CttError(f"{row.block.sheet}, row {row.source.line}: {row.fault}", file=draft.file)
        header = self._sketch("deduction", row)
        self._adapt(header, row)
        draft.sketches["deduction"] = [header]
        draft.sketches["backup"] = [self._sketch("backup", row, row.cells.get("customer_reference", ""))]
        customer = label(str(header.cells.get("customer", "")))
        rows: dict[str, list[Row]] = {table: [] for table in TABLES}
        self._gather(draft, rows, staged.own(draft.id, MAX_ROWS))
        self._terms(draft, row, rows["customer_terms"], customer)
        invoice = {EVERYONE, *codes(row.cells.get("invoice", ""))}
        self._gather(draft, rows, staged.sharing({"invoice_lines": invoice}, customer, MAX_ROWS))
        lines = self._join(draft, "invoice_lines", rows)
        self._invoice(draft, lines)
        if staged.shared - {"customer_terms", "invoice_lines"}:
            named = {EVERYONE, *tokens(_texts([row], "backup_text", "promotion", "item"))}
            keys = {
                "deliveries": invoice | codes(_texts(lines, "purchase_order")),
                "promotions": named,
                "amendments": named,
                "price_notices": named | codes(_texts(lines, "item")),
                "correspondence": named | tokens(_texts(rows["citations"], "reference", "date")),
            }
            self._gather(draft, rows, staged.sharing(keys, customer, MAX_ROWS))
        self._deliveries(draft, self._join(draft, "deliveries", rows), row)
        for table in ("promotions", "amendments", "price_notices"):
            self._join(draft, table, rows)
        self._citations(draft, rows["citations"], row)
        self._join(draft, "correspondence", rows)
        for gap in rows["unread"]:
            lists = [name for name in gap.cells.get("lists", "").split() if name in LISTS] or LISTS
            draft.leave_unread(gap.source, gap.cells.get("why", "this was not read"), *lists)
        text = "\n".join([sketch.source.text for sketches in draft.sketches.values() for sketch in sketches])
        draft.digest = sha256(text.encode(errors="replace")).hexdigest()
        doubt_mixed_currencies(draft)
        return draft

    def _gather(self, draft: Draft, rows: dict[str, list[Row]], found: list[Row]) -> None:
        for row in found:
            table = row.block.table
            insort(rows[table], row)
            if len(rows[table]) > MAX_RECORDS:
                raise CttError(f"{draft.id} has more than the limit of {MAX_RECORDS} rows in {table}", file=self._file)

    def _sketch(self, kind: str, row: Row, id: str = "") -> Sketch:
        _, block, texts, _, source = row
        if len(source.text) > LONGEST_ROW:
            raise CttError(
                f"{source.sheet}, row {source.line} is longer than the limit of {LONGEST_ROW:,} characters",
                file=self._file,
            )
        fields = self._fields[block.table, kind]
        cells: dict[str, str | Open] = {fields[column]: text for column, text in texts.items() if column in fields}
        id, prose = str(cells.pop("id", id)).upper(), cells.pop("text", None)
        for column in texts if " or " in source.text or "?" in source.text else block.respelled:
            if column in texts and fields.get(column) in cells:
                cells[fields[column]] = cell(row, column)
        return Sketch(id or kind, source, cells, None if prose is None else str(prose).replace("\n", " "))

    def _adapt(self, header: Sketch, row: Row) -> None:
        header.cells["case"] = _number(row)
        if self._mapping.customer:
            header.cells.setdefault("customer", self._mapping.customer)
        if (amount := self._signed_amount(row)) is not None:
            header.cells["amount"] = money(-amount)
        code = header.cells.get("type")
        if self._codes and isinstance(code, str):
            spellings = [label(code), *(label(inner) for inner in re.findall(r"\[(\w+)\]", code))]
            header.cells["type"] = next(
                (self._codes[s] for s in spellings if s in self._codes),
                Open(f"the code `{code}` is not in the mapping"),
            )

    def _terms(self, draft: Draft, deduction: Row, own: list[Row], customer: str) -> None:
        """A value for the case outranks one for its customer, and that one for everyone."""
        levels = []
        for key in (EVERYONE, customer) if "customer_terms" in self._staged.shared else ():
            if key not in self._shared_terms:
                self._shared_terms[key] = self._level(self._staged.sharing({"customer_terms": {key}}))
            levels.append(self._shared_terms[key])
        terms = Sketch("terms", NO_TERMS)
        for level, title in [*levels, self._level(own), self._level([deduction])]:
            if title:
                draft.terms_name = Source(0, title)
            for name, (value, source) in level.items():
                terms.cells[name], terms.sources[name] = value, source
        draft.sketches["terms"] = [terms]

    def _level(self, rows: list[Row]) -> tuple[Level, str]:
        """What rows of one rank give, and the name of their trade terms."""
        level: Level = {}
        title = ""
        for row in rows:
            title = row.cells.get("terms", title)
            if not self._fields[row.block.table, "terms"].keys().isdisjoint(row.cells):
                for name, value in self._sketch("terms", row).cells.items():
                    clash = name in level and level[name][0] != value or row.fault
                    level[name] = Open(row.fault or "two rows give different values") if clash else value, row.source
        return level, title

    def _join(self, draft: Draft, table: str, found: dict[str, list[Row]]) -> list[Row]:
        """Adds the rows to the draft, and returns those that became records."""
        kind = LIST_OF[table]
        if table not in self._staged.supplied:
            draft.leave_unread(Source(0, f"(no {table} table)", table), f"the {table} table was not supplied", kind)
        rows: list[Row] = []
        for row in found[table]:
            sketch = self._sketch(kind, row)
            if kind == "lines" and ("case" in row.cells or "invoice" in row.cells):
                sketch.id = f"line-{len(rows) + 1}"
            if row.fault or sketch.id == kind:
                draft.leave_unread(row.source, row.fault or "this row has no id", kind)
            else:
                draft.sketches[kind].append(sketch)
                rows.append(row)
        return rows

    def _invoice(self, draft: Draft, lines: list[Row]) -> None:
        if not lines:
            draft.leave_unread(
                Source(0, "(no rows for this invoice)", "invoice_lines"), "the invoice's lines were not found", "lines"
            )
            return
        first = self._sketch("invoice", lines[0])
        for line in lines[1:]:
            for name, value in self._sketch("invoice", line).cells.items():
                if first.cells.setdefault(name, value) != value:
                    first.cells[name] = Open("the invoice's rows give different values")
        draft.sketches["invoice"] = [first]

    def _deliveries(self, draft: Draft, rows: list[Row], deduction: Row) -> None:
        """A bare count of cases short says nothing of the item, so it serves only an invoice with one deduction."""
        for sketch, row in zip(draft.sketches["deliveries"], rows, strict=True):
            if sketch.cells.get("short", "0") != "0" and "case" not in row.cells:
                item = deduction.cells.get("item", deduction.key)
                claims = self._staged.claims(deduction.cells.get("invoice", ""))
                if any(claim.cells.get("item", claim.key) != item for claim in claims):
                    sketch.cells["short"] = Open("several deductions share this invoice, and the count names no item")

    def _citations(self, draft: Draft, rows: list[Row], deduction: Row) -> None:
        draft.sketches["citations"] = [self._sketch("citations", row) for row in rows]
        for number, sketch in enumerate(draft.sketches["citations"], 1):
            sketch.id = f"citation-{number}"
            sketch.cells = {"cited": "yes", **dict.fromkeys(("reference", "kind", "dated"), ABSENT[0])} | sketch.cells
        if not deduction.cells.get("backup_text") and "citations" not in self._staged.supplied:
            draft.leave_unread(
                deduction.source, "the backup's text was not supplied, and may cite correspondence", "citations"
            )


def _texts(rows: Iterable[Row], *columns: str) -> str:
    return " ".join([row.cells.get(column, "") for row in rows for column in columns])


def _number(row: Row) -> str:
    return row.cells.get("case") or f"{row.cells.get('invoice', row.block.sheet)}-R{row.source.line}"
