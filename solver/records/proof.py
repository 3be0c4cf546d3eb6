"""The obligations of one deduction, and the outcomes that an undecided one may still have."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from grammar.facts import Type
from grammar.ranges import LIMITS
from grammar.rules.syntax import ASK, BY_LINE, DENIALS, DENY_FULL, DENY_PARTIAL, HOLD, NONE, VALID
from solver.encode.terms import Term, Variable, differ, eq, not_, or_, sub
from solver.prove.proof import Obligation
from solver.prove.prover import UNKNOWN
from solver.prove.questions import Possible
from solver.records.evidence import cited_as
from solver.records.ruling import Ruling, Step

Cited = Collection[tuple[str, str]]
"""Each record's table and id."""


def whole_file(step: Step, about: str) -> list[Obligation]:
    """For a line of a deduction that is held, only that it stops."""
    terms, values, prover = step.cascade.result.outcome, step.result.outcome, step.scope.verbatim()
    terms, values = zip(*((t, v) for t, v in zip(terms, values, strict=True) if v is not UNKNOWN), strict=True)
    same = tuple(eq(term, value) for term, value in zip(terms, values, strict=True))
    return [
        Obligation("Consistent", f"{about}the records allow this outcome", "sat", prover, same),
        Obligation("Unique", f"{about}the records allow no other outcome", "unsat", prover, (differ(terms, values),)),
    ]


def sufficient(step: Step, about: str, cited: Cited | None = None) -> Obligation:
    """What follows from the given facts and the cited records alone.

    Of the other records it learns only which searches they do not affect.
    """
    scope, model = step.scope, step.scope.ledger.model
    named = {*(step.evidence.named if cited is None else cited), cited_as(scope.owner(model.deduction).row)}
    scheduled = {source for _, source in step.evidence.scheduled}

    @cache
    def shows(variable: Variable) -> bool:
        source = model.encoder.source_of(variable)
        is_excused = model.is_given(variable) or source in scheduled
        return (is_excused or all(cited_as(row) in named for row in scope.found(source).rows)) and all(
            map(shows, source.outer)
        )

    meaning = f"{about}the cited records force the breach and the amount"
    return Obligation("Sufficient", meaning, "unsat", scope.verbatim(shows), (not_(_claim(step)),))


def _claim(step: Step) -> Term:
    return or_(*(step.cascade.breach(index, step.result.requested) for index in step.rows()))


def obligations(step: Step, about: str, denies: bool) -> Iterator[Obligation]:
    """That the amount needs a record, and that it needs each one, are reported and are no faults."""
    yield from whole_file(step, about)
    if not denies:
        return
    yield sufficient(step, about)
    if not any(step.cascade.rows[index].alone for index in step.rows()):
        nothing = step.scope.verbatim(step.scope.ledger.model.needs_no_record)
        meaning = f"{about}the amount does not follow from no records at all"
        yield Obligation("Not vacuous", meaning, "sat", nothing, (not_(_claim(step)),))
    for name in [*step.evidence.named][:20]:
        rest = sufficient(step, about, step.evidence.named.keys() - {name})
        yield Obligation("Needed", f"{about}the proof fails without {name[1]}", "sat", rest.prover, rest.query)


def possible(ruling: Ruling) -> list[Possible]:
    """Where lines are open, each is bounded on its own, so the range may be wider than the truth."""
    if not ruling.lines:
        return [each for each in _of_a_step(ruling.head) if each.decision != BY_LINE]
    lines = [_of_a_step(step) for step in ruling.lines]
    holds = {each: None for line in lines for each in line if each.decision == HOLD}
    going_on = [[each for each in line if each.decision != HOLD] for line in lines]
    if not all(going_on):
        return [*holds]
    claimed = ruling.deduction["amount"]
    least = sum(min(each.least or 0 for each in line) for line in going_on)
    most = sum(max(each.most or 0 for each in line) for line in going_on)
    found = [*holds, *[Possible(VALID, NONE, NONE)] * (least == 0)]
    for clause in _first_clauses(going_on):
        if most == claimed:
            found.append(Possible(DENY_FULL, clause, NONE, claimed, claimed))
        if max(least, 1) <= min(most, claimed - 1):
            found.append(Possible(DENY_PARTIAL, clause, NONE, max(least, 1), min(most, claimed - 1)))
    return found


def _first_clauses(lines: Sequence[Sequence[Possible]]) -> list[str]:
    clauses: dict[str, None] = {}
    for line in lines:
        clauses |= {each.clause: None for each in line if each.decision in DENIALS}
        if not any(each.decision == VALID for each in line):
            break
    return [*clauses]


def _of_a_step(step: Step) -> list[Possible]:
    result, prover, claimed = step.cascade.result, step.scope.prover(), step.scope.row["amount"]
    verdict, seen, found = (result.decision, result.clause, result.stop), list[Term](), []
    while (reply := prover.check(*seen, want=verdict)).status == "sat":
        seen.append(other := differ(verdict, reply.values))
        decision, clause, stop = reply.values
        if decision == DENY_FULL and isinstance(claimed, int):
            found.append(Possible(decision, clause, NONE, claimed, claimed))
        elif decision in DENIALS:
            ceiling = claimed - 1 if isinstance(claimed, int) else LIMITS[Type.MONEY][1]
            most = prover.least(sub(0, result.requested), -ceiling, not_(other))
            least = prover.least(result.requested, 1, not_(other))
            found.append(Possible(decision, clause, NONE, least or 1, ceiling if most is None else -most))
        elif decision != ASK:
            found.append(Possible(decision, NONE, stop or NONE))
    return sorted(found, key=lambda each: (each.decision, each.clause, each.hold_reason))
