"""Where chunks run: in this process, in processes on this machine, or on a Dask cluster."""

import os
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from typing import Any

import loky
import psutil

from tumble._checks import show
from tumble._extras import require
from tumble._machine import usable_cores
from tumble.errors import InputError, SimulationError
from tumble.lab.sweeping.chunk import Columns, Function, Outcome, run_chunk
from tumble.lab.sweeping.task import PickledTask, run_task

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class WorkerDied(Exception):
    """A chunk was lost with the process that ran it."""


class Pool(ABC):
    @abstractmethod
    def room(self) -> int:
        """How many chunks may be in flight."""

    @abstractmethod
    def submit(self, inputs: Columns) -> Future[Any]: ...

    @abstractmethod
    def collect(self, future: Future[Any]) -> Outcome:
        """The outcome of a future that is done. Raises `WorkerDied`."""

    def close(self) -> None:  # noqa: B027
        """Stop whatever is still running."""


class ThisProcess(Pool):
    """A chunk runs when it is collected, so the one before has been saved by then."""

    def __init__(self, function: Function, vectorized: bool) -> None:
        self._job = function, vectorized

    def room(self) -> int:
        return 1

    def submit(self, inputs: Columns) -> Future[Any]:
        future: Future[Columns] = Future()
        future.set_result(inputs)
        return future

    def collect(self, future: Future[Any]) -> Outcome:
        return run_chunk(*self._job, future.result())


class Processes(Pool):
    """Each worker has an executor to itself, since one death breaks a whole executor."""

    def __init__(self, task: PickledTask, workers: int | None) -> None:
        self._task, self._workers = task, workers or usable_cores()
        self._idle: list[Any] = []
        self._busy: dict[Future[Any], Any] = {}

    def room(self) -> int:
        return self._workers

    def submit(self, inputs: Columns) -> Future[Any]:
        executor = self._idle.pop() if self._idle else self._start()
        try:
            future: Future[Any] = executor.submit(run_task, self._task, inputs)
        except BrokenExecutor:  # it died between two chunks
            return self.submit(inputs)
        self._busy[future] = executor
        return future

    def collect(self, future: Future[Any]) -> Outcome:
        executor = self._busy.pop(future)
        if isinstance(future.exception(), BrokenExecutor):
            executor.shutdown()
            raise WorkerDied
        self._idle.append(executor)
        return future.result()

    def close(self) -> None:
        for executor in (*self._busy.values(), *self._idle):
            executor.shutdown(kill_workers=True)

    def _start(self) -> Any:
        threads = str(max(1, usable_cores() // self._workers))
        limits = {name: os.environ.get(name, threads) for name in _THREAD_LIMITS}
        return loky.ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),), env=limits)


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


class Cluster(Pool):
    """Rows and results travel through the client, so workers need no shared disk."""

    def __init__(self, task: PickledTask, client: Any) -> None:
        self._dask = require("distributed", "cluster")
        if not isinstance(client, self._dask.Client) or client.status != "running":
            raise InputError(f"client is {show(client)}. Give an open dask.distributed.Client.")
        self._task, self._client = task, client
        self._executor = client.get_executor(pure=False)
        self._threads, self._counted_at = 0, -1.0

    def room(self) -> int:
        if time.monotonic() > self._counted_at + 1:  # workers come and go
            try:
                self._threads = sum(self._client.nthreads().values())
            except Exception as error:
                raise _lost(error) from error
            self._counted_at = time.monotonic()
        # A spare chunk hides the network's delay, and asks an adaptive cluster to grow.
        return 2 * self._threads + 1

    def submit(self, inputs: Columns) -> Future[Any]:
        try:
            return self._executor.submit(run_task, self._task, inputs)
        except Exception as error:
            raise _lost(error) from error

    def collect(self, future: Future[Any]) -> Outcome:
        try:
            return future.result()
        except self._dask.KilledWorker:  # Dask has already tried it on other workers
            raise WorkerDied from None
        except InputError:
            raise
        except Exception as error:
            raise _lost(error) from error

    def close(self) -> None:
        with suppress(Exception):  # there is nothing to cancel on a scheduler that is gone
            self._executor.shutdown(wait=False)


@contextmanager
def connect(address: str | None) -> Iterator[Any]:
    """Yield a Dask client, or None without an address."""
    if address is None:
        yield None
        return
    dask = require("distributed", "cluster")
    try:
        client = dask.Client(address, timeout="10s", set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot reach a scheduler at {address!r} ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from None
    with client:
        yield client


def _lost(error: Exception) -> SimulationError:
    return SimulationError(
        f"The cluster stopped working ({error!r}). Check that its scheduler is up and that its "
        "workers have this version of tumble, then run the sweep again."
    )
