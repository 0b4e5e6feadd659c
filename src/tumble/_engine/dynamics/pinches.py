"""A light plank that a pile squeezes between two discs or corners, where it is the vector solver's.

The load turns it back faster than levers that are fixed for a tick can follow, so it would buzz.
Its turning takes an implicit step instead: for the solve, the load's stiffness adds to its inertia.
"""

from tumble._engine.dynamics.handover import island_of
from tumble._engine.plane import dot, extent
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import Body, Contact
from tumble._engine.types.scratch import ConstraintRef
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.parts import part_of


@inline
def _added_inertia(sim: Sim, contact: Contact, face: Body) -> float:
    """The load, times its distance from the point about which the other body is round."""
    manifold = contact.manifold
    other = sim.shapes[contact.shape_a if manifold.flipped else contact.shape_b]
    arm = abs(dot(manifold.point1 - face.position, manifold.normal)) + other.radius
    return (contact.force1 + contact.force2) * arm * sim.tick**2


@inline
def pinches(sim: Sim, contact: Contact, a: Body, b: Body) -> bool:
    """A blow is no pinch, since nothing holds the plank against it."""
    if contact.manifold.at_vertices or contact.force1 * contact.force2 > 0:
        return False
    face, load = b if contact.manifold.flipped else a, contact.force1 + contact.force2
    if not load * extent(b.position - a.position) * sim.tick**2 * face.inverse_inertia > 1:
        return False
    held = face.reach > 0 and 2 * face.mass * extent(face.predicted_acceleration) < load
    return held and _added_inertia(sim, contact, face) > face.inertia


@inline
def _face_of(sim: Sim, ref: ConstraintRef) -> Body:
    return sim.bodies[ref.b if sim.contacts[ref.source].manifold.flipped else ref.a]


@part_of(PILES)
def steady_pinched(sim: Sim) -> None:
    """Before the solve. Each keeps its angular momentum."""
    for place in sim.pinching:
        ref = sim.refs[place]
        if island_of(sim, ref).refs:
            face = _face_of(sim, ref)
            added = _added_inertia(sim, sim.contacts[ref.source], face)
            island = sim.islands[face.slot]
            before = face.inertia + island.added_inertia
            island.added_inertia += added
            share, energy = before / (before + added), 0.5 * before * face.angular_velocity**2
            face.inverse_inertia = 1 / (before + added)
            face.angular_velocity *= share
            sim.ledger.impacts += (1 - share) * energy


@part_of(PILES)
def release_pinched(sim: Sim) -> None:
    for place in sim.pinching:
        face = _face_of(sim, sim.refs[place])
        island = sim.islands[face.slot]
        if island.added_inertia:
            face.inverse_inertia = 1 / face.inertia
            sim.ledger.impacts += 0.5 * island.added_inertia * face.angular_velocity**2
            island.added_inertia = 0.0
