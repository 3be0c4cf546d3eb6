"""Finds the values that a file forces, by asking Z3 or by running the compiled terms."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property, partial
from typing import Any

from grammar.facts import Case
from grammar.rules.sorts import Sort
from solver.batch.compiled import Bundle, NeedsZ3
from solver.encode.model import Logic, Model
from solver.encode.terms import Node, Substitution
from solver.encode.world import Place, World, shape_of
from solver.prove.premises import Premises, known
from solver.prove.prover import Prover
from solver.prove.samples import samples


class Judge:
    """Answers from the whole file."""

    def __init__(self, logic: Logic, case: Case) -> None:
        self.case = case
        self.model: Model = logic.model(shape_of(case))

    @cached_property
    def premises(self) -> Premises:
        return Premises(self.model.world, self.case)

    @cached_property
    def fold(self) -> Substitution:
        """Puts what was read in place of its variables."""
        return Substitution(partial(known, self.case))

    @cached_property
    def prover(self) -> Prover:
        """Z3 sees only what the facts leave open."""
        return Prover(self.premises, self.fold, partial(samples, self.premises))

    @cached_property
    def verbatim(self) -> Prover:
        """Z3 sees the whole of each rule and fact, as a proof must."""
        return Prover(self.premises)

    def concrete(self) -> "Judge":
        """The judge for a rule that pairs records, of which a concrete model skips most."""
        return Concrete(self.model.logic, self.case)

    def evident(self, bundle: Bundle) -> Sequence[Any] | None:
        """The value of each term, unless finding one would take Z3."""
        values = self.fold(bundle.terms)
        return None if any(isinstance(value, Node) for value in values) else values

    def values(self, bundle: Bundle) -> Sequence[Any]:
        """For each term, its value in every reading of the file, or UNKNOWN."""
        return self.evident(bundle) or self.prover.settled(bundle.terms)

    def id(self, place: Place) -> str:
        found = getattr(self.case, place[0])
        id: str = (found[place[1]] if type(found) is tuple else found).id
        return id


class Concrete(Judge):
    """Its model is encoded for this one case, with what was read in place of variables."""

    def __init__(self, logic: Logic, case: Case) -> None:
        self.case = case
        self.model = Model(logic, shape_of(case), partial(known, case))

    @cached_property
    def premises(self) -> Premises:
        return Premises(World(self.model.world.schema, self.model.shape), self.case)

    def concrete(self) -> Judge:
        return self


class Instance(Judge):
    """Answers for one of the many cases that a padded model covers, with compiled terms where it can."""

    def __init__(self, model: Model, case: Case) -> None:
        self.case, self.model = case, model

    def concrete(self) -> Judge:
        return self

    def evident(self, bundle: Bundle) -> Sequence[Any] | None:
        try:
            return bundle.function(self.case)
        except NeedsZ3:
            return super().evident(bundle) if bundle.branches else None


def decoded(value: Any, sort: Sort) -> Any:
    """A term's value as the facts model holds it."""
    return date.fromordinal(min(max(value, 1), date.max.toordinal())) if sort == "date" else value
