"""Keeps rows in a scratch database on disk, so that joining them takes little memory however many they are."""

import json
import marshal
import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from grammar.facts import Source
from grammar.tables.headers import STRAY, Block

_CREATE = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE rows (block, data);
    CREATE TABLE keys (key, customer, row);
"""
_SELECT = "SELECT rows.rowid, block, data FROM rows"


class Row(NamedTuple):
    key: int
    block: Block
    cells: dict[str, str]
    """Those that are filled."""
    fault: str
    """Why it cannot be trusted, if it cannot."""
    source: Source
    others: dict[str, str]
    """Its cells under unknown headers."""
    headings: list[str]
    """The remarks that may speak of it."""


class Staging:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        """The desk's threads share the connection, and with it each prepared statement."""
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_CREATE)
        self.blocks: list[Block] = []
        self.count = 0
        self._rows: list[tuple[int, bytes]] = []
        self._keys: list[tuple[str, str, int]] = []

    def __del__(self) -> None:
        self._database.close()

    def add(
        self, block: int, line: int, cells: dict[str, str], fault: str, others: dict[str, str], headings: list[str]
    ) -> int:
        """Returns the row's key."""
        if len(self._rows) >= 200:
            self._flush()
        self._rows.append((block, marshal.dumps((line, cells, fault, others, headings))))
        self.count += 1
        return self.count

    def index(self, row: int, keys: Iterable[str], customer: str = "") -> None:
        self._keys += [(key, customer, row) for key in keys]

    def finish(self) -> None:
        """Makes what was added so far ready to be fetched."""
        self._flush()
        self._database.execute("CREATE INDEX IF NOT EXISTS by_key ON keys (key, row, customer)")

    def _flush(self) -> None:
        self._database.executemany("INSERT INTO rows VALUES (?, ?)", self._rows)
        self._database.executemany("INSERT INTO keys VALUES (?, ?, ?)", self._keys)
        self._rows, self._keys = [], []

    def row(self, key: int) -> Row:
        return self._fetch(f"{_SELECT} WHERE rowid = ?", key)[0]

    def of_table(self, table: str) -> Iterator[Row]:
        blocks = [number for number, block in enumerate(self.blocks) if block.table == table]
        query = f"{_SELECT} WHERE block IN (SELECT value FROM json_each(?3)) AND rowid > ?1 ORDER BY rowid LIMIT ?2"
        return self._paged(query, json.dumps(blocks)) if blocks else iter(())

    def having(self, keys: Collection[str], customers: Collection[str] | None = None) -> Iterator[Row]:
        """The rows under any of `keys`. With `customers`, only those that name one of them, or nobody."""
        query = f"""{_SELECT} WHERE rowid IN (
            SELECT row FROM json_each(?3) AS wanted CROSS JOIN keys ON keys.key = wanted.value
            WHERE row > ?1 AND (?4 IS NULL OR customer = '' OR customer IN (SELECT value FROM json_each(?4)))
            ) ORDER BY rowid LIMIT ?2"""
        return self._paged(query, json.dumps([*keys]), None if customers is None else json.dumps([*customers]))

    def _paged(self, query: str, *values: str | None) -> Iterator[Row]:
        last, size = 0, 64
        while rows := self._fetch(query, last, size, *values):
            yield from rows
            if len(rows) < size:
                return
            last, size = rows[-1].key, 1000

    def _fetch(self, query: str, *values: Any) -> list[Row]:
        with self._lock:
            found = self._database.execute(query, values).fetchall()
        rows = []
        for key, position, data in found:
            block, (line, cells, fault, others, headings) = self.blocks[position], marshal.loads(data)
            texts = cells.values() if block.table == STRAY else map(": ".join, cells.items())
            rows.append(Row(key, block, cells, fault, Source(line, " | ".join(texts), block.sheet), others, headings))
        return rows
