"""A straight chain of rigid links could bear no weight across it, at any tension.

So its joints creep under a tension far above the loads, and the sag that follows relieves it. A
linkage at dead centre, a shallow arch or a long truss has such a tension too, and must stay rigid.
Only a chain yields that is dead straight, or long, or that the solver has failed to hold.
"""

import math

from tumble._engine.direct.rows import YIELDING, calming_rate, damp_levers, is_rope
from tumble._engine.plane import dot, extent
from tumble._engine.policy import has_few_rods, is_struggling
from tumble._engine.tolerances import TOUCH
from tumble._engine.types.data import ANGLE, DISTANCE, POINT
from tumble._engine.types.direct import BILATERAL, DRIVE, ELASTIC, FEW_BODIES, UNILATERAL, DirectRow
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import larger, pack, smaller

_TAUT = 10.0  # × all the island's loads
_STRAIGHT = 0.03  # radians of bend. A body or two can be held with far less


@inline
def _is_link(sim: Sim, row: DirectRow) -> bool:
    is_rigid = row.role == BILATERAL and (row.kind == POINT or row.kind == DISTANCE)
    return is_rigid or (is_rope(row) and has_few_rods(sim))


@inline
def _net_pushes(sim: Sim) -> float:
    """Of the joints on the bodies. No tension is more, unless the chain is held at both ends."""
    for member in sim.members:
        member.change = 0.0
    for row in sim.rows:
        if row.role <= UNILATERAL and row.kind < ANGLE:
            sim.members[row.a].change -= row.impulse * row.at_a
            sim.members[row.b].change += row.impulse * row.at_b
    total = 0.0
    for place in range(sim.workspace.count):
        total += abs(sim.members[place].change.x) + abs(sim.members[place].change.y)
    return total


@inline
def _has_struts(sim: Sim) -> bool:
    """In a truss, they push as much as the ties pull. A bow's one frame does not count."""
    for member in sim.members:
        member.change = 0.0  # its tension times its length
    pulls = pushes = most = 0.0
    for row in sim.rows:
        if row.role <= UNILATERAL and row.kind < ANGLE:
            sim.members[row.a].change -= pack(
                row.impulse * dot(row.anchor_a, row.axis), 0.0, 0.0, 0.0
            )
            sim.members[row.b].change += pack(
                row.impulse * dot(row.anchor_b, row.axis), 0.0, 0.0, 0.0
            )
            stress = -row.impulse * dot(row.gap, row.axis)
            pulls, pushes = pulls + larger(stress, 0.0), pushes + larger(-stress, 0.0)
    for place in range(sim.workspace.count):
        stress = sim.members[place].change.x
        pulls, pushes = pulls + larger(stress, 0.0), pushes + larger(-stress, 0.0)
        most = larger(most, -stress)
    return 4 * smaller(pushes - most, pulls) > larger(pushes, pulls)


@inline
def let_taut_joints_yield(sim: Sim, substep: float, redundant: bool) -> None:
    space, tension, widest = sim.workspace, 0.0, 0.0
    most = substep * space.loads
    for row in sim.rows:
        if row.role == DRIVE or row.role == ELASTIC:
            size = smaller(
                sim.bodies[sim.members[row.a].body].size, sim.bodies[sim.members[row.b].body].size
            )
            most += abs(row.impulse) / (size if row.kind == ANGLE else 1.0)
        elif _is_link(sim, row):
            tension = larger(tension, abs(row.impulse))
            gap = abs(row.value) if row.role == BILATERAL else -row.value
            widest = larger(widest, gap / row.size)
    most *= _TAUT
    bend = _net_pushes(sim) / tension if tension > 0.5 * most > 0 else math.inf
    space.taut = bend < 0.5
    is_long = space.count > FEW_BODIES // 2 and (sim.near.count > 0 or not space.has_loops)
    is_straight = bend < (_STRAIGHT if space.count > 2 else _STRAIGHT / 6)
    is_hopeless = space.taut and (is_straight or is_long) and not _has_struts(sim)
    has_given = widest > 0.5 * sim.tolerance
    if space.taut and redundant:  # the tension may be locked in, so it is found afresh
        space.taut = False
        for row in sim.rows:
            if row.role == BILATERAL:
                row.warm = row.impulse = 0.0
    for index in sim.cluster:
        body = sim.bodies[index]
        body.overstrained = is_hopeless | (body.overstrained & (space.taut | has_given))
        space.yields |= space.taut & body.overstrained
    for index in range(sim.rows.count * space.yields):
        row = sim.rows[index]
        if not _is_link(sim, row) or (row.role == UNILATERAL and row.value > TOUCH * row.size):
            continue
        span = larger(row.size, 0.3 * extent(row.gap))  # a long rod must stretch more to sag
        slip = sim.constraints[row.source].slip
        calming = calming_rate(row, slip.y if row.part else slip.x)
        is_small = substep * abs(calming) < row.play
        row.play, row.target = 10 * sim.tolerance * span, calming * is_small
        if abs(row.impulse) > 0.25 * most:
            row.warm = row.impulse = row.warm * smaller(most / tension, 1.0)
            row.stiffness, row.yields = YIELDING * row.stiffness, True
            damp_levers(sim, row, substep)  # as in any chain that snaps taut, the shaking dies


@inline
def begins_to_yield(sim: Sim, failed: float) -> bool:
    """After a substep that has failed."""
    space = sim.workspace
    begins = space.taut and not space.yields and is_struggling(sim, failed)
    for index in sim.cluster:
        sim.bodies[index].overstrained |= begins
    return begins
