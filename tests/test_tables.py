import csv
import io
import json
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import date, timedelta

import pytest
from xlsxwriter import Workbook

from corpus.build import build
from corpus.wording import BANKS
from ctt import Checker, CttError
from ctt.render import spreadsheet
from grammar.cells import signed_amount
from grammar.tables import sheets
from tests.cases import CHECKER, ROOT, outcome

WORKED = ("DENY-PARTIAL", "TT-3.2", "none", 30000, "ANALYST-REVIEW-BEFORE-SEND", {"PA-1001", "PC-1001"})


@pytest.fixture
def tables(tmp_path):
    return shutil.copytree(ROOT / "ctt" / "template", tmp_path / "tables")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("out", ["book.xlsx", "folder"])
def test_an_export_reads_back_to_the_same_outcomes_and_open_facts(cli, tmp_path, out):
    build(tmp_path / "exam", sorted(BANKS.glob("*.toml")), 200, 5)
    cli("export", tmp_path / "exam" / "cases", "--out", tmp_path / out)
    before, after = (
        [(outcome(d), d.readings, d.possible, d.letter_body) for d in CHECKER.decide_all([path])]
        for path in (tmp_path / "exam" / "cases", tmp_path / out)
    )
    assert before == after and any(possible for _, _, possible, _ in before)


def test_the_template_is_a_worked_case_whose_facts_name_their_sheet_and_row(cli, tmp_path):
    cli("export", "--template", "--out", tmp_path / "blank.xlsx")
    explanation = CHECKER.explain(tmp_path / "blank.xlsx")
    assert outcome(explanation.decision) == WORKED
    assert ("amendments", 2) in {(fact.sheet, fact.line) for fact in explanation.facts}


def european(cell):
    return re.sub(r"^(\d{4})-(\d\d)-(\d\d)$", r"\3.\2.\1", re.sub(r"^(\d+)\.(\d\d)$", r"\1,\2", cell))


@pytest.mark.parametrize(
    ("change", "delimiter", "encoding"),
    [
        (lambda rows: [list(map(european, row)) for row in rows], ";", "cp1252"),
        (lambda rows: rows, "\t", "utf-16"),
        (lambda rows: [["Deductions, café range"], [], rows[0], [], *rows[1:], ["Total"]], ",", "utf-8-sig"),
        (lambda rows: [[name.replace("_", " ").title() for name in rows[0]], *rows[1:]], ",", "utf-8"),
        (lambda rows: [[*rows[0], "2025 total", "2026 total"], *rows[1:]], ",", "utf-8"),
        (lambda rows: [[f" {cell} " for cell in row[::-1]] for row in rows], ",", "utf-8"),
    ],
)
def test_tables_as_people_save_them_give_the_same_result(tables, change, delimiter, encoding):
    for path in tables.iterdir():
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows(change(list(csv.reader(path.read_text().splitlines()))))
        path.write_bytes(text.getvalue().encode(encoding))
    assert outcome(CHECKER.decide(tables)) == WORKED


@pytest.mark.parametrize("text", ["123.00-", "(123.00)", "−123.00", "-123,00 €"])
def test_each_spelling_of_a_negative_amount(text):
    assert signed_amount(text) == -12300


@pytest.mark.parametrize("table", ["amendments", "deliveries", "promotions", "correspondence", "invoice_lines"])
def test_a_table_that_was_not_supplied_is_unknown(tables, table):
    (tables / f"{table}.csv").unlink()
    assert CHECKER.decide(tables).status == "undecided"


def test_an_empty_table_is_empty_but_an_empty_cell_is_not_zero(tables):
    edit(tables / "amendments.csv", "2.50", "")
    assert [question.id for question in CHECKER.decide(tables).questions] == ["PA-1001.rate"]
    edit(tables / "amendments.csv", "PA-1001,PC-1001,2026-03-09,,none,none", "")
    assert CHECKER.decide(tables).amount == 60000


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("INV-1001", "3.05E+15", "digits"), ("analyst", "Amount Deducted", "amount_deducted")]
)
def test_a_lost_id_or_an_ambiguous_column_is_named(cli, tables, old, new, cause):
    edit(tables / "deductions.csv", old, new)
    done = cli("decide", tables)
    assert done.exit_code in (2, 3) and cause in done.output


