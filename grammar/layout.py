"""Splits a case file into its sections."""

from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer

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


class Section(NamedTuple):
    heading: Source
    lines: list[Source]
    """Those that are not blank, with their indent."""


class _Sections(Transformer[Token, Any]):
    def lines(self, runs: list[Token]) -> list[Source]:
        numbered = (pair for run in runs for pair in enumerate(run.split("\n"), run.line or 0))
        return [Source(number, text.rstrip()) for number, text in numbered if text and not text.isspace()]

    def section(self, children: list[Any]) -> tuple[str, Section]:
        heading, lines = children
        return heading.type, Section(Source(heading.line, heading.rstrip()), lines)

    def start(self, children: list[Any]) -> list[Any]:
        return children[1:]


@cache
def parser() -> Lark:
    return parsers.build("layout.lark", transformer=_Sections())


def read_sections(text: str) -> dict[str, Section]:
    if not text.strip():
        raise CttError("the file is empty", Span(1))
    for number, line in enumerate(text.split("\n") if len(text) > MAX_LINE else (), 1):
        if len(line) > MAX_LINE:
            raise CttError(f"this line is longer than the limit of {MAX_LINE:,} characters", Span(number))
    for fancy, plain in _PLAIN:
        text = text.replace(fancy, plain)
    found: Any = parser().parse(text + "\n")
    names = [name for name, _ in found]
    if "HEADER" not in names:
        raise CttError("this is not a case file: it has no CASE HEADER", Span(1), "docs/case-file.md shows the layout")
    titles = [at for at, name in enumerate(names[: len(names) - names[::-1].index("HEADER")]) if name == "TITLE"]
    if titles and "END" not in names[: titles[-1]]:
        found = found[titles[-1] + 1 :]
    sections: dict[str, Section] = {}
    above = Section(Source(0, ""), [])
    for name, section in found:
        if "END" in sections or name == "END" and section.lines:
            line = section.heading.line if "END" in sections else section.lines[0].line
            raise CttError("the text goes on after END OF FILE", Span(line), "keep one case to a file")
        if name in sections and name == "INVOICE" and section.heading.text.islower():
            # A wrapped line can leave this one word alone.
            above.lines.extend([section.heading, *section.lines])
        elif name in sections:
            message = (
                f"a second {HEADINGS.get(name, 'title')} section; the first is on line {sections[name].heading.line}"
            )
            raise CttError(message, Span(section.heading.line), "keep one of each section")
        else:
            above = sections[name] = section
    return sections
