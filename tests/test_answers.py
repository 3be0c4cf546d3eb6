import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest

from corpus.traps import BASES, case_text
from ctt import CttError
from ctt.ledger.store import FORMAT_VERSION, NAME, Event, Store
from tests.cases import UNCOUNTED

QUESTION = "BOL-500100.short"


def decided(cli, path, *more):
    return json.loads(cli("decide", path, "--json", *more).stdout)


def test_an_answer_settles_the_case_and_the_decision_says_whose(cli, write):
    path = write(UNCOUNTED)
    assert cli("decide", path).exit_code == 3
    done = cli("answer", path, QUESTION, "6", "--by", "desk-1", "--why", "asked the depot")
    assert done.exit_code == 0 and "DENY-PARTIAL under TT-4.1 for 360.00" in done.stdout
    [answer] = decided(cli, path)["answers"]
    assert (answer["fact"], answer["value"], answer["who"], answer["why"]) == (
        QUESTION,
        "6",
        "desk-1",
        "asked the depot",
    )
    assert "desk-1's answer" in cli("explain", path).stdout


def test_a_reading_can_be_corrected_and_the_correction_retracted(cli, write):
    path = write(case_text("notice"))
    assert "PN-100.price" in cli("answer", path, "--facts").stdout
    cli("answer", path, "pn-100.price", "$19")
    assert decided(cli, path)["amount_requested"] == "600.00"
    cli("answer", path, "PN-100.price", "--retract")
    assert decided(cli, path)["decision"] == "VALID-NO-LETTER"
    states = [json.loads(row)["state"] for row in cli("answer", path, "--list", "--json").stdout.splitlines()]
    assert states == ["no longer stands", "retraction"]


def test_the_walk_asks_again_after_a_wrong_value(cli, write):
    done = cli("answer", write(UNCOUNTED), input="many\n24\nrang the depot\n")
    assert "`many` does not answer" in done.stderr and "VALID-NO-LETTER" in done.stdout


def test_an_answer_on_the_item_changes_how_the_notation_is_read(cli, write):
    path = write(
        case_text("notation", notation="24 cases of rolled barley short.", backup="24 cases were not delivered.")
    )
    assert "CB-7100.item" in [question["id"] for question in decided(cli, path)["questions"]]
    cli("answer", path, "CB-7100.item", "44121")
    assert decided(cli, path)["decision"] == "VALID-NO-LETTER"


def test_a_tie_and_an_unread_line_can_be_answered(cli, write):
    twin = BASES["notice"]["notices"].replace("PN-100", "PN-200").replace("18.00", "20.00")
    path = write(case_text("notice", notices=f"in date order\n{BASES['notice']['notices']}\n{twin}"))
    cli("answer", path, "unread.notices.1", "yes")
    assert cli("answer", path, "tie.notice", "PN-300").exit_code == 2
    cli("answer", path, "tie.notice", "PN-200")
    assert decided(cli, path)["evidence"] == ["PN-200", "INV-3000100"]
    path.write_text(path.read_text().replace("18.00 per case for orders", "17.00 per case for orders"))
    assert decided(cli, path)["decision"] is None


def test_an_answer_to_changed_text_is_stale(cli, write):
    path = write(UNCOUNTED)
    cli("answer", path, QUESTION, "6")
    write("\n\n" + UNCOUNTED.replace("  none\n", "  a new note\n"))
    assert decided(cli, path)["decision"] == "DENY-PARTIAL"
    write(UNCOUNTED.replace("Short.", "Very short."))
    got = decided(cli, path)
    assert (got["decision"], got["answers"], got["flags"][0]["code"]) == (None, [], "STALE-ANSWER")
    assert "[stale]" in cli("answer", path, "--list").stdout


@pytest.mark.parametrize(
    "arguments",
    [[QUESTION, "soon"], [QUESTION, "1.5"], [QUESTION, "--", "-3"], [QUESTION, "none"], ["BOL-1.short", "6"], [QUESTION], [QUESTION, "--retract"], ["deduction.type", "FREIGHT"], ["deduction.taken", "03/04/2026"]],
)  # fmt: skip
def test_a_refused_answer_writes_nothing(cli, write, tmp_path, arguments):
    assert cli("answer", write(UNCOUNTED), *arguments).exit_code == 2
    assert not (tmp_path / NAME).exists()


