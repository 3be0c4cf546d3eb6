"""Finds the words of a sentence that nothing checked accounts for."""

from collections.abc import Iterator

from grammar.letters.conduct import is_courtesy
from grammar.letters.figures import Usage
from grammar.letters.naming import COPULAS, KINDS, clauses_of, stem
from grammar.letters.sayings import gist_of
from grammar.prose.lexicon import lexicon
from grammar.prose.phrases import Group, Word, meant

_PARTICULARS = ("we", "you", "name", "id", "clause", "product", *KINDS)
_HARMLESS = (
    *_PARTICULARS,
    *"small doubt trade citing filler unit day request accept deny rule pleasure invitation".split(),
)
_POINTING = ("citing", "pleasure", "invitation", "partly", "we")
_THEIR_ACTS = ("noted", "reported", "signed", "ordered")
_EXTENTS = ("partly", "wholly", "delivered")


def leftovers(sentence: Group, usage: Usage, used: set[Word], labels: set[Word]) -> Iterator[Word]:
    """`used` are the words that a figure, finding, comparison, conclusion or saying has taken, and `labels` name a figure."""
    for clause in clauses_of(sentence):
        if is_courtesy(clause):
            continue
        yield from (word for word in clause if word not in used and not _is_known(word, usage))
        if not clause.has("request", *KINDS) and used.isdisjoint(clause):
            yield from _assertions(clause, labels)
    yield from (word for word in sentence if word not in used and _is_off_topic(word, usage))
    yield from filter(_shifts_the_sense, sentence)
    anchored = used or sentence.has("id", "clause", "request", *KINDS) or _is_salutation(sentence)
    if not anchored or _may_be_an_act(sentence):
        yield sentence[0]


def _assertions(clause: Group, labels: set[Word]) -> list[Word]:
    """A clause in which nothing is checked may point to a record or name a thing, but may say nothing of it."""
    telling = [word for word in clause if word not in labels and not word.has("small", *_POINTING) and gist_of([word])]
    if clause.has("pleasure"):
        telling = [word for word in telling if not word.has("topic")]
    if clause[-1].has("not") and clause[-1].step(1).text == "so":
        telling = telling[:-1]
    has_verb = (
        clause.says(*COPULAS, "has", "have", "had") or clause.has("rule", "reporting") or any(map(is_event, telling))
    )
    return telling if has_verb else []


def is_event(word: Word) -> bool:
    """It says that something happened, which `the invoiced price` and `we found that` do not."""
    before = word.step(-1)
    attributive = before.text in ("the", "a", "an", "your", "our", "its") and word.step(1).has("trade", "unit", "day")
    if attributive or (word.text == "found" and word.sentence.has("we")):
        return False
    past = word.text.endswith("ed") and not word.has("name", "count")
    return word.has("event") or (past and not word.has("citing", "filler", "small", "pleasure", "rule", "delivered"))


def _is_off_topic(word: Word, usage: Usage) -> bool:
    """It belongs to another clause than the letter's, as `shortage` does in a letter on damage."""
    names_a_period = word.step(1).text == "window" and word.has("matched", "theirs", "supply")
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
    return word.has(*_HARMLESS, *_EXTENTS) or all(stem(part) in usage.vocabulary for part in word.text.split())


def _is_idle_negation(word: Word) -> bool:
    """`Not until ...`, `no deduction is due`, `not the invoice date` and a bare `none` deny nothing that is checked."""
    clause, following = word.clause, word.step(1)
    nothing_due = following.text in ("deduction", "allowance", "adjustment", "reduction") and clause.says(
        "due", "applies", "owed", "arises"
    )
    contrast = following.text == "the" and word is meant(clause)[:2][-1]
    return clause.has("until", "again") or nothing_due or contrast or not meant(word.after())


def _is_idle_comparison(word: Word) -> bool:
    """It leads up to a figure, which is checked in its own right."""
    by_so_much = word.precedes(2, "money") and word.clause.says("by")
    counts_days = word.text in ("after", "before") and word.clause.has("days")
    inclusive = word.step(-1).text == "or" and word.step(1).has("date")
    elapsed = word.text == "later" and (word.sentence.has("days", "date") or word.step(1).text == "than")
    return word.text == "excess" or elapsed or by_so_much or counts_days or inclusive


def _shifts_the_sense(word: Word) -> bool:
    """A familiar word that makes a true figure say something else."""
    return _changes_the_measure(word) or _changes_the_party(word) or _changes_the_event(word)


def _changes_the_measure(word: Word) -> bool:
    before, after = word.step(-1), word.step(1)
    if word.has("money"):
        return (
            "~" in word.mark
            or after.text in ("twice", "again")
            or (before.text == "by" and _is_the_size_of_a_change(word))
        )
    if word.has("days"):
        other_days = word.step(2).has("day") and not after.has("day")
        return other_days or before.text == "by" or word.step(2).text in ("late", "early", "overdue")
    counted = before.has("count") or (before.has("unit") and word.step(-2).has("count"))
    return counted and not word.has("small") and "other" in _general_tags(word)


def _is_the_size_of_a_change(amount: Word) -> bool:
    """`Raised the list price by 12.59`."""
    return amount.follows(4, "change") and any(word.text in ("price", "rate", "list") for word in amount.before()[:3])


def _changes_the_party(word: Word) -> bool:
    before = word.step(-1)
    payer = word.step(-2) if before.text in ("will", "shall", "must", "can") else before
    we_pay = payer.text in ("we", "we'll") and word.text in ("owe", "repay", "refund", "reimburse", "remit")
    another = before.text in ("another", "other", "different") and word.has("topic", "matched")
    we_did = word.text in _THEIR_ACTS and word.clause.has(*KINDS) and any(w.text == "we" for w in word.before()[:2])
    they_refuse = word.has("deny") and before.text in ("you", "receiver") and not word.mark
    return we_pay or we_did or they_refuse or another or (before.text == "our" and word.has("theirs"))


def _changes_the_event(word: Word) -> bool:
    before, clause = word.step(-1), word.clause
    if word.text == "short":
        return before.text == "as" and word.step(-2).has("accept") and not clause.has("not", "only")
    if word.text in ("again", "twice"):
        permitted = clause.says("can", "can be", "may") and not word.sentence.has("not")
        return permitted or clause.has("date")
    if word.text in ("repaid", "refunded", "reimbursed", "returned"):
        return before.text in ("you", "was", "were", "been", "have", "has", "had", "already")
    return clause.has("date") and "oral" in _general_tags(word)


def _general_tags(word: Word) -> frozenset[str]:
    entries = lexicon("records").split(word.text) if word.value is None else ()
    return entries[0].tags if entries else frozenset()


def _may_be_an_act(sentence: Group) -> bool:
    """A sentence that states no fact of the case, and speaks of what is to come or of credit, is never passed."""
    if sentence.has("id", "clause", *KINDS):
        return False
    conditional = sentence.says("when", "once", "again") and not sentence.says("deducted", "signing", "signed")
    foretells = conditional or sentence.has("future", "next", "until")
    return (foretells and sentence.has("stop", "payout", "supply", "take")) or sentence.says("credit", "credits")


def _is_salutation(sentence: Group) -> bool:
    return sentence[0].text in ("dear", "hello", "hi") and len(sentence) < 8
