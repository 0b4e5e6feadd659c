"""An endless, dense and disordered packing of discs: one relaxed square, laid edge to edge."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble.world.sand.catalog import Material
from tumble.world.storage import Indices

DENSITY = 0.82
"""The share of the plane that is covered. Random discs jam at 0.84."""
_UNIFORM_DENSITY = 0.72  # any denser, and discs of one size form crystals
_DISCS = 1024
_GAIN = 0.25
_SCHEDULE = [(3, 0.3)] * 6 + [(10, 0.8)] * 6 + [(40, 0.93)] * 8
"""Iterations between searches for neighbours, and their momentum: cautious while discs move far."""
_SQUARES_AT_ONCE = 256


class Discs(NamedTuple):
    position: Floats
    radius: Floats

    def where(self, chosen: np.ndarray) -> "Discs":
        return Discs(self.position[chosen], self.radius[chosen])


def mean_area(material: Material) -> float:
    return np.pi * material.radius**2 * (1 + material.spread**2 / 3)


def squares_needed(material: Material, low: Floats, high: Floats) -> float:
    return float(np.prod((high - low) / (_square(material.spread)[1] * material.radius) + 2))


def packed(material: Material, seed: int, low: Floats, high: Floats) -> Iterator[Discs]:
    """Batches of the discs that lie wholly within a box."""
    square, side = _square(material.spread)
    random = np.random.default_rng(seed)
    position = square.position[:, random.permutation(2)] * random.choice([-1, 1], 2)
    position = (position + random.uniform(0, side, 2)) % side * material.radius
    radius, side = square.radius * material.radius, side * material.radius
    columns, rows = np.ceil((high - low) / side).astype(int)
    for first in range(0, columns * rows, _SQUARES_AT_ONCE):
        index = np.arange(first, min(first + _SQUARES_AT_ONCE, columns * rows))
        corners = low + side * np.stack([index % columns, index // columns], axis=1)
        discs = Discs((corners[:, None] + position).reshape(-1, 2), np.tile(radius, len(index)))
        (x, y), reach = discs.position.T, discs.radius
        across = (x - reach >= low[0]) & (x + reach <= high[0])
        yield discs.where(across & (y - reach >= low[1]) & (y + reach <= high[1]))


@lru_cache(maxsize=32)
def _square(spread: float) -> tuple[Discs, float]:
    """Discs of mean radius 1 in a square whose opposite edges are joined, and its side."""
    random = np.random.default_rng(0)
    radius = 1 + spread * np.linspace(-1, 1, _DISCS)
    density = np.interp(spread, [0, 0.15], [_UNIFORM_DENSITY, DENSITY])
    side = float(np.sqrt(np.pi * (radius**2).sum() / density))
    position, velocity = random.uniform(0, side, (2, _DISCS)), np.zeros((2, _DISCS))
    for iterations, momentum in _SCHEDULE:
        position = position % side % side  # the first can round up to `side`
        a, b, jump = _neighbours(position, 2 * radius.max() + 1, side)
        touching = radius[a] + radius[b]
        for _ in range(iterations):
            apart = position.take(a, axis=1) - position.take(b, axis=1) - jump
            overlap = np.maximum(touching / np.sqrt(apart[0] ** 2 + apart[1] ** 2) - 1, 0)
            for axis, push in enumerate(apart * overlap):
                force = np.bincount(a, push, _DISCS) - np.bincount(b, push, _DISCS)
                velocity[axis] = momentum * velocity[axis] + _GAIN * force
            position += velocity
    position = position % side % side
    a, b, jump = _neighbours(position, 2 * radius.max(), side)
    squeeze = (radius[a] + radius[b]) / np.hypot(*(position[:, a] - position[:, b] - jump))
    swell = float(squeeze.max(initial=1)) * (1 + 1e-6)  # parts the pairs that still overlap
    return Discs(position.T * swell, radius), side * swell


def _neighbours(position: Floats, reach: float, side: float) -> tuple[Indices, Indices, Floats]:
    """Both discs of each near pair, and the jump between them where an edge parts them."""
    from scipy.spatial import KDTree

    tree = KDTree(position.T, boxsize=np.full(2, side))
    a, b = tree.query_pairs(reach, output_type="ndarray").T.copy()
    return a, b, side * np.rint((position[:, a] - position[:, b]) / side)
