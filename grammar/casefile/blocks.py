"""Groups the lines of a section into records, and cuts a record's text at its labels."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grammar.casefile.layout import Section
from grammar.diagnostic import CttError, Span
from grammar.draft import Draft, Sketch
from grammar.facts import Open, Source
from grammar.prose.tokens import pattern
from grammar.text import MAX_LINE, MAX_RECORDS

_EMPTY = re.compile(r"\(?(?:none|nil|n/a|no (?:entries|records))(?: on file)?\.?\)?", re.I)
_BULLETS = ("- ", "* ", "• ")
_ENDS = (".", "!", "?", '"')


@dataclass(slots=True)
class Block:
    """A line that starts a record, and those that continue it."""

    id: str
    lines: list[Source]

    @property
    def source(self) -> Source:
        return joined(self.lines)

    @property
    def afterword(self) -> Source | None:
        """The first continuation line that starts a new sentence."""
        for at in range(1, len(self.lines)):
            if self.lines[at - 1].text.endswith(_ENDS):
                return self.lines[at]
        return None

    def as_prose(self) -> Sketch:
        source = self.source
        return Sketch(self.id, source, {}, source.text[len(self.id) :], {}, self.afterword)


def joined(lines: Sequence[Source]) -> Source:
    if len(lines) == 1:
        return lines[0]
    text = lines[0].text
    for line in lines[1:]:
        text += ("" if text[-1:] == "-" and text[-2:-1].isalnum() else " ") + line.text
    if len(text) > MAX_LINE:
        raise CttError(f"this record is longer than the limit of {MAX_LINE:,} characters", Span(lines[0].line))
    return Source(lines[0].line, text)


def leading_id(text: str) -> str:
    found = pattern("CODE").match(text)
    return found[0].rstrip().upper() if found else ""


def blocks(draft: Draft, section: Section, goes_on: Callable[[Block, str, Source], bool], *lists: str) -> list[Block]:
    """The section's records. `goes_on` says whether a line that starts with an id continues the record above."""
    found: list[Block] = []
    strays: list[Source] = []
    says_empty = False
    for line in section.lines:
        bare = Source(line.line, line.text[1:].lstrip(" ")) if line.text.startswith(_BULLETS) else line
        unfinished = bool(found) and not found[-1].lines[-1].text.endswith(_ENDS)
        if not unfinished and _EMPTY.fullmatch(bare.text):
            says_empty = True
        elif (id := leading_id(bare.text)) and not (unfinished and goes_on(found[-1], id, line)):
            found.append(Block(id, [bare]))
        elif found:
            found[-1].lines.append(line)
        elif section.name != "LOG" or any(map(str.isdigit, bare.text)):
            strays.append(line)
    if len(found) > MAX_RECORDS or len(strays) > MAX_RECORDS:
        raise CttError(f"this section holds more than the limit of {MAX_RECORDS} records", Span(section.heading.line))
    for line in strays:
        draft.leave_unread(line, "this line was not understood", *lists)
    if not strays and bool(found) == says_empty:
        why = "both holds records and says that it has none" if found else "is empty, and does not say `none on file`"
        draft.leave_unread(section.heading, f"{section.title} {why}", *lists)
    return found


class Labels:
    """The labels that stand before the values of one kind of record. Each field's label is a pattern."""

    def __init__(self, **labels: str) -> None:
        choices = "|".join(f"({words.replace(' ', '[ ]+')})" for words in labels.values())
        initials = "".join(sorted({word[0] for words in labels.values() for word in words.split("|")}))
        self.pattern = re.compile(rf"\s(?=[{initials}])(?:{choices})(?::|(?!\S))", re.I)
        self._names = ["", *labels]

    def found(self, text: str) -> list[str]:
        return [self._names[label.lastindex or 0] for label in self.pattern.finditer(f" {text}")]

    def cut(self, text: str) -> dict[str, str | Open]:
        """The text after each label. What stands before the first is under ''."""
        cells: dict[str, str | Open] = {}
        name, done, text = "", 0, f" {text}"
        for label in (*self.pattern.finditer(text), None):
            value = text[done : label.start() if label else None].strip(" \t,;:|")
            if cells.setdefault(name, value) != value:
                cells[name] = Open("it is given twice")
            if label:
                name, done = self._names[label.lastindex or 0], label.end()
                name = "order_date" if name == "dated" and "order" in cells else name
        return cells


def labelled(draft: Draft, id: str, source: Source, labels: Labels, *lists: str) -> dict[str, str | Open]:
    cells = labels.cut(source.text[len(id) :])
    if cells.pop(""):
        draft.leave_unread(source, f"the words after {id} were not understood", *lists)
        return {}
    return cells
