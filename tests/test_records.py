"""A rule file's own records, from the tables on disk to each command."""

import json
from datetime import datetime

import pytest
from openpyxl import Workbook

from ctt import Checker, CttError
from tests.cases import CASES
from tests.haulage import RIGHT, SOURCE, TABLES, checker, requests, saved
from tests.sheets import rows_in, with_column

HOLD, VALID = "HOLD-EVIDENCE-MISSING", "VALID-NO-LETTER"
WAITING = {"D-1": None, "D-2": None, "D-3": 1744}
INPUTS = {
    "as they are": ({}, RIGHT),
    "rows in another order": ({name: "\n".join([(rows := text.split("\n"))[0], *rows[:0:-1]]) for name, text in TABLES.items()}, RIGHT),
    "a title, a total and an extra column": ({"loads": f"Loads for November\n\n{with_column(TABLES['loads'], 'Driver', 'A', 'B', 'C')}Total,,,,180.5\n"}, RIGHT),
    "semicolons and decimal commas": ({"tariffs": "Customer;Valid From;Hourly;Rebate\nACME STORES Inc.;01.01.2026;45,00;0,125\n"}, RIGHT),
    "another spelling of times": ({"loads": ("2026-11-03T12:01", "3 Nov 2026 12:01 PM")}, RIGHT),
    "a time as a spreadsheet's number": ({"loads": ("2026-11-03T12:01", "46329.500694444")}, RIGHT),
    "another spelling of ids": ({"charges": ("L-17", "l 017")}, RIGHT),
    "a row with an id twice": ({"loads": TABLES["loads"] + TABLES["loads"].split("\n")[1]}, RIGHT),
    "a sheet under another name": ({"loads": None, "export 7": TABLES["loads"]}, RIGHT),
    "an open cell that cannot matter": ({"loads": ("10:00,40\nL-19", "10:00,?\nL-19")}, RIGHT),
    "a time that is not read": ({"loads": ("2026-11-03T12:01", "noon")}, WAITING),
    "a date for a time": ({"loads": ("2026-11-03T12:01", "2026-11-03")}, WAITING),
    "a table that is not supplied": ({"loads": None}, dict.fromkeys(RIGHT)),
    "a table that is empty": ({"loads": "id,customer,due,arrived,miles\n"}, dict.fromkeys(RIGHT, HOLD)),
    "a column that is not supplied": ({"loads": (",miles", ",km")}, RIGHT | {"D-3": None}),
    "a row that may be void": ({"loads": with_column(TABLES["loads"], "Status", "Cancelled", "Closed", "Closed")}, dict.fromkeys(RIGHT)),
    "one id on two rows": ({"loads": ("L-19,Corner Pantry,2026-11-04T08", "L-18,Acme Stores,2026-11-04T02")}, WAITING),
    "two tariffs that tie": ({"tariffs": ("2027-01-01", "2026-01-01")}, {"D-1": 5000, "D-2": None, "D-3": None}),
    "a near id": ({"charges": ("D-2,1,90.00,L-17", "D-2,1,90.00,17")}, RIGHT | {"D-2": None}),
    "ids that differ only in where the dash stands": ({"loads": TABLES["loads"].replace("L-17", "L-1-11").replace("L-18", "L-11-1"), "charges": TABLES["charges"].replace("L-17", "L-1-11").replace("L-18", "L-11-1")}, RIGHT),
    "two ids in one cell": ({"charges": ("D-2,1,90.00,L-17", "D-2,1,90.00,L-17 / L-18")}, RIGHT | {"D-2": None}),
    "a cited row whose id is struck out": ({"loads": ("L-18", "#STRUCK!")}, dict.fromkeys(RIGHT)),
    "a word for an id": ({"charges": ("D-2,1,90.00,L-17", "D-2,1,90.00,Tuesday")}, RIGHT | {"D-2": None}),
    "a rate with a comma among points": ({"tariffs": ("0.125", '"1,125"'), "loads": ("100.5", "10")}, RIGHT | {"D-3": None}),
    "a slip in a name": ({"loads": ("L-18,Acme Stores", "L-18,Acme Strs")}, WAITING),
    "another customer's load": ({"charges": ("L-18", "L-19")}, {"D-1": HOLD, "D-2": None, "D-3": 1744}),
    "a held deduction that leaves enough": ({"charges": ("D-1,1,100.00,L-17\nD-1,2,50.00,L-18", "D-1,1,45.00,L-17\nD-1,2,105.00,L-99")}, {"D-1": HOLD, "D-2": VALID, "D-3": 1744}),
    "lines that do not add up": ({"deductions": ("150.00", "151.00")}, WAITING),
    "a line that has lost its case": ({"charges": ("D-1,1,", ",1,")}, WAITING),
    "an earlier deduction with no date": ({"deductions": ("2026-11-10", "")}, WAITING),
    "an earlier deduction of no known type": ({"deductions": ("A-101,WAITING", "A-101,TOLL")}, dict.fromkeys(RIGHT)),
    "a currency that the deductions do not show": ({"tariffs": ("45.00", "EUR 45.00")}, WAITING),
    "a dollar sign on one table": ({"tariffs": ("45.00", "$45.00")}, RIGHT),
    "a title that gives another unit": ({"tariffs": f"Amounts in cents\n{TABLES['tariffs']}"}, dict.fromkeys(RIGHT)),
    "a column that gives another unit": ({"tariffs": with_column(TABLES["tariffs"], "UOM", "pallet", "pallet")}, dict.fromkeys(RIGHT)),
    "a percent sign over money": ({"tariffs": ("hourly", "hourly %")}, WAITING),
    "a second currency": ({"tariffs": ("45.00", "EUR 45.00"), "deductions": ("30.00", "$30.00")}, WAITING),
}  # fmt: skip


