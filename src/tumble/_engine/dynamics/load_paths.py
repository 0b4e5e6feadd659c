"""Whether the bodies behind one in a pile can carry a blow on it to the scenery, unmoved.

The proof is a load path: forces along the line of the blow, each within its contact's friction.
"""

import math

from tumble._engine.breadth import add_to_cluster
from tumble._engine.dynamics.bounce import closing_speed, deepest_point, passes_blows_on, slip_speed
from tumble._engine.plane import cross, dot
from tumble._engine.policy import is_slight
from tumble._engine.tolerances import SLOP
from tumble._engine.types.data import DYNAMIC, NONE, Contact
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, pack, smaller


@kernel
def has_load_path(sim: Sim, struck: int, way: Vec, lever: float, speed: float) -> bool:
    """From a body of `sim.cluster`, by bodies that are not. Levers are from the first's centre.

    Those that bear a share join the cluster for a while, and are taken in order along the line.
    A member's `pull` holds its share, and that times its lever.
    """
    first = done = sim.cluster.count
    origin = sim.bodies[struck].position
    holds = _hand_on(sim, struck, origin, way, 1.0, lever, speed, first)
    while holds and done < sim.cluster.count:
        nearest = done
        for place in range(done + 1, sim.cluster.count):
            ahead = sim.bodies[sim.cluster[place]].position
            if dot(ahead - sim.bodies[sim.cluster[nearest]].position, way) < 0:
                nearest = place
        index, load = sim.cluster[nearest], sim.members[nearest].pull
        sim.cluster[nearest], sim.members[nearest].pull = sim.cluster[done], sim.members[done].pull
        sim.cluster[done], done = index, done + 1
        holds = _hand_on(sim, index, origin, way, load.x, load.y / load.x, speed, done)
    for place in range(first, sim.cluster.count):
        sim.bodies[sim.cluster[place]].in_cluster = False
    sim.cluster.count = first
    return holds


@inline
def _can_push(sim: Sim, contact: Contact, normal: Vec, way: Vec) -> bool:
    along = dot(normal, way)
    grips = along > 0 and abs(cross(normal, way)) < contact.friction * along + SLOP
    return grips and passes_blows_on(sim, contact)


@inline
def _is_stuck(sim: Sim, contact: Contact, speed: float) -> bool:
    """Beside a blow at that speed, it neither slips nor opens."""
    a, b = sim.bodies[contact.a], sim.bodies[contact.b]
    closing = closing_speed(a, b, deepest_point(contact), contact.manifold.normal)
    return is_slight(slip_speed(sim, contact) + abs(closing), speed)


@inline
def _nearest_lever(contact: Contact, origin: Vec, way: Vec, lever: float) -> float:
    """At which it can push."""
    manifold, play = contact.manifold, SLOP * contact.size
    one = other = cross(deepest_point(contact) - origin, way)
    if manifold.count == 2 and larger(manifold.gap1, manifold.gap2) < play:
        one, other = cross(manifold.point1 - origin, way), cross(manifold.point2 - origin, way)
    nearest = smaller(larger(lever, smaller(one, other)), larger(one, other))
    return lever if abs(nearest - lever) < play else nearest


@inline
def _place_among(sim: Sim, index: int, waiting: int) -> int:
    """Where it waits in the cluster, or would."""
    while waiting < sim.cluster.count and sim.cluster[waiting] != index:
        waiting += 1
    return waiting


@kernel
def _hand_on(
    sim: Sim,
    index: int,
    origin: Vec,
    way: Vec,
    share: float,
    lever: float,
    speed: float,
    waiting: int,
) -> bool:
    """To the nearest supports on either side of its line, by the law of the lever."""
    below, above, on_below, on_above = -math.inf, math.inf, NONE, NONE
    edge = sim.bodies[index].first_edge
    while edge != NONE:
        contact, near = sim.contacts[edge >> 1], sim.edges[edge].body
        normal = contact.manifold.normal if contact.a == index else -contact.manifold.normal
        other = sim.bodies[near]
        passed = other.in_cluster and _place_among(sim, near, waiting) == sim.cluster.count
        if not passed and _can_push(sim, contact, normal, way) and _is_stuck(sim, contact, speed):
            since_found = (sim.now - contact.ahead) * sim.bodies[index].velocity
            at = _nearest_lever(contact, origin - since_found, way, lever)
            if below < at <= lever:
                below, on_below = at, near
            if lever <= at < above:
                above, on_above = at, near
        edge = sim.edges[edge].next
    if on_below == NONE or on_above == NONE:
        return False
    part = (lever - below) / (above - below) if below < above else 0.0
    _load(sim, on_below, share * (1 - part), below, waiting)
    _load(sim, on_above, share * part, above, waiting)
    return True


@kernel
def _load(sim: Sim, index: int, share: float, lever: float, waiting: int) -> None:
    if share > 0 and sim.bodies[index].kind == DYNAMIC:
        member = sim.members[_place_among(sim, index, waiting)]
        if not sim.bodies[index].in_cluster:
            add_to_cluster(sim, index)
            member.pull = pack(0.0, 0.0, 0.0, 0.0)
        member.pull += pack(share, share * lever, 0.0, 0.0)
