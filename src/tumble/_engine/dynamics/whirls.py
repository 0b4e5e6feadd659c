"""A pile that whirls, as in a drum.

Levers are fixed through a tick, so it would take all its turning as a blow at the start, and lose
angular momentum. The solver is instead given each body's velocity at the middle of the tick, and
the centrifugal force. Together they add nothing to a body's motion.
"""

from tumble._engine.dynamics.handover import island_of, root_of
from tumble._engine.periodic import shortest
from tumble._engine.types.data import NONE, Body
from tumble._engine.types.scratch import Moments
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import pack


@inline
def note_if_largest(sim: Sim, sums: Moments, index: int) -> None:
    if sim.bodies[index].reach > sim.bodies[sums.largest].reach:
        sums.largest = index


@inline
def holds(drum: Body, sums: Moments) -> bool:
    """Whether it is large enough to."""
    return drum.reach > 0.5 * sums.radius


@inline
def find_inwards(sim: Sim) -> None:
    """Each body's centripetal acceleration, about the drum that holds it if there is one."""
    for place in sim.solved:
        ref = sim.refs[place]
        if ref.moving_scenery and island_of(sim, ref).whirls:
            scenery = ref.a if ref.slot_a == NONE else ref.b
            note_if_largest(sim, sim.moments[root_of(sim, ref)], scenery)
    for slot in range(sim.islands.count):
        root, body = sim.islands[slot].parent, sim.bodies[sim.awake[slot]]
        island, sums = sim.islands[root], sim.moments[root]
        sim.moments[slot].inwards = 0.0
        if not island.whirls or body.joint_count:
            continue
        drum = sim.bodies[sums.largest]
        # A track allows for its own bend.
        in_drum = holds(drum, sums) and not sim.shapes[drum.first_shape].track
        if in_drum or not (island.supports or island.jointed):
            spin = drum.angular_velocity if in_drum else sums.spin
            offset = shortest(sim, drum.position - body.position)
            offset += 0.5 * sim.tick * (drum.velocity - body.velocity)
            sim.moments[slot].inwards = spin**2 * pack(offset.x, offset.y, 0.0, 0.0)
