"""Five classic experiments on sand. Sizes are in grain diameters, and there is no air."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

import tumble as tb
from benchmarks.sand_rigs import (
    DIAMETER,
    GRAINS_PER_SQUARE,
    add_column,
    add_rough_floor,
    advance,
    dropped_bed,
    loose_height,
    settled_bed,
)
from benchmarks.scene import DT, Floats, G

BEVERLOO_C, BEVERLOO_K = 1.22, 2.17


@dataclass(frozen=True)
class Heap:
    surface: Floats
    """(n, 2) points along the top, left to right."""
    angle_deg: float


def heap(rolling: float, count: int = 3000, seed: int = 0) -> Heap:
    """Pour a thin stream on a rough floor, and measure the flanks of what it builds."""
    tallest = float(np.sqrt(count / GRAINS_PER_SQUARE)) * DIAMETER  # were the flanks at 45°
    rate = 150
    world = tb.World()
    add_rough_floor(world, 3 * tallest)
    sand = world.add_sand(rolling=rolling, drag=None)
    spout = (0, tallest + 3 * DIAMETER)
    world.add_emitter(
        spout, width=6 * DIAMETER, rate=rate, velocity=(0, -0.6), sand=sand, limit=count, seed=seed
    )
    advance(world, count / rate + 3)
    surface = _surface(sand.position[_main_mass(sand)])
    x, y = surface.T
    # The stream blunts the tip and strays stretch the toe, so neither counts.
    flank = (y > 0.2 * y.max()) & (y < 0.8 * y.max())
    sides = (flank & (x < x[y.argmax()]), flank & (x > x[y.argmax()]))
    slopes = [abs(np.polyfit(x[side], y[side], 1)[0]) for side in sides]
    return Heap(surface, float(np.degrees(np.arctan(slopes)).mean()))


def _surface(position: Floats) -> Floats:
    """The highest grain in each strip two diameters wide."""
    downwards = position[np.argsort(-position[:, 1])]
    _, highest = np.unique(np.floor(downwards[:, 0] / (2 * DIAMETER)), return_index=True)
    return downwards[highest]


def _main_mass(sand: tb.Sand) -> np.ndarray[tuple[int], np.dtype[np.intp]]:
    """The indices of the largest group of grains that touch, which leaves out strays."""
    position, radius = sand.position, sand.radius
    first, second = KDTree(position).query_pairs(2.2 * radius.max(), output_type="ndarray").T
    distance = np.hypot(*(position[first] - position[second]).T)
    near = distance < 1.05 * (radius[first] + radius[second])
    links = coo_array((np.ones(near.sum()), (first[near], second[near])), shape=(len(sand),) * 2)
    _, group = connected_components(links, directed=False)
    return np.flatnonzero(group == np.bincount(group).argmax())


@dataclass(frozen=True)
class Flow:
    slots: Floats
    early: Floats
    """Grain area a second, in m²/s, while the silo goes from 85 % to 60 % full."""
    late: Floats
    """The same from 60 % to 35 %."""

    @property
    def rate(self) -> Floats:
        return 2 / (1 / self.early + 1 / self.late)

    @property
    def exponent(self) -> float:
        return _exponent(self.slots - BEVERLOO_K, self.rate)

    @property
    def coefficient(self) -> float:
        return float(np.mean(BEVERLOO_C * self.rate / published_flow(self.slots)))

    @property
    def unsteadiness(self) -> float:
        """The largest change of rate as the level falls. A liquid's would be 19 %."""
        return float(np.abs(self.late / self.early - 1).max())


def published_flow(slots: Floats) -> Floats:
    return np.asarray(BEVERLOO_C * np.sqrt(G) * ((slots - BEVERLOO_K) * DIAMETER) ** 1.5)


def beverloo(slots: Sequence[float] = (8, 12, 16, 20), width: int = 70, count: int = 12000) -> Flow:
    """Empty a flat-bottomed silo of free-rolling grains through each slot."""
    early, late = np.transpose([_discharge(slot, width, count) for slot in slots])
    return Flow(np.array(slots, float), early, late)


