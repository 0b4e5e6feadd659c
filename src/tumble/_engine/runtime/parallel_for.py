"""Share a stage's work among threads.

Work is cut into rows, by rules that never look at the number of threads. A job on one row writes
nothing that a job on another reads, so the bits are the same whoever takes which, in any order.
"""

from collections.abc import Callable
from typing import Any

from tumble._engine.periodic import wrap_width
from tumble._engine.types.scratch import MOST_CHUNKS, Chunk, ThreadPool
from tumble._engine.types.sim import Sim, open_sim
from tumble._jit.compile import entry, inline, kernel
from tumble._jit.memory import clear
from tumble._jit.rows import Table
from tumble._jit.threads import add, address_of_job, address_of_row, read, replace, run_job

Job = Callable[[Sim, Any], None]

_SPINS = 20_000  # some tens of microseconds
_HALF = 32  # bits


@inline
def partition(sim: Sim, first: int, end: int, least: int) -> Table[Chunk]:
    """Split a range into chunks of about `least` items or more."""
    chunks = sim.chunks
    chunks.count = 1 if end - first < 2 * least else min((end - first) // least, MOST_CHUNKS)
    for index in range(chunks.count):
        chunk = chunks[index]
        clear(chunk)
        chunk.first, chunk.end = first, end
        if index + 1 < chunks.count:
            chunk.end = first = first + (end - first) // (chunks.count - index)
    return chunks


@inline
def parallel_for(sim: Sim, job: Job, rows: Table[Any]) -> None:
    """Run a job on each row."""
    _run(sim, job, rows, True)


@inline
def parallel_for_pairs(sim: Sim, job: Job, rows: Table[Any]) -> None:
    """For a job that calls `bring_near`, which in a wrapped world moves a body for a moment."""
    _run(sim, job, rows, wrap_width(sim) == 0)


@inline
def _run(sim: Sim, job: Job, rows: Table[Any], together: bool) -> None:
    if rows.count == 1:
        job(sim, rows[0])
    elif rows.count:
        first = address_of_row(rows, 0)
        stride = address_of_row(rows, 1) - first
        _hand_out(sim, address_of_job(job, sim, rows[0]), first, stride, rows.count, together)


@kernel
def _hand_out(sim: Sim, job: int, first: int, stride: int, count: int, together: bool) -> None:
    if together and sim.pool[0].open.value:
        pool = sim.pool[0]
        pool.job, pool.first, pool.stride, pool.done.value = job, first, stride, 0
        add(pool.tickets, (count << _HALF) - pool.tickets.value)
        _take_rows(sim, pool, False)
        while read(pool.done) < count:
            pass
        return
    # To and fro, so that each job starts on what the last left in the processor's cache.
    sim.backwards = not sim.backwards
    for done in range(count):
        run_job(job, sim, first + stride * (count - 1 - done if sim.backwards else done))


@kernel
def _take_rows(sim: Sim, pool: ThreadPool, from_the_end: bool) -> bool:
    """Working from both ends, two threads keep meeting the same bodies. Says if it found work."""
    found = False
    while True:
        tickets = read(pool.tickets)
        first, end = tickets & ((1 << _HALF) - 1), tickets >> _HALF
        if first == end:
            return found
        if replace(pool.tickets, tickets, tickets - (1 << _HALF) if from_the_end else tickets + 1):
            run_job(pool.job, sim, pool.first + pool.stride * (end - 1 if from_the_end else first))
            add(pool.done, 1)
            found = True


@entry
def run_worker(address: int, rank: int) -> bool:
    """Take rows until none has come for a while. Says whether the step still goes on."""
    sim = open_sim(address)
    pool, idle = sim.pool[0], 0
    while read(pool.open):
        idle = 0 if _take_rows(sim, pool, rank % 2 == 1) else idle + 1
        if idle > _SPINS:
            return True
    return False