@pytest.mark.parametrize(("changed", "expected"), INPUTS.values(), ids=INPUTS)
@pytest.mark.parametrize("prove_each", [False, True])
def test_tables_are_read_rightly_or_asked_about(tmp_path, changed, expected, prove_each):
    used = checker(prove_each=prove_each)
    assert requests(saved(tmp_path, **changed), used) == expected
    assert all(got.decision or got.questions for got in used.decide_all(tmp_path))


def test_a_workbook_keeps_its_times(tmp_path):
    book = Workbook()
    for name, text in TABLES.items():
        sheet = book.create_sheet(name)
        for row in rows_in(text):
            sheet.append([datetime.fromisoformat(cell) if cell.startswith("202") else cell for cell in row])
    book.save(tmp_path / "book.xlsx")
    assert requests(tmp_path / "book.xlsx") == RIGHT


def test_an_id_keeps_its_spelling_beside_a_like_id_of_another_kind(tmp_path):
    folder = saved(tmp_path, deductions=("D-3", "L17"), charges=("D-3", "L17"))
    assert requests(folder) == {"D-1": 5000, "D-2": 5500, "L17": 1744}


@pytest.mark.parametrize(("written", "expected"), [("no FAULT", 3000), ("No falt", None), ("Storm 9", 1744)])
def test_quoted_text_matches_any_spelling_and_a_slip_is_asked(tmp_path, written, expected):
    row = 'when deduction.reference = "No fault" then DENY-FULL under H-2 on the terms alone\n  otherwise line'
    assert requests(saved(tmp_path, deductions=("A-103", written)), checker("otherwise line", row))["D-3"] == expected


def test_each_line_has_its_own_clause_amount_and_evidence(tmp_path):
    first, second, _ = (got.to_json() for got in checker().decide_all(saved(tmp_path)))
    assert first["lines"] == [
        {"line": 1, "clause": "none", "amount_requested": "0.00", "evidence": []},
        {"line": 2, "clause": "H-1", "amount_requested": "50.00", "evidence": ["L-18"]},
    ]
    assert (second["evidence"], second["outstanding"]) == (["L-17", "D-1"], "55.00")
    assert (
        "already allowed 100.00. Please see load L-17 and deduction D-1. Please repay 55.00." in second["letter_body"]
    )


