"""Reads the figures of the claim in a customer's backup."""

from collections.abc import Sequence
from typing import Any

from grammar.facts import Line, Open, one_of
from grammar.prose.counts import resolve_negations, role_of
from grammar.prose.phrases import Passage, Word, any_has, cue


def read_item(passage: Passage) -> str | Open:
    named = [word.value for word in passage.find("product")]
    return one_of("it names more than one item" if named else "it names no item", *named)


def read_cases(passage: Passage, line: Line | None, shortage: bool) -> int | Open:
    """A misread figure cannot pass unnoticed: the rules check that the claim's figures give the amount deducted."""
    invoiced = line.cases if line and isinstance(line.cases, int) else None
    counts = [word for word in passage.find("count") if word.value or word.step(1).has("unit")]
    certain = [word for word in counts if word.precedes(2, "unit") or word.follows(3, "unit", "quantity")]
    counts = [
        word for word in counts if word in certain or shortage and word.value <= (invoiced or word.value)
    ] or counts
    others = [word for word in counts if word.value != invoiced]
    if not counts:
        return Open("it gives no count of cases", low=1)
    if not shortage or not others:
        return one_of("it gives several counts of cases", *(word.value for word in others or counts))
    resolve_negations(passage)
    return _cases_short([word for word in others if word.has("count")], invoiced, len(others) < len(counts))


def _cases_short(counts: list[Word], invoiced: int | None, states_invoiced: bool) -> int | Open:
    values = sorted({word.value for word in counts})
    short = {word.value for word in counts if role_of(word) == "short" and word.clause.has("short")}
    got = {word.value for word in counts if role_of(word) == "got"} - short
    if (
        len(values) == 1
        and invoiced
        and (states_invoiced or got and values[0] * 2 > invoiced and not counts[0].sentence.has("short"))
    ):
        [value] = values
        tight = any(word.follows(2, "short") or any_has(word.after("count"), "short") for word in counts)
        negated = value * 2 > invoiced and any(other.text in ("never", "not") for other in counts[0].before())
        if not short and (negated or not got and value * 3 > invoiced > value * 2):
            return one_of(
                "whether its count is of cases short or of cases received is unclear", value, invoiced - value
            )
        missing = (tight or value * 2 <= invoiced) if short else value * 2 < invoiced and not got
        return int(value if missing else invoiced - value)
    readings = short or {max(values) - value for value in got if value < max(values)} or set(values)
    if len(readings) == 2 and sum(readings) == invoiced:
        readings = {
            value
            for value in readings
            if any(w.value == value and not w.precedes(2, "got") and not w.follows(1, "got") for w in counts)
        }
    return one_of("it gives several counts of cases", *sorted(readings))


def read_prices(passage: Passage, line: Line | None, amount: int | Open) -> dict[str, Any]:
    """The rate claimed per case, and the price paid per case."""
    figures = [word for word in passage.find("money") if word.value != amount] or passage.find("money")
    invoiced = line.price if line and isinstance(line.price, int) else None
    rest = [word for word in figures if word.value != invoiced]
    rate = one_of("it does not give one rate per case", *(word.value for word in rest or figures))
    if invoiced is None:
        return {"rate": rate, "paid": rate if len(figures) == 1 else Open("the invoiced price is not known")}
    return {"rate": rate, "paid": _paid(rest, figures, invoiced, amount)}


def _paid(rest: Sequence[Word], figures: Sequence[Word], invoiced: int, amount: int | Open) -> int | Open:
    if not rest:
        paid = any(cue(word, "money", "paid", "due").has("paid") for word in figures)
        return Open("it gives no price paid", high=None if paid else invoiced - 1)
    values = {word.value for word in rest}
    if len(values) == 2 and sum(values) == invoiced:
        prices = {word.value for word in rest if not _is_gap(word, invoiced)}
        return one_of("which figure is the price paid is unclear", *(prices or values))
    readings = [invoiced - word.value if _is_gap(word, invoiced) else word.value for word in rest]
    return one_of("which figure is the price paid is unclear", *readings)


def _is_gap(figure: Word, invoiced: int) -> bool:
    """Whether `figure` is the difference per case, as opposed to the price paid."""
    near = [*figure.before("money"), *figure.after("money")]
    if figure.value * 2 > invoiced:
        return figure.step(-1).has("by", "gap") and figure.value < invoiced and not any_has(near, "paid", "price")
    return any_has(near, "gap", "by") or figure.segment.has("gap") or not any_has(near, "paid")
