"""Proves two rule files with declared records equivalent, or finds values on which they differ."""

from collections.abc import Iterator, Sequence
from itertools import product

from grammar.facts import Type
from grammar.rules.syntax import ALLOW, ASK, BY_LINE, NO_LETTER, NONE, Row
from solver.encode.terms import Term, Variable, and_, differ, eq, first_of, lt, not_, or_, substitute
from solver.prove.prover import Premise, surveying
from solver.records.cascade import Cascade
from solver.records.model import Model
from solver.records.theorems import example, satisfiable, type_of
from solver.theorems.difference import Difference


class _Pair:
    """Two rule files share a variable if they make the same search for it."""

    def __init__(self, first: Model, second: Model) -> None:
        self.models = first, second
        self._shared: dict[tuple[str, str, str], Variable] = {}
        self._owners: dict[str, tuple[Model, Variable]] = {}

    def common(self, model: Model, terms: Sequence[Term]) -> list[Term]:
        def shared(variable: Variable) -> Term:
            if variable.origin.role == "unseen":
                return variable.twin(str(self.models.index(model)))
            key = model.encoder.source_of(variable).signature, variable.origin.role, variable.origin.field
            if key not in self._shared:
                name = variable.name if variable.name not in self._owners else f"second.{variable.name}"
                self._shared[key], self._owners[name] = (
                    Variable(name, variable.sort, variable.origin),
                    (model, variable),
                )
            return self._shared[key]

        return substitute(terms, shared)

    def assumed(self, variable: Variable) -> Premise | None:
        model, own = self._owners.get(variable.name, (None, None))
        premise = model.assumed(own) if model and own is not None else None
        return Premise(self.common(model, [premise.term])[0]) if model and premise else None

    def type_of(self, variable: Variable) -> Type:
        return type_of(*self._owners[variable.name]) if variable.name in self._owners else Type.COUNT

    def ways(self) -> Iterator[tuple[str, Term]]:
        first, second = self.models
        by_line = and_(*(self.common(model, [model.head.by_line])[0] for model in self.models))
        yield from self._of_cascades(first.head, second.head, True, "")
        if first.line and second.line:
            yield from self._of_cascades(first.line, second.line, by_line, "on a line, ")
        for what, terms in (("the route", _route), ("the amount repaid", _repaid)):
            one, other = (self.common(model, terms(model)) for model in self.models)
            yield f"{what} differs", differ(one, other)

    def _of_cascades(self, one: Cascade, other: Cascade, reached: Term, where: str) -> Iterator[tuple[str, Term]]:
        sides = [self._sides(model, cascade) for model, cascade in zip(self.models, (one, other), strict=True)]
        outcomes = [self.common(m, c.result.outcome) for m, c in zip(self.models, (one, other), strict=True)]
        differs = differ(*outcomes)
        for (was, (before, cited, drawn)), (now, (after, cites, draws)) in product(*(side.items() for side in sides)):
            both = and_(reached, before, after)
            yield (
                (f"{where}{was} differs in its amount" if was == now else f"{where}{was} becomes {now}"),
                and_(both, differs),
            )
            if was == now:
                denied = and_(both, not_(differs), lt(0, outcomes[0][2]))
                yield f"{where}{was} differs in its records required", and_(denied, not_(eq(cited, cites)))
                yield f"{where}{was} draws on another balance", and_(both, not_(differs), not_(eq(drawn, draws)))

    def _sides(self, model: Model, cascade: Cascade) -> dict[str, tuple[Term, Term, Term]]:
        """For each kind of row: that one applies, and texts that stand for what it cites and what it draws on."""
        rows = range(len(cascade.rows))
        cites = [" ".join(sorted(source.signature for source, _ in model.citing(cascade, at))) for at in rows]
        keys = [
            " ".join(map(model.encoder.signature, model.encoder.drawn[str(row.balance.value)].terms))
            if row.balance
            else ""
            for row in cascade.rows
        ]
        fires = self.common(model, cascade.fires)
        cited, drawn = (first_of([*zip(fires, texts, strict=True)], "") for texts in (cites, keys))
        names = [*map(_name, cascade.rows)]
        return {name: (or_(*(fires[at] for at in rows if names[at] == name)), cited, drawn) for name in names}


def _name(row: Row) -> str:
    words = {ASK: "a question", BY_LINE: "a decision by line", ALLOW: "the allowance under"}
    return " ".join(word for word in (words.get(row.decision, row.decision), row.clause, row.reason) if word != NONE)


def _route(model: Model) -> list[Term]:
    return [first_of([(model.holds(route.only_if), route.name) for route in model.rules.routes], NO_LETTER)]


def _repaid(model: Model) -> list[Term]:
    return [model.shown(model.rules.repaid)[0] if model.rules.repaid else 0]


def differences(first: Model, second: Model) -> Iterator[Difference]:
    pair = _Pair(first, second)
    with surveying():
        for what, query in pair.ways():
            if (status := satisfiable(query, pair.assumed)) != "unsat":
                yield Difference(what, example(query, pair.assumed, pair.type_of) if status == "sat" else None)
