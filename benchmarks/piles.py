"""The large scenes, and how well a pile holds, judged from positions alone."""

import numpy as np
from scipy.spatial import KDTree

from benchmarks.scene import Box, Circle, Floats, Group, Scene

RADIUS = 0.25
_PITCH = 0.55
_JITTER = 0.02


def floor(width: float) -> Group:
    """A static slab whose top is at y = 0. Neither peer has an endless ground."""
    return Group(Box(width, 2), [(0, -1)], static=True)


def pyramid(rows: int, sleep: bool = False) -> Scene:
    """Touching 1 m boxes. The last is the top."""
    centres = [
        (column - (rows - row - 1) / 2, row + 0.5)
        for row in range(rows)
        for column in range(rows - row)
    ]
    return Scene([floor(2 * rows), Group(Box(1, 1), centres)], sleep=sleep)


def circles_in_bin(widths: int = 1) -> Scene:
    """For each 40 m of the bin's width, 5,000 circles from a jittered lattice 71 wide."""
    columns, half_width = 71 * widths, 20 * widths
    row, column = np.divmod(np.arange(5000 * widths), columns)
    lattice = np.column_stack([column - (columns - 1) / 2, row + 1]) * _PITCH
    centres = lattice + np.random.default_rng(0).uniform(-_JITTER, _JITTER, lattice.shape)
    walls = Group(Box(2, 60), [(-half_width - 1, 30), (half_width + 1, 30)], static=True)
    return Scene([floor(2 * half_width + 4), walls, Group(Circle(RADIUS), centres)], sleep=False)


def top_drift(positions: Floats) -> float:
    """How far a pyramid's top box is from where it began, over the pyramid's height."""
    rows = int(np.sqrt(2 * len(positions)))
    return float(np.hypot(*(positions[-1] - (0, rows - 0.5))) / rows)


def overlaps(positions: Floats) -> Floats:
    """The depth of each overlap between two of the bin's circles."""
    first, second = KDTree(positions).query_pairs(2 * RADIUS, output_type="ndarray").T
    return 2 * RADIUS - np.hypot(*(positions[first] - positions[second]).T)
