"""The rows of friction with a floor that is seen from above. They come last, three for each body.

The force lies within a disc, and a row can bound only a line. So one row is turned along the force
and bounded. The next lies across it: rigid while the body holds, and as viscous, while it slides,
as makes the force follow the slip. Turning them anew is then Newton's method.
"""

import math

from tumble._engine.direct.rows import new_row, place_of, resist
from tumble._engine.floor import most_twist, rub
from tumble._engine.plane import dot, left, length
from tumble._engine.runtime.parts import FLOOR
from tumble._engine.types.data import ANCHOR, ANGLE
from tumble._engine.types.direct import ACTIVE, AT_HIGH, CENTRE, RUBBING, DirectRow, Member
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, pack, smaller, vec
from tumble._jit.parts import part_of

ROWS_A_BODY = 3
_AT_REST = 1e-6  # of the speed that friction takes in the substep


@part_of(FLOOR)
def add_floor(sim: Sim, substep: float) -> None:
    """In place of the forces that were chosen before the other bodies' pushes were known."""
    space, first = sim.workspace, sim.rows.count
    for place in range(space.count):
        member, body = sim.members[place], sim.bodies[sim.cluster[place]]
        if not (body.floor_friction and member.bound):
            continue
        floor, last = place_of(sim, ANCHOR), substep * body.floor_load
        member.applied -= substep * body.floor_force
        along = new_row(sim, member.body, floor, place, CENTRE, RUBBING, body.size)
        across = new_row(sim, member.body, floor, place, CENTRE, RUBBING, body.size)
        most = along.limit = substep * body.floor_friction * body.mass
        momentum = body.mass * length(body.velocity)
        # Unless it may stop in this substep, friction is against the mean velocity.
        along.gap = 0.5 * smaller(2 * most / momentum, 1.0) * body.velocity
        wish = -space.stiffness * body.velocity if momentum > most else vec(last.x, last.y)
        _turn(sim, along, across, member, wish)
        along.part = momentum > _AT_REST * most
        if along.impulse < 0.5 * most:  # the first solve is to find its direction
            along.low, along.high = -math.inf, math.inf

        twist = new_row(sim, member.body, floor, place, ANGLE, RUBBING, body.size)
        twist.at_a = twist.at_b = pack(0.0, 0.0, 1.0, 0.0)
        twist.start_rate, most = body.angular_velocity, substep * most_twist(body)
        twist.part = body.inertia * abs(twist.start_rate) > _AT_REST * most
        resist(twist, 0.0, most, last.z, twist.part != 0)
    space.floor_rows = sim.rows.count - first


@kernel
def _turn(sim: Sim, along: DirectRow, across: DirectRow, member: Member, wish: Vec) -> None:
    size = length(wish)
    axis, slides = wish / size if size else vec(1.0, 0.0), size > along.limit
    _aim(along, member, axis, along.gap, smaller(size, along.limit))
    _aim(across, member, left(axis), along.gap, 0.0)
    along.low, along.high, along.state = -along.limit, along.limit, AT_HIGH if slides else ACTIVE
    across.stiffness = along.stiffness * (along.limit / size if slides else 1.0)
    across.yields, across.play = slides, 1.0  # a viscous row is not warmed up
    sim.workspace.factored = False


@inline
def _aim(row: DirectRow, member: Member, axis: Vec, velocity: Vec, impulse: float) -> None:
    row.axis, row.target = axis, dot(axis, velocity)
    row.at_a = row.at_b = pack(axis.x, axis.y, 0.0, 0.0)
    row.start_rate = dot(axis, vec(member.start.x, member.start.y))
    row.warm = row.impulse = impulse


@inline
def _wish(along: DirectRow, across: DirectRow, member: Member) -> Vec:
    """The impulse that would hold the body to the mean velocity in `along.gap`."""
    slip = vec(member.mean.x, member.mean.y) - along.gap
    return along.warm * along.axis + across.warm * across.axis - along.stiffness * slip


@inline
def _impulse(along: DirectRow, across: DirectRow) -> Vec:
    return along.impulse * along.axis + across.impulse * across.axis


@part_of(FLOOR)
def floor_holds(sim: Sim, precision: float) -> bool:
    """Whether each force is within that share of Coulomb's. If not, turn the rows."""
    holds, first = True, sim.rows.count - sim.workspace.floor_rows
    for index in range(first, sim.rows.count, ROWS_A_BODY):
        along, across = sim.rows[index], sim.rows[index + 1]
        wish = _wish(along, across, sim.members[along.b])
        lawful = smaller(along.limit / length(wish), 1.0) * wish
        holds &= length(lawful - _impulse(along, across)) <= precision * along.limit
    for index in range(first, first if holds else sim.rows.count, ROWS_A_BODY):
        along, across = sim.rows[index], sim.rows[index + 1]
        member = sim.members[along.b]
        _turn(sim, along, across, member, _wish(along, across, member))
    return holds


@part_of(FLOOR)
def keep_floor_forces(sim: Sim, substep: float) -> bool:
    """Trade the rows for forces, whose work the paths book. Says if any began or ended sliding."""
    end, switched = sim.rows.count, False
    sim.rows.count -= sim.workspace.floor_rows
    for index in range(sim.rows.count, end, ROWS_A_BODY):
        along, twist = sim.rows[index], sim.rows[index + 2]
        push = _impulse(along, sim.rows[index + 1])
        impulse = pack(push.x, push.y, twist.impulse, 0.0)
        sim.members[along.b].applied += impulse
        body = sim.bodies[along.source]
        body.floor_force = body.floor_load = impulse / substep
        switched |= (along.part != 0) == (along.state == ACTIVE)
        switched |= (twist.part != 0) == (twist.state == ACTIVE)
    for place in range(sim.workspace.count):
        if not sim.members[place].bound:  # it goes back to free flight
            body = sim.bodies[sim.cluster[place]]
            body.floor_load = 0.0
            rub(sim, body, sim.tick - body.clock)
    sim.workspace.floor_rows = 0
    return switched
