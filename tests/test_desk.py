import csv
import html
import io
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import ctt
from ctt.desk import queue
from ctt.desk.app import MAX_UPLOAD, create_app
from ctt.desk.worklist import Worklist
from ctt.ledger.store import NAME
from grammar.text import MAX_BYTES
from tests.cases import CASES, KEYS, UNCOUNTED
from tests.sheets import saved, tables_for, with_column

CASE, QUESTION = "/case/DDC-0100", "BOL-500100.short"
DENIED = UNCOUNTED.replace("Short.", "Received in full.")


def client_of(*paths):
    return create_app(Worklist(ctt.Checker(), paths)).test_client()


@pytest.fixture
def desk(tmp_path):
    return client_of(tmp_path)


def form(desk):
    """What a tab that is opened now would send."""
    page = desk.get(CASE).text
    letter = re.search(r"<textarea[^>]*>(.*?)</textarea>", page, re.S)
    fields = dict(re.findall(r'name="(basis|after)" value="([^"]*)"', page))
    return fields | {"who": "desk-1"} | ({"letter": html.unescape(letter[1])} if letter else {})


def act(desk, action, **fields):
    return desk.post(CASE, data=form(desk) | {"action": action} | fields)


def test_the_queue_puts_questions_first_and_can_be_searched_and_paged():
    desk = client_of(CASES)
    numbers = lambda query: re.findall(r'href="/case/([^"]+)"', desk.get(f"/?{query}").text)  # noqa: E731
    assert {*numbers("")[:2]} == {key["case"] for key in KEYS if key["decision"] is None}
    assert sorted(numbers("") + numbers("page=2")) == [key["case"] for key in KEYS]
    assert {*numbers("q=tt-3.2")} == {key["case"] for key in KEYS if key.get("clause") == "TT-3.2"}
    assert len(numbers("state=Needs+an+answer")) == 2
    assert "No case matches" in desk.get("/?q=zebra").text


def test_changes_on_disk_are_picked_up(desk, write):
    assert "no cases yet" in desk.get("/").text
    path = write(UNCOUNTED)
    assert "Needs an answer" in desk.get("/").text
    write(DENIED)
    assert "DENY-FULL" in desk.get("/").text
    path.unlink()
    assert desk.get(CASE).status_code == 404


def test_twenty_clients_at_once_each_get_their_own_case():
    app = create_app(Worklist(ctt.Checker(), [CASES]))
    with ThreadPoolExecutor(20) as pool:
        pages = list(pool.map(lambda key: app.test_client().get(f"/case/{key['case']}").text, KEYS))
    shown = [re.search(r'id="decision"><span class="tag ([^"]+)', page)[1] for page in pages]
    assert shown == [key["decision"] or "UNDECIDED" for key in KEYS]


def test_what_if_stores_nothing(desk, write, tmp_path):
    write(UNCOUNTED)
    assert "DENY-PARTIAL under TT-4.1 for 360.00" in desk.get(f"/suppose/DDC-0100?question={QUESTION}&value=6").text
    assert "does not answer" in desk.get(f"/suppose/DDC-0100?question={QUESTION}&value=blue").text
    assert not (tmp_path / NAME).exists()


def test_a_second_tab_cannot_overwrite_the_first(desk, write):
    write(DENIED)
    stale = form(desk)
    assert act(desk, "save", letter="First tab.").status_code == 303
    late = desk.post(CASE, data=stale | {"action": "save", "letter": "Second tab."})
    assert late.status_code == 409 and "Second tab." in late.text
    assert form(desk)["letter"] == "First tab."


def test_a_page_opened_before_the_file_changed_cannot_approve(desk, write):
    write(DENIED)
    stale = form(desk)
    write(DENIED.replace("Apricot", "Plum"))
    assert desk.post(CASE, data=stale | {"action": "approve"}).status_code == 409


def test_approval_needs_a_sound_letter_with_each_unchecked_sentence_confirmed(desk, write):
    write(DENIED)
    letter = form(desk)["letter"]
    assert act(desk, "approve", letter=letter.replace("480.00", "840.00")).status_code == 422
    assert act(desk, "approve", who=" ").status_code == 422
    assert act(desk, "approve", letter=f"{letter} Owls hoot.").status_code == 422
    assert act(desk, "approve", letter=f"{letter} Owls hoot.", confirmed="Owls hoot.").status_code == 303


