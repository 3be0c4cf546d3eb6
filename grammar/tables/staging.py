"""Loads tables into a scratch database on disk, so that joining them takes little memory however large they are."""

import json
import marshal
import re
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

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
_SPOILED = re.compile(r"(\d(?:[.,]\d+)?E\+\d+)|#(?:N/A|NV|DIV/0!|NAME\?|[A-Z]+!)", re.I)
"""A long id that a spreadsheet has rounded, or a formula that failed."""
_CODE_AS_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[,. \u00a0]\d{3})+)(?:[.,]00?)?")
"""An id that a spreadsheet has formatted as a number."""
_DECIMAL_COMMA = re.compile(r"\d,\d\d?(?!\d)")
_TOKEN = re.compile(r"(?<![\w/-])[\w/-]*\d[\w/-]*")
_EXCEL_EPOCH = date(1899, 12, 30)
_CREATE = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE rows (block, data);
    CREATE TABLE keys (key, customer, row);
"""
_SELECT = "SELECT rows.rowid, block, data FROM"


@dataclass
class Block:
    """A run of rows under one header, and how it writes its dates and amounts."""

    table: str
    sheet: str
    columns: list[str]
    """'' for one that is not read."""
    types: dict[str, Type]
    typed: dict[Type, list[str]]
    """The columns that it has of each type."""
    dates: dict[object, str] = field(default_factory=dict)
    """A date for each order that it shows."""
    decimal_comma: bool = False
    respelled: set[str] = field(default_factory=set)
    """The columns whose dates or amounts only `cell` can read."""
    calendar: Calendar = field(default_factory=Calendar)


class Row(NamedTuple):
    key: int
    block: Block
    cells: dict[str, str]
    """Those that are filled."""
    fault: str
    """Why it cannot be trusted, if it cannot."""
    source: Source


def tokens(text: str) -> set[str]:
    """What in a piece of text could join it to another row: ids, item codes, and dates read either way."""
    return codes(text).union(*map(_days, pattern("DAY").findall(text)))


def codes(text: str) -> set[str]:
    """The tokens of a cell that holds ids, and so no date."""
    return {code for word in text.upper().split() if not word.isalpha() for code in _TOKEN.findall(word)}


@lru_cache(maxsize=4096)
def _days(text: str) -> tuple[str, ...]:
    read = Calendar(near=date(2024, 7, 1)).read(text.strip())
    return tuple(f"{day:%m-%d}" for day in (read.choices if isinstance(read, Open) else [read]))


@lru_cache(maxsize=4096)
def _spelling(text: str) -> object:
    """The order that a date cell shows, or None if it reads the same in any table."""
    return None if re.fullmatch(r"\d{4}-\d\d-\d\d|none", text) else date_orders([text])


class Staging:
    def __init__(self, files: Sequence[Path], rules: Rules, mapping: Mapping, order: Order) -> None:
        self._lock = threading.Lock()
        """The desk's threads share the connection, and with it each prepared statement."""
        self._database = sqlite3.connect("", check_same_thread=False)
        self._rules, self._mapping = rules, mapping
        self._labels = {table: labels_of(table, rules, mapping) for table in TABLES}
        self._known = {name for labels in self._labels.values() for name in labels}
        self.blocks: list[Block] = []
        self.shared: set[str] = set()
        """The tables that have a row with no `case`."""
        self._count = 0
        self._rows: list[tuple[int, bytes]] = []
        self._keys: list[tuple[str, str, int]] = []
        try:
            self._database.executescript(_CREATE)
            for file in files:
                for sheet, rows in sheets(file, lambda text: label(text) in self._known):
                    self._load(sheet, rows, file)
            self._flush()
            self._database.execute("CREATE INDEX by_key ON keys (key, row, customer)")
        except (sqlite3.OperationalError, UnicodeError) as error:
            raise CttError(
                f"the tables cannot be copied to the temporary folder: {error}", help="name a roomier one in TMPDIR"
            ) from None
        # Tables come from different systems, so each shows its own order. Only dotted dates are alike in all of them.
        shown = date_orders(text for block in self.blocks for text in block.dates.values())
        dotted = {mark: first for mark, first in shown if mark == "."}
        for block in self.blocks:
            orders = dotted | dict(date_orders(block.dates.values(), order or mapping.date_order))
            block.calendar = Calendar(tuple(orders.items()))
            if block.decimal_comma:
                block.respelled |= {*filter(None, block.columns)} - {*block.typed[Type.TEXT]}
        self.supplied = {block.table for block in self.blocks}

    def __del__(self) -> None:
        self._database.close()

    def _header(self, sheet: str, cells: list[str]) -> str | None:
        """The table that this row is the header of. The sheet's name decides between tables that fit as well."""
        labels = {label(cell) for cell in cells} & self._known
        if len(labels) < 2 or sum(cell[:1].isdigit() for cell in cells) > 1 and len(labels) < 5:
            return None
        named = [name for name, table in TABLES.items() if label(sheet) in map(label, (name, *table.names))]
        fits = {table: len(labels & known.keys()) + 2.5 * (table in named) for table, known in self._labels.items()}
        best = max(fits, key=fits.__getitem__)
        return best if fits[best] >= (4 if best in named else 3) else None

    def _load(self, sheet: str, rows: Rows, file: Path) -> None:
        block = None
        for number, cells in rows:
            if (block is None or self._may_be_header(cells)) and (table := self._header(sheet, cells)):
                self.blocks.append(block := self._block(table, sheet, cells, Span(number), file))
            elif block and (block.table == "customer_terms" or not is_total(cells)):
                self._add(block, number, cells)

    def _may_be_header(self, cells: list[str]) -> bool:
        if label(next(filter(None, cells), "")) in self._known:
            return True
        return not any(cell[:1].isdigit() for cell in cells)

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
        typed = {type: [column for column in columns if types.get(column) is type] for type in Type}
        return Block(table, sheet, columns, types, typed)

    def _add(self, block: Block, number: int, texts: list[str]) -> None:
        cells = dict(zip(compress(block.columns, texts), filter(None, texts), strict=False))
        cells.pop("", None)
        if _is_remark(block, cells, texts):
            return
        fault = "it has more cells than the header" if any(texts[len(block.columns) :]) else ""
        for column in block.typed[Type.TEXT]:
            if (text := cells.get(column)) and text[0] <= "9" and not text.isdigit():
                fault = _restore(cells, column) or fault
        for column in self._mapping.strip_zeros:
            if column in cells:
                cells[column] = cells[column].lstrip("0") or cells[column]
        for column in block.typed[Type.DATE]:
            if (text := cells.get(column)) and (spelling := _spelling(text)) is not None:
                block.dates[spelling] = text
                block.respelled.add(column)
        for column in block.typed[Type.MONEY]:
            if "," in (text := cells.get(column, "")) and _DECIMAL_COMMA.search(text):
                block.decimal_comma = True
        self._count += 1
        self._rows.append((len(self.blocks) - 1, marshal.dumps((number, cells, fault))))
        if fault:
            cells = {column: text for column, text in cells.items() if not _SPOILED.fullmatch(text)}
        if block.table == "deductions":
            self._keys.append((f"claims:{cells.get('invoice', '').upper()}", "", self._count))
        elif "case" in cells:
            self._keys.append((f"case:{cells['case'].upper()}", "", self._count))
        else:
            self.shared.add(block.table)
            customer = label(cells.get("customer", ""))
            keys = [customer] if block.table == "customer_terms" else _keys(block.table, cells, fault)
            self._keys += [(f"{block.table}:{key}", customer, self._count) for key in keys]
        if len(self._rows) >= 200:
            self._flush()

    def _flush(self) -> None:
        self._database.executemany("INSERT INTO rows VALUES (?, ?)", self._rows)
        self._database.executemany("INSERT INTO keys VALUES (?, ?, ?)", self._keys)
        self._rows, self._keys = [], []

    def deductions(self) -> Iterator[Row]:
        blocks = json.dumps([number for number, block in enumerate(self.blocks) if block.table == "deductions"])
        return self._paged(f"{_SELECT} rows WHERE block IN (SELECT value FROM json_each(?)) AND rowid", blocks)

    def claims(self, invoice: str) -> Iterator[Row]:
        """The deductions on an invoice."""
        query = f"{_SELECT} keys JOIN rows ON rows.rowid = row WHERE key = ? AND row"
        return self._paged(query, f"claims:{invoice.upper()}")

    def row(self, key: int) -> Row:
        return self._fetch(f"{_SELECT} rows WHERE rowid = ?", key)[0]

    def own(self, case: str, limit: int) -> list[Row]:
        """The first rows, of any table, that name `case`."""
        query = f"{_SELECT} keys JOIN rows ON rows.rowid = row WHERE key = ? ORDER BY row LIMIT ?"
        return self._fetch(query, f"case:{case.upper()}", limit)

    def sharing(self, keys: dict[str, set[str]], customer: str = "", limit: int = -1) -> list[Row]:
        """The first rows that name no case, have one of their table's `keys`, and are not another customer's."""
        wanted = [f"{table}:{key}" for table in keys if table in self.shared for key in keys[table]]
        query = f"""{_SELECT} rows WHERE rowid IN (
            SELECT row FROM json_each(?1) AS wanted CROSS JOIN keys ON keys.key = wanted.value
            WHERE ?2 = '' OR customer IN ('', ?2)) ORDER BY rowid LIMIT ?3"""
        return self._fetch(query, json.dumps(wanted), customer, limit) if wanted else []

    def _paged(self, query: str, value: str) -> Iterator[Row]:
        """`query` ends with the column that holds the row's key."""
        last, size = 0, 2
        while rows := self._fetch(f"{query} > ? ORDER BY {query.rpartition(' ')[2]} LIMIT ?", value, last, size):
            yield from rows
            if len(rows) < size:
                return
            last, size = rows[-1].key, min(8 * size, 1000)

    def _fetch(self, query: str, *values: Any) -> list[Row]:
        with self._lock:
            found = self._database.execute(query, values).fetchall()
        rows = []
        for key, position, data in found:
            block, (number, cells, fault) = self.blocks[position], marshal.loads(data)
            source = Source(number, " | ".join(map(": ".join, cells.items())), block.sheet)
            rows.append(Row(key, block, cells, fault, source))
        return rows


