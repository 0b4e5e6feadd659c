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
class Capsule:
    """Level, with `length` between the centres of its caps."""

    length: float
    radius: float


@dataclass(frozen=True)
class RegularPolygon:
    sides: int
    radius: float

    @property
    def corners(self) -> Floats:
        turns = 2 * np.pi * np.arange(self.sides) / self.sides
        return self.radius * np.column_stack([np.cos(turns), np.sin(turns)])


Shape = Circle | Box | Capsule | RegularPolygon


@dataclass(frozen=True)
class Group:
    """Like bodies, one at each position."""

    shape: Shape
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
    limits: Pair | None = None


@dataclass(frozen=True)
class Drum:
    """A square of four walls, a metre thick, that turns about the origin."""

    side: float
    spin: float

    @property
    def walls(self) -> list[tuple[Pair, Pair]]:
        """The centre and the size of each."""
        out, long = (self.side + 1) / 2, self.side + 2
        upright = [((x, 0.0), (1.0, long)) for x in (-out, out)]
        return upright + [((0.0, y), (long, 1.0)) for y in (-out, out)]


@dataclass(frozen=True)
class Scene:
    """Friction and restitution are those of every pair, since engines mix them differently."""

    groups: Sequence[Group]
    gravity: float = G
    friction: float = 0.5
    restitution: float = 0
    sleep: bool = True
    hinges: Sequence[Hinge] = ()
    drum: Drum | None = None
    threads: int = 1


class Simulation(Protocol):
    """A scene in one engine. Rows and indices count the moving bodies, in the scene's order."""

    def step(self) -> None:
        """Advance by DT."""

    def positions(self) -> Floats: ...

    def angles(self) -> Floats: ...

    def velocities(self) -> Floats: ...

    def spins(self) -> Floats: ...

    def push(self, index: int, impulse: Pair, at: Pair) -> None: ...


class GameSimulation(Simulation, Protocol):
    """What a game does besides."""

    def add(self, scene: Scene, offset: Pair) -> None:
        """The bodies and hinges of another scene, moved."""

    def remove_first(self, count: int) -> None:
        """The oldest moving bodies, with their hinges."""

    def cast(self, starts: Floats, ends: Floats) -> Floats:
        """The share of each ray that comes before its first hit."""


Engine = Callable[[Scene], Simulation]


def advance(simulation: Simulation, seconds: float) -> Simulation:
    for _ in range(round(seconds / DT)):
        simulation.step()
    return simulation
