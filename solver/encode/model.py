"""A policy encoded for one shape of case: its cascade, outcome, citations and bans as terms."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from grammar.facts import LISTS, SINGLES, UNCITABLE
from grammar.rules.sorts import Typer
from grammar.rules.syntax import ASK, DENIALS, DENY_FULL, NO_LETTER, Ban, Expr, Row, Rules
from solver.batch.compiled import Bundle
from solver.encode.expressions import Meaning, Scope, Trace, record
from solver.encode.lists import ListEncoder
from solver.encode.terms import BLANKS, Term, Variable, and_, eq, first_of, ite, lt, not_, or_, sort_of, sub
from solver.encode.world import Place, Shape, World, holder

Cited = tuple[tuple[Place, Term], ...]
"""Records, each with the condition under which it is meant."""


class Step(NamedTuple):
    """One row of the cascade."""

    row: Row
    when: Meaning
    amount: Meaning
    trace: Trace
    """What the condition and the amount depend on."""


class Logic:
    """A checked rule file, and its encodings."""

    def __init__(self, rules: Rules, typer: Typer) -> None:
        self.rules, self.typer, self.sorts, self.schema = rules, typer, typer.sorts, typer.schema
        self._given = {(e.args[0].value, e.value) if e.args else (e.value, None) for e in rules.given}
        self.model: Callable[[Shape], Model] = lru_cache(maxsize=128)(lambda shape: Model(self, shape))
        self.outline: Callable[[Shape], Model] = lru_cache(maxsize=256)(lambda shape: Model(self, shape))
        """Models of which only a row or two is encoded. Questions follow the order of encoding, so no case uses one."""
        verdicts = [(row.decision, row.clause, row.reason, row.decision == ASK and row) for row in rules.rows]
        self.verdicts = [verdicts.index(verdict) for verdict in verdicts]
        """For each row, the first row with the same decision, clause and hold reason."""

    def is_given(self, kind: str, field: str) -> bool:
        return kind == "deduction" or (kind, None) in self._given or (kind, field) in self._given


class Model:
    def __init__(self, logic: Logic, shape: Shape, known: Callable[[Variable], Term] | None = None) -> None:
        self.logic, self.rules, self.shape = logic, logic.rules, shape
        self.world = World(logic.schema, shape, known)
        self.encoder = ListEncoder(logic.typer, self.world, self._outcome)
        self._steps: dict[int, Step] = {}
        self._meanings: dict[Expr | None, Meaning] = {}
        """The encoder keeps a part of all that it encodes, so a model that many cases share encodes each once."""
        self._bundles: dict[Hashable, Bundle] = {}

    def bundle(self, key: Hashable, terms: Callable[[], Iterable[Term]]) -> Bundle:
        if key not in self._bundles:
            self._bundles[key] = Bundle(tuple(terms()), self.encoder.searches)
        return self._bundles[key]

    def meaning(self, expr: Expr | None, scope: Scope | None = None) -> Meaning:
        """What `expr` means. A condition that was left out is true, and a record's value is its id."""
        if not scope and expr in self._meanings:
            return self._meanings[expr]
        meaning = self.encoder.shown(expr, scope or {}) if expr else Meaning(True)
        return meaning if scope else self._meanings.setdefault(expr, meaning)

    def holds(self, expr: Expr | None, scope: Scope | None = None) -> Term:
        meaning = self.meaning(expr, scope)
        return and_(meaning.has, meaning.value)

    def shown(self, expr: Expr | None, only_if: Expr | None = None, scope: Scope | None = None) -> tuple[Term, Term]:
        """The value of `expr`, which is blank if there is none, and whether there is one."""
        applies = self.holds(only_if, scope)
        value, has = (False, False) if applies is False else self.meaning(expr, scope)[:2]
        has = and_(applies, has)
        return ite(has, value, BLANKS[sort_of(value)]), has

    def step(self, index: int) -> Step:
        if index not in self._steps:
            row = self.rules.rows[index]
            when, trace = self.encoder.traced(row.when, {})
            amount = Meaning(self.world.at(("deduction", 0)).read("amount")[0] if row.decision == DENY_FULL else 0)
            if row.amount and when.value is not False:
                amount, more = self.encoder.traced(row.amount, {})
                trace.absorb(more)
            self._steps[index] = Step(row, when, amount, trace)
        return self._steps[index]

    @cached_property
    def steps(self) -> dict[int, Step]:
        """The rows that this shape does not rule out."""
        steps = (self.step(index) for index in range(len(self.rules.rows)))
        return {index: step for index, step in enumerate(steps) if step.when.value is not False}

    @cached_property
    def denials(self) -> list[int]:
        return [index for index, step in self.steps.items() if step.row.decision in DENIALS]

    def by_row(self, value: Callable[[int], Term]) -> Term:
        *cases, (_, last) = [(step.when.value, value(index)) for index, step in self.steps.items()]
        return first_of(cases, last)

    @cached_property
    def row(self) -> Term:
        return self.by_row(lambda index: index)

    @cached_property
    def _denying(self) -> dict[int, Term]:
        return {index: eq(self.row, index) for index in self.denials}

    @cached_property
    def verdict(self) -> Term:
        return self.by_row(self.logic.verdicts.__getitem__)

    @cached_property
    def amount(self) -> Term:
        return first_of([(fires, self.steps[index].amount.value) for index, fires in self._denying.items()], 0)

    @cached_property
    def route(self) -> Term:
        denied = or_(*self._denying.values())
        routes = [(self.holds(route.only_if), route.name) for route in self.rules.routes if denied is not False]
        return first_of([(not_(denied), NO_LETTER), *routes], NO_LETTER)

    def _outcome(self, field: str) -> Term:
        if field in ("amount", "route"):
            return self.amount if field == "amount" else self.route
        if field == "outstanding":
            repaid = self.world.at(("deduction", 0)).read("repaid")[0]
            return ite(lt(repaid, self.amount), sub(self.amount, repaid), 0)
        if field in ("evidence", "grounds"):
            return ""
        return self.by_row(lambda index: getattr(self.rules.rows[index], field))

    def required(self, index: int) -> Cited:
        """The records that the row says a letter must cite. An unseen record is at position -1."""
        return self.named(self.rules.rows[index].citing)

    def named(self, records: Iterable[Expr]) -> Cited:
        citing = (self.meaning(expr).cites for expr in records)
        return tuple((holder(slot.place), term) for cites in citing for slot, term in cites if term is not False)

    def supporting(self, index: int) -> Cited:
        """The records that the row's condition and amount depend on."""
        trace = self.step(index).trace
        searched = [(holder(place), term) for search in trace.searches.values() for place, term in search.needs]
        singles = [((kind, 0), True) for kind, field in trace.fields if not self.logic.is_given(kind, field)]
        return tuple((place, term) for place, term in [*searched, *singles] if term is not False)

    def consulted(self, index: int) -> set[str]:
        """The searches and single records behind `supporting`. An operand that a constant rules out adds none.

        A search ends in `@`, and a nested one in `@@`.
        """
        trace = self.step(index).trace
        singles = {kind for kind, field in trace.fields if not self.logic.is_given(kind, field)}
        return singles | {name.partition("@")[0] + ("@@" if "@" in name else "@") for name in trace.searches}

    def _when_denied(self, cited: Callable[[int], Cited]) -> dict[Place, Term]:
        return gather((place, and_(fires, term)) for row, fires in self._denying.items() for place, term in cited(row))

    @cached_property
    def must_cite(self) -> dict[Place, Term]:
        return self._when_denied(self.required)

    @cached_property
    def rests_on(self) -> dict[Place, Term]:
        return self._when_denied(self.supporting)

    @cached_property
    def tied(self) -> Term:
        """Some choice of a record that the outcome uses is a tie."""
        _ = self.outcome
        return or_(*(search.tied for search in self.encoder.searches.values()))

    @cached_property
    def outcome(self) -> tuple[Term, ...]:
        """Two readings of a file have the same outcome when they agree on all of these."""
        return (self.verdict, self.amount, self.route, *self.must_cite.values())

    @cached_property
    def places(self) -> list[Place]:
        """Every record that a letter could name."""
        slots = (slot for kind in (*SINGLES, *LISTS) if kind not in UNCITABLE for slot in self.world.slots[kind])
        return [slot.place for slot in slots if holder(slot.place) == slot.place]

    def scope(self, ban: Ban, place: Place) -> Scope:
        return {ban.variable: record(self.world.at(place))}

    def bans(self, place: Place) -> list[Ban]:
        return [ban for ban in self.rules.bans if ban.over == place[0]]

    def banned(self, place: Place) -> Bundle:
        """For each of the record's `bans`, whether it applies."""
        present = self.world.at(place).present
        applies = (and_(present, self.holds(ban.where, self.scope(ban, place))) for ban in self.bans(place))
        return self.bundle(("bans", place), lambda: applies)

    def forbidden(self, place: Place) -> Term:
        return or_(*self.banned(place).terms)

    def unseen_beside(self) -> "Model":
        """The same records as part of longer lists: any of them may be left out, and others may exist."""
        return self.logic.model(self.shape._replace(padded=True, unread=frozenset(LISTS)))


def gather(cited: Iterable[tuple[Place, Term]]) -> dict[Place, Term]:
    found: dict[Place, list[Term]] = {}
    for place, term in cited:
        found.setdefault(place, []).append(term)
    return {place: or_(*terms) for place, terms in found.items()}
