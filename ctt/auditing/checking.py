"""Checks a register of past decisions against the cases, one row at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ctt.auditing.register import Entry, claimed_entry, register_entries
from ctt.intake.inputs import Located, RawCase
from ctt.letters.citing import CaseChecks
from ctt.letters.verifying import Checks, spelled_as_policy, verify
from ctt.results.decision import Decision
from ctt.results.verdict import Verdict
from grammar.diagnostic import CttError, Span
from grammar.facts import Open, SetAside
from grammar.rules.syntax import DENY_FULL, VALID
from solver.explain.glossary import deadline
from solver.explain.panel import Mismatch, mismatches
from solver.prove.ruling import Ruling

Fact = TypeVar("Fact")


class Task(NamedTuple):
    raw_case: RawCase
    entry: Entry
    note: str = ""
    set_aside: tuple[SetAside, ...] = ()
    """On the register's last entry, its rows that were none."""


@dataclass(slots=True)
class Audited:
    """One case of an audit, with the register's row on it if there is one."""

    verdict: Verdict
    row: int = 0
    recorded: str = ""
    """The decision that the register gives."""
    note: str = ""
    """`no row`, `no case` or `duplicate`, where the register and the cases do not pair off."""
    customer: str = ""
    analyst: str = ""
    type: str = ""
    taken: date | None = None
    deducted: int | None = None
    deadline: date | None = None
    panel: tuple[Mismatch, ...] = ()
    ignored: tuple[str, ...] = ()
    """The register's columns that were not checked."""

    @property
    def counts(self) -> bool:
        """Its case's money goes into the totals, which a second row on one case must not do again."""
        return self.note in ("", "no row")

    @property
    def due(self) -> int | None:
        return self.verdict.expected.amount if self.counts else None

    @property
    def gap(self) -> int | None:
        """What was asked for, less what was due. None if the row does not tell, or the file."""
        expected, asked = self.verdict.expected, self.verdict.requested
        if self.note not in ("", "duplicate") or not self.row or self.verdict.verdict == "PASS":
            return 0
        if self.note:
            return None
        if asked is None or self.recorded == VALID:
            asked = {DENY_FULL: self.deducted, VALID: 0}.get(self.recorded)
        return None if asked is None or not expected.decision else asked - (expected.amount or 0)

    @property
    def wrongly_demanded(self) -> int:
        return max(self.gap or 0, 0)

    @property
    def wrongly_accepted(self) -> int:
        return max(-(self.gap or 0), 0)

    @property
    def waiting(self) -> int:
        undecided = self.verdict.expected.status == "undecided" and self.counts
        return max(self.deducted or 0, 0) if undecided else 0

    def to_json(self) -> dict[str, Any]:
        return self.verdict.to_json() | {
            "row": self.row or None,
            "note": self.note or None,
            "unchecked_columns": list(self.ignored),
            "panel": [m._asdict() for m in self.panel],
        }


def tasks(cases: Iterable[Located], register: Path | None, fetch: Callable[[Located], RawCase]) -> Iterator[Task]:
    """The register's rows in order, and then the cases that have none."""
    if register is None:
        yield from (Task(fetch(located), Entry(0, {})) for located in cases)
        return
    shelf: dict[str, list[Located]] = {}
    for located in cases:
        shelf.setdefault(located.number().upper(), []).append(located)
    seen: set[str] = set()
    task, aside = None, list[SetAside]()
    for entry in register_entries(register, shelf):
        if isinstance(entry, SetAside):
            aside.append(entry)
            continue
        if task:
            yield task
        task = _task(entry, shelf, seen, str(register), fetch)
    if task:
        yield task._replace(set_aside=tuple(aside))
    yield from (
        Task(fetch(located), Entry(0, {}), "no row")
        for number, found in shelf.items()
        if number not in seen
        for located in found
    )


def _task(
    entry: Entry, shelf: dict[str, list[Located]], seen: set[str], register: str, fetch: Callable[[Located], RawCase]
) -> Task:
    number = str(entry.cells.get("case") or "").strip()
    found = shelf.get(key := number.upper(), [])
    if len(found) == 1:
        again = key in seen
        seen.add(key)
        return Task(fetch(found[0]), entry, "duplicate" * again)
    missing = f"there is no case {number}" if number else "this row gives no case number"
    why = f"{len(found)} different cases are numbered {number}" if found else entry.fault or missing
    error = CttError(why, Span(entry.row), file=register)
    return Task(RawCase(register, error, number or f"row {entry.row}"), entry, "no case")


def unread(task: Task, expected: Decision) -> Audited:
    return Audited(
        Verdict(expected, set_aside=[*task.set_aside]), task.entry.row, note=task.note, ignored=task.entry.ignored
    )


class Header(NamedTuple):
    """The facts of a deduction that a report shows. Each may be open."""

    customer: Any
    analyst: Any
    type: Any
    taken: Any
    amount: Any


def audited_case(task: Task, ruling: Ruling, expected: Decision) -> Audited:
    judge, own = ruling.judge, ruling.judge.case.deduction
    header = Header(own.customer, own.analyst, own.type, own.taken, own.amount)
    return audited(task, CaseChecks(ruling, False), expected, header, deadline(judge), tuple(mismatches(judge)))


def audited(
    task: Task, checks: Checks, expected: Decision, header: Header, due: date | None, panel: tuple[Mismatch, ...] = ()
) -> Audited:
    entry = task.entry
    verdict, recorded = Verdict(expected), ""
    try:
        if entry.row:
            claimed = claimed_entry(entry, checks.rules, expected)
            recorded = spelled_as_policy(claimed.fields["decision"]) if "decision" in claimed.fields else ""
            verdict = verify(checks, expected, claimed)
    except CttError as error:
        verdict.error = f"row {entry.row} of the register: {error}"
    verdict.set_aside += task.set_aside
    return Audited(
        verdict,
        entry.row,
        recorded,
        task.note,
        _read(header.customer) or "",
        str(entry.cells.get("analyst") or _read(header.analyst) or ""),
        _read(header.type) or "",
        _read(header.taken),
        _read(header.amount),
        due,
        panel,
        entry.ignored,
    )


def _read(value: Fact | Open) -> Fact | None:
    return None if isinstance(value, Open) else value
