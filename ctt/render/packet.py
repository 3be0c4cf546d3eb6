"""The printable pages that go with a denial or a hold."""

from collections.abc import Iterator
from datetime import date

from ctt.letters.reading import passage_of
from ctt.render.pages import templates
from ctt.results.decision import Decision
from ctt.results.explanation import explanation_of
from grammar.display import spelled
from grammar.facts import PART_OF, SCHEMA, Case, Open, Record, Type
from grammar.rules.syntax import HOLD
from solver.explain.forcing import barred
from solver.explain.glossary import glossary
from solver.prove.ruling import Ruling

SHOWN = {
    "invoice": "dated order order_date",
    "lines": "item cases price off_rate off_promotion",
    "deliveries": "invoice shipped delivered cases short",
    "promotions": "confirmed start end rate",
    "amendments": "promotion signed rate start end",
    "notices": "item price effective announced",
    "log": "dated kind reference",
    "backup": "received",
}
"""The facts of each record that the customer holds too."""


def pages(ruling: Ruling, decision: Decision, body: str | None = None) -> dict[str, str]:
    case, rules = ruling.judge.case, ruling.judge.model.rules
    shared = {"case": case, "decision": decision, "desk": rules.desk[0] if rules.desk else ""}
    if decision.decision == HOLD:
        return {"wanted": templates.get_template("wanted.html").render(shared, citations=case.citations)}
    if decision.amount is None:
        return {}
    cited, banned = decision.evidence, {ruling.judge.id(place) for place in barred(ruling.judge)}
    if body is not None:
        cited = tuple(word.value for word in passage_of(body, case, rules).find("id") if word.value not in banned)
    records = [
        (record, list(_texts(case, kind, record)))
        for kind, _, record in case.records()
        if record.id in cited and kind in SHOWN
    ]
    shared |= {"body": body or decision.letter_body, "records": records}
    reviewer = templates.get_template("reviewer.html")
    found = {
        "reviewer": reviewer.render(shared, explanation=explanation_of(ruling, decision), timeline=timeline(ruling))
    }
    return found | ({"customer": templates.get_template("customer.html").render(shared)} if shared["body"] else {})


def _texts(case: Case, kind: str, record: Record) -> Iterator[str]:
    """A record as its case file has it. A row of a table holds the desk's own columns too, so it gives only these."""
    lines = case.lines if kind == PART_OF["lines"] else ()
    if not record.source.sheet:
        sources = {record.source, *record.sources.values(), *(line.source for line in lines)}
        yield from (source.text for source in sorted(sources))
        return
    yield from _facts(kind, record)
    yield from (", ".join(filter(None, [line.name, *_facts("lines", line)])) for line in lines)


def _facts(kind: str, record: Record) -> Iterator[str]:
    for field in SHOWN.get(kind, "").split():
        column, value = SCHEMA[kind][field], record.fact(field)
        if value is not None and not isinstance(value, Open):
            yield f"{column.words.capitalize()}: {spelled(value, column.type)}"
    if record.prose and kind in ("deliveries", "backup"):
        yield record.prose


def timeline(ruling: Ruling) -> list[tuple[date, str]]:
    """The dates that the clauses in play speak of, in order."""
    model = ruling.judge.model
    clauses = {step.row.clause for index, step in model.steps.items() if not ruling.rows or index <= max(ruling.rows)}
    meant = (meant for clause in sorted(clauses) for meant in glossary(ruling.judge, clause))
    return sorted({(m.value, m.term.names[0]) for m in meant if m.type is Type.DATE and isinstance(m.value, date)})
