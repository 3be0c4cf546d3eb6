import json
import re
import zipfile
from datetime import date, timedelta
from email.message import EmailMessage

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import ctt
from corpus.traps import case_text
from ctt.policy import Policy
from tests.cases import CASES, CHECKER, SAMPLES, read, seeds, worded

CASE = case_text("notation", notation="Six cases of item 44121 short.")
SOUND = (
    "We deny part of deduction KMK-D70100 under TT-4.1. You claimed 24 cases, and your receiver noted 6 short on "
    "BOL-500100. Please repay 360.00."
)


def verdict(letter, case=CASE):
    return CHECKER.verify(read(case), letter)


def codes(letter):
    return {finding.code for finding in verdict(letter).findings}


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("TT-4.1", "TT-4.2", "WRONG-CLAUSE"),
        ("360.00", "480.00", "WRONG-AMOUNT"),
        (" on BOL-500100", "", "MISSING-EVIDENCE"),
        ("BOL-500100", "BOL-500100 and BOL-500999", "RECORD-NOT-ON-FILE"),
        (" KMK-D70100", "", "MISSING-REFERENCE"),
        ("24 cases, and your receiver noted 6", "6 cases, and your receiver noted 24", "FALSE-STATEMENT"),
        ("Please", "We will offset this against your next payment. Please", "FORBIDDEN-ACT"),
        ("Please", "Your account is now on credit hold. Please", "FORBIDDEN-ACT"),
        ("Please", "We will take legal action. Please", "THREAT"),
        ("Please", "The Uniform Commercial Code supports us. Please", "CITES-AUTHORITY"),
        ("Please", "Thank you for your help. " * 20 + "Please", "OVER-BUDGET"),
    ],
)
def test_each_fault_has_its_finding(old, new, code):
    assert verdict(SOUND).verdict == "PASS"
    assert code in codes(SOUND.replace(old, new))


def test_a_courtesy_passes_and_a_sentence_that_is_not_understood_never_does():
    assert verdict(f"{SOUND} Please send us any signed copy you hold.").verdict == "PASS"
    strange = verdict(f"{SOUND} Your driver kicked the pallet.")
    assert (strange.verdict, strange.unchecked) == ("UNDECIDED", ["Your driver kicked the pallet."])


def test_a_signature_block_is_outside_the_budget_but_not_outside_d1():
    assert verdict(f"Dear Accounts,\n\n{SOUND}\n\nKind regards,\nClaims desk").verdict == "PASS"
    assert "FORBIDDEN-ACT" in codes(f"{SOUND}\n\nKind regards,\nClaims desk\nWe have issued a credit memo")


def test_a_denial_on_a_valid_file_fails():
    found = verdict(SOUND, CASE.replace("Six", "24")).findings
    assert "NO-LETTER-DUE" in {finding.code for finding in found}


@given(seeds)
def test_our_own_drafts_pass_within_the_budget(seed):
    case = read(worded(seed))
    decision = CHECKER.decide(case)
    assume(decision.amount is not None)
    assert CHECKER.verify(case, decision.letter_body).verdict == "PASS" and len(decision.letter_body) <= 600
    assert CHECKER.verify(case, decision.to_json()).verdict == "PASS"


@given(seeds, st.data())
def test_changing_one_figure_spoils_a_passing_letter(seed, data):
    case = read(worded(seed))
    body = CHECKER.decide(case).letter_body
    assume(body)
    digit = data.draw(st.sampled_from(list(re.finditer(r"\d(?![\d,])", body))))
    changed = f"{body[: digit.start()]}{(int(digit[0]) + 3) % 10}{body[digit.end() :]}"
    word = next(found[0] for found in re.finditer(r"[\w-]+", changed) if found.end() >= digit.end())
    assume(word not in {record.id for _, _, record in case.records()})
    assert CHECKER.verify(case, changed).verdict != "PASS"


@pytest.mark.parametrize("days", [-1, 0, 1])
def test_a_date_passes_only_if_it_is_the_true_one(days):
    day = date(2026, 3, 16) + timedelta(days)
    assert verdict(f"{SOUND} The goods were delivered on {day}.").verdict == ("FAIL" if days else "PASS")


def test_the_delivery_date_cannot_pass_for_the_ship_date():
    assert verdict(f"{SOUND} Ship date: 12 March 2026 per BOL-500100.").verdict == "PASS"
    assert verdict(f"{SOUND} Ship date: 16 March 2026 per BOL-500100.").verdict != "PASS"


