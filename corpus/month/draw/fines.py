"""Scenes for claims on a whole invoice: late delivery, ship notices and prompt-payment discounts."""

from datetime import date, time
from decimal import Decimal
from functools import cache
from typing import Any

from corpus.month.draw.scene import Charge, Setting, cent_over, charge, on_half_cent, scene
from corpus.month.draw.trade import Sale
from corpus.month.quarter import HOLIDAYS, TERMS, Cheque, business_day
from corpus.month.records import ZERO, Terms, days, rounded


def rate(terms: Terms, kind: str) -> Decimal:
    return {"LATE": terms.late_percent, "ASN": terms.asn_fine, "DISCOUNT": terms.discount_percent}[kind]


def due(terms: Terms, kind: str, goods: Decimal) -> Decimal:
    return terms.asn_fine if kind == "ASN" else rounded(goods * rate(terms, kind) / 100)


def earning(s: Setting, dated: date | None = None, lines: int = 2) -> Sale:
    """A sale that earns the fine or the discount."""
    if s.type == "DISCOUNT":
        return s.sell(dated or s.cheque.dated - days(s.trade.between(6, s.cheque.terms.discount_days - 1)), lines=lines)
    breach: dict[str, Any] = {"days_late": s.trade.between(1, 3)} if s.type == "LATE" else {"asn_minutes": None}
    return s.sell(dated, lines=lines, **breach)


def claim(s: Setting, sale: Sale, earned: bool = True, amount: Decimal | None = None) -> Charge:
    worth = due(s.cheque.terms, s.type, sale.goods)
    return charge(amount or worth, worth if earned else ZERO, invoice=sale.invoice.id)


@scene("LATE ASN DISCOUNT", valid="plain")
def plain(s: Setting, valid: bool) -> Charge:
    return claim(s, earning(s))


@scene("LATE DISCOUNT", denied="percent-of-freight-and-tax")
def on_gross(s: Setting, valid: bool) -> Charge:
    sale = earning(s)
    return claim(s, sale, amount=due(s.cheque.terms, s.type, sale.goods + sale.invoice.freight + sale.invoice.tax))


@scene("LATE ASN", valid="deduction-last-day", denied="deduction-day-late")
def limit(s: Setting, valid: bool) -> Charge:
    return claim(s, earning(s, s.at_limit(valid)), valid)


@scene("LATE", valid="arrived-at-midnight-after", denied="arrived-last-minute-of-due-day", weight=2)
def midnight(s: Setting, valid: bool) -> Charge:
    return claim(s, s.sell(days_late=int(valid), arrival=time(0, 0) if valid else time(23, 59)), valid)


@scene("ASN", valid="asn-a-minute-after", denied="asn-same-minute", weight=2)
def same_minute(s: Setting, valid: bool) -> Charge:
    return claim(s, s.sell(asn_minutes=int(valid)), valid)


@scene("LATE ASN", denied="no-basis")
def no_basis(s: Setting, valid: bool) -> Charge:
    return claim(s, s.sell(lines=2), False)


@scene("LATE DISCOUNT", valid="half-cent-up", denied="half-cent-and-a-cent")
def half_cent(s: Setting, valid: bool) -> Charge:
    sale, share = earning(s, lines=0), rate(s.cheque.terms, s.type) / 100
    while True:
        item, cases = s.trade.staple(sale), s.trade.between(100, 900)
        exact = cases * s.trade.list_price(item, sale.ordered) * share
        if on_half_cent(exact):
            s.trade.bill(sale, item, cases)
            return claim(s, sale, amount=cent_over(rounded(exact), valid))


def beside_change(cheque: Cheque, kind: str, valid: bool) -> bool:
    """On the day of the change or just before it, where the terms not in force would give the other decision."""
    near = -7 <= (cheque.dated - TERMS[cheque.customer][1].valid_from).days <= 0
    return near and (rate(cheque.terms, kind) > rate(cheque.other_terms, kind)) == valid


@scene("LATE ASN DISCOUNT", valid="terms-change-right-rate", denied="terms-change-wrong-rate", fits=beside_change)
def terms_change(s: Setting, valid: bool) -> Charge:
    sale = earning(s)
    return claim(s, sale, amount=None if valid else due(s.cheque.other_terms, s.type, sale.goods))


@cache
def last_days(cheque: Cheque, roll: str, valid: bool) -> list[date]:
    """Last days that, after this kind of roll, fall on the cheque's day or else on the business day before it."""
    found = []
    for back in range(8):
        day = cheque.dated - days(back)
        moved = business_day(day)
        passed = [day + days(step) for step in range((moved - day).days)]
        kind = "holiday" if set(passed) & set(HOLIDAYS) else "weekend" if passed else "none"
        if kind == roll and cheque.dated == (moved if valid else business_day(moved + days(1))):
            found.append(day)
    return found


def discount_scene(roll: str, in_time: str, too_late: str) -> None:
    @scene("DISCOUNT", in_time, too_late, lambda cheque, _, valid: bool(last_days(cheque, roll, valid)), weight=2)
    def edge(s: Setting, valid: bool) -> Charge:
        last = s.trade.rng.choice(last_days(s.cheque, roll, valid))
        return claim(s, earning(s, last - days(s.cheque.terms.discount_days)), valid)


discount_scene("none", "discount-last-day", "discount-day-late")
discount_scene("weekend", "discount-weekend-roll", "discount-day-after-weekend-roll")
discount_scene("holiday", "discount-holiday-roll", "discount-day-after-holiday-roll")
