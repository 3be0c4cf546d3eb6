"""Cases for tests: the samples, and text from the generator."""

import json
from pathlib import Path
from random import Random

from hypothesis import strategies as st

import ctt
from corpus.draw import draw
from corpus.render import render
from corpus.samples import FOLDER, OPEN_BANKS
from corpus.traps import case_text
from corpus.wording import Writer, load_bank
from ctt.intake.inputs import RawCase

ROOT = Path(__file__).parent.parent
CASES = FOLDER / "cases"
SAMPLES = sorted(CASES.iterdir())
KEYS = [json.loads(line) for line in (FOLDER / "cases.key.jsonl").read_text().splitlines()]
OFFICE = load_bank(OPEN_BANKS[0])
CHECKER = ctt.Checker()
UNCOUNTED = case_text("notation", notation="Short.")
"""A shortage of 24 cases at 20.00, whose receiver gave no count."""

seeds = st.integers(0, 2**32)
"""The generator crowds its draws at each clause's boundary."""


def truth(seed):
    return draw(Random(seed), 1)


def worded(seed, bank=OFFICE):
    return render(truth(seed), Writer(bank, Random(seed)))


def read(text, checker=CHECKER):
    return checker.unpack(RawCase("case.txt", text if isinstance(text, bytes) else text.encode()))


def decide(text, checker=CHECKER):
    return checker.decide(read(text, checker))


def outcome(decision):
    return (
        decision.decision,
        decision.clause,
        decision.hold_reason,
        decision.amount,
        decision.send_route,
        {*decision.evidence},
    )
