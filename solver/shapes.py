"""Proves the obligations once for all the cases of a shape, so that a batch can run the compiled terms."""

from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property

from grammar.facts import LISTS, Case
from solver.compiled import blank
from solver.model import Logic, Model, gather
from solver.proof import breach
from solver.prover import Prover
from solver.terms import (
    Origin,
    Term,
    Variable,
    and_,
    differ,
    eq,
    exists_not,
    implies,
    ite,
    not_,
    or_,
    replaced,
    substitute,
    variables,
)
from solver.world import Place, Shape, holder

CAPACITIES = [4] * 5 + [8] * 4 + [16] * 8 + [32] * 16
"""For each length of list, how many records its shape allows."""
WORTH_PROVING = 3
"""The first cases of a shape go to Z3 one by one, which is cheaper if no more follow."""


class General:
    """The obligations of a padded model, for all values of its facts. A query that is satisfiable finds a flaw."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.holds: Callable[[int], bool] = cache(self._holds)

    @cached_property
    def tied(self) -> Term:
        _ = self.model.outcome
        return or_(*(search.tied for search in self.model.encoder.searches.values()))

    def cited(self, index: int) -> dict[Place, Term]:
        return gather(self.model.required(index) + self.model.supporting(index))

    def ambiguous(self) -> Term:
        outcome = [self.model.row, *self.model.outcome]
        return differ(outcome, substitute(outcome, blank))

    def unpermitted(self, index: int) -> Term:
        model = self.model
        absent = (not_(model.meaning(expr).has) for expr in model.rules.rows[index].citing)
        return or_(*absent, *(and_(term, model.forbidden(place)) for place, term in self.cited(index).items()))

    def insufficient(self, index: int, cited: dict[Place, Term]) -> Term:
        amount = self.model.step(index).amount.value
        marker = Variable("requested", "Int", Origin("unseen", "", 0, ""))
        claim = breach(self.model.unseen_beside(), index, marker)
        view = self._view(index, cited)
        return not_(substitute([claim], lambda v: amount if v is marker else view(v))[0])

    def vacuous(self, index: int) -> Term:
        second = self.model.unseen_beside()
        [breached] = substitute([second.holds(second.rules.rows[index].when)], self._view(index, {}))
        unknown = [v for v in variables([breached]) if v.name.endswith("~uncited")]
        # Two extreme guesses usually escape the breach, and spare Z3 the quantifier.
        guesses = ({v.name: number if v.sort == "Int" else blank(v) for v in unknown} for number in (0, 10**18))
        return and_(*(replaced([breached], guess)[0] for guess in guesses), not_(exists_not(unknown, breached)))

    def _view(self, index: int, cited: dict[Place, Term]) -> Callable[[Variable], Term]:
        """Each variable of the second proof, in terms of the whole file."""
        searches = self.model.step(index).trace.searches

        def view(variable: Variable) -> Term:
            role, kind, position, field = variable.origin
            shown, hidden = cited.get(holder((kind, position)), False), variable.twin("uncited")
            if role == "present":
                return and_(variable, shown)
            if role == "closed" and field in searches:
                needs = (implies(term, cited.get(holder(place), False)) for place, term in searches[field].needs)
                return or_(and_(*needs), hidden)
            if role in ("closed", "unseen"):
                return hidden
            visible = role == "pick" or kind in LISTS or self.model.logic.is_given(kind, field)
            return variable if visible else ite(shown, variable, hidden)

        return view

    @cached_property
    def _prover(self) -> Prover:
        return Prover()

    @cached_property
    def _unique(self) -> bool:
        return self._prover.proves(not_(self.ambiguous()), not_(self.tied))

    def _holds(self, index: int) -> bool:
        denial = index in self.model.denials
        flaws = (
            [self.unpermitted(index), self.insufficient(index, self.cited(index)), self.vacuous(index)]
            if denial
            else []
        )
        reached = (eq(self.model.row, index), not_(self.tied), self.model.world.at(("lines", 0)).present)
        return self._unique and all(self._prover.proves(not_(flaw), *reached) for flaw in flaws)


class Shapes:
    """The shapes of a policy that cases have called for so far."""

    def __init__(self, logic: Logic) -> None:
        self._logic = logic
        self._seen: Counter[Shape] = Counter()
        self._general: dict[Shape, General] = {}

    def covering(self, case: Case) -> General | None:
        type = case.deduction.type
        lengths = [len(getattr(case, name)) for name in LISTS]
        if (
            case.unread
            or case.picks
            or not case.lines
            or type not in self._logic.rules.types
            or max(lengths) >= len(CAPACITIES)
        ):
            return None
        shape = Shape(str(type), tuple([CAPACITIES[length] for length in lengths]), True)
        if shape not in self._general:
            self._seen[shape] += 1
            if self._seen[shape] <= WORTH_PROVING:
                return None
            self._general[shape] = General(Model(self._logic, shape))
        return self._general[shape]
