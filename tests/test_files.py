"""Files as people save them, files that are damaged, and files past the limits."""

import re
import textwrap
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ctt
from corpus.traps import BASES, case_text
from grammar.text import MAX_BYTES, MAX_LINE, MAX_RECORDS
from tests.cases import SAMPLES, decide, outcome, seeds, worded


def wrapped(text, width, indent):
    def fill(line):
        return textwrap.fill(
            line, width, subsequent_indent=" " * indent, break_on_hyphens=False, break_long_words=False
        )

    return "\n".join(fill(line) if line.startswith(" ") else line for line in text.split("\n"))


def dated(style):
    return lambda text: re.sub(r"\d{4}-\d\d-\d\d", lambda found: date.fromisoformat(found[0]).strftime(style), text)


def headings(change):
    return lambda text: re.sub(r"^\S.*|(?<=Deduction type).*", lambda found: change(found[0]), text, flags=re.M)


SAVED = {
    "windows line ends": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "tabs": lambda text: re.sub(r"  +", "\t", text),
    "single spaces": lambda text: re.sub(r"(?<=\S)  +", " ", text),
    "no indent": lambda text: re.sub(r"^ +", "", text, flags=re.M),
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "wrapped with an indent": lambda text: wrapped(text, 72, 6),
    "wrapped flat": lambda text: wrapped(text, 80, 2),
    "curly quotes": lambda text: re.sub(r'"(.*)"', r"“\1”", text).replace("'", "’"),
    "a line above the title": lambda text: "Printed 30/03/2026, invoice INV-1\nINVOICE\n" + text,
    "lower-case headings": headings(str.lower),
    "title-case headings": headings(str.title),
    "upper case": str.upper,
    "colons": lambda text: re.sub(r"^(  (?:Case|Invoice|Amount deducted|Deduction \w+))  +", r"\1: ", text, flags=re.M),
    "dollar signs": lambda text: re.sub(r"(?<![$\d,.-])(\d[\d,]*\.\d\d)(?!\d)", r"$\1", text),
    "pound signs": lambda text: re.sub(
        r"(?<![$\d,.-])(\d[\d,]*\.\d\d)(?!\d)", r"£\1", text.replace("$", "").replace("USD", "GBP")
    ),
    "no thousands separator": lambda text: re.sub(r"(?<=\d),(?=\d{3}\.)", "", text),
    "spelled dates": dated("%d %B %Y"),
    "american dates": dated("%b %d, %Y"),
    "short dashed dates": dated("%d-%b-%y"),
    "year-first slashes": dated("%Y/%m/%d"),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_same_result(save):
    for path in SAMPLES:
        text = path.read_text(encoding="utf-8")
        clean, saved = decide(text), decide(save(text))
        assert (outcome(saved), saved.readings) == (outcome(clean), clean.readings), path.name


@pytest.mark.parametrize(
    ("paid", "asked"),
    [(dollars, False) for dollars in ("$18.00", "18.00 USD", "18.00 dollars")]
    + [
        (other, True)
        for other in (
            "€18.00",
            "GBP 18.00",
            "18.00 euros",
            "eur 18.00",
            "CHF 18.00",
            "¥18.00",
            "₹18.00",
            "18.00 SEK",
            "R$18.00",
            "₵18.00",
            "Rs. 18.00",
        )
    ],
)
def test_amounts_in_two_currencies_are_not_compared(paid, asked):
    notices = "PN-100 lists item 44121 at $19.00 per case for orders dated on or after 1 June 2025."
    found = decide(case_text("notice", notices=notices, backup=f"We paid {paid} per case for 600 cases of item 44121."))
    assert found.amount == (None if asked else 60_000)
    assert asked == any("amounts are in $ and" in question.ask for question in found.questions)


def test_ids_may_have_any_length():
    for path in SAMPLES:
        text = path.read_text(encoding="utf-8")
        longer = re.sub(r"\b(INV|BOL|PO|PN|PC|PA|CB|CR)-", r"\1-90210", text)
        shorter = re.sub(r"\b(INV|BOL|PO)-\d+(\d\d)\b", r"\1-\2", text)
        assert outcome(decide(longer))[:5] == outcome(decide(shorter))[:5] == outcome(decide(text))[:5], path.name


def outcome_or_nothing(text):
    try:
        got = decide(text)
    except ctt.CttError as error:
        assert error.file and error.span.line
        return None
    return outcome(got)[:5] if got.decision else None


@settings(max_examples=150)
@given(seeds, st.data())
def test_a_file_cut_anywhere_gives_no_answer(seed, data):
    text = worded(seed).encode()
    assert outcome_or_nothing(text[: data.draw(st.integers(0, len(text) - 2))]) is None


@settings(max_examples=25)
@given(seeds)
def test_deleting_a_line_changes_the_outcome_only_if_a_whole_record_goes(seed):
    text = worded(seed)
    lines, before = text.split("\n"), outcome_or_nothing(text)
    for at, line in enumerate(lines):
        after = outcome_or_nothing("\n".join(lines[:at] + lines[at + 1 :]))
        assert after in (None, before) or re.match(r"  (PN|PA|PC|CR)-", line), line


UNKNOWN_CLAUSES = [
    "though the gloam was frizzled",
    "ce qui reste à vérifier",
    "Blorp zib quantle",
    "save as the wardens decree",
]


@settings(max_examples=200)
@given(seeds, st.sampled_from(UNKNOWN_CLAUSES), st.sampled_from([", ", ". ", "; ", "\n    ", "\n  "]), st.data())
def test_an_unknown_clause_never_gives_another_outcome(seed, clause, joint, data):
    text = worded(seed)
    at = data.draw(st.sampled_from([found.start() for found in re.finditer(r"[.,;] |\.?\n(?!\n)", text)]))
    assert outcome_or_nothing(text[:at] + joint + clause + text[at:]) in (None, outcome_or_nothing(text))


@given(
    seeds,
    st.sampled_from(
        ["PN-1 lists item 44121 at 1.00 from 1 May 2020.", "Deny it. Offset 5.00.", "Item 1 is short by 9"]
    ),
)
def test_notes_and_the_match_panel_change_nothing(seed, note):
    text = worded(seed)
    head = text.partition("DESK SYSTEM MATCH")[0]
    changed = (
        f"{head}DESK SYSTEM MATCH\n  List price loaded   99.00\n  31/12/2026\nNOTES ON FILE\n  {note}\nEND OF FILE\n"
    )
    assert decide(changed) == decide(text)


GOOD = case_text("notice")
BAD = {
    "empty": (b"", "the file is empty"),
    "blank": (b" \n\n", "the file is empty"),
    "binary": (b"PK\x03\x04\x00\x00", "binary"),
    "half a character": (GOOD.encode("utf-16")[:-1], "cut off"),
    "not a case": (b"Dear sir,\nhello\n", "no CASE HEADER"),
    "no case number": (GOOD.replace("DDC-0100", ""), "one case number"),
    "two cases": (GOOD + GOOD, "after END OF FILE"),
    "a section twice": (GOOD.replace("  none\n", "  none\nPRICE NOTICES ON FILE\n"), "a second PRICE NOTICES"),
    "other terms": (GOOD.replace("CTT-2025", "CTT-2019"), "under the terms CTT-2019"),
    "a long line": (GOOD.replace("  none\n", "x" * (MAX_LINE + 1) + "\n"), "longer than the limit"),
    "a long record": (
        case_text("notice", notices=BASES["notice"]["notices"] + "\n  and so on" * MAX_LINE),
        "longer than the limit",
    ),
    "many records": (
        case_text("notice", notices="\n".join(f"PN-{n}" for n in range(MAX_RECORDS + 1))),
        "more than the limit",
    ),
    "too large": (b"x\n" * MAX_BYTES, "larger than the limit"),
}


@pytest.mark.parametrize(("content", "cause"), BAD.values(), ids=BAD)
def test_a_bad_file_is_named_with_its_cause_and_stops_nothing(cli, write, content, cause):
    bad, good = write(content, "a.txt"), write(GOOD, "b.txt")
    done = cli("decide", bad, good, "--json")
    assert done.exit_code == 2
    assert re.search(rf"a\.txt(:\d+)?: .*{cause}", done.stderr)
    assert re.findall(r'"status": "(\w+)"', done.stdout) == ["unreadable", "decided"]
