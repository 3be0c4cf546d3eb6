"""Checks that a parsed rule file is a whole, well-typed policy."""

from collections.abc import Collection

from grammar.diagnostic import CttError, Span, suggest
from grammar.facts import LISTS, SINGLES, UNCITABLE, Type
from grammar.rules.sorts import Scope, Typer
from grammar.rules.syntax import DENIALS, DENY_PARTIAL, HOLD, NONE, Expr, Row, Rules, Sentence, Theorem

DECIDED: Scope = {"outcome": frozenset(["outcome"])}
TOP = Span(1, 1, 1)


def check_rules(rules: Rules) -> Typer:
    """Raises the first mistake in `rules`; otherwise returns the type of each of its expressions."""
    typer = Typer(rules)
    _declarations(rules)
    for let in rules.lets.values():
        typer.sort(Expr("name", (), let.span, let.name), {})
    for expr in rules.given:
        _fact(typer, expr, SINGLES)
    for reading in rules.readings.values():
        assert reading.value
        typer.sort(reading.value, {})
        _condition(typer, reading.only_if, {})
    for row in rules.rows:
        _row(typer, row)
    for ban in rules.bans:
        scope = typer.bind({}, ban.variable, ban.over, ban.span)
        typer.expect(ban.where, Type.TRUTH, scope)
        _sentences(typer, ban.saying, scope)
    for route in rules.routes:
        _condition(typer, route.only_if, DECIDED)
        _only_fields(route.only_if, {"amount", "decision", "clause"})
    for flag in rules.flags:
        _condition(typer, flag.only_if, DECIDED)
        _only_fields(flag.only_if, {"amount", "decision", "clause", "reason", "route"})
        _sentences(typer, flag.saying, DECIDED)
    for panel in rules.panels:
        _condition(typer, panel.only_if, {})
        for expr in panel.shows:
            typer.sort(expr, {})
    for term in rules.terms:
        typer.sort(term.value, DECIDED)
    if rules.deadline:
        typer.expect(rules.deadline, Type.DATE, {})
    _sentences(typer, rules.letter, DECIDED)
    for theorem in rules.theorems.values():
        _theorem(typer, theorem)
    return typer


def _declarations(rules: Rules) -> None:
    taken = {*SINGLES, *LISTS, "outcome", "id"}
    declared = [(name, item.span) for name, item in rules.inputs.items()]
    for name, span in declared + [(name, let.span) for name, let in rules.lets.items()]:
        if name in taken:
            raise CttError(f"`{name}` already has a meaning", span, "choose another name")
        taken.add(name)
    if not rules.rows:
        raise CttError("the policy decides nothing", TOP, "add `decide in order` and its rows")
    denial = next((row for row in rules.rows if row.decision in DENIALS), None)
    if denial and not rules.letter:
        raise CttError("a denial needs a letter", denial.span, 'add `letter within 600 characters "..."`')
    if denial and (not rules.routes or rules.routes[-1].only_if):
        span = rules.routes[-1].span if rules.routes else denial.span
        raise CttError("some denials would have no route", span, "end the routes with one that has no `if`")


def _row(typer: Typer, row: Row) -> None:
    typer.expect(row.when, Type.TRUTH, {})
    denial = row.decision in DENIALS
    for word, needed, present in [
        ("under", denial, row.clause != NONE),
        ("citing", denial, bool(row.citing)),
        ("for", row.decision == DENY_PARTIAL, bool(row.amount)),
        ("reason", row.decision == HOLD, row.reason != NONE),
    ]:
        if needed != present:
            verb, fix = ("needs", "add") if needed else ("takes no", "remove")
            raise CttError(f"{row.decision} {verb} `{word}`", row.span, f"{fix} `{word} ...` after the decision")
    if denial and row.clause not in typer.rules.clauses:
        raise CttError(f"unknown clause `{row.clause}`", row.span, suggest(row.clause, typer.rules.clauses))
    if row.amount:
        typer.expect(row.amount, Type.MONEY, {})
    for expr in row.citing + row.support:
        sort = typer.sort(expr, {})
        if not isinstance(sort, frozenset) or sort.intersection(UNCITABLE):
            raise CttError("only a record with an id can be cited", expr.span, "cite `invoice`, `backup` or a choice")
    for expr in row.about:
        if expr.op != "field" and expr.value not in typer.rules.inputs:
            raise CttError("a question is about a fact", expr.span, "name a field, such as `backup.cases`")
        typer.sort(expr, {})
    _sentences(typer, row.saying + row.failing, DECIDED)


def _theorem(typer: Typer, theorem: Theorem) -> None:
    _condition(typer, theorem.only_if, DECIDED)
    if theorem.form == "always":
        typer.expect(theorem.args[0], Type.TRUTH, DECIDED)
    elif theorem.form == "ignoring":
        for expr in theorem.args:
            _fact(typer, expr, SINGLES | LISTS)
    else:
        fact, value = theorem.args
        for sort, expr in [(_fact(typer, fact, SINGLES | LISTS), fact), (typer.sort(value, DECIDED), value)]:
            if sort not in (Type.MONEY, Type.DATE, Type.DAYS, Type.COUNT):
                raise CttError("this cannot be raised", expr.span, "use money, a date, days or a count")


def _fact(typer: Typer, expr: Expr, kinds: Collection[str]) -> Type | None:
    """Checks a reference to a field of a kind of record, or to a whole kind."""
    record = expr.args[0] if expr.op == "field" else expr
    if record.op != "name" or record.value not in kinds:
        raise CttError(
            "expected a kind of record, or one of its fields", record.span, suggest(str(record.value), kinds)
        )
    if record is expr:
        return None
    columns = typer.schema[str(record.value)]
    if expr.value not in columns:
        raise CttError(f"`{record.value}` has no field `{expr.value}`", expr.span, suggest(str(expr.value), columns))
    return columns[str(expr.value)].type


def _condition(typer: Typer, expr: Expr | None, scope: Scope) -> None:
    if expr:
        typer.expect(expr, Type.TRUTH, scope)


def _sentences(typer: Typer, sentences: tuple[Sentence, ...], scope: Scope) -> None:
    for sentence in sentences:
        _condition(typer, sentence.only_if, scope)
        for part in sentence.parts:
            if isinstance(part, Expr):
                typer.sort(part, scope)


def _only_fields(expr: Expr | None, allowed: set[str]) -> None:
    if expr and expr.op == "field" and expr.args[0].value == "outcome" and expr.value not in allowed:
        raise CttError(f"`outcome.{expr.value}` is not known yet here", expr.span, suggest("", allowed))
    for arg in expr.args if expr else ():
        _only_fields(arg, allowed)
