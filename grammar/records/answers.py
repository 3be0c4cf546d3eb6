"""Applies what people have answered to the rows of declared tables. An answer holds for every deduction."""

from collections.abc import Sequence
from typing import Any

from grammar.answers import same_text
from grammar.facts import Answer, Open, SetAside
from grammar.records.rows import COUNTS, Cell, NoColumn, Records, Row, Twin
from grammar.records.values import Spelling, read_value
from grammar.records.words import Words


def cells_named(records: Records, ids: Sequence[str]) -> dict[str, list[Cell]]:
    """The cells that each question's id stands for: one, or a whole column that is lacking."""
    found: dict[str, list[Cell]] = {}
    for table, rows in records.rows.items():
        wanted: dict[str, list[tuple[str, str]]] = {}
        for id in (id for id in ids if id.lower().startswith(f"{table}.")):
            name, _, field = id[len(table) + 1 :].lower().rpartition(".")
            wanted.setdefault(name, []).append((id, field))
        for row in rows if wanted else ():
            for id, field in wanted.get(row.name.lower(), ()):
                if field == COUNTS or field in row.table.fields and row.line:
                    found[id] = [Cell(row, field)]
            for id, field in wanted.get("all", ()):
                if field in row.table.fields and isinstance(row[field], NoColumn):
                    found.setdefault(id, []).append(Cell(row, field))
    return found


def value_of(text: str, cell: Cell, words: Words) -> Any:
    if cell.field == COUNTS:
        return {"yes": True, "no": False}.get(text.lower(), Open("it is not yes or no"))
    field = cell.row.table.fields[cell.field]
    return read_value(text, field, Spelling(), words.reader(field))


def apply_answers(records: Records, answers: Sequence[Answer], words: Words) -> None:
    """Each applies only while the row that it answered is unchanged. The last one on a cell stands."""
    latest = {answer.fact: answer for answer in answers}
    named = cells_named(records, [*latest])
    applying = [
        (answer, [cell for cell in named.get(id, ()) if same_text(answer.quote, cell.source.text)])
        for id, answer in latest.items()
    ]
    gone: set[Row] = set()
    for answer, cells in applying:
        records.stale += [answer] * (not cells)
        for cell in cells:
            records.answered.setdefault(cell.row, []).append(answer)
            value = value_of(answer.value, cell, words)
            if cell.field != COUNTS:
                cell.row[cell.field] = value
            elif value:
                cell.row.doubt = None if cell.row.line else cell.row.doubt
            else:
                gone.add(cell.row)
    for table in {row.table.name for row in gone}:
        records.rows[table] = [row for row in records.rows[table] if row not in gone]
    for row in gone:
        answer = records.answered[row][-1]
        records.set_aside += (SetAside(answer.fact.rpartition(".")[0], f"{answer.who} said that it does not count"),)
    _clear_twins(records, gone)


def _clear_twins(records: Records, gone: set[Row]) -> None:
    """A row whose only rival is gone needs no answer of its own."""
    for table, id in {(row.table.name, row.id) for row in gone if row.twin and row.id}:
        rest = [row for row in records.rows[table] if row.id == id]
        if len(rest) == 1 and isinstance(rest[0].doubt, Twin):
            rest[0].doubt = None
