"""Each file, sheet, row and column is used, or is set aside by name, or opens what it could touch."""

import json
import re
import shutil
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.traps import case_text
from ctt import Checker
from tests.cases import CASES, CHECKER, ROOT, SAMPLES, decide, outcome
from tests.sheets import CLAIMS, RECORDS, rows_in, saved, tables_for, text_of, with_column

VALID, FULL, HOLD, ASK = "VALID-NO-LETTER", "DENY-FULL", "HOLD-EVIDENCE-MISSING", None
NOTICES, DELIVERIES, TERMS = (RECORDS[name] for name in ("price_notices", "deliveries", "customer_terms"))
OLD, NEW = "id,item,price,effective,withdrawn\nPN-1,44121,20.00,2025-01-01,no\n", "PN-2,44121,16.00,2026-01-01,no\n"
NOTED = "id,invoice,shipped,delivered,cases,notation\nBOL-1,INV-1001,2026-03-12,2026-03-16,200,Item 55555 received in full.\n"


def decided(tmp_path, claim, checker=CHECKER, **changed):
    return next(checker.decide_all(saved(tmp_path / "tables", tables_for(claim, **changed))))


def prices(text, **more):
    return "price", {"price_notices": text} | more


def second(header, old, new):
    return prices(with_column(OLD + NEW, header, old, new))


