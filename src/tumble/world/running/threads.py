"""The threads that help a large world through its steps."""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from threading import Lock

from tumble._engine.runtime.parallel_for import run_worker
from tumble._machine import usable_cores
from tumble.world.storage import Storage

_DEFAULT_MOST = 8  # beyond it the stages that one thread does alone take most of a step
_give_way = getattr(os, "sched_yield", partial(time.sleep, 0))


def _default_threads() -> int:
    """OMP_NUM_THREADS is how sweeps, Dask and batch systems tell a process its share."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if share.isdecimal() and int(share) else _DEFAULT_MOST


@cache
def _workers_of(process: int) -> tuple[ThreadPoolExecutor, Lock]:
    """By process, since threads do not survive a fork."""
    run_worker.compile("(int64, int64)")  # type: ignore[attr-defined]
    return ThreadPoolExecutor(usable_cores(), "tumble"), Lock()


def start_workers() -> tuple[ThreadPoolExecutor, Lock]:
    return _workers_of(os.getpid())


@contextmanager
def workers(storage: Storage, threads: int | None) -> Iterator[None]:
    """While one world has the workers, others step on their own threads alone."""
    storage.sim["works_alone"] = threads == 1
    count = min(threads or _default_threads(), usable_cores()) - 1
    if not (count and start_workers()[1].acquire(blocking=False)):
        yield
        return
    pool, taken = start_workers()
    is_open = storage.tables["pool"]["open"]["value"]
    try:
        is_open[0] = True
        for rank in range(1, count + 1):
            pool.submit(_work, storage.address, rank, vars(storage).copy())
        yield
    finally:
        is_open[0] = False
        taken.release()


def _work(address: int, rank: int, _kept_alive: object) -> None:
    while run_worker(address, rank):
        _give_way()
