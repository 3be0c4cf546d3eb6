"""The one kind of error that users see: a message, a place and a line of help."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of one line. Lines and columns count from 1; 0 means unknown."""

    line: int = 0
    column: int = 0
    length: int = 0


NOWHERE = Span()


class CttError(Exception):
    """Input that ctt cannot use."""

    def __init__(self, message: str, span: Span = NOWHERE, help: str = "", file: str = "", text: str = "") -> None:
        super().__init__(message, span, help, file, text)
        self.message, self.span, self.help, self.file, self.text = message, span, help, file, text

    def within(self, file: str, source: str = "") -> "CttError":
        """The same error, placed in `file`, whose whole text is `source`."""
        lines = source.split("\n")
        text = lines[self.span.line - 1] if 0 < self.span.line <= len(lines) else self.text
        return type(self)(self.message, self.span, self.help, self.file or file, text)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.span.line) if part)
        rows = [f"{place}: {self.message}" if place else self.message]
        if self.text and self.span.column:
            rows += underline(self.text, self.span)
        if self.help:
            rows.append(f"  help: {self.help}")
        return "\n".join(rows)


def underline(line: str, span: Span, width: int = 100) -> list[str]:
    """The part of `line` around `span`, and a row of carets under the span."""
    skip = max(0, min(span.column - 1 - width // 3, len(line) - width))
    shown = line[skip : skip + width].replace("\t", " ").rstrip()
    left = span.column - 1 - skip
    return [f"  | {shown}", f"  | {' ' * left}{'^' * max(1, min(span.length, len(shown) - left))}"]


def suggest(word: str, known: Iterable[str]) -> str:
    """A line of help for a name that is not among `known`."""
    names = sorted(known)
    close = get_close_matches(word, names, n=1)
    return f"did you mean `{close[0]}`?" if close else f"choose from: {', '.join(names) or '(none declared)'}"
