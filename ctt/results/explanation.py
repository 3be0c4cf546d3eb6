"""An explanation as users receive it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ctt.results.decision import Decision, outcome_name
from grammar.diagnostic import CttError, suggest
from grammar.display import listed, plain, spelled
from grammar.facts import Open, Source, Value
from grammar.rules.syntax import ALLOW, ASK, BY_LINE, DECISIONS, NONE, Heading, Row, Rules
from solver.encode.world import ID
from solver.explain import forcing
from solver.explain.panel import Mismatch, mismatches
from solver.prove.judge import Judge
from solver.prove.premises import Fact
from solver.prove.proof import Obligation
from solver.prove.ruling import Ruling

MOST_LISTED = 20


@dataclass(frozen=True)
class Stated:
    """One fact, where it was read, and the same in words."""

    record: str
    field: str
    value: bool | int | str | None
    line: int
    sheet: str
    words: str


@dataclass(frozen=True)
class Proof:
    name: str
    meaning: str
    holds: bool


@dataclass(frozen=True)
class WhyNot:
    asked: str
    possible: bool
    ruled_out_by: Sequence[Stated]
    changes: Sequence[Stated] | None
    """Each fact as it would have to be. None where ctt does not look for such changes."""


@dataclass(frozen=True)
class Drawing:
    case: str
    amount: str
    certain: bool
    """Otherwise that deduction is not settled, and may draw anything up to the amount."""


@dataclass(frozen=True)
class Balance:
    """A balance as one line finds it. An amount that is not known is None."""

    name: str
    key: Sequence[str]
    line: int | None
    drawn: Sequence[Drawing]
    earned: str | None
    left: str | None
    allowed: str | None

    @property
    def words(self) -> str:
        draws = [f"{d.case} {'drew' if d.certain else 'may draw up to'} {d.amount}" for d in self.drawn[:MOST_LISTED]]
        draws += [f"{len(self.drawn) - len(draws):,} more drew on it"] * (len(self.drawn) > len(draws))
        earned, left, allowed = (
            amount or "an amount that is not known" for amount in (self.earned, self.left, self.allowed)
        )
        return (
            f"{self.name.replace('_', ' ').capitalize()} for {', '.join(self.key)}: {earned} is earned, "
            f"{listed(draws) or 'nothing was drawn before'}, and {left} is left. "
            f"{'This deduction' if self.line is None else f'Line {self.line}'} is allowed {allowed}."
        )


@dataclass(frozen=True)
class Explanation:
    """Why a case comes to its decision. For an undecided case there are no rules, facts or steps."""

    decision: Decision
    rules: Sequence[Heading]
    facts: Sequence[Stated]
    steps: Sequence[tuple[str, str]]
    """Each earlier step, and why it did not apply."""
    forbidden: dict[str, str]
    panel: Sequence[Mismatch]
    proofs: Sequence[Proof]
    why_not: WhyNot | None = None
    balances: Sequence[Balance] = ()
    schedule: Sequence[Source] = ()
    """The rows that the proof rests on, and that are too many for the letter."""
    is_minimal: bool = True
    """None of its facts can be left out."""

    def to_json(self) -> dict[str, Any]:
        return self.decision.to_json() | {
            "forced_by": {"rules": [rule.id for rule in self.rules], "facts": list(map(asdict, self.facts))},
            "earlier_steps": [{"step": step, "why_not": why} for step, why in self.steps],
            "forbidden": [{"record": record, "why": why} for record, why in self.forbidden.items()],
            "panel": [mismatch._asdict() for mismatch in self.panel],
            "obligations": list(map(asdict, self.proofs)),
            "why_not": self.why_not and asdict(self.why_not),
            "balances": list(map(asdict, self.balances)),
            "schedule": [source._asdict() for source in self.schedule],
        }


def explanation_of(ruling: Ruling, decision: Decision, why_not: str | None = None) -> Explanation:
    judge, rows = ruling.judge, ruling.judge.model.rules.rows
    decided = ruling.row is not None
    return Explanation(
        decision,
        forcing.forcing_rules(ruling),
        [stated(judge, fact, fact.value(judge.case)) for fact in forcing.forcing_facts(ruling)] if decided else [],
        [(_name(rows[index]), why) for index, why in forcing.steps_passed(ruling)] if decided else [],
        {judge.id(place): why for place, why in forcing.barred(judge).items() if why},
        list(mismatches(judge)),
        [Proof(each.name, each.meaning, each.met) for each in forcing.obligations(ruling)] if decided else [],
        _why_not(judge, why_not) if why_not else None,
    )


def _name(row: Row) -> str:
    return outcome_name(row.decision, row.clause, row.reason)


def stated(judge: Judge, fact: Fact, value: Value | Open | None) -> Stated:
    record = fact.record(judge.case)
    column, source = judge.model.logic.schema[fact.kind].get(fact.field, ID), record.source_of(fact.field)
    name = record.noun if record.id == fact.kind else record.id.replace("line-", "invoice line ")
    words = f"{name[0].upper()}{name[1:]}, {column.words[0].lower()}{column.words[1:]}: {spelled(value, column.type)}"
    shown = spelled(value, column.type) if isinstance(value, Open) else plain(value, column.type)
    id = {"deduction": judge.case.id, "lines": judge.case.invoice.id, "citations": judge.case.backup.id}.get(fact.kind)
    return Stated(id or record.id, fact.field, shown, source.line, source.sheet, words)


def outcome_words(rules: Rules) -> list[str]:
    """What `--why-not` takes."""
    words = {word for row in rules.all_rows for word in (row.decision, row.clause, row.reason)}
    return sorted((words | {*DECISIONS} if rules.tables else words) - {ASK, ALLOW, BY_LINE, NONE})


def _why_not(judge: Judge, asked: str) -> WhyNot:
    rules, asked = judge.model.rules, asked.upper()
    if asked not in outcome_words(rules):
        raise CttError(f"no step of {rules.name} gives `{asked}`", help=suggest(asked, outcome_words(rules)))
    found = forcing.why_not(
        judge, [i for i, row in enumerate(rules.rows) if asked in (row.decision, row.clause, row.reason)]
    )
    ruled_out = [stated(judge, fact, fact.value(judge.case)) for fact in found.ruled_out_by]
    changes = [stated(judge, fact, value) for fact, value in found.changes]
    return WhyNot(asked, found.possible, ruled_out, changes)


def smt2(case: str, policy: str, obligations: Iterable[Obligation]) -> str:
    """Each obligation as a script of its own, with the answer that Z3 gave it."""
    lines = [
        f"; Proof obligations for {json.dumps(case)[1:-1]} under {policy}.",
        "; Money is in cents, a date is its day number (1 is 0001-01-01), and each distinct text is a number.",
    ]
    for obligation in obligations:
        lines += [
            "",
            f"; {obligation.name}: {obligation.expected} means that {json.dumps(obligation.meaning)[1:-1]}.",
            "(set-logic QF_NIA)",
            f"(set-info :status {obligation.status})",
            *obligation.prover.script(*obligation.query),
            "(reset)",
        ]
    return "\n".join(lines)
