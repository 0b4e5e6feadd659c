"""Short cuts to the manifold of two shapes that barely move against each other.

Recycling that of two faces is Erin Catto's idea.
"""

from tumble._engine.plane import closest_approach, cross, dot, extent, length
from tumble._engine.tolerances import MARGIN
from tumble._engine.types.data import Body, Contact
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import larger, smaller

_BARELY = 2e-3  # of the size


@inline
def follow_discs(sim: Sim, contact: Contact, a: Body, b: Body) -> bool:
    """Two plain discs that pass slowly need not look at their shapes. Says if these are such."""
    if contact.radius_a == 0 or extent(b.velocity - a.velocity) * sim.tick > MARGIN * contact.size:
        return False
    # As in `find_manifold`. A normal that lagged would brake a clump that spins.
    ahead = 0.5 * sim.tick * (contact.loaded and not (a.direct or b.direct))
    centre = a.position + ahead * a.velocity
    manifold, offset = contact.manifold, b.position + ahead * b.velocity - centre
    distance = length(offset)
    if distance == 0 or contact.passing or contact.unjoined:
        return False
    manifold.normal = normal = offset / distance
    manifold.separation = manifold.gap1 = distance - contact.outer_radii
    manifold.point1, manifold.count, contact.ahead = centre + contact.radius_a * normal, 1, ahead
    manifold.point2, manifold.at_vertices, contact.apart = centre + offset, True, False
    return True


@inline
def watched_gap(a: Body, b: Body, closing: float) -> float:
    """The widest that may close in this tick, even if one of the two is suddenly stopped."""
    size = smaller(a.size, b.size)
    return MARGIN * size + closing + smaller(extent(a.travel + b.travel), 0.1 * size)


@inline
def _catch_up(contact: Contact, a: Body, b: Body) -> None:
    contact.seen_a, contact.seen_b = a.position, b.position
    contact.angle_a, contact.angle_b = a.angle, b.angle


@inline
def _most_slid(contact: Contact, a: Body, b: Body) -> float:
    """How far any point of one has moved against the other since they were last seen."""
    slid = extent((b.position - contact.seen_b) - (a.position - contact.seen_a))
    return (
        slid + abs(a.angle - contact.angle_a) * a.reach + abs(b.angle - contact.angle_b) * b.reach
    )


@inline
def sure_gap(sim: Sim, contact: Contact, a: Body, b: Body) -> float:
    """A bound on a gap that is too wide to matter in this tick, or else 0."""
    if contact.solved | contact.touching | contact.passing | contact.unjoined:
        return 0.0
    offset, travel = b.position - a.position, b.travel - a.travel
    watched = watched_gap(a, b, extent(travel) + a.deviation + b.deviation)
    least = length(offset) - contact.outer_radii
    if 0 < least <= watched:  # they may only be going by
        nearest = closest_approach(offset, travel) - contact.outer_radii
        if nearest > watched_gap(a, b, sim.tick**2 * extent(a.acceleration - b.acceleration)):
            return least
    if contact.far != (least > watched):  # a needless write would cost a trip to memory
        contact.far = least > watched
    if contact.apart and not contact.far:
        least = contact.manifold.separation - _most_slid(contact, a, b)
    return least if least > watched else 0.0


@inline
def gap_bound(contact: Contact, a: Body, b: Body) -> float:
    """The least that the gap can be."""
    least = length(b.position - a.position) - contact.outer_radii
    return (
        larger(contact.manifold.separation - _most_slid(contact, a, b), least)
        if contact.apart
        else least
    )


@inline
def remember(contact: Contact, a: Body, b: Body) -> None:
    manifold = contact.manifold
    flat = manifold.count == 2 and abs(manifold.gap1 - manifold.gap2) < MARGIN * contact.size
    contact.recyclable = flat and contact.ahead == 0
    contact.apart = manifold.separation > MARGIN * contact.size and contact.ahead == 0
    if contact.recyclable or contact.apart:
        contact.wear = 0.0
        _catch_up(contact, a, b)


@inline
def recycle(contact: Contact, a: Body, b: Body) -> bool:
    """Carry the points along with a, and correct the gaps to first order. Says if it could."""
    manifold = contact.manifold
    turn_a, turn_b = a.angle - contact.angle_a, b.angle - contact.angle_b
    moved_a, moved_b = a.position - contact.seen_a, b.position - contact.seen_b
    slid = moved_b - moved_a
    contact.wear += _most_slid(contact, a, b)
    if not contact.wear < _BARELY * contact.size:
        return False
    normal = manifold.normal
    lever = turn_b * contact.seen_b - turn_a * contact.seen_a
    parting = dot(slid, normal) - cross(lever, normal)
    manifold.gap1 += parting + (turn_b - turn_a) * cross(manifold.point1, normal)
    manifold.gap2 += parting + (turn_b - turn_a) * cross(manifold.point2, normal)
    manifold.separation = smaller(manifold.gap1, manifold.gap2)
    manifold.point1, manifold.point2 = manifold.point1 + moved_a, manifold.point2 + moved_a
    _catch_up(contact, a, b)
    return True
