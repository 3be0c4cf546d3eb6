"""Refuses a rule file whose letters would say what no letter may."""

from grammar.diagnostic import CttError
from grammar.letters.conduct import misconduct
from grammar.prose.phrases import Passage, Setting
from grammar.rules.syntax import DENIALS, Expr, Rules

NEEDED = {"reference": "deduction.reference", **{name: f"outcome.{name}" for name in ("amount", "clause", "evidence")}}


def check_sentences(rules: Rules) -> None:
    reasons = [sentence for row in rules.rows if row.decision in DENIALS for sentence in row.saying]
    for sentence in (*rules.letter, *reasons):
        # A value could be anything, so the sentence must be proper with a mere word in its place.
        text = "".join("it" if isinstance(part, Expr) else part for part in sentence.parts)
        valued = "".join("1.00" if isinstance(part, Expr) else part for part in sentence.parts)
        plainly, with_values = (
            [misconduct(s) for s in Passage(t, Setting(), "letters").sentences] for t in (text, valued)
        )
        strict = plainly if sentence in rules.letter else []
        if found := next(filter(None, [*with_values, *strict]), None):
            raise CttError(
                f"this sentence {found[1]}", sentence.span, "a draft asks for repayment and does nothing else"
            )
    shown = {
        part.value
        for sentence in rules.letter
        for part in sentence.parts
        if isinstance(part, Expr) and not sentence.optional
    }
    for field, name in NEEDED.items() if rules.letter else ():
        if field not in shown:
            raise CttError(
                f"the letter never gives `{name}`",
                rules.letter[0].span,
                f"put {{{name}}} in a sentence that is not optional",
            )
