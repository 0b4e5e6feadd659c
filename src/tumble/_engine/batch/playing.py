"""Take every world through a program, on as many threads as have come.

A world's image changes only once all the operations are done. So one that fails, or that lacks
something which only Python can give, is left as it was.
"""

from tumble._engine.batch.images import give_up_world, keep_world, make_room, open_world, wipe
from tumble._engine.batch.reading import cell, read, read_joint_force, record, row_in
from tumble._engine.batch.types import (
    BAD_VALUE,
    CANCELLED,
    GET_JOINT_FORCE,
    OPEN,
    RAYCAST,
    RECORD,
    RESET,
    SET_BODY,
    SHELF_FULL,
    STEP,
    Bench,
    Operation,
    Pool,
    Program,
    open_header,
    open_pool,
    open_program,
)
from tumble._engine.batch.writing import is_valid, write
from tumble._engine.queries.search import search
from tumble._engine.runtime.parts import missing_parts
from tumble._engine.step import advance, measure_forces
from tumble._engine.types.data import NONE
from tumble._engine.types.queries import open_query
from tumble._engine.types.sim import DONE, NEEDS_PART, NEEDS_ROOM, PAUSED, Sim, open_sim
from tumble._jit import threads
from tumble._jit.addresses import Callee, address_of, flag_at
from tumble._jit.compile import entry, inline, kernel
from tumble._jit.memory import copy

CALLEES = {
    "advance": Callee(advance),
    "search": Callee(search),
    "measure_forces": Callee(measure_forces),
}
_advance, _search, _measure_forces = (callee.call for callee in CALLEES.values())

_WORK_BETWEEN_PAUSES = 200_000  # as for one world
_SPINS = 100_000  # some tenths of a millisecond
_LONGEST_RUN = 32  # of worlds that a thread takes at once
_HALF = 32  # bits
_FINISHED, _TROUBLED = range(2)


@entry
def play(address: int, rank: int, program: int) -> int:
    """Rank 0 starts a program, or with 0 goes on after a pause. Other ranks help, until idle.

    Returns DONE, PAUSED, BAD_VALUE, or NEEDS_ROOM if some world has another status than DONE.
    """
    pool = open_pool(address)
    if program:
        threads.add(pool.checking, 1)
        started = _start(pool, program)
        threads.add(pool.checking, -1)
        if not started:
            return BAD_VALUE
    bench, idle = pool.benches[rank], 0
    bench.work = 0
    while idle < _SPINS:
        if bench.world < bench.end or _take_run(pool, bench, rank):
            _visit_next(pool, bench)
            idle = 0
            if rank == 0 and bench.work > _WORK_BETWEEN_PAUSES:
                break
        elif rank == 0 and threads.read(pool.tallies[_FINISHED].tickets) == pool.places.count:
            return NEEDS_ROOM if pool.tallies[_TROUBLED].tickets.value else DONE
        else:
            idle += 1 - threads.read(pool.checking)
    return PAUSED


@inline
def _applies(operation: Operation, world: int) -> bool:
    return not operation.where.address or flag_at(cell(operation.where, world)).value


@kernel
def _start(pool: Pool, program: int) -> bool:
    """Says whether all the values are good."""
    operations, count = open_program(program).operations, pool.places.count
    for world in range(count if open_program(program).changes and not pool.retrying else 0):
        for index in range(operations.count):
            operation = operations[index]
            given = operation.kind >= SET_BODY and _applies(operation, world)
            if given and not is_valid(operation, world):
                pool.bad_operation, pool.bad_world = index, world
                return False
    pool.program = program
    pool.tallies[_FINISHED].tickets.value = pool.tallies[_TROUBLED].tickets.value = 0
    if count > 1:
        for bench in pool.benches:  # another thread may since have changed what it holds
            bench.holds = NONE
    for rank in range(pool.shares.count):
        first, end = count * rank // pool.shares.count, count * (rank + 1) // pool.shares.count
        tickets = pool.shares[rank].tickets
        threads.add(tickets, (end << _HALF | first) - tickets.value)
    return True


