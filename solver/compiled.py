"""Compiles terms to a Python function of a fully read case."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property
from typing import Any

from grammar.facts import LISTS, SCHEMA, Case, Type
from solver.terms import Node, Term, Variable, nodes, substitute, variables

_INFIX = {"and": "and", "or": "or", "=": "==", "<": "<", "<=": "<=", "+": "+", "-": "-", "*": "*", "div": "//"}
_LONGEST_INLINE = 300
_BLANKS: dict[str, Term] = {"Bool": False, "Int": 0, "Text": ""}


def blank(variable: Variable) -> Term:
    """Fixes the variables that no fact gives. Z3 proves that, ties apart, the outcome does not depend on them."""
    role = variable.origin.role
    return -1 if role == "pick" else _BLANKS[variable.sort] if role == "unseen" else variable


class Bundle:
    """Terms that are evaluated together."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms

    @cached_property
    def fields(self) -> frozenset[tuple[str, str]]:
        return frozenset((variable.origin.kind, variable.origin.field) for variable in variables(self.terms))

    @cached_property
    def function(self) -> Callable[[Case], tuple[Any, ...]]:
        """Only names from the facts model and the `repr` of constants enter the source."""
        terms = substitute(self.terms, blank)
        printed: dict[Term, str] = {}
        records: dict[tuple[str, int], None] = {}
        body: list[str] = []
        for node, uses in nodes(terms).items():
            if isinstance(node, Variable):
                records[node.origin.kind, node.origin.position] = None
                text = _load(node)
            else:
                args = [printed[arg] if isinstance(arg, Node) else repr(arg) for arg in node.args]
                if node.op == "ite":
                    text = f"({args[1]} if {args[0]} else {args[2]})"
                else:
                    text = f"(not {args[0]})" if node.op == "not" else f"({f' {_INFIX[node.op]} '.join(args)})"
            if (uses > 1 and not isinstance(node, Variable)) or len(text) > _LONGEST_INLINE:
                body.append(f"t{len(body)} = {text}")
                text = f"t{len(body) - 1}"
            printed[node] = text
        head = [f"{kind} = case.{kind}" for kind in dict.fromkeys(kind for kind, _ in records)]
        head += [f"n_{kind} = len({kind})" for kind in dict.fromkeys(kind for kind, _ in records) if kind in LISTS]
        head += [
            f"{kind}{i} = {kind}[{i}] if n_{kind} > {i} else absent[{kind!r}]" for kind, i in records if kind in LISTS
        ]
        results = "".join(f"{printed[term] if isinstance(term, Node) else repr(term)}, " for term in terms)
        scope: dict[str, Any] = {"absent": _ABSENT, "epoch": date.min, "number": _number}
        exec("def function(case):\n " + "\n ".join([*head, *body, f"return ({results})"]), scope)
        function: Callable[[Case], tuple[Any, ...]] = scope["function"]
        return function


def _number(value: Any) -> Any:
    return value.toordinal() if isinstance(value, date) else value


def _load(variable: Variable) -> str:
    role, kind, position, field = variable.origin
    if role == "present":
        return f"(n_{kind} > {position})"
    if kind == "terms" and field != "id":
        return f"number(terms.__pydantic_extra__[{field!r}])"
    text = f"{kind}{position if kind in LISTS else ''}.{field}"
    column = SCHEMA[kind].get(field)
    if role == "has":
        return f"({text} is not None)"
    if column and column.optional:
        text = f"({text} or {'epoch' if column.type == Type.DATE else repr(_BLANKS[variable.sort])})"
    return f"{text}.toordinal()" if column and column.type == Type.DATE else text


_ABSENT = {
    kind: type(kind, (), {"id": ""} | {n: date.min if c.type == Type.DATE else 0 for n, c in SCHEMA[kind].items()})
    for kind in LISTS
}
