"""A verdict on a letter or a recorded decision, as users receive it."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ctt.results.decision import Decision
from grammar.facts import SetAside


class Finding(NamedTuple):
    code: str
    message: str
    help: str = ""
    start: int = 0
    end: int = 0
    """The words at fault, as offsets into the verdict's `body`. Both are 0 if it is no one place."""


@dataclass(slots=True)
class Verdict:
    """`expected` is what the file itself comes to."""

    expected: Decision
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """The sentences that were not understood, or that rest on an open fact."""
    body: str = ""
    """The letter's body, and then each line outside it that had to be checked."""
    error: str = ""
    requested: int | None = None
    """What the draft or the register asks the customer to repay, where that could be told."""
    length: int = 0
    """The characters that count against the budget."""
    set_aside: list[SetAside] = field(default_factory=list)

    @property
    def verdict(self) -> Literal["PASS", "FAIL", "UNDECIDED"]:
        if self.findings:
            return "FAIL"
        return "PASS" if self.expected.decision and not self.unchecked and not self.error else "UNDECIDED"

    @property
    def exit_status(self) -> int:
        return 2 if self.error or self.expected.error else {"PASS": 0, "FAIL": 1, "UNDECIDED": 3}[self.verdict]

    def to_json(self) -> dict[str, Any]:
        error = self.error or self.expected.error
        return {
            "case": self.expected.case,
            "verdict": self.verdict,
            "findings": [
                {"code": code, "message": message, "help": help, "quote": self.body[start:end]}
                for code, message, help, start, end in self.findings
            ],
            "unchecked": self.unchecked,
            "set_aside": [note._asdict() for note in self.set_aside],
            "expected": self.expected.to_json(),
        } | ({"error": error} if error else {})
