"""Scenes for claims on an invoice's item: shortages and prices."""

from datetime import date

from corpus.month.draw.scene import Charge, Setting, cent_over, charge, on_half_cent, scene
from corpus.month.draw.trade import Sale
from corpus.month.records import CENT, ZERO, CreditMemo, days, rounded


def sound(s: Setting, sale: Sale, extra: int = 0) -> Charge:
    """A real shortage or overbilling, claimed with `extra` cases, or nickels a case, too many."""
    item = s.trade.staple(sale)
    names = {"invoice": sale.invoice.id, "item": item.item, "unit": "CS"}
    if s.type == "SHORTAGE":
        price, short = s.trade.bill(sale, item).price, s.trade.between(2, 36)
        s.trade.note_short(sale, item.item, short)
        return charge((short + extra) * price, short * price, quantity=short + extra, **names)
    excess = s.trade.money(30, 260)
    cases = s.trade.bill(sale, item, price=s.trade.list_price(item, sale.ordered) + excess).cases
    return charge(cases * (excess + extra * 5 * CENT), cases * excess, quantity=cases, **names)


def unfounded(s: Setting, sale: Sale, item: str) -> Charge:
    billed = sale.lines.get(item)
    if s.type == "SHORTAGE":
        cases, each = s.trade.between(2, 48), billed.price if billed else s.trade.money(1400, 4800)
    else:
        cases, each = billed.cases if billed else s.trade.between(60, 420), s.trade.money(30, 260)
    return charge(cases * each, ZERO, invoice=sale.invoice.id, item=item, quantity=cases, unit="CS")


def credit(s: Setting, claim: Charge, kind: str, issued: date) -> Charge:
    """Credits all or half of the claim, and returns the claim as it stands if the memo counts."""
    assert claim.line.invoice and claim.line.item
    amount = rounded(claim.worth / s.trade.between(1, 2))
    number = f"CM{700000 + s.trade.serial('memo')}"
    s.trade.tables.credit_memos.append(CreditMemo(number, claim.line.invoice, claim.line.item, kind, amount, issued))
    return claim._replace(worth=claim.worth - amount)


@scene("SHORTAGE PRICE", valid="plain", denied="overclaimed", weight=3)
def plain(s: Setting, valid: bool) -> Charge:
    return sound(s, s.sale(), 0 if valid else s.trade.between(1, 24))


@scene("SHORTAGE PRICE", valid="deduction-last-day", denied="deduction-day-late")
def limit(s: Setting, valid: bool) -> Charge:
    claim = sound(s, s.sell(s.at_limit(valid)))
    return claim if valid else claim._replace(worth=ZERO)


@scene("SHORTAGE PRICE", denied="no-basis")
def no_basis(s: Setting, valid: bool) -> Charge:
    sale = s.sell(lines=2)
    return unfounded(s, sale, next(iter(sale.lines)))


@scene("SHORTAGE PRICE", denied="item-not-invoiced")
def not_invoiced(s: Setting, valid: bool) -> Charge:
    return unfounded(s, s.sell(lines=2), s.trade.new_item(priced_from=None).item)


@scene("SHORTAGE PRICE", valid="credit-memo-day-after-taken", denied="credit-memo-on-day-taken")
def credit_at_taken(s: Setting, valid: bool) -> Charge:
    claim = sound(s, s.sale())
    reduced = credit(s, claim, s.type, s.cheque.dated + days(valid))
    return claim if valid else reduced


@scene("SHORTAGE PRICE", valid="credit-memo-of-other-type", denied="credit-memo-before-taken")
def credit_before(s: Setting, valid: bool) -> Charge:
    claim = sound(s, s.sale())
    other = "PRICE" if s.type == "SHORTAGE" else "SHORTAGE"
    reduced = credit(s, claim, other if valid else s.type, s.cheque.dated - days(s.trade.between(1, 3)))
    return claim if valid else reduced


@scene("SHORTAGE", denied="other-item-short", weight=2)
def other_item(s: Setting, valid: bool) -> Charge:
    sale = s.sell(lines=3)
    claimed, short, _ = sale.lines
    claim = unfounded(s, sale, claimed)
    s.trade.note_short(sale, short, claim.line.quantity or 1)
    return claim


@scene("SHORTAGE", valid="eaches-noted-cases-claimed", denied="eaches-claimed-as-cases", weight=2)
def eaches_noted(s: Setting, valid: bool) -> Charge:
    sale = s.sale()
    item = s.trade.staple(sale)
    price, cases = s.trade.bill(sale, item).price, s.trade.between(2, 40)
    eaches = cases * item.pack if valid else cases
    s.trade.note_short(sale, item.item, eaches, "EA")
    worth = rounded(eaches * price / item.pack)
    return charge(cases * price, worth, invoice=sale.invoice.id, item=item.item, quantity=cases, unit="CS")


@scene("SHORTAGE", valid="cases-noted-eaches-claimed")
def eaches_claimed(s: Setting, valid: bool) -> Charge:
    sale = s.sale()
    item = s.trade.staple(sale)
    price, cases = s.trade.bill(sale, item).price, s.trade.between(2, 20)
    s.trade.note_short(sale, item.item, cases)
    worth = cases * price
    return charge(worth, worth, invoice=sale.invoice.id, item=item.item, quantity=cases * item.pack, unit="EA")


@scene("SHORTAGE", valid="half-cent-up", denied="half-cent-and-a-cent")
def half_cent(s: Setting, valid: bool) -> Charge:
    sale = s.sale()
    while True:
        item, eaches = s.trade.staple(sale), s.trade.between(3, 200)
        exact = eaches * s.trade.list_price(item, sale.ordered) / item.pack
        if on_half_cent(exact):
            break
    s.trade.bill(sale, item)
    s.trade.note_short(sale, item.item, eaches, "EA")
    worth = rounded(exact)
    return charge(cent_over(worth, valid), worth, invoice=sale.invoice.id, item=item.item, quantity=eaches, unit="EA")


@scene("PRICE", valid="ordered-day-before-price-rise", denied="ordered-on-day-of-price-rise", weight=2)
def price_rise(s: Setting, valid: bool) -> Charge:
    prices = s.trade.prices
    item = s.trade.rng.choice(
        [item for item in s.trade.staples if 14 <= (s.cheque.dated - prices[item.item][1].valid_from).days <= 40]
    )
    old, new = prices[item.item]
    sale = s.sell(new.valid_from + days(4), ordered=new.valid_from - days(valid), lines=0)
    cases = s.trade.bill(sale, item, price=new.price).cases
    s.trade.bill(sale, s.trade.staple(sale))
    amount = cases * (new.price - old.price)
    return charge(amount, amount if valid else ZERO, invoice=sale.invoice.id, item=item.item, quantity=cases, unit="CS")


@scene("PRICE", valid="price-needs-no-delivery")
def undelivered(s: Setting, valid: bool) -> Charge:
    return sound(s, s.sell(delivered=False))
