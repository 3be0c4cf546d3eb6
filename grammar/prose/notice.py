"""Reads a price notice: the item, its new price, and when it takes effect."""

from datetime import date, timedelta
from typing import Any

from grammar.facts import Open, one_of
from grammar.prose.changes import newest, newness
from grammar.prose.doubt import Doubt, account, discard_noise, unexplained, use
from grammar.prose.phrases import Passage, Word, any_has, cue, first, meant

TOPICS = (
    "price",
    "effective",
    "announced",
    "item",
    "same",
    "change",
    "postpone",
    "withdraw",
    "label",
    "unit",
    "happen",
)


def read_notice(passage: Passage) -> dict[str, Any]:
    discard_noise(passage)
    for word in passage.find("count"):
        if len(word.text) > 4 and not passage.has("product") and not word.step(1).has("unit"):
            word.value = word.text
            word.retag(["product"], ["count"])
    products, prices, dates = passage.find("product"), passage.find("money"), passage.find("date")
    use(products, prices, dates, [word for word in passage.find("duration") if word.precedes(2, "announced")])
    use([word for word in passage.find("count") if word.value == 1 and not word.precedes(1, "unit")])
    item = one_of("it does not name one item", *(word.value for word in products))
    use(
        [
            word
            for word in passage.find("condition")
            if word.text == "subject to" and word.precedes(3, "price") and word.clause.has("money")
        ]
    )
    try:
        fields = _terms(passage, prices, dates)
        account(
            passage,
            TOPICS,
            "not",
            "condition",
            "except",
            "only",
            "hedge",
            "withdraw",
            "expire",
            "heap",
            "duration",
            "ordinal",
            "month",
        )
    except Doubt as doubt:
        fields = dict.fromkeys(("price", "effective", "withdrawn", "announced"), Open(str(doubt)))
    return {"item": item, **fields}


def _terms(passage: Passage, prices: list[Word], dates: list[Word]) -> dict[str, Any]:
    if not prices or not dates:
        raise Doubt(f"it gives no {'date' if prices else 'price'}")
    for word in prices:
        after = word.after("money")[:3]
        if (
            word.step(-1).has("by")
            and word.clause.has("step")
            or any_has(after[1:2], "bulk")
            and after[0].text == "per"
        ):
            raise Doubt(f"{unexplained(word)} is not a price per case")
    price = newest(prices, "money", "it gives more than one price")
    roles = {word: _role(word) for word in dates}
    announced = [word.value for word in dates if roles[word] == "announced"]
    fields = {"price": price, "announced": one_of("it gives several dates", *announced) if announced else None}
    if _withdrawn(passage, dates, roles):
        return fields | {"withdrawn": True, "effective": _latest(dates)}
    _harmless(passage)
    if passage.has("postpone"):
        use(
            [
                word
                for word in passage
                if word.has("postpone") and word.sentence.has("until") or word.text.endswith("have been")
            ]
        )
    _refuse_an_undoing(passage, roles)
    effective = _effective(passage, dates, roles)
    later = [day for day in announced if isinstance(day, date) and isinstance(effective, date) and day > effective]
    return fields | {
        "withdrawn": False,
        "effective": one_of("it seems to be announced after it took effect", effective, *later) if later else effective,
    }


def _role(day: Word) -> str:
    if day.step(1).has("onwards"):
        return "effective"
    word = cue(day, "date", "effective", "announced", "withdraw", "postpone")
    if word.has("withdraw") and word.clause is not day.clause and day.clause.has("dating"):
        return ""
    if word.has("announced") and day.step(-1).text == "for":
        return "effective"
    if word.has("announced") or day.step(-1).text == "dated" and day.at < 2:
        return "announced"
    return "withdraw" if word.has("withdraw") else "effective" if word.tags else ""


def _latest(dates: list[Word]) -> date | Open:
    if all(isinstance(word.value, date) for word in dates):
        latest: date = max(word.value for word in dates)
        return latest
    return one_of("it gives several dates", *(word.value for word in dates))


