"""Joins a set of tables into one draft for each deduction."""

import re
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

from grammar.cells import ABSENT, read_cell
from grammar.diagnostic import CttError
from grammar.display import money
from grammar.draft import Draft, Sketch
from grammar.facts import LISTS, Open, Source, Type
from grammar.rules.syntax import Rules
from grammar.tables.columns import TABLES, Mapping, columns_of
from grammar.tables.sheets import SUFFIXES, label
from grammar.tables.staging import EVERYONE, Row, Staging, cell, tokens
from grammar.text import MAX_LINE, MAX_RECORDS
from grammar.values import Calendar, Order

LIST_OF = {
    "invoice_lines": "lines", "deliveries": "deliveries", "promotions": "promotions",
    "amendments": "amendments", "price_notices": "notices", "correspondence": "log",
}  # fmt: skip


def table_files(path: Path) -> list[Path]:
    """The tables at `path`: itself, or the tables directly in it."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [file for file in files if file.suffix.lower() in SUFFIXES and not file.name.startswith((".", "~$"))]


class Book:
    def __init__(self, path: Path, rules: Rules, mapping: Mapping, order: Order) -> None:
        self._path, self._mapping = path, mapping
        self._staged = Staging(table_files(path), rules, mapping, order)
        self._facts = {
            table: {c: f.partition(".")[::2] for c, f in columns_of(table, rules).items()} for table in TABLES
        }
        self._codes = {label(code): type for code, type in mapping.codes.items()}
        if "deductions" not in self._staged.supplied:
            hint = "docs/tables.md lists the columns; --mapping adapts other names"
            raise CttError("no table of deductions was found here", help=hint, file=str(path))

    def deductions(self) -> Iterator[tuple[str, int]]:
        """Each deduction's case number, and its key for `draft`."""
        for row in self._staged.rows("deductions", [EVERYONE]):
            amount = self._amount(row)
            if not (self._mapping.deductions_are_negative and isinstance(amount, int) and amount >= 0):
                yield _number(row), row.key

    def _amount(self, row: Row) -> object:
        text = (
            cell(row, "amount_deducted")
            if self._mapping.deductions_are_negative and "amount_deducted" in row.cells
            else ""
        )
        return text and read_cell(text, Type.MONEY, Calendar()) if isinstance(text, str) else text

    def draft(self, key: int) -> Draft:
        row = self._staged.row(key)
        draft = Draft(str(self._path), _number(row), orders=row.block.calendar.orders)
        if row.fault:
            raise CttError(f"{row.block.sheet}, row {row.number}: {row.fault}", file=draft.file)
        header, backup = (
            self._sketch("deduction", row),
            self._sketch("backup", row, row.cells.get("customer_reference", "")),
        )
        self._adapt(header, row)
        draft.sketches["deduction"], draft.sketches["backup"] = [header], [backup]
        own, customer = f"case {draft.id.upper()}", label(str(header.cells.get("customer", "")))
        self._terms(draft, row, [EVERYONE, customer, own])
        invoice = tokens(row.cells.get("invoice", ""))
        named = tokens(" ".join(row.cells.get(column, "") for column in ("backup_text", "promotion", "item")))
        lines = self._join(draft, "invoice_lines", [own, *invoice], customer)
        self._invoice(draft, lines)
        orders, items = (
            tokens(" ".join(line.cells.get(column, "") for line in lines)) for column in ("purchase_order", "item")
        )
        self._deliveries(draft, self._join(draft, "deliveries", [own, *invoice, *orders], customer), row)
        for table, keys in [("promotions", named), ("amendments", named), ("price_notices", items | named)]:
            self._join(draft, table, [own, *keys], customer)
        cited = self._citations(draft, own, row)
        self._join(draft, "correspondence", [own, *named, *cited], customer)
        for gap in self._staged.rows("unread", [own]) if "unread" in self._staged.supplied else ():
            lists = [name for name in gap.cells.get("lists", "").split() if name in LISTS] or LISTS
            draft.leave_unread(gap.source, gap.cells.get("why") or "this was not read", *lists)
        texts = (sketch.source.text for sketches in draft.sketches.values() for sketch in sketches)
        draft.digest = sha256("\n".join(texts).encode(errors="replace")).hexdigest()
        return draft

    def _sketch(self, kind: str, row: Row, id: str = "") -> Sketch:
        source = row.source
        if len(source.text) > 2 * MAX_LINE:
            raise CttError(
                f"{source.sheet}, row {source.line} is longer than the limit of {2 * MAX_LINE:,} characters",
                file=str(self._path),
            )
        sketch = Sketch(id.upper() or kind, source)
        for column, text in row.cells.items():
            owner, field = self._facts[row.block.table][column]
            if owner != kind or not text:
                continue
            if field == "id":
                sketch.id = text.upper()
            elif field == "text":
                sketch.prose = " ".join(text.split("\n"))
            else:
                sketch.cells[field] = cell(row, column)
        return sketch

    def _adapt(self, header: Sketch, row: Row) -> None:
        header.cells["case"] = _number(row)
        if self._mapping.customer:
            header.cells.setdefault("customer", self._mapping.customer)
        if isinstance(amount := self._amount(row), int):
            header.cells["amount"] = money(-amount)
        code = header.cells.get("type")
        if self._codes and isinstance(code, str):
            spellings = [label(code), *(label(inner) for inner in re.findall(r"\[(\w+)\]", code))]
            header.cells["type"] = next(
                (self._codes[s] for s in spellings if s in self._codes),
                Open(f"the code `{code}` is not in the mapping"),
            )

    def _terms(self, draft: Draft, deduction: Row, keys: list[str]) -> None:
        """A value for the case outranks one for its customer, and that one for everyone."""
        terms = Sketch("terms", Source(0, "(no row of customer_terms gives it)", "customer_terms"))
        for rows in [*(list(self._staged.rows("customer_terms", [key])) for key in dict.fromkeys(keys)), [deduction]]:
            level: dict[str, str | Open] = {}
            for row in rows:
                if row.cells.get("terms"):
                    draft.terms_name = Source(0, row.cells["terms"])
                for name, value in self._sketch("terms", row).cells.items():
                    clash = level.setdefault(name, value) != value or row.fault
                    level[name], terms.sources[name] = (
                        Open(row.fault or "two rows give different values") if clash else value,
                        row.source,
                    )
            terms.cells |= level
        draft.sketches["terms"] = [terms]

    def _join(self, draft: Draft, table: str, keys: Iterable[str], customer: str) -> list[Row]:
        kind = LIST_OF[table]
        if table not in self._staged.supplied:
            draft.leave_unread(Source(0, f"(no {table} table)", table), f"the {table} table was not supplied", kind)
            return []
        rows: list[Row] = []
        for row in self._staged.rows(table, [EVERYONE, *keys]):
            theirs = label(row.cells.get("customer", ""))
            if theirs and customer and theirs != customer and not row.cells.get("case"):
                continue
            if len(rows) + len(draft.unread) >= MAX_RECORDS:
                raise CttError(f"{draft.id} has more than the limit of {MAX_RECORDS} rows in {table}", file=draft.file)
            sketch = self._sketch(kind, row, f"line-{len(rows) + 1}" if kind == "lines" else "")
            unjoined = kind == "lines" and not (row.cells.get("case") or row.cells.get("invoice"))
            if row.fault or sketch.id == kind or unjoined:
                draft.leave_unread(row.source, row.fault or "this row has no id", kind)
            else:
                sketch.id = sketch.id.lower() if kind == "lines" else sketch.id
                draft.sketches[kind].append(sketch)
                rows.append(row)
        return rows

    def _invoice(self, draft: Draft, lines: list[Row]) -> None:
        if not lines:
            draft.leave_unread(
                Source(0, "(no rows for this invoice)", "invoice_lines"), "the invoice's lines were not found", "lines"
            )
            return
        first, *others = (self._sketch("invoice", line) for line in lines)
        for name, value in (pair for other in others for pair in other.cells.items()):
            if first.cells.setdefault(name, value) != value:
                first.cells[name] = Open("the invoice's rows give different values")
        draft.sketches["invoice"] = [first]

    def _deliveries(self, draft: Draft, rows: list[Row], deduction: Row) -> None:
        """A bare count of cases short says nothing of the item, so it serves only an invoice with one deduction."""
        for sketch, row in zip(draft.sketches["deliveries"], rows, strict=True):
            if "short" in sketch.cells and not row.cells.get("case") and sketch.cells["short"] != "0":
                claims = self._staged.rows("deductions", [f"invoice {deduction.cells.get('invoice', '').upper()}"])
                if len({claim.cells.get("item") or claim.key for claim in claims}) > 1:
                    sketch.cells["short"] = Open("several deductions share this invoice, and the count names no item")

    def _citations(self, draft: Draft, own: str, deduction: Row) -> set[str]:
        rows = list(self._staged.rows("citations", [own])) if "citations" in self._staged.supplied else []
        draft.sketches["citations"] = [self._sketch("citations", row) for row in rows]
        for number, sketch in enumerate(draft.sketches["citations"], 1):
            sketch.id = f"citation-{number}"
            sketch.cells = {"cited": "yes", **dict.fromkeys(("reference", "kind", "dated"), ABSENT[0])} | sketch.cells
        if not deduction.cells.get("backup_text") and "citations" not in self._staged.supplied:
            draft.leave_unread(
                deduction.source, "the backup's text was not supplied, and may cite correspondence", "citations"
            )
        return tokens(" ".join(text for row in rows for text in row.cells.values()))


def _number(row: Row) -> str:
    return row.cells.get("case") or f"{row.cells.get('invoice') or row.block.sheet}-R{row.number}"
