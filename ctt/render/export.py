"""Writes cases as the tables that ctt reads."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from ctt.render.output import replacing_all
from ctt.render.spreadsheet import Cell, csv_file, decimal, workbook
from grammar.display import plain
from grammar.facts import Case, Open, Record, Schema, Type
from grammar.rules.syntax import Rules
from grammar.tables.columns import LIST_OF, TABLES, columns_of


def export(cases: Iterable[Case], out: Path, rules: Rules, schema: Schema) -> int:
    """Writes a workbook, or a folder of CSV files if `out` has no `.xlsx` ending. Returns the number of cases."""
    heads: dict[str, Any] = {table: columns_of(table, rules) for table in TABLES} | {
        "deductions": TABLES["deductions"].columns
    }
    with tables_at(out, {name: [*head] for name, head in heads.items()}) as tables:
        count = 0
        for count, case in enumerate(cases, 1):  # noqa: B007 - the count is returned.
            for table, records, extra in _rows(case, rules):
                extra |= {"case": case.id}
                tables[table].add(
                    [extra[c] if c in extra else _cell(records, fact, schema) for c, fact in heads[table].items()]
                )
    return count


@contextmanager
def tables_at(out: Path, heads: dict[str, Sequence[str]]) -> Iterator[dict[str, Any]]:
    """Either all of them are written, or none."""
    with ExitStack() as stack:
        if out.suffix.lower() == ".xlsx":
            yield stack.enter_context(workbook(out, heads))
        else:
            new = stack.enter_context(replacing_all(out))
            yield {name: stack.enter_context(csv_file(new / f"{name}.csv", head)) for name, head in heads.items()}


def _rows(case: Case, rules: Rules) -> Iterator[tuple[str, dict[str, Record], dict[str, Cell]]]:
    """Each row's table, the records that its facts come from, and its other cells."""
    yield "deductions", {"deduction": case.deduction, "backup": case.backup}, {"repeats": None}
    yield "customer_terms", {"terms": case.terms}, {"terms": rules.name}
    for table, kind in (LIST_OF | {"citations": "citations"}).items():
        for record in case.of_kind(kind):
            yield table, {kind: record, "invoice": case.invoice}, {}
    for gap in case.unread:
        yield "unread", {}, {"lists": " ".join(gap.lists), "why": gap.why, "text": gap.source.text}


def _cell(records: dict[str, Record], fact: str, schema: Schema) -> Cell:
    kind, _, field = fact.partition(".")
    if not kind:
        return None
    value = records[kind].fact("prose" if field == "text" else field)
    if field not in schema[kind]:
        return ", ".join(value) if isinstance(value, tuple) else None if value == kind else value
    type = schema[kind][field].type
    if isinstance(value, Open):
        # An empty cell is read from the prose again, which gives the same doubt.
        unknown = "?" if value.stated and value.low is None and value.high is None else None
        return " or ".join(_word(choice, type) for choice in value.choices) or unknown
    if isinstance(value, int | date) and not isinstance(value, bool):
        return decimal(value) if type is Type.MONEY and isinstance(value, int) else value
    return _word(value, type)


def _word(value: Any, type: Type) -> str:
    return (
        "none" if value is None else ("yes" if value else "no") if isinstance(value, bool) else str(plain(value, type))
    )
