"""Gets all that a letter's reader would see out of its file: plain text, a Word document, a page or an email."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import MIMEPart
from email.utils import getaddresses
from typing import Any

from grammar.diagnostic import CttError
from grammar.letters.frame import could_frame
from grammar.letters.parts import Letter, lines_of, split_letter
from grammar.letters.word import read_document
from grammar.text import decode

MOST_PARTS = 20
_HEADERS = {"from": "From", "to": "To", "cc": "Cc"}
_FOR_OUTLOOK = re.compile(
    r"<!--\[if [^\]]*\]>(?:<!-->)?|(?:<!--)?<!\[endif\]-->|<xml>[^<]*+(?:<(?!/?xml>)[^<]*+)*+</xml>", re.I
)
"""The marks around text that only some mail programs show."""
_NOT_TEXT = {
    "a picture": re.compile(r"<(?:img|svg|object|embed|iframe)\b", re.I),
    "text in a form, a tooltip or a style": re.compile(r"""<input\b|\stitle=(?!""|'')|[{;\s]content: *["']""", re.I),
}


def letter_in(text: str) -> Letter:
    return split_letter(text, could_frame)


def letter_text(data: bytes, name: str) -> Letter:
    """`name` is the file's, whose ending says what it holds."""
    match name.lower().rpartition(".")[2]:
        case "docx":
            return _from_word(data)
        case "eml":
            return _from_email(data)
        case "html" | "htm":
            return _from_page(decode(data))
    return letter_in(decode(data))


def _runs(*texts: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(filter(None, lines_of(text))) for text in texts)


def _from_word(data: bytes) -> Letter:
    document = read_document(data)
    if document.hidden.strip() and not document.text.strip():
        raise CttError("all of this document's text is hidden or struck out")
    letter = letter_in(document.text)
    unread = [*letter.unread] + [f"(It holds {what}, which was not read.)" for what in document.objects]
    if hidden := " ".join(document.hidden.split()):
        unread.append(f"(It holds hidden or deleted text, which a reader can bring back: {hidden[:300]})")
    return letter._replace(around=letter.around + _runs(*document.around), unread=tuple(unread))


def _from_page(html: str) -> Letter:
    from inscriptis import get_text
    from inscriptis.model.config import ParserConfig

    letter = letter_in(get_text(_FOR_OUTLOOK.sub("", html), ParserConfig(display_images=True)))
    unread = (f"(It holds {what}, which was not read.)" for what, mark in _NOT_TEXT.items() if mark.search(html))
    return letter._replace(unread=(*letter.unread, *unread))


def _from_email(data: bytes) -> Letter:
    """Each alternative is a whole version of the letter. The subject and the attachments go with all of them."""
    try:
        message = message_from_bytes(data, policy=policy.default)
        if sum(1 for _ in message.walk()) > MOST_PARTS:
            raise CttError(f"this email has more than the limit of {MOST_PARTS} parts")
        bodies = [*_bodies(message)]
        versions = [*dict.fromkeys(_part(part) for part in bodies if str(part.get_content()).strip())]
        heads = [f"Subject: {message['subject']}"] * bool(message["subject"])
        heads += [
            f"{label}: {name}"
            for header, label in _HEADERS.items()
            for name, _ in getaddresses(message.get_all(header, []))
            if name
        ]
        around, unread = _runs(*heads), list[str]()
        for part in _leaves(message):
            if not any(part is body for body in bodies):
                attached = _attachment(part)
                name = (part.get_filename() or "").rpartition(".")[0].replace("_", " ")
                around += (*attached.around, *_runs(attached.body, name if attached.body else ""))
                unread += attached.unread
    except (LookupError, RecursionError, ValueError) as error:
        raise CttError(f"this email cannot be read: {error}") from None
    if not versions:
        raise CttError("the letter is empty")
    first, *others = (each._replace(around=around + each.around, unread=(*each.unread, *unread)) for each in versions)
    return first._replace(versions=tuple(others))


def _bodies(part: Any) -> Iterator[MIMEPart]:
    if part.get_content_type() == "multipart/alternative":
        yield from (body for inner in part.iter_parts() for body in _bodies(inner))
    elif part.get_content_maintype() == "multipart":
        yield from next((found for inner in part.iter_parts() if (found := [*_bodies(inner)])), [])
    elif part.get_content_type() in ("text/plain", "text/html") and not part.is_attachment():
        yield part


def _leaves(part: Any) -> Iterator[MIMEPart]:
    if part.get_content_maintype() == "multipart":
        yield from (leaf for inner in part.iter_parts() for leaf in _leaves(inner))
    else:
        yield part


def _part(part: MIMEPart) -> Letter:
    text = str(part.get_content()).replace("\r\n", "\n")
    return _from_page(text) if part.get_content_subtype() == "html" else letter_in(text)


def _attachment(part: MIMEPart) -> Letter:
    name = part.get_filename() or part.get_content_type()
    try:
        if part.get_content_type() in ("text/plain", "text/html"):
            return _part(part)
        if name.lower().endswith((".docx", ".txt")) and isinstance(data := part.get_payload(decode=True), bytes):
            return letter_text(data, name)
    except CttError as error:
        name += f", as {error.message},"
    return Letter("", unread=(f"(The attachment {name} was not read.)",))