ROWS = {
    "as it is": (*prices(NOTICES), VALID),
    "a company's suffix": (*prices(NOTICES.replace("Acme Stores", "ACME STORES Inc.")), VALID),
    "a slip in a name": (*prices(NOTICES.replace("Acme Stores", "Acme Strs")), ASK),
    "an account number for a name": (*prices(NOTICES.replace("Acme Stores", "100245")), ASK),
    "plainly another customer": (*prices(NOTICES.replace("Acme Stores", "Other Mart")), FULL),
    "a like name with terms of its own": (*prices(NOTICES.replace("Acme Stores", "Acme North"), customer_terms=f"{TERMS}Acme North,1.00,9,9\n"), FULL),
    "a suffix that fits two customers": (*prices(NOTICES.replace("Acme Stores", "Acme Stores Co"), customer_terms=f"{TERMS}Acme Stores LLC,1.00,9,9\n"), ASK),
    "a doubtful row that cannot matter": (*prices(f"{NOTICES}Acme Strs,PN-0,44121,30.00,2020-01-01,no\n"), VALID),
    "a status that is not plainly sound": (*second("Status", "Under review", "Under review"), ASK),
    "a status that is": (*second("Status", "Issued", "Issued"), VALID),
    "a column that says it was not signed": (*second("Signed by customer", "Yes", "No"), ASK),
    "a note that says it was never issued": (*second("Notes", "", "Was never issued"), ASK),
    "a currency beside a header": (*prices((OLD + NEW).replace("price", "Price (USD)")), VALID),
    "a subtotal under a name": (*prices(f"{OLD}{NEW}Barley Total,,36.00,,\n"), VALID),
    "a notice in the log": (*prices(OLD, correspondence="id,kind,date,text\nX-2,price notice,2026-01-01,Item 44121 is 16.00.\n"), ASK),
    "a return among the deliveries": ("shortage", {"deliveries": with_column(DELIVERIES, "Doc Type", "Return", "Delivery")}, ASK),
    "a padded item": (*prices(OLD + NEW.replace("44121", "044121")), VALID),
    "an item with a prefix": (*prices(OLD + NEW.replace("44121", "SKU-44121")), ASK),
    "an item by its name": (*prices(OLD + NEW.replace("44121", "Barley")), ASK),
    "an item that differs in a digit": (*prices(OLD + NEW.replace("44121", "44122")), FULL),
    "a padded case": (*second("case", "D-1", "D-01"), VALID),
    "a case that no deduction has": (*second("case", "D-1", "D-7"), ASK),
    "a dash in an id": ("promotion", {"amendments": RECORDS["amendments"].replace("PC-1", "PC–1")}, VALID),
    "a space in an id": ("shortage", {"deliveries": DELIVERIES.replace("INV-1001", "inv 1001")}, VALID),
    "a letter for a digit": ("shortage", {"deliveries": DELIVERIES.replace("INV-1001", "INV-1OO1")}, ASK),
    "a reference without its dash": ("promotion", {"correspondence": RECORDS["correspondence"].replace("ACM-C7", "ACMC7")}, VALID),
    "a second file with unknown headers": (*prices(OLD, more=f"Notice,SKU,Cost,From,Gone\n{NEW}"), ASK),
    "a list saved as text": (*prices(OLD, **{"list.txt": NEW.replace(",", "|")}), ASK),
    "an unknown file that shares nothing": (*prices(OLD + NEW, plants="Plant,Opened\n1100,2020-01-01\n"), VALID),
    "a list of items": (*prices(OLD + NEW, items="SKU,Name,Pack\n44121,Barley,12\n"), VALID),
    "a row above the header": (*prices(NEW + OLD), ASK),
    "a title": (*prices(f"Price list, printed 2026-05-01\n{OLD}{NEW}"), VALID),
    "a title that undoes": (*prices(OLD, proposed=f"Proposed prices\n{OLD.splitlines()[0]}\n{NEW}"), ASK),
    "another customer's heading": (*prices(f"{OLD}Larkfield Markets\n{NEW}"), ASK),
    "our customer's heading": (*prices(f"{OLD}Acme Stores\n{NEW}"), VALID),
    "a remark on a record": (*prices(f"{OLD}{NEW}PN-2 never took effect\n"), ASK),
    "a continuation row": ("shortage", {"deliveries": f"{NOTED},,,,,10 cases of item 44121 short.\n"}, VALID),
    "a figure on a row of its own": (*prices(f"{OLD}{NEW},,19.00,,\n"), ASK),
    "a row in the wrong table": (*prices(OLD, promotions=RECORDS["promotions"] + NEW), ASK),
    "harmless columns": (*second("Entered By", "batch", "R. Okafor"), VALID),
    "an ordinary status": (*second("Status", "Superseded", "Active"), VALID),
    "one currency": (*second("Currency", "EUR", "EUR"), VALID),
    "cases as the unit": (*second("UOM", "CS", "Case"), VALID),
    "an end that is to come": (*second("Valid To", "2025-12-31", "9999-12-31"), VALID),
    "two currencies": (*second("Curr", "USD", "CAD"), ASK),
    "a currency under any header": (*second("Notes", "USD", "INR"), ASK),
    "another unit": (*second("Price Unit", "CS", "EA"), ASK),
    "a cancelled row": (*second("Comment", "", "cancelled by sales"), ASK),
    "a status that is not known": (*second("Status", "A", "X"), ASK),
    "an end that has passed": (*second("Valid To", "", "2026-01-31"), ASK),
    "another customer in an unknown column": (*second("Applies", "", "Larkfield Markets"), ASK),
    "a region": (*second("Region", "East", "West"), ASK),
    "a misspelt customer column": (*second("custmer", "", "Other Mart"), ASK),
    "a count for the claimed item": ("shortage", {"deliveries": with_column(DELIVERIES, "SKU", "44121", "70555")}, VALID),
    "a count for another item": ("shortage", {"deliveries": with_column(DELIVERIES, "item", "55555", "70555")}, ASK),
    "a row for each item": ("shortage", {"deliveries": with_column(DELIVERIES.replace("BOL-2,INV-1002", "BOL-1,INV-1001"), "item", "44121", "55555")}, VALID),
    "another customer's delivery": ("shortage", {"deliveries": with_column(DELIVERIES, "customer", "Other Mart", "Other Mart")}, ASK),
    "a late report": ("damage", {}, FULL),
    "a report in the log": ("damage", {"correspondence": f"{RECORDS['correspondence']}CR-2,Acme Stores,email,none,2026-03-20\n"}, ASK),
    "a call in the log": ("damage", {"correspondence": f"{RECORDS['correspondence']}CR-2,Acme Stores,call,none,2026-03-20\n"}, FULL),
    "a negative count": ("shortage", {"deliveries": DELIVERIES.replace(",10\n", ",-10\n")}, ASK),
    "a negative window": ("price", {"customer_terms": TERMS.replace("120", "-120")}, ASK),
    "a negative price": (*prices(OLD + NEW.replace("16.00", "(16.00)")), ASK),
    "a percent": ("promotion", {"amendments": RECORDS["amendments"].replace("3.00", "12.5%")}, ASK),
    "a percent in the header": ("promotion", {"amendments": RECORDS["amendments"].replace("rate", "rate %")}, ASK),
    "three decimals": ("promotion", {"amendments": RECORDS["amendments"].replace("3.00", '"0,125"')}, ASK),
    "eaches for cases": ("shortage", {"deliveries": DELIVERIES.replace(",10\n", ",10 each\n")}, ASK),
    "one price in euros": (*prices(OLD + NEW.replace("16.00", "16.00 €")), ASK),
    "one price with a dollar sign": (*prices(OLD + NEW.replace("16.00", "$16.00")), VALID),
}  # fmt: skip


