"""Derives a case's outcome. No denial leaves here unless its obligations are met."""

from functools import partial

from grammar.facts import Case
from grammar.rules.syntax import ASK
from solver import proof, questions
from solver.instances import Shapes
from solver.judge import Judge
from solver.model import Logic
from solver.questions import Question
from solver.ruling import Ruling, Summary


def decide(logic: Logic, case: Case, shapes: Shapes | None = None) -> Ruling:
    """With `shapes`, a case may be an instance of what Z3 proved for its shape. Any other gets a proof of its own."""
    if shapes and (ruling := shapes.rule(case)):
        return ruling if ruling.row else _undecided(ruling)
    judge = Judge(logic, case)
    summary = Summary(judge.model)
    values = judge.verbatim.settled(summary.terms)
    ruling = summary.course(judge, values).ruling(judge, values)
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
    verdicts = _verdicts(judge)
    if len(verdicts) == 1 and model.rules.rows[verdicts[0]].decision == ASK:
        ruling.questions, doubted = questions.asked_by(judge, verdicts[0])
        judge = Judge(model.logic, questions.doubting(judge.case, doubted))
        verdicts = _verdicts(judge)
    else:
        ruling.questions = questions.ask(judge, model.outcome, varies=len(verdicts) > 1)
    ruling.possible = partial(questions.possible, judge, verdicts)
    ruling.questions = ruling.questions or [_referral(judge.case, "The solver could not settle this case.")]
    return ruling


def _verdicts(judge: Judge) -> list[int]:
    model = judge.model
    return judge.prover.possible(model.verdict, sorted({model.logic.verdicts[index] for index in model.steps}))


def _unproved(ruling: Ruling, obligation: proof.Obligation) -> Ruling:
    judge = ruling.judge
    why = f"A denial is due, but it is not proved that {obligation.meaning}."
    ruling.questions = questions.ask(judge, obligation.query) if obligation.prover is judge.verbatim else []
    ruling.questions = ruling.questions or [_referral(judge.case, why)]
    ruling.possible = partial(questions.possible, judge, _verdicts(judge))
    return ruling


def _referral(case: Case, why: str) -> Question:
    return Question("deduction", "deduction", case.deduction.source, f"{why} A person must decide it.")
