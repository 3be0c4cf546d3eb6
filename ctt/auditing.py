"""Checks a register of past decisions against the cases, one row at a time."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ctt.claimed import FIELDS, Claimed, claimed_row
from ctt.decision import Decision
from ctt.inputs import Located, Parcel
from ctt.verdict import Verdict
from ctt.verifying import spelled_as_policy, verify
from grammar.diagnostic import CttError, Span
from grammar.facts import Open
from grammar.rules.syntax import DENIALS, VALID
from grammar.tables.sheets import is_total, label, lines, sheets
from solver.glossary import deadline
from solver.panel import Mismatch, mismatches
from solver.ruling import Ruling

Fact = TypeVar("Fact")
_LABELS = {label(name): name for name in ("case", *FIELDS, "letter_body", "analyst")}
_LABELS |= {
    "caseid": "case",
    "caseno": "case",
    "casenumber": "case",
    "amount": "amount_requested",
    "route": "send_route",
    "letter": "letter_body",
}


class Entry(NamedTuple):
    """One row of a register. Row 0 stands for a case that has none."""

    row: int
    cells: dict[str, Any]
    fault: str = ""
    ignored: tuple[str, ...] = ()


class Task(NamedTuple):
    parcel: Parcel
    entry: Entry
    note: str = ""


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

    def _gap(self) -> int:
        """What was asked for, less what was due."""
        expected, asked = self.verdict.expected, self.verdict.requested
        if asked is None:
            whole = self.deducted if self.recorded == DENIALS[0] else None
            asked = 0 if self.recorded == VALID else whole
        return 0 if asked is None or self.note or not expected.decision else asked - (expected.amount or 0)

    @property
    def wrongly_demanded(self) -> int:
        return max(self._gap(), 0)

    @property
    def wrongly_accepted(self) -> int:
        return max(-self._gap(), 0)

    @property
    def waiting(self) -> int:
        undecided = self.verdict.expected.status == "undecided" and self.note != "duplicate"
        return max(self.deducted or 0, 0) if undecided else 0

    def to_json(self) -> dict[str, Any]:
        return self.verdict.to_json() | {
            "row": self.row or None,
            "note": self.note or None,
            "panel": [m._asdict() for m in self.panel],
        }


def register_entries(path: Path) -> Iterator[Entry]:
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        yield from _json_lines(path)
        return
    found = False
    for _, rows in sheets(path, lambda text: label(text) in _LABELS):
        columns: list[str] = []
        ignored: tuple[str, ...] = ()
        for number, cells in rows:
            names = (
                [_LABELS.get(label(cell[:40]), "") for cell in cells]
                if not columns or label(cells[0][:40]) in _LABELS
                else []
            )
            if "case" in names and len(set(names) - {""}) > 1:
                columns, found = _header(names, cells, Span(number), path), True
                ignored = tuple(cell[:40] for cell, name in zip(cells, columns, strict=True) if cell and not name)
            elif columns and not is_total(cells):
                row = {name: text for name, text in zip(columns, cells + [""] * len(columns), strict=False) if name}
                fault = "it has more cells than the header" if any(cells[len(columns) :]) else ""
                if row["case"] or any(row.get(name) for name in ("decision", "clause", "letter_body")):
                    yield Entry(number, row, fault, ignored)
    if not found:
        raise CttError(
            "no header with a `case` column and something to check was found",
            help=f"name the columns `case`, and any of {', '.join(FIELDS)} or letter_body",
            file=str(path),
        )


def _header(names: list[str], cells: list[str], span: Span, path: Path) -> list[str]:
    """A column with the very name outranks one that only might be it."""
    exact = {name for name, cell in zip(names, cells, strict=True) if label(name) == label(cell)}
    names = [
        name if name not in exact or label(name) == label(cell) else "" for name, cell in zip(names, cells, strict=True)
    ]
    for name in {name for name in names if name and names.count(name) > 1}:
        raise CttError(f"two columns could each be `{name}`", span, "rename or remove one", str(path))
    if why := _misspelt(tuple(cells)):
        raise CttError(why, span, file=str(path))
    return names


@lru_cache(maxsize=64)
def _misspelt(columns: tuple[str, ...]) -> str:
    """Names a column that is nearly one to check. Passed over, it would let a wrong value pass."""
    labels = {column: label(column[:40]) for column in columns}
    present = {_LABELS.get(text) for text in labels.values()}
    for column, text in labels.items():
        for close in get_close_matches(text, _LABELS, 1, 0.88):
            if _LABELS[close] not in present:
                return f"`{column}` would not be checked: call it `{_LABELS[close]}`, or something unlike that"
    return ""


def _json_lines(path: Path) -> Iterator[Entry]:
    for number, line in enumerate(lines(path), 1):
        try:
            row = json.loads(line) if line.strip() else None
        except (ValueError, RecursionError):
            row = "not JSON"
        if isinstance(row, dict):
            cells = {_LABELS[label(key)]: value for key, value in row.items() if label(key) in _LABELS}
            yield Entry(number, cells, _misspelt(tuple(row)), tuple(key for key in row if label(key) not in _LABELS))
        elif row is not None:
            yield Entry(number, {}, "it is not one JSON object")


def tasks(cases: Iterable[Located], register: Path | None, fetch: Callable[[Located], Parcel]) -> Iterator[Task]:
    """The register's rows in order, and then the cases that have none."""
    if register is None:
        yield from (Task(fetch(located), Entry(0, {})) for located in cases)
        return
    shelf: dict[str, list[Located]] = {}
    for located in cases:
        shelf.setdefault(located.number().upper(), []).append(located)
    seen: set[str] = set()
    for entry in register_entries(register):
        number = str(entry.cells.get("case") or "").strip()
        found = shelf.get(number.upper(), [])
        if len(found) == 1:
            yield Task(fetch(found[0]), entry, "duplicate" * (number.upper() in seen))
        else:
            why = (
                f"{len(found)} cases are numbered {number}"
                if found
                else entry.fault or f"there is no case {number or 'number'}"
            )
            yield Task(
                Parcel(str(register), CttError(why, Span(entry.row), file=str(register)), number or f"row {entry.row}"),
                entry,
                "no case",
            )
        seen.add(number.upper())
    yield from (
        Task(fetch(located), Entry(0, {}), "no row")
        for number, found in shelf.items()
        if number not in seen
        for located in found
    )


def unread(task: Task, expected: Decision) -> Audited:
    return Audited(Verdict(expected), task.entry.row, note=task.note)


def audited(task: Task, ruling: Ruling, expected: Decision) -> Audited:
    entry, judge = task.entry, ruling.judge
    try:
        verdict = verify(ruling, expected, _claimed(entry), counterexamples=False) if entry.row else Verdict(expected)
    except CttError as error:
        verdict = Verdict(expected, error=f"row {entry.row} of the register: {error}")
    header, cells = judge.case.deduction, entry.cells
    return Audited(
        verdict,
        entry.row,
        spelled_as_policy(str(cells["decision"] or "")) if "decision" in cells else "",
        task.note,
        _read(header.customer) or "",
        str(cells.get("analyst") or _read(header.analyst) or ""),
        _read(header.type) or "",
        _read(header.taken),
        _read(header.amount),
        deadline(judge),
        tuple(mismatches(judge)),
        entry.ignored,
    )


def _read(value: Fact | Open) -> Fact | None:
    return None if isinstance(value, Open) else value


def _claimed(entry: Entry) -> Claimed:
    claimed = claimed_row(entry.cells)
    if entry.fault or not (claimed.fields or claimed.letter):
        raise CttError(entry.fault or "it has nothing to check")
    return claimed
