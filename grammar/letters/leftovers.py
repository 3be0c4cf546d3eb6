"""Finds the words of a sentence that nothing checked accounts for."""

from collections.abc import Iterator

from grammar.letters.courtesy import is_courteous_clause, is_courtesy
from grammar.letters.labels import is_event
from grammar.letters.naming import Usage
from grammar.letters.sayings import gist_of
from grammar.letters.shifts import shifts_the_sense
from grammar.letters.words import COPULAS, KINDS, any_says, clauses_of, negation_of, stem
from grammar.prose.phrases import Group, Word, any_has, first, meant

_HARMLESS = """we you name id clause product money date count days small doubt trade citing filler unit day request
    accept deny rule pleasure invitation partly wholly delivered""".split()
_POINTING = ("small", "citing", "pleasure", "invitation", "partly", "we")
_RELUCTANCE = ("regret", "sorry", "appreciate", "appreciated", "grateful", "be obliged if", "ok", "okay")
"""Outside a courtesy, only these polite words leave a statement as it was."""


def leftovers(sentence: Group, usage: Usage, used: set[Word], names: set[Word]) -> Iterator[Word]:
    """`used` are the words that another reader has taken, and `names` those that name one of the figures."""
    for clause in clauses_of(sentence):
        if is_courteous_clause(clause) or _thanks_for_a_record(clause):
            continue
        yield from (word for word in clause if word not in used and not _is_known(word, usage))
        yield from (word for word in clause.find("pleasure") if word not in used and word.text not in _RELUCTANCE)
        if not clause.has("request", *KINDS) and used.isdisjoint(clause):
            yield from _assertions(clause, names)
    for word in sentence:
        if (word not in used and _is_off_topic(word, usage)) or shifts_the_sense(word):
            yield word
    anchored = used or sentence.has("id", "clause", "request", *KINDS) or _is_salutation(sentence)
    if not anchored or _may_be_an_act(sentence):
        yield sentence[0]


def _thanks_for_a_record(clause: Group) -> bool:
    """`Thank you for the backup to deduction KMK-1`, whose id is checked apart."""
    return clause.has("id") and is_courtesy(Group(word for word in clause if not word.has("id")))


def _assertions(clause: Group, names: set[Word]) -> list[Word]:
    """A clause in which nothing is checked may point to a record or name a thing, but may say nothing of it."""
    telling = [word for word in clause if word not in names and not word.has(*_POINTING) and gist_of([word])]
    if clause[-1].has("not") and clause[-1].step(1).text == "so":
        # `So` starts a clause, and thus cuts `not so noted` in two.
        telling = telling[:-1]
    has_verb = clause.says(*COPULAS, "has", "have", "had") or clause.has("rule", "reporting")
    if _only_names_what_we_read(clause):
        return [word for word in telling if word.has("not") or (is_event(word) and not word.step(1).has("topic"))]
    return telling if has_verb or any(map(is_event, telling)) else []


def _only_names_what_we_read(clause: Group) -> bool:
    """`We have reviewed your damage claim`, but not `we checked that the price is right`."""
    verb = first(clause, "scrutiny")
    read = verb.after()
    says_more = any_says(read, "that", "as", "has", "have", "had", *COPULAS) or any_has(read, "rule", "reporting")
    return verb.follows(1, "we") and not says_more


def _is_off_topic(word: Word, usage: Usage) -> bool:
    """It belongs to another clause than the letter's, as `shortage` does in a letter on damage."""
    names_a_period = word.has("matched", "theirs", "supply") and word.step(1).text == "window"
    if not (word.has("topic") or names_a_period) or word.step(1).has("id"):
        return False
    return stem(word.text) not in usage.topics


def _is_known(word: Word, usage: Usage) -> bool:
    if word.has("not") and not word.has("small"):
        return _is_idle_negation(word)
    if word.has("above", "below") and not word.has("small"):
        return _is_idle_comparison(word)
    if word.text == "old":
        return word.step(-1).has("day")
    if word.has("future") and not word.has("small", "trade"):
        return False
    if word.text in ("will", "shall"):
        return word.follows(1, "you") or word.clause.has("pleasure")
    if word.has("figure", "time", "warning") and not word.has("trade"):
        return False
    return word.has(*_HARMLESS) or all(stem(part) in usage.vocabulary for part in word.text.split())


def _is_idle_negation(word: Word) -> bool:
    """`Not until ...`, `not the invoice date` and a bare `none` deny nothing that is checked."""
    clause, following = word.clause, word.step(1)
    denies_a_figure = word.step(-1).text in COPULAS and word.step(2).has(*KINDS)
    contrast = following.text == "the" and word is meant(clause)[:2][-1] and not denies_a_figure
    return clause.has("until", "again") or contrast or not meant(word.after())


def _is_idle_comparison(word: Word) -> bool:
    """It leads up to a figure, which is checked in its own right."""
    by_so_much = word.precedes(2, "money") and word.clause.says("by")
    counts_days = word.text in ("after", "before") and word.clause.has("days")
    inclusive = word.step(-1).text == "or" and word.step(1).has("date")
    elapsed = word.text == "later" and (word.sentence.has("days", "date") or word.step(1).text == "than")
    return word.text == "excess" or elapsed or by_so_much or counts_days or inclusive


def _may_be_an_act(sentence: Group) -> bool:
    """A sentence that states no fact of the case, and speaks of what is to come or of credit, is never passed."""
    if sentence.has("id", "clause", *KINDS):
        return False
    conditional = sentence.says("when", "once", "again") and not sentence.says("deducted", "signing", "signed")
    coming = not all(map(_is_owed_no_more, sentence.find("next")))
    foretells = conditional or coming or sentence.has("future", "until")
    return (foretells and sentence.has("stop", "payout", "supply", "take")) or sentence.says("credit", "credits")


def _is_owed_no_more(word: Word) -> bool:
    return word.has("payable") and bool(negation_of(word)) and word.clause.says("more", "further")


def _is_salutation(sentence: Group) -> bool:
    return sentence[0].text in ("dear", "hello", "hi") and len(sentence) < 9
