"""A rule file with declared records, encoded once for every deduction."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache

from grammar.ranges import LIMITS
from grammar.rules.measures import BUSINESS
from grammar.rules.sorts import Typer
from grammar.rules.syntax import SELECTORS, Ban, Expr, Field, Table
from solver.encode.expressions import Meaning, Scope, record
from solver.encode.terms import (
    BLANKS,
    Term,
    Variable,
    add,
    and_,
    eq,
    implies,
    ite,
    le,
    or_,
    sort_of,
    sub,
    substitute,
    variables,
)
from solver.prove.prover import Premise, Prover
from solver.records.cascade import Cascade
from solver.records.encode import DRAWN, GIVEN, REFERENCE, RecordEncoder, Source
from solver.records.program import Program, Terms


class Model:
    def __init__(self, typer: Typer, excuse: Callable[[Expr], Term] = lambda _: False) -> None:
        self.rules, self.sorts, self.typer = typer.rules, typer.sorts, typer
        self.encoder, self.program = RecordEncoder(typer), Program(self._place_of)
        self.encoder.excuse = excuse
        self.deduction, lines = self.encoder.singles["deduction"], self.rules.lines
        self.head = Cascade(self.encoder, self.rules.rows, self.deduction)
        self.line = Cascade(self.encoder, lines.rows, self.encoder.singles[lines.variable]) if lines else None
        self.cascades = [self.head, *filter(None, [self.line])]
        fields = {
            name: Field(name, "text", False, name, (), self.rules.rows[0].span) for name in typer.schema["outcome"]
        }
        self.outcome = Table("outcome", "outcome", fields, "", self.rules.rows[0].span)
        self.scheduled = {str(expr.value) for expr in self.rules.scheduled}
        kinds = typer.singles | typer.lists
        self._given = {
            (kinds[str(e.args[0].value)], e.value) if e.args else (kinds[str(e.value)], None)
            for e in self.rules.given
            if (e.args[0] if e.args else e).value not in typer.singles
        }
        self._bundles: dict[Hashable, Terms] = {}
        self.assumed: Callable[[Variable], Premise | None] = cache(self._assumed)
        self.is_never_negative: Callable[[Source], bool] = cache(self._is_never_negative)
        self.citing: Callable[[Cascade, int], list[tuple[Source, Terms]]] = cache(self._citing)
        self.nests: Callable[[Source], bool] = cache(self._nests)

    def bundle(self, key: Hashable, terms: Callable[[], Iterable[Term]]) -> Terms:
        if key not in self._bundles:
            self._bundles[key] = Terms(self.program, tuple(terms()))
        return self._bundles[key]

    def grounds(self, cascade: Cascade, index: int) -> Terms:
        """A row's own condition, and the amount that it requests."""
        return self.bundle((cascade, index), lambda: [cascade.whens[index].value, cascade.requests[index]])

    def condition(self, cascade: Cascade, index: int) -> Terms:
        return self.bundle(cascade.rows[index], lambda: [cascade.whens[index].value])

    def _citing(self, cascade: Cascade, index: int) -> list[tuple[Source, Terms]]:
        """The records that a row cites, each with the condition under which it is meant."""
        cites = (each for meaning in cascade.citing[index] for each in meaning.cites)
        return [(self.encoder.sources[slot.place[1]], Terms(self.program, [term])) for slot, term in cites]

    def _place_of(self, variable: Variable) -> tuple[Source, int]:
        role, kind, _, field = variable.origin
        table = self.rules.tables.get(kind) if role == "value" and field else None
        return self.encoder.source_of(variable), table.positions[field] if table else -1

    def holds(self, expr: Expr | None, scope: Scope | None = None) -> Term:
        meaning = self.encoder.shown(expr, scope or {}) if expr else Meaning(True)
        return and_(meaning.has, meaning.value)

    def shown(self, expr: Expr, only_if: Expr | None = None, scope: Scope | None = None) -> tuple[Term, Term]:
        """The value of `expr`, which is blank if there is none, and whether there is one."""
        meaning = self.encoder.shown(expr, scope or {})
        has = and_(self.holds(only_if, scope), meaning.has)
        return ite(has, meaning.value, BLANKS[sort_of(meaning.value)]), has

    def banned(self, ban: Ban) -> tuple[Source, Scope]:
        """The record in hand while a ban is tested."""
        bound = self.encoder.bound(self.typer.lists[ban.over], 0)
        return bound, {ban.variable: record(bound)}

    def is_given(self, variable: Variable) -> bool:
        """The claim itself always is."""
        source = self.encoder.source_of(variable)
        if source in self.encoder.singles.values():
            return True
        return (source.kind, None) in self._given or (source.kind, variable.origin.field) in self._given

    def needs_no_record(self, variable: Variable) -> bool:
        return all(map(self.is_given, self.behind([variable])))

    def behind(self, terms: Iterable[Term]) -> Iterator[Variable]:
        """The variables of `terms`, and those of each search that they rest on."""
        pending, seen = variables(terms), set[str]()
        for variable in pending:
            if variable.name not in seen and variable.origin.kind:
                seen.add(variable.name)
                pending += variables(self.encoder.source_of(variable).terms)
                yield variable

    def _assumed(self, variable: Variable) -> Premise | None:
        """What holds of a variable whatever the tables hold."""
        if not variable.origin.kind or variable.origin.role == "unseen":
            return None
        source, field = self.encoder.source_of(variable), variable.origin.field
        facts = [self._of_its_record(source)]
        if variable.origin.role == "value" and field and source.kind != "outcome":
            low, high = LIMITS.get(source.columns[field].type, (None, None))
            facts += [] if low is None or high is None else [le(low, variable), le(variable, high)]
            declared = self.rules.tables[source.kind].fields.get(field)
            facts += [or_(*(eq(variable, word) for word in declared.choices))] if declared and declared.choices else []
        elif source.op == DRAWN or source.op == "sum" and self.is_never_negative(source):
            facts.append(le(0, variable))
        elif source.op == "business_days_between":
            days = sub(source.terms[1], source.terms[0])
            facts.append(or_(and_(le(0, variable), le(variable, days)), and_(le(days, variable), le(variable, 0))))
        elif source.op in BUSINESS:
            start, count = source.terms[0], source.terms[1] if source.terms[1:] else 0
            facts.append(ite(le(count, 0), le(start, variable), le(add(start, count), variable)))
        return Premise(and_(*facts))

    def _nests(self, source: Source) -> bool:
        """Other searches start from the row that it tests."""
        inner = map(self.encoder.source_of, variables(source.terms))
        return any(each is not source.bound and source.bound in each.needs for each in inner)

    def _is_never_negative(self, source: Source) -> bool:
        return Prover(self.assumed).proves(le(0, source.terms[1]), source.terms[0])

    def _of_its_record(self, source: Source) -> Term:
        """A record that was found passes its filter, and one that is referred to has that id."""
        if source.op == REFERENCE:
            return eq(source.read(self.rules.tables[source.kind].id)[0], source.terms[0])
        if source.op not in SELECTORS or not source.bound:
            return True
        return implies(source.present, self.about(source, source.bound, source.terms[0]))

    def about(self, source: Source, bound: Source, term: Term) -> Term:
        """`term`, with `source` as the record in hand. Nothing is known of the searches that then start from it."""

        def moved(variable: Variable) -> Term:
            if not variable.origin.kind or bound not in (own := self.encoder.source_of(variable)).needs:
                return variable
            if own.op == GIVEN:
                return source.read(variable.origin.field)[variable.origin.role == "has"]
            return variable.twin(source.name)

        return substitute([term], moved)[0]
