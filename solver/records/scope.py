"""The values of the variables while a deduction, one of its lines or a row under test is in hand."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

from grammar.facts import Open
from grammar.ranges import LIMITS
from grammar.records.rows import Cell, Row, in_words
from solver.encode.terms import (
    BLANKS,
    Node,
    Substitution,
    Term,
    Variable,
    and_,
    differ,
    eq,
    le,
    or_,
    replaced,
    variables,
)
from solver.prove.prover import UNKNOWN, Premise, Prover
from solver.records.encode import GIVEN, Source
from solver.records.program import Terms

if TYPE_CHECKING:
    from solver.records.ledger import Ledger

Cause = Cell | Row
"""A cell that is open, or an earlier deduction that may yet draw on a balance."""
MOST_READINGS = 64


class Doubt(NamedTuple):
    """The value of a variable that the records do not settle."""

    causes: tuple[Cause, ...]
    choices: tuple[Any, ...] = ()
    low: int | None = None
    high: int | None = None


class Found(NamedTuple):
    """What a source came to."""

    rows: Sequence[Row] = ()
    """The record, or those that tie for it, or those that a sum is of."""
    value: Any = None
    doubtful: Sequence[Row] = ()
    """Rows that may be among them."""
    causes: tuple[Cause, ...] = ()
    """Set if it is not known which rows they are. With no rows of either kind, any record may be."""


class Opened(Exception):
    """A compiled function came to a doubt."""


class Scope(dict[Any, Any]):
    """Maps the program's numbers to values, and each source to what it came to."""

    __slots__ = ("held", "ledger", "parent", "row")

    def __init__(self, ledger: Ledger, held: Source, row: Row, parent: Scope | None = None) -> None:
        self.ledger, self.held, self.row, self.parent = ledger, held, row, parent

    def __missing__(self, number: int) -> Any:
        step = self.ledger.steps[number]
        if not isinstance(step, Variable):
            value = self[number] = step(self)
            return value
        source, at = self.ledger.places[number]
        # Most variables are a plain cell of the row in hand, or have their value in the scope around this one.
        if source is self.held:
            value = self.row.values[at] if at >= 0 else None
        elif self.parent is not None and self.held not in source.needs:
            value = self.parent[number]
        else:
            value = None
        if value is None or isinstance(value, Open):
            if type(value := self.value(step)) is Doubt:
                raise Opened
        self[number] = value
        return value

    def owner(self, source: Source) -> Scope:
        """The outermost scope that has in hand all that `source` needs."""
        scope = self
        while scope.parent is not None and scope.held not in source.needs:
            scope = scope.parent
        return scope

    def found(self, source: Source) -> Found:
        scope = self.owner(source)
        if (found := scope.get(source)) is None:
            found = scope[source] = Found((scope.row,)) if source.op == GIVEN else self.ledger.find(source, scope)
        return found

    def value(self, variable: Variable) -> Any:
        """A `Doubt` if it is open. A value that is absent is blank: the rule file is proved not to use it."""
        role, _, position, field = variable.origin
        source = self.ledger.sources[position]
        if source is self.held:
            return _of_a_row(self.row, field, role, variable)
        rows, value, doubtful, causes = self.found(source)
        if role == "present":
            return True if rows else Doubt(causes, (True, False)) if causes else False
        if role == "pick":
            return Doubt(causes, (True, False)) if doubtful or causes and not rows else len(rows) > 1
        if not field:
            return value
        if not causes:
            return _of_a_row(rows[0], field, role, variable) if rows else BLANKS[variable.sort]
        return _one_of([_of_a_row(row, field, role, variable) for row in (*rows, *doubtful)], causes)

    def known(self, variable: Variable) -> Term:
        return variable if type(value := self.value(variable)) is Doubt else value

    def causes(self, terms: Iterable[Term]) -> tuple[Cause, ...]:
        doubts = (value for variable in variables(terms) if type(value := self.value(variable)) is Doubt)
        return tuple({cause: None for doubt in doubts for cause in doubt.causes})

    def attempt(self, bundle: Terms) -> Sequence[Any]:
        """The value of each term, or a `Doubt`. It tries each reading where there are few, and never asks Z3."""
        try:
            return bundle.run(self)  # type: ignore[no-any-return]
        except Opened:
            return [
                self._in_each_reading(t) if isinstance(t, Node) else t for t in Substitution(self.known)(bundle.terms)
            ]

    def _in_each_reading(self, term: Node) -> Any:
        doubts = {variable.name: self.value(variable) for variable in variables([term])}
        causes = self.causes([term])
        if not 0 < prod(len(doubt.choices) for doubt in doubts.values()) <= MOST_READINGS:
            alone = doubts.get(term.name) if isinstance(term, Variable) else None
            return alone or Doubt(causes)
        readings = product(*(doubt.choices for doubt in doubts.values()))
        return _one_of([replaced([term], dict(zip(doubts, reading, strict=True)))[0] for reading in readings], causes)

    def settled(self, bundle: Terms, by_z3: bool = False) -> Sequence[Any]:
        """The one value that each term can have, or UNKNOWN. With `by_z3`, Z3 sees every rule and fact whole."""
        if by_z3:
            return self.verbatim().settled(bundle.terms)
        try:
            return bundle.run(self)  # type: ignore[no-any-return]
        except Opened:
            return self.prover().settled(bundle.terms)

    def prover(self) -> Prover:
        """Z3 sees only what the facts leave open."""
        return Prover(self.premise, Substitution(self.known))

    def verbatim(self, shows: Callable[[Variable], bool] = lambda _: True) -> Prover:
        return Prover(lambda variable: self.premise(variable) if shows(variable) else None)

    def premise(self, variable: Variable) -> Premise | None:
        if variable.origin.role == "unseen":
            return None
        value, source = self.value(variable), self.ledger.sources[variable.origin.position]
        if type(value) is not Doubt:
            return Premise(eq(variable, value), self._note(variable, source))
        if value.choices:
            return Premise(or_(*(eq(variable, choice) for choice in value.choices)), "open")
        low, high = value.low, value.high
        if variable.origin.field and variable.sort == "Int":
            least, most = LIMITS[source.columns[variable.origin.field].type]
            low, high = least if low is None else low, most if high is None else high
        return Premise(and_(low is None or le(low, variable), high is None or le(variable, high)), "open")

    def _note(self, variable: Variable, source: Source) -> str:
        rows, field = self.found(source).rows, variable.origin.field
        if field and len(rows) == 1 and variable.origin.role == "value":
            said = in_words(rows[0][field], source.columns[field].type)
            return f"{rows[0].sheet}, row {rows[0].line}: {field} is {said}"
        return f"from {len(rows):,} row(s) of {source.kind}" if source.op != GIVEN and not field else ""

    def deciding(self, terms: Sequence[Term]) -> tuple[Cause, ...]:
        """The causes that matter: two readings that differ only in one of them can differ in `terms`."""
        folded = Substitution(self.known)(terms)
        groups: dict[tuple[Cause, ...], list[Variable]] = {}
        for variable in variables(folded):
            groups.setdefault(self.value(variable).causes, []).append(variable)
        kept: dict[Cause, None] = {}
        for causes, members in groups.items():
            if len(groups) > 1 and not kept.keys() >= {*causes}:
                twins = {variable.name: variable.twin("b") for variable in members}
                allowed = and_(*(premise.term for variable in members if (premise := self.premise(variable))))
                allowed, *other = replaced([allowed, *folded], twins)
                if Prover(self.premise).check(allowed, differ(folded, other)).status == "unsat":
                    continue
            kept |= dict.fromkeys(causes)
        return tuple(kept)

    def used(self, bundle: Terms) -> list[Variable]:
        """Variables that are enough to give the terms their values."""
        tracer = _Tracer(self)
        try:
            bundle.run(tracer)
        except Opened:
            tracer.seen.clear()
            Substitution(lambda variable: self.known(tracer.seen.setdefault(variable.name, variable)))(bundle.terms)
        return [*tracer.seen.values()]


