"""A body slips through a kinematic one that crushes it, so that static shapes hold.

The direct solver finds most of its own from their rows.
"""

from tumble._engine.collision.contact_graph import find_contact
from tumble._engine.dynamics.bounce import closing_speed
from tumble._engine.dynamics.passing import let_slip
from tumble._engine.plane import dot
from tumble._engine.policy import seems_endless
from tumble._engine.runtime.parts import PILES
from tumble._engine.tolerances import WALL_PENETRATION
from tumble._engine.types.data import ANCHOR, DYNAMIC, KINEMATIC, NONE, STATIC, Contact
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, vec
from tumble._jit.parts import part_of


@kernel
def release_if_crushed(sim: Sim, shape: int, scenery: int) -> bool:
    """As a shape is about to strike the scenery. Says whether any contact was let go."""
    index, kind = sim.shapes[shape].body, sim.bodies[sim.shapes[scenery].body].kind
    body = sim.bodies[index]
    if seems_endless(sim, body) and _release_in_vice(sim, index):
        return True
    struck = find_contact(sim, shape, scenery) if body.batched and sim.any_scenery else NONE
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
    contact.solved = contact.loaded = False
    let_slip(sim, contact, pusher, crushed)
    return True


@inline
def _release_in_vice(sim: Sim, index: int) -> bool:
    """If the last impact took in this body, and it is pushed towards a wall that some touch."""
    took_part = False
    for member in sim.cluster:
        took_part |= member == index
    pushed = _touching(sim, KINEMATIC, vec(0.0, 0.0)) if took_part else NONE
    if pushed == NONE:
        return False
    contact = sim.contacts[pushed]
    heading = contact.manifold.normal * (1.0 if sim.bodies[contact.b].kind == DYNAMIC else -1.0)
    return _touching(sim, STATIC, heading) != NONE and _release(sim, contact)


@kernel
def _touching(sim: Sim, kind: int, heading: Vec) -> int:
    """A contact of `sim.cluster` with a body of that `kind`, which lies ahead if that is given."""
    for member in sim.cluster:
        edge = sim.bodies[member].first_edge
        while edge != NONE:
            contact, other = sim.contacts[edge >> 1], sim.bodies[sim.edges[edge].body]
            touches = contact.touching and not (contact.sensor or contact.passing)
            if touches and other.kind == kind and _is_ahead(contact, edge, heading):
                return edge >> 1
            edge = sim.edges[edge].next
    return NONE


@inline
def _is_ahead(contact: Contact, edge: int, heading: Vec) -> bool:
    along = dot(contact.manifold.normal, heading) * (-1.0 if edge & 1 else 1.0)
    return along >= 0.5 * dot(heading, heading)


@part_of(PILES)
def _end_of_chain(sim: Sim, index: int, heading: Vec, kind: int) -> int:
    """Follow a chain of force by its deepest contacts. Returns the last, if with that `kind`."""
    deep = -0.5 * WALL_PENETRATION
    for _ in range(sim.awake.count):
        edge, deepest, index = sim.bodies[index].first_edge, deep, NONE
        while edge != NONE:
            contact, other = sim.contacts[edge >> 1], sim.edges[edge].body
            depth = contact.manifold.separation / contact.size
            if contact.solved and depth < deep and _is_ahead(contact, edge, heading):
                if sim.bodies[other].kind == kind:
                    return edge >> 1
                if depth < deepest and sim.bodies[other].kind == DYNAMIC:
                    deepest, index = depth, other
            edge = sim.edges[edge].next
        if index == NONE:
            break
    return NONE
