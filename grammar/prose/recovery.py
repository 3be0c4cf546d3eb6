"""Reads whether a shortage was made good before the receiver signed."""

from grammar.facts import Open, one_of
from grammar.prose.doubt import Doubt, unexplained, use
from grammar.prose.heard import Count, Heard
from grammar.prose.phrases import Word, any_has
from grammar.prose.voices import ordered_in_time


def came_in_time(heard: Heard) -> bool:
    """The short cases, named again by `they` or `all`, arrive, and only then is the note signed."""
    passage = heard.passage
    start = min((count.word.at for count in heard.own), default=len(passage))
    arrivals = [word for word in passage.find("bring", "find") if word.at > start]
    came = any(
        word.sentence.has("plural") and not word.clause.has("short", "denial", "future", "count") for word in arrivals
    )
    ordered = any(
        word.at > start and (word.precedes(3, "sign") or word.text == "once" and word.sentence.has("sign"))
        for word in passage.find("before", "then", "after")
        if word.text != "after"
    )
    return (
        came and ordered and not passage.has("rest", "partly", "not", "only") and not heard.later and not heard.drivers
    )


def refuse_a_change(heard: Heard) -> None:
    """A shortage that is called the first count, or followed by some event, may not have stood at signing."""
    passage = heard.passage
    last = max((word.at for word in passage.find("short")), default=len(passage))
    if any(word.follows(1, "sign") or word.precedes(2, "sign") for word in passage.find("wait")):
        raise Doubt("the signature waited for something")
    for word in passage.find("got", "bring", "find"):
        if (
            word.at > last
            and word.sentence.has("wait", "then") | word.clause.has("plural")
            and word.clause.has("them", "all")
            and not word.clause.has("rest", "count", "sign", "short", "denial", "not")
            and word not in heard.drivers
        ):
            raise Doubt(f"{passage.quote(word.clause)} suggests that the cases came after all")
    for word in passage.find("bring", "find"):
        on_the_way = word.at > last and any(
            other.precedes(3, "sign") for other in word.sentence.find("before", "then", "after")
        )
        if (
            on_the_way
            and not word.clause.has("rest", "denial")
            and not any_has(word.before(), "shortage")
            and word not in heard.drivers
        ):
            raise Doubt(f"{passage.quote(word.clause)} suggests that the cases came after all")
    for word in passage.find("rest"):
        arrived = word.clause.has("got", "bring") and not word.clause.has(
            "short", "count", "complete", "fine", "sign", "product", "quantity"
        )
        if (
            arrived
            and word.text in ("balance", "remainder", "difference", "rest", "bal")
            and passage.has("sign")
            and word.clause.has("time", "noise")
        ):
            raise Doubt(f"{passage.quote(word.clause)} suggests that the cases came after all")
    for word in (count.word for count in heard.own if count.role == "short"):
        shared = word.clause.says("each", "every", "per", "across", "between") and (
            word.clause.has("heap") or word.precedes(4, "item")
        )
        if shared:
            raise Doubt(f"what {unexplained(word)} counts is unclear")
    for count in heard.own:
        if count.role == "other" and (
            count.word.clause.has("find", "bring", "got")
            and not count.word.precedes(3, "other")
            or ordered_in_time(passage)
        ):
            raise Doubt("some of the cases may have been found")
        if (
            count.role == "short"
            and count.word.step(-1).has("label")
            and "," not in count.word.mark
            and not count.word.precedes(1, "unit", "short")
            and not count.word.step(-1).has("short")
        ):
            raise Doubt(f"{unexplained(count.word)} may not be a count of cases")
    confirmed = passage.has("rest", "same") or passage.says("both", "again")
    for word in passage.find("first", "before", "then", "after"):
        provisional = word.has("first") and word.clause.has("short") and not confirmed and not word.precedes(1, "find")
        told = (
            word.clause.has("short", "telling", "say", "agree", "count")
            or len(word.clause) < 5
            and word.sentence.has("telling", "say")
        )
        event = not word.has("first") and (
            not told or word.clause.has("unknown", "them") and not word.clause.has("short", "telling")
        )
        if word not in heard.drivers and (provisional or event):
            raise Doubt(f"{passage.quote(word.clause)} suggests that the count changed")


