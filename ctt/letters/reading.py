"""Checks a letter, sentence by sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

from ctt.letters import drafting
from ctt.letters.ids import Ids, read_ids
from ctt.letters.terms import Terms
from ctt.letters.wording import check
from ctt.results.verdict import Finding
from grammar.currency import agree, marks_in, marks_on_amounts
from grammar.display import listed, money
from grammar.facts import Case
from grammar.letters.conduct import ONLY_ASK, SENDS, misconduct
from grammar.letters.courtesy import is_courtesy
from grammar.letters.frame import read_frame
from grammar.letters.parts import Letter, part_salutation
from grammar.letters.statements import Statement, read_statement
from grammar.letters.words import is_per_case, negation_of
from grammar.prose.names import names_of
from grammar.prose.phrases import PLAIN_PUNCTUATION, Group, Passage, Setting
from grammar.rules.syntax import Rules
from grammar.values import Calendar
from solver.prove.ruling import Ruling

LONGEST_SENTENCE, MOST_WORDS = 150, 1000
"""Words past these are left unchecked, since each figure is weighed against every other."""


@dataclass
class Reading:
    """What a letter cites, and what is wrong or unsure in its sentences."""

    text: str
    """Its body, and then each line outside it that had to be checked."""
    clauses: dict[str, tuple[int, int]] = field(default_factory=dict)
    records: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Each id, with where it first stands."""
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    requested: int | None = None
    """The amount that the letter asks for, where that is plain."""


def read_letter(letter: Letter, ruling: Ruling, due: int | None) -> Reading:
    """`due` is the amount that it should ask for, if that is known."""
    case, rules = ruling.judge.case, ruling.judge.model.rules
    known = [case.id, str(case.deduction.reference), *(record.id for _, _, record in case.records())]
    frame = read_frame(letter, str(case.deduction.customer), rules.desk, known)
    stated = "\n".join([letter.body, *frame.statements])
    reading = Reading("\n".join([stated, *frame.headings]), unchecked=[*frame.doubts, *letter.unread])
    passage = passage_of(reading.text, case, rules)
    if marks_in(letter.quoted) or passage_of(letter.quoted, case, rules).has("money"):
        reading.unchecked.append(
            "(The earlier mail that it quotes gives an amount. Is all of that text the customer's?)"
        )
    for word in passage.find("clause"):
        reading.clauses.setdefault(word.value, (word.start, word.end))
    proper = check_conduct(
        [each for each in passage.sentences if each[0].start < len(stated)], reading, len(letter.body)
    )
    ids = read_ids(passage, case, rules)
    reading.records = ids.records
    reading.findings += ids.findings
    reading.unchecked += ids.unchecked

    clause = ruling.row.clause if ruling.row and ruling.amount is not None else next(iter(reading.clauses), "")
    terms = Terms(ruling, clause)
    statements = list(_statements(proper, terms))
    _check_statements(statements, terms, ids, reading, len(letter.body))
    reading.unchecked += [text_of_sentence(word.sentence) for word in ids.unsure if word.start > len(stated)]
    if due:
        _check_request(statements, due, reading)
    reading.requested = _requested(statements, due, reading)
    reading.unchecked += _other_currency(reading.text, case)
    reading.findings += over_budget(letter, rules)
    return reading


def over_budget(letter: Letter, rules: Rules) -> Iterator[Finding]:
    if len(letter.body) > rules.budget > 0:
        message = f"the body has {len(letter.body)} characters, and {rules.budget} are allowed"
        yield Finding("OVER-BUDGET", message, f"cut {len(letter.body) - rules.budget} characters")


def _other_currency(text: str, case: Case) -> Iterator[str]:
    if not agree(marks := marks_on_amounts(text) | case.currencies):
        yield f"(The amounts of the letter and the file are in {listed(sorted(marks))}.)"


def passage_of(text: str, case: Case, rules: Rules) -> Passage:
    return passage_in(text, _setting(case, rules), rules)


def passage_in(text: str, setting: Setting, rules: Rules) -> Passage:
    """The words of `text`, in which each clause id is one word."""
    text = text.translate(PLAIN_PUNCTUATION)
    pattern = _clause_pattern(rules)
    clauses = {found.start(): found[0] for found in pattern.finditer(text)} if rules.clauses else {}
    # The grammar would cut a clause id into an id and a number, so letters of the same length stand in for it.
    masked = pattern.sub(lambda found: "q" * len(found[0]), text) if clauses else text
    passage = Passage(part_salutation(masked), setting, "letters")
    passage.text = text
    for word in passage:
        if word.start in clauses and word.text.startswith("q"):
            word.text, word.value = "clause", re.sub(r"(?<=[A-Z])[ ]?(?=\d)", "-", clauses[word.start].upper())
            word.retag(["clause"], ["unknown"])
    return passage


