"""A kinematic body whose velocity is set a little further before each step is accelerating.

Taken literally that is a jolt a step, which nothing on it would feel as weight, and friction could
not follow. So through the step it takes a ramp, whose mean is the velocity that it was given.
The ramp ends half a step's gain ahead, and nothing says when the gains will end. It is therefore
trusted only by degrees, so that the lead is small beside the speed that has been gained.
"""

from tumble._engine.constraints.linkage import set_velocity, velocity_lanes
from tumble._engine.runtime.parts import RAMPS
from tumble._engine.types.data import Body
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, lane_sum, larger, pack, smaller, vec
from tumble._jit.parts import part_of

_STEPS_TO_TRUST = 16
_ROUGH = 0.5  # squared, of the highest gain: it changes by that in a ninth of a sine's period


@inline
def _squared(sim: Sim, body: Body, motion: Lanes) -> float:
    lever = body.reach + sim.shapes[body.first_shape].radius
    at_rim = motion * pack(1.0, 1.0, lever, 0.0)
    return lane_sum(at_rim * at_rim)


@part_of(RAMPS)
def start_ramp(sim: Sim, body: Body) -> None:
    """Of an edited kinematic body."""
    step, given, last = sim.step_length + sim.to_come, velocity_lanes(body), body.given_velocity
    gain = (given - last) * pack(1 / step, 1 / step, 1 / step, 0.0)
    before = body.steady_acceleration
    change = gain - pack(before.x, before.y, body.steady_spin_up, 0.0)
    if _squared(sim, body, change) < _ROUGH * body.ramp_peak:
        earned = body.ramp_trust * smaller(2 * last.w / step, 1.0)  # a long step would lead far
        body.ramp_trust = smaller(earned + 1 / _STEPS_TO_TRUST, 1.0)
    else:
        body.ramp_trust = body.ramp_peak = 0.0
    body.ramp_peak = larger(body.ramp_peak, _squared(sim, body, gain))
    body.given_velocity, body.on_ramp = given + pack(0.0, 0.0, 0.0, step), True
    body.steady_acceleration, body.steady_spin_up = vec(gain.x, gain.y), gain.z

    slope = body.ramp_trust * (gain + 0.5 * change)
    body.acceleration, body.angular_acceleration = vec(slope.x, slope.y), slope.z
    body.drift, body.angular_drift = vec(0.0, 0.0), 0.0
    set_velocity(body, given - (0.5 * step) * slope)


@part_of(RAMPS)
def end_ramp(body: Body) -> None:
    """After each step of a kinematic body. Its drift is what the forces at this instant go by."""
    if body.on_ramp:
        lead, body.on_ramp = velocity_lanes(body) - body.given_velocity, False
        body.drift, body.angular_drift = vec(lead.x, lead.y), lead.z
        set_velocity(body, body.given_velocity)
    else:
        body.ramp_peak = 0.0
