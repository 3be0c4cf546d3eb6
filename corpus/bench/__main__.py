"""Prints the tables of docs/speed.md. Name parts to run only those; `scale` and `retail` run only when named."""

import compileall
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import urlopen

import ctt
from corpus.bench.clock import CTT, SEED, Row, command, exam, median_ms, timed
from corpus.bench.large import large
from corpus.bench.race import against_peers
from corpus.evaluate import table
from corpus.month import rulebook, tables
from corpus.month.build import build
from corpus.score import read_key


def single(scratch: Path) -> Iterator[Row]:
    files, checker = sorted((exam(scratch, 200) / "cases").iterdir()), ctt.Checker()
    runs = [command("decide", file) for file in files[:11]]
    yield "`ctt decide`, cold start", f"{statistics.median(s for s, _ in runs):.2f} s, {max(m for _, m in runs):.0f} MB"
    letters = [(file, body) for file in files if (body := checker.decide(file).letter_body)]
    yield "`decide`, warm", median_ms(checker.decide, files)
    yield "`explain`, warm", median_ms(checker.explain, files)
    yield "`verify`, warm", median_ms(lambda pair: checker.verify(*pair), letters)
    cases = exam(scratch, 10_000) / "cases"
    for name, *more in (("decide", "--json"), ("audit", "--register", cases.with_name("letters.csv"))):
        what = "`ctt decide`, with letters" if name == "decide" else "`ctt audit` of a register of letters"
        yield f"{what}: 10,000 files, one core", f"{command(name, cases, *more, '--jobs', 1)[0] / 10:.2f} ms a file"
    yield (
        "`ctt export`: 10,000 files",
        f"{command('export', cases, '--out', scratch / 'book.xlsx')[0] / 10:.2f} ms a file",
    )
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


def retail(scratch: Path) -> Iterator[Row]:
    runs = []
    for count in (10_000, 100_000):
        build(folder := scratch / f"retail-{count}", count, SEED)
        runs.append(command("decide", folder / "tables", "--policy", "RETAIL", "--json"))
    (small, _), (large, peak) = runs
    yield "RETAIL: 100,000 deductions", f"{large:.0f} s, {large / small:.1f} × the time of 10,000, {peak:.0f} MB"
    seconds, _ = timed(lambda: rulebook.decide(tables.read(folder / "tables")))
    yield "RETAIL: the hand-written rulebook on the same tables", f"{seconds:.0f} s"
    checker = ctt.Checker("RETAIL")
    cases = [*checker.locate(folder / "tables")]
    yield "RETAIL: deciding them from Python, once loaded", f"{timed(lambda: [*checker.decide_all(cases)])[0]:.0f} s"
    yield "RETAIL: `explain` on one of them, after that", median_ms(checker.explain, cases[:100])


if __name__ == "__main__":
    parts = {"peers": against_peers, "single": single, "large": large, "desk": desk, "scale": scale, "retail": retail}
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, seed {SEED}")
    # Installing a package compiles it, but an editable one may not have been.
    for package in ("ctt", "grammar", "solver"):
        compileall.compile_dir(package, quiet=1)
    with TemporaryDirectory() as scratch:
        names = sys.argv[1:] or ["peers", "single", "large", "desk"]
        table(["work", "result"], (row for name in names for row in parts[name](Path(scratch))))
