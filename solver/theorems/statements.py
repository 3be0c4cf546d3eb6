"""Statements about every case that a policy can meet. Each is a set of flaws, none of which may be satisfiable."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from grammar.diagnostic import CttError, suggest
from grammar.facts import LISTS, Type
from grammar.rules.syntax import ASK, NO_LETTER, Expr, Row, Rules, Theorem
from solver.batch.compiled import blank
from solver.batch.shapes import General
from solver.encode.calendar import CYCLE
from solver.encode.model import Model, gather
from solver.encode.terms import (
    Node,
    Origin,
    Substitution,
    Term,
    Variable,
    add,
    and_,
    differ,
    eq,
    ite,
    le,
    lt,
    not_,
    or_,
    substitute,
    variables,
)
from solver.encode.world import Place, Slot
from solver.prove.prover import Prover
from solver.theorems.examples import KEYS, Cases, id_of


class Flaw(NamedTuple):
    query: Term
    what: str
    """What is wrong in a case that satisfies it."""


Flaws = Callable[[General], Iterator[Flaw]]


def describe(row: Row) -> str:
    return f"the row on line {row.span.line}"


def _total(general: General) -> Iterator[Flaw]:
    last = len(general.model.rules.rows) - 1
    if general.model.rules.rows[last].decision == ASK:
        yield Flaw(eq(general.model.row, last), "no row but the last applies to this case")


def _deterministic(general: General) -> Iterator[Flaw]:
    def first_wins(variable: Variable) -> Term:
        return -1 if variable.origin.role == "pick" else variable

    flaw = _changes(general, general.model.outcome, first_wins, _ordinary(general))
    yield Flaw(flaw, "two different records tie, and the outcome depends on which is taken")


def _ordinary(general: General, kinds: Collection[str] = KEYS) -> Term:
    return Cases(general.model.world, general.model.rules.inputs).ordinary(kinds)


def _changes(
    general: General, terms: Sequence[Term], change: Callable[[Variable], Term], premise: Term = True, shift: Term = 0
) -> Term:
    """Says that `premise` holds and that `change` alters one of `terms`.

    Z3 would compare the two copies record by record, in every combination. So each search's result is first
    proved the same in both, or for a date moved by `shift`, and from there on the copies share it.
    """
    landmarks, prover = general.model.encoder.landmarks, Prover()

    def review(node: Node, new: Term) -> Term:
        if shift != 0 and (simpler := _unshifted(node, new, shift)) is not None:
            return simpler
        if node not in landmarks:
            return new
        expected = add(node, shift) if landmarks[node] is Type.DATE and shift != 0 else node
        return expected if prover.proves(eq(new, expected), premise) else new

    return and_(premise, differ(terms, Substitution(change, review)(terms)))


def _unshifted(node: Node, new: Term, shift: Term) -> Term | None:
    """Cancels a shift that both operands carry, or moves it outwards."""
    if not isinstance(new, Node) or new.op != node.op or len(new.args) != len(node.args):
        return None
    moves = [
        "same"
        if after is before
        else "moved"
        if isinstance(after, Node) and after.op == "+" and after.args == (before, shift)
        else ""
        for before, after in zip(node.args, new.args, strict=False)
    ]
    if node.op in ("<", "<=", "=", "-") and moves == ["moved", "moved"]:
        return node
    carried = node.op == "ite" and moves == ["same", "moved", "moved"] or node.op in "+-" and moves == ["moved", "same"]
    return add(node, shift) if carried else None


def _each_denial(general: General) -> Iterator[tuple[int, Row, Term]]:
    for index in general.model.denials:
        yield (
            index,
            general.model.rules.rows[index],
            and_(eq(general.model.row, index), not_(general.model.tied), general.model.world.at(("lines", 0)).present),
        )


def _permitted(general: General) -> Iterator[Flaw]:
    for index, row, reached in _each_denial(general):
        yield Flaw(
            and_(reached, general.unpermitted(index)), f"{describe(row)} needs a record that is missing or forbidden"
        )


def sufficient(general: General, supported: bool = True) -> Iterator[Flaw]:
    for index, row, reached in _each_denial(general):
        if supported or row.support:
            cited = gather(general.model.named(row.citing + row.support * supported))
            what = f"the records that {describe(row)} cites do not prove its denial under {row.clause}"
            yield Flaw(and_(reached, general.insufficient(index, cited)), what)


def _not_vacuous(general: General) -> Iterator[Flaw]:
    for index, row, reached in _each_denial(general):
        if not row.alone:
            yield Flaw(and_(reached, general.vacuous(index)), f"{describe(row)} denies without needing any record")


def _forbidden_are_inert(general: General) -> Iterator[Flaw]:
    """The order of records changes nothing, so what holds for the first of a list holds for any."""
    model = general.model
    for kind in dict.fromkeys(ban.over for ban in model.rules.bans):
        slot = model.world.at((kind, 0))
        removal = partial(lambda gone, variable: False if variable is gone else variable, slot.present)
        untied = not_(or_(*(search.tied for search in model.encoder.searches.values())))
        premise = and_(model.forbidden(slot.place), untied, _ordinary(general, [kind]))
        # A case that a person must be asked about has no outcome to change.
        decided = not_(eq(_outcome(model, "decision"), ASK))
        flaw = and_(_changes(general, model.outcome, removal, premise), decided, *substitute([decided], removal))
        yield Flaw(flaw, f"{id_of(kind, 0)} may not be cited, yet removing it changes the outcome")


def _outcome(model: Model, field: str) -> Term:
    return model.by_row(lambda index: getattr(model.rules.rows[index], field))


def _order_is_idle(general: General) -> Iterator[Flaw]:
    """Any order can be reached by swapping neighbours."""
    model = general.model
    outcome = model.outcome[:3]
    for kind in sorted({variable.origin.kind for variable in variables(outcome)} & LISTS.keys()):
        ordinary = _ordinary(general, [kind])
        for first, second in pairwise(model.world.slots[kind]):
            swap = partial(_swap, {first.place: second, second.place: first})
            what = f"swapping records {first.place[1] + 1} and {second.place[1] + 1} of `{kind}` changes the outcome"
            yield Flaw(_changes(general, outcome, swap, ordinary), what)


def _swap(partners: dict[Place, Slot], variable: Variable) -> Term:
    role, kind, position, field = variable.origin
    if (other := partners.get((kind, position))) is None:
        return variable
    return other.present if role == "present" else other.read(field)[role == "has"]


def _dates_are_relative(general: General) -> Iterator[Flaw]:
    model = general.model
    by: Term = CYCLE if _uses_calendar(model) else Variable("shift", "Int", Origin("unseen", "", 0, ""))

    def shifted(variable: Variable) -> Term:
        column = model.logic.schema.get(variable.origin.kind, {}).get(variable.name.rpartition(".")[2])
        return add(variable, by) if column and column.type is Type.DATE else variable

    flaw = _changes(general, model.outcome, shifted, shift=by)
    yield Flaw(flaw, "moving every date by the same number of days changes the outcome")


def _uses_calendar(model: Model) -> bool:
    return any(expr.value == "year_end" or any(arg.op == "months" for arg in expr.args) for expr in model.logic.sorts)


def _letter_when_denied(general: General) -> Iterator[Flaw]:
    model = general.model
    denied = or_(*(eq(model.row, index) for index in model.denials))
    flaw = and_(denied, or_(eq(model.route, NO_LETTER), le(model.amount, 0)))
    yield Flaw(flaw, "this denial has no route, or asks for nothing")


TOTAL = "Total: some row settles every case"
DETERMINISTIC = "Deterministic: an ordinary file has one outcome"
REACHABLE = "Every row can decide some case"
PERMITTED = "Required records exist and are never forbidden"
NOT_VACUOUS = "No denial holds without a record"
SHIFTING = "Shifting all dates changes nothing"
LETTER = "A letter is due exactly when a denial is"
GENERAL: dict[str, Flaws] = {
    TOTAL: _total,
    DETERMINISTIC: _deterministic,
    PERMITTED: _permitted,
    "Cited records entail the breach and the amount": sufficient,
    NOT_VACUOUS: _not_vacuous,
    "Removing a forbidden record changes nothing": _forbidden_are_inert,
    "The order of records changes nothing": _order_is_idle,
    SHIFTING: _dates_are_relative,
    LETTER: _letter_when_denied,
}


def check_waivers(rules: Rules) -> None:
    for name, waiver in rules.waivers.items():
        if name not in (known := [*GENERAL, REACHABLE]):
            raise CttError(f"no built-in theorem is called `{name}`", waiver.span, suggest(name, known))
        if not waiver.heading:
            raise CttError("a waiver needs a reason", waiver.span, "give it after `because`")


def _own(theorem: Theorem, general: General) -> Iterator[Flaw]:
    model = general.model
    if theorem.form == "always":
        yield Flaw(not_(model.holds(theorem.args[0])), "the statement is false of this case")
        return
    facts = theorem.args if theorem.form == "ignoring" else theorem.args[:1]

    def varied(v: Variable) -> Term:
        if v.origin.role not in ("value", "has") or not any(_covers(expr, v.origin) for expr in facts):
            return v
        twin = v.twin("other")
        return twin if theorem.form == "ignoring" else v if v.origin.role == "has" else ite(lt(v, twin), twin, v)

    if theorem.form == "ignoring":
        yield Flaw(_changes(general, model.outcome, varied), "with other values of those facts, the outcome differs")
        return
    before: Sequence[Term] = substitute([model.meaning(theorem.args[1]).value, model.holds(theorem.only_if)], blank)
    after = substitute(before, varied)
    yield Flaw(and_(before[1], after[1], lt(before[0], after[0])), "raising that fact raises the value")


def _covers(expr: Expr, origin: Origin) -> bool:
    return (expr.args[0].value, expr.value) == (origin.kind, origin.field) if expr.args else expr.value == origin.kind


def theorems(rules: Rules) -> dict[str, Flaws]:
    return GENERAL | {name: partial(_own, theorem) for name, theorem in rules.theorems.items()}
