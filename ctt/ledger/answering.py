"""Checks a person's answer against its question, and turns it into an event for the store."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ctt.ledger.store import Event, standing
from ctt.results.decision import Decision
from grammar.answers import read_answer
from grammar.diagnostic import CttError, suggest
from grammar.display import EXAMPLES, listed, plain, spelled
from grammar.facts import CASE_FILE_TYPES, Column, Open, Type, Value
from solver.prove.premises import Fact
from solver.prove.questions import Question, gap_question, question_on
from solver.prove.ruling import Ruling


class Correctable(NamedTuple):
    """A fact that a person could correct."""

    id: str
    value: str
    line: int
    words: str


def answerable(ruling: Ruling) -> dict[str, Question]:
    """The open questions, and then every fact that a person could correct."""
    judge = ruling.judge
    schema = judge.model.logic.schema
    facts = (Fact(kind, at, field) for kind, at, _ in judge.case.records() for field in schema[kind] if field != "case")
    questions = [
        *ruling.questions,
        *map(gap_question, judge.case.unread),
        *(question_on(judge, fact) for fact in facts),
    ]
    return {question.id: question for question in reversed(questions) if "." in question.id}


def find(ruling: Ruling, id: str) -> Question:
    questions = answerable(ruling)
    for question in questions.values():
        if question.id.lower() == id.lower():
            return question
    close = suggest(id, questions)
    hint = close if close.startswith("did") else "--facts lists what can be answered"
    raise CttError(f"{ruling.judge.case.id} has no question or fact `{id}`", help=hint)


def expected(question: Question) -> str:
    wanted = listed([str(choice) for choice in question.closed], "or") or EXAMPLES[question.type]
    return wanted + ", or none" * question.optional


def canonical(question: Question, text: str) -> str:
    """The answer as the store keeps it. Raises unless it is a value of the question's type."""
    if not isinstance(text, str):
        raise CttError(f"the answer to {question.id} must be text", help="write it as a case file would, such as 12.50")
    if question.type not in CASE_FILE_TYPES:
        # Only a declared table has such a field, and its own reader checks the answer.
        return text.strip()
    value = read_answer(text.strip(), Column(question.type, question.optional, ""))
    if isinstance(value, str) and not question.id.endswith((".customer", ".analyst")):
        value = value.upper() if len(value.split()) == 1 and value.isprintable() else Open("it is not one word")
    if isinstance(value, Open) or (question.closed and value not in question.closed):
        raise CttError(f"`{text}` does not answer {question.id}", help=f"give {expected(question)}")
    return kept(value, question.type)


def kept(value: Value | None, type: Type) -> str:
    return spelled(value, type) if value is None or isinstance(value, bool) else str(plain(value, type))


def choices(question: Question) -> list[str]:
    """Every answer, where there are only a few."""
    values = question.choices or question.closed or ((True, False) if question.type is Type.TRUTH else ())
    return [kept(value, question.type) for value in values] if "." in question.id else []


def answer_event(case: str, question: Question, text: str, who: str, why: str = "", model: str = "") -> Event:
    if not who.strip():
        raise CttError("an answer needs the name of the person who gives it", help="pass --by NAME")
    return Event("answer", case, question.id, canonical(question, text), question.source.text, who.strip(), why, model)


def acceptance(decision: Decision, id: str, who: str, why: str = "") -> Event:
    """A person takes a model's suggestion as their own answer."""
    questions = {question.id: question for question in decision.questions}
    for reply in decision.suggestions:
        if reply.kind == "answer" and reply.question.lower() == id.lower():
            reason = why or f'The record says "{reply.quote}".'
            return answer_event(decision.case, questions[reply.question], reply.value, who, reason, reply.model)
    raise CttError(f"no answer is suggested for `{id}`", help="give the value yourself")


def retraction(events: Sequence[Event], case: str, id: str, who: str, why: str = "") -> Event:
    answers = {event.subject.lower(): event for event in standing(events)}
    if id.lower() not in answers:
        raise CttError(f"{case} has no standing answer to `{id}`", help="--list shows the answers")
    return Event("retraction", case, answers[id.lower()].subject, "", "", who, why)


def history(stale: Collection[str], events: Sequence[Event]) -> Iterator[tuple[Event, str]]:
    """Each answer and retraction, with its state today."""
    current = standing(events)
    for event in events:
        if event.kind == "retraction":
            yield event, "retraction"
        elif event.kind == "answer":
            yield (
                event,
                "no longer stands" if event not in current else "stale" if event.subject in stale else "applied",
            )