def _discharge(slot: float, width: int, count: int) -> Floats:
    half, lip = width * DIAMETER / 2, slot * DIAMETER / 2
    top = loose_height(2 * half, count)
    world = tb.World()
    for side in -1, 1:
        world.add_chain([(side * half, top), (side * half, 0), (side * lip, 0)])
    world.add_drain((-half, -40 * DIAMETER, half, -10 * DIAMETER))
    sand = settled_bed(2 * half, count).add_to(world, rolling=0)

    def area_left() -> float:
        return float(np.pi * np.sum(sand.radius[sand.position[:, 1] > 0] ** 2))

    left = [area_left()]
    marks = left[0] * np.array([0.85, 0.6, 0.35])
    patience = 3 * left[0] / published_flow(np.array(slot))
    while left[-1] > marks[-1]:
        if world.time > patience:
            return np.full(2, np.nan)  # an arch has blocked the slot
        world.step(DT)
        left.append(area_left())
    times = np.interp(-marks, -np.array(left), DT * np.arange(len(left)))
    return np.asarray(-np.diff(marks) / np.diff(times))


def silo(width: int, height: float) -> tb.World:
    """Rough walls `width` grains apart, over a loose plate that lies on the ground."""
    half, world = width * DIAMETER / 2, tb.World(sleep=False)
    world.add_ground(y=-half)
    for x in -half, half:
        world.add_chain([(x, 0.2 * DIAMETER), (x, height)])
    world.add_box(position=(0, -half / 2), size=(3 * half, half), density=8000, name="plate")
    return world


def floor_load(world: tb.World) -> float:
    """In a silo, in grains' weights."""
    loads = []
    for _ in range(30):
        world.step(DT)
        loads.append(sum(abs(contact.force[1]) for contact in world.contacts) / G)
    return float((np.mean(loads) - world["plate"].mass) / world.sands[0].mass.mean())


def janssen(count: int, width: int = 20, seed: int = 0) -> float:
    """The load on the floor once a column has been dropped in."""
    world = silo(width, loose_height(width * DIAMETER, count))
    add_column(world, width * DIAMETER, count, seed=seed)
    advance(world, 3)
    return floor_load(world)


@dataclass(frozen=True)
class RunOut:
    aspects: Floats
    """Each column's height over its half-width."""
    spreads: Floats
    """How far its edge advanced, over its half-width."""

    @property
    def shares(self) -> Floats:
        return self.spreads / published_run_out(self.aspects)

    @property
    def tall_exponent(self) -> float:
        tall = self.aspects > 2
        return _exponent(self.aspects[tall], self.spreads[tall])


def published_run_out(aspects: Floats) -> Floats:
    return np.where(aspects < 2, 2.5 * aspects, 3.25 * aspects**0.7)


def run_out(aspects: Sequence[float] = (1, 1.5, 3, 5, 8), half_width: int = 20) -> RunOut:
    """Take the walls from columns of free-rolling grains that stand on a rough floor."""
    return RunOut(*np.transpose([_collapse(aspect, half_width) for aspect in aspects]))


def _collapse(aspect: float, half_width: int) -> tuple[float, float]:
    half = half_width * DIAMETER
    bed = settled_bed(2 * half, round(2 * aspect * half_width**2 * GRAINS_PER_SQUARE))
    height = 2 * bed.position[:, 1].mean()
    world = tb.World()
    add_rough_floor(world, half * (3 + 3 * aspect))
    sand = bed.add_to(world, rolling=0)
    advance(world, 1 + 5 * np.sqrt(2 * height / G))
    reach = (np.ptp(sand.position[_main_mass(sand), 0]) + DIAMETER) / 2
    return height / half, reach / half - 1


def stillness(count: int = 5000, seconds: int = 10) -> Floats:
    """The RMS speed in m/s after each half second, of a bed that is not allowed to sleep."""
    world, sand = dropped_bed(count)
    speeds = []
    for _ in range(2 * seconds):
        advance(world, 0.5)
        speeds.append(np.sqrt(np.mean(np.sum(sand.velocity**2, axis=1))))
    return np.array(speeds)


def _exponent(x: Floats, y: Floats) -> float:
    x, y = np.log(x), np.log(y)
    return float(np.cov(x, y)[0, 1] / np.var(x, ddof=1))
