"""Logical terms. The rules are encoded once as terms, which print as SMT-LIB for Z3 and as Python for batches.

Constructors fold constants, so a term that the case's shape already settles never reaches Z3.
"""

import operator
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import count
from typing import Any, Literal, NamedTuple

Sort = Literal["Bool", "Int", "Text"]
BLANKS: dict[Sort, bool | int | str] = {"Bool": False, "Int": 0, "Text": ""}
_serials = count()
_ABSORBING = {"and": False, "or": True}
_DEEPEST = 100


class Origin(NamedTuple):
    """What a variable stands for.

    The roles `value` and `has` belong to a field of a record and `present` to the record. The others belong to one
    search of a list, named by `field`: `pick` breaks its tie, `closed` says that no unseen record affects it, and
    `unseen` is a value that nothing is known of.
    """

    role: Literal["value", "has", "present", "pick", "closed", "unseen"]
    kind: str
    position: int
    field: str


class Node:
    __slots__ = ("args", "name", "op", "origin", "serial", "sort")

    def __init__(self, op: str, args: tuple["Term", ...], sort: Sort) -> None:
        self.op, self.args, self.sort, self.serial, self.name = op, args, sort, next(_serials), ""

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value until it is solved")


class Variable(Node):
    """Two variables with one name are the same variable."""

    __slots__ = ()
    origin: Origin

    def __init__(self, name: str, sort: Sort, origin: Origin) -> None:
        super().__init__("variable", (), sort)
        self.name, self.origin = name, origin

    def twin(self, mark: str) -> "Variable":
        """Another variable of the same sort, of which nothing is known."""
        return Variable(f"{self.name}~{mark}", self.sort, self.origin._replace(role="unseen"))


Term = Node | bool | int | str


def sort_of(term: Term) -> Sort:
    if isinstance(term, Node):
        return term.sort
    return "Bool" if isinstance(term, bool) else "Text" if isinstance(term, str) else "Int"


def _connective(op: str, absorbing: bool) -> Callable[..., Term]:
    def build(*terms: Term) -> Term:
        kept: dict[Term, None] = {}
        for term in terms:
            if term is absorbing:
                return absorbing
            if isinstance(term, Node):
                kept[term] = None
        return Node(op, tuple(kept), "Bool") if len(kept) > 1 else next(iter(kept), not absorbing)

    return build


def _operation(op: str, fold: Callable[[Any, Any], Term], sort: Sort) -> Callable[[Term, Term], Term]:
    def build(left: Term, right: Term) -> Term:
        if isinstance(left, Node) or isinstance(right, Node):
            return fold(0, 0) if left is right and sort == "Bool" else Node(op, (left, right), sort)
        return fold(left, right)

    return build


and_ = _connective("and", False)
or_ = _connective("or", True)
eq = _operation("=", operator.eq, "Bool")
lt = _operation("<", operator.lt, "Bool")
le = _operation("<=", operator.le, "Bool")
add = _operation("+", operator.add, "Int")
sub = _operation("-", operator.sub, "Int")
mul = _operation("*", operator.mul, "Int")
div = _operation("div", operator.floordiv, "Int")
"""Only by a positive number, where Python and SMT-LIB round alike."""


def not_(term: Term) -> Term:
    if not isinstance(term, Node):
        return not term
    return term.args[0] if term.op == "not" else Node("not", (term,), "Bool")


def ite(condition: Term, then: Term, otherwise: Term) -> Term:
    if not isinstance(condition, Node):
        return then if condition else otherwise
    if then is otherwise or not isinstance(then, Node) and then == otherwise:
        return then
    if isinstance(then, Node) and then.op == "ite" and then.args[0] is condition:
        then = then.args[1]
    if isinstance(then, bool):
        return or_(condition, otherwise) if then else and_(not_(condition), otherwise)
    if isinstance(otherwise, bool):
        return or_(not_(condition), then) if otherwise else and_(condition, then)
    return Node("ite", (condition, then, otherwise), sort_of(then))


def implies(premise: Term, conclusion: Term) -> Term:
    """What a guard such as `x is present and ...` states outright needs no solver."""
    if conclusion is True or (isinstance(conclusion, Node) and conclusion in conjuncts(premise)):
        return True
    return or_(not_(premise), conclusion)


def conjuncts(term: Term) -> list[Term]:
    found = [term]
    for each in found:
        found += each.args if isinstance(each, Node) and each.op == "and" else ()
    return found


