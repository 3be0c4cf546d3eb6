"""Months and years as integer arithmetic on day numbers.

Years are counted from 1 March, which puts the leap day last, and months from March of year 0.
"""

from solver.terms import Term, add, div, ite, lt, mul, sub

_BEFORE_DAY_ONE = 305
"""Days from 1 March of year 0 to the day before `date.min`."""


def _year_start(year: Term) -> Term:
    return add(sub(add(mul(year, 365), div(year, 4)), div(year, 100)), sub(div(year, 400), _BEFORE_DAY_ONE))


def _month_start(month: Term) -> Term:
    year = div(month, 12)
    return add(_year_start(year), div(add(mul(sub(month, mul(year, 12)), 153), 2), 5))


def _month(day: Term) -> Term:
    guess = div(mul(add(day, _BEFORE_DAY_ONE + 2), 400), 146_097)
    year = ite(lt(day, _year_start(guess)), sub(guess, 1), guess)
    return add(mul(year, 12), div(add(mul(sub(day, _year_start(year)), 5), 2), 153))


def add_months(day: Term, months: int) -> Term:
    """The same day of the month, or the last day of a month that is too short."""
    month = _month(day)
    moved = add(_month_start(add(month, months)), sub(day, _month_start(month)))
    following = _month_start(add(month, months + 1))
    return ite(lt(moved, following), moved, sub(following, 1))


def year_end(day: Term) -> Term:
    return add(_year_start(div(add(_month(day), 2), 12)), 305)
