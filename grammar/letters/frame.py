"""Reads the lines around a letter's body. Names, titles, addresses and its own date pass. All else must be checked."""

import re
import tomllib
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from grammar.currency import marks_in
from grammar.keys import LEGAL_FORMS, TRADES, name_words
from grammar.letters.parts import CLOSING, GREETING, POSTSCRIPT, Letter
from grammar.prose.lexicon import lexicon
from grammar.prose.tokens import pattern

_CONTACT = re.compile(
    r"(?:\b(?:tel(?:ephone)?|ph(?:one)?|fax|mob(?:ile)?|cell|direct(?: line| dial)?|office|main|e-?mail|web"
    r"|[tfpmeodw])\b[.:]* *)?(?:<?[\w.+-]+@[\w-]+(?:\.[\w-]+)+>?|(?:https?://|www\.)[\w./-]+"
    r"|\b(?:[\w-]+\.)+(?:com|net|org|uk|example)\b"
    r"|(?:\+\d{1,3}[ .-]?(?:\(0\))?|1[ .-])?(?:\(\d{2,5}\) ?|\d{2,5}[ .-]){1,2}\d{3,4}[ .-]?\d{3,4}\b|\b\d{3}-\d{4}\b)"
    r"|\b(?:ext(?:ension)?\.? ?|x)\d{1,5}\b|\((?:s?he|they)/\w+\)|\bpage \d\d?(?: of \d\d?)?\b",
    re.I,
)
_POSTCODE = re.compile(
    r"(?:(?<=, )|\b[A-Z]{2}\.? |(?<=, )(?:[A-Z][a-z]+ ){1,2})\d{5}(?:-\d{4})?\b"
    r"|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]\d[A-Z] \d[A-Z]\d\b"
)
_LABEL = re.compile(
    r"(to|from|cc|bcc|copy to|prepared by|issued (?:by|to)|contact|pp"
    r"|attn|attention|for the attention of|fao|f\.a\.o|date|dated|signed|/s/)(?:[.:]+ *| +)",
    re.I,
)
_SEPARATOR = re.compile(r"\b[Cc]/[Oo]\b|\s[-–—/]\s|[|•·;,:()\[\]<>*_=\"]|-{2,}")
_WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*|[^\s.&/!#-]")
_REGISTERED = re.compile(r"(?:registered|incorporated) (?:in|under) [\w ,.]{3,80}", re.I)
_OWN_REFERENCE = re.compile(r"(?:our|my) (?:ref|file)", re.I)
_STATING = "we you not request accept deny threat authority offset wholly warning future payable count".split()
_PARTICLES = ("de", "del", "van", "von", "da", "di", "la", "le", "al", "upon", "on")


class Frame(NamedTuple):
    statements: list[str]
    """The lines that say something, and are checked as the body's sentences are."""
    headings: list[str]
    """Those that only name the matter. Their ids are checked."""
    doubts: list[str]


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))[name].split())


def read_frame(letter: Letter, customer: str, desk: Collection[str], ids: Collection[str]) -> Frame:
    """`ids` are those on the file."""
    frame = Frame([], [], [])
    own = {word for name in (customer, *desk) for word in name_words(name)}
    for lines in letter.around:
        for at, line in enumerate(lines):
            signs = at > 0 and bool(CLOSING.fullmatch(lines[at - 1]))
            in_address = at > 0 and is_an_address(lines[at - 1]) and not _POSTCODE.search(lines[at - 1])
            in_address = in_address and any(map(_POSTCODE.search, lines[at : at + 3]))
            if not (strange := [*_not_understood(line, own, signs, in_address)]):
                continue
            if _REGISTERED.fullmatch(line) or _OWN_REFERENCE.match(line) and not any(id in line for id in ids):
                frame.doubts.append(line)
            elif _is_a_heading(line, own):
                frame.headings.append(line)
            elif all(map(_could_be_a_name, strange)):
                frame.doubts.append(f"{line} (This is not the name of the customer or the desk. Is it another's?)")
            elif frame.statements and line[0].islower() and frame.statements[-1].endswith(lines[at - 1]):
                frame.statements[-1] += f" {line}"
            else:
                frame.statements.append(POSTSCRIPT.sub("", line))
    return frame


