"""Deductions that are held or asked. Each has records of its own, so it shares no entitlement."""

from collections.abc import Callable
from functools import partial

from corpus.month.draw import deals, fines, goods
from corpus.month.draw.dealer import PLAIN, Dealer
from corpus.month.draw.scene import Charge, Setting, charge
from corpus.month.draw.trade import Sale
from corpus.month.quarter import CHEQUES, EVERY_CHEQUE
from corpus.month.records import CENT, ZERO, days, rounded

ON_DELIVERY = "SHORTAGE SHORTAGE LATE ASN"
ON_INVOICE = f"{ON_DELIVERY} PRICE DISCOUNT"
ON_DEAL = "BILLBACK SCAN"


def against(s: Setting, sale: Sale) -> Charge:
    if s.type in ("SHORTAGE", "PRICE"):
        return goods.unfounded(s, sale, next(iter(sale.lines)))
    return fines.claim(s, sale)


def no_invoice(s: Setting) -> list[Charge]:
    claim = against(s, s.sell())
    return [claim._replace(line=claim.line._replace(invoice=s.trade.invoice_number(s.recent())))]


def other_customers(s: Setting) -> list[Charge]:
    """A claim that would be valid if the other customer had made it."""
    cheque = CHEQUES[s.trade.other_customer(s.cheque.customer)][s.cheque.week]._replace(dated=s.cheque.dated)
    return [PLAIN[s.type](Setting(s.trade, cheque, s.type), True)]


def no_delivery(s: Setting) -> list[Charge]:
    return [against(s, s.sell(delivered=False))]


def late_with_no_delivery(s: Setting) -> list[Charge]:
    return [against(s, s.sell(s.at_limit(False), delivered=False))]


def two_reasons(s: Setting) -> list[Charge]:
    return no_delivery(s) + no_invoice(s)


def no_price(s: Setting, listed_next_day: bool) -> list[Charge]:
    sale = s.sell()
    item = s.trade.new_item(sale.ordered + days(1) if listed_next_day else None)
    s.trade.bill(sale, item, price=s.trade.money(1400, 4800))
    return [goods.unfounded(s, sale, item.item)]


def no_deal(s: Setting) -> list[Charge]:
    return [deals.unearned(s, deals.deal_number(s), s.trade.rng.choice(s.trade.staples))]


def other_kind(s: Setting) -> list[Charge]:
    return [deals.plain(Setting(s.trade, s.cheque, "SCAN" if s.type == "BILLBACK" else "BILLBACK"), True)]


def hold(d: Dealer, trap: str, types: str, make: Callable[[Setting], list[Charge]]) -> None:
    s = Setting(d.trade, d.rng.choice(EVERY_CHEQUE), d.rng.choice(types.split()))
    charges, _ = d.more_lines(s)
    place = d.trade.between(0, min(len(charges), 4))
    charges[place:place] = make(s)
    d.ledger.take(s.cheque, s.type, charges[:6], [trap], undecided="held")


def outside_terms(d: Dealer, kind: str) -> None:
    s = Setting(d.trade, d.rng.choice(EVERY_CHEQUE), kind)
    claim = charge(d.trade.money(4000, 90000), ZERO, invoice=s.sell().invoice.id)
    d.ledger.take(s.cheque, kind, [claim], ["type-outside-terms"], undecided="asked")


def unbalanced(d: Dealer, by_a_cent: bool) -> None:
    s = Setting(d.trade, d.rng.choice(EVERY_CHEQUE), d.rng.choice(list(PLAIN)))
    charges = [PLAIN[s.type](s, True), *d.more_lines(s)[0]]
    gap = (CENT if by_a_cent else rounded(charges[0].line.amount / 4)) * d.rng.choice((1, -1))
    trap = "lines-off-by-a-cent" if by_a_cent else "lines-do-not-add-up"
    d.ledger.take(s.cheque, s.type, charges, [trap], undecided="asked", unexplained=gap)


MISSING: list[tuple[str, str, Callable[[Setting], list[Charge]]]] = [
    ("invoice-not-on-file", ON_INVOICE, no_invoice),
    *[("other-customers-invoice", ON_INVOICE, other_customers)] * 2,
    ("no-delivery", ON_DELIVERY, no_delivery),
    ("too-late-but-held", ON_DELIVERY, late_with_no_delivery),
    ("first-lines-reason", ON_DELIVERY, two_reasons),
    ("no-price", "PRICE", partial(no_price, listed_next_day=False)),
    ("price-starts-day-after-order", "PRICE", partial(no_price, listed_next_day=True)),
    ("deal-not-on-file", ON_DEAL, no_deal),
    *[("other-customers-deal", ON_DEAL, other_customers)] * 2,
    ("deal-of-other-kind", ON_DEAL, other_kind),
]
HELD: list[Callable[[Dealer], None]] = [partial(hold, trap=trap, types=on, make=make) for trap, on, make in MISSING]
ASKED: list[Callable[[Dealer], None]] = [
    *(partial(outside_terms, kind=kind) for kind in ("FREIGHT", "FREIGHT", "PALLET")),
    *(partial(unbalanced, by_a_cent=by_a_cent) for by_a_cent in (True, False, False)),
]
