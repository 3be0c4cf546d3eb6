"""Finds where a sentence says what the terms are, as opposed to what happened, and whether it has them right."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from grammar.letters.sayings import Saying, fitting, gist_of
from grammar.letters.words import KINDS, any_says, clauses_of, stem
from grammar.prose.phrases import NO_WORD, Group, Word, any_has, first, meant

_OBLIGATIONS = ("must", "had to", "has to", "have to", "only if", "to the extent", "so far as", "need", "needs")
_PLURAL_SUBJECTS = ("cases", "allowances", "deductions", "shortages", "invoices", "claims")
_SUBJECTS_OF_A_CASE = ("goods", "cases", "load", "shipment", "deduction", "claim", "damage", "shortage", "receiver")
_ANY_GOODS = ("shipment", "shipments", "goods", "cases", "loads", "orders", "product")
_PLACINGS = ("between", "within", "inside", "outside", "during", "before", "after")
_CITING_OPENERS = ("under", "per", "by", "according to", "pursuant to")
_PARTICULARS = ("id", "date", "money")


class Restatement(NamedTuple):
    words: list[Word]
    true: bool | None
    """None if the rule file does not settle it."""


def restatements(sentence: Group, sayings: Sequence[Saying]) -> Iterator[Restatement]:
    """A run that only cites the clause, or only concludes from it, is left to be read like any other."""
    for run in _general_runs(sentence):
        saying = fitting(run, sayings)
        if saying and (saying.true or _lays_down_a_rule(run)):
            yield Restatement(run, saying.true)
        elif saying or not _only_concludes(run):
            yield Restatement(run, None)


def vouched_for(sentence: Group, sayings: Sequence[Saying], used: set[Word]) -> list[Word]:
    """The words of each clause in which nothing is checked, but which the rule file lists as true."""
    unchecked = [clause for clause in clauses_of(sentence) if used.isdisjoint(clause) and not clause.has(*KINDS)]
    return [word for clause in unchecked if (saying := fitting(clause, sayings)) and saying.true for word in clause]


def _lays_down_a_rule(run: list[Word]) -> bool:
    """It says what counts. `The clause applies to cases outside the window` only says what it is about."""
    if any_says(run, "was", "were"):
        return False
    prevails = any(stem(word.text) in ("appl", "govern") and word.step(1).text in ("", "the") for word in run)
    return prevails or any_says(run, "must", "can", "can be", "may") or any_has(run, "accept", "decides", "not")


def _only_concludes(run: list[Word]) -> bool:
    """`The clause does not allow the excess`."""
    if any_has(run, "request") and any_has(run, "money", "partly"):
        return True
    gist = gist_of(w for w in run if not w.has("partly", "theirs", *KINDS) and w.text not in ("took", "taken"))
    refuses = gist == ["not"] and (any_has(run, "accept", "deny") or any_says(run, "cover"))
    return (refuses or not gist) and not any(map(_is_any_claim, run))


def _is_any_claim(word: Word) -> bool:
    """`No deduction`, `a claim` and `deductions` speak of them all, unless the clause points to this case."""
    indefinite = word.step(-1).has("generic", "determiner") or word.text.endswith("s")
    return word.has("theirs") and indefinite and not (word.clause.says("this", "here") or word.clause.has("id"))


def _general_runs(sentence: Group) -> list[list[Word]]:
    marked: list[tuple[bool, Group]] = []
    general = False
    for clause in clauses_of(sentence):
        if general and _names_a_source(clause):
            continue
        concludes = clause[0].text == "so" and not clause.has("clause")
        general = not concludes and (_is_general(clause, sentence) or (general and _goes_on(clause)))
        marked.append((general, clause))
    runs = groupby(marked, key=lambda pair: pair[0])
    return [_without_heading([word for _, clause in run for word in clause]) for general, run in runs if general]


def _names_a_source(clause: Group) -> bool:
    """An aside such as `, the dates in PC-1,` does not end the restatement around it."""
    points = all(word.has("small", "citing", "id") or word.text == "dates" for word in clause)
    return points and clause.has("id") and clause[-1].step(1).has("accept", "rule")


def _without_heading(run: list[Word]) -> list[Word]:
    """`Your reference KMK-1:` is no part of what follows it."""
    colon = next((at for at, word in enumerate(run) if word.mark == ":"), 0)
    only_cites = all(word.has("small", "you", "we", "citing", "id") for word in run[:colon])
    return run[colon:] if only_cites and any_has(run[:colon], "id") else run


def _is_general(clause: Group, sentence: Group) -> bool:
    obliges = clause.says(*_OBLIGATIONS) and not clause.has("deny", "request")
    indefinite = sentence.has("clause", "rule", "accept") and _has_indefinite_subject(clause)
    cited = _cites_the_terms(clause) or _follows_a_citation(clause, sentence)
    return obliges or indefinite or cited or _gives_a_scope(clause)


def _gives_a_scope(clause: Group) -> bool:
    """`It applies to shipments between ...` does not say where this shipment fell."""
    verb = first(clause, "payable", "demand")
    covered = next((word for word in verb.after() if word.text not in ("to", "on", "for", "only")), NO_WORD)
    return covered.text in _ANY_GOODS and any_says(covered.after(), *_PLACINGS)


def _cites_the_terms(clause: Group) -> bool:
    """`The clause requires ...`, but not `beyond the days allowed by the clause`, which tells what happened."""
    if clause.has("rule") and clause.says("terms") and not clause.has("days"):
        return True
    for citation in clause.find("clause"):
        agent = citation.step(-1).text == "by" and citation.follows(1, "rule")
        passive = agent and citation.step(-3).text in ("is", "are", "be", "not")
        active = citation.precedes(2, "rule") and not any_has(citation.before(), "days", "above")
        if passive or active:
            return True
    return False


def _follows_a_citation(clause: Group, sentence: Group) -> bool:
    """`Under the clause, the price follows the order date`."""
    if sentence[0].text not in _CITING_OPENERS or not any_has(sentence[:3], "clause"):
        return False
    our_custom = any(word.step(1).has("binds") for word in clause.find("we"))
    of_the_parties = clause.has("you") or (clause.has("we") and not our_custom)
    of_this_case = sentence.says("this", "these", "was", "were") or _turns_to_this_case(clause)
    particular = of_this_case or of_the_parties or clause.has("count", *_PARTICULARS)
    definite = any(word.text in _SUBJECTS_OF_A_CASE and word.step(-1).text == "the" for word in meant(clause)[:2])
    return not particular and not definite


def _has_indefinite_subject(clause: Group) -> bool:
    labelled = (word for word in clause if word.mark == ":")
    leading = (word for word in clause if not word.has("joint", "clause") and word.text != "under")
    subject = next(labelled, None) or next(leading, clause[0])
    if subject.text in ("only", "any") and subject.segment.has("accept", "rule"):
        return not subject.precedes(1, "partly")
    indefinite = subject.has("generic") or subject.text in _PLURAL_SUBJECTS
    records = [word for word in clause.find("id") if not (word.step(-1).text == "by" and word.follows(1, "rule"))]
    return indefinite and not records and not clause.has("count", "date", "money")


def _goes_on(clause: Group) -> bool:
    """The clause carries on the restatement before it."""
    opener = clause[0]
    aside = clause.has("clause") and len(clause) < 4
    ends_a_period = opener.text == "and" and opener.step(-1).has("date") and opener.step(1).has("date")
    resumes = opener.has("accept", "rule") and opener.step(-1).has("id")
    if aside or ends_a_period or resumes or opener.text in ("if", "unless", "when"):
        return True
    joined = (opener.has("joint") and opener.text not in ("but", "so", "whereas")) or opener.text in ("be", "not")
    return joined and not clause.has("we", "you", *_PARTICULARS) and not _turns_to_this_case(clause)


def _turns_to_this_case(clause: Group) -> bool:
    """`And this one took 91 days`, `and 91 had passed`."""
    subject = clause[0].step(1)
    return clause[0].text == "and" and (subject.text in ("this", "these", "here") or subject.has("days"))
