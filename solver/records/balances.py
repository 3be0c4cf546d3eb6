"""Keeps what each deduction drew on each balance, or may yet draw."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

from grammar.records.rows import Row
from solver.records.scope import Doubt, Found
from solver.records.search import Index

MOST_WAITED_ON = 3


class Draw(NamedTuple):
    balance: str
    key: tuple[Any, ...]
    """A part that is not known is a `Doubt`, and the draw may then be on any balance with the other parts."""
    amount: int
    is_certain: bool
    """Otherwise it is anything up to `amount`."""


class _Account:
    """The draws of one kind under one key, in their order."""

    __slots__ = ("deductions", "totals", "turns")

    def __init__(self) -> None:
        self.turns, self.deductions, self.totals = list[int](), list[Row](), [0]

    def add(self, turn: int, deduction: Row, amount: int) -> None:
        self.turns.append(turn)
        self.deductions.append(deduction)
        self.totals.append(self.totals[-1] + amount)


class _Head(Sequence[Row]):
    """The first rows of a list, without a copy."""

    def __init__(self, rows: list[Row], size: int) -> None:
        self._rows, self._size = rows, size

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, at: Any) -> Any:
        places = range(self._size)[at]
        return [self._rows[each] for each in places] if isinstance(places, range) else self._rows[places]


class Balances:
    """Draws must be added in the order of their deductions."""

    def __init__(self) -> None:
        self._certain: dict[tuple[Any, ...], _Account] = {}
        self._possible: dict[tuple[Any, ...], _Account] = {}
        self._indexes: dict[str, Index] = {}

    def add(self, turn: int, deduction: Row, draw: Draw) -> None:
        key = (draw.balance, *(Doubt(()) if type(part) is Doubt else part for part in draw.key))
        accounts = self._certain if draw.is_certain else self._possible
        if key not in accounts:
            accounts[key] = _Account()
            if not draw.is_certain:
                self._indexes.setdefault(draw.balance, Index()).add(draw.key, accounts[key])
        accounts[key].add(turn, deduction, draw.amount)

    def drawn(self, balance: str, key: tuple[Any, ...], turn: int, own: Sequence[Draw]) -> Found:
        """What was drawn before a turn, and by the deduction's `own` earlier lines."""
        rows: Sequence[Row] = ()
        total, more, waited_on = 0, 0, list[Row]()
        if account := self._certain.get((balance, *key)):
            size = bisect_left(account.turns, turn)
            rows, total = _Head(account.deductions, size), account.totals[size]
        for account in self._indexes[balance].under(key) if balance in self._indexes else ():
            size = bisect_left(account.turns, turn)
            more += account.totals[size]
            waited_on += account.deductions[: min(size, MOST_WAITED_ON)]
        for draw in own:
            if draw.balance == balance and all(type(a) is Doubt or a == b for a, b in zip(draw.key, key, strict=True)):
                total, more = total + draw.amount * draw.is_certain, more + draw.amount * (not draw.is_certain)
        return Found(rows, Doubt(tuple(waited_on), (), total, total + more) if more else total, waited_on)

    def history(self, balance: str, key: tuple[Any, ...], turn: int) -> list[tuple[Row, int, bool]]:
        """Each earlier draw: whose it is, its amount and whether it is certain."""
        certain = self._certain.get((balance, *key))
        possible = self._indexes[balance].under(key) if balance in self._indexes else ()
        return [
            (account.deductions[at], account.totals[at + 1] - account.totals[at], account is certain)
            for account in filter(None, [certain, *possible])
            for at in range(bisect_left(account.turns, turn))
        ]
