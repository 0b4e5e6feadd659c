"""What a renderer has to draw: batches of discs, polygons and lines, in world coordinates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble.draw.scene.periodic import Boundary, cut

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Style:
    """For each item of a batch: RGBA from 0 to 1, and the stroke's width in CSS pixels."""

    fill: Floats
    stroke: Floats
    width: Floats

    @classmethod
    def of_lines(cls, stroke: Floats, width: float | Floats) -> "Style":
        return cls(np.zeros_like(stroke), stroke, np.broadcast_to(width, len(stroke)))

    def __getitem__(self, items: Indices) -> "Style":
        return Style(self.fill[items], self.stroke[items], self.width[items])


@dataclass(frozen=True)
class Discs:
    centers: Floats
    radii: Floats
    style: Style


@dataclass(frozen=True)
class Polygons:
    """Each takes the next `counts[i]` points, the last of which repeats its first."""

    points: Floats
    counts: Indices
    style: Style


@dataclass(frozen=True)
class Lines:
    """Each takes the next `counts[i]` points. A point that is NaN leaves a gap."""

    points: Floats
    counts: Indices
    style: Style


Primitive = Discs | Polygons | Lines
"""A picture is a list of these, from back to front."""


def trails(
    poses: Floats, colors: Floats, width: float | Floats, boundary: Boundary = None
) -> Lines:
    """A line through the positions of each body in `poses`, which is (times, bodies, 3)."""
    poses = cut(poses, boundary)
    times, bodies, _ = poses.shape
    points = poses[..., :2].swapaxes(0, 1).reshape(-1, 2)
    return Lines(points, np.full(bodies, times), Style.of_lines(colors, width))
