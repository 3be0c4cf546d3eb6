"""Encodes the rule language's expressions as terms over a world's variables."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from grammar.facts import SINGLES, Type
from grammar.rules.syntax import SELECTORS, Expr, Rules
from solver import calendar
from solver.terms import (
    Node,
    Origin,
    Term,
    Variable,
    add,
    and_,
    div,
    eq,
    first_of,
    implies,
    ite,
    le,
    lt,
    mul,
    not_,
    or_,
    sort_of,
    sub,
    total,
)
from solver.world import ID, Place, Slot, World

Options = tuple[tuple[Slot, Term], ...]


class Meaning(NamedTuple):
    """A value, and whether there is one. A record is one of `options`; its `value` means nothing."""

    value: Term
    has: Term = True
    options: Options = ()
    default: Slot | None = None
    """Supplies the fields of a record that is missing, so that nothing can be proved of them."""
    cites: Options = ()
    tied: Term = False


Scope = Mapping[str, Meaning]


class Search(NamedTuple):
    """One search of a list. Its result is the same on any part of the list that holds `needs`."""

    name: str
    needs: tuple[tuple[Place, Term], ...]
    rivals: Options = ()
    tied: Term = False
    passing: tuple[Place, ...] = ()
    """The records that may pass its filter. To this search, any other might as well be absent."""


@dataclass
class Trace:
    """What an expression depends on."""

    searches: dict[str, Search] = field(default_factory=dict)
    fields: dict[tuple[str, str], None] = field(default_factory=dict)
    """Fields of the records that a file has only one of."""
    lets: dict[str, None] = field(default_factory=dict)

    def absorb(self, other: "Trace") -> None:
        self.searches |= other.searches
        self.fields |= other.fields
        self.lets |= other.lets


def record(slot: Slot) -> Meaning:
    return Meaning(False, True, ((slot, True),), slot, ((slot, True),))


BINARY: dict[str, Callable[[Term, Term], Term]] = {
    "<": lt,
    "<=": le,
    ">": lambda a, b: lt(b, a),
    ">=": lambda a, b: le(b, a),
    "+": add,
    "-": sub,
    "*": mul,
    "greater": lambda a, b: ite(lt(a, b), b, a),
    "lesser": lambda a, b: ite(lt(a, b), a, b),
}


class Encoder:
    def __init__(self, rules: Rules, world: World, outcome: Callable[[str], Term]) -> None:
        self._rules, self._world, self._outcome = rules, world, outcome
        self._lets: dict[str, tuple[Meaning, Trace]] = {}
        self._trace = Trace()
        self._lock = threading.RLock()
        """Threads share a model, and one's work must not enter another's trace."""
        self._names = {let.value: name for name, let in rules.lets.items()}
        self.searches: dict[str, Search] = {}
        self._fields: dict[tuple[Meaning, str], Meaning] = {}
        self.landmarks: dict[Term, Type] = {}
        """The results of searches, where a large proof can be cut into small ones."""
        self.demands: list[Term] = []
        """What must hold for each choice of a record to use only values that are there."""
        self.excuse: Callable[[Expr], Term] = lambda _: False
        """Lets a caller find the use of a missing value that a failed demand comes from."""

    def traced(self, expr: Expr, scope: Scope) -> tuple[Meaning, Trace]:
        with self._lock:
            outer, self._trace = self._trace, Trace()
            meaning = self.encode(expr, scope)
            inner, self._trace = self._trace, outer
        return meaning, inner

    def shown(self, expr: Expr, scope: Scope) -> Meaning:
        """As `encode`, but a record's value is its id. This and `traced` are the ways in for a shared model."""
        with self._lock:
            meaning = self.encode(expr, scope)
            return meaning._replace(value=self.field(meaning, "id").value) if meaning.default else meaning

    def need(self, expr: Expr, scope: Scope) -> Meaning:
        meaning = self.encode(expr, scope)
        return meaning if meaning.has is True else meaning._replace(has=or_(meaning.has, self.excuse(expr)))

    def encode(self, expr: Expr, scope: Scope) -> Meaning:
        op, args = expr.op, expr.args
        match op:
            case "name":
                return self._name(str(expr.value), scope)
            case "field":
                if args[0].op == "name" and args[0].value == "outcome":
                    return Meaning(self._outcome(str(expr.value)))
                return self.field(self.encode(args[0], scope), str(expr.value))
            case "and" | "or" | "implies":
                left = self.need(args[0], scope)
                go_on = not_(left.value) if op == "or" else left.value
                right = Meaning(False) if go_on is False else self.need(args[1], scope)
                value = {"and": and_, "or": or_, "implies": implies}[op](left.value, right.value)
                return Meaning(value, and_(left.has, implies(go_on, right.has)))
            case "not":
                operand = self.need(args[0], scope)
                return Meaning(not_(operand.value), operand.has)
            case "=" | "!=":
                same = self._same(args[0], args[1], scope)
                return same if op == "=" else Meaning(not_(same.value), same.has)
            case "present" | "missing":
                has = self.encode(args[0], scope).has
                return Meaning(has if op == "present" else not_(has))
            case "tied":
                return Meaning(self.encode(args[0], scope).tied)
            case "if":
                condition = self.need(args[0], scope)
                if isinstance(condition.value, Node):
                    chosen = _choose(condition.value, self.encode(args[1], scope), self.encode(args[2], scope))
                else:
                    chosen = self.encode(args[1 if condition.value else 2], scope)
                return chosen._replace(has=and_(condition.has, chosen.has))
            case "call" if expr.value == "first":
                preferred, fallback = self.encode(args[0], scope), self.encode(args[1], scope)
                return _choose(preferred.has, preferred._replace(has=True), fallback)
            case _ if expr.over:
                return self._search(expr, scope)
            case _ if args:
                return self._arithmetic(expr, scope)
        return Meaning(expr.value.toordinal() if isinstance(expr.value, date) else expr.value)

    def field(self, of: Meaning, name: str) -> Meaning:
        if (of, name) not in self._fields:
            self._fields[of, name] = self._field(of, name)
        for slot, _ in of.options:
            if slot.kind in SINGLES:
                self._trace.fields[slot.kind, name] = None
        return self._fields[of, name]

    def _field(self, of: Meaning, name: str) -> Meaning:
        assert of.default
        read = [(chosen, *slot.read(name)) for slot, chosen in of.options]
        value = first_of([(chosen, value) for chosen, value, _ in read], of.default.read(name)[0])
        has = and_(of.has, *(implies(chosen, has) for chosen, _, has in read))
        if len(of.options) > 1:
            self.landmarks |= {value: self._world.schema[of.default.kind].get(name, ID).type, has: Type.TRUTH}
        return Meaning(value, has)

    def _name(self, name: str, scope: Scope) -> Meaning:
        if name in scope:
            return scope[name]
        if name in SINGLES:
            return record(self._world.slots[name][0])
        if name in self._rules.inputs:
            return self.field(self._name("terms", scope), name)
        if name not in self._lets:
            definition = self._rules.lets[name].value
            assert definition
            meaning, _ = self._lets[name] = self.traced(definition, {})
            if type(meaning.value) is Node and not meaning.value.name:
                meaning.value.name = name
        meaning, trace = self._lets[name]
        self._trace.lets[name] = None
        self._trace.absorb(trace)
        return meaning

    def _same(self, first: Expr, second: Expr, scope: Scope) -> Meaning:
        """A missing record or text equals nothing. Any other value must be there to be compared."""
        left, right = self.encode(first, scope), self.encode(second, scope)
        if left.default:
            same = (and_(a, b) for one, a in left.options for other, b in right.options if one is other)
            return Meaning(or_(*same))
        if sort_of(left.value) == "Text":
            return Meaning(and_(left.has, right.has, eq(left.value, right.value)))
        has = and_(or_(left.has, self.excuse(first)), or_(right.has, self.excuse(second)))
        return Meaning(eq(left.value, right.value), has)

    def _arithmetic(self, expr: Expr, scope: Scope) -> Meaning:
        left = self.need(expr.args[0], scope)
        if expr.op == "%":
            return Meaning(div(add(mul(left.value, int(str(expr.value))), 5_000), 10_000), left.has)
        if expr.value == "year_end" or expr.args[1].op == "months":
            day = (
                calendar.year_end(left.value)
                if expr.value
                else calendar.add_months(left.value, int(f"{expr.op}{expr.args[1].value}"))
            )
            self.landmarks[day] = Type.DATE
            return Meaning(day, left.has)
        right = self.need(expr.args[1], scope)
        return Meaning(BINARY[str(expr.value or expr.op)](left.value, right.value), and_(left.has, right.has))

    def _search(self, expr: Expr, scope: Scope) -> Meaning:
        outer = [meaning.default for meaning in scope.values() if meaning.default]
        name = "@".join(
            [self._names.get(expr) or f"rule-{expr.span.line}-{expr.span.column}", *(s.name for s in outer)]
        )
        slots, unseen = self._world.slots[expr.over], Slot(self._world, expr.over, -1, name)
        tests = [self._test(expr, slot, scope) for slot in slots]
        passes, keys = [test[0] for test in tests], [test[1] for test in tests]
        sound = and_(*(test[2] for test in tests))
        origin = Origin("closed", expr.over, -1, name)
        closed: Term = Variable(f"{name}@closed", "Bool", origin) if expr.over in self._world.shape.unread else True
        search = Search(name, ())
        if expr.op in SELECTORS:
            self.demands.append(sound)
            best = passes
            if len(expr.args) > 1 and len(slots) > 1:
                floor = self.encode(expr.args[1], {**scope, str(expr.value): record(unseen)}).value
                best = _best(passes, keys, floor, latest=expr.op == "latest")
            chosen, tied = _one(best, Variable(f"{name}@pick", "Int", origin._replace(role="pick")))
            needed = best if expr.op == "each" else chosen
            stranger = () if closed is True else ((unseen, and_(not_(closed), self._test(expr, unseen, scope)[0])),)
            options, cites = (
                tuple((slot, and_(closed, it)) for slot, it in zip(slots, terms, strict=True) if it is not False)
                + stranger
                for terms in (chosen, needed)
            )
            has = or_(and_(closed, or_(*passes)), *(term for _, term in stranger))
            maybe_tied = Variable(f"{name}@tied", "Bool", origin._replace(role="unseen"))
            meaning = Meaning(False, has, options, unseen, cites, ite(closed, tied, maybe_tied))
            search = Search(name, (), tuple(zip(slots, best, strict=True)), tied)
        else:
            value = (
                or_(*passes)
                if expr.op == "some"
                else and_(*map(implies, passes, keys))
                if expr.op == "every"
                else total(ite(passed, key, 0) for passed, key in zip(passes, keys, strict=True))
            )
            unknown = Variable(f"{name}@result", sort_of(value), origin._replace(role="unseen"))
            meaning = Meaning(ite(closed, value, unknown), sound)
            needed = _one(passes, -1)[0] if expr.op == "some" else passes
        if not outer:
            self.landmarks[meaning.has if expr.op in SELECTORS else meaning.value] = Type.TRUTH
        reached = and_(*(slot.present for slot in outer))
        needs = tuple(
            (slot.place, and_(reached, term)) for slot, term in zip(slots, needed, strict=True) if term is not False
        )
        passing = tuple(slot.place for slot, term in zip(slots, passes, strict=True) if term is not False)
        self.searches[name] = self._trace.searches[name] = search._replace(needs=needs, passing=passing)
        return meaning

    def _test(self, expr: Expr, slot: Slot, scope: Scope) -> tuple[Term, Term, Term]:
        """Whether `slot` passes the search's filter, its key, and whether both use only values that are there."""
        scope = {**scope, str(expr.value): record(slot)}
        where = self.need(expr.args[0], scope)
        passes = and_(slot.present, where.value)
        key = self.need(expr.args[1], scope) if len(expr.args) > 1 and passes is not False else Meaning(0)
        return passes, key.value, and_(implies(slot.present, where.has), implies(passes, key.has))


