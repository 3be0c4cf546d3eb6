"""Checks a letter on a deduction from declared tables.

It understands the rule file's own sentences, courtesies and a plain request. Any other is left for a person.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from ctt.letters.reading import Reading, check_conduct, over_budget, passage_in, text_of_sentence
from ctt.letters.terms import FALSE
from ctt.letters.verifying import Places
from ctt.records import drafting
from ctt.results.decision import Decision
from ctt.results.verdict import Finding, Verdict
from grammar.currency import agree, marks_in, marks_on_amounts
from grammar.display import listed, money
from grammar.keys import plain_id
from grammar.letters.courtesy import is_courtesy
from grammar.letters.frame import read_frame
from grammar.letters.parts import Letter
from grammar.prose.names import names_of
from grammar.prose.phrases import PLAIN_PUNCTUATION, Group, Setting
from grammar.values import Calendar
from solver.records.bans import barred, rows_named
from solver.records.ruling import Ruling

_TOKEN = re.compile(r"[^\W_](?:[\w/-]|[.,](?=\w))*")
_AMOUNT = re.compile(r"[$£€]?(\d{1,3}(?:,\d{3})+|\d+)\.(\d\d)(?!\d)")
_SENTENCE_END = re.compile(r"(?<=[.?!]) ")
_REQUEST = re.compile(r"(?:please|kindly) (?:repay|remit|refund|pay) (?:the (?:sum|amount|balance) of )?#", re.I)
_REFUSAL = re.compile(
    r"we (?:cannot|can not|are unable to|do not) accept (?:your )?deduction @(?: under (?:clause )?§)?", re.I
)
_SEE = re.compile(r"^(?:please )?(?:see|refer to) ", re.I)


class RecordChecks:
    def __init__(self, ruling: Ruling, expected: Decision) -> None:
        self._ruling, self._expected, self._scope = ruling, expected, ruling.head.scope
        self.rules = self._scope.ledger.model.rules
        self._reference = drafting.reference_of(self._scope)

    def _tables_with(self, id: str) -> list[tuple[str, str]]:
        """The table and the spelling of each record that has the id, in any letter case."""
        spellings = {id, id.upper(), *(own for own in self._expected.evidence if own.upper() == id.upper())}
        names = ((name, each) for name, table in self.rules.tables.items() if table.id for each in spellings)
        return [name for name in names if rows_named(self._scope, name)]

    def citations(self, ids: Places, denies: bool, verdict: Verdict) -> Iterator[Finding]:
        for id, span in ids.items():
            names = self._tables_with(id)
            reasons = [next(barred(self._scope, name), "") for name in names]
            if not names:
                yield Finding("RECORD-NOT-ON-FILE", f"{id} is not on file", f"remove {id}", *span)
            elif all(reasons):
                yield Finding("FORBIDDEN-RECORD", f"{id} must not be cited. {reasons[0]}", f"remove {id}", *span)
        for step in self._ruling.denied if denies and self._expected.decision else ():
            for id in (id for id in step.evidence.ids if id.upper() not in ids):
                if id in step.required:
                    yield Finding("MISSING-EVIDENCE", f"{id} must be cited, and is not", f"name {id}")
                else:
                    verdict.unchecked.append(f"(The proof also rests on {id}, which is not cited.)")

    @cached_property
    def _own(self) -> tuple[list[str], list[str]]:
        """The passages that are true wherever they stand, and every sentence of the draft."""
        passages = [said.text for said in drafting.grounds(self._ruling)] if self._expected.amount else []
        rest = self._expected.letter_body or ""
        for passage in passages:
            rest = rest.replace(passage, "")
        loose = [*filter(None, map(str.strip, _SENTENCE_END.split(rest)))]
        of_lines = [sentence for passage in passages for sentence in _SENTENCE_END.split(passage)]
        loose += [
            each
            for name in {step.result.clause for step in self._ruling.denied}
            for each in _SENTENCE_END.split(self.rules.headings[name].wording)
            if each
        ]
        return passages + loose + of_lines * (len(self._ruling.denied) == 1), loose + of_lines

    def read(self, letter: Letter, due: int | None) -> Reading:
        expected, customer = self._expected, self._expected.customer
        frame = read_frame(letter, customer, self.rules.desk, [expected.case, str(self._reference), *expected.evidence])
        text = "\n".join([letter.body, *frame.statements, *frame.headings]).translate(PLAIN_PUNCTUATION)
        reading = Reading(text, unchecked=[*frame.doubts, *letter.unread], findings=[*over_budget(letter, self.rules)])
        setting = Setting(Calendar(), frozenset(), names_of((), customer, tuple(self.rules.desk), "letters"))
        for word in passage_in(text, setting, self.rules).find("clause"):
            reading.clauses.setdefault(word.value, (word.start, word.end))
        rest = text
        for own in self._own[0]:
            rest = re.sub(
                rf"(?:^|(?<=[.?!:,\s]\s)|(?<=\n)){re.escape(own)}(?!\S)", lambda found: " " * len(found[0]), rest
            )
        self._read_ids(rest, reading)
        for phrase in drafting.cited_in(self._ruling.denied):
            # To name a credit memo that is on file is not to promise one.
            noun = phrase.rpartition(" ")[0] if phrase != drafting.SCHEDULE else ""
            rest = re.sub(rf"{re.escape(noun)}(?={re.escape(phrase[len(noun) :])})", " " * len(noun), rest, flags=re.I)
        body_end = len(letter.body)
        headings = len(text) - len("\n".join(frame.headings))
        sentences = passage_in(rest, setting, self.rules).sentences
        for sentence in check_conduct([each for each in sentences if each[0].start < headings], reading, body_end):
            if not is_courtesy(sentence):
                self._read_sentence(sentence, due, reading)
        if any(map(str.isdigit, _TOKEN.sub(self._known_id, text[headings:]))):
            reading.unchecked += frame.headings
        self._read_the_whole(letter, due, reading)
        return reading

    def _read_ids(self, rest: str, reading: Reading) -> None:
        """`rest` is the text without the rule file's own sentences, in which only the evidence counts as cited."""
        evidence = {id.upper() for id in self._expected.evidence}
        shapes = {re.sub(r"\d", "9", id) for id in evidence if len(id) > 4}
        rows = [self._ruling.deduction, *(step.scope.row for step in self._ruling.lines)]
        of_the_claim = {value.upper() for row in rows for value in row.values if isinstance(value, str)}
        for found in _TOKEN.finditer(reading.text):
            id, is_theirs = found[0].upper(), rest[found.start()] != " "
            could_be_one = is_theirs and len(id) > 4 * id.isdigit() and any(map(str.isdigit, id))
            is_invented = could_be_one and re.sub(r"\d", "9", id) in shapes and id not in of_the_claim
            if id in evidence or is_invented or could_be_one and self._tables_with(found[0]):
                reading.records.setdefault(id, found.span())
        for id in (id for id in evidence if not _TOKEN.fullmatch(id) and id in reading.text.upper()):
            reading.records[id] = (0, 0)

    def _known_id(self, found: re.Match[str]) -> str:
        own = [self._expected.case, str(self._reference), *self._expected.evidence]
        is_a_clause = found[0].upper() in self.rules.clauses
        return "§" if is_a_clause else "@" if plain_id(found[0]) in map(plain_id, own) else found[0]

    def _read_sentence(self, sentence: Group, due: int | None, reading: Reading) -> None:
        span = sentence[0].start, sentence[-1].end
        text = reading.text[span[0] : span[0] + len(text_of_sentence(sentence))]
        form, amounts = _AMOUNT.sub("#", text).rstrip("."), _amounts(text)
        like = [own for own in self._own[1] if _AMOUNT.sub("#", own).rstrip(".") == form and amounts]
        if _REQUEST.fullmatch(form):
            reading.requested = amounts[0]
            if due is None:
                reading.unchecked.append(text)
            elif amounts[0] != due:
                reading.findings.append(
                    Finding("WRONG-AMOUNT", f"the amount to repay is {money(due)}", f"write {money(due)}", *span)
                )
        elif like and amounts not in map(_amounts, like):
            code = "WRONG-AMOUNT" if " request " in f" {text.lower()}" else FALSE
            reading.findings.append(Finding(code, f"the records give: {like[0]}", "correct the amount", *span))
        elif not self._is_plainly_true(text):
            reading.unchecked.append(text)

    def _is_plainly_true(self, text: str) -> bool:
        form = _TOKEN.sub(self._known_id, text).rstrip(".")
        names_only_it = str(self._reference).upper() in text.upper()
        if _REFUSAL.fullmatch(form):
            return names_only_it and self._expected.amount == self._ruling.deduction["amount"]
        see, true = (
            _SEE.match(text),
            {*map(str.lower, [*drafting.cited_in(self._ruling.denied), *self._expected.evidence])},
        )
        return bool(see) and true.issuperset(re.split(r",? and |, ", _SEE.sub("", text).rstrip(".").lower()))

    def _read_the_whole(self, letter: Letter, due: int | None, reading: Reading) -> None:
        text, reference = reading.text, self._reference
        if not isinstance(reference, str):
            reading.unchecked.append("(The customer's reference was not read.)")
        elif not re.search(rf"(?<![\w-]){re.escape(reference)}(?![\w-])", text, re.I):
            message = f"the letter does not quote the customer's reference, {reference}"
            reading.findings.append(Finding("MISSING-REFERENCE", message, f"quote {reference}"))
        figures = {*_amounts(text), *(100 * int(n.replace(",", "")) for n in re.findall(r"\b\d[\d,]{0,14}\b", text))}
        if due and due not in figures and not any(each.code == "WRONG-AMOUNT" for each in reading.findings):
            reading.findings.append(
                Finding("WRONG-AMOUNT", f"the letter does not ask for {money(due)}", f"ask for {money(due)}")
            )
        asking = [own for own in self._own[1] if due in _amounts(own) and re.search(r"repay|remit|refund|pay\b", own)]
        if reading.requested is None and due:
            is_asked = any(own in text for own in asking) or bool(
                self._expected.letter_body and self._expected.letter_body in text
            )
            reading.requested = due if is_asked else None
            reading.unchecked += ["(No sentence was found that asks for repayment.)"] * (not is_asked)
        for step in self._ruling.denied if self._ruling.lines[1:] else ():
            if step.result.requested not in figures:
                reading.unchecked.append(f"(The letter does not give the amount of line {drafting.line_number(step)}.)")
        if self._expected.has_schedule and "schedule" not in text.lower():
            reading.unchecked.append("(The proof also rests on a schedule of rows, which the letter does not mention.)")
        if not agree(marks := marks_on_amounts(text) | self._scope.ledger.records.currencies):
            reading.unchecked.append(f"(The amounts of the letter and the records are in {listed(sorted(marks))}.)")
        if marks_in(letter.quoted) or _AMOUNT.search(letter.quoted):
            reading.unchecked.append(
                "(The earlier mail that it quotes gives an amount. Is all of that text the customer's?)"
            )


def _amounts(text: str) -> list[int]:
    return [int(whole[:15].replace(",", "") + cents) for whole, cents in _AMOUNT.findall(text)]
