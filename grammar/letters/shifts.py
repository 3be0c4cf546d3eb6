"""Finds a familiar word that makes a true figure say something else: another measure, party or event."""

from grammar.letters.words import KINDS, any_says, general_tags
from grammar.prose.phrases import Word, any_has

_PAYING = ("owe", "repay", "refund", "reimburse", "remit")
_PAID_BACK = ("repaid", "refunded", "reimbursed", "returned")
_THEIR_ACTS = ("noted", "reported", "signed", "ordered")


def shifts_the_sense(word: Word) -> bool:
    before = word.step(-1)
    return _changes_the_measure(word, before) or _changes_the_party(word, before) or _changes_the_event(word, before)


def _changes_the_measure(word: Word, before: Word) -> bool:
    if word.has("money"):
        negative, repeated = "~" in word.mark, word.step(1).text in ("twice", "again")
        return (
            negative
            or repeated
            or _is_a_second_request(word)
            or (before.text == "by" and _is_the_size_of_a_change(word))
        )
    if word.has("days"):
        another_kind_of_day = word.step(2).has("day") and not word.step(1).has("day")
        margin = before.text == "by" or word.step(2).text in ("late", "early", "overdue")
        return another_kind_of_day or margin
    counted = before.has("count") or (before.has("unit") and word.step(-2).has("count"))
    return counted and not word.has("small") and "other" in general_tags(word)


def _is_a_second_request(amount: Word) -> bool:
    """`Repay a further 441.00`."""
    before = amount.step(-1).text
    added = before in ("further", "additional", "extra") and amount.step(-2).text in ("a", "an")
    return (added or before == "another") and amount.clause.has("request")


def _is_the_size_of_a_change(amount: Word) -> bool:
    """`Raised the list price by 12.59`."""
    return amount.follows(4, "change") and any_says(amount.before()[:3], "price", "rate", "list")


def _changes_the_party(word: Word, before: Word) -> bool:
    payer = word.step(-2) if before.text in ("will", "shall", "must", "can") else before
    we_pay = word.text in _PAYING and payer.text in ("we", "we'll")
    we_did = word.text in _THEIR_ACTS and word.clause.has(*KINDS) and any_says(word.before()[:2], "we")
    we_damaged = word.text == "damaged" and before.text == "we"
    we_own = before.text == "our" and word.has("theirs")
    they_refuse = before.text in ("you", "receiver") and word.has("deny") and not word.mark
    return we_pay or we_did or we_damaged or we_own or they_refuse


def _changes_the_event(word: Word, before: Word) -> bool:
    clause = word.clause
    if before.text in ("another", "other", "different") and word.has("topic", "matched"):
        return True
    if word.text in ("was", "were", "did") and word is word.sentence[-1]:
        # `It must be on time, and this one was` says that it was on time.
        return clause[0].text == "and"
    if word.text == "some":
        return any_has(word.after()[:3], "unit", "matched") and clause.has("date")
    if word.text == "short":
        return before.text == "as" and word.step(-2).has("accept") and not clause.has("not", "only")
    if word.text in ("again", "twice"):
        permitted = clause.says("can", "can be", "may") and not word.sentence.has("not")
        return permitted or clause.has("date")
    if word.text == "repayment":
        return before.text == "your" and any_has(word.before()[:2], "scrutiny")
    if word.text in _PAID_BACK:
        return before.text in ("you", "was", "were", "been", "have", "has", "had", "already")
    return clause.has("date") and "oral" in general_tags(word)
