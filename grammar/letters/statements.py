"""Reads what one sentence of a letter states: its figures, comparisons, findings and conclusions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grammar.facts import Type
from grammar.letters.conduct import is_courtesy
from grammar.letters.naming import UNNAMED, Mention, distance, kind_of, mentions, negation_of, stem
from grammar.prose.lexicon import lexicon
from grammar.prose.phrases import Group, Word, any_has, first, meant

_WEIGHTY = (
    *("unknown", "not", "reverse", "driver", "oral", "withdraw", "hedge", "condition", "short", "complete", "later"),
    *(
        "refuse",
        "back",
        "fraction",
        "foreign",
        "month",
        "ordinal",
        "period",
        "unsigned",
        "fine",
        "other",
        "found",
        "except",
    ),
)


class Usage(NamedTuple):
    """What a policy calls its values, and the other words that it uses."""

    names: Sequence[Sequence[str]]
    types: Sequence[Type]
    vocabulary: frozenset[str]
    totals: Sequence[int] = ()
    """The terms that are whole amounts, which a figure `per case` cannot be."""


class Figure(NamedTuple):
    """A date, amount or count, and the terms that it may stand for, likeliest first."""

    word: Word
    terms: list[tuple[float, int]]
    denied: bool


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


@dataclass
class Statement:
    """One sentence. `unread` are the words that nothing accounts for."""

    words: Group
    figures: list[Figure] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    accepts: list[Word] = field(default_factory=list)
    """Words that grant some of the deduction."""
    denies_all: list[Word] = field(default_factory=list)
    wrong_actor: list[Word] = field(default_factory=list)
    requests: bool = False
    unread: list[Word] = field(default_factory=list)


def read_statement(sentence: Group, usage: Usage) -> Statement:
    _mark_periods(sentence)
    found = list(mentions(sentence, usage.names, [3 if type is Type.TRUTH else 0 for type in usage.types]))
    named = [mention for mention in found if usage.types[mention.term] is not Type.TRUTH]
    restated = _restated(sentence)
    statement = Statement(sentence)
    used: set[Word] = set()
    statement.figures = [_figure(word, named, usage, used) for word in sentence if kind_of(word)]
    statement.comparisons = list(_comparisons(sentence, named, usage, restated, used))
    statement.findings = list(_findings([m for m in found if m not in named], restated, used))
    statement.wrong_actor = [
        m.words[0]
        for m in named
        if _actor(m.words[0]) not in ("", m.name.actor)
        and m.name.actor
        and m.words[0].clause.has("money", "date", "count")
    ]
    _conclusions(statement, restated, used)
    statement.requests = any(not negation_of(word) for word in sentence.find("request"))
    for clause in {id(word.clause): word.clause for word in sentence}.values():
        if not is_courtesy(clause):
            strange = [word for word in clause if word not in used and not _is_known(word, usage, word in restated)]
            statement.unread += [] if len(strange) == 1 and _is_neutral(strange[0]) else strange
            anchored = (
                clause.has("id", "clause", "product", "money", "date", "count", "days", "request")
                or used.intersection(clause)
                or clause[0] in restated
            )
            if not anchored and len(meant(clause)) > 4 and not clause.has("name") and sum(map(_is_loose, clause)) > 3:
                statement.unread.append(clause[0])
    if _may_be_an_act(sentence):
        statement.unread.append(sentence[0])
    if not (
        used
        or statement.figures
        or statement.requests
        or restated
        or sentence.has("id", "clause")
        or _is_salutation(sentence)
    ):
        statement.unread.append(sentence[0])
    return statement


def _may_be_an_act(sentence: Group) -> bool:
    """A sentence that states no fact of the case, and speaks of what is to come or of credit, is never passed."""
    foretells = (
        sentence.has("future", "next", "until")
        or sentence.says("when", "once", "again")
        and not sentence.says("deducted", "signing", "signed")
    )
    risky = foretells and sentence.has("stop", "payout", "supply", "take") or sentence.says("credit", "credits")
    return risky and not sentence.has("id", "money", "date", "clause", "count", "days")


def _is_salutation(sentence: Group) -> bool:
    return sentence[0].text in ("dear", "hello", "hi") and len(sentence) < 8


def _is_neutral(word: Word) -> bool:
    """An everyday word that cannot turn a statement round. One to a clause is tolerated."""
    return word.has("unknown") and lexicon("records").split(word.text)[0].tags.isdisjoint(_WEIGHTY)


def _is_loose(word: Word) -> bool:
    return not word.has("small", "we", "you", "pleasure")


def _is_known(word: Word, usage: Usage, restated: bool) -> bool:
    if word.has("not", "above", "below") and not word.has("small"):
        idle = (
            word.clause.has("until", "again")
            or word.step(1).text in ("deduction", "allowance", "adjustment", "reduction")
            and word.clause.says("due", "applies", "owed", "arises")
            or word.step(1).text == "the"
            and word is meant(word.clause)[:2][-1]
            or not meant(word.after())
            if word.has("not")
            else word.text in ("later", "excess")
            or word.precedes(2, "money")
            and word.clause.says("by")
            or word.text in ("after", "before")
            and word.clause.has("days", "date", "id")
        )
        return restated or idle
    if word.has("future") and not word.has("small", "trade"):
        return False
    if word.text in ("will", "shall") and not restated:
        return word.follows(1, "you") or word.clause.has("pleasure")
    if word.has("figure", "time", "warning") and not word.has("trade"):
        return False
    harmless = (
        "small",
        "trade",
        "we",
        "you",
        "name",
        "id",
        "clause",
        "product",
        "money",
        "date",
        "count",
        "days",
        "unit",
        "day",
    )
    return word.has(
        *harmless, "request", "accept", "deny", "rule", "pleasure", "invitation", "partly", "wholly", "delivered"
    ) or all(stem(part) in usage.vocabulary for part in word.text.split())


def _mark_periods(sentence: Group) -> None:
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


def _figure(word: Word, named: list[Mention], usage: Usage, used: set[Word]) -> Figure:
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
    if (
        negation
        and not any_has(
            [other for other in word.before() if other.at > negation.at], "trade", "request", "accept", "above", "below"
        )
        and negation.at < word.at
    ):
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


def _restated(sentence: Group) -> set[Word]:
    """The words that say what the terms are, as opposed to what happened."""
    words: set[Word] = set()
    generic = False
    for clause in {id(word.clause): word.clause for word in sentence}.values():
        labelled = next((word for word in clause if word.mark == ":"), None)
        subject = labelled or next(
            (word for word in clause if not word.has("joint", "clause") and word.text != "under"), clause[0]
        )
        modal = clause.says(
            "must", "had to", "has to", "have to", "only if", "to the extent", "so far as"
        ) and not clause.has("deny", "request")
        cited = (
            any(
                word.precedes(2, "rule") or word.follows(1, "rule") and word.step(-1).text == "by"
                for word in clause.find("clause")
            )
            or clause.says("terms")
            and clause.has("rule")
        )
        carried = (
            generic
            and clause[0].has("joint")
            and not clause.has("we", "you", "id", "date", "money")
            and clause[0].text not in ("but", "so", "whereas")
        )
        indefinite = (
            subject.has("generic")
            or subject.text in ("cases", "allowances", "deductions", "shortages", "invoices", "claims")
        ) and not clause.has("id", "date", "money", "count")
        indefinite = indefinite or subject.text in ("only", "any") and subject.segment.has("accept", "rule")
        abstract = (
            sentence[0].text in ("under", "per", "by", "according to", "pursuant to")
            and sentence[:3]
            and any_has(sentence[:3], "clause")
            and not sentence.says("this", "these", "was", "were")
            and not clause.has("we", "you", "id", "date", "money", "count")
        )
        generic = bool(modal or cited or carried or abstract or indefinite and sentence.has("clause", "rule", "accept"))
        words.update(clause if generic else ())
    return words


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
            used.update([word] if by_so_much else [])
            continue
        sides = [_operand(words, named, usage) for words in (word.before(), word.after())]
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
        if key in restated and not mention.name.weak:
            continue
        used.update(filter(None, [*mention.words, negation]))
        yield Finding(mention.words, [m.term for m in found if m.words == mention.words], not negation)


def _conclusions(statement: Statement, restated: set[Word], used: set[Word]) -> None:
    for word in statement.words.find("accept", "deny"):
        if word in restated or word in used:
            continue
        negation = negation_of(word)
        refuses = word.has("deny") != bool(negation)
        used.update(filter(None, [word, negation]))
        if refuses and word.clause.has("wholly") and not word.clause.has("partly", "request") and not negation:
            statement.denies_all.append(word)
        elif not refuses and _grants(word):
            statement.accepts.append(word)


def _grants(word: Word) -> bool:
    """`We accept the deduction`, but not `accepted as delivered` or `days allowed`."""
    clause = word.clause
    if (
        clause.has("delivered", "days", "day")
        or word.text.startswith(("support", "bear", "stand", "agree", "allowed"))
        and not clause.says("deduction", "claim")
    ):
        return False
    return word.follows(3, "we") or any(other.text in ("deduction", "claim") for other in word.before()[:4])


def _actor(verb: Word) -> str:
    subject = first(verb.before()[:3], "we", "you", "trade", "request")
    passive = any(word.text in ("to", "was", "were", "are", "been", "be") for word in verb.before()[:2])
    return subject.text if subject.text in ("we", "you") and not passive else ""
