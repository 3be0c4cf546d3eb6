"""Each stated limit, just below and just above."""

import pytest

import ctt
from ctt.letter import LONGEST_SENTENCE
from ctt.policy import Policy
from grammar.letters.document import MAX_LETTER
from grammar.rules.parse import MAX_CHARACTERS
from grammar.text import MAX_BYTES, MAX_LINE, MAX_RECORDS
from tests.cases import CHECKER, UNCOUNTED, read

CASE = UNCOUNTED.replace("Short.", "Received in full.")
SOURCE = CHECKER.policy.source


def file_of(size, write):
    room = size - len(CASE)
    notes = "  note\n" * (room // 7) + "\n" * (room % 7)
    return CHECKER.read(write(CASE.replace("NOTES ON FILE\n", f"NOTES ON FILE\n{notes}")))


def line_of(size, _):
    return read(CASE.replace("NOTES ON FILE\n", f"NOTES ON FILE\n{'n' * size}\n"))


def records(count, _):
    entries = "".join(f"  CR-{1000 + n}  2026-03-01  email about pallets.\n" for n in range(count))
    return read(CASE.replace("  no entries\n", entries))


def letter_of(size, _):
    return CHECKER.verify(read(CASE), ("You claimed 24 cases. " * size)[: size - 1] + ".")


def rule_file_of(size, _):
    return Policy(SOURCE + "#" * (size - len(SOURCE)), "own.ctt")


@pytest.mark.parametrize(
    ("make", "limit"),
    [(file_of, MAX_BYTES), (line_of, MAX_LINE), (records, MAX_RECORDS), (letter_of, MAX_LETTER), (rule_file_of, MAX_CHARACTERS)],
)  # fmt: skip
def test_a_limit_is_taken_and_one_more_is_refused(make, limit, write):
    assert make(limit, write)
    with pytest.raises(ctt.CttError, match=f"{limit:,}"):
        make(limit + 1, write)


def test_an_endless_sentence_is_left_unchecked():
    sentence = "You claimed 24 cases" + ", and 24 cases" * LONGEST_SENTENCE + "."
    assert sentence in CHECKER.verify(read(CASE), sentence).unchecked


def test_very_many_open_facts_are_all_asked_about():
    notices = "".join(f"  PN-{100 + n} zorgle item 44121.\n" for n in range(15))
    text = CASE.replace("SHORTAGE", "PRICING").replace("24 cases of item 44121 were not delivered.", "We paid 19.20 per case on 600 cases of item 44121.")  # fmt: skip
    asked = CHECKER.decide(
        read(text.replace("NOTICES ON FILE\n  none on file\n", f"NOTICES ON FILE\n{notices}"))
    ).questions
    assert {question.record for question in asked} == {f"PN-{100 + n}" for n in range(15)}
