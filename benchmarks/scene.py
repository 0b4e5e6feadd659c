"""A description of a scene that every engine can build, and what each offers once it has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

G = 9.81
DT = 1 / 60

Floats = NDArray[np.float64]
Pair = tuple[float, float]


@dataclass(frozen=True)
class Circle:
    radius: float


@dataclass(frozen=True)
class Box:
    width: float
    height: float


@dataclass(frozen=True)
class Group:
    """Like bodies, one at each position."""

    shape: Circle | Box
    positions: Floats | Sequence[Pair]
    angle: float = 0
    velocity: Pair = (0, 0)
    mass: float = 1
    inertia: float | None = None
    static: bool = False


@dataclass(frozen=True)
class Hinge:
    """A pin at a world point. `a` and `b` count the moving bodies, and None is the fixed world."""

    a: int | None
    b: int
    at: Pair


@dataclass(frozen=True)
class Scene:
    """Friction and restitution are those of every pair, since engines mix them differently."""

    groups: Sequence[Group]
    gravity: float = G
    friction: float = 0.5
    restitution: float = 0
    sleep: bool = True
    hinges: Sequence[Hinge] = ()


class Simulation(Protocol):
    """A scene in one engine. Rows and indices count the moving bodies, in the scene's order."""

    def step(self) -> None:
        """Advance by DT, on one thread."""

    def positions(self) -> Floats: ...

    def angles(self) -> Floats: ...

    def velocities(self) -> Floats: ...

    def spins(self) -> Floats: ...

    def push(self, index: int, impulse: Pair, at: Pair) -> None: ...


Engine = Callable[[Scene], Simulation]


def advance(simulation: Simulation, seconds: float) -> Simulation:
    for _ in range(round(seconds / DT)):
        simulation.step()
    return simulation
