"""The solver's passes over the bodies."""

from tumble._engine.air.drag import coast
from tumble._engine.motion import applied_acceleration, applied_angular_acceleration, straighten
from tumble._engine.plane import dot, rotate
from tumble._engine.solver.rows import IDLE, Mover
from tumble._engine.state import DYNAMIC, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, larger, pack, vec


@kernel
def start_movers(state: State, substep: float) -> None:
    zero, unturned = pack(0.0, 0.0, 0.0, 0.0), pack(1.0, 0.0, 0.0, 0.0)
    idle = state.movers[IDLE]
    idle.velocity = idle.applied = idle.moved = state.frames[IDLE].since = zero
    state.frames[IDLE].turned = unturned
    for index in range(1, state.movers.count):
        mover, body = state.movers[index], state.bodies[state.seats[index].body]
        mover.velocity = pack(body.velocity.x, body.velocity.y, body.angular_velocity, 0.0)
        linear = applied_acceleration(state, body) if body.kind == DYNAMIC else vec(0.0, 0.0)
        mover.applied = pack(linear.x, linear.y, applied_angular_acceleration(body), 0.0)
        gained = coast(body.drag_rate, 0.5 * substep)[0]
        mover.drag = pack(larger(1 - body.drag_rate * gained, 0.0), gained / substep, 0.0, 0.0)
        mover.moved, state.frames[index].turned, state.frames[index].since = (
            zero,
            unturned,
            mover.velocity,
        )


@inline
def _half_kick(mover: Mover) -> Lanes:
    decay, weight = mover.drag.x, mover.drag.y
    return (
        pack(decay, decay, 1.0, 0.0) * mover.velocity + pack(weight, weight, 0.5, 0.0) * mover.kick
    )


@inline
def first_half_kick(state: State) -> None:
    """What the last pass changed becomes part of the kick."""
    for mover in state.movers:
        mover.kick += mover.velocity - mover.coasting
        mover.velocity = mover.coasting = _half_kick(mover)


@inline
def drift(mover: Mover, substep: float) -> None:
    mover.moved += substep * mover.velocity


@inline
def second_half_kick(mover: Mover) -> None:
    correction = mover.velocity - mover.coasting
    mover.velocity = mover.coasting = _half_kick(mover)
    mover.kick += correction


@kernel
def drift_and_turn(state: State, substep: float) -> None:
    for index in range(state.movers.count):
        mover, frame = state.movers[index], state.frames[index]
        drift(mover, substep)
        half = 0.5 * substep * mover.velocity.z
        tangent = half * (1 + half * half * (1 / 3 + half * half * (2 / 15)))
        step = vec(1 - tangent * tangent, 2 * tangent) / (1 + tangent * tangent)
        turned = rotate(step, vec(frame.turned.x, frame.turned.y))
        frame.turned = pack(turned.x, turned.y, 0.0, 0.0)


@kernel
def finish_movers(state: State) -> None:
    per_second = 1 / state.tick
    for index in range(1, state.movers.count):
        mover, seat = state.movers[index], state.seats[index]
        body = state.bodies[seat.body]
        body.mover = IDLE
        if seat.pushed and body.kind == DYNAMIC:
            straighten(body)
            velocity, mean = vec(mover.velocity.x, mover.velocity.y), per_second * mover.moved
            body.held, body.trend = True, (velocity - body.velocity) * per_second
            body.velocity, body.angular_velocity = velocity, mover.velocity.z
            body.drift, body.angular_drift = (
                vec(mean.x, mean.y) - velocity,
                mean.z - mover.velocity.z,
            )
            if body.drag_rate:
                power = dot(vec(mean.x, mean.y) - state.wind, vec(mean.x, mean.y))
                state.ledger.drag += body.mass * body.drag_rate * power * state.tick
