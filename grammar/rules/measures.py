"""Says which types of value can be compared, added, multiplied and divided, and what each function takes."""

from itertools import product

from grammar.facts import Type

MONEY, RATE, EXACT, COUNT, QUANTITY = Type.MONEY, Type.RATE, Type.EXACT, Type.COUNT, Type.QUANTITY
PERCENT, RATIO, DAYS, MINUTES, DATE, TIME = Type.PERCENT, Type.RATIO, Type.DAYS, Type.MINUTES, Type.DATE, Type.TIME
AMOUNTS = (MONEY, RATE, EXACT)
NUMBERS = (*AMOUNTS, COUNT, QUANTITY, PERCENT, RATIO, DAYS, MINUTES)
ORDERED = (*NUMBERS, DATE, TIME, Type.CLOCK, Type.MONTH)

_WIDER = [(MONEY, EXACT), (RATE, EXACT), (COUNT, QUANTITY), (COUNT, RATIO), (RATIO, QUANTITY), (RATIO, PERCENT)]
COMMON: dict[tuple[object, object], Type] = {
    **{(type, type): type for type in Type},
    **{pair: wide for narrow, wide in _WIDER for pair in ((narrow, wide), (wide, narrow))},
}
"""The type that can hold a value of either of two."""

_PRODUCTS = {
    **dict.fromkeys(product(AMOUNTS, (COUNT, DAYS, QUANTITY, PERCENT, RATIO)), EXACT),
    **dict.fromkeys(product((COUNT, QUANTITY), (QUANTITY, PERCENT, RATIO)), QUANTITY),
    **dict.fromkeys(product([PERCENT], (COUNT, PERCENT, RATIO)), PERCENT),
    **{(type, COUNT): type for type in (MONEY, COUNT, DAYS, MINUTES)},
    (MONEY, DAYS): MONEY,
    (RATE, PERCENT): RATE,
    (RATIO, RATIO): RATIO,
    (COUNT, PERCENT): QUANTITY,
    (PERCENT, COUNT): QUANTITY,
}
ARITHMETIC: dict[tuple[object, str, object], Type] = {
    **{(left, op, right): type for (left, right), type in COMMON.items() if type in NUMBERS for op in "+-"},
    **{(right, "*", left): type for (left, right), type in _PRODUCTS.items()},
    **{(left, "*", right): type for (left, right), type in _PRODUCTS.items()},
    **{(left, "/", right): RATIO for (left, right), type in COMMON.items() if type in NUMBERS},
    **{(left, "/", right): EXACT for left, right in product(AMOUNTS, (COUNT, DAYS, QUANTITY, PERCENT, RATIO))},
    **{(point, op, period): point for point, period in ((DATE, DAYS), (TIME, MINUTES), (TIME, DAYS)) for op in "+-"},
    (MONEY, "/", RATE): QUANTITY,
    (DAYS, "/", COUNT): RATIO,
    (DATE, "-", DATE): DAYS,
    (TIME, "-", TIME): MINUTES,
    (Type.CLOCK, "-", Type.CLOCK): MINUTES,
    (Type.MONTH, "-", Type.MONTH): COUNT,
}

ROUNDINGS = ("round", "round_up", "round_down")
ROUNDED = {**dict.fromkeys(AMOUNTS, MONEY), **dict.fromkeys((COUNT, QUANTITY, RATIO), COUNT)}
CALENDAR: dict[str, tuple[tuple[Type, ...], Type]] = {
    "year_end": ((DATE,), DATE),
    "date_of": ((TIME,), DATE),
    "clock_of": ((TIME,), Type.CLOCK),
    "time_at": ((DATE, Type.CLOCK), TIME),
    "month_of": ((DATE,), Type.MONTH),
    "first_day": ((Type.MONTH,), DATE),
    "last_day": ((Type.MONTH,), DATE),
    "weekday": ((DATE,), Type.TEXT),
}
"""What each function takes, and what it gives."""
BUSINESS: dict[str, tuple[tuple[Type, ...], Type]] = {
    "business_day": ((DATE,), DATE),
    "business_days_after": ((DATE, DAYS), DATE),
    "business_days_between": ((DATE, DATE), DAYS),
}
"""Each also takes a table of holidays, last."""
OF_A_BALANCE = ("earned", "drawn")
FUNCTIONS = ("first", "greater", "lesser", *ROUNDINGS, *CALENDAR, *BUSINESS, *OF_A_BALANCE)
