"""Checks what someone claims of a case against what the file forces."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Protocol

from ctt.letters.claimed import Claimed
from ctt.letters.reading import Reading
from ctt.results.decision import Decision, outcome_name
from ctt.results.verdict import Finding, Verdict
from grammar.cells import read_cell
from grammar.display import listed, money
from grammar.facts import SetAside, Type
from grammar.letters.house_style import phrase_in
from grammar.letters.parts import Letter
from grammar.rules.syntax import DENIALS, NO_LETTER, NONE, Rules
from grammar.values import Calendar

_ID = re.compile(r"[^\s,;|\[\]'\"]*\d[^\s,;|\[\]'\"]*")
Places = Mapping[str, tuple[int, int]]
"""Ids, each with where it stands in the letter."""


class Checks(Protocol):
    """What depends on the kind of records that a case has."""

    rules: Rules

    def read(self, letter: Letter, due: int | None) -> Reading:
        """`due` is the amount that it should ask for, if that is known."""

    def citations(self, ids: Places, denies: bool, verdict: Verdict) -> Iterator[Finding]: ...


def verify(checks: Checks, expected: Decision, claimed: Claimed) -> Verdict:
    verdict = Verdict(expected, unchecked=[*claimed.unchecked])
    found = verdict.findings
    found += [
        Finding("FORBIDDEN-ACT", f"the field `{name}` records an act that only a person may take", "remove it")
        for name in claimed.acts
    ]
    found += _readings(expected, claimed)
    fields = {
        name: spelled_as_policy(text) if name != "amount_requested" else text for name, text in claimed.fields.items()
    }
    denies = (
        fields["decision"] in DENIALS
        if "decision" in fields
        else fields.get("clause", NONE) != NONE or bool(fields.get("amount_requested"))
    )
    if expected.decision and expected.amount is None and (denies or claimed.letter):
        name = outcome_name(expected.decision, NONE, expected.hold_reason)
        found.append(Finding("NO-LETTER-DUE", f"the file comes to {name}, so no denial is due", "do not send a letter"))
    elif expected.decision:
        found += _fields(expected, fields, denies or "decision" not in fields)
        found += _lines(expected, claimed.lines) if claimed.lines is not None and expected.lines else ()
    if "evidence" in fields:
        ids = dict.fromkeys(_ID.findall(claimed.fields["evidence"].upper()), (0, 0))
        found += checks.citations(ids, denies or "decision" not in fields, verdict)
    if claimed.letter:
        found += _repayment(expected, claimed, verdict)
        listed_ids = [*ids] if "evidence" in fields else []
        for letter in (claimed.letter, *claimed.letter.versions):
            found += _letter(letter, checks, claimed.past, listed_ids, verdict)
    amount = read_cell(fields.get("amount_requested", ""), Type.MONEY, Calendar())
    verdict.requested = amount if isinstance(amount, int) else verdict.requested
    verdict.findings = list({finding[:2]: finding for finding in reversed(found)}.values())[::-1]
    verdict.unchecked = [*dict.fromkeys(verdict.unchecked)]
    return verdict


def _repayment(expected: Decision, claimed: Claimed, verdict: Verdict) -> Iterator[Finding]:
    if expected.amount is None or expected.repaid == 0:
        return
    if expected.repaid is None:
        verdict.unchecked.append("(How much has been repaid is not known.)")
    elif claimed.past:
        verdict.unchecked.append(f"({money(expected.repaid)} has been repaid. Was the letter written before that?)")
    elif not expected.outstanding:
        yield Finding("NO-LETTER-DUE", "all that was requested has been repaid", "do not send a letter")


def _letter(letter: Letter, checks: Checks, past: bool, evidence: list[str], verdict: Verdict) -> Iterator[Finding]:
    """Checks one version of a letter, and adds its text to the verdict's."""
    expected = verdict.expected
    reading = checks.read(letter, None if past and expected.repaid else expected.outstanding)
    found = [*_clauses(expected, reading.clauses)] if expected.amount is not None else []
    found += [*checks.citations(reading.records, True, verdict), *reading.findings]
    for phrase in checks.rules.unsayable:
        if said := phrase_in(phrase, reading.text):
            found.append(Finding("FORBIDDEN-WORDS", f"no letter may say `{phrase}`", "remove it", *said.span()))
    for id in evidence if expected.amount is not None else ():
        if id not in reading.records and not any(id in each.message for each in (*verdict.findings, *found)):
            found.append(
                Finding("MISSING-EVIDENCE", f"{id} is in `evidence`, but the body does not name it", f"name {id}")
            )
    offset = len(verdict.body) + bool(verdict.body)
    verdict.requested = reading.requested if not offset or verdict.requested == reading.requested else None
    verdict.body, verdict.length = (
        "\n".join(filter(None, [verdict.body, reading.text])),
        max(verdict.length, len(letter.body)),
    )
    verdict.unchecked += reading.unchecked
    if letter.quoted and not verdict.set_aside:
        verdict.set_aside.append(SetAside(f"`{letter.quoted[:60].splitlines()[0]}` and below", "it is earlier mail"))
    return iter(
        [each._replace(start=each.start + offset, end=each.end + offset) if each.end else each for each in found]
    )


