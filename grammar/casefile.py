"""Cuts the sections of a case file into records. A line that fits nowhere is kept as unread."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import sha256

from grammar.diagnostic import CttError, Span
from grammar.draft import Draft, Form, Sketch
from grammar.facts import LISTS, Open, Source
from grammar.header import read_header
from grammar.layout import HEADINGS, Section, read_sections
from grammar.prose.tokens import pattern
from grammar.text import MAX_LINE, MAX_RECORDS
from grammar.values import date_orders, prefix

_EMPTY = re.compile(r"\(?(?:none|nil|n/a|no (?:entries|records))(?: on file)?\.?\)?", re.I)
_BULLET = re.compile(r"^(?:[-*•] +)")
_NOTATION = re.compile(r"receiver(?:['’]?s)?\s+notation\s*:?\s*", re.I)
_COLUMNS = re.compile(r"line\s+item\s+description\s+cases\s+price\s*(?:/|per)\s*case\s+off.invoice\s+allowance", re.I)
_PRICE = r"(?:[A-Z]{3} ?|[$£€] ?)?-?\d[\d,]*\.\d\d(?: ?(?:USD|EUR|GBP|€))?"
_ROWS = [
    re.compile(rf"(\d{{1,4}})\.?\s+(\S+)\s+(.*?){gap}(-?\d[\d,]*)\s+({_PRICE})(?:{gap}(.*))?")
    for gap in (r"(?:\s\s+|\t)", r"\s+")
]
_LISTS_IN = {
    "INVOICE": ("lines",),
    "DELIVERIES": ("deliveries",),
    "PROMOTIONS": ("promotions", "amendments"),
    "NOTICES": ("notices",),
    "LOG": ("log",),
    "BACKUP": ("citations",),
}


def _labels(**labels: str) -> re.Pattern[str]:
    choices = "|".join(f"(?P<{name}>{words.replace(' ', r'[ ]+')})" for name, words in labels.items())
    return re.compile(rf"(?<!\S)(?:{choices})(?::|(?!\S))", re.I)


_ORDER = "purchase order|order|p.?o.?"
_INVOICE = _labels(dated="dated", order=_ORDER)
_DELIVERY = _labels(invoice="invoice", order=_ORDER, shipped="shipped", delivered="delivered", cases="cases")
_PROMOTION = _labels(confirmed="confirmed", items="items?", window="shipment window", rate="allowance")
_BACKUP = _labels(received="received", reference="customer reference")
_BETWEEN = re.compile(r" (?:to|through|thru|until|-) ", re.I)


@dataclass(slots=True)
class _Block:
    """A line that starts a record, and those that continue it."""

    id: str
    lines: list[Source]

    @property
    def source(self) -> Source:
        return _joined(self.lines)

    @property
    def afterword(self) -> Source | None:
        pairs = zip(self.lines, self.lines[1:], strict=False)
        return next((line for above, line in pairs if above.text.endswith((".", "!", "?", '"'))), None)


def _joined(lines: list[Source]) -> Source:
    text = lines[0].text.strip()
    for line in lines[1:]:
        text += ("" if text[-1:] == "-" and text[-2:-1].isalnum() else " ") + line.text.strip()
    if len(text) > MAX_LINE:
        raise CttError(f"this record is longer than the limit of {MAX_LINE:,} characters", Span(lines[0].line))
    return Source(lines[0].line, text)


def _indent(line: Source) -> int:
    text = line.text.expandtabs(4)
    return len(text) - len(text.lstrip())


def cut_case(text: str, file: str, form: Form) -> Draft:
    sections = read_sections(text)
    draft = read_header(sections, file, form.rules)
    facts = (
        line.text for name, section in sections.items() if name not in ("PANEL", "NOTES") for line in section.lines
    )
    draft.orders = date_orders(["\n".join(facts)], form.order)
    draft.panel = tuple(sections["PANEL"].lines) if "PANEL" in sections else ()
    for name, cut in _CUTTERS.items():
        if name in sections:
            cut(draft, sections[name])
    for name in [name for name in (*_CUTTERS, "END") if name not in sections]:
        # The digest ties an answer about what is missing to this very text.
        end = Source(
            text.rstrip().count("\n") + 1, f"(no {HEADINGS[name]} in text {sha256(text.encode()).hexdigest()[:8]})"
        )
        why = (
            "the file has no END OF FILE, so it may be cut off"
            if name == "END"
            else f"the file has no {HEADINGS[name]} section"
        )
        draft.leave_unread(end, why, *_LISTS_IN.get(name, LISTS))
    return draft


def _blocks(draft: Draft, section: Section, name: str, goes_on: Callable[[_Block, str, Source], bool]) -> list[_Block]:
    """The section's records. `goes_on` says whether a line that starts with an id continues the record above."""
    blocks: list[_Block] = []
    lists, says_empty, strays = _LISTS_IN[name], False, []
    for line in section.lines:
        text = _BULLET.sub("", line.text.lstrip())
        start = pattern("CODE").match(text)
        id = start[0].rstrip().upper() if start else ""
        unfinished = bool(blocks) and not blocks[-1].lines[-1].text.endswith((".", "!", "?", '"'))
        if id and not (unfinished and goes_on(blocks[-1], id, line)):
            blocks.append(_Block(id, [line if line.text.lstrip() == text else line._replace(text=text)]))
        elif blocks and not (_EMPTY.fullmatch(text) and not unfinished):
            blocks[-1].lines.append(line)
        elif _EMPTY.fullmatch(text):
            says_empty = True
        elif name != "LOG" or any(character.isdigit() for character in text):
            strays.append(line)
    if max(len(blocks), len(strays)) > MAX_RECORDS:
        raise CttError(f"this section holds more than the limit of {MAX_RECORDS} records", Span(section.heading.line))
    for line in strays:
        draft.leave_unread(_joined([line]), "this line was not understood", *lists)
    if not strays and bool(blocks) == says_empty:
        why = "both holds records and says that it has none" if blocks else "is empty, and does not say `none on file`"
        draft.leave_unread(_joined([section.heading]), f"{HEADINGS[name]} {why}", *lists)
    return blocks


