"""Proves the obligations once for all the cases of a shape, so that a batch can run the compiled terms."""

import threading
from collections.abc import Callable
from functools import cache, cached_property

from grammar.facts import LISTS
from solver.batch.compiled import blank
from solver.encode.model import Model, gather
from solver.encode.terms import (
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
from solver.encode.world import Place, holder
from solver.prove.proof import breach
from solver.prove.prover import Prover


class General:
    """The obligations of a padded model, for all values of its facts. A query that is satisfiable finds a flaw."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.holds: Callable[[int], bool] = cache(self._in_turn)
        self._lock = threading.Lock()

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
        return self._prover.proves(not_(self.ambiguous()), not_(self.model.tied))

    def _in_turn(self, index: int) -> bool:
        """Threads share the shape, and so its prover."""
        with self._lock:
            return self._holds(index)

    def _holds(self, index: int) -> bool:
        denial, alone = index in self.model.denials, self.model.rules.rows[index].alone
        flaws = (
            [self.unpermitted(index), self.insufficient(index, self.cited(index)), not alone and self.vacuous(index)]
            if denial
            else []
        )
        reached = (eq(self.model.row, index), not_(self.model.tied), self.model.world.at(("lines", 0)).present)
        return self._unique and all(self._prover.proves(not_(flaw), *reached) for flaw in flaws)
