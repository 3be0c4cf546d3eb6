"""Checks what one sentence of a letter states against the values that the file settles."""

from collections.abc import Iterator
from datetime import date

from ctt.letters.figures import check_figure
from ctt.letters.terms import Fault, Terms, false_statement
from grammar.display import spelled
from grammar.facts import Type
from grammar.letters.comparisons import Comparison, Interval
from grammar.letters.conclusions import Conclusion, Extent
from grammar.letters.conditions import Condition
from grammar.letters.figures import Figure
from grammar.letters.labels import Label
from grammar.letters.naming import Mention
from grammar.letters.roles import Role
from grammar.letters.statements import Statement
from grammar.letters.words import any_says
from grammar.prose.phrases import Word, any_has
from grammar.rules.syntax import DENY_FULL, DENY_PARTIAL
from solver.prove.prover import UNKNOWN

_BEFORE_A_PREDICATE = ("is", "was", "are", "were", "not", "no", "fell", "falls", "came")


def check(statement: Statement, figures: list[Figure], terms: Terms) -> Iterator[Fault]:
    """Yields nothing if the sentence is proved. `figures` are all those in the letter."""
    if statement.unread:
        yield None
    for figure in statement.figures:
        yield from check_figure(figure, figures, terms, understood=not statement.unread)
    for comparison in statement.comparisons:
        yield from _check_comparison(comparison, statement, terms)
    for condition in statement.conditions:
        yield from _check_condition(condition, statement, terms)
    for mention in statement.wrong_actors:
        yield _wrong_actor(mention, statement, terms)
    for misquote in statement.misquotes:
        yield false_statement(misquote.words, "the clause does not say this")
    if not all(_has_its_figure(label, statement, terms) for label in statement.labels):
        yield None
    if not all(_fills(role, terms) for role in statement.roles):
        yield None
    if not all(_ends_on_a_named_date(interval, terms) for interval in statement.intervals):
        yield None
    for conclusion in statement.conclusions:
        yield from _check_conclusion(conclusion, statement, terms)


def _check_comparison(comparison: Comparison, statement: Statement, terms: Terms) -> Iterator[Fault]:
    word, left, right = comparison.word, terms.value_of(comparison.left), terms.value_of(comparison.right)
    if not all(isinstance(side, int | date) for side in (left, right)):
        yield None
        return
    holds = (left > right) - (left < right) == comparison.sign
    if holds != comparison.denied:
        return
    counts = word.clause.has("count", "days") and not word.clause.has("money")
    shown = [spelled(side, Type.COUNT if counts else Type.MONEY) for side in (left, right)]
    asserted = word.text.startswith("exceed") or word.step(-1).text in _BEFORE_A_PREDICATE
    certain = asserted and _is_plain(statement)
    yield false_statement([word], f"this compares {shown[0]} with {shown[1]} the wrong way") if certain else None


def _check_condition(condition: Condition, statement: Statement, terms: Terms) -> Iterator[Fault]:
    values = [terms.values[term] for term in condition.terms]
    if condition.holds not in values:
        certain = bool(values) and UNKNOWN not in values and _is_plain(statement) and _is_direct(condition)
        yield false_statement(condition.words, "the file shows the opposite") if certain else None


def _wrong_actor(mention: Mention, statement: Statement, terms: Terms) -> Fault:
    verb = mention.words[0]
    of_that_act = any(word.value == terms.values[mention.term] for word in verb.clause)
    certain = of_that_act and _is_plain(statement)
    return false_statement([verb.step(-1), verb], "it was the other party who did this") if certain else None


def _fills(role: Role, terms: Terms) -> bool:
    return terms.value_of(role.word) in [terms.values[term] for term in role.terms]


def _has_its_figure(label: Label, statement: Statement, terms: Terms) -> bool:
    stated = [figure.word.value for figure in statement.figures]
    return any(terms.values[term] in stated for term in label.terms)


def _ends_on_a_named_date(interval: Interval, terms: Terms) -> bool:
    starts = [value for value in map(terms.value_of, interval.origins) if isinstance(value, date)]
    ends = [value for value in terms.values if isinstance(value, date)]
    return any((end - start).days == interval.days for start in starts for end in ends)


def _check_conclusion(conclusion: Conclusion, statement: Statement, terms: Terms) -> Iterator[Fault]:
    word, grants, extent, figure = conclusion
    decision = terms.ruling.row.decision if terms.ruling.row else None
    if decision != DENY_PARTIAL:
        if grants:
            certain = decision == DENY_FULL and _is_plain(statement) and conclusion.is_outright
            yield false_statement([word], "none of the deduction is accepted") if certain else None
    elif extent is Extent.ALL:
        yield false_statement([word], f"only part of the deduction is {'accepted' if grants else 'denied'}")
    elif extent is not Extent.PART or (figure and not _is_on_that_side(figure, grants, terms)):
        yield None


def _is_on_that_side(figure: Word, granted: bool, terms: Terms) -> bool:
    """A figure granted must be the value of a term called `accept`, and a figure refused that of another term."""
    named = [term for term, value in enumerate(terms.values) if value == figure.value]
    return any(terms.usage.is_called(term, "accept") == granted for term in named)


def _is_plain(statement: Statement) -> bool:
    """A sentence simple enough that a mismatch is the writer's, and not the reader's."""
    words = statement.words
    hedged = words.has("only", "count") or words.says("if", "which", "whether", "would", "could", "those")
    involved = len(words) >= 16 or len(words.find("not")) > 1
    says_much = len(statement.conditions) + len(statement.comparisons) > 1
    return not (statement.unread or hedged or involved or says_much or any(map(_reports_their_claim, words)))


def _reports_their_claim(word: Word) -> bool:
    subject = word.step(-1)
    is_theirs = subject.has("you", "theirs", "name") or subject.text in ("deduction", "backup")
    return word.has("alleges") and is_theirs and subject.text != "your"


def _is_direct(condition: Condition) -> bool:
    """No negation, modal or demand in the sentence could belong to another word than the condition's."""
    key = condition.words[-1]
    if key.sentence.says("must", "should") or key.clause.has("demand", "wholly"):
        return False
    if condition.holds:
        return not key.sentence.has("not")
    between = key.before("not")
    return not any_has(between, "accept", "deny", "request") and not any_says(between, "of")
