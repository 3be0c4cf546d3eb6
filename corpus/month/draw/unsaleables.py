"""Unsaleables. They rest on a whole month's invoices, so they are drawn after everything else."""

from collections import Counter, defaultdict
from decimal import Decimal

from corpus.month.draw.dealer import Dealer
from corpus.month.draw.scene import charge
from corpus.month.quarter import CHEQUES, NAMES
from corpus.month.records import ZERO, rounded

ENTITLEMENTS = [(customer, month) for month in (9, 10, 11) for customer in NAMES]
MOST = 4 * len(ENTITLEMENTS)


def draw(d: Dealer, count: int) -> None:
    months = {invoice.id: (invoice.customer, invoice.dated.month) for invoice in d.trade.tables.invoices}
    goods: defaultdict[tuple[str, int], Decimal] = defaultdict(Decimal)
    for line in d.trade.tables.invoice_lines:
        goods[months[line.invoice]] += line.cases * line.price
    claims = Counter((d.rng.sample(ENTITLEMENTS, len(ENTITLEMENTS)) * 4)[:count])
    for place, ((customer, month), several) in enumerate(claims.items()):
        later = [cheque for cheque in CHEQUES[customer] if cheque.dated.month > month]
        cheques = sorted(d.rng.sample(later, min(several, len(later))))
        drawn = ZERO
        for cheque in cheques:
            left = rounded(goods[customer, month] * cheque.terms.unsaleables_percent / 100) - drawn
            if cheque != cheques[-1]:
                amount, trap = rounded(left * 3 / 10), "plain"
            elif place % 3:
                amount = rounded(left * d.trade.between(104, 125) / 100)
                trap = "entitlement-runs-out" if drawn else "overclaimed"
            else:
                amount, trap = left, "entitlement-used-exactly"
            d.ledger.take(cheque, "UNSALEABLES", [charge(amount, left, month=f"2026-{month:02}")], [trap])
            drawn += amount
