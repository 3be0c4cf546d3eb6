"""A copy counts once, different cases stay apart, and an answer goes stale with what it was about."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from corpus.traps import case_text
from ctt.ledger.store import FORMAT_VERSION, NAME, Store
from tests.cases import CASES, CHECKER, ROOT, UNCOUNTED
from tests.sheets import CLAIMS, DEDUCTIONS, RECORDS, saved, tables_for

QUESTION = "BOL-500100.short"


def test_a_copy_is_decided_once_and_named(cli, write, tmp_path):
    write(text := case_text("claim"), "DDC-0100.txt"), write(text.replace("\n", "\r\n"), "DDC-0100 (1).txt")
    [row] = map(json.loads, cli("decide", tmp_path, "--json").stdout.splitlines())
    assert row["file"] == "DDC-0100.txt" and row["set_aside"][0]["what"].endswith("DDC-0100 (1).txt")
    assert "Money due 480.00" in " ".join(cli("audit", tmp_path).stdout.split())


def test_a_row_that_stands_twice_is_decided_once(tmp_path):
    [got] = CHECKER.decide_all(saved(tmp_path, tables_for("price", deductions=DEDUCTIONS + CLAIMS["price"] * 2)))
    assert got.decision and ("deductions, row 3", "it is a copy of the row for D-1") in got.set_aside


@pytest.mark.parametrize("change", [("Kestrel", "Oakmere"), ("2026-04-20", "2026-04-21")])
def test_two_cases_with_one_number_share_no_answer(write, tmp_path, change):
    first, _ = write(UNCOUNTED, "a.txt"), write(UNCOUNTED.replace(*change), "b.txt")
    CHECKER.answer(first, QUESTION, "6", by="desk-1")
    decisions = list(CHECKER.decide_all(tmp_path))
    assert [got.decision for got in decisions] == ["DENY-PARTIAL", None]
    assert QUESTION in [question.id for question in decisions[1].questions]
    assert [[code for code, _ in got.flags] for got in decisions] == [["NUMBER-SHARED"]] * 2


def test_two_rows_with_one_number_share_no_answer(tmp_path):
    rows = DEDUCTIONS + CLAIMS["shortage"] + CLAIMS["shortage"].replace("2026-04-20", "2026-04-21")
    saved(tmp_path, tables_for("shortage", deductions=rows, deliveries=RECORDS["deliveries"].replace(",10\n", ",\n")))
    CHECKER.answer(next(CHECKER.locate(tmp_path)), "BOL-1.short", "4", by="desk-1")
    first, second = CHECKER.decide_all(tmp_path)
    assert first.decision == "DENY-PARTIAL" and "BOL-1.short" in [question.id for question in second.questions]


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_later_deduction_on_the_same_item_is_asked_about_before_it_is_accepted(write, tmp_path, names):
    first = case_text("claim", notation="6 cases short.")
    again = first.replace("DDC-0100", "DDC-0099").replace("2026-04-20", "2026-04-21")
    write(first, f"{names[0]}.txt"), write(again, f"{names[1]}.txt")
    write(again.replace("DDC-0099", "DDC-0098").replace("Kestrel", "Oakmere"), "c.txt")
    write(again.replace("DDC-0099", "DDC-0097").replace("2026-04-21", "2027-04-21"), "late.txt")
    got = {each.case: each for each in CHECKER.decide_all(tmp_path)}
    assert [got[case].decision for case in ("DDC-0100", "DDC-0099", "DDC-0097")] == ["DENY-PARTIAL", None, "DENY-FULL"]
    assert got["DDC-0098"].decision == "DENY-PARTIAL"
    [question] = got["DDC-0099"].questions
    assert "DDC-0100" in question.ask
    CHECKER.answer(CHECKER.find(tmp_path, "DDC-0099"), question.id, "none", by="desk-1")
    assert CHECKER.decide(CHECKER.find(tmp_path, "DDC-0099")).decision == "DENY-PARTIAL"


def test_an_answer_follows_its_file_when_that_is_renamed_and_edited(write, tmp_path):
    CHECKER.answer(path := write(UNCOUNTED, "a.txt"), QUESTION, "6", by="desk-1")
    path.unlink()
    assert CHECKER.decide(write(UNCOUNTED.replace("  none\n", "  a note\n"), "b.txt")).amount == 36_000


@pytest.mark.parametrize(
    "change", [("24 cases of item 44121", "32 cases of item 51307"), ("Kestrel", "Oakmere"), ("KMK-D70100", "KMK-D7")]
)
def test_an_answer_goes_stale_when_what_it_was_about_changes(write, change):
    CHECKER.answer(write(UNCOUNTED), QUESTION, "4", by="desk-1")
    got = CHECKER.decide(write(UNCOUNTED.replace(*change)))
    assert (got.decision, got.answers, got.flags[0][0]) == (None, (), "STALE-ANSWER")


def test_an_answer_on_the_report_goes_stale_when_the_log_grows(write):
    text = case_text("damage", backup="24 cases of item 44121 had concealed damage. This is our written notice.", log="CR-1   2026-03-20   email   Hours.")  # fmt: skip
    CHECKER.answer(path := write(text), "CB-7100.written", "none", by="desk-1")
    assert CHECKER.decide(path).clause == "TT-4.2"
    assert CHECKER.decide(write(text.replace("Hours.", "Hours.\n  CR-2   2026-03-21   fax   Photos."))).decision is None


def test_a_store_of_format_1_opens_whole_and_is_upgraded_only_by_a_write(tmp_path):
    def version():
        with closing(sqlite3.connect(store.path)) as database:
            return database.execute("PRAGMA user_version").fetchone()[0]

    store = Store(shutil.copy(ROOT / "tests" / "stores" / "format-1.sqlite", tmp_path / NAME))
    answered, reviewed = (shutil.copy(CASES / f"DDC-00{number}.txt", tmp_path) for number in ("21", "01"))
    before = store.events()
    assert (len(before), CHECKER.decide(answered).amount, version()) == (5, 22_932, 1)
    assert [event.kind for event in CHECKER.events(CHECKER.read(reviewed))] == ["draft", "review"]
    CHECKER.answer(reviewed, "PN-595.price", "13.00", by="desk-1")
    assert (store.events()[:5], CHECKER.decide(answered).amount, version()) == (before, 22_932, FORMAT_VERSION)


def test_the_store_is_opened_by_its_path_and_not_by_an_address(write, monkeypatch):
    """SQLite refuses the `file://server/share` address that a Windows share would have."""
    opened, connect = [], sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **more: opened.append(path) or connect(path, **more))
    CHECKER.answer(path := write(UNCOUNTED, "50% #1?/case.txt"), QUESTION, "6", by="desk-1")
    assert opened == [path.with_name(NAME)] and CHECKER.decide(path).decision