class _Tracer(dict[int, Any]):
    __slots__ = ("scope", "seen")

    def __init__(self, scope: Scope) -> None:
        self.scope, self.seen = scope, dict[str, Variable]()

    def __missing__(self, number: int) -> Any:
        step = self.scope.ledger.steps[number]
        if isinstance(step, Variable):
            self.seen[step.name] = step
        value = self[number] = self.scope[number] if isinstance(step, Variable) else step(self)
        return value


def _of_a_row(row: Row, field: str, role: str, variable: Variable) -> Any:
    value = row.values[row.table.positions[field]]
    if not isinstance(value, Open):
        return value is not None if role == "has" else BLANKS[variable.sort] if value is None else value
    causes = (Cell(row, field),)
    if role == "has":
        is_there = value.stated or value.choices and None not in value.choices
        return True if is_there else Doubt(causes, (True, False))
    choices = tuple(choice for choice in value.choices if choice is not None) or (True, False) * (
        variable.sort == "Bool"
    )
    low, high = (end if isinstance(end, int) else None for end in (value.low, value.high))
    return Doubt(causes, choices, low, high)


def _one_of(values: Sequence[Any], causes: tuple[Cause, ...]) -> Any:
    """With no `values`, it could be anything."""
    doubts = [value for value in values if type(value) is Doubt]
    choices = {each: None for value in values for each in (value.choices if type(value) is Doubt else [value])}
    if len(choices) == 1 and not doubts:
        return values[0]
    causes = tuple(dict.fromkeys([*causes, *(cause for doubt in doubts for cause in doubt.causes)]))
    return Doubt(causes, tuple(choices) if all(doubt.choices for doubt in doubts) else ())


def is_settled(values: Iterable[Any]) -> bool:
    return not any(value is UNKNOWN for value in values)
