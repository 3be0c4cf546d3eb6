"""Says whether the customer that a row names is a deduction's own."""

from collections.abc import Iterable
from enum import Enum, auto
from functools import cache

from grammar.keys import name_words, numbers_of, plain_name, plainly_another
from grammar.tables.sheets import label


class Whose(Enum):
    OURS = auto()
    UNSURE = auto()
    ANOTHERS = auto()


class Customers:
    """Two customers that each have their own row of terms are different, however alike their names."""

    def __init__(self, with_terms: Iterable[str], deducting: Iterable[str], named: Iterable[str]) -> None:
        self._with_terms: dict[str, set[str]] = {}
        for name in filter(None, with_terms):
            self._with_terms.setdefault(plain_name(name), set()).add(label(name))
        self._known = {plain_name(name): name for name in (*with_terms, *deducting) if plain_name(name)}
        self._named = sorted(filter(None, named))
        self.perhaps = cache(self._perhaps)
        self.named_in = cache(self._named_in)

    def whose(self, name: str, ours: str) -> Whose:
        if name == ours or not name or label(name) == label(ours):
            return Whose.OURS
        if plain_name(name) == plain_name(ours):
            rivals = self._with_terms.get(plain_name(ours), set())
            accounts = numbers_of(name), numbers_of(ours)
            if rivals >= {label(name), label(ours)} or all(accounts) and accounts[0].isdisjoint(accounts[1]):
                return Whose.ANOTHERS
            return Whose.OURS if len(rivals) < 2 else Whose.UNSURE
        both_known = plain_name(name) in self._with_terms and plain_name(ours) in self._with_terms
        return Whose.ANOTHERS if both_known or plainly_another(name, ours) else Whose.UNSURE

    def knows(self, name: str) -> bool:
        """A short number could be anything."""
        return plain_name(name) in self._known and not (name.isdecimal() and len(name) < 4)

    def _perhaps(self, ours: str) -> list[str]:
        """The names in the tables that are not plainly another customer's."""
        return [name for name in self._named if self.whose(name, ours) is not Whose.ANOTHERS]

    def _named_in(self, text: str) -> list[str]:
        """The known customers whose name, or its first word, stands in a title."""
        words = name_words(text.replace("_", " "))
        runs = {"".join(words[start : start + size]) for start in range(min(len(words), 60)) for size in range(1, 6)}
        whole = [self._known[run] for run in sorted(runs) if self.knows(run)]
        return whole or [
            name for name in self._known.values() if len(first := name_words(name)[0]) > 3 and first in runs
        ]
