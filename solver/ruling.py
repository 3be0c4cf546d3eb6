"""What the solver finds for a case, and the terms that it is read from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from grammar.display import plain
from grammar.facts import Type
from grammar.rules.syntax import ASK, DENIALS, NO_LETTER, Named, Row
from solver.judge import Judge, decoded
from solver.model import Model
from solver.proof import Obligation
from solver.prover import UNKNOWN
from solver.questions import Possible, Question
from solver.sentences import say, text_of
from solver.terms import Term
from solver.world import Place


@dataclass(slots=True)
class Ruling:
    """What the solver found. With no `row`, the case is undecided."""

    judge: Judge
    readings: dict[str, Any]
    flags: tuple[tuple[str, str], ...]
    row: Row | None = None
    rows: Sequence[int] = ()
    """Every row that could have decided. They all give the same outcome."""
    amount: int | None = None
    route: str = NO_LETTER
    required: Sequence[Place] = ()
    cited: Sequence[Place] = ()
    """The required records, and then those that the proof needs as well."""
    proofs: Sequence[Obligation] = ()
    """What a denial's citations met. An instance has none of its own."""
    questions: Sequence[Question] = ()
    possible: Sequence[Possible] = ()


class Course(NamedTuple):
    """A ruling without its figures. Cases that differ only in those share one."""

    readings: dict[str, None]
    """Those that the file settles."""
    figures: Sequence[tuple[str, int, Callable[[Any], Any] | None]]
    """Each reading that has a value: where that stands among the values, and how it is shown."""
    flags: Sequence[Named]
    row: Row | None = None
    rows: Sequence[int] = ()
    route: str = NO_LETTER
    required: Sequence[Place] = ()
    cited: Sequence[Place] = ()

    def ruling(self, judge: Judge, values: Sequence[Any]) -> Ruling:
        settled, figures, flags, row, rows, route, required, cited = self
        readings: dict[str, Any] = settled.copy()
        for name, at, shown in figures:
            readings[name] = shown(values[at]) if shown else values[at]
        raised = tuple([(flag.name, text_of(say(judge, flag.saying))) for flag in flags]) if flags else ()
        amount = values[0] if row and row.decision in DENIALS else None
        return Ruling(judge, readings, raised, row, rows, amount, route, required, cited)


class Summary:
    """All the terms of a ruling: first its `figures`, and then the `choices` that fix its course."""

    def __init__(self, model: Model) -> None:
        self.model = model
        readings = [model.shown(reading.value, reading.only_if) for reading in model.rules.readings.values()]
        self.figures: list[Term] = [model.amount, *(value for value, _ in readings)]
        self.choices: list[Term] = [
            *(model.row, model.verdict, model.route),
            *model.must_cite.values(),
            *model.rests_on.values(),
            *(model.holds(flag.only_if) for flag in model.rules.flags),
            *(has for _, has in readings),
        ]
        self.terms = [*self.figures, *self.choices]

    def course(self, judge: Judge, values: Sequence[Any]) -> Course:
        """`values` are those of `terms`. The course has a row only if they settle the outcome."""
        model, rules = self.model, self.model.rules
        choices = iter(values[len(self.figures) :])
        index, verdict, route = islice(choices, 3)
        required, supporting = (dict(zip(terms, choices, strict=False)) for terms in (model.must_cite, model.rests_on))
        flags = [flag for flag in rules.flags if next(choices) is True]
        course = Course({}, figures := [], flags)
        for at, (reading, has) in enumerate(zip(rules.readings.values(), choices, strict=True), 1):
            if has is not UNKNOWN and values[at] is not UNKNOWN:
                course.readings[reading.name] = None
                figures += (
                    [(reading.name, at, _shown(model.logic.sorts[reading.value]))] if has and reading.value else []
                )
        if UNKNOWN in (values[0], verdict, route, *required.values()) or rules.rows[verdict].decision == ASK:
            return course
        rows = judge.prover.possible(model.row, list(model.steps)) if index is UNKNOWN else [index]
        denials = [index for index in rows if index in model.denials]
        needed = {place: None for index in denials for place, _ in model.required(index) if required[place]}
        more = {place: None for i in denials for place, _ in model.supporting(i) if supporting[place] is not False}
        return course._replace(
            row=rules.rows[rows[0]], rows=rows, route=route, required=[*needed], cited=[*needed | more]
        )


def _shown(sort: object) -> Callable[[Any], Any] | None:
    if sort in (Type.DATE, Type.MONEY) and isinstance(sort, Type):
        return lru_cache(maxsize=256)(lambda value: plain(decoded(value, sort), sort))
    return None
