"""Reads a price notice: the item, its new price, and when it takes effect."""

from datetime import date, timedelta
from typing import Any

from grammar.facts import Open, one_of
from grammar.prose.changes import OLD, newest, newness
from grammar.prose.doubt import Doubt, account, discard_noise, unexplained, use
from grammar.prose.phrases import Passage, Word, any_has, cue, meant
from grammar.prose.withdrawal import read_withdrawal

TOPICS = "price effective announced item same change postpone withdraw label unit happen".split()
RISKY = "not condition except only hedge withdraw expire heap duration ordinal month".split()
_COMPARATIVES = "off more less higher lower above below cheaper dearer extra".split()
_SEVERAL = "it gives several dates"
_UNCLEAR = "which date it takes effect on is unclear"


def read_notice(passage: Passage) -> dict[str, Any]:
    discard_noise(passage)
    products = passage.find("product") or _unlisted_item(passage)
    prices, dates = passage.find("money"), passage.find("date")
    use(products, prices, dates, filter(_is_incidental, passage.find("duration", "count", "condition")))
    item = one_of("it does not name one item", *(word.value for word in products))
    try:
        fields = _terms(passage, prices, dates)
        if fields["withdrawn"] and isinstance(item, Open) and item.choices:
            raise Doubt("it names several items, and may be withdrawn for only one")
        if not fields["withdrawn"] and passage.says("draft", "proposed", "proposal", "provisional", "unissued"):
            raise Doubt("it may be only a draft")
        account(passage, TOPICS, *RISKY)
    except Doubt as doubt:
        fields = dict.fromkeys(("price", "effective", "withdrawn", "announced"), Open(str(doubt)))
    return {"item": item, **fields}


def _unlisted_item(passage: Passage) -> list[Word]:
    """Takes the first long number as the code of an item that is not on the invoice."""
    for word in passage.find("count"):
        if len(word.text) > 4 and not word.step(1).has("unit"):
            word.value = word.text
            word.retag(["product"], ["count"])
            return [word]
    return []


def _is_incidental(word: Word) -> bool:
    """`30 days notice`, `one price` and `subject to a price of 12.00` narrow nothing."""
    if word.has("duration") and word.precedes(2, "announced"):
        return True
    if word.has("count") and word.value == 1 and not word.precedes(1, "unit"):
        return True
    return word.text == "subject to" and word.precedes(3, "price") and word.clause.has("money")


def _terms(passage: Passage, prices: list[Word], dates: list[Word]) -> dict[str, Any]:
    if not prices or not dates:
        raise Doubt(f"it gives no {'date' if prices else 'price'}")
    for word in prices:
        if _is_a_step(word) or _is_per_bulk(word):
            raise Doubt(f"{unexplained(word)} is not a price per case")
    price = newest(prices, "money", "it gives more than one price")
    roles = {day: _role(day) for day in dates}
    announced = [day.value for day in dates if roles[day] == "announced"]
    fields = {"price": price, "announced": one_of(_SEVERAL, *announced) if announced else None}
    if read_withdrawal(passage, roles):
        return fields | {"withdrawn": True, "effective": _latest(dates)}
    _use_the_harmless(passage)
    _refuse_an_undoing(passage, roles)
    effective = _effective(passage, roles)
    if isinstance(effective, date) and (late := [d for d in announced if isinstance(d, date) and d > effective]):
        effective = one_of("it seems to be announced after it took effect", effective, *late)
    return fields | {"withdrawn": False, "effective": effective}


def _is_a_step(price: Word) -> bool:
    """`Rises by 0.40`, `adds 0.40` and `0.40 a case off`."""
    earlier = price.step(-1)
    if (earlier.has("by") and price.clause.has("step")) or earlier.text in ("add", "adds", "extra", "further"):
        return True
    later = [word.text for word in price.after()[:3] if word.text not in ("per", "a") and not word.has("unit")]
    return bool(later) and later[0] in _COMPARATIVES


