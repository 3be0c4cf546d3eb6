"""Encodes rules over declared tables. A table may be of any length, so each search is one record or one value."""

from collections.abc import Iterable
from hashlib import sha256

from grammar.facts import Column, Type
from grammar.rules.measures import BUSINESS, OF_A_BALANCE
from grammar.rules.sorts import Typer
from grammar.rules.syntax import EARLIER, LATER, SELECTORS, TURN, Balance, Expr
from solver.encode.expressions import Encoder, Meaning, Scope, record
from solver.encode.terms import (
    BLANKS,
    Node,
    Origin,
    Sort,
    Term,
    Variable,
    and_,
    eq,
    implies,
    ite,
    lt,
    nodes,
    sort_of,
    sub,
    variables,
)
from solver.encode.world import SORTS, Slot

GIVEN, REFERENCE, DRAWN = "given", "reference", "drawn"
"""How a source comes by its value, besides the searches and calendar functions of the language."""


class Source(Slot):
    """Where some variables get their values: a record in hand, a search of a table, or a balance."""

    def __init__(self, op: str, kind: str, name: str, position: int, columns: dict[str, Column]) -> None:
        self.op, self.kind, self.name, self.place, self.columns = op, kind, name, (kind, position), columns
        self.terms: tuple[Term, ...] = ()
        """A search's filter and key, or what a reference, a function or a balance is given."""
        self.bound: Source | None = None
        """The record in hand while a row is tested."""
        self.outer: list[Variable] = []
        """The variables of `terms`, and of the searches inside them, that do not depend on the row."""
        self.needs: frozenset[Source] = frozenset([self])
        """The records that must be in hand."""
        self.signature = name
        """The same for the same search, in any rule file."""
        self.per = 1
        self._fields = {}
        self.present = self._variable(f"{name}?", "Bool", "present", "") if op in SELECTORS else True

    def read(self, field: str) -> tuple[Term, Term]:
        """The field '' is the result of a source that is no record."""
        if field not in self._fields:
            column, name = self.columns[field], f"{self.name}.{field}".rstrip(".")
            has = self._variable(f"{name}?", "Bool", "has", field) if column.optional else True
            self._fields[field] = self._variable(name, SORTS.get(column.type, "Int"), "value", field), has
        return self._fields[field]

    def _variable(self, name: str, sort: Sort, role: str, field: str) -> Variable:
        return Variable(name, sort, Origin._make((role, *self.place, field)))


