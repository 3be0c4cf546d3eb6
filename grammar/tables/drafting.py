"""Turns the rows of one deduction into a draft, and opens what any of them leaves in doubt."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256

from grammar.cells import ABSENT
from grammar.currency import marks_on_amounts
from grammar.diagnostic import CttError
from grammar.display import money
from grammar.draft import Draft, Sketch
from grammar.facts import LISTS, Answer, Open, Source
from grammar.keys import matches, plain_id
from grammar.rules.syntax import Rules
from grammar.sense import doubt_mixed_currencies
from grammar.spellings import OTHER
from grammar.tables.columns import LIST_OF, TABLES, Mapping, columns_of
from grammar.tables.contents import cell, day_of, shape_of
from grammar.tables.customers import Customers, Whose
from grammar.tables.headers import STRAY
from grammar.tables.joining import Joined, Joiner
from grammar.tables.loading import Loaded
from grammar.tables.narrowing import Narrowed, Scope, narrowed
from grammar.tables.payments import Payments
from grammar.tables.sheets import label
from grammar.tables.staging import Row
from grammar.tables.strays import TERMS, doubt_strays
from grammar.text import MAX_LINE

LONGEST_ROW = 2 * MAX_LINE
NO_TERMS = Source(0, "(no row of customer_terms gives it)", "customer_terms")
_JOINING = ("customer", "type", "invoice", "item", "promotion", "amendment")
_SUBJECTS = {"notices": "item", "deliveries": "invoice", "amendments": "promotion"}
"""A row that may not count has this field open between its own value and `OTHER`, so it is asked only if it matters."""


def case_number(row: Row) -> str:
    return row.cells.get("case") or f"{row.cells.get('invoice', row.block.sheet)}-R{row.source.line}"


def _answered(row: Row, answers: Sequence[Answer]) -> dict[str, str]:
    """What people said of the facts that join other rows to this one."""
    found: dict[str, str] = {}
    for answer in answers:
        record, _, field = answer.fact.rpartition(".")
        if record.startswith("citation"):
            found["cited"] = f"{found.get('cited', '')} {answer.value}"
        elif field in _JOINING and " ".join(answer.quote.split()).startswith(" ".join(row.source.text.split())):
            found[field] = answer.value
    return found


class Drafter:
    def __init__(
        self, file: str, loaded: Loaded, rules: Rules, mapping: Mapping, customers: Customers, joiner: Joiner,
        payments: Payments, any_repay: bool,
    ) -> None:  # fmt: skip
        self.file, self.loaded, self.rules, self.mapping = file, loaded, rules, mapping
        self.customers, self.joiner, self.payments, self.any_repay = customers, joiner, payments, any_repay
        self.fields: dict[tuple[str, str], dict[str, str]] = {(table, "terms"): {} for table in TABLES}
        """For a table and a kind of record, the field that each column gives."""
        for table in TABLES:
            for column, fact in columns_of(table, rules).items():
                kind, _, name = fact.partition(".")
                self.fields.setdefault((table, kind), {})[column] = name
        self._codes = {label(code): type for code, type in mapping.codes.items()}
        self._terms: dict[str, list[Row]] = {}

    def draft(self, row: Row, answers: Sequence[Answer]) -> Draft:
        if row.fault:
            raise CttError(f"{row.block.sheet}, row {row.source.line}: {row.fault}")
        return _Drafting(self, row, _answered(row, answers)).finished()

    def rows_of(self, row: Row) -> Iterator[Row]:
        yield from self.shared_terms(self.customer_of(row))
        with suppress(CttError):
            for rows in self.join(row, {}).rows.values():
                yield from rows

    def join(self, row: Row, answered: dict[str, str]) -> Joined:
        customer, type = answered.get("customer", self.customer_of(row)), answered.get("type", self.type_of(row))
        return self.joiner.join(row, case_number(row), customer, "damage" in str(type).lower(), answered)

    def customer_of(self, row: Row) -> str:
        return row.cells.get("customer", self.mapping.customer)

    def type_of(self, row: Row) -> str | Open | None:
        code = row.cells.get("deduction_type")
        if not (self._codes and code):
            return code
        spellings = [label(code), *(label(inner) for inner in re.findall(r"\[(\w+)\]", code))]
        types = (self._codes[spelling] for spelling in spellings if spelling in self._codes)
        return next(types, Open(f"the code `{code}` is not in the mapping"))

    def shared_terms(self, customer: str) -> list[Row]:
        if customer not in self._terms:
            self._terms[customer] = [*self.loaded.staged.having(["customer_terms"], self.customers.perhaps(customer))]
        return self._terms[customer]


class _Drafting:
    def __init__(self, drafter: Drafter, row: Row, answered: dict[str, str]) -> None:
        self.drafter, self.row, self.joined = drafter, row, drafter.join(row, answered)
        self.invoice = answered.get("invoice", row.cells.get("invoice", ""))
        self.draft = Draft(drafter.file, case_number(row), orders=row.block.calendar.orders)
        lines = self.joined.rows["invoice_lines"]
        self.scope = Scope(
            self.draft.id, answered.get("customer", drafter.customer_of(row)), drafter.customers, drafter.rules.desk,
            answered.get("item", row.cells.get("item", "")),
            {plain_id(line.cells.get("item", "")) for line in lines},
            day_of(lines[0], lines[0].cells.get("order_date", "")) if lines else None,
            day_of(row, row.cells.get("deduction_taken", "")),
        )  # fmt: skip
        self.draft.selected = {LIST_OF[table] for table in drafter.loaded.shared & LIST_OF.keys()}
        self.doubts: list[str] = []
        """What the digest must cover besides the records' own text."""

    def finished(self) -> Draft:
        draft, rows, loaded = self.draft, self.joined.rows, self.drafter.loaded
        self._deduction()
        self._terms()
        self._invoice(self._list("invoice_lines"))
        self._deliveries(self._list("deliveries"))
        for table in ("promotions", "amendments", "price_notices"):
            self._list(table)
        self._citations()
        self._list("correspondence")
        for gap in rows["unread"]:
            lists = [name for name in gap.cells.get("lists", "").split() if name in LISTS] or LISTS
            draft.leave_unread(gap.source, gap.cells.get("why", "this was not read"), *lists)
        if STRAY in loaded.supplied:
            named = {LIST_OF[table]: ids for table, ids in self.joined.named.items() if table in LIST_OF}
            doubt_strays(draft, loaded.staged, named, self.joined.days)
        texts = [sketch.source.text for sketches in draft.sketches.values() for sketch in sketches]
        draft.digest = sha256("\n".join(texts + self.doubts).encode(errors="replace")).hexdigest()
        doubt_mixed_currencies(draft)
        return draft

    def _narrowed(self, row: Row) -> Narrowed:
        found, named = narrowed(row, self.scope), row.cells.get("customer", "")
        if row is self.row:
            return found
        if self.scope.customers.whose(named, self.scope.customer) is not Whose.OURS and "case" not in row.cells:
            found.row = f"its customer, `{named}`, may or may not be this one"
        elif named and label(named) != label(self.scope.customer) and "case" not in row.cells:
            self.draft.respelled(named, self.scope.customer)
        found.row = self.drafter.joiner.doubt_of_case(row) or found.row
        if not found.row and row.cells.get("case", self.draft.id).upper() != self.draft.id.upper():
            self.draft.respelled(row.cells["case"], self.draft.id)
        return found

    def _sketch(self, kind: str, row: Row, found: Narrowed, id: str = "") -> Sketch:
        block, texts, source = row.block, row.cells, row.source
        if len(source.text) > LONGEST_ROW:
            raise CttError(f"{source.sheet}, row {source.line} is longer than the limit of {LONGEST_ROW:,} characters")
        fields = self.drafter.fields[block.table, kind]
        cells: dict[str, str | Open] = {fields[column]: text for column, text in texts.items() if column in fields}
        id, prose = str(cells.pop("id", id)).upper(), cells.pop("text", None)
        for column in texts if " or " in source.text or "?" in source.text else block.respelled:
            if column in texts and fields.get(column) in cells:
                cells[fields[column]] = cell(row, column)
        sketch = Sketch(id or kind, source, cells, None if prose is None else str(prose).replace("\n", " "))
        for column, marks in found.currencies.items():
            sketch.currencies[fields.get(column, column)] = frozenset(marks)
        for column, why in found.columns.items():
            if column in fields and (column not in texts or texts[column].lower() not in ABSENT):
                self._doubt(sketch, fields[column], Open(why, stated=column in texts or column == "repaid"))
        return sketch

    def _doubt(self, sketch: Sketch, field: str, doubt: Open) -> None:
        """The doubt becomes part of the fact's text, so that an answer to it goes stale with it."""
        sketch.cells[field] = doubt
        sketch.sources[field] = sketch.source._replace(text=f"{sketch.source.text} ({doubt.why})")
        self.doubts.append(doubt.why)

    def _deduction(self) -> None:
        drafter, row = self.drafter, self.row
        found = self._narrowed(row)
        header = self._sketch("deduction", row, found)
        header.cells["case"] = self.draft.id
        if drafter.mapping.customer:
            header.cells.setdefault("customer", drafter.mapping.customer)
        if drafter.mapping.codes and (type := drafter.type_of(row)):
            header.cells["type"] = type
        if drafter.mapping.deductions_are_negative and (amount := drafter.payments.deducted(row)) is not None:
            marks = marks_on_amounts(row.cells["amount_deducted"])
            header.currencies["amount"] = header.currencies.get("amount", frozenset()) | marks
            header.cells["amount"] = header.cells["amount"] if "amount" in header.sources else money(amount)
        if found.row:
            self._doubt(header, "amount", Open(found.row))
        repaid, rows = drafter.payments.repaid(row) if drafter.any_repay else ("", [])
        if rows:
            given_twice = Open("both its own row and a later one may give a repayment", stated=True)
            header.cells["repaid"] = given_twice if "repaid" in header.cells else repaid
            header.sources["repaid"] = rows[0].source._replace(text=" / ".join(row.source.text for row in rows))
            self.doubts.append(header.sources["repaid"].text)
        self.draft.sketches["deduction"] = [header]
        self.draft.sketches["backup"] = [self._sketch("backup", row, found, row.cells.get("customer_reference", ""))]

    def _terms(self) -> None:
        """A value for the case outranks one for its customer, and that one for everyone."""
        terms, shared = Sketch("terms", NO_TERMS), self.drafter.shared_terms(self.scope.customer)
        ranked = [(int("customer" in row.cells) + 2 * ("case" in row.cells), row) for row in shared]
        ranked += [(4, row) for row in self.joined.rows["customer_terms"]] + [(5, self.row)]
        ranks: dict[str, int] = {}
        for rank, row in sorted(ranked):
            if row is self.row and self.drafter.rules.inputs.keys().isdisjoint(
                [*row.cells, *row.block.misspelt.values()]
            ):
                continue
            found = self._narrowed(row)
            given, doubt = self._sketch("terms", row, found), row.fault or found.row
            if "terms" in row.cells and not doubt:
                self.draft.terms_name = Source(0, row.cells["terms"])
            for name, value in given.cells.items():
                differs = terms.cells.get(name) != value
                if differs and (doubt or ranks.get(name) == rank):
                    value = Open(doubt or "two rows give different values")
                terms.cells[name], terms.sources[name], ranks[name] = value, given.source_of(name), rank
                terms.currencies[name] = given.currencies.get(name) or given.currencies.get("", frozenset())
        for row in self.drafter.loaded.staged.having([TERMS]) if STRAY in self.drafter.loaded.supplied else ():
            names = [text for text in row.cells.values() if shape_of(text) == "words"][:1] or [""]
            if self.scope.customers.whose(names[0], self.scope.customer) is not Whose.ANOTHERS:
                why = f"row {row.source.line} of {row.source.sheet} may give it, and was not read, as {row.fault}"
                terms.cells = dict.fromkeys(self.drafter.rules.inputs, Open(why))
                terms.sources = dict.fromkeys(self.drafter.rules.inputs, row.source)
        self.draft.sketches["terms"] = [terms]

    def _list(self, table: str) -> list[tuple[Sketch, Row, Narrowed]]:
        """Adds a table's rows to the draft, and returns those that became records."""
        kind, draft = LIST_OF[table], self.draft
        if table not in self.drafter.loaded.supplied:
            draft.leave_unread(Source(0, f"(no {table} table)", table), f"the {table} table was not supplied", kind)
        records: list[tuple[Sketch, Row, Narrowed]] = []
        for row in self.joined.rows[table]:
            found = self._narrowed(row)
            sketch = self._sketch(kind, row, found)
            if kind == "lines" and ("case" in row.cells or "invoice" in row.cells):
                sketch.id, found.row = f"line-{len(records) + 1}", found.row or self._doubt_of_invoice(row)
            subject = sketch.cells.get(_SUBJECTS.get(kind, ""))
            if row.fault or sketch.id == kind:
                draft.leave_unread(row.source, row.fault or "this row has no id", kind)
            elif found.row and not isinstance(subject, str):
                draft.leave_unread(row.source, f"this row may not count, as {found.row}", kind)
            else:
                if found.row:
                    why = f"{found.row}, so the row may not count; answer {OTHER} if it does not"
                    self._doubt(sketch, _SUBJECTS[kind], Open(why, (str(subject).upper(), OTHER)))
                records.append((sketch, row, found))
        draft.sketches[kind] = [sketch for sketch, _, _ in records]
        return records

    def _doubt_of_invoice(self, line: Row) -> str:
        written, ours = line.cells.get("invoice", ""), self.invoice
        if "case" in line.cells or plain_id(written) == plain_id(ours):
            return ""
        return f"its invoice, `{written}`, may or may not be {ours or 'this one'}"

    def _invoice(self, lines: list[tuple[Sketch, Row, Narrowed]]) -> None:
        if not lines:
            source = Source(0, "(no rows for this invoice)", "invoice_lines")
            self.draft.leave_unread(source, "the invoice's lines were not found", "lines")
            return
        first, *others = (self._sketch("invoice", row, found) for _, row, found in lines)
        for other in others:
            for name, value in other.cells.items():
                if first.cells.setdefault(name, value) != value:
                    first.cells[name] = Open("the invoice's rows give different values")
            if other.id != first.id and plain_id(other.id) == plain_id(first.id):
                first.id = other.id if other.id == self.invoice.upper() else first.id
        self.draft.sketches["invoice"] = [first]

    def _deliveries(self, records: list[tuple[Sketch, Row, Narrowed]]) -> None:
        """A count of cases short must be known to be of the claimed item."""
        item = self.scope.item
        claimed = {sketch.id for sketch, _, found in records if item and matches(found.item, [item])[0]}
        kept = []
        for sketch, row, found in records:
            if found.item and not (item and matches(found.item, [item])[0]):
                if sketch.id in claimed:
                    continue
                self._doubt(sketch, "short", Open(f"this row is about item {found.item}"))
            elif not found.item and sketch.cells.get("short", "0") != "0" and "case" not in row.cells:
                if any(self._other_claims()):
                    sketch.cells["short"] = Open("several deductions share this invoice, and the count names no item")
            kept.append(sketch)
        self.draft.sketches["deliveries"] = kept

    def _other_claims(self) -> Iterator[Row]:
        """The deductions on the same invoice that may be for another item."""
        item, drafter = plain_id(self.scope.item), self.drafter
        for row in drafter.loaded.staged.having([f"claims:{plain_id(self.invoice)}"]):
            same = row.cells == self.row.cells or item and plain_id(row.cells.get("item", "")) == item
            if not same and not drafter.payments.is_payment(row):
                yield row

    def _citations(self) -> None:
        draft, blank = self.draft, {"cited": "yes", **dict.fromkeys(("reference", "kind", "dated"), ABSENT[0])}
        for number, row in enumerate(self.joined.rows["citations"], 1):
            found = self._narrowed(row)
            sketch = replace(self._sketch("citations", row, found), id=f"citation-{number}")
            sketch.cells = blank | sketch.cells
            if doubt := row.fault or found.row:
                self._doubt(sketch, "cited", Open(doubt, (True, False)))
            draft.sketches["citations"].append(sketch)
        if not self.row.cells.get("backup_text") and "citations" not in self.drafter.loaded.supplied:
            why = "the backup's text was not supplied, and may cite correspondence"
            draft.leave_unread(self.row.source, why, "citations")
