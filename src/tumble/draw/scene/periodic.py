"""The periodic boundary, which joins a world's left and right edges. `None` is a world without."""

import numpy as np

from tumble._checks import Floats

Boundary = tuple[float, float] | None


def laps(step: Floats, expected: Floats | float, boundary: Boundary) -> Floats:
    """What to add to a step in x to undo its crossings, given roughly how long it should be."""
    if boundary is None:
        return np.zeros_like(step)
    width = boundary[1] - boundary[0]
    return np.nan_to_num(np.round((expected - step) / width)) * width


def folded(x: Floats, boundary: Boundary) -> Floats:
    return x if boundary is None else boundary[0] + (x - boundary[0]) % (boundary[1] - boundary[0])


def echoes(x: Floats, reach: Floats, boundary: tuple[float, float]) -> Floats:
    """Where something that straddles the boundary shows on the other side; NaN for the rest."""
    left, right = boundary
    shift = np.select([np.abs(x - left) < reach, np.abs(x - right) < reach], [1.0, -1.0], np.nan)
    return x + shift * (right - left)


def cut(paths: Floats, boundary: Boundary) -> Floats:
    """`paths`, (times, n, 2 or more), with a gap in place of each leap across the picture."""
    if boundary is None:
        return paths
    gaps = paths.copy()
    gaps[1:][laps(np.diff(paths[..., 0], axis=0), 0, boundary) != 0] = np.nan
    return np.stack([gaps, paths], axis=1).reshape(2 * len(paths), *paths.shape[1:])
