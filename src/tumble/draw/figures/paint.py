"""The Matplotlib renderer of primitives."""

from collections.abc import Iterable, Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.path import Path

from tumble._checks import Floats
from tumble.draw.scene.primitives import Discs, Indices, Lines, Primitive

POINTS_PER_PIXEL = 72 / 96
_MOST_ITEMS = 2000  # to a path: Agg has a limit on the complexity of one
_CIRCLE = Path.unit_circle()


def paint(ax: Axes, primitives: Iterable[Primitive]) -> PathCollection:
    """Add the primitives to `ax` as one artist."""
    layer = PathCollection([], joinstyle="round", capstyle="round", snap=False)
    repaint(layer, primitives)
    ax.add_collection(layer, autolim=False)
    return layer


def repaint(layer: PathCollection, primitives: Iterable[Primitive]) -> None:
    """Make `layer` show these primitives in place of its own."""
    runs = [run for primitive in primitives for run in _runs(primitive)]
    styles = np.array([style for _, style in runs]).reshape(-1, 9)
    layer.set_paths([path for path, _ in runs])
    layer.set_facecolor(styles[:, 0:4])  # type: ignore[arg-type]
    layer.set_edgecolor(styles[:, 4:8])  # type: ignore[arg-type]
    if runs:
        layer.set_linewidth((styles[:, 8] * POINTS_PER_PIXEL).tolist())


def _runs(primitive: Primitive) -> Iterator[tuple[Path, Floats]]:
    """One compound path for each run of items of one style, which is far quicker than one each."""
    styles = np.column_stack([primitive.style.fill, primitive.style.stroke, primitive.style.width])
    if not styles.size:
        return
    points, codes, offsets = _outlines(primitive)
    is_first = np.arange(len(styles)) % _MOST_ITEMS == 0
    is_first[1:] |= (styles[1:] != styles[:-1]).any(axis=1)
    firsts = np.flatnonzero(is_first).tolist()
    for first, end in zip(firsts, [*firsts[1:], len(styles)], strict=True):
        span = slice(offsets[first], offsets[end])
        yield Path(points[span], codes[span]), styles[first]


def _outlines(primitive: Primitive) -> tuple[Floats, Indices, Indices]:
    """Every item's vertices and path codes, end to end, and the offsets at which they start."""
    if isinstance(primitive, Discs):
        unit, count = np.asarray(_CIRCLE.vertices), len(primitive.radii)
        points = primitive.centers[:, None] + primitive.radii[:, None, None] * unit
        codes = np.tile(np.asarray(_CIRCLE.codes), count)
        return points.reshape(-1, 2), codes, np.arange(count + 1) * len(unit)
    offsets = np.concatenate([[0], primitive.counts.cumsum()])
    codes = np.full(len(primitive.points), Path.LINETO)
    if not isinstance(primitive, Lines):
        codes[offsets[1:] - 1] = Path.CLOSEPOLY
    codes[offsets[:-1]] = Path.MOVETO
    return primitive.points, codes, offsets
