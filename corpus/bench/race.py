"""Runs ctt and its peers on the same cases, having checked that they agree."""

import json
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import ctt
from corpus import rulebook
from corpus.bench import peers
from corpus.bench.clock import ALL_BANKS, SEED, Row, command, exam, timed
from corpus.build import drawn
from corpus.ready import facts_of
from corpus.records import Case
from grammar.prose.lexicon import lexicon

ROUNDS, TURNS = 3, 7


class Engine(NamedTuple):
    prepare: Callable[[Case], Any]
    """Puts a case in the form that the engine takes. This is not timed."""
    decide: Callable[[list[Any]], list[peers.Result]]

    def run(self, cases: Sequence[Case]) -> tuple[float, list[peers.Result]]:
        return timed(partial(self.decide, [*map(self.prepare, cases)]))


def _engines() -> dict[str, Engine]:
    checker, zen = ctt.Checker(), peers.zen_engine()

    def ours(cases: list[ctt.Case]) -> list[peers.Result]:
        return [(d.hold_reason if d.amount is None else d.clause, d.amount or 0) for d in checker.decide_facts(cases)]

    return {
        "plain Python": Engine(lambda case: case, lambda cases: [*map(peers.plain_python, cases)]),
        "ctt": Engine(facts_of, ours),
        "zen-engine": Engine(lambda case: json.dumps(peers.flat(case)), lambda texts: [*map(zen, texts)]),
        "zen-engine, selecting its records too": Engine(
            lambda case: case, lambda cases: [zen(json.dumps(peers.flat(case))) for case in cases]
        ),
        "cedarpy": Engine(peers.flat, peers.cedar),
        "naive Z3": Engine(lambda case: (case, peers.flat(case)), lambda pairs: [peers.naive_z3(*p) for p in pairs]),
    }


def against_peers(scratch: Path) -> Iterator[Row]:
    cases = [case for case, _ in drawn(ALL_BANKS, SEED, range(1, 2001)) if len(rulebook.completions(case)) == 1]
    engines = _engines()
    first = {name: engine.run(cases) for name, engine in engines.items()}
    if disagree := [name for name, (_, results) in first.items() if results != first["plain Python"][1]]:
        raise SystemExit(f"these disagree with the rulebook: {disagree}")
    yield "From facts: ctt's first pass, proving each shape", f"{first['ctt'][0] / len(cases) * 1e6:,.0f} µs"
    rounds = [{name: engine.run(cases)[0] / len(cases) for name, engine in engines.items()} for _ in range(TURNS)]
    for name in engines:
        seconds, speed = statistics.median(r[name] for r in rounds), _spread(r["zen-engine"] / r[name] for r in rounds)
        yield f"From facts: {name}", f"{seconds * 1e6:,.1f} µs, {speed} × zen-engine"
    yield from _from_text(exam(scratch, 10_000), lambda: engines["naive Z3"].run(cases)[0] / len(cases))


def _spread(ratios: Iterable[float]) -> str:
    """The median of the turns, and their range."""
    ordered = sorted(ratios)
    return f"{statistics.median(ordered):.3g} ({ordered[0]:.3g} to {ordered[-1]:.3g})"


def _from_text(folder: Path, naive: Callable[[], float]) -> Iterator[Row]:
    """The audit and naive Z3 take turns, since a shared machine's speed drifts."""
    cases, register = folder / "cases", folder / "denials.csv"

    def per_file(jobs: int) -> float:
        return command("audit", cases, "--register", register, "--jobs", jobs)[0] / 10_000

    turns = [(per_file(1), naive()) for _ in range(TURNS)]
    one = statistics.median(ours for ours, _ in turns)
    yield "`ctt audit`, one core, a file", f"{one * 1000:.2f} ms"
    yield "Naive Z3's time over that", _spread(theirs / ours for ours, theirs in turns)
    yield "The same on two cores", f"{one / statistics.median(per_file(2) for _ in range(ROUNDS)):.2f} × one core"

    def audit() -> str:
        return f"{min(timed(lambda: sum(1 for _ in ctt.audit(cases, register)))[0] for _ in range(ROUNDS)) / 10:.2f} ms"

    yield "`ctt.audit` from Python, warm, a file", audit()
    words = lexicon("records")
    with patch.object(words, "split", words.split.__wrapped__):
        yield "The same with no cache of phrases", audit()
