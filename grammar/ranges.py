"""The values that a fact of each type can have. The readers give no other, so the theorems cover all that they give."""

from dataclasses import replace
from datetime import date
from typing import Any

from grammar.display import spelled
from grammar.facts import Open, Type

RANGES: dict[Type, tuple[Any, Any]] = {
    Type.MONEY: (0, 10**14),
    Type.COUNT: (0, 10**9),
    Type.DAYS: (0, 10**5),
    Type.DATE: (date(1901, 1, 1), date(2099, 12, 31)),
}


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
