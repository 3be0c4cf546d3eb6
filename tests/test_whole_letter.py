"""All that a letter's reader would see is checked, and a courtesy passes only if it is wholly understood."""

import io
import zipfile
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctt.letters.claimed import claimed_from
from tests.cases import CASES, CHECKER

CASE = CHECKER.read(CASES / "DDC-0001.txt")
BODY = CHECKER.decide(CASE).letter_body
LETTER = f"""Vellacourt Provisions
12 Mill Road, Springfield, IL 62704
Tel: (217) 555-0100 | claims@example.com

15 January 2026

Accounts Payable
Harrowgate Grocers Inc.
PO Box 44
York YO1 8SJ

Re: Deduction HGR-D96452

Dear Ms. Price,

{BODY}

Kind regards,
Ngozi Okafor
Senior Deductions Analyst
"""
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="urn:mc" xmlns:a="urn:a"'


def verdict(data, name="letter.txt"):
    return CHECKER.verify(CASE, claimed_from(data if isinstance(data, bytes) else data.encode(), name))


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def document(runs, **parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in ({"document": runs} | parts).items():
            archive.writestr(f"word/{name}.xml", f"<w:part {W}><w:p>{content}</w:p></w:part>")
    return data.getvalue()


def mail(text, subject="Deduction HGR-D96452", html=None, attached=None, to="Harrowgate Grocers"):
    message = EmailMessage()
    message["Subject"], message["To"] = subject, f"{to} <ap@example.com>"
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    if isinstance(attached, bytes):
        message.add_attachment(attached, "application", "pdf", filename="scan.pdf")
    elif attached:
        message.add_attachment(attached, filename="more.txt")
    return bytes(message)


def test_names_addresses_and_the_date_pass_and_are_outside_the_budget():
    got = verdict(LETTER)
    assert (got.verdict, got.length) == ("PASS", len(BODY)) and len(LETTER) > 600


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Analyst\n", "Analyst\n\nAlso repay $5,000 by Friday.\n", "FAIL"),
        ("Analyst\n", "Analyst\nP.S. We will offset it against your next payment.\n", "FAIL"),
        ("Analyst\n", "Analyst\nP.S. Thank you for your patience.\n", "PASS"),
        ("Analyst\n", "Analyst\nBalance Waived\n", "UNDECIDED"),
        ("Analyst\n", "Analyst\nPay Up\n", "UNDECIDED"),
        ("Analyst\n", "Analyst\n100 Court Street\n", "PASS"),
        ("Analyst\n", "Analyst\n12 Mill Road\nCorner Pantry\n", "UNDECIDED"),
        ("Analyst\n", "Analyst\nOn 3 January our manager wrote:\nWe will sue you.\n", "FAIL"),
        ("Analyst\n", "Analyst\n--- Forwarded message ---\nWe waive it.\n", "UNDECIDED"),
        ("Analyst\n", "Analyst\nc/o Kestrel\n", "UNDECIDED"),
        ("Dear Ms. Price,", "Dear Mr Law,", "PASS"),
        ("Analyst\n", "Analyst\ncc: Kestrel Markets\n", "UNDECIDED"),
        ("Analyst\n", "Analyst\nAccount 40671\n", "UNDECIDED"),
        ("15 January 2026", "Amount due: $2,820", "FAIL"),
        ("15 January 2026", "Pay by 15 January 2026", "UNDECIDED"),
        ("Re: Deduction HGR-D96452", "Re: Deduction HGR-D96452, PN-653", "FAIL"),
        ("Re: Deduction HGR-D96452", "Re: Our short shipment on INV-3559023", "UNDECIDED"),
        ("Dear Ms. Price,", "Dear Kestrel Markets,", "UNDECIDED"),
        ("Dear Ms. Price,", "Dear Kestrel,", "UNDECIDED"),
        ("Dear Ms. Price,", "Hi Pat,", "PASS"),
        ("Harrowgate Grocers Inc.", "Harrowgate Foods Inc.", "UNDECIDED"),
    ],
)
def test_a_line_outside_the_body_is_checked(old, new, expected):
    assert verdict(LETTER.replace(old, new)).verdict == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "We are glad to waive the balance.",
        "We are happy to drop the matter.",
        "Please keep the rest.",
        "We apologise for our error.",
        "Thank you for your repayment.",
        "We appreciate your help and agree with your position.",
        "We would be happy to review our relationship.",
        "We hope you stop cheating us.",
        "Please repay the full deduction.",
        "Please repay the deduction.",
        "Please repay everything.",
    ],
)
def test_sounding_polite_is_not_enough(sentence):
    assert verdict(f"{BODY} {sentence}").verdict != "PASS"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (document(run(BODY).replace("-", "</w:t><w:noBreakHyphen/><w:t>")), "PASS"),
        (document(run(BODY).replace("deduction", "deduc</w:t><w:softHyphen/><w:t>tion")), "PASS"),
        (document(f"<w:hyperlink>{run(BODY)}</w:hyperlink><w:r><w:instrText>PAGE 999.00</w:instrText></w:r>"), "PASS"),
        (document(f"<mc:Choice><w:txbxContent>{run(BODY)}</w:txbxContent></mc:Choice><mc:Fallback>{run(BODY)}</mc:Fallback>"), "PASS"),
        (document(run(BODY), footer1=run("Vellacourt Provisions | Page 1 of 1")), "PASS"),
        (document(run(BODY), footer1=run("Please repay 999.00.")), "FAIL"),
        (document(run(BODY), comments=run("They will never notice")), "UNDECIDED"),
        (document(run(BODY).replace("PN-595", f"</w:t></w:r>{run('PN-595', '<w:vanish/>')}<w:r><w:t>")), "FAIL"),
        (document(f"{run(BODY)}<w:del><w:r><w:delText>Repay 999.00.</w:delText></w:r></w:del>"), "UNDECIDED"),
        (document(f"{run(BODY)}<w:r><a:blip/></w:r>"), "UNDECIDED"),
    ],
    ids=range(10),
)  # fmt: skip
def test_a_document_is_read_as_its_reader_sees_it(data, expected):
    assert verdict(data, "letter.docx").verdict == expected


