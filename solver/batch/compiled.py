"""Compiles terms to a Python function of a case."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property, lru_cache
from typing import Any

from grammar.facts import LISTS, SCHEMA, Case, Open, Type
from solver.encode.expressions import Search
from solver.encode.terms import BLANKS, Node, Term, Variable, nodes, or_, substitute, variables
from solver.prove.premises import constant

Compiled = Callable[[Case], tuple[Any, ...]]
_INFIX = {"and": "and", "or": "or", "=": "==", "<": "<", "<=": "<=", "+": "+", "-": "-", "*": "*", "div": "//"}
_DEEPEST_INLINE = 40
_ABSENT = {
    kind: type(kind, (), {"id": ""} | {n: date.min if c.type == Type.DATE else 0 for n, c in SCHEMA[kind].items()})
    for kind in LISTS
}


class NeedsZ3(Exception):
    """The terms came to a tie, or to an open fact."""


def blank(variable: Variable) -> Term:
    """Fixes the variables that no fact gives. Z3 proves that, ties apart, the outcome does not depend on them."""
    role = variable.origin.role
    return -1 if role == "pick" else BLANKS[variable.sort] if role == "unseen" else variable


class Bundle:
    """Terms that are evaluated together."""

    def __init__(self, terms: Sequence[Term], searches: Mapping[str, Search]) -> None:
        self.terms, self._searches = terms, searches

    @cached_property
    def branches(self) -> bool:
        """It may have a value although a fact that it mentions is open."""
        return any(node.op in ("and", "or", "ite") for node in nodes(self.terms))

    @cached_property
    def function(self) -> Compiled:
        picks = (variable.origin.field for variable in variables(self.terms) if variable.origin.role == "pick")
        return compiled(self.terms, or_(*(self._searches[name].tied for name in picks)))


def compiled(terms: Sequence[Term], tied: Term, key: Sequence[Term] | None = None) -> Compiled:
    """The function gives the values of `terms`, and then one value that is equal only if all of `key` are.

    Only names from the facts model and the `repr` of constants enter its source.
    """
    count = len(terms)
    *terms, tied = substitute([*terms, *(key or ()), tied], blank)
    printed: dict[Term, str] = {}
    depth: dict[Term, int] = {}
    head: dict[str, str] = {}
    body: dict[str, str] = {}

    def text_of(term: Term) -> str:
        return printed[term] if isinstance(term, Node) else repr(term)

    for node, uses in nodes([*terms, tied]).items():
        if isinstance(node, Variable):
            text = _load(node, head)
        else:
            text = applied(node.op, [text_of(arg) for arg in node.args])
            depth[node] = 1 + max(depth.get(arg, 0) for arg in node.args)
        # A listed record's fact is loaded only where it is used, as most are never reached.
        shared = uses > 1 and not (isinstance(node, Variable) and node.origin.kind in LISTS)
        if shared or text in body or depth.get(node, 0) > _DEEPEST_INLINE:
            text, depth[node] = body.setdefault(text, f"t{len(body)}"), 0
        printed[node] = text
    results = [*map(text_of, terms[:count])]
    if key is not None:
        results.append(_tuple(dict.fromkeys(text_of(term) for term in terms[count:] if isinstance(term, Node))))
    lines = [
        *(f"{name} = {value}" for name, value in head.items()),
        *(f"{name} = {value}" for value, name in body.items()),
        f"if {text_of(tied)}: raise NeedsZ3",
        f"return {_tuple(results)}",
    ]
    return _function("\n ".join(lines))


def _tuple(texts: Iterable[str]) -> str:
    return f"({''.join(f'{text}, ' for text in texts)})"


@lru_cache(maxsize=1024)
def _function(body: str) -> Compiled:
    """Shapes that differ only in lists which the terms pass over share one function."""
    defined: dict[str, Compiled] = {}
    exec(f"def function(case):\n {body}", _SCOPE, defined)
    return defined["function"]


def applied(op: str, args: list[str]) -> str:
    if op == "ite":
        return f"({args[1]} if {args[0]} else {args[2]})"
    return f"(not {args[0]})" if op == "not" else f"({f' {_INFIX[op]} '.join(args)})"


def _load(variable: Variable, head: dict[str, str]) -> str:
    """The expression for `variable`. The names that it uses are added to `head`."""
    role, kind, position, field = variable.origin
    head[kind] = f"case.{kind}" + ".inputs" * (kind == "terms")
    record = f"{kind}{position}" if kind in LISTS else kind
    if kind in LISTS:
        head[f"n_{kind}"] = f"len({kind})"
        head[record] = f"{kind}[{position}] if n_{kind} > {position} else absent[{kind!r}]"
    if role == "present":
        return f"(n_{kind} > {position})"
    if field == "id":
        return "case.terms.id" if kind == "terms" else f"{record}.id"
    stored = f"terms[{field!r}]" if kind == "terms" else f"{record}.{field}"
    known = f"(read(v) if type(v := {stored}) is Open else v)"
    if kind == "terms":
        return f"(v if type(v := {stored}) is int else number({known}))"
    type, optional, _ = SCHEMA[kind][field]
    if role == "has":
        return f"({known} is not None)"
    if optional:
        known = f"({known} or {'epoch' if type == Type.DATE else repr(BLANKS[variable.sort])})"
    return f"{known}.toordinal()" if type == Type.DATE else known


def _read(unknown: Open) -> Any:
    value = unknown.later() if unknown.later else unknown
    if isinstance(value, Open):
        raise NeedsZ3
    return value


_SCOPE = {"absent": _ABSENT, "epoch": date.min, "number": constant, "Open": Open, "read": _read, "NeedsZ3": NeedsZ3}
