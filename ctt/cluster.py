"""A Dask cluster as an executor that says so when it loses its scheduler or all its workers."""

import logging
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import contextmanager, suppress
from time import monotonic, sleep
from typing import Any

from grammar.diagnostic import CttError

PATIENCE = 30.0
"""Seconds to wait for a worker."""


class Cluster(Executor):
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._executor: Executor = client.get_executor(pure=False)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if self._client.status != "running":
            raise self._gone()
        return self._executor.submit(fn, *args, **kwargs)

    def threads(self) -> int:
        """Waits until there is a worker."""
        deadline, told = monotonic() + PATIENCE, False
        while not (count := self._count()):
            if monotonic() > deadline:
                raise CttError(f"the Dask scheduler at {self._address} has had no worker for {PATIENCE:.0f} s")
            if not told:
                print(f"ctt: waiting up to {PATIENCE:.0f} s for a worker at {self._address}", file=sys.stderr)
            told = True
            sleep(0.2)
        return count

    def wait_for(self, future: Future[Any]) -> None:
        while not future.cancelled() and not wait([future], timeout=1).done:
            self.threads()
        if future.cancelled():
            raise self._gone()
        if future.exception():
            self.threads()

    def _count(self) -> int:
        if self._client.status != "running":
            raise self._gone()
        try:
            return sum(self._client.sync(self._client.scheduler.ncores, callback_timeout=PATIENCE).values())
        except (OSError, RuntimeError, AttributeError):
            raise self._gone() from None

    def _gone(self) -> CttError:
        return CttError(f"the Dask scheduler at {self._address} stopped answering, so the batch is not complete")


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise CttError("--cluster needs Dask", help="install ctt with its `cluster` extra") from None
    # Dask logs a traceback for each broken connection, which the errors here already cover.
    loggers = {
        logger: logger.level for logger in map(logging.getLogger, ("distributed", "distributed.client", "tornado"))
    }
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        try:
            client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CttError(f"no Dask scheduler answers at {address}: {error}") from None
        try:
            yield Cluster(client, address)
        finally:
            with suppress(OSError):
                client.close(timeout=2)
    finally:
        for logger, level in loggers.items():
            logger.setLevel(level)
