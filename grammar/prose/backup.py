"""Reads a customer's backup: its claim, its damage report and what it cites."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from grammar.facts import Invoice, Line, Open, one_of
from grammar.prose.claim import read_cases, read_item, read_prices
from grammar.prose.doubt import discard_noise, use
from grammar.prose.phrases import Passage, Word
from grammar.prose.report import by_received, read_citations, read_report
from grammar.values import prefix

USUAL_PREFIXES = {
    "INV": "invoice", "PO": "order", "BOL": "deliveries", "POD": "deliveries", "PC": "promotions",
    "PA": "amendments", "PN": "notices", "CB": "backup", "CR": "log", "TT": "terms", "CTT": "terms", "DDC": "deduction",
}  # fmt: skip


class Surroundings(NamedTuple):
    """What the rest of the file says."""

    header: Mapping[str, Any]
    invoice: Invoice
    lines: Sequence[Line]
    deliveries: Sequence[Mapping[str, Any]]
    """Those that name the invoice."""
    ids: Mapping[str, Sequence[str]]
    settled: Mapping[str, Any]
    """The backup's own facts that do not come from its prose."""


def read_backup(passage: Passage, around: Surroundings) -> tuple[dict[str, Any], list[dict[str, Any]], list[str]]:
    """The backup's facts, its citations, and the invoices that it names."""
    discard_noise(passage)
    named = _sort_ids(passage, around)
    type = str(around.header["type"]).lower()
    item = around.settled.get("item") or read_item(passage)
    if (
        isinstance(item, Open)
        and not item.choices
        and len(around.lines) > 1
        and all(isinstance(line.item, str) for line in around.lines)
    ):
        item = Open(item.why, tuple(str(line.item) for line in around.lines))
    matching = [line for line in around.lines if line.item == item]
    line = matching[0] if len({(line.cases, line.price) for line in matching}) == 1 else None
    fields = {
        "item": item,
        "promotion": one_of("it does not name one promotion", *named["promotions"]),
        "amendment": one_of("it names several amendments", *named["amendments"]) if named["amendments"] else None,
    }
    for day in passage.find("date"):
        by_received(day, around.settled.get("received", Open("")))
    reports: set[Word] = set()
    if "damage" in type:
        arrivals = [head["delivered"] for head in around.deliveries if isinstance(head.get("delivered"), date)]
        dates, reports = read_report(
            passage, min(arrivals, default=around.invoice.dated if isinstance(around.invoice.dated, date) else None)
        )
        fields |= dates
    known = [around.invoice.dated, around.invoice.order_date, around.header["taken"]]
    citations = list(
        read_citations(
            passage,
            reports,
            prefix(str(around.header["reference"])),
            known + [d.get(name) for d in around.deliveries for name in ("shipped", "delivered")],
        )
    )
    fields |= read_prices(passage, line, around.header["amount"])
    fields["cases"] = read_cases(passage, line, "short" in type)
    return fields, citations, named["invoice"]


def _sort_ids(passage: Passage, around: Surroundings) -> dict[str, list[str]]:
    """Marks as used the ids that are not correspondence, and returns them by the kind of record that they name."""
    kinds = USUAL_PREFIXES | {prefix(id): kind for kind, ids in around.ids.items() for id in ids[:3] if id.isupper()}
    kinds[prefix(str(around.invoice.order))] = "order"
    named: dict[str, list[str]] = {kind: [] for kind in ("invoice", "promotions", "amendments")}
    for word in passage.find("id"):
        kind = kinds.get(prefix(word.value))
        if word.value == around.header["reference"]:
            kind = "deduction"
        elif not kind and word.follows(1, "promotion") and not word.sentence.has("reference", "paper"):
            kind = "promotions"
        if kind and kind != "log":
            use([word])
            named.get(kind, []).append(word.value)
    return named
