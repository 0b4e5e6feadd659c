"""Measure what the length of an island's substeps depends on. The limits are in policy.py."""

import math

from tumble._engine.constraints.linkage import mass_lanes
from tumble._engine.direct.edges import time_to_edge
from tumble._engine.direct.geometry import straying
from tumble._engine.direct.landings import expected_bend
from tumble._engine.direct.linkage_rows import longest_for_strings
from tumble._engine.direct.tracks import longest_on_tracks
from tumble._engine.direct.whips import is_whipping, lost_in_taut_ropes
from tumble._engine.dynamics.bounce import bears_weight
from tumble._engine.plane import cross, dot, extent, left
from tumble._engine.policy import (
    LARGEST_TURN,
    LIVELY,
    SHORTEST_SUBSTEP,
    affords_whip,
    can_halve,
    corner_limit,
    crowded_until,
    damping_limit,
    first_substep,
    has_effort_left,
    has_few_rods,
    is_crowded,
    is_rough,
    is_sharp,
    lags,
    landing_limit,
    largest_straying,
    largest_turn,
    longest_tick,
    loses_ringing,
    next_substep,
    retry_limit,
    ringing_limit,
    rounds_after,
    slide_limit,
    spring_limit,
    stopping_limit,
)
from tumble._engine.tolerances import EXACT
from tumble._engine.types.data import ANGLE, DISTANCE, NONE, Body
from tumble._engine.types.direct import (
    ACTIVE,
    DAMPING,
    DRIVE,
    ELASTIC,
    FRICTION,
    ROLLING,
    UNILATERAL,
    DirectRow,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, Vec, lane_sum, larger, pack, smaller, vec


@inline
def wanted_substep(sim: Sim) -> float:
    wanted, frequency = sim.smoothed_dt, 0.0
    for index in sim.cluster:
        body = sim.bodies[index]
        wanted = smaller(wanted, body.substep if body.substep else first_substep(sim, body))
        frequency += math.sqrt(sim.typical_gravity / body.size)
    wanted = larger(wanted, SHORTEST_SUBSTEP * sim.smoothed_dt)
    return smaller(wanted, longest_tick(sim, frequency / sim.cluster.count))


@inline
def longest_substep(sim: Sim) -> float:
    """By the rows as they are at its start."""
    longest, smooth = longest_on_tracks(sim) if sim.has_tracks else math.inf, sim.workspace.smooth
    sharp = is_sharp(sim)
    if sim.sums.count:
        longest = smaller(longest, longest_for_strings(sim))
    for member in sim.members:
        if member.levered:
            turn = largest_turn(_corners(sim, sim.bodies[member.body]))
            longest = smaller(longest, turn / abs(member.start.z))
    for row in sim.rows:
        if row.role == UNILATERAL and row.start_rate < 0 and not (sim.hurried or row.arrives):
            longest = smaller(longest, landing_limit(sim, row))
        elif row.role == ELASTIC:
            stiffness = sim.constraints[row.source].stiffness
            longest = smaller(longest, spring_limit(sim, stiffness, row.start_rate))
        elif smooth and DRIVE <= row.role <= ROLLING and row.state != ACTIVE and row.impulse:
            longest = smaller(longest, stopping_limit(sim, _time_to_stop(sim, row)))
        taut = row.role <= ELASTIC and row.state == ACTIVE
        if taut and row.kind == DISTANCE and not row.of_contact:
            longest = smaller(longest, LARGEST_TURN / _swing(sim, row))
        elif taut and row.kind == DISTANCE and sharp and not row.rides:
            longest = smaller(longest, corner_limit(sim, _swing(sim, row)))
    for index in sim.near:
        contact = sim.contacts[index]
        endless = sim.shapes[contact.shape_a].endless or sim.shapes[contact.shape_b].endless
        if contact.solved and not endless:
            speed = extent(sim.bodies[contact.a].velocity - sim.bodies[contact.b].velocity)
            longest = smaller(longest, slide_limit(sim, contact.size, speed))
            if sharp and contact.loaded:
                longest = smaller(longest, time_to_edge(sim, contact))
    return longest


@inline
def _corners(sim: Sim, body: Body) -> int:
    """That may touch something."""
    corners, shape = 0, body.first_shape if body.pair_count else NONE
    while shape != NONE:
        corners += sim.shapes[shape].vertex_count * (sim.shapes[shape].track == 0)
        shape = sim.shapes[shape].next
    return corners


@inline
def _swing(sim: Sim, row: DirectRow) -> float:
    """How fast a rod turns."""
    a, b = sim.members[row.a].start, sim.members[row.b].start
    passing = vec(b.x - a.x, b.y - a.y) + b.z * left(row.anchor_b) - a.z * left(row.anchor_a)
    return abs(cross(passing, row.axis)) / larger(extent(row.gap), row.size)


@inline
def turns_little(sim: Sim, substep: float) -> bool:
    fastest = 0.0
    for member in sim.members:
        fastest = larger(abs(member.mean.z) * member.levered, fastest)
    turn = fastest * substep
    return turn <= 0.25 * LARGEST_TURN or (
        turn <= 1.5 * LARGEST_TURN and straying(sim, substep) <= largest_straying(sim)
    )


@inline
def skips_nothing(sim: Sim, substep: float) -> bool:
    """Such as the moment at which a block breaks away, or the ringing of a stiff spring."""
    lost = held = 0.0
    for index in range(sim.rows.count if sim.springs else 0):
        row = sim.rows[index]
        if row.role == ELASTIC and row.high == math.inf:
            stiffness, stretch = sim.constraints[row.source].stiffness, substep * row.rate
            lost -= row.rate * (row.impulse + row.limit * row.rate) + stiffness * stretch * (
                row.value + 0.5 * stretch
            )
            held += 0.5 * stiffness * row.value**2
    skips = loses_ringing(sim, lost, held) or (
        sim.has_special_surfaces and sim.workspace.broke_away and sim.workspace.smooth
    )
    if skips and can_halve(sim, substep):
        return False
    if not (has_few_rods(sim) and is_whipping(sim, substep)):
        return True
    halves = can_halve(sim, substep) or (affords_whip(sim, substep) and spend(sim, True))
    sim.missed += not halves
    return not halves


@inline
def _short_of_speed(sim: Sim, row: DirectRow) -> float:
    """Of a motor, a servo or friction, at the start."""
    if row.role != DRIVE:
        return 2 * (row.target - row.start_rate)
    motor = sim.constraints[row.source]
    return motor.speed - motor.servo * row.value - row.start_rate


@inline
def time_to_speed(sim: Sim, substep: float) -> float:
    """What a motor or friction eases to its speed in the solved substep would get there sooner."""
    soonest = math.inf
    for index in range(sim.rows.count * sim.workspace.smooth):
        row = sim.rows[index]
        if (row.role == DRIVE or row.role == FRICTION) and row.state == ACTIVE:
            gain = _short_of_speed(sim, row)
            share = abs(row.impulse) / row.high
            if gain * row.impulse > 0 and share < 0.9 and lags(sim, abs(gain) * substep / row.size):
                soonest = smaller(soonest, stopping_limit(sim, share * substep))
    return soonest


@inline
def start_short(sim: Sim, failed: float) -> None:
    """So that the next substep does not try the length that has just failed."""
    for index in sim.cluster:
        sim.bodies[index].substep = retry_limit(sim, failed)


@inline
def _time_to_stop(sim: Sim, row: DirectRow) -> float:
    """Of something that slides."""
    a, b = sim.bodies[sim.members[row.a].body], sim.bodies[sim.members[row.b].body]
    slowing = expected_bend(sim, row)
    if row.role == DRIVE:
        slowing += sim.constraints[row.source].servo * row.start_rate
    time = _short_of_speed(sim, row) / slowing
    # In a wedge, friction can stay at its bound with no slip but rounding.
    slip = abs(row.target - row.start_rate) * (
        smaller(a.size, b.size) if row.kind == ANGLE else 1.0
    )
    return time if time > 0 and slip > 0.1 * sim.tolerance * sim.workspace.stir else math.inf


@inline
def _is_cradle(sim: Sim) -> bool:
    """A row of lively bodies that bear no weight on each other. Soft contacts would deaden it."""
    lively = 0 < sim.near.count < sim.cluster.count
    for index in sim.near:
        contact = sim.contacts[index]
        lively &= contact.restitution > LIVELY and not bears_weight(sim, contact)
    return lively


@kernel
def spend(sim: Sim, on_trouble: bool) -> bool:
    """Count the solves since the last call. Says whether the island can afford more this tick."""
    space, rounds = sim.workspace, 0.0
    for index in sim.cluster:
        rounds = larger(rounds, sim.bodies[index].rounds)
    had_effort = has_effort_left(sim, rounds, space.count)
    rounds = rounds_after(sim, rounds, on_trouble * space.solves, space.count)
    crowded = is_crowded(sim, rounds, space.count) and space.motion > 0
    if crowded and _is_cradle(sim):
        crowded = False
        sim.missed += had_effort > has_effort_left(sim, rounds, space.count)
    for index in sim.cluster:
        sim.bodies[index].rounds = rounds
        if crowded:
            sim.bodies[index].crowded_until = crowded_until(sim, sim.bodies[index])
    sim.work += math.ceil(space.solves) * (1 + sim.rows.count // 8)
    space.solves = 0
    return has_effort_left(sim, rounds, space.count)


@inline
def _lanes(linear: Vec, angular: float) -> Lanes:
    return pack(linear.x, linear.y, angular, 0.0)


@inline
def guess_velocities(sim: Sim, substep: float) -> None:
    for place in range(sim.workspace.count):
        body = sim.bodies[sim.cluster[place]]
        if body.last_substep:
            steady = _lanes(body.steady_acceleration, body.steady_spin_up)
            sim.members[place].mean += 0.5 * substep * steady


@inline
def _lost_to_damping(sim: Sim) -> float:
    lost = 0.0
    for index in range(sim.workspace.joint_rows):
        row = sim.rows[index]
        lost -= row.impulse * row.rate * (row.role == DAMPING)
    return lost


@inline
def _shared_motion(sim: Sim, momentum: Vec) -> float:
    """Twice the kinetic energy that an island has only by flying, or by riding on something."""
    space, shared = sim.workspace, 0.0
    if not space.supported:
        return dot(momentum, momentum) / space.mass
    for place in range(space.count + 1, sim.members.count):
        carrier = vec(sim.members[place].mean.x, sim.members[place].mean.y)
        shared = larger(shared, dot(carrier, 2.0 * momentum - space.mass * carrier))
    return shared


@inline
def plan_next_substep(sim: Sim, substep: float, lost: float, switched: bool) -> bool:
    """The error estimate: how fast the accelerations change, beside the velocities, is a frequency.

    That says nothing if something has landed, losing energy, or has `switched` between sticking and
    sliding. Says whether it has landed.
    """
    space, momentum = sim.workspace, vec(0.0, 0.0)
    motion = jerk = size = 0.0  # all weighted by mass
    last = smooth = math.inf
    for place in range(space.count):
        member, body = sim.members[place], sim.bodies[sim.cluster[place]]
        mass = mass_lanes(body)
        now = _lanes(body.acceleration, body.angular_acceleration)
        before = _lanes(body.predicted_acceleration, body.predicted_spin_up)
        steady = now + (body.last_substep / (body.last_substep + substep)) * (before - now)
        change = steady - _lanes(body.steady_acceleration, body.steady_spin_up)
        body.steady_acceleration, body.steady_spin_up = vec(steady.x, steady.y), steady.z
        motion += lane_sum(mass * (member.mean * member.mean + (substep * substep) * now * now))
        jerk += lane_sum(mass * change * change)
        momentum += body.mass * vec(member.mean.x, member.mean.y)
        last, size = smaller(last, body.last_substep), size + body.mass * body.size
        if body.substep or not body.joint_count:  # a new mechanism may well run on and on
            smooth = smaller(smooth, body.smooth_time)
    damped = _lost_to_damping(sim) if sim.near.count else 0.0
    rung = lost_in_taut_ropes(sim) if lost > 0 and has_few_rods(sim) else 0.0
    rough = space.yields or is_rough(sim, lost - damped - rung, motion)
    motion = larger(motion - _shared_motion(sim, momentum), 0.0)
    motion += 1e-4 * sim.typical_gravity * size + 1e-12 * space.mass * space.speed**2
    motion += (EXACT * size / sim.smoothed_dt) ** 2 / space.mass  # at rest with no weight
    frequency = math.sqrt(math.sqrt(jerk / motion) / (0.5 * (substep + last))) if last else 0.0
    frequency, smooth = (0.0, 0.0) if rough or switched else (frequency, smooth + substep)
    wanted = next_substep(sim, substep, frequency, smooth, space.count)
    wanted = smaller(wanted, ringing_limit(sim, substep, smooth))
    wanted = smaller(wanted, damping_limit(sim, substep, damped))
    for index in sim.cluster:
        body = sim.bodies[index]
        body.substep, body.smooth_time = smaller(wanted, 2 * larger(body.substep, substep)), smooth
        body.last_substep = 0.0 if rough else substep
        body.predicted_acceleration = 0.0 * body.acceleration if rough else body.acceleration
        body.predicted_spin_up = body.angular_acceleration
    return rough
