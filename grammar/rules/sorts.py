"""Gives each expression its type, and refuses those that have none."""

from collections.abc import Iterator, Mapping

from grammar.diagnostic import CttError, Span, suggest
from grammar.facts import LISTS, SCHEMA, SINGLES, Column, Schema, Type
from grammar.rules.measures import (
    AMOUNTS,
    ARITHMETIC,
    BUSINESS,
    CALENDAR,
    COMMON,
    FUNCTIONS,
    NUMBERS,
    OF_A_BALANCE,
    ORDERED,
    ROUNDED,
    ROUNDINGS,
)
from grammar.rules.syntax import (
    ASK,
    DECISIONS,
    DEDUCTIONS,
    EARLIER,
    LATER,
    NO_LETTER,
    QUANTIFIERS,
    SELECTORS,
    WEEKDAYS,
    Expr,
    Field,
    Rules,
)

Sort = Type | frozenset[str]
"""The type of a value, or the kinds of record that it may be."""
Scope = Mapping[str, Sort]

MAX_DEPTH = 150
MAX_NESTED_LISTS = 2
OUTCOME = {
    "amount": Column(Type.MONEY, False, "amount requested"),
    "outstanding": Column(Type.MONEY, False, "amount requested and not yet repaid"),
    **{name: Column(Type.TEXT, False, name) for name in ("decision", "clause", "reason", "route")},
    **{name: Column(Type.TEXT, False, name) for name in ("evidence", "grounds")},
}
ALLOWED = {name: Column(Type.MONEY, False, f"amount {name}") for name in ("allowed", "repaid")}
LITERALS = ("count", "money", "date", "truth", "days", "rate", "quantity", "percent", "minutes", "clock")


def describe(sort: Sort) -> str:
    names = {Type.MONEY: "money", Type.DAYS: "days", Type.TRUTH: "a condition", Type.TEXT: "text"}
    names |= {Type.EXACT: "unrounded money", Type.MINUTES: "minutes", Type.CLOCK: "a time of day"}
    return "a record" if isinstance(sort, frozenset) else names.get(sort, f"a {sort}")


