"""Settles, from its neighbours, the sense of a word that has more than one."""

from grammar.letters.words import COPULAS
from grammar.prose.phrases import NO_WORD, Group, Word, meant

_THE_TERMS = ("terms", "clause", "agreement", "policy")


def settle_senses(sentence: Group) -> None:
    _mark_periods(sentence)
    for word in sentence:
        if _owns_the_terms(word):
            word.retag(["filler"], ["we"])
        elif word.has("binds") and _is_done_by_the_terms(word):
            word.retag(["rule"], ["request", "event"])
        elif word.has("future") and word.text.startswith("set") and word.step(-1).text not in COPULAS:
            word.retag(["trade"], ["future"])
        elif _follows_a_review(word):
            word.text = "upon"
            word.retag(["small"], ["above"])


def _follows_a_review(word: Word) -> bool:
    """`After` in `after checking the file`, which compares no dates."""
    return word.text == "after" and word.precedes(2, "scrutiny")


def _owns_the_terms(word: Word) -> bool:
    """`Our` in `our trade terms`, which does not make us the doer of what follows."""
    return word.text == "our" and any(other.text in _THE_TERMS for other in word.after()[:3])


def _is_done_by_the_terms(verb: Word) -> bool:
    """`The clause pays ...` and `the price is tied to ...` say what the rule is."""
    subject = next(iter(meant(verb.before())), NO_WORD)
    passive = verb.step(-1).text in ("is", "are") and verb.step(1).text in ("to", "on") and verb.sentence.has("clause")
    return passive or (subject.text in _THE_TERMS and not verb.text.endswith("ing"))


def _mark_periods(sentence: Group) -> None:
    """Tells a count of days from a count of cases, and both from `one` or `two` as a mere word."""
    for word in sentence.find("count"):
        if _is_beside_days(word):
            word.retag(["days"], ["count"])
        elif word.has("spelled") and word.value < 3 and not word.precedes(1, "unit"):
            word.retag(["small"], ["count"])
    for word in sentence.find("count"):
        letter_counts_days = word.passage.has("days") and not word.passage.has("unit")
        if not sentence.has("unit") and (sentence.has("days") or letter_counts_days):
            word.retag(["days"], ["count"])


def _is_beside_days(count: Word) -> bool:
    labelled = count.mark == ":" and count.clause.has("day") and not count.clause.has("unit")
    qualified = count.step(1).has("trade") and count.step(2).has("day")
    return labelled or qualified or count.step(1).has("day") or count.step(-1).has("day")
