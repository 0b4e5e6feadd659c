"""Solve the contacts and joints of one impact, by Poisson's law, which cannot add energy.

Compression stops every contact from closing. Expansion gives back e times the impulse that took.
"""

from tumble._engine.constraints.contact import (
    Motion,
    normal_work,
    parting1,
    parting2,
    push,
    push1,
    scenery_only,
    sliding,
    solve_friction,
    solve_normal,
)
from tumble._engine.types.state import Body, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import vec
from tumble._jit.rows import lane

MOST_KNOCKS = 32
_SWEEP_BUDGET = 2000  # knocks × sweeps
_SWEEPS_IN_A_HURRY = 8


@inline
def _velocity(body: Body) -> Motion:
    return Motion(body.velocity.x, body.velocity.y, body.angular_velocity)


@inline
def _set_velocities(a: Body, b: Body, at_a: Motion, at_b: Motion) -> None:
    a.velocity, a.angular_velocity = vec(at_a.x, at_a.y), at_a.turn
    b.velocity, b.angular_velocity = vec(at_b.x, at_b.y), at_b.turn


@kernel
def open_accounts(state: State) -> None:
    for index in range(state.knocks.count):
        knock, row = state.knocks[index], lane(state.batches[index], 0)
        a, b = _velocity(state.bodies[row.a]), _velocity(state.bodies[row.b])
        knock.start1, knock.start_slip = parting1(row, a, b), sliding(row, a, b)
        knock.start2 = parting2(row, a, b) if knock.two_points else 0.0
        knock.rebound = row.sum1 = row.sum2 = row.friction_sum = 0.0


@kernel
def close_accounts(state: State) -> None:
    """An impulse does work at the mean of the speeds before and after it."""
    ledger = state.ledger
    for index in range(state.knocks.count):
        knock, row = state.knocks[index], lane(state.batches[index], 0)
        a, b = _velocity(state.bodies[row.a]), _velocity(state.bodies[row.b])
        before = row.sum1 * knock.start1 + row.sum2 * knock.start2
        ledger.impacts -= 0.5 * (before + normal_work(row, knock.two_points, a, b))
        ledger.friction -= row.friction_sum * (
            0.5 * (knock.start_slip + sliding(row, a, b)) + row.belt_speed
        )
        a, b = scenery_only(row, a, b)
        ledger.work -= normal_work(row, knock.two_points, a, b)
        ledger.work -= row.friction_sum * (sliding(row, a, b) + row.belt_speed)


@kernel
def compress(state: State) -> None:
    """Sweep until nothing closes."""
    knocks = state.knocks
    for index in range(knocks.count):
        row = lane(state.batches[index], 0)
        row.impulse1 = row.impulse2 = row.friction_impulse = 0.0
    hurried = state.hurried and knocks.count > 1
    for _ in range(_SWEEPS_IN_A_HURRY if hurried else _SWEEP_BUDGET // max(knocks.count, 4)):
        change = total = 0.0
        for index in range(knocks.count - 1, -1, -1):
            knock, row = knocks[index], lane(state.batches[index], 0)
            a, b = state.bodies[row.a], state.bodies[row.b]
            at_a, at_b = _velocity(a), _velocity(b)
            before, rubbed = row.impulse1 + row.impulse2, row.friction_impulse
            if knock.two_way:
                row.impulse1 = load = before - row.mass1 * parting1(row, at_a, at_b)
                at_a, at_b = push1(row, at_a, at_b, load - before)
            else:
                at_a, at_b, load = solve_normal(row, knock.two_points, at_a, at_b, 0.0, 0.0, 1.0)
                at_a, at_b = solve_friction(row, at_a, at_b, load + knock.rebound, row.belt_speed)
            _set_velocities(a, b, at_a, at_b)
            change += abs(load - before) + abs(row.friction_impulse - rubbed)
            total += abs(load) + knock.rebound
        state.work += 1 + knocks.count // 4
        if change <= 1e-13 * total:
            break
    for index in range(knocks.count):
        row = lane(state.batches[index], 0)
        row.sum1, row.sum2 = row.sum1 + row.impulse1, row.sum2 + row.impulse2
        row.friction_sum += row.friction_impulse


@kernel
def expand(state: State) -> bool:
    """Says whether anything bounced."""
    bounced = False
    for index in range(state.knocks.count):
        knock, row = state.knocks[index], lane(state.batches[index], 0)
        a, b = state.bodies[row.a], state.bodies[row.b]
        first, second = knock.restitution * row.impulse1, knock.restitution * row.impulse2
        _set_velocities(
            a, b, *push(row, knock.two_points, _velocity(a), _velocity(b), first, second)
        )
        row.sum1, row.sum2, knock.rebound = row.sum1 + first, row.sum2 + second, first + second
        bounced |= knock.rebound > 0
    return bounced
