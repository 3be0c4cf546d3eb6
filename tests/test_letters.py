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


def altered(number, change):
    """The verdict on a sample's own draft, with a sentence added or with `old => new` made."""
    path = CASES / f"DDC-{number:04}.txt"
    body = CHECKER.decide(path).letter_body
    old, replaces, new = change.partition(" => ")
    assert not replaces or old in body
    return CHECKER.verify(path, body.replace(old, new) if replaces else f"{body} {change}").verdict


@pytest.mark.parametrize(
    ("number", "sentence", "expected"),
    [
        (1, "Under TT-2.1, the price in force on the order date counts.", "PASS"),
        (1, "The list price that counts is the one in force on the date of the purchase order.", "PASS"),
        (1, "Under TT-2.1, the price in force on the invoice date counts.", "FAIL"),
        (1, "Under TT-2.1, the earlier notice governs.", "UNDECIDED"),
        (1, "Under TT-2.1, any price applies.", "UNDECIDED"),
        (2, "Under TT-3.1, cases outside the window do not earn the allowance.", "PASS"),
        (2, "Under TT-3.1, cases outside the window earn the allowance.", "FAIL"),
        (2, "Under TT-3.1, only cases delivered within the window earn the allowance.", "UNDECIDED"),
        (2, "TT-3.1 applies to cases shipped outside the window.", "UNDECIDED"),
        (2, "Under TT-3.1, the goods shipped within the window.", "FAIL"),
        (6, "Under TT-3.2, nothing above the governing rate is earned.", "PASS"),
        (6, "Under TT-3.2, each case earns the rate claimed.", "FAIL"),
        (22, "Under TT-3.3, an allowance cannot be claimed twice.", "PASS"),
        (22, "Under TT-3.3, an allowance credited on the invoice is not settled.", "FAIL"),
        (22, "Under TT-3.3, an allowance not credited on the invoice cannot be deducted.", "UNDECIDED"),
        (8, "Under TT-4.1, cases not noted short are accepted as delivered.", "PASS"),
        (8, "Under TT-4.1, cases noted short are accepted as delivered.", "FAIL"),
        (8, "Under TT-4.1, a shortage counts only if we note it.", "UNDECIDED"),
        (14, "Under TT-4.2, a telephone call does not count.", "PASS"),
        (14, "Under TT-4.2, a telephone call counts.", "FAIL"),
        (20, "Under TT-5.1, a deduction must be taken within 90 days of the invoice date.", "PASS"),
        (20, "Under TT-5.1, a deduction must be taken within 90 days of delivery.", "FAIL"),
    ],
)
def test_a_restated_clause_passes_only_as_the_rule_file_puts_it(number, sentence, expected):
    assert altered(number, sentence) == expected


@pytest.mark.parametrize(
    ("number", "change", "expected"),
    [
        (1, "can accept only part of => cannot accept", "UNDECIDED"),
        (1, "Deduction HGR-D96452 is declined, as you paid below list.", "UNDECIDED"),
        (1, "We cannot accept the deduction in full.", "PASS"),
        (1, "We decline the rest of the deduction.", "PASS"),
        (1, "We cannot accept any of the deduction.", "FAIL"),
        (1, "Please repay the whole deduction.", "FAIL"),
        (1, "TT-2.1 allows this.", "UNDECIDED"),
        (6, "We accept the excess.", "UNDECIDED"),
        (8, "We accept the 13 cases noted short.", "PASS"),
        (8, "We deny the 13 cases noted short.", "UNDECIDED"),
        (8, "We accept the remaining 29 cases.", "UNDECIDED"),
        (2, "The allowance was earned.", "UNDECIDED"),
        (2, "We agree with your deduction.", "FAIL"),
    ],
)
def test_a_letter_grants_and_refuses_only_what_the_decision_does(number, change, expected):
    assert altered(number, change) == expected


