"""The values that a letter may speak of, as the file settles them."""

from collections.abc import Collection, Iterator
from datetime import date
from typing import Any, NamedTuple

from grammar.display import listed, spelled
from grammar.facts import Source, Type
from grammar.rules.syntax import Term as Named
from solver.encode.terms import Term, eq, not_, variables
from solver.encode.world import Place, shape_of
from solver.prove.judge import Judge, decoded
from solver.prove.premises import Fact, constant, fact_of
from solver.prove.proof import Entailment
from solver.prove.prover import UNKNOWN
from solver.prove.ruling import Ruling


class Meant(NamedTuple):
    term: Named
    type: Type
    value: Any
    """UNKNOWN if the file leaves it open."""


def glossary(judge: Judge, clause: str) -> list[Meant]:
    """The terms for a letter under `clause` that have a value on this file."""
    model = judge.model
    terms = [term for term in model.rules.terms if term.clause in ("", clause)]
    values = judge.values(
        model.bundle(("terms", clause), lambda: (part for term in terms for part in model.shown(term.value)))
    )
    found = []
    for term, value, has in zip(terms, values[::2], values[1::2], strict=True):
        sort = model.logic.sorts[term.value]
        if has is not False and isinstance(sort, Type):
            found.append(Meant(term, sort, decoded(value, sort) if has is True and value is not UNKNOWN else UNKNOWN))
    return found


def deadline(judge: Judge) -> date | None:
    """The last day to dispute the deduction, if the rule file and the case give one."""
    model, expr = judge.model, judge.model.rules.deadline
    found = judge.evident(model.bundle("deadline", lambda: model.shown(expr))) if expr else None
    return decoded(found[0], Type.DATE) if found and found[1] else None


def sources(judge: Judge, meant: Meant) -> list[Source]:
    """Where the file gives the value, if it stands there as written."""
    model = judge.model.logic.model(shape_of(judge.case))
    facts = (fact_of(variable) for variable in variables([model.meaning(meant.term.value).value]))
    return [fact.record(judge.case).source_of(fact.field) for fact in facts if fact and _is(judge, fact, meant)]


def _is(judge: Judge, fact: Fact, meant: Meant) -> bool:
    column = judge.model.logic.schema[fact.kind].get(fact.field)
    return column is not None and column.type == meant.type and fact.value(judge.case) == meant.value


def counterexample(ruling: Ruling, cited: Collection[Place]) -> str:
    """In words, a way for the denial to be wrong that the cited records do not rule out."""
    assert ruling.row and ruling.amount is not None
    judge = ruling.judge
    second = Entailment(judge, ruling.rows, ruling.amount, cited)
    known = [m for m in glossary(judge, ruling.row.clause) if m.type is not Type.TRUTH and m.value is not UNKNOWN]
    alone = f"From {listed([judge.id(place) for place in cited])} alone" if cited else "With no record cited"
    for meant in sorted(known, key=lambda meant: not meant.term.clause):
        value, has = second.restrict(second.model.meaning(meant.term.value)[:2])
        for other in _rivals(meant, known):
            if second.prover.check(not_(second.claim), has, eq(value, other)).status == "sat" and _breaks(
                second, value, other
            ):
                shown = spelled(decoded(other, meant.type), meant.type)
                return f"{alone}, the {meant.term.names[0]} could have been {shown}."
    return ""


def _rivals(meant: Meant, known: list[Meant]) -> Iterator[Term]:
    """Other values on the file come first: they are the ones that a customer would argue for."""
    true = constant(meant.value)
    assert isinstance(true, int)
    yield from sorted(
        {constant(m.value) for m in known if m.type == meant.type and m.value != meant.value},
        key=lambda v: abs(int(str(v)) - true),
    )[:4]
    yield from (true + step for step in (1, -1, 30, -30, 400, -400) if true + step >= 0)


def _breaks(second: Entailment, value: Term, other: Term) -> bool:
    """With this value, the cited records no longer allow the breach and the amount at all."""
    return second.prover.check(second.claim, eq(value, other)).status == "unsat"
