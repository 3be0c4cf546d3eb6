"""The names that `import ctt` gives."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ctt.auditing.checking import Audited
from ctt.checker import CaseOrPath, Checker
from ctt.letters.claimed import Draft
from ctt.results.decision import Decision
from ctt.results.explanation import Explanation
from ctt.results.verdict import Verdict
from grammar.diagnostic import CttError
from grammar.facts import Case

__all__ = ["Audited", "Case", "Checker", "CttError", "Decision", "Explanation", "Verdict"]
__all__ += ["audit", "decide", "explain", "verify"]


def decide(case: CaseOrPath) -> Decision:
    """The decision on one case, with its draft letter if one is due."""
    return Checker().decide(case)


def explain(case: CaseOrPath, why_not: str | None = None) -> Explanation:
    """The rules and facts that force the decision on one case."""
    return Checker().explain(case, why_not)


def verify(case: CaseOrPath, letter: Draft) -> Verdict:
    """Checks a draft: its text, the `Path` of its file, or an answer with the fields of a decision."""
    return Checker().verify(case, letter)


def audit(paths: Iterable[str | Path] | Path, register: str | Path | None = None) -> Iterator[Audited]:
    """A verdict on each row of a register of past decisions, or with none, what each case comes to."""
    return Checker().audit(paths, register)
