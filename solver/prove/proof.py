"""The obligations that a denial must meet, for anyone's citations."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from solver.encode.model import Model
from solver.encode.terms import Term, Variable, and_, differ, eq, not_, or_, substitute
from solver.encode.world import Place, holder
from solver.prove.judge import Judge
from solver.prove.prover import Premise, Prover, Status


@dataclass(frozen=True)
class Obligation:
    """A query, and the answer that it must get."""

    name: str
    meaning: str
    expected: Status
    prover: Prover
    query: tuple[Term, ...]

    @cached_property
    def status(self) -> Status:
        return self.prover.check(*self.query).status

    @property
    def met(self) -> bool:
        return self.status == self.expected


def breach(model: Model, index: int, amount: Term) -> Term:
    """The row's own condition holds, and its amount is `amount`."""
    step = model.step(index)
    return and_(step.when.has, step.when.value, step.amount.has, eq(step.amount.value, amount))


class Entailment:
    """What follows from the given facts and the cited records alone.

    Of the other records it learns only, from the whole file, which searches they do not affect.
    """

    def __init__(self, judge: Judge, rows: Sequence[int], amount: int, cited: Collection[Place]) -> None:
        self._judge, self._cited = judge, cited
        searches = {name: s for index in rows for name, s in judge.model.step(index).trace.searches.items()}
        displaced = {
            name: or_(*(term for place, term in search.needs if holder(place) not in cited))
            for name, search in searches.items()
        }
        self._undisplaced = {name for name, term in displaced.items() if judge.prover.proves(not_(term))}
        self.model = judge.model.unseen_beside()
        self.claim, self.breached = self.restrict(
            [
                or_(*(breach(self.model, index, amount) for index in rows)),
                or_(*(self.model.holds(self.model.rules.rows[index].when) for index in rows)),
            ]
        )
        self.prover = Prover(self._known)

    def restrict(self, terms: Sequence[Term]) -> list[Term]:
        """`terms` over lists that show only the cited records."""

        def shown(variable: Variable) -> Term:
            role, kind, position, _ = variable.origin
            return holder((kind, position)) in self._cited if role == "present" else variable

        return substitute(terms, shown)

    def _known(self, variable: Variable) -> Premise | None:
        role, kind, position, field = variable.origin
        if role == "closed":
            return Premise(variable, "no uncited record affects this search") if field in self._undisplaced else None
        if role == "pick" or self._judge.model.logic.is_given(kind, field) or holder((kind, position)) in self._cited:
            return self._judge.premises(variable)
        return None


def whole_file(judge: Judge, outcome: Sequence[Any]) -> list[Obligation]:
    terms = judge.model.outcome
    same = tuple(eq(term, value) for term, value in zip(terms, outcome, strict=True))
    return [
        Obligation("Consistent", "the whole file allows this outcome", "sat", judge.verbatim, same),
        Obligation(
            "Unique", "the whole file allows no other outcome", "unsat", judge.verbatim, (differ(terms, outcome),)
        ),
    ]


def citations(judge: Judge, rows: Sequence[int], amount: int, cited: Collection[Place]) -> Iterator[Obligation]:
    """What `cited` must meet to stand behind a denial of `amount` under one of `rows`."""
    model = judge.model
    uncited = (term for place, term in model.must_cite.items() if place not in cited)
    yield Obligation(
        "Permitted",
        "each required record is cited, and no cited record is forbidden in any reading",
        "unsat",
        judge.verbatim,
        (or_(*uncited, *map(model.forbidden, cited)),),
    )
    nothing = Entailment(judge, rows, amount, ())
    second = Entailment(judge, rows, amount, cited)
    yield Obligation("Consistent", "the cited records allow the breach", "sat", second.prover, (second.claim,))
    yield Obligation(
        "Sufficient", "the cited records force the breach and the amount", "unsat", second.prover, (not_(second.claim),)
    )
    if all(model.rules.rows[index].alone for index in rows):
        return
    yield Obligation(
        "Not vacuous",
        "the breach does not follow from no records at all",
        "sat",
        nothing.prover,
        (not_(nothing.breached),),
    )


def needed(judge: Judge, rows: Sequence[int], amount: int, cited: Collection[Place]) -> Iterator[Obligation]:
    """For each cited record, whether the proof fails without it. A record that is not needed is no fault."""
    for place in cited:
        rest = Entailment(judge, rows, amount, [other for other in cited if other != place])
        yield Obligation(
            "Needed", f"the proof fails without {judge.id(place)}", "sat", rest.prover, (not_(rest.claim),)
        )
