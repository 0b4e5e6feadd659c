"""How wide an island is, by a flood fill along its contacts and joints."""

from tumble._engine.joint_graph import across_joint, next_joint
from tumble._engine.types.data import DYNAMIC, NONE
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.rows import append


@inline
def add_to_cluster(sim: Sim, index: int) -> None:
    body = sim.bodies[index]
    if body.kind == DYNAMIC and not body.in_cluster:
        body.in_cluster = True
        append(sim.cluster, index)


@kernel
def _is_narrow(sim: Sim, start: int, widest: int, may_bounce: bool) -> bool:
    """Whether a flood from that body never has more in its front."""
    sim.cluster.count, sim.bodies[start].in_cluster = 0, True
    append(sim.cluster, start)
    done, bounces = 0, False
    while 0 < sim.cluster.count - done <= widest and not bounces:
        edge = sim.bodies[sim.cluster[done]].first_edge
        while edge != NONE:
            contact, other = sim.contacts[edge >> 1], sim.bodies[sim.edges[edge].body]
            if contact.solved and other.kind == DYNAMIC and not other.in_cluster:
                other.in_cluster = True
                bounces |= contact.restitution > 0 and not may_bounce
                append(sim.cluster, sim.edges[edge].body)
            edge = sim.edges[edge].next
        edge = sim.bodies[sim.cluster[done]].first_joint
        while edge != NONE:
            add_to_cluster(sim, across_joint(sim, edge))
            edge = next_joint(sim, edge)
        done += 1
    for index in sim.cluster:
        sim.bodies[index].in_cluster = False
    return done == sim.cluster.count and not bounces


@inline
def is_narrow_and_dead(sim: Sim, start: int, widest: int) -> bool:
    """No contact of it bounces."""
    return _is_narrow(sim, start, widest, False)


@inline
def is_narrow_from_its_end(sim: Sim, start: int, widest: int) -> bool:
    """Whichever body is given. A flood from the middle runs both ways."""
    if not _is_narrow(sim, start, 2 * widest, True):
        return False
    return _is_narrow(sim, sim.cluster[sim.cluster.count - 1], widest, True)
