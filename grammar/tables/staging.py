"""Loads tables into a scratch database on disk, so that joining them takes little memory however large they are."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from grammar.cells import read_cell
from grammar.diagnostic import CttError, Span
from grammar.facts import SCHEMA, Open, Source, Type
from grammar.prose.tokens import pattern
from grammar.rules.syntax import Rules
from grammar.tables.columns import TABLES, Mapping, columns_of, labels_of
from grammar.tables.sheets import Rows, is_total, label, sheets
from grammar.values import Calendar, Order, date_orders

EVERYONE = ""
"""The key of a row that has none of its own, and so could belong to any case."""
_LOST_DIGITS = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.I)
_CODE_AS_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[,. \u00a0]\d{3})+)(?:[.,]00?)?")
"""An id that a spreadsheet has formatted as a number."""
_DECIMAL_COMMA = re.compile(r"\d,\d\d?(?!\d)")
_EXCEL_EPOCH = date(1899, 12, 30)


@dataclass
class Block:
    """A run of rows under one header, and how it writes its dates and amounts."""

    table: str
    sheet: str
    columns: list[str]
    types: dict[str, Type]
    dates: set[str] = field(default_factory=set)
    decimal_comma: bool = False
    calendar: Calendar = field(default_factory=Calendar)


class Row(NamedTuple):
    key: int
    block: Block
    number: int
    cells: dict[str, str]
    fault: str
    """Why it cannot be trusted, if it cannot."""

    @property
    def source(self) -> Source:
        return Source(
            self.number, " | ".join(f"{name}: {text}" for name, text in self.cells.items() if text), self.block.sheet
        )


def tokens(text: str) -> set[str]:
    """What in a piece of text could join it to another row: ids, item codes, and dates read either way."""
    found = {word.upper() for word in re.findall(r"[\w/-]*\d[\w/-]*", text)}
    for day in pattern("DAY").findall(text):
        read = _day(day.strip())
        found |= {
            f"{value:%m-%d}"
            for value in (read.choices if isinstance(read, Open) else [read])
            if isinstance(value, date)
        }
    return found


@lru_cache(maxsize=4096)
def _day(text: str) -> date | Open:
    return Calendar(near=date(2024, 7, 1)).read(text)


class Staging:
    def __init__(self, files: Sequence[Path], rules: Rules, mapping: Mapping, order: Order) -> None:
        self._rules, self._mapping = rules, mapping
        self._labels = {table: labels_of(table, rules, mapping) for table in TABLES}
        self._known = {name for labels in self._labels.values() for name in labels}
        self.blocks: list[Block] = []
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript("CREATE TABLE rows (block, number, cells, fault); CREATE TABLE keys (key, row);")
        self._count = 0
        for file in files:
            for sheet, rows in sheets(file, lambda text: label(text) in self._known):
                self._load(sheet, rows, file)
        self._database.execute("CREATE INDEX by_key ON keys (key, row)")
        # Tables come from different systems, so each shows its own order. Only dotted dates are alike in all of them.
        dotted = [pair for pair in date_orders(text for block in self.blocks for text in block.dates) if pair[0] == "."]
        for block in self.blocks:
            orders = dict(dotted) | dict(date_orders(block.dates, order or mapping.date_order))
            block.calendar = Calendar(tuple(orders.items()))
        self.supplied = {block.table for block in self.blocks}

    def __del__(self) -> None:
        self._database.close()

    def _header(self, sheet: str, cells: list[str]) -> str | None:
        """The table that this row is the header of. The sheet's name decides between tables that fit as well."""
        labels = (
            {label(cell) for cell in cells} & self._known if sum(cell[:1].isdigit() for cell in cells) < 2 else set()
        )
        named = [name for name, table in TABLES.items() if label(sheet) in map(label, (name, *table.names))]
        fits = (
            {table: len(labels & known.keys()) + 2.5 * (table in named) for table, known in self._labels.items()}
            if len(labels) > 1
            else {}
        )
        best = max(fits, key=fits.__getitem__, default=None)
        return best if best and fits[best] >= (4 if best in named else 3) else None

    def _load(self, sheet: str, rows: Rows, file: Path) -> None:
        block = None
        for number, cells in rows:
            if (
                block is None
                or label(next(filter(None, cells))) in self._known
                or not any(c[:1].isdigit() for c in cells)
            ) and (table := self._header(sheet, cells)):
                self.blocks.append(block := self._block(table, sheet, cells, Span(number), file))
            elif block and not is_total(cells):
                self._add(block, number, cells)

    def _block(self, table: str, sheet: str, cells: list[str], span: Span, file: Path) -> Block:
        columns = [self._labels[table].get(label(cell), "") for cell in cells]
        for column in {column for column in columns if column and columns.count(column) > 1}:
            rivals = " and ".join(f"`{cell}`" for cell, name in zip(cells, columns, strict=True) if name == column)
            raise CttError(
                f"in {sheet}, the columns {rivals} could each be `{column}`",
                span,
                "rename one, or set it aside in a mapping",
                str(file),
            )
        types = {}
        for column, fact in columns_of(table, self._rules).items():
            kind, _, name = fact.partition(".")
            types[column] = (
                self._rules.inputs[name].type
                if kind == "terms"
                else SCHEMA[kind][name].type
                if name in SCHEMA.get(kind, ())
                else Type.TEXT
            )
        return Block(table, sheet, columns, types)

    def _add(self, block: Block, number: int, texts: list[str]) -> None:
        cells = {column: text for column, text in zip(block.columns, texts, strict=False) if column}
        for column, text in cells.items():
            if block.types[column] is Type.TEXT and (code := _CODE_AS_NUMBER.fullmatch(text)):
                # In a list of items, `441,210` may be two codes.
                cells[column] = code[1] if column == "items" else re.sub(r"\D", "", code[1])
        for column in cells.keys() & {*self._mapping.strip_zeros}:
            cells[column] = cells[column].lstrip("0") or cells[column]
        worded = [text for column, text in cells.items() if text and block.types[column] is not Type.MONEY]
        if not worded or sum(map(bool, texts)) == 1 and not pattern("CODE").match(worded[0]):
            return
        fault = "it has more cells than the header" if any(texts[len(block.columns) :]) else ""
        for column, text in cells.items():
            if block.types[column] is Type.DATE and len(block.dates) < 2000:
                block.dates.add(text)
            elif block.types[column] is Type.MONEY and _DECIMAL_COMMA.search(text):
                block.decimal_comma = True
            elif block.types[column] is Type.TEXT and _LOST_DIGITS.fullmatch(text):
                fault = f"a spreadsheet has turned its `{column}` into {text}, and the digits are lost"
        self._count += 1
        self._database.execute(
            "INSERT INTO rows VALUES (?, ?, ?, ?)", (len(self.blocks) - 1, number, json.dumps(cells), fault)
        )
        keys = self._keys(block, cells, fault)
        self._database.executemany(
            "INSERT INTO keys VALUES (?, ?)", [(f"{block.table}:{key}", self._count) for key in keys]
        )

    def _keys(self, block: Block, cells: dict[str, str], fault: str) -> Iterable[str]:
        if block.table == "deductions":
            return [EVERYONE, f"invoice {cells.get('invoice', '').upper()}"]
        if cells.get("case"):
            return [f"case {cells['case'].upper()}"]
        if block.table == "customer_terms":
            return [label(cells.get("customer", ""))]
        given = [(column, cells.get(column, "")) for column in TABLES[block.table].keys]
        keys = {
            token for column, text in given for token in tokens(_serial_to_date(text) if column == "date" else text)
        }
        complete = all(text or column in ("purchase_order", "reference") for column, text in given)
        keys = keys if complete else keys | tokens(cells.get("text", ""))
        lost = "digits" in fault or not keys or not complete and not cells.get("text")
        return [EVERYONE] if lost else keys

    def rows(self, table: str, keys: Iterable[str]) -> Iterator[Row]:
        wanted = json.dumps([f"{table}:{key}" for key in keys])
        query = (
            "SELECT rowid, * FROM rows WHERE rowid IN (SELECT row FROM keys WHERE key IN (SELECT value FROM"
            " json_each(?)))"
        )
        return map(self._row, self._database.execute(query, [wanted]))

    def row(self, key: int) -> Row:
        return self._row(self._database.execute("SELECT rowid, * FROM rows WHERE rowid = ?", [key]).fetchone())

    def _row(self, found: tuple[int, int, int, str, str]) -> Row:
        return Row(found[0], self.blocks[found[1]], found[2], json.loads(found[3]), found[4])


