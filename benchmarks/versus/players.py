"""A scene at play in either engine, and the time that its steps take."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np

from benchmarks.scene import DT, Floats
from benchmarks.versus.layout import Scene


class Player(Protocol):
    @property
    def step(self) -> Callable[[], object]:
        """Advances by DT, with no Python between the call and the engine's own."""

    def poses(self) -> Floats:
        """x and y of a point fixed in each body, and the body's angle."""


class InTumble:
    def __init__(self, scene: Scene, **settings: Any) -> None:
        self.world = scene.world(**settings)
        self.step = partial(self.world.step, DT)

    def poses(self) -> Floats:
        bodies = self.world.bodies
        return np.column_stack([bodies.position, bodies.angle])


def in_box2d(scene: Scene, **settings: Any) -> Player:
    from benchmarks.versus.box2d import InBox2D  # tumble alone is measured without it

    return InBox2D(scene, **settings)


PLAYERS: dict[str, Callable[..., Player]] = {"tumble": InTumble, "Box2D": in_box2d}


def time_steps(player: Player, count: int) -> list[float]:
    """The seconds that each takes."""
    step, clock = player.step, time.perf_counter
    times = [clock()]
    for _ in range(count):
        step()
        times.append(clock())
    return list(np.diff(times))