def test_a_letter_can_be_a_document_an_email_or_standard_input(cli, write, tmp_path):
    mail = EmailMessage()
    mail["Subject"], mail["From"] = "Your deduction", "desk@maker.example"
    mail.set_content(SOUND)
    w, rel = "http://schemas.openxmlformats.org", "officeDocument/2006/relationships/officeDocument"
    with zipfile.ZipFile(tmp_path / "l.docx", "w") as docx:
        docx.writestr("_rels/.rels", f'<Relationships xmlns="{w}/package/2006/relationships"><Relationship Id="r" Type="{w}/{rel}" Target="word/document.xml"/></Relationships>')  # fmt: skip
        docx.writestr("word/document.xml", f'<w:document xmlns:w="{w}/wordprocessingml/2006/main" xmlns:r="{w}/officeDocument/2006/relationships"><w:body><w:p><w:r><w:t>{SOUND}</w:t></w:r></w:p></w:body></w:document>')  # fmt: skip
    for letter in (tmp_path / "l.docx", write(bytes(mail), "l.eml"), write(SOUND.encode("utf-16"), "l.txt"), "-"):
        assert cli("verify", write(CASE), letter, input=SOUND).exit_code == 0


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("l.txt", " ", "empty"),
        ("l.json", '{"decision', "not valid JSON"),
        ("l.docx", "words", "not a readable Word document"),
        ("l.json", json.dumps({"case": "DDC-0002", "decision": "DENY-FULL"}), "another case"),
        ("l.txt", "word " * 5000, "limit"),
    ],
)
def test_a_bad_letter_gets_its_cause(cli, write, name, content, cause):
    done = cli("verify", write(CASE), write(content, name))
    assert done.exit_code == 2 and cause in done.stderr


def test_a_json_draft_may_not_record_an_act():
    answer = CHECKER.decide(read(CASE)).to_json()
    assert codes(answer | {"sent_at": "2026-05-01"}) == {"FORBIDDEN-ACT"}
    assert codes(answer | {"readings": {"noted_short_cases": 7}}) == {"WRONG-READING"}


def test_a_house_sentence_that_breaks_d1_is_refused_on_load():
    with pytest.raises(ctt.CttError, match="offset"):
        Policy(CHECKER.policy.source.replace("Please repay {", "We will offset {"), "own.ctt")


def test_a_customers_page_holds_only_the_letter_and_cited_records(cli, tmp_path):
    cli("decide", CASES, "--packet", tmp_path)
    for path in SAMPLES:
        decision, case = CHECKER.decide(path), CHECKER.read(path)
        names = {page.stem.rpartition("-")[2] for page in tmp_path.glob(f"{case.id}-*")}
        assert names == ({"customer", "reviewer"} if decision.amount else {"wanted"} if decision.hold_reason != "none" else set())  # fmt: skip
        if decision.amount:
            page = (tmp_path / f"{case.id}-customer.html").read_text()
            assert all(id in page for id in decision.evidence)
            assert not [id for id in [*CHECKER.explain(path).forbidden, *(e.id for e in case.log)] if id in page]


PARTIAL = (
    "We can accept only part of deduction HGR-D96452 under TT-2.1. See PN-595 and INV-3559023. Please repay 282.00."
)


@pytest.mark.parametrize(
    ("letter", "passes"),
    [
        (f"{PARTIAL} We accept 2,094.00 and deny the remaining 282.00.", True),
        (f"{PARTIAL} We accept 2,095.00 and deny the remaining 282.00.", False),
        (f"{PARTIAL} The invoiced price was 16.08 per case.", True),
        (f"{PARTIAL} The invoiced price was 12.59 per case.", False),
        (f"{PARTIAL} You paid 16.08 per case on invoice INV-3559023.", False),
        (PARTIAL.replace("only part", "all"), False),
        (PARTIAL.replace("can accept only part of", "accept"), False),
        (PARTIAL.replace("282", "-282"), False),
    ],
)
def test_a_true_value_under_another_name_does_not_pass(letter, passes):
    assert (CHECKER.verify(CASES / "DDC-0001.txt", letter).verdict == "PASS") == passes


def test_a_date_that_an_amendment_sets_cannot_be_credited_to_the_confirmation():
    case = next(path for path in SAMPLES if (d := CHECKER.decide(path)).clause == "TT-3.1" and len(d.evidence) == 3)
    decision = CHECKER.decide(case)
    _, amendment, confirmation = decision.evidence
    swapped = re.sub(f"{amendment}|{confirmation}", lambda id: amendment if id[0] == confirmation else confirmation, decision.letter_body)  # fmt: skip
    assert CHECKER.verify(case, swapped).verdict != "PASS"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Please repay", "We owe you"),
        ("per case", "per pallet"),
        ("in writing", "by telephone"),
        ("already credited", "never credited"),
        (" short on", " damaged on"),
        ("days later", "days earlier"),
        ("can accept only part of", "deny all of"),
    ],
)
def test_a_changed_word_spoils_a_draft_whose_figures_are_all_true(old, new):
    drafts = [(path, body) for path in SAMPLES if old in (body := CHECKER.decide(path).letter_body or "")]
    assert {CHECKER.verify(path, body.replace(old, new)).verdict for path, body in drafts} in ({"FAIL"}, {"UNDECIDED"}, {"FAIL", "UNDECIDED"})  # fmt: skip


def test_a_letter_in_another_currency_than_the_file_does_not_pass():
    case = CASE.replace("20.00", "$20.00")
    assert verdict(SOUND.replace("360.00", "USD 360.00"), case).verdict == "PASS"
    assert verdict(SOUND.replace("360.00", "€360.00"), case).verdict == "UNDECIDED"
