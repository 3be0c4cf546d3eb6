"""Reads whether a shortage was made good before the receiver signed."""

from grammar.facts import Open, one_of
from grammar.prose.doubt import Doubt, unexplained, use
from grammar.prose.heard import Count, Heard
from grammar.prose.phrases import Word, any_has
from grammar.prose.timing import ordered_in_time

_UNTIMED = "whether the shortage was made good before signing is unclear"


def came_in_time(heard: Heard) -> bool:
    """The short cases, named again by `they` or `all`, arrive, and only then is the note signed."""
    passage = heard.passage
    if heard.later or heard.drivers or not passage.has("bring", "find") or passage.has("rest", "partly", "not", "only"):
        return False
    start = min((count.word.at for count in heard.own), default=len(passage))
    arrivals = [word for word in passage.find("bring", "find") if word.at > start and word.sentence.has("plural")]
    came = any(not word.clause.has("short", "denial", "future", "count") for word in arrivals)
    return came and any(word.at > start and _leads_to_signing(word) for word in passage.find("before", "then", "after"))


def _leads_to_signing(word: Word) -> bool:
    if word.text == "once" and word.sentence.has("sign"):
        return True
    return word.text != "after" and word.precedes(3, "sign")


def refuse_a_change(heard: Heard) -> None:
    """A shortage that is called the first count, or followed by some event, may not have stood at signing."""
    passage = heard.passage
    if any(word.follows(1, "sign") or word.precedes(2, "sign") for word in passage.find("wait")):
        raise Doubt("the signature waited for something")
    if arrivals := _arrivals(heard):
        raise Doubt(f"{passage.quote(arrivals[0].clause)} suggests that the cases came after all")
    for word in heard.shortages:
        if _is_shared_out(word):
            raise Doubt(f"what {unexplained(word)} counts is unclear")
    for count in heard.own:
        if count.role == "other" and _may_have_been_found(count.word):
            raise Doubt("some of the cases may have been found")
        if count.role == "short" and _may_be_a_label(count.word):
            raise Doubt(f"{unexplained(count.word)} may not be a count of cases")
    for word in passage.find("first", "before", "then", "after"):
        changed = _is_provisional(word) if word.has("first") else _tells_of_an_event(word)
        if changed and word not in heard.drivers:
            raise Doubt(f"{passage.quote(word.clause)} suggests that the count changed")


def _arrivals(heard: Heard) -> list[Word]:
    """The words that may say that the short cases came."""
    passage = heard.passage
    last = max((word.at for word in passage.find("short")), default=len(passage))
    verbs = [word for word in passage.find("got", "bring", "find") if word.at > last and word not in heard.drivers]
    return [
        *filter(_they_came, verbs),
        *filter(_came_on_the_way_to_signing, verbs),
        *filter(_the_balance_came, passage.find("rest")),
    ]


def _they_came(verb: Word) -> bool:
    """`Then received them all`."""
    clause = verb.clause
    if not clause.has("them", "all") or clause.has("rest", "count", "sign", "short", "denial", "not"):
        return False
    return verb.sentence.has("wait", "then") or clause.has("plural")


def _came_on_the_way_to_signing(verb: Word) -> bool:
    """`Found before signing`."""
    if not verb.has("bring", "find") or verb.clause.has("rest", "denial") or any_has(verb.before(), "shortage"):
        return False
    return any(word.precedes(3, "sign") for word in verb.sentence.find("before", "then", "after"))


def _the_balance_came(rest: Word) -> bool:
    """`Balance arrived 10:15`."""
    clause = rest.clause
    if rest.text not in ("balance", "remainder", "difference", "rest", "bal") or not rest.passage.has("sign"):
        return False
    arrived = clause.has("got", "bring") and clause.has("time", "noise")
    return arrived and not clause.has("short", "count", "complete", "fine", "sign", "product", "quantity")


def _is_shared_out(count: Word) -> bool:
    """`2 short on each item`."""
    each = count.clause.says("each", "every", "per", "across", "between")
    return each and (count.clause.has("heap") or count.precedes(4, "item"))


def _may_have_been_found(count: Word) -> bool:
    found = count.clause.has("find", "bring", "got") and not count.precedes(3, "other")
    return found or ordered_in_time(count.passage)


def _may_be_a_label(count: Word) -> bool:
    """`Short on load 12`."""
    earlier = count.step(-1)
    labelled = earlier.has("label") and not earlier.has("short") and "," not in count.mark
    return labelled and not count.precedes(1, "unit", "short")


def _is_provisional(first: Word) -> bool:
    """`6 short at first`, where nothing says that the count held."""
    confirmed = first.passage.has("rest", "same") or first.passage.says("both", "again")
    return first.clause.has("short") and not confirmed and not first.precedes(1, "find")


