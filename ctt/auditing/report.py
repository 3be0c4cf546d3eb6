"""Sums an audit up, and writes it as CSV, a workbook or a page."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from ctt.auditing.checking import Audited
from ctt.render.output import replacing
from ctt.render.spreadsheet import Cell, csv_file, decimal, workbook
from grammar.diagnostic import CttError
from grammar.display import money
from grammar.facts import SetAside

FORMATS = (".csv", ".xlsx", ".html")
GROUPS = ("code", "clause", "customer", "analyst", "month")


class Line(NamedTuple):
    """One case of a report. Money is in cents."""

    case: str
    verdict: str
    recorded: str
    decision: str
    clause: str
    hold_reason: str
    evidence: str
    amount_due: int | None
    wrongly_demanded: int
    wrongly_accepted: int
    waiting: int
    findings: str
    problems: str
    customer: str
    analyst: str
    taken: date | None
    deadline: date | None
    days_left: int | None
    register_row: int | None
    note: str
    panel: str
    reason: str
    explain: str

    @property
    def stake(self) -> int:
        return self.wrongly_demanded + self.wrongly_accepted + self.waiting or self.amount_due or 0

    @property
    def needs_work(self) -> bool:
        """With no row in a register, a denial is still to be written."""
        return (
            self.verdict != "PASS" or bool(self.note)
            if self.register_row
            else bool(self.problems) or self.amount_due is not None
        )

    def cells(self) -> list[Cell]:
        return [
            decimal(value) if name in MONEY else None if value == "" else value
            for name, value in self._asdict().items()
        ]


MONEY = ("amount_due", "wrongly_demanded", "wrongly_accepted", "waiting")


def line_of(audited: Audited, as_of: date, options: str = "") -> Line:
    verdict, expected = audited.verdict, audited.verdict.expected
    problems = [f"{finding.code}: {finding.message}." for finding in verdict.findings]
    problems += [f"Unchecked: {text}" for text in verdict.unchecked] + [question.ask for question in expected.questions]
    problems += [f"Column not checked: {', '.join(audited.ignored)}."] * bool(audited.ignored)
    which = "" if expected.path.lower().endswith(".txt") else f" --case {shlex.quote(expected.case)}"
    return Line(
        case=expected.case,
        verdict=verdict.verdict if audited.row else "",
        recorded=audited.recorded,
        decision=expected.decision or expected.status.upper(),
        clause=expected.clause,
        hold_reason=expected.hold_reason,
        evidence="; ".join(expected.evidence),
        amount_due=audited.due,
        wrongly_demanded=audited.wrongly_demanded,
        wrongly_accepted=audited.wrongly_accepted,
        waiting=audited.waiting,
        findings="; ".join(dict.fromkeys(finding.code for finding in verdict.findings)),
        problems=" ".join([*problems, verdict.error or expected.error]).strip(),
        customer=audited.customer,
        analyst=audited.analyst,
        taken=audited.taken,
        deadline=audited.deadline,
        days_left=(audited.deadline - as_of).days if audited.deadline else None,
        register_row=audited.row or None,
        note=audited.note,
        panel="; ".join(f"{m.label} shows {m.panel}, not {m.file}" for m in audited.panel),
        reason=expected.reason,
        explain="" if expected.error else f"ctt explain {shlex.quote(expected.path)}{which}{options}",
    )


@dataclass
class Totals:
    verdicts: Counter[str] = field(default_factory=Counter)
    decisions: Counter[str] = field(default_factory=Counter)
    money: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    unchecked_columns: dict[str, None] = field(default_factory=dict)
    set_aside: dict[SetAside, None] = field(default_factory=dict)
    findings: dict[str, Counter[str]] = field(default_factory=lambda: {group: Counter() for group in GROUPS})

    def add(self, audited: Audited) -> None:
        verdict, expected = audited.verdict, audited.verdict.expected
        self.verdicts[verdict.verdict] += bool(audited.row)
        self.notes[audited.note] += 1
        self.unchecked_columns |= dict.fromkeys(audited.ignored)
        self.set_aside |= dict.fromkeys([*expected.set_aside, *verdict.set_aside])
        self.notes["no amount"] += audited.gap is None and verdict.verdict == "FAIL"
        self.money["due"] += audited.due or 0
        if audited.counts:
            self.decisions[expected.decision or expected.status.upper()] += 1
            self.notes["panel"] += bool(audited.panel)
        self.money["wrongly demanded"] += audited.wrongly_demanded
        self.money["wrongly accepted"] += audited.wrongly_accepted
        self.money["waiting on a question"] += audited.waiting
        for code in {finding.code for finding in verdict.findings}:
            month = f"{audited.taken:%Y-%m}" if audited.taken else ""
            for group, key in zip(
                GROUPS, (code, expected.clause, audited.customer, audited.analyst, month), strict=True
            ):
                self.findings[group][key or "not known"] += 1

    def ranked(self, group: str) -> list[tuple[str, int]]:
        return sorted(self.findings[group].items()) if group == "month" else self.findings[group].most_common()

    def summary(self) -> Iterator[tuple[str, int | Decimal | None]]:
        registered = self.verdicts.total() > 0
        yield from (
            (f"Rows: {verdict}", self.verdicts[verdict]) for verdict in ("PASS", "FAIL", "UNDECIDED") if registered
        )
        yield from ((f"Cases: {decision}", count) for decision, count in self.decisions.most_common())
        names = ["wrongly demanded", "wrongly accepted"] * registered + ["waiting on a question", "due"]
        yield from ((f"Money {name}", decimal(self.money[name])) for name in names)
        notes = {
            "no case": "Register rows with no case",
            "no row": "Cases with no register row",
            "duplicate": "Duplicate register rows",
            "no amount": "Failing rows whose money cannot be told",
        }
        yield from [("Register columns not checked", len(self.unchecked_columns))] * registered
        yield from ((text, self.notes[note]) for note, text in notes.items() if registered)
        yield "Cases where the match panel disagrees", self.notes["panel"]


def work_list(lines: Iterable[Line]) -> list[Line]:
    """The nearest deadline first, then those with none, then those whose deadline has passed. Money breaks ties.

    Cases that have no row in the register come after all that do.
    """

    def urgency(line: Line) -> tuple[bool, bool, bool, int, int]:
        left = line.days_left
        return line.note == "no row", left is not None and left < 0, left is None, abs(left or 0), -line.stake

    return sorted((line for line in lines if line.needs_work), key=urgency)


def write_report(out: Path, lines: Iterable[Line], totals: Totals, about: dict[str, object]) -> None:
    """`totals` fills up as `lines` is consumed."""
    if out.suffix.lower() == ".csv":
        with csv_file(out, Line._fields) as table:
            for line in lines:
                table.add(line.cells())
    elif out.suffix.lower() == ".xlsx":
        _workbook(out, lines, totals, about)
    else:
        from ctt.render.pages import templates

        kept = list(lines)
        page = templates.get_template("report.html").stream(
            about, lines=kept, work=work_list(kept), totals=totals, link=None
        )
        with replacing(out) as scratch:
            page.dump(str(scratch), "utf-8", "replace")


def _workbook(out: Path, lines: Iterable[Line], totals: Totals, about: dict[str, object]) -> None:
    heads = {
        "Summary": ("what", "value"),
        "Work list": Line._fields,
        "Findings": ("by", "group", "findings"),
        "Cases": Line._fields,
    }
    with workbook(out, dict(heads)) as sheets:
        waiting = []
        for line in lines:
            sheets["Cases"].add(line.cells())
            waiting += [line] * line.needs_work
        for line in work_list(waiting):
            sheets["Work list"].add(line.cells())
        for row in [
            *totals.summary(),
            *(("Column not checked", name) for name in totals.unchecked_columns),
            *(("Set aside", f"{what}: {why}.") for what, why in totals.set_aside),
            *((name.replace("_", " ").capitalize(), str(value)) for name, value in about.items()),
        ]:
            sheets["Summary"].add(row)
        for group in GROUPS:
            for key, count in totals.ranked(group):
                sheets["Findings"].add([group, key, count])


def check_format(out: Path) -> None:
    if out.suffix.lower() not in FORMATS:
        raise CttError(
            "cannot be written in that format", help=f"end the name with {', '.join(FORMATS)}", file=str(out)
        )


def shown(value: int | Decimal | None) -> str:
    return money(int(value * 100)) if isinstance(value, Decimal) else f"{value:,}"
