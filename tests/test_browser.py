"""The desk as an analyst meets it: a real server, and real Chromium."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.cases import CASES, UNCOUNTED

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the browser tests need Chromium, which is not installed")
expect.set_options(timeout=30_000)


@contextmanager
def desk(folder):
    command = [sys.executable, "-m", "ctt", "serve", str(folder), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.kill()


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        errors = []
        page.on("pageerror", errors.append)
        yield page
        assert not errors


def test_an_analyst_clears_a_case_and_finds_it_all_after_a_restart(page, write, tmp_path):
    write(UNCOUNTED, "uncounted.txt")
    with desk(tmp_path) as url:
        page.goto(url)
        page.get_by_label("Drop case files").set_input_files(CASES / "DDC-0001.txt")
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.get_by_role("status")).to_contain_text("Added 1 file")
        page.get_by_role("row").filter(has_text="Needs an answer").get_by_role("link").click()
        expect(page.locator("#decision")).to_contain_text("UNDECIDED")

        page.get_by_label("Answer").fill("1")
        expect(page.locator(".preview")).to_contain_text("DENY-PARTIAL")
        page.get_by_label("Your name").fill("Analyst <b>")
        page.get_by_role("button", name="Save the answer").click()
        expect(page.locator("#decision")).to_contain_text("DENY-PARTIAL")

        letter = page.get_by_label("Letter", exact=True)
        draft = letter.input_value()
        letter.fill(draft.replace("TT-4.1", "TT-4.2"))
        expect(page.locator("#check")).to_contain_text("WRONG-CLAUSE")
        expect(page.locator("#check mark")).to_have_text("TT-4.2")
        page.get_by_role("button", name="Approve").click()
        expect(page.get_by_role("alert")).to_contain_text("a failing letter cannot be approved")

        letter.fill(mended := f"{draft} The moon is cheese.")
        page.get_by_role("checkbox", name="The moon is cheese.").check()
        page.get_by_role("button", name="Approve").click()
        expect(page.locator("#review")).to_contain_text("Approved by Analyst <b>")

        letter.press_sequentially(" Private.")
        expect(page.locator("#review")).to_be_hidden()
        page.get_by_role("button", name="the customer").click()
        expect(page.get_by_role("alert")).to_contain_text("only an approved letter")
        expect(page.get_by_text("Approved by")).to_have_count(0)
        letter.fill(mended)

        page.locator("#facts a").last.click()
        expect(page.locator(".line:target")).to_be_in_viewport()
        page.get_by_label("Why not").select_option("VALID-NO-LETTER")
        page.get_by_role("button", name="Show why not").click()
        expect(page.locator("#supposed")).to_contain_text("is ruled out by")
        with page.expect_download() as download:
            page.get_by_role("button", name="the customer").click()
        assert mended in download.value.path().read_text()

    with desk(tmp_path) as url:
        page.goto(url)
        page.get_by_role("row").filter(has_text="Reviewed by Analyst <b>").get_by_role("link").click()
        expect(page.get_by_label("Letter", exact=True)).to_have_value(mended)
        page.get_by_role("button", name="Retract").click()
        expect(page.locator("#decision")).to_contain_text("UNDECIDED")


def test_a_file_dropped_on_the_queue_is_added(page, tmp_path):
    carry = "text => { const data = new DataTransfer(); data.items.add(new File([text], 'new.txt')); return data; }"
    with desk(tmp_path) as url:
        page.goto(url)
        page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(carry, UNCOUNTED)})
        expect(page.get_by_role("link", name="DDC-0100")).to_be_visible()
    assert (tmp_path / "new.txt").read_text() == UNCOUNTED
