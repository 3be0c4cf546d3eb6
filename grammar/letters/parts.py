"""Tells a letter's body from what stands around it, and from earlier mail that it quotes."""

import re
from collections.abc import Callable
from typing import NamedTuple

from grammar.diagnostic import CttError

MAX_LETTER = 20_000
GREETING = re.compile(r"(dear|hello|hi|hey|good (?:morning|afternoon|day)|morning|greetings|to(?= whom))\b,? *", re.I)
CLOSING = re.compile(
    r"(?:(?:with )?(?:kind(?:est)?|best|warm(?:est)?|many)? ?(?:regards|wishes|thanks)(?: and regards| again)?|"
    r"(?:yours |very )?(?:sincerely|faithfully|truly)(?: yours)?|"
    r"respectfully(?: yours| submitted)?|with appreciation|talk soon|"
    r"cordially|warmly|thank you|(?:all the )?best|yours|cheers|--)[,.!]?",
    re.I,
)
_WHOLE_GREETING = re.compile(
    rf"(?:{GREETING.pattern}|(?:attn|attention)\b:?)(?:\b\w{{1,4}}\.|[^.:!?]){{0,80}}[,:!.]?", re.I
)
_ADDRESSEE = r"(?:[A-Z][A-Za-z'-]*|&|and|team|colleagues)"
_SALUTATION = re.compile(rf"^(?:Dear|Hello|Hi)(?:(?:,? {_ADDRESSEE}){{1,7}}:|(?: {_ADDRESSEE}){{1,7}},)(?= )", re.M)
_LABELLED = re.compile(r"(?:re|ref|subject)\b", re.I)
POSTSCRIPT = re.compile(r"^p\.? ?s\b[.:]* *", re.I)
_SIGN_OFF = re.compile(r"(?:[^\W\d]+ ){0,3}[^\W\d]+,")
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\n(?=[-*•] |[A-Z][\w ]{2,30}: )")
"""Any other line break is only wrapping: a new paragraph follows a blank line, or has a bullet or a label."""
_EARLIER_MAIL = re.compile(
    r"^[-_ ]{2,}(?:original|forwarded) message[-_ ]*$"
    r"|^On [^\n]{5,200}(?:\n[^\n]{0,100})?(?:\bwrote:(?=\n+>)|(?:\d:\d\d|@)[^\n]{0,100}\n?wrote:$)"
    r"|^(?:_{5,}\n+)?From: .*\n(?:Sent|Date): .*\nTo: ",
    re.I | re.M,
)
_MAY_BE_OURS = re.compile(r"^[-_ ]+forwarded message.*|^p\.? ?s\b.*", re.I | re.M)
_QUOTED = re.compile(r">|(?:from|sent|date|to|cc|subject):", re.I)


class Letter(NamedTuple):
    body: str
    around: tuple[tuple[str, ...], ...] = ()
    """Each run of lines outside the body: a subject, a letterhead, a signature, a footer, an attachment."""
    quoted: str = ""
    """Earlier mail, which is not ours."""
    unread: tuple[str, ...] = ()
    """What its reader could see and ctt cannot check."""
    versions: tuple["Letter", ...] = ()
    """What a reader may be shown instead."""


def part_salutation(text: str) -> str:
    """Makes a sentence of `Dear Kestrel Markets:` where the body runs on from it. Every word keeps its place."""
    return _SALUTATION.sub(lambda found: f"{found[0][:-1]}!", text, count=1)


def lines_of(text: str) -> list[str]:
    if len(text) > MAX_LETTER:
        raise CttError(f"the letter is longer than the limit of {MAX_LETTER:,} characters")
    return [" ".join(line.split()) for line in text.split("\n")]


def split_letter(text: str, could_frame: Callable[[str], bool]) -> Letter:
    """`could_frame` tells the ends of the body where there is no greeting or closing."""
    text, quoted = _without_earlier_mail("\n".join(lines_of(text)))
    lines = text.split("\n")
    if not (filled := [at for at, line in enumerate(lines) if line]):
        raise CttError("the letter is empty")
    opening = filled[:25]
    greeting = next((at for at in reversed(opening) if _WHOLE_GREETING.fullmatch(lines[at])), -1)
    if sum(len(line) for line in lines[: greeting + 1] if len(line.split()) > 12) > 200:
        greeting = -1
    heads = (at for at in filled if at > greeting)
    start = next((at for at in heads if not (could_frame(lines[at]) or _is_a_subject(lines, at))), greeting + 1)
    end = next((at for at in filled if at > start and _ends_the_body(lines[at], lines[at - 1])), len(lines))
    if end == len(lines):
        last = max((at for at in filled if not (could_frame(lines[at]) or _SIGN_OFF.fullmatch(lines[at]))), default=end)
        end = next((at for at in range(last, end) if not lines[at]), end)
    body = (f"{line}\n" if _LABELLED.match(line) and line[-1:] not in ",:" else line for line in lines[start:end])
    paragraphs = (" ".join(part.split()) for part in _PARAGRAPH_BREAK.split("\n".join(body)))
    around = tuple(tuple(filter(None, side)) for side in (lines[:start], lines[end:]))
    unread = (f"(The quoted mail may hold words of ours: {found[0][:200]})" for found in _MAY_BE_OURS.finditer(quoted))
    if not (letter := Letter("\n".join(filter(None, paragraphs)), around, quoted, tuple(unread))).body:
        raise CttError("the letter has no body")
    return letter


def _is_a_subject(lines: list[str], at: int) -> bool:
    """A body may start with `Re:` too, and run on."""
    return (
        bool(_LABELLED.match(lines[at]))
        and len(lines[at]) < 120
        and not "".join(lines[at + 1 : at + 2])
        and any(lines[at + 1 :])
    )


def _ends_the_body(line: str, previous: str) -> bool:
    """`Thanks` at the end of a wrapped sentence is no closing."""
    set_apart = previous[-1:] in ".?!" or line.endswith(",")
    return set_apart and bool(CLOSING.fullmatch(line) or POSTSCRIPT.match(line))


def _without_earlier_mail(text: str) -> tuple[str, str]:
    """Below its heading, a quotation is the lines marked with `>` or, if none is, all the rest."""
    heading = _EARLIER_MAIL.search(text, 1)
    if not heading or not text[: heading.start()].strip():
        return text, ""
    rest = text[heading.end() :].split("\n")
    marked = any(line.startswith(">") for line in rest)
    ours = [line for line in rest[1:] if marked and not _QUOTED.match(line)]
    return "\n".join([text[: heading.start()], *ours]), heading[0] + "\n".join(
        line for line in rest if line not in ours
    )