@pytest.mark.parametrize(("claim", "changed", "decision"), ROWS.values(), ids=ROWS)
def test_a_row_is_read_rightly_or_asked_about(tmp_path, claim, changed, decision):
    got = decided(tmp_path, claim, **changed)
    assert (got.decision, bool(got.questions)) == (decision, decision is ASK)


def test_a_type_outside_the_terms_gets_one_question(tmp_path):
    claim = "case,customer,deduction_type,invoice,amount_deducted\nD-1,Acme,FREIGHT,INV-1,40.00\n"
    [got] = CHECKER.decide_all(saved(tmp_path, {"deductions": claim}))
    assert [question.id for question in got.questions] == ["deduction.type"]


def test_a_respelling_is_said_once(tmp_path):
    got = decided(tmp_path, "price", price_notices=(OLD + NEW).replace("44121", "044121"))
    assert got.flags == (("RESPELLED", "`044121` was read as `44121`."),)


@pytest.mark.parametrize(("answer", "decision"), [("44121", VALID), ("other", FULL)])
def test_a_person_says_whether_a_doubtful_row_counts(tmp_path, answer, decision):
    [question] = decided(tmp_path, "price", price_notices=NOTICES.replace("Acme Stores", "Acme Strs")).questions
    assert "Acme Strs" in question.ask and question.source.line == 3
    CHECKER.answer(tmp_path / "tables", question.id, answer, by="desk-1")
    assert CHECKER.decide(tmp_path / "tables").decision == decision


@pytest.mark.parametrize(
    ("old", "fact"),
    [("PC-1", "CB-1.promotion"), ("INV-1001", "deduction.invoice"), ("Acme Stores", "deduction.customer")],
)
def test_a_key_that_is_missing_is_asked_and_its_answer_finds_the_rows(tmp_path, old, fact):
    assert (
        decided(tmp_path, "promotion", deductions=tables_for("promotion")["deductions"].replace(old, "")).decision
        is ASK
    )
    assert CHECKER.what_if(tmp_path / "tables", fact, old).decision == VALID
    CHECKER.answer(tmp_path / "tables", fact, old, by="desk-1")
    assert CHECKER.decide(tmp_path / "tables").decision == VALID


def test_a_mapping_sets_a_sheet_aside_and_names_a_customer(tmp_path, write):
    checker = Checker(mapping=write('set_aside = ["sales*"]\n[customers]\n"100245" = "Acme Stores"', "m.toml"))
    sales = "Who,What,When,Net\nAcme Stores,44121,2026-01-05,90.00\n"
    got = decided(tmp_path, "price", checker, price_notices=NOTICES.replace("Acme Stores", "100245"), sales_2026=sales)
    assert got.decision == VALID and ("sales_2026.csv", "the mapping sets it aside") in got.set_aside


