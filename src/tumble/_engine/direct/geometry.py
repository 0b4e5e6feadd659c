"""The Jacobians of the rows over a substep.

Each is a discrete gradient: times the mean velocities, it gives the whole change of its coordinate.
A row that holds its coordinate therefore does no work, however far the bodies turn.
"""

import math

from tumble._engine.direct.linkages import aim_linkages, linkage_mismatch
from tumble._engine.plane import cross, dot, left, length, rotate
from tumble._engine.types.data import ANGLE, DISTANCE, POINT, SLIDE
from tumble._engine.types.direct import ELASTIC, FRICTION, STIFFENING, UNILATERAL, DirectRow, Member
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, Vec, lane_sum, larger, pack, vec


@kernel
def place_members(sim: Sim, substep: float) -> None:
    for member in sim.members:
        mean = member.mean
        member.shift, half = substep * vec(mean.x, mean.y), 0.5 * substep * mean.z * member.levered
        s = half * half
        if s < 0.1:
            sinc = 1 - s * (1 / 6 - s * (1 / 120 - s * (1 / 5040 - s * (1 / 362880))))
            cosine = 1 - s * (1 / 2 - s * (1 / 24 - s * (1 / 720 - s * (1 / 40320))))
        else:
            sinc, cosine = math.sin(half) / half, math.cos(half)
        halfway = vec(cosine, half * sinc)
        member.turn, member.chord = rotate(halfway, halfway), sinc * halfway


@inline
def _levers(row: DirectRow, a: Member, b: Member) -> tuple[Vec, Vec, Vec, Vec]:
    """The normal, each anchor's lever, and the mean gap between the anchors."""
    arm_a, arm_b = rotate(a.chord, row.anchor_a), rotate(b.chord, row.anchor_b)
    swung = (
        rotate(b.turn, row.anchor_b) - row.anchor_b - rotate(a.turn, row.anchor_a) + row.anchor_a
    )
    end, normal = row.gap + (b.shift - a.shift) + swung, row.axis
    if row.kind == SLIDE:
        normal = 0.5 * (normal + rotate(a.turn, normal))
    elif row.kind == DISTANCE:
        normal = (row.gap + end) * (row.sign / larger(length(row.gap) + length(end), 1e-300))
    return normal, arm_a, arm_b, 0.5 * (row.gap + end)


@inline
def _shares_levers(row: DirectRow) -> bool:
    """With the row before, as the two of a hinge do."""
    return row.kind == POINT and row.part == 1 and not row.of_contact


@inline
def _jacobians(
    row: DirectRow, a: Member, normal: Vec, arm_a: Vec, arm_b: Vec, gap: Vec
) -> tuple[Lanes, Lanes]:
    turn_a = cross(arm_a, normal)
    if row.kind == SLIDE:  # the axis turns with a, so a's lever reaches all the way to b's anchor
        turn_a += cross(gap, rotate(a.chord, row.axis))
    return pack(normal.x, normal.y, turn_a, 0.0), pack(
        normal.x, normal.y, cross(arm_b, normal), 0.0
    )


@kernel
def linearise(sim: Sim, substep: float) -> None:
    """Find the Jacobians where `place_members` has put the members."""
    members, sim.workspace.factored = sim.members, False
    for member in members:
        member.stiffening, member.guess = 0.0, member.mean
    normal = arm_a = arm_b = gap = vec(0.0, 0.0)
    load = 0.0
    for row in sim.rows:
        if row.kind >= ANGLE:
            continue
        a, b = members[row.a], members[row.b]
        if row.role == FRICTION or row.role == STIFFENING:  # across the row before
            tangent, along_a, along_b = left(normal), dot(arm_a, normal), dot(arm_b, normal)
            if row.role == FRICTION:
                along_a, along_b = along_a + dot(gap, normal) - row.radius, along_b - row.radius
            row.at_a = pack(tangent.x, tangent.y, along_a, 0.0)
            row.at_b = pack(tangent.x, tangent.y, along_b, 0.0)
            if row.role == STIFFENING:
                pull = larger(-load * dot(gap, normal), 0.0)
                row.stiffness = 0.5 * substep * pull / larger(dot(gap, gap), 1e-300)
                row.target = lane_sum(row.at_b * b.mean - row.at_a * a.mean)
            continue
        if _shares_levers(row):
            normal = row.axis
        else:
            normal, arm_a, arm_b, gap = _levers(row, a, b)
        row.at_a, row.at_b = _jacobians(row, a, normal, arm_a, arm_b, gap)
        load = row.impulse
        a.stiffening -= load * dot(arm_a + gap if row.kind == SLIDE else arm_a, normal)
        b.stiffening += load * dot(arm_b, normal)
    if sim.sums.count:
        aim_linkages(sim, substep)
    for member in members:
        member.stiffening = larger(0.5 * substep * member.stiffening, -0.5 * member.mass.z)


@kernel
def mismatch(sim: Sim, substep: float) -> float:
    """Set each `true_rate`. Returns the most that a row with a load is off, in its sizes."""
    place_members(sim, substep)
    worst = work = size = 0.0
    arm_a = arm_b = gap = vec(0.0, 0.0)
    for row in sim.rows:
        row.true_rate = row.rate
        if row.kind < ANGLE and row.role <= ELASTIC:
            a, b = sim.members[row.a], sim.members[row.b]
            if _shares_levers(row):
                normal = row.axis
            else:
                normal, arm_a, arm_b, gap = _levers(row, a, b)
            at_a, at_b = _jacobians(row, a, normal, arm_a, arm_b, gap)
            row.true_rate = lane_sum(at_b * b.mean - at_a * a.mean)
            if row.impulse:
                work, size = (
                    larger(work, abs(row.impulse * (row.true_rate - row.rate))),
                    larger(size, row.size),
                )
                worst = larger(
                    worst,
                    abs(row.true_rate - row.rate)
                    / row.size
                    * (10 if row.role == ELASTIC else 1 + 99 * row.rides),
                )
    if sim.sums.count:
        worst = larger(worst, linkage_mismatch(sim, substep))
    kinetic = 0.0
    for member in sim.members:
        kinetic += 0.25 * lane_sum(member.mass * member.mean * member.mean)
    # Under a load far above the island's weight, even a small gap is much work.
    weight = sim.workspace.mass * sim.typical_gravity
    kinetic = larger(kinetic, 1e-3 * sim.workspace.mass * sim.workspace.speed**2)
    return larger(worst * substep, work / (0.03 * kinetic + weight * size + 1e-300))


@kernel
def straying(sim: Sim, substep: float) -> float:
    """In sizes, the most that a joint opens halfway, where the paths are only parabolas."""
    place_members(sim, 2 * substep)  # halfway through which is the end of this one
    worst = 0.0
    for row in sim.rows:
        if row.kind < ANGLE and row.role <= UNILATERAL and row.impulse and not row.of_contact:
            a, b = sim.members[row.a], sim.members[row.b]
            normal, arm_a, arm_b, gap = _levers(row, a, b)
            at_a, at_b = _jacobians(row, a, normal, arm_a, arm_b, gap)
            rate = lane_sum(at_b * (2.0 * b.mean - b.start) - at_a * (2.0 * a.mean - a.start))
            worst = larger(worst, abs(rate + row.start_rate - 2 * row.true_rate) / row.size)
    return 0.25 * substep * worst
