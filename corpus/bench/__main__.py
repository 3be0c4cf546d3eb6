"""Prints the tables of docs/speed.md. Name parts to run only those; `scale` runs only when it is named."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from urllib.parse import urlencode
from urllib.request import urlopen

import ctt
from corpus import rulebook
from corpus.bench import peers
from corpus.build import build, drawn
from corpus.evaluate import table
from corpus.ready import facts_of
from corpus.score import read_key
from corpus.wording import BANKS
from grammar.prose.lexicon import lexicon

Returned = TypeVar("Returned")
Row = tuple[str, str]
ALL_BANKS, SEED = sorted(BANKS.glob("*.toml")), 2027
CTT = [sys.executable, "-m", "ctt"]


def timed(work: Callable[[], Returned]) -> tuple[float, Returned]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def median_ms(work: Callable[[Any], object], inputs: Iterable[Any]) -> str:
    return f"{1000 * statistics.median(timed(lambda: work(each))[0] for each in inputs):.0f} ms"  # noqa: B023


def command(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak megabytes of its largest process.

    A child starts with its parent's peak, so a small go-between does the measuring.
    """
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, done.returncode)"
    )
    seconds, peak, status = subprocess.check_output([sys.executable, "-c", measure, *CTT, *map(str, arguments)]).split()
    if int(status) not in (0, 1, 3):
        raise SystemExit(f"ctt {arguments} ended with status {int(status)}")
    return float(seconds), int(peak) / 1024


def exam(scratch: Path, count: int) -> Path:
    if not (folder := scratch / str(count)).exists():
        build(folder, ALL_BANKS, count, SEED)
    return folder


def against_peers(scratch: Path) -> Iterator[Row]:
    cases = [case for case, _ in drawn(ALL_BANKS, SEED, range(1, 2001)) if len(rulebook.completions(case)) == 1]
    flat, ready, checker = [*map(peers.flat, cases)], [*map(facts_of, cases)], ctt.Checker()
    zen = peers.zen_engine()
    engines: dict[str, Callable[[], list[peers.Result]]] = {
        "plain Python": lambda: [*map(peers.plain_python, cases)],
        "zen-engine": lambda: [*map(zen, flat)],
        "ctt": lambda: [
            (d.hold_reason if d.amount is None else d.clause, d.amount or 0) for d in checker.decide_facts(ready)
        ],
        "cedarpy": lambda: peers.cedar(flat),
        "naive Z3": lambda: [*map(peers.naive_z3, cases, flat)],
    }
    first = {name: timed(run) for name, run in engines.items()}
    if disagree := [name for name, (_, results) in first.items() if results != first["plain Python"][1]]:
        raise SystemExit(f"these disagree with the rulebook: {disagree}")
    each = {name: min(timed(run)[0] for _ in range(2)) / len(cases) for name, run in engines.items()}
    for name, seconds in each.items():
        yield f"From facts: {name}", f"{seconds * 1e6:,.0f} µs, {each['zen-engine'] / seconds:.2g} × zen-engine's speed"
    yield "From facts: ctt, first pass, proving each shape", f"{first['ctt'][0] / len(cases) * 1e6:,.0f} µs"
    folder = exam(scratch, 10_000)
    one, two = (
        command("audit", folder / "cases", "--register", folder / "denials.csv", "--jobs", n)[0] for n in (1, 2)
    )
    yield "Audit from text, one core, a file", f"{one / 10:.2f} ms, {each['naive Z3'] * 10_000 / one:.1f} × naive Z3"
    yield "The same on two cores", f"{one / two:.2f} × one core"
    forget = lexicon("records").split.cache_clear
    cold, _ = timed(lambda: [forget() for _ in ctt.audit([folder / "cases"], folder / "denials.csv")])
    yield "On one core, emptying the phrase cache after each file", f"{cold / 10:.2f} ms"


def single(scratch: Path) -> Iterator[Row]:
    files, checker = sorted((exam(scratch, 200) / "cases").iterdir()), ctt.Checker()
    runs = [command("decide", file) for file in files[:11]]
    yield "`ctt decide`, cold start", f"{statistics.median(s for s, _ in runs):.2f} s, {max(m for _, m in runs):.0f} MB"
    letters = [(file, body) for file in files if (body := checker.decide(file).letter_body)]
    yield "`decide`, warm", median_ms(checker.decide, files)
    yield "`explain`, warm", median_ms(checker.explain, files)
    yield "`verify`, warm", median_ms(lambda pair: checker.verify(*pair), letters)
    changed = scratch / "changed.ctt"
    changed.write_text(checker.policy.source.replace("age > deduction_window\n", "age >= deduction_window\n", 1))
    yield "`ctt policy check`", f"{command('policy', 'check')[0]:.1f} s"
    yield "`ctt policy diff`, equivalent", f"{command('policy', 'diff', 'CTT-2025', 'CTT-2025')[0]:.1f} s"
    yield "`ctt policy diff`, one boundary moved", f"{command('policy', 'diff', 'CTT-2025', changed)[0]:.1f} s"


def desk(scratch: Path) -> Iterator[Row]:
    folder = exam(scratch, 10_000)
    keys, serve = read_key(folder / "cases.key.jsonl")[:400], [*CTT, "serve", str(folder / "cases"), "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            start, line = timed(server.stdout.readline)
            url = next(word for word in line.split() if word.startswith("http"))

            def get(path: str, form: dict[str, str] | None = None) -> str:
                with urlopen(url + path, urlencode(form).encode() if form else None) as reply:
                    return str(reply.read().decode())

            yield "Desk: start, with 10,000 cases", f"{start:.0f} s"
            yield "Desk: the queue", median_ms(get, [f"?page={page}" for page in range(1, 22)])
            yield "Desk: a case", median_ms(get, [f"case/{key['case']}" for key in keys[:100]])
            drafts = [ctt.decide(folder / "cases" / f"{key['case']}.txt") for key in keys]
            letters = [draft for draft in drafts[:100] if draft.letter_body]
            yield (
                "Desk: a letter rechecked",
                median_ms(lambda d: get(f"check/{d.case}", {"letter": d.letter_body}), letters),
            )
            with ThreadPoolExecutor(20) as pool:
                pages = pool.map(get, [f"case/{draft.case}" for draft in drafts])
                tags = (f'id="decision"><span class="tag {draft.decision or "UNDECIDED"}"' for draft in drafts)
                right = sum(tag in page for tag, page in zip(tags, pages, strict=True))
            yield "Desk: 20 clients at once", f"{right} of {len(drafts)} pages right"
        finally:
            server.terminate()


def scale(scratch: Path) -> Iterator[Row]:
    for source in ("cases", "tables"):
        runs = []
        for folder in (exam(scratch, 10_000), exam(scratch, 100_000)):
            if source == "tables":
                command("export", folder / "cases", "--out", folder / "tables")
            options = ["--register", folder / "denials.csv", "--out", folder / "report.csv", "--jobs", 1]
            runs.append(command("audit", folder / source, *options))
        (small, _), (large, peak) = runs
        yield f"100,000 from {source}", f"{large:.0f} s, {large / small:.1f} × the time of 10,000, {peak:.0f} MB"


if __name__ == "__main__":
    parts = {"peers": against_peers, "single": single, "desk": desk, "scale": scale}
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, seed {SEED}")
    with TemporaryDirectory() as scratch:
        names = sys.argv[1:] or ["peers", "single", "desk"]
        table(["work", "result"], (row for name in names for row in parts[name](Path(scratch))))
