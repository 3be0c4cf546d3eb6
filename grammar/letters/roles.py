"""Finds where a sentence gives a record or a figure a role that only some terms can fill."""

from collections.abc import Iterator
from typing import NamedTuple

from grammar.facts import Type
from grammar.letters.naming import Mention, Usage
from grammar.letters.subjects import said_of, subject_of
from grammar.letters.words import COPULAS, KINDS, is_per_case, kind_of
from grammar.prose.phrases import NO_WORD, Group, Word, any_has, first

_OF_TIME = ("before", "after", "later", "earlier", "prior", "past")
_IN_SUM = ("total", "totaling", "totalling", "altogether", "overall")


class Role(NamedTuple):
    """The word must be the value of one of these terms."""

    word: Word
    terms: list[int]


def figure_roles(sentence: Group, usage: Usage) -> Iterator[Role]:
    for word in filter(kind_of, sentence):
        alike = [term for term, type in enumerate(usage.types) if type == kind_of(word)]
        terms = said_of(subject_of(word), alike, usage)
        if word.has("money") and is_per_case(word):
            terms = [term for term in terms if term not in usage.totals]
        elif word.has("money") and _is_a_sum(word):
            terms = [term for term in terms if term in usage.totals or usage.is_called(term, "total")]
        if word.has("money", "count") and is_a_margin(word):
            terms = [term for term in terms if usage.is_called(term, "difference")]
        if word.has("money") and (claim := _claim_summed_by(word)):
            terms = [term for term in terms if usage.is_called(term, claim)]
        if terms != alike:
            yield Role(word, terms)


def _is_a_sum(amount: Word) -> bool:
    """`A total of 32.58` and `32.58 in all`."""
    after = [word.text for word in amount.after()]
    lead = next((word for word in amount.before() if not word.has("small")), NO_WORD)
    trailing = after[1:2] if after[:1] == ["in"] else after[:1]
    return after == ["in", "all"] or any(text in _IN_SUM for text in [lead.text, *trailing])


def _claim_summed_by(amount: Word) -> str:
    """`Deduction` in `the deduction comes to 9.00`, where no part of it is singled out."""
    subject, *verb = [word for word in amount.before()[::-1] if not word.has("small", "you", "id")] or [NO_WORD]
    sums = len(verb) == 1 and verb[0].has("sums") and amount.step(-1).text == "to"
    return subject.text if sums and subject.has("theirs") else ""


def is_a_margin(figure: Word) -> bool:
    """`12.12 a case above list` and `876 more cases`, but not `0.47 over 600 cases`."""
    word = next((word for word in figure.after() if not word.has("unit") and word.text not in ("per", "a")), NO_WORD)
    compares = word.has("above", "below") and not word.has("small") and word.text not in _OF_TIME
    overshoots = word.text == "too" and word.step(1).text in ("much", "many", "little", "high", "low")
    return (compares or overshoots) and not word.mark and not word.step(1).has("count")


def record_roles(named: list[Mention], usage: Usage, used: set[Word]) -> Iterator[Role]:
    """`PC-1 governs`, `fixed by PC-1` and `the governing record is PC-1`."""
    verbs = [mention for mention in named if usage.types[mention.term] is Type.TEXT]
    for mention in verbs:
        verb = mention.words[0]
        record, passive = _doer(verb), verb.step(1).text == "by"
        # A record that sets a figure is checked with that figure.
        if record.has("id") and record.text != "order" and (passive or not any_has(verb.after(), *KINDS)):
            used.update([verb] if passive else [])
            yield Role(record, [other.term for other in verbs if other.words == mention.words])


def _doer(verb: Word) -> Word:
    if verb.step(1).text == "by":
        return first(verb.after()[:4], "id")
    if verb.text.endswith("ing"):
        return next((word.step(1) for word in verb.after() if word.text in COPULAS), NO_WORD)
    relative = verb.step(-1).text in ("which", "that")
    return verb.step(-2 if relative else -1)
