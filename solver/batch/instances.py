"""Decides the cases of a batch as instances of what Z3 proved once for their shape."""

from collections import Counter
from typing import Any

from grammar.facts import LISTS, Case
from solver.batch.compiled import NeedsZ3, compiled
from solver.batch.shapes import General
from solver.encode.model import Logic, Model
from solver.encode.terms import and_, or_
from solver.encode.world import Shape
from solver.prove.judge import Instance
from solver.prove.prover import UNKNOWN
from solver.prove.ruling import Branch, Ruling, Summary

CAPACITIES = [4] * 5 + [8] * 4 + [16] * 8 + [32] * 16
"""For each length of list, how many records its shape allows."""
WORTH_PROVING = 3
"""The first cases of a shape go to Z3 one by one, which is cheaper if no more follow."""
WORTH_A_LARGER_SHAPE = 20


class ProvedShape:
    """A shape's terms as a Python function, for the cases in which it meets no open fact and no tie."""

    def __init__(self, model: Model) -> None:
        self._model, self._general, self._summary = model, General(model), Summary(model)
        # Which lists are empty bears on what a denial cites, so it is a part of the branch.
        denied = or_(*model.must_cite.values())
        filled = [and_(denied, model.world.at((kind, 0)).present) for kind in LISTS]
        self._function = compiled(self._summary.figures, model.tied, [*self._summary.choices, *filled])
        self._branchs: dict[tuple[Any, ...], Branch] = {}

    def rule(self, case: Case) -> Ruling | None:
        """A ruling that the shape's proof covers, or one with no row. None if the case needs a proof of its own."""
        judge = Instance(self._model, case)
        try:
            values = self._function(case)
        except NeedsZ3:
            return None
        if (choices := values[-1]) not in self._branchs:
            settled = judge.values(self._model.bundle("summary", lambda: self._summary.terms))
            if UNKNOWN in settled or not self._covers(branch := self._summary.branch(judge, settled), case):
                return None
            self._branchs[choices] = branch
        return self._branchs[choices].ruling(judge, values)

    def _covers(self, branch: Branch, case: Case) -> bool:
        """The shape's proof of a denial is for one row, and for the records that the padded model consults."""
        if branch.denies:
            row, *others = branch.rows
            counts = tuple([2 * bool(case.of_kind(kind)) for kind in LISTS])
            # This consults what the case's own model would, as the same lists are empty.
            own = self._model.logic.outline(Shape(self._model.shape.type, counts))
            if others or own.consulted(row) != self._model.consulted(row):
                return False
        return all(map(self._general.holds, branch.rows))


class Shapes:
    """The shapes of a policy that cases have called for so far."""

    def __init__(self, logic: Logic) -> None:
        self._logic = logic
        self._seen: Counter[Shape] = Counter()
        self._proved: dict[Shape, ProvedShape] = {}
        self._by_lengths: dict[tuple[Any, ...], ProvedShape] = {}

    def rule(self, case: Case) -> Ruling | None:
        if case.unread or case.picks:
            return None
        outline: tuple[Any, ...] = (
            case.deduction.type, len(case.lines), len(case.deliveries), len(case.promotions), len(case.amendments),
            len(case.notices), len(case.log), len(case.citations),
        )  # fmt: skip
        if proved := self._by_lengths.get(outline):
            return proved.rule(case)
        type, *lengths = outline
        if type not in self._logic.rules.types or not case.lines or max(lengths) >= len(CAPACITIES):
            return None
        shape = Shape(type, tuple([CAPACITIES[length] for length in lengths]), True)
        self._seen[shape] += 1
        if self._seen[shape] <= (WORTH_PROVING if max(lengths) <= CAPACITIES[0] else WORTH_A_LARGER_SHAPE):
            return None
        if shape not in self._proved:
            self._proved[shape] = ProvedShape(Model(self._logic, shape))
        self._by_lengths[outline] = self._proved[shape]
        return self._proved[shape].rule(case)
