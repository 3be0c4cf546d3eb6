"""Tells a remittance's deductions from its payments, and finds the payments that repay a deduction."""

from collections.abc import Iterator
from datetime import date

from grammar.cells import signed_amount
from grammar.display import money
from grammar.facts import Open
from grammar.keys import matches, plain_id
from grammar.tables.columns import Mapping
from grammar.tables.contents import CREDITS, cell, day_of, keys_of
from grammar.tables.customers import Customers, Whose
from grammar.tables.narrowing import currencies_of, doubt_of_payment
from grammar.tables.sheets import label
from grammar.tables.staging import Row, Staging


class Payments:
    def __init__(self, staged: Staging, mapping: Mapping, customers: Customers) -> None:
        self._staged, self._customers = staged, customers
        self._sign = -1 if mapping.deductions_are_negative else 1
        self._signed = mapping.is_signed

    def deducted(self, row: Row) -> int | None:
        """Below zero if the money came to us. None if it cannot be read."""
        text = cell(row, "amount_deducted") if "amount_deducted" in row.cells else None
        amount = signed_amount(text) if isinstance(text, str) else None
        return self._sign * amount if isinstance(amount, int) else None

    def is_payment(self, row: Row) -> bool:
        """Only a mapping can say that a sign marks one."""
        return self._signed and (amount := self.deducted(row)) is not None and amount <= 0

    def repaid(self, deduction: Row) -> tuple[str | Open, list[Row]]:
        """What later rows repay of a deduction, and those rows."""
        related = [*self._related(deduction)]
        rivals = [row for row in related if (self.deducted(row) or 0) > 0]
        rows = [row for row in related if self._may_repay(row, deduction, rivals)]
        for row in rows:
            only_match = _names(row, deduction) and not any(_names(row, rival) for rival in rivals)
            stands = not doubt_of_payment(row) and currencies_of(row) <= currencies_of(deduction) | {"$", "USD"}
            stands = stands and sum(row.source.text == other.source.text for other in rows) == 1
            if not (stands and self.is_payment(row) and only_match and _day(deduction, date.max) < _day(row, date.min)):
                return Open(f"row {row.source.line} of {row.source.sheet} may repay it", stated=True), rows
        return money(-sum(self.deducted(row) or 0 for row in rows)), rows

    def _related(self, deduction: Row) -> Iterator[Row]:
        ids = [deduction.cells[name] for name in ("invoice", "customer_reference") if name in deduction.cells]
        seen = {deduction.source.text}
        keys = keys_of(CREDITS, ids) | {f"claims:{plain_id(id)}" for id in ids}
        for row in self._staged.having(keys):
            if not any(any(matches(row.cells.get(name, ""), ids)) for name in ("invoice", "customer_reference")):
                continue
            whose = self._customers.whose(row.cells.get("customer", ""), deduction.cells.get("customer", ""))
            is_a_copy = row.source.text in seen and ("case" in row.cells or row.key == deduction.key)
            if whose is not Whose.ANOTHERS and not is_a_copy:
                seen.add(row.source.text)
                yield row

    def _may_repay(self, row: Row, deduction: Row, rivals: list[Row]) -> bool:
        """The invoice's own payment comes on the day of the deduction, with no code or for more."""
        amount, taken = self.deducted(row), _day(deduction, date.min)
        if not self._signed if amount is None else amount >= 0:
            return False
        if not _names(row, deduction) and any(_names(row, rival) for rival in rivals):
            return False
        if _day(row, date.max) == taken:
            return "deduction_type" in row.cells and -(amount or 0) <= (self.deducted(deduction) or 0)
        return _day(row, date.max) > taken


def _day(row: Row, otherwise: date) -> date:
    return day_of(row, row.cells.get("deduction_taken", "")) or otherwise


def _names(payment: Row, deduction: Row) -> bool:
    """It has the deduction's reference or, where one of them has none, its invoice and its code."""
    ours, theirs = (row.cells for row in (deduction, payment))
    if "customer_reference" in ours and "customer_reference" in theirs:
        return plain_id(ours["customer_reference"]) == plain_id(theirs["customer_reference"])
    return all(
        name in ours and label(ours[name]) == label(theirs.get(name, "")) for name in ("invoice", "deduction_type")
    )