@pytest.mark.parametrize(
    ("number", "change"),
    [
        (14, "first reported => last reported"),
        (14, "first reported in writing => first found"),
        (14, "the damage was first => the shortage was first"),
        (14, "the damage was first reported => we first reported the damage"),
        (14, "19 days later => 19 days late"),
        (14, "19 days later => over 19 days later"),
        (14, "19 days later => 19 days after the invoice"),
        (14, "19 days later => 19 days before delivery"),
        (14, "TT-4.2 allows 15 working days."),
        (14, "TT-4.2 does not allow 15 days."),
        (20, "was taken on => was denied on"),
        (20, "is dated => was due"),
        (20, "You missed the window by 90 days."),
        (2, "were shipped on => were ordered on"),
        (2, "shipment window => delivery window"),
        (2, "PA-4474 has expired."),
        (2, "BOL-506392 is for another invoice."),
        (1, "set the list price at => raised the list price by"),
        (1, "The list price was not 12.59."),
        (1, "Please repay at least 282.00."),
        (6, "You claimed => You repaid"),
        (8, "your receiver => our receiver"),
        (8, "13 short => 13 delivered"),
        (8, "noted 13 => wrongly noted 13"),
        (8, "Your receiver noted all the cases short."),
        (18, "The 60 cases were short."),
        (22, "this promotion => another promotion"),
    ],
)
def test_a_word_that_nothing_accounts_for_spoils_true_figures(number, change):
    assert altered(number, change) != "PASS"


@pytest.mark.parametrize(
    ("number", "sentence"),
    [
        (18, "You say the cases were short."),
        (8, "No quarrel with the other 13."),
        (1, "We cannot pay the claim in full."),
        (1, "We agree that the invoice was too high, but only down to 12.59 per case."),
        (8, "You claimed 29 more cases than were noted."),
        (14, "Your report was 4 days late."),
        (22, "You were billed net of the 3.00 allowance."),
        (6, "We have no record of a higher rate."),
        (14, "We did not receive written notice until 4 July 2026."),
    ],
)
def test_a_true_sentence_that_looks_false_is_not_failed(number, sentence):
    assert altered(number, sentence) != "FAIL"


@pytest.mark.parametrize(
    ("number", "true", "false"),
    [
        (8, "The other 29 were not noted at signing.", "The other 13 were not noted at signing."),
        (6, "We cannot accept the part above.", "We cannot accept the part below."),
        (1, "On 9 October 2025 the list price was 12.59.", "On 9 October 2025 you paid 12.12 per case."),
    ],
)
def test_a_name_or_a_negation_goes_to_the_word_that_it_belongs_to(number, true, false):
    assert altered(number, true) == "PASS" != altered(number, false)


@pytest.mark.parametrize(
    ("number", "true", "false"),
    [
        (1, "The rest is denied.", "The rest is also denied."),
        (1, "Please repay a total of 282.00.", "Please repay a further 282.00."),
        (1, "You owe 282.00 in total.", "You paid 12.12 in total."),
        (1, "You paid 0.47 per case short of list.", "You paid 12.12 per case above list."),
        (1, "Your order is dated 9 October 2025.", "Your payment is dated 9 October 2025."),
        (1, "PN-595 sets the price.", "INV-3559023 sets the price."),
        (1, "On 9 October 2025, list was 12.59.", "On 9 October 2025, list was 12.12."),
        (1, "It was not the 12.12 paid but the 12.59 listed.", "List was not the 12.59 listed but the 12.12 paid."),
        (1, "Your price, 12.12, is lower than list.", "Your price, 12.12, is higher than list."),
        (2, "PA-4474 governs the window.", "PC-2237 governs the window."),
        (2, "The window was amended by PA-4474.", "The window was amended by PC-2237."),
        (2, "The window does not include the ship date.", "The window does not include 1 March 2026."),
        (6, "TT-3.2 does not cover the 5.15 per case you took.", "TT-3.2 does not cover the 4.40 per case."),
        (6, "TT-3.2 limits the claim to 4.40 per case.", "TT-3.2 limits the claim to 5.15 per case."),
        (8, "The 29 cases are considered delivered.", "The 13 cases are considered delivered."),
        (14, "You had 15 days to report.", "You had 19 days to report."),
        (14, "It had closed before your written report.", "It had closed before delivery."),
        (14, "The deadline for reporting was 30 June 2026.", "The deadline was 4 July 2026."),
        (14, "Replies may be sent by mail or through the portal.", "A telephone call is sufficient."),
        (14, "No special form is needed to reply.", "No reply was sent."),
        (20, "Deduction OMW-D94025 on INV-3655911 was late.", "INV-3655911 was late."),
    ],
)
def test_a_true_figure_or_condition_passes_only_in_its_own_role(number, true, false):
    assert altered(number, true) == "PASS" != altered(number, false)


def test_no_allowance_is_due_only_under_a_full_denial():
    assert altered(2, "The allowance is not due.") == "PASS" != altered(6, "The allowance is not due.")


def test_a_heading_is_no_part_of_a_restated_clause():
    rule = "Your reference TRO-D79819: only cases shipped between 1 March 2026 and 1 April 2026"
    assert altered(2, f"{rule} qualify.") == "PASS" != altered(2, f"{rule} do not qualify.")