def is_an_address(line: str) -> bool:
    words = _WORD.findall(line.lower())
    numbered = any(word[0].isdigit() for word in words) and not _words("street").isdisjoint(words)
    return (
        len(words) < 18
        and not (re.search(r"\d[.,]\d", line) or marks_in(line))
        and (numbered or bool(_POSTCODE.search(line)))
    )


def could_frame(line: str) -> bool:
    """Whoever the parties are, it is no sentence of the body."""
    return all(map(_could_be_a_name, _not_understood(line, set(), False, False)))


def _not_understood(line: str, own: set[str], signs: bool, in_address: bool) -> Iterator[list[str]]:
    """The words of each part of the line that is not plainly a name, a title, a date or a place."""
    if CLOSING.fullmatch(line):
        return
    opener = GREETING.match(line) or _LABEL.match(line)
    label = opener[1].lower() if opener else ""
    rest = line[opener.end() :] if opener else line
    if (day := pattern("DAY").search(rest)) and re.fullmatch(
        r"(?i:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?: [\d:]+(?: ?[AaPp][Mm]| [+-]\d{4})?)?\.?",
        rest.replace(day[0], ""),
    ):
        return
    is_a_place = is_an_address(rest := _CONTACT.sub("|", rest))
    for part in _SEPARATOR.split(_POSTCODE.sub("|", rest.replace(" and ", ", ") if opener else rest)):
        words = _WORD.findall(part)
        plain = [plain for word in words for plain in name_words(word) if plain not in own and plain not in LEGAL_FORMS]
        is_an_office = _words("office").issuperset(plain) and not (
            label in ("cc", "bcc", "copy to") and "collections" in plain
        )
        is_proper = (
            len(words) <= 6 and all(_is_proper(word, is_a_place) for word in words) and TRADES.isdisjoint(plain[-1:])
        )
        if not (
            is_an_office
            or _is_a_person(words)
            or is_proper
            and (is_a_place or in_address and _is_a_town(words) and not label or signs or label == "from")
        ):
            yield words


def _is_a_town(words: list[str]) -> bool:
    return len(words) <= 3 and words[-1].lower() not in LEGAL_FORMS


def _is_a_person(words: list[str]) -> bool:
    first = words[0].lower()
    starts = (
        first in _words("honorifics") or first in _words("given") or len(first) == 1 < len(words) and first.isalpha()
    )
    rest = (word[0].isupper() and not _states(word) or word in _PARTICLES for word in words[1:] if len(word) > 1)
    return starts and len(words) <= 4 and all(rest) and (TRADES | LEGAL_FORMS).isdisjoint(map(str.lower, words))


def _is_proper(word: str, is_a_place: bool) -> bool:
    if word[0].isdigit():
        return is_a_place
    return word in _PARTICLES or word[0].isupper() and (len(word) < 3 or not _states(word))


def _states(word: str) -> bool:
    """It is a word of a statement, or looks like a verb's past form."""
    tags = frozenset[str]().union(*(entry.tags for entry in lexicon("letters").split(word)))
    is_a_verb = len(word) > 5 and word.lower().endswith("ed") and word.lower() not in _words("given") | {"united"}
    return (is_a_verb or not tags.isdisjoint(_STATING)) and word.lower() not in _words("surnames")


def _could_be_a_name(words: list[str]) -> bool:
    return len(words) <= 6 and all(_is_proper(word, False) or word.lower() in _words("office") for word in words)


def _is_a_heading(line: str, own: set[str]) -> bool:
    words = _WORD.findall(_SEPARATOR.sub(" ", pattern("CODE").sub(" ", re.sub(r"(?i)\(\d\)$|follow[ -]up", "", line))))
    return all(plain in _words("heading") or plain in own for word in words for plain in name_words(word))
