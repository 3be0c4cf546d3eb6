"""A decision as users receive it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ctt.letters import drafting
from ctt.policy import Policy
from grammar.diagnostic import CttError
from grammar.display import money, plain
from grammar.facts import Answer, Open, SetAside
from grammar.rules.syntax import NO_LETTER, NONE
from solver.prove.premises import Fact
from solver.prove.questions import Possible, Question, question_on
from solver.prove.ruling import Ruling


class Suggestion(NamedTuple):
    """A language model's reply to one question. Only an answer has a value, a quotation and an outcome."""

    question: str
    model: str
    kind: Literal["answer", "abstention", "refusal", "violation"]
    value: str = ""
    quote: str = ""
    outcome: str = ""
    why: str = ""


class Line(NamedTuple):
    """What one line of a claim comes to. Its clause is `none` if it is wholly allowed."""

    line: int
    clause: str
    amount: int
    evidence: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "line": self.line,
            "clause": self.clause,
            "amount_requested": money(self.amount),
            "evidence": [*self.evidence],
        }


@dataclass(slots=True)
class Decision:
    """What a case comes to. Unless `status` is `decided`, `decision` is None. Money is in cents."""

    case: str
    path: str
    policy: str
    policy_hash: str
    status: Literal["decided", "undecided", "unreadable"]
    readings: dict[str, Any] = field(default_factory=dict)
    decision: str | None = None
    clause: str = NONE
    hold_reason: str = NONE
    evidence: tuple[str, ...] = ()
    amount: int | None = None
    send_route: str = NO_LETTER
    letter_body: str | None = None
    reason: str = ""
    questions: tuple[Question, ...] = ()
    possible: tuple[Possible, ...] = ()
    flags: tuple[tuple[str, str], ...] = ()
    """Each is a code and a message."""
    answers: tuple[Answer, ...] = ()
    """What people answered, where it replaced what was read."""
    suggestions: tuple[Suggestion, ...] = ()
    error: str = ""
    pages: Mapping[str, str] | None = None
    """The packet, if it was asked for."""
    repaid: int | None = None
    """None if it is not known."""
    set_aside: tuple[SetAside, ...] = ()
    customer: str = ""
    mark: str = field(default="", compare=False)
    """Tells it from another case with its number."""
    lines: tuple[Line, ...] | None = None
    """None unless the rule file declares its own records."""
    has_schedule: bool = False
    """Its proof also rests on rows that are too many for the letter."""

    @property
    def outstanding(self) -> int | None:
        """What was requested and has not been repaid. None if that is not known."""
        if self.amount is None:
            return 0 if self.decision else None
        return None if self.repaid is None else max(self.amount - self.repaid, 0)

    @property
    def exit_status(self) -> int:
        return 2 if self.status == "unreadable" else 3 if self.status == "undecided" or self.questions else 0

    def to_json(self) -> dict[str, Any]:
        row: dict[str, Any] = {
            "case": self.case,
            "file": Path(self.path).name,
            "status": self.status,
            "readings": self.readings,
            "decision": self.decision,
            "clause": self.clause,
            "hold_reason": self.hold_reason,
            "evidence": list(self.evidence),
            "amount_requested": _money(self.amount),
            "send_route": self.send_route,
            "letter_body": self.letter_body,
            "repaid": _money(self.repaid),
            "outstanding": _money(self.outstanding),
            "reason": self.reason,
            "questions": [question_json(question) for question in self.questions],
            "possible": [possible_json(outcome) for outcome in self.possible],
            "flags": [{"code": code, "message": message} for code, message in self.flags],
            "answers": [
                {name: text for name, text in asdict(answer).items() if name not in ("quote", "about")}
                for answer in self.answers
            ],
            "set_aside": [note._asdict() for note in self.set_aside],
            "suggestions": [suggestion._asdict() for suggestion in self.suggestions],
            "path": self.path,
            "policy": self.policy,
            "policy_hash": self.policy_hash,
        }
        if self.lines is not None:
            row |= {"lines": [line.to_json() for line in self.lines], "has_schedule": self.has_schedule}
        return row | {"error": self.error} if self.error else row


def outcome_name(decision: str, clause: str, reason: str) -> str:
    return decision + f" under {clause}" * (clause != NONE) + f", reason {reason}" * (reason != NONE)


def _money(cents: int | None) -> str | None:
    return None if cents is None else money(cents)


def question_json(question: Question) -> dict[str, Any]:
    source = question.source
    return {
        "id": question.id,
        "record": question.record,
        "line": source.line,
        "quote": source.text,
        "ask": question.ask,
        "type": question.type,
        "choices": [plain(choice, question.type) for choice in question.choices],
        "alternatives": [other.id for other in question.alternatives],
    } | ({"sheet": source.sheet} if source.sheet else {})


def possible_json(outcome: Possible) -> dict[str, Any]:
    single = outcome.least == outcome.most
    return {
        "decision": outcome.decision,
        "clause": outcome.clause,
        "hold_reason": outcome.hold_reason,
        "amount_requested": _money(outcome.least) if single else None,
        "amount_range": None if single else [_money(outcome.least), _money(outcome.most)],
    }


def unreadable(error: CttError, policy: Policy, case: str = "") -> Decision:
    return Decision(case or Path(error.file).stem, error.file, policy.name, policy.hash, "unreadable", error=str(error))


def decision_of(
    ruling: Ruling, policy: Policy, reason: bool = True, letter: bool = True, possible: bool = True
) -> Decision:
    judge, row = ruling.judge, ruling.row
    case = judge.case
    if row:
        evidence = (*map(judge.id, ruling.cited),) if ruling.cited else ()
        decision = Decision(
            case.id, case.file, policy.name, policy.hash, "decided", ruling.readings,
            row.decision, row.clause, row.reason, evidence, ruling.amount, ruling.route,
        )  # fmt: skip
    else:
        decision = Decision(case.id, case.file, policy.name, policy.hash, "undecided", ruling.readings)
        decision.questions, decision.possible = tuple(ruling.questions), tuple(ruling.possible() if possible else ())
    decision.flags, decision.answers, decision.set_aside = ruling.flags + case.flags, case.answers, case.set_aside
    decision.mark = case.mark
    decision.customer = case.deduction.customer if isinstance(case.deduction.customer, str) else ""
    if not isinstance(case.deduction.repaid, Open):
        decision.repaid = case.deduction.repaid
    elif ruling.amount is not None:
        decision.questions = (question_on(judge, Fact("deduction", 0, "repaid")),)
    for old in case.stale:
        why = f"{old.who}'s answer on {old.fact} was not applied: what it was about has changed."
        decision.flags += (("STALE-ANSWER", why),)
    if reason and row:
        decision.reason = " ".join(said.text for said in drafting.grounds(ruling))
    if letter and decision.outstanding != 0 and ruling.amount is not None:
        decision.letter_body, withheld = drafting.draft(ruling)
        decision.flags += (("LETTER-WITHHELD", withheld),) if withheld else ()
    return decision
