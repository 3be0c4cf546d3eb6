"""Reads a draft's cells and prose into the facts of a case."""

import re
from collections import Counter
from datetime import date
from typing import Any

from grammar.answers import Answers
from grammar.cells import ABSENT, read_cell
from grammar.diagnostic import CttError, Span
from grammar.draft import Draft, Form, Sketch
from grammar.facts import LISTS, RECORDS, SCHEMA, Case, Column, Open, Source, Terms, Type, one_of
from grammar.prose.allowance import NOTHING, read_allowance
from grammar.prose.amendment import read_amendment
from grammar.prose.backup import Surroundings, read_backup
from grammar.prose.correspondence import read_entry
from grammar.prose.heard import Load
from grammar.prose.names import names_of
from grammar.prose.notation import read_notation
from grammar.prose.notice import read_notice
from grammar.prose.phrases import Passage, Setting
from grammar.prose.tokens import pattern
from grammar.sense import open_the_impossible
from grammar.values import Calendar

_NOT_GIVEN = Open("it is not given")
_NAMES = ("customer", "analyst", "case", "type")
"""Text that is not an id or a code, and so keeps its letter case."""
_ACCOUNT = re.compile(r",?\s+\(?acc(?:oun)?t\b.*", re.I)


def assemble(draft: Draft, form: Form) -> Case:
    name = draft.terms_name
    if name and form.own_terms_only and _plain(name.text) != _plain(form.rules.name):
        message = f"this case is under the terms {name.text}, but the policy in use is {form.rules.name}"
        raise CttError(message, Span(name.line), f"pass --policy with the rule file for {name.text}")
    return _Assembly(draft, form).case()


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


