"""Which of some new discs have room: clear of bodies and of grains, or inside an outline."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble._engine.queries.discs import mark_overlaps
from tumble.world.bodies.definition import define_bodies
from tumble.world.bodies.geometry import chain, polygon
from tumble.world.queries.search import FreshTree
from tumble.world.registry import Registry
from tumble.world.sand.packing import Discs
from tumble.world.storage import Storage

Mask = NDArray[np.bool_]

_NEAREST = 8


def clear_of_bodies(storage: Storage, discs: Discs) -> Mask:
    clear, tree = np.ones(len(discs.radius), bool), FreshTree(storage)
    for image in _images(storage, discs):
        mark_overlaps(storage.address, tree.address, np.column_stack(image).ravel(), clear)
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


class Outlined:
    """The inside of an outline, as a solid body and a wall around it in worlds of their own."""

    def __init__(self, outline: Floats) -> None:
        self._solid, self._wall = Registry(), Registry()
        self._solid.add(define_bodies(polygon(outline), {"kind": "static"}, None, 1.0))
        self._wall.add(define_bodies(chain(outline, closed=True), {}, None, 1.0))

    def holds(self, discs: Discs) -> Mask:
        """A disc that is clear of the wall lies wholly inside or wholly outside."""
        return clear_of_bodies(self._wall.storage, discs) & ~clear_of_bodies(
            self._solid.storage, discs
        )


def _images(storage: Storage, discs: Discs) -> Iterator[Discs]:
    """The discs, and in a wrapped world their copies beyond each edge."""
    yield discs
    if width := storage.wrap_width:
        for shift in (-width, width):
            yield Discs(discs.position + np.array([shift, 0]), discs.radius)
