"""Says which rules and facts force an outcome, and what would have to differ for another."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from grammar.facts import LISTS, Case, Open, Type, Value
from grammar.rules.syntax import ASK, NONE, Heading
from grammar.sense import open_the_impossible
from solver.encode.model import Logic, Model, Step
from solver.encode.terms import Substitution, Term, Variable, differ, eq, ite, lt, not_, or_, sub, total, variables
from solver.encode.world import ID, Place, Shape
from solver.explain.sentences import say, text_of
from solver.prove import proof
from solver.prove.decide import decide
from solver.prove.judge import Judge, decoded
from solver.prove.premises import Fact, Premises, constant, constraint, fact_of, known
from solver.prove.prover import Premise, Prover
from solver.prove.ruling import Ruling
from solver.prove.smtlib import UNNAMED

MOST_ATTEMPTS = 12
_RELUCTANCE = {"id": 9, "type": 7, "item": 4}
"""A figure or a date is a smaller change than what a record is about."""


class Passed(NamedTuple):
    """An earlier step of the cascade, and why it did not apply."""

    row: int
    why: str


@dataclass(frozen=True)
class WhyNot:
    possible: bool
    """The file as it stands allows it."""
    ruled_out_by: Sequence[Fact] = ()
    changes: Sequence[tuple[Fact, Value | None]] = ()
    """Empty if no change to the facts of the records on file was found to give it."""


class _Loose:
    """A case's facts as separate assumptions, so that any of them can be dropped."""

    def __init__(self, judge: Judge, keep_type: bool = False) -> None:
        self.case = judge.case
        self.model = judge.model if keep_type else judge.model.logic.model(judge.model.shape._replace(type=None))
        self._premises = Premises(self.model.world, self.case)
        self.prover = Prover(self._known)

    def facts(self, terms: Sequence[Term]) -> dict[Fact, Term]:
        found = {fact for variable in variables(terms) if (fact := fact_of(variable))}
        return {fact: constraint(self.model.world, fact, fact.value(self.case)) for fact in self.in_order(found)}

    def in_order(self, facts: Iterable[Fact]) -> list[Fact]:
        return sorted(facts, key=lambda fact: (fact.record(self.case).source_of(fact.field).line, fact))

    def values(self, terms: Sequence[Term]) -> Sequence[Term]:
        """What `terms` come to in one reading of the file."""
        return Prover(self._premises, Substitution(partial(known, self.case))).check(want=terms).values

    def core(self, claim: Term) -> list[Fact] | None:
        """Figures are dropped first, so that another item's record is ruled out by its item and not by its price."""
        facts = self.facts([claim])
        order = sorted(facts, key=lambda fact: self.model.logic.schema[fact.kind].get(fact.field, ID).type == Type.TEXT)
        kept = self.prover.core([facts[fact] for fact in order], not_(claim))
        return None if kept is None else self.in_order(order[at] for at in kept)

    def _known(self, variable: Variable) -> Premise | None:
        fact = fact_of(variable)
        if not fact:
            return self._premises(variable)
        return Premise(or_(*(constraint(self.model.world, fact, value) for value in (Open(""), fact.value(self.case)))))


def forcing_facts(ruling: Ruling) -> list[Fact]:
    """Facts that force the outcome, of which none can be left out unless they are very many."""
    judge, logic = ruling.judge, ruling.judge.model.logic
    # If a deduction of no known type can never get this verdict, the type is one of them, and the query is smaller.
    untyped = {logic.verdicts[index] for index in _steps(logic, "")}
    typed = judge.model.shape.type is not None and logic.verdicts[ruling.rows[0]] not in untyped
    loose = _Loose(judge, typed)
    outcome = loose.model.outcome
    values = loose.values(outcome)
    core = loose.core(not_(differ(outcome, values))) if values else None
    # The whole file is proved to force it, so if Z3 runs out of work here, all of its facts will do.
    facts = list(loose.facts(outcome)) if core is None else core
    return loose.in_order([*facts, *[Fact("deduction", 0, "type")] * typed])


def _steps(logic: Logic, type: str | None) -> dict[int, Step]:
    """The rows that a deduction of this type can reach."""
    return logic.model(Shape(type, (1,) * len(LISTS), True)).steps


def forcing_rules(ruling: Ruling) -> list[Heading]:
    """The deciding row's clause, the clauses that its terms come from, and the step of the procedure that holds it."""
    model = ruling.judge.model
    rules = model.rules
    named = [rules.rows[index].clause for index in ruling.rows]
    named += [rules.lets[name].heading for index in ruling.rows for name in model.step(index).trace.lets]
    named += [rules.rows[index].heading for index in ruling.rows]
    headings = [rules.headings[name] for name in dict.fromkeys(named) if name not in (NONE, "")]
    return sorted(headings, key=lambda heading: not heading.citable)