def _choose(condition: Term, then: Meaning, otherwise: Meaning) -> Meaning:
    def merge(first: Options, second: Options) -> Options:
        sides = ((first, condition), (second, not_(condition)))
        return tuple((slot, and_(side, term)) for options, side in sides for slot, term in options)

    return Meaning(
        ite(condition, then.value, otherwise.value),
        ite(condition, then.has, otherwise.has),
        merge(then.options, otherwise.options),
        otherwise.default,
        merge(then.cites, otherwise.cites),
        ite(condition, then.tied, otherwise.tied),
    )


def _best(passes: list[Term], keys: list[Term], top: Term, latest: bool) -> list[Term]:
    """For each record, whether it passes and no other that passes outranks it. `top` starts as any value."""
    found: Term = False
    for passed, key in zip(passes, keys, strict=True):
        outranks = lt(top, key) if latest else lt(key, top)
        found, top = or_(found, passed), ite(and_(passed, or_(not_(found), outranks)), key, top)
    return [and_(passed, eq(key, top)) for passed, key in zip(passes, keys, strict=True)]


def _one(best: list[Term], pick: Term) -> tuple[list[Term], Term]:
    """Keeps one of `best`, and says whether there was a tie. `pick` is free, so a tie can go any way."""
    if len(best) < 2:
        return best, False
    earlier: list[Term] = [False, *accumulate(best[:-1], or_)]
    tied = or_(*map(and_, earlier, best))
    named = [eq(pick, position) for position in range(len(best))]
    picked = and_(tied, or_(*map(and_, best, named)))
    return [and_(it, ite(picked, this, not_(seen))) for it, this, seen in zip(best, named, earlier, strict=True)], tied
