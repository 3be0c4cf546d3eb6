"""The values that a letter may state of one case, and the finding for a statement that they contradict."""

from collections.abc import Iterator, Sequence
from typing import Any

from ctt.results.verdict import Finding
from grammar.facts import Open, Type
from grammar.letters.comparisons import Operand
from grammar.letters.naming import is_amount, is_saying, usage_of
from grammar.prose.phrases import Word
from solver.explain.glossary import Meant, glossary
from solver.prove.judge import Judge
from solver.prove.ruling import Ruling

FALSE = "FALSE-STATEMENT"
Fault = Finding | None
"""None stands for a part of a sentence that can be neither confirmed nor contradicted."""


class Terms:
    """The terms for a letter under `clause`. A statement refers to each by its place in `meant`."""

    def __init__(self, ruling: Ruling, clause: str) -> None:
        self.ruling = ruling
        self.meant = [meant for meant in glossary(ruling.judge, clause) if not is_saying(meant.term)]
        self.meant += _records(ruling.judge, clause)
        self.values = [meant.value for meant in self.meant]
        self.usage = usage_of(ruling.judge.model.rules, clause, tuple((m.term, m.type) for m in self.meant))

    def value_of(self, operand: Operand) -> Any:
        """A date without its year is whichever of the case's dates it can be."""
        if not isinstance(operand, Word):
            return self.values[operand]
        if isinstance(operand.value, Open) and "year" in operand.value.why:
            return next((value for value in self.values if value in operand.value.choices), operand.value)
        return operand.value

    def is_amount(self, term: int) -> bool:
        """It is the amount requested."""
        value = self.meant[term].term.value
        return is_amount(value) and value.args[0].value == "outcome"


def _records(judge: Judge, clause: str) -> Iterator[Meant]:
    """The terms that stand for a record, each with that record's id."""
    model = judge.model
    in_scope = (term for term in model.rules.terms if term.clause in ("", clause))
    terms = [term for term in in_scope if not isinstance(model.logic.sorts[term.value], Type)]
    if terms:
        ids = judge.values(model.bundle(("records", clause), lambda: (model.shown(term.value)[0] for term in terms)))
        yield from (Meant(term, Type.TEXT, id) for term, id in zip(terms, ids, strict=True))


def false_statement(words: Sequence[Word], why: str) -> Finding:
    return Finding(FALSE, why, "say what the records show, or leave it out", words[0].start, words[-1].end)
