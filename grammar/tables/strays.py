"""Says what a row that is in no table could touch. It cannot be read, so it opens whatever it shares an id with."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import islice

from grammar.draft import Draft
from grammar.facts import LISTS
from grammar.keys import nearly, plain_id
from grammar.tables.columns import LIST_OF
from grammar.tables.contents import SPOILED, codes, days_in, ids_in, keys_of, shape_of
from grammar.tables.headers import STRAY, Block
from grammar.tables.staging import Row, Staging

TERMS = f"{STRAY}:terms"
"""The key of a stray row that may give a customer's terms."""
_OF_TERMS = re.compile(r"window|threshold|terms|\bdays\b|limit", re.I)
_QUOTED, _WEIGHED = 3, 2000


def stray_keys(block: Block, texts: list[str], misfit: bool) -> set[str]:
    keys = keys_of(STRAY, _ids(texts), days_in(" | ".join(texts)))
    shapes = [*map(shape_of, texts)]
    figures = shapes.count("number") + shapes.count("amount")
    if "date" not in shapes and figures >= 2 if misfit else figures and _OF_TERMS.search(block.titles[0]):
        keys |= {TERMS} if len(texts) > 1 else set()
    return keys | {STRAY} if block.likely in LIST_OF and any(map(SPOILED.fullmatch, texts)) else keys


def _ids(texts: Iterable[str]) -> set[str]:
    return {id for text in texts for id in (codes(text) if shape_of(text) == "words" else ids_in(text))}


def doubt_strays(
    draft: Draft, staged: Staging, named: Mapping[str, Collection[str]], cited_days: Collection[str]
) -> None:
    """`named` gives, for each list, the ids that one of its records would share with this case."""
    on_file = {sketch.id: kind for kind in LISTS if kind != "lines" for sketch in draft.sketches[kind]}
    own = {(kind, sketch.source[::2]) for kind in LISTS for sketch in draft.sketches[kind]}
    wanted = keys_of(STRAY, [draft.id, *on_file, *(id for ids in named.values() for id in ids)], cited_days)
    touching: dict[tuple[str, str], list[Row]] = {}
    for row in staged.having(wanted | {STRAY}):
        for kind in set(_lists(row, draft.id, on_file, named, cited_days)):
            if (kind, row.source[::2]) not in own:
                touching.setdefault((row.block.sheet, kind), []).append(row)
        if sum(map(len, touching.values())) > _WEIGHED:
            touching |= {(row.block.sheet, kind): [row] for kind in named}
            break
    for (sheet, kind), rows in sorted(touching.items()):
        text = " / ".join(row.source.text for row in islice(rows, _QUOTED))
        more = f" (and {len(rows) - _QUOTED:,} more rows)" * (len(rows) > _QUOTED)
        why = f"row {rows[0].source.line} of {sheet} was not read, as {rows[0].fault}"
        draft.leave_unread(rows[0].source._replace(text=text + more), why, kind)


def _lists(
    row: Row, case: str, on_file: Mapping[str, str], named: Mapping[str, Collection[str]], cited_days: Collection[str]
) -> Iterator[str]:
    """Every record has a date, so a row with none could only be one if its place says so."""
    texts, likely = [*row.cells.values()], LIST_OF.get(row.block.likely, "")
    ids = _ids(texts)
    days = {day for text in texts if not text.isdecimal() or text not in ids or len(texts) > 3 for day in days_in(text)}

    def shares(wanted: Iterable[str]) -> bool:
        return any(plain_id(id) == plain_id(one) or len(id) > 3 and nearly(id, one) for id in ids for one in wanted)

    yield from (kind for id, kind in on_file.items() if shares([id]))
    yield from (kind for kind, wanted in named.items() if (days or kind == likely) and shares(wanted))
    if likely and (shares([case]) or any(map(SPOILED.fullmatch, texts))):
        yield likely
    if not days.isdisjoint(cited_days) and (likely == "log" or not likely and len(texts) > 2):
        yield "log"


def may_be_a_deduction(row: Row, is_known: Callable[[str], bool]) -> bool:
    """It has an amount, a date, and a customer or an invoice that is known."""
    texts = [*row.cells.values()]
    shapes = {*map(shape_of, texts)}
    if len(texts) < 4 or shapes.isdisjoint(("amount", "number")):
        return len(texts) > 1 and row.block.likely == "deductions" and any(map(SPOILED.fullmatch, texts))
    return row.block.likely == "deductions" or any(map(days_in, texts)) and any(map(is_known, texts))
