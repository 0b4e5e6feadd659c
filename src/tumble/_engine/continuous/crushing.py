"""A body in a pile slips through a kinematic one that crushes it, so that static shapes hold."""

from tumble._engine.collision.contact_graph import find_contact
from tumble._engine.events import note_squeeze
from tumble._engine.plane import dot
from tumble._engine.policy import is_in_vice
from tumble._engine.runtime.parts import PILES
from tumble._engine.tolerances import MARGIN, WALL_PENETRATION
from tumble._engine.types.data import DYNAMIC, NONE, SQUEEZED, STATIC
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec
from tumble._jit.parts import part_of


@part_of(PILES)
def release_if_crushed(sim: Sim, shape: int, pusher: int) -> bool:
    """As a kinematic shape is about to strike it. Says whether it was."""
    found, index = find_contact(sim, shape, pusher), sim.shapes[shape].body
    if found == NONE:
        return False
    contact = sim.contacts[found]
    heading = contact.manifold.normal * (1.0 if contact.b == index else -1.0)
    gap = MARGIN if is_in_vice(sim.bodies[index]) else -0.5 * WALL_PENETRATION
    if not _ends_at_wall(sim, index, heading, gap):
        return False
    contact.passing, contact.marks = True, SQUEEZED
    contact.solved = contact.recyclable = False
    note_squeeze(sim, sim.shapes[pusher].body, index, contact.manifold.point1)
    return True


@inline
def _ends_at_wall(sim: Sim, index: int, heading: Vec, gap: float) -> bool:
    """Follow the chain of force ahead, by the deepest contacts within `gap` sizes."""
    for _ in range(sim.awake.count):
        edge, deepest, index = sim.bodies[index].first_edge, gap, NONE
        while edge != NONE:
            contact, other = sim.contacts[edge >> 1], sim.edges[edge].body
            ahead = dot(contact.manifold.normal, heading) * (-1.0 if edge & 1 else 1.0) > 0.5
            depth = contact.manifold.separation / contact.size
            if contact.solved and ahead and depth < gap:
                if sim.bodies[other].kind == STATIC:
                    return True
                if depth < deepest and sim.bodies[other].kind == DYNAMIC:
                    deepest, index = depth, other
            edge = sim.edges[edge].next
        if index == NONE:
            break
    return False
