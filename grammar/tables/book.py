"""Opens a set of tables: lists its deductions, and accounts for everything else in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from grammar.diagnostic import CttError
from grammar.display import listed
from grammar.draft import Draft
from grammar.facts import Answer, SetAside
from grammar.keys import plain_id
from grammar.rules.syntax import Rules
from grammar.tables.columns import TABLES, Mapping
from grammar.tables.contents import ids_in, keys_of
from grammar.tables.customers import Customers
from grammar.tables.drafting import Drafter, case_number
from grammar.tables.headers import STRAY
from grammar.tables.joining import Joiner
from grammar.tables.loading import Loaded
from grammar.tables.payments import Payments
from grammar.tables.staging import Row
from grammar.tables.strays import may_be_a_deduction
from grammar.values import Order

MAPPING_HELP = "docs/tables.md lists the columns; a mapping adapts other names, or sets a sheet aside"


class NothingToRead(CttError):
    """The files are registers, or the mapping sets them aside. That is no fault where cases stand beside them."""


class Listed(NamedTuple):
    """One deduction."""

    number: str
    key: int
    digest: str
    invoice: str


class Book:
    """`path` is where the tables are. `strays` are the files in its subfolders."""

    def __init__(
        self, path: Path, files: Sequence[Path], strays: Sequence[Path], rules: Rules, mapping: Mapping, order: Order
    ) -> None:
        self._file = str(path)
        try:
            self._loaded = loaded = Loaded(files, strays, rules, mapping, order)
        except CttError as error:
            raise error.within(self._file) from None
        if loaded.registers and not strays and loaded.supplied <= {STRAY}:
            raise NothingToRead(loaded.registers[0].why)
        if loaded.set_aside and not loaded.supplied:
            raise NothingToRead(loaded.set_aside[0].why)
        if "deductions" not in loaded.supplied:
            names = listed([file.name for file in files[:3]] + ["others"] * (len(files) > 3), "or")
            raise CttError(f"no table of deductions was found in {names}", help=MAPPING_HELP, file=self._file)
        named = loaded.customers
        deducting = named["deductions"] | {mapping.customer}
        self._customers = Customers(named["customer_terms"], deducting, set[str]().union(*named.values()))
        payments = Payments(loaded.staged, mapping, self._customers)
        self.set_aside = [*loaded.set_aside, *loaded.registers, *self._columns_set_aside()]
        self.deductions: list[Listed] = []
        any_repay = self._list_deductions(payments)
        joiner = Joiner(loaded, self._customers, (listed.number for listed in self.deductions))
        self._drafter = Drafter(self._file, loaded, rules, mapping, self._customers, joiner, payments, any_repay)

    def draft(self, key: int, answers: Sequence[Answer]) -> Draft:
        try:
            return self._drafter.draft(self._loaded.staged.row(key), answers)
        except CttError as error:
            raise error.within(self._file) from None

    def _list_deductions(self, payments: Payments) -> bool:
        """Leaves out the payments, and any copy of a row. Returns whether some row could be a repayment."""
        seen: set[str] = set()
        left_out: dict[tuple[str, str], list[int]] = {}
        any_repay = False
        for row in self._loaded.staged.of_table("deductions"):
            number = case_number(row)
            digest = sha256(ascii((number, sorted(row.cells.items()))).encode()).hexdigest()[:32]
            any_repay = any_repay or (payments.deducted(row) or 0) <= 0
            if payments.is_payment(row) or digest in seen:
                why = (
                    f"it is a copy of the row for {number}"
                    if digest in seen
                    else "it is a payment, which counts only if it repays a deduction"
                )
                left_out.setdefault((row.block.sheet, why), []).append(row.source.line)
            else:
                seen.add(digest)
                self.deductions.append(Listed(number, row.key, digest, row.cells.get("invoice", "")))
        self.set_aside += [SetAside.rows(sheet, lines, why) for (sheet, why), lines in left_out.items()]
        return any_repay

    def _columns_set_aside(self) -> Iterator[SetAside]:
        unknown = {
            (block.sheet, tuple(f"`{header[:40]}`" for header, values in block.values.items() if any(values))): None
            for block in self._loaded.staged.blocks
        }
        for sheet, headers in unknown:
            if headers:
                why = "ctt reads no such column, and looks at it only for what narrows its row"
                yield SetAside(f"{sheet}, column{'s' * (len(headers) > 1)} {listed(headers)}", why)

    def count_the_unneeded(self) -> None:
        """Adds to `set_aside` the rows that no deduction needs. That takes joining them all."""
        loaded, needed = self._loaded, bytearray(self._loaded.staged.count + 1)
        if not loaded.shared and not self._drafter.joiner.strangers:
            return
        unneeded = Counter({table: loaded.sizes[table] for table in TABLES if table != "deductions"})
        for deduction in self.deductions:
            for row in self._drafter.rows_of(loaded.staged.row(deduction.key)):
                unneeded[row.block.table] -= not needed[row.key]
                needed[row.key] = True
        for table, count in (+unneeded).items():
            self.set_aside.append(
                SetAside(f"{count:,} of {loaded.sizes[table]:,} rows of {table}", "no deduction needs them")
            )

    def refusals(self) -> Iterator[CttError]:
        """One for each sheet whose unread rows may be deductions, since those would otherwise get no result."""
        sheets: dict[str, Row] = {}
        for row in self._loaded.staged.of_table(STRAY):
            if row.block.sheet not in sheets and may_be_a_deduction(row, self._is_known):
                sheets[row.block.sheet] = row
        for sheet, row in sheets.items():
            message = f"row {row.source.line} of {sheet} may be a deduction, and was not read: {row.fault}"
            yield CttError(message, help=MAPPING_HELP, file=self._file)

    def _is_known(self, text: str) -> bool:
        invoice = keys_of("invoice_lines", ids_in(text)) | {f"claims:{plain_id(text)}"}
        rows = self._loaded.staged.having(invoice) if len(text) > 3 else ()
        return self._customers.knows(text) or any(
            plain_id(row.cells.get("invoice", "")) == plain_id(text) for row in rows
        )
