"""Reads the figures of the claim in a customer's backup."""

from collections.abc import Sequence
from typing import Any

from grammar.facts import Line, Open, one_of
from grammar.prose.counts import role_of
from grammar.prose.negations import resolve_negations
from grammar.prose.phrases import Passage, Word, any_has, cue

_SEVERAL = "it gives several counts of cases"


def read_item(passage: Passage) -> str | Open:
    named = [word.value for word in passage.find("product")]
    return one_of("it names more than one item" if named else "it names no item", *named)


def read_cases(passage: Passage, line: Line | None, shortage: bool) -> int | Open:
    """A misread figure cannot pass unnoticed: the rules check that the claim's figures give the amount deducted."""
    invoiced = line.cases if line and isinstance(line.cases, int) else None
    counts = [word for word in passage.find("count") if word.value or word.step(1).has("unit")]
    if not counts:
        return Open("it gives no count of cases", low=1)
    if len(counts) > 1:
        counts = [word for word in counts if _may_count_cases(word, invoiced, shortage)] or counts
    others = [word for word in counts if word.value != invoiced]
    if not shortage or not others:
        return one_of(_SEVERAL, *(word.value for word in others or counts))
    resolve_negations(passage)
    return _cases_short([word for word in others if word.has("count")], invoiced, len(others) < len(counts))


def _may_count_cases(count: Word, invoiced: int | None, shortage: bool) -> bool:
    if shortage and (not invoiced or count.value <= invoiced):
        return True
    return count.precedes(2, "unit") or count.follows(3, "unit", "quantity")


def _cases_short(counts: list[Word], invoiced: int | None, states_invoiced: bool) -> int | Open:
    """`counts` are those that differ from the cases invoiced."""
    roles = {word: role_of(word) for word in counts}
    values = {word.value for word in counts}
    short = {word.value for word in counts if roles[word] == "short" and word.clause.has("short")}
    got = {word.value for word in counts if roles[word] == "got"} - short
    if len(values) == 1 and invoiced:
        most_came = got and counts[0].value * 2 > invoiced and not counts[0].sentence.has("short")
        if states_invoiced or most_came:
            return _short_or_received(counts, invoiced, called_short=bool(short), called_received=bool(got))
    readings = short or {max(values) - value for value in got if value < max(values)} or values
    if len(readings) == 2 and sum(readings) == invoiced:
        readings &= {word.value for word in counts if not word.precedes(2, "got") and not word.follows(1, "got")}
    return one_of(_SEVERAL, *sorted(readings))


def _short_or_received(counts: list[Word], invoiced: int, called_short: bool, called_received: bool) -> int | Open:
    """The shortage, where `counts` all give one figure. Failing words, a small one is taken as the cases short."""
    value: int = counts[0].value
    if called_short:
        plainly = any(word.follows(2, "short") or any_has(word.after("count"), "short") for word in counts)
        return value if plainly or value * 2 <= invoiced else invoiced - value
    negated = value * 2 > invoiced and any(word.text in ("never", "not") for word in counts[0].before())
    middling = not called_received and value * 2 < invoiced < value * 3
    if negated or middling:
        return one_of("whether its count is of cases short or of cases received is unclear", value, invoiced - value)
    return value if value * 2 < invoiced and not called_received else invoiced - value


def read_prices(passage: Passage, line: Line | None, amount: int | Open) -> dict[str, Any]:
    """The rate claimed per case, and the price paid per case."""
    sums = passage.find("money")
    figures = [word for word in sums if word.value != amount] or sums
    invoiced = line.price if line and isinstance(line.price, int) else None
    rest = [word for word in figures if word.value != invoiced]
    rate = one_of("it does not give one rate per case", *(word.value for word in rest or figures))
    if invoiced is None:
        return {"rate": rate, "paid": rate if len(figures) == 1 else Open("the invoiced price is not known")}
    return {"rate": rate, "paid": _paid(rest, figures, invoiced)}


def _paid(rest: Sequence[Word], figures: Sequence[Word], invoiced: int) -> int | Open:
    """`rest` are the `figures` that differ from the invoiced price."""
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
    if figure.value * 2 > invoiced:
        called_a_gap = figure.value < invoiced and figure.step(-1).has("by", "gap")
        return called_a_gap and not _is_near(figure, "paid", "price")
    return figure.segment.has("gap") or not _is_near(figure, "paid") or _is_near(figure, "by")


def _is_near(figure: Word, *tags: str) -> bool:
    return figure.clause.has(*tags) and any_has([*figure.before("money"), *figure.after("money")], *tags)
