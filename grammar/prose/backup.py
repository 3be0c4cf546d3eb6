"""Reads a customer's backup: its claim, its damage report and what it cites."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from grammar.draft import Sketch
from grammar.facts import Invoice, Line, Open, one_of
from grammar.prose.citations import read_citations
from grammar.prose.claim import read_cases, read_item, read_prices
from grammar.prose.doubt import discard_noise
from grammar.prose.phrases import Passage, Word, any_has
from grammar.prose.report import by_received, read_report
from grammar.values import prefix

USUAL_PREFIXES = {
    "INV": "invoice", "PO": "order", "BOL": "deliveries", "POD": "deliveries", "PC": "promotions",
    "PA": "amendments", "PN": "notices", "CB": "backup", "CR": "log", "TT": "terms", "CTT": "terms", "DDC": "deduction",
}  # fmt: skip
_AUXILIARY = "the this that is was has been be being should can may must now hereby therefore".split()
_NO_PROMOTION = Open("it does not name one promotion")


class Surroundings(NamedTuple):
    """What the rest of the file says."""

    header: Mapping[str, Any]
    invoice: Invoice
    lines: Sequence[Line]
    deliveries: Sequence[Mapping[str, Any]]
    """Those that name the invoice."""
    sketches: Mapping[str, Sequence[Sketch]]
    settled: Mapping[str, Any]
    """The backup's own facts that do not come from its prose."""
    item_answered: bool


def read_backup(passage: Passage, around: Surroundings) -> tuple[dict[str, Any], list[dict[str, Any]], list[str]]:
    """The backup's facts, its citations, and the invoices that it names."""
    discard_noise(passage)
    named = _sort_ids(passage, around)
    type, invoice = str(around.header["type"]).lower(), around.invoice
    item = _item(passage, around)
    matching = [line for line in around.lines if line.item == item]
    line = matching[0] if len({(line.cases, line.price) for line in matching}) == 1 else None
    fields: dict[str, Any] = {
        "item": item,
        "promotion": one_of(_NO_PROMOTION.why, *named["promotions"]) if named["promotions"] else _NO_PROMOTION,
        "amendment": one_of("it names several amendments", *named["amendments"]) if named["amendments"] else None,
    }
    for day in passage.find("date"):
        by_received(day, around.settled.get("received", Open("")))
    reports: set[Word] = set()
    if "damage" in type:
        arrivals = [head["delivered"] for head in around.deliveries if isinstance(head.get("delivered"), date)]
        dates, reports = read_report(
            passage, min(arrivals, default=invoice.dated if isinstance(invoice.dated, date) else None)
        )
        fields |= dates
    known = [invoice.dated, invoice.order_date, around.header["taken"]]
    known += [head.get(name) for head in around.deliveries for name in ("shipped", "delivered")]
    citations = list(read_citations(passage, reports, prefix(str(around.header["reference"])), known))
    fields |= read_prices(passage, line, around.header["amount"])
    fields["cases"] = read_cases(passage, line, "short" in type)
    return fields, citations, named["invoice"]


def header_doubts(passage: Passage, type: str) -> dict[str, Open]:
    """The facts of the header that the backup goes against: it takes the claim back, or makes another kind."""
    doubts = {}
    for verb in filter(_takes_the_claim_back, passage.find("retraction")):
        doubts["amount"] = Open(f"{passage.quote(verb.clause)} in the backup may take the claim back")
    for harm in filter(_befell_the_cases, passage.find("damage") if "short" in type.lower() else ()):
        doubts["type"] = Open(f"{passage.quote(harm.clause)} in the backup speaks of damage")
    return doubts


def _takes_the_claim_back(verb: Word) -> bool:
    """`Disregard our claim` and `the claim is now withdrawn`, but not `a claim for a cancelled order`."""
    sides = (
        [w for w in side if not w.has("we", "id") and w.text not in _AUXILIARY]
        for side in (verb.before(), verb.after())
    )
    return not verb.clause.has("not") and any(any_has(side[:1], "claim") for side in sides)


def _befell_the_cases(harm: Word) -> bool:
    """`They came crushed`, but not `the seal was broken`, `none was wet or crushed` or `a damage report`."""
    sentence = harm.sentence
    denied = harm.clause.has("not") or any_has(sentence[: sentence.index(harm)], "determiner")
    of_the_cases = sentence.has("them", "unit", "count", "product") and not harm.follows(1, "thing")
    return harm.has("other") and of_the_cases and not denied and not harm.step(1).has("claim", "report")


def _item(passage: Passage, around: Surroundings) -> str | Open:
    """If the backup names none, it is one of those invoiced."""
    item: str | Open = around.settled.get("item") or read_item(passage)
    if isinstance(item, str) and not around.item_answered:
        item = one_of("its text names another item too", item, *(word.value for word in passage.find("product")))
    if isinstance(item, Open) and not item.choices and len(around.lines) > 1:
        invoiced = tuple(line.item for line in around.lines if isinstance(line.item, str))
        return Open(item.why, invoiced) if len(invoiced) == len(around.lines) else item
    return item


def _sort_ids(passage: Passage, around: Surroundings) -> dict[str, list[str]]:
    """Marks as used the ids that are not correspondence, and returns them by the kind of record that they name."""
    named: dict[str, list[str]] = {"invoice": [], "promotions": [], "amendments": []}
    for word in passage.find("id"):
        kind = "deduction" if word.value == around.header["reference"] else _kind(prefix(word.value), around)
        if not kind and word.follows(1, "promotion") and not word.sentence.has("reference", "paper"):
            kind = "promotions"
        if kind and kind != "log":
            word.used = True
            named.get(kind, []).append(word.value)
    return named


def _kind(start: str, around: Surroundings) -> str | None:
    """The kind of record whose ids start so: on this file, or else as a rule."""
    if start == prefix(str(around.invoice.order)):
        return "order"
    for kind, sketches in reversed([*around.sketches.items()]):
        for sketch in sketches[:3]:
            if sketch.id.startswith(start) and sketch.id.isupper() and prefix(sketch.id) == start:
                return kind
    return USUAL_PREFIXES.get(start)
