"""Scenes for returns."""

from datetime import date

from corpus.month.draw.scene import Charge, Setting, charge, scene
from corpus.month.records import ZERO, Authorisation, days


def authorise(s: Setting, customer: str = "", age: int = 0) -> Authorisation:
    item = s.trade.rng.choice(s.trade.staples)
    expires = s.recent() - days(age)
    issued = expires - days(30)
    cases, price = s.trade.between(4, 60), s.trade.list_price(item, issued)
    granted = Authorisation(number(s), customer or s.cheque.customer, item.item, cases, price, issued, expires)
    s.trade.tables.authorisations.append(granted)
    return granted


def number(s: Setting) -> str:
    return f"RA{61000 + s.trade.serial('authorisation')}"


def send_back(granted: Authorisation, counts: bool, returned: date | None = None, extra: int = 0) -> Charge:
    return charge(
        (granted.cases + extra) * granted.price,
        granted.cases * granted.price if counts else ZERO,
        item=granted.item,
        quantity=granted.cases + extra,
        unit="CS",
        authorisation=granted.id,
        returned=returned or granted.issued + days(11),
    )


@scene("RETURN", valid="plain", denied="overclaimed")
def plain(s: Setting, valid: bool) -> Charge:
    return send_back(authorise(s), True, extra=0 if valid else s.trade.between(1, 20))


@scene("RETURN", valid="returned-on-day-issued", denied="returned-day-before-issue")
def first_day(s: Setting, valid: bool) -> Charge:
    granted = authorise(s)
    return send_back(granted, valid, granted.issued - days(not valid))


@scene("RETURN", valid="returned-on-expiry", denied="returned-day-after-expiry")
def last_day(s: Setting, valid: bool) -> Charge:
    granted = authorise(s)
    return send_back(granted, valid, granted.expires + days(not valid))


@scene("RETURN", valid="old-return-has-no-limit")
def old(s: Setting, valid: bool) -> Charge:
    return send_back(authorise(s, age=70), True)


@scene("RETURN", denied="authorisation-absent")
def absent(s: Setting, valid: bool) -> Charge:
    """The line names none, or one that is not on file, though the customer does hold one for the item."""
    claim = send_back(authorise(s), False)
    return claim._replace(line=claim.line._replace(authorisation=None if s.trade.chance(0.5) else number(s)))


@scene("RETURN", denied="other-customers-authorisation")
def foreign(s: Setting, valid: bool) -> Charge:
    return send_back(authorise(s, s.trade.other_customer(s.cheque.customer)), False)


@scene("RETURN", denied="authorisation-for-other-item")
def other_item(s: Setting, valid: bool) -> Charge:
    granted = authorise(s)
    other = s.trade.rng.choice([item.item for item in s.trade.staples if item.item != granted.item])
    return send_back(granted._replace(item=other), False)
