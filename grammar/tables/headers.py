"""Recognises a table by its header, and says what each of its columns is."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache

from grammar.currency import currency_of
from grammar.diagnostic import CttError, Span
from grammar.facts import SCHEMA, Type
from grammar.rules.syntax import Rules
from grammar.tables.columns import LOOKALIKES, TABLES, Mapping, columns_of, labels_of
from grammar.tables.sheets import label
from grammar.values import Calendar

STRAY = "stray"
"""Stands for the table of a row that has no header which ctt knows, or that does not fit its header."""
_LOOSE = {"customername": "customer", "startdate": "start", "enddate": "end", "itemnumber": "item", "itemno": "item"}
_OTHER_MONEY = re.compile(r"credit|memo|repay|refund|recover", re.I)


@dataclass
class Block:
    """A run of rows under one header, and how it writes its dates and amounts."""

    table: str
    sheet: str
    columns: list[str] = field(default_factory=list)
    """'' for one that is not read."""
    headers: dict[str, str] = field(default_factory=dict)
    """Each column's header, as it is written."""
    types: dict[str, Type] = field(default_factory=dict)
    typed: dict[Type, list[str]] = field(default_factory=dict)
    """The columns that it has of each type."""
    unknown: dict[int, str] = field(default_factory=dict)
    """The header of each column that is neither known nor set aside by the mapping."""
    misspelt: dict[str, str] = field(default_factory=dict)
    """For each of those that is nearly a column which the table lacks, that column."""
    values: dict[str, set[str]] = field(default_factory=dict)
    """A few of the values in each of those."""
    titles: list[str] = field(default_factory=list)
    """The sheet's name, and the text above the header."""
    remarks: list[str] = field(default_factory=list)
    """Text that stands alone on a row below the header."""
    likely: str = ""
    """For stray rows, the table that their place suggests."""
    dates: dict[object, str] = field(default_factory=dict)
    """A date for each order that it shows."""
    decimal_comma: bool = False
    respelled: set[str] = field(default_factory=set)
    """The columns whose dates or amounts only `cell` can read."""
    calendar: Calendar = field(default_factory=Calendar)


class Headers:
    def __init__(self, rules: Rules, mapping: Mapping) -> None:
        self._rules, self._mapping = rules, mapping
        self._labels = {table: labels_of(table, rules, mapping) for table in TABLES}
        self._known = {name for labels in self._labels.values() for name in labels}

    def knows(self, text: str) -> bool:
        return _label(text) in self._known

    def may_be_one(self, cells: list[str]) -> bool:
        """A quick test, for a row that stands below a header."""
        return self.knows(next(filter(None, cells), "")) or not any(cell[:1].isdigit() for cell in cells)

    def table_of(self, sheet: str, cells: list[str]) -> str | None:
        """The table that this row is the header of. Unless the sheet has its name, it needs the telling columns."""
        labels = {_label(cell) for cell in cells} & self._known
        if len(labels) < 2 or sum(cell[:1].isdigit() for cell in cells) > 1 and len(labels) < 5:
            return None
        fits = {}
        for name, table in TABLES.items():
            columns = {self._labels[name][text] for text in labels if text in self._labels[name]}
            if label(sheet) in map(label, (name, *table.names)):
                fits[name] = len(columns) + 2.5 if len(columns) > 1 else 0
            elif name == "deductions" and _OTHER_MONEY.search(sheet) and name not in self._mapping.columns:
                continue
            elif all(not columns.isdisjoint(either.split()) for either in table.telling):
                fits[name] = len(columns) if name != "customer_terms" or columns & self._rules.inputs.keys() else 0
        best = max(fits, key=fits.__getitem__, default="")
        return best if fits.get(best, 0) >= 3 else None

    def block(self, table: str, sheet: str, cells: list[str], span: Span) -> Block:
        labels = self._labels[table]
        columns = [labels.get(label(cell), "") for cell in cells]
        for at, cell in enumerate(cells):
            if (
                label(cell) not in labels
                and (loose := labels.get(_label(cell)) or _loosely(cell, labels)) not in columns
            ):
                columns[at] = loose
        for column in {column for column in columns if column and columns.count(column) > 1}:
            rivals = " and ".join(f"`{cell}`" for cell, name in zip(cells, columns, strict=True) if name == column)
            message = f"in {sheet}, the columns {rivals} could each be `{column}`"
            raise CttError(message, span, "rename one, or set it aside in a mapping")
        types = {column: self._type(fact) for column, fact in columns_of(table, self._rules).items()}
        block = Block(table, sheet, columns, dict(zip(columns, cells, strict=True)), types, titles=[sheet])
        block.typed = {type: [column for column in columns if types.get(column) is type] for type in Type}
        lacking = {text: column for text, column in (LOOKALIKES | labels).items() if column in types.keys() - columns}
        for at, cell in enumerate(cells):
            if label(cell) not in labels and not columns[at]:
                header = block.unknown[at] = (
                    cell if cell and cells.count(cell) == 1 else f"{cell} (column {at + 1})".strip()
                )
                for close in get_close_matches(label(cell[:60]), lacking, 1, 0.85 if len(cell) > 6 else 0.75):
                    block.misspelt[header] = lacking[close]
        return block

    def _type(self, fact: str) -> Type:
        kind, _, name = fact.partition(".")
        column = (self._rules.columns if kind == "terms" else SCHEMA.get(kind, {})).get(name)
        return column.type if column else Type.TEXT


def _label(header: str) -> str:
    """Without a currency in brackets, which is read as a mark on the column's amounts."""
    name, bracket, rest = header.partition("(")
    return label(name if bracket and len(rest) > 2 and currency_of(rest.rstrip(") ")) else header)


def _loosely(header: str, labels: dict[str, str]) -> str:
    """The column that a header such as `Start Date` means, where the table has no closer one."""
    return labels.get(_LOOSE.get(label(header), ""), "")


def is_a_register(cells: list[str]) -> bool:
    labels = {label(cell[:40]) for cell in cells}
    return "case" in labels and not labels.isdisjoint(("decision", "clause", "letterbody", "amountrequested"))


@lru_cache(maxsize=256)
def table_suggested_by(sheet: str) -> str:
    """The table whose name stands in the sheet's, as in `Price notices 2026`."""
    words = f" {' '.join(re.findall('[a-z]+', sheet.lower()))} "
    names = ((name, text) for name, table in TABLES.items() for text in (name.replace("_", " "), *table.names))
    return next((name for name, text in names if re.search(f" {text.removesuffix('s')}s? ", words)), "")
