"""Doubts the rows and keys that would otherwise drop out of a join, or count twice, without a word."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Set
from itertools import islice
from typing import Any

from grammar.display import listed
from grammar.facts import Open, SetAside, Type
from grammar.keys import nearly, numbers_of, plainly_another
from grammar.records.rows import OTHER, Records, Row, Twin
from grammar.rules.syntax import DEDUCTIONS, Field, Rules, Table

_MISTYPED = str.maketrans("OoIl", "0011")
_MANY = 10
"""Beside names or ids that stand this often, one that stands once may be a slip."""


def doubt_twins(records: Records, rules: Rules) -> None:
    """A copy of a row with an id is left out. Without an id, it may be a second record."""
    for name, table in rules.tables.items():
        lines = rules.lines if rules.lines and rules.lines.over == name else None
        key = [table.part_of, str(lines.number.value)] if lines else [table.id] if table.id else [*table.fields]
        places, seen = [table.positions[field] for field in key], dict[tuple[Any, ...], list[Row]]()
        copies: dict[str, list[int]] = {}
        kept = []
        for row in records.rows[name]:
            values = tuple(map(row.values.__getitem__, places))
            twins = seen.setdefault(values, [])
            if twins and len(key) < 2 + bool(lines) and any(row.values == twin.values for twin in twins[:_MANY]):
                if row.doubt == twins[0].doubt and not any(isinstance(value, Open) for value in values):
                    copies.setdefault(row.sheet, []).append(row.line)
                    continue
            twins.append(row)
            kept.append(row)
        for values, twins in seen.items():
            for at, row in enumerate(twins, 1) if len(twins) > 1 else ():
                row.twin, other = at, twins[at == 1]
                if (table.id or lines or at > 1) and not any(isinstance(value, Open) for value in values):
                    same = f"has the same {listed(key)}" if table.id or lines else "is the same"
                    row.doubt = row.doubt or Twin(f"row {other.line} of {other.sheet} {same}")
        records.rows[name] = kept
        records.set_aside += tuple(
            SetAside.rows(sheet, at, "it is a copy of another row") for sheet, at in copies.items()
        )


def doubt_links(records: Records, rules: Rules, own_words: Collection[str]) -> None:
    columns = {
        (table, field): Counter(row.values[table.positions[field.name]] for row in records.rows[table.name])
        for table in rules.tables.values()
        for field in table.fields.values()
        if field.type is Type.TEXT and not field.choices
    }
    ids = {table.name: counts for (table, field), counts in columns.items() if field.kind == "id"}
    customers = sum((counts for (_, field), counts in columns.items() if field.kind == "customer"), Counter[Any]())
    deducting = columns[rules.tables[DEDUCTIONS], rules.tables[DEDUCTIONS].fields["customer"]]
    strangers = dict(_strangers(customers, [name for name in deducting if isinstance(name, str)]))
    for (table, field), counts in columns.items():
        doubts = strangers
        if field.kind != "customer":
            odd = _without_a_digit(counts, ids.get(field.kind, ()))
            doubts = {
                text: Open(f"`{text[:60]}` is not like the others in its column")
                for text in odd
                if text not in own_words and sum(other[text] for other in columns.values()) == 1
            }
        if field.kind in ids and all(row.line for row in records.rows[field.kind]):
            doubts |= _near_misses(records, table, field, [t for t in counts if t not in doubts], ids[field.kind])
        for row in records.rows[table.name] if doubts else ():
            if row[field.name] in doubts:
                row[field.name] = doubts[row[field.name]]
    texts = [(table, field.name) for table, field in columns if field.kind == "text" and table.first("customer")]
    for name in dict.fromkeys(name for _, name in texts):
        _doubt_slips(
            ids[DEDUCTIONS], [row for table, each in texts if each == name for row in records.rows[table.name]], name
        )


def _doubt_slips(cases: Collection[Any], rows: list[Row], field: str) -> None:
    """`5820007X` or `582OOO7` may be a customer's `5820007` again, and a case number may stand for its reference."""
    known = {(row[row.table.first("customer")], row[field]) for row in rows}
    own = {row[field] for row in rows if row.table.name == DEDUCTIONS}
    for row in rows:
        if isinstance(text := row[field], str) and not text.isdigit():
            stem = text[:-1].rstrip("-/ .") if text[-1].isalpha() and len(text) > 3 else text
            for meant in {stem, text.translate(_MISTYPED)} - {text}:
                if (row[row.table.first("customer")], meant) in known and numbers_of(meant):
                    row[field] = Open(f"`{text[:60]}` is like {meant}", (meant, text))
        if own and text in cases and text not in own and isinstance(text, str):
            row[field] = Open(f"`{text[:60]}` is the number of a case")


