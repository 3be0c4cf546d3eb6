"""The Python interface. The command line and the review desk call nothing else."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ctt import inputs
from ctt.decision import Decision, decision_of, unreadable
from ctt.explanation import Explanation, explanation_of, smt2
from ctt.policy import DEFAULT, Policy, load_policy
from ctt.store import NAME, Store
from grammar.diagnostic import CttError
from grammar.draft import Form
from grammar.facts import Case
from grammar.values import Order
from solver.decide import decide

CaseOrPath = Case | str | Path


class Checker:
    """Decides, explains and verifies cases under one policy."""

    def __init__(self, policy: str | Path | Policy = DEFAULT, *, store: str | Path | None = None, date_order: Order = "", prove_each: bool = False) -> None:
        self.policy = policy if isinstance(policy, Policy) else load_policy(policy)
        self._store, self._order, self._prove_each = store, date_order, prove_each

    def store(self, file: str | Path) -> Store:
        return Store(Path(self._store) if self._store else Path(file).parent / NAME)

    def form(self, file: str) -> Form:
        return Form(self.policy.rules, self._order, self.store(file).answers())

    def read(self, case: CaseOrPath) -> Case:
        if isinstance(case, Case):
            return case
        return inputs.unpack(inputs.parcel_of(Path(case)), self.form(str(case)))

    def decide(self, case: CaseOrPath) -> Decision:
        return decision_of(decide(self.policy.logic, self.read(case)), self.policy)

    def decide_all(self, paths: Iterable[str | Path]) -> Iterator[Decision]:
        shapes = None if self._prove_each else self.policy.shapes
        for parcel in inputs.parcels(paths):
            try:
                case = inputs.unpack(parcel, self.form(parcel.file))
            except CttError as error:
                yield unreadable(error, self.policy)
            else:
                yield decision_of(decide(self.policy.logic, case, shapes), self.policy)

    def explain(self, case: CaseOrPath, why_not: str | None = None) -> Explanation:
        ruling = decide(self.policy.logic, self.read(case))
        return explanation_of(ruling, decision_of(ruling, self.policy), why_not)

    def smt2(self, case: CaseOrPath) -> str:
        return smt2(decide(self.policy.logic, self.read(case)))
