"""Cuts the sections of a case file into records. A line that fits nowhere is kept as unread."""

import re
from hashlib import sha256

from grammar.casefile.blocks import Block, Labels, blocks, joined, labelled, leading_id
from grammar.casefile.header import read_header
from grammar.casefile.layout import HEADINGS, Section, read_sections
from grammar.casefile.misfiled import LISTS_OF, doubt_misfiled
from grammar.currency import SIGNS
from grammar.diagnostic import CttError, Span
from grammar.draft import Draft, Form, Sketch
from grammar.facts import LISTS, Open, Source
from grammar.prose.tokens import pattern
from grammar.sense import doubt_mixed_currencies
from grammar.text import MAX_RECORDS
from grammar.values import date_orders, may_show_order, prefix

_NOTATION = re.compile(r"receiver(?:['’]?s)?\s+notation\s*:?\s*", re.I)
_COLUMNS = re.compile(r"line\s+item\s+description\s+cases\s+price\s*(?:/|per)\s*case\s+off.invoice\s+allowance", re.I)
_PRICE = rf"(?:[A-Z]{{3}} ?|[A-Z]{{0,2}}[{SIGNS}] ?)?-?\d[\d,]*\.\d\d(?: ?(?:[A-Z]{{3}}(?!\S)|[{SIGNS}]))?"
_ALIGNED_ROW, _ROW = (
    re.compile(rf"(\d{{1,4}})\.?\s+(\S+)\s+(.*?){gap}(-?\d[\d,]*)\s+({_PRICE})(?:{gap}(.*))?")
    for gap in (r"(?:\s\s+|\t)", r"\s+")
)
_ORDER = "purchase order|order|p.?o.?"
_INVOICE = Labels(dated="dated", order=_ORDER)
_DELIVERY = Labels(invoice="invoice", order=_ORDER, shipped="shipped", delivered="delivered", cases="cases")
_PROMOTION = Labels(confirmed="confirmed", items="items?", window="shipment window", rate="allowance")
_BACKUP = Labels(received="received", reference="customer reference")
_BETWEEN = re.compile(r" (?:to|through|thru|until|-) ", re.I)
_QUOTES = '"“”„'


def cut_case(text: str, file: str, form: Form) -> Draft:
    sections = read_sections(text)
    draft = read_header(sections, file, form.rules)
    if form.order or may_show_order(text):
        facts = (section for name, section in sections.items() if name not in ("PANEL", "NOTES"))
        draft.orders = date_orders((line.text for section in facts for line in section.lines), form.order)
    draft.panel = tuple(sections["PANEL"].lines) if "PANEL" in sections else ()
    for name, cut in _SECTIONS.items():
        if name in sections:
            cut(draft, sections[name])
    doubt_misfiled(draft, sections)
    for name, lists in LISTS_OF.items():
        if name not in sections:
            draft.leave_unread(_lacking(name, text), f"the file has no {HEADINGS[name]} section", *lists)
    if "END" not in sections:
        draft.leave_unread(_lacking("END", text), "the file has no END OF FILE, so it may be cut off", *LISTS)
    doubt_mixed_currencies(draft)
    return draft


def _lacking(name: str, text: str) -> Source:
    """The digest ties an answer about what is missing to this very text."""
    digest = sha256(text.encode()).hexdigest()[:8]
    return Source(text.rstrip().count("\n") + 1, f"(no {HEADINGS[name]} in text {digest})")


def _invoice(draft: Draft, section: Section) -> None:
    columns, lines = False, draft.sketches["lines"]
    for at, (group, row) in enumerate(_invoice_rows(section)):
        source = joined(group)
        row = row if len(group) == 1 else _row(source.text)
        if not at and (id := leading_id(source.text)):
            draft.sketches["invoice"].append(Sketch(id, source, labelled(draft, id, source, _INVOICE, "lines")))
        elif not row and _COLUMNS.fullmatch(source.text):
            columns = True
        elif row and columns:
            number = len(lines) + 1
            if int(row[1]) not in (number, 10 * number):
                draft.leave_unread(source, "the invoice's line numbers skip one here", "lines")
            cells = {"item": row[2], "name": row[3], "cases": row[4], "price": row[5]}
            lines.append(Sketch(f"line-{number}", source, cells, row[6] or "", {}, group[1] if group[1:] else None))
        else:
            draft.leave_unread(source, "this line was not understood", "lines")
    if not section.lines or not (lines or draft.unread):
        draft.leave_unread(section.heading, "the invoice has no lines", "lines")


def _row(text: str) -> re.Match[str] | None:
    return _ALIGNED_ROW.fullmatch(text) or _ROW.fullmatch(text)


def _invoice_rows(section: Section) -> list[tuple[list[Source], re.Match[str] | None]]:
    """The head, the column names and each row, with the lines that they wrap onto and their first line's cells."""
    groups: list[tuple[list[Source], re.Match[str] | None]] = []
    for line in section.lines:
        row = _row(line.text)
        if row or not groups or line.text[:5].lower().startswith(("line ", "line\t", f"{len(groups) - 1} ")):
            groups.append(([], row))
        groups[-1][0].append(line)
    if len(groups) > MAX_RECORDS + 2:
        raise CttError(f"the invoice has more than the limit of {MAX_RECORDS} lines", Span(section.heading.line))
    return groups


