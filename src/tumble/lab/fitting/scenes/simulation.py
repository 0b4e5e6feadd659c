"""A user's world as a model: built with some values, run, and read at the tracks' times."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tumble._checks import Floats, point, show
from tumble._machine import usable_cores
from tumble.draw.scene.interpolation import poses_at
from tumble.errors import InputError, TumbleError
from tumble.lab.fitting.estimation.solution import Interval
from tumble.lab.fitting.estimation.solve import Points
from tumble.lab.fitting.estimation.windows import Values
from tumble.recording.recording import Recording
from tumble.world.bodies.body import Body
from tumble.world.world import World

Markers = Mapping[str, tuple[Body, ArrayLike]]
"""Tracked points that are not centres of mass: each is a body, and a world point on it."""
Build = Callable[..., World | tuple[World, Markers]]

IMPOSSIBLE = TumbleError, ValueError, ArithmeticError
"""What values that make no sense may raise, in the user's function or in the run."""

_LONGEST_STEP = 1 / 60
_PATIENCE = 0.1  # seconds: an endless wait may not hear Ctrl-C
_UNEVEN_STEPS = 4  # to a sample, where samples fall between the rows and are interpolated


class Trial(NamedTuple):
    """A world that is ready to run, and each tracked point: its body, and its place on it."""

    world: World
    markers: list[tuple[str, complex]]


class Simulation:
    def __init__(
        self,
        build: Build,
        bounds: Mapping[str, Interval],
        names: Sequence[str],
        time: Floats,
        tolerance: float,
    ) -> None:
        """Steps are laid out so that evenly spaced samples at these times fall on them."""
        self._build, self.bounds, self._names, self._tolerance = build, bounds, names, tolerance
        spacing = time[-1] / round(time[-1] / np.median(np.diff(time)))
        is_even = np.abs(time / spacing - np.round(time / spacing)).max() < 0.02
        steps = max(math.ceil(spacing / _LONGEST_STEP - 0.01), 1 if is_even else _UNEVEN_STEPS)
        self._step = float(spacing / steps)

    def coarser(self, factor: float) -> "Simulation":
        other = copy(self)
        other._tolerance *= factor
        return other

    def prepare(self, values: Values) -> Trial:
        if not all(low <= values[name] <= high for name, (low, high) in self.bounds.items()):
            raise InputError("a value is out of its bounds")
        markers: Markers = {}
        match built := self._build(**values):
            case World() as world:
                pass
            case (World() as world, Mapping() as markers):
                pass
            case _:
                raise InputError(f"the function returned {show(built)}. Return the World.")
        if world.time:
            raise InputError(f"the world has run for {world.time:g} s. Return a new one each time.")
        world.tolerance = min(world.tolerance, self._tolerance)
        return Trial(world, [_marker(world, markers, name) for name in self._names])

    def can_build(self, values: Values) -> bool:
        try:
            self.prepare(values)
        except IMPOSSIBLE:
            return False
        return True

    def record(self, trial: Trial, duration: float) -> Recording:
        """The trial stays as it is, to be run again."""
        return self._run(trial.world.copy(), duration)

    def follow(self, trial: Trial, time: Floats) -> Points:
        return _follow(self.record(trial, time.max(initial=0)), trial, time)

    def __call__(self, time: Floats, each: Mapping[str, Floats]) -> Points:
        """Worlds are built on this thread, one after the other, and run on every core."""
        rows = np.hstack(list(each.values())).tolist()
        paths = np.full((len(rows), len(self._names), len(time)), np.nan, complex)
        cores, waiting = usable_cores(), deque[Future[None]]()

        def follow(index: int, trial: Trial) -> None:
            with suppress(*IMPOSSIBLE):
                paths[index] = _follow(self._run(trial.world, time[-1], check), trial, time)

        with _threads(cores) as (pool, check):
            for index, row in enumerate(rows):
                with suppress(*IMPOSSIBLE):
                    trial = self.prepare(dict(zip(each, row, strict=True)))
                    waiting.append(pool.submit(follow, index, trial))
                while len(waiting) > (2 * cores if index < len(rows) - 1 else 0):
                    if wait([waiting[0]], _PATIENCE).done:
                        waiting.popleft().result()
        return paths

    def _run(
        self, world: World, duration: float, progress: Callable[..., None] | None = None
    ) -> Recording:
        steps = math.ceil(duration / self._step - 1e-6)
        return world.run(steps * self._step, self._step, progress=progress)


@contextmanager
def _threads(count: int) -> Iterator[tuple[ThreadPoolExecutor, Callable[..., None]]]:
    """Also yields a progress callback, which ends the runs once the block is left, as by Ctrl-C."""
    pool, is_left = ThreadPoolExecutor(count), threading.Event()

    def check(*_: float) -> None:
        if is_left.is_set():
            raise KeyboardInterrupt

    try:
        yield pool, check
    finally:
        is_left.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _marker(world: World, markers: Markers, name: str) -> tuple[str, complex]:
    match markers.get(name):
        case None:
            return world[name].label, 0j
        case (Body() as body, at) if body in world:
            arm = complex(*point(f"The point of {name!r}", at)) - complex(*body.position)
            return body.label, arm * np.exp(-1j * body.angle)
        case other:
            raise InputError(f"the marker {name!r} is {show(other)}. Give (body, point).")


def _follow(run: Recording, trial: Trial, time: Floats) -> Points:
    labels, arms = zip(*trial.markers, strict=True)
    x, y, angle = poses_at(run, time, np.array([list(run).index(one) for one in labels])).T
    return x + 1j * y + np.array(arms)[:, None] * np.exp(1j * angle)
