"""Finds where a letter restates a clause, and whether the rule file vouches for that way of putting it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from grammar.letters.naming import KINDS, clauses_of, stem
from grammar.prose.phrases import Group, Passage, Setting, Word, any_has, meant

FIGURE = "#"
"""Stands for any figure. Figures are checked apart, so one may also stand where a saying has none."""
_OBLIGATIONS = ("must", "had to", "has to", "have to", "only if", "to the extent", "so far as")
_PLURAL_SUBJECTS = ("cases", "allowances", "deductions", "shortages", "invoices", "claims")
_SUBJECTS_OF_A_CASE = ("goods", "cases", "load", "shipment", "deduction", "claim", "damage", "shortage", "receiver")
_CITING_OPENERS = ("under", "per", "by", "according to", "pursuant to")
_PARTICULARS = ("id", "date", "money")
_LOGIC = (
    *"all every again twice other another further between during until till".split(),
    *("instead of", "rather than", "as well"),
)
"""The small words that change what a rule says."""
_BRACKETED = re.compile(r"\(([^)]*)\)")


class Saying(NamedTuple):
    """A way to put a clause, as in `"(list) price order/po date"`."""

    steps: tuple[frozenset[str], ...]
    """The words that must come in this order, each with its alternatives."""
    optional: frozenset[str]
    true: bool

    def fits(self, gist: Sequence[str]) -> bool:
        taken = 0
        for word in gist:
            if taken < len(self.steps) and word in self.steps[taken]:
                taken += 1
            elif word not in self.optional:
                return False
        return taken == len(self.steps)


def saying_of(text: str, true: bool) -> Saying:
    """Words in brackets may stand anywhere or be left out. A slash parts alternatives."""
    steps = tuple(frozenset(map(stem, step.split("/"))) for step in _BRACKETED.sub("", text).split())
    optional = " ".join(_BRACKETED.findall(text)).split()
    return Saying(steps, frozenset([FIGURE, *map(stem, optional)]), true)


def sayings_in(wording: str) -> Iterator[Saying]:
    """Each sentence of a clause is a true way to put it."""
    for sentence in Passage(wording, Setting(), "letters").sentences:
        yield Saying(tuple(frozenset([word]) for word in gist_of(sentence)), frozenset([FIGURE]), True)


def gist_of(words: Sequence[Word]) -> list[str]:
    """The stems that carry the sense. Every negation is `not`, and every verb that only says a rule holds is gone."""
    return [part for word in words for part in _sense(word)]


def _sense(word: Word) -> tuple[str, ...]:
    if word.has("not", "deny", "forbid") or word.text == "unless":
        return ("not",)
    if word.has("we"):
        return () if word.precedes(1, "accept", "deny", "rule") else ("we",)
    if word.has("delivered"):
        return (stem("as_delivered"),)
    if word.text == "all" and word.step(1).has("count"):
        return ()
    if word.text in _LOGIC or (word.text in ("your", "any") and word.step(1).text in ("rate", "price", "figure")):
        return _stems(word.text)
    if word.has("small", "rule", "accept", "attest", "filler", "you", "name", "product", "clause", "id", "unit", "day"):
        return ()
    return (FIGURE,) if word.has(*KINDS) else _stems(word.text)


@lru_cache(maxsize=4096)
def _stems(text: str) -> tuple[str, ...]:
    return tuple(stem(part) for part in text.split() if part not in ("as", "of", "in", "the"))


def lays_down_a_rule(run: list[Word]) -> bool:
    """It says what counts. `TT-3.1 applies to cases outside the window` only says what the clause is about."""
    if any(word.text in ("was", "were") for word in run):
        return False
    modal = any(word.text in ("must", "can", "can be", "may") for word in run)
    prevails = any(stem(word.text) in ("appl", "govern") and word.step(1).text in ("", "the") for word in run)
    return modal or prevails or any_has(run, "accept", "decides", "not")


def restatements(sentence: Group) -> list[list[Word]]:
    """Each run of words that says what the terms are, as opposed to what happened."""
    marked: list[tuple[bool, Group]] = []
    general = False
    for clause in clauses_of(sentence):
        concludes = clause[0].text == "so" and not clause.has("clause")
        general = not concludes and (_is_general(clause, sentence) or (general and _goes_on(clause)))
        marked.append((general, clause))
    runs = groupby(marked, key=lambda pair: pair[0])
    return [[word for _, clause in run for word in clause] for general, run in runs if general]


def _is_general(clause: Group, sentence: Group) -> bool:
    obliges = clause.says(*_OBLIGATIONS) and not clause.has("deny", "request")
    indefinite = _has_indefinite_subject(clause) and sentence.has("clause", "rule", "accept")
    return obliges or indefinite or _cites_the_terms(clause) or _follows_a_citation(clause, sentence)


def _cites_the_terms(clause: Group) -> bool:
    """`TT-4.1 requires ...`, but not `beyond the days allowed by TT-5.1`, which tells what happened."""
    if clause.says("terms") and clause.has("rule") and not clause.has("days"):
        return True
    for citation in clause.find("clause"):
        passive = citation.step(-1).text == "by" and citation.follows(1, "rule")
        if passive and citation.step(-3).text in ("is", "are", "be", "not"):
            return True
        measures = any(word.has("days", "above") for word in citation.before())
        if citation.precedes(2, "rule") and not measures:
            return True
    return False


def _follows_a_citation(clause: Group, sentence: Group) -> bool:
    """`Under TT-2.1, the price follows the order date`."""
    opens = sentence[0].text in _CITING_OPENERS and any_has(sentence[:3], "clause")
    particular = sentence.says("this", "these", "was", "were") or clause.has("we", "you", "count", *_PARTICULARS)
    definite = any(word.text in _SUBJECTS_OF_A_CASE and word.step(-1).text == "the" for word in meant(clause)[:2])
    return opens and not particular and not definite


def _has_indefinite_subject(clause: Group) -> bool:
    labelled = (word for word in clause if word.mark == ":")
    leading = (word for word in clause if not word.has("joint", "clause") and word.text != "under")
    subject = next(labelled, None) or next(leading, clause[0])
    if subject.text in ("only", "any") and subject.segment.has("accept", "rule"):
        return not any_has(meant(subject.after())[:1], "partly")
    indefinite = subject.has("generic") or subject.text in _PLURAL_SUBJECTS
    return indefinite and not clause.has("count", *_PARTICULARS)


def _goes_on(clause: Group) -> bool:
    """The clause carries on the restatement before it."""
    if clause.has("clause") and len(clause) < 4:
        return True
    opener = clause[0]
    if opener.text in ("if", "unless", "when"):
        return True
    joined = (opener.has("joint") and opener.text not in ("but", "so", "whereas")) or opener.text in ("be", "not")
    return joined and not clause.has("we", "you", *_PARTICULARS)
