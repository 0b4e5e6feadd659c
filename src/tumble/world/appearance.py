"""All that drawing reads of a world beyond its public calls, and in bulk."""

import math
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tumble._checks import Floats
from tumble._engine.types.data import LIFTED
from tumble.recording.subjects import SLIDING, Subject, Tie
from tumble.world.joints.handles import joint_handle
from tumble.world.joints.table import JointEntry
from tumble.world.registry import Registry
from tumble.world.storage import KEPT_TABLES, Indices
from tumble.world.world import World
from tumble.world.world_id import Identity

_BYTES_A_WORLD, _BYTES_A_BODY = 100_000, 200  # beside the engine's rows


class SandNow(NamedTuple):
    color: str | None
    position: Floats
    radius: Floats
    serial: Indices
    own_color: Indices
    """Packed, and 0 for a grain that has the sand's."""


class Rail(NamedTuple):
    """What a slider or a wheel runs along. Distances count from its anchor on `a`."""

    axis: Floats
    limits: Floats
    """The lower and the upper, or none."""
    translation: float


class _Listing(NamedTuple):
    version: object
    slots: Indices
    subjects: dict[Identity, Subject]
    index_of_serial: dict[int, int]
    looks: dict[Identity, tuple[object, ...]]
    """What each subject was made from."""


_LISTINGS: WeakKeyDictionary[Registry, _Listing] = WeakKeyDictionary()


class Appearance:
    """A world as it is now. Cheap to make, and good until the world changes.

    Arrays are copies, in the order of `world.bodies`.
    """

    def __init__(self, world: World) -> None:
        self._registry, self._storage = world._registry, world._storage
        self._listing = _listing_of(self._registry)
        self.y_down = world.y_down
        self.key: object = self._registry
        """Lives as long as the world does, to key a weak cache."""
        self.subjects = self._listing.subjects
        """The same object until a body is added, removed or made to look different."""

    def poses(self) -> Floats:
        """NaN for a body that is disabled."""
        poses = np.column_stack([self._column("position"), self._column("angle")])
        poses[self._storage.columns["disabled"][self._listing.slots]] = np.nan
        return poses

    def velocities(self) -> Floats:
        return self._column("velocity")

    def masses(self) -> Floats:
        return self._column("mass")

    def attractors(self) -> Floats:
        return self._storage.used("attractors")["position"].copy()

    def waters(self) -> Floats:
        return self._storage.used("waters")["region"].copy()

    def joints(self) -> Iterator[tuple[Tie, Rail | None, Floats | None]]:
        """Those that hold, grabs apart. A string comes with its angle round each wheel."""
        table = self._registry.joints
        for entry in table.entries.values():
            joint = entry.tie(self._listing.index_of_serial, -math.inf, math.inf)
            if joint is None or not table.is_whole(entry):
                continue
            rail = None
            if entry.kind in SLIDING:
                slid = joint_handle(self._registry, entry).translation
                stops = [entry.parts[part] for part in ("lower", "upper") if part in entry.parts]
                rail = Rail(entry.shared["axis"], table.rows["target"][stops], slid)
            yield joint, rail, self._wraps(entry) if entry.route else None

    def sands(self) -> dict[int, SandNow]:
        """In order of creation, by a key that each keeps for life."""
        grains, sands = self._storage.used("grains"), {}
        for key, entry in self._registry.sand.sands.items():
            own = np.flatnonzero(grains["sand"] == entry.number)
            mine = grains if len(own) == len(grains) else grains.take(own)
            position = np.column_stack([*mine["position"].T])
            serial, color = mine["serial"].astype(np.intp), mine["color"].astype(np.intp)
            sands[key] = SandNow(entry.color, position, mine["radius"].copy(), serial, color)
        return sands

    def largest_grain_radii(self) -> list[float]:
        """That each sand can be poured with."""
        return [entry.material.largest_radius for entry in self._registry.sand.sands.values()]

    def snapshot_bytes(self) -> int:
        """About what `world.copy()` takes."""
        rows = sum(self._storage.used(name).nbytes for name in KEPT_TABLES)
        return _BYTES_A_WORLD + _BYTES_A_BODY * len(self.subjects) + rows

    def _wraps(self, string: JointEntry) -> Floats:
        terms = joint_handle(self._registry, string)._terms()
        on = np.flatnonzero(terms["wrap"] != LIFTED)
        wraps, sides = np.zeros(len(terms)), np.sign(terms["radius_b"][on[:-1]])
        wraps[on[:-1]] = sides * np.diff(terms["bearing"][on])
        return wraps[:-1]

    def _column(self, name: str) -> Floats:
        return self._storage.columns[name][self._listing.slots]


def _listing_of(registry: Registry) -> _Listing:
    old = _LISTINGS.get(registry)
    if old and old.version == registry.version:
        return old
    known, before = (old.subjects, old.looks) if old else ({}, {})
    slots = {(entry.branch, entry.serial): slot for slot, entry in registry.entries.items()}
    places = np.fromiter(slots.values(), np.intp)
    looks = dict(zip(slots, _looks(registry, places), strict=True))
    if list(looks.items()) != list(before.items()):  # a restore often changes no body
        known = {
            one: known[one] if looks[one] == before.get(one) else registry.subject(slot)
            for one, slot in slots.items()
        }
    indices = {serial: index for index, (_, serial) in enumerate(slots)}
    new = _Listing(registry.version, places, known, indices, looks)
    _LISTINGS[registry] = new
    return new


def _looks(registry: Registry, slots: Indices) -> Iterator[tuple[object, ...]]:
    columns, sensors = registry.storage.columns, registry.storage.fields["shapes"]["sensor"]
    kinds, may_sense = columns["kind"][slots], sensors[columns["first_shape"][slots]]
    for slot, kind, senses in zip(slots.tolist(), kinds.tolist(), may_sense.tolist(), strict=True):
        entry = registry.entries[slot]
        yield entry.geometry, entry.name, entry.color, kind, senses and registry.is_sensor(slot)
