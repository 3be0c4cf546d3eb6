"""Proves statements about every deduction that a rule file with declared records can meet.

Each search stands for any result that its filter allows, so a proof holds for tables of any length.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from grammar.facts import DAY, Type
from grammar.records.rows import in_words
from grammar.rules.measures import BUSINESS, CALENDAR
from grammar.rules.syntax import ALLOW, ASK, DENY_PARTIAL, HOLD, NO_LETTER, NONE, SELECTORS, Expr, Theorem
from solver.encode.calendar import CYCLE
from solver.encode.terms import (
    Node,
    Origin,
    Substitution,
    Term,
    Variable,
    add,
    and_,
    blurred,
    differ,
    eq,
    first_of,
    ite,
    le,
    lt,
    mul,
    not_,
    or_,
    sub,
    substitute,
    variables,
)
from solver.prove.prover import Premise, Prover, Status, surveying
from solver.prove.smtlib import UNNAMED
from solver.records.cascade import Cascade, decision_on
from solver.records.model import Model
from solver.theorems.statements import (
    DETERMINISTIC,
    LETTER,
    NOT_VACUOUS,
    PERMITTED,
    REACHABLE,
    SHIFTING,
    TOTAL,
    Flaw,
    describe,
)
from solver.theorems.survey import Example, Result

GUESSED = "searched-again"
Flaws = Callable[[Model], Iterator[Flaw]]
Assumed = Callable[[Variable], Premise | None]


def satisfiable(query: Term, assumed: Assumed) -> Status:
    """Most queries fall to the cheap first attempt, which knows nothing of products."""
    if Prover(assumed).check(blurred(query)).status == "unsat":
        return "unsat"
    return Prover(assumed).check(query).status


def example(query: Term, assumed: Assumed, type_of: Callable[[Variable], Type]) -> str:
    """The values that make `query` true."""
    free = variables([query])
    values = dict(zip((v.name for v in free), Prover(assumed).check(query, want=free).values, strict=False))
    reached: dict[str, Variable] = {}
    Substitution(lambda variable: values.get(reached.setdefault(variable.name, variable).name, variable))([query])
    lines = []
    for name, variable in reached.items():
        value, shown = values.get(name), re.sub(r"@\d*|!\d*", "", re.sub(r"~[a-z].*", ", once changed,", name))
        if shown.endswith("?"):
            lines.append(f"{shown[:-1]} is {'present' if value else 'missing'}")
        else:
            words = (
                f"some text ({value[1:]})"
                if str(value).startswith(UNNAMED) and value
                else in_words(value, type_of(variable))
            )
            lines.append(f"{shown} = {words}")
    return "\n".join(lines) or "in every case"


def type_of(model: Model, variable: Variable) -> Type:
    role, kind, _, field = variable.origin
    if not kind or variable.sort != "Int":
        return Type.COUNT if variable.sort == "Int" else Type.TEXT
    return model.encoder.source_of(variable).columns[field].type


def _reached(model: Model, cascade: Cascade) -> Term:
    return True if cascade is model.head else model.head.by_line


def _rows(model: Model) -> Iterator[tuple[Cascade, int, Term]]:
    for cascade in model.cascades:
        yield from ((cascade, at, and_(_reached(model, cascade), fires)) for at, fires in enumerate(cascade.fires))


def _total(model: Model) -> Iterator[Flaw]:
    for cascade in (cascade for cascade in model.cascades if cascade.rows[-1].decision == ASK):
        yield Flaw(and_(_reached(model, cascade), cascade.fires[-1]), "no row but the last applies to this case")


def _deterministic(model: Model) -> Iterator[Flaw]:
    """A value that is absent could be anything."""

    def other(variable: Variable) -> Term:
        source = model.encoder.source_of(variable)
        if variable.origin.role != "value" or not variable.origin.field:
            return variable
        return ite(and_(source.present, source.read(variable.origin.field)[1]), variable, variable.twin("absent"))

    for cascade, at, fires in _rows(model):
        terms = [fires, ite(fires, cascade.requests[at], 0)]
        yield Flaw(differ(terms, substitute(terms, other)), f"{describe(cascade.rows[at])} uses a value that is absent")


def _permitted(model: Model) -> Iterator[Flaw]:
    for cascade, at, fires in _rows(model):
        flaws = [not_(meaning.has) for meaning in cascade.citing[at][: len(cascade.rows[at].citing)]]
        for source, condition in model.citing(cascade, at):
            for ban in (ban for ban in model.rules.bans if model.typer.lists[ban.over] == source.kind):
                bound, names = model.banned(ban)
                flaws.append(and_(*condition.terms, model.about(source, bound, model.holds(ban.where, names))))
        what = f"{describe(cascade.rows[at])} needs a record that is missing or forbidden"
        yield Flaw(and_(fires, lt(0, cascade.requests[at]), or_(*flaws)), what)


def _shifting(model: Model) -> Iterator[Flaw]:
    """Months and weekdays both come round again in 28 years."""
    by_the_calendar = (CALENDAR | BUSINESS).keys() - {"date_of", "clock_of", "time_at"}
    cyclic = any(
        e.op == "call" and e.value in by_the_calendar or e.op == "months" for x in model.sorts for e in (x, *x.args)
    )
    days: Term = 7 * CYCLE if cyclic else Variable("shift", "Int", Origin("unseen", "", 0, ""))
    shifts = {Type.DATE: days, Type.TIME: mul(days, DAY), Type.MONTH: 28 * 12 * cyclic}
    shifted = Substitution(lambda v: add(v, shifts[kind]) if (kind := type_of(model, v)) in shifts else v, _carried)
    tests = [term for c in model.cascades for at, when in enumerate(c.whens) for term in (when.value, c.requests[at])]
    for source in [source for source in model.encoder.sources if source.bound]:
        tests += source.terms[: 1 if source.op in SELECTORS else 2]
    for term in tests:
        yield Flaw(differ([term], shifted([term])), "moving every date by the same number of days changes a rule")


def _carried(node: Node, new: Term) -> Term:
    """Moves a constant shift out of a term, so that Z3 need not follow it through the calendar's divisions."""
    if not isinstance(new, Node) or new.op != node.op or len(new.args) != len(node.args):
        return new
    moves = [*map(_moved_by, node.args, new.args)]
    if len(moves) > 3 or not all(isinstance(move, int) for move in moves):
        return new
    first, second, factor = moves[0] or 0, moves[-1] or 0, node.args[-1]
    match node.op:
        case "+" | "-":
            shift = first + second if node.op == "+" else first - second
        case "<" | "<=" | "=" if first == second:
            shift = 0
        case "ite" if moves[1] == second:
            shift = second
        case "*" if isinstance(factor, int):
            shift = first * factor
        case "div" if isinstance(factor, int) and first % factor == 0:
            shift = first // factor
        case _:
            return new
    return add(node, shift) if shift else node


