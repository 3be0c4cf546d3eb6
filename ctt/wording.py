"""Checks each sentence of a letter against the values that the file settles."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import Any

from ctt.terminal import place
from ctt.verdict import Finding
from grammar.display import spelled
from grammar.facts import Amendment, Case, Open, Type
from grammar.letters.conclusions import Conclusion, Extent
from grammar.letters.figures import Figure, Usage
from grammar.letters.naming import FAR, UNNAMED, negation_of, vocabulary
from grammar.letters.sayings import Saying, saying_of, sayings_in
from grammar.letters.statements import Comparison, Interval, Statement
from grammar.prose.phrases import Group, Word
from grammar.rules.syntax import DENY_FULL, DENY_PARTIAL, Rules, Term
from solver.decide import Ruling
from solver.glossary import glossary, sources
from solver.prover import UNKNOWN

FALSE = "FALSE-STATEMENT"
TIGHT, NEAR = 2.5, 12
"""Distances between a name and a figure: its own label, and still in reach."""


@lru_cache(maxsize=64)
def _wording(rules: Rules, clause: str) -> tuple[frozenset[str], frozenset[str], tuple[Saying, ...]]:
    """The words that a letter under `clause` may use, those of the clause itself, and the ways to restate it."""
    terms = [term for term in rules.terms if term.clause in ("", clause)]
    sayings = [saying_of(name, bool(term.value.value)) for term in terms if _is_saying(term) for name in term.names]
    names = [name for term in terms if not _is_saying(term) for name in term.names]
    topics = [name for term in terms if term.clause and not _is_misquote(term) for name in term.names]
    if heading := rules.headings.get(clause):
        sayings += sayings_in(heading.wording)
        names.append(heading.title)
        topics.append(heading.title)
    return vocabulary(names), vocabulary(topics), tuple(sayings)


def _is_misquote(term: Term) -> bool:
    return _is_saying(term) and not term.value.value


def _is_saying(term: Term) -> bool:
    return term.value.op == "truth"


LABEL = 2.0
"""Nearer than this, a name is the figure's own label."""
_ALLEGES = ("say", "says", "said", "claim", "claims", "state", "states")
_COPULAS = ("is", "was", "are", "were", "not", "no", "fell", "falls", "came")


