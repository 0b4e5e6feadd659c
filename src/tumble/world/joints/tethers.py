"""Handles on rods, ropes and springs."""

from tumble._checks import LENGTH, number
from tumble._engine.handles import joints as kernels
from tumble._engine.types.data import AT_LEAST, DISTANCE
from tumble.errors import InputError
from tumble.world.joints.joint import Joint, Setting
from tumble.world.joints.ranges import COEFFICIENT, LENGTH_OR_ZERO


class Tether(Joint):
    """A rod, and what ropes and springs share with it."""

    __slots__ = ()

    @property
    def length(self) -> float:
        return self._read("distance", "target")

    @length.setter
    def length(self, value: float) -> None:
        is_spring = self._entry.kind == "spring"
        length = number("length", value, LENGTH_OR_ZERO if is_spring else LENGTH)
        if "shortest" in self._entry.parts:
            check_lengths(self._read("shortest", "target"), length)
        with self._registry.lock:
            self._check().target[self._entry.owner] = length
            self._table.displace(self._entry)

    @property
    def distance(self) -> float:
        """Between its anchors, now."""
        return kernels.distance.call(self._storage.address, self._owner())

    @property
    def tension(self) -> float:
        """In newtons; negative when it pushes."""
        return kernels.tension.call(self._storage.address, self._measured())


def check_lengths(least: float, most: float) -> None:
    if least > most:
        raise InputError(
            f"min_length is {least:g} and length {most:g}. Give the shorter as min_length."
        )


class Rope(Tether):
    """Keeps its anchors from `min_length` to `length` apart."""

    __slots__ = ()

    @property
    def min_length(self) -> float:
        return self._read("shortest", "target")

    @min_length.setter
    def min_length(self, value: float) -> None:
        least = number("min_length", value, LENGTH_OR_ZERO)
        check_lengths(least, self.length)
        if "shortest" not in self._entry.parts:
            self._add("shortest", DISTANCE, AT_LEAST)
        with self._registry.lock:
            self._check().target[self._entry.parts["shortest"]] = least
            self._table.displace(self._entry)


class Spring(Tether):
    """Pulls its anchors towards its rest `length`, by Hooke's law and with a damper."""

    __slots__ = ()
    stiffness = Setting("distance", "stiffness", COEFFICIENT)
    damping = Setting("distance", "damping", COEFFICIENT)