class RecordEncoder(Encoder):
    def __init__(self, typer: Typer) -> None:
        super().__init__(typer, lambda field: self.outcome.read(field)[0])
        self.sources: list[Source] = []
        self._known: dict[str, Source] = {}
        self._digests: dict[Term, str] = {}
        self.singles = {
            name: self._source(GIVEN, kind, name, name if name == "deduction" else "line")
            for name, kind in typer.singles.items()
        }
        self.outcome = self._source(GIVEN, "outcome", "outcome", "outcome")
        self.drawn: dict[str, Source] = {}

    def bound(self, kind: str, depth: int) -> Source:
        """The row in hand in a search that stands inside `depth` others."""
        return self._source(GIVEN, kind, f"{kind}~{depth}", f"{kind}~{depth}")

    def source_of(self, variable: Variable) -> Source:
        return self.sources[variable.origin.position]

    def needs(self, terms: Iterable[Term]) -> frozenset[Source]:
        return frozenset[Source]().union(*(self.source_of(v).needs for v in variables(terms) if v.origin.kind))

    def signature(self, term: Term) -> str:
        for node in nodes([term], self._digests):
            if isinstance(node, Variable) and node.origin.kind:
                text = f"{self.source_of(node).signature} {node.origin.role} {node.origin.field}"
            else:
                text = " ".join([node.op, *(self._digests[a] if isinstance(a, Node) else repr(a) for a in node.args)])
            self._digests[node] = sha256(text.encode(errors="replace")).hexdigest()[:24]
        return self._digests[term] if isinstance(term, Node) else repr(term)

    def record(self, expr: Expr, scope: Scope) -> Meaning:
        """A reference that is filled in always has its record. If that is not on file, its fields are open."""
        meaning = self.encode(expr, scope)
        if not (table := self._typer.target(expr)):
            return meaning
        name = f"{meaning.value.name if isinstance(meaning.value, Variable) else table}!"
        found = self._search_of(REFERENCE, table, name, (ite(meaning.has, meaning.value, ""),))
        options = ((found, meaning.has),)
        return Meaning(False, meaning.has, options, found, options)

    def field(self, of: Meaning, name: str) -> Meaning:
        """A record with no id goes by that of the record which holds it."""
        assert of.default
        if name == "id":
            table = self._rules.tables[of.default.kind]
            if not (name := table.id or table.part_of):
                return Meaning(table.noun, of.has)
        return super().field(of, name)

    def earned(self, balance: Balance) -> Meaning:
        return self.need(balance.earned, {})

    def _single(self, name: str) -> Meaning:
        if name in self.singles:
            return record(self.singles[name])
        earned, drawn = self.earned(self._rules.balances[name]), self._drawn(name)
        keys = (self.need(key, {}).has for key in self._rules.balances[name].keys)
        return Meaning(ite(lt(drawn, earned.value), sub(earned.value, drawn), 0), and_(*keys, earned.has))

    def _drawn(self, name: str) -> Term:
        if name not in self.drawn:
            keys = [self.shown(key, {}) for key in self._rules.balances[name].keys]
            terms = (ite(key.has, key.value, BLANKS[sort_of(key.value)]) for key in keys)
            whose = self.singles["deduction"].read("customer")[0]
            self.drawn[name] = self._search_of(DRAWN, name, f"drawn_on_{name}@", (whose, *terms), Type.MONEY)
        return self.drawn[name].read("")[0]

    def _same(self, first: Expr, second: Expr, scope: Scope) -> Meaning:
        if not any(isinstance(self._typer.sorts[side], frozenset) for side in (first, second)):
            return super()._same(first, second, scope)
        left, right = self.shown(first, scope), self.shown(second, scope)
        return Meaning(and_(left.has, right.has, eq(left.value, right.value)))

    def _arithmetic(self, expr: Expr, scope: Scope) -> Meaning:
        name, args = str(expr.value), expr.args
        if name in OF_A_BALANCE:
            balance = self._rules.balances[str(args[0].value)]
            return self.earned(balance) if name == "earned" else Meaning(self._drawn(balance.name))
        if name not in BUSINESS:
            return super()._arithmetic(expr, scope)
        given = [self.need(arg, scope) for arg in args[:-1]]
        terms = tuple(each.value for each in given)
        found = self._search_of(name, str(args[-1].value), self._name_of(expr), terms, BUSINESS[name][1])
        return Meaning(found.read("")[0], and_(*(each.has for each in given)))

    def _search(self, expr: Expr, scope: Scope) -> Meaning:
        bound = self.bound(kind := self._typer.lists[expr.over], len(scope))
        inner = {**scope, str(expr.value): record(bound)}
        where = self.need(expr.args[0], inner)
        key = self._where(where.value, self.need, expr.args[1], inner) if len(expr.args) > 1 else Meaning(0)
        self.demands.append(implies(and_(*self._reached), and_(where.has, implies(where.value, key.has))))
        passes = where.value
        if expr.over in (EARLIER, LATER):
            turns = bound.read(TURN)[0], self.singles["deduction"].read(TURN)[0]
            passes = and_(passes, lt(*turns[:: 1 if expr.over == EARLIER else -1]))
        per = self._fixed_per(expr, [key])
        sort = self._typer.sorts[expr]
        result = sort if isinstance(sort, Type) else None
        found = self._search_of(expr.op, kind, self._name_of(expr), (passes, key.value), result, bound)
        if result:
            found.per = per
            return Meaning(found.read("")[0], per=per)
        options = ((found, found.present),)
        tied = Variable(f"{found.name}@tied", "Bool", Origin("pick", *found.place, ""))
        return Meaning(False, found.present, options, found, options, tied)

    def _name_of(self, expr: Expr) -> str:
        return f"{self._names.get(expr) or f'{expr.over and expr.op or expr.value}_on_line_{expr.span.line}'}@"

    def _search_of(
        self, op: str, kind: str, name: str, terms: tuple[Term, ...], result: Type | None = None,
        bound: Source | None = None,
    ) -> Source:  # fmt: skip
        signature = " ".join([op, kind, *map(self.signature, terms)])
        if signature not in self._known:
            found = self._source(op, kind, name, signature, {"": Column(result, False, "")} if result else None)
            found.terms, found.bound, found.needs = terms, bound, self.needs(terms) - {bound}
            for variable in (variable for variable in variables(terms) if variable.origin.kind):
                source = self.source_of(variable)
                inside = source.outer if bound in source.needs else [variable]
                found.outer += (each for each in inside if bound not in self.source_of(each).needs)
            if op == DRAWN:
                found.needs |= {*self.singles.values()}
        return self._known[signature]

    def _source(
        self, op: str, kind: str, name: str, signature: str, columns: dict[str, Column] | None = None
    ) -> Source:
        if signature not in self._known:
            name += str(len(self.sources)) * any(source.name == name for source in self.sources)
            source = self._known[signature] = Source(
                op, kind, name, len(self.sources), columns or self._typer.schema[kind]
            )
            source.signature = signature
            self.sources.append(source)
        return self._known[signature]
