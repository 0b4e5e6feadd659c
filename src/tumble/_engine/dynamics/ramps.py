"""A kinematic body whose velocity is set a little further before each step is accelerating.

Taken literally that is a jolt a step, which nothing on it would feel as weight, and friction could
not follow. So through the step it takes a ramp, whose mean is the velocity that it was given.
"""

from tumble._engine.plane import dot
from tumble._engine.types.data import Body
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, pack, smaller, vec


@kernel
def _slope(gain: Vec, last_gain: Vec) -> Vec:
    """At the middle of the step. A gain that is unlike the last is a true jolt, and has none."""
    likeness = 2 * dot(gain, last_gain) / (dot(gain, gain) + dot(last_gain, last_gain) + 1e-300)
    likeness = larger(likeness, 0.0)
    return smaller(2 * likeness, 1.0) * (gain + (0.5 * likeness) * (gain - last_gain))


@inline
def start_ramp(sim: Sim, body: Body) -> None:
    """Of an edited kinematic body. One that is told to stop does so at once."""
    step = sim.step_length + sim.to_come
    last, per_second, spin = body.given_velocity, 1 / step, body.angular_velocity
    moves = dot(body.velocity, body.velocity) > 0
    gain = (moves * per_second) * (body.velocity - vec(last.x, last.y))
    spin_up = (spin != 0) * per_second * (spin - last.z)
    body.given_velocity, body.on_ramp = pack(body.velocity.x, body.velocity.y, spin, 0.0), True
    body.acceleration = _slope(gain, body.steady_acceleration)
    body.angular_acceleration = _slope(vec(spin_up, 0.0), vec(body.steady_spin_up, 0.0)).x
    body.steady_acceleration, body.steady_spin_up = gain, spin_up
    body.drift, body.angular_drift = vec(0.0, 0.0), 0.0
    body.velocity -= (0.5 * step) * body.acceleration
    body.angular_velocity -= 0.5 * step * body.angular_acceleration


@inline
def end_ramp(body: Body) -> None:
    """After each step of a kinematic body. Its drift is what the forces at this instant go by."""
    if body.on_ramp:
        given, body.on_ramp = body.given_velocity, False
        body.drift = body.velocity - vec(given.x, given.y)
        body.angular_drift = body.angular_velocity - given.z
        body.velocity, body.angular_velocity = vec(given.x, given.y), given.z
    else:
        body.steady_acceleration, body.steady_spin_up = vec(0.0, 0.0), 0.0
