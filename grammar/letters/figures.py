"""Works out which of a policy's values each date, amount and count in a letter may stand for."""

from typing import NamedTuple

from grammar.letters.naming import TRANSPARENT, Mention, Usage
from grammar.letters.words import COPULAS, is_per_case, kind_of, negation_of
from grammar.prose.phrases import Group, Word, first

UNNAMED, FAR = 20.0, 99.0
"""The distance from a figure to a term that its sentence does not name, and to a value that no term has."""


class Figure(NamedTuple):
    """A date, amount or count."""

    word: Word
    terms: list[tuple[float, int]]
    """The terms that it may stand for, each after its distance, nearest first."""
    denied: bool = False


def figures(sentence: Group, named: list[Mention], usage: Usage, used: set[Word]) -> list[Figure]:
    longest = [mention for mention in named if not any(_is_inside(mention, other, usage) for other in named)]
    found: list[Figure] = []
    for word in filter(kind_of, sentence):
        found.append(_set_apart(_figure(word, longest, usage, used), found))
    return found


def _is_inside(short: Mention, long: Mention, usage: Usage) -> bool:
    """In `invoiced price`, `price` names no other amount."""
    if len(short.words) >= len(long.words) or long.name.weak:
        return False
    return usage.types[short.term] is usage.types[long.term] and {*short.words} <= {*long.words}


def _figure(word: Word, named: list[Mention], usage: Usage, used: set[Word]) -> Figure:
    ranked, nearest = _ranked(word, named, usage)
    # In `the other 34 were not noted`, the negation is part of a second name for the same term.
    negated = [m for m in named if nearest and m.term == nearest.term and m.name.negated]
    used.update(filter(None, (negation_of(mention.words[-1]) for mention in negated)))
    if nearest in negated:
        return Figure(word, ranked)
    negation = negation_of(word) or (negation_of(nearest.words[-1]) if nearest else None)
    if not negation:
        return Figure(word, ranked)
    if _leads_up_to(negation, word):
        # `23.94, not the 20.84 paid` sets two figures apart. `It was not 23.94` leaves its negation unread.
        if negation.mark or negation.step(-1).text not in COPULAS or _gives_way(negation, word, nearest, named):
            used.add(negation)
        return Figure(word, ranked)
    denied = nearest is not None and ranked[0][0] < 1.5 and _denies_the_name(negation, nearest.words[0], word)
    if denied:
        used.add(negation)
    return Figure(word, ranked, denied)


def _leads_up_to(negation: Word, value: Word) -> bool:
    return negation.at < value.at and all(word.has("small") for word in value.before() if word.at > negation.at)


def _gives_way(negation: Word, value: Word, nearest: Mention | None, named: list[Mention]) -> bool:
    """`It was not the 20.84 paid but 23.94`: the figure has its own name, and the subject is something else."""
    if not nearest or nearest.words[0].at < value.at or value.step(-1).text != "the":
        return False
    is_the_subject = any(m.term == nearest.term and not m.name.weak and _is_subject(m, negation) for m in named)
    later = (word for word in value.sentence.find(kind_of(value)) if word.at > value.at)
    return not is_the_subject and any(word.clause[0].text == "but" for word in later)


def _is_subject(mention: Mention, negation: Word) -> bool:
    resumed = negation.step(-2).text in ("that", "it", "this")
    return mention.words[-1].at < negation.at and not resumed


def _denies_the_name(negation: Word, name: Word, value: Word) -> bool:
    """`You did not pay 20.84`."""
    return negation.at < name.at < value.at and name.step(-1).has("not") and not name.has("accept")


