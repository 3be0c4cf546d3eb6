"""Opens the facts that cannot all be true together."""

from collections.abc import Container, Iterator
from datetime import date

from grammar.currency import agree, marks_on_amounts
from grammar.display import listed
from grammar.draft import Draft
from grammar.facts import SCHEMA, Case, Open, Record, Type, one_of

_MONEY = {
    kind: fields
    for kind, columns in SCHEMA.items()
    if (fields := [name for name, column in columns.items() if column.type is Type.MONEY]) or kind == "terms"
}
"""The facts that are amounts. Any of the terms may be one."""
_NO_MARKS = frozenset[str]()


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


def doubt_the_report(case: Case) -> Case:
    """Correspondence from between the delivery and the report that the backup gives may be an earlier report."""
    backup = case.backup
    given = backup.written if isinstance(backup.written, date) else backup.received
    arrivals = (each.delivered for each in case.deliveries if each.invoice == case.deduction.invoice)
    since = min((day for arrival in arrivals for day in _days(arrival, date.min)), default=date.max)
    entries = [
        (day, entry.id)
        for entry in case.log
        for day in _days(entry.dated, since)
        if entry.kind != "CALL" and since <= day < max(_days(given, date.max))
    ]
    if entries:
        day, id = min(entries)
        why = f"the log's {id} may be the customer's report of the damage"
    elif any("log" in gap.lists for gap in case.unread) and since < date.max:
        day, why = since, "the part of the log that was not read may hold the customer's report of the damage"
    else:
        return case
    return case.with_fact("backup", 0, "written", one_of(why, backup.written, day) if day > date.min else Open(why))


def _days(value: date | Open, otherwise: date) -> list[date]:
    if not isinstance(value, Open):
        return [value]
    return [day for day in value.choices if isinstance(day, date)] or [otherwise]


def doubt_mixed_currencies(draft: Draft) -> None:
    """Where a case shows two currencies, opens each amount that shows one.

    So does a column that marks only some of its amounts, with anything but a dollar.
    """
    amounts = [
        (sketch, field, marks_on_amounts(text) | (sketch.currencies.get(field) or sketch.currencies.get("", _NO_MARKS)))
        for kind, fields in _MONEY.items()
        for sketch in draft.sketches[kind]
        for field in fields or sketch.cells
        if type(text := sketch.cells.get(field, sketch.prose)) is str
    ]
    if not (marks := _NO_MARKS.union(*[marks for _, _, marks in amounts])):
        return
    cells = [((s.source.sheet, field), bool(own)) for s, field, own in amounts if s.source.sheet and field in s.cells]
    uneven = any(marked and (column, False) in cells for column, marked in cells) and not agree({*marks, "$"})
    if not uneven and agree(marks):
        draft.currencies = marks
        return
    doubt = Open(f"the case's amounts are in {listed([*sorted(marks), *['no stated currency'] * uneven])}", stated=True)
    for sketch, field, own in amounts:
        if own:
            sketch.cells[field] = doubt
