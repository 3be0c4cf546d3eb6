"""Exact arithmetic on fractions whose parts are terms."""

from collections.abc import Callable
from functools import partial
from math import lcm

from solver.encode.terms import Node, Term, add, div, eq, ite, le, lt, mul, sub

Number = tuple[Term, Term]
"""A numerator, and a denominator that is above zero."""


def scaled(term: Term, factor: Term) -> Term:
    return term if factor == 1 else factor if term == 1 else mul(term, factor)


def alike(left: Number, right: Number) -> tuple[Term, Term, Term]:
    """Both numerators over one denominator, and that denominator."""
    (first, one), (second, other) = left, right
    if one is other or not isinstance(one, Node) and one == other:
        return first, second, one
    if isinstance(one, int) and isinstance(other, int):
        common = lcm(one, other)
        return scaled(first, common // one), scaled(second, common // other), common
    return scaled(first, other), scaled(second, one), scaled(one, other)


def rounded(how: str, number: Number) -> Term:
    """`round` takes a half up. Up means towards the greater number, also below zero."""
    value, per = number
    if per == 1:
        return value
    if how == "round":
        return div(add(mul(value, 2), per), mul(per, 2))
    return div(value if how == "round_down" else add(value, sub(per, 1)), per)


def _divided(left: Number, right: Number) -> Number:
    """Where the divisor is zero there is no value, but the denominator is still above zero."""
    (first, one), (divisor, other) = left, right
    negative, top = lt(divisor, 0), scaled(first, other)
    return ite(negative, sub(0, top), top), scaled(one, ite(negative, sub(0, divisor), ite(eq(divisor, 0), 1, divisor)))


def _compared(test: Callable[[Term, Term], Term], left: Number, right: Number) -> Number:
    return test(*alike(left, right)[:2]), 1


def _joined(join: Callable[[Term, Term], Term], left: Number, right: Number) -> Number:
    first, second, per = alike(left, right)
    return join(first, second), per


OPERATIONS: dict[str, Callable[[Number, Number], Number]] = {
    "<": partial(_compared, lt),
    "<=": partial(_compared, le),
    ">": partial(_compared, lambda a, b: lt(b, a)),
    ">=": partial(_compared, lambda a, b: le(b, a)),
    "+": partial(_joined, add),
    "-": partial(_joined, sub),
    "greater": partial(_joined, lambda a, b: ite(lt(a, b), b, a)),
    "lesser": partial(_joined, lambda a, b: ite(lt(a, b), a, b)),
    "*": lambda left, right: (mul(left[0], right[0]), scaled(left[1], right[1])),
    "/": _divided,
}