class _Assembly:
    """Records are read in the order in which later ones need earlier ones."""

    def __init__(self, draft: Draft, form: Form) -> None:
        self.draft, self.rules = draft, form.rules
        self.answers = Answers(form.answers.get(draft.id, ()))
        self.calendar = Calendar(draft.orders)
        self.sketches = {kind: self._distinct(kind) for kind in RECORDS}
        ids = Counter(sketch.id for sketches in self.sketches.values() for sketch in sketches)
        self.ids = frozenset(ids)
        for kind, sketches in self.sketches.items() if ids.total() > len(ids) else ():
            for sketch in sketches:
                if ids[sketch.id] > 1 and kind in LISTS:
                    draft.leave_unread(sketch.source, f"{sketch.id} is the id of two different records", kind)

    def _distinct(self, kind: str) -> list[Sketch]:
        sketches = self.draft.sketches[kind]
        if len(sketches) > 1:
            return list({(s.id, tuple(s.cells.items()), s.prose): s for s in reversed(sketches)}.values())[::-1]
        return sketches or ([] if kind in LISTS else [Sketch(kind, Source(0, f"(no {RECORDS[kind].noun})"))])

    def case(self) -> Case:
        [header], [bill], [claim] = (self.sketches[kind] for kind in ("deduction", "invoice", "backup"))
        invoice = self._record("invoice", bill, self._cells("invoice", bill))
        self.calendar = Calendar(self.draft.orders, invoice.dated if isinstance(invoice.dated, date) else None)
        deduction = self._header(header)
        self.setting = Setting(self.calendar)
        lines = [self._line(sketch) for sketch in self.sketches["lines"]]
        items = tuple((line.item, line.name) for line in lines if isinstance(line.item, str))
        customer = deduction["customer"] if isinstance(deduction["customer"], str) else ""
        names = names_of(items, customer, tuple(self.rules.desk))
        self.setting = Setting(self.calendar, frozenset(item for item, _ in items if len(item) > 2), names)
        heads = [self._cells("deliveries", sketch) for sketch in self.sketches["deliveries"]]
        backup, citations, invoices = self._backup(claim, deduction, invoice, lines, heads)
        self._compare(header, deduction, claim, [invoice.id] if bill.cells else [], invoices)
        promotions = [self._promotion(sketch, backup.item) for sketch in self.sketches["promotions"]]
        confirmed = {promotion.id: promotion for promotion in promotions}
        texts = [sketch.prose for sketch in self.sketches["amendments"] if sketch.prose]
        pairs = zip(self.sketches["deliveries"], heads, strict=True)
        case = Case(
            file=self.draft.file,
            id=self.draft.id,
            digest=self.draft.digest,
            deduction=self._record("deduction", header, deduction),
            terms=self._terms(self.sketches["terms"][0]),
            invoice=invoice,
            backup=backup,
            lines=tuple(lines),
            deliveries=tuple(self._delivery(sketch, head, backup.item, lines) for sketch, head in pairs),
            promotions=tuple(promotions),
            amendments=tuple(
                self._from_prose("amendments", s, read_amendment, confirmed, texts) for s in self.sketches["amendments"]
            ),
            notices=tuple(self._from_prose("notices", sketch, read_notice) for sketch in self.sketches["notices"]),
            log=tuple(self._from_prose("log", sketch, read_entry) for sketch in self.sketches["log"]),
            citations=citations,
            unread=tuple(self.draft.unread),
            panel=self.draft.panel,
        )
        return self.answers.finish(open_the_impossible(case, self.answers.applied))

    def _cells(self, kind: str, sketch: Sketch) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        columns = SCHEMA[kind]
        for name, text in sketch.cells.items():
            column = columns.get(name)
            if column is None:
                continue
            if isinstance(text, Open):
                fields[name] = text
            elif column.optional and text.lower() in ABSENT:
                fields[name] = None
            elif column.type is Type.TEXT and text and name not in _NAMES:
                fields[name] = (
                    text.upper() if " " not in text or name == "reference" else Open(f"`{text}` is not one id")
                )
            else:
                fields[name] = read_cell(text, column.type, self.calendar)
        return fields

    def _record(
        self, kind: str, sketch: Sketch, fields: dict[str, Any], columns: dict[str, Column] | None = None
    ) -> Any:
        columns = columns or SCHEMA[kind]
        fields = dict.fromkeys(columns, _NOT_GIVEN) | fields
        self.answers.settle(sketch.id, fields, columns, sketch.source, sketch.sources)
        if (
            sketch.afterword
            and kind != "log"
            and any(
                isinstance(v, Open) and "understood" in v.why or isinstance(v, Open) and kind == "promotions"
                for v in fields.values()
            )
        ):
            line = Source(sketch.afterword.line, sketch.afterword.text.strip())
            self.draft.leave_unread(
                line,
                "this line was not understood",
                *(("promotions", "amendments") if kind in ("promotions", "amendments") else (kind,)),
            )
        return RECORDS[kind](id=sketch.id, source=sketch.source, sources=sketch.sources, prose=sketch.prose, **fields)

    def _header(self, sketch: Sketch) -> dict[str, Any]:
        fields = dict.fromkeys(SCHEMA["deduction"], _NOT_GIVEN) | {"analyst": None} | self._cells("deduction", sketch)
        self.answers.settle(sketch.id, fields, SCHEMA["deduction"], sketch.source, sketch.sources)
        if isinstance(fields["customer"], str):
            fields["customer"] = _ACCOUNT.sub("", fields["customer"])
        if isinstance(fields["type"], str):
            spelled = _plain(fields["type"])
            types = (type for type, names in self.rules.types.items() if spelled in map(_plain, (type, *names)))
            fields["type"] = next(types, fields["type"].upper())
        return fields

    def _compare(
        self, header: Sketch, fields: dict[str, Any], claim: Sketch, billed: list[str], claimed: list[str]
    ) -> None:
        """Checks that the header, the invoice and the backup speak of one deduction."""
        quoted = claim.cells.get("reference")
        same_reference = (
            not isinstance(quoted, str)
            or not quoted
            or isinstance(fields["reference"], Open)
            or quoted.upper() == fields["reference"]
        )
        named = {*billed, *claimed} | ({fields["invoice"]} if isinstance(fields["invoice"], str) else set())
        if "agrees" not in header.cells:
            fields["agrees"] = same_reference and len(named) < 2
        if billed and isinstance(fields["invoice"], str):
            fields["invoice"] = one_of("the header and the invoice give different numbers", fields["invoice"], *billed)
        header.sources["agrees"] = header.sources.get("invoice", header.source)

    def _terms(self, sketch: Sketch) -> Any:
        fields: dict[str, Any] = {}
        for name, item in self.rules.inputs.items():
            text = sketch.cells.get(name, "")
            fields[name] = text if isinstance(text, Open) else read_cell(text, item.type, self.calendar, item.unit)
        columns = {name: Column(item.type, False, item.label) for name, item in self.rules.inputs.items()}
        self.answers.settle(sketch.id, fields, columns, sketch.source, sketch.sources)
        for name, item in self.rules.inputs.items():
            if item.choices:
                chosen = [choice for choice in item.choices if _plain(choice) == _plain(str(fields[name]))]
                why = (
                    fields[name].why
                    if isinstance(fields[name], Open)
                    else f"`{fields[name]}` is not one of its choices"
                )
                fields[name] = chosen[0] if chosen else Open(why, item.choices)
        return Terms(sketch.id, sketch.source, sketch.sources, None, fields)

    def _passage(self, text: str) -> Passage:
        return Passage(text, self.setting)

    def _line(self, sketch: Sketch) -> Any:
        fields: dict[str, Any] = {"name": str(sketch.cells.get("name", ""))}
        if sketch.prose is not None and sketch.prose.lower().rstrip(".") in NOTHING:
            fields |= {"off_rate": None, "off_promotion": None}
        elif sketch.prose is not None:
            fields |= read_allowance(self._passage(sketch.prose))
        return self._record("lines", sketch, fields | self._cells("lines", sketch))

    def _backup(
        self, sketch: Sketch, deduction: dict[str, Any], invoice: Any, lines: list[Any], heads: list[dict[str, Any]]
    ) -> tuple[Any, tuple[Any, ...], list[str]]:
        cells = self._cells("backup", sketch)
        self.answers.settle(sketch.id, cells, SCHEMA["backup"], sketch.source, sketch.sources)
        found: list[dict[str, Any]] = []
        fields: dict[str, Any] = {}
        invoices: list[str] = []
        if sketch.prose is not None:
            own = [head for head in heads if head.get("invoice") == deduction["invoice"]]
            ids = {kind: [s.id for s in sketches] for kind, sketches in self.sketches.items()}
            around = Surroundings(deduction, invoice, lines, own, ids, cells)
            fields, found, invoices = read_backup(self._passage(sketch.prose), around)
        listed = [(s, self._cells("citations", s)) for s in self.sketches["citations"]]
        listed = listed or [(Sketch(f"citation-{n}", sketch.source), read) for n, read in enumerate(found, 1)]
        citations = tuple(self._record("citations", *pair) for pair in listed)
        return self._record("backup", sketch, fields | cells), citations, invoices

    def _promotion(self, sketch: Sketch, item: str | Open) -> Any:
        listed = sketch.cells.get("items", "")
        items = (
            tuple(re.split(r"(?:\s*[,;&]\s*|\s+)(?:AND\s+)?", listed.upper()))
            if isinstance(listed, str) and listed
            else ()
        )
        claimed = item.choices if isinstance(item, Open) else (item,)
        covers: bool | Open = Open("its items, or the claimed item, were not read", (True, False))
        if items and claimed and all(any(map(str.isdigit, code)) for code in items):
            covers = one_of("the claimed item was not read", *(code in items for code in claimed))
        return self._record(
            "promotions", sketch, {"items": items, "covers_item": covers} | self._cells("promotions", sketch)
        )

    def _delivery(self, sketch: Sketch, head: dict[str, Any], item: str | Open, lines: list[Any]) -> Any:
        fields: dict[str, Any] = {}
        if sketch.prose is not None and "short" not in head:
            cases = {line.item: line.cases for line in lines if isinstance(line.item, str)}
            items = [item] if isinstance(item, str) else [*map(str, item.choices or [*cases, "?"])]
            loads = (Load(code, head.get("cases", _NOT_GIVEN), cases) for code in items)
            readings = [read_notation(self._passage(sketch.prose), load) for load in loads]
            fields["short"] = readings[0] if len(readings) == 1 else one_of("the claimed item was not read", *readings)
            for other in pattern("CODE").findall(sketch.prose.upper()):
                if other[:3] == str(head.get("invoice"))[:3]:
                    head["invoice"] = one_of("its notation names another invoice", head["invoice"], other.strip())
        return self._record("deliveries", sketch, fields | head)

    def _from_prose(self, kind: str, sketch: Sketch, read: Any, *context: Any) -> Any:
        fields: dict[str, Any] = {}
        if sketch.prose is not None:
            passage = self._passage(sketch.prose)
            for word in passage.find("id"):
                sibling = word.value != sketch.id and word.value.split("-")[0] == sketch.id.split("-")[0]
                word.used = (
                    sibling
                    or word.value == sketch.id
                    or kind == "log"
                    and (word.value in self.ids or word.value[:3] in ("INV", "PO-"))
                )
                if sibling and kind != "log" and not _succeeds(word):
                    self.draft.leave_unread(sketch.source, f"{sketch.id} says something of {word.value}", kind)
            fields = read(passage, *context)
            if kind != "log" and any(
                word.text.startswith("above") or word.text.endswith("above") for word in passage.find("reverse")
            ):
                self.draft.leave_unread(sketch.source, f"{sketch.id} says something of another record", kind)
        return self._record(kind, sketch, fields | self._cells(kind, sketch))


def _succeeds(word: Any) -> bool:
    """`replaces PN-150` adds nothing: the later record takes over anyway."""
    verb = word.step(-1) if word.step(-1).has("replace") else word.step(-2)
    return bool(
        verb.has("replace")
        and not verb.has("withdraw")
        and word.step(-1).text != "by"
        and not word.passage.has("withdraw", "reverse")
    )
