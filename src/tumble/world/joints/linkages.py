"""Handles on strings and gears."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from tumble._checks import LENGTH, Floats, Range, number
from tumble._engine.handles import linkages as kernels
from tumble._engine.types.data import ANCHOR, LIFTED, SLIDE, TERM
from tumble.errors import InputError
from tumble.world.bodies.body import Body
from tumble.world.bodies.geometry import turned
from tumble.world.joints.joint import Joint

RATIO = Range(lambda x: (abs(x) >= 1e-20) & (abs(x) <= 1e20), "a number other than 0", 1e-20, 1e20)


class _Linkage(Joint):
    __slots__ = ()

    def _term_rows(self) -> list[int]:
        roles = self._check().role
        return [row for row in self._entry.parts.values() if roles[row] == TERM]

    def _terms(self) -> Any:
        return self._table.rows.take(self._term_rows())


class String(_Linkage):
    """A light string. Either end may be None, the fixed world."""

    __slots__ = ()

    @property
    def b(self) -> Any:
        return None if self._entry.slots[1] == ANCHOR else self._body(1)

    @property
    def over(self) -> list[Body | None]:
        """Its wheels, with None for an eyelet."""
        wheels: list[Body | None] = []
        for wheel in self._entry.route[1:-1]:
            wheels.append(self._body(wheel.end) if wheel.radius else None)
        return wheels

    @property
    def tension(self) -> Floats:
        """In newtons, in each span from `a` to `b`. Zero once broken."""
        address, count = self._storage.address, len(self._entry.route) - 1
        return kernels.tensions.call(address, self._measured(), count)

    @property
    def anchors(self) -> Floats:
        """Where it is tied, or leaves a drum."""
        return kernels.string_ends.call(self._storage.address, self._owner())

    @property
    def length(self) -> float:
        """Without what is wound on drums. Setting it pays out or reels in at `a`."""
        return kernels.string_length.call(self._storage.address, self._owner())

    @length.setter
    def length(self, value: float) -> None:
        length = number("length", value, LENGTH)
        with self._registry.lock:
            if least := kernels.reel_string.call(self._storage.address, self._owner(), length):
                raise too_short(length, least)
            self._table.wake(self._entry)

    def _forces_on(self, body: Body) -> Iterator[tuple[Floats, Floats]]:
        """As it lies now, straight past any wheel that it is off."""
        rows, cells, tension = self._term_rows(), self._check(), self.tension
        on = [0, *(n for n, row in enumerate(rows, 1) if cells.wrap[row] != LIFTED)]
        for first, after in pairwise(on):
            start, end, way = np.reshape(
                kernels.span.call(self._storage.address, rows[first]), (3, 2)
            )
            if cells.a[rows[first]] == body._slot:
                yield tension[first] * way, start
            if cells.b[rows[after - 1]] == body._slot:
                yield -tension[first] * way, end


class Gear(_Linkage):
    """Couples two joints. `a` and `b` are the bodies that those call `b`."""

    __slots__ = ()

    @property
    def anchors(self) -> Floats:
        return kernels.gear_centres.call(self._storage.address, self._owner())

    @property
    def ratio(self) -> float:
        weights, parts = self._check().weight, self._entry.parts
        return float(-weights[parts["term 0"]] / weights[parts["term 1"]])

    @ratio.setter
    def ratio(self, value: float) -> None:
        ratio = checked_ratio(value)
        with self._registry.lock:
            kernels.set_ratio.call(self._storage.address, self._owner(), ratio)
            self._table.wake(self._entry)

    def _forces_on(self, body: Body) -> Iterator[tuple[Floats, Floats]]:
        bodies = self._storage.tables["bodies"]
        self._measured()
        for term, at in zip(self._terms(), self.anchors, strict=True):
            if term["kind"] == SLIDE and body._slot in (term["a"], term["b"]):
                force = (
                    term["tension"]
                    * term["weight"]
                    * turned(term["axis"], bodies[term["a"]]["angle"])
                )
                yield force if body._slot == term["b"] else -force, at


def too_short(length: float, least: float) -> InputError:
    return InputError(
        f"length is {length:g}, and the way through the string's eyelets and fixed ends is "
        f"{least:g}. Give at least that."
    )


def checked_ratio(value: float) -> float:
    return number("ratio", value, RATIO)
