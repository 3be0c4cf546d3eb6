"""Searches the tables. The indexes come from the equalities in the rules' own filters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

from grammar.facts import Open
from grammar.records.rows import COUNTS, Cell, Row
from grammar.rules.syntax import SELECTORS
from solver.encode.terms import Node, Term, Variable, and_, conjuncts, variables
from solver.records.encode import Source
from solver.records.model import Model
from solver.records.program import Terms
from solver.records.scope import Cause, Doubt, Found, Opened, Scope

if TYPE_CHECKING:
    from solver.records.ledger import Ledger

MOST_DOUBTFUL = 50
"""With more rows in doubt than this, nothing is known of a search's result."""
WORTH_REMEMBERING = 4
_NOTHING = Found()


class Index:
    """A row with an open key is filed under the rest of its key."""

    def __init__(self) -> None:
        self.whole: dict[tuple[Any, ...], list[Any]] = {}
        self._partial: dict[tuple[bool, ...], dict[tuple[Any, ...], list[Any]]] = {}
        self._causes: dict[tuple[Any, ...], tuple[Cause, ...]] = {}

    def add(self, key: Sequence[Any], entry: Any) -> None:
        if Doubt not in map(type, key):
            self.whole.setdefault(tuple(key), []).append(entry)
        else:
            known = tuple(type(part) is not Doubt for part in key)
            entries = self._partial.setdefault(known, {}).setdefault(rest := tuple(compress(key, known)), [])
            entries.append(entry)
            if len(entries) <= MOST_DOUBTFUL:
                causes = (cause for part in key if type(part) is Doubt for cause in part.causes)
                self._causes[known, rest] = (*self._causes.get((known, rest), ()), *causes)

    def too_many(self, key: tuple[Any, ...]) -> tuple[Cause, ...]:
        """If very many rows may or may not have the key, some of the cells that leave that open."""
        for known, entries in self._partial.items():
            if len(entries.get(rest := tuple(compress(key, known)), ())) > MOST_DOUBTFUL:
                return self._causes[known, rest]
        return ()

    @property
    def is_whole(self) -> bool:
        return not self._partial

    def groups(self, key: tuple[Any, ...]) -> list[list[Any]]:
        partial = (entries.get(tuple(compress(key, known))) for known, entries in self._partial.items())
        return [*filter(None, [self.whole.get(key), *partial])]

    def under(self, key: tuple[Any, ...]) -> Sequence[Any]:
        return [entry for group in self.groups(key) for entry in group] if self._partial else self.whole.get(key, ())


class Search:
    """One search of the rule file, over one set of tables."""

    def __init__(self, ledger: Ledger, source: Source) -> None:
        assert source.bound
        self._ledger, self._source, self._bound = ledger, source, source.bound
        model, program = ledger.model, ledger.model.program
        pairs = [*_equalities(model, source.terms[0], source.bound)]
        self._probe = Terms(program, [probe for _, probe in pairs])
        self._index = ledger.index(source.bound, [key for key, _ in pairs])
        self._passes, self._key = (Terms(program, [term]) for term in source.terms)
        # A row that is found under the whole of its key needs no second test of the equalities.
        self._rest = Terms(program, [_without(source.terms[0], [{*pair} for pair in pairs])])
        self._has_key = isinstance(source.terms[1], Node)
        self._outer = Terms(program, source.outer)
        self._results: dict[tuple[Any, ...], Found] = {}
        self._combine = _chosen if source.op in SELECTORS else _summed if source.op == "sum" else _tested

    def __call__(self, scope: Scope) -> Found:
        probe = scope.attempt(self._probe)
        if Doubt in map(type, probe):
            causes = tuple(cause for part in probe if type(part) is Doubt for cause in part.causes)
            return self._unknown(causes) if self._ledger.records.rows[self._source.kind] else self._of(scope, ())
        if causes := self._index.too_many(tuple(probe)):
            return self._unknown(causes)
        rows = self._index.under(tuple(probe))
        if len(rows) < WORTH_REMEMBERING:
            return self._of(scope, rows)
        try:
            key = self._outer.run(scope)
        except Opened:
            return self._of(scope, rows)
        if key not in self._results:
            self._results[key] = self._of(scope, rows)
        return self._results[key]

    def _unknown(self, causes: tuple[Cause, ...]) -> Found:
        return Found((), self._doubt(causes), (), causes)

    def _doubt(self, causes: tuple[Cause, ...]) -> Doubt:
        if self._source.op != "sum":
            return Doubt(causes, (True, False))
        return Doubt(causes, (), 0 if self._ledger.model.is_never_negative(self._source) else None)

    def _of(self, scope: Scope, rows: Sequence[Row]) -> Found:
        sure, doubtful, causes = list[tuple[Row, Any]](), list[tuple[Row, Any]](), list[Cause]()
        test = self._rest if self._index.is_whole else self._passes
        for row in rows:
            inner = Scope(self._ledger, self._bound, row, scope)
            [passes] = inner.attempt(test)
            if passes is False:
                continue
            [key] = inner.attempt(self._key) if self._has_key else self._key.terms
            if passes is True and not row.doubt:
                sure.append((row, key))
                continue
            doubtful.append((row, key))
            causes += [Cell(row, COUNTS)] if row.doubt else passes.causes
            if len(doubtful) > MOST_DOUBTFUL:
                return self._unknown(tuple(dict.fromkeys(causes)))
        found = self._combine(self._source.op, sure, doubtful, tuple(dict.fromkeys(causes)))
        if type(found.value) is Doubt and found.value[1:] == ((), None, None):
            return found._replace(value=self._doubt(found.value.causes))
        return found


