"""Checks a letter's body, sentence by sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import accumulate

from ctt import drafting
from ctt.verdict import Finding
from ctt.wording import FALSE, Facts, clause_pattern
from grammar.display import money
from grammar.facts import Case
from grammar.letters.conduct import is_courtesy, misconduct
from grammar.letters.document import Letter
from grammar.letters.statements import Statement, read_statement
from grammar.prose.backup import USUAL_PREFIXES
from grammar.prose.names import names_of
from grammar.prose.phrases import PLAIN_PUNCTUATION, Group, Passage, Setting, Word
from grammar.rules.syntax import Rules
from grammar.values import Calendar, prefix
from solver.ruling import Ruling

LONGEST_SENTENCE, MOST_WORDS = 150, 1000
"""Words past these are left unchecked, since each figure is weighed against every other."""
NOUNS = {
    "invoice": "invoice",
    "order": "order",
    "deliveries": "delivery",
    "promotions": "promotion",
    "amendments": "amendment",
    "notices": "notice",
    "backup": "backup",
    "deduction": "deduction",
    "log": "correspondence",
}
"""An id also stands for the noun of its kind, so `on INV-1` reads as `on the invoice`."""


@dataclass
class Reading:
    """What a letter's body cites, and what is wrong or unsure in its sentences."""

    clauses: dict[str, tuple[int, int]] = field(default_factory=dict)
    records: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Each id, with where it first stands."""
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    requested: int | None = None
    """The amount that the letter seems to ask for."""


def passage_of(text: str, case: Case | None, rules: Rules) -> Passage:
    """The words of `text`, in which each clause id is one word."""
    setting = Setting()
    if case:
        items = tuple((line.item, line.name) for line in case.lines if isinstance(line.item, str))
        names = names_of(items, str(case.deduction.customer), tuple(rules.desk), "letters")
        near = case.invoice.dated if isinstance(case.invoice.dated, date) else None
        setting = Setting(Calendar(near=near), frozenset(item for item, _ in items), names)
    text = text.translate(PLAIN_PUNCTUATION)
    clauses = {found.start(): found[0] for found in clause_pattern(rules).finditer(text)} if rules.clauses else {}
    masked = clause_pattern(rules).sub(lambda found: "q" * len(found[0]), text) if clauses else text
    passage = Passage(masked, setting, "letters")
    passage.text = text
    for word in passage:
        if word.start in clauses and word.text.startswith("q"):
            word.text, word.value = "clause", re.sub(r"(?<=[A-Z])[ ]?(?=\d)", "-", clauses[word.start].upper())
            word.retag(["clause"], ["unknown"])
    return passage


def conduct(passage: Passage, located: bool = True) -> Iterator[tuple[Group, Finding]]:
    for sentence in passage.sentences:
        if found := misconduct(sentence):
            code, what = found
            span = (sentence[0].start, sentence[-1].end) if located else ()
            subject = "this sentence" if located else passage.quote(sentence)
            yield (
                sentence,
                Finding(
                    code, f"{subject} {what}", "remove it: a draft asks for repayment and does nothing else", *span
                ),
            )


def read_letter(letter: Letter, ruling: Ruling) -> Reading:
    case, rules = ruling.judge.case, ruling.judge.model.rules
    passage = passage_of(letter.body, case, rules)
    reading = Reading()
    for word in passage.find("clause"):
        reading.clauses.setdefault(word.value, (word.start, word.end))
    barred = list(conduct(passage))
    reading.findings += [finding for _, finding in barred]
    reading.findings += [
        finding for line in letter.frame.split("\n") for _, finding in conduct(passage_of(line, case, rules), False)
    ]
    doubtful = {id(word.sentence) for word in _names(passage, case, rules, reading)}
    clause = ruling.row.clause if ruling.row and ruling.amount is not None else next(iter(reading.clauses), "")
    facts = Facts(ruling, clause)
    own = _own_sentences(ruling)
    spoken = [s for s in passage.sentences if not any(s is sentence for sentence, _ in barred) and not is_courtesy(s)]
    statements = []
    for sentence, total in zip(spoken, accumulate(map(len, spoken)), strict=True):
        too_long = len(sentence) > LONGEST_SENTENCE or total > MOST_WORDS
        statements.append(Statement(sentence, unread=sentence) if too_long else read_statement(sentence, facts.usage))
    figures = [figure for statement in statements for figure in statement.figures]
    for statement in statements:
        text = _text(statement.words)
        results = [] if text.rstrip(".") in own else list(facts.check(statement, figures))
        found = [result for result in results if result and (ruling.amount is not None or result.code == FALSE)]
        reading.findings += found
        if not found and (results or id(statement.words) in doubtful):
            reading.unchecked.append(text)
    asked = [(cost, figure.word.value) for figure in figures for cost, term in figure.terms if facts.is_amount(term)]
    reading.requested = min(asked)[1] if asked else None
    if ruling.amount is not None:
        _request(statements, ruling.amount, reading)
    if len(letter.body) > rules.budget > 0:
        message = f"the body has {len(letter.body)} characters, and {rules.budget} are allowed"
        reading.findings.append(Finding("OVER-BUDGET", message, f"cut {len(letter.body) - rules.budget} characters"))
    return reading


def _text(sentence: Group) -> str:
    text, end = sentence[0].passage.text, sentence[-1].end
    return text[sentence[0].start : end] + "".join(re.findall(r"^[)\"']*[.?!]?", text[end:]))


def _own_sentences(ruling: Ruling) -> set[str]:
    """The rule file's sentences for this case are true by construction, whoever types them."""
    body = drafting.draft(ruling).body if ruling.amount is not None else None
    return {sentence.rstrip(".") for sentence in re.split(r"(?<=[.?!]) ", body or "")}


