"""Rays in every world of a batch."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tumble._checks import Floats, Range, flag, floats
from tumble._engine.batch import types
from tumble._engine.runtime.parts import TRACK_QUERIES
from tumble._engine.types.data import NONE
from tumble._engine.types.queries import RAY, Cast, Query
from tumble._jit.rows import header
from tumble.errors import InputError
from tumble.world.batch.bodies import labels_of
from tumble.world.batch.pool import Pool
from tumble.world.batch.program import Program
from tumble.world.queries.hits import HitArrays
from tumble.world.queries.search import Layers, make_sieve

_COORDINATE = Range(lambda x: abs(x) <= 1e100, "a finite number from -1e100 to 1e100")


class BatchHits(HitArrays):
    """The fields of a `Hit` as arrays, (worlds,) or (worlds, rays), with NaN for a miss."""

    def __init__(self, pool: Pool, casts: NDArray[np.void]) -> None:
        self._pool, self._casts = pool, casts

    def on(self, body: Any) -> NDArray[np.bool_]:
        """Whether each ray hit that body, or any of several."""
        pool, found = self._pool, np.zeros(self._casts.shape, bool)
        for label in labels_of(pool, body):
            slots = pool.sources.bodies(label)[pool.shelves.places["source"]]
            found |= np.transpose(slots == self._casts["body"].T)
        return found

    def __repr__(self) -> str:
        return f"<BatchHits: {np.count_nonzero(self.hit):,} of {self._casts.shape}>"


def cast_rays(
    pool: Pool, start: ArrayLike, end: ArrayLike, layers: Layers, ignore: Any, sensors: bool
) -> BatchHits:
    starts, ends = _points("start", start, pool.count), _points("end", end, pool.count)
    rays = {points.shape[1] for points in (starts, ends) if points.ndim == 3}
    if len(rays - {1}) > 1:
        raise InputError(
            f"start has {starts.shape[1]} points for each world and end has {ends.shape[1]}. "
            "Give as many of each, or a single point for one of them."
        )
    casts = np.zeros((pool.count, min(rays - {1}, default=1)), Cast.dtype)
    for name, points in (("start", starts), ("end", ends)):
        casts[name] = points[:, None] if points.ndim == 2 else points

    registries = pool.sources.registries
    queries = np.zeros(len(registries), Query.dtype)
    ignored = np.zeros((len(queries), max(one.storage.count("bodies") for one in registries)), bool)
    for label in labels_of(pool, [] if ignore is None else ignore):
        ignored[np.arange(len(queries)), pool.sources.bodies(label)] = True
    queries["kind"], queries["first_shape"], queries["sensors"] = (
        RAY,
        NONE,
        flag("sensors", sensors),
    )
    layers = (
        list(layers) if isinstance(layers, Iterable) and not isinstance(layers, str) else layers
    )
    queries["layers"] = [make_sieve(one, layers, None, sensors).layers for one in registries]
    queries["ignored"] = [header(row) for row in ignored]

    if any(one.storage.sim["has_tracks"] for one in registries):
        TRACK_QUERIES.load()
    program = Program()
    program.add(types.RAYCAST, width=casts.shape[1], others=queries, values=casts, points=ignored)
    pool.play(program)
    return BatchHits(pool, casts if rays else casts[:, 0])


def _points(name: str, value: ArrayLike, count: int) -> Floats:
    points = floats(name, value, _COORDINATE)
    by_world = points.ndim == 1 or points.shape[:1] == (count,) or points.shape[::2] == (1, 2)
    if points.ndim > 3 or points.shape[-1:] != (2,) or not by_world:
        raise InputError(
            f"{name} has shape {points.shape}, and there are {count:,} worlds. Give a pair, "
            f"({count}, 2), ({count}, rays, 2), or (1, rays, 2) for the same rays in all."
        )
    return points
