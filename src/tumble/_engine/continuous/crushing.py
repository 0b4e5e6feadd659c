"""A body slips through a kinematic one that crushes it, so that static shapes hold.

The direct solver finds most of its own from their rows.
"""

from tumble._engine.collision.contact_graph import find_contact
from tumble._engine.dynamics.bounce import closing_speed
from tumble._engine.events import note_squeeze
from tumble._engine.plane import dot
from tumble._engine.policy import seems_endless
from tumble._engine.runtime.parts import PILES
from tumble._engine.tolerances import WALL_PENETRATION
from tumble._engine.types.data import ANCHOR, DYNAMIC, KINEMATIC, NONE, SQUEEZED, STATIC, Contact
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec
from tumble._jit.parts import part_of


@kernel
def release_if_crushed(sim: Sim, shape: int, scenery: int) -> bool:
    """As a shape is about to strike the scenery. Says whether any contact was let go."""
    index, kind = sim.shapes[shape].body, sim.bodies[sim.shapes[scenery].body].kind
    body = sim.bodies[index]
    if seems_endless(sim, body) and _release_in_vice(sim, index):
        return True
    struck = find_contact(sim, shape, scenery) if body.batched else NONE
    if struck == NONE or not sim.contacts[struck].solved:
        return False
    contact = sim.contacts[struck]
    heading = contact.manifold.normal * (1.0 if contact.b == index else -1.0)
    last = _end_of_chain(sim, index, heading, KINEMATIC if kind == STATIC else STATIC)
    return last != NONE and _release(sim, sim.contacts[last if kind == STATIC else struck])


@kernel
def _release(sim: Sim, contact: Contact) -> bool:
    """One with a kinematic body, if that is pushing."""
    first = sim.bodies[contact.a].kind == KINEMATIC
    pusher, crushed = (contact.a, contact.b) if first else (contact.b, contact.a)
    point, normal = contact.manifold.point1, contact.manifold.normal * (1.0 if first else -1.0)
    if not closing_speed(sim.bodies[pusher], sim.bodies[ANCHOR], point, normal) > 0:
        return False
    contact.passing, contact.marks = True, SQUEEZED
    contact.solved = contact.loaded = contact.recyclable = False
    note_squeeze(sim, pusher, crushed, point)
    return True


@inline
def _release_in_vice(sim: Sim, index: int) -> bool:
    """If the last impact took in this body, and some that touch both kinds of scenery."""
    took_part, at_wall, pushed = False, False, NONE
    for member in sim.cluster:
        took_part, edge = took_part or member == index, sim.bodies[member].first_edge
        while edge != NONE:
            contact, kind = sim.contacts[edge >> 1], sim.bodies[sim.edges[edge].body].kind
            if contact.touching and not (contact.sensor or contact.passing):
                at_wall, pushed = (
                    at_wall or kind == STATIC,
                    edge >> 1 if kind == KINEMATIC else pushed,
                )
            edge = sim.edges[edge].next
    return took_part and at_wall and pushed != NONE and _release(sim, sim.contacts[pushed])


@part_of(PILES)
def _end_of_chain(sim: Sim, index: int, heading: Vec, kind: int) -> int:
    """Follow a chain of force by its deepest contacts. Returns the last, if with that `kind`."""
    deep = -0.5 * WALL_PENETRATION
    for _ in range(sim.awake.count):
        edge, deepest, index = sim.bodies[index].first_edge, deep, NONE
        while edge != NONE:
            contact, other = sim.contacts[edge >> 1], sim.edges[edge].body
            ahead = dot(contact.manifold.normal, heading) * (-1.0 if edge & 1 else 1.0) > 0.5
            depth = contact.manifold.separation / contact.size
            if contact.solved and ahead and depth < deep:
                if sim.bodies[other].kind == kind:
                    return edge >> 1
                if depth < deepest and sim.bodies[other].kind == DYNAMIC:
                    deepest, index = depth, other
            edge = sim.edges[edge].next
        if index == NONE:
            break
    return NONE
