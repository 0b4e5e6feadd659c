"""A handle on many bodies, whose state reads and writes as arrays."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats, show
from tumble.errors import InputError, RemovedError
from tumble.world.body import Body
from tumble.world.handle import Handle
from tumble.world.reading import reading
from tumble.world.roster import Entry, Roster
from tumble.world.storage import Indices

Selection = slice | Sequence[int] | NDArray[np.integer[Any]] | NDArray[np.bool_]


class Bodies(Handle[Floats]):
    """A fixed list of bodies. `position` is (n, 2) and `angle` (n,); one value sets them all.

    An index gives a `Body`. A slice, a mask or a list of indices gives a smaller group.
    """

    __slots__ = ("_entries", "_generations", "_where")

    def __init__(self, roster: Roster, slots: Indices, entries: list[Entry] | None = None) -> None:
        self._roster, self._where = roster, slots
        self._entries = entries or [roster.entries[slot] for slot in slots.tolist()]
        self._generations = np.array([entry.serial for entry in self._entries], np.int64)

    @property
    def labels(self) -> list[str]:
        return [entry.label for entry in self._entries]

    @property
    def serials(self) -> list[int]:
        return [entry.serial for entry in self._entries]

    @property
    def removed(self) -> NDArray[np.bool_]:
        return self._columns["generation"][self._where] != self._generations

    @property
    def speed(self) -> Floats:
        return reading(np.hypot(*self._get("velocity").T))

    @property
    def asleep(self) -> NDArray[np.bool_]:
        return ~(self._get("awake") | self._get("edited"))

    def __len__(self) -> int:
        return len(self._where)

    def __iter__(self) -> Iterator[Body]:
        return (self[index] for index in range(len(self)))

    @overload
    def __getitem__(self, key: int) -> Body: ...
    @overload
    def __getitem__(self, key: Selection) -> "Bodies": ...
    def __getitem__(self, key: int | Selection) -> "Body | Bodies":
        if isinstance(key, int | np.integer):
            return Body(self._roster, int(self._where[key]), self._entries[key])
        chosen = np.arange(len(self))[key]
        if np.unique(chosen).size < chosen.size:
            raise InputError(f"The indices {show(key)} name a body twice. Give each one once.")
        return Bodies(self._roster, self._where[chosen], [self._entries[i] for i in chosen])

    def __repr__(self) -> str:
        return f"<Bodies: {len(self):,}>"

    @property
    def _count(self) -> int:
        return len(self)

    def _get(self, field: str) -> Any:
        return self._columns[field][self._slots()]

    def _number(self, field: str) -> Floats:
        return reading(self._get(field))

    def _slots(self) -> Indices:
        removed = self.removed
        if removed.any():
            index = int(removed.argmax())
            raise RemovedError(
                f"Body {index} of this group, {self._entries[index].label!r}, was removed from its "
                "world. Take the rest with group[~group.removed]."
            )
        return self._where
