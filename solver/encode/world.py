"""The variables of a case: one for each field of each record that its shape allows."""

from collections.abc import Callable
from typing import NamedTuple

from grammar.facts import LISTS, PART_OF, SINGLES, Case, Column, Schema, Type
from solver.encode.terms import Origin, Sort, Term, Variable

Place = tuple[str, int]
"""A record's kind and its position in its list."""
ID = Column(Type.TEXT, False, "id")
SORTS: dict[Type, Sort] = {Type.TRUTH: "Bool", Type.TEXT: "Text"}


class Shape(NamedTuple):
    """All that the encoding needs to know of a case."""

    type: str | None
    """None leaves the deduction type a variable."""
    counts: tuple[int, ...]
    """How many records each list holds."""
    padded: bool = False
    """The counts are upper bounds: each record may be absent."""
    unread: frozenset[str] = frozenset()
    """The lists that may hold records of which nothing is known."""


def shape_of(case: Case) -> Shape:
    type = case.deduction.type
    unread = frozenset(name for gap in case.unread for name in gap.lists)
    return Shape(
        type if isinstance(type, str) else None, tuple(len(getattr(case, name)) for name in LISTS), False, unread
    )


def holder(place: Place) -> Place:
    """The record that a letter names in order to cite `place`."""
    return (PART_OF[place[0]], 0) if place[0] in PART_OF else place


class Slot:
    """The variables of one record. An unseen record, at position -1, belongs to the search named `search`."""

    def __init__(self, world: "World", kind: str, position: int, search: str = "") -> None:
        self.kind, self.place, self._search = kind, (kind, position), search
        self.name = f"{search}@unseen" if search else kind if kind in SINGLES else f"{kind}.{position + 1}"
        self._columns, self._known = world.schema[kind], world.known
        self._fields: dict[str, tuple[Term, Term]] = {}
        certain = not search and (kind in SINGLES or not world.shape.padded)
        self.present: Term = True if certain else self._variable(f"{self.name}?", "Bool", "present", "")
        if kind == "deduction" and world.shape.type is not None:
            self._fields["type"] = world.shape.type, True

    def read(self, field: str) -> tuple[Term, Term]:
        """The field's value, and whether it has one."""
        if field not in self._fields:
            column, name = self._columns.get(field, ID), f"{self.name}.{field}"
            has = self._variable(f"{name}?", "Bool", "has", field) if column.optional else True
            self._fields[field] = self._variable(name, SORTS.get(column.type, "Int"), "value", field), has
        return self._fields[field]

    def _variable(self, name: str, sort: Sort, role: str, field: str) -> Term:
        origin = ("unseen", *self.place, self._search) if self._search else (role, *self.place, field)
        variable = Variable(name, sort, Origin._make(origin))
        return self._known(variable) if self._known else variable


class World:
    def __init__(self, schema: Schema, shape: Shape, known: Callable[[Variable], Term] | None = None) -> None:
        """`known` gives what stands in place of each variable, for the world of one case."""
        self.schema, self.shape, self.known = schema, shape, known
        counts = dict.fromkeys(SINGLES, 1) | dict(zip(LISTS, shape.counts, strict=True))
        self.slots = {kind: [Slot(self, kind, i) for i in range(count)] for kind, count in counts.items()}

    def at(self, place: Place) -> Slot:
        return self.slots[place[0]][place[1]]
