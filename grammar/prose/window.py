"""Reads the new first and last days that an amendment gives a promotion."""

from datetime import date
from typing import Any

from grammar.facts import Promotion
from grammar.prose.changes import OLD, newness
from grammar.prose.doubt import Doubt
from grammar.prose.phrases import NO_WORD, Word, any_has, cue, first

_UNCLEAR = "which dates are the new window is unclear"


def read_window(dates: list[Word], confirmed: Promotion | None, changes_rate: bool) -> dict[str, Any]:
    """A date that the confirmation already gives is the old one."""
    first_day, last_day = old = (confirmed.start, confirmed.end) if confirmed else (None, None)
    all_read = all(isinstance(word.value, date) for word in dates)
    if not (all_read and isinstance(first_day, date) and isinstance(last_day, date)):
        return _as_written(dates)
    if _is_one_period(dates) and dates[0].value != last_day and dates[1].value not in old:
        return {"start": None if dates[0].value == first_day else dates[0].value, "end": dates[1].value}
    new = {word.value: word for word in dates if word.value not in old}
    if not new and changes_rate and dates[0].segment.has("same"):
        return {}
    if len(new) == 2:
        (start, opening), (end, closing) = sorted(new.items())
        if len(dates) > 3 or _are_both_edges(opening, closing):
            return {"start": start, "end": end}
    if len(new) == 1:
        [(day, word)] = new.items()
        edge = "start" if period_end(word).value == last_day and day < last_day else _edge(word)
        if day > last_day and (edge != "start" or word.sentence.has("end")):
            return {"end": day}
        may_date_the_rate = changes_rate and edge == "start" and len(dates) == 1
        if edge and day < last_day and not may_date_the_rate:
            return {edge: day}
    raise Doubt(_UNCLEAR)


def _as_written(dates: list[Word]) -> dict[str, Any]:
    """Without the confirmed dates to go by, only a single period or a single last day can be read."""
    if _is_one_period(dates):
        return {"start": dates[0].value, "end": dates[1].value}
    if len(dates) == 1 and _edge(dates[0]) == "end":
        return {"end": dates[0].value}
    raise Doubt(_UNCLEAR)


def period_end(day: Word) -> Word:
    """The date that ends the period which `day` starts."""
    joiner = day.step(1)
    if joiner.has("date") and joiner.mark in ("-", "~"):
        return joiner
    return first([day.step(2)], "date") if joiner.has("to") or joiner.text == "and" else NO_WORD


def _is_one_period(dates: list[Word]) -> bool:
    return len(dates) == 2 and period_end(dates[0]) is dates[1] and not _moves_the_end(dates[0])


def _are_both_edges(opening: Word, closing: Word) -> bool:
    """Whether two new dates are a first and a last day, as opposed to two values of the same one."""
    edges = _edge(opening), _edge(closing)
    if (period_end(opening) is closing or edges == ("start", "end")) and not _moves_the_end(opening):
        return True
    weight = newness(opening, "date")
    superseded = weight <= OLD and newness(closing, "date") > weight
    return not superseded and edges[0] != "end" and edges[1] != "start"


def _moves_the_end(opening: Word) -> bool:
    """In `moves the last day from A to B`, A is no first day."""
    earlier = opening.before()[1:]
    return opening.step(-1).has("from") and any_has(earlier, "end") and not any_has(earlier, "start")


def _edge(day: Word) -> str:
    word = cue(day, "date", "start", "end")
    if word.tags:
        return "end" if word.has("end") else "start"
    return "end" if day.step(-1).has("to") else ""
