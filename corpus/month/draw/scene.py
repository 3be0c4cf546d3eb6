"""A scene sets up the records behind one claim line, and knows by construction what the line is worth."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from corpus.month.draw.trade import Sale, Trade
from corpus.month.quarter import EVERY_CHEQUE, Cheque
from corpus.month.records import CENT, ZERO, ClaimLine, days


class Charge(NamedTuple):
    """A claim line that has no case or number yet, and the most that it can be allowed."""

    line: ClaimLine
    worth: Decimal

    @property
    def requested(self) -> Decimal:
        return max(self.line.amount - self.worth, ZERO)

    def again(self, amount: Decimal, worth: Decimal) -> "Charge":
        """Another draw on the same entitlement. A different amount leaves the quantity unsaid."""
        if amount == self.line.amount:
            return Charge(self.line, worth)
        return Charge(self.line._replace(amount=amount, quantity=None, unit=None), worth)


def charge(amount: Decimal, worth: Decimal, **columns: Any) -> Charge:
    return Charge(ClaimLine("", 0, amount, **columns), worth)


@dataclass
class Setting:
    """The deduction that a line is drawn for."""

    trade: Trade
    cheque: Cheque
    type: str
    shared: Sale | None = None

    def recent(self) -> date:
        """A day that is in time for this cheque and for the next two."""
        return self.cheque.dated - days(self.trade.between(8, 26))

    def at_limit(self, in_time: bool) -> date:
        return self.cheque.dated - days(self.cheque.terms.deduction_days + (not in_time))

    def sell(self, dated: date | None = None, **details: Any) -> Sale:
        return self.trade.sell(self.cheque.customer, dated or self.recent(), **details)

    def sale(self) -> Sale:
        """Usually the invoice of the line before: one memo tends to cover several items of one invoice."""
        if self.shared is None or self.trade.chance(0.2):
            self.shared = self.sell()
        return self.shared


Make = Callable[[Setting, bool], Charge]


class Scene(NamedTuple):
    trap: str
    type: str
    valid: bool
    make: Make
    cheques: list[Cheque]
    weight: int

    def play(self, setting: Setting) -> Charge:
        return self.make(setting, self.valid)


SCENES: list[Scene] = []


def scene(
    types: str,
    valid: str = "",
    denied: str = "",
    fits: Callable[[Cheque, str, bool], bool] = lambda cheque, kind, valid: True,
    weight: int = 1,
) -> Callable[[Make], Make]:
    """Registers a scene for each type, under the trap's name on each side that it has."""

    def register(make: Make) -> Make:
        for kind in types.split():
            for side, trap in ((True, valid), (False, denied)):
                if trap:
                    cheques = [cheque for cheque in EVERY_CHEQUE if fits(cheque, kind, side)]
                    SCENES.append(Scene(trap, kind, side, make, cheques, weight))
        return make

    return register


def on_half_cent(exact: Decimal) -> bool:
    """Only where the cent below is even, so that rounding halves to even gets it wrong too."""
    return exact * 200 % 4 == 1


def cent_over(worth: Decimal, valid: bool) -> Decimal:
    return worth if valid else worth + CENT
