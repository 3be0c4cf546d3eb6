"""Finds the rows that belong to one deduction."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta

from grammar.diagnostic import CttError
from grammar.keys import matches, plain_id
from grammar.tables.columns import TABLES
from grammar.tables.contents import codes, day_of, days_in, ids_in, keys_of
from grammar.tables.customers import Customers
from grammar.tables.headers import STRAY
from grammar.tables.loading import Loaded, row_ids, row_keys
from grammar.tables.sheets import label
from grammar.tables.staging import Row
from grammar.text import MAX_RECORDS

_SPOKEN = ("call", "phone", "telephone", "phonecall", "telephonecall")


@dataclass
class Joined:
    rows: dict[str, list[Row]] = field(default_factory=lambda: {table: [] for table in TABLES})
    named: dict[str, set[str]] = field(default_factory=dict)
    """For each table, the ids that join one of its rows to the deduction."""
    days: set[str] = field(default_factory=set)
    """The month and day of any correspondence that could bear on it."""


class Joiner:
    def __init__(self, loaded: Loaded, customers: Customers, numbers: Iterable[str]) -> None:
        self._loaded, self._staged, self._customers = loaded, loaded.staged, customers
        self._numbers: dict[str, list[str]] = {}
        for number in numbers:
            self._numbers.setdefault(plain_id(number), []).append(number.upper())
        self.strangers = sorted(loaded.cases - self._numbers.keys())
        """The case numbers that rows name and no deduction has."""
        for case in self.strangers:
            self._share(case)
        self._staged.finish()

    def _share(self, case: str) -> None:
        """The rows of a case that no deduction has may be any case's, unless they name an invoice that none has."""
        rows = [*self._staged.having([f"case:{case}"])]
        invoices = [f"claims:{plain_id(row.cells['invoice'])}" for row in rows if "invoice" in row.cells]
        if not invoices or any(self._staged.having(invoices)):
            for row in rows:
                self._loaded.shared.add(table := row.block.table)
                self._staged.index(row.key, row_keys(table, row.cells, row.fault), row.cells.get("customer", ""))

    def doubt_of_case(self, row: Row) -> str:
        """Why a row that names a case may not be this one's."""
        named = row.cells.get("case", "")
        alike = self._numbers.get(plain_id(named), [])
        if not named or len(alike) == 1 or alike.count(named.upper()) == 1:
            return ""
        return f"its case, `{named}`, is {'that of several deductions' if alike else 'that of no deduction'}"

    def join(self, deduction: Row, number: str, customer: str, is_damage: bool, answered: dict[str, str]) -> Joined:
        """`answered` holds what people gave in place of the deduction's cells, and under `cited` for its citations."""
        joined, cells = Joined(), deduction.cells | answered
        if self._loaded.cases:
            others = set(self._numbers[plain_id(number)]) - {number.upper()}
            own = self._staged.having([f"case:{plain_id(number)}"])
            self._gather(joined, number, (row for row in own if row.cells["case"].upper() not in others))
        invoice, claim = ids_in(cells.get("invoice", "")), f"{cells.get('backup_text', '')} {cells.get('cited', '')}"
        joined.named = {"invoice_lines": invoice}
        self._gather(joined, number, self._sharing(joined.named, (), customer))
        lines, citations = joined.rows["invoice_lines"], joined.rows["citations"]
        mentioned = codes(claim)
        promotions = ids_in(cells.get("promotion", "")) | ids_in(cells.get("amendment", "")) | mentioned
        named = {
            "deliveries": invoice | _ids(lines, "purchase_order"),
            "promotions": promotions,
            "amendments": promotions,
            "price_notices": ids_in(cells.get("item", "")) | mentioned | _ids(lines, "item"),
            "correspondence": mentioned | _ids(citations, "reference"),
            "citations": set(),
            "unread": set(),
        }
        if self._loaded.shared - {"invoice_lines", "customer_terms"} or STRAY in self._loaded.supplied:
            joined.days = days_in(claim).union(*(days_in(row.cells.get("date", "")) for row in citations))
            self._gather(joined, number, self._sharing(named, joined.days, customer))
            if is_damage:
                self._gather(joined, number, self._first_in_writing(joined, deduction, customer))
        joined.named |= named
        return joined

    def _gather(self, joined: Joined, number: str, found: Iterable[Row]) -> None:
        for row in found:
            rows = joined.rows[table := row.block.table]
            rows.append(row)
            if len(rows) > 1 and rows[-2].key > row.key:
                rows.sort()
            if len(rows) > MAX_RECORDS:
                raise CttError(f"{number} has more than the limit of {MAX_RECORDS} rows in {table}")

    def _sharing(self, named: dict[str, set[str]], days: Iterable[str], customer: str) -> Iterator[Row]:
        """The rows that have one of their table's ids, or nearly, and are not plainly another customer's."""
        tables = [table for table in named if table in self._loaded.shared]
        dated = keys_of("correspondence", (), days)
        keys = {key for table in tables for key in (table, *keys_of(table, named[table]))} | dated
        for row in self._staged.having(keys, self._customers.perhaps(customer)) if tables else ():
            table = row.block.table
            ids, wanted = row_ids(table, row.cells), named[table]
            if (
                not ids.isdisjoint(wanted)
                or row.block.misspelt
                or not row_keys(table, row.cells, row.fault).isdisjoint({table, *dated})
                or any(any(matches(id, wanted)) for id in ids)
            ):
                yield row

    def _first_in_writing(self, joined: Joined, deduction: Row, customer: str) -> Iterator[Row]:
        """The customer's first correspondence from the delivery on, which may be a report of the damage."""
        arrivals = (day_of(row, row.cells.get("delivered", "")) for row in joined.rows["deliveries"])
        claimed = day_of(deduction, deduction.cells.get("backup_received", ""))
        seen = {row.key for row in joined.rows["correspondence"]}
        for since in sorted({*filter(None, arrivals)}):
            days = [since + timedelta(n) for n in range(min((claimed - since).days, 366) if claimed else 366)]
            joined.days |= {f"{day:%m-%d}" for day in days}
            keys = keys_of("correspondence", (), joined.days)
            written = (
                (day_of(row, row.cells.get("date", "")), row)
                for row in self._staged.having(keys, self._customers.perhaps(customer))
                if label(row.cells.get("kind", "")) not in _SPOKEN and row.key not in seen
            )
            later = [(day, row) for day, row in written if not day or day >= since]
            dated = [(day, row) for day, row in later if day]
            found = [row for day, row in later if not day] + ([min(dated)[1]] if dated else [])
            seen |= {row.key for row in found}
            yield from found


def _ids(rows: Iterable[Row], column: str) -> set[str]:
    return {id for row in rows for id in ids_in(row.cells.get(column, ""))}
