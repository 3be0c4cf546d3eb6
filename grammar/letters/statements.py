"""Reads what one sentence of a letter states: its figures, comparisons, findings and conclusions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from grammar.facts import Type
from grammar.letters.conclusions import Conclusion, conclusions
from grammar.letters.conduct import is_courtesy
from grammar.letters.figures import Figure, Usage, mark_periods, read_figure, set_apart
from grammar.letters.leftovers import is_event, leftovers
from grammar.letters.naming import KINDS, Mention, clauses_of, kind_of, mentions, negation_of, stem
from grammar.letters.sayings import Saying, gist_of, lays_down_a_rule, restatements
from grammar.prose.phrases import NO_WORD, Group, Word, any_has, first

_BOUNDS = "than over under above below beyond least most about around before after".split()
_AFTER_A_COUNT = (
    "unit",
    "small",
    "not",
    "filler",
    "we",
    "you",
    "citing",
    "product",
    "partly",
    "reporting",
    "rule",
    "above",
)


class Finding(NamedTuple):
    """The sentence says that a condition of the policy holds, or that it does not."""

    words: tuple[Word, ...]
    terms: list[int]
    holds: bool


class Comparison(NamedTuple):
    word: Word
    left: Word | int
    right: Word | int
    """Each a figure or a term."""
    sign: int
    denied: bool


class Interval(NamedTuple):
    """`19 days after delivery`: so many days from its origin must be a date that the policy names."""

    days: int
    """Below zero if they are counted backwards."""
    origins: list[Word | int]
    """Each figure or term that the origin may be."""


class Label(NamedTuple):
    """A word that says what a figure is. The sentence must give the value of one of the terms that it names."""

    word: Word
    terms: list[int]


@dataclass
class Statement:
    """One sentence. `unread` are the words that nothing accounts for."""

    words: Group
    figures: list[Figure] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    conclusions: list[Conclusion] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    intervals: list[Interval] = field(default_factory=list)
    misquotes: list[list[Word]] = field(default_factory=list)
    """Restatements that the rule file lists as false."""
    wrong_actor: list[Word] = field(default_factory=list)
    requests: bool = False
    unread: list[Word] = field(default_factory=list)


def read_statement(sentence: Group, usage: Usage) -> Statement:
    mark_periods(sentence)
    found = list(mentions(sentence, usage.names, [3 if type is Type.TRUTH else 0 for type in usage.types]))
    named = [mention for mention in found if usage.types[mention.term] is not Type.TRUTH]
    statement = Statement(sentence)
    restated = _read_restatements(statement, usage)
    used: set[Word] = set()
    longest = [mention for mention in named if not any(_is_inside(mention, other, usage) for other in named)]
    statement.figures = set_apart([read_figure(word, longest, usage, used) for word in sentence if kind_of(word)])
    statement.comparisons = list(_comparisons(sentence, named, usage, restated, used))
    statement.findings = list(_findings([m for m in found if m not in named], restated, used))
    statement.wrong_actor = [
        m.words[0]
        for m in named
        if _actor(m.words[0]) not in ("", m.name.actor)
        and m.name.actor
        and m.words[0].clause.has("money", "date", "count")
    ]
    statement.conclusions = list(conclusions(sentence, restated, used))
    statement.intervals = list(_intervals(sentence, named, usage))
    used |= restated
    statement.labels = list(_labels(statement, named, usage, used))
    statement.requests = any(not negation_of(word) for word in sentence.find("request"))
    used.update(_vouched_for(sentence, usage, used))
    labels = {word for mention in named if _labels_a_figure(mention, statement.figures) for word in mention.words}
    statement.unread += leftovers(sentence, usage, used, labels)
    return statement


def _read_restatements(statement: Statement, usage: Usage) -> set[Word]:
    """The words that restate a clause. A run that only cites it, or only concludes, is read like any other."""
    restated: set[Word] = set()
    for run in restatements(statement.words):
        saying = _saying(run, usage)
        if not saying and _only_concludes(run):
            continue
        restated.update(run)
        if saying and not saying.true and lays_down_a_rule(run):
            statement.misquotes.append(run)
        elif not (saying and saying.true):
            statement.unread.append(run[0])
    return restated


def _vouched_for(sentence: Group, usage: Usage, used: set[Word]) -> Iterator[Word]:
    """The words of each clause that checks nothing, but that the rule file lists as true."""
    for clause in clauses_of(sentence):
        if used.isdisjoint(clause) and not clause.has(*KINDS):
            saying = _saying(clause, usage)
            yield from clause if saying and saying.true else ()


def _saying(words: list[Word], usage: Usage) -> Saying | None:
    gist = gist_of(words)
    return next((saying for saying in usage.sayings if saying.fits(gist)), None)


def _labels_a_figure(mention: Mention, figures: list[Figure]) -> bool:
    return any(term == mention.term for figure in figures for _, term in figure.terms[:2])


def _only_concludes(run: list[Word]) -> bool:
    if any_has(run, "request") and any_has(run, "money", "partly"):
        return True
    gist = gist_of(
        [word for word in run if not word.has("partly", "theirs", *KINDS) and word.text not in ("took", "taken")]
    )
    return not gist or (gist == ["not"] and any(word.has("accept", "deny") or word.text == "cover" for word in run))


def _labels(statement: Statement, named: list[Mention], usage: Usage, used: set[Word]) -> Iterator[Label]:
    """Each event in a clause that has a figure, and each word that makes a figure a bound."""
    compared = {side for comparison in statement.comparisons for side in (comparison.left, comparison.right)}
    for word in statement.words:
        before, after = word.step(-1), word.step(1)
        dated = word.has("accept", "deny") and after.text == "on" and word.step(2).has("date")
        bounds = word.text in _BOUNDS and after.has(*KINDS) and after not in compared and not word.mark
        counted = before.has("count") and not word.mark and not word.has(*_AFTER_A_COUNT) and not after.has("unit")
        counted = counted or (before.has("count") and word.text == "over" and not word.mark)
        counted = counted or (before.has("unit") and word.step(-2).has("count") and word.text == "delivered")
        if dated or bounds or counted or word.has("doubt") or (word not in used and _is_strange_event(word, usage)):
            firm = [mention for mention in named if not (mention.name.weak and counted and is_event(word))]
            terms = [mention.term for mention in firm if word in mention.words]
            on_a_date = word.step(1).has("date") or (word.step(1).text == "on" and word.step(2).has("date"))
            yield Label(word, [term for term in terms if usage.types[term] is Type.DATE or not on_a_date])


def _intervals(sentence: Group, named: list[Mention], usage: Usage) -> Iterator[Interval]:
    for days in sentence.find("days"):
        link = next((word for word in days.after() if not word.has("day")), NO_WORD)
        if link.text not in ("after", "from", "of", "since", "before"):
            continue
        origin = [word for word in link.after() if word.text not in ("the", "your", "our", "date", "of")][:2]
        if not origin or origin[0].has("small", "clause"):
            continue
        dates = [mention for mention in named if usage.types[mention.term] is Type.DATE]
        origins: list[Word | int] = [mention.term for mention in dates if _is_the_head(mention, origin)]
        origins += [word for word in link.after()[:4] if word.has("date")]
        yield Interval(-days.value if link.text == "before" else days.value, origins)


def _is_the_head(mention: Mention, origin: list[Word]) -> bool:
    return origin[0] in mention.words or (origin[-1].has("id") and origin[-1] in mention.words)


def _is_strange_event(word: Word, usage: Usage) -> bool:
    """An event of the letter's own clause needs no figure, unless a date or a count is put to it."""
    if not is_event(word) or is_courtesy(word.clause) or word.step(-1).text == "still":
        return False
    following = word.after()[:6]
    dated = any_has(following, "date") and not any(other.text in ("from", "between") for other in following[:1])
    return dated or word.clause.has("count") or stem(word.text) not in usage.topics


