"""Opens the facts that cannot all be true together."""

from collections.abc import Container, Iterator
from datetime import date

from grammar.draft import Draft
from grammar.facts import SCHEMA, Case, Open, Record, Type
from grammar.values import currencies, may_show_other_currency

_MONEY = {
    kind: fields
    for kind, columns in SCHEMA.items()
    if (fields := [name for name, column in columns.items() if column.type is Type.MONEY]) or kind == "terms"
}
"""The facts that are amounts. Any of the terms may be one."""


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


def doubt_mixed_currencies(draft: Draft) -> None:
    """Where a case shows two currencies, opens each amount that shows one."""
    amounts = [
        (sketch, field, text)
        for kind, fields in _MONEY.items()
        for sketch in draft.sketches[kind]
        for field in fields or sketch.cells
        if type(text := sketch.cells.get(field, sketch.prose)) is str
    ]
    texts = "\n".join({text for _, _, text in amounts})
    if may_show_other_currency(texts) and len(shown := currencies(texts)) > 1:
        doubt = Open(f"the case's amounts are in both {' and '.join(sorted(shown))}", stated=True)
        for sketch, field, text in amounts:
            if currencies(text):
                sketch.cells[field] = doubt
