"""The values that a letter may state of one case, and the finding for a statement that they contradict."""

from collections.abc import Sequence
from typing import Any

from ctt.verdict import Finding
from grammar.letters.comparisons import Operand
from grammar.letters.naming import is_saying, is_total, usage_of
from grammar.prose.phrases import Word
from solver.glossary import glossary
from solver.ruling import Ruling

FALSE = "FALSE-STATEMENT"
Fault = Finding | None
"""None stands for a part of a sentence that can be neither confirmed nor contradicted."""


class Terms:
    """The terms for a letter under `clause`. A statement refers to each by its place in `meant`."""

    def __init__(self, ruling: Ruling, clause: str) -> None:
        self.ruling = ruling
        self.meant = [meant for meant in glossary(ruling.judge, clause) if not is_saying(meant.term)]
        self.values = [meant.value for meant in self.meant]
        self.usage = usage_of(ruling.judge.model.rules, clause, tuple((m.term, m.type) for m in self.meant))

    def value_of(self, operand: Operand) -> Any:
        return operand.value if isinstance(operand, Word) else self.values[operand]

    def is_amount(self, term: int) -> bool:
        """It is the amount requested."""
        named = self.meant[term].term
        return is_total(named) and named.value.args[0].value == "outcome"


def false_statement(words: Sequence[Word], why: str) -> Finding:
    return Finding(FALSE, why, "say what the records show, or leave it out", words[0].start, words[-1].end)