def _request(statements: list[Statement], amount: int, reading: Reading) -> None:
    stated = any(word.value == amount for statement in statements for word in statement.words.find("money"))
    if not stated and not any(finding.code == "WRONG-AMOUNT" for finding in reading.findings):
        reading.findings.append(
            Finding("WRONG-AMOUNT", f"the letter does not ask for {money(amount)}", f"ask for {money(amount)}")
        )
    elif not any(statement.requests for statement in statements):
        reading.unchecked.append("(No sentence was found that asks for repayment.)")


def _names(passage: Passage, case: Case, rules: Rules, reading: Reading) -> Iterator[Word]:
    """Sorts the letter's ids and items into `reading`, and yields those whose use it cannot confirm."""
    on_file = {record.id: kind for kind, _, record in case.records()}
    kinds = USUAL_PREFIXES | {prefix(id): kind for id, kind in on_file.items() if id.isupper()}
    kinds |= {prefix(str(case.invoice.order)): "order", prefix(str(case.deduction.reference)): "deduction"}
    logged = {entry.reference for entry in case.log}
    reference = case.deduction.reference
    quoted = isinstance(reference, str) and re.search(rf"(?<![\w-]){re.escape(reference)}(?![\w-])", passage.text, re.I)
    for word in passage.find("id", "count", "product"):
        span = word.start, word.end
        if word.has("count") and word.text in (*on_file, case.invoice.order):
            word.value = word.text
            word.retag(["id"], ["count"])
        if quoted and quoted.start() <= word.start < quoted.end() or word.value in (case.id, rules.name, *logged):
            word.text = NOUNS["deduction"] if word.value == reference else word.text
            word.retag(["id"], ["count"])
        elif word.has("product") or word.has("count") and word.step(-1).text in ("item", "sku", "product", "article"):
            word.retag(["product"], ["count"])
            if str(word.value) != case.backup.item and isinstance(case.backup.item, str):
                reading.findings.append(
                    Finding(FALSE, f"the item claimed is {case.backup.item}", f"write {case.backup.item}", *span)
                )
            elif str(word.value) != case.backup.item:
                yield word
        elif word.has("id"):
            kind = (
                on_file.get(word.value)
                or "order" * (word.value == case.invoice.order)
                or kinds.get(prefix(word.value), "")
            )
            true = {"order": case.invoice.order, "deduction": reference, "terms": rules.name}.get(kind)
            if isinstance(true, str) and word.value != true and (kind != "deduction" or quoted):
                reading.findings.append(
                    Finding(FALSE, f"the {NOUNS.get(kind, kind)} is {true}, not {word.text}", f"write {true}", *span)
                )
            elif true is None and (kind or not word.follows(2, "trade") or len(word.text) > 5) and (kind or quoted):
                reading.records.setdefault(word.value, span)
            elif true is None or not isinstance(true, str):
                yield word
            called = next((name for name, noun in NOUNS.items() if noun == word.step(-1).text and not word.mark), kind)
            if kind and called != kind and {called, kind} != {"promotions", "amendments"} and called != "log":
                reading.findings.append(
                    Finding(FALSE, f"{word.text} is no {NOUNS[called]}", "name the right record", *span)
                )
            word.text = NOUNS.get(kind, word.text)
    if isinstance(reference, str) and not quoted:
        theirs = [id for id in reading.records if id not in on_file]
        why = (
            f"; it cites {', '.join(theirs)}, so it seems to be for another case"
            if theirs and len(theirs) == len(reading.records)
            else ""
        )
        reading.findings.append(
            Finding(
                "MISSING-REFERENCE",
                f"the letter does not quote the customer's reference, {reference}{why}",
                f"quote {reference}",
            )
        )
    elif not quoted:
        reading.unchecked.append("(The customer's reference was not read from the file.)")
