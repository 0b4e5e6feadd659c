"""When two bodies that meet bounce, and when they come to rest."""

from tumble._engine.collision.filters import pair_belt_speed
from tumble._engine.plane import dot, left, length
from tumble._engine.policy import briefest_hop, lowest_hop_in_pile
from tumble._engine.tolerances import EXACT, TOUCH
from tumble._engine.types.data import DYNAMIC, Body, Contact
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, smaller

_WEIGHT_SHARE = 0.02


@inline
def closing_speed(a: Body, b: Body, point: Vec, normal: Vec) -> float:
    at_a = a.velocity + a.angular_velocity * left(point - a.position)
    at_b = b.velocity + b.angular_velocity * left(point - b.position)
    return dot(at_a - at_b, normal)


@inline
def deepest_point(contact: Contact) -> Vec:
    manifold = contact.manifold
    second = manifold.count == 2 and manifold.gap2 < manifold.gap1
    return manifold.point2 if second else manifold.point1


@inline
def slip_speed(sim: Sim, contact: Contact) -> float:
    """Of the two surfaces on each other, belts included."""
    a, b = sim.bodies[contact.a], sim.bodies[contact.b]
    belt = pair_belt_speed(sim.shapes[contact.shape_a], sim.shapes[contact.shape_b])
    return abs(belt - closing_speed(a, b, deepest_point(contact), left(contact.manifold.normal)))


@inline
def passing_velocity(a: Body, b: Body) -> Vec:
    """How b moves past a. A turning wall counts with its speed where the other body is."""
    spin = (
        a.angular_velocity
        if a.kind != DYNAMIC
        else b.angular_velocity
        if b.kind != DYNAMIC
        else 0.0
    )
    return b.velocity - a.velocity - spin * left(b.position - a.position)


@inline
def heading_of(contact: Contact, a: Body, b: Body) -> Vec:
    """The same, but a hull that tips over an edge of the scenery is not heading into it."""
    velocity, normal = passing_velocity(a, b), contact.manifold.normal
    if a.kind != b.kind and contact.loaded and contact.manifold.count == 2:
        velocity -= (
            dot(velocity, normal) + closing_speed(a, b, deepest_point(contact), normal)
        ) * normal
    return velocity


@inline
def deepest_gap(contact: Contact) -> float:
    """At a point of its manifold. The separation is less if a deeper corner lies past the face."""
    manifold = contact.manifold
    return smaller(manifold.gap1, manifold.gap2) if manifold.count == 2 else manifold.gap1


@inline
def pressing(a: Body, b: Body, normal: Vec) -> float:
    """The acceleration that would bring the two back together."""
    return larger(dot(a.predicted_acceleration - b.predicted_acceleration, normal), 0.0)


@inline
def load_of(contact: Contact, a: Body, b: Body) -> float:
    """The acceleration that a contact holds off."""
    return (contact.force1 + contact.force2) * (a.inverse_mass + b.inverse_mass)


@inline
def bears_weight(sim: Sim, contact: Contact) -> bool:
    a, b = sim.bodies[contact.a], sim.bodies[contact.b]
    pull = sim.typical_gravity + length(a.inverse_mass * a.force - b.inverse_mass * b.force)
    if sim.has_floor:
        pull += larger(a.floor_friction, b.floor_friction)
    return load_of(contact, a, b) > _WEIGHT_SHARE * pull > 0


@inline
def passes_blows_on(sim: Sim, contact: Contact) -> bool:
    """At once. An elastic one that bears no weight is struck in its turn, as in a cradle."""
    return contact.loaded and (contact.restitution == 0 or bears_weight(sim, contact))


@inline
def _least_bounce_in_pile(sim: Sim, a: Body, b: Body, size: float, restitution: float) -> float:
    """A low hop is lost among the others' motion."""
    if not (a.piled or b.piled):
        return 0.0
    return 2 * sim.typical_gravity * size * lowest_hop_in_pile(sim) * (1 - restitution**8)


@inline
def is_dead(sim: Sim, a: Body, b: Body, restitution: float, speed: float) -> bool:
    """Whether the two will not bounce, if their centres close at that speed."""
    if restitution == 0:
        return True
    spin = abs(a.angular_velocity) * a.reach + abs(b.angular_velocity) * b.reach
    rebound = restitution * (speed + spin)
    return rebound**2 < _least_bounce_in_pile(sim, a, b, smaller(a.size, b.size), restitution)


@kernel
def least_bounce(
    sim: Sim, a: Body, b: Body, normal: Vec, size: float, restitution: float, load: float
) -> float:
    """The square of the slowest parting that opens a gap. With nothing to close it, any does."""
    lowest_hop = 2 * pressing(a, b, normal) * TOUCH * size
    lowest_hop *= 1.001 - restitution**8  # hops that would never fade are followed much lower
    lowest_hop += _least_bounce_in_pile(sim, a, b, size, restitution)
    # A held body's velocity is known once a solve, so its hop must last longer than that.
    stepped = load + larger(
        dot(
            a.held * 1.0 * a.predicted_acceleration - b.held * 1.0 * b.predicted_acceleration,
            normal,
        ),
        0.0,
    )
    return (
        lowest_hop
        + (stepped * briefest_hop(sim, a, b)) ** 2
        + (EXACT * size / sim.smoothed_dt) ** 2
    )
