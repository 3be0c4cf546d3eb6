"""Compares the desk system's match panel with what the records say."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from grammar.cells import read_cell
from grammar.display import spelled
from grammar.facts import Open, Type
from grammar.prose.tokens import pattern
from grammar.values import Calendar
from solver.judge import Judge, decoded
from solver.prover import UNKNOWN
from solver.terms import Term

_TERMINALS = {Type.DATE: "DAY", Type.MONEY: "SUM", Type.TEXT: "CODE", Type.COUNT: "COUNT", Type.DAYS: "COUNT"}


class Mismatch(NamedTuple):
    label: str
    line: int
    panel: str
    file: str


def mismatches(judge: Judge) -> Iterator[Mismatch]:
    model = judge.model

    def terms() -> Iterator[Term]:
        for panel in model.rules.panels:
            applies = model.holds(panel.only_if)
            yield applies
            for expr in panel.shows:
                yield from model.shown(expr, panel.only_if)

    values = iter(judge.values(model.bundle("panel", terms)) if judge.case.panel else ())
    for panel in model.rules.panels if judge.case.panel else ():
        applies, *found = [next(values) for _ in range(1 + 2 * len(panel.shows))]
        label = panel.label.lower()
        line = next((line for line in judge.case.panel if line.text.strip().lower().startswith(label)), None)
        if applies is not True or not line or UNKNOWN in found[1::2] or (all(found[1::2]) and UNKNOWN in found):
            continue
        sort = model.logic.sorts[panel.shows[0]]
        type = sort if isinstance(sort, Type) else Type.TEXT
        true = [decoded(value, type) for value in found[::2]] if all(found[1::2]) else []
        text = line.text.strip()[len(label) :].strip(" \t:")
        shown = _shown(text, type)
        if shown and shown != true and not any(isinstance(value, Open) for value in shown):
            yield Mismatch(panel.label, line.line, text, " to ".join(spelled(value, type) for value in true) or "none")


def _shown(text: str, type: Type) -> list[Any]:
    cells = (
        re.findall(r"^(?:YES|NO)\b", text.upper())
        if type is Type.TRUTH
        else pattern(_TERMINALS[type]).findall(text.upper())
    )
    return [read_cell(cell, type, Calendar()) for cell in cells]
