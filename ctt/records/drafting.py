"""Assembles one denial letter for all the lines of a deduction."""

from collections.abc import Sequence
from typing import Any

from ctt.letters.drafting import Drafted, fitted, is_grounds
from ctt.results.decision import Decision
from grammar.display import listed, money
from grammar.rules.syntax import HOLD, Expr
from solver.explain.sentences import Said, text_of
from solver.prove.prover import UNKNOWN
from solver.records.ruling import Ruling, Step
from solver.records.scope import Scope
from solver.records.sentences import decided, say

SCHEDULE = "the attached schedule"


def line_number(step: Step) -> int:
    lines = step.scope.ledger.model.rules.lines
    assert lines
    return int(step.scope.row[str(lines.number.value)])


def reference_of(scope: Scope) -> Any:
    """What the customer knows the deduction by."""
    deduction = scope.owner(scope.ledger.model.deduction).row
    return deduction["reference" if "reference" in deduction.table.fields else "case"]


def cited_in(steps: Sequence[Step]) -> list[str]:
    """Each record with its noun, and then the schedule if there is one."""
    tables = {name: table for step in steps for name, table in step.scope.ledger.model.rules.tables.items()}
    named = {f"{tables[table].noun} {id}": None for step in steps for table, id in step.evidence.named}
    return [*named, *[SCHEDULE] * any(step.evidence.scheduled for step in steps)]


def outcome_of(ruling: Ruling, decision: Decision) -> dict[str, Any]:
    return {
        "decision": decision.decision,
        "clause": decision.clause,
        "reason": decision.hold_reason,
        "route": decision.send_route,
        "amount": ruling.requested,
        "allowed": ruling.deduction["amount"] - ruling.requested if isinstance(ruling.deduction["amount"], int) else 0,
        "repaid": decision.repaid or 0,
        "outstanding": decision.outstanding or 0,
        "evidence": listed(cited_in(ruling.denied)),
    }


def grounds(ruling: Ruling) -> list[Said]:
    """One passage for each denied line, or for the line that is held. Otherwise the deciding row's own sentences."""
    if ruling.decision == HOLD and ruling.lines:
        held = next(step for step in ruling.lines if step.result.stop)
        return [Said(f"Line {line_number(held)}: {text_of(_saying(held)) or 'A record is missing.'}")]
    if not ruling.requested:
        return [] if ruling.lines or ruling.head.cascade.rows[ruling.head.rows()[0]].amount else _saying(ruling.head)
    if not ruling.head.scope.ledger.model.line:
        return _saying(ruling.head) + _drawn(ruling.head)
    return [Said(_passage(step, step is ruling.head)) for step in ruling.denied]


def _passage(step: Step, is_whole: bool) -> str:
    result, cited = step.result, listed(cited_in([step]))
    lead = "We request" if is_whole else f"On line {line_number(step)}, we request"
    sentences = [Said(f"{lead} {money(result.requested)} under {result.clause}."), *_saying(step), *_drawn(step)]
    return text_of([*sentences, *[Said(f"Please see {cited}.")] * bool(cited)])


def _saying(step: Step) -> list[Said]:
    """Where several rows could have decided, none of their sentences is certain."""
    result, claimed = step.result, step.scope.row["amount"]
    if result.row is UNKNOWN:
        return []
    outcome = {"decision": result.decision, "clause": result.clause, "amount": result.requested, "repaid": 0}
    outcome |= {"allowed": claimed - result.requested if isinstance(claimed, int) else 0, "outstanding": 0}
    return say(decided(step.scope, outcome), step.cascade.rows[result.row].saying)


def _drawn(step: Step) -> list[Said]:
    model, balance = step.scope.ledger.model, step.result.balance
    drawn = step.scope.found(model.encoder.drawn[balance]).value if isinstance(balance, str) and balance else 0
    return [Said(f"Earlier claims were already allowed {money(drawn)}.")] if isinstance(drawn, int) and drawn else []


def draft(scope: Scope, grounds: list[Said], decision: Decision) -> Drafted:
    """`scope` has the outcome in hand."""
    rules, reference = scope.ledger.model.rules, reference_of(scope)
    if decision.outstanding is None:
        return Drafted(None, "How much has been repaid is not known.")
    if not isinstance(reference, str):
        return Drafted(None, "The letter must quote the customer's reference, which was not read.")
    asked = (part.value for sentence in rules.letter for part in sentence.parts if isinstance(part, Expr))
    if decision.repaid and "outstanding" not in asked:
        return Drafted(
            None, f"{money(decision.repaid)} has been repaid, and the rule file's letter asks for the whole amount."
        )
    sentences = [said for each in rules.letter for said in (grounds if is_grounds(each) else say(scope, (each,)))]
    needed = [reference, money(decision.outstanding), decision.clause, *decision.evidence]
    return fitted(sentences, rules.budget, needed + [SCHEDULE] * decision.has_schedule)