def _moved_by(before: Term, after: Term) -> int | None:
    if after is before or not isinstance(before, Node) and before == after:
        return 0
    is_a_sum = isinstance(after, Node) and after.op == "+" and after.args[0] is before
    return by if is_a_sum and isinstance(after, Node) and isinstance(by := after.args[1], int) else None


def _letter(model: Model) -> Iterator[Flaw]:
    for cascade, at, fires in _rows(model):
        row, request = cascade.rows[at], cascade.requests[at]
        if row.decision in (DENY_PARTIAL, ALLOW):
            beyond = or_(lt(request, int(row.decision == DENY_PARTIAL)), lt(cascade.claimed, request))
            yield Flaw(and_(fires, beyond), f"{describe(row)} asks for nothing, or for more than was claimed")


def _outcome(model: Model, cascade: Cascade) -> tuple[dict[str, Term], Term]:
    """Each field of the outcome, and what is known of them. Lines come to a hold, a question or a part of their sum."""
    result, claimed = cascade.result, cascade.claimed
    repaid = model.shown(model.rules.repaid)[0] if model.rules.repaid else 0
    total, stop, clause = (
        Variable(f"lines.{name}", "Text" if name in ("stop", "clause") else "Int", Origin("unseen", "", 0, ""))
        for name in ("requested", "stop", "clause")
    )
    of_lines = ite(eq(stop, ""), decision_on(total, claimed), ite(eq(stop, ASK), ASK, HOLD))
    decision, stopped = ite(cascade.by_line, of_lines, result.decision), ite(cascade.by_line, stop, result.stop)
    amount = ite(eq(stopped, ""), ite(cascade.by_line, total, result.requested), 0)
    fields: dict[str, Term] = {
        "decision": decision,
        "clause": ite(eq(amount, 0), NONE, ite(cascade.by_line, clause, result.clause)),
        "reason": ite(eq(decision, HOLD), stopped, NONE),
        "amount": amount,
        "allowed": ite(eq(stopped, ""), sub(claimed, amount), 0),
        "repaid": repaid,
        "outstanding": ite(lt(repaid, amount), sub(amount, repaid), 0),
    }
    routes = [(_with(model, fields, [model.holds(route.only_if)])[0], route.name) for route in model.rules.routes]
    fields["route"] = first_of([(eq(amount, 0), NO_LETTER), *routes], NO_LETTER)
    return fields, and_(_reached(model, cascade), le(0, total), le(total, claimed))


def _with(model: Model, outcome: dict[str, Term], terms: Sequence[Term]) -> list[Term]:
    return substitute(terms, lambda v: outcome.get(v.origin.field, "") if v.origin.kind == "outcome" else v)


