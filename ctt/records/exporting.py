"""Writes declared tables, as they were read or blank."""

from pathlib import Path
from typing import Any

from ctt.render.export import tables_at
from ctt.render.spreadsheet import Cell, decimal
from grammar.facts import Type
from grammar.records.rows import Row, Twin, as_cell, shown
from grammar.rules.syntax import Rules

_IN_DOUBT = ("void", "perhaps")
"""A header and a cell that keep a row in doubt when it is read again."""


def export(rows: dict[str, list[Row]], out: Path, rules: Rules) -> None:
    """A table that was not read whole is left out, so that it stays unknown."""
    whole = {name: found for name, found in rows.items() if all(row.line for row in found)}
    doubts = {name: any(map(_is_in_doubt, found)) for name, found in whole.items()}
    with tables_at(out, {name: [*rules.tables[name].fields, *_IN_DOUBT[: doubts[name]]] for name in whole}) as tables:
        for name, found in whole.items():
            types = [field.type for field in rules.tables[name].fields.values()]
            for row in found:
                tables[name].add([*map(_cell, row.written, types), *[_IN_DOUBT[1]] * _is_in_doubt(row)])


def _is_in_doubt(row: Row) -> bool:
    return bool(row.doubt) and not isinstance(row.doubt, Twin)


def _cell(value: Any, type: Type) -> Cell:
    if isinstance(value, int) and type in (Type.MONEY, Type.DATE, Type.COUNT, Type.DAYS):
        cell: Cell = decimal(value) if type is Type.MONEY else shown(value, type)
        return cell
    return as_cell(value, type) or None