def _without_a_digit(counts: Collection[Any], ids: Collection[Any]) -> list[str]:
    """The texts that have none, where nearly all of their kind have one."""
    odd = [text for text in counts if isinstance(text, str) and not any(map(str.isdigit, text))]
    alike = len(odd) + (sum(isinstance(id, str) and not any(map(str.isdigit, id)) for id in ids) if odd else 0)
    return odd if 3 * alike <= len(counts) + len(ids) else []


def _strangers(customers: Counter[Any], deducting: list[str]) -> Iterator[tuple[str, Open]]:
    """The names that may be meant for a customer who deducts."""
    usual = [name for name in deducting if customers[name] > 1]
    all_recur = all(count >= _MANY for name, count in customers.items() if count > 1 and isinstance(name, str))
    for name, count in customers.items():
        if isinstance(name, str) and name not in usual:
            is_a_slip = count == 1 and all_recur and bool(usual)
            if meant := [other for other in usual if is_a_slip or not plainly_another(name, other)]:
                yield name, Open(f"`{name[:60]}` may be another name for a customer", (*meant, name))


def _near_misses(records: Records, table: Table, field: Field, texts: list[Any], ids: Counter[Any]) -> dict[str, Open]:
    """Also reports the references that match nothing."""
    if not (lost := [text for text in texts if isinstance(text, str) and text not in ids]):
        return {}
    wanted, by_number = {number for text in lost for number in numbers_of(text)}, dict[str, list[str]]()
    for id in (id for id in ids if isinstance(id, str)):
        for number in wanted & numbers_of(id) or [""] * (not numbers_of(id)):
            by_number.setdefault(number, []).append(id)
    doubts = {}
    for text in lost:
        candidates = {id for number in numbers_of(text) or [""] for id in by_number.get(number, ())[:1000]}
        if near := sorted(id for id in candidates if nearly(text, id)):
            doubts[text] = Open(f"`{text[:60]}` is not in {field.kind}, but is like {near[0]}", (*near, text))
    doubts |= _other_names(records, field, [text for text in lost if text not in doubts], ids.keys())
    more = f" and {len(lost) - 5:,} more" * (len(lost) > 5)
    what = f"{table.name}, {field.name} {', '.join(sorted(lost)[:5])}{more}"
    records.set_aside += (SetAside(what, f"no row of {field.kind} has that id"),)
    return doubts


def _other_names(records: Records, field: Field, lost: list[str], ids: Set[Any]) -> dict[str, Open]:
    """A reference may give another field of its record, the id of another kind of record, or several ids."""
    wanted, doubts = {*lost}, {}
    has_digits = bool(ids) and all(numbers_of(id) for id in islice(ids, 1000) if isinstance(id, str))
    for text in lost:
        if not ids.isdisjoint(re.split(r"[\s,;/&+]+", text)) or has_digits and not numbers_of(text):
            doubts[text] = Open(f"`{text[:60]}` is not one id of {field.kind}")
    for name, rows in records.rows.items():
        for row in rows if rows and rows[0].table.id else ():
            if name == field.kind and not wanted.isdisjoint(row.values):
                own = (
                    text
                    for text, each in zip(row.values, row.table.fields.values(), strict=False)
                    if each.kind == "text"
                )
                doubts |= {
                    text: Open(f"`{text}` may stand for {row.title}", (row.id, text)) for text in wanted & {*own}
                }
            elif row.id in wanted and len(row.id) > 4:
                doubts[row.id] = Open(f"`{row.id}` is not in {field.kind}, but is the id of {row.title}")
    return doubts


def place_orphans(records: Records, rules: Rules) -> None:
    """A claim line that names no deduction may belong to any whose own lines fall short of its amount."""
    if not rules.lines:
        return
    lines, case = records.rows[rules.lines.over], rules.tables[rules.lines.over].part_of
    left = {row.id: row["amount"] for row in records.deductions if row.id}
    orphans = [line for line in lines if line.line and line[case] not in left and line[case] != OTHER]
    if not orphans:
        return
    for line in lines:
        if isinstance(left.get(line[case]), int):
            left[line[case]] = left[line[case]] - line["amount"] if isinstance(line["amount"], int) else None
    short = {id: gap for id, gap in left.items() if not isinstance(gap, int) or gap > 0}
    for line in orphans:
        named, amount = line[case], line["amount"]
        fits = [
            id for id, gap in short.items() if not (isinstance(gap, int) and isinstance(amount, int) and gap < amount)
        ]
        why = named.why if isinstance(named, Open) else f"no deduction is numbered {named}"
        line[case] = Open(why, (*fits, OTHER))
        if not fits:
            records.set_aside += (SetAside.rows(line.sheet, [line.line], f"{why}, and no deduction lacks this line"),)
