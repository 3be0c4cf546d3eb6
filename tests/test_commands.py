import json
import shutil
import subprocess
import sys
import zipfile

import pytest

import ctt
from corpus.traps import BASES, case_text
from tests.cases import CASES, ROOT, SAMPLES

NOTICES = BASES["notice"]["notices"] + "\nPN-200 lists item 44121 at 20.00 per case from 1 February 2026."
DENIED = case_text("notice", notices=NOTICES).replace("loaded                  n/a", "loaded   18.00")


def test_a_decision_has_the_fixed_fields(cli, write):
    got = json.loads(cli("decide", write(DENIED), "--json").stdout)
    assert got.items() >= {
        "case": "DDC-0100", "file": "case.txt", "status": "decided", "decision": "DENY-FULL", "clause": "TT-2.1",
        "hold_reason": "none", "amount_requested": "1,200.00", "send_route": "MANAGER-APPROVAL-BEFORE-SEND",
    }.items()  # fmt: skip
    assert (got["evidence"], got["questions"], got["possible"], got["flags"]) == (["PN-200", "INV-3000100"], [], [], [])
    assert len(got["readings"]) == 9 and got["readings"]["price_notice"] == "PN-200"
    assert all(text in got["letter_body"] for text in ("KMK-D70100", "1,200.00", "TT-2.1", "PN-200", "INV-3000100"))


def test_the_python_interface_gives_what_the_command_prints(cli, write):
    path = write(DENIED)
    assert ctt.decide(path).to_json() == json.loads(cli("decide", path, "--json").stdout)
    assert json.dumps(ctt.explain(path).to_json()) + "\n" == cli("explain", path, "--json").stdout


def test_the_exit_status_is_the_first_of_2_1_3(cli, write):
    good, unclear = write(DENIED, "a.txt"), write(case_text("notation", notation="Short."), "b.txt")
    statuses = [cli("decide", *paths).exit_code for paths in ([good], [good, unclear], [unclear, "no-such-file"], [])]
    assert statuses == [0, 3, 2, 2]


def test_a_folder_is_decided_in_order(cli):
    rows = [json.loads(line) for line in cli("decide", CASES, "--json").stdout.splitlines()]
    assert [row["file"] for row in rows] == [path.name for path in SAMPLES]


def test_an_explanation_gives_the_rule_the_facts_the_bans_and_the_panel(cli, write):
    shown = " ".join(cli("explain", write(DENIED), "--why-not", "tt-5.1").stdout.split())
    for words in [
        "TT-2.1, Price in force. The list price that counts",
        "line 34: PN-200, list price per case: 20.00",
        "DENY-FULL under TT-5.1: The deduction was taken 39 days after the invoice date",
        "PN-100 was superseded by PN-200 on 1 February 2026.",
        "List price loaded shows 18.00, but the records give 20.00.",
        "The smallest change that would give it",
    ]:
        assert words in shown


def test_why_not_takes_only_what_the_policy_can_give(cli, write):
    done = cli("explain", write(DENIED), "--why-not", "DENY-FUL")
    assert done.exit_code == 2 and "did you mean `DENY-FULL`" in done.stderr


def test_the_wheel_works_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path)
    shutil.copy(SAMPLES[0], tmp_path)
    script = f"import ctt, grammar; print(grammar.__file__, ctt.decide({SAMPLES[0].name!r}).decision)"
    shown = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True).stdout
    assert shown.split() == [str(tmp_path / "grammar" / "__init__.py"), "DENY-PARTIAL"]
    assert not (tmp_path / "corpus").exists()


def test_the_python_interface_takes_one_path_and_refuses_what_is_not_text(checker, write):
    path = write(case_text("notation"))
    assert [decision.case for decision in checker.decide_all(str(path))] == ["DDC-0100"]
    with pytest.raises(ctt.CttError, match="must be text"):
        checker.what_if(path, "BOL-500100.short", 4)
    with pytest.raises(ctt.CttError, match="no letter"):
        checker.verify(path, None)


def test_an_answer_is_kept_when_input_ends_before_its_reason(cli, write):
    path = write(case_text("notation", notation="Short."))
    assert "DENY-PARTIAL" in cli("answer", path, input="6\n").stdout
