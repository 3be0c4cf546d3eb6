import csv
import json
import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from corpus.build import build
from corpus.samples import OPEN_BANKS
from corpus.score import grade_draft, read_key
from ctt import batch
from ctt.auditing import report
from tests.cases import CASES, UNCOUNTED

DENIED = UNCOUNTED.replace("Short.", "Received in full.")


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit") / "exam"
    build(folder, OPEN_BANKS, 250, 31)
    return folder


@pytest.mark.parametrize("part", ["denials", "letters"])
def test_no_faulty_row_passes_and_no_sound_row_fails(cli, exam, part):
    found = rows(cli("audit", exam / "cases", "--register", exam / f"{part}.csv", "--json"))
    keys = read_key(exam / f"{part}.key.jsonl")
    assert [row["case"] for row in found] == [key["case"] for key in keys]
    grades = [grade_draft(key, row) for row, key in zip(found, keys, strict=True)]
    assert {*grades} <= {"sound, passed", "sound, asked", "faulty, caught", "faulty, asked"}
    assert sum("asked" in grade for grade in grades) <= 0.02 * len(keys)


@pytest.mark.parametrize("option", [["--prove-each"], ["--jobs", 2]])
def test_every_route_gives_the_same_output(cli, exam, option):
    command = ["audit", exam / "cases", "--register", exam / "denials.csv", "--json"]
    assert cli(*command, *option).stdout == cli(*command).stdout


def test_a_cluster_needs_none_of_the_callers_files(cli, tmp_path, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.chdir(CASES.parent)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0", processes=True) as cluster:
        # The paths are relative, and the worker runs in an empty folder.
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--no-nanny"]
        with subprocess.Popen([*command, "--no-dashboard", "--host", "127.0.0.1"], cwd=tmp_path) as worker:
            try:
                spread = cli("decide", "cases", "--json", "--cluster", cluster.scheduler_address)
            finally:
                worker.terminate()
    assert spread.stdout == cli("decide", "cases", "--json").stdout


def die_on_150(numbers):
    return os._exit(1) if 150 in numbers else numbers


def test_no_case_goes_missing_when_a_worker_dies():
    results = list(batch.run(die_on_150, lambda number, why: -number, range(300), jobs=2))
    assert [abs(result) for result in results] == list(range(300))
    assert results[150] == -150 and results[50] == 50 and results[250] == 250


def test_rows_and_cases_that_do_not_pair_off_are_reported(cli, write, tmp_path):
    write(DENIED, "cases/a.txt"), write(DENIED.replace("DDC-0100", "DDC-0101"), "cases/b.txt")
    register = write(
        "Year end\n\nCase;Decision\nDDC-0100;valid-no-letter\nDDC-0100;DENY-FULL\nDDC-9;DENY-FULL\n", "r.csv"
    )
    done = cli("audit", tmp_path / "cases", "--register", register, "--json")
    assert [(row["verdict"], row["note"]) for row in rows(done)] == [("FAIL", None), ("PASS", "duplicate"), ("UNDECIDED", "no case")]  # fmt: skip
    assert done.exit_code == 2 and "DDC-0101 has no row" in done.stderr
    summary = cli("audit", tmp_path / "cases", "--register", register).stdout
    assert "Money wrongly accepted 480.00" in " ".join(summary.split())


def test_a_json_lines_register_survives_a_bad_line(cli, write):
    register = write('{"case": "DDC-0100", "amount_requested": "480.00"}\n{oops\n', "r.jsonl")
    assert [row["verdict"] for row in rows(cli("audit", write(DENIED), "--register", register, "--json"))] == ["PASS", "UNDECIDED"]  # fmt: skip


def test_reports_keep_text_as_text_and_money_as_numbers(cli, write, tmp_path):
    path = write(DENIED.replace("Kestrel Markets", "=1+1 <b>"))
    for suffix in report.FORMATS:
        assert cli("audit", path, "--out", tmp_path / f"out{suffix}").exit_code == 0
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert row["customer"] == "'=1+1 <b>"
    sheet = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx")
        .get_sheet_by_name("Cases", load_merged_cells=False)
        .to_python()
    )
    assert {"customer": "=1+1 <b>", "amount_due": 480}.items() <= dict(zip(*sheet, strict=True)).items()
    assert "=1+1 &lt;b&gt;" in (tmp_path / "out.html").read_text()


def test_the_work_list_goes_by_deadline_and_then_by_money(cli, write, tmp_path):
    for number, days in [(1, 90), (2, 30), (3, None)]:
        window = f"  Dispute window   {days} calendar days from the deduction date\n" * bool(days)
        write(DENIED.replace("DDC-0100", f"DDC-{number}").replace("  TT-4.2 c", f"{window}  TT-4.2 c"), f"{number}.txt")
    listed = cli("audit", tmp_path, "--as-of", "2026-05-01").stdout.partition("Work list")[2]
    assert listed.index("DDC-2") < listed.index("DDC-1") < listed.index("DDC-3")


@pytest.mark.parametrize("suffix", report.FORMATS)
def test_an_interrupted_report_spoils_no_earlier_one(cli, write, tmp_path, monkeypatch, suffix):
    def interrupt(*_):
        raise KeyboardInterrupt

    path, out = write(DENIED), write("earlier", f"out{suffix}")
    monkeypatch.setattr(report, "line_of", interrupt)
    assert cli("audit", path, "--out", out).exit_code == 130
    assert out.read_text() == "earlier" and {*Path(tmp_path).iterdir()} == {path, out}


