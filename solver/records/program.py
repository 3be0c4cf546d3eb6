"""Compiles terms to Python functions of a scope, which works out each variable only when it is reached."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

from solver.batch.compiled import applied
from solver.encode.terms import Node, Term, Variable, nodes

Function = Callable[[Any], Any]
_DEEPEST_INLINE = 30


class Program:
    """A scope maps each number to a value: that of a variable, or of a term that is used more than once."""

    def __init__(self, place_of: Callable[[Variable], tuple[Any, int]]) -> None:
        self.steps: list[Variable | Function] = []
        self.places: dict[int, tuple[Any, int]] = {}
        """For each variable, its source and where its field stands in a row. That is -1 if it is no field's value."""
        self._place_of = place_of
        self._numbers: dict[object, int] = {}
        self._lock = threading.Lock()

    def function(self, terms: Sequence[Term]) -> Function:
        """It gives a tuple. Only numbers and the `repr` of constants enter its source."""
        printed: dict[Term, str] = {}
        depth: dict[Term, int] = {}

        def text_of(term: Term) -> str:
            return printed[term] if isinstance(term, Node) else repr(term)

        with self._lock:
            for node, uses in nodes(terms).items():
                key = node.name if isinstance(node, Variable) else node
                if key not in self._numbers and isinstance(node, Variable):
                    self._add(key, node)
                elif key not in self._numbers:
                    printed[node] = applied(node.op, [*map(text_of, node.args)])
                    depth[node] = 1 + max(depth.get(arg, 0) for arg in node.args)
                    is_small = depth[node] == 1 and not node.name
                    if (uses > 1 or node.name) and not is_small or depth[node] > _DEEPEST_INLINE:
                        self._add(key, _lambda(printed[node]))
                if key in self._numbers:
                    printed[node], depth[node] = f"scope[{self._numbers[key]}]", 0
        return _lambda(f"({''.join(f'{text_of(term)}, ' for term in terms)})")

    def _add(self, key: object, step: Variable | Function) -> None:
        self._numbers[key] = len(self.steps)
        if isinstance(step, Variable):
            self.places[len(self.steps)] = self._place_of(step)
        self.steps.append(step)


def _lambda(text: str) -> Function:
    function: Function = eval(f"lambda scope: {text}", {"__builtins__": {}})
    return function


class Terms:
    """Terms that are evaluated together."""

    __slots__ = ("run", "terms")

    def __init__(self, program: Program, terms: Sequence[Term]) -> None:
        self.terms, self.run = terms, program.function(terms)