def test_sap_rows_are_adapted_and_an_unmapped_code_is_a_question(cli, tables):
    text = "We claim 3.00 per case on 600 cases of item 44121 under PC-1001."
    (tables / "deductions.csv").write_text(
        "Belegnummer;Debitor;Referenz;Rechnungsbezug;Buchungsdatum;Betrag;Differenzgrund;Text\n"
        f"0000000071;Example Stores;EXA-D100;INV-1001;20.04.2026;1.800,00;Z04;{text}\n"
        f"0000000072;Example Stores;EXA-D101;INV-1001;20.04.2026;1.800,00;Z77;{text}\n"
        "*;;;;;3.600,00;;\n"
    )
    first, second = map(json.loads, cli("decide", tables, "--mapping", "sap", "--json").stdout.splitlines())
    assert (first["case"], first["amount_requested"]) == ("71", "300.00")
    assert "deduction.type" in {question["id"] for question in second["questions"]}


def test_a_walmart_remittance_never_lends_its_invoice_date(tables):
    (tables / "deductions.csv").write_text(
        "PO Number,Invoice Number,Invoice Date,Invoice Amount($),Date Paid,Discount($),Amount Paid($),DEDUCTION CODE\n"
        "77,000000000001001,03/12/2026,12000.00,04/20/2026,0.00,12000.00,\n"
        "77,000000000001001,04/18/2026,-480.00,04/20/2026,0.00,-480.00,MERCHANDISE BILLED NOT SHIPPED [0022]\n"
    )
    edit(tables / "invoice_lines.csv", "INV-1001", "1001")
    case = Checker(mapping="walmart").read(tables)
    assert (case.deduction.type, case.deduction.amount, str(case.invoice.dated)) == ("SHORTAGE", 48000, "2026-03-12")


def test_the_template_never_replaces_a_file(cli, write):
    filled = write("my work", "mine.xlsx")
    assert cli("export", "--template", "--out", filled).exit_code == 2 and filled.read_text() == "my work"


@pytest.mark.parametrize("code", ["44121.0", '"44,121"', "44.121", "44 121"])
def test_an_item_code_that_was_formatted_as_a_number_is_the_same_code(tables, code):
    edit(tables / "invoice_lines.csv", "44121", code)
    assert outcome(CHECKER.decide(tables)) == WORKED


def rows_of(path):
    return [cells for _, rows in sheets.sheets(path, bool) for _, cells in rows]


def test_a_customer_or_a_case_that_starts_like_a_total_is_kept(tables):
    for name in ("deductions", "promotions", "correspondence"):
        edit(tables / f"{name}.csv", "Example Stores", "Total Wine")
    (tables / "customer_terms.csv").write_text("customer,threshold,deduction_window\n,1000.00,\n,,1\nTotal Wine,,120\n")
    edit(tables / "deductions.csv", "EXAMPLE-1", "SUM-1")
    edit(tables / "deductions.csv", "backup_text", "backup_text" + ",spare" * 30)
    edit(tables / "deductions.csv", "EXA-C101.", "EXA-C101." + "," * 30)
    assert outcome(CHECKER.decide(tables)) == WORKED


@pytest.mark.parametrize(
    ("row", "total"),
    [("Total Wine;INV-1;9.00;;;", False), ("Total Kestrel;;1.800,00-;EUR;;", True), ("*;Kestrel;9.00;;;", True)],
)
def test_a_total_row_is_told_from_a_record(row, total):
    assert sheets.is_total(row.split(";")) == total


def as_workbook(tables):
    with Workbook(path := tables.with_suffix(".xlsx")) as book:
        for file in tables.iterdir():
            sheet = book.add_worksheet(file.stem)
            for row, cells in enumerate(csv.reader(file.read_text().splitlines())):
                for column, text in enumerate(cells):
                    sheet.write(row, column, *(("=NA()", None, text) if text == "#N/A" else [text]))
    return path


@pytest.mark.parametrize("saved", [as_workbook, lambda tables: tables])
@pytest.mark.parametrize(
    ("table", "text"),
    [
        ("customer_terms", "customer,threshold,deduction_window\n,1000.00,120\nExample Stores,1000.00,#N/A"),
        ("amendments", "case,id,promotion,signed,rate,start,end\n#N/A,PA-1001,PC-1001,2026-03-09,2.50,none,none"),
        ("amendments", "case,id,promotion,signed,rate,start,end\n3.05E+15,PA-1001,PC-1001,2026-03-09,2.50,none,none"),
    ],
)
def test_a_cell_that_a_spreadsheet_spoiled_is_a_question(tables, saved, table, text):
    (tables / f"{table}.csv").write_text(text)
    assert CHECKER.decide(saved(tables)).status == "undecided"


