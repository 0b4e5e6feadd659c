"""Run a world, and keep what happens."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import psutil

from tumble._checks import Floats
from tumble._engine.state import Tracked
from tumble._engine.step import observe
from tumble._engine.tape import COLUMNS
from tumble.errors import InputError
from tumble.world.energy import Energy
from tumble.world.outline import Subject
from tumble.world.recording import Recording
from tumble.world.roster import Roster
from tumble.world.stepping import take_steps

Progress = Callable[[float, float], object]
"""Takes the simulated seconds that are done, and their total."""

_MOST_STEPS = 1e12
_ROUNDING = 1e-9  # of a step: 0.3 s is three steps of 0.1 s, whatever the floats say


class Stretch(NamedTuple):
    """Evenly spaced rows of a recording."""

    rows: int
    interval: float
    steps_per_row: int


def plan_rows(duration: float, dt: float, record_every: float | None) -> list[Stretch]:
    """Rows fall on multiples of `record_every`, and on the end."""
    if duration / min(dt, record_every or dt) > _MOST_STEPS:
        shortest = "dt" if dt <= (record_every or dt) else "record_every"
        raise InputError(
            f"A run of {duration:g} s takes over {_MOST_STEPS:g} steps of "
            f"{min(dt, record_every or dt):g} s. Shorten it, or raise {shortest}."
        )

    def steps_in(interval: float) -> int:
        return max(1, math.ceil(interval / dt - _ROUNDING))

    if duration == 0:
        return []
    if record_every is None:
        return [Stretch(steps_in(duration), duration / steps_in(duration), 1)]
    rows = math.floor(duration / record_every + _ROUNDING)
    plan = [Stretch(rows, record_every, steps_in(record_every))] if rows else []
    rest = duration - rows * record_every
    if rest > _ROUNDING * record_every or not rows:
        plan.append(Stretch(1, rest, steps_in(rest)))
    return plan


class Recorder:
    """Lends the engine a tape, with a column for every body that exists during the run."""

    def __init__(self, roster: Roster, duration: float, plan: list[Stretch]) -> None:
        self._roster, self._storage = roster, roster.storage
        self._duration, self._plan = duration, plan
        self._rows = 1 + sum(stretch.rows for stretch in plan)
        self._start = float(self._storage.state["time"])
        self._subjects: list[Subject] = []
        self._labels: set[str] = set()
        self._seen = 0
        self._check_memory(len(roster.entries))
        self._frames = np.empty((self._rows, len(roster.entries), COLUMNS))
        self._energy = np.empty((self._rows, 2))
        self._tracked = _untracked(len(roster.entries))

    def run(self, on_step: Callable[[], object] | None, progress: Progress | None) -> Recording:
        storage = self._storage

        def report() -> None:
            if progress:
                progress(
                    min(float(storage.state["time"]) - self._start, self._duration), self._duration
                )

        try:
            storage.attach("energy_tape", self._energy, 0)
            self._track_new_bodies()
            observe(storage.address, True)
            for rows, interval, steps in self._plan:
                storage.state["steps_per_row"], storage.state["steps_since_row"] = steps, 0
                if on_step is None:
                    take_steps(self._roster, interval / steps, rows * steps, report)
                    continue
                for _ in range(rows * steps):
                    if self._seen != self._roster.created:
                        self._track_new_bodies()
                    take_steps(self._roster, interval / steps, 1)
                    on_step()
                    report()
        finally:
            storage.state["steps_per_row"] = 0
            for name in ("tape", "energy_tape", "tracked"):
                storage.attach(name, np.empty(0), 0)
        if progress:
            progress(self._duration, self._duration)
        frames = self._frames[:, : len(self._subjects)]
        return Recording(self._times(), self._subjects, frames, Energy(*self._energy.T))

    def _times(self) -> Floats:
        times = np.arange(self._rows) * (self._plan[0].interval if self._plan else 0.0)
        times[-1] = self._duration
        return self._start + times

    def _track_new_bodies(self) -> None:
        entries = self._roster.entries
        slots = list(takewhile(lambda slot: entries[slot].serial > self._seen, reversed(entries)))
        slots.reverse()
        first, written = len(self._subjects), self._storage.count("energy_tape") // 2
        if first + len(slots) > len(self._tracked):
            self._widen((first + len(slots)) * 3 // 2, written)
        for column, slot in enumerate(slots, first):
            self._tracked[column] = slot, entries[slot].serial
            subject = self._roster.subject(slot)
            if subject.label in self._labels:  # it took the name of a body that has gone
                subject = replace(subject, label=f"{subject.label}#{entries[slot].serial}")
            self._labels.add(subject.label)
            self._subjects.append(subject)
        self._seen = self._roster.created
        self._storage.attach("tracked", self._tracked, len(self._tracked))
        self._storage.attach("tape", self._frames, written * len(self._tracked) * COLUMNS)

    def _widen(self, width: int, written: int) -> None:
        self._check_memory(width)
        frames, tracked = np.empty((self._rows, width, COLUMNS)), _untracked(width)
        frames[:written] = np.nan
        frames[:written, : len(self._tracked)] = self._frames[:written]
        tracked[: len(self._tracked)] = self._tracked
        self._frames, self._tracked = frames, tracked

    def _check_memory(self, width: int) -> None:
        row_bytes = 8 * (width * COLUMNS + 3)
        if self._rows * row_bytes < 1e7:
            return
        # Half, since tables and pictures of a recording need room too.
        budget = psutil.virtual_memory().available / 2
        if self._rows * row_bytes > budget:
            interval = self._duration / max(1.0, 0.8 * budget / row_bytes)
            unit = 10 ** math.floor(math.log10(interval))
            raise InputError(
                f"Recording {width:,} bodies {self._rows:,} times takes "
                f"{self._rows * row_bytes / 1e9:,.1f} GB, and {budget / 1e9:.1f} GB can be spared. "
                f"Use record_every={math.ceil(interval / unit) * unit:g} or more."
            )


def _untracked(count: int) -> np.ndarray[tuple[int], np.dtype[np.void]]:
    tracked = np.zeros(count, Tracked.dtype)
    tracked["generation"] = -1
    return tracked
