"""Sorts out the ids of other records that a notice, an amendment or a log entry mentions."""

from collections.abc import Container, Iterator

from grammar.prose.phrases import Passage, Word


def account_for_ids(passage: Passage, id: str, on_file: Container[str] | None = None) -> None:
    """Marks as used the ids of the record's own kind and, given `on_file`, those of any record, invoice or order."""
    for word in passage.find("id"):
        known = on_file is not None and (word.value in on_file or word.value[:3] in ("INV", "PO-"))
        word.used = known or _same_kind(word, id)


def speaks_of_others(passage: Passage, id: str) -> Iterator[str]:
    """The records of its own kind that this one may change."""
    for word in passage.find("id"):
        if word.value != id and _same_kind(word, id) and not _succeeds(word):
            yield word.value
    if any("above" in word.text for word in passage.find("reverse")):
        yield "another record"


def _same_kind(word: Word, id: str) -> bool:
    return bool(word.value.split("-")[0] == id.split("-")[0])


def _succeeds(word: Word) -> bool:
    """`replaces PN-150` adds nothing: the later record takes over anyway."""
    earlier = word.step(-1)
    verb = earlier if earlier.has("replace") else word.step(-2)
    return verb.has("replace") and earlier.text != "by" and not word.passage.has("withdraw", "reverse")
