"""Reads a set of files as the rule file's records. What cannot be read stays open."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import getitem, itemgetter
from pathlib import Path
from typing import Any

from grammar.currency import agree, currency_of, marks_in, marks_on_amounts
from grammar.diagnostic import CttError
from grammar.display import listed
from grammar.facts import Answer, Open, SetAside, Type
from grammar.records.answers import apply_answers
from grammar.records.links import doubt_links, doubt_twins, place_orphans
from grammar.records.rows import NoColumn, Records, Row
from grammar.records.sheets import Block, Sorted
from grammar.records.values import Spelling, decimal_marks, read_value
from grammar.records.words import Words
from grammar.rules.syntax import DEDUCTIONS, Rules, Table
from grammar.tables.columns import Mapping
from grammar.tables.narrowing import changes_the_unit, may_not_stand, role_of, undoes
from grammar.values import Calendar, Order, date_orders

_AMOUNTS = (Type.MONEY, Type.RATE)
_FIGURES = (*_AMOUNTS, Type.PERCENT, Type.QUANTITY)
_MISFIT = Open("its row has more cells than the header")


def read_records(
    path: Path, files: Sequence[Path], strays: Sequence[Path], rules: Rules, mapping: Mapping, order: Order,
    answers: Sequence[Answer],
) -> Records:  # fmt: skip
    found, words = Sorted(files, strays, rules, mapping), Words(rules, mapping)
    if not any(block.table.name == DEDUCTIONS for block in found.blocks):
        hint = f"under {rules.name} it has the columns {listed([*rules.tables[DEDUCTIONS].fields])}"
        raise CttError("no table of deductions was found", help=hint, file=str(path))
    records = Records(str(path), {name: [] for name in rules.tables}, tuple(found.set_aside))
    columns = [_Columns(block, mapping, order or mapping.date_order, words) for block in found.blocks]
    _doubt_other_currencies(columns, records)
    # A record's own spelling of its id comes before that of any reference to it.
    for each in sorted(columns, key=lambda each: each.block.table.name != DEDUCTIONS):
        each.read("id", "customer")
    while columns:
        each = columns.pop(0)
        records.rows[each.block.table.name] += each.rows()
        records.set_aside += tuple(each.set_aside())
    supplied = {block.table for block in found.blocks} | {table for table, _, _ in found.unread}
    absent = [(t, t.name, f"the {t.name} table was not supplied") for t in rules.tables.values() if t not in supplied]
    for table, sheet, why in found.unread + absent:
        records.rows[table.name].append(_stand_in(table, sheet, why))
    doubt_twins(records, rules)
    doubt_links(records, rules, words.own)
    apply_answers(records, answers, words)
    place_orphans(records, rules)
    return records


def _stand_in(table: Table, sheet: str, why: str) -> Row:
    doubt = Open(why)
    return Row(table, sheet, 0, [doubt] * len(table.fields), doubt)


class _Columns:
    """Reads each text of a column once, however many rows have it."""

    def __init__(self, block: Block, mapping: Mapping, order: Order, words: Words) -> None:
        self.block, self._mapping, self._words = block, mapping, words
        self.texts = {at: dict.fromkeys(map(itemgetter(at), block.rows)) for at in range(len(block.header))}
        self._values: dict[str, dict[str, Any]] = {}
        self._calendar = Calendar(date_orders(self._of(Type.DATE, Type.TIME), order))
        self._marks = decimal_marks(self._of(*_FIGURES))
        self.foreign: set[str] = set()
        """The marks of currency that are not the deductions' own."""

    def _of(self, *types: Type) -> list[str]:
        fields = self.block.table.fields
        return [
            text for name, at in self.block.columns.items() if fields[name].type in types for text in self.texts[at]
        ]

    def currencies(self) -> Iterator[str]:
        block = self.block
        if amounts := [at for name, at in block.columns.items() if block.table.fields[name].type in _AMOUNTS]:
            yield from (
                mark for text in (*block.titles, *(block.header[at] for at in amounts)) for mark in marks_in(text)
            )
            yield from (
                mark for text in self._of(*_AMOUNTS) if text.strip("0123456789.,") for mark in marks_on_amounts(text)
            )
            for at in block.unknown:
                yield from filter(currency_of, self.texts[at]) if role_of(block.header[at]) == "currency" else ()

    def read(self, *kinds: str) -> None:
        """With no `kinds`, all the fields that are left."""
        block = self.block
        for name, at in block.columns.items():
            field, header, texts = block.table.fields[name], block.header[at], self.texts[at]
            if name in self._values or kinds and field.kind not in kinds:
                continue
            says_percent = "%" in header or "percent" in header.lower() and any(t[:1] > "0" for t in texts)
            spelling, word = Spelling(self._calendar, self._marks, says_percent), self._words.reader(field)
            values = self._values[name] = {text: read_value(text, field, spelling, word) for text in texts}
            if "%" in header and field.type in (*_AMOUNTS, Type.COUNT, Type.QUANTITY):
                values |= dict.fromkeys(filter(None, texts), Open(f"`{header}` says that it is a percent", stated=True))
            above = [mark for text in (header, *block.titles) for mark in marks_in(text)]
            for text in filter(None, texts) if self.foreign and field.type in _AMOUNTS else ():
                for mark in self.foreign.intersection([*above, *marks_on_amounts(text)]):
                    values[text] = Open(f"`{text}` is in {mark}, and other amounts are not", stated=True)

    def rows(self) -> list[Row]:
        self.read()
        block, table = self.block, self.block.table
        # A field with no column is read from the first, whose every text gives the same.
        places = [block.columns.get(name, 0) for name in table.fields]
        values = [self._values.get(name) or dict.fromkeys(self.texts[0], self._lacking(name)) for name in table.fields]
        rows = [
            Row(table, block.sheet, line, [*map(getitem, values, map(texts.__getitem__, places))])
            for line, texts in zip(block.lines, block.rows, strict=True)
        ]
        for row, why in self._doubts(rows):
            row.doubt = Open(why)
        for row in rows if block.misfits else ():
            row.values = [_MISFIT] * len(places) if row.line in block.misfits else row.values
        block.rows.clear()
        return rows

    def _lacking(self, name: str) -> Any:
        field = self.block.table.fields[name]
        if field.kind == "customer" and self._mapping.customer:
            return self._words.reader(field)(self._mapping.customer)
        return NoColumn(f"{self.block.sheet} has no column `{name}`")

    def _doubts(self, rows: list[Row]) -> Iterator[tuple[Row, str]]:
        block = self.block
        for title in (title for title in block.titles if undoes(title, block.table.name) or changes_the_unit(title)):
            yield from ((row, f"its sheet says `{title[:60]}`") for row in rows)
        yield from ((row, block.doubts[row.line]) for row in rows if row.line in block.doubts)
        for at in block.unknown:
            header, texts = block.header[at], self.texts[at]
            narrowing = {
                text
                for text in filter(None, texts)
                if text in self.foreign or may_not_stand(header, text, len(texts) > 1, block.table)
            }
            for row, cells in zip(rows, block.rows, strict=True) if narrowing else ():
                if cells[at] in narrowing:
                    yield row, f"its `{header}` is `{cells[at][:60]}`"

    def set_aside(self) -> Iterator[SetAside]:
        block = self.block
        if headers := [f"`{block.header[at][:40] or at + 1}`" for at in block.unknown if any(self.texts[at])]:
            what = f"{block.sheet}, column{'s' * (len(headers) > 1)} {listed(headers)}"
            yield SetAside(what, "the rule file declares no such field")


def _doubt_other_currencies(columns: list[_Columns], records: Records) -> None:
    """Where the marks disagree, only the deductions' commonest one is trusted.

    Deductions with no mark agree only with a dollar.
    """
    marks = {mark for each in columns for mark in each.currencies()}
    own = Counter(mark for each in columns if each.block.table.name == DEDUCTIONS for mark in each.currencies())
    trusted = (
        marks
        if agree(marks if own else {*marks, "$"})
        else {m for m in marks for first, _ in own.most_common(1) if agree([m, first])}
    )
    records.currencies = frozenset(trusted)
    for each in columns:
        each.foreign = marks - trusted
