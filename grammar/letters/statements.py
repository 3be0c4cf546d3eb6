"""Reads all that one sentence of a letter states.

Each reader adds the words that it accounts for to `used`. Whatever none of them takes is a leftover.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grammar.facts import Type
from grammar.letters.comparisons import Comparison, Interval, comparisons, intervals
from grammar.letters.conclusions import Conclusion, conclusions
from grammar.letters.conditions import Condition, conditions
from grammar.letters.figures import Figure, figures
from grammar.letters.labels import Label, labels, wrong_actors
from grammar.letters.leftovers import leftovers
from grammar.letters.naming import Mention, Usage, mentions
from grammar.letters.restatements import Restatement, restatements, vouched_for
from grammar.letters.roles import Role, figure_roles, record_roles
from grammar.letters.senses import settle_senses
from grammar.letters.words import KINDS, negation_of
from grammar.prose.phrases import Group, Word


class Statement(NamedTuple):
    words: Group
    unread: Sequence[Word]
    """The words that nothing accounts for."""
    figures: Sequence[Figure] = ()
    comparisons: Sequence[Comparison] = ()
    intervals: Sequence[Interval] = ()
    conditions: Sequence[Condition] = ()
    conclusions: Sequence[Conclusion] = ()
    labels: Sequence[Label] = ()
    roles: Sequence[Role] = ()
    wrong_actors: Sequence[Mention] = ()
    misquotes: Sequence[Restatement] = ()
    requests: bool = False


def read_statement(sentence: Group, usage: Usage) -> Statement:
    settle_senses(sentence)
    mentioned = list(mentions(sentence, usage))
    values = [mention for mention in mentioned if usage.types[mention.term] in KINDS]
    truths = [mention for mention in mentioned if usage.types[mention.term] is Type.TRUTH]
    rules = list(restatements(sentence, usage.sayings))
    restated = {word for rule in rules for word in rule.words}

    used: set[Word] = set()
    stated = figures(sentence, values, usage, used)
    compared = list(comparisons(sentence, values, usage, restated, used))
    found = list(conditions(truths, usage, restated, used))
    concluded = list(conclusions(sentence, restated, used))
    roles = [*figure_roles(sentence, usage), *record_roles(mentioned, usage, used)]
    used |= restated
    operands = {side for comparison in compared for side in (comparison.left, comparison.right)}
    labelled = list(labels(sentence, values, usage, operands, used))
    used.update(vouched_for(sentence, usage.sayings, used))

    unsure = [rule.words[0] for rule in rules if rule.true is None]
    return Statement(
        sentence,
        unread=[*unsure, *leftovers(sentence, usage, used, set(_names_of(stated, values)))],
        figures=stated,
        comparisons=compared,
        intervals=list(intervals(sentence, values, usage)),
        conditions=found,
        conclusions=concluded,
        labels=labelled,
        roles=roles,
        wrong_actors=list(wrong_actors(values)),
        misquotes=[rule for rule in rules if rule.true is False],
        requests=any(_requests(word) and not negation_of(word) for word in sentence),
    )


def _requests(word: Word) -> bool:
    return word.has("request") or (word.text in ("send", "send us") and word.precedes(3, "money"))


def _names_of(stated: list[Figure], values: list[Mention]) -> Iterator[Word]:
    """The words that name either of the two terms likeliest for a figure."""
    likely = {term for figure in stated for _, term in figure.terms[:2]}
    return (word for mention in values if mention.term in likely for word in mention.words)
