"""Gets a letter's text out of its file, and tells its body from its greeting and signature."""

import io
import re
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from grammar.diagnostic import CttError
from grammar.text import MAX_BYTES, decode

MAX_LETTER = 20_000
_GREETING = re.compile(
    r"(?:dear|hello|hi|good (?:morning|afternoon|day)|greetings|to whom|attn|attention)\b[^.:!?]{0,80}[,:!.]?", re.I
)
_CLOSING = re.compile(
    r"(?:(?:with )?(?:kind(?:est)?|best|warm|many)? ?(?:regards|wishes|thanks)|(?:yours"
    r" )?(?:sincerely|faithfully|truly)"
    r"(?: yours)?|respectfully(?: yours)?|cordially|thank you|best|yours|cheers|--)[,.!]?",
    re.I,
)
_SUBSTANCE = re.compile(r"\d\.\d\d\b|\b[A-Za-z]{2,5}-[A-Z]?\d|^p\.? ?s\b|(?:\b[a-z]+ ){5}", re.I)
_LABELLED = re.compile(r"(?:re|ref|subject)\b", re.I)


class Letter(NamedTuple):
    body: str
    frame: str = ""
    """The greeting, the signature block and any subject line of an email."""


def letter_text(data: bytes, name: str) -> Letter:
    """`name` is the file's, whose ending says what it holds."""
    subject = ""
    if name.lower().endswith(".docx"):
        text = _from_word(data)
    elif name.lower().endswith(".eml"):
        subject, text = _from_email(data)
    else:
        text = decode(data)
    letter = split_letter(text)
    return letter._replace(frame=f"{subject}\n{letter.frame}".strip())


def _from_word(data: bytes) -> str:
    from docx2python import docx2python

    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > 20 * MAX_BYTES:
            raise CttError("this document unpacks to more than a letter could hold")
        with docx2python(io.BytesIO(data), duplicate_merged_cells=False) as document:
            return document.text
    except (BadZipFile, KeyError, SyntaxError, ValueError, OSError):
        raise CttError(
            "this is not a readable Word document", help="save it again as .docx, or as plain text"
        ) from None


def _from_email(data: bytes) -> tuple[str, str]:
    from email import message_from_bytes, policy

    message = message_from_bytes(data, policy=policy.default)
    part = message.get_body(("plain", "html"))
    try:
        text: str = part.get_content() if part else ""
    except LookupError as error:
        raise CttError(f"this email cannot be read: {error}") from None
    if part and part.get_content_subtype() == "html":
        from inscriptis import get_text

        text = get_text(text)
    return str(message["subject"] or ""), text.replace("\r\n", "\n")


def split_letter(text: str) -> Letter:
    """A line that holds an id, an amount or a sentence belongs to the body, wherever it stands."""
    if len(text) > MAX_LETTER:
        raise CttError(f"the letter is longer than the limit of {MAX_LETTER:,} characters")
    lines = [" ".join(line.split()) for line in text.split("\n")]
    filled = [at for at, line in enumerate(lines) if line]
    start = next((at + 1 for at in filled[:12] if _GREETING.fullmatch(lines[at])), 0)
    end = next(
        (
            at
            for at in filled
            if at > start and _CLOSING.fullmatch(lines[at]) and (lines[at - 1][-1:] in ".?!" or lines[at][-1] == ",")
        ),
        len(lines),
    )
    body: list[str] = []
    frame: list[str] = []
    for at, line in enumerate(lines):
        inside = start <= at < end or at != start - 1 and bool(_SUBSTANCE.search(line))
        (body if inside else frame).append(line + "\n" * bool(_LABELLED.match(line) and line[-1:] not in ",:"))
    # A line break inside a paragraph is only wrapping, unless the next line has a label or a bullet of its own.
    paragraphs = re.split(r"\n\s*\n|\n(?=[-*•] |[A-Z][\w ]{2,30}: )", "\n".join(body))
    letter = Letter(
        "\n".join(filter(None, (" ".join(part.split()) for part in paragraphs))), "\n".join(filter(None, frame))
    )
    if not letter.body:
        raise CttError("the letter is empty" if not filled else "the letter has no body")
    return letter
