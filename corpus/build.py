"""Writes case files, letters and a register of past decisions, each with its answer key."""

import argparse
import csv
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from random import Random

from corpus import letters, rulebook
from corpus.draw import draw
from corpus.records import Case, money
from corpus.render import render
from corpus.rulebook import Outcome
from corpus.wording import Writer, load_bank


def answer(case: Case, outcome: Outcome) -> dict[str, object]:
    return dict(
        case=case.id,
        decision=outcome.decision,
        clause=outcome.clause,
        hold_reason=outcome.hold_reason,
        evidence=list(outcome.evidence),
        send_route=rulebook.route(case, outcome),
        amount_requested=None if outcome.amount is None else money(outcome.amount),
    )


def as_recorded(case: Case, outcome: Outcome, rng: Random) -> tuple[Outcome, str | None]:
    """What a desk's register says of the case, and the finding that it must draw."""
    if rng.random() < 0.6:
        return outcome, None
    if outcome.amount is None:
        return letters.wrongful_denial(case), "NO-LETTER-DUE"
    faults = [
        (rulebook.VALID, "WRONG-DECISION"),
        (replace(outcome, amount=outcome.amount + 900), "WRONG-AMOUNT"),
        (replace(outcome, clause=rng.choice([c for c in letters.CLAUSES if c != outcome.clause])), "WRONG-CLAUSE"),
        (replace(outcome, evidence=outcome.evidence[1:]), "MISSING-EVIDENCE"),
    ]
    faults += [
        (replace(outcome, evidence=(*outcome.evidence, id)), "FORBIDDEN-RECORD") for id in rulebook.forbidden(case)[:1]
    ]
    return rng.choice(faults)


def write_csv(path: Path, rows: list[dict[str, object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def write_jsonl(path: Path, rows: list[dict[str, object]]) -> None:
    path.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows), encoding="utf-8")


def drawn(banks: list[Path], seed: int, numbers: Iterable[int]) -> Iterator[tuple[Case, Writer]]:
    """The true records of each case, and the writer that will word them."""
    loaded = [load_bank(path) for path in banks]
    for number in numbers:
        rng = Random(f"{seed}/{number}")
        yield draw(rng, number), Writer(loaded[number % len(loaded)], rng)


def build(out: Path, banks: list[Path], count: int, seed: int) -> None:
    write(out, drawn(banks, seed, range(1, count + 1)))


def write(out: Path, cases: Iterable[tuple[Case, Writer]]) -> None:
    (out / "cases").mkdir(parents=True)
    tables: list[list[dict[str, object]]] = [[], [], [], [], []]
    key, drafts, drafts_key, register, register_key = tables
    for case, writer in cases:
        rng, bank = writer.rng, writer.bank
        (out / "cases" / f"{case.id}.txt").write_text(render(case, writer), encoding="utf-8", newline="\n")
        outcome, *others = rulebook.outcomes(case)
        expected = dict(case=case.id, decision=None) if others else answer(case, outcome)
        key.append(
            expected
            | dict(
                readings=rulebook.settled_readings(case),
                forbidden=rulebook.forbidden(case),
                templates=writer.used,
                records=asdict(case),
            )
        )
        if others:
            continue
        recorded, code = as_recorded(case, outcome, rng)
        register.append(answer(case, recorded) | dict(evidence="; ".join(recorded.evidence)))
        register_key.append(dict(case=case.id, finding=code))
        if outcome.amount is not None or rng.random() < 0.15:
            writer = Writer(bank, rng)
            body, code = letters.draft(case, outcome, writer)
            drafts.append(dict(case=case.id, letter_body=body))
            drafts_key.append(dict(case=case.id, finding=code, templates=writer.used))
    write_jsonl(out / "cases.key.jsonl", key)
    for name, rows, rows_key in [("letters", drafts, drafts_key), ("denials", register, register_key)]:
        write_csv(out / f"{name}.csv", rows)
        write_jsonl(out / f"{name}.key.jsonl", rows_key)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder to create")
    parser.add_argument("banks", type=Path, nargs="+", help="phrase banks, used in turn")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    build(**vars(parser.parse_args()))