def _deliveries(draft: Draft, section: Section) -> None:
    def goes_on(block: Block, id: str, line: Source) -> bool:
        return prefix(id) != prefix(block.id) and not (
            _NOTATION.search(block.source.text) and _DELIVERY.found(line.text)
        )

    for block in blocks(draft, section, goes_on, "deliveries"):
        whole = block.source
        text, *notations = _NOTATION.split(whole.text, 2)
        head = Source(whole.line, text.strip())
        sketch = Sketch(block.id, head, labelled(draft, block.id, head, _DELIVERY, "deliveries"))
        if len(notations) > 1:
            draft.leave_unread(whole, f"{block.id} has two notations", "deliveries")
        elif notations:
            at = next((at for at, line in enumerate(block.lines) if "notation" in line.text.lower()), 0)
            sketch.prose, sketch.sources["short"] = notations[0], joined(block.lines[at:])
            sketch.afterword = block.afterword
            for line in block.lines[at + 1 :]:
                if pattern("DAY").search(line.text) and pattern("CODE").search(line.text):
                    draft.leave_unread(line, "this line may be another proof of delivery", "deliveries")
        else:
            sketch.cells["short"] = Open("it has no receiver notation")
        draft.sketches["deliveries"].append(sketch)


def _promotions(draft: Draft, section: Section) -> None:
    def confirms(text: str, id: str) -> bool:
        return bool(_PROMOTION.pattern.match(" " + text[len(id) :].lstrip(" \t:,")))

    def goes_on(block: Block, id: str, line: Source) -> bool:
        if confirms(block.lines[0].text, block.id) or prefix(id) == prefix(block.id):
            return False
        return not (confirms(line.text, id) and len(_PROMOTION.found(line.text)) > 1)

    for block in blocks(draft, section, goes_on, "promotions", "amendments"):
        source = block.source
        if not confirms(source.text, block.id) or len(set(_PROMOTION.found(source.text))) < 3:
            draft.sketches["amendments"].append(block.as_prose())
            continue
        cells = labelled(draft, block.id, source, _PROMOTION, "promotions", "amendments")
        window = cells.pop("window", "")
        days = _BETWEEN.split(" ".join(window.split()).removeprefix("from ")) if isinstance(window, str) else []
        cells["start"], cells["end"] = days if len(days) == 2 else [Open("the shipment window was not understood")] * 2
        afterword = block.lines[1] if block.lines[1:] else None
        draft.sketches["promotions"].append(Sketch(block.id, source, cells, afterword=afterword))


def _notices(draft: Draft, section: Section) -> None:
    def goes_on(block: Block, id: str, line: Source) -> bool:
        return prefix(id) != prefix(block.id) and section.indent(line) > section.indent(block.lines[0])

    draft.sketches["notices"] += map(Block.as_prose, blocks(draft, section, goes_on, "notices"))


def _log(draft: Draft, section: Section) -> None:
    day = pattern("DAY")

    def goes_on(block: Block, id: str, line: Source) -> bool:
        return prefix(id) != prefix(block.id) and not (day.search(line.text) and day.search(block.source.text))

    for block in blocks(draft, section, goes_on, "log"):
        dated = [line for line in block.lines if day.search(line.text)] if len(block.lines) > 1 else []
        for line in dated[1:]:
            draft.leave_unread(line, "this line may be another entry", "log")
        draft.sketches["log"].append(block.as_prose())


def _backup(draft: Draft, section: Section) -> None:
    lines = section.lines
    if not lines or not (id := leading_id(lines[0].text)):
        draft.leave_unread(joined(lines or [section.heading]), "the backup does not start with its id", "citations")
        return
    quoted = next((at for at, line in enumerate(lines) if line.text[0] in '"“„'), 1)
    head = joined(lines[:quoted])
    sketch = Sketch(id, head, labelled(draft, id, head, _BACKUP, "citations"))
    if lines[quoted:]:
        claim = sketch.source = joined(lines[quoted:])
        sketch.prose, sketch.sources["received"] = claim.text.strip(_QUOTES), head
        if claim.text[0] in '"“„' and sum(map(claim.text.count, _QUOTES)) % 2:
            draft.leave_unread(claim, "the backup's quotation is not closed, so it may be cut off", "citations")
    else:
        draft.leave_unread(head, "the backup has no text", "citations")
    for line in lines[1:]:
        if leading_id(line.text) and len(_BACKUP.found(line.text)) > 1:
            draft.leave_unread(line, "this may be a second backup", "citations")
    draft.sketches["backup"].append(sketch)


_SECTIONS = {
    "INVOICE": _invoice,
    "DELIVERIES": _deliveries,
    "PROMOTIONS": _promotions,
    "NOTICES": _notices,
    "LOG": _log,
    "BACKUP": _backup,
}