def test_reading_creates_no_store(cli, write, tmp_path):
    path = write(UNCOUNTED)
    for arguments in (["decide"], ["explain"], ["answer", "--list"], ["answer", "--facts"]):
        cli(*arguments, path)
    assert list(tmp_path.iterdir()) == [path]


def test_the_store_is_append_only_and_versioned(cli, write, tmp_path):
    path = write(UNCOUNTED)
    cli("answer", path, QUESTION, "6")
    with closing(sqlite3.connect(tmp_path / NAME)) as database:
        for statement in ("DELETE FROM events", "UPDATE events SET value = '7'"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                database.execute(statement)
        database.rollback()
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    done = cli("decide", path)
    assert done.exit_code == 2 and "upgrade ctt" in done.stderr


def test_a_file_that_is_no_store_is_left_alone(cli, write):
    other = write("precious", "other.db")
    assert cli("answer", write(UNCOUNTED), QUESTION, "6", "--store", other).exit_code == 2
    assert other.read_text() == "precious"


def test_a_store_in_a_closed_folder_is_an_error_and_not_an_empty_store(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "exists", Mock(side_effect=PermissionError))
    with pytest.raises(CttError, match="cannot be used"):
        Store(tmp_path / NAME).events()


WRITER = """
import sys
from pathlib import Path
from ctt.ledger.store import Event, Store
for n in range(100_000):
    Store(Path(sys.argv[1])).append(Event("answer", "DDC-1", f"{sys.argv[2]}.{n}", "1", "text " * 2000, "desk"))
    print(f"{sys.argv[2]}.{n}", flush=True)
"""


def test_writers_that_run_together_and_are_killed_lose_no_acknowledged_answer(tmp_path):
    store = Store(tmp_path / NAME)
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, store.path, name], stdout=subprocess.PIPE, text=True)
        for name in "ab"
    ]
    acknowledged = []
    for writer in writers:
        acknowledged += [writer.stdout.readline().strip() for _ in range(20)]
        writer.kill()
        acknowledged += writer.communicate()[0].split()
    assert set(acknowledged) <= {event.subject for event in store.events()}
    assert store.append(Event("answer", "DDC-1", "c.0", "1", "", "desk")).number > len(acknowledged)


@pytest.mark.parametrize(
    ("remark", "fact", "value"),
    [("Please disregard this claim.", "amount", "480.00"), ("In fact they came, but crushed.", "type", "SHORTAGE")],
)
def test_an_answer_settles_a_header_that_the_backup_goes_against(checker, write, remark, fact, value):
    path = write(case_text("claim", backup=f"{BASES['claim']['backup']} {remark}"))
    assert checker.decide(path).questions[0].id == f"deduction.{fact}"
    checker.answer(path, f"deduction.{fact}", value, by="an analyst")
    assert checker.decide(path).amount == 48_000


def test_an_export_keeps_the_amounts_that_a_person_gave_in_one_currency(cli, write, tmp_path):
    base = BASES["notice"]
    notices, backup = base["notices"].replace("18.00", "$19.00"), base["backup"].replace("18.00", "€16.50")
    path = write(case_text("notice", notices=notices, backup=backup), "cases/case.txt")
    cli("export", path, "--out", tmp_path / "open")
    asked = [[question["id"] for question in decided(cli, source)["questions"]] for source in (path, tmp_path / "open")]
    assert asked == [["CB-7100.paid", "PN-100.price"]] * 2
    cli("answer", path, "CB-7100.paid", "18.00", "--by", "an analyst")
    cli("answer", path, "PN-100.price", "19.00", "--by", "an analyst")
    cli("export", path, "--out", tmp_path / "settled")
    assert decided(cli, tmp_path / "settled")["amount_requested"] == "600.00"
