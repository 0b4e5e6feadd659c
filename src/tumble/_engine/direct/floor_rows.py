"""The rows of friction with a floor that is seen from above. They come last, three for each body.

Two hold its centre, as friction_disc.py says, and the third its spin.
"""

import math

from tumble._engine.direct.friction_disc import ROWS_A_BODY, floor_impulse, turn
from tumble._engine.direct.rows import friction_share, new_row, place_of, resist
from tumble._engine.floor import most_twist, rub
from tumble._engine.plane import length
from tumble._engine.runtime.parts import FLOOR
from tumble._engine.types.data import ANCHOR, ANGLE
from tumble._engine.types.direct import ACTIVE, CENTRE, RUBBING
from tumble._engine.types.sim import Sim
from tumble._jit.lanes import pack, smaller, vec
from tumble._jit.parts import part_of

_AT_REST = 1e-6  # of the speed that friction takes in the substep


@part_of(FLOOR)
def add_floor(sim: Sim, substep: float) -> None:
    """In place of the forces that were chosen before the other bodies' pushes were known."""
    space, first, rubbing = sim.workspace, sim.rows.count, 0
    for place in range(space.count):
        rubbing += sim.bodies[sim.cluster[place]].floor_friction > 0
    share = friction_share(sim, rubbing)
    for place in range(space.count):
        member, body = sim.members[place], sim.bodies[sim.cluster[place]]
        if not (body.floor_friction and member.bound):
            continue
        floor, last = place_of(sim, ANCHOR), substep * body.floor_load
        member.applied -= substep * body.floor_force
        along = new_row(sim, member.body, floor, place, CENTRE, RUBBING, body.size)
        across = new_row(sim, member.body, floor, place, CENTRE, RUBBING, body.size)
        most = along.limit = substep * body.floor_friction * body.mass
        along.stiffness *= share
        momentum = body.mass * length(body.velocity)
        # Unless it may stop in this substep, friction is against the mean velocity.
        along.gap = 0.5 * smaller(2 * most / momentum, 1.0) * body.velocity
        wish = -along.stiffness * body.velocity if momentum > most else vec(last.x, last.y)
        turn(sim, along, across, member, wish)
        along.part = momentum > _AT_REST * most
        if along.impulse < 0.5 * most:  # the first solve is to find its direction
            along.low, along.high = -math.inf, math.inf

        twist = new_row(sim, member.body, floor, place, ANGLE, RUBBING, body.size)
        twist.stiffness *= share
        twist.at_a = twist.at_b = pack(0.0, 0.0, 1.0, 0.0)
        twist.start_rate, most = body.angular_velocity, substep * most_twist(body)
        twist.part = body.inertia * abs(twist.start_rate) > _AT_REST * most
        resist(twist, 0.0, most, last.z, twist.part != 0)
    space.floor_rows = sim.rows.count - first


@part_of(FLOOR)
def keep_floor_forces(sim: Sim, substep: float) -> bool:
    """Trade the rows for forces, whose work the paths book. Says if any began or ended sliding."""
    end, switched = sim.rows.count, False
    sim.rows.count -= sim.workspace.floor_rows
    for index in range(sim.rows.count, end, ROWS_A_BODY):
        along, twist = sim.rows[index], sim.rows[index + 2]
        push = floor_impulse(along, sim.rows[index + 1])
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
