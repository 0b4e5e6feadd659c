"""The boxes, floors and beds that the experiments on sand share."""

from dataclasses import dataclass
from functools import cache

import numpy as np

import tumble as tb
from benchmarks.scene import DT, Floats

DIAMETER = 0.01
"""Of the mean grain, as `add_sand` makes it by default."""
GRAINS_PER_SQUARE = 1.03
"""In a settled bed, to each square one diameter a side."""


@dataclass(frozen=True)
class Bed:
    """Grains, to be put in any number of worlds."""

    position: Floats
    radius: Floats

    def add_to(self, world: tb.World, rolling: float) -> tb.Sand:
        return world.add_sand(
            positions=self.position, radius=self.radius, rolling=rolling, drag=None
        )


def advance(world: tb.World, seconds: float) -> None:
    for _ in range(round(seconds / DT)):
        world.step(DT)


def add_rough_floor(world: tb.World, half_width: float) -> None:
    """Teeth a grain apart, with tips at y = 0. On a flat floor, free discs roll away for ever."""
    steps = np.arange(-(teeth := round(2 * half_width / DIAMETER)), teeth + 1)
    world.add_chain(np.column_stack([steps / 2, -0.4 * (steps % 2)]) * DIAMETER, friction=1)


def add_column(
    world: tb.World, width: float, count: int, rolling: float = 0.3, seed: int = 0
) -> tb.Sand:
    """Loose grains above y = 0 and either side of x = 0, about to fall."""
    return _loose_bed(width, count, seed).add_to(world, rolling)


@cache
def _loose_bed(width: float, count: int, seed: int) -> Bed:
    """The lowest grains of a filled region, drawn apart to half as tall again."""
    region = (-width / 2, 0, width / 2, loose_height(width, count))
    sand = tb.World().add_sand(region=region, seed=seed)
    return Bed(sand.position[:count] * (1, 1.5), sand.radius[:count])


def loose_height(width: float, count: int) -> float:
    """Enough for `count` grains that do not touch."""
    return 2 * count * DIAMETER**2 / width + 2 * DIAMETER


def add_box(world: tb.World, width: float, height: float, friction: float = 0.5) -> None:
    half = width / 2
    world.add_chain([(-half, height), (-half, 0), (half, 0), (half, height)], friction=friction)


def twice_as_wide_as_deep(count: int) -> float:
    """The width of such a bed."""
    return float(np.sqrt(2 * count / GRAINS_PER_SQUARE) * DIAMETER)


def dropped_bed(count: int, sleep: bool = False, threads: int = 1) -> tuple[tb.World, tb.Sand]:
    """Loose grains in a box, where they will lie twice as wide as deep."""
    width = twice_as_wide_as_deep(count)
    world = tb.World(sleep=sleep, threads=threads)
    add_box(world, width, loose_height(width, count))
    return world, add_column(world, width, count)


@cache
def settled_bed(width: float, count: int) -> Bed:
    """Free-rolling grains that have come to rest between smooth walls."""
    world = tb.World()
    add_box(world, width, loose_height(width, count), friction=0)
    sand = add_column(world, width, count, rolling=0)
    advance(world, 2)
    return Bed(sand.position, sand.radius)