def _serial_to_date(text: str) -> str:
    serial = re.fullmatch(r"([2-6]\d{4})(?:[.,]\d+)?", text)
    return (_EXCEL_EPOCH + timedelta(int(serial[1]))).isoformat() if serial else text


def cell(row: Row, column: str) -> str | Open:
    """A cell's text as a case file would have it, given how its own table writes dates and amounts."""
    text, type = row.cells[column], row.block.types[column]
    if text == "?":
        return Open("its value is not known", stated=True)
    if " or " in text and column not in ("customer", "description", "analyst"):
        choices = [
            None if part == "none" else read_cell(part.upper(), type, row.block.calendar) for part in text.split(" or ")
        ]
        if not any(isinstance(choice, Open) for choice in choices):
            return Open(
                "the table gives several values", tuple(choice for choice in choices if not isinstance(choice, Open))
            )
    if type is Type.DATE and text[:1].isdigit():
        day = read_cell(_serial_to_date(text), type, row.block.calendar)
        return day if isinstance(day, Open) else str(day)
    if row.block.decimal_comma and type is not Type.TEXT:
        if re.search(r"\d,\d{3}(?!\d)", text):
            return Open(f"in `{text}` the comma may mark thousands or decimals")
        return re.sub(r"(?<=\d)\.(?=\d{3}(?!\d))", "", text)
    return text
