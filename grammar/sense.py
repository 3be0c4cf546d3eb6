"""Opens the facts that cannot all be true together."""

from collections.abc import Container, Iterator
from datetime import date

from grammar.draft import Draft
from grammar.facts import LISTS, Case, Open, Record, Source
from grammar.values import currencies, may_show_other_currency


def _in_order(case: Case) -> Iterator[tuple[Record, str, Record, str]]:
    """Pairs of dates of which the first cannot be the later."""
    invoice, backup = case.invoice, case.backup
    yield invoice, "order_date", invoice, "dated"
    yield invoice, "dated", case.deduction, "taken"
    yield backup, "written", backup, "received"
    for delivery in case.deliveries:
        if delivery.invoice == case.deduction.invoice:
            yield invoice, "order_date", delivery, "shipped"
            yield delivery, "shipped", delivery, "delivered"
            yield delivery, "delivered", backup, "received" if backup.written is None else "written"
    for record in (*case.promotions, *case.amendments):
        yield record, "start", record, "end"


def open_the_impossible(case: Case, answered: Container[str]) -> Case:
    opened = case
    for first, earlier, second, later in _in_order(case):
        early, late = getattr(first, earlier), getattr(second, later)
        if type(early) is date and type(late) is date and early > late:
            names = f"{first.id}.{earlier}", f"{second.id}.{later}"
            if not any(name in answered for name in names):
                doubt = Open(f"{names[0]} ({early}) cannot come after {names[1]} ({late})", stated=True)
                places = {id(record): (kind, at) for kind, at, record in case.records()}
                opened = opened.with_fact(*places[id(first)], earlier, doubt)
                opened = opened.with_fact(*places[id(second)], later, doubt)
    return opened


def doubt_mixed_currencies(draft: Draft, text: str) -> None:
    """Amounts in two currencies cannot be compared. `text` is all that the draft was cut from."""
    first: dict[str, Source] = {}
    for kind, sketches in draft.sketches.items() if may_show_other_currency(text) else ():
        for sketch in sketches if kind != "log" else ():
            for source in (sketch.source, *sketch.sources.values()):
                first |= {sign: source for sign in sorted(currencies(source.text)) if sign not in first}
    if len(first) > 1:
        draft.leave_unread([*first.values()][-1], f"the amounts are in both {' and '.join(sorted(first))}", *LISTS)