def test_what_was_set_aside_is_said_in_the_terminal_and_the_json(cli, tmp_path):
    notices = f"Price list\n{with_column(OLD + NEW, 'Plant', '1100', '1100')}Total,,36.00,,,\n"
    folder = saved(tmp_path, tables_for("price", price_notices=notices, **{"scan.pdf": ""}))
    done, row = cli("decide", folder), json.loads(cli("decide", folder, "--json").stdout)
    named = ["price_notices, row 1", "price_notices, row 5", "column `Plant`", "1 of 2 rows of deliveries", "scan.pdf"]
    assert done.exit_code == 0 and all(name in done.stdout and name in str(row["set_aside"]) for name in named)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("deductions_april", "Claim No,Retailer,Reason,Inv,Amount,Date\nD-2,Acme Stores,PRICING,INV-1009,400.00,2026-04-20\n"),
        ("credit_memos", "id,customer,customer_reference,invoice,amount,type,date\nCM-1,Acme Stores,ACM-D9,INV-1009,3.00,PRICING,2026-03-20\n"),
    ],
)  # fmt: skip
def test_a_sheet_that_may_hold_deductions_gets_a_result_of_its_own(cli, tmp_path, name, text):
    done = cli("decide", saved(tmp_path, tables_for("price", **{name: text})), "--json")
    first, other = map(json.loads, done.stdout.splitlines())
    assert (done.exit_code, first["decision"], other["status"]) == (2, VALID, "unreadable") and name in other["error"]
    assert cli("explain", tmp_path, "--case", "D-1").exit_code == 0


def test_case_files_and_tables_in_one_folder_are_all_decided(tmp_path):
    shutil.copy(CASES / "DDC-0001.txt", saved(tmp_path, tables_for("price")))
    assert [decision.case for decision in CHECKER.decide_all(tmp_path)] == ["DDC-0001", "D-1"]


def test_registers_beside_case_files_are_named_and_change_nothing():
    decisions = list(CHECKER.decide_all(ROOT / "corpus" / "samples"))
    assert len(decisions) == len(SAMPLES) and "letters.csv" in str(decisions[0].set_aside)


def test_a_table_in_a_subfolder_opens_what_it_could_touch(tmp_path):
    saved(tmp_path / "tables" / "2026", {"prices": OLD.splitlines(True)[0] + NEW})
    assert decided(tmp_path, "price", price_notices=OLD).decision is ASK


@pytest.mark.parametrize("mark", ["\t", ","])
def test_a_stray_quote_swallows_no_row(tmp_path, mark):
    rows = with_column(f"{OLD}{NEW}PN-3,70555,9.00,2026-01-01,no\n", "Note", "OPEN", "x", "SHUT")
    text = rows.replace(",", mark).replace("OPEN", '"big').replace("SHUT", '12"')
    assert "price_notices.csv:2: a quotation mark" in decided(tmp_path, "price", price_notices=text).error


def remittance(*rows):
    claim = "44121,10,Cases were short."
    head = "Invoice Number,Date Paid,Amount Paid($),DEDUCTION CODE,customer_reference,item,cases,backup_text\n"
    return head + "".join(f"INV-1001,{row},{claim}\n" for row in ("04/20/2026,1800.00,,", "04/20/2026,-200.00,[0022],WM-1", *rows))  # fmt: skip


