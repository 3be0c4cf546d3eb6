"""Runs ctt on a folder made by build.py and scores it against the folder's keys."""

import argparse
import json
import shlex
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

Row = dict[str, Any]
FIELDS = ["decision", "clause", "hold_reason", "amount_requested", "send_route"]


def read_key(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def run(ctt: str, *arguments: object) -> dict[str, Row]:
    done = subprocess.run([*shlex.split(ctt), *map(str, arguments), "--json"], capture_output=True, text=True)
    if not done.stdout:
        raise SystemExit(f"ctt printed nothing (exit {done.returncode}): {done.stderr.strip()[-160:]}")
    return {row.get("case"): row for row in map(json.loads, done.stdout.splitlines())}


def grade_case(key: Row, got: Row) -> str:
    if got.get("decision") is None:
        return "right" if key["decision"] is None and got.get("questions") else "asked"
    cited = set(got["evidence"])
    if (
        all(got.get(field) == key.get(field) for field in FIELDS)
        and set(key["evidence"]) <= cited
        and not cited & set(key["forbidden"])
    ):
        misread = any(key["readings"].get(name, value) != value for name, value in got.get("readings", {}).items())
        return "decided, but misread" if misread else "right"
    return "false denial" if got["decision"].startswith("DENY") and not key.get("amount_requested") else "wrong"


def grade_draft(key: Row, got: Row) -> str:
    if got.get("verdict") not in ("PASS", "FAIL"):
        return "faulty, asked" if key["finding"] else "sound, asked"
    if not key["finding"]:
        return "sound, passed" if got["verdict"] == "PASS" else "sound, FAILED"
    if got["verdict"] == "PASS":
        return "faulty, PASSED"
    return "faulty, caught" if key["finding"] in {f["code"] for f in got["findings"]} else "faulty, caught as another"


def score(folder: Path, part: str, ctt: str) -> list[tuple[str, Row]]:
    """Each key row of `part` (cases, letters or denials) with its grade."""
    keys = read_key(folder / f"{part}.key.jsonl")
    if part == "cases":
        got, grade = run(ctt, "decide", folder / "cases"), grade_case
    else:
        got, grade = run(ctt, "audit", folder / "cases", "--register", folder / f"{part}.csv"), grade_draft
    return [(grade(key, got.get(key["case"], {})), key) for key in keys]


def main(folder: Path, parts: list[str], ctt: str, misses: int) -> None:
    for part in parts:
        graded = score(folder, part, ctt)
        print(f"{part}: {len(graded)}")
        for grade, count in sorted(Counter(grade for grade, _ in graded).items()):
            examples = [key["case"] for g, key in graded if g == grade][:misses]
            good = grade in ("right", "sound, passed", "faulty, caught")
            print(f"  {grade:<26}{count:>6}{count / len(graded):>8.1%}  {'' if good else ' '.join(examples)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", default=["cases", "letters", "denials"])
    parser.add_argument("--ctt", default="ctt", help="the command that runs the product")
    parser.add_argument("--misses", type=int, default=5, help="case ids to list for each kind of miss")
    main(**vars(parser.parse_args()))
