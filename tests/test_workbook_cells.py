"""A workbook's cell is read as its sheet shows it."""

import re

import pytest
import xlwt
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Font

from tests.cases import CHECKER
from tests.sheets import rows_in, tables_for

VALID, FULL, ASK = "VALID-NO-LETTER", "DENY-FULL", None


def workbook(path, change):
    book = Workbook()
    for name, text in tables_for("price").items():
        sheet = book.create_sheet(name)
        for row in rows_in(text):
            sheet.append([float(cell) if re.fullmatch(r"\d+\.\d\d", cell) else cell or None for cell in row])
    change(book["price_notices"])
    book.save(path)
    return CHECKER.decide(path).decision


@pytest.mark.parametrize(
    ("old", "new", "decision"),
    [
        ("0.00", "#,##0.00;[Red](#,##0.00)", VALID),
        ('"$"0.00', '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', VALID),
        ("[$$-409]0.00", "[$€-2] 0.00", ASK),
        ("[$USD] 0.00", '0.00 "CHF"', ASK),
        ("0.00", "0%", ASK),
        ("0.00", '0.00" each"', ASK),
    ],
)
def test_a_cells_format_is_part_of_its_value(tmp_path, old, new, decision):
    def change(sheet):
        sheet["D2"].number_format, sheet["D3"].number_format = old, new

    assert workbook(tmp_path / "book.xlsx", change) == decision


@pytest.mark.parametrize(
    ("name", "value", "decision"),
    [("font", Font(strike=True), ASK), ("comment", Comment("Withdrawn", ""), ASK), ("comment", Comment("Seen", ""), VALID)],
)  # fmt: skip
def test_a_cell_that_is_struck_or_has_a_comment(tmp_path, name, value, decision):
    assert workbook(tmp_path / "book.xlsx", lambda sheet: setattr(sheet["D3"], name, value)) == decision


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    def change(sheet):
        sheet.insert_rows(3)
        for column, value in enumerate(["Larkfield Markets", "PN-9", "70555", 9, "2026-01-01", "no"], 1):
            sheet.cell(3, column, value)
        sheet.merge_cells("A3:A4")

    assert workbook(tmp_path / "book.xlsx", change) == FULL


def test_a_formula_with_no_value_is_not_an_empty_cell(tmp_path):
    def change(sheet):
        for cell in sheet[3]:
            cell.value = "=Elsewhere!A1"

    assert workbook(tmp_path / "book.xlsx", change) is ASK


@pytest.mark.parametrize(("format", "decision"), [("0.00", VALID), ("0.0%", ASK)])
def test_an_old_workbook_shows_its_formats_too(tmp_path, format, decision):
    book = xlwt.Workbook()
    for name, text in tables_for("price").items():
        sheet = book.add_sheet(name)
        for number, row in enumerate(rows_in(text)):
            for column, cell in enumerate(row):
                is_price = name == "price_notices" and cell == "16.00"
                sheet.write(number, column, *((16, xlwt.easyxf(num_format_str=format)) if is_price else [cell]))
    book.save(str(tmp_path / "book.xls"))
    assert CHECKER.decide(tmp_path / "book.xls").decision == decision
