"""What a ray or a shape cast found."""

import struct
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats, show
from tumble._engine.types.queries import Cast
from tumble.errors import InputError
from tumble.world.bodies.body import Body
from tumble.world.bodies.group import Bodies
from tumble.world.bodies.part import Part
from tumble.world.readonly import pair_reading, reading
from tumble.world.registry import Entry, Registry


def _reader(field: str, code: str) -> Callable[[bytes], Any]:
    return struct.Struct(f"{Cast.numba_type.fields[field][0]}x{code}").unpack_from


_point, _normal, _position = (_reader(name, "16s") for name in ("point", "normal", "position"))
_fraction, _distance = _reader("fraction", "d"), _reader("distance", "d")
_part, _shape = _reader("part", "i"), _reader("shape", "i")


class Hit:
    """A body on a path, or near a point."""

    __slots__ = ("_cast", "_entry", "_registry", "_slot")

    def __init__(self, registry: Registry, slot: int, entry: Entry, cast: bytes) -> None:
        self._registry = registry
        self._slot = slot
        self._entry = entry
        self._cast = cast

    @property
    def body(self) -> Body:
        return Body(self._registry, self._slot, self._entry)

    @property
    def part(self) -> Part | None:
        """If the body is a compound."""
        return self.body._part(_part(self._cast)[0])

    @property
    def point(self) -> Floats:
        """On the body's surface, or the start of a ray that starts inside it."""
        return pair_reading(_point(self._cast)[0])

    @property
    def normal(self) -> Floats:
        """Of unit length, out of the body. Zero for a ray that starts inside it."""
        return pair_reading(_normal(self._cast)[0])

    @property
    def fraction(self) -> float:
        """Of the path, from 0 at its start to 1 at its end."""
        return float(_fraction(self._cast)[0])

    @property
    def distance(self) -> float:
        return float(_distance(self._cast)[0])

    @property
    def position(self) -> Floats:
        """Where the centre of a cast shape stops."""
        return pair_reading(_position(self._cast)[0])

    @property
    def _shape(self) -> int:
        return int(_shape(self._cast)[0])

    def __repr__(self) -> str:
        x, y = self.point
        return f"<Hit on {self._entry.label!r} at ({x:g}, {y:g}), {self.distance:g} away>"


def one_hit(registry: Registry, cast: Any, entries: dict[int, Entry]) -> Hit | None:
    if not cast["serial"]:
        return None
    slot = int(cast["body"])
    return Hit(registry, slot, entries[slot], cast.tobytes())


class HitArrays:
    """What many casts found, with NaN for a miss."""

    _casts: NDArray[np.void]

    @cached_property
    def hit(self) -> NDArray[np.bool_]:
        hit = self._casts["serial"] != 0
        hit.flags.writeable = False
        return hit

    @cached_property
    def point(self) -> Floats:
        return reading(self._casts["point"])

    @cached_property
    def normal(self) -> Floats:
        return reading(self._casts["normal"])

    @cached_property
    def fraction(self) -> Floats:
        return reading(self._casts["fraction"])

    @cached_property
    def distance(self) -> Floats:
        return reading(self._casts["distance"])

    def __bool__(self) -> bool:
        raise InputError(f"{self!r} is neither true nor false. Use .hit.any() or .hit.all().")


class Hits(HitArrays):
    """The fields of a `Hit` for each of n paths, as arrays with NaN for a miss.

    An index gives one path's `Hit`, or None.
    """

    def __init__(self, registry: Registry, casts: NDArray[np.void]) -> None:
        self._registry, self._casts = registry, casts
        # Kept now, since a body may be removed before it is asked for.
        slots = np.flatnonzero(np.bincount(casts["body"][self.hit])).tolist()
        self._entries = dict(zip(slots, map(registry.entries.__getitem__, slots), strict=True))

    @cached_property
    def position(self) -> Floats:
        return reading(self._casts["position"])

    @cached_property
    def serial(self) -> NDArray[np.int64]:
        """The `Body.serial` that each path hit, or 0."""
        return self._casts["serial"].copy()

    @cached_property
    def bodies(self) -> Bodies:
        """Each body that was hit, once, in order of creation."""
        slots = sorted(self._entries, key=lambda slot: self._entries[slot].serial)
        return Bodies._at(
            self._registry, np.array(slots, np.intp), [self._entries[s] for s in slots]
        )

    def __len__(self) -> int:
        return len(self._casts)

    def __getitem__(self, index: int) -> Hit | None:
        if not isinstance(index, int | np.integer):
            raise InputError(
                f"The index is {show(index)}. Give a whole number, or index a field like .point."
            )
        return one_hit(self._registry, self._casts[int(index)], self._entries)

    def __iter__(self) -> Iterator[Hit | None]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<Hits: {np.count_nonzero(self.hit):,} of {len(self):,}>"
