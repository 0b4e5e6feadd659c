"""The solver's passes over the bodies."""

from tumble._engine.air.drag import coast
from tumble._engine.dynamics.paths import (
    applied_acceleration,
    applied_angular_acceleration,
    straighten,
)
from tumble._engine.plane import dot, rotate
from tumble._engine.types.solver import IDLE, Block, Mover
from tumble._engine.types.state import DYNAMIC, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, larger, pack, vec
from tumble._jit.memory import clear, prefetch


@kernel
def start_movers(state: State, block: Block) -> None:
    zero, unturned = pack(0.0, 0.0, 0.0, 0.0), pack(1.0, 0.0, 0.0, 0.0)
    substep, last = block.timing.substep, block.movers.count - 1
    clear(block.movers[IDLE])
    clear(block.frames[IDLE])
    block.movers[IDLE].turned = unturned
    for index in range(1, last + 1):
        prefetch(state.bodies[block.seats[min(index + 10, last)].body], 5)
        mover, frame, seat = block.movers[index], block.frames[index], block.seats[index]
        body = state.bodies[seat.body]
        mover.velocity = frame.since = pack(
            body.velocity.x, body.velocity.y, body.angular_velocity, 0.0
        )
        linear = applied_acceleration(state, body) if body.kind == DYNAMIC else vec(0.0, 0.0)
        frame.applied = pack(linear.x, linear.y, applied_angular_acceleration(body), 0.0)
        block.has_drag |= body.drag_rate > 0
        gained = coast(body.drag_rate, 0.5 * substep)[0]
        decay, weight = larger(1 - body.drag_rate * gained, 0.0), gained / substep
        mover.decay, mover.weight = pack(decay, decay, 1.0, 0.0), pack(weight, weight, 0.5, 0.0)
        mover.moved, mover.turned, seat.pushed = zero, unturned, False


@inline
def restart_kicks(block: Block) -> None:
    substep = block.timing.substep
    for index in range(block.movers.count):
        mover = block.movers[index]
        mover.kick, mover.coasting = substep * block.frames[index].applied, mover.velocity


@inline
def _half_kick(mover: Mover) -> Lanes:
    return mover.decay * mover.velocity + mover.weight * mover.kick


@kernel
def first_half_kick(_state: State, block: Block) -> None:
    """What the last pass changed becomes part of the kick."""
    for mover in block.movers:
        mover.kick += mover.velocity - mover.coasting
        mover.velocity = mover.coasting = _half_kick(mover)


@inline
def prefetch_movers(block: Block) -> None:
    for mover in block.movers:
        prefetch(mover, 2)


@kernel
def move_and_kick(block: Block, turning: bool) -> None:
    substep = block.timing.substep
    for mover in block.movers:
        mover.moved += substep * mover.velocity
        if turning:
            _turn(mover, 0.5 * substep * mover.velocity.z)
        correction = mover.velocity - mover.coasting
        mover.velocity = mover.coasting = _half_kick(mover)
        mover.kick += correction


@inline
def _turn(mover: Mover, half: float) -> None:
    tangent = half * (1 + half * half * (1 / 3 + half * half * (2 / 15)))
    step = vec(1 - tangent * tangent, 2 * tangent) / (1 + tangent * tangent)
    turned = rotate(step, vec(mover.turned.x, mover.turned.y))
    mover.turned = pack(turned.x, turned.y, 0.0, 0.0)


@kernel
def finish_movers(state: State, block: Block) -> None:
    per_second, last = 1 / state.tick, block.movers.count - 1
    for index in range(1, last + 1):
        prefetch(state.bodies[block.seats[min(index + 10, last)].body], 4)
        mover, seat = block.movers[index], block.seats[index]
        body = state.bodies[seat.body]
        if seat.pushed and body.kind == DYNAMIC:
            straighten(body)
            velocity = vec(mover.velocity.x, mover.velocity.y)
            mean = per_second * vec(mover.moved.x, mover.moved.y)
            state.islands[body.slot].pushed = True
            body.trend = (velocity - body.velocity) * per_second
            body.velocity, body.angular_velocity = velocity, mover.velocity.z
            body.drift = mean - velocity
            body.angular_drift = per_second * mover.moved.z - mover.velocity.z
            if block.has_drag:
                power = dot(mean - state.wind, mean)
                block.ledger.drag += body.mass * body.drag_rate * power * state.tick
