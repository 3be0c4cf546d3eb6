"""Reads the figures of the claim in a customer's backup."""

from collections.abc import Sequence
from typing import Any

from grammar.facts import Line, Open, one_of
from grammar.prose.counts import resolve_negations, role_of
from grammar.prose.phrases import Passage, Word, any_has, cue, meant


def read_item(passage: Passage) -> str | Open:
    named = [word.value for word in passage.find("product")]
    return one_of("it names more than one item" if named else "it names no item", *named)


def read_cases(passage: Passage, line: Line | None, shortage: bool) -> int | Open:
    """A misread figure cannot pass unnoticed: the rules check that the claim's figures give the amount deducted."""
    counts = [word for word in passage.find("count") if word.value or word.step(1).has("unit")]
    sure = [word for word in counts if word.step(1).has("unit") or any_has(word.before("count")[:4], "unit", "quantity") or word.step(2).has("unit")]
    values = list(dict.fromkeys(word.value for word in (counts if shortage else sure or counts)))
    if not values:
        return Open("it gives no count of cases", low=1)
    if len(values) == 1 and not shortage:
        return int(values[0])
    invoiced = line.cases if line else None
    if not shortage:
        return one_of("it gives several counts of cases", *([value for value in values if value != invoiced] or values))
    resolve_negations(passage)
    counts = [word for word in counts if word.has("count")]
    if invoiced in values and len(values) > 1:
        counts = [word for word in counts if word.value != invoiced]
    roles = {word: role_of(word) for word in counts}
    short = [word.value for word, role in roles.items() if role == "short"]
    if len({word.value for word in counts}) > 1:
        due = max(word.value for word in counts)
        got = [word.value for word, role in roles.items() if role == "got" and word.value < due]
        return one_of("it gives several counts of cases", *(short or [due - value for value in got] or values))
    if not counts or invoiced not in values or len(values) == 1 or not isinstance(invoiced, int):
        return int(values[0])
    [value] = {word.value for word in counts}
    tight = any(any_has([*meant(word.before("count"))[:2], *word.after("count")], "short") for word in counts)
    return int(value if short and (tight or value * 2 <= invoiced) or value * 2 < invoiced and "got" not in roles.values() else invoiced - value)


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
