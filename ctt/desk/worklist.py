"""The cases that the desk serves, kept in step with the disk and the store."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ctt.auditing.checking import Audited
from ctt.checker import Checker
from ctt.intake.folders import Contents, TableSet, contents_of
from ctt.intake.inputs import Located, Opened, cases_in, heading_of
from ctt.ledger import reviewing
from ctt.ledger.store import Event, Store
from grammar.facts import SetAside
from grammar.rules.syntax import HOLD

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


class Worklist:
    def __init__(self, checker: Checker, paths: Sequence[Path]) -> None:
        self.checker, self.paths = checker, paths
        self.inbox = next((path for path in paths if path.is_dir() and _takes_case_files(path)), None)
        """The folder that takes uploads."""
        self._items: dict[Identity, Item] = {}
        self._queue: dict[str, Item] = {}
        self._lock = threading.Lock()
        self._events = lru_cache(256)(lambda path, _: Store(path).by_case())
        self.set_aside: list[SetAside] = []
        self._stamps: dict[str, Stamp] = {}
        """For each case file and each set of tables, as they were when last looked at."""
        self._numbers: dict[tuple[str, Stamp], tuple[str, str]] = {}
        self._sets: dict[tuple[str, Stamp], Opened] = {}
        self._contents: list[Contents] = []
        self._cases: list[Located] = []

    def find(self, key: str) -> Item | None:
        """Only a case from tables, a file that has changed or an unknown key calls for a look at all the rest."""
        item = self._queue.get(key)
        stands = item and not item.located.fetch and item.stamp == _stamp(item.located.file)
        return item if stands else self.queue().get(key)

    def queue(self, progress: Callable[[int], None] = lambda _: None) -> dict[str, Item]:
        """Every case by its key, most urgent first. Only what has changed is decided again."""
        with self._lock:
            events_in = cache(
                lambda folder: self._events(path := self.checker.store(folder).path.resolve(), _stamp(path))
            )
            items, stale, seen, moved = {}, [], Counter[tuple[str, str]](), False
            for located in self._present():
                stamp = self._stamps.get(located.file, ())
                seen[located.file, located.case] += 1
                identity = located.file, located.case, seen[located.file, located.case]
                old = self._items.get(identity)
                events = old and events_in(located.folder).get(old.number)
                if (
                    old
                    and old.stamp == stamp
                    and (old.located.shared, old.located.repeats) == (located.shared, located.repeats)
                    and old.last_event == (events[-1].number if events else 0)
                ):
                    items[identity] = old if old.located is located else old._replace(located=located)
                    moved = moved or old.located is not located
                else:
                    stale.append((identity, located, stamp, events_in(located.folder)))
            results = self.checker.audit([located for _, located, _, _ in stale], jobs=None)
            for (identity, located, stamp, known), audited in zip(stale, results, strict=True):
                events = known.get(audited.verdict.expected.case, [])
                items[identity] = self._item(located, stamp, events, audited)
                progress(1)
            if stale or moved or len(items) != len(self._items):
                self._items, self._queue = items, _keyed(items)
            return self._queue

    def _present(self) -> list[Located]:
        """Opens again only the files that have changed."""
        contents = [contents_of(path, links=False) for path in self.paths]
        stamps = {file: _stamp(file) for each in contents for file in each.case_files}
        stamps |= {str(tables.path): _tables_stamp(tables) for each in contents for tables in each.tables}
        if stamps == self._stamps and [each.unused for each in contents] == [each.unused for each in self._contents]:
            return self._cases
        numbers, sets = self._numbers, self._sets
        self._numbers, self._sets = {}, {}

        def heading(file: str) -> tuple[str, str]:
            return self._numbers.setdefault(key := (file, stamps[file]), numbers.get(key) or heading_of(file))

        def opened(tables: TableSet) -> Opened:
            key = str(tables.path), stamps[str(tables.path)]
            return self._sets.setdefault(key, sets.get(key) or self.checker.open_tables(tables))

        found = zip(self.paths, contents, strict=True)
        self._cases = [
            *self.checker.distinct([case for path, each in found for case in cases_in(path, each, opened, heading)])
        ]
        notes = (
            note for each in {id(case.set_aside): case.set_aside for case in self._cases}.values() for note in each
        )
        self.set_aside = [*dict.fromkeys([*notes, *(note for each in contents for note in each.set_aside())])]
        self._stamps, self._contents = stamps, contents
        return self._cases

    def _item(self, located: Located, stamp: Stamp, events: Sequence[Event], audited: Audited) -> Item:
        decision, review = audited.verdict.expected, None
        if decision.decision and any(event.kind == "review" for event in events):
            case = self.checker.read(located)
            review = reviewing.standing_review(self.checker.events(case, events), reviewing.basis(case, self.checker))
        tests = (decision.questions, decision.error, decision.outstanding, decision.decision == HOLD)
        state = STATES[-1] if review else next(s for s, holds in zip(STATES, (*tests, True), strict=False) if holds)
        words = [decision.case, Path(located.file).name, audited.customer, audited.type, audited.analyst]
        words += [decision.decision or decision.status, decision.clause, decision.hold_reason, *decision.evidence]
        last = events[-1].number if events else 0
        return Item(located, stamp, last, audited, review, state, " ".join(words).casefold())


def _takes_case_files(folder: Path) -> bool:
    contents = contents_of(folder, links=False)
    return bool(contents.case_files) or not contents.tables


def _stamp(file: str | Path) -> Stamp:
    try:
        status = os.stat(file)  # noqa: PTH116 - a `Path` for each of many files is slow.
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _tables_stamp(tables: TableSet) -> Stamp:
    return sum(map(_stamp, (*tables.files, *tables.strays)), ())


def _keyed(items: dict[Identity, Item]) -> dict[str, Item]:
    """Most urgent first. A case goes by its number, and where two share one, a mark tells them apart."""
    counts = Counter(item.number for item in items.values())
    keyed = {}
    for identity, item in sorted(items.items(), key=lambda pair: pair[1].urgency()):
        mark = f"~{sha256(ascii(identity).encode()).hexdigest()[:8]}" if counts[item.number] > 1 else ""
        keyed[item.number + mark] = item
    return keyed
