"""States a case's facts as constraints on its variables."""

from datetime import date
from typing import NamedTuple

from grammar.facts import Case, Open, Record, Value
from grammar.ranges import LIMITS
from solver.encode.terms import Term, Variable, and_, eq, le, not_, or_
from solver.encode.world import ID, World
from solver.prove.prover import Premise


class Fact(NamedTuple):
    """One field of one record."""

    kind: str
    position: int
    field: str

    def record(self, case: Case) -> Record:
        return case.of_kind(self.kind)[self.position]

    def value(self, case: Case) -> Value | Open | None:
        value: Value | Open | None = self.record(case).fact(self.field)
        return value.later() if isinstance(value, Open) and value.later else value


def fact_of(variable: Variable) -> Fact | None:
    role, *fact = variable.origin
    return Fact._make(fact) if role in ("value", "has") else None


def constant(value: Value) -> Term:
    return value.toordinal() if isinstance(value, date) else value


def constraint(world: World, fact: Fact, value: Value | Open | None) -> Term:
    """Says that `fact` has `value` or, for an open value, one of those that it allows."""
    term, has = world.at((fact.kind, fact.position)).read(fact.field)
    if value is None:
        return not_(has)
    if not isinstance(value, Open):
        return and_(has, eq(term, constant(value)))
    if value.choices:
        return or_(*(constraint(world, fact, choice) for choice in value.choices))
    if not (bounds := bounds_of(world, fact, value)):
        return has if value.stated else True
    return and_(has if value.stated else True, le(bounds[0], term), le(term, bounds[1]))


def bounds_of(world: World, fact: Fact, value: Open) -> list[int]:
    """The least and the most that an open fact can be. Only numbers and dates have them."""
    limits = LIMITS.get(world.schema[fact.kind].get(fact.field, ID).type, ())
    ends = zip((value.low, value.high), limits, strict=False)
    return [limit if own is None else own.toordinal() if isinstance(own, date) else own for own, limit in ends]


def known(case: Case, variable: Variable) -> Term:
    """What was read for `variable`, or the variable itself if that is open."""
    role, kind, position, field = variable.origin
    count = len(case.of_kind(kind)) if role in ("present", "value", "has") else 0
    if role == "present":
        return position < count
    if not 0 <= position < count or isinstance(value := Fact(kind, position, field).value(case), Open):
        return variable
    return value is not None if role == "has" else variable if value is None else constant(value)


class Premises:
    """Tells a prover what the whole file says of each variable."""

    def __init__(self, world: World, case: Case) -> None:
        self.world, self.case = world, case
        self._stated: dict[Fact, Premise] = {}

    def __call__(self, variable: Variable) -> Premise | None:
        origin = variable.origin
        if origin.role == "pick" and origin.field in self.case.picks:
            ids = [record.id for record in self.case.of_kind(origin.kind)]
            return Premise(eq(variable, ids.index(self.case.picks[origin.field])), "a person settled this tie")
        if origin.role == "present":
            return Premise(eq(variable, origin.position < len(self.case.of_kind(origin.kind))))
        fact = fact_of(variable)
        if fact and fact.position >= len(self.case.of_kind(fact.kind)):
            return None
        if fact and fact not in self._stated:
            record, value = fact.record(self.case), fact.value(self.case)
            shown = "open" if isinstance(value, Open) else value
            note = f"line {record.source_of(fact.field).line}: {record.id}.{fact.field} is {shown}"
            self._stated[fact] = Premise(constraint(self.world, fact, value), note)
        return self._stated[fact] if fact else None
