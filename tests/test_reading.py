"""The reader against every phrase bank and trap set. These guard against regression; they are no first-contact score."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lark import Lark

from corpus import traps
from corpus.build import drawn
from corpus.ready import facts_of
from corpus.render import render
from corpus.samples import FOLDER, OPEN_BANKS, write_samples
from corpus.score import grade_case
from corpus.wording import BANKS
from grammar import parsers
from grammar.facts import Open
from tests.cases import CHECKER, KEYS, SAMPLES, decide, read

CHECKED = {
    "lines": ("off_rate", "off_promotion"),
    "deliveries": ("short",),
    "amendments": ("promotion", "signed", "rate", "start", "end"),
    "notices": ("item", "withdrawn", "price", "effective"),
    "log": ("dated", "kind", "reference"),
    "backup": ("item", "promotion", "rate", "paid", "written"),
}


def compared(true, got):
    for kind, fields in CHECKED.items():
        records = {record.id: record for record in got.of_kind(kind)}
        for record in true.of_kind(kind):
            if kind == "deliveries" and (record.invoice != true.invoice.id or true.deduction.type != "SHORTAGE"):
                continue
            for field in fields[:2] if getattr(record, "withdrawn", False) else fields:
                yield records[record.id], field, getattr(record, field)


@pytest.mark.parametrize("bank", sorted(BANKS.glob("*.toml")), ids=lambda path: path.stem)
def test_no_fact_is_misread_and_few_are_left_open(bank):
    tally = Counter()
    for case, writer in drawn([bank], 11, range(700)):
        true, got = facts_of(case), read(render(case, writer))
        assert not got.unread
        for record, field, value in compared(true, got):
            found = getattr(record, field)
            if (
                isinstance(value, Open)
                and record is got.backup
                or field == "written"
                and case.type != "CONCEALED DAMAGE"
            ):
                continue
            tally[isinstance(found, Open) and not isinstance(value, Open)] += 1
            assert isinstance(found, Open) and (not found.choices or value in found.choices) or found == value, (
                record.source_of(field)
            )
        cited = {(c.reference, c.kind, c.dated) for c in true.citations}
        assert {(c.reference, c.kind, c.dated) for c in got.citations if c.cited is True} <= cited, got.backup.source
        assert len(got.citations) >= len(cited), got.backup.source
    assert tally[True] / tally.total() < (0.002 if bank in OPEN_BANKS else 0.02)


@pytest.mark.parametrize("path", sorted(traps.SETS.glob("*.toml")), ids=lambda path: path.stem)
def test_a_trap_gives_the_right_outcome_or_a_question(path):
    for text, trap in traps.traps(path):
        got = decide(text).to_json()
        assert traps.grade(trap, got["decision"], got["amount_requested"]) != "wrong", trap["text"]


@pytest.mark.parametrize(
    ("remark", "asked"),
    [
        ("This is your error.", None),
        ("This is a drop shipment claim.", None),
        ("We will not withdraw this claim.", None),
        ("The seal was broken on arrival.", None),
        ("None of the cases was wet, crushed or damaged.", None),
        ("See the over, short and damage report.", None),
        ("Please disregard our claim.", "deduction.amount"),
        ("This deduction has now been withdrawn.", "deduction.amount"),
        ("Those cases were in fact damaged.", "deduction.type"),
    ],
)
def test_a_backup_opens_the_header_only_if_it_goes_against_it(remark, asked):
    found = decide(traps.case_text("claim", backup=f"{traps.BASES['claim']['backup']} {remark}"))
    assert next((question.id for question in found.questions), None) == asked


@pytest.mark.parametrize(
    ("notation", "short"),
    [
        ("Received 576 cases of item 44121, plus 180 cases of item 51307.", 24),
        ("Received 590 cases of item 44121; the further 10 cases were missing.", 10),
        ("6 cases short. No other exceptions.", 6),
        ("The office said 6 cases were short. Not by our count.", None),
        ("6 cases short. No exception noted.", None),
    ],
)
def test_a_later_phrase_opens_a_count_only_if_it_may_change_it(notation, short):
    assert decide(traps.case_text("notation", notation=notation)).readings.get("noted_short_cases") == short


@pytest.mark.parametrize(
    ("standing", "signed"),
    [("Signed by both; when it was signed is not known.", True), ("When we signed the buyer did not.", False)],
)
def test_only_a_missing_date_leaves_an_amendment_signed(standing, signed):
    promotions = f"{traps.BASES['amendment']['promotions']}\nPA-4100 changes PC-2100 to 3.00 per case. {standing}"
    [amendment] = read(traps.case_text("amendment", promotions=promotions)).amendments
    assert (isinstance(amendment.signed, Open) and amendment.signed.stated) == signed


def test_every_sample_is_right():
    assert {grade_case(key, CHECKER.decide(path).to_json()) for key, path in zip(KEYS, SAMPLES, strict=True)} == {
        "right"
    }


def test_the_samples_cover_every_decision_clause_and_hold_reason():
    rows = [row for row in CHECKER.policy.rules.rows if row.decision != "ASK"]
    covered = {(key["decision"], key["clause"], key["hold_reason"]) for key in KEYS if key["decision"]}
    assert len(KEYS) == 64 and covered == {(row.decision, row.clause, row.reason) for row in rows}


def test_the_samples_are_rebuilt_byte_for_byte(tmp_path):
    def contents(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*") if path.suffix != ".sqlite"}

    write_samples(tmp_path)
    assert contents(tmp_path) == contents(FOLDER)


@pytest.mark.parametrize("name", ["casefile/layout.lark", "prose/prose.lark", "rules/rules.lark"])
def test_each_grammar_is_free_of_conflicts(name):
    parser = Lark.open(
        parsers.FOLDER / name, parser="lalr", lexer="basic", strict=True, import_paths=[str(parsers.FOLDER)]
    )
    assert parser.rules


WORDS = sorted({word for path in SAMPLES for word in path.read_text(encoding="utf-8").split()})


@settings(max_examples=300)
@given(
    st.sampled_from(["notation", "amendment", "notice", "damage", "claim"]),
    st.lists(st.sampled_from(WORDS), max_size=25),
)
def test_any_jumble_of_words_is_read_without_a_crash(base, words):
    text = " ".join(words).replace('"', "")
    places = {"notation": text, "backup": text, "allowance": text, "log": f"CR-1001 {text}"}
    places |= {"notices": f"PN-200 {text}", "promotions": f"{traps.BASES['amendment']['promotions']}\nPA-4100 {text}"}
    assert decide(traps.case_text(base, **places)).status in ("decided", "undecided")
