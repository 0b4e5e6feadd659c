"""Into how many parts a span of time must be cut, for the fields to be followed through it.

A part cannot be taken back, so its error is estimated beforehand, from the loads along the path on
which each target sets out. Travel and turning are judged apart, in a column each.
"""

import numpy as np

from tumble._checks import Floats
from tumble.world.fields.field import Field
from tumble.world.fields.targets import Motion, Targets

_UNEVEN = 0.6  # a force that changes steadily scores 0, or 0.5 on a body that starts from rest
_JUMP = 0.01  # in a jump, the most that one half of a path has of the change in force
_ROUNDING = 1e-12
_MOMENTS = (3 - 5**0.5) / 2, 2**-0.5  # of a span: no drive has a period that divides these too


class Estimator:
    def __init__(
        self, fields: list[Field], targets: Targets, length: float, tolerance: float
    ) -> None:
        self._fields, self._targets = fields, targets
        self._length, self._tolerance = length, tolerance
        self._timed = [field for field in fields if field._is_timed]
        self._size, self._inverse_mass = targets.size, targets.inverse_mass[:, 1:]
        self._others = targets.other_accelerations()
        self._in_piles = targets.in_piles()
        self._jostling = targets.jostling() * self._size / self._size[:, :1]

    def parts_needed(self, now: Motion, load: Floats, span: float) -> Floats:
        """By each target, in each column. Infinite where the samples are too far apart to tell."""
        span *= 1.0001  # or round numbers would put a sample on the very centre of a force
        needed = self._for_path(now, load, span)
        if self._timed and span > self._tolerance**2 * self._length:  # or it is a switch
            needed = np.maximum(needed, self._for_clock(now, span))
        return needed

    def _for_path(self, now: Motion, load: Floats, span: float) -> Floats:
        time, place, rate = now
        gain = span * (load * self._targets.inverse_mass + self._others)
        jostling = self._jostling
        if self._in_piles.any():  # such a body does not follow its load, and is jostled
            jostling = jostling + self._in_piles * np.sqrt(_norms(gain) / span * self._size)
            gain = gain * ~self._in_piles
        mean, last = rate + gain / 2, rate + gain
        halfway = Motion(time + span / 2, place + span * (rate / 2 + gain / 8), mean)
        middle = self._targets.load(self._fields, halfway)
        end = self._targets.load(self._fields, Motion(time + span, place + span * mean, last))
        first, second = middle - load, end - middle
        early, late = _norms(first), _norms(second)
        change = early + late
        if not change.any():
            return change
        drift = change * span * self._inverse_mass  # of the velocity, if the force were held
        start = _norms(rate)
        speed = np.maximum(start, _norms(last))  # the same in reverse

        # A body that is caught at a jump, as by dry friction, chatters in parts of any length,
        # so its error is weighed against its size. So is that of one which has all but stopped.
        caught = (np.minimum(early, late) < _JUMP * change) & (start <= drift)
        least_speed = np.where(caught, 1, self._tolerance**2) * self._size / self._length
        least_speed = np.maximum(least_speed, jostling)
        # In an orbit, drift over speed is the square of the angle turned, and the error in energy
        # swings by a share of that. A quarter of the tolerance leaves room for it to add up.
        needed = np.sqrt(drift / np.maximum(speed, least_speed) / (self._tolerance / 4))

        if self._targets.may_be_gripped:  # a load is held through a part, so it breaks away late
            held, limit, left = self._targets.grips()
            near = 2 * change[held, 0] > left
            at_most = self._tolerance * np.maximum(limit, _norms(load)[held, 0] + change[held, 0])
            np.maximum.at(needed[:, 0], held[near], change[held[near], 0] / at_most[near])

        # However weak it is at the samples, an uneven force may hide a close pass between them.
        excess = _norms(second - first) - _UNEVEN * change
        if excess.max() <= 0:
            return needed
        uneven = (excess > _ROUNDING * _norms(middle)) & (self._inverse_mass > 0)
        return np.where(uneven & ((needed > 1) | (speed * span > self._size)), np.inf, needed)

    def _for_clock(self, now: Motion, span: float) -> Floats:
        """At resonance a weak drive makes all of the motion, so it is weighed against itself."""
        load, *between, end = (
            self._targets.load(self._timed, now._replace(time=now.time + share * span))
            for share in (0, *_MOMENTS, 1)
        )
        bends = [
            _norms(there - load - share * (end - load)) / (share * (1 - share) / 2)
            for share, there in zip(_MOMENTS, between, strict=True)
        ]
        strength = np.max([_norms(one) for one in (load, *between, end)], axis=0)
        speed = _norms(now.rate) + self._tolerance**2 * self._size / self._length
        kick = span * self._inverse_mass
        felt = np.maximum(kick * strength, self._tolerance**2 * speed)
        # Of a sine, the bend over the strength is the square of the angle turned.
        return np.asarray(np.sqrt(kick * np.maximum(*bends) / felt / (self._tolerance / 4)))


def _norms(vectors: Floats) -> Floats:
    travel = np.hypot(vectors[:, :1], vectors[:, 1:2])
    return travel if vectors.shape[1] == 2 else np.hstack([travel, np.abs(vectors[:, 2:])])
