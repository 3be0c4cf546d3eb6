"""Finds the values that a file forces, by asking Z3 or by running the compiled terms."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

from grammar.facts import Case, Type
from grammar.rules.sorts import Sort
from solver.compiled import Bundle
from solver.model import Logic, Model
from solver.premises import Premises
from solver.prover import UNKNOWN, Prover
from solver.world import Place, shape_of

MOST_COMPLETIONS = 16


class Judge:
    """Answers with Z3, from the whole file."""

    def __init__(self, logic: Logic, case: Case) -> None:
        self.case = case
        self.model: Model = logic.model(shape_of(case))

    @cached_property
    def premises(self) -> Premises:
        return Premises(self.model, self.case)

    @cached_property
    def prover(self) -> Prover:
        return Prover(self.premises)

    def values(self, bundle: Bundle) -> Sequence[Any]:
        """For each term, its value in every reading of the file, or UNKNOWN."""
        return self.prover.settled(bundle.terms)

    def id(self, place: Place) -> str:
        return self.case.of_kind(place[0])[place[1]].id


class NeedsZ3(Exception):
    """The case is not an instance of what was proved for its shape."""


class Instance(Judge):
    """Answers with compiled terms. A few open values are tried in every combination."""

    def __init__(self, model: Model, case: Case) -> None:
        self.case, self.model = case, model
        self.may_ask_z3 = False

    def values(self, bundle: Bundle) -> Sequence[Any]:
        case = self.case
        if bundle.fields.isdisjoint(case.open_fields):
            return bundle.function(case)
        doubts = {key: value.choices for key, value in case.open_facts.items() if key[::2] in bundle.fields}
        if not 0 < prod(map(len, doubts.values())) <= MOST_COMPLETIONS:
            if not self.may_ask_z3:
                raise NeedsZ3
            return super().values(bundle)
        results = []
        for choices in product(*doubts.values()):
            for key, choice in zip(doubts, choices, strict=True):
                case = case.with_fact(*key, choice)
            results.append(bundle.function(case))
        return [values[0] if len(set(values)) == 1 else UNKNOWN for values in zip(*results, strict=True)]


def decoded(value: Any, sort: Sort) -> Any:
    """A term's value as the facts model holds it."""
    return date.fromordinal(min(max(value, 1), date.max.toordinal())) if sort is Type.DATE else value
