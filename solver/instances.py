"""Decides the cases of a batch as instances of what Z3 proved once for their shape."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from grammar.facts import LISTS, Case
from solver.compiled import UNFIT, NeedsZ3, compiled
from solver.judge import Concrete, Instance, Judge
from solver.model import Logic, Model
from solver.prover import UNKNOWN
from solver.ruling import Course, Ruling, Summary
from solver.shapes import General
from solver.terms import BLANKS, Term, Variable, and_, not_, or_, substitute
from solver.world import Shape

CAPACITIES = [4] * 5 + [8] * 4 + [16] * 8 + [32] * 16
"""For each length of list, how many records its shape allows."""
WORTH_PROVING = 3
"""The first cases of a shape go to Z3 one by one, which is cheaper if no more follow."""
WORTH_A_LARGER_SHAPE = 100
"""Until this many cases have needed one, each is an instance of the shape of the few records that matter to it."""
WORTH_FITTING = 100
"""After this many cases with the same lengths of list, they get a function of their own."""
MOST_READINGS = 16


class Track:
    """The compiled summary of a padded model. With `counts`, it serves only lists of just those lengths."""

    def __init__(self, general: General, summary: Summary, counts: dict[str, int] | None = None) -> None:
        self.general, self.summary, self._model = general, summary, general.model

        def fitted(variable: Variable) -> Term:
            role, kind, position, _ = variable.origin
            if not counts or kind not in counts:
                return variable
            if role == "present":
                return position < counts[kind]
            # A tie in a nested search may still mention an outer record that is absent.
            return variable if position < counts[kind] else BLANKS[variable.sort]

        # Which lists are empty bears on what a denial cites, so it is a part of the course.
        denied = or_(*self._model.must_cite.values())
        filled = [and_(denied, self._model.world.at((kind, 0)).present) for kind in LISTS if not counts]
        tied, *terms = substitute([self._model.tied, *summary.figures, *summary.choices, *filled], fitted)
        self._figures = len(summary.figures)
        self._function = compiled(terms[: self._figures], tied, terms[self._figures :], fitted=bool(counts))
        self._courses: dict[tuple[Any, ...], Course] = {}
        self._shared: dict[tuple[Any, ...], Course] = {}
        self._padded: Track | None = None

    def fitted(self, counts: dict[str, int]) -> "Track":
        track = Track(self.general, self.summary, counts)
        track._padded, track._shared = self, self._shared
        return track

    def rule(self, case: Case) -> Ruling | None:
        """A ruling that the shape's proof covers, or one with no row. None if the case needs a proof of its own."""
        judge = Instance(self._model, case)
        try:
            values = self._function(case)
        except UNFIT as stop:
            if self._padded:
                return self._padded.rule(case)
            assert isinstance(stop, NeedsZ3)
            if not (agreed := self._agreed(case, stop, MOST_READINGS)):
                return self._with_z3(judge)
            values = agreed
        choices = values[-1]
        if course := self._courses.get(choices):
            return course.ruling(judge, values)
        settled = judge.values(self._model.bundle("summary", lambda: self.summary.terms))
        if UNKNOWN in settled:
            return None
        # Fitted tracks share their courses, so that a batch has fewer to keep in the processor's cache.
        course = self._shared.setdefault(tuple(settled[self._figures :]), self.summary.course(judge, settled))
        if not self.covers(course, self._outlined(case)):
            return None
        self._courses[choices] = course
        return course.ruling(judge, values)

    def _agreed(self, case: Case, stop: NeedsZ3, room: int) -> tuple[Any, ...] | None:
        """The function's result, if the file has at most `room` readings and they all give the same."""
        results: set[tuple[Any, ...] | None] = set()
        for choice in stop.choices if len(stop.choices) <= room else ():
            reading = case.with_fact(*stop.fact, choice)
            try:
                results.add(self._function(reading))
            except NeedsZ3 as again:
                results.add(self._agreed(reading, again, room // len(stop.choices)))
        return results.pop() if len(results) == 1 else None

    def _with_z3(self, judge: Instance) -> Ruling | None:
        values = self.summary.settled(judge.prover)
        course = self.summary.course(judge, values)
        if course.row and not (_is_an_instance(judge) and self.covers(course, self._outlined(judge.case))):
            return None
        return course.ruling(judge, values)

    def _outlined(self, case: Case) -> Model:
        """A model that consults what the case's own would, as the same lists are empty."""
        counts = tuple([2 * bool(case.of_kind(kind)) for kind in LISTS])
        return self._model.logic.outline(Shape(self._model.shape.type, counts))

    def covers(self, course: Course, own: Model) -> bool:
        """The shape's proof of a denial is for one row, and for the records that the padded model consults."""
        if course.denies:
            row, *others = course.rows
            if others or own.consulted(row) != self._model.consulted(row):
                return False
        return all(map(self.general.holds, course.rows))


class Shapes:
    """The shapes of a policy that cases have called for so far."""

    def __init__(self, logic: Logic) -> None:
        self._logic = logic
        self._seen: Counter[object] = Counter()
        self._padded: dict[Shape, Track] = {}
        self._fitted: dict[tuple[object, ...], Track] = {}

    def rule(self, case: Case) -> Ruling | None:
        if case.unread or case.picks:
            return None
        outline: tuple[Any, ...] = (
            case.deduction.type, len(case.lines), len(case.deliveries), len(case.promotions), len(case.amendments),
            len(case.notices), len(case.log), len(case.citations),
        )  # fmt: skip
        if track := self._fitted.get(outline):
            return track.rule(case)
        type, *lengths = outline
        if type not in self._logic.rules.types or not case.lines:
            return None
        small = max(lengths) <= CAPACITIES[0]
        if track := self._track(type, lengths, WORTH_PROVING if small else WORTH_A_LARGER_SHAPE):
            if self._count(outline) > WORTH_FITTING:
                self._fitted[outline] = track.fitted(dict(zip(LISTS, lengths, strict=True)))
            return track.rule(case)
        return None if small else self._by_what_matters(type, case)

    def _by_what_matters(self, type: str, case: Case) -> Ruling | None:
        """A record that passes no search's filter changes no term, so the shape of the others covers the case."""
        judge = Concrete(self._logic, case)
        model, summary = judge.model, Summary(judge.model)
        values = summary.settled(judge.prover)
        course = summary.course(judge, values)
        if not course.row or not _is_an_instance(judge):
            return None
        if course.denies:
            matter = Counter(kind for kind, _ in {p for s in model.encoder.searches.values() for p in s.passing})
            track = self._track(type, [matter[kind] for kind in LISTS], WORTH_PROVING)
            # This model skips a nested search for some outer records, and so misses what that would cite.
            nested = any(name.endswith("@@") for name in model.consulted(course.rows[0]))
            if nested or not (track and track.covers(course, model)):
                return None
            if not judge.prover.proves(not_(or_(*map(model.forbidden, course.cited)))):
                return None
        return course.ruling(judge, values)

    def _track(self, type: str, lengths: Sequence[int], worth: int) -> Track | None:
        if max(lengths) >= len(CAPACITIES):
            return None
        shape = Shape(type, tuple([CAPACITIES[length] for length in lengths]), True)
        if shape not in self._padded and self._count(shape) > worth:
            model = Model(self._logic, shape)
            self._padded[shape] = Track(General(model), Summary(model))
        return self._padded.get(shape)

    def _count(self, kind: object) -> int:
        self._seen[kind] += 1
        return self._seen[kind]


def _is_an_instance(judge: Judge) -> bool:
    """Each reading of the file is one if none has a tie, and all rest on the same records."""
    tied, *used = judge.prover.settled([judge.model.tied, *judge.model.rests_on.values()])
    return tied is False and UNKNOWN not in used
