"""Decides retailers' deductions and checks denial letters, with proofs.

The functions here use CTT-2025 and the defaults. Make a `Checker` for another policy or other settings.
"""

from ctt.checker import CaseOrPath, Checker
from ctt.decision import Decision
from ctt.explanation import Explanation
from grammar.diagnostic import CttError
from grammar.facts import Case

__all__ = ["Case", "Checker", "CttError", "Decision", "Explanation", "decide", "explain"]


def decide(case: CaseOrPath) -> Decision:
    """The decision on one case, with its draft letter if one is due."""
    return Checker().decide(case)


def explain(case: CaseOrPath, why_not: str | None = None) -> Explanation:
    """The rules and facts that force the decision on one case."""
    return Checker().explain(case, why_not)
