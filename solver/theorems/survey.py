"""Runs queries over every case of a policy, up to a number of records, and finds replayed examples."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from grammar.assemble import assemble
from grammar.casefile.cutting import cut_case
from grammar.casefile.writer import case_text
from grammar.diagnostic import CttError
from grammar.draft import Form
from grammar.facts import LISTS, Case
from grammar.rules.syntax import ASK, Rules
from solver.batch.shapes import General
from solver.encode.model import Logic, Model
from solver.encode.terms import Term, and_, blurred, eq, not_, or_
from solver.encode.world import Shape
from solver.prove.prover import Prover, Status, surveying
from solver.theorems.examples import Cases, at, named
from solver.theorems.statements import REACHABLE, Flaw, Flaws, describe, sufficient, theorems

DEFAULT_BOUND = 8
OTHER_TYPE = "OTHER"
"""Stands for a type of deduction that the policy does not declare."""


class Example(NamedTuple):
    what: str
    text: str | None
    """A case file. None if the flaw is that no case exists."""


class Result(NamedTuple):
    theorem: str
    result: Literal["proved", "refuted", "unknown", "waived"]
    example: Example | None = None
    notes: tuple[Example, ...] = ()

    @classmethod
    def unsettled(cls, theorem: str, flaw: str) -> "Result":
        hint = "try fewer products of two facts in one row or, for case files, a lower --bound"
        return cls(theorem, "unknown", Example(f"Z3 ran out of work on whether {flaw}; {hint}", None))


def read_example(text: str, rules: Rules) -> Case:
    form = Form(rules)
    return assemble(cut_case(text, "example", form), form)


def satisfiable(cases: Cases, query: Term) -> Status:
    """Most queries fall to the cheap first attempt, which leaves out products and the order of dates."""
    [query] = named([query])
    if Prover(cases.domain).check(blurred(query)).status == "unsat":
        return "unsat"
    return Prover(cases.domain).check(query, *named([cases.possible()])).status


def written(cases: Cases, query: Term, models: Sequence[Model], replays: Callable[[str], bool]) -> str | None:
    """A case file that satisfies `query` and passes `replays` when it is read back."""
    type = str(cases.world.shape.type)
    rules = next((model.rules for model in models if type in model.rules.types), models[0].rules)
    flagged = or_(*(model.holds(flag.only_if) for model in models for flag in model.rules.flags))
    for records in cases.examples(query, not_(flagged), [term for model in models for term in model.outcome]):
        text = case_text(records, rules.types.get(type, (type,))[0].upper(), cases.inputs)
        try:
            if replays(text):
                return text
        except CttError:
            continue
    return None


class Survey:
    def __init__(self, logic: Logic, bound: int) -> None:
        self.logic, self.rules, self.bound = logic, logic.rules, bound
        self.sizes = sorted({min(size, bound) for size in (2, 3, bound)})
        self.general: Callable[[str, int], General] = cache(self._general)

    def _general(self, type: str, size: int) -> General:
        return General(Model(self.logic, Shape(type, (size,) * len(LISTS), True)))

    def _cases(self, type: str, size: int) -> Cases:
        return Cases(self.general(type, size).model.world, self.rules.inputs)

    def status(self, type: str, size: int, query: Term) -> Status:
        return satisfiable(self._cases(type, size), query)

    def check(self) -> Iterator[Result]:
        general = [*theorems(self.rules).items()]
        for name, flaws in [*general[:2], (REACHABLE, None), *general[2:]]:
            if waiver := self.rules.waivers.get(name):
                yield Result(name, "waived", Example(waiver.heading, None))
            elif flaws:
                yield self.prove(name, flaws)._replace(notes=self._thin() if flaws is sufficient else ())
            else:
                yield self._reachable()

    @surveying()
    def _thin(self) -> tuple[Example, ...]:
        """Denials that need the records under `with`, as those under `citing` do not prove them."""
        return tuple(self._examples(lambda general: sufficient(general, supported=False)))

    @surveying()
    def prove(self, name: str, flaws: Flaws) -> Result:
        unsettled = ""
        for type in self.rules.types:
            for flaw in flaws(self.general(type, self.bound)):
                status = self.status(type, self.bound, flaw.query)
                if status != "unsat" and (example := next(self._examples(flaws, [type]), None)):
                    return Result(name, "refuted", example)
                unsettled = unsettled or flaw.what * (status != "unsat")
        return Result.unsettled(name, unsettled) if unsettled else Result(name, "proved")

    def _examples(self, flaws: Flaws, types: Iterable[str] = ()) -> Iterator[Example]:
        """An example of each flaw, from the smallest size that has any."""
        for type in types or self.rules.types:
            for size in self.sizes:
                found = [
                    Example(flaw.what, text)
                    for flaw in flaws(self.general(type, size))
                    if (text := self._example(type, size, flaw))
                ]
                yield from found
                if found or not types:
                    break

    def _example(self, type: str, size: int, flaw: Flaw) -> str | None:
        def replays(text: str) -> bool:
            case = read_example(text, self.rules)
            return not case.unread and Prover().check(*at(case, [flaw.query])).status == "sat"

        return (
            None
            if self.status(type, size, flaw.query) == "unsat"
            else written(self._cases(type, size), flaw.query, [self.general(type, size).model], replays)
        )

    @surveying()
    def _reachable(self) -> Result:
        rows, types, unsettled = self.rules.rows, [*self.rules.types, OTHER_TYPE], False
        for index in range(len(rows) - (rows[-1].decision == ASK)):
            statuses = set()
            for size, type in ((size, type) for size in self.sizes for type in types):
                model = self.general(type, size).model
                statuses.add(self.status(type, size, eq(model.row, index)) if index in model.steps else "unsat")
                if "sat" in statuses:
                    break
            if statuses == {"unsat"}:
                return Result(REACHABLE, "refuted", self._shadowed(index))
            unsettled = unsettled or "sat" not in statuses
        return Result(REACHABLE, "unknown" if unsettled else "proved")

    def _shadowed(self, index: int) -> Example:
        what = f"{describe(self.rules.rows[index])} can never decide"

        def met(general: General) -> Iterator[Flaw]:
            condition = general.model.step(index).when
            yield Flaw(
                and_(condition.has, condition.value),
                f"{what}: an earlier row takes every case that meets it, such as this",
            )

        return next(self._examples(met), Example(f"{what}: its condition is never true", None))
