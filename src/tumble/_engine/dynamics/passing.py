"""Shapes that go through each other: one-way ones, and bodies that were joined or are crushed."""

from tumble._engine.collision.filters import is_solid
from tumble._engine.events import note_squeeze
from tumble._engine.tolerances import SLOP, WALL_PENETRATION
from tumble._engine.types.data import SQUEEZED, Contact
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline


@inline
def has_landed_on(contact: Contact) -> bool:
    return contact.loaded or (contact.touching and not contact.passing)


@inline
def check_passing(sim: Sim, contact: Contact) -> None:
    """Whether the two shapes now go through each other."""
    shape_a, shape_b = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    manifold = contact.manifold
    if contact.unjoined:
        # Links overlap at their hinge. Wedging them apart when it breaks would fling them.
        contact.unjoined, contact.passing = (
            False,
            manifold.separation < -WALL_PENETRATION * contact.size,
        )
    if contact.one_way or contact.passing:
        if manifold.separation > SLOP * contact.size:
            contact.marks &= ~SQUEEZED
        still_inside = is_passing_through(contact)
        a, b = sim.bodies[contact.a], sim.bodies[contact.b]
        landed = has_landed_on(contact) and not (a.placed or b.placed)
        enters = manifold.count > 0  # a hidden edge is no way in
        enters = enters and not is_solid(sim, shape_a, shape_b, manifold, contact.size, landed)
        contact.passing = still_inside or enters
        contact.recyclable &= not contact.passing


@inline
def let_slip(sim: Sim, contact: Contact, pusher: int, crushed: int) -> None:
    """The crushed body passes through the kinematic one, until they have parted."""
    contact.passing, contact.recyclable, contact.marks = True, False, SQUEEZED
    note_squeeze(sim, pusher, crushed, contact.manifold.point1)


@inline
def is_passing_through(contact: Contact) -> bool:
    return contact.passing and (
        contact.manifold.separation < -SLOP * contact.size or contact.marks & SQUEEZED != 0
    )
