"""Proves two policies equivalent, or finds an example of each way in which they differ."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from grammar.facts import LISTS
from grammar.rules.syntax import ASK, NONE, Row
from solver.encode.model import Logic, Model
from solver.encode.terms import Term, Variable, and_, blurred, differ, eq, not_, or_, substitute
from solver.encode.world import Shape, World
from solver.explain.forcing import barred
from solver.prove.decide import decide
from solver.prove.prover import Prover, surveying
from solver.theorems.examples import Cases
from solver.theorems.survey import OTHER_TYPE, read_example, satisfiable, written


class Difference(NamedTuple):
    what: str
    text: str | None
    """A case file that shows it. None if it could be neither ruled out nor shown."""


def differences(first: Logic, second: Logic, bound: int) -> Iterator[Difference]:
    """Each way is sought among small cases first. Ways that none of them shows are then ruled out at `bound`."""
    shown: set[str] = set()
    unsettled: dict[str, None] = {}
    types = dict.fromkeys([*first.rules.types, *second.rules.types, OTHER_TYPE])
    with surveying():
        for size, type in product(sorted({1, 2, bound}), types):
            pair = _Pair(first, second, Shape(type, (size,) * len(LISTS), True))
            for what, query in pair.ways(shown):
                if text := pair.example(query):
                    shown.add(what)
                    yield Difference(what, text)
                else:
                    unsettled[what] = None
    yield from (Difference(what, None) for what in unsettled if what not in shown)


def _name(row: Row) -> str:
    named = " ".join(word for word in (row.decision, row.clause, row.reason) if word != NONE)
    return "a question" if row.decision == ASK else named


def _named(model: Model) -> Term:
    return model.by_row(lambda index: _name(model.rules.rows[index]))


class _Pair:
    """Two policies over the same cases. Inputs are the same if their labels are."""

    def __init__(self, first: Logic, second: Logic, shape: Shape) -> None:
        self.models = Model(first, shape), Model(second, shape)
        labels = {(item.label.lower(), item.type): name for name, item in first.rules.inputs.items()}
        self._names = {
            name: labels.get((item.label.lower(), item.type), f"{name}~2") for name, item in second.rules.inputs.items()
        }
        inputs = {self._names[name]: item for name, item in second.rules.inputs.items()} | first.rules.inputs
        columns = {self._names[name]: column for name, column in second.schema["terms"].items()} | first.schema["terms"]
        self.cases = Cases(World(first.schema | {"terms": columns}, shape), inputs)

    def _shared(self, terms: list[Term], side: int) -> list[Term]:
        """A tie goes to the first record on both sides, since every order of records is covered."""

        def shared(variable: Variable) -> Term:
            role, kind, _, field = variable.origin
            if role == "value" and kind == "terms" and side:
                return self.cases.world.at(("terms", 0)).read(self._names[field])[0]
            return -1 if role == "pick" else variable

        return substitute(terms, shared)

    def ways(self, shown: set[str]) -> Iterator[tuple[str, Term]]:
        """The ways that are not ruled out, each with the query that finds it."""
        places, sides = self.models[0].places, []
        for side, model in enumerate(self.models):
            name = _named(model)
            cites = [model.must_cite.get(place, False) for place in places]
            sides.append(self._shared([name, model.amount, model.route, *cites, *map(model.forbidden, places)], side))
        one, other = sides
        names = [list(dict.fromkeys(_name(step.row) for step in model.steps.values())) for model in self.models]
        parts = {
            "amount": slice(1, 2),
            "route": slice(2, 3),
            "records required": slice(3, 3 + len(places)),
            "records forbidden": slice(3 + len(places), None),
        }
        same = {part: not_(differ(one[where], other[where])) for part, where in parts.items()}
        ways = {f"{a} becomes {b}": and_(eq(one[0], a), eq(other[0], b)) for a in names[0] for b in names[1] if a != b}
        denials = {_name(self.models[0].rules.rows[index]) for index in self.models[0].denials}
        for name in (name for name in names[0] if name in names[1] and name in denials):
            for part in parts:
                cause = same["amount"] if part == "route" else True
                ways[f"{name} differs in its {part}"] = and_(
                    eq(one[0], name), eq(other[0], name), cause, not_(same[part])
                )
        ways = {what: query for what, query in ways.items() if what not in shown}
        prover = Prover(self.cases.domain)
        if prover.check(blurred(or_(*ways.values()))).status != "unsat":
            yield from ((what, query) for what, query in ways.items() if satisfiable(self.cases, query) != "unsat")

    def example(self, query: Term) -> str | None:
        def replays(text: str) -> bool:
            one, other = (_outcome(model.logic, text) for model in self.models)
            return one != other

        return written(self.cases, query, self.models, replays)


def _outcome(logic: Logic, text: str) -> object:
    ruling = decide(logic, read_example(text, logic.rules))
    banned = set(barred(ruling.judge)) if ruling.amount is not None else None
    if ruling.row is None:
        return set(ruling.possible())
    return _name(ruling.row), ruling.amount, ruling.route, set(ruling.required), banned
