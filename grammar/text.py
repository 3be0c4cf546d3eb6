"""Turns a file's bytes into text, within the stated limits."""

from io import FileIO
from pathlib import Path
from unicodedata import normalize

from ftfy import guess_bytes

from grammar.diagnostic import CttError, Span

MAX_BYTES = 2_000_000
MAX_LINE = 5_000
"""Characters in a line, or in a record with its continuation lines."""
MAX_RECORDS = 500
"""Records in one section."""
_CONTROLS = [chr(code) for code in range(32) if chr(code) not in "\t\n\v\f\r\x1a"]


def read_bytes(path: str | Path) -> bytes:
    data = b""
    try:
        with FileIO(path) as file:
            while len(data) <= MAX_BYTES and (part := file.read(1 << 16)):
                data += part
    except OSError as error:
        raise CttError(f"cannot be read: {error.strerror}", file=str(path)) from None
    if len(data) > MAX_BYTES:
        raise CttError(f"is larger than the limit of {MAX_BYTES:,} bytes", file=str(path))
    return data


def decode(data: bytes) -> str:
    """The text, with plain line ends and no byte-order mark."""
    try:
        text = guess_bytes(data)[0].removeprefix("\ufeff")
    except UnicodeError:
        raise CttError("the text is cut off in the middle of a character", Span(1)) from None
    text = text if text.isascii() else normalize("NFC", text)
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    if controls := [control for control in _CONTROLS if control in text]:
        line = text.count("\n", 0, min(map(text.index, controls))) + 1
        raise CttError("this is a binary file, not text", Span(line), "save it as plain text")
    return text
