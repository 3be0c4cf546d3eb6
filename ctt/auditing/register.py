"""Reads a register of past decisions: its rows, and a desk's own words for a decision."""

import json
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ctt.letters.claimed import FIELDS, Claimed, claimed_row
from ctt.letters.verifying import spelled_as_policy
from ctt.results.decision import Decision
from grammar.cells import read_cell
from grammar.diagnostic import CttError, Span
from grammar.display import listed
from grammar.facts import SetAside, Type
from grammar.rules.syntax import DECISIONS, DENIALS, DENY_FULL, DENY_PARTIAL, HOLD, NO_LETTER, NONE, VALID, Rules
from grammar.tables.sheets import Rows, is_total, label, lines, sheets
from grammar.values import Calendar

_LABELS = {label(name): name for name in ("case", *FIELDS, "letter_body", "analyst")}
_LABELS |= {
    "caseid": "case",
    "caseno": "case",
    "casenumber": "case",
    "amount": "amount_requested",
    "route": "send_route",
    "letter": "letter_body",
}
_SPELLINGS = {
    (VALID,): "valid, accept, accepted, allowed, valid deduction, accepted in full",
    (DENY_PARTIAL,): "partial, part, partially valid, partly valid, partially invalid, partly invalid, partial denial,"
    " partially denied, partly denied, denied in part, partial deny, deny in part, partially accepted",
    (DENY_FULL,): "full, full denial, denied in full, deny in full, fully denied, full deny, fully invalid",
    (HOLD,): "hold, held, on hold, evidence missing",
    DENIALS: "invalid, deny, denied, denial, rejected, declined, not valid",
}
_DECISIONS = {label(text): meant for meant, texts in _SPELLINGS.items() for text in texts.split(",")}
_DECISIONS |= {label(decision): (decision,) for decision in DECISIONS}


class Entry(NamedTuple):
    """One row of a register. Row 0 stands for a case that has none."""

    row: int
    cells: dict[str, Any]
    fault: str = ""
    ignored: tuple[str, ...] = ()
    """The columns that are not checked."""


def register_entries(path: Path, cases: Collection[str] = ()) -> Iterator[Entry | SetAside]:
    """A row that stands under no header is an entry with a fault if it names one of `cases`."""
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        yield from _json_lines(path)
        return
    found, waiting = False, list[Entry | SetAside]()
    for sheet, rows in sheets(path, lambda text: label(text) in _LABELS):
        for item in _sheet(sheet, rows, cases, path):
            found = found or isinstance(item, Entry) and len(item.cells) > 1
            waiting.append(item)
            if found:
                yield from waiting
                waiting.clear()
    if not found:
        raise CttError(
            "no header with a `case` column and something to check was found, or no row below it",
            help=f"name the columns `case`, and any of {', '.join(FIELDS)} or letter_body",
            file=str(path),
        )


def _sheet(sheet: str, rows: Rows, cases: Collection[str], path: Path) -> Iterator[Entry | SetAside]:
    columns: list[str] = []
    ignored: tuple[str, ...] = ()
    aside: list[int] = []
    for number, cells in rows:
        may_be_header = not columns or label(cells[0][:40]) in _LABELS
        names = [_LABELS.get(label(cell[:40]), "") for cell in cells] if may_be_header else []
        if "case" in names and len(set(names) - {""}) > 1:
            columns = _header(names, cells, Span(number), path)
            ignored = tuple(cell[:40] for cell, name in zip(cells, columns, strict=True) if cell and not name)
            continue
        row = {name: text for name, text in zip(columns, cells + [""] * len(columns), strict=False) if name}
        if any(text for name, text in row.items() if name != "analyst") and not is_total(cells):
            yield Entry(number, row, "it has more cells than the header" * any(cells[len(columns) :]), ignored)
        elif case := next((cell for cell in cells if cell.upper() in cases), ""):
            yield Entry(number, {"case": case}, f"it is in {sheet}, and does not stand under a header that ctt knows")
        else:
            aside.append(number)
    if aside:
        yield SetAside.rows(sheet, aside, "it is a title, a total or a remark, and names no case")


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
    """Names a column that is nearly one to check. Unchecked, it would let a wrong value pass."""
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


def claimed_entry(entry: Entry, rules: Rules, expected: Decision) -> Claimed:
    """A cell in words that ctt cannot place is left unchecked, since it may well be right."""
    claimed = claimed_row(entry.cells)
    if entry.fault or not (claimed.fields or claimed.letter):
        raise CttError(entry.fault or "it has nothing to check")
    claimed.past, fields = True, claimed.fields
    for name, text in [*fields.items()]:
        if name == "decision" and not text:
            claimed.unchecked.append(f"(The {name} is blank.)")
            del fields[name]
        if name == "evidence" or spelled_as_policy(text) == NONE:
            continue
        if name == "amount_requested":
            if not isinstance(read_cell(text, Type.MONEY, Calendar()), int):
                claimed.unchecked.append(f"(The amount requested, `{fields.pop(name)}`, cannot be read.)")
            continue
        known = _known(rules)[name]
        meant = name == "decision" and _DECISIONS.get(label(text)) or _meant(text, known)
        if meant == DENIALS:
            meant = _denial(expected, claimed, text)
        if len(meant) == 1:
            fields[name] = meant[0]
        elif name != "clause" or not re.search(r"\d", text):
            why = f"is not one of {listed(known, 'or')}"
            claimed.unchecked.append(f"(The {name.replace('_', ' ')}, `{fields.pop(name)}`, {why}.)")
    return claimed


def _denial(expected: Decision, claimed: Claimed, text: str) -> tuple[str, ...]:
    """`Invalid` may mean all of a deduction or a part. Where a part is due, only the amount can tell."""
    if expected.decision != DENY_PARTIAL:
        return (DENY_FULL,)
    if not (claimed.fields.get("amount_requested") or claimed.letter):
        claimed.unchecked.append(f"(`{text}` does not say whether all was denied or a part, and a part is due.)")
    return (DENY_PARTIAL,)


@lru_cache(maxsize=8)
def _known(rules: Rules) -> dict[str, tuple[str, ...]]:
    return {
        "decision": (*DECISIONS, *rules.outcomes),
        "clause": tuple(rules.clauses),
        "hold_reason": tuple(dict.fromkeys(row.reason for row in rules.all_rows if row.reason != NONE)),
        "send_route": (*(route.name for route in rules.routes), NO_LETTER),
    }


@lru_cache(maxsize=1024)
def _meant(text: str, known: tuple[str, ...]) -> tuple[str, ...]:
    """Those of `known` that `text` spells, or whose words it picks out, as `Manager` and `2.1` do."""
    words = set(spelled_as_policy(text).split("-")) - {"CLAUSE"}
    same = tuple(word for word in known if label(word) == label(text))
    return same or tuple(word for word in known if words <= set(word.split("-")))
