"""Splits a case file into its sections."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any

from lark import Lark

from grammar import parsers
from grammar.diagnostic import CttError, Span
from grammar.facts import Source
from grammar.text import MAX_LINE

HEADINGS = {
    "HEADER": "CASE HEADER",
    "STANDARDS": "DECLARED DESK STANDARDS",
    "TERMS": "CUSTOMER TRADE TERMS",
    "INVOICE": "INVOICE",
    "DELIVERIES": "PROOF OF DELIVERY",
    "PROMOTIONS": "PROMOTIONS ON FILE",
    "NOTICES": "PRICE NOTICES ON FILE",
    "LOG": "CORRESPONDENCE LOG",
    "BACKUP": "CUSTOMER BACKUP",
    "PANEL": "DESK SYSTEM MATCH",
    "NOTES": "NOTES ON FILE",
    "END": "END OF FILE",
}
_PLAIN = [("—", "-"), ("–", "-"), ("‑", "-"), ("\u00a0", " "), ("\f", " "), ("\x1a", " ")]
_source = partial(tuple.__new__, Source)
"""Makes a `Source` without the Python call that its own constructor costs."""


@dataclass(slots=True)
class Section:
    name: str
    heading: Source
    lines: list[Source]
    """Those that are not blank, without their indent."""
    _file: list[str]

    @property
    def title(self) -> str:
        return HEADINGS.get(self.name, "title")

    def indent(self, line: Source) -> int:
        text = self._file[line.line - 1].expandtabs(4)
        return len(text) - len(text.lstrip())


@cache
def _parser() -> Lark:
    return parsers.build("casefile/layout.lark")


@cache
def _lookalike() -> re.Pattern[str]:
    return re.compile(_parser().get_terminal("LOOKALIKE").pattern.to_regexp())


@lru_cache(maxsize=256)
def _heading(line: str) -> str:
    """The section that `line` opens, if any. A desk's files all have the same headings, so each is parsed once."""
    token: Any = _parser().parse(line + "\n").children[0]
    return "" if token.type == "LOOKALIKE" else str(token.type)


def read_sections(text: str) -> dict[str, Section]:
    sections: dict[str, Section] = {}
    for section in _below_the_title(_split(text)):
        name, heading = section.name, section.heading
        if "END" in sections or (name == "END" and section.lines):
            line = heading.line if "END" in sections else section.lines[0].line
            raise CttError("the text goes on after END OF FILE", Span(line), "keep one case to a file")
        if name not in sections:
            sections[name] = section
        elif name == "INVOICE" and heading.text.islower():
            # A wrapped line can leave this one word alone.
            next(reversed(sections.values())).lines += [heading, *section.lines]
        else:
            message = f"a second {section.title} section; the first is on line {sections[name].heading.line}"
            raise CttError(message, Span(heading.line), "keep one of each section")
    return sections


def with_plain_marks(text: str) -> str:
    for fancy, plain in _PLAIN:
        text = text.replace(fancy, plain)
    return text


def _split(text: str) -> list[Section]:
    if not text or text.isspace():
        raise CttError("the file is empty", Span(1))
    rows = with_plain_marks(text).split("\n")
    for number, row in enumerate(rows if len(text) > MAX_LINE else (), 1):
        if len(row) > MAX_LINE:
            raise CttError(f"this line is longer than the limit of {MAX_LINE:,} characters", Span(number))
    sections: list[Section] = []
    lines: list[Source] = []
    could_be_a_heading = _lookalike().match
    for number, row in enumerate(map(str.strip, rows), 1):
        if row and could_be_a_heading(row.lower()) and (name := _heading(row.lower())):
            sections.append(Section(name, _source((number, row, "")), lines := [], rows))
        elif row:
            lines.append(_source((number, row, "")))
    return sections


def _below_the_title(sections: list[Section]) -> list[Section]:
    """What stands above the title, such as a cover note, may look like headings."""
    names = [section.name for section in sections]
    if "HEADER" not in names:
        raise CttError("this is not a case file: it has no CASE HEADER", Span(1), "docs/case-file.md shows the layout")
    titles = [at for at, name in enumerate(names[: len(names) - names[::-1].index("HEADER")]) if name == "TITLE"]
    return sections[titles[-1] + 1 :] if titles and "END" not in names[: titles[-1]] else sections
