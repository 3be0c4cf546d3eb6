"""Runs the manual's examples, each page in a folder of its own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cases import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|diff|ctt|python)\n(.*?)^```", re.S | re.M)


def shell(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, shell=True, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode in (0, 1, 3) and "Traceback" not in done.stderr, done.stderr
    return done


def check_session(text, folder):
    """The lines shown must come in order. `...` stands for any text."""
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        printed = " ".join(shell(command, folder).stdout.split())
        for piece in re.split(r"\.\.\.|\n", shown):
            assert (piece := " ".join(piece.split())) in printed, command
            printed = printed[printed.index(piece) + len(piece) :]


def apply(diff, path):
    old, new = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != sign) for sign in "+-")
    assert path.read_text().count(old) == 1
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_the_examples_give_what_the_page_shows(page, tmp_path):
    for folder in ("samples", "policy_samples"):
        shutil.copytree(ROOT / "corpus" / folder, tmp_path / "corpus" / folder)
    for kind, text in BLOCK.findall(page.read_text()):
        if kind == "console":
            check_session(text, tmp_path)
        elif kind == "diff":
            apply(text, tmp_path / "own.ctt")
        else:
            (tmp_path / "example").write_text(text)
            done = shell("ctt policy check example" if kind == "ctt" else "python example", tmp_path)
            assert done.returncode == 0, done.stdout


def test_every_link_leads_somewhere():
    links = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([^)#]+)\)", page.read_text())]
    assert not [link for link in links if not link.exists()]
