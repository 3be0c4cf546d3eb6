"""Who reviewed which text, and whether that review still stands."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from ctt.checker import Checker
from ctt.ledger.store import Event
from ctt.results.decision import Decision
from ctt.results.verdict import Verdict
from grammar.diagnostic import CttError
from grammar.facts import Case

REGISTER = ("case", "decision", "clause", "hold_reason", "evidence", "amount_requested", "send_route", "letter_body")


def basis(case: Case, checker: Checker) -> str:
    """Changes whenever the case's file or the rule file does."""
    return f"{case.digest} {checker.policy.hash}"


def letter_of(decision: Decision, events: Sequence[Event]) -> str:
    """The text last saved or approved, or else our own draft. Saving no text goes back to ours."""
    saved = (
        event.value if event.kind == "draft" else approved_text(event)
        for event in reversed(events)
        if event.kind in ("draft", "review")
    )
    return next(saved, None) or decision.letter_body or ""


def standing_review(events: Sequence[Event], basis: str) -> Event | None:
    """A review stands while it is the last thing that happened to the case."""
    return events[-1] if events and events[-1].kind == "review" and events[-1].basis == basis else None


def approved_text(review: Event) -> str:
    return str(json.loads(review.value)["letter_body"] or "")


def checked(checker: Checker, case: Case, letter: str) -> Verdict:
    """All of an approved text is printed, so none of it may be set aside as earlier mail."""
    verdict = checker.verify(case, letter)
    verdict.unchecked += (f"({aside.what} would be printed, and was not checked.)" for aside in verdict.set_aside)
    return verdict


def review_event(checker: Checker, case: Case, letter: str, confirmed: Collection[str], who: str) -> Event:
    """Raises unless the decision, and its letter if one is due, may be approved."""
    decision, unchecked = checker.decide(case), list[str]()
    if not who.strip():
        raise CttError("a review needs the name of the person who gives it")
    if decision.decision is None or decision.questions:
        raise CttError("an undecided case cannot be approved", help="answer its questions first")
    if decision.outstanding:
        verdict = checked(checker, case, letter)
        unchecked = verdict.unchecked
        if verdict.findings:
            raise CttError("a failing letter cannot be approved", help="mend each finding first")
        if not {*unchecked} <= {*confirmed}:
            raise CttError("some sentences were not checked", help="read each one, and tick it to confirm it")
    row = {name: value for name, value in decision.to_json().items() if name in REGISTER}
    row |= {"letter_body": letter if decision.outstanding else None, "confirmed": unchecked}
    return Event("review", case.id, decision.send_route, json.dumps(row), basis(case, checker), who.strip())


def register_row(review: Event) -> dict[str, Any]:
    row = json.loads(review.value)
    row["evidence"] = "; ".join(row["evidence"])
    return {name: row[name] for name in REGISTER} | {"reviewed_by": review.who, "reviewed_at": review.time}
