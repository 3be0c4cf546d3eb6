"""Times single cases that are far larger, or far less settled, than usual."""

from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from corpus.bench.clock import Row, command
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
