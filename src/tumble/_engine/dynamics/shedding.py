"""A pile from which the user takes a weight must not go on pushing against it.

Its contacts start each solve from their last forces, which would fling the bodies that are left.
"""

from tumble._engine.breadth import add_to_cluster
from tumble._engine.collision.recycle import gap_bound
from tumble._engine.dynamics.paths import applied_acceleration
from tumble._engine.plane import dot, left, length
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import NONE, Body
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import Vec, larger, smaller
from tumble._jit.parts import part_of

_HEAVY = 4.0  # × the weight of a body that bears it


@inline
def _lift_through(sim: Sim, edge: int, up: Vec) -> float:
    contact = sim.contacts[edge >> 1]
    normal = contact.manifold.normal
    force = (contact.force1 + contact.force2) * normal + contact.friction_force * left(normal)
    return dot(force, up) * (1.0 if edge & 1 else -1.0)


@inline
def _weight_shed(sim: Sim, body: Body, up: Vec) -> float:
    """What its contacts bore and no longer need to, if that is much."""
    borne, lightest, stays, edge = 0.0, body.mass, False, body.first_edge
    while edge != NONE:
        contact, lift = sim.contacts[edge >> 1], _lift_through(sim, edge, up)
        if lift > 0:
            lightest = smaller(lightest, 1 / sim.bodies[sim.edges[edge].body].inverse_mass)
            stays |= gap_bound(contact, sim.bodies[contact.a], sim.bodies[contact.b]) <= 0
        borne, edge = borne + lift, sim.edges[edge].next
    stays &= body.alive and not body.disabled
    if stays and body.joint_count + sim.grains.count:  # which may press on it too
        return 0.0
    pulls = length(applied_acceleration(sim, body, 0.0)) + length(body.predicted_acceleration)
    needed = stays * body.mass * pulls
    return (
        borne - needed
        if borne > larger(2 * needed, _HEAVY * lightest * length(sim.gravity))
        else 0.0
    )


@part_of(PILES)
def shed_weights(sim: Sim) -> None:
    """Take what the edited bodies have shed from every contact that may have borne it."""
    shed, up, sim.cluster.count = 0.0, -sim.gravity / length(sim.gravity), 0
    for index in sim.edited:
        weight = _weight_shed(sim, sim.bodies[index], up) if sim.bodies[index].batched else 0.0
        if weight:
            shed += weight
            add_to_cluster(sim, index)
    for index in sim.cluster:
        edge = sim.bodies[index].first_edge
        while edge != NONE:
            if _lift_through(sim, edge, up) > 0:
                contact = sim.contacts[edge >> 1]
                kept = larger(1 - shed / (contact.force1 + contact.force2), 0.0)
                contact.force1, contact.force2 = kept * contact.force1, kept * contact.force2
                contact.friction_force *= kept
                add_to_cluster(sim, sim.edges[edge].body)
            edge = sim.edges[edge].next
    for index in sim.cluster:
        sim.bodies[index].in_cluster = False
