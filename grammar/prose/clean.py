"""Confirms that a notation with no count of a shortage really notes none."""

from grammar.prose.doubt import Doubt
from grammar.prose.heard import Count, Heard
from grammar.prose.phrases import Word, any_has


def confirm_none(heard: Heard) -> None:
    """Nothing short is a finding like any other: the text must say it."""
    for word in heard.passage.find("less"):
        if word.step(1).text == "than" and not word.clause.has("count", "not", "denial") and word not in heard.drivers:
            raise Doubt(f"{heard.passage.quote(word.clause)} gives no count of cases")
    passage, item = heard.passage, heard.load.item
    for word in passage.find("short"):
        if not _is_explained(heard, word):
            raise Doubt(f"{passage.quote(word.clause)} gives no count of cases")
    only_other_items = heard.aside and not (heard.whole or heard.drivers or heard.later)
    if only_other_items:
        for word in passage.find("product"):
            if word.value == item and not _is_cleared(word):
                raise Doubt(f"what it says of {passage.quote([word])} is unclear")
    if not heard.firm and any(count.word.has("denied") and count.role != "due" for count in heard.counts):
        raise Doubt("it denies a count, and does not say that the delivery was complete")
    if any(count.role in ("short", "got") and count.item in ("", item) for count in heard.aside):
        if not (_receiver_says_complete(heard) or _is_hearsay(heard) or _short_only_later(heard)):
            raise Doubt("it does not say what the receiver signed for")
    elif not (heard.whole or heard.aside or any(map(_only_handled, heard.own)) or _is_plain_receipt(heard)):
        raise Doubt("it does not say whether anything was short")


def _is_explained(heard: Heard, short: Word) -> bool:
    """Whether a word for a shortage is someone else's, of another item, or said only in passing."""
    if short in heard.drivers or short in heard.later:
        return True
    named = {product.value for product in short.clause.find("product") if not product.has("denied")}
    counted_aside = any(count.role == "short" or count.word.sentence is short.sentence for count in heard.aside)
    if not named:
        return counted_aside or _in_passing(heard, short)
    return heard.load.item not in named or (counted_aside and short.clause.has("count"))


def _in_passing(heard: Heard, short: Word) -> bool:
    """`Looked short at first, but all there`."""
    if not heard.firm or short.at >= heard.firm[-1].at or short.clause.has("count", "unit", "sign"):
        return False
    hedged = short.sentence.has("not", "contrast", "thing", "denial", "first", "vague", "unsigned")
    return hedged or "?" in heard.passage.text


def _is_cleared(product: Word) -> bool:
    """It is named as having come, or as not the one that is meant."""
    clause, sentence = product.clause, product.sentence
    if product.has("denied") or (sentence.has("fine", "got") and not sentence.has("short")):
        return True
    return clause.has("fine", "complete") and not clause.has("short", "not", "exception", "except")


def _receiver_says_complete(heard: Heard) -> bool:
    """A mere `OK` beside a word of agreement may be agreeing with the driver."""
    if heard.firm or any_has(heard.whole, "denial"):
        return True
    return bool(heard.whole) and not heard.passage.has("agree")


def _is_hearsay(heard: Heard) -> bool:
    """The whole notation is `driver says 6 short`."""
    passage = heard.passage
    if heard.later or len(passage.segments) != 1:
        return False
    return passage.has("say") and not passage.has("sign", "we", "receiver", "agree")


def _short_only_later(heard: Heard) -> bool:
    passage, later = heard.passage, heard.later
    if not later:
        return False
    signed_first = any(word not in later or any_has(word.before(), "after") for word in passage.find("sign"))
    return signed_first and all(word in later and not word.clause.has("rest") for word in passage.find("short"))


def _only_handled(count: Count) -> bool:
    """`12 cases restacked` needs no word that the rest was there."""
    word = count.word
    if count.role != "other" or word.passage.has("unknown"):
        return False
    return word.precedes(4, "other") or word.follows(2, "other")


def _is_plain_receipt(heard: Heard) -> bool:
    """`Received`, with nothing that qualifies it."""
    passage = heard.passage
    if not passage.has("got") or passage.has("unknown", "exception", "partly", "vague", "less", "only"):
        return False
    return all(count.role in ("due", "got") for count in heard.counts)