@pytest.mark.parametrize("change", ["letter", "file", "answer"])
def test_any_later_change_voids_an_approval(desk, write, checker, change):
    path = write(DENIED)
    act(desk, "approve")
    assert "DDC-0100" in desk.get("/register.csv").text
    if change == "letter":
        act(desk, "save", letter=form(desk)["letter"] + " Thank you.")
    elif change == "file":
        write(DENIED.replace("Apricot", "Plum"))
    else:
        checker.answer(path, QUESTION, "0", by="desk-2")
    assert "approval is void" in desk.get(CASE).text
    assert "DDC-0100" not in desk.get("/register.csv").text


def test_the_exported_register_passes_the_audit(desk, write):
    write(DENIED)
    act(desk, "approve")
    register = desk.get("/register.csv").data
    [row] = csv.DictReader(io.StringIO(register.decode("utf-8-sig")))
    assert (row["reviewed_by"], row["send_route"]) == ("desk-1", "ANALYST-REVIEW-BEFORE-SEND")
    page = desk.post("/audit", data={"register": (io.BytesIO(register), "mine.csv")}).text
    assert "0 of 1" in page and f'href="{CASE}"' in page


def test_an_upload_never_replaces_a_file_or_leaves_the_folder(desk, write, tmp_path):
    path = write(UNCOUNTED)
    send = lambda name, text: desk.post("/upload", data={"files": (io.BytesIO(text.encode()), name)})  # noqa: E731
    assert send("case.txt", DENIED).status_code == 422 and path.read_text() == UNCOUNTED
    assert send("junk.txt", "hello").status_code == send("case.html", DENIED).status_code == 422
    assert send("big.txt", "x" * (MAX_UPLOAD + 1)).status_code == 413
    assert send("../up.txt", DENIED).status_code == 303
    assert sorted(path.name for path in tmp_path.iterdir()) == ["case.txt", "up.txt"]
    assert len({*re.findall(r'href="(/case/[^"]+)"', desk.get("/").text)}) == 2


def test_a_link_out_of_the_folder_is_not_served(write, tmp_path):
    (tmp_path / "served").mkdir()
    (tmp_path / "served" / "link.txt").symlink_to(write(DENIED))
    desk = client_of(tmp_path / "served")
    assert desk.get(CASE).status_code == desk.get("/case/../case.txt").status_code == 404


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://shop.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]
)
def test_a_write_from_another_site_is_refused(desk, write, tmp_path, headers):
    write(DENIED)
    assert desk.post(CASE, data=form(desk) | {"action": "approve"}, headers=headers).status_code == 403
    assert not (tmp_path / NAME).exists()


def test_only_its_own_host_names_are_answered(desk):
    assert desk.get("/", headers={"Host": "shop.example"}).status_code == 400


def test_markup_in_a_file_or_a_letter_stays_text(desk, write):
    write(DENIED.replace("Kestrel Markets", "<img src=x> Markets"))
    pages = [desk.get("/"), desk.get(CASE), desk.post("/check/DDC-0100", data={"letter": "<img src=x> is TT-2.1."})]
    assert all("<img" not in page.text and "&lt;img" in page.text for page in pages)


def test_tables_and_unreadable_files_are_served_too(cli, write, tmp_path):
    cli("export", write(DENIED), "--out", tmp_path / "book.xlsx")
    desk = client_of(tmp_path / "book.xlsx", write("not a case", "bad.txt"))
    assert "deliveries 2" in desk.get(CASE).text and act(desk, "approve").status_code == 303
    assert "Cannot be read" in desk.get("/").text and desk.get("/case/bad").status_code == 422


def test_more_files_than_flask_takes_by_default_are_each_looked_at(desk):
    files = [(io.BytesIO(b"scan"), f"{n}.pdf") for n in range(1001)]
    assert "1000.pdf: only case files" in desk.post("/upload", data={"files": files}).text


