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
    """Each pair that overlaps, and how deep."""
    hulls = {shape: _hull(shape) for shape in set(shapes)}
    corners, radius = (np.array([hulls[shape][k] for shape in shapes]) for k in (0, 1))
    corners = corners * np.exp(1j * angles)[:, None] + (positions @ (1, 1j))[:, None]
    pairs = close_pairs(corners, radius)
    depth = depths_of_pairs(corners, radius, pairs)
    return pairs[depth > 0], depth[depth > 0]


def close_pairs(corners: Any, radius: Floats) -> Any:
    """Those whose bounding circles meet. The larger of each pair looks for the smaller."""
    centres = corners.mean(axis=1)
    reach = np.abs(corners - centres[:, None]).max(axis=1) + radius
    points = np.column_stack([centres.real, centres.imag])
    found = KDTree(points).query_ball_point(points, 2 * reach)
    a, b = np.repeat(np.arange(len(found)), list(map(len, found))), np.concatenate(found)
    rank = np.argsort(np.argsort(reach))
    close = (rank[a] > rank[b]) & (np.abs(centres[a] - centres[b]) < reach[a] + reach[b])
    return np.column_stack([a, b])[close]


def depths_of_pairs(corners: Any, radius: Floats, pairs: Any) -> Floats:
    """The gap is the widest along any face's normal, or along the line between two corners."""
    a, b = corners[pairs[:, 0]], corners[pairs[:, 1]]
    between = (b[:, :, None] - a[:, None, :]).reshape(len(pairs), corners.shape[1] ** 2)
    axes = np.hstack([-1j * (np.roll(a, -1, 1) - a), 1j * (np.roll(b, -1, 1) - b), between])
    with np.errstate(invalid="ignore"):  # an edge between repeated corners has no normal
        along = np.conj(axes / np.abs(axes))[:, :, None]
    gaps = (along * b[:, None]).real.min(axis=2) - (along * a[:, None]).real.max(axis=2)
    depth: Floats = radius[pairs].sum(axis=1) - np.nanmax(gaps, axis=1)
    return depth
