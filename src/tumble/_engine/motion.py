"""The path of a body through one tick.

A body in free flight follows the exact solution for constant force and linear drag. A held body
has the velocity that the solver left it with, and a `drift` on top that carries it in a straight
line to where the solver put it.
"""

import math
from typing import NamedTuple

from tumble._engine.drag import coast
from tumble._engine.plane import length
from tumble._engine.state import DYNAMIC, Body, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, smaller, vec


class Pose(NamedTuple):
    position: Vec
    rotation: Vec


class Moment(NamedTuple):
    """A point on a path, and its derivatives there."""

    pose: Pose
    velocity: Vec
    spin: float
    acceleration: Vec


@inline
def applied_acceleration(state: State, body: Body) -> Vec:
    """What gravity, forces and wind would do to the body at rest."""
    force = body.force + body.step_force
    return state.gravity + body.inverse_mass * force + body.drag_rate * state.wind


@inline
def applied_angular_acceleration(body: Body) -> float:
    return body.inverse_inertia * (body.torque + body.step_torque)


@inline
def straighten(body: Body) -> None:
    """Go on at the present velocity."""
    body.acceleration = body.drift = vec(0.0, 0.0)
    body.angular_acceleration = body.angular_drift = body.damping = 0.0


@kernel
def plan_flight(state: State, body: Body) -> None:
    """Go on as if nothing were in the way."""
    straighten(body)
    if body.kind == DYNAMIC:
        body.acceleration = applied_acceleration(state, body) - body.drag_rate * body.velocity
        body.angular_acceleration = applied_angular_acceleration(body)
        body.damping = body.drag_rate


@inline
def _turn(body: Body, time: float) -> float:
    return time * (
        body.angular_velocity + body.angular_drift + 0.5 * time * body.angular_acceleration
    )


@inline
def measure_path(body: Body, end: float) -> float:
    """Set `travel`, the chord of the path, and `wobble`, the most that any vertex strays from it.

    Returns the most that any vertex moves.
    """
    time = end - body.clock
    gained, gone = coast(body.damping, time)
    body.travel = time * (body.velocity + body.drift) + gone * body.acceleration
    # A parabola sags by a·t²/8; the bound grows to a/γ² as drag takes over.
    sag = length(body.acceleration) * gained * gained * (0.125 + 0.875 * body.damping * gained)
    spin = abs(body.angular_velocity + body.angular_drift) + time * abs(body.angular_acceleration)
    body.wobble = sag + body.reach * smaller(2.0, spin * time)
    return length(body.travel) + body.wobble


@kernel
def moment_at(body: Body, when: float) -> Moment:
    time = when - body.clock
    gained, gone = coast(body.damping, time)
    velocity = body.velocity + body.drift
    rotation, turn = body.rotation, _turn(body, time)
    if turn != 0 and body.reach > 0:
        rotation = vec(math.cos(body.angle + turn), math.sin(body.angle + turn))
    return Moment(
        Pose(body.position + time * velocity + gone * body.acceleration, rotation),
        velocity + gained * body.acceleration,
        body.angular_velocity + body.angular_drift + time * body.angular_acceleration,
        (1 - body.damping * gained) * body.acceleration,
    )


@kernel
def move_to(body: Body, when: float) -> None:
    """Advance the body along its path."""
    time = when - body.clock
    moment = moment_at(body, when)
    body.angle += _turn(body, time)
    body.position, body.rotation = moment.pose
    body.velocity += coast(body.damping, time)[0] * body.acceleration
    body.angular_velocity += time * body.angular_acceleration
    body.acceleration = moment.acceleration
    body.clock = when
