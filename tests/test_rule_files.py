"""Mistakes in a rule file."""

import re

import pytest

import ctt
from ctt.policy import Policy
from tests.cases import CHECKER, ROOT

SOURCE = CHECKER.policy.source
AGE = "deduction.taken - invoice.dated"
MISTAKES = {
    "a stray character": (AGE, "deduction.taken @ 1", "unexpected `@`", "@", "remove it"),
    "a misspelled keyword": ("decide in order", "decide in ordre", "unexpected `ordre`", "ordre", "did you mean `order`"),
    "two words run together": ("  when age >", "  whenage >", "unexpected `whenage`", "whenage", "did you mean `when`"),
    "an unknown name": ("when age >", "when aeg >", "unknown name `aeg`", "aeg", "did you mean `age`"),
    "an unknown field": (AGE, "deduction.taken - invoice.date", "no field `date`", ".date", "did you mean `dated`"),
    "an unknown list": ("l in lines", "l in line_items", "unknown list", "line_items", "did you mean"),
    "an unknown type": ("type = PRICING", "type = PRICNG", "unknown word", "PRICNG", "did you mean `PRICING`"),
    "an unknown clause": ("under TT-5.1", "under TT-5.2", "unknown clause `TT-5.2`", "DENY-FULL", "did you mean"),
    "an unknown decision": ("then VALID-NO-LETTER", "then VALID", "unknown decision", "VALID", "VALID-NO-LETTER"),
    "a mistake inside a sentence": ("taken {age} after", "taken {agee} after", "unknown name", "agee", "did you mean `age`"),
    "a comment for a value": ("taken {age} after", "taken {#age} after", "no value in it", "{", "write a value"),
    "money against a date": ("when age > deduction_window", "when deduction.amount > invoice.dated", "cannot compare money and a date", ">", "money is written"),
    "a bare number as money": ("line.off_rate > 0", "line.off_rate > 5", "cannot compare money and a count", ">", "250.00"),
    "an unguarded field": ("and line.off_rate is present and", "and", "`line.off_rate` may be missing", ".off_rate", "is present"),
    "an unguarded choice": ("pricing and notice is missing", "pricing and line is missing", "`notice.price` may be missing", ".price", "earlier row"),
    "a cycle": (AGE, "age + 1 days", "defined in terms of itself", "age", "age -> age"),
    "a duplicate clause": ("clause TT-5.1", "clause TT-4.2", "`TT-4.2` is declared twice", "TT-4.2", "rename"),
    "a partial denial with no amount": (" for unnoted * line.price", "", "needs `for`", "DENY-PARTIAL", "add"),
    "the outcome in its own condition": ("when age >", "when outcome.amount > 0 and age >", "not known yet", "outcome", "routes"),
    "no last route": ("route ANALYST-REVIEW-BEFORE-SEND", "", "no route", "MANAGER-APPROVAL-BEFORE-SEND", "no `if`"),
    "code": (AGE, "exec(invoice.dated)", "unknown function `exec`", "exec", "choose from"),
    "deep nesting": ("when age >", "when " + "not " * 5000 + "age >", "nested more than", "not", "split"),
}  # fmt: skip


@pytest.mark.parametrize(("old", "new", "message", "underlined", "help"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_gets_its_line_a_caret_and_help(old, new, message, underlined, help):
    assert old in SOURCE
    with pytest.raises(ctt.CttError) as caught:
        Policy(SOURCE.replace(old, new, 1), "mine.ctt")
    head, line, carets, hint = str(caught.value).split("\n")
    assert re.match(r"mine\.ctt:\d+: ", head) and message in head and help in hint
    assert line[carets.index("^") : len(carets)] == underlined


def test_no_clause_id_or_hold_reason_is_written_in_python():
    names = {
        *CHECKER.policy.rules.clauses,
        *(row.reason for row in CHECKER.policy.rules.rows),
        *(r.name for r in CHECKER.policy.rules.routes),
    }
    for path in (path for folder in ("ctt", "grammar", "solver") for path in (ROOT / folder).rglob("*.py")):
        assert not [name for name in names - {"none"} if name in path.read_text(encoding="utf-8")], path


def test_a_question_may_be_as_short_as_one_letter():
    policy = Policy(SOURCE.replace('ask "No rule settles this deduction."', 'ask "?"'), "short.ctt")
    assert policy.rules.rows[-1].saying[0].parts == ("?",)
