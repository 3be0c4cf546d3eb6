"""Compares the desk system's match panel with what the records say."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from grammar.cells import read_cell
from grammar.display import spelled
from grammar.facts import Open, Type
from grammar.prose.tokens import pattern
from grammar.values import Calendar
from solver.encode.model import Logic, Model
from solver.encode.terms import Term
from solver.prove.judge import Judge, decoded
from solver.prove.prover import UNKNOWN

_TERMINALS = {Type.DATE: "DAY", Type.MONEY: "SUM", Type.TEXT: "CODE", Type.COUNT: "COUNT", Type.DAYS: "COUNT"}
_TRUTH = re.compile(r"^(?:YES|NO)\b")
_CALENDAR = Calendar()


class Mismatch(NamedTuple):
    label: str
    line: int
    panel: str
    file: str


def mismatches(judge: Judge) -> Iterator[Mismatch]:
    model, lines = judge.model, judge.case.panel
    if not lines:
        return
    values = judge.values(model.bundle("panel", lambda: _terms(model)))
    for label, type, start, end in _rows(model.logic):
        if values[start] is not True or UNKNOWN in (found := values[start + 1 : end]):
            continue
        size, lower = len(label), label.lower()
        for line in lines:
            if line.text[:size].lower() == lower:
                true = [decoded(value, type) for value in found[::2]] if all(found[1::2]) else []
                text = line.text[size:].strip(" \t:")
                if (shown := _shown(text, type)) and shown != true:
                    yield Mismatch(label, line.line, text, " to ".join(spelled(v, type) for v in true) or "none")
                break


@lru_cache(maxsize=16)
def _rows(logic: Logic) -> list[tuple[str, Type, int, int]]:
    """Each line's label and type, and where its part of `_terms` starts and ends."""
    rows, end = [], 0
    for panel in logic.rules.panels:
        sort, start, end = logic.sorts[panel.shows[0]], end, end + 1 + 2 * len(panel.shows)
        rows.append((panel.label, sort if isinstance(sort, Type) else Type.TEXT, start, end))
    return rows


def _terms(model: Model) -> Iterator[Term]:
    """For each line of the panel: whether it applies, and then each value that it shows and whether there is one."""
    for panel in model.rules.panels:
        yield model.holds(panel.only_if)
        for expr in panel.shows:
            yield from model.shown(expr, panel.only_if)


@lru_cache(maxsize=4096)
def _shown(text: str, type: Type) -> list[Any]:
    """The values on a line of the panel, or none if one of them cannot be read."""
    cells = (_TRUTH if type == "truth" else pattern(_TERMINALS[type])).findall(text.upper())
    values = [read_cell(cell, type, _CALENDAR) for cell in cells]
    return [] if any(isinstance(value, Open) for value in values) else values
