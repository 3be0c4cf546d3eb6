"""Traps that span several lines or deductions, or that rest on a deduction's total."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial

from corpus.month.draw import deals, returns
from corpus.month.draw.dealer import PLAIN, Dealer
from corpus.month.draw.scene import Charge, Setting
from corpus.month.quarter import CHEQUES, GROCER, MASS, NAMES, WEEKS, Cheque
from corpus.month.records import CENT, ZERO, days, rounded

# What these earn does not move with the terms or with the day taken.
STEADY = ("SHORTAGE", "PRICE", "BILLBACK", "SCAN", "RETURN")


def opening(d: Dealer, types: tuple[str, ...], customer: str = "") -> tuple[Setting, list[Cheque]]:
    """A setting, and its cheque with the two that follow."""
    week = d.trade.between(0, WEEKS - 3)
    cheques = CHEQUES[customer or d.rng.choice(list(NAMES))][week : week + 3]
    return Setting(d.trade, cheques[0], d.rng.choice(types)), cheques


def share(whole: Charge, percent: int) -> Decimal:
    return rounded(whole.worth * percent / 100)


def spent(charges: list[Charge]) -> list[Charge]:
    return [charge._replace(worth=ZERO) for charge in charges]


def taken_twice(d: Dealer) -> None:
    s, cheques = opening(d, tuple(PLAIN))
    more, traps = d.more_lines(s)
    charges = [PLAIN[s.type](s, True), *more]
    first = d.ledger.take(s.cheque, s.type, charges, traps)
    again = d.ledger.take(d.rng.choice(cheques[1:]), s.type, spent(charges), ["taken-twice"], reference=first.reference)
    if d.trade.chance(0.6):
        d.ledger.repay(again)


def repaid_and_retaken(d: Dealer) -> None:
    s, cheques = opening(d, STEADY)
    claim = PLAIN[s.type](s, False)
    first = d.ledger.take(s.cheque, s.type, [claim], ["repaid-before-taken-again"])
    d.ledger.pay_back(first, cheques[1], claim.requested)
    again = claim.again(claim.requested, ZERO)
    d.ledger.take(cheques[2], s.type, [again], ["taken-twice", "taken-again-after-repaid"], reference=first.reference)


def duplicate_draws_nothing(d: Dealer) -> None:
    s, cheques = opening(d, STEADY)
    whole = PLAIN[s.type](s, True)
    part = whole.again(share(whole, 45), whole.worth)
    rest = whole.worth - part.line.amount
    first = d.ledger.take(s.cheque, s.type, [part], [])
    d.ledger.take(cheques[1], s.type, spent([part]), ["taken-twice"], reference=first.reference)
    d.ledger.take(cheques[2], s.type, [whole.again(rest, rest)], ["duplicate-drew-nothing"])


def void_return_draws_nothing(d: Dealer) -> None:
    s, cheques = opening(d, ("RETURN",))
    granted = returns.authorise(s)
    early = returns.send_back(granted, False, granted.issued - days(1))
    d.ledger.take(s.cheque, s.type, [early], ["returned-day-before-issue"])
    d.ledger.take(cheques[1], s.type, [returns.send_back(granted, True)], ["void-return-drew-nothing"])


def new_reference(d: Dealer) -> None:
    s, cheques = opening(d, (*STEADY, "SHORTAGE", "LATE", "ASN"))
    claim = PLAIN[s.type](s, True)
    later = d.rng.choice([cheque for cheque in cheques[1:] if cheque.terms == s.cheque.terms] or [s.cheque])
    d.ledger.take(s.cheque, s.type, [claim], [])
    d.ledger.take(later, s.type, spent([claim]), ["same-claim-new-reference"])


def running_out(d: Dealer, budget: bool) -> None:
    s, cheques = opening(d, ("BILLBACK", "SCAN") if budget else STEADY)
    whole = deals.budget(s, True) if budget else PLAIN[s.type](s, True)
    left = whole.worth
    for cheque, percent in zip(cheques, d.rng.choice(((50, 30, 40), (60, 55, 20), (70, 45))), strict=False):
        amount = share(whole, percent)
        traps = ["budget-runs-out" if budget else "entitlement-runs-out"] if amount > left else []
        d.ledger.take(cheque, s.type, [whole.again(amount, left)], traps)
        left = max(left - amount, ZERO)


def two_lines(d: Dealer) -> None:
    s, _ = opening(d, STEADY)
    whole = PLAIN[s.type](s, True)
    first = whole.again(share(whole, 70), whole.worth)
    second = whole.again(share(whole, 60), whole.worth - first.line.amount)
    d.ledger.take(s.cheque, s.type, [first, second], ["two-lines-one-entitlement"])


def case_order(d: Dealer) -> None:
    """On one cheque, the reference that is the larger number comes first as text."""
    s, _ = opening(d, STEADY)
    whole = PLAIN[s.type](s, True)
    first = whole.again(share(whole, 80), whole.worth)
    second = whole.again(share(whole, 50), whole.worth - first.line.amount)
    for claim, prefix in ((first, "10"), (second, "9")):
        reference = prefix + d.ledger.reference(s.cheque.customer, s.type)
        d.ledger.take(s.cheque, s.type, [claim], ["case-order-as-text"], reference=reference)


def threshold(d: Dealer, reached: bool) -> None:
    s, _ = opening(d, STEADY)
    whole = PLAIN[s.type](s, True)
    excess = s.cheque.terms.threshold - (ZERO if reached else CENT)
    more, traps = d.more_lines(s)
    trap = "threshold-reached" if reached else "threshold-a-cent-under"
    deduction = d.ledger.take(s.cheque, s.type, [*more, whole.again(whole.worth + excess, whole.worth)], [trap, *traps])
    if d.trade.chance(0.3):
        d.ledger.repay(deduction)


def two_customers(d: Dealer) -> None:
    """One of the two is denied, and its repayment must not reach the other."""
    reference = d.ledger.reference(d.rng.choice((GROCER, MASS)), "SHORTAGE")
    for customer, valid in zip(d.rng.sample((GROCER, MASS), 2), (True, False), strict=False):
        s, _ = opening(d, STEADY, customer)
        charges = [PLAIN[s.type](s, valid)]
        deduction = d.ledger.take(s.cheque, s.type, charges, ["same-reference-two-customers"], reference=reference)
        d.ledger.repay(deduction)


STORIES: list[Callable[[Dealer], None]] = [
    *[taken_twice, new_reference] * 4,
    *[two_customers] * 3,
    *[partial(threshold, reached=True), partial(threshold, reached=False)] * 3,
    *[partial(running_out, budget=True), partial(running_out, budget=False)] * 3,
    *[repaid_and_retaken, duplicate_draws_nothing, two_lines, case_order] * 2,
    void_return_draws_nothing,
]
