"""Reads what an amendment changes."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from grammar.facts import Open, Promotion, one_of
from grammar.prose.changes import newest, newness
from grammar.prose.doubt import Doubt, account, discard_noise, unexplained, use
from grammar.prose.phrases import NO_WORD, Group, Passage, Word, any_has, cue, first, meant
from grammar.prose.signing import STATUS, read_signing
from grammar.values import prefix

TOPICS = (
    *STATUS,
    "rate",
    "window",
    "start",
    "end",
    "change",
    "same",
    "oral",
    "vague",
    "finish",
    "label",
    "parties",
    "dating",
)
TERMS = ("rate", "start", "end")
_UNCLEAR = "which dates are the new window is unclear"


def read_amendment(passage: Passage, promotions: Mapping[str, Promotion], others: Sequence[str]) -> dict[str, Any]:
    """`others` are the texts of all the amendments on file."""
    discard_noise(passage)
    ids = [word for word in passage.find("id") if not word.used]
    named = [word for word in ids if prefix(word.value) in map(prefix, promotions)] or ids
    promotion = one_of("it does not name one promotion", *(word.value for word in named))
    confirmed = promotions.get(promotion) if isinstance(promotion, str) else None
    terms, standing = _split(passage)
    use(
        [word for word in ids if word in named or word in standing and prefix(word.value) != prefix(named[0].value)],
        passage.find("date"),
        [word for word in terms if word.has("money")],
        _harmless(terms, confirmed),
    )
    fields: dict[str, Any] = {"promotion": promotion}
    try:
        fields |= _changes(terms, confirmed, [text for text in others if text is not passage.text])
    except Doubt as doubt:
        fields |= dict.fromkeys(TERMS, Open(str(doubt)))
    try:
        fields["signed"] = read_signing(standing)
    except Doubt as doubt:
        fields["signed"] = Open(str(doubt))
    use(
        [
            word
            for word in passage.find("count")
            if word.value <= 9 and (word in standing or word.has("spelled")) and not word.precedes(1, "unit")
        ]
    )
    if fields["signed"] is None:
        # Nothing that narrows it matters, since it never came into force.
        use(
            [
                word
                for word in passage
                if word.has("condition", "except", "only", "not", "would")
                or word.text == "half"
                or word.has("reverse")
                and word in standing
                and word.text.startswith(("ineff", "no eff", "null"))
            ]
        )
    try:
        account(passage, TOPICS, "not", "condition", "except", "only", "hedge", "withdraw", "heap", "ordinal", "month")
        if fields["signed"] is not None:
            _refuse_more_terms(terms, standing)
    except Doubt as doubt:
        fields |= dict.fromkeys(("signed", *TERMS), Open(str(doubt)))
    return fields


def _refuse_more_terms(terms: list[Word], standing: list[Word]) -> None:
    """An amendment in force must state each change with its value."""
    for word in standing:
        if (
            word.has("money")
            or word.text in ("window", "fortnight")
            and not word.clause.has("sign")
            or word.has("window", "rate")
            and not word.has(*STATUS, "dating")
            and not word.clause.has(*STATUS)
            or word.has("id")
            and not word.follows(2, "label", "number", "reference")
            and not word.clause.has("sign") | word.clause.has("filed")
        ):
            raise Doubt(f"{unexplained(word)} may change its terms again")
    for word in terms:
        if (
            word.has("duration")
            and (word.step(-1).has("by") or word.precedes(2, "later", "first"))
            or word.text == "fortnight"
        ):
            raise Doubt(f"{unexplained(word)} moves a date without giving it")


def _split(passage: Passage) -> tuple[list[Word], list[Word]]:
    """The words that say what changes, and those that say whether it was signed."""
    terms: list[Word] = []
    standing: list[Word] = []
    side = terms
    for number, sentence in enumerate(passage.sentences):
        if number and not _states_terms(sentence, side is terms):
            side = standing if sentence.has(*STATUS, "oral", "date") else side
            side += sentence
            continue
        side = terms
        for word in sentence:
            clause = word.clause
            if word is clause[0] and sentence.has("sign", "unsigned"):
                if clause.has("sign", "unsigned") and not clause.has("money", "window", "end"):
                    side = standing
                elif clause.has("id", "money", "window", "end", "start"):
                    side = terms
            side.append(word)
    return terms, standing


def _states_terms(sentence: Group, carrying_on: bool) -> bool:
    dates = sentence.find("date")
    ranged, of_status = any(_partner(day).tags for day in dates), sentence.has("sign", "unsigned", "returned")
    period = (
        len(dates) > 1 and (ranged or not of_status)
        if sentence.has("window")
        else ranged and carrying_on and not sentence.has(*STATUS)
    )
    if (
        sentence.has("money")
        or period
        or any(not word.used for word in sentence.find("id"))
        and not sentence.has("sign")
    ):
        return True
    if (
        not carrying_on
        or sentence.has("sign", "unsigned", "withdraw", "returned", "checked", "not")
        and not sentence.has("window", "same")
    ):
        return False
    edge = any(word.precedes(2, "dating", "date") or " " in word.text for word in sentence.find("start", "end"))
    return (edge or sentence.has("window", "rate", "same")) and not sentence.has("sign", "unsigned", "withdraw")


def _partner(day: Word) -> Word:
    """The date that ends the period which `day` starts."""
    joiner = day.step(1)
    if joiner.has("date") and joiner.mark in ("-", "~"):
        return joiner
    return first([day.step(2)], "date") if joiner.has("to") or joiner.text == "and" else NO_WORD


def _changes(words: list[Word], confirmed: Promotion | None, others: list[str]) -> dict[str, Any]:
    rates = [word for word in words if word.has("money")]
    if len({id(word.sentence) for word in rates}) > 1 and rates[-1].sentence.has("sign"):
        raise Doubt(f"{unexplained(rates[-1])} may change its rate again")
    dates = [word for word in words if word.has("date") and not _dates_the_paper(word)]
    for word in rates:
        by = word.step(-1).has("by") and not word.clause.has("replace", "substitute")
        stepped = by or word.follows(1, "step") and not word.step(-1).has("to", "from") and word.step(-1).text != "of"
        if stepped or word.step(1).text == "per" and word.step(2).has("bulk") and word.step(2).text != "each":
            raise Doubt(f"{unexplained(word)} is not a rate per case")
    old = confirmed.rate if confirmed else None
    # Only a rate that another amendment brought in can be changed back to the confirmed one.
    fresh = [
        word for word in rates if word.value != old and not any(word.text.lstrip("$£€ ") in text for text in others)
    ]
    changed = (
        fresh
        if len({word.value for word in fresh}) == 1 and {word.value for word in rates} <= {old, fresh[0].value}
        else rates
    )
    reverts = (
        any(word.value == old and newness(word, "money") > 1 for word in rates)
        and all(newness(word, "money") < -1 for word in fresh)
        and not words[0].sentence.has("substitute")
    )
    rate = newest(rates if reverts else changed, "money", "it gives more than one rate", old) if rates else None
    if rate == old and rates and rates[0].clause.has("same") and dates:
        rate = None
    if rate is None and not dates:
        raise Doubt("it does not say what it changes")
    return {"rate": rate, "start": None, "end": None} | (_window(dates, confirmed, rate is not None) if dates else {})


def _dates_the_paper(day: Word) -> bool:
    """`issued 3 March`, in the sentence that states the change."""
    return (
        day.follows(1, "drafted") and not day.clause.has("window", "start", "end") and len(day.clause.find("date")) == 1
    )


def _window(dates: list[Word], confirmed: Promotion | None, changes_rate: bool) -> dict[str, Any]:
    """A date that the confirmation already gives is the old one."""
    old = (confirmed.start, confirmed.end) if confirmed else (None, None)
    first_day, last_day = old
    if not (
        isinstance(first_day, date)
        and isinstance(last_day, date)
        and all(isinstance(word.value, date) for word in dates)
    ):
        return _window_as_written(dates)
    if (
        len(dates) == 2
        and _partner(dates[0]) is dates[1]
        and not _moves_the_end(dates[0])
        and dates[0].value != last_day
        and dates[1].value not in old
    ):
        return {"start": None if dates[0].value == first_day else dates[0].value, "end": dates[1].value}
    new = {word.value: word for word in dates if word.value not in old}
    if not new and changes_rate and dates[0].segment.has("same"):
        return {}
    if len(new) == 2:
        (start, opening), (end, closing) = sorted(new.items())
        superseded = (
            newness(opening, "date") < -1 and newness(closing, "date") > newness(opening, "date") and len(dates) < 4
        )
        period = _partner(opening) is closing and not _moves_the_end(opening) or len(dates) > 3
        period = period or (_edge(opening), _edge(closing)) == ("start", "end") and not _moves_the_end(opening)
        if period or not superseded and _edge(opening) != "end" and _edge(closing) != "start":
            return {"start": start, "end": end}
    if len(new) == 1:
        [(day, word)] = new.items()
        edge = "start" if _partner(word).value == last_day and day < last_day else _edge(word)
        if day > last_day and (edge != "start" or word.sentence.has("end")):
            return {"end": day}
        if edge and day < last_day and not (changes_rate and edge == "start" and len(dates) == 1):
            return {edge: day}
    raise Doubt(_UNCLEAR)


def _window_as_written(dates: list[Word]) -> dict[str, Any]:
    """Without the confirmed dates to go by, only a single period or a single last day can be read."""
    if len(dates) == 2 and _partner(dates[0]) is dates[1] and not _moves_the_end(dates[0]):
        return {"start": dates[0].value, "end": dates[1].value}
    if len(dates) == 1 and _edge(dates[0]) == "end":
        return {"end": dates[0].value}
    raise Doubt(_UNCLEAR)


def _moves_the_end(opening: Word) -> bool:
    """In `moves the last day from A to B`, A is no first day."""
    earlier = opening.before()[1:]
    return opening.step(-1).has("from") and any_has(earlier, "end") and not any_has(earlier, "start")


def _edge(day: Word) -> str:
    word = cue(day, "date", "start", "end")
    return "end" if word.has("end") else "start" if word.has("start") else "end" if day.step(-1).has("to") else ""


def _harmless(words: list[Word], confirmed: Promotion | None) -> list[Word]:
    """The words that could narrow an amendment, where they only say what it leaves alone."""
    return [word for word in words if _is_harmless(word, confirmed)]


def _is_harmless(word: Word, confirmed: Promotion | None) -> bool:
    if word.has("product"):
        return confirmed is not None and confirmed.items == (word.value,)
    if not word.has("not", "only", "withdraw", "condition"):
        return False
    near = [*meant(word.before())[:3], *meant(word.after())[:4]]
    of_the_terms = any_has(near, "change", "same", "date", "money", "rate", "window", "start", "end", "dating", "id")
    if word.has("not"):
        return (
            (of_the_terms or any_has(near, "old", "touch"))
            and not any_has(near, "buyer")
            and not (word.precedes(2, "happen") and not word.clause.has("old", "money", "date", "rest"))
        )
    if word.has("only"):
        return of_the_terms and not any_has(near, "receiver", "unknown", "buyer", "condition")
    if word.has("withdraw"):
        return (
            word.precedes(5, "date", "money", "window", "rate", "old")
            or word.follows(3, "window", "rate", "money")
            or word.clause.has("date", "money", "window")
            and word.sentence.has("new", "replace", "substitute")
        )
    return (
        word.text == "provided"
        and word.follows(1, "id")
        or word.text in ("if", "only if", "provided", "provided that", "as long as", "so long as")
        and word.clause.has("window")
        and word.sentence.has("date")
    )