@pytest.mark.parametrize(
    ("rows", "repaid", "outstanding", "asks_for"),
    [
        ([], "0.00", "200.00", "Please repay 200.00"),
        (["05/18/2026,200.00,[0022],WM-1"], "200.00", "0.00", None),
        (["05/18/2026,50.00,[0022],WM-1", "05/25/2026,30.00,[0022],"], "80.00", "120.00", "Please repay 120.00"),
        (["05/18/2026,50.00,[0022],WM-1"] * 2, None, None, None),
        (["05/18/2026,CAD 50.00,[0022],WM-1"], None, None, None),
        (["05/18/2026,200.00,,"], None, None, None),
        (["05/18/2026,200.00,[0022],WM-2", "04/20/2026,-200.00,[0022],WM-2"], "0.00", "200.00", "Please repay 200.00"),
    ],
)
def test_a_repayment_changes_only_what_the_letter_asks_for(tmp_path, rows, repaid, outstanding, asks_for):
    checker, terms = Checker(mapping="walmart"), TERMS.replace("Acme Stores", "Walmart")
    changed = dict(deductions=remittance(*rows), customer_terms=terms, deliveries=DELIVERIES.replace(",10\n", ",0\n"))
    got = decided(tmp_path, "shortage", checker, **changed)
    row = got.to_json()
    assert (got.decision, got.amount, row["repaid"], row["outstanding"]) == (FULL, 20_000, repaid, outstanding)
    assert asks_for in got.letter_body if asks_for else got.letter_body is None
    assert got.exit_status == 3 * (repaid is None)
    case = checker.read(tmp_path / "tables", got.case)
    whole = "We cannot accept deduction WM-1 under TT-4.1. See BOL-1. Please repay 200.00."
    assert (checker.verify(case, whole).verdict == "PASS") == (repaid == "0.00")
    assert not asks_for or checker.verify(case, got.letter_body).verdict == "PASS"


def test_sap_takes_the_residual_and_not_the_payment(tmp_path):
    head = (
        "Document Number;Customer;Reference;Invoice Reference;Posting Date;Amount;Reason Code;Material;Quantity;Text\n"
    )
    rows = "".join(f"{n};Acme Stores;R-{n};INV-1001;20.04.2026;{amount};Z02;44121;10;Short.\n" for n, amount in [(1, "1.800,00-"), (2, "200,00")])  # fmt: skip
    [got] = Checker(mapping="sap").decide_all(saved(tmp_path, tables_for("shortage", deductions=head + rows)))
    assert (got.case, got.decision, got.repaid) == ("2", VALID, 0)


NOTICE = "PN-200 lists item 44121 at {} per case for orders dated on or after 1 January 2026."
LATE = "24 cases of item 44121 had concealed damage. This is our written notice."


@pytest.mark.parametrize(
    ("base", "changes", "decision"),
    [
        ("notice", {"notices": NOTICE.format("20.00").replace("44121", "044121")}, FULL),
        ("notice", {"notices": NOTICE.format("-20.00")}, ASK),
        ("notice", {"notices": NOTICE.format("20.00").replace(" lists", " (draft, not issued) lists")}, ASK),
        ("notice", {"notices": NOTICE.format("20.00%")}, ASK),
        ("notice", {"notices": NOTICE.format("INR 20.00"), "amount": "$1,200.00"}, ASK),
        ("notice", {"notices": NOTICE.format("CAD 20.00"), "amount": "USD 1,200.00"}, ASK),
        ("notice", {"notices": NOTICE.format("CAD 20.00"), "amount": "$1,200.00"}, FULL),
        ("notice", {"promotions": NOTICE.format("20.00")}, ASK),
        ("notice", {"log": NOTICE.format("20.00").replace("PN-", "LIST-")}, ASK),
        ("claim", {"backup": "Short 24 cases of 44121, plus 20 of the apricot jam.", "amount": "780.00"}, ASK),
        ("damage", {"backup": LATE}, FULL),
        ("damage", {"backup": LATE, "log": "CR-1   2026-03-26   email   Photos attached."}, ASK),
        ("damage", {"backup": LATE, "log": "CR-1   2026-03-27   email   Photos attached."}, FULL),
    ],
)
def test_a_case_file_is_read_rightly_or_asked_about(base, changes, decision):
    assert decide(case_text(base, **changes)).decision == decision


def test_a_header_line_with_an_unknown_label_is_named_or_asked_about():
    def with_line(line):
        return decide(case_text("claim").replace("  Deduction taken", f"  {line}\n  Deduction taken"))

    assert "Store number" in with_line("Store number   7035").set_aside[0].why
    assert with_line("Credit issued   480.00").decision is ASK
    assert with_line("Amount repaid   480.00").outstanding == 0