@lru_cache(maxsize=256)
def spelled_as_policy(text: str) -> str:
    """A decision, clause, reason or route as the policy spells it."""
    word = re.sub(r"[\s_]+", "-", text.strip().upper())
    return NONE if word in ("", "NONE", "N/A", "-", "NULL") else word


def _fields(expected: Decision, fields: dict[str, str], denies: bool) -> Iterator[Finding]:
    def wrong(code: str, name: str, true: str) -> Iterator[Finding]:
        if fields.get(name, true) != true:
            yield Finding(code, f"the {name.replace('_', ' ')} is {true}, not {fields[name]}", f"record {true}")

    assert expected.decision
    yield from wrong("WRONG-DECISION", "decision", expected.decision)
    if fields.get("decision", expected.decision) == expected.decision:
        yield from wrong("WRONG-DECISION", "hold_reason", expected.hold_reason)
    if expected.amount is not None and not denies:
        return
    yield from wrong("WRONG-CLAUSE", "clause", expected.clause)
    if not (expected.send_route == NO_LETTER and fields.get("send_route") == NONE):
        yield from wrong("WRONG-ROUTE", "send_route", expected.send_route)
    if "amount_requested" in fields:
        text = fields["amount_requested"]
        amount = 0 if spelled_as_policy(text) == NONE else read_cell(text, Type.MONEY, Calendar())
        if amount != (expected.amount or 0):
            true = money(expected.amount) if expected.amount else NONE
            yield Finding("WRONG-AMOUNT", f"the amount requested is {true}, not {text or NONE}", f"record {true}")


def _lines(expected: Decision, claimed: Mapping[str, Mapping[str, str]]) -> Iterator[Finding]:
    due = {str(line.line): line for line in expected.lines or ()}
    for number in claimed.keys() ^ due.keys():
        why = "is left out" if number in due else "is no line of this claim"
        yield Finding("WRONG-AMOUNT", f"line {number} {why}", "give each line once")
    for number, line in ((number, line) for number, line in due.items() if number in claimed):
        if spelled_as_policy(claimed[number]["clause"]) != line.clause:
            yield Finding("WRONG-CLAUSE", f"the clause of line {number} is {line.clause}", f"record {line.clause}")
        if read_cell(claimed[number]["amount_requested"] or "0", Type.MONEY, Calendar()) != line.amount:
            true = money(line.amount)
            yield Finding("WRONG-AMOUNT", f"the amount requested on line {number} is {true}", f"record {true}")


def _readings(expected: Decision, claimed: Claimed) -> Iterator[Finding]:
    for name, value in claimed.readings.items():
        true = expected.readings.get(name, value)
        if str(value).upper() != str(true).upper():
            yield Finding("WRONG-READING", f"`{name}` is {true}, not {value}", f"record {true}")


def _clauses(expected: Decision, named: Places) -> Iterator[Finding]:
    due = [*dict.fromkeys(line.clause for line in expected.lines or () if line.amount)] or [expected.clause]
    true, spellings = listed(due), {clause.replace("-", "") for clause in named}
    for clause, span in named.items():
        if not any(clause.replace("-", "") == each.replace("-", "") for each in due):
            why = (
                f"a letter names one clause, and here it is {true}"
                if true in named and not expected.lines
                else f"the denial rests on {true}, not {clause}"
            )
            yield Finding("WRONG-CLAUSE", why, f"name only {true}", *span)
    if not named:
        yield Finding("WRONG-CLAUSE", "the letter names no clause", f"name {true}")
    for clause in due if named and len(due) > 1 else ():
        if clause.replace("-", "") not in spellings:
            yield Finding("WRONG-CLAUSE", f"a line is denied under {clause}, which is not named", f"name {clause}")
