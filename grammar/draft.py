"""A case as text, cut into records. A case file and a set of tables both come to this before anything is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grammar.facts import RECORDS, Answer, Open, SetAside, Source, Unread
from grammar.rules.syntax import Rules
from grammar.values import Order


@dataclass(slots=True)
class Sketch:
    """One record: the text of each field that has its own cell, and the free text from which to read the rest."""

    id: str
    source: Source
    cells: dict[str, str | Open] = field(default_factory=dict)
    prose: str | None = None
    sources: dict[str, Source] = field(default_factory=dict)
    afterword: Source | None = None
    """A continuation line that starts a new sentence. If the record is not understood, it may be another record."""
    currencies: dict[str, frozenset[str]] = field(default_factory=dict)
    """The marks that a field has from outside its own text. Those under '' are on every amount."""

    def source_of(self, field: str) -> Source:
        return self.sources.get(field, self.source)


@dataclass(slots=True)
class Draft:
    file: str
    id: str
    digest: str = ""
    terms_name: Source | None = None
    """The trade terms that the case says apply."""
    sketches: dict[str, list[Sketch]] = field(default_factory=lambda: {kind: [] for kind in RECORDS})
    unread: list[Unread] = field(default_factory=list)
    panel: tuple[Source, ...] = ()
    orders: tuple[tuple[str, Order], ...] = ()
    selected: set[str] = field(default_factory=set)
    """The lists that hold only those rows of a larger table which share a key with the case."""
    mark: str = ""
    one_of_several: bool = False
    currencies: frozenset[str] = frozenset()
    set_aside: list[SetAside] = field(default_factory=list)
    flags: list[tuple[str, str]] = field(default_factory=list)

    def put_aside(self, what: str, why: str) -> None:
        self.set_aside.append(SetAside(f"{self.id}, {what}", why))

    def respelled(self, written: str, meant: str) -> None:
        if (flag := ("RESPELLED", f"`{written}` was read as `{meant}`.")) not in self.flags:
            self.flags.append(flag)

    def leave_unread(self, source: Source, why: str, *lists: str) -> None:
        if any(gap.source == source and gap.lists == lists and gap.why == why for gap in self.unread):
            return
        stem = f"unread.{lists[0] if len(lists) < 3 else 'file'}"
        number = 1 + sum(gap.id.startswith(stem) for gap in self.unread)
        self.unread.append(Unread(id=f"{stem}.{number}", source=source, lists=lists, why=why))


class Form(NamedTuple):
    """What reading needs besides the text."""

    rules: Rules
    order: Order = ""
    answers: Mapping[str, Sequence[Answer]] = {}
    """For each case, the answers that stand, oldest first."""
    own_terms_only: bool = True
    """Refuse a case that names other terms than the rule file's."""
    lazy: bool = False
    """Put off reading notations and log entries until a rule asks for their facts, which most never do."""