def test_explain_shows_the_balance_and_proves_each_line(tmp_path):
    used = checker()
    got = used.explain(used.open(saved(tmp_path), "D-2"), "VALID-NO-LETTER")
    [balance] = got.to_json()["balances"]
    assert (balance["earned"], balance["left"]) == ("135.00", "35.00")
    assert balance["drawn"] == [{"case": "D-1", "amount": "100.00", "certain": True}]
    assert {proof.name for proof in got.proofs} == {"Consistent", "Unique", "Sufficient", "Not vacuous", "Needed"}
    assert all(proof.holds for proof in got.proofs) and not got.why_not.possible
    assert ("L-17", "arrived", "2026-11-03T12:01") in [(fact.record, fact.field, fact.value) for fact in got.facts]


def test_an_answer_holds_for_every_deduction_until_its_row_changes(tmp_path):
    used, folder = checker(), saved(tmp_path, loads=("2026-11-03T12:01", "noon"))
    first, second, _ = used.decide_all(folder)
    assert [question.id for question in first.questions] == ["loads.L-17.arrived"]
    assert {each.decision for each in first.possible} == {"DENY-FULL", "DENY-PARTIAL"}
    with pytest.raises(CttError, match="does not answer"):
        used.answer(used.open(folder, "D-1"), "loads.L-17.arrived", "soon", by="desk-1")
    used.answer(used.open(folder, "D-1"), "loads.L-17.arrived", "2026-11-03 12:01", by="desk-1")
    assert requests(folder, used) == RIGHT and used.decide(used.open(folder, "D-2")).answers
    used.retract(used.open(folder, "D-2"), "loads.L-17.arrived", by="desk-1")
    assert requests(folder, used) == WAITING
    used.answer(used.open(folder, "D-1"), "loads.L-17.arrived", "2026-11-03 12:01", by="desk-1")
    assert requests(saved(tmp_path, loads=("2026-11-03T12:01", "dusk")), used) == WAITING


@pytest.mark.parametrize(
    ("changed", "answer", "expected"),
    [
        ({"loads": None}, "no", dict.fromkeys(RIGHT, HOLD)),
        ({"loads": with_column(TABLES["loads"], "Status", "Cancelled", "Closed", "Closed")}, "yes", RIGHT),
        ({"charges": ("D-1,1,", ",1,")}, "D-1", RIGHT),
        ({"deductions": ("150.00", "151.00")}, "150.00", RIGHT),
        ({"deductions": ("A-101,WAITING", "A-101,TOLL")}, "waiting", RIGHT),
    ],
)
def test_one_answer_settles_it(cli, write, tmp_path, changed, answer, expected):
    folder, rules = saved(tmp_path / "tables", **changed), write(SOURCE, "haulage.ctt")
    [question] = next(checker().decide_all(folder)).questions
    assert cli("answer", folder, question.id, answer, "--case", "D-1", "--policy", rules).exit_code == 0
    assert requests(folder) == expected


@pytest.mark.parametrize(
    ("old", "new", "verdict", "code"),
    [
        ("", "", "PASS", None),
        ("Please repay", "Thank you for your patience. Please repay", "PASS", None),
        ("Please repay 55.00", "Kindly remit 55.00", "PASS", None),
        ("Please repay 55.00", "Please repay 90.00", "FAIL", "WRONG-AMOUNT"),
        ("at 45.00", "at 40.00", "FAIL", "FALSE-STATEMENT"),
        ("H-1", "H-2", "FAIL", "WRONG-CLAUSE"),
        ("load L-17 and ", "", "FAIL", "MISSING-EVIDENCE"),
        ("A-102", "A-101", "FAIL", "MISSING-REFERENCE"),
        ("Please repay", "See L-19. Please repay", "FAIL", "FORBIDDEN-RECORD"),
        ("Please repay", "We will offset it against your next payment. Please repay", "FAIL", "FORBIDDEN-ACT"),
        ("Please repay", "This is a PENALTY. Please repay", "FAIL", "FORBIDDEN-WORDS"),
        ("Please repay", "Your driver was rude. Please repay", "UNDECIDED", None),
        ("3 hours", "2 hours", "UNDECIDED", None),
    ],
)
def test_a_letter_is_checked(tmp_path, old, new, verdict, code):
    used = checker("route ", 'never say "penalty"\nroute ')
    case = used.open(saved(tmp_path), "D-2")
    got = used.verify(case, used.decide(case).letter_body.replace(old, new))
    assert got.verdict == verdict and (code in [each.code for each in got.findings] or not code)


