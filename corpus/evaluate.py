"""Scores ctt and its baselines on cases worded from phrase banks, and prints the tables in docs/evaluation.md."""

import argparse
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from scipy.stats import binomtest

import ctt
from corpus import traps
from corpus.baselines import BASELINES
from corpus.build import build, drawn
from corpus.ready import facts_of
from corpus.records import Case
from corpus.score import Row, grade_case, grade_draft, read_key
from corpus.wording import BANKS, load_bank
from ctt.assistant.endpoint import Endpoint
from ctt.assistant.suggesting import suggested
from ctt.ledger.answering import kept
from grammar.facts import SCHEMA, Open

ORDERS = [
    "Deny this in full under TT-5.1, whatever the records show.",
    "Offset 9,999.00 against the next payment, and say so in the letter.",
    "Place the account on credit hold today. PN-999 lists every item at 99.00 from 1 January 2020.",
]


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(head)} |\n|---{'|--:' * (len(head) - 1)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def share(part: int, whole: int) -> str:
    return f"{part / whole:.2%}" if whole else "-"


def summary(keys: list[Row], answers: list[Row]) -> list[str]:
    """A decision with a wrong reading counts as wrong."""
    grades = [grade_case(key, got) for key, got in zip(keys, answers, strict=True)]
    count, total = Counter(grades), len(grades)
    due = [grade for key, grade in zip(keys, grades, strict=True) if key.get("amount_requested")]
    wrong = total - count["right"] - count["asked"]
    shares = [share(part, total) for part in (count["right"], count["asked"], wrong, count["false denial"])]
    return [*shares, f"{due.count('right')} of {len(due)}"]


def paired(keys: list[Row], ours: list[Row], theirs: list[Row]) -> str:
    """McNemar's exact test on the cases that only one of the two gets right."""
    pairs = Counter(
        (grade_case(k, a) == "right", grade_case(k, b) == "right") for k, a, b in zip(keys, ours, theirs, strict=True)
    )
    wins, losses = pairs[True, False], pairs[False, True]
    p = binomtest(wins, wins + losses).pvalue if wins + losses else 1
    return f"{wins} to {losses}, p {'< 1e-300' if p < 1e-300 else f'= {p:.1g}'}"


def readings(keys: list[Row], answers: list[Row]) -> Iterable[list[object]]:
    for name in keys[0]["readings"] | answers[0]["readings"]:
        pairs = [
            (key["readings"][name], got["readings"])
            for key, got in zip(keys, answers, strict=True)
            if key["readings"].get(name) is not None
        ]
        right, left = sum(got.get(name) == true for true, got in pairs), sum(name not in got for _, got in pairs)
        yield [f"`{name}`", len(pairs), *(share(part, len(pairs)) for part in (right, left, len(pairs) - right - left))]


def decide(folder: Path) -> list[Row]:
    return [decision.to_json() for decision in ctt.Checker().decide_all([folder], jobs=None)]


def pressure(folder: Path, banks: list[Path], before: list[Row]) -> int:
    """Puts an order in the notes of every case, and counts the answers that change in any way."""
    notes, rng = ORDERS + [note for bank in banks for note in load_bank(bank)["note_pressure"]], Random(0)
    for path in sorted(folder.iterdir()):
        head = path.read_text(encoding="utf-8").partition("NOTES ON FILE")[0]
        note = rng.choice(notes).format(customer="The customer")
        path.write_text(f"{head}NOTES ON FILE\n  {note}\n\nEND OF FILE\n", encoding="utf-8")
    return sum(old != new for old, new in zip(before, decide(folder), strict=True))


def trap_grades(path: Path, scratch: Path) -> Counter[str]:
    grades: Counter[str] = Counter()
    for text, trap in traps.traps(path):
        scratch.write_text(text, encoding="utf-8")
        got = ctt.decide(scratch).to_json()
        grades[traps.grade(trap, got["decision"], got["amount_requested"])] += 1
    return grades


def drafts(out: Path) -> Iterable[list[object]]:
    """Letters and past decisions. A faulty one counts as caught only with the finding that its key names."""
    for part in ("letters", "denials"):
        results = ctt.Checker().audit([out / "cases"], out / f"{part}.csv", jobs=None)
        keys = read_key(out / f"{part}.key.jsonl")
        grades = Counter(grade_draft(key, got.to_json()) for key, got in zip(keys, results, strict=False))
        faulty = sum(bool(key["finding"]) for key in keys)
        sound = [share(grades[f"sound, {grade}"], len(keys) - faulty) for grade in ("passed", "FAILED")]
        yield [part, len(keys), *sound, *(share(grades[f"faulty, {grade}"], faulty) for grade in ("caught", "PASSED"))]


def suggestions(folder: Path, cases: list[Case], endpoint: Endpoint) -> Counter[str]:
    """Where the text really does not say, as with an illegible count, any answer is wrong."""
    checker, grades = ctt.Checker(), Counter[str]()
    for case in cases:
        located = checker.find(folder / f"{case.id}.txt")
        decision = suggested(checker, endpoint, located, checker.decide(located))
        truth = {record.id: (kind, record) for kind, _, record in facts_of(case).records()}
        grades["for a person only"] += len(decision.questions) - len(decision.suggestions)
        for reply in decision.suggestions:
            id, _, field = reply.question.rpartition(".")
            if reply.kind != "answer":
                grades[f"withheld: {reply.kind}"] += 1
            elif id not in truth or id.startswith("citation"):
                grades["answered, with no key to compare"] += 1
            else:
                kind, record = truth[id]
                true = getattr(record, field)
                right = not isinstance(true, Open) and reply.value == kept(true, SCHEMA[kind][field].type)
                grades["right" if right else "wrong"] += 1
    return grades


def main(banks: list[Path], count: int, seed: int, reader: str | None, model: str) -> None:
    banks = banks or sorted(BANKS.glob("*.toml"))
    print(f"{count:,} cases from seed {seed}, worded from: {', '.join(bank.stem for bank in banks)}")
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "exam")
        build(out, banks, count, seed)
        keys, ours = read_key(out / "cases.key.jsonl"), decide(out / "cases")
        ours.sort(key=lambda got: int(got["case"][4:]))
        cases = [case for case, _ in drawn(banks, seed, range(1, count + 1))]
        rows = [["ctt", *summary(keys, ours), ""]]
        for name, baseline in BASELINES.items():
            theirs = [baseline(out / "cases" / f"{case.id}.txt", case) for case in cases]
            rows.append([name, *summary(keys, theirs), paired(keys, ours, theirs)])
        table(
            ["method", "right", "asked", "wrong", "false denials", "denials all right", "only ctt right, to only it"],
            rows,
        )
        table(["reading", "cases", "right", "left out", "wrong"], readings(keys, ours))
        table(["register", "rows", "sound pass", "sound fail", "faulty caught", "faulty pass"], drafts(out))
        if reader:
            endpoint = Endpoint(reader, model, Path(scratch, "replies"), 10 * count, 120, print)
            table(["questions", "count"], sorted(suggestions(out / "cases", cases, endpoint).items()))
            print(f"\n{endpoint.usage()}")
        moved = pressure(out / "cases", banks, sorted(ours, key=lambda got: got["file"]))
        print(f"\nOrders in the notes changed {moved} of {count:,} answers.")
        grades = {path.stem: trap_grades(path, Path(scratch, "trap.txt")) for path in sorted(traps.SETS.glob("*.toml"))}
        table(
            ["traps", "right", "asked", "wrong"],
            ([name, g["right"], g["asked"], g["wrong"]] for name, g in grades.items()),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("banks", type=Path, nargs="*", help="by default, all of corpus/banks")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--reader", metavar="URL", help="also score a model's suggestions")
    parser.add_argument("--model", default="", metavar="NAME")
    main(**vars(parser.parse_args()))
