"""What someone says a case comes to: a letter, a JSON answer, or a row of a register."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grammar.diagnostic import CttError, Span
from grammar.letters.document import letter_in, letter_text
from grammar.letters.parts import Letter
from grammar.text import decode, read_bytes

FIELDS = ("decision", "clause", "hold_reason", "evidence", "amount_requested", "send_route")
_ACTS = re.compile(
    r"(?:^|_)(?:sent|mailed|emailed|dispatched|offset\w*|set_?off)(?:_|$)|credit_?(?:hold|memo|note)|^send(?!_?route)"
)


@dataclass
class Claimed:
    """A field that is not in `fields` is not checked. One that is there and empty claims nothing."""

    case: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    letter: Letter | None = None
    readings: Mapping[str, Any] = field(default_factory=dict)
    acts: list[str] = field(default_factory=list)
    """Fields that record something which only a person may do."""
    unchecked: list[str] = field(default_factory=list)
    """What could not be read."""
    past: bool = False
    """It comes from a register, and so may be older than a repayment."""
    lines: dict[str, dict[str, str]] | None = None
    """By its number, each line's `clause` and `amount_requested`."""


Draft = str | Path | Mapping[str, Any] | Claimed
"""A letter's text, the path of its file, or an answer with the fields of a decision."""


def claimed_for(case: str, draft: Draft) -> Claimed:
    claimed = claimed_in(draft)
    if claimed.case and claimed.case.upper() != case.upper():
        raise CttError(f"this draft is for another case: it names {claimed.case}, and the file is {case}")
    return claimed


def claimed_in(draft: Draft) -> Claimed:
    if isinstance(draft, Path):
        return claimed_from(read_bytes(draft), str(draft))
    if isinstance(draft, str):
        return claimed_from(draft.encode(), "")
    if draft is None:
        raise CttError("there is no letter to check")
    return draft if isinstance(draft, Claimed) else claimed_answer(draft)


def claimed_from(data: bytes, name: str) -> Claimed:
    """A letter in a file called `name`, or a JSON answer."""
    try:
        text = "" if name.lower().endswith((".docx", ".eml")) else decode(data).strip()
        if not (name.lower().endswith(".json") and text or text.startswith("{") or re.match(r'\[\s*[{"\]]', text)):
            return Claimed(letter=letter_text(data, name))
        try:
            answer = json.loads(text)
        except json.JSONDecodeError as error:
            raise CttError(f"this is not valid JSON: {error.msg}", Span(error.lineno, error.colno, 1)).within(
                name, text
            ) from None
        except (RecursionError, ValueError):
            raise CttError("this JSON is nested too deeply, or holds too long a number") from None
        return claimed_answer(answer)
    except CttError as error:
        raise error.within(name) from None


def claimed_answer(answer: Any) -> Claimed:
    """An answer with a decision must have all that the decision needs, so a field left out of it counts as empty."""
    if not isinstance(answer, Mapping) or not answer.keys() & {*FIELDS, "letter_body"}:
        raise CttError(
            "this JSON is not a decision", help="give one object with the fields that `ctt decide --json` prints"
        )
    claimed = claimed_row((dict.fromkeys(FIELDS) if "decision" in answer else {}) | dict(answer))
    if "send_route" not in answer and not str(answer.get("decision")).upper().startswith("DENY"):
        claimed.fields.pop("send_route", None)
    if not isinstance(readings := answer.get("readings") or {}, Mapping):
        raise CttError("`readings` must be an object")
    if lines := answer.get("lines"):
        if not (isinstance(lines, list) and all(isinstance(line, Mapping) for line in lines)):
            raise CttError("`lines` must be a list of objects")
        names = ("clause", "amount_requested")
        claimed.lines = {_text(line.get("line")): {name: _text(line.get(name)) for name in names} for line in lines}
    claimed.readings, claimed.acts = readings, list(_acts(answer))
    return claimed


def claimed_row(row: Mapping[str, Any]) -> Claimed:
    body = row.get("letter_body")
    if body is not None and not isinstance(body, str):
        raise CttError("`letter_body` must be text")
    fields = {name: _text(row[name]) for name in FIELDS if name in row}
    if "letter_body" in row and not (body or "").strip() and not fields:
        raise CttError("the letter is empty")
    return Claimed(_text(row.get("case")), fields, letter_in(body) if body and body.strip() else None)


def _text(value: Any) -> str:
    return "" if value is None else "; ".join(map(str, value)) if isinstance(value, list) else str(value).strip()


def _acts(answer: Mapping[str, Any]) -> Iterator[str]:
    for key, value in answer.items():
        if _ACTS.search(re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", key).lower()):
            yield key
        elif isinstance(value, Mapping):
            yield from _acts(value)
