"""The append-only store of what people answered and reviewed."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from grammar.diagnostic import CttError
from grammar.facts import Answer

NAME = "ctt-store.sqlite"
FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"ctt ")
_FORMAT_1 = [
    """CREATE TABLE events (
        number INTEGER PRIMARY KEY, kind TEXT NOT NULL, case_id TEXT NOT NULL, subject TEXT NOT NULL,
        value TEXT NOT NULL, basis TEXT NOT NULL, who TEXT NOT NULL, why TEXT NOT NULL, model TEXT NOT NULL,
        time TEXT NOT NULL)""",
    "CREATE INDEX events_by_case ON events (case_id)",
    *(
        f"CREATE TRIGGER no_{verb} BEFORE {verb} ON events BEGIN SELECT RAISE(ABORT, 'the store is append-only'); END"
        for verb in ("update", "delete")
    ),
    f"PRAGMA application_id = {APPLICATION_ID}",
]
_FORMAT_2 = [f"ALTER TABLE events ADD COLUMN {name} TEXT NOT NULL DEFAULT ''" for name in ("file", "mark", "about")]
_STEPS = [_FORMAT_1, _FORMAT_2]
"""What takes a store to each format from the one before."""


class Event(NamedTuple):
    """An answer's subject is its question, and its basis the text that was answered. docs/answers.md has the rest."""

    kind: Literal["answer", "retraction", "draft", "review"]
    case_id: str
    subject: str
    value: str
    basis: str
    who: str
    why: str = ""
    model: str = ""
    file: str = ""
    mark: str = ""
    about: str = ""
    time: str = ""
    number: int = 0


class Conflict(CttError):
    """Someone else wrote to the case first."""


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path

    def events(self, case: str | None = None) -> list[Event]:
        """Oldest first. Reading never creates the store."""
        try:
            if not self.path.exists():
                return []
        except PermissionError as error:
            raise self._unusable(error) from None
        query = f"SELECT * FROM events {'WHERE case_id = ?' * (case is not None)} ORDER BY number"
        with self._connect() as database:
            database.row_factory = sqlite3.Row
            rows = database.execute(query, [] if case is None else [case]) if self._format(database) else ()
            return [Event(**row) for row in rows]

    def by_case(self) -> dict[str, list[Event]]:
        found: dict[str, list[Event]] = {}
        for event in self.events():
            found.setdefault(event.case_id, []).append(event)
        return found

    def name_of(self, file: str) -> str:
        """A case's file as seen from the store, so that the two can be moved together."""
        path = Path(file).resolve()
        with suppress(ValueError):
            path = Path(os.path.relpath(path, self.path.resolve().parent))
        return path.as_posix()

    def append(self, event: Event, after: int | None = None) -> Event:
        """Returns once the event is on disk. With `after`, only if that is still the case's last event."""
        event = event._replace(time=datetime.now(UTC).isoformat(timespec="seconds"))
        with self._connect() as database:
            # The commit is the journal's removal, and only EXTRA waits for that to reach the disk.
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("BEGIN IMMEDIATE")
            for version in range(self._format(database), FORMAT_VERSION):
                for statement in (*_STEPS[version], f"PRAGMA user_version = {version + 1}"):
                    database.execute(statement)
            [last] = database.execute("SELECT max(number) FROM events WHERE case_id = ?", [event.case_id]).fetchone()
            if after is not None and after != (last or 0):
                raise Conflict(f"{event.case_id} was changed by someone else in the meantime", help="reload it")
            columns = Event._fields[:-1]
            insert = f"INSERT INTO events ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
            number = database.execute(insert, event[:-1]).lastrowid
            database.execute("COMMIT")
        return event._replace(number=number or 0)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """A reader opens it for writing too, so that it can roll back what a killed writer left."""
        try:
            with closing(sqlite3.connect(self.path.absolute(), timeout=30, isolation_level=None)) as database:
                yield database
        except (sqlite3.Error, UnicodeError) as error:
            raise self._unusable(error) from None

    def _unusable(self, error: Exception) -> CttError:
        return CttError(f"the store cannot be used: {error}", help="name another with --store", file=str(self.path))

    def _format(self, database: sqlite3.Connection) -> int:
        """0 for a store that has nothing in it yet."""
        query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        application, version, tables = database.execute(query).fetchone()
        if tables and application != APPLICATION_ID:
            raise CttError("this database is not a ctt store", help="name another with --store", file=str(self.path))
        if version > FORMAT_VERSION:
            raise CttError(
                f"the store has format {version}, newer than this ctt's {FORMAT_VERSION}",
                help="upgrade ctt",
                file=str(self.path),
            )
        return int(version) if tables else 0


def standing(events: Sequence[Event]) -> list[Event]:
    """The last answer to each question, unless it was retracted."""
    last = {(e.case_id, e.subject): e for e in events if e.kind in ("answer", "retraction")}
    return [event for event in last.values() if event.kind == "answer"]


def answers_in(events: Sequence[Event]) -> list[Answer]:
    return [Answer(e.subject, e.value, e.basis, e.who, e.time, e.why, e.model, e.about) for e in standing(events)]
