import csv
import io
import json
import re
import shutil

import pytest

from corpus.build import build
from corpus.wording import BANKS
from grammar.cells import read_cell
from grammar.facts import Type
from grammar.values import Calendar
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
    assert read_cell(text, Type.MONEY, Calendar()) == -12300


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
        f"0000000071;Example Stores;EXA-D100;INV-1001;20.04.2026;1.800,00-;Z04;{text}\n"
        f"0000000072;Example Stores;EXA-D101;INV-1001;20.04.2026;1.800,00-;Z77;{text}\n"
        "*;;;;;3.600,00-;;\n"
    )
    first, second = map(json.loads, cli("decide", tables, "--mapping", "sap", "--json").stdout.splitlines())
    assert (first["case"], first["amount_requested"]) == ("71", "300.00")
    assert "deduction.type" in {question["id"] for question in second["questions"]}


def test_a_walmart_remittance_never_lends_its_invoice_date(tables):
    from ctt import Checker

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
