"""The cases that the desk serves, kept in step with the disk and the store."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from ctt import reviewing
from ctt.auditing import Audited
from ctt.checker import Checker
from ctt.inputs import Located, case_files
from ctt.store import Event, Store
from grammar.rules.syntax import HOLD
from grammar.tables.book import table_files
from grammar.tables.sheets import SUFFIXES

Stamp = tuple[int, ...]
"""Changes whenever a file does."""
Identity = tuple[str, str, int]
"""A file, a case number in it, and which of the rows with that number it is."""
STATES = ("Needs an answer", "Cannot be read", "Letter to review", "Record wanted", "To accept", "Reviewed")
"""In the order in which they need a person."""


class Item(NamedTuple):
    """One line of the queue."""

    located: Located
    stamp: Stamp
    last_event: int
    audited: Audited
    review: Event | None
    state: str
    words: str
    """What a search looks in."""

    @property
    def number(self) -> str:
        return self.audited.verdict.expected.case

    def urgency(self) -> tuple[int, date, int]:
        return STATES.index(self.state), self.audited.deadline or date.max, -(self.audited.deducted or 0)


class Docket:
    def __init__(self, checker: Checker, paths: Sequence[Path]) -> None:
        self.checker, self.paths = checker, paths
        self.inbox = next((path for path in paths if path.is_dir() and not _holds_tables(path)), None)
        """The folder that takes uploads."""
        self._items: dict[Identity, Item] = {}
        self._queue: dict[str, Item] = {}
        self._lock = threading.Lock()
        self._tables = lru_cache(len(paths))(lambda path, _: list(checker.locate([path])))
        self._events = lru_cache(256)(lambda path, _: _events_by_case(Store(path)))

    def find(self, key: str) -> Item | None:
        """Only a case whose file has changed, or an unknown key, calls for a look at all the rest."""
        item = self._queue.get(key)
        stands = item and item.stamp == (_tables_stamp if item.located.fetch else _stamp)(item.located.file)
        return item if stands else self.queue().get(key)

    def queue(self, progress: Callable[[int], None] = lambda _: None) -> dict[str, Item]:
        """Every case by its key, most urgent first. Only what has changed is decided again."""
        with self._lock:
            events_in = cache(
                lambda folder: self._events(path := self.checker.store(folder).path.resolve(), _stamp(path))
            )
            items, stale, seen = {}, [], Counter[tuple[str, str]]()
            for located, stamp in self._present():
                seen[located.file, located.case] += 1
                identity = located.file, located.case, seen[located.file, located.case]
                old = self._items.get(identity)
                events = old and events_in(located.folder).get(old.number)
                if old and old.stamp == stamp and old.last_event == (events[-1].number if events else 0):
                    items[identity] = old
                else:
                    stale.append((identity, located, stamp, events_in(located.folder)))
            results = self.checker.audit([located for _, located, _, _ in stale], jobs=None)
            for (identity, located, stamp, known), audited in zip(stale, results, strict=True):
                events = known.get(audited.verdict.expected.case, [])
                items[identity] = self._item(located, stamp, events, audited)
                progress(1)
            if stale or len(items) != len(self._items):
                self._items, self._queue = items, _keyed(items)
            return self._queue

    def _present(self) -> Iterator[tuple[Located, Stamp]]:
        """A link inside a served folder is passed over, since it could lead out of it."""
        for path in self.paths:
            if _holds_tables(path):
                stamp = _tables_stamp(path)
                yield from ((located, stamp) for located in self._tables(path, stamp))
            elif path.is_dir():
                yield from ((located, stamp) for located in case_files(str(path)) if (stamp := _stamp(located.file)))
            elif stamp := _stamp(path.resolve()):
                yield Located(str(path), str(path.parent)), stamp

    def _item(self, located: Located, stamp: Stamp, events: Sequence[Event], audited: Audited) -> Item:
        decision, review = audited.verdict.expected, None
        if decision.decision and events and events[-1].kind == "review":
            review = reviewing.standing_review(events, reviewing.basis(self.checker.read(located), self.checker))
        tests = (decision.status == "undecided", decision.error, decision.amount is not None, decision.decision == HOLD)
        state = STATES[-1] if review else next(s for s, holds in zip(STATES, (*tests, True), strict=False) if holds)
        words = [decision.case, Path(located.file).name, audited.customer, audited.type, audited.analyst]
        words += [decision.decision or decision.status, decision.clause, decision.hold_reason, *decision.evidence]
        last = events[-1].number if events else 0
        return Item(located, stamp, last, audited, review, state, " ".join(words).casefold())


def _holds_tables(path: Path) -> bool:
    if not path.is_dir():
        return path.suffix.lower() in SUFFIXES
    return not any(case_files(str(path))) and bool(table_files(path))


def _stamp(file: str | Path) -> Stamp:
    """Empty for anything but a plain file."""
    try:
        status = os.lstat(file)
    except OSError:
        return ()
    return (status.st_mtime_ns, status.st_ctime_ns, status.st_size) if S_ISREG(status.st_mode) else ()


def _tables_stamp(path: str | Path) -> Stamp:
    return sum((_stamp(file.resolve()) for file in table_files(Path(path))), ())


def _events_by_case(store: Store) -> dict[str, list[Event]]:
    found: dict[str, list[Event]] = {}
    for event in store.events():
        found.setdefault(event.case_id, []).append(event)
    return found


def _keyed(items: dict[Identity, Item]) -> dict[str, Item]:
    """Most urgent first. A case goes by its number, and where two share one, a mark tells them apart."""
    counts = Counter(item.number for item in items.values())
    keyed = {}
    for identity, item in sorted(items.items(), key=lambda pair: pair[1].urgency()):
        mark = f"~{sha256(ascii(identity).encode()).hexdigest()[:8]}" if counts[item.number] > 1 else ""
        keyed[item.number + mark] = item
    return keyed
