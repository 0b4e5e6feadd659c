"""Which of some new discs have room: clear of bodies and of grains, or inside an outline."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble.world.sand.packing import Discs
from tumble.world.storage import Indices, Storage

Mask = NDArray[np.bool_]

_NEAREST = 8


def clear_of_bodies(storage: Storage, discs: Discs) -> Mask:
    clear = np.ones(len(discs.radius), bool)
    if not clear.size:
        return clear
    shapes, bodies = storage.used("shapes"), storage.columns
    solid = shapes["alive"] & ~shapes["sensor"] & bodies["alive"][shapes["body"]]
    first, sizes, owner, rounding, endless = (
        shapes[field][solid]
        for field in ("first_vertex", "vertex_count", "body", "radius", "endless")
    )
    if not sizes.size:
        return clear
    starts, owner = np.cumsum(sizes) - sizes, owner.repeat(sizes)
    vertex = np.repeat(first - starts, sizes) + np.arange(sizes.sum())
    local = storage.tables["vertices"]["point"][vertex] @ (1, 1j)
    turned = local * np.exp(1j * bodies["angle"][owner])
    corners = bodies["position"][owner] + np.stack([turned.real, turned.imag], axis=1)
    for level in corners[starts[endless], 1]:
        clear &= discs.position[:, 1] - discs.radius >= level

    low = np.minimum.reduceat(corners, starts) - rounding[:, None]
    high = np.maximum.reduceat(corners, starts) + rounding[:, None]
    for image in _images(storage, discs):
        bands = _Bands(image)
        near = ((low <= bands.high) & (high >= bands.low)).all(axis=1) & ~endless
        for shape in np.flatnonzero(near):
            chosen = bands.near(low[shape], high[shape])
            hull = corners[starts[shape] :][: sizes[shape]]
            clear[chosen] &= _clear_of_hull(image.where(chosen), hull, rounding[shape])
    return clear


def clear_of_grains(storage: Storage, discs: Discs) -> Mask:
    clear, rows = np.ones(len(discs.radius), bool), storage.used("grains")
    if not clear.size or not rows.size:
        return clear
    from scipy.spatial import KDTree

    (x, y), largest = rows["position"].T, rows["radius"].max()
    reach = largest + discs.radius.max()
    for image in _images(storage, discs):
        low, high = image.position.min(axis=0) - reach, image.position.max(axis=0) + reach
        near = np.flatnonzero((x >= low[0]) & (x <= high[0]) & (y >= low[1]) & (y <= high[1]))
        if not near.size:
            continue
        tree, radius = KDTree(rows["position"][near]), np.append(rows["radius"][near], 0)
        unsure, count = np.flatnonzero(clear), _NEAREST
        while unsure.size:  # a large grain may reach past many small ones that are nearer
            distance, index = tree.query(image.position[unsure], count, distance_upper_bound=reach)
            clear[unsure] = (distance - radius[index]).min(axis=1) >= image.radius[unsure]
            unsure, count = unsure[clear[unsure] & np.isfinite(distance).all(axis=1)], 4 * count
    return clear


def inside_outline(discs: Discs, outline: Floats) -> Mask:
    inside, clear = np.zeros(len(discs.radius), bool), np.ones(len(discs.radius), bool)
    if not inside.size:
        return inside
    bands = _Bands(discs)
    for start, end in zip(outline, np.roll(outline, -1, axis=0), strict=True):
        low, high = np.minimum(start, end), np.maximum(start, end)
        chosen = bands.near(np.array([-np.inf, low[1]]), high)
        some = discs.where(chosen)
        clear[chosen] &= _distance(some.position, start, end) >= some.radius
        level = (some.position[:, 1] >= low[1]) & (some.position[:, 1] < high[1])
        inside[chosen] ^= level & (_is_left(some.position, start, end) == (end[1] > start[1]))
    return inside & clear


class _Bands:
    """Discs in order of height, so that a small box need not look at all of them."""

    def __init__(self, discs: Discs) -> None:
        self._order = np.argsort(discs.position[:, 1])
        self._x, self._y = (axis[self._order] for axis in discs.position.T)
        self._reach = discs.radius.max()
        self.low = np.array([self._x.min(), self._y[0]]) - self._reach
        self.high = np.array([self._x.max(), self._y[-1]]) + self._reach

    def near(self, low: Floats, high: Floats) -> Indices:
        low, high = low - self._reach, high + self._reach
        band = slice(*np.searchsorted(self._y, [low[1], high[1]]))
        return self._order[band][(self._x[band] >= low[0]) & (self._x[band] <= high[0])]


def _images(storage: Storage, discs: Discs) -> Iterator[Discs]:
    """The discs, and in a wrapped world their copies beyond each edge."""
    yield discs
    if width := storage.wrap_width:
        for shift in (-width, width):
            yield Discs(discs.position + np.array([shift, 0]), discs.radius)


def _clear_of_hull(discs: Discs, hull: Floats, rounding: float) -> Mask:
    clear, inside = np.ones(len(discs.radius), bool), np.full(len(discs.radius), len(hull) > 2)
    for index in range(len(hull) if len(hull) > 2 else 1):
        start, end = hull[index - 1], hull[index]
        clear &= _distance(discs.position, start, end) >= discs.radius + rounding
        inside &= _is_left(discs.position, start, end)
    return clear & ~inside


def _is_left(points: Floats, start: Floats, end: Floats) -> Mask:
    (x, y), (along_x, along_y) = (points - start).T, end - start
    return np.asarray(along_x * y > along_y * x)


def _distance(points: Floats, start: Floats, end: Floats) -> Floats:
    (x, y), (along_x, along_y) = (points - start).T, end - start
    share = np.clip((x * along_x + y * along_y) / (along_x**2 + along_y**2 or 1), 0, 1)
    return np.asarray(np.hypot(x - share * along_x, y - share * along_y))
