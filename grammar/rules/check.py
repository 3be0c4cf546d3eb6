"""Checks that a parsed rule file is a whole, well-typed policy."""

from collections.abc import Mapping

from grammar.diagnostic import CttError, Span, suggest
from grammar.facts import UNCITABLE, Type
from grammar.rules.measures import ORDERED
from grammar.rules.records import check_records, refuse_what_needs_records
from grammar.rules.sorts import Scope, Typer
from grammar.rules.syntax import (
    ALLOW,
    ASK,
    BY_LINE,
    DECISIONS,
    DENIALS,
    DENY_PARTIAL,
    HOLD,
    NONE,
    Expr,
    Row,
    Rules,
    Sentence,
    Theorem,
)

DECIDED: Scope = {"outcome": frozenset(["outcome"])}
TOP = Span(1, 1, 1)


def check_rules(rules: Rules) -> Typer:
    """Raises the first mistake in `rules`; otherwise returns the type of each of its expressions."""
    (check_records if rules.tables else refuse_what_needs_records)(rules)
    typer = Typer(rules)
    _declarations(typer)
    for name, defined in (rules.lets | rules.balances).items():
        typer.sort(Expr("name", (), defined.span, name), {})
    for expr in rules.given:
        _fact(typer, expr, typer.singles | typer.lists if rules.tables else typer.singles)
    for expr in rules.scheduled:
        if expr.op != "name" or expr.value not in rules.tables:
            raise CttError("expected a declared table", expr.span, suggest(str(expr.value), rules.tables))
    if rules.repaid:
        typer.expect(rules.repaid, Type.MONEY, {})
    for reading in rules.readings.values():
        assert reading.value
        typer.sort(reading.value, {})
        _condition(typer, reading.only_if, {})
    for row in rules.all_rows:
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


def _declarations(typer: Typer) -> None:
    rules = typer.rules
    taken = {*typer.singles, *(() if rules.tables else typer.lists), "outcome", "id", *DECISIONS, ASK, ALLOW, BY_LINE}
    declared = [(name, item.span) for name, item in (rules.inputs | rules.outcomes).items()]
    declared += [(name, balance.span) for name, balance in rules.balances.items()]
    for name, span in declared + [(name, let.span) for name, let in rules.lets.items()]:
        if name in taken:
            raise CttError(f"`{name}` already has a meaning", span, "choose another name")
        taken.add(name)
    if not rules.rows:
        raise CttError("the policy decides nothing", TOP, "add `decide in order` and its rows")
    denial = next((row for row in rules.all_rows if row.decision in (*DENIALS, ALLOW)), None)
    if denial and not rules.letter:
        raise CttError("a denial needs a letter", denial.span, 'add `letter within 600 characters "..."`')
    if denial and (not rules.routes or rules.routes[-1].only_if):
        span = rules.routes[-1].span if rules.routes else denial.span
        raise CttError("some denials would have no route", span, "end the routes with one that has no `if`")


def _row(typer: Typer, row: Row) -> None:
    typer.expect(row.when, Type.TRUTH, {})
    known = (*DECISIONS, *typer.rules.outcomes)
    in_a_line = typer.rules.lines is not None and row in typer.rules.lines.rows
    if row.decision not in (*known, ASK, ALLOW, BY_LINE) or row.decision == ALLOW and not row.amount:
        raise CttError(f"unknown decision `{row.decision}`", row.span, suggest(row.decision, known))
    if in_a_line and row.decision in typer.rules.outcomes:
        raise CttError(f"{row.decision} is for a whole deduction", row.span, "move the row to `decide in order`")
    if row.balance and (row.balance.op != "name" or row.balance.value not in typer.rules.balances):
        raise CttError("expected a balance", row.balance.span, suggest(str(row.balance.value), typer.rules.balances))
    denial = row.decision in (*DENIALS, ALLOW)
    for word, needed, present in [
        ("under", denial, row.clause != NONE),
        ("citing", denial and (bool(row.citing) or not (row.alone or typer.rules.tables)), bool(row.citing)),
        ("on the terms alone", denial and row.alone, row.alone),
        ("for", row.decision in (DENY_PARTIAL, ALLOW), bool(row.amount)),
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
        sort, tables = typer.record(expr, {}), typer.rules.tables
        nameless = [name for name, table in tables.items() if not (table.id or table.part_of)] if tables else UNCITABLE
        if not isinstance(sort, frozenset) or sort.intersection(nameless):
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
            _fact(typer, expr, typer.singles | typer.lists)
    else:
        fact, value = theorem.args
        for sort, expr in [
            (_fact(typer, fact, typer.singles | typer.lists), fact),
            (typer.sort(value, DECIDED), value),
        ]:
            if sort not in ORDERED:
                raise CttError("this cannot be raised", expr.span, "use money, a date, days or a count")


def _fact(typer: Typer, expr: Expr, kinds: Mapping[str, str]) -> Type | None:
    """Checks a reference to a field of a kind of record, or to a whole kind."""
    record = expr.args[0] if expr.op == "field" else expr
    if record.op != "name" or record.value not in kinds:
        raise CttError(
            "expected a kind of record, or one of its fields", record.span, suggest(str(record.value), kinds)
        )
    if record is expr:
        return None
    columns = typer.schema[kinds[str(record.value)]]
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
