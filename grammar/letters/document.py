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
_ADDRESSEE = r"(?:[A-Z][A-Za-z'-]*|&|and|team|colleagues)"
_SALUTATION = re.compile(rf"^(?:Dear|Hello|Hi)(?:(?:,? {_ADDRESSEE}){{1,7}}:|(?: {_ADDRESSEE}){{1,7}},)(?= )", re.M)
_CLOSING = re.compile(
    r"(?:(?:with )?(?:kind(?:est)?|best|warm|many)? ?(?:regards|wishes|thanks)|"
    r"(?:yours )?(?:sincerely|faithfully|truly)(?: yours)?|"
    r"respectfully(?: yours)?|cordially|thank you|best|yours|cheers|--)[,.!]?",
    re.I,
)
_SUBSTANCE = re.compile(r"\d\.\d\d\b|\b[A-Za-z]{2,5}-[A-Z]?\d|^p\.? ?s\b|(?:\b[a-z]+ ){5}", re.I)
_LABELLED = re.compile(r"(?:re|ref|subject)\b", re.I)
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\n(?=[-*•] |[A-Z][\w ]{2,30}: )")
"""Any other line break is only wrapping: a new paragraph follows a blank line, or has a bullet or a label."""


class Letter(NamedTuple):
    body: str
    frame: str = ""
    """The greeting, the signature block and any subject line of an email."""


def part_salutation(text: str) -> str:
    """Makes a sentence of `Dear Kestrel Markets:` where the body runs on from it. Every word keeps its place."""
    return _SALUTATION.sub(lambda found: f"{found[0][:-1]}!", text, count=1)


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
    if not any(lines):
        raise CttError("the letter is empty")
    start, end = _between_greeting_and_closing(lines)
    body: list[str] = []
    frame: list[str] = []
    for at, line in enumerate(lines):
        is_greeting = at == start - 1
        inside = start <= at < end or (not is_greeting and _SUBSTANCE.search(line))
        stands_alone = _LABELLED.match(line) and line[-1:] not in ",:"
        (body if inside else frame).append(f"{line}\n" if stands_alone else line)
    paragraphs = (" ".join(part.split()) for part in _PARAGRAPH_BREAK.split("\n".join(body)))
    letter = Letter("\n".join(filter(None, paragraphs)), "\n".join(filter(None, frame)))
    if not letter.body:
        raise CttError("the letter has no body")
    return letter


def _between_greeting_and_closing(lines: list[str]) -> tuple[int, int]:
    filled = [at for at, line in enumerate(lines) if line]
    start = next((at + 1 for at in filled[:12] if _GREETING.fullmatch(lines[at])), 0)
    end = next((at for at in filled if at > start and _is_closing(lines[at], lines[at - 1])), len(lines))
    return start, end


def _is_closing(line: str, previous: str) -> bool:
    """`Thanks` at the end of a wrapped sentence is no closing."""
    set_apart = previous[-1:] in ".?!" or line.endswith(",")
    return set_apart and bool(_CLOSING.fullmatch(line))
