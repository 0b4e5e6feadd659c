"""What a renderer has to draw: batches of discs, polygons and lines, in world coordinates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble.draw import theme
from tumble.draw.scene.periodic import Boundary, cut

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Color = str | Floats
CLEAR = np.zeros(4)


@dataclass(frozen=True)
class Style:
    """For each item of a batch: RGBA from 0 to 1, and the stroke's width in CSS pixels."""

    fill: Floats
    stroke: Floats
    width: Floats

    @classmethod
    def of(cls, count: int, fill: Color, stroke: Color, width: float | Floats) -> "Style":
        """Each argument is one for all the items, or one for each."""
        colors = (theme.rgba(one) if isinstance(one, str) else one for one in (fill, stroke))
        fills, strokes = (np.broadcast_to(one, (count, 4)) for one in colors)
        return cls(fills, strokes, np.broadcast_to(width, count))

    def __getitem__(self, items: Indices) -> "Style":
        return Style(self.fill[items], self.stroke[items], self.width[items])


@dataclass(frozen=True)
class Discs:
    centers: Floats
    radii: Floats
    style: Style

    @classmethod
    def of(
        cls, centers: Floats, radius: float, fill: Color, stroke: Color = CLEAR, width: float = 0
    ) -> "Discs":
        count = len(centers)
        return cls(centers, np.full(count, radius), Style.of(count, fill, stroke, width))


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

    @classmethod
    def of(cls, paths: Floats, stroke: Color, width: float | Floats) -> "Lines":
        """`paths` is (lines, points, 2)."""
        count, each, _ = paths.shape
        style = Style.of(count, CLEAR, stroke, width)
        return cls(paths.reshape(-1, 2), np.full(count, each), style)


Primitive = Discs | Polygons | Lines
"""A picture is a list of these, from back to front."""


def trails(
    poses: Floats, colors: Floats, width: float | Floats, boundary: Boundary = None
) -> Lines:
    """A line through the positions of each body in `poses`, which is (times, bodies, 3)."""
    return Lines.of(cut(poses, boundary)[..., :2].swapaxes(0, 1), colors, width)
