"""Many worlds that step together."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tumble import _checks as check
from tumble._checks import ANY, NOT_NEGATIVE, POSITIVE, Floats
from tumble._engine.batch import types
from tumble.errors import InputError, TumbleError
from tumble.world.batch.bodies import WEIGHED, BatchBody
from tumble.world.batch.handle import Attribute, BatchHandle, Selection, chosen_worlds
from tumble.world.batch.joints import BatchJoint
from tumble.world.batch.pool import Pool
from tumble.world.batch.program import Mask, Program
from tumble.world.batch.rays import BatchHits, cast_rays
from tumble.world.batch.recording import BatchRecording
from tumble.world.batch.routine import Routine
from tumble.world.batch.shelves import Shelves, check_memory, expected_size, image_of
from tumble.world.batch.sources import Sources
from tumble.world.bodies.body import Body
from tumble.world.bodies.geometry import Geometry
from tumble.world.bodies.group import Bodies
from tumble.world.joints.joint import Joint
from tumble.world.queries.search import Layers
from tumble.world.registry import Registry
from tumble.world.storage import LEADERS, Storage
from tumble.world.world import World

PACKED_FROM = 256e6
"""Bytes. A larger batch keeps only what differs between its worlds, which takes a little time."""


class _Surroundings(Attribute):
    shape = (2,)

    def __init__(self, doc: str, kind: int) -> None:
        self.__doc__, self._kind = doc, kind

    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        program.add(types.GET, field=self.name, width=2, values=out, where=where)

    def write(self, handle: Any, program: Program, values: Floats, where: Mask | None) -> None:
        program.add(
            self._kind, field=self.name, name=self.name, width=2, values=values, where=where
        )


class _Gravity(_Surroundings):
    def __set__(self, handle: Any, value: ArrayLike) -> None:
        given = check.floats("gravity", value)
        if given.shape in ((), (len(handle),)) and given.shape != (2,):
            pool = handle._pool
            y_down = np.array([one.y_down for one in pool.sources.worlds])
            along_y = np.where(y_down[pool.shelves.places["source"]], given, 0 - given)
            given = np.stack([np.zeros_like(along_y), along_y], axis=-1)
        super().__set__(handle, given)


class _Time(Attribute):
    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        program.add(types.GET, field="time", values=out, where=where)


class Batch(BatchHandle):
    """`count` independent copies of a world, or a list of worlds that have the same names.

    Each goes bit for bit as it would alone. `batch[name]` is a body in all of them. `threads` is
    the most that a call may use, by default every core; results never depend on it.
    """

    __slots__ = ()
    _alone = (World,)

    gravity = _Gravity("(worlds, 2). A number is that much downwards.", types.SET_GRAVITY)
    wind = _Surroundings("(worlds, 2).", types.SET_WIND)
    time = _Time("Each world's seconds since it was made.")

    def __init__(
        self, world: World | Iterable[World], count: int | None = None, threads: int | None = None
    ) -> None:
        threads = None if threads is None else check.whole_number("threads", threads, 1)
        worlds, count = _checked_worlds(world, count)
        sizes = [expected_size(one._storage, False) for one in worlds]
        size, reference = sum(sizes) // len(sizes), None
        packed = len(worlds) == 1 and count * size > PACKED_FROM
        check_memory(count, expected_size(worlds[0]._storage, True) if packed else size)
        sources, seen = Sources(worlds), [one._storage for one in worlds]
        if packed:  # against a world in motion, whose scenery has found its place in the tree
            moving = sources.worlds[0].copy()
            with suppress(TumbleError):
                moving.step()
            reference, size = image_of(moving._storage), expected_size(moving._storage, True)
            seen.append(moving._storage)
        capacities = {name: max(len(one.tables[name]) for one in seen) for name in LEADERS}
        shelves = Shelves(np.arange(count) % len(worlds), size, packed)
        super().__init__(Pool(sources, shelves, reference, capacities, threads))

    @property
    def threads(self) -> int | None:
        return self._pool.threads

    def __len__(self) -> int:
        return self._pool.count

    def __getitem__(self, key: Any) -> Any:
        if check.is_integer(key):
            raise InputError(f"batch[{key}] is no body. For that world, use batch.world({key}).")
        is_group = isinstance(key, Bodies | list | tuple)
        labels = [self._pool.sources.label_of(one, Body) for one in (key if is_group else [key])]
        if len(set(labels)) < len(labels):
            raise InputError(f"{check.show(labels)} has a body twice. Give each once.")
        return BatchBody(self._pool, labels, is_group)

    def __contains__(self, body: object) -> bool:
        with suppress(InputError):
            return self[body] is not None
        return False

    def joint(self, joint: Joint | str) -> BatchJoint:
        """A joint in every world, by its name or its handle."""
        return BatchJoint(self._pool, self._pool.sources.label_of(joint, Joint))

    def step(self, dt: float = 1 / 60, worlds: Any = None) -> None:
        """Advance by `dt` seconds: every world, or those in a mask or a list of indices."""
        program, mask = Program(), Selection(len(self), worlds).mask
        program.add(types.STEP, step_length=check.number("dt", dt, POSITIVE), where=mask)
        self._pool.play(program)

    def run(
        self, duration: float, dt: float = 1 / 60, record_every: float | None = None
    ) -> BatchRecording:
        """Advance by `duration` seconds, and record as `World.run` does."""
        duration = check.number("duration", duration, NOT_NEGATIVE)
        dt = check.number("dt", dt, POSITIVE)
        if record_every is not None:
            record_every = check.number("record_every", record_every, POSITIVE)
        with self._pool.lock:
            return BatchRecording(self, duration, dt, record_every)

    def reset(self, worlds: Any = None, terrain: Mapping[Any, ArrayLike] | None = None) -> None:
        """Put worlds back as they were when the batch was made: all, or a mask or indices.

        `terrain` gives chains new points, as in {"hills": array of (worlds reset, n, 2)}.
        """
        selection, program = Selection(len(self), worlds), Program()
        program.add(types.RESET, where=selection.mask)
        if not isinstance(terrain, Mapping | None):
            raise InputError(f"terrain is {check.show(terrain)}. Give {{a chain's name: points}}.")
        for key, points in (terrain or {}).items():
            chain, attribute = self[key], BatchBody.points
            values = selection.spread("points", points, attribute.shape_in(chain), ANY)
            attribute.write(chain, program, values, selection.mask)
        self._pool.play(program)

    def raycast(
        self,
        start: ArrayLike,
        end: ArrayLike,
        layers: Layers = None,
        ignore: Any = None,
        sensors: bool = False,
    ) -> BatchHits:
        """As `World.raycast`. Each end is a pair, (worlds, 2), or (worlds or 1, rays, 2)."""
        return cast_rays(self._pool, start, end, layers, ignore, sensors)

    def routine(self) -> Routine:
        """An empty list of calls, for a loop that has to be as fast as it can."""
        return Routine(self._pool)

    def world(self, index: int) -> World:
        """A copy of one world as it is now, to draw, save or run on alone."""
        if not check.is_integer(index):
            raise InputError(f"index is {check.show(index)}. Give the number of one world.")
        index, pool = chosen_worlds(index, len(self)).item(), self._pool
        source = pool.sources.worlds[pool.shelves.places["source"][index]]
        world = source.copy()
        with pool.lock:
            world._storage.take_over(Storage.holding(pool.contents(index)))
        _renew_entries(world._registry, source._storage)
        return world

    def copy(self) -> Self:
        """An independent twin, which resets to the same start."""
        twin = type(self).__new__(type(self))
        BatchHandle.__init__(twin, self._pool.copy())
        return twin

    __copy__ = copy

    def __repr__(self) -> str:
        return f"<Batch of {len(self):,} worlds>"


def _checked_worlds(world: Any, count: Any) -> tuple[list[World], int]:
    if isinstance(world, World):
        if count is None:
            raise InputError("count is missing. Say how many copies, as in Batch(world, count=64).")
        return [world], check.whole_number("count", count, 1)
    worlds = list(world) if isinstance(world, Iterable) and not isinstance(world, str) else []
    if not worlds or not all(isinstance(one, World) for one in worlds):
        raise InputError(f"world is {check.show(world)}. Give a tb.World, or a list of them.")
    if count is not None and check.whole_number("count", count, 1) != len(worlds):
        raise InputError(f"count is {count}, and there are {len(worlds):,} worlds. Leave it out.")
    return worlds, len(worlds)


def _renew_entries(registry: Registry, start: Storage) -> None:
    """Bring what Python knows of the bodies up to date with what a batch has set."""
    now = registry.storage
    for slot, entry in registry.entries.items():
        if any(now.columns[name][slot] != start.columns[name][slot] for name in WEIGHED):
            entry.depth = None
        if entry.geometry.form != "chain":
            continue
        firsts = now.fields["shapes"]["first_vertex"][registry.shapes_of(slot)]
        rows = (firsts[:, None] + (0, 1)).ravel()
        points = now.fields["vertices"]["point"][rows]
        if (points != start.fields["vertices"]["point"][rows]).any():
            centre, drawn = (
                now.columns["position"][slot].copy(),
                points[[*range(0, len(rows), 2), -1]],
            )
            sizes = (2,) * len(firsts)
            entry.geometry = Geometry("chain", centre, points[None], sizes, 0, 0, 0, 0, drawn)
