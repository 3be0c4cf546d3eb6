"""The rows of declared tables. A date is held as its day number, and any other value as `Type` says."""

from dataclasses import dataclass, field
from datetime import date
from hashlib import sha256
from typing import Any, NamedTuple

from grammar.display import plain, spelled
from grammar.facts import DAY, Answer, Open, SetAside, Source, Type
from grammar.rules.syntax import DEDUCTIONS, Table

OTHER = "OTHER"
"""Stands for the case of a line that belongs to none of the deductions."""
COUNTS = "counts"
"""Stands for a field that says whether the row itself is a record."""


class NoColumn(Open):
    """The value in each row of a sheet that lacks the field's column. One answer settles them all."""


class Twin(Open):
    """The doubt on a row that another may repeat or replace."""


def shown(value: Any, type: Type) -> Any:
    """A held value as `display` takes it."""
    if isinstance(value, Open):
        return Open(value.why, tuple(shown(choice, type) for choice in value.choices))
    is_a_day = type is Type.DATE and isinstance(value, int)
    return date.fromordinal(min(max(value, 1), date.max.toordinal())) if is_a_day else value


def in_words(value: Any, type: Type) -> str:
    return spelled(shown(value, type), type)


def as_cell(value: Any, type: Type) -> str:
    """The text that reads back as `value`."""
    if isinstance(value, Open) and type is Type.TIME and isinstance(value.low, int):
        return as_cell(value.low // DAY, Type.DATE)
    if isinstance(value, Open):
        return " or ".join(as_cell(choice, type) or "none" for choice in value.choices) if value.choices[1:] else "?"
    return "" if value is None else spelled(value, type) if type is Type.TRUTH else str(plain(shown(value, type), type))


class Row:
    """`line` is 0 for a row that stands for a table which was not read."""

    __slots__ = ("_read", "doubt", "line", "sheet", "table", "twin", "values")

    def __init__(self, table: Table, sheet: str, line: int, values: list[Any], doubt: Open | None = None) -> None:
        self.table, self.sheet, self.line, self.values = table, sheet, line, values
        self.doubt = doubt
        """Why it may not be a record at all."""
        self.twin = 0
        """Tells it from other rows with its id or, if it has none, with all of its values."""
        self._read: list[Any] | None = None

    def __getitem__(self, field: str) -> Any:
        return self.values[self.table.positions[field]]

    def __setitem__(self, field: str, value: Any) -> None:
        self._read = self._read or self.values.copy()
        self.values[self.table.positions[field]] = value

    @property
    def written(self) -> list[Any]:
        """Its values, with each that only other rows put in doubt as it was read."""
        pairs = zip(self.values, self._read or self.values, strict=False)
        return [read if isinstance(value, Open) else value for value, read in pairs]

    @property
    def id(self) -> str:
        """Empty unless it has one that was read."""
        value = self[self.table.id] if self.table.id else ""
        return value if isinstance(value, str) else ""

    @property
    def source(self) -> Source:
        """Its values as they were read, so that a change of spelling leaves the answers on it standing."""
        if not self.line:
            return Source(0, self.doubt.why if self.doubt else "", self.sheet)
        cells = (
            (name, f"({value.why})" if isinstance(value, Open) else as_cell(value, field.type))
            for (name, field), value in zip(self.table.fields.items(), self._read or self.values, strict=False)
        )
        return Source(self.line, " | ".join(f"{name}: {text}" for name, text in cells if text), self.sheet)

    @property
    def name(self) -> str:
        """What a question calls it. It does not change when rows move."""
        id = (self._read or self.values)[self.table.positions[self.table.id]] if self.table.id else None
        if isinstance(id, str) and not self.twin:
            return id
        digest = sha256((self.source.text if self.line else self.sheet).encode(errors="replace")).hexdigest()[:8]
        return digest + f"-{self.twin}" * (self.twin > 1)

    @property
    def title(self) -> str:
        return (
            f"{self.table.noun} {self.id}" if self.id else f"the {self.table.noun} on row {self.line} of {self.sheet}"
        )


class Cell(NamedTuple):
    row: Row
    field: str

    @property
    def value(self) -> Any:
        return self.row.doubt or True if self.field == COUNTS else self.row[self.field]

    @property
    def id(self) -> str:
        """What `ctt answer` calls it."""
        return f"{self.row.table.name}.{'all' if isinstance(self.value, NoColumn) else self.row.name}.{self.field}"

    @property
    def source(self) -> Source:
        value = self.value
        return Source(0, value.why, self.row.sheet) if isinstance(value, NoColumn) else self.row.source


@dataclass
class Records:
    """Every row that came in, by its table."""

    file: str
    rows: dict[str, list[Row]]
    set_aside: tuple[SetAside, ...] = ()
    answered: dict[Row, list[Answer]] = field(default_factory=dict)
    stale: list[Answer] = field(default_factory=list)
    currencies: frozenset[str] = frozenset()
    """The codes and signs that its amounts are marked with."""

    @property
    def deductions(self) -> list[Row]:
        return self.rows[DEDUCTIONS]
