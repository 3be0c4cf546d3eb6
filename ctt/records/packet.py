"""The printable pages that go with a denial from declared tables."""

from ctt.records.drafting import reference_of
from ctt.records.explaining import explanation_of
from ctt.render.pages import templates
from ctt.results.decision import Decision
from grammar.records.rows import Row, in_words
from solver.records.ruling import Ruling


def pages(ruling: Ruling, decision: Decision, body: str | None = None) -> dict[str, str]:
    """The customer's page holds the letter, and the schedule with only the fields that the rules read."""
    if decision.decision is None or decision.amount is None and decision.hold_reason == "none":
        return {}
    model, body = ruling.head.scope.ledger.model, body or decision.letter_body
    page = templates.get_template("lines.html")
    shared = {"decision": decision, "body": body, "desk": "".join(model.rules.desk[:1])}
    review = page.render(shared, explanation=explanation_of(ruling, decision))
    if decision.amount is None or not body:
        return {"wanted" if decision.amount is None else "reviewer": review}
    sources = [source for step in ruling.denied for _, source in step.evidence.scheduled]
    read = {(v.origin.kind, v.origin.field) for source in sources for v in model.behind(source.terms)}
    schedule: dict[str, list[str]] = {}
    for row in dict.fromkeys(row for step in ruling.denied for row in step.evidence.schedule()):
        schedule.setdefault(row.table.noun, []).append(_shown(row, read))
    return {
        "reviewer": review,
        "customer": page.render(shared, reference=reference_of(ruling.head.scope), schedule=schedule),
    }


def _shown(row: Row, read: set[tuple[str, str]]) -> str:
    table = row.table
    names = [name for name in table.fields if name in (table.id, table.part_of) or (table.name, name) in read]
    return ", ".join(
        f"{table.fields[n].words} {in_words(row[n], table.fields[n].type)}" for n in names if row[n] is not None
    )
