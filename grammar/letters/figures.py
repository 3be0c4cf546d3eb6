"""Works out which of a policy's values each date, amount and count in a letter may stand for."""

from collections.abc import Sequence
from typing import NamedTuple

from grammar.facts import Type
from grammar.letters.naming import COPULAS, UNNAMED, Mention, distance, kind_of, negation_of
from grammar.letters.sayings import Saying
from grammar.prose.phrases import Group, Word


class Usage(NamedTuple):
    """What a policy calls its values, and the other words that it uses."""

    names: Sequence[Sequence[str]]
    types: Sequence[Type]
    vocabulary: frozenset[str]
    topics: frozenset[str]
    """The words of the letter's own clause."""
    sayings: Sequence[Saying]
    totals: Sequence[int]
    """The terms that are whole amounts, which a figure `per case` cannot be."""


class Figure(NamedTuple):
    """A date, amount or count, and the terms that it may stand for, likeliest first."""

    word: Word
    terms: list[tuple[float, int]]
    denied: bool


def mark_periods(sentence: Group) -> None:
    for word in sentence.find("count"):
        labelled = word.mark == ":" and word.clause.has("day") and not word.clause.has("unit")
        if (
            word.step(1).has("day")
            or word.step(2).has("day")
            and word.step(1).has("trade")
            or word.step(-1).has("day")
            or labelled
        ):
            word.retag(["days"], ["count"])
        elif word.has("spelled") and word.value < 3 and not word.precedes(1, "unit"):
            word.retag(["small"], ["count"])
    for word in sentence.find("count"):
        if not sentence.has("unit") and (
            sentence.has("days") or word.passage.has("days") and not word.passage.has("unit")
        ):
            word.retag(["days"], ["count"])


def read_figure(word: Word, named: list[Mention], usage: Usage, used: set[Word]) -> Figure:
    costs = {term: UNNAMED for term, type in enumerate(usage.types) if type == kind_of(word)}
    best: dict[int, Mention] = {}
    for mention in named:
        if mention.term in costs and (cost := distance(word, mention)) < costs[mention.term]:
            costs[mention.term], best[mention.term] = cost, mention
    if word.step(1).text in ("per", "a", "each", "apiece") and (
        word.step(2).has("unit") or word.step(1).text in ("each", "apiece")
    ):
        costs |= dict.fromkeys(costs.keys() & {*usage.totals}, UNNAMED)
    for term in costs if word.has("date") else ():
        # The dates of a period are its start and its end, whatever else is said of them.
        if _edge(word) in usage.names[term]:
            costs[term] = -1.0
    ranked = sorted((cost, term) for term, cost in costs.items())
    winner = best.get(ranked[0][1]) if ranked else None
    negation = negation_of(word) or winner and negation_of(winner.words[-1])
    if winner and winner.name.negated and (own := negation_of(winner.words[-1])):
        used.add(own)
        return Figure(word, ranked, False)
    if negation and negation.at < word.at and all(w.has("small") for w in word.before() if w.at > negation.at):
        if negation.step(-1).text in COPULAS and not negation.mark:
            return Figure(word, ranked, False)
        # `23.94, not the 20.84 paid` sets two figures apart, and denies neither.
        used.add(negation)
        return Figure(word, ranked, False)
    direct = bool(
        negation
        and winner
        and negation.at < winner.words[0].at < word.at
        and winner.words[0].step(-1).has("not")
        and not winner.words[0].has("accept")
        and ranked[0][0] < 1.5
    )
    used.update([negation] if direct and negation else [])
    return Figure(word, ranked, direct)


def _edge(day: Word) -> str:
    if day.step(1).has("to") and day.step(2).has("date") or day.step(1).has("date") and day.step(1).mark in ("-", "~"):
        return "(from)"
    return (
        "(to)"
        if day.step(-1).has("to") and day.step(-2).has("date") or day.step(-1).has("date") and day.mark in ("-", "~")
        else ""
    )


def set_apart(figures: list[Figure]) -> list[Figure]:
    """In `15 short, not 54`, the second figure is some other value than the one that the first is called."""
    for at, figure in enumerate(figures):
        word = figure.word
        earlier = [other for other in figures[:at] if kind_of(other.word) == kind_of(word) and other.terms]
        if earlier and word.step(-1).has("not") and word.step(-1).mark and len(word.after()) < 3:
            named = earlier[-1].terms[0][1]
            figures[at] = Figure(word, [(UNNAMED, term) for _, term in figure.terms if term != named], False)
    return figures