def _is_remark(block: Block, cells: dict[str, str], texts: list[str]) -> bool:
    """Amounts alone are a total, and one cell that is no id is a note. Terms can be no more than a figure."""
    if block.table == "customer_terms" and any(text[0].isdigit() for text in cells.values()):
        return False
    worded = next((text for column, text in cells.items() if block.types[column] is not Type.MONEY), None)
    return not worded or len(cells) == 1 and texts.count("") + 1 == len(texts) and not pattern("CODE").match(worded)


def _restore(cells: dict[str, str], column: str) -> str:
    """Undoes what a spreadsheet did to a cell of text, or says why that cannot be done."""
    text = cells[column]
    if code := _CODE_AS_NUMBER.fullmatch(text):
        # In a list of items, `441,210` may be two codes.
        cells[column] = code[1] if column == "items" else re.sub(r"\D", "", code[1])
    elif spoiled := _SPOILED.fullmatch(text):
        if spoiled[1]:
            return f"a spreadsheet has turned its `{column}` into {text}, and the digits are lost"
        if column not in ("analyst", "description"):
            return f"its `{column}` is the spreadsheet error {text}"
        del cells[column]
    return ""


def _keys(table: str, cells: dict[str, str], fault: str) -> Iterable[str]:
    given = [(column, cells.get(column, "")) for column in TABLES[table].keys]
    read = tokens if table == "correspondence" else codes
    keys = {key for column, text in given for key in read(_serial_to_date(text) if column == "date" else text)}
    complete = all(text or column in ("purchase_order", "reference") for column, text in given)
    keys = keys if complete else keys | tokens(cells.get("text", ""))
    lost = "digits" in fault or not keys or not complete and "text" not in cells
    return [EVERYONE] if lost else keys


def _serial_to_date(text: str) -> str:
    serial = re.fullmatch(r"([2-6]\d{4})(?:[.,]\d+)?", text)
    return (_EXCEL_EPOCH + timedelta(int(serial[1]))).isoformat() if serial else text


@lru_cache(maxsize=4096)
def _iso_date(text: str, calendar: Calendar) -> str | Open:
    day = read_cell(_serial_to_date(text), Type.DATE, calendar)
    return day if isinstance(day, Open) else str(day)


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
        return _iso_date(text, row.block.calendar)
    if row.block.decimal_comma and type is not Type.TEXT:
        if re.search(r"\d,\d{3}(?!\d)", text):
            return Open(f"in `{text}` the comma may mark thousands or decimals")
        return re.sub(r"(?<=\d)\.(?=\d{3}(?!\d))", "", text)
    return text
