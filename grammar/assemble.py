"""Reads a draft's cells and prose into the facts of a case."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import Any

from grammar.answers import Answers, outdated
from grammar.cells import NOT_GIVEN, read_cell, read_cells
from grammar.diagnostic import CttError, Span
from grammar.draft import Draft, Form, Sketch
from grammar.facts import (
    LISTS,
    RECORDS,
    SCHEMA,
    Backup,
    Case,
    Citation,
    Invoice,
    Line,
    Open,
    Source,
    Terms,
    one_of,
    put_off,
)  # fmt: skip
from grammar.keys import matches, plain_id, plain_name, without_account
from grammar.prose.allowance import NOTHING, read_allowance
from grammar.prose.amendment import read_amendment
from grammar.prose.backup import USUAL_PREFIXES, Surroundings, header_doubts, read_backup
from grammar.prose.correspondence import read_entry
from grammar.prose.heard import Load
from grammar.prose.mentions import account_for_ids, speaks_of_others
from grammar.prose.names import names_of
from grammar.prose.notation import read_notation
from grammar.prose.notice import read_notice
from grammar.prose.phrases import Passage, Setting
from grammar.prose.tokens import pattern
from grammar.ranges import RANGES, in_range
from grammar.rules.syntax import Rules
from grammar.sense import doubt_the_report, open_the_impossible
from grammar.spellings import Spellings
from grammar.values import Calendar, prefix

Fields = dict[str, Any]
_BLANK: dict[str, Fields] = {
    kind: dict.fromkeys(record.__match_args__[4:], NOT_GIVEN) for kind, record in RECORDS.items()
}
"""Each record's own fields, in order. Pydantic checks them twice as fast by position as by name."""
_MEASURED = {
    kind: [(name, column.type) for name, column in columns.items() if column.type in RANGES]
    for kind, columns in SCHEMA.items()
}
_SUBJECTS = {"amendments": "promotion", "notices": "item", "log": "kind"}
"""What a record in prose must say to be of its kind at all."""
_MINUS = re.compile(r"(?<!\w)[-−](?=\W?\d)")
_ITEM_GAP = re.compile(r"(?:\s*[,;&]\s*|\s+)(?:AND\s+)?")


def assemble(draft: Draft, form: Form) -> Case:
    return assemble_all([(draft, form)])[0]


def assemble_all(drafts: Iterable[tuple[Draft, Form]]) -> list[Case]:
    """Each step is taken for all of the drafts before the next, which keeps its code in the processor's cache."""
    assemblies = [_Assembly(draft, form) for draft, form in drafts]
    for step in _Assembly.STEPS:
        for assembly in assemblies:
            step(assembly)
    return [_without_outdated_answers(assembly) for assembly in assemblies]


def _without_outdated_answers(assembly: "_Assembly") -> Case:
    """What an answer was about is known only once the case is read, so one that is outdated means reading it again."""
    case = assembly.case()
    if not (old := outdated(case)):
        return case
    kept = [answer for answer in assembly.answers.latest.values() if answer not in old]
    case = assemble(assembly.given, assembly.form._replace(answers={case.id: kept}))
    return replace(case, stale=(*case.stale, *old))


def refuse_other_terms(draft: Draft, rules: Rules) -> None:
    name = draft.terms_name
    if name and _plain(name.text) != _plain(rules.name):
        message = f"this case is under the terms {name.text}, but the policy in use is {rules.name}"
        raise CttError(message, Span(name.line), f"pass --policy with the rule file for {name.text}")


@lru_cache(maxsize=256)
def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


@lru_cache(maxsize=256)
@lru_cache(maxsize=16)
def _names_in(rules: Rules) -> dict[str, str]:
    """A customer that the rule file names is spelled as it is there, so that the two are equal."""
    return {plain_name(word): word for word in rules.words}


def _type_called(text: str, rules: Rules) -> str:
    types = (type for type, names in rules.types.items() if _plain(text) in map(_plain, (type, *names)))
    return next(types, text.upper())


def _distinct(kind: str, sketches: list[Sketch]) -> list[Sketch]:
    if not sketches and kind not in LISTS:
        return [Sketch(kind, Source(0, f"(no {RECORDS[kind].noun})"))]
    return list({(s.id, tuple(s.cells.items()), s.prose): s for s in reversed(sketches)}.values())[::-1]


