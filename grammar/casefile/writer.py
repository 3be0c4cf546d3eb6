"""Writes an invented case as a case file, in wording that the reader is sure to understand."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from grammar.casefile.layout import HEADINGS
from grammar.display import spelled
from grammar.facts import Type
from grammar.rules.syntax import Input

Values = Mapping[str, Any]


def case_text(records: Mapping[str, Sequence[Values]], type: str, inputs: Mapping[str, Input]) -> str:
    """`records` holds each record's values by the rule language's names. `type` is the header's spelling."""
    [header], [terms], [invoice], [backup] = (records[kind] for kind in ("deduction", "terms", "invoice", "backup"))
    reference = header["reference"] if header["agrees"] else f"{header['reference']}9"
    sections = {
        "HEADER": [
            f"{label:<22}{value}"
            for label, value in [
                ("Case", header["case"]),
                ("Customer", header["customer"]),
                ("Customer reference", header["reference"]),
                ("Deduction type", type),
                ("Invoice", header["invoice"]),
                ("Amount deducted", _money(header["amount"])),
                ("Deduction taken", header["taken"]),
                ("Repeats", header["repeats"]),
            ]
            if value is not None
        ],
        "TERMS": [
            f"{item.label:<30}  {spelled(terms[name], item.type)}" for name, item in inputs.items() if name in terms
        ],
        "INVOICE": [
            (
                f"{invoice['id']}   dated {invoice['dated']}   purchase order {invoice['order']} dated"
                f" {invoice['order_date']}"
            ),
            "Line  Item   Description   Cases  Price/case  Off-invoice allowance",
            *(_line(number, line) for number, line in enumerate(records["lines"], 1)),
        ],
        "DELIVERIES": [row for delivery in records["deliveries"] for row in _delivery(delivery, backup["item"])],
        "PROMOTIONS": [
            *(_promotion(p, backup["item"]) for p in records["promotions"]),
            *map(_amendment, records["amendments"]),
        ],
        "NOTICES": [*map(_notice, records["notices"])],
        "LOG": [
            f"{e['id']}   {e['dated']}   {e['kind'].lower()}   {e['reference'] or ''}".rstrip() for e in records["log"]
        ],
        "BACKUP": [
            f"{backup['id']}   received {backup['received']}   customer reference {reference}",
            f'"{" ".join(_claim(backup, type.lower(), records["citations"]))}"',
        ],
    }
    body = "".join(
        f"{HEADINGS[name]}\n" + "".join(f"  {row}\n" for row in rows or ["none on file"] * (name != "TERMS")) + "\n"
        for name, rows in sections.items()
    )
    return f"DEDUCTION CASE FILE\n\n{body}{HEADINGS['END']}\n"


def _money(cents: int) -> str:
    return spelled(cents, Type.MONEY)


def _line(number: int, line: Values) -> str:
    credit = (
        "none" if line["off_rate"] is None else f"{_money(line['off_rate'])} per case under {line['off_promotion']}"
    )
    return f"{number:<6}{line['item']:<7}{'Goods':<12}{line['cases']:>7}{_money(line['price']):>12}  {credit}"


def _delivery(d: Values, item: str) -> Iterator[str]:
    yield (
        f"{d['id']}   invoice {d['invoice']}   shipped {d['shipped']}   delivered {d['delivered']}   cases {d['cases']}"
    )
    yield "  Receiver notation: " + (f"{d['short']} cases short of item {item}." if d["short"] else "Nothing short.")


def _promotion(p: Values, item: str) -> str:
    items, window = item if p["covers_item"] else "90000", f"{p['start']} to {p['end']}"
    return (
        f"{p['id']}   confirmed {p['confirmed']}   items {items}   shipment window {window}   allowance"
        f" {_money(p['rate'])} per case"
    )


def _amendment(a: Values) -> str:
    changes = [] if a["rate"] is None else [f"the allowance to {_money(a['rate'])} per case"]
    if a["start"] and a["end"]:
        changes.append(f"the shipment window to run {a['start']} through {a['end']}")
    elif a["start"] or a["end"]:
        changes.append(f"the {'first' if a['start'] else 'last'} day of the window to {a['start'] or a['end']}")
    standing = f"Countersigned by both parties on {a['signed']}." if a["signed"] else "Returned unsigned."
    return f"{a['id']} amends {a['promotion']}, changing {' and '.join(changes)}. {standing}"


def _notice(n: Values) -> str:
    announced = f" Announced {n['announced']}." if n["announced"] else ""
    withdrawn = " Withdrawn before it took effect." if n["withdrawn"] else ""
    return (
        f"{n['id']} lists item {n['item']} at {_money(n['price'])} per case from"
        f" {n['effective']}.{announced}{withdrawn}"
    )


def _claim(backup: Values, type: str, citations: Sequence[Values]) -> Iterator[str]:
    yield f"This claim is for {backup['cases']} cases of item {backup['item']}."
    if "promotion" in backup:
        yield f"It is made under {backup['promotion']}."
    if "paid" in backup:
        yield f"We paid {_money(backup['paid'])} per case."
    elif "rate" in backup:
        yield f"The allowance is {_money(backup['rate'])} per case."
    if backup["amendment"]:
        yield f"It rests on {backup['amendment']}."
    if "damage" in type:
        yield from (
            f"We {verb} on {backup[name]}."
            for name, verb in [("found", "found the damage"), ("phoned", "telephoned")]
            if backup[name]
        )
        yield (
            f"We reported it in writing on {backup['written']}."
            if backup["written"]
            else "Nothing was put in writing before this claim."
        )
    for citation in citations:
        yield (
            f"See {citation['reference']}."
            if citation["reference"]
            else f"See your {citation['kind'].lower()} of {citation['dated']}."
        )