def _withdrawn(passage: Passage, dates: list[Word], roles: dict[Word, str]) -> bool:
    """Whether the notice says that it was withdrawn before it took effect."""
    verbs = passage.find("withdraw") or [word for word in passage.find("disregard") if word.has("reverse")]
    for verb in verbs:
        price = first(verb.after()[:6], "money")
        if price.tags and len({word.value for word in passage.find("money")}) > 1 and newness(price, "money") < 0:
            verb.used = True
        elif not passage.has("before", "not"):
            # It may be only the first date that was given up.
            a_date = any(word.has("old", "first") and word.precedes(2, "dating", "date") for word in verb.clause)
            verb.used = a_date and len(dates) > 1 or passage.has("postpone") and verb.clause.has("date", "old")
    verbs = [verb for verb in verbs if not verb.used]
    if (
        not verbs
        and not passage.has("postpone", "until", "before", "condition")
        and sum(role != "announced" for role in roles.values()) == 1
    ):
        verbs = [
            word
            for word in passage
            if word.has("not")
            and word.precedes(2, "happen")
            and (word.text == "never" or word.step(-1).text == "did")
            and not any_has(word.after(), "buyer", "money", "name", "unknown")
        ]
    if not verbs:
        return False
    for verb in verbs:
        undone = verb.has("withdrawal") and (any_has(verb.after(), "withdraw") or any_has(verb.after()[:3], "not"))
        if undone or any_has(verb.before()[:3], "not", "future") or passage.has("postpone"):
            raise Doubt(f"{unexplained(verb)} may not have withdrawn it")
    never = any(any_has(word.after()[:6], "happen") or word.step(-1).has("happen") for word in passage.find("not"))
    ahead = any(
        word.segment.has("withdraw") or any_has(word.after(), "happen", "dating") for word in passage.find("before")
    )
    due = [word.value for word in dates if roles[word] == "effective"] or [
        word.value for word in dates if not roles[word]
    ]
    when = [
        word.value
        for word in dates
        if word.value not in due
        and roles[word] != "effective"
        and any(verb.clause is word.clause for verb in verbs)
        or roles[word] == "withdraw"
    ]
    known = bool(when and due) and all(isinstance(day, date) for day in when + due)
    afterwards = any(word.precedes(4, "happen") for word in passage.find("after")) and not never
    if not (max(when) < max(due) if known else never or ahead) or afterwards and not known:
        raise Doubt("it may have been withdrawn after it took effect")
    for sentence in passage.sentences:
        if sentence[0].at > verbs[-1].at and not sentence.has(
            "not", "before", "money", "date", "old", "same", "disregard"
        ):
            raise Doubt(f"{passage.quote(sentence)} was not understood")
    use(
        verbs,
        passage.find("not", "expire"),
        passage.find("disregard", "would", "duration"),
        [word for word in passage if word.text.endswith("have been")],
    )
    return True


def _harmless(passage: Passage) -> None:
    """Accounts for the words that could narrow a notice, where they only repeat its date or its old price."""
    use([word for word in passage.find("except") if word.clause.has("before") and word.clause.has("date")])
    for word in passage.find("not", "only", "condition", "expire"):
        after = meant(word.after())
        about_dates = word.segment.has("date") or word.segment.has("before", "old")
        if word.has("not"):
            word.used = (
                any(newness(price, "money") < 0 or price.at < word.at for price in word.clause.find("money"))
                and len(passage.find("money")) > 1
                or (
                    any_has(after[:4], "date", "money", "until", "change", "window", "announced", "old")
                    or (word.clause.has("before", "until", "old") and word.clause.has("effective", "happen"))
                    or any(other.text in ("invoice", "delivery") for other in after[:3])
                )
                and not any_has(word.clause, "buyer", "name")
            )
        elif word.used:
            continue
        elif word.has("only"):
            word.used = (
                any_has(after[:3], "effective", "date", "announced")
                and about_dates
                or word.step(-1).has("date", "announced")
            )
        elif word.text in ("if", "provided", "provided that", "as long as", "so long as"):
            word.used = (
                word.clause.has("date")
                and word.clause.has("effective")
                or word.precedes(2, "product")
                and word.sentence.has("date")
                and word.step(1).has("item")
            )
        elif word.has("expire"):
            word.used = passage.has("postpone", "not", "old") or not any_has(after[:2], "date")
            word.used &= word.has("until", "to") or word.clause.has("old")


