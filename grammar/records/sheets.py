"""Sorts the rows of a set of files into the declared tables, or sets them aside by name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from sys import intern

from grammar.diagnostic import CttError, Span
from grammar.facts import SetAside
from grammar.rules.syntax import Rules, Table
from grammar.tables.columns import Mapping
from grammar.tables.formats import STRUCK
from grammar.tables.headers import is_a_register
from grammar.tables.narrowing import changes_the_unit, undoes
from grammar.tables.sheets import Rows, is_total, label, sheets


@dataclass
class Block:
    """A run of rows under one header."""

    table: Table
    sheet: str
    header: list[str]
    columns: dict[str, int]
    """Where each field stands, if it has a column."""
    unknown: list[int]
    titles: list[str]
    lines: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    doubts: dict[int, str] = field(default_factory=dict)
    """By its line, why a row may not count."""
    misfits: set[int] = field(default_factory=set)
    """The lines whose cells may not stand under their own headers."""


class Sorted:
    def __init__(self, files: Iterable[Path], strays: Iterable[Path], rules: Rules, mapping: Mapping) -> None:
        self._tables, self._mapping = rules.tables, mapping
        self._labels = {name: self._labels_of(table) for name, table in rules.tables.items()}
        self._known = {text for labels in self._labels.values() for text in labels}
        self.blocks: list[Block] = []
        self.unread: list[tuple[Table, str, str]] = []
        """Each table that a sheet may hold rows of, with the sheet and why it was not read."""
        self.set_aside: list[SetAside] = []
        self._left_out: dict[tuple[str, str], list[int]] = {}
        for file in files:
            self._file(file)
        for file in strays:
            self._unread(f"{file.parent.name}/{file.name}", [], "it is in a subfolder, whose tables are not joined")
        self.set_aside += [SetAside.rows(sheet, lines, why) for (sheet, why), lines in self._left_out.items()]

    def _labels_of(self, table: Table) -> dict[str, str]:
        """For each label that a column may have, its field. '' means that the mapping sets it aside."""
        labels = {label(field.words): name for name, field in table.fields.items()}
        labels |= {label(name): name for name in table.fields}
        renamed = self._mapping.columns.get(table.name, {})
        kept = {text: name for text, name in labels.items() if name not in renamed.values()}
        return kept | {label(theirs): ours for theirs, ours in renamed.items()}

    def _file(self, file: Path) -> None:
        if self._mapping.sets_aside(file.name, file.stem):
            self.set_aside.append(SetAside(file.name, "the mapping sets it aside"))
            return
        try:
            for sheet, rows in sheets(file, lambda text: _label(text) in self._known):
                if self._mapping.sets_aside(sheet):
                    self.set_aside.append(SetAside(sheet, "the mapping sets it aside"))
                else:
                    self._sheet(sheet, rows)
        except CttError as error:
            raise error.within(str(file)) from None

    def _sheet(self, sheet: str, rows: Rows) -> None:
        block, above, named = None, list[tuple[int, list[str]]](), self._named(sheet)
        for line, texts in rows:
            first = texts[0] or next(filter(None, texts))
            may_head = not block or not first[0].isdigit() and _label(first) in self._known
            if may_head and (table := self._table_of(texts, named, block is None)):
                self.blocks.append(block := self._block(table, sheet, texts, Span(line)))
                while above:
                    self._above(block, *above.pop(0))
            elif block:
                self._row(block, line, texts)
            elif is_a_register(texts):
                self.set_aside.append(SetAside(sheet, "it is a register of decisions, or a report"))
                return
            elif len(above := [*above, (line, texts)]) > 50:
                break
        if above:
            self._unread(sheet, [texts for _, texts in above], "it has no header that the rule file declares")

    def _named(self, sheet: str) -> Table | None:
        """The table with the longest name or noun that stands in the sheet's name."""
        words = f" {' '.join(re.findall('[a-z]+', sheet.lower()))} "
        names = [
            (text, table) for table in self._tables.values() for text in (table.name.replace("_", " "), table.noun)
        ]
        found = [
            (len(text), table)
            for text, table in names
            if re.search(f" {re.escape(text.lower().removesuffix('s'))}s? ", words) or label(text) == label(sheet)
        ]
        return max(found, key=lambda each: each[0])[1] if found else None

    def _fields(self, table: Table, texts: list[str]) -> set[str]:
        return {self._labels[table.name].get(_label(text), "") for text in texts} - {""}

    def _table_of(self, texts: list[str], named: Table | None, is_first: bool) -> Table | None:
        """Under a sheet of another name, a header must have every field that is never empty."""
        if named and 2 * len(found := self._fields(named, texts)) >= len(named.fields) + (not is_first):
            return named if len(found) > 1 or len(named.fields) == 1 else None
        whole = {
            table: len(found)
            for table in self._tables.values()
            if len(found := self._fields(table, texts)) > 1
            and all(field.optional or name in found for name, field in table.fields.items())
        }
        best = [table for table, count in whole.items() if count == max(whole.values())]
        return best[0] if len(best) == 1 else None

    def _block(self, table: Table, sheet: str, header: list[str], span: Span) -> Block:
        labels, columns = self._labels[table.name], dict[str, int]()
        for at, text in enumerate(header):
            if (name := labels.get(_label(text))) and columns.setdefault(name, at) != at:
                message = f"in {sheet}, the columns `{header[columns[name]]}` and `{text}` could each be `{name}`"
                raise CttError(message, span, "rename one, or set it aside in a mapping")
        unknown = [at for at, text in enumerate(header) if _label(text) not in labels]
        return Block(table, sheet, header, columns, unknown, [sheet])

    def _above(self, block: Block, line: int, texts: list[str]) -> None:
        """It is a title, unless it is as full as a record."""
        filled = [*filter(None, texts)]
        if len(filled) > 2 and 2 * len(filled) > len(block.columns) and any(text[0].isdigit() for text in filled):
            self._add(block, line, texts)
            block.doubts[line] = "it stands above the header"
        else:
            block.titles.append(" ".join(filled))
            self._left_out.setdefault((block.sheet, "it is a title"), []).append(line)

    def _row(self, block: Block, line: int, texts: list[str]) -> None:
        filled = len(texts) - texts.count("")
        if filled < len(block.header) and is_total(texts):
            self._left_out.setdefault((block.sheet, "it is a total"), []).append(line)
        elif filled == 1 < len(block.columns) - 1 and not re.fullmatch(r"\S*\d\S*", remark := "".join(texts)):
            self._left_out.setdefault((block.sheet, "it is a remark"), []).append(line)
            if undoes(remark, block.table.name) or changes_the_unit(remark):
                block.titles.append(remark)
        else:
            self._add(block, line, texts)

    def _add(self, block: Block, line: int, texts: list[str]) -> None:
        width = len(block.header)
        if len(texts) != width:
            block.misfits.update(compress([line], [any(texts[width:])]))
            texts = texts[:width] + [""] * (width - len(texts))
        if STRUCK in texts:
            block.doubts[line] = "a cell of it is struck through"
        block.lines.append(line)
        block.rows.append([*map(intern, texts)])

    def _unread(self, sheet: str, rows: list[list[str]], why: str) -> None:
        """It may hold records of the table that its name suggests, or that one of its rows half fits."""
        self.set_aside.append(SetAside(sheet, why))
        named = self._named(sheet.rpartition("/")[2])
        for table in self._tables.values():
            fits = max((len(self._fields(table, texts)) for texts in rows), default=0)
            if table is named or fits > 1 and 2 * fits > len(table.fields):
                self.unread.append((table, sheet, f"{sheet} was not read, as {why}"))


def _label(header: str) -> str:
    """Without a note in brackets that is a currency or a percent sign."""
    return label(re.sub(r"\((?:[A-Z]{3}|\W)\)\s*$", "", header))
