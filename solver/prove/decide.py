"""Derives a case's outcome. No denial leaves here unless its obligations are met."""

from functools import partial

from grammar.facts import Case
from solver.batch.instances import Shapes
from solver.encode.model import Logic, Model
from solver.prove import proof, questions
from solver.prove.judge import Judge
from solver.prove.questions import Question
from solver.prove.ruling import Ruling, Summary


def decide(logic: Logic, case: Case, shapes: Shapes | None = None) -> Ruling:
    """With `shapes`, a case may be an instance of what Z3 proved for its shape. Any other gets a proof of its own."""
    if shapes and (ruling := shapes.rule(case)):
        return ruling if ruling.row else _undecided(ruling)
    judge = Judge(logic, case)
    summary = Summary(judge.model)
    values = summary.settled(judge.verbatim)
    ruling = summary.branch(judge, values).ruling(judge, values)
    if not ruling.row:
        return _undecided(ruling)
    if ruling.amount is not None:
        ruling.proofs = list(proof.citations(judge, ruling.rows, ruling.amount, ruling.cited))
        for obligation in ruling.proofs:
            if not obligation.met:
                return _unproved(Ruling(judge, ruling.readings, ruling.flags), obligation)
    return ruling


def _undecided(ruling: Ruling) -> Ruling:
    judge, model = ruling.judge, ruling.judge.model
    asks = _on_an_unknown_type(model) if ruling.asks is None else ruling.asks
    if asks is None:
        found = questions.ask(judge, model.outcome, varies=True)
        # Which other facts matter depends on the type.
        ruling.questions = [each for each in found if each.id == "deduction.type"] or found
    else:
        ruling.questions, doubted = questions.asked_by(judge, asks)
        judge = Judge(model.logic, questions.doubting(judge.case, doubted))
    ruling.possible = partial(questions.possible, judge)
    ruling.questions = ruling.questions or [_referral(judge.case, "The solver could not settle this case.")]
    return ruling


def _on_an_unknown_type(model: Model) -> int | None:
    """The row that asks about a type which the terms do not cover."""
    rows = ((index, step) for index, step in model.steps.items() if step.when.value is True)
    return next((index for index, step in rows if any(expr.value == "type" for expr in step.row.about)), None)


def _unproved(ruling: Ruling, obligation: proof.Obligation) -> Ruling:
    judge = ruling.judge
    why = f"A denial is due, but it is not proved that {obligation.meaning}."
    ruling.questions = questions.ask(judge, obligation.query) if obligation.prover is judge.verbatim else []
    ruling.questions = ruling.questions or [_referral(judge.case, why)]
    ruling.possible = partial(questions.possible, judge)
    return ruling


def _referral(case: Case, why: str) -> Question:
    return Question("deduction", "deduction", case.deduction.source, f"{why} A person must decide it.")