def _refuse_an_undoing(passage: Passage, roles: dict[Word, str]) -> None:
    """A `but` or a `would have` in a notice that is neither moved nor withdrawn may be a withdrawal in other words."""
    for word in passage.find("contrast", "would", "before") if not passage.has("postpone", "advance") else ():
        rest = [other for other in word.sentence if other.at > word.at]
        if word.has("would"):
            moved = (
                sum(role != "announced" for role in roles.values()) > 1
                and word.clause.has("not")
                and not passage.has("before")
            )
            explained = (
                moved
                or [*roles.values()].count("effective") > 1
                or "announced" in roles.values()
                and word.text == "would"
                and word.step(1).text != "have"
            )
        elif word.has("before"):
            explained = (
                word.clause.has("date", "money", "price", "same", "effective")
                and not word.precedes(1, "happen")
                or "(" in word.mark
            )
        else:
            explained = (
                any_has(rest, "date", "money", "same") or any_has(rest, "effective") and not any_has(rest, "unknown")
            )
        if not explained:
            raise Doubt(f"{unexplained(word)} was not understood")
    for sentence in passage.sentences[1:]:
        if sentence.has("old") and sentence.has("price") and not sentence.has("money", "date", "before", "first"):
            raise Doubt(f"{passage.quote(sentence)} was not understood")


def _effective(passage: Passage, dates: list[Word], roles: dict[Word, str]) -> date | Open:
    candidates = [word for word in dates if roles[word] != "announced"]
    candidates = candidates or [
        word for word in dates if word.clause.has("effective") and word.precedes(4, "effective")
    ]
    if not candidates and passage.has("effective") and len(dates) > 1:
        return one_of("which date it takes effect on is unclear", *(word.value for word in dates))
    if not candidates:
        raise Doubt("it gives no effective date")
    for word in candidates:
        if not roles[word] and word.clause.has("unknown") and not word.clause.has("first"):
            raise Doubt(f"{unexplained(word)} was not understood")
    values = {word.value for word in candidates}
    moved = passage.has("postpone", "advance")
    if len(values) == 1:
        day = candidates[-1]
        if moved and not (
            day.step(-1).has("to") or any_has(day.before()[:7], "to") and not any_has(day.before()[:2], "from")
        ):
            raise Doubt("it was moved, and the new date is not given")
        if all(any_has(w.before("date")[:3], "before", "until") for w in candidates) and not passage.has(
            "not", "old", "postpone", "except"
        ):
            raise Doubt(f"{unexplained(day)} is not a starting date")
        return _start(day)
    if not all(isinstance(value, date) for value in values):
        return one_of("it gives several dates", *values)
    chosen = (min if passage.has("advance") else max)(candidates, key=lambda word: word.value)
    others = [word for word in candidates if word.value != chosen.value]
    stale = all(newness(word, "date") < 0 or word.clause.has("first") for word in others)
    stray = roles[chosen] == "effective" and not any(
        roles[word] or word.clause.has("before", "disregard", "replaced") for word in others
    )
    if (moved or stale or stray) and (newness(chosen, "date") > -2 or chosen.step(-1).has("until")) and len(values) < 4:
        return _start(chosen)
    return one_of("which date it takes effect on is unclear", *values)


def _start(day: Word) -> date | Open:
    """`After 14 December` may or may not include the day."""
    value: date | Open = day.value
    earlier = day.step(-1)
    if earlier.has("after") and isinstance(value, date) and earlier.step(-1).text not in ("or", "per", "and"):
        return Open(f"{unexplained(day)} may not include that day", (value, value + timedelta(1)))
    return value
