"""Times work, and builds the cases that it is timed on."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from corpus.build import build
from corpus.wording import BANKS

Returned = TypeVar("Returned")
Row = tuple[str, str]
ALL_BANKS, SEED = sorted(BANKS.glob("*.toml")), 2027
CTT = [sys.executable, "-m", "ctt"]


def timed(work: Callable[[], Returned]) -> tuple[float, Returned]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def median_ms(work: Callable[[Any], object], inputs: Iterable[Any]) -> str:
    return f"{1000 * statistics.median(timed(partial(work, each))[0] for each in inputs):.1f} ms"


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
