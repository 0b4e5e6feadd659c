"""The contact solver: soft substeps on SIMD lanes, after Erin Catto's soft step in Box2D 3.

A substep is half a kick, a soft pass that also undoes overlap, the move, the other half of the
kick, and a rigid pass that takes back the speed which undoing the overlap put in. Splitting the
kick makes motion under a steady force exact. The kick includes the contact impulses found so far,
so warm starting needs no pass of its own after the first.
"""

import math
from typing import Any

from tumble._engine.air.drag import coast
from tumble._engine.batches import IDLE, color_contacts, fill_batches, keep_forces
from tumble._engine.constraint import (
    Motion,
    parting1,
    parting2,
    push,
    rub,
    solve_friction,
    solve_normal,
)
from tumble._engine.islands import LEVELS, substeps_at
from tumble._engine.motion import applied_acceleration, applied_angular_acceleration, straighten
from tumble._engine.state import DYNAMIC, Batch, Mover, State
from tumble._engine.stopwatch import PREPARE, SOLVE, lap
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, larger, pack, smaller, vec
from tumble._jit.rows import lane

_STIFFNESS = 1.1  # a contact's angular frequency × the substep; past √2, deep stacks shiver
_DAMPING_RATIO = 8.0

_SPARE_BATCHES = 4000  # a tick may solve this many again
_SETTLED_SPEED = 4e-3  # as a share of the push speed

Four = tuple[Mover, Mover, Mover, Mover]


@kernel
def solve(state: State, levels: int) -> None:
    """Replace the path of every body that a contact pushes."""
    for level in range(LEVELS):
        if levels >> level & 1:
            _solve_level(state, level)


@inline
def _solve_level(state: State, level: int) -> None:
    full_substep = state.pace / substeps_at(level)
    substeps = max(1, math.ceil(state.tick / full_substep - 1e-6))
    substep = state.tick / substeps
    frequency = _STIFFNESS / full_substep
    resistance = 2 * _DAMPING_RATIO + substep * frequency
    firmness = 1 - 1 / (1 + substep * frequency * resistance)

    color_contacts(state, level)
    fill_batches(state, substep)
    _start_movers(state, substep)
    spare_passes = _SPARE_BATCHES // state.batches.count
    # The fewer the contacts, the closer we can afford to get.
    tolerance = _SETTLED_SPEED * state.batches.count / 4 * min(state.batches.count / 8, 1.0)
    lap(state, PREPARE)
    for _ in range(substeps):
        if spare_passes:
            _note_impulses(state)
        for mover in state.movers:
            mover.kick += mover.velocity - mover.coasting
            mover.velocity = mover.coasting = _half_kick(mover)
        _soft_pass(state, 1 / substep, frequency / resistance, firmness)
        for mover in state.movers:
            correction = mover.velocity - mover.coasting
            mover.moved += substep * mover.velocity
            mover.velocity = mover.coasting = _half_kick(mover)
            mover.kick += correction
        if _rigid_pass(state, 1 / substep, spare_passes > 0) > tolerance:
            spare_passes = _absorb_blow(state, substep, tolerance, spare_passes)
    lap(state, SOLVE)
    keep_forces(state, substep, full_substep)
    _finish_movers(state)
    lap(state, PREPARE)
    state.work += substeps * state.batches.count


@inline
def _note_impulses(state: State) -> None:
    for batch in state.batches:
        batch.earlier_load = batch.impulse1 + batch.impulse2


@kernel
def _absorb_blow(state: State, substep: float, tolerance: float, spare_passes: int) -> int:
    """Finish a blow within its substep, and keep it out of the next kick.

    Otherwise bodies go on closing, and then spring apart as if they were elastic.
    """
    spare_passes -= 1
    while _rigid_pass(state, 1 / substep, True) > tolerance and spare_passes:
        spare_passes -= 1
    for batch in state.batches:
        # A load that lasts is no blow, so the impulse that is kept may double each substep.
        most = 2.0 * batch.earlier_load + _SETTLED_SPEED * batch.mass1 * batch.push_speed
        share = smaller(most / (batch.impulse1 + batch.impulse2), 1.0)
        batch.impulse1 *= share
        batch.impulse2 *= share
        batch.friction_impulse *= share
    _find_kicks(state, substep)
    return spare_passes


@inline
def _half_kick(mover: Mover) -> Lanes:
    decay, weight = mover.drag.x, mover.drag.y
    return (
        pack(decay, decay, 1.0, 0.0) * mover.velocity + pack(weight, weight, 0.5, 0.0) * mover.kick
    )


@kernel
def _start_movers(state: State, substep: float) -> None:
    zero = pack(0.0, 0.0, 0.0, 0.0)
    idle = state.movers[IDLE]
    idle.velocity = idle.applied = idle.moved = zero
    for index in range(1, state.movers.count):
        mover, body = state.movers[index], state.bodies[state.seats[index].body]
        mover.velocity = pack(body.velocity.x, body.velocity.y, body.angular_velocity, 0.0)
        linear = applied_acceleration(state, body) if body.kind == DYNAMIC else vec(0.0, 0.0)
        mover.applied = pack(linear.x, linear.y, applied_angular_acceleration(body), 0.0)
        mover.moved = zero
        gained = coast(body.drag_rate, 0.5 * substep)[0]
        decay, weight = larger(1 - body.drag_rate * gained, 0.0), gained / substep
        mover.drag = pack(decay, weight, 0.0, 0.0)
    _find_kicks(state, substep)