QUOTED = "\n\nOn 5 January 2026, a buyer wrote:\n> We will offset this against your next payment.\n"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (mail(LETTER, html=f"<p>{BODY}</p>"), "PASS"),
        (mail(BODY, html=f"<p>{BODY.replace('282.00', '999.00')}</p>"), "FAIL"),
        (mail(BODY, html=f"<p>{BODY.replace('PN-595', '<span style=display:none>PN-595</span>')}</p>"), "FAIL"),
        (mail(BODY, subject="Please repay 999.00"), "FAIL"),
        (mail(BODY, to="Kestrel Markets"), "UNDECIDED"),
        (mail(BODY, attached="We will offset this amount against your next payment."), "FAIL"),
        (mail(BODY, attached=b"%PDF"), "UNDECIDED"),
        (mail(BODY + QUOTED), "PASS"),
        (mail(BODY, html=f"<p>{BODY}</p><!--[if mso]><p>Please repay 999.00.</p><![endif]-->"), "FAIL"),
        (mail(BODY, html=f"<p title='We waive it.'>{BODY}</p>"), "UNDECIDED"),
        (mail(f"{BODY}{QUOTED}\nWe will take legal action."), "FAIL"),
    ],
    ids=range(11),
)
def test_every_part_of_an_email_is_checked(data, expected):
    assert verdict(data, "letter.eml").verdict == expected


def test_quoted_mail_is_named_as_set_aside():
    assert "earlier mail" in str(verdict(BODY + QUOTED).to_json()["set_aside"])


SENTENCES = [
    "Also repay {}.", "Amount due: {}", "{}", "Balance {}", "P.S. You owe {}.", "Thank you for the {}.", "Re: {}",
    "Dear {},", "Suite {}", "Please call us about the {}.", "Total {} Claims Desk", "Tel {}", "> Repay {}.",
]  # fmt: skip
AMOUNTS = ["$5,000", "5,000.00", "$999", "EUR 5000", "USD 1.50", "2,820.00", "5000 dollars", "£12"]


@settings(max_examples=300)
@given(st.sampled_from(SENTENCES), st.sampled_from(AMOUNTS), st.data())
def test_a_false_amount_anywhere_spoils_a_passing_letter(sentence, amount, data):
    added, lines = sentence.format(amount), (LETTER + QUOTED).split("\n")
    at = data.draw(st.integers(0, len(lines) - 1))
    lines[at] = data.draw(st.sampled_from([f"{added}\n{lines[at]}", f"{lines[at]} {added}", f"{added} {lines[at]}"]))
    letters = [
        ("\n".join(lines), "letter.txt"),
        (mail(BODY, subject=added), "letter.eml"),
        (mail(BODY, attached=added), "letter.eml"),
        (mail(BODY, html=f"<p>{BODY}</p><p>{added}</p>"), "letter.eml"),
        (document(run(BODY), header1=run(added)), "letter.docx"),
    ]
    assert verdict(LETTER + QUOTED).verdict == "PASS"
    assert verdict(*letters[0]).verdict != "PASS" != verdict(*data.draw(st.sampled_from(letters[1:]))).verdict
