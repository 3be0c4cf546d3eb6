"""Gives each expression its type, and refuses those that have none."""

from collections.abc import Mapping

from grammar.diagnostic import CttError, Span, suggest
from grammar.facts import LISTS, SCHEMA, SINGLES, Column, Schema, Type
from grammar.rules.syntax import ASK, DECISIONS, NO_LETTER, QUANTIFIERS, SELECTORS, Expr, Rules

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
NUMBERS = (Type.MONEY, Type.DAYS, Type.COUNT)
ARITHMETIC: dict[tuple[Sort, str, Sort], Type] = {
    **{(number, op, number): number for number in NUMBERS for op in "+-"},
    (Type.DATE, "-", Type.DATE): Type.DAYS,
    (Type.DATE, "+", Type.DAYS): Type.DATE,
    (Type.DATE, "-", Type.DAYS): Type.DATE,
    (Type.COUNT, "*", Type.MONEY): Type.MONEY,
    (Type.MONEY, "*", Type.COUNT): Type.MONEY,
}
FUNCTIONS = ("first", "greater", "lesser", "year_end")


def describe(sort: Sort) -> str:
    names = {Type.MONEY: "money", Type.DAYS: "days", Type.TRUTH: "a condition", Type.TEXT: "text"}
    return "a record" if isinstance(sort, frozenset) else names.get(sort, f"a {sort}")


