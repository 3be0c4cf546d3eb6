"""Checks, as a rule file with declared records loads, that each of its rows can be followed and cited."""

from collections.abc import Iterator

from grammar.diagnostic import CttError, Span
from grammar.rules.measures import BUSINESS
from grammar.rules.sorts import Typer
from grammar.rules.syntax import Expr, Sentence
from solver.encode.guards import Excuses
from solver.encode.terms import Term, and_, implies, not_, or_
from solver.records.cascade import Cascade
from solver.records.encode import DRAWN, GIVEN
from solver.records.model import Model


def checked_model(typer: Typer) -> Model:
    excuses = Excuses()
    trial = Model(typer, excuses)
    demands = [*_demands(trial)]
    for sentence_or_value in _shown(trial):
        trial.shown(sentence_or_value)
    for ban in trial.rules.bans:
        scope = trial.banned(ban)[1]
        demands.append(trial.encoder.need(ban.where, scope).has)
        for expr in _said(ban.saying):
            trial.shown(expr, scope=scope)
    excuses.check(demands + trial.encoder.demands, trial.assumed)
    model = Model(typer)
    _check_what_is_in_hand(model)
    for cascade in model.cascades:
        for index in cascade.denials:
            _check_citable(model, cascade, index)
    return model


def _demands(model: Model) -> Iterator[Term]:
    for cascade in model.cascades:
        reached = True if cascade is model.head else model.head.by_line
        earlier: Term = not_(reached)
        for at, when in enumerate(cascade.whens):
            yield or_(earlier, when.has)
            fires = and_(not_(earlier), when.value)
            yield implies(fires, cascade.amounts[at].has)
            earlier = or_(earlier, when.value)
    rules = model.rules
    for expr in filter(None, [rules.repaid, *(each.only_if for each in (*rules.routes, *rules.flags))]):
        yield model.encoder.need(expr, {}).has


def _said(sentences: tuple[Sentence, ...]) -> list[Expr]:
    return [part for each in sentences for part in (each.only_if, *each.parts) if isinstance(part, Expr)]


def _of_the_deduction(model: Model) -> list[Expr]:
    """What is worked out once for a whole deduction."""
    rules = model.rules
    found = [rules.repaid, rules.deadline, *_said(rules.letter)]
    for row in rules.rows:
        found += [row.when, row.amount, *row.citing, *row.support, *row.about, *_said(row.saying + row.failing)]
    for each in (*rules.flags, *rules.routes, *rules.readings.values()):
        found += [each.value, each.only_if, *_said(each.saying)]
    return [*filter(None, found)]


def _shown(model: Model) -> list[Expr]:
    of_lines = (expr for row in model.rules.all_rows for expr in (*_said(row.saying + row.failing), *row.about))
    return [*_of_the_deduction(model), *of_lines]


def _check_what_is_in_hand(model: Model) -> None:
    if not model.line:
        return
    line, name = model.line.subject, model.line.subject.name
    shown = [(expr, model.shown(expr)) for expr in _of_the_deduction(model)]
    shown += [(ban.where, (model.holds(ban.where, model.banned(ban)[1]), True)) for ban in model.rules.bans]
    for expr, terms in shown:
        if line in model.encoder.needs(terms):
            hint = "move it under `for each`, or search the lines with `some` or `sum`"
            raise CttError(f"this is for a whole deduction, but depends on one `{name}`", _start(expr), hint)


def _start(expr: Expr) -> Span:
    return _start(expr.args[0]) if expr.op == "field" else expr.span


def _check_citable(model: Model, cascade: Cascade, index: int) -> None:
    """Each record that a denial rests on must be given, or have an id for the letter, or go in the schedule."""
    row, tables = cascade.rows[index], model.rules.tables
    behind = [v for v in model.behind([cascade.whens[index].value, cascade.requests[index]]) if not model.is_given(v)]
    if not behind and not row.alone:
        hint = "add `on the terms alone`, if that is meant"
        raise CttError("this denies without needing any record", row.span, hint)
    for source in map(model.encoder.source_of, behind):
        if source.op in (DRAWN, GIVEN):
            continue
        table = tables[source.kind]
        is_scheduled = table.name in model.scheduled and (source.op in BUSINESS or "" in source.columns)
        if not (table.id or table.part_of or is_scheduled):
            hint = f"list `{table.name}` after `given`, or give it an id, or make it `part of its` holder"
            raise CttError(f"this rests on `{table.name}`, whose rows a letter cannot cite", row.span, hint)
