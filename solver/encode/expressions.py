"""Encodes the rule language's expressions as terms over a world's variables."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from grammar.diagnostic import CttError
from grammar.facts import DAY, SCALES, Type
from grammar.rules.measures import AMOUNTS, CALENDAR, ROUNDINGS
from grammar.rules.sorts import Typer
from grammar.rules.syntax import Expr
from solver.encode import calendar, numbers
from solver.encode.terms import Node, Term, add, and_, eq, first_of, implies, ite, mul, not_, or_, sort_of
from solver.encode.world import ID, Place, Slot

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
    per: Term = 1
    """A number is `value` divided by this, which is above zero. Money is in cents."""

    @property
    def number(self) -> numbers.Number:
        return self.value, self.per


Scope = Mapping[str, Meaning]


class Search(NamedTuple):
    """One search of a list. Its result is the same on any part of the list that holds `needs`."""

    name: str
    needs: tuple[tuple[Place, Term], ...]
    rivals: Options = ()
    tied: Term = False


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


class Encoder:
    """A subclass says what the records are, and how a list of them is searched."""

    def __init__(self, typer: Typer, outcome: Callable[[str], Term]) -> None:
        self._typer, self._rules, self._outcome = typer, typer.rules, outcome
        self._lets: dict[str, tuple[Meaning, Trace]] = {}
        self._trace = Trace()
        self._reached: list[Term] = []
        """The conditions under which the expression in hand is reached, within its own definition."""
        self._lock = threading.RLock()
        """Threads share a model, and one's work must not enter another's trace."""
        self._names = {let.value: name for name, let in self._rules.lets.items()}
        self._fields: dict[tuple[Meaning, str], Meaning] = {}
        self.landmarks: dict[Term, Type] = {}
        """The results of searches, where a large proof can be cut into small ones."""
        self.demands: list[Term] = []
        """What must hold for each choice of a record to use only values that are there."""
        self.excuse: Callable[[Expr], Term] = lambda _: False
        """Lets a caller find the use of a missing value that a failed demand comes from."""

    def traced(self, expr: Expr, scope: Scope) -> tuple[Meaning, Trace]:
        with self._lock:
            outer, self._trace, reached, self._reached = self._trace, Trace(), self._reached, []
            meaning = self.encode(expr, scope)
            inner, self._trace, self._reached = self._trace, outer, reached
        return meaning, inner

    def shown(self, expr: Expr, scope: Scope) -> Meaning:
        """As `encode`, but a record's value is its id. This and `traced` are the ways in for a shared model."""
        with self._lock:
            meaning, sort = self.encode(expr, scope), self._typer.sorts[expr]
            if isinstance(sort, Type) and sort in SCALES:
                return Meaning(numbers.rounded("round", (mul(meaning.value, SCALES[sort]), meaning.per)), meaning.has)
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
                return self.field(self.record(args[0], scope), str(expr.value))
            case "and" | "or" | "implies":
                left = self.need(args[0], scope)
                go_on = not_(left.value) if op == "or" else left.value
                right = Meaning(False) if go_on is False else self._where(go_on, self.need, args[1], scope)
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
                    then = self._where(condition.value, self.encode, args[1], scope)
                    otherwise = self._where(not_(condition.value), self.encode, args[2], scope)
                    chosen = _choose(condition.value, then, otherwise)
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
            case "money" | "rate" | "quantity" | "percent":
                number = Fraction(int(str(expr.value)), 100 if op == "money" else 10**6)
                number *= 100 if self._typer.sorts[expr] in AMOUNTS else 1
                return Meaning(number.numerator, per=number.denominator)
        return Meaning(expr.value.toordinal() if isinstance(expr.value, date) else expr.value)

    def _where(self, condition: Term, encode: Callable[[Expr, Scope], Meaning], expr: Expr, scope: Scope) -> Meaning:
        """Encodes what is reached only if `condition` holds."""
        self._reached.append(condition)
        try:
            return encode(expr, scope)
        finally:
            self._reached.pop()

    def record(self, expr: Expr, scope: Scope) -> Meaning:
        """The record that `expr` is, or names."""
        return self.encode(expr, scope)

    def field(self, of: Meaning, name: str) -> Meaning:
        if (of, name) not in self._fields:
            self._fields[of, name] = self._field(of, name)
        return self._fields[of, name]

    def _field(self, of: Meaning, name: str) -> Meaning:
        assert of.default
        read = [(chosen, *slot.read(name)) for slot, chosen in of.options]
        value = first_of([(chosen, value) for chosen, value, _ in read], of.default.read(name)[0])
        has = and_(of.has, *(implies(chosen, has) for chosen, _, has in read))
        return Meaning(value, has, per=SCALES.get(self._typer.schema[of.default.kind].get(name, ID).type, 1))

    def _name(self, name: str, scope: Scope) -> Meaning:
        if name in scope:
            return scope[name]
        if name not in self._rules.lets:
            return self._single(name)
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
        return Meaning(eq(*numbers.alike(left.number, right.number)[:2]), has)

    def _arithmetic(self, expr: Expr, scope: Scope) -> Meaning:
        left, name = self.need(expr.args[0], scope), str(expr.value or expr.op)
        if expr.op == "%":
            return Meaning(numbers.rounded("round", (mul(left.value, int(str(expr.value))), 10**6)), left.has)
        if name in ROUNDINGS:
            return Meaning(numbers.rounded(name, left.number), left.has)
        if expr.args[-1].op == "months":
            months = int(f"{expr.op}{expr.args[1].value}")
            if self._typer.sorts[expr] is Type.MONTH:
                return Meaning(add(left.value, months), left.has)
            self.landmarks[day := calendar.add_months(left.value, months)] = Type.DATE
            return Meaning(day, left.has)
        rest = [self.need(arg, scope) for arg in expr.args[1:]]
        has = and_(left.has, *(each.has for each in rest))
        if name in CALENDAR:
            value = calendar.FUNCTIONS[name](left.value, *(each.value for each in rest))
            self.landmarks |= {value: Type.DATE} if name == "year_end" else {}
            return Meaning(value, has)
        if (self._typer.sorts[expr], self._typer.sorts[expr.args[1]]) == (Type.TIME, Type.DAYS):
            rest = [Meaning(mul(rest[0].value, DAY))]
        if name == "/":
            has = and_(has, or_(not_(eq(rest[0].value, 0)), self.excuse(expr)))
        value, per = numbers.OPERATIONS[name](left.number, rest[0].number)
        return Meaning(value, has, per=per)

    def _fixed_per(self, search: Expr, keys: list[Meaning]) -> int:
        """The denominator that all of a search's keys can share."""
        pers = [key.per for key in keys if isinstance(key.per, int)]
        if len(pers) < len(keys):
            hint = "round each value, or divide the whole sum instead"
            raise CttError("this divides each record's value by a field", search.span, hint)
        return lcm(*pers)

    def _single(self, name: str) -> Meaning:
        """A name that is no definition."""
        raise NotImplementedError

    def _search(self, expr: Expr, scope: Scope) -> Meaning:
        raise NotImplementedError


def _choose(condition: Term, then: Meaning, otherwise: Meaning) -> Meaning:
    def merge(first: Options, second: Options) -> Options:
        sides = ((first, condition), (second, not_(condition)))
        return tuple((slot, and_(side, term)) for options, side in sides for slot, term in options)

    first, second, per = numbers.alike(then.number, otherwise.number)
    return Meaning(
        ite(condition, first, second),
        ite(condition, then.has, otherwise.has),
        merge(then.options, otherwise.options),
        otherwise.default,
        merge(then.cites, otherwise.cites),
        ite(condition, then.tied, otherwise.tied),
        per,
    )
