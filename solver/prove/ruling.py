"""What the solver finds for a case, and the terms that it is read from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any

from grammar.display import plain
from grammar.facts import Type
from grammar.rules.syntax import ASK, DENIALS, NO_LETTER, Named, Row
from solver.encode.model import Model
from solver.encode.terms import Term, sort_of
from solver.encode.world import Place
from solver.explain.sentences import say, text_of
from solver.prove.judge import Judge, decoded
from solver.prove.proof import Obligation
from solver.prove.prover import UNKNOWN, Prover
from solver.prove.questions import Possible, Question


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
    asks: int | None = None
    """The row that asks a person, if the file comes to one."""
    proofs: Sequence[Obligation] = ()
    """What a denial's citations met. An instance has none of its own."""
    questions: Sequence[Question] = ()
    possible: Callable[[], Sequence[Possible]] = tuple
    """Finds the outcomes still possible, which takes many queries."""


@dataclass(slots=True)
class Branch:
    """A ruling without its figures. Cases that differ only in those share one."""

    flags: Sequence[Named]
    readings: dict[str, Any] = field(default_factory=dict)
    """Those that the file settles, with each yes or no filled in."""
    figures: list[tuple[str, int, Callable[[Any], Any] | None]] = field(default_factory=list)
    """Each other reading that has a value: where that stands among the values, and how it is shown."""
    row: Row | None = None
    rows: Sequence[int] = ()
    denies: bool = False
    route: str = NO_LETTER
    required: Sequence[Place] = ()
    cited: Sequence[Place] = ()
    asks: int | None = None

    def ruling(self, judge: Judge, values: Sequence[Any]) -> Ruling:
        readings = self.readings.copy()
        for name, at, shown in self.figures:
            readings[name] = shown(values[at]) if shown else values[at]
        flags = _raised(judge, self.flags) if self.flags else ()
        amount = values[0] if self.denies else None
        return Ruling(
            judge, readings, flags, self.row, self.rows, amount, self.route, self.required, self.cited, self.asks
        )


def _raised(judge: Judge, flags: Sequence[Named]) -> tuple[tuple[str, str], ...]:
    return tuple((flag.name, text_of(say(judge, flag.saying))) for flag in flags)


class Summary:
    """All the terms of a ruling: first its `figures`, and then the `choices` that fix its branch."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.figures: list[Term] = [model.amount]
        self.choices: list[Term] = [model.row, model.route, *model.must_cite.values(), *model.rests_on.values()]
        outcome = len(self.choices)
        self.choices += [model.holds(flag.only_if) for flag in model.rules.flags]
        self._places: list[int] = []
        """Where each reading's value stands among the figures. One that is a choice has 0."""
        for reading in model.rules.readings.values():
            value, has = model.shown(reading.value, reading.only_if)
            is_figure = sort_of(value) != "Bool"
            self._places.append(len(self.figures) * is_figure)
            self.figures += [value] * is_figure
            self.choices += [has, is_figure or value]
        self.terms = [*self.figures, *self.choices, model.verdict]
        self._remarks = [*range(1, len(self.figures)), *range(len(self.figures) + outcome, len(self.terms) - 1)]
        """Where the readings and flags stand among the terms."""

    def settled(self, prover: Prover) -> list[Any]:
        """The values of `terms`. A case that is plainly undecided needs only its readings and flags."""
        if not prover.varies([self.model.verdict, self.model.amount]):
            return prover.settled(self.terms)
        found = dict(zip(self._remarks, prover.settled([self.terms[at] for at in self._remarks]), strict=True))
        return [found.get(at, UNKNOWN) for at in range(len(self.terms))]

    def branch(self, judge: Judge, values: Sequence[Any]) -> Branch:
        """`values` are those of `terms`. The branch has a row only if they settle the outcome."""
        model, rules = self.model, self.model.rules
        choices, amount, verdict = iter(values[len(self.figures) :]), values[0], values[-1]
        index, route = islice(choices, 2)
        required, supporting = (dict(zip(terms, choices, strict=False)) for terms in (model.must_cite, model.rests_on))
        branch = Branch([flag for flag in rules.flags if next(choices) is True])
        for reading, at in zip(rules.readings.values(), self._places, strict=True):
            has, truth = islice(choices, 2)
            if UNKNOWN not in (has, values[at] if at else truth):
                branch.readings[reading.name] = truth if has and not at else None
                if has and at and reading.value:
                    branch.figures.append((reading.name, at, _SHOWN.get(model.logic.sorts[reading.value])))
        if verdict is not UNKNOWN and rules.rows[verdict].decision == ASK:
            branch.asks = verdict
        if UNKNOWN in (amount, verdict, route, *required.values()) or branch.asks is not None:
            return branch
        branch.rows = judge.prover.possible(model.row, list(model.steps)) if index is UNKNOWN else [index]
        branch.row, branch.route = rules.rows[branch.rows[0]], route
        branch.denies = branch.row.decision in DENIALS
        if branch.denies:
            needed = {place: None for row in branch.rows for place, _ in model.required(row) if required[place]}
            used = (place for row in branch.rows for place, _ in model.supporting(row))
            branch.required = [*needed]
            branch.cited = [*needed | {place: None for place in used if supporting[place] is not False}]
        return branch


def _showing(type: Type) -> Callable[[Any], Any]:
    return lru_cache(maxsize=4096)(lambda value: plain(decoded(value, type), type))


_SHOWN: dict[object, Callable[[Any], Any]] = {type: _showing(type) for type in (Type.DATE, Type.MONEY)}
