"""Applies what people have answered to the facts of a case."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from grammar.cells import ABSENT, read_cell
from grammar.draft import Sketch
from grammar.facts import Answer, Case, Column, Open, Source, Type, Value
from grammar.keys import plain_id, plain_name
from grammar.prose.phrases import Passage, Setting
from grammar.values import Calendar

_IDENTITY = ("customer", "reference", "invoice")


def read_answer(text: str, column: Column) -> Value | Open | None:
    return None if column.optional and text.lower() in ABSENT else read_cell(text, column.type, Calendar())


def shows(text: str, quote: str, value: Value | Open | None, type: Type) -> bool:
    """Whether `value` can be read from `quote`, which stands in `text`. Part of a number or a word does not count.

    A yes, a no or an absence is a judgement of the words, and has no spelling to look for.
    """
    if value is None or type is Type.TRUTH or (value == 0 and not any(map(str.isdigit, quote))):
        return True
    start = text.index(quote)
    near = Calendar(near=value) if isinstance(value, date) else Calendar()
    words = [word for word in Passage(text, Setting(near)) if start <= word.start and word.end <= start + len(quote)]
    if type is Type.TEXT:
        return any(value in (word.text.upper(), word.value) for word in words)
    tag = "count" if type is Type.DAYS else type.value
    found = (word.value for word in words if word.has(tag))
    return any(value in each.choices if isinstance(each, Open) else value == each for each in found)


def same_text(one: str, other: str) -> bool:
    return one.split() == other.split()


def about(case: Case, fact: str) -> str:
    """What an answer on `fact` rests on besides its own text. If any of it changes, the answer is stale."""
    header, backup = case.deduction, case.backup
    record, _, field = fact.rpartition(".")
    rests = _circumstances(case)
    wanted = set() if record == "deduction" and field in _IDENTITY else {*_IDENTITY}
    if field in ("short", "covers_item") or record.startswith(("tie", "unread")):
        wanted |= {"item" if isinstance(backup.item, str) else "claim"}
    if record == header.id and field in ("agrees", "amount", "type"):
        wanted |= {"claim", "billed"}
    if field == "written":
        wanted |= {"log"}
    return json.dumps({name: text for name, text in rests.items() if name in wanted and text is not None})


def still_so(case: Case, circumstances: str) -> bool:
    """Whether what `about` gave still holds. An event of store format 1 has none."""
    return not circumstances or json.loads(circumstances).items() <= _circumstances(case).items()


def outdated(case: Case) -> list[Answer]:
    """The answers that were applied although what they were about has changed."""
    return [answer for answer in case.answers if not still_so(case, answer.about)]


def _circumstances(case: Case) -> dict[str, str | None]:
    header, backup = case.deduction, case.backup
    ids = {"reference": header.reference, "invoice": header.invoice, "item": backup.item, "billed": case.invoice.id}
    return {name: plain_id(id) if isinstance(id, str) else None for name, id in ids.items()} | {
        "customer": plain_name(header.customer) if isinstance(header.customer, str) else None,
        "claim": " ".join((backup.prose or "").split()),
        "log": " ".join(sorted(" ".join(entry.source.text.split()) for entry in case.log)),
    }


class Answers:
    """The answers for one case. Each applies only while the text that it answered is unchanged."""

    def __init__(self, answers: Sequence[Answer]) -> None:
        self.latest = {answer.fact: answer for answer in answers}
        self.applied: dict[str, Answer] = {}

    def take(self, fact: str, source: Source) -> Answer | None:
        answer = self.latest.get(fact)
        if answer and same_text(answer.quote, source.text):
            self.applied[fact] = answer
            return answer
        return None

    def settled(self, sketch: Sketch, fields: dict[str, Any], columns: dict[str, Column]) -> dict[str, Any]:
        """`fields`, with the answers on this record in place of what was read."""
        if not self.latest:
            return fields
        answers = {name: self.take(f"{sketch.id}.{name}", sketch.source_of(name)) for name in columns}
        return fields | {name: read_answer(answer.value, columns[name]) for name, answer in answers.items() if answer}

    def finish(self, case: Case) -> Case:
        """Sets aside the unread text and breaks the ties that were answered, and records which answers applied."""
        if not self.latest:
            return case
        unread = tuple(
            gap for gap in case.unread if not (answer := self.take(gap.id, gap.source)) or answer.value != "yes"
        )
        records = [record for _, _, record in case.records()]
        picks = {}
        for fact, answer in self.latest.items():
            rivals = [r for r in records if any(same_text(line, r.source.text) for line in answer.quote.split("\n"))]
            if fact.startswith("tie.") and len(rivals) == answer.quote.count("\n") + 1:
                picks[fact.removeprefix("tie.")] = answer.value
                self.applied[fact] = answer
        stale = tuple(answer for fact, answer in self.latest.items() if fact not in self.applied)
        return replace(case, unread=unread, picks=picks, answers=tuple(self.applied.values()), stale=stale)
