"""Decides retailers' deductions and checks denial letters, with proofs.

The functions use CTT-2025 and the defaults. Make a `Checker` for another policy or other settings.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Audited", "Case", "Checker", "CttError", "Decision", "Explanation", "Verdict",
    "audit", "decide", "explain", "verify",
]  # fmt: skip

if TYPE_CHECKING:
    from ctt.api import Audited, Case, Checker, CttError, Decision, Explanation, Verdict, audit, decide, explain, verify
else:

    def __getattr__(name: str) -> object:
        """The command line imports this package too, and each command loads only what it uses."""
        if name not in __all__:
            raise AttributeError(f"module 'ctt' has no attribute {name!r}")
        return getattr(import_module("ctt.api"), name)

    def __dir__() -> list[str]:
        return __all__