def _cells(text: str, labels: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """Each label in `text` with the text after it. What stands before the first has the label ''."""
    name, done = "", 0
    for found in labels.finditer(text):
        yield name, text[done : found.start()].strip(" \t,;:|")
        name, done = str(found.lastgroup), found.end()
    yield name, text[done:].strip(" \t,;:|")


def _labelled(draft: Draft, block: _Block, text: str, labels: re.Pattern[str], *lists: str) -> dict[str, str | Open]:
    cells: dict[str, str | Open] = {}
    for name, value in _cells(text[len(block.id) :], labels):
        name = "order_date" if name == "dated" and "order" in cells else name
        cells[name] = Open("it is given twice") if name in cells and cells[name] != value else value
    if cells.pop(""):
        draft.leave_unread(block.source, f"the words after {block.id} were not understood", *lists)
        return {}
    return cells


def _invoice(draft: Draft, section: Section) -> None:
    groups: list[list[Source]] = []
    for line in section.lines:
        text = line.text.strip()
        if (
            not groups
            or text[:5].lower() in ("line ", "line\t")
            or _ROWS[1].fullmatch(text)
            or text.startswith(f"{len(groups) - 1} ")
        ):
            groups.append([])
        groups[-1].append(line)
    if len(groups) > MAX_RECORDS + 2:
        raise CttError(f"the invoice has more than the limit of {MAX_RECORDS} lines", Span(section.heading.line))
    columns, lines = False, draft.sketches["lines"]
    for group in groups:
        source = _joined(group)
        start = pattern("CODE").match(source.text)
        row = _ROWS[0].fullmatch(source.text) or _ROWS[1].fullmatch(source.text)
        if start and group is groups[0]:
            block = _Block(start[0].rstrip().upper(), group)
            cells = _labelled(draft, block, source.text, _INVOICE, "lines")
            draft.sketches["invoice"].append(Sketch(block.id, source, cells))
        elif _COLUMNS.fullmatch(source.text):
            columns = True
        elif row and columns:
            if int(row[1]) != len(lines) + 1 and int(row[1]) != 10 * (len(lines) + 1):
                draft.leave_unread(source, "the invoice's line numbers skip one here", "lines")
            cells = {"item": row[2], "name": row[3], "cases": row[4], "price": row[5]}
            lines.append(
                Sketch(f"line-{len(lines) + 1}", source, cells, row[6] or "", afterword=next(iter(group[1:]), None))
            )
        else:
            draft.leave_unread(source, "this line was not understood", "lines")
    if not groups or not lines and not draft.unread:
        draft.leave_unread(_joined([section.heading]), "the invoice has no lines", "lines")


def _deliveries(draft: Draft, section: Section) -> None:
    def goes_on(block: _Block, id: str, line: Source) -> bool:
        return prefix(id) != prefix(block.id) and (
            not _NOTATION.search(block.source.text) or not _DELIVERY.search(line.text)
        )

    for block in _blocks(draft, section, "DELIVERIES", goes_on):
        source = block.source
        head, *notations = _NOTATION.split(source.text)
        sketch = Sketch(
            block.id, source._replace(text=head.strip()), _labelled(draft, block, head, _DELIVERY, "deliveries")
        )
        if len(notations) > 1:
            draft.leave_unread(source, f"{block.id} has two notations", "deliveries")
        elif notations:
            at = next((at for at, line in enumerate(block.lines) if "notation" in line.text.lower()), 0)
            sketch.prose, sketch.sources["short"] = notations[0], _joined(block.lines[at:])
            sketch.afterword = block.afterword
            for line in block.lines[at + 1 :]:
                if pattern("DAY").search(line.text) and pattern("CODE").search(line.text):
                    draft.leave_unread(_joined([line]), "this line may be another proof of delivery", "deliveries")
        else:
            sketch.cells["short"] = Open("it has no receiver notation")
        draft.sketches["deliveries"].append(sketch)


def _promotions(draft: Draft, section: Section) -> None:
    def confirms(text: str, id: str) -> bool:
        return bool(_PROMOTION.match(text.strip()[len(id) :].lstrip(" \t:,")))

    def goes_on(block: _Block, id: str, line: Source) -> bool:
        if confirms(line.text, id) and len(_PROMOTION.findall(line.text)) > 1:
            return False
        return prefix(id) != prefix(block.id) and not confirms(block.lines[0].text, block.id)

    for block in _blocks(draft, section, "PROMOTIONS", goes_on):
        source = block.source
        if (
            not confirms(source.text, block.id)
            or len({found.lastgroup for found in _PROMOTION.finditer(source.text)}) < 3
        ):
            draft.sketches["amendments"].append(_prose(block))
            continue
        cells = _labelled(draft, block, source.text, _PROMOTION, "promotions", "amendments")
        window = cells.pop("window", "")
        days = _BETWEEN.split(" ".join(window.split()).removeprefix("from ")) if isinstance(window, str) else []
        cells["start"], cells["end"] = days if len(days) == 2 else [Open("the shipment window was not understood")] * 2
        draft.sketches["promotions"].append(
            Sketch(block.id, source, cells, afterword=next(iter(block.lines[1:]), None))
        )


def _prose(block: _Block) -> Sketch:
    source = block.source
    return Sketch(block.id, source, prose=source.text[len(block.id) :], afterword=block.afterword)


def _notices(draft: Draft, section: Section) -> None:
    def goes_on(block: _Block, id: str, line: Source) -> bool:
        return prefix(id) != prefix(block.id) and _indent(line) > _indent(block.lines[0])

    draft.sketches["notices"] += map(_prose, _blocks(draft, section, "NOTICES", goes_on))


def _log(draft: Draft, section: Section) -> None:
    day = pattern("DAY")

    def goes_on(block: _Block, id: str, line: Source) -> bool:
        return prefix(id) != prefix(block.id) and not (day.search(line.text) and day.search(block.source.text))

    for block in _blocks(draft, section, "LOG", goes_on):
        dated = [line for line in block.lines if day.search(line.text)] if len(block.lines) > 1 else []
        for line in dated[1:]:
            draft.leave_unread(_joined([line]), "this line may be another entry", "log")
        draft.sketches["log"].append(_prose(block))


def _backup(draft: Draft, section: Section) -> None:
    lines = section.lines
    start = pattern("CODE").match(lines[0].text.lstrip()) if lines else None
    if not start:
        draft.leave_unread(_joined(lines or [section.heading]), "the backup does not start with its id", "citations")
        return
    quoted = next((at for at, line in enumerate(lines) if line.text.lstrip().startswith(('"', "“", "„"))), 1) or 1
    block = _Block(start[0].rstrip().upper(), lines[:quoted])
    head = block.source
    sketch = Sketch(block.id, head, _labelled(draft, block, head.text, _BACKUP, "citations"))
    if lines[quoted:]:
        sketch.source = _joined(lines[quoted:])
        sketch.prose, sketch.sources["received"] = sketch.source.text.strip('"“”„'), head
        if sketch.source.text[0] in '"“„' and sum(map(sketch.source.text.count, '"“”„')) % 2:
            draft.leave_unread(sketch.source, "the backup's quotation is not closed, so it may be cut off", "citations")
    else:
        draft.leave_unread(head, "the backup has no text", "citations")
    for line in lines[1:]:
        if pattern("CODE").match(line.text.lstrip()) and len(_BACKUP.findall(line.text)) > 1:
            draft.leave_unread(_joined([line]), "this may be a second backup", "citations")
    draft.sketches["backup"].append(sketch)


_CUTTERS = {
    "INVOICE": _invoice,
    "DELIVERIES": _deliveries,
    "PROMOTIONS": _promotions,
    "NOTICES": _notices,
    "LOG": _log,
    "BACKUP": _backup,
}
