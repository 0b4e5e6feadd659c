"""The handle on one sand, and what it shares with those on emitters, drains and repellers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Generic

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tumble._checks import Floats, check_unmasked, floats, show, spread_over
from tumble._colors import (
    SANDS,
    Bytes,
    Color,
    channels_each,
    channels_of,
    checked_color,
    packed,
    unpacked,
)
from tumble.errors import InputError, RemovedError
from tumble.world.locking import exclusive
from tumble.world.readonly import reading
from tumble.world.registry import Registry
from tumble.world.sand.catalog import Listed, SandEntry
from tumble.world.sand.grains import remove_grains, set_grains
from tumble.world.sand.options import MODEST
from tumble.world.storage import Indices


class Catalogued(ABC, Generic[Listed]):
    """It holds only a key, so it follows a restore."""

    __slots__ = ("_key", "_registry")
    _LIST: ClassVar[str]

    def __init__(self, registry: Registry, key: int) -> None:
        self._registry, self._key = registry, key

    @property
    def removed(self) -> bool:
        return self._key not in getattr(self._registry.sand, self._LIST)

    def __eq__(self, other: object) -> bool:
        same_world = isinstance(other, Catalogued) and other._registry is self._registry
        return same_world and getattr(other, "_key", None) == self._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {'(removed)' if self.removed else self._summary()}>"

    @abstractmethod
    def _summary(self) -> str: ...

    @property
    def _entry(self) -> Listed:
        self._check()
        entry: Listed = getattr(self._registry.sand, self._LIST)[self._key]
        return entry

    def _check(self) -> None:
        if self.removed:
            kind = type(self).__name__.lower()
            raise RemovedError(f"This {kind} was removed from its world. Add a new one.")

    def _remove(self) -> None:
        self._check()
        del getattr(self._registry.sand, self._LIST)[self._key]


class Sand(Catalogued[SandEntry]):
    """Grains of one material. Each array has a row for each grain, in order of creation."""

    __slots__ = ()
    _LIST = "sands"

    @property
    def name(self) -> str | None:
        return self._entry.name

    @property
    def label(self) -> str:
        """Its name, or one such as `sand#2`."""
        return self._entry.label

    @property
    def color(self) -> str | None:
        """That of the grains that have none of their own."""
        return self._entry.color

    @color.setter
    def color(self, value: Color | None) -> None:
        self._entry.color = None if value is None else checked_color("color", value)

    @property
    def colors(self) -> Bytes:
        """Each grain's red, green, blue and opacity, from 0 to 255. None gives them the sand's."""
        own, index = self._get("color"), list(self._registry.sand.sands).index(self._key)
        shared = channels_of("color", self.color or SANDS[index % len(SANDS)])
        return reading(np.where(own[:, None], unpacked(own), shared))

    @colors.setter
    @exclusive
    def colors(self, value: Color | Sequence[Color] | None) -> None:
        indices = self._indices()
        own = 0 if value is None else packed(channels_each("colors", value, len(indices)))
        self._registry.storage.used("grains")["color"][indices] = own

    @property
    def position(self) -> Floats:
        return self._get("position")

    @position.setter
    def position(self, value: ArrayLike) -> None:
        self._set("position", value, (2,))

    @property
    def velocity(self) -> Floats:
        return self._get("velocity")

    @velocity.setter
    def velocity(self, value: ArrayLike) -> None:
        self._set("velocity", value, (2,))

    @property
    def angular_velocity(self) -> Floats:
        return self._get("angular_velocity")

    @angular_velocity.setter
    def angular_velocity(self, value: ArrayLike) -> None:
        self._set("angular_velocity", value, ())

    @property
    def radius(self) -> Floats:
        return self._get("radius")

    @property
    def mass(self) -> Floats:
        return self._get("mass")

    @property
    def asleep(self) -> NDArray[np.bool_]:
        """As the last step left them."""
        return self._get("asleep")

    @property
    def serial(self) -> NDArray[np.int32]:
        """A rising number that stays with each grain while others come and go."""
        return self._get("serial")

    @exclusive
    def remove(self, mask: ArrayLike) -> None:
        """Take out the grains where `mask` is true. The rest keep their order."""
        indices = self._indices()
        check_unmasked("mask", mask)
        try:
            chosen = np.asarray(mask)
        except ValueError:
            chosen = np.empty(())
        if chosen.shape != indices.shape or (chosen.size and chosen.dtype != bool):
            raise InputError(
                f"mask is {show(mask)}. Give True or False for each of the {len(indices):,} "
                "grains, as in sand.position[:, 1] < 0."
            )
        remove_grains(self._registry.storage, indices[chosen.astype(bool)])

    def __len__(self) -> int:
        return len(self._indices())

    def _summary(self) -> str:
        return f"{self.label!r} of {len(self):,} grains"

    def _indices(self) -> Indices:
        return np.flatnonzero(self._registry.storage.used("grains")["sand"] == self._entry.number)

    def _get(self, field: str) -> NDArray[Any]:
        return reading(self._registry.storage.used("grains")[field][self._indices()])

    @exclusive
    def _set(self, field: str, value: ArrayLike, shape: tuple[int, ...]) -> None:
        indices = self._indices()
        values = spread_over("grains", field, floats(field, value, MODEST), (len(indices), *shape))
        set_grains(self._registry.storage, indices, field, values)

    def _remove(self) -> None:
        """Its emitters go with it."""
        remove_grains(self._registry.storage, self._indices())
        catalog = self._registry.sand
        catalog.emitters = {k: one for k, one in catalog.emitters.items() if one.sand != self._key}
        super()._remove()
