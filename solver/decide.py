"""Derives a case's outcome. No denial leaves here unless its obligations are met."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from grammar.display import plain
from grammar.facts import Case, Type
from grammar.rules.syntax import ASK, DENIALS, NO_LETTER, Row
from solver import proof, questions
from solver.judge import Instance, Judge, NeedsZ3, decoded
from solver.model import Logic, Model
from solver.prover import UNKNOWN
from solver.questions import Possible, Question
from solver.sentences import say, text_of
from solver.shapes import General, Shapes
from solver.terms import Term, and_
from solver.world import Place


@dataclass(slots=True)
class Ruling:
    """What the solver found. With no `row`, the case is undecided."""

    judge: Judge
    readings: dict[str, Any]
    flags: list[tuple[str, str]]
    row: Row | None = None
    rows: Sequence[int] = ()
    """Every row that could have decided. They all give the same outcome."""
    amount: int | None = None
    route: str = NO_LETTER
    required: Sequence[Place] = ()
    cited: Sequence[Place] = ()
    """The required records, and then those that the proof needs as well."""
    questions: list[Question] = field(default_factory=list)
    possible: list[Possible] = field(default_factory=list)


def decide(logic: Logic, case: Case, shapes: Shapes | None = None) -> Ruling:
    """With `shapes`, a fully read case is an instance of what Z3 proved for its shape. Any other goes to Z3."""
    if shapes and (general := shapes.covering(case)):
        try:
            return _instance(general, case)
        except NeedsZ3:
            pass
    return _proved(Judge(logic, case))


def _instance(general: General, case: Case) -> Ruling:
    model = general.model
    judge = Instance(model, case)
    values = judge.values(model.bundle("instance", lambda: (general.tied, model.row, *model.outcome[1:])))
    tied, index, amount, route = values[:4]
    if tied is not False or UNKNOWN in values or not general.holds(index) or model.rules.rows[index].decision == ASK:
        raise NeedsZ3
    ruling = _decided(Ruling(judge, {}, []), [index], amount, route)
    # The outcome is proved. From here on, an open value only keeps a reading or a sentence out.
    judge.may_ask_z3 = True
    return _annotated(ruling, judge.values(model.bundle("extras", lambda: _extras(model))))


def _proved(judge: Judge) -> Ruling:
    model = judge.model
    values = judge.values(model.bundle("whole", lambda: (model.row, *model.outcome, *_extras(model))))
    extras = 1 + len(model.outcome)
    index, verdict, amount, route = values[:4]
    ruling = _annotated(Ruling(judge, {}, []), values[extras:])
    if UNKNOWN in values[1:extras] or model.rules.rows[verdict].decision == ASK:
        return _undecided(ruling)
    rows = judge.prover.possible(model.row, list(model.steps)) if index is UNKNOWN else [index]
    _decided(ruling, rows, amount, route)
    if ruling.amount is not None:
        for obligation in proof.citations(judge, rows, amount, ruling.cited):
            if not obligation.met:
                return _unproved(_annotated(Ruling(judge, {}, []), values[extras:]), obligation)
    return ruling


def _extras(model: Model) -> Iterator[Term]:
    for flag in model.rules.flags:
        yield model.holds(flag.only_if)
    for reading in model.rules.readings.values():
        applies = model.holds(reading.only_if)
        value, has = (False, False) if applies is False else model.meaning(reading.value)[:2]
        yield from (and_(applies, has), value)


def _annotated(ruling: Ruling, extras: Sequence[Any]) -> Ruling:
    judge = ruling.judge
    rules, sorts = judge.model.rules, judge.model.logic.sorts
    values = iter(extras)
    flags = [(flag.name, text_of(say(judge, flag.saying))) for flag in rules.flags if next(values) is True]
    readings: dict[str, Any] = {}
    for reading, has, value in zip(rules.readings.values(), values, values, strict=True):
        if has is False:
            readings[reading.name] = None
        elif has is True and value is not UNKNOWN and reading.value:
            sort = sorts[reading.value]
            readings[reading.name] = plain(decoded(value, sort), sort) if isinstance(sort, Type) else value
    ruling.readings, ruling.flags = readings, flags
    return ruling


def _decided(ruling: Ruling, rows: Sequence[int], amount: int, route: str) -> Ruling:
    model = ruling.judge.model
    ruling.rows, ruling.row, ruling.route = rows, model.rules.rows[rows[0]], route
    if ruling.row.decision in DENIALS:
        ruling.amount = amount
        required: dict[Place, None] = {}
        supporting: dict[Place, None] = {}
        for index in rows:
            for found, cited in zip((required, supporting), model.cited(index), strict=True):
                taken = ruling.judge.values(cited.conditions)
                found.update((place, None) for place, it in zip(cited.places, taken, strict=True) if it is not False)
        ruling.required, ruling.cited = list(required), list(required | supporting)
    return ruling


def _undecided(ruling: Ruling) -> Ruling:
    judge, model = ruling.judge, ruling.judge.model
    verdicts = _verdicts(judge)
    ruling.questions = questions.ask(judge, model.outcome)
    if len(verdicts) == 1 and model.rules.rows[verdicts[0]].decision == ASK:
        ruling.questions, doubted = questions.asked_by(judge, verdicts[0])
        judge = Judge(model.logic, questions.doubting(judge.case, doubted))
        verdicts = _verdicts(judge)
    ruling.possible = questions.possible(judge, verdicts)
    ruling.questions = ruling.questions or [_referral(judge.case, "The solver could not settle this case.")]
    return ruling


def _verdicts(judge: Judge) -> list[int]:
    model = judge.model
    return judge.prover.possible(model.verdict, sorted({model.logic.verdicts[index] for index in model.steps}))


def _unproved(ruling: Ruling, obligation: proof.Obligation) -> Ruling:
    judge = ruling.judge
    why = f"A denial is due, but it is not proved that {obligation.meaning}."
    ruling.questions = questions.ask(judge, obligation.query) if obligation.prover is judge.prover else []
    ruling.questions = ruling.questions or [_referral(judge.case, why)]
    ruling.possible = questions.possible(judge, _verdicts(judge))
    return ruling


def _referral(case: Case, why: str) -> Question:
    return Question("deduction", "deduction", case.deduction.source, f"{why} A person must decide it.")
