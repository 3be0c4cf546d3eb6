"""Times cases that are far larger, or far less settled, than usual."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random

from corpus.bench.clock import SEED, Row, command, exam
from corpus.traps import BASES, case_text


def _notices(count: int, items: int = 1, words: str = "from {day}") -> str:
    days = (date(2024, 1, 1) + timedelta(at) for at in range(count))
    lines = (
        f"PN-{1000 + at} lists item {44121 + at % items} at 19.{at % 90 + 10} per case {words.format(day=day)}."
        for at, day in enumerate(days)
    )
    return case_text("notice", notices="\n".join(lines))


def _amendments(count: int) -> str:
    lines = (
        f"PA-{5000 + at} sets PC-2100 at 2.{at % 90 + 10} per case. "
        f"Countersigned by both parties on {date(2024, 6, 1) + timedelta(at)}."
        for at in range(count)
    )
    return case_text("amendment", promotions="\n".join([BASES["amendment"]["promotions"], *lines]))


def _lengthened(text: str, rng: Random) -> str:
    """With 15 more invoice lines, 6 more notices and 5 more log entries on average, and now and then far more."""
    first = len(re.findall(r"^  \d +\d{5}", text, re.M)) + 1
    lines, notices, log = (range(int(rng.expovariate(1 / mean))) for mean in (15, 6, 5))
    added = {
        "PROOF OF": [f"{first + n}  {90000 + n}  Paste no. {n}  {rng.randrange(10, 900)}  12.50  none" for n in lines],
        "CORRESPONDENCE": [f"PN-{2000 + n} lists item {90000 + n} at 12.50 a case from 2025-01-06." for n in notices],
        "CUSTOMER BACKUP": [f"CR-{100 + n} | 2024-03-04 | email | XYZ-C{5000 + n} | About pallets." for n in log],
    }
    for heading, records in added.items():
        if records:
            text = re.sub(
                rf"(?:\n  (?:none on file|no entries))?\n(?=\n{heading})", "\n  ".join(["", *records]) + "\n", text
            )
    return text


def large(scratch: Path) -> Iterator[Row]:
    texts = {
        "50 notices": _notices(50),
        "500 notices": _notices(500),
        "500 notices on 50 items": _notices(500, 50),
        "50 amendments": _amendments(50),
        "499 amendments": _amendments(499),
        "100 notices that give no date": _notices(100, words="soon"),
        "a notation of 4,700 characters": case_text("notation", notation="2 cases short, driver says 3 over, " * 134),
    }
    for name, text in texts.items():
        (path := scratch / "large.txt").write_text(text, encoding="utf-8")
        (decide, _), (explain, peak) = command("decide", path), command("explain", path)
        yield name, f"`decide` {decide:.1f} s, `explain` {explain:.1f} s and {peak:.0f} MB"
    (folder := scratch / "long").mkdir()
    rng = Random(SEED)
    for path in sorted((exam(scratch, 10_000) / "cases").iterdir())[:2000]:
        (folder / path.name).write_text(_lengthened(path.read_text(encoding="utf-8"), rng), encoding="utf-8")
    yield "`ctt audit` of 2,000 cases with long lists", f"{command('audit', folder, '--jobs', 1)[0] / 2:.1f} ms a file"