def test_a_workbook_that_calamine_fails_on_is_refused_by_name(cli, tmp_path):
    with Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet().write(0, 0, 1e300, book.add_format({"num_format": "[h]:mm"}))
    assert "book.xlsx: this workbook cannot be read" in cli("decide", tmp_path / "book.xlsx").output


def test_a_space_before_a_quoted_cell_does_not_split_it(write):
    assert rows_of(write('a, b, c\n1, "1,800.00"\n', "table.csv"))[1] == ["1", "1,800.00"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("size", range(12, 20))
def test_text_is_the_same_wherever_its_parts_are_cut(write, monkeypatch, encoding, size):
    monkeypatch.setattr(sheets, "MAX_TABLE_LINE", size)
    text = "a,b\r\n" + 'é…,"x\r\n€"\r\n' * 9
    assert rows_of(write(text.encode(encoding), "table.csv")) == [["a", "b"], *[["é…", "x\n€"]] * 9]


def test_a_date_late_in_a_long_table_shows_its_order(tables):
    rows = "".join(f"OTHER,CR-{n},{date(2020, 1, 1) + timedelta(n)}\n" for n in range(2100))
    text = f"case,id,date\n{rows}OTHER,CR-3000,25/03/2026\nEXAMPLE-1,CR-3001,05/03/2026\n"
    (tables / "correspondence.csv").write_text(text)
    assert CHECKER.read(tables).log[0].dated == date(2026, 3, 5)


def test_a_full_temporary_folder_is_named(tables):
    with (tables / "correspondence.csv").open("a") as file:
        file.writelines(f"CR-{n},{'n' * 5000},2026-01-01\n" for n in range(1000))
    script = "import resource, ctt.cli; resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)); ctt.cli.main()"
    done = subprocess.run([sys.executable, "-c", script, "decide", tables], capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 2 and "TMPDIR" in done.stdout + done.stderr


def test_text_that_a_spreadsheet_would_change_reads_back_from_both_formats(tmp_path):
    row = ["-it's short", "'til May", "=1+1", '="007"', "http://example.com", "_x000D_", "{=A1}"]
    with spreadsheet.csv_file(tmp_path / "t.csv", row), spreadsheet.workbook(tmp_path / "t.xlsx", {"t": ["a"]}) as book:
        book["t"].add(row)
    assert rows_of(tmp_path / "t.csv")[0] == rows_of(tmp_path / "t.xlsx")[1] == row


def test_text_too_long_for_a_cell_says_that_it_was_cut(tmp_path):
    with spreadsheet.workbook(tmp_path / "t.xlsx", {"t": ["a"]}) as book:
        book["t"].add(["n" * 32_767, "n" * 32_768])
    whole, cut = rows_of(tmp_path / "t.xlsx")[1]
    assert len(whole) == 32_767 and cut.endswith("does not fit in a cell]")


def test_a_workbook_with_too_many_rows_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheet, "MAX_ROWS", 1)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(CttError, match="write CSV"), spreadsheet.workbook(tmp_path / "t.xlsx", {"t": ["a"]}) as book:
        book["t"].add(["one"])
    assert not list(tmp_path.iterdir())


def test_a_private_file_stays_private_when_it_is_replaced(write):
    (path := write("old", "report.csv")).chmod(0o600)
    with spreadsheet.csv_file(path, ["new"]):
        pass
    assert path.stat().st_mode & 0o777 == 0o600 and rows_of(path) == [["new"]]


@pytest.mark.parametrize(("item", "known"), [("44121", True), ("50000", False)])
def test_a_bare_count_of_cases_short_serves_only_one_item(tables, item, known):
    (tables / "deliveries.csv").write_text("id,invoice,cases,cases_short\nBOL-1001,INV-1001,600,6\n")
    rows = "".join(f"D-{n},SHORTAGE,INV-1001,44121\n" for n in range(30))
    (tables / "deductions.csv").write_text(f"case,type,invoice,item\n{rows}D-30,SHORTAGE,INV-1001,{item}\n")
    assert (CHECKER.read(tables, "D-0").deliveries[0].short == 6) == known