def _ranked(word: Word, named: list[Mention], usage: Usage) -> tuple[list[tuple[float, int]], Mention | None]:
    """The terms of the figure's kind by distance, and the mention of the nearest."""
    kind = kind_of(word)
    costs = {term: UNNAMED for term, type in enumerate(usage.types) if type == kind}
    rivals = [other for other in word.sentence.find(kind) if other is not word]
    best: dict[int, Mention] = {}
    for mention in named:
        if mention.term in costs and (cost := _distance(word, mention, rivals)) < costs[mention.term]:
            costs[mention.term], best[mention.term] = cost, mention
    if is_per_case(word):
        costs |= dict.fromkeys(costs.keys() & usage.totals, UNNAMED)
    if kind == "date" and (edge := _edge(word)):
        # The dates of a period are its start and its end, whatever else is said of them.
        costs |= {term: -1.0 for term in costs if edge in usage.names[term]}
    ranked = sorted((cost, term) for term, cost in costs.items())
    return ranked, best.get(ranked[0][1]) if ranked else None


def _edge(day: Word) -> str:
    """The name that a rule file gives to the end of a period at which `day` stands, if it does."""
    if _joins_dates(day.step(1), day.step(2), day.step(1).mark):
        return "(from)"
    return "(to)" if _joins_dates(day.step(-1), day.step(-2), day.mark) else ""


def _joins_dates(neighbour: Word, beyond: Word, mark: str) -> bool:
    return (neighbour.has("to") and beyond.has("date")) or (neighbour.has("date") and mark in ("-", "~"))


def _distance(value: Word, mention: Mention, rivals: list[Word]) -> float:
    """How loosely the name is tied to the figure. Under 3, it is the figure's own label."""
    name, start = mention.name, mention.words[0]
    reach = _reach(value, mention)
    hint = name.weak or (start.has("id") and len(mention.words) == 1) or _has_another_actor(mention)
    cost = reach + 2.5 * hint - 0.4 * (len(name.stems) - 1) - name.negated
    whole = first([value.step(2), value.step(3)], kind_of(value)) if value.step(1).text == "of" else None
    if not (whole and whole.tags):
        return cost + 3 * any(_reach(rival, mention) < reach for rival in rivals)
    # In `11 of the 41 claimed were not noted`, the verb belongs to the part and not to the whole.
    is_the_verb = start.at > whole.at + 2 and start.clause is value.clause and not name.weak
    if is_the_verb and name.negated == bool(negation_of(mention.words[-1])):
        return 1.0
    return cost + 3 * (start.at > whole.at)


def _has_another_actor(mention: Mention) -> bool:
    """`The price applies` is no form of `you applied`."""
    verb = mention.words[0]
    return mention.name.actor == "you" and verb.text.endswith("s") and not verb.clause.has("you", "theirs", "name")


def _reach(value: Word, mention: Mention) -> float:
    """The cost of the words and the breaks between a figure and a name."""
    kind = kind_of(value)
    word = min(mention.words, key=lambda word: abs(word.at - value.at))
    low, high = sorted((word.at, value.at))
    between = value.passage[low + 1 : high]
    cost = sum([0.1 if other.has(*TRANSPARENT) else 4 if other.has(kind) else 0.8 for other in between])
    if word.clause is not value.clause:
        return cost + (2 if word.at < value.at else 3.5) + 3 * (word.segment is not value.segment)
    if word.at < value.at:
        return cost + 1
    # `The 20.84 billed` and `the 10-day window`: a name straight after the figure is its own.
    parted = word.mark.strip("~") or any(w.has("small") and w.text not in ("per", "a", "each") for w in between)
    attached = cost < 0.5 and not parted and not mention.words[-1].step(1).has(kind)
    return cost + (0.4 if attached else 1.8)


def _set_apart(figure: Figure, earlier: list[Figure]) -> Figure:
    """In `15 short, not 54`, the second figure is some other value than the one that the first is called."""
    word = figure.word
    contrasted = word.step(-1).has("not") and word.step(-1).mark and len(word.after()) < 3
    alike = [other for other in earlier if kind_of(other.word) == kind_of(word) and other.terms]
    if not (contrasted and alike):
        return figure
    _, named = alike[-1].terms[0]
    return Figure(word, [(UNNAMED, term) for _, term in figure.terms if term != named])