class Facts:
    """What a letter under `clause` may say of one case."""

    def __init__(self, ruling: Ruling, clause: str) -> None:
        self.ruling = ruling
        self.meant = [meant for meant in glossary(ruling.judge, clause) if not _is_saying(meant.term)]
        rules = ruling.judge.model.rules
        totals = [
            at
            for at, meant in enumerate(self.meant)
            if meant.term.value.op == "field" and meant.term.value.value == "amount"
        ]
        self.usage = Usage(
            [m.term.names for m in self.meant], [m.type for m in self.meant], *_wording(rules, clause), totals
        )

    def is_amount(self, term: int) -> bool:
        expr = self.meant[term].term.value
        return expr.op == "field" and expr.value == "amount" and expr.args[0].value == "outcome"

    def check(self, statement: Statement, others: list[Figure]) -> Iterator[Finding | None]:
        """A finding for each part that the file contradicts, and None for each that it cannot confirm."""
        if statement.unread:
            yield None
        for figure in statement.figures:
            yield from self._figure(figure, others)
        for comparison in statement.comparisons:
            yield from self._comparison(comparison, statement)
        for finding in statement.findings:
            values = [self.meant[term].value for term in finding.terms]
            if finding.holds not in values:
                plain = UNKNOWN not in values and _is_plain(statement) and _is_direct(finding.words[-1], finding.holds)
                yield _false(finding.words, "the file shows the opposite") if plain else None
        for word in statement.wrong_actor:
            yield _false([word.step(-1), word], "it was the other party who did this") if _is_plain(statement) else None
        for run in statement.misquotes:
            yield _false(run, "the clause does not say this")
        stated = [figure.word.value for figure in statement.figures]
        for label in statement.labels:
            if not any(self.meant[term].value in stated for term in label.terms):
                yield None
        for interval in statement.intervals:
            if not self._ends_on_a_named_date(interval):
                yield None
        for conclusion in statement.conclusions:
            yield from self._conclusion(conclusion, statement)

    def _ends_on_a_named_date(self, interval: Interval) -> bool:
        origins = [
            origin.value if isinstance(origin, Word) else self.meant[origin].value for origin in interval.origins
        ]
        dates = [meant.value for meant in self.meant if isinstance(meant.value, date)]
        return any((end - start).days == interval.days for start in origins if isinstance(start, date) for end in dates)

    def _conclusion(self, conclusion: Conclusion, statement: Statement) -> Iterator[Finding | None]:
        word, grants, extent, figure = conclusion
        decision = self.ruling.row and self.ruling.row.decision
        if decision != DENY_PARTIAL:
            certain = decision == DENY_FULL and _is_plain(statement) and conclusion.is_outright
            if grants:
                yield _false([word], "none of the deduction is accepted") if certain else None
        elif extent is Extent.ALL:
            yield _false([word], f"only part of the deduction is {'accepted' if grants else 'denied'}")
        elif extent is not Extent.PART or (figure.tags and not self._may_be(figure, grants)):
            yield None

    def _may_be(self, figure: Word, granted: bool) -> bool:
        """The figure is the value of a term that is called accepted, or of one that is not."""
        terms = [meant.term for meant in self.meant if meant.value == figure.value]
        return any(any(name.strip("()") == "accept" for name in term.names) == granted for term in terms)

    def _cost(self, figure: Figure, value: Any) -> float:
        """How loosely `figure` is tied to the nearest term that has `value`."""
        return min((cost for cost, term in figure.terms if self.meant[term].value == value), default=FAR)

    def _figure(self, figure: Figure, others: list[Figure]) -> Iterator[Finding | None]:
        """A figure is right if it is the value of a term named near it, and no other reading fits the words better."""
        value = figure.word.value
        if isinstance(value, Open) and "year" in value.why:
            value = next((meant.value for meant in self.meant if meant.value in value.choices), value)
        if not figure.terms or isinstance(value, Open):
            yield None
            return
        (nearest, term), own = figure.terms[0], self._cost(figure, value)
        # What the two figures would gain by changing places.
        gains = (
            own + self._cost(b, b.word.value) - self._cost(figure, b.word.value) - self._cost(b, value)
            for b in others
            if b.word.value != value
        )
        gain = max(gains, default=-FAR) if own < FAR else -FAR
        # A figure that nothing names must be the one value that the letter has not placed elsewhere.
        rivals = (
            b for b in others if b is not figure and b.terms and self.meant[b.terms[0][1]].type == self.meant[term].type
        )
        alone = not any(b.word.value == value or self._cost(b, b.word.value) >= NEAR for b in rivals)
        if figure.denied:
            yield _false([figure.word], "the file shows the opposite") if own == nearest else None
        elif (
            own < FAR
            and gain < 0.5
            and not self._is_slip(figure, own, others)
            and (own < min(nearest + TIGHT, UNNAMED) or nearest > TIGHT and (own < NEAR or alone))
        ):
            yield from [None] * self._is_misattributed(figure.word, value)
        elif (
            any(self.meant[other].value is UNKNOWN for cost, other in figure.terms if cost < nearest + TIGHT)
            or nearest >= UNNAMED
        ):
            yield None
        elif (
            own == FAR
            and (nearest < TIGHT or not _is_on_file(self.ruling.judge.case, value))
            or gain > 3 * TIGHT
            and own > nearest + 1
            and not negation_of(figure.word)
        ):
            yield self._correction(figure.word, self._intended(figure))
        elif nearest < 1.2 and own >= UNNAMED and _is_brief(figure.word.sentence):
            yield self._correction(figure.word, term)
        else:
            yield None

    def _is_slip(self, figure: Figure, own: float, others: list[Figure]) -> bool:
        """It fits only a more distant name, and the nearest name has no figure of its own."""
        nearest, term = figure.terms[0]
        named, placed = self.meant[term], [b.word for b in others if b.word.value == self.meant[term].value]
        labelled = nearest < LABEL and own > nearest + 1 and all(b.sentence is not figure.word.sentence for b in placed)
        return labelled or named.type is Type.DATE and nearest < own and not placed

    def _is_misattributed(self, word: Word, value: Any) -> bool:
        """The sentence names a record, but the value stands only in another that could govern in its place."""
        named = {other.value for other in word.sentence.find("id")}
        for kinds in (("promotions", "amendments"), ("notices",), ("deliveries",)):
            records = [record for kind in kinds for record in self.ruling.judge.case.of_kind(kind)]
            holders = {record.id for record in records if value in vars(record).values()}
            stated = [record for record in records if record.id in named]
            # An amendment leaves the confirmation's other values in force.
            if holders and stated and named.isdisjoint(holders) and not any(isinstance(r, Amendment) for r in stated):
                return not _is_on_file(self.ruling.judge.case, value, but=kinds)
        return False

    def _intended(self, figure: Figure) -> int:
        """Of the terms about as near, the amount requested is the one that a request means."""
        near = [term for cost, term in figure.terms if cost < figure.terms[0][0] + TIGHT]
        return next((term for term in near if self.is_amount(term) and figure.word.clause.has("request")), near[0])

    def _correction(self, word: Word, term: int) -> Finding:
        meant, is_amount = self.meant[term], self.is_amount(term)
        true = spelled(meant.value, meant.type)
        where = "".join(f" ({place(source)})" for source in sources(self.ruling.judge, meant)[:1] if not is_amount)
        message = f"the {meant.term.names[0]} is {true}{where}, not {word.text}"
        return Finding("WRONG-AMOUNT" if is_amount else FALSE, message, f"write {true}", word.start, word.end)

    def _comparison(self, comparison: Comparison, statement: Statement) -> Iterator[Finding | None]:
        left, right = (side.value if isinstance(side, Word) else self.meant[side].value for side in comparison[1:3])
        if not all(isinstance(side, int | date) for side in (left, right)):
            yield None
        elif ((left > right) - (left < right) == comparison.sign) == comparison.denied:
            type = (
                Type.MONEY
                if comparison.word.clause.has("money") or not comparison.word.clause.has("count", "days")
                else Type.COUNT
            )
            why = f"this compares {spelled(left, type)} with {spelled(right, type)} the wrong way"
            verb = comparison.word.text.startswith("exceed") or comparison.word.step(-1).text in _COPULAS
            yield _false([comparison.word], why) if verb and _is_plain(statement) else None