def test_out_never_overwrites_an_input(cli, write):
    register = write("case,decision\nDDC-0100,DENY-FULL\n", "r.csv")
    done = cli("audit", write(DENIED), "--register", register, "--out", register)
    assert done.exit_code == 2 and register.read_text().startswith("case,decision")


def test_a_misspelt_column_is_never_passed_over(cli, write):
    done = cli(
        "audit",
        write(DENIED),
        "--register",
        write("Case No.,decision,amount requsted\nDDC-0100,DENY-FULL,9\n", "r.csv"),
    )
    assert done.exit_code == 2 and "amount_requested" in done.stderr


def test_a_misspelt_key_in_json_lines_is_never_passed_over(cli, write):
    register = write('{"case": "DDC-0100", "decision": "DENY-FULL", "amount_requsted": "9.00"}', "r.jsonl")
    done = cli("audit", write(DENIED), "--register", register, "--json")
    assert done.exit_code == 2 and rows(done)[0]["verdict"] == "UNDECIDED" and "amount_requested" in done.stderr


def test_columns_that_are_not_checked_are_named(cli, write):
    register = write("case,decision,Amount repaid,Records cited\nDDC-0100,DENY-FULL,999,PN-1\n", "r.csv")
    done = cli("audit", write(DENIED), "--register", register)
    assert "not checked: Amount repaid, Records cited" in done.stderr


def test_a_failing_row_heads_the_work_list_of_a_partial_register(cli, write):
    done = cli("audit", CASES, "--register", write("case,decision\nDDC-0001,VALID-NO-LETTER\n", "r.csv"))
    assert done.stdout.partition("Work list")[2].splitlines()[1].split()[0] == "DDC-0001"
    assert done.stderr.count("has no row") == 20


def test_an_accepted_deduction_asked_for_nothing_whatever_its_amount_cell(cli, write):
    done = cli("audit", CASES, "--register", write("case,decision,amount requested\nDDC-0001,Valid,282.00\n", "r.csv"))
    assert "Money wrongly accepted 282.00" in " ".join(done.stdout.split())


def test_a_price_per_case_is_never_taken_for_the_amount_requested(cli, tmp_path):
    cli("audit", CASES, "--register", CASES.parent / "letters.csv", "--out", tmp_path / "out.csv")
    lines = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert {line["wrongly_accepted"] for line in lines} == {"0.00"}
    assert {line["wrongly_demanded"] for line in lines if line["verdict"] == "PASS"} == {"0.00"}


def test_the_totals_are_the_sums_of_the_rows_shown(cli, write, tmp_path):
    register = write((CASES.parent / "denials.csv").read_text() * 2, "twice.csv")
    shown = " ".join(cli("audit", CASES, "--register", register, "--out", tmp_path / "out.csv").stdout.split())
    lines = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    for column, name in zip(report.MONEY, ("due", "wrongly demanded", "wrongly accepted", "waiting on a question"), strict=True):  # fmt: skip
        assert f"Money {name} {sum(Decimal(line[column] or 0) for line in lines):,}" in shown


def test_a_report_shows_what_was_not_checked(cli, write, tmp_path):
    register = write("Year end\ncase,decision,Outcome\nX-1,Valid,a\nX-2,Valid,b\n", "r.csv")
    cli("audit", write(DENIED), "--register", register, "--out", tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text()
    assert "Rows not checked<b>2 of 2" in page and "not checked: Outcome" in page and "r, row 1" in page


@pytest.mark.parametrize(
    "rows", ["case,amount\nDDC-0100,480.00\n,999.00\n", "DDC-0100,9.00\ncase,amount\nDDC-0100,480.00\n"]
)
def test_no_row_of_a_register_is_dropped(cli, write, rows):
    done = cli("audit", write(DENIED), "--register", write(rows, "r.csv"), "--json")
    assert done.exit_code == 2 and len(done.stdout.splitlines()) == 2


@pytest.mark.parametrize(
    ("notation", "cells", "verdict"),
    [
        ("Received in full.", "Invalid,4.1,480.00,Analyst", "PASS"),
        ("Received in full.", "Partial,TT-4.1,480.00,Analyst", "FAIL"),
        ("Received in full.", "Escalated,TT-4.1,480.00,Analyst", "UNDECIDED"),
        ("Received in full.", "Denied,shortage,TBD,Analyst", "UNDECIDED"),
        ("Received in full.", "Denied,TT-9.9,480.00,Analyst", "FAIL"),
        ("6 cases short.", "Partial,TT-4.1,360.00,Analyst", "PASS"),
        ("6 cases short.", "Invalid,TT-4.1,360.00,Analyst", "PASS"),
        ("6 cases short.", "Invalid,TT-4.1,480.00,Analyst", "FAIL"),
        ("24 cases short.", "Valid,,,", "PASS"),
        ("24 cases short.", "Invalid,,,", "FAIL"),
    ],
)
def test_a_desks_own_words_are_read_or_named(cli, write, notation, cells, verdict):
    register = write(f"case,decision,clause,amount,route\nDDC-0100,{cells}\n", "r.csv")
    [row] = rows(cli("audit", write(UNCOUNTED.replace("Short.", notation)), "--register", register, "--json"))
    assert (row["verdict"], bool(row["unchecked"])) == (verdict, verdict == "UNDECIDED")