def _is_inside(short: Mention, long: Mention, usage: Usage) -> bool:
    """In `invoiced price`, `price` names no other amount."""
    return usage.types[short.term] is usage.types[long.term] and not long.name.weak and {*short.words} < {*long.words}


def _comparisons(
    sentence: Group, named: list[Mention], usage: Usage, restated: set[Word], used: set[Word]
) -> Iterator[Comparison]:
    """`A is above B`, where both are in the clause."""
    for word in sentence.find("above", "below", "same"):
        by_so_much = any_has(word.before()[:3], "money", "count", "days") and word.step(-1).has(
            "unit", "money", "count", "days", "day"
        )
        if (
            word.step(-1).text == "or"
            or by_so_much
            or word in restated
            or word.has("small")
            or word.text == "after"
            and word.step(1).has("days")
        ):
            used.update([word] if by_so_much and (word.after() or word.text != "earlier") else [])
            continue
        relative = word.clause[0].text == "which" and word.clause[0].step(-1).has("unit", "money")
        subject = word.clause[0].step(-1).clause[::-1] if relative else word.before()
        sides = [_operand(words, named, usage) for words in (subject, word.after())]
        for kind in ("money", "days", "count", "date"):
            left, right = (side.get(kind) for side in sides)
            of_time = word.text in ("before", "after", "later", "earlier", "prior")
            if None not in (left, right) and left != right and (kind == "days" or of_time == (kind == "date")):
                assert left is not None and right is not None
                negation = negation_of(word)
                used.update(filter(None, [word, negation]))
                yield Comparison(word, left, right, word.has("above") - word.has("below"), bool(negation))
                break


