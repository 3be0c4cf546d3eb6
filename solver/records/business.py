"""Counts business days: those that are no Saturday, no Sunday and not in a table of holidays."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from grammar.records.rows import COUNTS, Cell, Row
from solver.records.scope import Doubt, Found


def _weekdays(day: int) -> int:
    """How many there are up to a day's number, of which 1 is a Monday."""
    return day // 7 * 5 + min(day % 7, 5)


class Holidays:
    def __init__(self, rows: Sequence[Row], field: str) -> None:
        sure = {row[field]: row for row in rows if isinstance(row[field], int) and not row.doubt}
        self._days = sorted(day for day in sure if 1 <= day % 7 <= 5)
        self._rows = [sure[day] for day in self._days]
        unsure = [row for row in rows if row[field] is not None and row[field] not in sure]
        self._causes = tuple(Cell(row, COUNTS if row.doubt else field) for row in unsure)
        self._more = sum(1 if row.line else 10**5 for row in unsure)
        """How many more holidays there may be."""

    def _count(self, day: int) -> int:
        return _weekdays(day) - bisect_right(self._days, day)

    def _after(self, day: int, count: int) -> int:
        """The first day by which `count` business days have passed."""
        room = 7 * (max(count, 0) + len(self._days) + 1)
        return day + bisect_right(range(day, day + room), self._count(day) + count - 1, key=self._count)

    def __call__(self, op: str, given: Sequence[Any]) -> Found:
        if causes := tuple(cause for value in given if type(value) is Doubt for cause in value.causes):
            return Found((), Doubt(causes), (), causes)
        if op == "business_days_between":
            start, end = given
            value = self._count(end) - self._count(start)
            other = max(value - self._more, 0) if value > 0 else min(value + self._more, 0)
        else:
            start, count = (given[0] - 1, 1) if op == "business_day" else given
            end = value = self._after(start, count)
            other = self._after(start, count + self._more) if count > 0 else value
        rows = self._rows[bisect_right(self._days, min(start, end)) : bisect_right(self._days, max(start, end))]
        return Found(rows, value if value == other else Doubt(self._causes, (), min(value, other), max(value, other)))
