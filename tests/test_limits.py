"""Each stated limit, just below and just above."""

import csv
import shutil

import pytest
from xlsxwriter import Workbook

import ctt
from ctt.letters.reading import LONGEST_SENTENCE
from ctt.policy import Policy
from grammar.letters.parts import MAX_LETTER
from grammar.rules.parse import MAX_CHARACTERS
from grammar.rules.sorts import MAX_DEPTH, MAX_NESTED_LISTS
from grammar.tables import sheets
from grammar.tables.drafting import LONGEST_ROW
from grammar.text import MAX_BYTES, MAX_LINE, MAX_RECORDS
from tests.cases import CHECKER, ROOT, UNCOUNTED, read

CASE = UNCOUNTED.replace("Short.", "Received in full.")
SOURCE = CHECKER.policy.source


def file_of(size, write):
    room = size - len(CASE)
    notes = "  note\n" * (room // 7) + "\n" * (room % 7)
    return CHECKER.read(write(CASE.replace("NOTES ON FILE\n", f"NOTES ON FILE\n{notes}")))


def line_of(size, _):
    return read(CASE.replace("NOTES ON FILE\n", f"NOTES ON FILE\n{'n' * size}\n"))


def records(count, _):
    entries = "".join(f"  CR-{1000 + n}  2026-03-01  email about pallets.\n" for n in range(count))
    return read(CASE.replace("  no entries\n", entries))


def letter_of(size, _):
    return CHECKER.verify(read(CASE), ("You claimed 24 cases. " * size)[: size - 1] + ".")


def rule_file_of(size, _):
    return Policy(SOURCE + "#" * (size - len(SOURCE)), "own.ctt")


def nesting(depth, _):
    """The name and the `true` are a level each."""
    return Policy(f"{SOURCE}\nlet deep = {'not ' * (depth - 2)}true", "own.ctt")


def nested_lists(depth, _):
    return Policy(f"{SOURCE}\nlet deep = {''.join(f'some r{n} in lines where ' for n in range(depth))}true", "own.ctt")


def with_correspondence(rows, write):
    folder = write(f"id,date,text\n{rows}", "correspondence.csv").parent
    shutil.copytree(ROOT / "ctt" / "template", folder, ignore=lambda *_: ["correspondence.csv"], dirs_exist_ok=True)
    return CHECKER.read(folder)


def joined_rows(count, write):
    return with_correspondence("".join(f"CR-{n},,\n" for n in range(2000, 2000 + count)), write)


def joined_row_of(size, write):
    return with_correspondence(f"CR-2000,,{'n' * (size - len('id: CR-2000 | text: '))}", write)


def table_line_of(size, write):
    return list(sheets.lines(write(f"first\r\n{'n' * size}\r\nlast", "table.csv")))


def table_cell_of(size, write):
    return [list(rows) for _, rows in sheets.sheets(write("n" * size, "table.csv"), bool)]


LIMITS = {
    file_of: MAX_BYTES, line_of: MAX_LINE, records: MAX_RECORDS, letter_of: MAX_LETTER,
    rule_file_of: MAX_CHARACTERS, nesting: MAX_DEPTH, nested_lists: MAX_NESTED_LISTS,
    joined_rows: MAX_RECORDS, joined_row_of: LONGEST_ROW,
    table_line_of: sheets.MAX_TABLE_LINE, table_cell_of: csv.field_size_limit(),
}  # fmt: skip


@pytest.mark.parametrize(("make", "limit"), LIMITS.items())
def test_a_limit_is_taken_and_one_more_is_refused(make, limit, write):
    assert make(limit, write)
    with pytest.raises(ctt.CttError, match=f"{limit:,}"):
        make(limit + 1, write)


def test_a_table_past_the_limit_is_refused_unread(cli, tmp_path):
    with (tmp_path / "deductions.csv").open("wb") as file:
        file.truncate(sheets.MAX_TABLE_BYTES + 1)
    assert f"{sheets.MAX_TABLE_BYTES:,}" in cli("decide", tmp_path).output


def test_a_workbook_is_measured_unpacked(cli, tmp_path, monkeypatch):
    cli("export", "--template", "--out", path := tmp_path / "book.xlsx")
    monkeypatch.setattr(sheets, "MAX_WORKBOOK_BYTES", path.stat().st_size + 1)
    assert "unpacked, this workbook is larger than the limit" in cli("decide", path).output


@pytest.mark.parametrize("column", [90, 16_383])
def test_a_far_off_cell_is_refused_and_does_not_use_up_the_memory(cli, tmp_path, column):
    with Workbook(tmp_path / "book.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "case")
        sheet.write(1_000_000, column, "stray")
    assert "far from its table" in cli("decide", tmp_path / "book.xlsx").output


def test_an_endless_sentence_is_left_unchecked():
    sentence = "You claimed 24 cases" + ", and 24 cases" * LONGEST_SENTENCE + "."
    assert sentence in CHECKER.verify(read(CASE), sentence).unchecked


def test_very_many_open_facts_are_all_asked_about():
    notices = "".join(f"  PN-{100 + n} zorgle item 44121.\n" for n in range(15))
    text = CASE.replace("SHORTAGE", "PRICING").replace("24 cases of item 44121 were not delivered.", "We paid 19.20 per case on 600 cases of item 44121.")  # fmt: skip
    asked = CHECKER.decide(
        read(text.replace("NOTICES ON FILE\n  none on file\n", f"NOTICES ON FILE\n{notices}"))
    ).questions
    assert {question.record for question in asked} == {f"PN-{100 + n}" for n in range(15)}