@inline
def _take_run(pool: Pool, bench: Bench, rank: int) -> bool:
    """From the start of its own share, which its cache holds, or else from the end of another."""
    for turn in range(pool.shares.count):
        share = pool.shares[(rank + turn) % pool.shares.count]
        while True:
            tickets = threads.read(share.tickets)
            first, end = tickets & ((1 << _HALF) - 1), tickets >> _HALF
            if first == end:
                break
            taken = min((end - first + 7) // 8, _LONGEST_RUN)
            rest = tickets - (taken << _HALF) if turn else tickets + taken
            if threads.replace(share.tickets, tickets, rest):
                bench.world = end - taken if turn else first
                bench.end, bench.taken = bench.world + taken, taken
                return True
    return False


@inline
def _visit_next(pool: Pool, bench: Bench) -> None:
    place = pool.places[bench.world]
    lacked = place.status == NEEDS_ROOM or place.status == NEEDS_PART or place.status == SHELF_FULL
    if lacked or not pool.retrying:
        status = _visit(pool, bench, open_program(pool.program), bench.world)
        if status == PAUSED:
            return
        if status != DONE:
            sim = open_sim(bench.sim)
            place.culprit = sim.culprit
            bench.parts_needed |= sim.parts_needed * (status == NEEDS_PART)
            give_up_world(pool, bench)
            if status > NEEDS_ROOM:
                wipe(pool, bench)
        if place.status != status:  # a needless write would cost a trip to another core's cache
            place.status = status
    if place.status != DONE:
        threads.add(pool.tallies[_TROUBLED].tickets, 1)
    bench.world += 1
    if bench.world == bench.end:
        threads.add(pool.tallies[_FINISHED].tickets, bench.taken)


@kernel
def _visit(pool: Pool, bench: Bench, program: Program, world: int) -> int:
    paused_at, bench.paused_at = bench.paused_at, NONE
    if pool.cancelled:
        return CANCELLED
    is_open, source = paused_at != NONE, pool.places[world].source
    for index in range(max(paused_at, 0), program.operations.count):
        operation = program.operations[index]
        if not _applies(operation, world):
            continue
        kind = operation.kind
        if kind == RESET or not (is_open or bench.holds == world):
            open_world(pool, bench, world, kind == RESET, program.looks_at)
            bench.work += 1 + pool.places[world].size // 4096
        is_open, bench.holds, sim = True, NONE, open_sim(bench.sim)
        row, out = row_in(operation.rows, source), cell(operation.values, world)
        if kind >= SET_BODY:
            write(sim, operation, row, world)
        elif kind == STEP:
            steps = 0 if index == paused_at else operation.width
            status = _step(pool, bench, sim, operation.step_length, steps)
            if status != DONE:
                bench.paused_at = index if status == PAUSED else NONE
                return status
        elif kind == RECORD:
            record(sim, cell(operation.rows, source), operation.width, out)
        elif kind == RAYCAST:
            _cast_rays(pool, bench, cell(operation.others, source), operation.width, out)
        elif kind == GET_JOINT_FORCE:
            if not _measure(pool, bench, sim):
                return NEEDS_ROOM
            read_joint_force(sim, row, out)
        elif kind == OPEN:
            bench.holds = world
        elif kind != RESET:
            read(sim, operation, row, row_in(operation.others, source), out)
    if is_open and program.changes:
        if not keep_world(pool, bench, world):
            return SHELF_FULL
        bench.holds = world
    return DONE


@kernel
def _step(pool: Pool, bench: Bench, sim: Sim, length: float, steps: int) -> int:
    sim.works_alone = True
    while True:
        status = _advance(pool.advance, (bench.sim, length, steps))
        bench.work, steps = bench.work + sim.work, 0
        if status != NEEDS_ROOM or not make_room(pool, bench):
            return status


@kernel
def _measure(pool: Pool, bench: Bench, sim: Sim) -> bool:
    """It spoils the world on the bench, which must not be kept. Says whether there was room."""
    while not missing_parts(sim):  # as after an edit
        if _measure_forces(pool.measure_forces, (bench.sim,)):
            break
        if not make_room(pool, bench):
            return False
    return True


@kernel
def _cast_rays(pool: Pool, bench: Bench, query: int, count: int, casts: int) -> None:
    copy(open_query(query), bench.query)
    rays, visits = (
        open_header(address_of(bench.query.casts)),
        open_header(address_of(bench.query.visits)),
    )
    rays.address, rays.capacity = casts, count
    visits.address, visits.capacity = bench.buffer, open_sim(bench.sim).nodes.capacity
    _search(pool.search, (bench.sim, bench.sim, address_of(bench.query), 0, count))
    bench.work += count // 4
