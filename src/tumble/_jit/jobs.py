"""Fill the compile cache on several cores.

A job is a function that makes some kernels compile or load. Every process runs every job, and
claims each missing entry of the cache with a lock. It puts off a job that meets another's claim,
and loads that code later. So programs that start together share the work too, and since the system
frees a dead process's locks, a worker's failure costs only time.
"""

import os
import pickle
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread

from tumble._files import cleaning_up
from tumble._jit import cache
from tumble._jit.progress import Progress
from tumble._machine import spare_memory, usable_cores

Job = Callable[[], object]
"""One that pickle can find by its name."""

_MOST_WORKERS = 4  # the step is a third of the work, and is one job
_WORKER_BYTES = 3e8
_PATIENCE = 60.0  # seconds without progress, after which a claim's holder may have been suspended
_PAUSE = 0.05
_FINISHED = "tumble finished job"


class _Claimed(Exception):
    """Another process holds the lock."""


def run_jobs(jobs: Sequence[Job]) -> None:
    """Run them all in this process. At the first miss, start workers and show progress.

    Workers go from the last job to the first, so list those that share kernels side by side.
    """
    with ExitStack() as stack:
        progress = stack.enter_context(Progress(len(jobs)))

        def on_miss() -> None:
            if not progress.is_shown:
                progress.show()
                _start_workers(jobs, progress, stack)

        waiting, deadline = dict(enumerate(jobs)), time.monotonic() + _PATIENCE
        while waiting:
            for number, job in list(waiting.items()):
                if _attempt(job, on_miss, patient=time.monotonic() < deadline):
                    del waiting[number]
                    progress.finish(number)
                    deadline = time.monotonic() + _PATIENCE
            time.sleep(_PAUSE * bool(waiting))


def _attempt(job: Job, on_miss: Callable[[], None], patient: bool = True) -> bool:
    """Says whether it ran to its end."""
    with ExitStack() as claims, suppress(_Claimed):

        def claim(entry: Path) -> None:
            on_miss()
            if patient:
                with suppress(OSError):  # the folder takes no locks, so this process works alone
                    _lock(entry.stem, claims)

        claims.callback(cache.before_compiling.reset, cache.before_compiling.set(claim))
        job()
        return True
    return False


def _lock(name: str, stack: ExitStack) -> None:
    from filelock import FileLock, Timeout

    try:
        stack.enter_context(FileLock(cache.cache_folder() / "locks" / name, timeout=0))
    except Timeout:
        raise _Claimed from None
    except NotImplementedError as error:
        raise OSError from error


def _start_workers(jobs: Sequence[Job], progress: Progress, stack: ExitStack) -> None:
    """Each takes a numbered lock, which limits the workers of all who share the cache."""
    if not Path(sys.executable or "").name.lower().startswith("python"):
        return  # a packaged game, or a program that embeds Python, would start itself again
    room = int(spare_memory(_MOST_WORKERS * _WORKER_BYTES) / _WORKER_BYTES)
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
        "TUMBLE_CACHE_DIR": str(cache.cache_folder().parent),
    }
    unused = subprocess.DEVNULL
    for number in range(min(usable_cores() - 1, room, _MOST_WORKERS)):
        with suppress(_Claimed, OSError):
            _lock(f"worker-{number}", stack)
            command = [sys.executable, "-P", "-m", __name__, pickle.dumps(jobs).hex()]
            worker = subprocess.Popen(
                command, stdin=unused, stdout=subprocess.PIPE, stderr=unused, env=environment
            )
            stack.enter_context(worker)
            listener = Thread(target=_listen, args=(worker.stdout, progress), daemon=True)
            listener.start()
            stack.callback(listener.join)
            stack.enter_context(cleaning_up(worker.kill))


def _listen(lines: Iterable[bytes], progress: Progress) -> None:
    for line in lines:
        # A library may print too, and a worker may be killed in the middle of a line.
        if whole := re.search(rb"%b (\d+)\r?\n" % _FINISHED.encode(), line):
            progress.finish(int(whole[1]))


def _work(jobs: Sequence[Job]) -> None:
    for number in reversed(range(len(jobs))):
        if _attempt(jobs[number], lambda: None):
            print(_FINISHED, number, flush=True)  # which fails if the parent has been killed


if __name__ == "__main__":
    _work(pickle.loads(bytes.fromhex(sys.argv[1])))