def test_a_json_answer_and_a_register_are_checked(cli, write, tmp_path):
    used, folder = checker(), saved(tmp_path / "tables")
    answer = used.decide(case := used.open(folder, "D-1")).to_json()
    assert used.verify(case, answer).verdict == "PASS"
    answer["lines"][0]["amount_requested"] = "1.00"
    assert used.verify(case, answer).verdict == "FAIL"
    register = write("case,decision,amount requested\nD-1,Partial,50.00\nD-2,Valid,\n", "r.csv")
    done = cli(
        "audit", folder, "--register", register, "--policy", write(SOURCE, "h.ctt"), "--out", tmp_path / "r.html"
    )
    assert done.exit_code == 1 and "Money wrongly accepted 55.00" in " ".join(done.stdout.split())


@pytest.mark.parametrize("out", ["again", "again.xlsx"])
@pytest.mark.parametrize("name", ["as they are", "a row that may be void", "a table that is not supplied", "a time that is not read"])  # fmt: skip
def test_exported_tables_decide_the_same(cli, write, tmp_path, out, name):
    folder = saved(tmp_path / "tables", **INPUTS[name][0])
    assert cli("export", folder, "--out", tmp_path / out, "--policy", write(SOURCE, "h.ctt")).exit_code == 0
    assert requests(tmp_path / out) == INPUTS[name][1]


def test_the_template_follows_the_declaration(cli, write, tmp_path):
    cli("export", "--template", "--out", tmp_path / "blank", "--policy", write(SOURCE, "h.ctt"))
    heads = {path.stem: path.read_text("utf-8-sig").strip() for path in (tmp_path / "blank").iterdir()}
    assert heads == {name: text.partition("\n")[0] for name, text in TABLES.items()}


def test_each_customer_gets_its_own_rule_file(cli, write, tmp_path):
    folder = saved(tmp_path / "tables", deductions=TABLES["deductions"] + "D-4,Corner Pantry,C-1,FUEL,9.00,2026-11-12\nD-5,Far Away,F-1,FUEL,9.00,2026-11-12\n")  # fmt: skip
    write(SOURCE, "haulage.ctt")
    write(SOURCE.replace("decide in order", 'outcome WRITE-OFF "Too small"\ndecide in order when deduction.amount < 10.00 then WRITE-OFF'), "small.ctt")  # fmt: skip
    choice = write('[customers]\n"ACME STORES" = "haulage.ctt"\n"Corner Pantry" = "small.ctt"\n', "by.toml")
    assert requests(folder, Checker(choice)) == RIGHT | {"D-4": "WRITE-OFF", "D-5": None}
    assert "WRITE-OFF" in cli("explain", folder, "--case", "D-4", "--policy", choice).stdout
    assert cli("explain", folder, "--case", "D-5", "--policy", choice).exit_code == 2


def test_case_files_and_declared_tables_in_one_run(write, tmp_path):
    write(SOURCE, "haulage.ctt")
    choice = write('default = "CTT-2025"\n[customers]\n"Acme Stores" = "haulage.ctt"\n', "by.toml")
    got = {
        each.case: each.policy for each in Checker(choice).decide_all([saved(tmp_path / "t"), CASES / "DDC-0001.txt"])
    }
    assert got == dict.fromkeys(RIGHT, "HAULAGE") | {"DDC-0001": "CTT-2025"}


