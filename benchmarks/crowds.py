"""Scenes that stress what piles do not: changing contacts, creation, sleep and queries."""

import math

import numpy as np

from benchmarks.piles import floor
from benchmarks.scene import (
    Box,
    Capsule,
    Circle,
    Drum,
    Floats,
    Group,
    Hinge,
    Pair,
    RegularPolygon,
    Scene,
    Shape,
)

_MIXED: tuple[Shape, ...] = (
    Circle(0.25),
    Box(0.5, 0.5),
    Capsule(0.3, 0.18),
    RegularPolygon(5, 0.3),
)


def _mixed(columns: int, rows: int, pitch: float, static: bool = False) -> list[Group]:
    """Four kinds of shape, at random on a lattice about the origin."""
    row, column = np.divmod(np.arange(columns * rows), columns)
    lattice = pitch * np.column_stack([column - (columns - 1) / 2, row - (rows - 1) / 2])
    random = np.random.default_rng(0)
    places = np.array_split(random.permutation(lattice), len(_MIXED))
    return [Group(shape, at, static=static) for shape, at in zip(_MIXED, places, strict=True)]


def drum() -> Scene:
    """2,000 shapes half a metre across, in a 36 m square that turns at 25° a second."""
    return Scene(_mixed(50, 40, 0.7), sleep=False, drum=Drum(36, math.radians(25)))


def shapes_of(scene: Scene) -> list[Shape]:
    return [group.shape for group in scene.groups if not group.static for _ in group.positions]


def sleepers() -> Scene:
    """10,000 boxes in 2,000 towers, and last a frictionless disc that slides beside them."""
    row, column = np.divmod(np.arange(10_000), 2000)
    towers = Group(Box(1, 1), np.column_stack([-2 - 1.5 * column, row + 0.5]))
    return Scene([floor(8000), towers, Group(Circle(0.5), [(0, 0.5)], velocity=(3, 0))])


def forest() -> Scene:
    """10,000 static shapes, two metres apart."""
    return Scene(_mixed(100, 100, 2.0, static=True))


def rays() -> tuple[Floats, Floats]:
    """10,000 of them, 50 m long, from clearings in the forest."""
    random = np.random.default_rng(1)
    starts = random.integers(-49, 50, (10_000, 2)).astype(np.float64) * 2
    heading = random.uniform(0, 7, 10_000)
    return starts, starts + 50 * np.column_stack([np.cos(heading), np.sin(heading)])


# A figure 1.8 m tall. Each limb: its parent, the end at which it hangs, its other end, its
# radius and its mass. The torso is part 0 and the head is part 1.
_LIMBS = [(None, (0, 1.0), (0, 1.35), 0.14, 32)] + [
    limb
    for side, first in ((-1, 2), (1, 6))
    for limb in (
        (0, (0.1 * side, 0.9), (0.14 * side, 0.48), 0.08, 8),
        (first, (0.14 * side, 0.48), (0.17 * side, 0.07), 0.07, 4),
        (0, (0.18 * side, 1.4), (0.42 * side, 1.2), 0.06, 2.5),
        (first + 2, (0.42 * side, 1.2), (0.66 * side, 1.0), 0.055, 2),
    )
]
DOLL_PARTS = len(_LIMBS) + 1
DOLL_STEPS = 300
"""How long each one stays."""


def ragdoll() -> Scene:
    groups: list[Group] = []
    hinges = [Hinge(0, 1, (0, 1.5), (-0.6, 0.6))]
    for parent, (x0, y0), (x1, y1), radius, mass in _LIMBS:
        if parent is not None:
            hinges.append(Hinge(parent, len(groups), (x0, y0), (-1.0, 1.0)))
        shape, angle = Capsule(math.hypot(x1 - x0, y1 - y0), radius), math.atan2(y1 - y0, x1 - x0)
        groups.append(Group(shape, [((x0 + x1) / 2, (y0 + y1) / 2)], angle, mass=mass))
        if parent is None:
            groups.append(Group(Circle(0.12), [(0, 1.62)], mass=5))
    return Scene(groups, hinges=hinges)


def drop_point(number: int) -> Pair:
    """6 m up, and spread by the golden ratio over 150 m."""
    return 150 * (0.618034 * number % 1 - 0.5), 6


def hinge_gaps(positions: Floats, angles: Floats) -> Floats:
    """Of every hinge of whole ragdolls."""
    doll = ragdoll()
    centres = (positions @ (1, 1j)).reshape(-1, DOLL_PARTS)
    turns = angles.reshape(-1, DOLL_PARTS) - [group.angle for group in doll.groups]

    def anchor(part: int, at: Pair) -> Floats:
        arm = complex(*at) - complex(*doll.groups[part].positions[0])
        return centres[:, part] + arm * np.exp(1j * turns[:, part])

    return np.abs([anchor(h.a or 0, h.at) - anchor(h.b, h.at) for h in doll.hinges]).ravel()
