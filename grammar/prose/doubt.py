"""The gate that every reader of prose passes: whatever it did not account for is a reason to ask."""

from collections.abc import Iterable, Sequence

from grammar.prose.phrases import Group, Passage, Word, meant

VALUES = ("date", "money", "id", "count", "figure", "product")


class Doubt(Exception):
    """The text does not settle what is being read from it. The argument says why."""


def discard_noise(passage: Passage) -> None:
    """Takes numbers that name or measure something else (door 14, 45 minutes) out of the counts."""
    for word in passage.find("count", "figure", "product"):
        if not word.has("product"):
            _class_number(word)
        elif _is_too_short_for_a_code(word):
            word.value = int(word.text)
            word.retag(["count"], ["product"])


def _is_too_short_for_a_code(product: Word) -> bool:
    """`12` is a count even if an item has that code, unless it is written `item 12` or `#12`."""
    short = len(product.text) < 4 and product.text.isdecimal()
    return short and not product.step(-1).has("item") and "#" not in product.mark


def _class_number(number: Word) -> None:
    later = number.step(1)
    attached = not later.mark.strip("~")
    if attached and later.has("unit"):
        return
    earlier = number.step(-1)
    if earlier.has("number"):
        earlier = earlier.step(-1)
    digits = len(number.text) if number.text.isdecimal() else 0
    if digits > 4 and number.has("count") and not earlier.has("item") and number.passage.has("product"):
        number.retag(["plain"], ["count"])
    elif digits > 2 and earlier.has("item") and "," not in number.mark:
        number.value = number.text
        number.retag(["product"], ["count"])
    elif attached and later.has("bulk") and not earlier.has("label"):
        number.retag(["heap"], ["count", "figure"])
    elif _names_something(number, earlier) or (attached and _measures(later)) or "°" in later.mark:
        _discard(number, later)


def _discard(number: Word, later: Word) -> None:
    """In `pallet 2 of 6`, the second number goes with the first."""
    number.retag(["plain", "duration"] if later.has("period") else ["plain"], ["count", "figure"])
    if later.text == "of" and (total := later.step(1)).has("count") and total.value < 10:
        total.retag(["plain"], ["count"])


def _names_something(number: Word, earlier: Word) -> bool:
    return "#" in number.mark or _labels(earlier, number) or _is_suffix(earlier, number)


def _labels(label: Word, number: Word) -> bool:
    """A word that could be about cases (`load 780`, `records 11`) labels only a long number."""
    if not label.has("label") or number.mark not in ("", "#", ":", "~", "#:") or number.has("spelled"):
        return False
    if len(number.text) > 3 or label.text in ("dock", "depot", "dc", "store"):
        return True
    inflected = label.text.endswith(("s", "ed", "ing"))
    return not inflected and not label.has("say", "got", "due", "quantity", "telling", "receiver")


def _is_suffix(earlier: Word, number: Word) -> bool:
    """Written with no space after the word before it: `copy(2)`, `bay14`."""
    if number.mark == "(":
        return earlier.end + 1 == number.start
    if number.mark or earlier.end != number.start:
        return False
    return earlier.has("unknown", "exception", "label") and not earlier.has("short", "got", "due", "quantity", "small")


def _measures(word: Word) -> bool:
    """`minutes` in `45 minutes`, but not `item` in `6 item 40211`, nor the label of the next field."""
    if not word.has("measure"):
        return False
    following = word.step(1)
    return following.mark != ":" and not (word.has("item") and following.has("product"))


def is_foreign(group: Group) -> bool:
    """Too little of it is known for the rest to be harmless."""
    if group.has("foreign"):
        return True
    if not group.has("unknown"):
        return False
    unknown = sum(len(word.text) > 2 for word in group.find("unknown"))
    values = len(group.find(*VALUES))
    others = len(group) - values
    if unknown <= (1 if values else 0):
        return False
    return unknown * 2 > others if unknown < 3 else unknown * 2 >= others


def _is_stamp(clause: Group) -> bool:
    """A system's name in brackets, before the text proper."""
    word = clause[0]
    return word.at == 0 and len(clause) == 1 and len(word.text) < 5 and "(" in word.mark


def _is_slight(segment: Group) -> bool:
    """Initials, or words such as `they did` that only confirm."""
    if len(segment) == 1 and len(segment[0].text) < 4:
        return True
    if segment.has("unknown", "not"):
        return False
    return len(meant(segment)) < 2 and all(word.has("small", "them") for word in segment)


def account(passage: Passage, topics: Sequence[str], *risky: str) -> None:
    """Raises unless every value and `risky` word was used, and every segment is on one of `topics`."""
    for word in passage.find(*VALUES, "reverse", "fraction", *risky):
        if not word.used:
            raise Doubt(f"{unexplained(word)} was not understood")
    if passage.has("unknown", "foreign"):
        for clause in passage.clauses:
            if is_foreign(clause) and not _is_stamp(clause):
                raise Doubt(f"{passage.quote(clause)} was not understood")
    for segment in passage.segments:
        on_topic = segment.has(*topics, *VALUES) or any(word.used for word in segment)
        if not on_topic and not _is_slight(segment):
            raise Doubt(f"{passage.quote(segment)} was not understood")


def unexplained(word: Word) -> str:
    passage = word.passage
    within = f" in {passage.quote(word.clause)}" if len(word.clause) > 1 else ""
    return f"{passage.quote([word])}{within}"


def use(*groups: Iterable[Word]) -> None:
    for words in groups:
        for word in words:
            word.used = True
