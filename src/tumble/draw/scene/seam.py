"""The seam of a world whose left and right edges are joined. `None` is a world without one."""

import numpy as np

from tumble._checks import Floats

Seam = tuple[float, float] | None


def laps(step: Floats, expected: Floats | float, seam: Seam) -> Floats:
    """What to add to a step in x to undo its crossings, given roughly how long it should be."""
    if seam is None:
        return np.zeros_like(step)
    width = seam[1] - seam[0]
    return np.nan_to_num(np.round((expected - step) / width)) * width


def folded(x: Floats, seam: Seam) -> Floats:
    return x if seam is None else seam[0] + (x - seam[0]) % (seam[1] - seam[0])


def echoes(x: Floats, reach: Floats, seam: tuple[float, float]) -> Floats:
    """Where something that straddles the seam shows on the other side; NaN for the rest."""
    left, right = seam
    shift = np.select([np.abs(x - left) < reach, np.abs(x - right) < reach], [1.0, -1.0], np.nan)
    return x + shift * (right - left)


def cut(paths: Floats, seam: Seam) -> Floats:
    """`paths`, (times, n, 2 or more), with a gap in place of each leap across the picture."""
    if seam is None:
        return paths
    gaps = paths.copy()
    gaps[1:][laps(np.diff(paths[..., 0], axis=0), 0, seam) != 0] = np.nan
    return np.stack([gaps, paths], axis=1).reshape(2 * len(paths), *paths.shape[1:])
