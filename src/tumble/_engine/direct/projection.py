"""Close the gaps and undo the overlaps that a substep leaves, by moving bodies without speed."""

import math

from tumble._engine.constraints.linkage import velocity_lanes
from tumble._engine.constraints.softness import JOINT_PUSH, push_speed
from tumble._engine.direct.active_set import rate_of, settle
from tumble._engine.direct.linkages import reel_in
from tumble._engine.direct.matrix import substitute
from tumble._engine.direct.rows import mends
from tumble._engine.plane import extent, length
from tumble._engine.policy import MOST_CORRECTION
from tumble._engine.runtime.parts import MECHANISMS
from tumble._engine.types.data import ANGLE, DISTANCE
from tumble._engine.types.direct import (
    ACTIVE,
    AT_LOW,
    BILATERAL,
    ELASTIC,
    STIFFENING,
    UNILATERAL,
    DirectRow,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, lane_sum, larger, pack, smaller
from tumble._jit.parts import part_of

_STRICTER = 3.0  # for joints than for contacts
_WALLS_HOLD = 1e3
_LEVERAGE = 8.0  # the longest move, over the widest gap


@inline
def _violation(row: DirectRow, value: float) -> float:
    return larger((abs(value) if row.role == BILATERAL else -value) - row.play, 0.0)


@kernel
def violations(sim: Sim, substep: float) -> tuple[float, float]:
    """In sizes: the worst at the end of the substep, and the most that any has grown."""
    worst = grown = 0.0
    for row in sim.rows:
        if row.role <= UNILATERAL:
            after = _violation(row, row.value + substep * row.true_rate) / row.size
            worst, grown = (
                larger(worst, after),
                larger(
                    grown,
                    (after - _violation(row, row.value) / row.size)
                    * (1.0 if row.of_contact else _STRICTER),
                ),
            )
    return worst, grown


@kernel
def project(sim: Sim, substep: float) -> float:
    """Leave in each member's `mean` the least move that mends the rows, which are used up.

    Its `change` is that of its velocity. Returns the work done against forces and springs.
    """
    space = sim.workspace
    space.factored, space.speed, reeled = False, 0.0, 0.0
    for member in sim.members:
        member.pull = member.applied
        member.start = member.mean = member.guess = member.applied = 0.0
        member.stiffening = larger(member.stiffening, 0.0)
    for row in sim.rows:
        if row.role == ELASTIC and row.high == math.inf:  # a stiff one would store much energy
            row.target = 0.0
        elif row.role > UNILATERAL:
            row.low = row.high = 0.0
            row.state = AT_LOW
        else:
            # What was wrong before this substep, as an overlap at creation, is eased away.
            size = smaller(
                sim.bodies[sim.members[row.a].body].size, sim.bodies[sim.members[row.b].body].size
            )
            eased = (
                substep
                * push_speed(sim, size)
                * (1.0 if row.of_contact else JOINT_PUSH)
                / (size if row.kind == ANGLE else 1.0)
            )
            after = row.value + substep * row.true_rate
            most = eased + larger(_violation(row, after) - _violation(row, row.value), 0.0)
            row.target = (
                smaller(-after - row.play, most)
                if row.role == UNILATERAL
                else math.copysign(smaller(_violation(row, after), most), -after)
            )
            row.state = ACTIVE if row.role == BILATERAL or after < -row.play else AT_LOW
            space.speed = larger(
                space.speed, _violation(row, after) * (size if row.kind == ANGLE else 1.0)
            )
            if row.kind == DISTANCE and mends(sim, row) and row.state == ACTIVE:
                reeled += abs(row.target)
        row.warm = row.impulse = 0.0
        if row.of_contact and max(row.a, row.b) == space.count:  # no joint may pull a body through
            row.stiffness *= _WALLS_HOLD
        if row.role <= UNILATERAL:  # a small body on a long lever must not take the move by turning
            a, b = sim.members[row.a], sim.members[row.b]
            a.stiffening += a.mass.x * row.at_a.z**2 * (row.kind != ANGLE)
            b.stiffening += b.mass.x * row.at_b.z**2 * (row.kind != ANGLE)
    space.stir = space.speed
    if reeled:
        _keep_rods_in_line(sim, reeled)
    settle(sim)
    # Near a straight line of links, or in too narrow a gap, the linear answer is far too large.
    largest = MOST_CORRECTION
    for place in range(space.count):
        move, body = sim.members[place].mean, sim.bodies[sim.members[place].body]
        shift = larger(abs(move.x) + abs(move.y) - 2 * reeled, 0.0)  # a rope's end goes so far
        largest = larger(largest, larger(shift / (4 * body.size), abs(move.z)))
        far = shift + abs(move.z) * body.size
        largest = larger(largest, MOST_CORRECTION * far / (_LEVERAGE * space.speed + 1e-300))
    for row in sim.rows:  # nor may the arcs of the levers open more than is closed
        if row.role <= UNILATERAL and row.kind != ANGLE:
            arc = extent(row.anchor_a) * sim.members[row.a].mean.z ** 2
            arc += extent(row.anchor_b) * sim.members[row.b].mean.z ** 2
            largest = larger(largest, MOST_CORRECTION * arc / (space.speed + 1e-300))
    for member in sim.members:
        member.mean *= MOST_CORRECTION / largest
    # A gap that a landing opened took no speed, so closing it gives none.
    smooth = sim.bodies[sim.cluster[0]].last_substep > 0
    _keep_angular_momentum(sim, smooth * MOST_CORRECTION / largest)
    return _work(sim, substep)


@part_of(MECHANISMS)
def _keep_rods_in_line(sim: Sim, reeled: float) -> None:
    """As the pull that reels in a weight would. Light knots would otherwise go sideways instead."""
    for index in range(1, sim.workspace.joint_rows):
        row, along = sim.rows[index], sim.rows[index - 1]
        if row.role == STIFFENING and along.role != ELASTIC and along.state == ACTIVE:
            others = 2 * sim.workspace.mass - sim.members[row.a].mass.x - sim.members[row.b].mass.x
            row.stiffness = 2 * larger(others, 0.0) * reeled / larger(length(along.gap), along.size)
            row.low, row.high, row.target, row.state = -math.inf, math.inf, 0.0, ACTIVE


@inline
def _work(sim: Sim, substep: float) -> float:
    """What the moves and their changes of velocity add to the energy at the substep's end."""
    work = 0.0
    for member in sim.members:
        body = sim.bodies[member.body]
        gain = pack(body.acceleration.x, body.acceleration.y, body.angular_acceleration, 0.0)
        velocity = _velocity_of(sim, member.body) + substep * gain + 0.5 * member.change
        work += 0.5 * lane_sum(member.mass * member.change * velocity)
        work -= lane_sum(member.pull * member.mean) / substep
    for row in sim.rows:
        if row.role == ELASTIC and not sim.constraints[row.source].max_force:
            more = rate_of(row, sim.members[row.a].mean, sim.members[row.b].mean)
            stretch = row.value + substep * row.true_rate + 0.5 * more
            work += sim.constraints[row.source].stiffness * stretch * more
    return work


@inline
def _keep_angular_momentum(sim: Sim, share: float) -> None:
    """A stone that is reeled in goes round faster, by the share of its string that is taken."""
    for member in sim.members:
        member.change = 0.0
    taken = reel_in(sim, share) if sim.sums.count else 0.0
    for index in range(1, sim.rows.count):
        row, along = sim.rows[index], sim.rows[index - 1]
        if row.role == STIFFENING and along.impulse:
            a, b = sim.members[row.a], sim.members[row.b]
            across = rate_of(row, _velocity_of(sim, a.body), _velocity_of(sim, b.body))
            per_length = share / larger(length(along.gap), along.size)
            impulse = -per_length * along.sign * along.impulse * across
            a.change -= impulse * row.at_a
            b.change += impulse * row.at_b
            taken = larger(taken, per_length * abs(along.rate))
    kept = 0.0
    if taken:
        substitute(sim)  # a light body shares it with all that it is joined to
        kept = _share_allowed(sim, taken)
    for member in sim.members:
        member.change *= kept


@inline
def _share_allowed(sim: Sim, taken: float) -> float:
    """A rope that pulls against a wall, or whips a light body, has far too great an impulse."""
    motion = gain = 0.0
    for place in range(sim.workspace.count):
        member = sim.members[place]
        velocity = _velocity_of(sim, member.body)
        motion += lane_sum(member.mass * velocity * velocity)
        gain += lane_sum(member.mass * member.change * member.change)
    return smaller(2 * taken * math.sqrt(motion / (gain + 1e-300)), 1.0)


@inline
def _velocity_of(sim: Sim, index: int) -> Lanes:
    return velocity_lanes(sim.bodies[index])
