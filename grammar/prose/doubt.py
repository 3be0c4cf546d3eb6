"""The gate that every reader of prose passes: whatever it did not account for is a reason to ask."""

from grammar.prose.phrases import Group, Passage, Word, meant

VALUES = ("date", "money", "id", "count", "figure", "product")


class Doubt(Exception):
    """The text does not settle what is being read from it. The argument says why."""


def discard_noise(passage: Passage) -> None:
    """Takes numbers that name or measure something else (door 14, 45 minutes) out of the counts."""
    for word in passage.find("count", "figure", "product"):
        earlier, later = word.step(-1), word.step(1)
        if word.has("product"):
            if len(word.text) < 4 and word.text.isdecimal() and not earlier.has("item") and "#" not in word.mark:
                word.value = int(word.text)
                word.retag(["count"], ["product"])
            continue
        if earlier.has("number"):
            earlier = earlier.step(-1)
        attached = not later.mark.strip("~")
        if later.has("unit") and attached:
            continue
        if (
            word.has("count")
            and len(word.text) > 4
            and word.text.isdecimal()
            and not earlier.has("item")
            and passage.has("product")
        ):
            word.retag(["plain"], ["count"])
        elif earlier.has("item") and len(word.text) > 2 and word.text.isdecimal() and "," not in word.mark:
            word.value = word.text
            word.retag(["product"], ["count"])
        elif later.has("bulk") and attached and not earlier.has("label"):
            word.retag(["heap"], ["count", "figure"])
        elif (
            _labels(earlier, word)
            or (
                later.has("measure")
                and attached
                and later.step(1).mark != ":"
                and not (later.has("item") and (later.step(1).has("product") or later.step(1).mark == ":"))
            )
            or "#" in word.mark
            or word.mark == "("
            and earlier.end + 1 == word.start
            or not word.mark
            and earlier.end == word.start
            and earlier.has("unknown", "exception", "label")
            and not earlier.has("short", "got", "due", "quantity", "small")
            or "°" in later.mark
        ):
            word.retag(["plain", "duration"] if later.has("period") else ["plain"], ["count", "figure"])
            if later.text == "of" and later.step(1).has("count") and later.step(1).value < 10:
                later.step(1).retag(["plain"], ["count"])


def _labels(label: Word, number: Word) -> bool:
    """A word that could be about cases (`load 780`, `records 11`) labels only a long number."""
    ambiguous = label.has("say", "got", "due", "quantity", "telling", "receiver") or label.text.endswith(
        ("s", "ed", "ing")
    )
    short = len(number.text) < 4 and label.text not in ("dock", "depot", "dc", "store")
    return (
        label.has("label")
        and number.mark in ("", "#", ":", "~", "#:")
        and not number.has("spelled")
        and not (ambiguous and short)
    )


def is_foreign(group: Group) -> bool:
    """Too little of it is known for the rest to be harmless."""
    unknown = sum("unknown" in word.tags and len(word.text) > 2 for word in group)
    values = sum(word.has(*VALUES) for word in group)
    if group.has("foreign"):
        return True
    return unknown > (values > 0) and unknown * 2 >= len(group) - values + (unknown < 3)


def _is_stamp(clause: Group) -> bool:
    """A system's name in brackets, before the text proper."""
    word = clause[0]
    return word.at == 0 and len(clause) == 1 and len(word.text) < 5 and "(" in word.mark


def _is_slight(segment: Group) -> bool:
    """Initials, or words such as `they did` that only confirm."""
    return (
        len(segment) == 1
        and len(segment[0].text) < 4
        or not segment.has("unknown", "not")
        and len(meant(segment)) < 2
        and all(word.has("small", "them") for word in segment)
    )


def account(passage: Passage, topics: tuple[str, ...], *risky: str) -> None:
    """Raises unless every value and `risky` word was used, and every segment is on one of `topics`."""
    for word in passage:
        if not word.used and word.has(*VALUES, "reverse", "fraction", *risky):
            raise Doubt(f"{unexplained(word)} was not understood")
    for clause in passage.clauses if passage.has("unknown", "foreign") else ():
        if is_foreign(clause) and not _is_stamp(clause):
            raise Doubt(f"{passage.quote(clause)} was not understood")
    for segment in passage.segments:
        if not segment.has(*topics, *VALUES) and not any(word.used for word in segment) and not _is_slight(segment):
            raise Doubt(f"{passage.quote(segment)} was not understood")


def unexplained(word: Word) -> str:
    passage = word.passage
    within = f" in {passage.quote(word.clause)}" if len(word.clause) > 1 else ""
    return f"{passage.quote([word])}{within}"


def use(*groups: list[Word]) -> None:
    for words in groups:
        for word in words:
            word.used = True
