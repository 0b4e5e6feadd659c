"""Drive the compiled batch: send threads, give it what it lacks, and name the worlds that fail."""

import os
import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from threading import RLock
from typing import Any

import numpy as np

from tumble._checks import floats
from tumble._engine.batch import types
from tumble._engine.batch.playing import CALLEES, play
from tumble._engine.batch.types import BAD_VALUE, SHELF, SHELF_FULL, Bench, Layout, Share
from tumble._engine.policy import MOST_TICKS
from tumble._engine.runtime.parts import load_parts
from tumble._engine.types.data import NONE
from tumble._engine.types.sim import DONE, NOT_FINITE, PAUSED, STEP_TOO_LONG, TOO_MANY_PAIRS, Sim
from tumble._jit.rows import header
from tumble._machine import usable_cores
from tumble.errors import InputError, SimulationError
from tumble.world.batch.program import Program
from tumble.world.batch.shelves import Bytes, Shelves
from tumble.world.batch.sources import Sources
from tumble.world.storage import DTYPES, GROWTH, KEPT_TABLES, LEADERS, Contents, Storage

_CALLS = {types.STEP: "advance", types.RAYCAST: "search", types.GET_JOINT_FORCE: "measure_forces"}
_WORTH_THREADS = 1000  # worlds, for a program that takes no step
_MOST_NAMED = 8


class WorldsFailed(SimulationError):
    """Some worlds of a batch could not complete a step."""

    worlds: list[int]


@cache
def _workers_of(process: int) -> ThreadPoolExecutor:
    """By process, since threads do not survive a fork."""
    return ThreadPoolExecutor(usable_cores(), "tumble-batch")


