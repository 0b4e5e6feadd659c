"""How deep convex shapes overlap, judged from positions and angles alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from benchmarks.scene import Box, Capsule, Circle, Floats, Shape

_CORNERS = 6


def _hull(shape: Shape) -> tuple[Any, float]:
    """Its corners as complex numbers, with the last repeated, and the radius that rounds them."""
    if isinstance(shape, Circle):
        corners, radius = np.zeros((1, 2)), shape.radius
    elif isinstance(shape, Capsule):
        corners, radius = np.array([(-0.5, 0), (0.5, 0)]) * shape.length, shape.radius
    elif isinstance(shape, Box):
        square = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
        corners, radius = square * (shape.width, shape.height), 0.0
    else:
        corners, radius = shape.corners, 0.0
    return np.pad(corners, [(0, _CORNERS - len(corners)), (0, 0)], "edge") @ (1, 1j), radius


def depths(shapes: Sequence[Shape], positions: Floats, angles: Floats) -> tuple[Floats, Floats]:
    """Each pair that overlaps, and how deep. The gap is the widest along any face's normal, or
    along the line between two corners."""
    hulls = {shape: _hull(shape) for shape in set(shapes)}
    corners, radius = (np.array([hulls[shape][k] for shape in shapes]) for k in (0, 1))
    reach = (np.abs(corners).max(axis=1) + radius).max()
    pairs = KDTree(positions).query_pairs(2 * reach, output_type="ndarray")
    corners = corners * np.exp(1j * angles)[:, None] + (positions @ (1, 1j))[:, None]
    a, b = corners[pairs[:, 0]], corners[pairs[:, 1]]
    between = (b[:, :, None] - a[:, None, :]).reshape(len(pairs), _CORNERS**2)
    axes = np.hstack([-1j * (np.roll(a, -1, 1) - a), 1j * (np.roll(b, -1, 1) - b), between])
    with np.errstate(invalid="ignore"):  # an edge between repeated corners has no normal
        along = np.conj(axes / np.abs(axes))[:, :, None]
    gaps = (along * b[:, None]).real.min(axis=2) - (along * a[:, None]).real.max(axis=2)
    depth = radius[pairs].sum(axis=1) - np.nanmax(gaps, axis=1)
    return pairs[depth > 0], depth[depth > 0]