def test_a_case_file_past_its_own_limit_is_not_added(desk, tmp_path):
    content = DENIED.replace("NOTES ON FILE\n", "NOTES ON FILE\n" + f"  {'n' * 1000}\n" * (MAX_BYTES // 1000))
    page = desk.post("/upload", data={"files": (io.BytesIO(content.encode()), "big.txt")})
    assert f"{MAX_BYTES:,}" in page.text and not list(tmp_path.iterdir())


@pytest.mark.parametrize(("rows", "status"), [(3, 200), (4, 422)])
def test_a_register_too_long_for_one_page_is_refused(desk, monkeypatch, rows, status):
    monkeypatch.setattr(queue, "MAX_AUDITED", 3)
    register = io.BytesIO(b"case,decision\n" + b"DDC-1,DENY-FULL\n" * rows)
    assert desk.post("/audit", data={"register": (register, "mine.csv")}).status_code == status


def test_two_rows_with_one_number_are_both_served_and_follow_their_file(write):
    path = write("case,customer,type,amount\nD-1,Kestrel,SHORTAGE,1.00\nD-1,Oakmere,SHORTAGE,2.00\n", "deductions.csv")
    desk = client_of(path)
    links = {*re.findall(r'href="(/case/[^"]+)"', desk.get("/").text)}
    assert sorted("Oakmere" in desk.get(link).text for link in links) == [False, True]
    path.write_text(path.read_text().replace("Oakmere", "Northfold"))
    assert any("Northfold" in desk.get(link).text for link in links)


def download(desk, fields):
    return desk.post("/packet/DDC-0100", data=fields | {"reader": "customer"})


def test_the_customers_page_holds_only_what_was_approved(desk, write):
    write(DENIED)
    before = form(desk)
    assert download(desk, before).status_code == 422
    act(desk, "approve")
    approved = form(desk)
    assert download(desk, before).status_code == 409
    noted = download(desk, approved | {"letter": f"{approved['letter']} Note to self."})
    assert noted.status_code == 422 and "Approved by" not in noted.text
    assert approved["letter"] in html.unescape(download(desk, approved).text)
    write(DENIED.replace("Apricot", "Plum"))
    assert download(desk, approved).status_code == 409


def test_a_page_from_tables_shows_nothing_of_the_desks_own(tmp_path):
    claims = with_column(tables_for("damage")["deductions"], "analyst", "A. Private")
    checker = ctt.Checker()
    page = checker.packet(saved(tmp_path, tables_for("damage", deductions=claims)))["customer"]
    assert "This is our written notice" in page and "16 March 2026" in page
    assert not [word for word in ("Private", "analyst", "backup_text", "D-1 ", "case:") if word in page]
    unnamed = saved(tmp_path, tables_for("damage", deductions=claims.replace("ACM-D1", "")))
    assert "Open(" not in checker.packet(unnamed, "A letter.")["customer"]


def test_a_question_on_several_facts_has_a_box_for_each(desk, write):
    write(DENIED.replace("480.00", "500.00"))
    assert re.findall(r'name="question" value="([^"]+)"', desk.get(CASE).text) == ["CB-7100.cases", "deduction.amount"]
    act(desk, "answer", question="deduction.amount", value="480.00")
    assert "DENY-FULL" in desk.get(CASE).text


def test_two_cases_with_one_number_share_no_draft_or_approval(desk, write):
    write(DENIED, "a.txt"), write(DENIED.replace("2026-04-20", "2026-04-19"), "b.txt"), write(DENIED, "a (1).txt")
    first, second = {*re.findall(r'href="(/case/[^"]+)"', desk.get("/").text)}
    fields = dict(re.findall(r'name="(basis|after)" value="([^"]*)"', desk.get(first).text))
    letter = "We cannot accept deduction KMK-D70100 under TT-4.1. See BOL-500100. Please repay 480.00. Many thanks."
    desk.post(first, data=fields | {"action": "approve", "who": "desk-1", "letter": letter})
    shown = [("Many thanks" in page, "Approved by" in page) for page in (desk.get(first).text, desk.get(second).text)]
    assert shown == [(True, True), (False, False)] and desk.get("/register.csv").text.count("DDC-0100") == 1
    assert "a (1).txt: it is a copy" in desk.get("/").text


def test_the_desk_says_what_was_set_aside_and_a_note_hides_no_case(tmp_path):
    desk = client_of(saved(tmp_path, tables_for("price", **{"notes.txt": "Ring the depot."})))
    assert all("notes, row 1" in desk.get(page).text for page in ("/", "/case/D-1"))
