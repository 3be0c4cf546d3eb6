"""Scenes for bill-backs and scans."""

from datetime import date
from decimal import Decimal

from corpus.month.draw.scene import Charge, Setting, cent_over, charge, on_half_cent, scene
from corpus.month.records import ZERO, Deal, Item, Scan, days, rounded

SATURDAY = 5


def agree(s: Setting, end: date | None = None, length: int = 27) -> tuple[Deal, Item]:
    """A deal that is not yet on file."""
    item = s.trade.promoted(s.cheque.customer, s.type)
    end = end or s.recent()
    rate = s.trade.money(50, 300) if s.type == "BILLBACK" else Decimal(s.trade.between(1000, 6000)).scaleb(-4)
    return Deal(deal_number(s), s.cheque.customer, item.item, s.type, end - days(length), end, rate, None), item


def deal_number(s: Setting) -> str:
    return f"26-{1100 + s.trade.serial('deal')}"


def move(s: Setting, item: Item, day: date, quantity: int = 0, dated: date | None = None) -> int:
    """Ships cases on that day, or scans units in the week that ends on it."""
    if s.type == "BILLBACK":
        return s.trade.bill(s.sell(dated or day, shipped=day, lines=s.trade.between(0, 1)), item, quantity).cases
    units = quantity or s.trade.between(200, 1500)
    s.trade.tables.scans.append(Scan(f"WK{400000 + s.trade.serial('scan')}", s.cheque.customer, item.item, day, units))
    return units


def days_inside(s: Setting, deal: Deal) -> list[date]:
    if s.type == "BILLBACK":
        return [deal.start + days(s.trade.between(1, 26)) for _ in range(s.trade.between(1, 2))]
    return [deal.start + days((SATURDAY - deal.start.weekday()) % 7 + 7 * week) for week in range(4)]


def perform(s: Setting, deal: Deal, item: Item) -> int:
    return sum(move(s, item, day) for day in days_inside(s, deal))


def claim(s: Setting, deal: Deal, claimed: int, counted: int) -> Charge:
    """Files the deal, and claims one quantity where another counts."""
    s.trade.tables.deals.append(deal)
    worth = rounded(counted * deal.rate)
    worth = worth if deal.budget is None else min(worth, deal.budget)
    unit = "CS" if s.type == "BILLBACK" else "EA"
    return charge(rounded(claimed * deal.rate), worth, deal=deal.id, item=deal.item, quantity=claimed, unit=unit)


@scene("BILLBACK SCAN", valid="plain", denied="overclaimed")
def plain(s: Setting, valid: bool) -> Charge:
    deal, item = agree(s)
    counted = perform(s, deal, item)
    if s.trade.chance(0.4):
        deal = deal._replace(budget=rounded(Decimal(int(counted * deal.rate / 500 + 2) * 500)))
    return claim(s, deal, counted if valid else counted + s.trade.between(20, 600), counted)


@scene("BILLBACK SCAN", valid="deal-last-day", denied="deal-day-late")
def limit(s: Setting, valid: bool) -> Charge:
    deal, item = agree(s, s.at_limit(valid))
    counted = perform(s, deal, item)
    return claim(s, deal, counted, counted if valid else 0)


@scene("BILLBACK SCAN", valid="budget-reached", denied="budget-exceeded")
def budget(s: Setting, valid: bool) -> Charge:
    deal, item = agree(s)
    counted = perform(s, deal, item)
    cap = rounded(Decimal(int(counted * deal.rate * s.trade.between(50, 90) / 100)))
    whole = claim(s, deal._replace(budget=cap), counted, counted)
    return whole.again(cap, cap) if valid else whole


@scene("BILLBACK SCAN", valid="half-cent-up", denied="half-cent-and-a-cent")
def half_cent(s: Setting, valid: bool) -> Charge:
    deal, item = agree(s)
    deal = deal._replace(rate=rounded(deal.rate) + Decimal("0.0025"))
    first, *rest = days_inside(s, deal)
    counted, last = sum(move(s, item, day) for day in rest), s.trade.between(100, 400)
    while not on_half_cent((counted + last) * deal.rate):
        last += 1
    counted += move(s, item, first, last)
    exact = claim(s, deal, counted, counted)
    return exact._replace(line=exact.line._replace(amount=cent_over(exact.worth, valid)))


@scene("BILLBACK", valid="shipped-on-first-and-last-day", denied="shipped-a-day-outside", weight=2)
def shipping_edges(s: Setting, valid: bool) -> Charge:
    """Each invoice is dated on the other side of the edge from its shipment."""
    deal, item = agree(s)
    inside, edges = perform(s, deal, item), 0
    for edge, beyond in ((deal.start, deal.start - days(1)), (deal.end, deal.end + days(1))):
        edges += move(s, item, edge, dated=beyond) if valid else move(s, item, beyond, dated=edge)
    return claim(s, deal, inside + edges, inside + edges if valid else inside)


@scene("SCAN", valid="week-ends-on-first-and-last-day", denied="week-ends-a-day-outside", weight=2)
def week_edges(s: Setting, valid: bool) -> Charge:
    last = s.cheque.dated - days(7 + (s.cheque.dated.weekday() - SATURDAY) % 7)
    deal, item = agree(s, last, 21) if valid else agree(s, last - days(1), 19)
    units = [move(s, item, last - days(7 * week)) for week in range(4)]
    return claim(s, deal, sum(units), sum(units if valid else units[1:-1]))


@scene("BILLBACK", valid="off-invoice-for-another-deal", denied="off-invoice-claimed-again", weight=2)
def off_invoice(s: Setting, valid: bool) -> Charge:
    deal, item = agree(s)
    credited = deal._replace(id=deal_number(s), rate=s.trade.money(25, 100)) if valid else deal
    if valid:
        s.trade.tables.deals.append(credited)
    inside = perform(s, deal, item) if s.trade.chance(0.7) else 0
    sale = s.sell(deal.start + days(9))
    net = s.trade.list_price(item, sale.ordered) - credited.rate
    cases = s.trade.bill(sale, item, price=net, deal=credited.id).cases
    return claim(s, deal, inside + cases, inside + cases if valid else inside)


@scene("BILLBACK", denied="billback-on-undelivered-invoice")
def undelivered(s: Setting, valid: bool) -> Charge:
    deal, item = agree(s)
    inside = perform(s, deal, item)
    cases = s.trade.bill(s.sell(deal.start + days(12), delivered=False), item).cases
    return claim(s, deal, inside + cases, inside)


def unearned(s: Setting, deal: str, item: Item) -> Charge:
    quantity = s.trade.between(200, 900)
    unit = "CS" if s.type == "BILLBACK" else "EA"
    return charge(quantity * s.trade.money(30, 200), ZERO, deal=deal, item=item.item, quantity=quantity, unit=unit)
