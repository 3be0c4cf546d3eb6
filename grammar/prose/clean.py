"""Confirms that a notation with no count of a shortage really notes none."""

from grammar.prose.doubt import Doubt
from grammar.prose.heard import Count, Heard
from grammar.prose.phrases import any_has


def confirm_none(heard: Heard) -> None:
    """Nothing short is a finding like any other: the text must say it."""
    passage, item = heard.passage, heard.load.item
    for word in passage.find("short"):
        set_aside = word in heard.drivers or word in heard.later
        named = {product.value for product in word.clause.find("product") if not product.has("denied")}
        counted = any(count.role == "short" or count.word.sentence is word.sentence for count in heard.aside)
        passing = (
            heard.firm
            and not named
            and word.at < heard.firm[-1].at
            and not word.clause.has("count", "unit", "sign")
            and (
                word.sentence.has("not", "contrast", "thing", "denial", "first", "vague", "unsigned")
                or "?" in passage.text
            )
        )
        if (
            not set_aside
            and not passing
            and (item in named and not word.clause.has("count") or not (counted or named and item not in named))
        ):
            raise Doubt(f"{passage.quote(word.clause)} gives no count of cases")
    for word in passage.find("product"):
        if (
            word.value == item
            and heard.aside
            and not heard.whole
            and not (word.sentence.has("fine", "got") and not word.sentence.has("short"))
            and not (word.clause.has("fine", "complete") and not word.clause.has("short", "not", "exception", "except"))
            and not word.has("denied")
            and not heard.drivers
            and not heard.later
        ):
            raise Doubt(f"what it says of {passage.quote([word])} is unclear")
    if not heard.firm and any(count.word.has("denied") and count.role != "due" for count in heard.counts):
        raise Doubt("it denies a count, and does not say that the delivery was complete")
    if any(count.role in ("short", "got") and count.item in ("", item) for count in heard.aside):
        hearsay = (
            len(passage.segments) == 1
            and passage.has("say")
            and not passage.has("sign", "we", "receiver", "agree")
            and not heard.later
        )
        signed_first = any(word not in heard.later or any_has(word.before(), "after") for word in passage.find("sign"))
        only_later = (
            signed_first
            and all(word in heard.later and not word.clause.has("rest") for word in passage.find("short"))
            and bool(heard.later)
        )
        if not (
            heard.firm
            or hearsay
            or only_later
            or any(word.has("denial") or not passage.has("agree") for word in heard.whole)
        ):
            raise Doubt("it does not say what the receiver signed for")
    elif not (heard.whole or heard.aside or any(_only_handled(count) for count in heard.own)):
        if (
            not passage.has("got")
            or passage.has("unknown", "exception", "partly", "vague", "less", "only")
            or any(c.role not in ("due", "got") for c in heard.counts)
        ):
            raise Doubt("it does not say whether anything was short")


def _only_handled(count: Count) -> bool:
    """`12 cases restacked` needs no word that the rest was there."""
    word = count.word
    return (
        count.role == "other"
        and (word.precedes(4, "other") or word.follows(2, "other"))
        and not word.passage.has("unknown")
    )
