"""Runs one piece of work on many cases, in this process, in several, or on a cluster. Results keep their order."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from itertools import chain, islice
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")
Work = Callable[[list[Task]], list[Result]]
CHUNK = 100
"""Tasks go to the work this many at a time. Taking them through each stage together keeps its code in cache."""
CHUNK_BYTES = 500_000
"""Large cases go fewer at a time, since a chunk is all in memory at once."""
WORTH_PROCESSES = 1500
"""Below this many cases, starting processes costs more than it saves."""


def run(
    work: Work[Task, Result],
    lost: Callable[[Task, str], Result],
    tasks: Iterable[Task],
    jobs: int | None = 1,
    cluster: str | None = None,
    size: Callable[[Task], int] = lambda _: 0,
) -> Iterator[Result]:
    """`jobs` of None picks a number to suit the batch. `lost` gives the result of a task that no worker survived."""
    tasks = iter(tasks)
    if jobs is None and not cluster:
        head = list(islice(tasks, WORTH_PROCESSES))
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        tasks, jobs = chain(head, tasks), min(cores, 8) if len(head) == WORTH_PROCESSES else 1
    chunks = _chunks(tasks, size)
    if cluster:
        from ctt.cluster import connected

        with connected(cluster) as workers:
            yield from _spread(work, lost, chunks, lambda: workers, 3 * workers.threads(), workers.wait_for)
    elif jobs and jobs > 1:
        yield from _spread(work, lost, chunks, lambda: _processes(jobs), 3 * jobs)
    else:
        for chunk in chunks:
            yield from work(chunk)


def _chunks(tasks: Iterator[Task], size: Callable[[Task], int]) -> Iterator[list[Task]]:
    for first in tasks:
        chunk, total = [first], size(first)
        for task in islice(tasks, CHUNK - 1) if total < CHUNK_BYTES else ():
            chunk.append(task)
            if (total := total + size(task)) >= CHUNK_BYTES:
                break
        yield chunk


def _processes(jobs: int) -> Executor:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Z3 does not survive a fork.
    return ProcessPoolExecutor(jobs, get_context("spawn"), _follow_the_parent)


def collect_seldom() -> None:
    """Only for a process of ctt's own. A batch makes many objects and few cycles."""
    gc.set_threshold(100_000, 20, 100)


def _follow_the_parent() -> None:
    """Ctrl-C is the parent's to handle, and a worker ends when the parent does, however that comes about."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _spread(
    work: Work[Task, Result],
    lost: Callable[[Task, str], Result],
    chunks: Iterator[list[Task]],
    start: Callable[[], Executor],
    ahead: int,
    wait_for: Callable[[Future[list[Result]]], None] = lambda _: None,
) -> Iterator[Result]:
    """Keeps `ahead` chunks in flight. A chunk that fails is tried once more, on its own and with fresh workers."""
    pool = start()
    flying: deque[tuple[list[Task], Future[list[Result]]]] = deque()

    def send(chunk: list[Task]) -> Future[list[Result]]:
        try:
            return pool.submit(work, chunk)
        except RuntimeError as error:
            failed: Future[list[Result]] = Future()
            failed.set_exception(error)
            return failed

    try:
        while True:
            while len(flying) < ahead and (chunk := next(chunks, [])):
                flying.append((chunk, send(chunk)))
            if not flying:
                return
            chunk, future = flying.popleft()
            wait_for(future)
            if future.exception():
                pool.shutdown()
                pool = start()
                wait_for(future := send(chunk))
            if error := future.exception():
                pool.shutdown()
                pool = start()
                yield from (
                    lost(task, f"a worker died or failed twice on its share of the batch ({error!r})") for task in chunk
                )
            else:
                yield from future.result()
    finally:
        for _, future in flying:
            future.cancel()
        pool.shutdown()
