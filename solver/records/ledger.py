"""A set of tables under one rule file: the deductions in their order, with the indexes and the balances."""

from collections.abc import Callable, Sequence
from typing import Any

from grammar.facts import Open
from grammar.records.rows import OTHER, Cell, Records, Row
from grammar.rules.measures import BUSINESS
from grammar.rules.syntax import TURN
from solver.encode.terms import Term, Variable
from solver.records.balances import Balances, Draw
from solver.records.business import Holidays
from solver.records.encode import DRAWN, REFERENCE, Source
from solver.records.model import Model
from solver.records.program import Terms
from solver.records.scope import Doubt, Found, Scope
from solver.records.search import Index, Search, referred_to

OWN_DRAWS = "own draws"
"""Where a line's scope holds what its deduction's earlier lines drew."""


class Ledger:
    def __init__(self, model: Model, records: Records) -> None:
        self.model, self.records = model, records
        self.steps, self.sources = model.program.steps, model.encoder.sources
        self.places = model.program.places
        self.balances = Balances()
        self._finders: dict[Source, Callable[[Scope], Found]] = {}
        self._indexes: dict[tuple[str, ...], Index] = {}
        self.order = sorted(records.deductions, key=_place)
        """Those whose place is not known come first, since they may have drawn before any other."""
        self.turns = {row: turn for turn, row in enumerate(self.order)}
        for row, turn in self.turns.items():
            row.values.append(turn if _place(row)[0] else Open("its date or its number is not known"))
        self.entered = 0
        """How many deductions have their draws in `balances`."""
        self._lines = Index()
        for line in records.rows[model.line.subject.kind] if model.line else ():
            case = line[line.table.part_of]
            for choice in (case.choices or [Doubt(())]) if isinstance(case, Open) else [case]:
                self._lines.add([choice], line)

    def scope(self, deduction: Row) -> Scope:
        return Scope(self, self.model.deduction, deduction)

    def lines_of(self, deduction: Row) -> list[Row]:
        """Those that are its own, or may be, in their order."""
        assert self.model.rules.lines
        number = str(self.model.rules.lines.number.value)
        lines = self._lines.under((deduction.id or OTHER,))
        return sorted(lines, key=lambda line: line[number] if isinstance(line[number], int) else -1)

    def enter(self, deduction: Row, draws: Sequence[Draw]) -> None:
        if (turn := self.turns[deduction]) == self.entered:
            for draw in draws:
                self.balances.add(turn, deduction, draw)
            self.entered += 1

    def find(self, source: Source, scope: Scope) -> Found:
        if source not in self._finders:
            self._finders[source] = self._finder(source)
        return self._finders[source](scope)

    def index(self, bound: Source, keys: Sequence[Term]) -> Index:
        encoder = self.model.encoder
        own = [key.origin.field for key in keys if isinstance(key, Variable) and key.origin.role == "value"]
        name = (bound.kind, *(own if len(own) == len(keys) else map(encoder.signature, keys)))
        if name not in self._indexes:
            index, terms = Index(), Terms(self.model.program, keys)
            places = [self.model.rules.tables[bound.kind].positions[field] for field in own]
            for row in self.records.rows[bound.kind]:
                key: Sequence[Any] = [*map(row.values.__getitem__, places)]
                if len(own) < len(keys) or not {*map(type, key)} <= {str, int}:
                    key = Scope(self, bound, row).attempt(terms)
                index.add(key, row)
            self._indexes[name] = index
        return self._indexes[name]

    def by_id(self, table: str) -> Index:
        id = self.model.rules.tables[table].id
        if (table, id) in self._indexes:
            return self._indexes[table, id]
        bound = self.model.encoder.bound(table, 0)
        return self.index(bound, [bound.read(id)[0]])

    def _finder(self, source: Source) -> Callable[[Scope], Found]:
        if source.bound:
            return Search(self, source)
        given = Terms(self.model.program, source.terms)
        if source.op == DRAWN:
            return lambda scope: self._drawn(source, scope, scope.attempt(given))
        table = self.model.rules.tables[source.kind]
        if source.op in BUSINESS:
            holidays = Holidays(self.records.rows[table.name], table.first("date"))
            return lambda scope: holidays(source.op, scope.attempt(given))
        assert source.op == REFERENCE
        index = self.by_id(table.name)

        def referred(scope: Scope) -> Found:
            [id] = scope.attempt(given)
            return referred_to(source, scope, index.under((id,)), id)

        return referred

    def _drawn(self, source: Source, scope: Scope, key: Sequence[Any]) -> Found:
        deduction = scope.owner(self.model.deduction).row
        causes = tuple(cause for part in key if type(part) is Doubt for cause in part.causes)
        if causes := causes + (Cell(deduction, TURN),) * isinstance(deduction[TURN], Open):
            return Found((), Doubt(causes, (), 0))
        return self.balances.drawn(source.kind, tuple(key), self.turns[deduction], scope.get(OWN_DRAWS, ()))


def _place(deduction: Row) -> tuple[int, str]:
    taken = deduction["taken"]
    return (taken, deduction.id) if isinstance(taken, int) and deduction.id else (0, deduction.name)
