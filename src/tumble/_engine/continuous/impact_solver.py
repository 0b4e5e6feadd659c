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
from tumble._engine.continuous.linkages import jerk_linkages
from tumble._engine.types.data import Body
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import vec
from tumble._jit.rows import lane

_ITERATION_BUDGET = 2000  # constraints × iterations
_ITERATIONS_IN_A_HURRY = 8


@inline
def _velocity(body: Body) -> Motion:
    return Motion(body.velocity.x, body.velocity.y, body.angular_velocity)


@inline
def _set_velocities(a: Body, b: Body, at_a: Motion, at_b: Motion) -> None:
    a.velocity, a.angular_velocity = vec(at_a.x, at_a.y), at_a.turn
    b.velocity, b.angular_velocity = vec(at_b.x, at_b.y), at_b.turn


@kernel
def open_accounts(sim: Sim) -> None:
    for index in range(sim.impact_constraints.count):
        impact, row = sim.impact_constraints[index], lane(sim.batches[index], 0)
        a, b = _velocity(sim.bodies[row.a]), _velocity(sim.bodies[row.b])
        impact.start1, impact.start_slip = parting1(row, a, b), sliding(row, a, b)
        impact.start2 = parting2(row, a, b) if impact.two_points else 0.0
        impact.rebound = row.sum1 = row.sum2 = row.friction_sum = 0.0


@kernel
def close_accounts(sim: Sim) -> None:
    """An impulse does work at the mean of the speeds before and after it."""
    ledger = sim.ledger
    for index in range(sim.impact_constraints.count):
        impact, row = sim.impact_constraints[index], lane(sim.batches[index], 0)
        a, b = _velocity(sim.bodies[row.a]), _velocity(sim.bodies[row.b])
        before = row.sum1 * impact.start1 + row.sum2 * impact.start2
        ledger.impacts -= 0.5 * (before + normal_work(row, impact.two_points, a, b))
        ledger.friction -= row.friction_sum * (
            0.5 * (impact.start_slip + sliding(row, a, b)) + row.belt_speed
        )
        a, b = scenery_only(row, a, b)
        ledger.work -= normal_work(row, impact.two_points, a, b)
        ledger.work -= row.friction_sum * (sliding(row, a, b) + row.belt_speed)


@inline
def collide_rigidly(sim: Sim, may_bounce: bool) -> None:
    compress(sim)
    if may_bounce and _expand(sim):
        compress(sim)


@kernel
def compress(sim: Sim) -> None:
    """Iterate until nothing closes."""
    impact_constraints = sim.impact_constraints
    for index in range(impact_constraints.count):
        row = lane(sim.batches[index], 0)
        row.impulse1 = row.impulse2 = row.friction_impulse = 0.0
    precision = 1e-13
    for index in sim.cluster:  # the rest of a pile's motion is no more exact
        precision = sim.tolerance if sim.bodies[index].batched else precision
    hurried = sim.hurried and impact_constraints.count > 1 and not sim.sums.count
    for _ in range(
        _ITERATIONS_IN_A_HURRY if hurried else _ITERATION_BUDGET // max(impact_constraints.count, 4)
    ):
        change = total = 0.0
        for index in range(impact_constraints.count - 1, -1, -1):
            impact, row = impact_constraints[index], lane(sim.batches[index], 0)
            a, b = sim.bodies[row.a], sim.bodies[row.b]
            at_a, at_b = _velocity(a), _velocity(b)
            before, rubbed = row.impulse1 + row.impulse2, row.friction_impulse
            if impact.two_way:
                row.impulse1 = load = before - row.mass1 * (
                    parting1(row, at_a, at_b) + impact.slack
                )
                at_a, at_b = push1(row, at_a, at_b, load - before)
            else:
                at_a, at_b, load = solve_normal(
                    row, impact.two_points, at_a, at_b, impact.slack, 0.0, 1.0
                )
                at_a, at_b = solve_friction(row, at_a, at_b, load + impact.rebound, row.belt_speed)
            _set_velocities(a, b, at_a, at_b)
            change += abs(load - before) + abs(row.friction_impulse - rubbed)
            total += abs(load) + impact.rebound
        if sim.sums.count:
            change += jerk_linkages(sim)
        sim.work += 1 + impact_constraints.count // 4
        if change <= precision * total:
            break
    for index in range(impact_constraints.count):
        row = lane(sim.batches[index], 0)
        row.sum1, row.sum2 = row.sum1 + row.impulse1, row.sum2 + row.impulse2
        row.friction_sum += row.friction_impulse


@kernel
def _expand(sim: Sim) -> bool:
    """Says whether anything bounced."""
    bounced = False
    for index in range(sim.impact_constraints.count):
        impact, row = sim.impact_constraints[index], lane(sim.batches[index], 0)
        a, b = sim.bodies[row.a], sim.bodies[row.b]
        first, second = impact.restitution * row.impulse1, impact.restitution * row.impulse2
        _set_velocities(
            a, b, *push(row, impact.two_points, _velocity(a), _velocity(b), first, second)
        )
        row.sum1, row.sum2, impact.rebound = row.sum1 + first, row.sum2 + second, first + second
        bounced |= impact.rebound > 0
    return bounced
