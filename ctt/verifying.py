"""Checks what someone claims of a case against what the file forces."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from ctt.claimed import Claimed
from ctt.decision import Decision, outcome_name
from ctt.letter import read_letter
from ctt.verdict import Finding, Verdict
from grammar.cells import read_cell
from grammar.display import listed, money
from grammar.facts import SetAside, Type
from grammar.letters.parts import Letter
from grammar.rules.syntax import DENIALS, NO_LETTER, NONE
from grammar.values import Calendar
from solver import proof
from solver.explain import barred
from solver.glossary import counterexample
from solver.ruling import Ruling

_ID = re.compile(r"[^\s,;|\[\]'\"]*\d[^\s,;|\[\]'\"]*")
Places = Mapping[str, tuple[int, int]]
"""Ids, each with where it stands in the letter."""


def verify(ruling: Ruling, expected: Decision, claimed: Claimed, counterexamples: bool = True) -> Verdict:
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
    if "evidence" in fields:
        ids = dict.fromkeys(_ID.findall(claimed.fields["evidence"].upper()), (0, 0))
        found += _citations(ruling, ids, denies or "decision" not in fields, counterexamples, verdict)
    if claimed.letter:
        found += _repayment(expected, claimed, verdict)
        listed_ids = [*ids] if "evidence" in fields else []
        for letter in (claimed.letter, *claimed.letter.versions):
            found += _letter(letter, ruling, claimed.past, listed_ids, counterexamples, verdict)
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


def _letter(
    letter: Letter, ruling: Ruling, past: bool, evidence: list[str], counterexamples: bool, verdict: Verdict
) -> Iterator[Finding]:
    """Checks one version of a letter, and adds its text to the verdict's."""
    expected = verdict.expected
    reading = read_letter(letter, ruling, None if past and expected.repaid else expected.outstanding)
    found = [*_clauses(expected, reading.clauses)] if expected.amount is not None else []
    found += [*_citations(ruling, reading.records, True, counterexamples, verdict), *reading.findings]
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


def _readings(expected: Decision, claimed: Claimed) -> Iterator[Finding]:
    for name, value in claimed.readings.items():
        true = expected.readings.get(name, value)
        if str(value).upper() != str(true).upper():
            yield Finding("WRONG-READING", f"`{name}` is {true}, not {value}", f"record {true}")


def _clauses(expected: Decision, named: Places) -> Iterator[Finding]:
    true = expected.clause
    for clause, span in named.items():
        if clause.replace("-", "") != true.replace("-", ""):
            why = (
                f"a letter names one clause, and here it is {true}"
                if true in named
                else f"the denial rests on {true}, not {clause}"
            )
            yield Finding("WRONG-CLAUSE", why, f"name only {true}", *span)
    if not named:
        yield Finding("WRONG-CLAUSE", "the letter names no clause", f"name {true}")


def _citations(ruling: Ruling, ids: Places, denies: bool, counterexamples: bool, verdict: Verdict) -> Iterator[Finding]:
    judge = ruling.judge
    case = judge.case
    if {*map(judge.id, ruling.required)} <= ids.keys() <= {*map(judge.id, ruling.cited)}:
        # The ruling's own citations are proved.
        return
    on_file = {record.id: (kind, at) for kind, at, record in case.records()}
    cited = [on_file[id] for id in ids if id in on_file]
    for id in ids:
        if id not in on_file and case.unread:
            verdict.unchecked.append(f"({id} may be in the part of the file that was not read.)")
        elif id not in on_file:
            yield Finding("RECORD-NOT-ON-FILE", f"{id} is not on the file", "cite only records on the file", *ids[id])
    banned = barred(judge, cited)
    for place, why in banned.items():
        id = judge.id(place)
        if why:
            yield Finding("FORBIDDEN-RECORD", why.rstrip("."), f"do not name {id}, even to dismiss it", *ids[id])
        else:
            verdict.unchecked.append(f"(Whether {id} may be cited rests on an open fact.)")
    if ruling.amount is None or not denies:
        return
    missing = [place for place in ruling.required if place not in cited]
    # The procedure does not make a letter name the supporting records, so the proof may use them unnamed.
    granted = [*dict.fromkeys([*cited, *(place for place in ruling.cited if place not in ruling.required)])]
    example = missing and counterexamples and counterexample(ruling, [place for place in cited if place not in banned])
    for place in missing:
        message = f"{judge.id(place)} must be cited" + (f". {example.rstrip('.')}" if example else "")
        yield Finding("MISSING-EVIDENCE", message, f"cite {listed([judge.id(place) for place in ruling.required])}")
    # An instance needs no more proof, as adding a record never breaks an entailment.
    if ruling.proofs and not (missing or banned) and set(granted) != set(ruling.cited):
        unmet = [each for each in proof.citations(judge, ruling.rows, ruling.amount, granted) if not each.met]
        verdict.unchecked += [f"(It is not proved that {each.meaning}.)" for each in unmet]
