"""Months and years as arithmetic on day numbers.

From 1901 to 2099 the calendar repeats every four years, so one cycle's table serves for any date.
"""

from calendar import monthrange
from collections.abc import Callable
from datetime import date

from grammar.facts import DAY
from grammar.rules.syntax import WEEKDAYS
from solver.encode.terms import Term, add, div, eq, first_of, ite, lt, mul, sub

CYCLE = 4 * 365 + 1
_YEAR = 2000
_MARCH = date(1900, 3, 1).toordinal()
"""Years that start in March have their leap day last, and months that follow one pattern."""
_START = date(_YEAR, 1, 1).toordinal()


def _month(number: int) -> tuple[int, int]:
    """The first day of a month, counted from the cycle's start, and its length."""
    cycles, number = divmod(number, 48)
    year, month = _YEAR + number // 12, number % 12 + 1
    return cycles * CYCLE + date(year, month, 1).toordinal() - _START, monthrange(year, month)[1]


def _split(day: Term) -> tuple[Term, Term]:
    """The day on which the cycle starts, and the days since then."""
    start = add(mul(div(sub(day, _START), CYCLE), CYCLE), _START)
    return start, sub(day, start)


def add_months(day: Term, months: int) -> Term:
    """The same day of the month, or the last day of a month that is too short."""
    start, since = _split(day)
    cases = []
    for number in range(48):
        (first, length), (target, room) = _month(number), _month(number + months)
        moved = add(since, target - first)
        cases.append(
            (
                lt(since, first + length),
                moved if room >= length else ite(lt(since, first + room), moved, target + room - 1),
            )
        )
    return add(start, first_of(cases[:-1], cases[-1][1]))


def year_end(day: Term) -> Term:
    start, since = _split(day)
    ends = [_month(12 * years)[0] - 1 for years in range(1, 5)]
    return add(start, first_of([(lt(since, end + 1), end) for end in ends[:-1]], ends[-1]))


def month_of(day: Term) -> Term:
    since = sub(day, _MARCH)
    years = div(add(mul(since, 4), 3), CYCLE)
    months = div(add(mul(sub(since, div(mul(years, CYCLE), 4)), 5), 2), 153)
    return add(add(mul(years, 12), months), 1900 * 12 + 2)


def first_day(month: Term) -> Term:
    since = sub(month, 1900 * 12 + 2)
    days = div(add(mul(_rest(since, 12), 153), 2), 5)
    return add(add(div(mul(div(since, 12), CYCLE), 4), days), _MARCH)


def weekday(day: Term) -> Term:
    number = _rest(sub(day, 1), 7)
    return first_of([(eq(number, at), name) for at, name in enumerate(WEEKDAYS[:-1])], WEEKDAYS[-1])


def _rest(number: Term, divisor: int) -> Term:
    return sub(number, mul(div(number, divisor), divisor))


FUNCTIONS: dict[str, Callable[..., Term]] = {
    "year_end": year_end,
    "date_of": lambda time: div(time, DAY),
    "clock_of": lambda time: _rest(time, DAY),
    "time_at": lambda day, clock: add(mul(day, DAY), clock),
    "month_of": month_of,
    "first_day": first_day,
    "last_day": lambda month: sub(first_day(add(month, 1)), 1),
    "weekday": weekday,
}
