"""Prints terms as SMT-LIB. Text becomes a number, so no word of a user's reaches the solver."""

from collections.abc import Iterable

from solver.encode.terms import Node, Term, Variable, nodes

UNNAMED = "\0"
_LONGEST_INLINE = 200


class Printer:
    """Prints each declaration and shared term once, into `commands`."""

    def __init__(self) -> None:
        self.commands: list[str] = []
        self.fresh: list[Variable] = []
        """Variables declared since the caller last emptied this."""
        self.codes: dict[str, int] = {}
        self._last_code = 0
        self._declared: set[str] = set()
        self._printed: dict[Node, str] = {}

    def print(self, terms: Iterable[Term]) -> list[str]:
        terms = list(terms)
        for node, uses in nodes(terms, self._printed).items():
            sort = "Bool" if node.sort == "Bool" else "Int"
            if isinstance(node, Variable):
                text = node.name
                if text not in self._declared:
                    self._declared.add(text)
                    self.fresh.append(node)
                    self.commands.append(f"(declare-const {text} {sort})")
            elif node.op == "forall":
                text = self._forall(node)
            else:
                if node.op == "times" and node.op not in self._declared:
                    self._declared.add(node.op)
                    self.commands.append("(declare-fun times (Int Int) Int)")
                text = f"({node.op} {' '.join([self._text(arg) for arg in node.args])})"
                if uses > 1 or node.name or len(text) > _LONGEST_INLINE:
                    name = f"{node.name or 't'}!{len(self._printed)}"
                    self.commands.append(f"(define-fun {name} () {sort} {text})")
                    text = name
            self._printed[node] = text
        return [self._text(term) for term in terms]

    def unnamed(self, code: int) -> str:
        """A text for a number that the solver made up."""
        self.codes[f"{UNNAMED}{code}"] = code
        return f"{UNNAMED}{code}"

    def _text(self, term: Term) -> str:
        if isinstance(term, Node):
            return self._printed[term]
        if isinstance(term, bool):
            return "true" if term else "false"
        if isinstance(term, str):
            while term not in self.codes:
                self._last_code += 1
                if f"{UNNAMED}{self._last_code}" not in self.codes:
                    self.codes[term] = self._last_code
            term = self.codes[term]
        return str(term) if term >= 0 else f"(- {-term})"

    def _forall(self, node: Node) -> str:
        """Spells the body out again: a definition made outside the quantifier would not see its variables."""
        body, *bound = node.args
        names: dict[Term, str] = {}
        lets = []
        for inner in nodes([body]):
            if not isinstance(inner, Variable):
                args = " ".join(names.get(arg) or self._text(arg) for arg in inner.args)
                names[inner] = f"q!{len(names)}"
                lets.append(f"(let (({names[inner]} ({inner.op} {args}))) ")
        binders = " ".join(f"({v.name} {'Bool' if v.sort == 'Bool' else 'Int'})" for v in bound if isinstance(v, Node))
        return f"(forall ({binders}) {''.join(lets)}{names.get(body) or self._text(body)}{')' * len(lets)})"
