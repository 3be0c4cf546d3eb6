"""Finds the words that say what a figure is, and who did what."""

from collections.abc import Iterator
from typing import NamedTuple

from grammar.facts import Type
from grammar.letters.comparisons import Operand
from grammar.letters.courtesy import is_courtesy
from grammar.letters.naming import Mention, Usage
from grammar.letters.words import KINDS, any_says, stem
from grammar.prose.phrases import Group, Word, any_has, first

_BOUNDS = frozenset("than over under above below beyond least most about around before after".split())
_IDLE_AFTER_A_COUNT = "unit small not filler we you citing product partly reporting rule above".split()
_DETERMINERS = ("the", "a", "an", "your", "our", "its")


class Label(NamedTuple):
    """A word that could make a true figure false. The sentence must give the value of a term that the word names."""

    word: Word
    terms: list[int]


def labels(
    sentence: Group, named: list[Mention], usage: Usage, compared: set[Operand], used: set[Word]
) -> Iterator[Label]:
    for word in sentence:
        counted = _says_what_is_counted(word)
        bounds = word.text in _BOUNDS and not word.mark and word.step(1).has(*KINDS) and word.step(1) not in compared
        dates_a_decision = word.has("accept", "deny") and word.step(1).text == "on" and word.step(2).has("date")
        happens = word not in used and _needs_a_figure(word, usage)
        if counted or bounds or dates_a_decision or happens or word.has("doubt"):
            hints_count = not (counted and is_event(word))
            terms = [m.term for m in named if word in m.words and (hints_count or not m.name.weak)]
            yield Label(word, [term for term in terms if usage.types[term] is Type.DATE or not _is_dated(word)])


def is_event(word: Word) -> bool:
    """It says that something happened, which `the invoiced price` and `we found that` do not."""
    idle = ("name", "count", "citing", "filler", "small", "pleasure", "rule", "delivered")
    if not (word.has("event") or (word.text.endswith("ed") and not word.has(*idle))):
        return False
    attributive = word.step(-1).text in _DETERMINERS and word.step(1).has("trade", "unit", "day")
    return not attributive and not (word.text == "found" and word.sentence.has("we")) and not _acknowledges(word)


def _acknowledges(verb: Word) -> bool:
    """`We received your deduction`, with no date put to it."""
    of_their_claim = verb.step(1).text == "your" and verb.step(2).has("theirs")
    return verb.text == "received" and verb.follows(1, "we") and of_their_claim and not verb.clause.has("date")


def _needs_a_figure(word: Word, usage: Usage) -> bool:
    """An event of the letter's own clause needs none, unless a date or a count is put to it."""
    if not is_event(word) or is_courtesy(word.clause) or word.step(-1).text == "still":
        return False
    following = word.after()[:6]
    dated = any_has(following, "date") and not any_says(following[:1], "from", "between")
    return dated or word.clause.has("count") or stem(word.text) not in usage.topics


def _says_what_is_counted(word: Word) -> bool:
    """`13 short`, `13 over`, `13 cases delivered`."""
    before = word.step(-1)
    if word.text == "delivered" and before.has("unit") and word.step(-2).has("count"):
        return True
    if not before.has("count") or word.mark:
        return False
    return word.text == "over" or not (word.has(*_IDLE_AFTER_A_COUNT) or word.step(1).has("unit"))


def _is_dated(word: Word) -> bool:
    return word.step(1).has("date") or (word.step(1).text == "on" and word.step(2).has("date"))


def wrong_actors(named: list[Mention]) -> Iterator[Mention]:
    """Each verb of a figure whose subject is `we` where the rule file says `you`, or the reverse."""
    for mention in named:
        verb, actor = mention.words[0], mention.name.actor
        is_another_act = _acknowledges(verb) or any(_is_received_from_them(verb, other) for other in named)
        if actor and verb.clause.has(*KINDS) and _subject(verb) not in ("", actor) and not is_another_act:
            yield mention


def _is_received_from_them(verb: Word, mention: Mention) -> bool:
    """`We received your report` is no form of `you received`."""
    return verb.text in ("receive", "received") and mention.words[0] is verb and len(mention.words) > 1


def _subject(verb: Word) -> str:
    subject = first(verb.before()[:3], "we", "you", "trade", "request")
    passive = any_says(verb.before()[:2], "to", "was", "were", "are", "been", "be")
    return subject.text if subject.text in ("we", "you") and not passive else ""
