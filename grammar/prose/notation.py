"""Reads a receiver's notation: how many cases of one item stood noted as short when they signed."""

from grammar.facts import Open, one_of
from grammar.prose.clean import confirm_none
from grammar.prose.counts import resolve_negations
from grammar.prose.doubt import Doubt, account, discard_noise, unexplained, use
from grammar.prose.heard import Heard, Load
from grammar.prose.phrases import Passage, Word
from grammar.prose.recovery import after_recovery, came_in_time, refuse_a_change
from grammar.prose.voices import ordered_in_time

TOPICS = (
    *("noise", "short", "complete", "fine", "got", "due", "back", "other", "sign", "exception", "driver", "he"),
    *("receiver", "label", "time", "later", "dispute", "quantity", "rest", "unit", "telling", "thing"),
)


def read_notation(passage: Passage, load: Load) -> int | Open:
    try:
        if not passage:
            raise Doubt("the notation is empty")
        discard_noise(passage)
        resolve_negations(passage)
        short = _short(Heard(passage, load))
        use(
            passage.find("count", "product", "id", "date"),
            [word for word in passage.find("not") if _beside_the_point(word, short != 0)],
        )
        use([word for word in passage.find("due") if word.precedes(1, "count")])
        use([word for word in passage.find("hedge") if word.sentence.has("driver") and not short])
        use(
            [
                word
                for word in passage.find("fraction")
                if word.text in ("twice", "double")
                and word.clause.has("telling")
                or not short
                and passage.has("other")
                and not passage.has("short")
            ]
        )
        account(passage, TOPICS, "not", "hedge", *(("withdraw", "disregard") if short else ()))
    except Doubt as doubt:
        return Open(str(doubt))
    return short


def _beside_the_point(negation: Word, short: bool) -> bool:
    """Whether a negation that denies no count can be let pass. Beside a shortage, most only repeat it."""
    clause = negation.clause
    about_the_dock = (
        clause.has("say", "telling", "item", "touch")
        or not short
        and (negation.has("determiner") or clause.has("we"))
        and not clause.has("all", "got", "sign")
        or clause.has("noise", "driver", "he", "rest", "label", "thing")
        and not clause.has("count", "unit")
    )
    retraction = negation.at > max((word.at for word in negation.passage.find("count")), default=0) and not clause.has(
        "of", "we", "all", "them", "agree", "dispute", "change"
    )
    return (
        about_the_dock
        or clause.has("other", "until")
        or short
        and not retraction
        or not short
        and clause.says("why", "know")
    )


def _short(heard: Heard) -> int | Open:
    passage = heard.passage
    _refuse_the_unclear(heard)
    lacking = [
        c for c in heard.own if c.role in ("short", "back", "") or c.role == "other" and c.word.clause.has("short")
    ]
    values = sorted({count.value for count in lacking})
    if len(values) > 1 and any(
        count.word.follows(1, "more") and count.word.clause.has("short") and not count.word.clause.has("back")
        for count in lacking
    ):
        raise Doubt("its counts may have to be added")
    several = len(values) > 1 and not heard.drivers and passage.has("bring", "find", "rest", "first", "got")
    changed = not heard.later and (
        ordered_in_time(passage)
        and (heard.firm and not _added_afterwards(heard) or several)
        or several
        and passage.has("rest")
        and passage.has("sign")
    )
    changed = changed or bool(heard.firm) and passage.has("disregard") and passage.has("sign") and not heard.later
    if (
        lacking
        and passage.has("short", "back")
        and (passage.has("back") or changed or len(values) == 3 and values[0] + values[1] == values[2])
    ):
        return after_recovery(heard, lacking)
    noted = {count.value for count in heard.own if count.role == "short"} | _implied(heard)
    for count in heard.own:
        if (
            not count.role
            and count.value not in noted
            and (
                not heard.firm
                or passage.has("short")
                or count.word.clause.has("not")
                and not count.word.sentence.has("thing", "other")
            )
        ):
            raise Doubt(f"what {unexplained(count.word)} counts is unclear")
    if any(count.role == "got" for count in heard.own):
        use(passage.find("disregard"))
    if not noted:
        confirm_none(heard)
        return 0
    signed_short = any(count.word.segment.has("sign") for count in heard.own if count.role != "due")
    if (
        heard.firm
        and not signed_short
        and passage.has("sign")
        and (heard.later or _only_the_drivers(heard) or _added_afterwards(heard))
    ):
        return 0
    clean = [
        word
        for word in passage.find("complete")
        if word.clause.has("sign")
        and word not in heard.drivers
        and not heard.of_the_rest(word)
        and not word.clause.has("short", "count")
    ]
    if heard.firm or clean or heard.later and not signed_short:
        raise Doubt("it says both that the delivery was complete and that cases were short")
    if len(noted) == 1 and came_in_time(heard):
        return 0
    refuse_a_change(heard)
    signed = [
        count
        for count in heard.own
        if count.role == "short"
        and count.word.clause.has("we", "receiver")
        and not count.word.clause.has("driver", "he")
    ]
    disputed = [count for count in heard.own if count.role == "short" and count not in signed]
    if (
        len(noted) == 2
        and len({count.value for count in signed}) == 1
        and all(count.word.sentence.has("driver", "he") for count in disputed)
        and disputed
    ):
        return signed[0].value
    if len(noted) > 2:
        raise Doubt("it gives many counts, and none of them need be the shortage")
    return one_of("it gives different counts of the shortage", *sorted(noted))


