"""The values that a fact of each type can have. The readers give no other, so the theorems cover all that they give."""

from dataclasses import replace
from datetime import date
from typing import Any

from grammar.display import spelled
from grammar.facts import DAY, Open, Type

RANGES: dict[Type, tuple[Any, Any]] = {
    Type.MONEY: (0, 10**14),
    Type.COUNT: (0, 10**9),
    Type.DAYS: (0, 10**5),
    Type.DATE: (date(1901, 1, 1), date(2099, 12, 31)),
    Type.RATE: (0, 10**15),
    Type.PERCENT: (0, 10**7),
    Type.QUANTITY: (0, 10**15),
    Type.TIME: (date(1901, 1, 1).toordinal() * DAY, date(2100, 1, 1).toordinal() * DAY - 1),
    Type.CLOCK: (0, DAY - 1),
    Type.MINUTES: (0, 10**8),
    Type.MONTH: (1901 * 12, 2099 * 12 + 11),
}
LIMITS = {type: tuple(end.toordinal() if type is Type.DATE else end for end in ends) for type, ends in RANGES.items()}
"""Each type's range, as the solver's numbers."""


def in_range(value: Any, type: Type) -> Any:
    """`value`, or an open value if it lies outside its type's range."""
    if value is None or type not in RANGES:
        return value
    low, high = RANGES[type]
    if not isinstance(value, Open):
        if low <= value <= high:
            return value
        why = f"is below {spelled(low, type)}" if value < low else "is too large"
        return Open(f"{spelled(value, type)} {why}", stated=True)
    if all(end is None or low <= end <= high for end in (*value.choices, value.low, value.high)):
        return value
    return replace(value, choices=(), low=None, high=None)