@kernel
def _find_kicks(state: State, substep: float) -> None:
    """Each kick is summed in `velocity`, where contacts apply their impulses."""
    for mover in state.movers:
        mover.coasting, mover.velocity = mover.velocity, substep * mover.applied
    _warm_start(state)
    for mover in state.movers:
        mover.kick, mover.velocity = mover.velocity, mover.coasting


@kernel
def _finish_movers(state: State) -> None:
    per_second = 1 / state.tick
    for index in range(1, state.movers.count):
        mover, seat = state.movers[index], state.seats[index]
        body = state.bodies[seat.body]
        body.mover = IDLE
        if seat.pushed and body.kind == DYNAMIC:
            straighten(body)
            velocity, drift = (
                vec(mover.velocity.x, mover.velocity.y),
                per_second * mover.moved - mover.velocity,
            )
            body.held, body.trend = True, (velocity - body.velocity) * per_second
            body.velocity, body.angular_velocity = velocity, mover.velocity.z
            body.drift, body.angular_drift = vec(drift.x, drift.y), drift.z


@inline
def _movers_of(state: State, batch: Batch) -> tuple[Four, Four]:
    movers, p, q, r, s = (
        state.movers,
        lane(batch, 0),
        lane(batch, 1),
        lane(batch, 2),
        lane(batch, 3),
    )
    return (
        (movers[p.a], movers[q.a], movers[r.a], movers[s.a]),
        (movers[p.b], movers[q.b], movers[r.b], movers[s.b]),
    )


@inline
def _transpose(p: Lanes, q: Lanes, r: Lanes, s: Lanes) -> Motion:
    return Motion(pack(p.x, q.x, r.x, s.x), pack(p.y, q.y, r.y, s.y), pack(p.z, q.z, r.z, s.z))


@inline
def _velocities(four: Four) -> Motion:
    return _transpose(four[0].velocity, four[1].velocity, four[2].velocity, four[3].velocity)


@inline
def _displacements(four: Four) -> Motion:
    return _transpose(four[0].moved, four[1].moved, four[2].moved, four[3].moved)


@inline
def _set_velocities(four: Four, motion: Motion) -> None:
    x, y, turn = motion
    four[0].velocity = pack(x.x, y.x, turn.x, 0.0)
    four[1].velocity = pack(x.y, y.y, turn.y, 0.0)
    four[2].velocity = pack(x.z, y.z, turn.z, 0.0)
    four[3].velocity = pack(x.w, y.w, turn.w, 0.0)


@kernel
def _warm_start(state: State) -> None:
    for group in state.groups:
        for index in range(group.first, group.end):
            batch = state.batches[index]
            at_a, at_b = _movers_of(state, batch)
            a, b = rub(batch, _velocities(at_a), _velocities(at_b), batch.friction_impulse)
            a, b = push(batch, group.two_points, a, b, batch.impulse1, batch.impulse2)
            _set_velocities(at_a, a)
            _set_velocities(at_b, b)


@inline
def _soft_bias(gap: Lanes, per_substep: float, push_rate: float, push_speed: Lanes) -> Any:
    """An open gap may close within the substep, and an overlap is eased apart."""
    return larger(larger(per_substep * gap, push_rate * gap), -push_speed)


@kernel
def _soft_pass(state: State, per_substep: float, push_rate: float, firmness: float) -> None:
    for group in state.groups:
        two_points = group.two_points
        for index in range(group.first, group.end):
            batch = state.batches[index]
            at_a, at_b = _movers_of(state, batch)
            bias1 = bias2 = _soft_bias(batch.gap1, per_substep, push_rate, batch.push_speed)
            if two_points:
                bias2 = _soft_bias(batch.gap2, per_substep, push_rate, batch.push_speed)
            a, b = _velocities(at_a), _velocities(at_b)
            a, b, load = solve_normal(batch, two_points, a, b, bias1, bias2, firmness)
            a, b = solve_friction(batch, a, b, load)
            batch.total_impulse += load
            _set_velocities(at_a, a)
            _set_velocities(at_b, b)


@kernel
def _rigid_pass(state: State, per_substep: float, measure: bool) -> float:
    """Returns the largest change of speed that it made, over the contact's push speed."""
    change = pack(0.0, 0.0, 0.0, 0.0)
    for group in state.groups:
        two_points = group.two_points
        for index in range(group.first, group.end):
            batch = state.batches[index]
            at_a, at_b = _movers_of(state, batch)
            a, b = _displacements(at_a), _displacements(at_b)
            batch.gap1 = batch.start_gap1 + parting1(batch, a, b)
            bias1 = bias2 = per_substep * larger(batch.gap1, 0.0)
            if two_points:
                batch.gap2 = batch.start_gap2 + parting2(batch, a, b)
                bias2 = per_substep * larger(batch.gap2, 0.0)
            a, b = _velocities(at_a), _velocities(at_b)
            before = batch.impulse1 + batch.impulse2 if two_points else batch.impulse1
            a, b, load = solve_normal(batch, two_points, a, b, bias1, bias2, 1.0)
            if measure:
                speed = larger(load - before, before - load) / (batch.mass1 * batch.push_speed)
                change = larger(speed, change)  # an empty lane gives NaN, which this drops
            a, b = solve_friction(batch, a, b, load)
            batch.total_impulse += load
            _set_velocities(at_a, a)
            _set_velocities(at_b, b)
    return larger(larger(change.x, change.y), larger(change.z, change.w))
