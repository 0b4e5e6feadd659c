"""Handles on what acts on sand once a step: emitters, drains and repellers."""

import numpy as np
from numpy.typing import ArrayLike

from tumble._checks import NOT_NEGATIVE, Floats, number
from tumble.world.readonly import reading
from tumble.world.sand.catalog import DrainEntry, EmitterEntry, RepellerEntry
from tumble.world.sand.grains import room_left
from tumble.world.sand.handle import Catalogued, Sand
from tumble.world.sand.options import MODEST, checked_point


class Emitter(Catalogued[EmitterEntry]):
    """A mouth that pours grains wherever it has room for them."""

    __slots__ = ()
    _LIST = "emitters"

    @property
    def sand(self) -> Sand:
        return Sand(self._registry, self._entry.sand)

    @property
    def position(self) -> Floats:
        return reading(np.array(self._entry.position))

    @position.setter
    def position(self, value: ArrayLike) -> None:
        self._entry.position = checked_point("position", value)

    @property
    def velocity(self) -> Floats:
        """That of new grains."""
        return reading(np.array(self._entry.velocity))

    @velocity.setter
    def velocity(self, value: ArrayLike) -> None:
        self._entry.velocity = checked_point("velocity", value)

    @property
    def rate(self) -> float:
        """Grains a second. 0 shuts it."""
        return self._entry.rate

    @rate.setter
    def rate(self, value: float) -> None:
        self._entry.rate = checked_rate(value)

    @property
    def emitted(self) -> int:
        return self._entry.emitted

    @property
    def missed(self) -> int:
        """Grains that were due and had no room. They are not made up for later."""
        return self._entry.missed

    @property
    def blocked(self) -> bool:
        """Whether some of the grains that were last due had no room."""
        return self._entry.blocked

    @property
    def exhausted(self) -> bool:
        """Whether it has reached its limit, or the world holds all the grains that it can."""
        return self._entry.emitted == self._entry.limit or room_left(self._registry) <= 0

    def _summary(self) -> str:
        status = ", exhausted" if self.exhausted else ", blocked" if self.blocked else ""
        return f"of {self.sand.label!r}: {self.emitted:,} grains so far{status}"


class Drain(Catalogued[DrainEntry]):
    """A box that removes each grain whose centre is in it at the end of a step."""

    __slots__ = ()
    _LIST = "drains"

    @property
    def region(self) -> tuple[float, ...]:
        return self._entry.region

    @property
    def drained(self) -> int:
        return self._entry.drained

    @property
    def area(self) -> float:
        """Of the drained grains, in m²."""
        return self._entry.area

    @property
    def mass(self) -> float:
        """Of the drained grains, in kg."""
        return self._entry.mass

    def _summary(self) -> str:
        return f"that has taken {self.drained:,} grains"


class Repeller(Catalogued[RepellerEntry]):
    """A point that steadily pushes away the grains within its radius."""

    __slots__ = ()
    _LIST = "repellers"

    @property
    def position(self) -> Floats:
        return reading(np.array(self._entry.position))

    @position.setter
    def position(self, value: ArrayLike) -> None:
        self._entry.position = checked_point("position", value)

    @property
    def radius(self) -> float:
        return self._entry.radius

    @property
    def acceleration(self) -> float:
        """At its centre, in m/s². A negative one attracts."""
        return self._entry.acceleration

    @acceleration.setter
    def acceleration(self, value: float) -> None:
        self._entry.acceleration = number("acceleration", value, MODEST)

    def _summary(self) -> str:
        return f"at {self._entry.position}"


def checked_rate(value: float) -> float:
    return number("rate", number("rate", value, NOT_NEGATIVE), MODEST)
