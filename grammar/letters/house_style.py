"""Refuses a rule file whose letters would say what no letter may."""

import re

from grammar.diagnostic import CttError
from grammar.letters.conduct import ONLY_ASK, misconduct
from grammar.prose.phrases import Passage, Setting
from grammar.rules.syntax import ALLOW, DENIALS, Expr, Rules, Sentence

NEEDED = {"reference": "deduction.reference", **{name: f"outcome.{name}" for name in ("amount", "clause", "evidence")}}


def check_sentences(rules: Rules) -> None:
    for sentence in rules.letter:
        # A value could be anything, so the sentence must be proper with a mere word in its place.
        _check_conduct(sentence, "1.00")
        _check_conduct(sentence, "it")
    for row in rules.all_rows:
        for sentence in row.saying if row.decision in (*DENIALS, ALLOW) else ():
            _check_conduct(sentence, "1.00")
    if rules.letter:
        _check_references(rules)
    grounds = (each for row in rules.all_rows if row.decision in (*DENIALS, ALLOW) for each in row.saying)
    for sentence in (*rules.letter, *grounds) if rules.unsayable else ():
        for phrase in rules.unsayable:
            if any(phrase_in(phrase, part) for part in sentence.parts if isinstance(part, str)):
                raise CttError(f"this sentence says `{phrase}`", sentence.span, "reword it, or change `never say`")


def phrase_in(phrase: str, text: str) -> re.Match[str] | None:
    """As whole words, in any letter case."""
    words = r"[\s-]+".join(map(re.escape, phrase.replace("-", " ").split()))
    return re.search(rf"(?<!\w){words}(?!\w)", text, re.I) if words else None


def _check_conduct(sentence: Sentence, value: str) -> None:
    text = "".join(value if isinstance(part, Expr) else part for part in sentence.parts)
    for words in Passage(text, Setting(), "letters").sentences:
        if found := misconduct(words):
            raise CttError(f"this sentence {found.does}", sentence.span, ONLY_ASK)


def _check_references(rules: Rules) -> None:
    parts = [part for sentence in rules.letter if not sentence.optional for part in sentence.parts]
    shown = {"amount" if part.value == "outstanding" else part.value for part in parts if isinstance(part, Expr)}
    needed = NEEDED | {"grounds": "outcome.grounds"} if rules.lines else NEEDED
    # Each line's passage gives its own clause and records.
    shown |= {"clause", "evidence"} if rules.lines else set()
    shown |= (
        {"reference"}
        if rules.tables and "reference" not in rules.tables["deductions"].fields and "case" in shown
        else set()
    )
    for field, name in needed.items():
        if field not in shown:
            help = f"put {{{name}}} in a sentence that is not optional"
            raise CttError(f"the letter never gives `{name}`", rules.letter[0].span, help)
