"""Turns a ruling on declared tables into a decision as users receive it."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from ctt.policy import Policy
from ctt.records import drafting
from ctt.results.decision import Decision, Line
from grammar.display import plain
from grammar.facts import Answer, Type
from grammar.records.rows import Row, shown
from grammar.rules.syntax import DENIALS, HOLD, Expr
from solver.encode.terms import first_of
from solver.explain.sentences import text_of
from solver.prove.prover import UNKNOWN
from solver.prove.questions import Question
from solver.records import proof
from solver.records.bans import barred
from solver.records.questions import questions_of, questions_on, referral
from solver.records.ruling import Ruling, Step, cite
from solver.records.scope import Doubt, Found, Scope
from solver.records.sentences import decided, say


def decision_of(
    ruling: Ruling, policy: Policy, by_z3: bool = False, letter: bool = True, possible: bool = True
) -> Decision:
    """With `by_z3`, no denial leaves here unless Z3 has proved each of its lines from the records cited."""
    deduction, scope, records = ruling.deduction, ruling.head.scope, ruling.head.scope.ledger.records
    customer = deduction["customer"]
    decision = Decision(
        number_of(deduction), records.file, policy.name, policy.hash, "undecided", _readings(scope),
        set_aside=records.set_aside, customer=customer if isinstance(customer, str) else "", lines=(),
    )  # fmt: skip
    questions = _settle(ruling, decision, by_z3) if ruling.decision else questions_of(ruling)
    if questions:
        decision.questions = tuple(questions)
        decision.possible = tuple(proof.possible(ruling)) if possible and ruling.causes else ()
    repaid = _value(scope, policy.rules.repaid) if policy.rules.repaid else 0
    decision.repaid = None if type(repaid) is Doubt else repaid
    if type(repaid) is Doubt and decision.amount is not None:
        decision.questions = tuple(questions_on(repaid.causes))
    if decision.decision:
        _word(ruling, decision, letter)
    decision.answers = tuple(dict.fromkeys(_answers(ruling))) if records.answered else ()
    return decision


def number_of(deduction: Row) -> str:
    return deduction.id or f"{deduction.sheet} row {deduction.line}"


def _settle(ruling: Ruling, decision: Decision, by_z3: bool) -> list[Question]:
    """Fills in the decision, or gives what must be asked although its amount is settled."""
    denied, model = ruling.denied, ruling.head.scope.ledger.model
    for step in denied:
        if causes := cite(step):
            return questions_on(causes)
        if why := next((why for name in step.evidence.named for why in barred(ruling.head.scope, name)), ""):
            return [referral(ruling.deduction, f"A denial is due, but it rests on a record that is barred. {why}")]
        if by_z3 and not (obligation := proof.sufficient(step, "")).met:
            return [referral(ruling.deduction, f"A denial is due, but it is not proved that {obligation.meaning}.")]
    if denied:
        routes = model.bundle(
            "route", lambda: [first_of([(model.holds(r.only_if), r.name) for r in model.rules.routes], "")]
        )
        scope = decided(
            ruling.head.scope, {"decision": ruling.decision, "clause": ruling.clause, "amount": ruling.requested}
        )
        if (route := scope.settled(routes)[0]) is UNKNOWN:
            return questions_on(scope.deciding(routes.terms))
        decision.send_route, decision.amount = route, ruling.requested
        decision.evidence = tuple(dict.fromkeys(id for step in denied for id in step.evidence.ids))
        decision.has_schedule = any(step.evidence.scheduled for step in denied)
    decision.status, decision.decision = "decided", ruling.decision
    decision.clause, decision.hold_reason = ruling.clause, ruling.reason
    if ruling.decision != HOLD:
        decision.lines = tuple(
            Line(drafting.line_number(step), step.result.clause, step.result.requested, step.evidence.ids)
            for step in ruling.lines
        )
    return []


def _word(ruling: Ruling, decision: Decision, letter: bool) -> None:
    model = ruling.head.scope.ledger.model
    grounds = drafting.grounds(ruling)
    decision.reason = text_of(grounds)
    if not (model.rules.flags or decision.decision in DENIALS):
        return
    scope = decided(ruling.head.scope, drafting.outcome_of(ruling, decision))
    for flag in model.rules.flags:
        if flag.only_if and _value(scope, flag.only_if) is True:
            decision.flags += ((flag.name, text_of(say(scope, flag.saying))),)
    if letter and decision.outstanding != 0 and decision.amount is not None:
        decision.letter_body, withheld = drafting.draft(scope, grounds, decision)
        decision.flags += (("LETTER-WITHHELD", withheld),) if withheld else ()


def _value(scope: Scope, expr: Expr, only_if: Expr | None = None) -> Any:
    """None if there is none, and a `Doubt` if it is open."""
    model = scope.ledger.model
    value, has = scope.attempt(model.bundle((expr, only_if), lambda: model.shown(expr, only_if)))
    return value if has is True else has or None


def _readings(scope: Scope) -> dict[str, Any]:
    model, readings = scope.ledger.model, {}
    for name, reading in model.rules.readings.items():
        assert reading.value
        value, sort = _value(scope, reading.value, reading.only_if), model.sorts[reading.value]
        if type(value) is not Doubt:
            kind = sort if isinstance(sort, Type) else Type.TEXT
            readings[name] = plain(shown(value, kind), kind)
    return readings


def deadline(ruling: Ruling) -> date | None:
    scope = ruling.head.scope
    day = _value(scope, expr) if (expr := scope.ledger.model.rules.deadline) else None
    return shown(day, Type.DATE) if isinstance(day, int) else None


def rows_consulted(ruling: Ruling) -> Iterator[Row]:
    steps: list[Step] = [ruling.head, *ruling.lines]
    yield ruling.deduction
    yield from ruling.head.scope.ledger.lines_of(ruling.deduction) if ruling.head.scope.ledger.model.line else ()
    for found in (found for step in steps for found in [*step.scope.values()] if isinstance(found, Found)):
        yield from (*found.rows[:1000], *found.doubtful)


def _answers(ruling: Ruling) -> Iterator[Answer]:
    answered = ruling.head.scope.ledger.records.answered
    return (answer for row in rows_consulted(ruling) for answer in answered.get(row, ()))