def steps_passed(ruling: Ruling) -> Iterator[Passed]:
    """Rows that only check the file, and rows for other types of deduction, are left out."""
    judge = ruling.judge
    for index, step in _steps(judge.model.logic, judge.model.shape.type).items():
        if index < min(ruling.rows) and step.row.decision != ASK:
            yield Passed(index, text_of(say(judge, step.row.failing)) or "Its condition does not hold.")


def barred(judge: Judge, places: Sequence[Place] | None = None) -> dict[Place, str | None]:
    """The records that a letter must not cite, each with the first reason why. None means only in some readings."""
    if places is None:
        places = [place for place in judge.model.places if place[1] < len(judge.case.of_kind(place[0]))]
    if not (places := [place for place in places if judge.model.bans(place)]):
        return {}
    judge = judge.concrete()
    model = judge.model
    bundle = model.bundle(("forbidden", *places), lambda: map(model.forbidden, places))
    found: dict[Place, str | None] = {}
    for place, forbidden in zip(places, judge.values(bundle), strict=True):
        if forbidden is not False:
            found[place] = _reason(judge, place) if forbidden is True else None
    return found


def _reason(judge: Judge, place: Place) -> str:
    model = judge.model
    for ban, applies in zip(model.bans(place), judge.values(model.banned(place)), strict=True):
        if applies is True and (reason := text_of(say(judge, ban.saying, model.scope(ban, place)))):
            return reason
    return f"{judge.id(place)} does not hold for this deduction."


def obligations(ruling: Ruling) -> list[proof.Obligation]:
    judge = ruling.judge
    found = proof.whole_file(judge, judge.prover.check(want=judge.model.outcome).values)
    if ruling.amount is not None:
        found += ruling.proofs or proof.citations(judge, ruling.rows, ruling.amount, ruling.cited)
        found += proof.needed(judge, ruling.rows, ruling.amount, ruling.cited)
    return found


def why_not(judge: Judge, rows: Sequence[int]) -> WhyNot:
    """Why none of `rows` decides the case, and the fewest and smallest changes after which one would."""
    loose = _Loose(judge)
    target = or_(*(eq(loose.model.row, index) for index in rows))
    core = loose.core(not_(target))
    if core is None:
        return WhyNot(possible=True)
    facts = loose.facts([target])
    cost = total(ite(holds, 0, _RELUCTANCE.get(fact.field, 2)) for fact, holds in facts.items())
    tried: list[Term] = []
    for _ in range(MOST_ATTEMPTS):
        least = loose.prover.least(cost, 0, target, *tried)
        reply = loose.prover.check(target, eq(cost, least or 0), *tried, want=list(facts.values()))
        if reply.status != "sat":
            break
        changed = [fact for fact, held in zip(facts, reply.values, strict=True) if not held]
        changes = _nearest(loose, changed, [target, *(holds for fact, holds in facts.items() if fact not in changed)])
        if changes and _replays(loose.model, judge.case, changes, rows):
            return WhyNot(False, core, changes)
        tried.append(or_(*(facts[fact] for fact in changed)))
    return WhyNot(False, core)


def _nearest(loose: _Loose, changed: Sequence[Fact], premises: list[Term]) -> list[tuple[Fact, Value | None]]:
    changes: list[tuple[Fact, Value | None]] = []
    for fact in changed:
        term, has = loose.model.world.at(fact[:2]).read(fact.field)
        old, type = fact.value(loose.case), loose.model.logic.schema[fact.kind].get(fact.field, ID).type
        if type not in (Type.TEXT, Type.TRUTH) and old is not None and not isinstance(old, Open):
            gap = ite(lt(term, constant(old)), sub(constant(old), term), sub(term, constant(old)))
            least = loose.prover.least(gap, 0, *premises, has)
            premises += [] if least is None else [has, eq(gap, least)]
        reply = loose.prover.check(*premises, want=[term, has])
        if reply.status != "sat":
            return []
        premises += [eq(term, reply.values[0]), eq(has, reply.values[1])]
        value = "another" if str(reply.values[0]).startswith(UNNAMED) else decoded(reply.values[0], type)
        changes.append((fact, value if reply.values[1] else None))
    return changes


def _replays(model: Model, case: Case, changes: Sequence[tuple[Fact, Value | None]], rows: Sequence[int]) -> bool:
    for fact, value in changes:
        case = case.with_fact(*fact, value)
    ruling = decide(model.logic, open_the_impossible(case, ()))
    return bool(ruling.row) and set(ruling.rows) <= set(rows)