def _is_per_bulk(price: Word) -> bool:
    """`480.00 per pallet`."""
    if not price.clause.has("bulk"):
        return False
    after = price.after("money")
    return any_has(after[1:2], "bulk") and after[0].text == "per"


def _role(day: Word) -> str:
    if day.step(1).has("onwards"):
        return "effective"
    word = cue(day, "date", "effective", "announced", "withdraw", "postpone")
    if word.has("withdraw") and word.clause is not day.clause and day.clause.has("dating"):
        return ""
    if word.has("announced"):
        return "effective" if day.step(-1).text == "for" else "announced"
    if day.at < 2 and day.step(-1).text == "dated":
        return "announced"
    if word.has("withdraw"):
        return "withdraw"
    return "effective" if word.tags else ""


def _latest(dates: list[Word]) -> date | Open:
    if all(isinstance(word.value, date) for word in dates):
        latest: date = max(word.value for word in dates)
        return latest
    return one_of(_SEVERAL, *(word.value for word in dates))


def _use_the_harmless(passage: Passage) -> None:
    """Accounts for the words that could narrow a notice, where they only repeat its date or its old price."""
    use(word for word in passage.find("except") if word.clause.has("before") and word.clause.has("date"))
    for word in passage.find("not", "only", "condition", "expire"):
        if word.has("not"):
            word.used = _denies_the_old_price(word) or _denies_the_wrong_time(word)
        elif not word.used:
            word.used = _restates_the_date(word)
    if passage.has("postpone"):
        use(word for word in passage.find("postpone") if word.sentence.has("until"))
        use(word for word in passage if word.text.endswith("have been"))


def _denies_the_old_price(negation: Word) -> bool:
    """`12.40, not 12.00`."""
    if len(negation.passage.find("money")) < 2:
        return False
    return any(price.at < negation.at or newness(price, "money") < 0 for price in negation.clause.find("money"))


def _denies_the_wrong_time(negation: Word) -> bool:
    """`Not until 3 March` and `by order date, not invoice date`, unless it is said of one customer."""
    clause, after = negation.clause, meant(negation.after())
    if clause.has("buyer", "name"):
        return False
    return (
        any_has(after[:4], "date", "money", "until", "change", "window", "announced", "old")
        or (clause.has("before", "until", "old") and clause.has("effective", "happen"))
        or any(word.text in ("invoice", "delivery") for word in after[:3])
    )


def _restates_the_date(word: Word) -> bool:
    """`Only from 3 March`, `if ordered from 3 March` and `the old price holds until then`."""
    clause = word.clause
    if word.has("only"):
        about_dates = word.segment.has("date", "before", "old") and word.precedes(3, "effective", "date", "announced")
        return about_dates or word.step(-1).has("date", "announced")
    if word.text in ("if", "provided", "provided that", "as long as", "so long as"):
        of_the_item = word.step(1).has("item") and word.precedes(2, "product") and word.sentence.has("date")
        return of_the_item or (clause.has("date") and clause.has("effective"))
    if word.has("expire") and (word.has("until", "to") or clause.has("old")):
        return word.passage.has("postpone", "not", "old") or not word.precedes(2, "date")
    return False


def _refuse_an_undoing(passage: Passage, roles: dict[Word, str]) -> None:
    """A `but` or a `would have` in a notice that is neither moved nor withdrawn may be a withdrawal in other words."""
    if not passage.has("postpone", "advance"):
        for word in passage.find("contrast", "would", "before"):
            if not _is_explained(word, roles):
                raise Doubt(f"{unexplained(word)} was not understood")
    elif asked := [
        word
        for word in passage.find("request", "dispute")
        if not word.follows(6, "postpone", "advance") or word.has("dispute")
    ]:
        raise Doubt(f"{unexplained(asked[0])} leaves open whether it was moved")
    for item in passage.find("product"):
        if item.precedes(2, "same") and not item.clause.has("money"):
            raise Doubt(f"{passage.quote(item.clause)} may leave that item out")
    for sentence in passage.sentences[1:]:
        if sentence.has("old") and sentence.has("price") and not sentence.has("money", "date", "before", "first"):
            raise Doubt(f"{passage.quote(sentence)} was not understood")


