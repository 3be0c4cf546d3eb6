"""Turns a file's bytes into text, within the stated limits."""

import re
from pathlib import Path

from ftfy import guess_bytes

from grammar.diagnostic import CttError, Span

MAX_BYTES = 2_000_000
MAX_LINE = 5_000
"""Characters in a line, or in a record with its continuation lines."""
MAX_RECORDS = 500
"""Records in one section."""
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1b-\x1f]")


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise CttError(f"cannot be read: {error.strerror}", file=str(path)) from None
    if len(data) > limit:
        raise CttError(f"is larger than the limit of {limit:,} bytes", file=str(path))
    return data


def decode(data: bytes) -> str:
    """The text, with plain line ends and no byte-order mark."""
    try:
        text = guess_bytes(data)[0].removeprefix("\ufeff")
    except UnicodeError:
        raise CttError("the text is cut off in the middle of a character", Span(1)) from None
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise CttError("this is a binary file, not text", Span(line), "save it as plain text")
    return text