class Typer:
    """Types the expressions of one rule file, and remembers each in `sorts`."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.schema: Schema = SCHEMA | {"terms": rules.columns, "outcome": OUTCOME}
        self.lists = {kind: kind for kind in LISTS}
        """For each name of a list, the kind of its records. `singles` has the same for each single record."""
        self.singles = {kind: kind for kind in SINGLES}
        if rules.tables:
            self.schema = {name: table.columns for name, table in rules.tables.items()} | {"outcome": OUTCOME | ALLOWED}
            self.lists = {name: name for name in rules.tables} | dict.fromkeys((EARLIER, LATER), DEDUCTIONS)
            self.singles = {"deduction": DEDUCTIONS} | ({rules.lines.variable: rules.lines.over} if rules.lines else {})
        self.sorts: dict[Expr, Sort] = {}
        self._depths: dict[Expr, int] = {}
        self._entered: list[str] = []
        self._nesting = 0

    def expect(self, expr: Expr, wanted: Type, scope: Scope) -> None:
        found = self._adapt(expr, self.sort(expr, scope), wanted)
        if found != wanted:
            hint = _spelling(found if found == Type.EXACT else wanted)
            raise CttError(f"expected {describe(wanted)}, found {describe(found)}", expr.span, hint)

    def sort(self, expr: Expr, scope: Scope) -> Sort:
        if expr not in self.sorts:
            self._nesting += 1
            if self._nesting <= MAX_DEPTH:
                self.sorts[expr] = self._infer(expr, scope)
                below = self._definition(expr) or expr.args
                self._depths[expr] = 1 + max((self._depths.get(arg, 0) for arg in below), default=0)
            if self._nesting > MAX_DEPTH or self._depths[expr] > MAX_DEPTH:
                raise CttError(f"this is nested more than {MAX_DEPTH} deep", expr.span, "split it into separate rows")
            self._nesting -= 1
        return self.sorts[expr]

    def bind(self, scope: Scope, variable: str, over: str, span: Span) -> Scope:
        if over not in self.lists:
            raise CttError(f"unknown list `{over}`", span, suggest(over, self.lists))
        if variable in self.names(scope):
            raise CttError(f"`{variable}` already has a meaning", span, "choose another name for the record")
        if len(scope.keys() - {"outcome"}) >= MAX_NESTED_LISTS:
            raise CttError(f"lists are nested more than {MAX_NESTED_LISTS} deep", span, "move the inner one to a `let`")
        return {**scope, variable: frozenset([self.lists[over]])}

    def names(self, scope: Scope) -> list[str]:
        return [*scope, *self.rules.lets, *self.rules.inputs, *self.rules.balances, *self.singles]

    def declared(self, expr: Expr) -> Field | None:
        """The declared field that `expr` reads, directly or through definitions."""
        expr = self._defined(expr)
        kinds = self.sorts.get(expr.args[0]) if expr.op == "field" else None
        kind = min(kinds) if isinstance(kinds, frozenset) else self.target(expr.args[0]) if kinds else ""
        return self.rules.tables[kind].fields.get(str(expr.value)) if kind in self.rules.tables else None

    def target(self, expr: Expr) -> str:
        """The table that `expr` refers to, if it is a reference."""
        field = self.declared(expr)
        return field.kind if field and field.kind in self.rules.tables else ""

    def _texts(self, expr: Expr) -> Iterator[Field | str]:
        """The declared fields of text, and the words, whose value `expr` may have."""
        expr = self._defined(expr)
        record = self.sorts.get(expr.args[0] if expr.op == "field" and expr.value == "id" else expr)
        if expr.op == "symbol":
            yield str(expr.value)
        elif isinstance(record, frozenset):
            tables = (self.rules.tables[kind] for kind in record if kind in self.rules.tables)
            yield from (table.fields[name] for table in tables if (name := table.id or table.part_of))
        elif field := self.declared(expr):
            yield from [field] * (field.type is Type.TEXT)
        elif expr.op == "if" or expr.op == "call" and expr.value == "first":
            yield from (text for arg in expr.args[-2:] for text in self._texts(arg))

    def _defined(self, expr: Expr) -> Expr:
        while expr.op == "name" and (let := self.rules.lets.get(str(expr.value))) and let.value:
            expr = let.value
        return expr

    def _definition(self, expr: Expr) -> tuple[Expr, ...]:
        name = str(expr.value) if expr.op == "name" else ""
        if balance := self.rules.balances.get(name):
            return balance.earned, *balance.keys
        return (let.value,) if (let := self.rules.lets.get(name)) and let.value else ()

    def _infer(self, expr: Expr, scope: Scope) -> Sort:
        args = expr.args
        match expr.op:
            case op if op in LITERALS:
                return Type(expr.op)
            case "symbol":
                self.rules.words.append(str(expr.value))
                return Type.TEXT
            case "months":
                raise CttError(
                    "months can only be added to a date or taken from one", expr.span, "write `date + 6 months`"
                )
            case "name":
                return self._name(expr, scope)
            case "field":
                if args[0].op == "name" and args[0].value == "outcome" and "outcome" in scope:
                    self.sorts[args[0]] = scope["outcome"]
                return self._field(expr, self.record(args[0], scope))
            case "and" | "or" | "implies" | "not":
                for arg in args:
                    self.expect(arg, Type.TRUTH, scope)
            case "missing" | "present":
                self.sort(args[0], scope)
            case "tied":
                if not isinstance(self.sort(args[0], scope), frozenset):
                    raise CttError("only a chosen record can be tied", expr.span, "use it on `the`, `each` or `latest`")
            case "=" | "!=":
                if not self._names_a_record(args, scope):
                    self._alike(expr, args, scope, "compare")
                self.rules.compared.append([*self._texts(args[0]), *self._texts(args[1])])
                self._symbol(args[0], args[1])
                self._symbol(args[1], args[0])
            case "<" | "<=" | ">" | ">=":
                self._ordered(expr, self._alike(expr, args, scope, "compare"))
            case "+" | "-" | "*" | "/":
                return self._arithmetic(expr, scope)
            case "%":
                self.expect(args[0], Type.MONEY, scope)
                return Type.MONEY
            case "if":
                self.expect(args[0], Type.TRUTH, scope)
                return self._alike(expr, args[1:], scope, "choose between")
            case "call":
                return self._call(expr, scope)
            case op if op in QUANTIFIERS:
                return self._quantifier(expr, self.bind(scope, str(expr.value), expr.over, expr.span))
        return Type.TRUTH

    def record(self, expr: Expr, scope: Scope) -> Sort:
        """As `sort`, but a reference stands for the record that it names."""
        sort = self.sort(expr, scope)
        return frozenset([target]) if (target := self.target(expr)) else sort

    def _names_a_record(self, args: tuple[Expr, ...], scope: Scope) -> bool:
        """One side is a record, and the other a reference to its table."""
        sorts = [self.sort(arg, scope) for arg in args]
        return Type.TEXT in sorts and self.record(args[0], scope) == self.record(args[1], scope) != Type.TEXT

    def _name(self, expr: Expr, scope: Scope) -> Sort:
        name = str(expr.value)
        if name == "outcome" and name in scope:
            raise CttError("`outcome` is no value by itself", expr.span, "name a field, such as `outcome.amount`")
        if name in scope:
            return scope[name]
        if name in self.singles:
            return frozenset([self.singles[name]])
        if name in self.rules.inputs:
            return self.rules.inputs[name].type
        if name == "outcome":
            raise CttError("the outcome is not known yet here", expr.span, "use it in routes, letters and theorems")
        if not (definition := self._definition(expr)):
            raise CttError(f"unknown name `{name}`", expr.span, suggest(name, self.names(scope)))
        if name in self._entered:
            circle = " -> ".join([*self._entered[self._entered.index(name) :], name])
            raise CttError(f"`{name}` is defined in terms of itself", expr.span, f"break the cycle {circle}")
        self._entered.append(name)
        sort, *_ = [self.sort(part, {}) for part in definition]
        if name in self.rules.balances:
            self.expect(definition[0], sort := Type.MONEY, {})
        self._entered.pop()
        return sort

    def _field(self, expr: Expr, record: Sort) -> Sort:
        name = str(expr.value)
        if not isinstance(record, frozenset):
            raise CttError(f"{describe(record)} has no field `{name}`", expr.span, "only records have fields")
        if name == "id" and "outcome" not in record:
            return Type.TEXT
        for kind in sorted(record):
            if name not in self.schema[kind]:
                raise CttError(f"`{kind}` has no field `{name}`", expr.span, suggest(name, self.schema[kind]))
        if len({self.schema[kind][name].type for kind in record}) > 1:
            raise CttError(
                f"`{name}` has another type in each of these records", expr.span, "choose between the fields"
            )
        return self.schema[min(record)][name].type

    def _adapt(self, expr: Expr, sort: Sort, other: Sort) -> Sort:
        """A bare number can count days, a bare 0 can measure anything, and a decimal can be a rate or a quantity."""
        if expr.op == "count":
            return other if other == Type.DAYS or other in NUMBERS and not expr.value else sort
        if expr.op in ("money", "rate", "quantity") and other in (Type.RATE, Type.QUANTITY, Type.RATIO):
            self.sorts[expr] = Type.RATE if other == Type.RATE else Type.QUANTITY
        elif expr.op == "rate" and other in (Type.MONEY, Type.COUNT):
            self.sorts[expr] = Type.EXACT if other == Type.MONEY else Type.QUANTITY
        return self.sorts[expr]

    def _alike(self, expr: Expr, args: tuple[Expr, ...], scope: Scope, verb: str) -> Sort:
        if len(args) != 2:
            raise CttError(f"`{expr.value}` takes two values", expr.span, f"write {expr.value}(a, b)")
        first, second = (self.sort(arg, scope) for arg in args)
        if isinstance(first, frozenset) and isinstance(second, frozenset) and "outcome" not in first | second:
            return first | second
        first, second = self._adapt(args[0], first, second), self._adapt(args[1], second, first)
        if (first, second) not in COMMON:
            raise CttError(f"cannot {verb} {describe(first)} and {describe(second)}", expr.span, _spelling(first))
        return COMMON[first, second]

    def _ordered(self, expr: Expr, sort: Sort) -> Sort:
        if sort not in ORDERED:
            raise CttError(f"{describe(sort)} has no order", expr.span, "use money, a date, days or a count")
        return sort

    def _arithmetic(self, expr: Expr, scope: Scope) -> Sort:
        left, right = expr.args
        if right.op == "months" and expr.op in "+-":
            if self.sort(left, scope) == Type.MONTH:
                return Type.MONTH
            self.expect(left, Type.DATE, scope)
            return Type.DATE
        first, second = self.sort(left, scope), self.sort(right, scope)
        if expr.op in "+-":
            first, second = self._adapt(left, first, second), self._adapt(right, second, first)
        elif right.op == "rate" and first in AMOUNTS:
            second = self.sorts[right] = Type.QUANTITY
        elif left.op == "rate" and second in AMOUNTS:
            first = self.sorts[left] = Type.QUANTITY
        if (first, expr.op, second) not in ARITHMETIC:
            message = f"`{expr.op}` cannot join {describe(first)} and {describe(second)}"
            raise CttError(message, expr.span, "write money as 250.00, a period as 30 days, a share as 1% of x")
        return ARITHMETIC[first, expr.op, second]

    def _call(self, expr: Expr, scope: Scope) -> Sort:
        if expr.value not in FUNCTIONS:
            raise CttError(f"unknown function `{expr.value}`", expr.span, suggest(str(expr.value), FUNCTIONS))
        name, args = str(expr.value), expr.args
        if name in CALENDAR or name in BUSINESS:
            return self._calendar(expr, scope)
        if name in OF_A_BALANCE:
            if len(args) != 1 or args[0].op != "name" or args[0].value not in self.rules.balances:
                raise CttError(f"`{name}` takes one balance", expr.span, suggest("", self.rules.balances))
            return self.sort(args[0], scope)
        if name in ROUNDINGS:
            sort = self.sort(args[0], scope)
            if len(args) != 1 or not isinstance(sort, Type) or sort not in ROUNDED:
                raise CttError(f"`{name}` takes one amount or quantity", expr.span, "it gives whole cents, or a count")
            return ROUNDED[sort]
        sort = self._alike(expr, expr.args, scope, "choose between")
        return sort if expr.value == "first" else self._ordered(expr, sort)

    def _calendar(self, expr: Expr, scope: Scope) -> Type:
        name = str(expr.value)
        takes, gives = (CALENDAR | BUSINESS)[name]
        wanted = [*map(describe, takes), *["a table of holidays"] * (name in BUSINESS)]
        if len(expr.args) != len(wanted):
            usage = f"write {name}({', '.join(wanted)})"
            raise CttError(f"`{name}` takes {' and '.join(wanted).replace('a date', 'one date', 1)}", expr.span, usage)
        for arg, type in zip(expr.args, takes, strict=False):
            self.expect(arg, type, scope)
        if name in BUSINESS:
            last, dated = expr.args[-1], [table.name for table in self.rules.tables.values() if table.first("date")]
            if last.op != "name" or last.value not in dated:
                raise CttError("expected a declared table with a date", last.span, suggest(str(last.value), dated))
        return gives

    def _quantifier(self, expr: Expr, scope: Scope) -> Sort:
        where, *rest = expr.args
        self.expect(where, Type.TRUTH, scope)
        if expr.op == "every":
            self.expect(rest[0], Type.TRUTH, scope)
        elif rest:
            key = self._ordered(rest[0], self.sort(rest[0], scope))
            if expr.op == "sum" and key not in NUMBERS:
                raise CttError("dates cannot be summed", rest[0].span, "sum money, days or a count")
            if expr.op == "sum":
                return key
        return frozenset([self.lists[expr.over]]) if expr.op in SELECTORS else Type.TRUTH

    def _symbol(self, expr: Expr, other: Expr) -> None:
        """Refuses a word that `expr` can never equal."""
        rules = self.rules
        expr = self._defined(expr)
        known: tuple[str, ...] | None = None
        if expr.op == "name" and expr.value in rules.inputs:
            known = rules.inputs[str(expr.value)].choices or None
        elif expr.op == "call" and expr.value == "weekday":
            known = WEEKDAYS
        elif field := self.declared(expr):
            is_the_type = field is rules.tables[DEDUCTIONS].fields.get("type")
            known = field.choices or tuple(rules.types) * is_the_type or None
        elif expr.op == "field":
            known = {
                "type": tuple(rules.types),
                "decision": (*DECISIONS, ASK, *rules.outcomes),
                "clause": tuple(rules.clauses),
                "reason": tuple(row.reason for row in rules.all_rows),
                "route": (*(route.name for route in rules.routes), NO_LETTER),
            }.get(str(expr.value))
        if other.op == "symbol" and known is not None and other.value not in known:
            raise CttError(f"unknown word `{other.value}`", other.span, suggest(str(other.value), known))


def _spelling(sort: Sort) -> str:
    examples: dict[Sort, str] = {
        Type.MONEY: "money is written 250.00",
        Type.DATE: "a date is written 2026-03-30; one date less another gives days",
        Type.DAYS: "days are written 30 days",
        Type.EXACT: "say how it is rounded: round(...), round_up(...) or round_down(...)",
        Type.RATE: "a rate is money for each unit: multiply it by a quantity, or declare both fields as `rate`",
        Type.TIME: "date_of(time) gives its date, and clock_of(time) its time of day",
        Type.PERCENT: "a percent is written 1.5%",
        Type.TRUTH: "a condition is a comparison, or `x is present`",
    }
    return examples.get(sort, "both sides must measure the same thing")