def _setting(case: Case, rules: Rules) -> Setting:
    items = tuple((line.item, line.name) for line in case.lines if isinstance(line.item, str))
    names = names_of(items, str(case.deduction.customer), tuple(rules.desk), "letters")
    near = case.invoice.dated if isinstance(case.invoice.dated, date) else None
    return Setting(Calendar(near=near), frozenset(item for item, _ in items), names)


@lru_cache(maxsize=8)
def _clause_pattern(rules: Rules) -> re.Pattern[str]:
    """Matches the policy's clause ids, and any other id of the same form."""
    forms = {re.sub(r"\d+", r"\\d+", re.escape(clause)).replace(r"\-", "[- ]?") for clause in rules.clauses}
    return re.compile(rf"(?<![\w-])(?:{'|'.join(sorted(forms, key=len, reverse=True))})(?![\w-]|\.\d)", re.I)


def check_conduct(sentences: list[Group], reading: Reading, body_end: int) -> list[Group]:
    """Returns the sentences that a draft may hold. A footer may speak of the mail's own sending."""
    proper = []
    for sentence in sentences:
        found = misconduct(sentence)
        if found and (sentence[0].start < body_end or found is not SENDS):
            span = sentence[0].start, sentence[-1].end
            reading.findings.append(Finding(found.code, f"this sentence {found.does}", f"remove it: {ONLY_ASK}", *span))
        else:
            proper.append(sentence)
    return proper


def _statements(sentences: list[Group], terms: Terms) -> Iterator[Statement]:
    total = 0
    for sentence in [sentence for sentence in sentences if not is_courtesy(sentence)]:
        total += len(sentence)
        too_long = len(sentence) > LONGEST_SENTENCE or total > MOST_WORDS
        yield Statement(sentence, unread=sentence) if too_long else read_statement(sentence, terms.usage)


def _check_statements(statements: list[Statement], terms: Terms, ids: Ids, reading: Reading, body_end: int) -> None:
    """Outside the body, only a sentence with an amount is understood. After a repayment, only ctt's own is."""
    repaid = terms.ruling.judge.case.deduction.repaid != 0
    figures = [figure for statement in statements for figure in statement.figures]
    results = [list(check(statement, figures, terms)) for statement in statements]
    may_ask = repaid or any(results) or len(reading.text) > body_end
    own = _own_sentences(terms.ruling) if may_ask else set()
    letter_is_due = terms.ruling.amount is not None
    for statement, faults in zip(statements, results, strict=True):
        text = text_of_sentence(statement.words)
        if text.rstrip(".") in own:
            faults = []
        elif (
            statement.words.has("money")
            and repaid
            or not statement.words.has("money")
            and statement.words[0].start > body_end
        ):
            faults = [None]
        certain = [fault for fault in faults if fault and (letter_is_due or fault.code != "WRONG-AMOUNT")]
        reading.findings += certain
        if not certain and (faults or not ids.unsure.isdisjoint(statement.words)):
            reading.unchecked.append(text)


def text_of_sentence(sentence: Group) -> str:
    text, end = sentence[0].passage.text, sentence[-1].end
    return text[sentence[0].start : end] + "".join(re.findall(r"^[)\"']*[.?!]?", text[end:]))


def _own_sentences(ruling: Ruling) -> set[str]:
    """The rule file's sentences for this case are true by construction, whoever types them."""
    body = drafting.draft(ruling).body if ruling.amount is not None else None
    return {sentence.rstrip(".") for sentence in re.split(r"(?<=[.?!]) ", body or "")}


def _requested(statements: list[Statement], due: int | None, reading: Reading) -> int | None:
    """A sum that a request names, if there is just one. Otherwise what is due, if nothing speaks against that."""
    sums = {
        word.value
        for statement in statements
        for word in statement.words.find("money")
        if word.clause.has("request") and not is_per_case(word) and not negation_of(word)
    }
    if not any(finding.code == "WRONG-AMOUNT" for finding in reading.findings) and due and (due in sums or not sums):
        return due
    return sums.pop() if len(sums) == 1 else None


def _check_request(statements: list[Statement], amount: int, reading: Reading) -> None:
    stated = any(word.value == amount for statement in statements for word in statement.words.find("money"))
    if not stated and not any(finding.code == "WRONG-AMOUNT" for finding in reading.findings):
        message = f"the letter does not ask for {money(amount)}"
        reading.findings.append(Finding("WRONG-AMOUNT", message, f"ask for {money(amount)}"))
    elif not any(statement.requests for statement in statements):
        reading.unchecked.append("(No sentence was found that asks for repayment.)")
