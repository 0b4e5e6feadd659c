"""Rigid joints do no work, but the solver's do a little as they close gaps and damp ringing.

In a chain that swings on and on, that adds up. So it is taken from the motion as a whole, which
keeps the joints closed.
"""

from tumble._engine.constraints.linkage import mass_lanes
from tumble._engine.direct.rows import is_rope
from tumble._engine.plane import left
from tumble._engine.runtime.parts import MECHANISMS
from tumble._engine.types.direct import BILATERAL, FEW_BODIES, STIFFENING, DirectRow
from tumble._engine.types.ledger import Ledger
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Lanes, Vec, lane_sum, pack, vec
from tumble._jit.parts import part_of


@inline
def undo_joint_work(sim: Sim, substep: float, account: Ledger) -> None:
    """In the bodies' paths. It is nothing in a body or two, or beside the losses of contacts.

    But it grows with the tension and the links of a span, on which few things lie.
    """
    space, touches = sim.workspace, sim.near.count
    is_driven = sim.members.count > space.count + 1  # by a kinematic body
    lightly_laden = space.is_held and space.count > FEW_BODIES and space.joint_rows > 2 * touches
    if (
        sim.constraints.count
        and space.count > 2
        and (lightly_laden or not touches)
        and not is_driven
    ):
        account.impacts += _undo_joint_work(sim, substep)


@inline
def _turning(sim: Sim, place: int, centre: Vec) -> Lanes:
    """A member's velocity at the end, if the island turned about `centre` at 1 rad/s."""
    body = sim.bodies[sim.cluster[place]]
    way = left(body.position + sim.members[place].shift - centre)
    return pack(way.x, way.y, 1.0 * (body.inverse_inertia > 0), 0.0)


@inline
def _leave_out_rigid_motion(sim: Sim) -> None:
    """From each member's `change`, since a free island must keep its momenta."""
    space, centre, momentum = sim.workspace, vec(0.0, 0.0), pack(0.0, 0.0, 0.0, 0.0)
    for place in range(space.count):
        body = sim.bodies[sim.cluster[place]]
        centre += (body.mass / space.mass) * (body.position + sim.members[place].shift)
        momentum += pack(body.mass, body.mass, 0.0, 0.0) * sim.members[place].change
    spin = inertia = 0.0
    for place in range(space.count):
        turning = _turning(sim, place, centre)
        weighted = mass_lanes(sim.bodies[sim.cluster[place]]) * turning
        spin += lane_sum(weighted * sim.members[place].change)
        inertia += lane_sum(weighted * turning)
    for place in range(space.count):
        rigid = momentum * (1 / space.mass) + (spin / inertia) * _turning(sim, place, centre)
        sim.members[place].change -= rigid


@inline
def _only_rings(sim: Sim, row: DirectRow, substep: float) -> bool:
    """Whether it is a rope that stays taut, and so is as a rod."""
    play = sim.tolerance * row.size
    taut = abs(row.value) < play and substep * abs(row.start_rate) < play
    return taut and is_rope(row)


@part_of(MECHANISMS)
def _undo_joint_work(sim: Sim, substep: float) -> float:
    """Returns the share of taut ropes, which has been booked as a loss."""
    space, work, of_ropes, twice_kinetic = sim.workspace, 0.0, 0.0, 0.0
    for row in sim.rows:
        if _only_rings(sim, row, substep):
            of_ropes += row.impulse * row.rate
            continue
        work -= row.impulse * row.rate * (row.role != BILATERAL and row.role != STIFFENING)
    for place in range(space.count):
        member = sim.members[place]
        gain = member.mean - member.start
        work += lane_sum((member.mass * gain - member.applied) * member.mean)
        member.change = member.mean + gain
    if not space.supported:
        _leave_out_rigid_motion(sim)
    for place in range(space.count):
        motion = sim.members[place].change
        twice_kinetic += lane_sum(mass_lanes(sim.bodies[sim.cluster[place]]) * motion * motion)
    if space.yields or not abs(work) < 0.1 * twice_kinetic:  # then it was a jolt
        return 0.0
    for place in range(space.count):
        body = sim.bodies[sim.cluster[place]]
        braking = (work / (twice_kinetic * substep)) * sim.members[place].change
        body.acceleration -= vec(braking.x, braking.y)
        body.angular_acceleration -= braking.z
    return of_ropes