def after_recovery(heard: Heard, counts: list[Count]) -> int | Open:
    passage = heard.passage
    recovery = (passage.find("back") or heard.firm or [counts[0].word])[-1]
    belated = any(
        word.clause.has("back") and (word.has("later") or word.precedes(2, "sign"))
        for word in passage.find("later", "after")
    ) and not passage.has("before", "until", "then")
    if (
        heard.later
        or belated
        or any(word.clause.has("future") for word in passage.find("back"))
        or any(word.clause.has("first") and not word.clause.has("short", "back") for word in heard.firm)
    ):
        raise Doubt("whether the shortage was made good before signing is unclear")
    if (
        any(word.at > heard.firm[-1].at for word in passage.find("disregard") if heard.firm)
        and counts[-1].word.at > heard.firm[-1].at
    ):
        raise Doubt("the statement that it was complete may have been corrected")
    use(passage.find("disregard", "withdraw"))
    left = _remainder(heard, counts, recovery)
    signings = passage.find("sign")
    in_time = any(word.at > recovery.at or word.sentence.has("before", "until", "then", "after") for word in signings)
    in_time = in_time or any(word.step(-1).text in ("at", "when") and word.at < 4 for word in signings) and left != 0
    in_time = in_time or bool(heard.firm) and (bool(signings) or passage.has("until", "before")) or passage.has("wait")
    signed = {
        count.value
        for count in counts
        if count.role == "short"
        and count.word.clause.has("sign")
        and not count.word.clause.has("before", "first", "until", "back")
    }
    if (
        signed - {left}
        and not isinstance(left, Open)
        and not passage.has("before", "until")
        or not (in_time or left in signed)
    ):
        raise Doubt("whether the shortage was made good before signing is unclear")
    return left


def _remainder(heard: Heard, counts: list[Count], recovery: Word) -> int | Open:
    at_first, *rest = sorted({count.value for count in counts}, reverse=True)
    if not rest:
        if _all_made_good(heard, recovery):
            return 0
    elif not heard.firm and (len(rest) == 1 or sum(rest) == at_first):
        left = {_left_by(count, at_first) for count in counts if count.value != at_first} - {None}
        if len(left) == 1:
            return int(left.pop() or 0)
        return one_of("which count stood at signing is unclear", at_first, *rest, at_first - rest[0])
    raise Doubt("how much of the shortage was made good is unclear")


def _all_made_good(heard: Heard, recovery: Word) -> bool:
    passage = heard.passage
    for word in passage.find("rest", "partly"):
        arrived = heard.firm and word.clause.has("got", "bring", "back") and not word.clause.has("short")
        if _something_remains(word) and not arrived:
            return False
    for word in passage.find("short"):
        if word.at > recovery.clause[-1].at and word.clause.has("sign") and not word.clause.has("first"):
            return False
    plainly = (not word.has("weak") or word.clause.has("all", "plural", "complete") for word in passage.find("back"))
    return bool(heard.firm) or any(plainly)


def _left_by(count: Count, at_first: int) -> int | None:
    """What stood at signing, if the words around this count show whether it is what came or what was still short."""
    word = count.word
    near = [*word.before("count"), *word.after("count")]
    if word.step(-1).has("to") and word.clause.has("sign") or word.follows(1, "rest") or word.precedes(2, "rest"):
        return count.value
    if (
        count.role == "back"
        or any_has(near, "back", "bring", "find")
        and not word.precedes(2, "short")
        or word.step(-1).has("less")
    ):
        return at_first - count.value
    # In `a shortage of 46`, the word for a shortage has a count of its own.
    near = [
        other
        for other in near
        if not (other.step(1).has("of") and other.step(2).has("count") and other.step(2) is not word)
    ]
    if any_has(near, "short", "rest") and word.sentence.has("sign", "rest"):
        return count.value
    return at_first - count.value if any(not other.clause.has("count") for other in word.passage.find("rest")) else None


def _something_remains(word: Word) -> bool:
    """`The rest` of a shortage, as opposed to the rest of the load."""
    of_the_load = (
        word.follows(1, "back", "short")
        and word.step(-2).text == "with"
        or word.precedes(1, "noise", "label", "receiver", "buyer", "quantity")
    )
    return (
        (word.clause.has("short") or not word.clause.has("denial", "complete", "not"))
        and not of_the_load
        and not word.precedes(1, "sign")
    )
