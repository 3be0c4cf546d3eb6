"""Puts deductions and repayments on cheques, and remembers what each deduction was meant to be."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from corpus.month.draw.scene import Charge
from corpus.month.draw.trade import Trade
from corpus.month.quarter import CHEQUES, GROCER, MASS, ONLINE, SUFFIXES, Cheque
from corpus.month.records import ZERO, Deduction, Repayment, rounded

FIRST_REFERENCES = {GROCER: 5820000, MASS: 310000, ONLINE: 7400000}
REPAYMENTS = ("repaid-in-full", "repaid-in-part", "repaid-in-two-parts", "repaid-more-than-requested")


class Intent(NamedTuple):
    outcome: str
    requested: Decimal
    traps: list[str]


class Ledger:
    def __init__(self, trade: Trade) -> None:
        self.trade = trade
        self.intents: dict[str, Intent] = {}
        self.outcomes: Counter[str] = Counter()
        self.with_several_lines = 0

    def reference(self, customer: str, kind: str) -> str:
        number = FIRST_REFERENCES[customer] + self.trade.serial(("reference", customer))
        return {GROCER: f"{number}", MASS: f"{number:08}", ONLINE: f"{number}{SUFFIXES[kind]}"}[customer]

    def take(
        self,
        cheque: Cheque,
        kind: str,
        charges: list[Charge],
        traps: Iterable[str],
        *,
        reference: str = "",
        undecided: str = "",
        unexplained: Decimal = ZERO,
    ) -> Deduction:
        """`undecided` is "held" or "asked". `unexplained` is deducted beyond what the lines add up to."""
        reference = reference or self.reference(cheque.customer, kind)
        case = f"{cheque.number}-{reference}"
        assert case not in self.intents
        amount = sum((charge.line.amount for charge in charges), unexplained)
        deduction = Deduction(case, cheque.customer, reference, cheque.number, kind, amount, cheque.dated)
        self.trade.tables.deductions.append(deduction)
        for number, charge in enumerate(charges, 1):
            self.trade.tables.claim_lines.append(charge.line._replace(case=case, line=number))
        requested = ZERO if undecided else sum((charge.requested for charge in charges), ZERO)
        outcome = undecided or ("denied" if requested else "valid")
        self.intents[case] = Intent(outcome, requested, sorted(set(traps) - {"plain"}))
        self.outcomes[outcome] += 1
        self.with_several_lines += len(charges) > 1
        return deduction

    def pay_back(self, deduction: Deduction, cheque: Cheque, amount: Decimal) -> None:
        repayment = Repayment(deduction.customer, deduction.reference, cheque.number, amount, cheque.dated)
        self.trade.tables.repayments.append(repayment)

    def repay(self, deduction: Deduction) -> None:
        """Repays a denied deduction in the next of the four ways, if the quarter has cheques left."""
        intent = self.intents[deduction.case]
        later = [cheque for cheque in CHEQUES[deduction.customer] if cheque.dated > deduction.taken]
        if len(later) < 2 or intent.requested < 1:
            return
        part = rounded(intent.requested * self.trade.between(30, 70) / 100)
        way = self.trade.serial("repayment") % len(REPAYMENTS)
        if way == 3 and deduction.amount == intent.requested:
            way = 0
        amounts = ([intent.requested], [part], [part, intent.requested - part], [deduction.amount])[way]
        for cheque, amount in zip(self.trade.rng.sample(later, 2), amounts, strict=False):
            self.pay_back(deduction, cheque, amount)
        intent.traps.append(REPAYMENTS[way])
