"""Friction with a floor lies within a disc, and a row can bound only a line.

So one row is turned along the force and bounded. The next lies across it: rigid while the body
holds, and as viscous, while it slides, as makes the force follow the slip. Turning them anew is
then Newton's method.
"""

from tumble._engine.plane import dot, left, length
from tumble._engine.runtime.parts import FLOOR
from tumble._engine.types.direct import ACTIVE, AT_HIGH, DirectRow, Member
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, pack, smaller, vec
from tumble._jit.parts import part_of

ROWS_A_BODY = 3


@kernel
def turn(sim: Sim, along: DirectRow, across: DirectRow, member: Member, wish: Vec) -> None:
    size = length(wish)
    axis, slides = wish / size if size else vec(1.0, 0.0), size > along.limit
    aim_floor_row(along, member, axis, along.gap, smaller(size, along.limit))
    aim_floor_row(across, member, left(axis), along.gap, 0.0)
    along.low, along.high, along.state = -along.limit, along.limit, AT_HIGH if slides else ACTIVE
    across.stiffness = along.stiffness * (along.limit / size if slides else 1.0)
    across.yields, across.play = slides, 1.0  # a viscous row is not warmed up
    sim.workspace.factored = False


@inline
def aim_floor_row(row: DirectRow, member: Member, axis: Vec, velocity: Vec, impulse: float) -> None:
    row.axis, row.target = axis, dot(axis, velocity)
    row.at_a = row.at_b = pack(axis.x, axis.y, 0.0, 0.0)
    row.start_rate = dot(axis, vec(member.start.x, member.start.y))
    row.warm = row.impulse = impulse


@inline
def floor_warm(along: DirectRow, across: DirectRow) -> Vec:
    return along.warm * along.axis + across.warm * across.axis


@inline
def floor_impulse(along: DirectRow, across: DirectRow) -> Vec:
    return along.impulse * along.axis + across.impulse * across.axis


@inline
def _wish(along: DirectRow, across: DirectRow, member: Member) -> Vec:
    """The impulse that would hold the body to the mean velocity in `along.gap`."""
    slip = vec(member.mean.x, member.mean.y) - along.gap
    return floor_warm(along, across) - along.stiffness * slip


@part_of(FLOOR)
def floor_holds(sim: Sim, precision: float) -> bool:
    """Whether each force is within that share of Coulomb's. If not, turn the rows."""
    holds, first = True, sim.rows.count - sim.workspace.floor_rows
    for index in range(first, sim.rows.count, ROWS_A_BODY):
        along, across = sim.rows[index], sim.rows[index + 1]
        wish = _wish(along, across, sim.members[along.b])
        lawful = smaller(along.limit / length(wish), 1.0) * wish
        holds &= length(lawful - floor_impulse(along, across)) <= precision * along.limit
    for index in range(first, first if holds else sim.rows.count, ROWS_A_BODY):
        along, across = sim.rows[index], sim.rows[index + 1]
        member = sim.members[along.b]
        turn(sim, along, across, member, _wish(along, across, member))
    sim.workspace.switches += not holds
    return holds
