"""The calls of a `World` that copy it, rewind it, and keep it in a file."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Self, TypeVar

from tumble._checks import show
from tumble._files import FilePath
from tumble.errors import InputError
from tumble.world.files.world_file import read_world, write_world
from tumble.world.joints.table import JointEntry
from tumble.world.locking import busy_error, exclusive
from tumble.world.registry import Entry, Registry
from tumble.world.storage import Storage
from tumble.world.world_id import Identity

Listed = TypeVar("Listed", Entry, JointEntry)


class Snapshots(ABC):
    """A snapshot is simply another world. However it was made, it goes on bit for bit."""

    __slots__ = ()
    _registry: Registry
    _depth: float
    _running: bool

    @abstractmethod
    def _start(self, registry: Registry, depth: float, threads: int | None) -> None: ...

    @exclusive
    def copy(self) -> Self:
        """An independent twin. Only the objects in `body.data`, and force fields, are shared."""
        twin = type(self).__new__(type(self))
        twin._start(copied(self._registry), self._depth, self._registry.threads)
        if hasattr(self, "__dict__"):  # of a user's subclass
            vars(twin).update(vars(self))
        return twin

    @exclusive
    def restore(self, snapshot: "Snapshots") -> None:
        """Become the same as `snapshot`, a copy of this world or one loaded from its file.

        Handles on whatever exists in the snapshot work, even if it was removed since. All others
        read as removed. The snapshot is left as it is, and can be used again.
        """
        if self._running:
            raise busy_error("restore")
        if not isinstance(snapshot, Snapshots):
            raise InputError(
                f"snapshot is {show(snapshot)}. Give what world.copy() or tb.World.load returned."
            )
        registry, source = self._registry, snapshot._registry
        if source.world_id.root != registry.world_id.root:
            raise InputError(
                f"{snapshot!r} is not a copy of this world, so this world's handles mean nothing "
                "in it. Give one from world.copy() or world.save, or use that world itself."
            )
        if source is registry:
            return
        storage = Storage.holding(source.storage.__getstate__())
        bodies = _known(registry.entries.values(), registry.retired)
        joints = _known(registry.joints.entries.values(), registry.joints.retired)
        registry.storage.take_over(storage)
        _fill(registry, source, _reviver(bodies), _reviver(joints))
        registry.restores += 1
        registry.retired.update(bodies.values())
        registry.joints.retired.update(joints.values())
        for joint in joints.values():  # its bodies' numbers may now stand for a twin's bodies
            joint.body_serials = (-1,) * len(joint.slots)

    @exclusive
    def save(self, path: FilePath) -> None:
        """Write the world to a file that later releases can load too."""
        write_world(path, self._registry, self._depth)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read a file that `save` wrote. No code in it is run."""
        world = cls.__new__(cls)
        world._start(*read_world(path))
        return world

    def __copy__(self) -> Self:
        return self.copy()

    def __getstate__(self) -> tuple[Registry, float, int | None, dict[str, object]]:
        return self._registry, self._depth, self._registry.threads, getattr(self, "__dict__", {})

    def __setstate__(self, state: tuple[Registry, float, int | None, dict[str, object]]) -> None:
        self._start(*state[:3])
        getattr(self, "__dict__", {}).update(state[3])


def copied(source: Registry) -> Registry:
    registry = Registry(Storage.holding(source.storage.__getstate__()))
    _fill(registry, source, Entry.copy, JointEntry.copy)
    return registry


def _fill(
    registry: Registry,
    source: Registry,
    body: Callable[[Entry], Entry],
    joint: Callable[[JointEntry], JointEntry],
) -> None:
    """Give `registry` the lists of `source`. `body` and `joint` supply its own entries."""
    registry.world_id.root = source.world_id.root
    registry.entries = {slot: body(entry) for slot, entry in source.entries.items()}
    registry.departing = {serial: body(entry) for serial, entry in source.departing.items()}
    registry.departed = {serial: body(entry) for serial, entry in source.departed.items()}
    registry.named, registry.curves = source.named.copy(), source.curves.copy()
    registry.filters, registry.impulses = source.filters.copy(), source.impulses.copy()
    registry.fields, registry.sand = source.fields.copy(), source.sand.copy()
    table, theirs = registry.joints, source.joints
    table.refill([joint(entry) for entry in theirs.entries.values()])
    table.departed = {serial: joint(entry) for serial, entry in theirs.departed.items()}
    table.free_rows = theirs.free_rows.copy()
    # Numbers are not rewound, so that an old handle never finds a new body in a recording.
    registry.created = max(registry.created, source.created)
    table.created = max(table.created, theirs.created)
    registry.retire_departed()


def _known(present: Iterable[Listed], retired: Iterable[Listed]) -> dict[Identity, Listed]:
    """Every entry that a handle might hold."""
    return {(entry.branch, entry.serial): entry for entry in chain(retired, present)}


def _reviver(known: dict[Identity, Listed]) -> Callable[[Listed], Listed]:
    """Handles hold entries, so a known one is overwritten, and taken out of `known`."""

    def revive(theirs: Listed) -> Listed:
        fresh, ours = theirs.copy(), known.pop((theirs.branch, theirs.serial), None)
        if ours is None:
            return fresh
        for name in ours.__dataclass_fields__:
            setattr(ours, name, getattr(fresh, name))
        return ours

    return revive