def _own(theorem: Theorem, model: Model) -> Iterator[Flaw]:
    """It is about a line if it speaks of one, and otherwise about a whole deduction."""
    stated = [model.holds(theorem.args[0])] if theorem.form == "always" else [model.holds(theorem.only_if)]
    stated += model.shown(theorem.args[1])[:1] if theorem.form == "raising" else ()
    of_a_line = model.line is not None and model.line.subject in model.encoder.needs(stated)
    if theorem.form == "always":
        outcome, known = _outcome(model, model.cascades[of_a_line])
        yield Flaw(and_(known, not_(*_with(model, outcome, stated))), "the statement is false of this case")
        return
    varied = Substitution(partial(_varied, model, theorem))
    for cascade in model.cascades[of_a_line:]:
        outcome, known = _outcome(model, cascade)
        if theorem.form == "ignoring":
            terms = [outcome[name] for name in ("decision", "clause", "reason", "amount", "route")]
            yield Flaw(
                and_(known, differ(terms, varied(terms))), "with other values of those facts, the outcome differs"
            )
        else:
            applies, before = _with(model, outcome, stated)
            still, after = varied([applies, before])
            yield Flaw(and_(known, applies, still, lt(before, after)), "raising that fact raises the value")


def _varied(model: Model, theorem: Theorem, variable: Variable) -> Term:
    facts: Sequence[Expr] = theorem.args if theorem.form == "ignoring" else theorem.args[:1]
    kinds = model.typer.singles | model.typer.lists

    def is_meant(each: Variable) -> bool:
        _, kind, _, field = each.origin
        return any(
            kinds[str((e.args[0] if e.args else e).value)] == kind and (not e.args or e.value == field) for e in facts
        )

    if not variable.origin.kind:
        return variable
    twin = variable.twin("other")
    source = model.encoder.source_of(variable)
    holidays = (
        [model.encoder.bound(source.kind, 0).read(name)[0] for name in model.rules.tables[source.kind].fields]
        if source.op in BUSINESS
        else []
    )
    if any(map(is_meant, model.behind([*source.terms, *holidays]))):
        if theorem.form == "raising" and source.op == "sum" and not model.nests(source):
            passes, key = substitute(source.terms, partial(_varied, model, theorem))
            if Prover(model.assumed).proves(
                and_(eq(passes, source.terms[0]), or_(not_(passes), le(source.terms[1], key)))
            ):
                return ite(lt(variable, twin), twin, variable)
        return variable.twin(GUESSED if theorem.form == "raising" else "other")
    if not is_meant(variable):
        return variable
    return (
        twin
        if theorem.form == "ignoring"
        else ite(lt(variable, twin), twin, variable)
        if variable.sort == "Int"
        else variable
    )


GENERAL: dict[str, Flaws] = {
    TOTAL: _total,
    DETERMINISTIC: _deterministic,
    PERMITTED: _permitted,
    SHIFTING: _shifting,
    LETTER: _letter,
}


def check(model: Model) -> Iterator[Result]:
    own: dict[str, Flaws] = {name: partial(_own, theorem) for name, theorem in model.rules.theorems.items()}
    proofs = {name: partial(_prove, model, name, flaws) for name, flaws in GENERAL.items()}
    proofs[REACHABLE] = partial(_exist, model, REACHABLE, _reachable)
    proofs[NOT_VACUOUS] = partial(_exist, model, NOT_VACUOUS, _needing_records)
    for name, prove in (proofs | {name: partial(_prove, model, name, flaws) for name, flaws in own.items()}).items():
        waiver = model.rules.waivers.get(name)
        yield Result(name, "waived", Example(waiver.heading, None)) if waiver else prove()


@surveying()
def _prove(model: Model, name: str, flaws: Flaws) -> Result:
    unsettled = None
    for flaw in flaws(model):
        status = satisfiable(flaw.query, model.assumed)
        if status == "sat" and any(variable.name.endswith(GUESSED) for variable in variables([flaw.query])):
            why = "that fact decides which rows a search finds, and ctt cannot tell which way the result then moves"
            return Result(name, "unknown", Example(why, None))
        if status == "sat":
            return Result(
                name, "refuted", Example(flaw.what, example(flaw.query, model.assumed, partial(type_of, model)))
            )
        unsettled = unsettled or (flaw.what if status == "unknown" else None)
    return Result.unsettled(name, unsettled) if unsettled else Result(name, "proved")


def _reachable(model: Model) -> Iterator[Flaw]:
    for cascade, at, fires in _rows(model):
        if at < len(cascade.rows) - 1 or cascade.rows[at].decision != ASK:
            yield Flaw(fires, f"{describe(cascade.rows[at])} can never decide")


def _needing_records(model: Model) -> Iterator[Flaw]:
    unseen = Substitution(lambda variable: variable if model.needs_no_record(variable) else variable.twin("uncited"))
    for cascade, at, fires in _rows(model):
        if at in cascade.denials and not cascade.rows[at].alone:
            breach = [cascade.whens[at].value, cascade.requests[at]]
            query = and_(fires, lt(0, breach[1]), differ(breach, unseen(breach)))
            yield Flaw(query, f"{describe(cascade.rows[at])} denies without needing any record")


@surveying()
def _exist(model: Model, name: str, wanted: Flaws) -> Result:
    """Here the flaw is that no case satisfies the query."""
    statuses = [(satisfiable(each.query, model.assumed), each.what) for each in wanted(model)]
    if missing := [what for status, what in statuses if status == "unsat"]:
        return Result(name, "refuted", Example(missing[0], None))
    unsettled = [what for status, what in statuses if status == "unknown"]
    return Result.unsettled(name, unsettled[0]) if unsettled else Result(name, "proved")