def total(terms: Iterable[Term]) -> Term:
    result: Term = 0
    for term in terms:
        result = add(result, term)
    return result


def differ(left: Iterable[Term], right: Iterable[Term]) -> Term:
    return or_(*(not_(eq(a, b)) for a, b in zip(left, right, strict=True)))


def first_of(cases: Sequence[tuple[Term, Term]], default: Term) -> Term:
    """The value of the first case whose condition holds."""
    for condition, value in reversed(cases):
        default = ite(condition, value, default)
    return default


def exists_not(variables: Sequence[Variable], body: Term) -> Term:
    """Some values of `variables` make `body` false."""
    return not_(Node("forall", (body, *variables), "Bool") if variables and isinstance(body, Node) else body)


_BUILDERS: dict[str, Callable[..., Term]] = {
    "and": and_, "or": or_, "not": not_, "ite": ite, "=": eq, "<": lt, "<=": le,
    "+": add, "-": sub, "*": mul, "div": div,
    "times": lambda left, right: Node("times", (left, right), "Int"),
    "forall": lambda body, *bound: Node("forall", (body, *bound), "Bool") if isinstance(body, Node) else body,
}  # fmt: skip


def nodes(terms: Iterable[Term], known: Container[Term] = ()) -> dict[Node, int]:
    """Every node under `terms` that is not in `known`, operands first, with the number of its uses."""
    uses: dict[Node, int] = {}
    pending = list(terms)
    while pending:
        term = pending.pop()
        if isinstance(term, Node) and term not in known:
            if term in uses:
                uses[term] += 1
            else:
                uses[term] = 1
                pending += term.args
    return {node: uses[node] for node in sorted(uses, key=operator.attrgetter("serial"))}


def variables(terms: Iterable[Term]) -> list[Variable]:
    return list({node.name: node for node in nodes(terms) if isinstance(node, Variable)}.values())


class Substitution:
    """Replaces variables, and folds what that settles. It does each node once, however many terms hold it.

    `review` sees each node that changes, with what it would become, and may give an equal term instead.
    """

    def __init__(self, replace: Callable[[Variable], Term], review: Callable[[Node, Term], Term] | None = None) -> None:
        self._replace, self._review = replace, review
        self._done: dict[Term, Term] = {}

    def __call__(self, terms: Sequence[Term]) -> list[Term]:
        return [self._of(term, 0) if isinstance(term, Node) else term for term in terms]

    def _of(self, node: Node, depth: int) -> Term:
        done = self._done
        if node not in done:
            # A long list makes a deep term, which is done from the bottom up to spare Python's stack.
            for inner in nodes(node.args, done) if depth > _DEEPEST else ():
                self._of(inner, 0)
            done[node] = self._replace(node) if isinstance(node, Variable) else self._rebuilt(node, depth + 1)
        return done[node]

    def _rebuilt(self, node: Node, depth: int) -> Term:
        """An operand that cannot matter is not visited."""
        op, absorbing = node.op, _ABSORBING.get(node.op)
        args: list[Term] = []
        for arg in node.args:
            new = self._of(arg, depth) if isinstance(arg, Node) else arg
            if new is absorbing:
                return new
            if op == "ite" and not args and isinstance(new, bool):
                branch = node.args[1 if new else 2]
                return self._of(branch, depth) if isinstance(branch, Node) else branch
            args.append(new)
        if tuple(args) == node.args:
            return node
        return self._review(node, _BUILDERS[op](*args)) if self._review else _BUILDERS[op](*args)


def substitute(terms: Sequence[Term], replace: Callable[[Variable], Term]) -> list[Term]:
    return Substitution(replace)(terms)


def replaced(terms: Sequence[Term], values: Mapping[str, Term]) -> list[Term]:
    return substitute(terms, lambda variable: values.get(variable.name, variable))


def blurred(term: Term) -> Term:
    """`term`, knowing of each product of two unknowns only that equal factors give equal products.

    If that is unsatisfiable, so is `term`, and Z3 finds out much sooner.
    """
    changed: dict[Term, Term] = {}
    for node in nodes([term]):
        op = "times" if node.op == "*" and all(isinstance(arg, Node) for arg in node.args) else node.op
        if op != node.op or not changed.keys().isdisjoint(node.args):
            changed[node] = Node(op, tuple(changed.get(arg, arg) for arg in node.args), node.sort)
    return changed.get(term, term)