class Typer:
    """Types the expressions of one rule file, and remembers each in `sorts`."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.schema: Schema = SCHEMA | {"terms": rules.columns, "outcome": OUTCOME}
        self.sorts: dict[Expr, Sort] = {}
        self._depths: dict[Expr, int] = {}
        self._entered: list[str] = []
        self._nesting = 0

    def expect(self, expr: Expr, wanted: Type, scope: Scope) -> None:
        found = self._adapt(expr, self.sort(expr, scope), wanted)
        if found != wanted:
            raise CttError(f"expected {describe(wanted)}, found {describe(found)}", expr.span, _spelling(wanted))

    def sort(self, expr: Expr, scope: Scope) -> Sort:
        if expr not in self.sorts:
            self._nesting += 1
            if self._nesting <= MAX_DEPTH:
                self.sorts[expr] = self._infer(expr, scope)
                let = self.rules.lets.get(str(expr.value)) if expr.op == "name" else None
                below = [let.value] if let and let.value else expr.args
                self._depths[expr] = 1 + max((self._depths.get(arg, 0) for arg in below), default=0)
            if self._nesting > MAX_DEPTH or self._depths[expr] > MAX_DEPTH:
                raise CttError(f"this is nested more than {MAX_DEPTH} deep", expr.span, "split it into separate rows")
            self._nesting -= 1
        return self.sorts[expr]

    def bind(self, scope: Scope, variable: str, over: str, span: Span) -> Scope:
        if over not in LISTS:
            raise CttError(f"unknown list `{over}`", span, suggest(over, LISTS))
        if variable in self.names(scope):
            raise CttError(f"`{variable}` already has a meaning", span, "choose another name for the record")
        if len(scope.keys() - {"outcome"}) >= MAX_NESTED_LISTS:
            raise CttError(f"lists are nested more than {MAX_NESTED_LISTS} deep", span, "move the inner one to a `let`")
        return {**scope, variable: frozenset([over])}

    def names(self, scope: Scope) -> list[str]:
        return [*scope, *self.rules.lets, *self.rules.inputs, *SINGLES]

    def _infer(self, expr: Expr, scope: Scope) -> Sort:
        args = expr.args
        match expr.op:
            case "count" | "money" | "date" | "truth" | "days":
                return Type(expr.op)
            case "symbol":
                return Type.TEXT
            case "months":
                raise CttError(
                    "months can only be added to a date or taken from one", expr.span, "write `date + 6 months`"
                )
            case "name":
                return self._name(expr, scope)
            case "field":
                return self._field(expr, self.sort(args[0], scope))
            case "and" | "or" | "implies" | "not":
                for arg in args:
                    self.expect(arg, Type.TRUTH, scope)
            case "missing" | "present":
                self.sort(args[0], scope)
            case "tied":
                if not isinstance(self.sort(args[0], scope), frozenset):
                    raise CttError("only a chosen record can be tied", expr.span, "use it on `the`, `each` or `latest`")
            case "=" | "!=":
                self._alike(expr, args, scope, "compare")
                self._symbol(args[0], args[1])
                self._symbol(args[1], args[0])
            case "<" | "<=" | ">" | ">=":
                self._ordered(expr, self._alike(expr, args, scope, "compare"))
            case "+" | "-" | "*":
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

    def _name(self, expr: Expr, scope: Scope) -> Sort:
        name = str(expr.value)
        if name in scope:
            return scope[name]
        if name in SINGLES:
            return frozenset([name])
        if name in self.rules.inputs:
            return self.rules.inputs[name].type
        if name == "outcome":
            raise CttError("the outcome is not known yet here", expr.span, "use it in routes, letters and theorems")
        let = self.rules.lets.get(name)
        if not let or not let.value:
            raise CttError(f"unknown name `{name}`", expr.span, suggest(name, self.names(scope)))
        if name in self._entered:
            circle = " -> ".join([*self._entered[self._entered.index(name) :], name])
            raise CttError(f"`{name}` is defined in terms of itself", expr.span, f"break the cycle {circle}")
        self._entered.append(name)
        sort = self.sort(let.value, {})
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
        return self.schema[min(record)][name].type

    def _adapt(self, expr: Expr, sort: Sort, other: Sort) -> Sort:
        """A bare number can count days, and a bare 0 can be money."""
        return other if expr.op == "count" and (other == Type.DAYS or other == Type.MONEY and not expr.value) else sort

    def _alike(self, expr: Expr, args: tuple[Expr, ...], scope: Scope, verb: str) -> Sort:
        if len(args) != 2:
            raise CttError(f"`{expr.value}` takes two values", expr.span, f"write {expr.value}(a, b)")
        first, second = (self.sort(arg, scope) for arg in args)
        if isinstance(first, frozenset) and isinstance(second, frozenset) and "outcome" not in first | second:
            return first | second
        first, second = self._adapt(args[0], first, second), self._adapt(args[1], second, first)
        if first != second or isinstance(first, frozenset):
            raise CttError(f"cannot {verb} {describe(first)} and {describe(second)}", expr.span, _spelling(first))
        return first

    def _ordered(self, expr: Expr, sort: Sort) -> Sort:
        if sort not in (*NUMBERS, Type.DATE):
            raise CttError(f"{describe(sort)} has no order", expr.span, "use money, a date, days or a count")
        return sort

    def _arithmetic(self, expr: Expr, scope: Scope) -> Sort:
        left, right = expr.args
        if right.op == "months" and expr.op != "*":
            self.expect(left, Type.DATE, scope)
            return Type.DATE
        first, second = self.sort(left, scope), self.sort(right, scope)
        if expr.op != "*":
            first, second = self._adapt(left, first, second), self._adapt(right, second, first)
        if (first, expr.op, second) not in ARITHMETIC:
            message = f"`{expr.op}` cannot join {describe(first)} and {describe(second)}"
            raise CttError(message, expr.span, "write money as 250.00, a period as 30 days, a share as 1% of x")
        return ARITHMETIC[first, expr.op, second]

    def _call(self, expr: Expr, scope: Scope) -> Sort:
        if expr.value not in FUNCTIONS:
            raise CttError(f"unknown function `{expr.value}`", expr.span, suggest(str(expr.value), FUNCTIONS))
        if expr.value == "year_end":
            if len(expr.args) != 1:
                raise CttError("`year_end` takes one date", expr.span, "write year_end(invoice.dated)")
            self.expect(expr.args[0], Type.DATE, scope)
            return Type.DATE
        sort = self._alike(expr, expr.args, scope, "choose between")
        return sort if expr.value == "first" else self._ordered(expr, sort)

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
        return frozenset([expr.over]) if expr.op in SELECTORS else Type.TRUTH

    def _symbol(self, expr: Expr, other: Expr) -> None:
        """Refuses a word that `expr` can never equal."""
        rules = self.rules
        while expr.op == "name" and (let := rules.lets.get(str(expr.value))) and let.value:
            expr = let.value
        known: tuple[str, ...] | None = None
        if expr.op == "name" and expr.value in rules.inputs:
            known = rules.inputs[str(expr.value)].choices or None
        elif expr.op == "field":
            known = {
                "type": tuple(rules.types),
                "decision": (*DECISIONS, ASK),
                "clause": tuple(rules.clauses),
                "reason": tuple(row.reason for row in rules.rows),
                "route": (*(route.name for route in rules.routes), NO_LETTER),
            }.get(str(expr.value))
        if other.op == "symbol" and known is not None and other.value not in known:
            raise CttError(f"unknown word `{other.value}`", other.span, suggest(str(other.value), known))


def _spelling(sort: Sort) -> str:
    examples: dict[Sort, str] = {
        Type.MONEY: "money is written 250.00",
        Type.DATE: "a date is written 2026-03-30; one date less another gives days",
        Type.DAYS: "days are written 30 days",
        Type.TRUTH: "a condition is a comparison, or `x is present`",
    }
    return examples.get(sort, "both sides must measure the same thing")