class _Assembly:
    """Records are read in the order in which later ones need earlier ones."""

    def __init__(self, draft: Draft, form: Form) -> None:
        self.given, self.form, self.rules, self.lazy = draft, form, form.rules, form.lazy
        self.draft = draft = replace(draft, unread=[*draft.unread], flags=[*draft.flags])
        self.answers = Answers(form.answers.get(draft.id, ()))
        self.calendar = Calendar(draft.orders)
        self.sketches = draft.sketches
        ids = [sketch.id for sketches in self.sketches.values() for sketch in sketches]
        self.ids = set(ids)
        if len(ids) > len(self.ids) or not (
            self.sketches["invoice"] and self.sketches["backup"] and self.sketches["terms"]
        ):
            self._put_in_order()
        self.spellings = Spellings(self.sketches)

    def _put_in_order(self) -> None:
        """Drops a record that is given twice, and stands a blank in for one that every case has."""
        self.sketches = {kind: _distinct(kind, sketches) for kind, sketches in self.sketches.items()}
        ids = Counter(sketch.id for sketches in self.sketches.values() for sketch in sketches)
        for kind in LISTS:
            for sketch in self.sketches[kind]:
                if ids[sketch.id] > 1:
                    self.draft.leave_unread(sketch.source, f"{sketch.id} is the id of two different records", kind)

    def _read_figures(self) -> None:
        sketches = self.sketches
        self.invoice: Invoice = self._record("invoice", sketches["invoice"][0])
        dated = self.invoice.dated
        self.calendar = Calendar(self.draft.orders, dated if isinstance(dated, date) else None)
        self.header = self._header(sketches["deduction"][0])
        self.lines: tuple[Line, ...] = tuple([self._line(sketch) for sketch in sketches["lines"]])
        self.spellings.known["item"] = {line.item: None for line in self.lines if isinstance(line.item, str)}
        self.setting = self._setting(self.lines, self.header["customer"])
        self.heads = [self._cells("deliveries", sketch) for sketch in sketches["deliveries"]]

    def _read_claim(self) -> None:
        [header], [bill], [claim] = self.sketches["deduction"], self.sketches["invoice"], self.sketches["backup"]
        self.backup, self.citations, invoices = self._backup(claim)
        invoices = [same if isinstance(same := self.spellings.of(id, "invoice"), str) else id for id in invoices]
        _compare(header, self.header, claim, [self.invoice.id] if bill.cells else [], invoices)
        self._doubt_the_selection(claim)
        self.spellings.known["reference"] = [c.reference for c in self.citations if isinstance(c.reference, str)]

    def _doubt_the_selection(self, claim: Sketch) -> None:
        """Rows cannot be picked out of a table by a key that was not read."""
        keys: dict[str, list[object]] = {
            "promotions": [self.backup.promotion] * ("promo" in str(self.header["type"]).lower())
        }
        keys["log"] = [key for each in self.citations if each.cited for key in (each.reference, each.dated)]
        for kind in self.draft.selected & keys.keys():
            if any(isinstance(key, Open) and not key.choices for key in keys[kind]):
                self.draft.leave_unread(claim.source, f"the rows of the {kind} that this names were not found", kind)

    def _read_labelled(self) -> None:
        sketches = self.sketches
        self.promotions = tuple([self._promotion(sketch) for sketch in sketches["promotions"]])
        self.deduction = self._made("deduction", sketches["deduction"][0], self.header)
        self.terms = self._terms(sketches["terms"][0])
        self.deliveries = tuple(
            [self._delivery(*pair) for pair in zip(sketches["deliveries"], self.heads, strict=True)]
        )

    def _read_amendments(self) -> None:
        self.amendments = tuple([self._amendment(sketch) for sketch in self.sketches["amendments"]])

    def _read_notices(self) -> None:
        self.notices = tuple([self._from_prose("notices", sketch, read_notice) for sketch in self.sketches["notices"]])

    STEPS = (_read_figures, _read_claim, _read_labelled, _read_amendments, _read_notices)

    def case(self) -> Case:
        draft, log = self.draft, tuple([self._entry(sketch) for sketch in self.sketches["log"]])
        for written, meant in self.spellings.changed.items():
            draft.respelled(written, meant)
        case = Case(
            draft.file, draft.id, self.deduction, self.terms, self.invoice, self.backup,
            self.lines, self.deliveries, self.promotions, self.amendments, self.notices, log, self.citations,
            draft.digest, tuple(draft.unread), draft.panel, mark=draft.mark, one_of_several=draft.one_of_several,
            currencies=draft.currencies, set_aside=tuple(draft.set_aside), flags=tuple(draft.flags),
        )  # fmt: skip
        case = self.answers.finish(open_the_impossible(case, self.answers.applied))
        return (
            doubt_the_report(case)
            if self._is_damage and f"{case.backup.id}.written" not in self.answers.applied
            else case
        )

    @property
    def _is_damage(self) -> bool:
        return "damage" in str(self.header["type"]).lower()

    def _cells(self, kind: str, sketch: Sketch) -> Fields:
        return self.spellings.settle(kind, read_cells(kind, sketch.cells, self.calendar))

    def _setting(self, lines: Iterable[Line], customer: str | Open) -> Setting:
        items = [(line.item, line.name) for line in lines if isinstance(line.item, str)]
        names = names_of(items, customer if isinstance(customer, str) else "", self.rules.desk)
        return Setting(self.calendar, frozenset([item for item, _ in items if len(item) > 2]), names)

    def _record(self, kind: str, sketch: Sketch, from_prose: Fields | None = None) -> Any:
        """A fact that has a cell of its own is taken from there, whatever the prose says."""
        cells = read_cells(kind, sketch.cells, self.calendar) if sketch.cells else {}
        return self._made(kind, sketch, from_prose | cells if from_prose else cells)

    def _made(self, kind: str, sketch: Sketch, fields: Fields) -> Any:
        fields = self.spellings.settle(kind, _BLANK[kind] | fields)
        for name, type in _MEASURED[kind]:
            fields[name] = in_range(fields[name], type)
        if self.answers.latest:
            fields = self.answers.settled(sketch, fields, SCHEMA[kind])
        if kind in _SUBJECTS and sketch.prose is not None and prefix(sketch.id) not in USUAL_PREFIXES:
            self._doubt_its_kind(kind, sketch, fields[_SUBJECTS[kind]])
        if sketch.afterword and kind != "log":
            doubts = (value for value in fields.values() if isinstance(value, Open))
            if any(kind == "promotions" or "understood" in doubt.why for doubt in doubts):
                lists = ("promotions", "amendments") if kind in ("promotions", "amendments") else (kind,)
                self.draft.leave_unread(sketch.afterword, "this line was not understood", *lists)
        return RECORDS[kind](sketch.id, sketch.source, sketch.sources, sketch.prose, *fields.values())

    def _doubt_its_kind(self, kind: str, sketch: Sketch, subject: object) -> None:
        if isinstance(subject, Open) and not subject.choices and not sketch.source.sheet:
            others = [other for other in ("deliveries", "promotions", *_SUBJECTS) if other != kind]
            self.draft.leave_unread(sketch.source, f"{sketch.id} may be a record of another section", *others)

    def _header(self, sketch: Sketch) -> Fields:
        fields = (
            _BLANK["deduction"] | {"analyst": None, "repaid": 0, "repeats": None} | self._cells("deduction", sketch)
        )
        fields = self.answers.settled(sketch, fields, SCHEMA["deduction"])
        if isinstance(fields["repaid"], Open):
            fields["repaid"] = replace(fields["repaid"], stated=True)
        if isinstance(fields["customer"], str):
            name = without_account(fields["customer"])
            fields["customer"] = _names_in(self.rules).get(plain_name(name), name)
        if isinstance(fields["type"], str):
            fields["type"] = _type_called(fields["type"], self.rules)
        return fields

    def _terms(self, sketch: Sketch) -> Terms:
        inputs: Fields = {}
        for name, item in self.rules.inputs.items():
            text = sketch.cells.get(name, NOT_GIVEN)
            inputs[name] = text if isinstance(text, Open) else read_cell(text, item.type, self.calendar, item.unit)
        inputs = self.answers.settled(sketch, inputs, self.rules.columns)
        for name, item in self.rules.inputs.items():
            if item.choices:
                inputs[name] = _choice(inputs[name], item.choices)
        return Terms(sketch.id, sketch.source, sketch.sources, None, inputs)

    def _line(self, sketch: Sketch) -> Any:
        credit: Fields = {}
        if sketch.prose is not None and sketch.prose.lower().rstrip(".") in NOTHING:
            credit = {"off_rate": None, "off_promotion": None}
        elif sketch.prose is not None:
            # A credit is often written with a minus sign.
            with Passage(_MINUS.sub(" ", sketch.prose), Setting(self.calendar)) as passage:
                credit = read_allowance(passage)
        return self._record("lines", sketch, {"name": str(sketch.cells.get("name", "")), **credit})

    def _backup(self, sketch: Sketch) -> tuple[Backup, tuple[Citation, ...], list[str]]:
        """The backup, what it cites, and the invoices that it names."""
        cells = self.answers.settled(sketch, self._cells("backup", sketch), SCHEMA["backup"])
        fields: Fields = {}
        cited: list[Fields] = []
        invoices: list[str] = []
        if sketch.prose is not None:
            own = [head for head in self.heads if head.get("invoice") == self.header["invoice"]]
            answered = f"{sketch.id}.item" in self.answers.applied
            around = Surroundings(self.header, self.invoice, self.lines, own, self.sketches, cells, answered)
            with Passage(sketch.prose, self.setting) as passage:
                fields, cited, invoices = read_backup(passage, around)
                cells["item"] = fields["item"]
                self.header |= header_doubts(passage, str(self.header["type"]))
        citations = [self._record("citations", listed) for listed in self.sketches["citations"]] or [
            self._made("citations", Sketch(f"citation-{n}", sketch.source), read) for n, read in enumerate(cited, 1)
        ]
        return self._made("backup", sketch, fields | cells), tuple(citations), invoices

    def _promotion(self, sketch: Sketch) -> Any:
        listed, item = sketch.cells.get("items", ""), self.backup.item
        items = tuple(_ITEM_GAP.split(listed.upper())) if isinstance(listed, str) and listed else ()
        claimed = item.choices if isinstance(item, Open) else (item,)
        if items and claimed and all(any(map(str.isdigit, code)) for code in items):
            covers = one_of("the claimed item was not read", *[_among(str(code), items) for code in claimed])
        else:
            covers = Open("its items, or the claimed item, were not read", (True, False))
        return self._record("promotions", sketch, {"items": items, "covers_item": covers})

    def _delivery(self, sketch: Sketch, head: Fields) -> Any:
        notation, item, lines, setting = sketch.prose, self.backup.item, self.lines, self.setting
        if notation is None or "short" in head:
            return self._made("deliveries", sketch, head)

        def read() -> Fields:
            cases = {line.item: line.cases for line in lines if isinstance(line.item, str)}
            items = [item] if isinstance(item, str) else [*map(str, item.choices or [*cases, "?"])]
            readings = []
            for code in items:
                with Passage(notation, setting) as passage:
                    readings.append(read_notation(passage, Load(code, head.get("cases", NOT_GIVEN), cases)))
            short = readings[0] if len(readings) == 1 else one_of("the claimed item was not read", *readings)
            return {"short": in_range(short, SCHEMA["deliveries"]["short"].type)}

        start = str(head.get("invoice"))[:3]
        for other in pattern("CODE").findall(notation.upper()) if start in notation.upper() else ():
            if other[:3] == start:
                head["invoice"] = one_of("its notation names another invoice", head["invoice"], other.strip())
        # Whether an afterword may be another record cannot wait.
        short = put_off(read, "short") if self.lazy and not sketch.afterword else read()
        return self._made("deliveries", sketch, short | head)

    def _amendment(self, sketch: Sketch) -> Any:
        confirmed = {promotion.id: promotion for promotion in self.promotions}
        texts = [other.prose for other in self.sketches["amendments"] if other.prose]
        return self._from_prose("amendments", sketch, lambda passage: read_amendment(passage, confirmed, texts))

    def _from_prose(self, kind: str, sketch: Sketch, read: Callable[[Passage], Fields]) -> Any:
        if sketch.prose is None:
            return self._record(kind, sketch)
        with Passage(sketch.prose, self.setting) as passage:
            account_for_ids(passage, sketch.id)
            for other in speaks_of_others(passage, sketch.id):
                self.draft.leave_unread(sketch.source, f"{sketch.id} says something of {other}", kind)
            return self._record(kind, sketch, read(passage))

    def _entry(self, sketch: Sketch) -> Any:
        text, setting, ids = sketch.prose, self.setting, self.ids
        if text is None:
            return self._record("log", sketch)

        def read() -> Fields:
            with Passage(text, setting) as passage:
                account_for_ids(passage, sketch.id, ids)
                return self.spellings.settle("log", read_entry(passage))

        # Whatever reading may flag or doubt cannot wait.
        can_wait = self.lazy and prefix(sketch.id) in USUAL_PREFIXES and not (self._is_damage or self.citations)
        return self._record("log", sketch, put_off(read, *SCHEMA["log"]) if can_wait else read())