def _is_explained(word: Word, roles: dict[Word, str]) -> bool:
    """Whether a `would`, a `before` or a `but` leads to a date or a price."""
    if word.has("would"):
        return _would_is_explained(word, [*roles.values()])
    if word.has("before"):
        of_the_terms = word.clause.has("date", "money", "price", "same", "effective") and not word.precedes(1, "happen")
        return of_the_terms or "(" in word.mark
    rest = [other for other in word.sentence if other.at > word.at]
    return any_has(rest, "date", "money", "same") or (any_has(rest, "effective") and not any_has(rest, "unknown"))


def _would_is_explained(would: Word, roles: list[str]) -> bool:
    """It tells of a date that was moved, or reports what was announced."""
    moved = (
        sum(role != "announced" for role in roles) > 1 and would.clause.has("not") and not would.passage.has("before")
    )
    reported = "announced" in roles and would.text == "would" and would.step(1).text != "have"
    return moved or reported or roles.count("effective") > 1


def _effective(passage: Passage, roles: dict[Word, str]) -> date | Open:
    candidates = [day for day, role in roles.items() if role != "announced"]
    candidates = candidates or [day for day in roles if day.precedes(4, "effective")]
    if not candidates and passage.has("effective") and len(roles) > 1:
        return one_of(_UNCLEAR, *(day.value for day in roles))
    if not candidates:
        raise Doubt("it gives no effective date")
    for day in candidates:
        if not roles[day] and day.clause.has("unknown") and not day.clause.has("first"):
            raise Doubt(f"{unexplained(day)} was not understood")
    if len({day.value for day in candidates}) == 1:
        return _only_date(passage, candidates)
    return _date_that_stands(passage, candidates, roles)


def _only_date(passage: Passage, mentions: list[Word]) -> date | Open:
    day = mentions[-1]
    if passage.has("postpone", "advance") and not _is_moved_to(day):
        raise Doubt("it was moved, and the new date is not given")
    if passage.has("before", "until") and not passage.has("not", "old", "postpone", "except"):
        if all(any_has(word.before("date")[:3], "before", "until") for word in mentions):
            raise Doubt(f"{unexplained(day)} is not a starting date")
    return _start(day)


def _is_moved_to(day: Word) -> bool:
    before = day.before()
    return day.step(-1).has("to") or (any_has(before[:7], "to") and not any_has(before[:2], "from"))


def _date_that_stands(passage: Passage, candidates: list[Word], roles: dict[Word, str]) -> date | Open:
    """The latest, or the earliest if it was brought forward, so long as the words account for the others."""
    values = {day.value for day in candidates}
    if not all(isinstance(value, date) for value in values):
        return one_of(_SEVERAL, *values)
    chosen = (min if passage.has("advance") else max)(candidates, key=lambda day: day.value)
    given_up = newness(chosen, "date") <= OLD and not chosen.step(-1).has("until")
    if given_up or len(values) > 3:
        return one_of(_UNCLEAR, *values)
    others = [day for day in candidates if day.value != chosen.value]
    moved = passage.has("postpone", "advance")
    stray = not any(roles[day] or day.clause.has("before", "disregard", "replaced") for day in others)
    if moved or (stray and roles[chosen] == "effective") or all(map(_is_stale, others)):
        return _start(chosen)
    return one_of(_UNCLEAR, *values)


def _is_stale(day: Word) -> bool:
    return day.clause.has("first") or newness(day, "date") < 0


def _start(day: Word) -> date | Open:
    """`After 14 December` may or may not include the day."""
    value: date | Open = day.value
    earlier = day.step(-1)
    if earlier.has("after") and isinstance(value, date) and earlier.step(-1).text not in ("or", "per", "and"):
        return Open(f"{unexplained(day)} may not include that day", (value, value + timedelta(1)))
    return value
