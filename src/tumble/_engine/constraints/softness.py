"""The substep of one substep group, and the softness that follows from it."""

import math

from tumble._engine.constraints.impulses import Number
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import Softness, Timing
from tumble._jit.compile import inline
from tumble._jit.lanes import larger, root

SETTLED_SPEED = 4e-3
"""A landing slower than this share of the push speed is no hit."""


# Angular frequency × the substep. Past √2, deep stacks and wide nets shiver.
_CONTACT_STIFFNESS, _JOINT_STIFFNESS = 1.1, 1.33
_CONTACT_DAMPING, _JOINT_DAMPING = 8.0, 2.0  # damping ratios
_GENTLE_SUBSTEPS = 16.0  # in a tick; more would undo an overlap so fast that it flings a pile
_WEIGHTLESS_PUSH = 0.025  # sizes a tick
JOINT_PUSH = 4.0  # times a contact's push speed


@inline
def _soften(softness: Softness, frequency: float, damping: float, substep: float) -> None:
    resistance = 2 * damping + substep * frequency
    softness.bias_rate = frequency / resistance
    softness.mass_scale = 1 - 1 / (1 + substep * frequency * resistance)


@inline
def set_timing(sim: Sim, timing: Timing, full_substep: float, multiple: int) -> None:
    timing.substeps = multiple * max(1, math.ceil(sim.tick / (multiple * full_substep) - 1e-6))
    timing.substep, timing.full_substep = sim.tick / timing.substeps, full_substep
    _soften(timing.contacts, _CONTACT_STIFFNESS / full_substep, _CONTACT_DAMPING, timing.substep)
    _soften(timing.joints, _JOINT_STIFFNESS / full_substep, _JOINT_DAMPING, timing.substep)
    timing.give = (full_substep / _CONTACT_STIFFNESS) ** 2 / timing.substep
    timing.joint_compliance = (full_substep / _JOINT_STIFFNESS) ** 2
    timing.excess_kept = larger(1 - _GENTLE_SUBSTEPS * full_substep / sim.smoothed_dt, 0.0)


@inline
def push_speed(sim: Sim, size: Number) -> Number:
    """An error is undone no faster than a body falls its own size."""
    return larger(root(sim.typical_gravity * size), size * (_WEIGHTLESS_PUSH / sim.smoothed_dt))


@inline
def last_impulse(timing: Timing, last: float, total: float) -> float:
    """In sand it is the mean, since a pass over the grains jolts only some of a body's substeps."""
    return total / timing.substeps if timing.in_sand else last


@inline
def lasting_force(timing: Timing, before: float, impulse: float) -> float:
    """A short substep says little about it, and dividing by one would amplify noise."""
    return before + (impulse - before * timing.substep) * (1 / timing.full_substep)