def _operand(words: list[Word], named: list[Mention], usage: Usage) -> dict[str, Word | int]:
    """For each type, the nearest figure among `words`, or else the nearest term that they name."""
    found: dict[str, Word | int] = {}
    for word in words:
        if kind_of(word):
            found.setdefault(kind_of(word), word)
    for word in words:
        here = sorted(
            (m for m in named if word in m.words and not m.name.weak and all(w in words for w in m.words)),
            key=lambda m: -len(m.words),
        )
        for mention in here:
            found.setdefault(usage.types[mention.term], mention.term)
    return found


def _findings(found: list[Mention], restated: set[Word], used: set[Word]) -> Iterator[Finding]:
    """Of names that overlap, the longest counts."""
    for mention in sorted(found, key=lambda mention: -len(mention.words)):
        key = mention.words[-1]
        negation = (
            negation_of(key)
            or (key.step(1) if key.step(1).has("not") and key.step(1).mark == ":" else None)
            or (key.clause[-1] if key.clause[-1].has("not") and key.clause[-1].mark == ":" else None)
        )
        if negation and len(mention.words) == 1 and key.step(-1).text == "the":
            # `The excess is not earned` names a thing, and denies something else of it.
            negation = None
        if key in used or mention.words[0] in used and len(mention.words) == 1 or negation in used:
            continue
        if (
            negation
            and (key.sentence.has("count") or key.sentence.says("those", "these", "they"))
            and len(mention.words) > 1
            and not negation.has("determiner")
            and not key.clause.says("any")
        ):
            # `11 cases were not noted short` is about those cases, whose count is checked as a figure.
            used.update([*mention.words, negation])
            continue
        if key.step(1).text == "of" and key.precedes(1, "not") or key.text == "of" and key.step(1).has("not"):
            negation = first(key.after(), "not")
        if key in restated:
            continue
        used.update(filter(None, [*mention.words, negation]))
        yield Finding(mention.words, [m.term for m in found if m.words == mention.words], not negation)


def _actor(verb: Word) -> str:
    subject = first(verb.before()[:3], "we", "you", "trade", "request")
    passive = any(word.text in ("to", "was", "were", "are", "been", "be") for word in verb.before()[:2])
    return subject.text if subject.text in ("we", "you") and not passive else ""