def _is_plain(statement: Statement) -> bool:
    """A sentence simple enough that a mismatch is the writer's, and not the reader's."""
    words = statement.words
    hedged = (
        words.has("only", "count")
        or words.says("if", "which", "whether", "would", "could", "those")
        or len(words.find("not")) > 1
        or any((word.step(-1).text == "you" or word.step(-1).has("theirs")) and word.text in _ALLEGES for word in words)
    )
    return (
        not (statement.unread or hedged)
        and len(statement.findings) + len(statement.comparisons) < 2
        and len(words) < 16
    )


def _is_direct(key: Word, holds: bool) -> bool:
    """No negation or modal in the sentence could belong to another word than `key`."""
    between = key.before("not")
    return not key.sentence.says("must", "should") and (
        not key.sentence.has("not") if holds else not any(word.has("accept", "deny", "request") for word in between)
    )


def _is_brief(sentence: Group) -> bool:
    return len(sentence.find("money", "date", "count", "days")) == 1 and not sentence.has("not", "partly")


def _is_on_file(case: Case, value: Any, but: tuple[str, ...] = ()) -> bool:
    facts = (fact for kind, _, record in case.records() if kind not in but for fact in dict(record).values())
    return any(value == fact for fact in facts if not isinstance(fact, bool))


def _false(words: Any, why: str) -> Finding:
    return Finding(FALSE, why, "say what the records show, or leave it out", words[0].start, words[-1].end)


def clause_pattern(rules: Rules) -> re.Pattern[str]:
    """Matches the policy's clause ids, and any other id of the same form."""
    forms = {re.sub(r"\d+", r"\\d+", re.escape(clause)).replace(r"\-", "[- ]?") for clause in rules.clauses}
    return re.compile(rf"(?<![\w-])(?:{'|'.join(sorted(forms, key=len, reverse=True))})(?![\w-]|\.\d)", re.I)
