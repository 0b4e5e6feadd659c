"""How a grain's contact pushes.

Each of a substep's two passes raises a contact's impulse by as much as stops the closing, and the
force with it. Among many grains that is a damped spring, which is stiffer in a shorter substep.
Besides, the force drifts towards that of the bed's own spring, so a squashed grain recovers.
"""

import math
from typing import NamedTuple

from tumble._engine.constraints.impulses import Number
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import larger, smaller

GAIN = 1.2
"""A contact's force × the substep, over its impulse. From about 1.4, beds shiver."""
STIFFNESS = 1.38 * math.sqrt(GAIN)
"""The spring's angular frequency × the full substep. The passes can give it √(2 × GAIN)."""
_DRIFT = 0.12  # of the way to the spring's force, in a full substep
_DEEPEST = 0.1  # sizes of overlap


class Spring(NamedTuple):
    """What one substep changes."""

    per_substep: float
    kept: float  # the share of an impulse that it starts from
    drift: float  # the share of an impulse that it takes
    rate: float  # the speed that it adds for each length of overlap
    most: float  # that speed, at the deepest overlap


@inline
def spring_of(sim: Sim) -> Spring:
    bed = sim.bed
    drift = _DRIFT * bed.timing.substep / bed.full_substep
    rate = drift * bed.timing.substep / GAIN * (STIFFNESS / bed.full_substep) ** 2
    return Spring(1 / bed.timing.substep, bed.kept, drift, rate, rate * _DEEPEST * bed.size)


@inline
def spring_force(sim: Sim, mass: Number, gap: Number) -> Number:
    """For a bed that is new or has been loaded, and so remembers none."""
    depth = smaller(larger(-gap, 0.0), _DEEPEST * sim.bed.size)
    return mass * depth * (STIFFNESS / sim.bed.full_substep) ** 2


@inline
def carried(sim: Sim, force: Number, mass: Number) -> Number:
    """What turns the last tick's forces into impulses.

    In a longer substep the same force would hold more energy, so one past the spring's is cut.
    """
    bed, most = sim.bed, spring_force(sim, 1.0, -math.inf)
    share = smaller(larger(most * mass / (force + 1e-30), bed.substep / bed.timing.wanted), 1.0)
    return bed.timing.substep / GAIN * share


@inline
def drifted(spring: Spring, impulse: Number, mass: Number, gap: Number) -> Number:
    """Past the deepest overlap a contact sinks no more, and rises only as far as its spring."""
    push, most = mass * larger(-spring.rate * gap, 0.0), mass * spring.most
    return impulse + smaller(push - smaller(spring.drift * impulse, larger(push, most)), most)
