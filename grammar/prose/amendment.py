"""Reads what an amendment changes."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from grammar.facts import Open, Promotion, one_of
from grammar.prose.changes import newest, newness
from grammar.prose.doubt import Doubt, account, discard_noise, unexplained, use
from grammar.prose.phrases import Passage, Word, any_has, cue, first, meant
from grammar.prose.signing import STATUS, read_signing

TOPICS = (*STATUS, "rate", "window", "start", "end", "change", "same", "oral", "vague", "finish", "label", "parties")
FIELDS = ("signed", "rate", "start", "end")


def read_amendment(passage: Passage, promotions: Mapping[str, Promotion]) -> dict[str, Any]:
    discard_noise(passage)
    ids = [word for word in passage.find("id") if not word.used]
    promotion = one_of("it does not name one promotion", *(word.value for word in ids))
    use(ids)
    confirmed = promotions.get(promotion) if isinstance(promotion, str) else None
    terms, standing = _split(passage)
    try:
        fields = _changes(terms, confirmed)
    except Doubt as doubt:
        fields = dict.fromkeys(FIELDS, Open(str(doubt)))
    try:
        fields["signed"] = read_signing(standing, [word for word in standing if word.has("date")])
        use([word for word in standing if word.has("count") and word.value <= 2])
        use([word for word in standing if word.has("condition", "except") and fields["signed"] is None])
        use(passage.find("money", "date"), _harmless(terms, confirmed))
        account(passage, TOPICS, "not", "condition", "except", "only", "hedge", "withdraw", "heap")
    except Doubt as doubt:
        # What it changes stands if the doubt is only whether it was signed.
        unsure = "signed" not in fields or "sign" in str(doubt)
        fields |= dict.fromkeys(FIELDS[:1] if unsure and len(passage.find("unknown")) < 3 else FIELDS, Open(str(doubt)))
    return {"promotion": promotion, **fields}


def _split(passage: Passage) -> tuple[list[Word], list[Word]]:
    """The words that say what changes, and those that say whether it was signed."""
    terms: list[Word] = []
    standing: list[Word] = []
    side = terms
    for number, sentence in enumerate(passage.sentences):
        changes = sentence.has("id", "money") or any(_partner(word).tags for word in sentence.find("date")) and sentence.has("window")
        changes = changes or (side is terms and sentence.has("window", "start", "end", "rate", "same") and not sentence.has("sign", "unsigned", "withdraw", "returned"))
        if not changes:
            side = standing if sentence.has(*STATUS, "oral") and number else side
            side += sentence
            continue
        side = terms
        for word in sentence:
            if word is word.clause[0] and sentence.has("sign", "unsigned"):
                if word.clause.has("sign", "unsigned", "filed") and not word.clause.has("money", "window", "end"):
                    side = standing
                elif word.clause.has("id", "money", "window", "end", "start"):
                    side = terms
            side.append(word)
    return terms, standing


def _partner(day: Word) -> Word:
    """The date that ends the period which `day` starts."""
    joiner = day.step(1)
    if joiner.has("date") and joiner.mark in ("-", "~"):
        return joiner
    return first([day.step(2)], "date") if joiner.has("to") or joiner.text == "and" else first([], "date")


def _changes(words: list[Word], confirmed: Promotion | None) -> dict[str, Any]:
    rates = [word for word in words if word.has("money")]
    dates = [word for word in words if word.has("date")]
    for word in dates:
        if cue(word, "date", "sent", "filed", "window", "start", "end", "change", "id").has("sent", "filed") and not word.clause.has("window", "start", "end", "id"):
            dates = [other for other in dates if other is not word]
    for word in rates:
        stepped = word.step(-1).has("by") and not word.clause.has("replace", "substitute") or any_has(meant(word.before())[:1], "step") and not word.step(-1).has("to")
        if stepped or word.step(1).text == "per" and word.step(2).has("bulk") and word.step(2).text != "each":
            raise Doubt(f"{unexplained(word)} is not a rate per case")
    old = confirmed.rate if confirmed else None
    rate = newest(rates, "money", "it gives more than one rate", old) if rates else None
    if rate == old and rates and rates[0].clause.has("same") and dates:
        rate = None
    if rate is None and not dates:
        raise Doubt("it does not say what it changes")
    return {"rate": rate, **_window(dates, confirmed, rate is not None)}


def _window(dates: list[Word], confirmed: Promotion | None, changes_rate: bool) -> dict[str, Any]:
    if not dates:
        return {"start": None, "end": None}
    if not confirmed or not all(isinstance(day, date) for day in (confirmed.start, confirmed.end, *(w.value for w in dates))):
        return _window_by_order(dates)
    new = {word.value: word for word in dates if word.value not in (confirmed.start, confirmed.end)}
    if not new and changes_rate and dates[0].segment.has("same"):
        return {"start": None, "end": None}
    if len(new) == 2:
        (start, opening), (end, closing) = sorted(new.items())
        if newness(opening, "date") > -2 or newness(closing, "date") == newness(opening, "date") or len(dates) > 3:
            if _partner(opening) is closing and not (len(dates) == 2 and _extends(opening)) or _edge(opening) != "end" and _edge(closing) != "start":
                return {"start": start, "end": end}
    if len(new) == 1:
        [(day, word)] = new.items()
        edge = "start" if _partner(word).value == confirmed.end and day < confirmed.end else _edge(word)
        if day > confirmed.end and edge != "start" or day > confirmed.end and word.passage.has("end") and any(w.value == confirmed.end for w in dates):
            return {"start": None, "end": day}
        if edge and day < confirmed.end and not (changes_rate and edge == "start" and len(dates) == 1):
            return {"start": None, "end": None, edge: day}
    raise Doubt("which dates are the new window is unclear")


def _window_by_order(dates: list[Word]) -> dict[str, Any]:
    """Without the confirmed dates to go by, only a single period or a single last day can be read."""
    if len(dates) == 2 and _partner(dates[0]) is dates[1] and not _extends(dates[0]):
        return {"start": dates[0].value, "end": dates[1].value}
    if len(dates) == 1 and _edge(dates[0]) == "end":
        return {"start": None, "end": dates[0].value}
    raise Doubt("which dates are the new window is unclear")


def _extends(opening: Word) -> bool:
    """In `moves the last day from A to B`, A is no first day."""
    return opening.step(-1).has("from") and any_has(opening.before()[1:], "end") and not any_has(opening.before()[1:], "start")


def _edge(day: Word) -> str:
    word = cue(day, "date", "start", "end")
    return "end" if word.has("end") else "start" if word.has("start") else "end" if day.step(-1).has("to") else ""


def _harmless(words: list[Word], confirmed: Promotion | None) -> list[Word]:
    """The words that could narrow an amendment, where they only say what it leaves alone."""
    harmless = [word for word in words if word.has("product") and confirmed and confirmed.items == (word.value,)]
    for word in words:
        near = [*meant(word.before())[:3], *meant(word.after())[:4]]
        if word.has("not"):
            ok = any_has(near, "change", "same", "date", "money", "old", "window", "rate", "start", "end") and not any_has(near, "happen", "buyer") or any(w.text.startswith(("touch", "affect")) for w in near)
        elif word.has("only"):
            ok = any_has(near, "rate", "window", "end", "start", "change", "date") and not any_has(near, "receiver", "unknown", "label")
        elif word.has("withdraw"):
            ok = any_has(word.after()[:7], "date", "money", "window", "rate", "old") or word.clause.has("old") and word.clause.has("date", "money", "window")
        else:
            ok = word.text in ("if", "provided that", "as long as", "so long as") and word.clause.has("window") and word.sentence.has("date")
        if ok:
            harmless.append(word)
    return harmless