def _among(item: str, items: tuple[str, ...]) -> bool | Open:
    same, near = ([item], []) if item in items else matches(item, items)
    return bool(same) if same or not near else Open("", (True, False))


def _choice(value: object, choices: tuple[str, ...]) -> str | Open:
    if isinstance(value, Open):
        return Open(value.why, choices)
    chosen = (choice for choice in choices if _plain(choice) == _plain(str(value)))
    return next(chosen, Open(f"`{value}` is not one of its choices", choices))


def _compare(header: Sketch, fields: Fields, claim: Sketch, billed: list[str], claimed: list[str]) -> None:
    """Checks that the header, the invoice and the backup speak of one deduction."""
    quoted, reference, invoice = claim.cells.get("reference"), fields["reference"], fields["invoice"]
    differs = (
        isinstance(quoted, str) and isinstance(reference, str) and plain_id(quoted) not in ("", plain_id(reference))
    )
    named = {*billed, *claimed, *([invoice] if isinstance(invoice, str) else [])}
    if "agrees" not in header.cells:
        fields["agrees"] = not differs and len(named) < 2
    if isinstance(invoice, str) and billed and billed != [invoice]:
        fields["invoice"] = one_of("the header and the invoice give different numbers", invoice, *billed)
    header.sources["agrees"] = header.source_of("invoice")