def _tells_of_an_event(then: Word) -> bool:
    """A `then` or a `before` whose clause is about something other than counting or noting."""
    clause = then.clause
    if clause.has("short", "telling"):
        return False
    told = clause.has("say", "agree", "count") or (len(clause) < 5 and then.sentence.has("telling", "say"))
    return not told or clause.has("unknown", "them")


def after_recovery(heard: Heard, counts: list[Count]) -> int | Open:
    """What was still short at signing, where `counts` are of the shortage and of what made it good."""
    passage = heard.passage
    if _may_have_come_late(heard):
        raise Doubt(_UNTIMED)
    if heard.firm and counts[-1].word.at > heard.firm[-1].at:
        if any(word.at > heard.firm[-1].at for word in passage.find("disregard")):
            raise Doubt("the statement that it was complete may have been corrected")
    if any(count.word.clause.has("short") and count.word.clause.says("too", "also", "as well") for count in counts[1:]):
        raise Doubt("it tells of two shortages, and which was made good is unclear")
    use(passage.find("disregard", "withdraw"))
    recovery = (passage.find("back") or heard.firm or [counts[0].word])[-1]
    left = _remainder(heard, counts, recovery)
    signed = {count.value for count in counts if _is_signed_for(count)}
    if signed - {left} and not isinstance(left, Open) and not passage.has("before", "until"):
        raise Doubt(_UNTIMED)
    if left not in signed and not _signed_after(heard, recovery, left):
        raise Doubt(_UNTIMED)
    return left


def _may_have_come_late(heard: Heard) -> bool:
    passage = heard.passage
    promised = any(map(_is_promised, passage.find("back")))
    signed_without = any(
        word.text in ("without", "w/o") and word.follows(1, "sign") and word.precedes(1, "them") for word in passage
    )
    complete_at_first = any(word.clause.has("first") and not word.clause.has("short", "back") for word in heard.firm)
    if heard.later or promised or signed_without or complete_at_first:
        return True
    if passage.has("before", "until", "then"):
        return False
    belated = [word for word in passage.find("later", "after") if word.clause.has("back")]
    return any(word.has("later") or word.precedes(2, "sign") for word in belated)


def _is_promised(recovery: Word) -> bool:
    """`Will replace` and `carrier to replace`."""
    assigned = recovery.step(-1).text == "to" and recovery.step(-2).has("driver", "seller")
    return assigned or recovery.clause.has("future", "request")


def _is_signed_for(count: Count) -> bool:
    clause = count.word.clause
    return count.role == "short" and clause.has("sign") and not clause.has("before", "first", "until", "back")


def _signed_after(heard: Heard, recovery: Word, left: int | Open) -> bool:
    passage = heard.passage
    if passage.has("wait") or (heard.firm and passage.has("sign", "until", "before")):
        return True
    signings = passage.find("sign")
    if any(word.at > recovery.at or word.sentence.has("before", "until", "then", "after") for word in signings):
        return True
    # `At signing, 2 were still short` opens with the outcome.
    return left != 0 and any(word.step(-1).text in ("at", "when") and word.at < 4 for word in signings)


def _remainder(heard: Heard, counts: list[Count], recovery: Word) -> int | Open:
    at_first, *rest = sorted({count.value for count in counts}, reverse=True)
    if not rest and _all_made_good(heard, recovery):
        return 0
    if rest and not heard.firm and (len(rest) == 1 or sum(rest) == at_first):
        readings = [_left_by(count, at_first) for count in counts if count.value != at_first]
        left = {reading for reading in readings if reading is not None}
        if len(left) == 1:
            return left.pop()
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


def _something_remains(rest: Word) -> bool:
    """`The rest` of a shortage, as opposed to the rest of the load."""
    if rest.clause.has("denial", "complete", "not") and not rest.clause.has("short"):
        return False
    with_the_rest = rest.follows(1, "back", "short") and rest.step(-2).text == "with"
    return not with_the_rest and not rest.precedes(1, "noise", "label", "receiver", "buyer", "quantity", "sign")


def _left_by(count: Count, at_first: int) -> int | None:
    """What stood at signing, if the words around this count show whether it is what came or what was still short."""
    word = count.word
    amended_to = word.step(-1).has("to") and word.clause.has("sign")
    if amended_to or word.follows(1, "rest") or word.precedes(2, "rest"):
        return count.value
    near = [*word.before("count"), *word.after("count")]
    came = any_has(near, "back", "bring", "find") and not word.precedes(2, "short")
    if came or count.role == "back" or word.step(-1).has("less"):
        return at_first - count.value
    near = [other for other in near if not _has_another_count(other, word)]
    if any_has(near, "short", "rest") and word.sentence.has("sign", "rest"):
        return count.value
    rest_is_uncounted = any(not other.clause.has("count") for other in word.passage.find("rest"))
    return at_first - count.value if rest_is_uncounted else None


def _has_another_count(word: Word, count: Word) -> bool:
    """In `a shortage of 46`, the word for a shortage has a count of its own."""
    return word.step(1).has("of") and word.step(2).has("count") and word.step(2) is not count