def test_no_reader_gives_a_value_that_the_theorems_leave_out(cli, write):
    copy = write(CHECKER.policy.source.replace("deduction.amount <= 0", "deduction.amount = 0"), "copy.ctt")
    assert cli("policy", "diff", "CTT-2025", copy, "--bound", 2).exit_code == 0
    assert decide(case_text("claim", amount="-480.00", taken="2026-08-01"), Checker(copy)).decision is ASK


RESPELLINGS = [
    str.lower,
    str.upper,
    lambda text: re.sub(r"(?=\d)", "00", text, count=1),
    lambda text: text.replace("-", "–").replace("_", " "),
    lambda text: re.sub(r"[-_ ]", "", text),
    lambda text: re.sub(r"[-_ ]", ".", text),
    lambda text: re.sub(r"-", " ", text),
    lambda text: re.sub(r"^[A-Z]+-", "", text),
    lambda text: f"#{text}",
    lambda text: f"{text} Ltd." if " " in text else f"{text}x",
    lambda text: re.sub(r"([A-Za-z])([A-Za-z])(?=[^A-Za-z]*$|[A-Za-z][^A-Za-z]*$)", r"\2\1", text, count=1),
    lambda text: re.sub(r"(?<=[a-z]{2})[aeiou]", "", text, count=1),
]
KEYS = ("case", "customer", "invoice", "item", "items", "promotion", "reference", "purchase_order")
PLACES = [
    (name, number, column)
    for name, text in tables_for("price").items()
    for rows in [rows_in(text)]
    for number, column in product(range(len(rows)), range(len(rows[0])))
    if not number or rows[0][column] in KEYS or (name, rows[0][column]) == ("promotions", "id")
]


def check_same_or_asked(folder, claim, tables):
    before = outcome(next(CHECKER.decide_all(saved(folder / "before", tables_for(claim)))))[:5]
    after = list(CHECKER.decide_all(saved(folder / "after", tables)))
    assert {outcome(got)[:5] for got in after if got.decision and got.case.upper().endswith(("1", "1X", "R2"))} <= {
        before
    }
    assert all(got.decision or got.questions or re.search(r"row \d|:\d|table", got.error) for got in after)


@settings(max_examples=400)
@given(st.sampled_from([*CLAIMS]), st.sampled_from(PLACES), st.sampled_from(RESPELLINGS))
def test_respelling_one_key_or_header_never_gives_another_outcome(tmp_path_factory, claim, place, respell):
    tables, (name, number, column) = tables_for(claim), place
    rows = rows_in(tables[name])
    rows[number][column] = respell(rows[number][column]) if rows[number][column] else ""
    check_same_or_asked(tmp_path_factory.mktemp("respelled"), claim, tables | {name: text_of(rows)})


@settings(max_examples=300)
@given(st.sampled_from([*CLAIMS]), st.data())
def test_moving_one_row_never_gives_another_outcome(tmp_path_factory, claim, data):
    tables = {name: text.splitlines(True) for name, text in tables_for(claim).items()} | {"other": []}
    source = tables[data.draw(st.sampled_from([*tables][:-1]))]
    row = source.pop(data.draw(st.integers(0, len(source) - 1)))
    target = tables[data.draw(st.sampled_from([*tables]))]
    target.insert(data.draw(st.integers(0, len(target))), row)
    check_same_or_asked(tmp_path_factory.mktemp("moved"), claim, {name: "".join(rows) for name, rows in tables.items()})


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES), st.data())
def test_moving_one_record_of_a_case_file_never_gives_another_outcome(path, data):
    text, rest = path.read_text(encoding="utf-8").split("DESK SYSTEM MATCH")
    blocks = re.split(r"\n(?! {4})", text)
    records = [at for at, block in enumerate(blocks) if re.match(r"  [A-Z]+-\d+\b(?!\.\d)", block)]
    record = blocks.pop(data.draw(st.sampled_from(records)))
    blocks.insert(data.draw(st.integers(3, len(blocks) - 1)), record)
    before, after = CHECKER.decide(path), decide("\n".join(blocks) + "DESK SYSTEM MATCH" + rest)
    assert outcome(after) == outcome(before) or after.questions