Keyed = Sequence[tuple[Row, Any]]


def _open_keys(rows: Keyed) -> tuple[Cause, ...]:
    return tuple(cause for _, key in rows if type(key) is Doubt for cause in key.causes)


def _chosen(op: str, sure: Keyed, doubtful: Keyed, causes: tuple[Cause, ...]) -> Found:
    if not doubtful and len(sure) < 2:
        return Found((sure[0][0],)) if sure else _NOTHING
    if keys := [key for _, key in sure if type(key) is not Doubt]:
        sign = -1 if op == "earliest" else 1
        best = max(sign * key for key in keys)
        sure, rivals = ([(r, k) for r, k in rows if type(k) is Doubt or sign * k >= best] for rows in (sure, doubtful))
        doubtful, causes = rivals, causes if rivals else ()
    if len(sure) + len(doubtful) > 1:
        causes += _open_keys([*sure, *doubtful]) or tuple(Cell(row, COUNTS) for row, _ in sure if len(sure) > 1)
    return Found([row for row, _ in sure], None, [row for row, _ in doubtful], causes)


def _summed(_: str, sure: Keyed, doubtful: Keyed, causes: tuple[Cause, ...]) -> Found:
    rows, maybe = [row for row, _ in sure], [row for row, _ in doubtful]
    if open_keys := _open_keys([*sure, *doubtful]):
        return Found(rows, Doubt(causes + open_keys), maybe, causes)
    total = sum(key for _, key in sure)
    low, high = (total + sum(end(key, 0) for _, key in doubtful) for end in (min, max))
    return Found(rows, total if low == high else Doubt(causes, (), low, high), maybe, causes)


def _tested(op: str, sure: Keyed, doubtful: Keyed, causes: tuple[Cause, ...]) -> Found:
    """`some` looks for a row that passes, and `every` for one that passes and fails the test."""
    wanted = op == "some"
    if witnesses := [row for row, holds in sure if wanted or holds is False]:
        return Found(witnesses[:1], wanted)
    rivals = [(row, holds) for row, holds in (*sure, *doubtful) if wanted or holds is not True]
    causes = causes + _open_keys(rivals) if rivals else ()
    return Found(
        [row for row, _ in sure], Doubt(causes) if rivals else not wanted, [row for row, _ in doubtful], causes
    )


def _equalities(model: Model, filter: Term, bound: Source) -> Iterator[tuple[Term, Term]]:
    """Each pair is a value of the row alone, and a value that does not depend on the row."""
    for node in conjuncts(filter):
        for key, probe in (node.args, node.args[::-1]) if isinstance(node, Node) and node.op == "=" else ():
            own = {model.encoder.source_of(variable) for variable in variables([key])}
            if own == {bound} and isinstance(probe, Node) and bound not in model.encoder.needs([probe]):
                yield key, probe


def _without(filter: Term, pairs: list[set[Term]]) -> Term:
    if isinstance(filter, Node) and filter.op == "and":
        return and_(*(_without(arg, pairs) for arg in filter.args))
    return isinstance(filter, Node) and filter.op == "=" and {*filter.args} in pairs or filter


def referred_to(source: Source, scope: Scope, rows: Sequence[Row], id: Any) -> Found:
    """`rows` are those that may have the id."""
    if type(id) is Doubt:
        return Found(causes=id.causes)
    sure = [row for row in rows if row.id and not row.doubt]
    if not id or len(sure) == 1:
        return Found(sure if id else ())
    if rows:
        causes = (
            Cell(row, row.table.id if isinstance(row[row.table.id], Open) and not row.doubt else COUNTS)
            for row in rows[:MOST_DOUBTFUL]
        )
        twins = [row for row in rows if row.id]
        return Found((), None, twins if len(twins) == len(rows) > 1 else (), tuple(causes))
    return Found(causes=tuple(_cells(scope, variables(source.terms))))


def _cells(scope: Scope, read: Sequence[Variable]) -> Iterator[Cell]:
    for variable in read:
        if variable.origin.role == "value":
            rows = scope.found(scope.ledger.sources[variable.origin.position]).rows
            yield from (Cell(row, variable.origin.field) for row in rows[:1] if variable.origin.field)
