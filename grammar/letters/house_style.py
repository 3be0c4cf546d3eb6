"""Refuses a rule file whose letters would say what no letter may."""

from grammar.diagnostic import CttError
from grammar.letters.conduct import ONLY_ASK, misconduct
from grammar.prose.phrases import Passage, Setting
from grammar.rules.syntax import DENIALS, Expr, Rules, Sentence

NEEDED = {"reference": "deduction.reference", **{name: f"outcome.{name}" for name in ("amount", "clause", "evidence")}}


def check_sentences(rules: Rules) -> None:
    for sentence in rules.letter:
        # A value could be anything, so the sentence must be proper with a mere word in its place.
        _check_conduct(sentence, "1.00")
        _check_conduct(sentence, "it")
    for row in rules.rows:
        for sentence in row.saying if row.decision in DENIALS else ():
            _check_conduct(sentence, "1.00")
    if rules.letter:
        _check_references(rules)


def _check_conduct(sentence: Sentence, value: str) -> None:
    text = "".join(value if isinstance(part, Expr) else part for part in sentence.parts)
    for words in Passage(text, Setting(), "letters").sentences:
        if found := misconduct(words):
            raise CttError(f"this sentence {found.does}", sentence.span, ONLY_ASK)


def _check_references(rules: Rules) -> None:
    parts = [part for sentence in rules.letter if not sentence.optional for part in sentence.parts]
    shown = {"amount" if part.value == "outstanding" else part.value for part in parts if isinstance(part, Expr)}
    for field, name in NEEDED.items():
        if field not in shown:
            help = f"put {{{name}}} in a sentence that is not optional"
            raise CttError(f"the letter never gives `{name}`", rules.letter[0].span, help)