def _only_the_drivers(heard: Heard) -> bool:
    """Each mention of a shortage stands beside the driver's name, and nothing says that the receiver shares it."""
    places = [count.word.sentence for count in heard.own if count.role == "short"]
    shared = heard.passage.has("before", "disregard") or any(place.has("agree") for place in places)
    shared = shared or any(count.word.clause.has("we", "receiver") for count in heard.own if count.role == "short")
    return bool(places) and all(place.has("driver") for place in places) and not shared


def _added_afterwards(heard: Heard) -> bool:
    """The shortage follows a clean signature in the text, as something added or claimed."""
    signed = max((word.at for word in heard.firm if word.sentence.has("sign")), default=len(heard.passage))
    noted = [count.word for count in heard.own if count.role == "short"]
    return (
        all(word.at > signed and word.sentence.has("added") for word in noted)
        and bool(noted)
        and not heard.passage.has("before", "disregard")
    )


def _implied(heard: Heard) -> set[int]:
    """The shortage that follows from what was due and what was received."""
    load, found = heard.load, set()
    elsewhere = sum(
        {c.item: c.value for c in heard.counts if c.role == "short" and c.item not in ("", load.item)}.values()
    )
    for got in (count for count in heard.own if count.role == "got"):
        stated = [c.value for c in heard.counts if c.role == "due" and c.value >= got.value]
        usual = [load.lines.get(load.item)] if got.item else []
        dues = stated + [due for due in (*usual, load.total) if isinstance(due, int) and due >= got.value]
        if not dues:
            raise Doubt(f"{unexplained(got.word)} is more than was due")
        due = min(dues if got.item else stated or dues)
        if not stated and got.value * 2 <= due:
            raise Doubt(f"what {unexplained(got.word)} counts is unclear")
        found.add(due - got.value - (elsewhere if due == load.total else 0))
    if any(value < 0 for value in found):
        raise Doubt("its counts do not agree")
    return found - {0}


def _refuse_the_unclear(heard: Heard) -> None:
    passage = heard.passage
    for word in passage.find("refuse"):
        of_cases = not word.clause.has("driver", "he") or word.clause.has("count", "unit", "them")
        if of_cases and not passage.has("surplus") and not word.clause.has("sign", "agree"):
            raise Doubt(f"{unexplained(word)} leaves open whether those cases were received")
    for word in passage.find("heap"):
        if word.clause.has("short") and not word.clause.has("count"):
            raise Doubt(f"{unexplained(word)} is not a count of cases")
    for word in passage.find("count"):
        goods = word.step(
            3 if word.step(1).has("unit") and word.step(2).text == "of" else 2 if word.step(1).has("unit") else 0
        )
        if (
            goods.has("unknown")
            and len(goods.text) > 3
            and not goods.mark
            and word.clause.has("short")
            and not word.clause.has("product")
        ):
            raise Doubt(f"{unexplained(goods)} is not an item on the invoice")
