"""Reads what one sentence of a letter states: its figures, comparisons, findings and conclusions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from grammar.facts import Type
from grammar.letters.conduct import is_courtesy
from grammar.letters.figures import Figure, Usage, mark_periods, read_figure, set_apart
from grammar.letters.naming import Mention, kind_of, mentions, negation_of, stem
from grammar.prose.lexicon import lexicon
from grammar.prose.phrases import Group, Word, any_has, first, meant

_WEIGHTY = """unknown not reverse driver oral withdraw hedge condition short complete later refuse back fraction foreign
    month ordinal period unsigned fine other found except""".split()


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
    mark_periods(sentence)
    found = list(mentions(sentence, usage.names, [3 if type is Type.TRUTH else 0 for type in usage.types]))
    named = [mention for mention in found if usage.types[mention.term] is not Type.TRUTH]
    restated = _restated(sentence)
    statement = Statement(sentence)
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
    statement.unread += filter(_shifts_the_sense, sentence)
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


def _is_inside(short: Mention, long: Mention, usage: Usage) -> bool:
    """In `invoiced price`, `price` names no other amount."""
    return usage.types[short.term] is usage.types[long.term] and not long.name.weak and {*short.words} < {*long.words}


def _shifts_the_sense(word: Word) -> bool:
    """A familiar word that makes a true figure say something else: another sign, unit, event, payer or channel."""
    before, general = word.step(-1), lexicon("records").split(word.text)[:1]
    tags = general[0].tags if general and word.value is None else frozenset()
    counted = before.has("count") or before.has("unit") and word.step(-2).has("count")
    payer = before if before.text not in ("will", "shall", "must", "can") else word.step(-2)
    return bool(
        (word.has("money") and "~" in word.mark)
        or (before.text in ("per", "a") and word.step(-2).has("money") and word.has("unknown"))
        or ("bulk" in tags and word.has("unknown") and word.clause.has("money", "count"))
        or ("other" in tags and counted and not word.has("small"))
        or ("oral" in tags and word.clause.has("date"))
        or (payer.text in ("we", "we'll") and word.text in ("owe", "repay", "refund", "reimburse", "remit"))
        or (word.text == "paid" and before.text != "short" and word.step(2).has("date"))
        or (
            word.text == "short"
            and before.text == "as"
            and word.step(-2).has("accept")
            and not word.clause.has("not", "only")
        )
        or (
            word.text in ("again", "twice")
            and word.clause.says("can", "can be", "may")
            and not word.sentence.has("not")
        )
    )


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
        goes_on = clause[0].has("joint") and clause[0].text not in ("but", "so", "whereas") or clause[0].text == "be"
        aside = clause.has("clause") and len(clause) < 4
        carried = generic and (aside or goes_on and not clause.has("we", "you", "id", "date", "money"))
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
        if key in restated and not mention.name.weak:
            continue
        used.update(filter(None, [*mention.words, negation]))
        yield Finding(mention.words, [m.term for m in found if m.words == mention.words], not negation)


def _conclusions(statement: Statement, restated: set[Word], used: set[Word]) -> None:
    for word in statement.words.find("accept", "deny"):
        if word in restated or word in used:
            continue
        negation = negation_of(word) or next((other for other in word.before() if other.text == "too"), None)
        refuses = word.has("deny") != bool(negation)
        used.update(filter(None, [word, negation]))
        wholly = word.clause.has("wholly") or word.step(1).text == "all"
        if refuses and wholly and not word.clause.has("partly", "request") and not negation:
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