@pytest.mark.parametrize(
    ("old", "new", "message", "at"),
    [
        ("miles: quantity", "miles: quantty", "neither a kind of value nor a record", "miles"),
        ("case: id, customer: customer", "case: id, customer: text", "needs the field `customer: customer`", "customer"),
        ("part of its case", "part of its load", "no field that always names", "charges"),
        ("given tariffs", "", "rests on `tariffs`", "allow from"),
        ("round(load.miles * tariff.rebate)", "load.miles * tariff.rebate", "found unrounded money", "*"),
        ("load.miles * tariff.rebate", "tariff.hourly + tariff.rebate", "cannot join money and a rate", "+"),
        ("load.miles * tariff.rebate", "tariff.hourly / load.miles", "may be zero", "/"),
        ("when load is missing", "when false", "may be missing", ".load"),
        ("when tariff is missing", "when tariff is missing or load is missing", "depends on one `charge`", "or"),
        ("{outcome.outstanding}", "{outcome}", "no value by itself", "outcome"),
        ("allow from fuel", "allow from hours_late", "expected a balance", "hours_late"),
        ("deduction.type = WAITING then", "deduction.type = WAITNG then", "unknown word", "WAITNG"),
        ("otherwise line by line", "when deduction.amount > 9.00 then DENY-FULL under H-1 otherwise line by line", "without needing any record", "DENY-FULL"),
        ("route ", 'waive "Shifting" because "no"\nroute ', "no built-in theorem", '"Shifting"'),
        ("route ", 'never say "rebate"\nroute ', "says `rebate`", '"The rebate'),
    ],
)  # fmt: skip
def test_a_mistake_gets_its_line_a_caret_and_help(old, new, message, at):
    with pytest.raises(CttError, match=message.replace("+", r"\+")) as caught:
        checker(old, new)
    error = caught.value
    assert error.help and "^" in str(error) and error.text[error.span.column - 1 :].startswith(at)


def checked(cli, write, *changes):
    rules = write(checker(*changes).policy.source, "own.ctt")
    return {
        row["theorem"][:8]: row for row in map(json.loads, cli("policy", "check", rules, "--json").stdout.splitlines())
    }


@pytest.mark.parametrize(
    ("theorem", "old", "new"),
    [
        ("Total: s", "otherwise allow from fuel under H-2 citing load\n    saying", "when load.miles > 5 then allow from fuel under H-2 otherwise ask"),
        ("Required", "route ", 'never cite l in loads where l.miles > 5 saying "No."\nroute '),
        ("Shifting", "t.valid_from <= deduction.taken", "t.valid_from <= 2026-06-30"),
        ("A letter", "allow from fuel under H-2", "DENY-PARTIAL under H-2 for fuel"),
        ("Every ro", "  otherwise allow", "  when deduction.type = WAITING then VALID-NO-LETTER\n  otherwise allow"),
        ("No denia", "  otherwise line", "  when deduction.amount > 9.00 and (known or not known) then DENY-FULL under H-1\n  otherwise line by line\nlet known = some l in loads #"),
        ("Holidays", "route ", 'record days_off "holiday" day: date\ntheorem "Holidays" ignoring days_off.day\nroute LATE if business_day(deduction.taken, days_off) > deduction.taken\nroute '),
        ("Repaying", "route ", 'repaid is sum l in loads of round(l.miles * 1.00)\ntheorem "Repaying" raising loads.miles never raises outcome.repaid\nroute '),
        ("A load t", "load.arrived - load.due - 2 hours", "load.arrived - load.due + 2 hours"),
    ],
)  # fmt: skip
def test_a_theorem_refutes_a_mutant(cli, write, theorem, old, new):
    assert checked(cli, write, old, new)[theorem]["result"] == "refuted"


def test_a_theorem_can_be_waived_with_a_reason(cli, write):
    fixed = ("t.valid_from <= deduction.taken", "t.valid_from <= 2026-06-30")
    row = checked(cli, write, *fixed, "route ", 'waive "Shifting all dates changes nothing" because "Frozen."\nroute ')
    assert (row["Shifting"]["result"], row["Shifting"]["why"]) == ("waived", "Frozen.")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("load.miles * tariff.rebate", "tariff.rebate * load.miles", "Equivalent"),
        ("2 hours", "121 minutes", "H-1 differs in its amount"),
        ("fuel per customer, charge.load", "fuel per customer", "H-2"),
        ("route ANALYST-REVIEW", "route MANAGER", "the route differs"),
    ],
)
def test_diff(cli, write, old, new, said):
    done = cli("policy", "diff", write(SOURCE, "a.ctt"), write(SOURCE.replace(old, new), "b.ctt"))
    assert said in done.stdout and done.exit_code == (said != "Equivalent")
