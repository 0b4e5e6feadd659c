"""Steps under users' force fields, by the velocity Verlet method.

The engine holds each load, a force and a torque, steady through a part of a step, and the
velocities are then corrected to the mean of the loads at its two ends. That keeps an orbit's
energy, and lets bodies rest. Parts are the step over a power of two, since Verlet's method keeps
energy best when its step seldom changes.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from tumble._checks import Floats
from tumble.errors import SimulationError
from tumble.world.fields.estimate import Estimator
from tumble.world.fields.field import Field
from tumble.world.fields.potential import book_part, book_potentials
from tumble.world.fields.targets import Motion, Targets
from tumble.world.registry import Registry

_PARTS_AN_ESTIMATE = 8  # further ahead than this, a body has left the path that was sampled
_MOST_PARTS, _SHORTEST_PART = 100_000, 2.0**-40  # in a step, and as a share of it
_MOST_CORRECTIONS = 3  # for a force that depends on the velocity


def step_in_fields(
    registry: Registry, length: float, tolerance: float, advance: Callable[[float], None]
) -> None:
    """`advance(time)` runs the engine for a part of the step."""
    book_potentials(registry)
    step = _Step(registry, length, tolerance)
    for taken, part in enumerate(step.parts(length)):
        if taken == _MOST_PARTS:
            raise step.failure(
                f"in {_MOST_PARTS:,} parts of a step of {length:g} s. Take shorter steps, or make "
                "the field smoother. It must not be random"
            )
        step.hold_load()
        advance(part)
        step.finish_part(part)


class _Step:
    """The fields' targets, and the load on them, as one step goes on."""

    def __init__(self, registry: Registry, length: float, tolerance: float) -> None:
        self._registry, self._length, self._tolerance = registry, length, tolerance
        self._fields, self._targets = list(registry.fields), Targets(registry)
        self._estimator = Estimator(self._fields, self._targets, length, tolerance)
        self._motion = self._targets.motion()
        self._load = self._targets.load(self._fields, self._motion)
        self._stated = {one: self._share_of(one) for one in self._fields if one._potential}
        self._feels_speed = any(field._feels_speed for field in self._fields)
        self._hardest = 0

    def parts(self, span: float) -> Iterator[float]:
        """Lengths that add up to `span`. Each must be taken before the next is asked for."""
        needed = self._estimator.parts_needed(self._motion, self._load, span)
        if (most := needed.max(initial=1)) <= _PARTS_AN_ESTIMATE:
            count = 2 ** math.ceil(math.log2(most))
            yield from [span / count] * count
            return
        self._hardest = int(needed.max(axis=1).argmax())
        if span < _SHORTEST_PART * self._length:
            raise self.failure(
                f"in parts as short as {span:.2g} s. If the force is infinite there, soften it, "
                "as by r² + a² for r², or put a static body in the way. Or take shorter steps"
            )
        yield from self.parts(span / 2)
        yield from self.parts(span / 2)

    def hold_load(self) -> None:
        self._targets.hold(self._load)

    def finish_part(self, part: float) -> None:
        start, held, coasted = self._motion, self._load, self._targets.motion()
        share, end = 0.5 * part * self._targets.mobility(), coasted
        for _ in range(_MOST_CORRECTIONS if self._feels_speed else 1):
            last, self._load = self._load, self._targets.load(self._fields, end)
            if (self._load == last).all():
                break
            end = Motion(end.time, end.place, coasted.rate + (self._load - held) * share)
        if end is not coasted:
            self._targets.speed_up(end.rate, end.rate - coasted.rate)
        self._motion = end

        for field, before in self._stated.items():
            after = self._stated[field] = self._share_of(field)
            gone, nudged = self._gone(start, end), part * (coasted.rate + end.rate) / 4
            work = np.vdot(before * gone + (after - before) * nudged, share > 0)
            self._registry.storage.sim["ledger"]["work"] -= work
            book_part(self._registry, self._targets, field, start, end, gone)

    def failure(self, how: str) -> SimulationError:
        x, y = self._motion.place[self._hardest, :2]
        return SimulationError(
            f"The step stopped at t = {self._motion.time:g} s. The field's force on "
            f"{self._targets.label(self._hardest)} at ({x:.3g}, {y:.3g}) changes too fast to "
            f"follow within a tolerance of {self._tolerance:g} {how}."
        )

    def _gone(self, start: Motion, end: Motion) -> Floats:
        """Without the jumps across the edge of a wrapped world."""
        gone = end.place - start.place
        if width := self._registry.storage.wrap_width:
            expected = (start.rate + end.rate)[:, 0] * (end.time - start.time) / 2
            gone[:, 0] -= width * np.rint((gone[:, 0] - expected) / width)
        return gone

    def _share_of(self, field: Field) -> Floats:
        return self._load if len(self._fields) == 1 else self._targets.load([field], self._motion)