def _allowed_threads() -> int:
    """OMP_NUM_THREADS is how sweeps, Dask and batch systems tell a process its share."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if share.isdecimal() and int(share) else usable_cores()


def _layouts(names: Any) -> Any:
    places, rows = Sim.numba_type.fields, []
    for name in names:
        growth = GROWTH[name]
        own, leader = places[name][0], places[growth.leader or name][0]
        rows.append((own, leader, growth.times, DTYPES[name].itemsize, growth.factor))
    return np.array(rows, Layout.dtype)


class Pool:
    """The worlds of a batch, and a bench for each thread to open them on."""

    def __init__(
        self,
        sources: Sources,
        shelves: Shelves,
        reference: Bytes | None,
        capacities: dict[str, int],
        threads: int | None,
    ) -> None:
        self.sources, self.shelves, self.reference = sources, shelves, reference
        self.count, self.threads, self.lock = len(shelves.places), threads, RLock()
        ranks = min(threads or _allowed_threads(), usable_cores(), self.count)
        self._helpers: dict[int, Future[int] | None] = dict.fromkeys(range(1, ranks))
        self._playing: Program | None = None
        self._tables = {
            "layouts": _layouts(GROWTH),
            "kept": _layouts(KEPT_TABLES),
            "starts": np.array([image.ctypes.data for image in sources.images], np.int64),
            "places": shelves.places,
            "shelves": shelves.rows,
            "shares": np.zeros(ranks, Share.dtype),
            "benches": np.zeros(ranks, Bench.dtype),
            "tallies": np.zeros(2, Share.dtype),
        }
        self._tables["benches"]["paused_at"] = NONE
        record = np.zeros(1, types.Pool.dtype)
        self._record, self._address = record[0], record.ctypes.data
        for name, array in self._tables.items():
            self._record[name] = header(array)
        self._record["slack"] = shelves.slack
        self._record["reference"] = 0 if reference is None else reference.ctypes.data
        self._build_benches(capacities)

    def __reduce__(self) -> tuple[Any, ...]:
        return Pool, (self.sources, self.shelves, self.reference, self._capacities, self.threads)

    def copy(self) -> "Pool":
        with self.lock:
            shelves = self.shelves.copy()
            return Pool(self.sources, shelves, self.reference, self._capacities, self.threads)

    def prepare(self, program: Program) -> None:
        """Load the kernels that it calls."""
        for kind in program.kinds & _CALLS.keys():
            if not self._record[_CALLS[kind]]:
                self._record[_CALLS[kind]] = CALLEES[_CALLS[kind]].load()

    def play(self, program: Program) -> None:
        self.prepare(program)
        self.replay(program)

    def replay(self, program: Program) -> None:
        """Of one that is prepared."""
        with self.lock:
            before = program.overwritten and [(x, x.copy()) for x in program.overwritten.values()]
            status = self._go_through(program)
            if status == BAD_VALUE:
                self._refuse(program)
            elif status != DONE:
                self._see_through(program, before)

    def contents(self, world: int) -> Contents:
        """The rows are views of a bench, good while the lock is held."""
        program, alone = Program(), np.zeros(self.count, bool)
        alone[world] = True
        program.add(types.OPEN, where=alone)
        self.replay(program)
        storage = self._storages[int(np.argmax(self._tables["benches"]["holds"] == world))]
        capacities = {name: int(storage.sim[name]["capacity"]) for name in LEADERS}
        return storage.__getstate__()._replace(capacities=capacities)

    def _build_benches(self, capacities: dict[str, int]) -> None:
        """Even capacities make every table a whole number of words."""
        capacities = {name: capacity + capacity % 2 for name, capacity in capacities.items()}
        empty = Contents(np.zeros(1, Sim.dtype), {}, {}, capacities)
        benches = self._tables["benches"]
        storages = [Storage.holding(empty) for _ in benches]
        size = Sim.dtype.itemsize + sum(storages[0].tables[name].nbytes for name in KEPT_TABLES)
        lent = [
            (
                storage.record.copy(),
                np.empty(size + size // 32 + 1024, np.uint8),
                np.zeros(len(GROWTH), np.int64),
                np.zeros(len(GROWTH), np.int64),
            )
            for storage in storages
        ]
        self._capacities, self._storages, self._lent = capacities, storages, lent
        for bench, storage, (blank, buffer, filled, wanted) in zip(
            benches, storages, lent, strict=True
        ):
            bench["sim"], bench["blank"] = storage.address, blank.ctypes.data
            bench["buffer"], bench["holds"] = buffer.ctypes.data, NONE
            bench["filled"], bench["wanted"] = header(filled), header(wanted)

    def _go_through(self, program: Program) -> int:
        if self._playing:
            self._cancel()
        if self._helpers and (types.STEP in program.kinds or self.count >= _WORTH_THREADS):
            self._call_helpers()
        self._playing = program
        try:
            status = play(self._address, 0, program.address)
            while status == PAUSED:
                self._call_helpers()  # any that gave up before there was work
                time.sleep(0)
                status = play(self._address, 0, 0)
        except BaseException:
            self._cancel()
            raise
        self._playing = None
        return status

    def _call_helpers(self) -> None:
        """Each waits in the kernel for a while, so in a busy loop they are there already."""
        for rank, helper in self._helpers.items():
            if helper is None or helper.done():
                self._helpers[rank] = _workers_of(os.getpid()).submit(self._help, rank)

    def _help(self, rank: int) -> int:
        return play(self._address, rank, 0)

    def _cancel(self) -> None:
        """Other threads must be out of the arrays before those can go."""
        self._record["cancelled"] = True
        while self._record["program"] and play(self._address, 0, 0) == PAUSED:
            time.sleep(0)
        self._record["cancelled"], self._playing = False, None

    def _see_through(self, program: Program, before: Any) -> None:
        statuses = self.shelves.places["status"]
        try:
            self._record["retrying"] = True
            while True:
                for result, old in before:
                    result[statuses != DONE] = old[statuses != DONE]
                if not self._serve(statuses):
                    break
                self._go_through(program)
        finally:
            self._record["retrying"] = False
        if (failed := np.flatnonzero(statuses != DONE)).size:
            raise self._failure(failed.tolist())

    def _serve(self, statuses: Any) -> bool:
        """Give worlds what they lacked. Says whether there was anything to give."""
        benches = self._tables["benches"]
        full = np.unique(np.flatnonzero(statuses == SHELF_FULL) // SHELF).tolist()
        for shelf in full:
            self.shelves.tidy(shelf)
        parts = int(np.bitwise_or.reduce(benches["parts_needed"]))
        benches["parts_needed"] = 0
        load_parts(parts)
        wanted = np.max([lent[-1] for lent in self._lent], axis=0).tolist()
        larger = {name: size * 5 // 4 for name, size in zip(GROWTH, wanted, strict=True) if size}
        if larger:
            self._build_benches(self._capacities | larger)
        return bool(full or parts or larger)

    def _refuse(self, program: Program) -> None:
        name, values, points, allowed = program.given[self._record["bad_operation"]]
        world = int(self._record["bad_world"])
        floats(f"{name}[{world}]", values[world], allowed)
        floats(f"at[{world}]", 0 if points is None else points[world])
        raise InputError(f"{name}[{world}] has the same point twice in a row. Move one of them.")

    def _failure(self, worlds: list[int]) -> SimulationError:
        place = self.shelves.places[worlds[0]]
        if place["status"] == NOT_FINITE:
            entries = self.sources.worlds[place["source"]]._registry.entries
            label = entries[int(place["culprit"])].label
            why = f"the motion of {label!r} overflows. Reduce its speed or the forces on it"
        elif place["status"] == TOO_MANY_PAIRS:
            why = "too many bodies lie on top of each other. Spread them out"
        elif place["status"] == STEP_TOO_LONG:
            why = f"the step needs over {MOST_TICKS:g} rounds of collision. Take a shorter one"
        else:
            why = "the step needs Python, which a batch does not run. Step batch.world(i) alone"
        more = ", ".join(map(str, worlds[1:_MOST_NAMED])) + ", ..." * (len(worlds) > _MOST_NAMED)
        error = WorldsFailed(
            f"In world {worlds[0]}, {why}, or reset that world."
            + (f" {len(worlds) - 1:,} more failed too: {more}." if more else "")
            + " A world that failed is as it was before this call, and the others have gone on."
        )
        error.worlds = worlds
        return error
