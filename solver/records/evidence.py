"""Finds the records that a denial rests on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from grammar.records.rows import Cell, Row
from solver.encode.terms import Variable
from solver.records.encode import DRAWN, GIVEN, Source
from solver.records.scope import Scope

MOST_DRAWS_NAMED = 5
"""More earlier deductions than this go in the schedule."""
_FEW = 200


def cited_as(row: Row) -> tuple[str, str]:
    """The table and the id that a letter names for a row."""
    table = row.table
    if table.id or not table.part_of:
        return table.name, row.id
    holder = row[table.part_of]
    return table.fields[table.part_of].kind, holder if isinstance(holder, str) else ""


@dataclass(slots=True)
class Evidence:
    named: dict[tuple[str, str], None] = field(default_factory=dict)
    """Each record's table and id."""
    scheduled: list[tuple[Scope, Source]] = field(default_factory=list)
    """The sums and balances whose rows go in the schedule."""

    nameless: list[Cell] = field(default_factory=list)
    """The ids that it needs, and that were not read."""

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(id for _, id in self.named))

    def cite(self, rows: Sequence[Row]) -> None:
        self.nameless += (Cell(row, row.table.id or row.table.part_of) for row in rows if not cited_as(row)[1])
        self.named.update((name, None) for name in sorted(map(cited_as, rows)) if name[1])

    def gather(self, scope: Scope, used: Sequence[Variable]) -> None:
        """Adds the rows behind `used`, and behind the searches that found them."""
        model, pending, seen = scope.ledger.model, [*used], set[tuple[Source, bool]]()
        for variable in pending:
            source = model.encoder.source_of(variable)
            if source.op == GIVEN or (source, is_given := model.is_given(variable)) in seen:
                continue
            seen.add((source, is_given))
            pending += source.outer
            if is_given or not (rows := scope.found(source).rows):
                continue
            if self._goes_in_the_schedule(scope, source, rows):
                self.scheduled.append((scope, source))
                continue
            self.cite(rows)
            for inner, variables in _tests(scope, source, rows):
                self.gather(inner, variables)

    def _goes_in_the_schedule(self, scope: Scope, source: Source, rows: Sequence[Row]) -> bool:
        if source.op == DRAWN:
            return len(rows) > MOST_DRAWS_NAMED
        is_many = source.kind in scope.ledger.model.scheduled and "" in source.columns
        return is_many and (len(rows) > _FEW or not all(cited_as(row) in self.named for row in rows))

    def schedule(self) -> list[Row]:
        """The rows of each scheduled sum, with those that were looked up to test them."""
        rows: dict[Row, None] = {}
        pending = [*self.scheduled]
        for scope, source in pending:
            found = scope.found(source).rows
            rows |= dict.fromkeys(found)
            for inner, variables in _tests(scope, source, found):
                model = scope.ledger.model
                sources = (model.encoder.source_of(variable) for variable in variables if not model.is_given(variable))
                pending += ((inner, each) for each in dict.fromkeys(sources))
        return [*rows]


def _tests(scope: Scope, source: Source, rows: Sequence[Row]) -> Iterator[tuple[Scope, list[Variable]]]:
    """For each row, the variables of the searches that start from it."""
    model, bound = scope.ledger.model, source.bound
    if not bound or not model.nests(source):
        return
    terms = model.bundle(source, lambda: source.terms)
    for row in rows:
        inner = Scope(scope.ledger, bound, row, scope.owner(source))
        sources = ((variable, model.encoder.source_of(variable)) for variable in inner.used(terms))
        yield inner, [variable for variable, own in sources if own is not bound and bound in own.needs]
