"""Proves that a rule file never uses a value that may be missing."""

from collections.abc import Callable, Iterable, Iterator

from grammar.diagnostic import CttError
from grammar.facts import LISTS
from grammar.rules.syntax import Expr, Sentence
from solver.encode.expressions import Scope
from solver.encode.model import Logic, Model
from solver.encode.terms import Origin, Term, Variable, and_, eq, implies, not_, or_, substitute, variables
from solver.encode.world import Shape
from solver.prove.prover import Premise, Prover


def check_guards(logic: Logic) -> None:
    """Raises at the first use of an optional value that neither its condition nor an earlier row guards.

    Every list is unread here, so a choice can give any record that passes its filter, or none.
    """
    model = Model(logic, Shape(None, (1,) * len(LISTS), True, frozenset(LISTS)))
    model.encoder.excuse = excuses = Excuses()
    demands = [*_demands(model)]
    _encode_what_is_shown(model)
    excuses.check(demands + model.encoder.demands)
    for index in model.denials:
        for kind, field in model.steps[index].trace.fields:
            if kind == "terms" and not logic.is_given(kind, field):
                message = f"this rests on `{field}`, which is not given and which no letter can cite"
                raise CttError(message, model.rules.rows[index].span, "add `terms` to `given`")


class Excuses:
    """Gives each use of a value a variable that excuses its absence, by which an unguarded use can be found."""

    def __init__(self) -> None:
        self._variables: dict[Expr, Variable] = {}

    def __call__(self, expr: Expr) -> Term:
        number = len(self._variables)
        return self._variables.setdefault(expr, Variable(f"excuse.{number}", "Bool", Origin("unseen", "", number, "")))

    def check(self, demands: list[Term], assumed: Callable[[Variable], Premise | None] = lambda _: None) -> None:
        def strictly(term: Term) -> Term:
            return substitute([term], lambda v: v if v.origin.kind else False)[0]

        strict = strictly(and_(*demands))
        free = variables([strict])
        prover = Prover(lambda variable: (premise := assumed(variable)) and Premise(strictly(premise.term)))
        reply = prover.check(not_(strict), want=free)
        if reply.status == "unsat":
            return
        if reply.status == "unknown":
            raise CttError("the rules are too intricate to check for missing values", help="simplify the conditions")
        values = {variable.name: value for variable, value in zip(free, reply.values, strict=True)}
        # Inner uses are met first, so the first excuse that mends anything is the one to show.
        broken = _failures(demands, values, -1)
        expr = next(expr for i, expr in enumerate(self._variables) if _failures(demands, values, i) < broken)
        if expr.op == "/":
            name = _spell(expr.args[1])
            raise CttError(f"`{name}` may be zero here", expr.span, f"add an earlier row for when `{name} = 0`")
        name = _spell(expr)
        raise CttError(
            f"`{name}` may be missing here",
            expr.span,
            f"put `{name} is present and` before it, or add an earlier row for when it is missing",
        )


def _failures(demands: list[Term], values: dict[str, Term], excused: int) -> int:
    found = substitute(demands, lambda v: values.get(v.name, v) if v.origin.kind else v.origin.position <= excused)
    return sum(term is False for term in found)


def _demands(model: Model) -> Iterator[Term]:
    def there(expr: Expr | None, scope: Scope | None = None) -> Term:
        return model.encoder.need(expr, scope or {}).has if expr else True

    earlier: Term = False
    for index, step in model.steps.items():
        yield or_(earlier, there(step.row.when))
        yield from (implies(eq(model.row, index), there(expr)) for expr in (step.row.amount, *step.row.citing))
        earlier = or_(earlier, step.when.value)
    denied = or_(*(eq(model.row, index) for index in model.denials))
    yield from (implies(denied, there(route.only_if)) for route in model.rules.routes)
    yield from (there(flag.only_if) for flag in model.rules.flags)
    yield from (there(ban.where, model.scope(ban, (ban.over, 0))) for ban in model.rules.bans)


def _encode_what_is_shown(model: Model) -> None:
    """A value that is only shown may be missing, but a record chosen by a missing value would be a guess."""
    rules = model.rules

    def said(sentences: Iterable[Sentence]) -> list[Expr | None]:
        return [part for each in sentences for part in (each.only_if, *each.parts) if not isinstance(part, str)]

    shown = [rules.deadline, *(term.value for term in rules.terms), *said(rules.letter)]
    shown += [expr for row in rules.rows for expr in said((*row.saying, *row.failing))]
    shown += [expr for flag in rules.flags for expr in said(flag.saying)]
    shown += [expr for reading in rules.readings.values() for expr in (reading.value, reading.only_if)]
    shown += [expr for panel in rules.panels for expr in (*panel.shows, panel.only_if)]
    for expr in shown:
        model.meaning(expr)
    for ban in rules.bans:
        for expr in said(ban.saying):
            model.meaning(expr, model.scope(ban, (ban.over, 0)))


def _spell(expr: Expr) -> str:
    return f"{_spell(expr.args[0])}.{expr.value}" if expr.op == "field" else str(expr.value or expr.op)
