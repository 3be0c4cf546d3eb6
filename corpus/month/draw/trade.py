"""The manufacturer's side: items, prices, orders, invoices and deliveries."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from random import Random

from corpus.month.quarter import HOLIDAYS, NAMES, TERMS, YEAR_START
from corpus.month.records import (
    CENT,
    ZERO,
    Delivery,
    Holiday,
    Invoice,
    InvoiceLine,
    Item,
    Order,
    Price,
    Shortage,
    Tables,
    days,
)

FLAVOURS = ("MILD", "HOT", "SMOKY", "GARLIC", "HERB", "LEMON", "MAPLE", "SESAME", "PEPPER", "CLASSIC", "GINGER")
GOODS = ("RELISH", "BROTH", "CRACKERS", "DRESSING", "MUSTARD", "LENTILS", "PESTO", "CHUTNEY", "NOODLES", "PICKLES")
STAPLES = 48


@dataclass
class Sale:
    invoice: Invoice
    ordered: date
    delivery: Delivery | None
    lines: dict[str, InvoiceLine] = field(default_factory=dict)

    @property
    def goods(self) -> Decimal:
        return sum((line.cases * line.price for line in self.lines.values()), ZERO)


class Trade:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.tables = Tables(
            terms=[row for rows in TERMS.values() for row in rows], holidays=[Holiday(day) for day in HOLIDAYS]
        )
        self.counts: Counter[object] = Counter()
        self.prices: dict[str, list[Price]] = {}
        self.promoted_items: list[Item] = []
        self.staples = [self.new_item() for _ in range(STAPLES)]
        for place, item in enumerate(self.staples):
            rise = self.money(40, 240)
            self.set_price(item, self.list_price(item, YEAR_START) + rise, date(2026, 8, 20) + days(place * 5 // 2))

    def between(self, low: int, high: int) -> int:
        return low + int(self.rng.random() * (high - low + 1))

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def money(self, low_cents: int, high_cents: int) -> Decimal:
        return self.between(low_cents, high_cents) * CENT

    def serial(self, series: object) -> int:
        self.counts[series] += 1
        return self.counts[series]

    def other_customer(self, customer: str) -> str:
        return self.rng.choice([other for other in NAMES if other != customer])

    def new_item(self, priced_from: date | None = YEAR_START) -> Item:
        number = 104000 + 3 * self.serial("item")
        digits = f"08731{number:06}"
        check = -sum(int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(digits)) % 10
        name = f"{self.rng.choice(FLAVOURS)} {self.rng.choice(GOODS)} {self.between(6, 32)}OZ"
        item = Item(str(number), name, f"{digits}{check}", self.rng.choice((6, 8, 12, 12, 24)))
        self.tables.items.append(item)
        if priced_from:
            self.set_price(item, self.money(1400, 4800), priced_from)
        return item

    def set_price(self, item: Item, price: Decimal, start: date) -> None:
        row = Price(f"PR{50000 + self.serial('price')}", item.item, price, start)
        self.prices.setdefault(item.item, []).append(row)
        self.tables.prices.append(row)

    def list_price(self, item: Item, day: date) -> Decimal:
        rows = self.prices[item.item]
        return rows[-1].price if rows[-1].valid_from <= day else rows[0].price

    def promoted(self, customer: str, kind: str) -> Item:
        """An item with no other deal of this kind at this customer, so that no other sale counts towards the deal."""
        place = self.serial((customer, kind))
        if place > len(self.promoted_items):
            self.promoted_items.append(self.new_item())
        return self.promoted_items[place - 1]

    def staple(self, sale: Sale) -> Item:
        """One that is not yet on the invoice."""
        while (item := self.staples[self.between(0, STAPLES - 1)]).item in sale.lines:
            pass
        return item

    def invoice_number(self, dated: date) -> str:
        return f"9{(dated - YEAR_START).days:03}{self.serial(dated):04}"

    def sell(
        self,
        customer: str,
        dated: date,
        *,
        lines: int = 1,
        ordered: date | None = None,
        shipped: date | None = None,
        delivered: bool = True,
        days_late: int | None = None,
        arrival: time | None = None,
        asn_minutes: int | None = -600,
    ) -> Sale:
        """`asn_minutes` counts from the arrival; with None, no notice was sent."""
        ordered = ordered or dated - days(self.between(4, 8))
        shipped = shipped or dated
        arrival = arrival or time(*divmod(self.between(300, 1200), 60))
        arrived = datetime.combine(shipped + days(self.between(1, 4)), arrival)
        due = arrived.date() - days(self.between(-3, 0) if days_late is None else days_late)
        number = self.serial("sale")
        order = Order(str(3100000 + number), customer, ordered, due)
        freight = self.money(9000, 64000) if self.chance(0.6) else ZERO
        tax = self.money(1500, 21000) if self.chance(0.3) or not freight else ZERO
        invoice = Invoice(self.invoice_number(dated), customer, order.id, dated, freight, tax)
        self.tables.orders.append(order)
        self.tables.invoices.append(invoice)
        sale = Sale(invoice, ordered, None)
        if delivered:
            sent = None if asn_minutes is None else arrived + timedelta(minutes=asn_minutes)
            sale.delivery = Delivery(str(80400000 + number), invoice.id, shipped, arrived, sent)
            self.tables.deliveries.append(sale.delivery)
        for _ in range(lines):
            self.bill(sale, self.staple(sale))
        return sale

    def bill(
        self, sale: Sale, item: Item, cases: int = 0, price: Decimal | None = None, deal: str | None = None
    ) -> InvoiceLine:
        price = price or self.list_price(item, sale.ordered)
        line = InvoiceLine(sale.invoice.id, item.item, cases or self.between(60, 420), price, deal)
        sale.lines[item.item] = line
        self.tables.invoice_lines.append(line)
        return line

    def note_short(self, sale: Sale, item: str, quantity: int, unit: str = "CS") -> None:
        assert sale.delivery
        self.tables.shortages.append(Shortage(sale.delivery.id, item, quantity, unit))
