"""The substeps of the bed and of the bodies in it, from its load and from the blows to come."""

import math

from tumble._engine.particles.bed import usual_load
from tumble._engine.particles.contact_law import STIFFNESS
from tumble._engine.plane import cross, dot, left
from tumble._engine.policy import substeps_at
from tumble._engine.types.data import DYNAMIC, NONE
from tumble._engine.types.particles import ShapeContact
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, smaller

_OVERLAP = 0.0122  # of the size: that of a contact under the mean load
_SUBSTEP_TRAVEL = 0.165  # sizes that touching grains typically move in a substep
_LEAST_SUBSTEP = 0.125  # of the full one
_BODY_SUBSTEP = 0.25  # likewise: so a body's own contacts are the stiffer, and store less
_CROWDING = 2.0  # grains that each substep of a weightless body keeps from shivering
_SURPRISE = 1.5  # × the frequency that a tick was chosen for
# A blow counts as if all the grains went at this many times the speed that its energy would give
# them, but at no more than this many times its own.
_OF_ENERGY, _OF_SPEED = 8.0, 3.0


@inline
def _blow(sim: Sim, contact: ShapeContact, velocity: Vec, inverse_mass: float) -> float:
    travel = sim.tick * velocity - sim.grid_entries[contact.entry].travel
    closing = dot(travel, contact.normal)
    if closing <= larger(contact.gap, 0.0):
        return 0.0
    weight = smaller(_OF_ENERGY / math.sqrt(inverse_mass * sim.bed.mass), _OF_SPEED)
    return weight * closing / sim.tick


@kernel
def _hardest_blow(sim: Sim) -> float:
    """In this tick, as a speed. One body may strike through another, which is then jammed."""
    most = 0.0
    for contact in sim.shape_contacts:
        body = sim.bodies[contact.body]
        if body.kind != DYNAMIC:
            continue
        velocity = body.velocity + body.angular_velocity * left(contact.start)
        turning = body.inverse_inertia * cross(contact.start, contact.normal) ** 2
        most = larger(most, _blow(sim, contact, velocity, body.inverse_mass + turning))
        edge = body.first_edge
        while edge != NONE:
            other, edge = sim.bodies[sim.edges[edge].body], sim.edges[edge].next
            if other.kind == DYNAMIC:
                blow = _blow(sim, contact, other.velocity, other.inverse_mass)
                most = larger(most, blow)
                # Impacts know nothing of grains, and would drive it through them.
                body.jammed |= blow > 0 and other.mass > body.mass
    return most


@inline
def _fewest_body_substeps(sim: Sim) -> int:
    """In each of the bed's: 1 only if no dynamic body is near.

    A pass sees a light body yield though it is held, and so damps the grains on it too little. The
    more of them there can be, the more often it must meet them.
    """
    fewest = 1
    for contact in sim.shape_contacts:
        body = sim.bodies[contact.body]
        if body.kind == DYNAMIC:
            heft = body.mass * sim.grid_entries[contact.entry].inverse_mass
            crowding = (2 * body.reach + body.size) / sim.bed.size / (1 + heft)
            fewest = max(fewest, 2, math.ceil(crowding / _CROWDING))
    return fewest


@inline
def _centrifugal(sim: Sim) -> float:
    """The most with which a turning body holds grains in."""
    most = 0.0
    for contact in sim.shape_contacts:
        inwards = -dot(contact.start, contact.normal) * (contact.gap <= 0)
        most = larger(most, sim.bodies[contact.body].angular_velocity ** 2 * inwards)
    return most


@inline
def pace_sand(sim: Sim) -> None:
    """Soft contacts overlap by load / frequency², so a deeper bed needs shorter substeps."""
    bed, timing = sim.bed, sim.bed.timing
    bed.centrifugal = _centrifugal(sim)
    load = usual_load(sim)
    full = STIFFNESS * math.sqrt(_OVERLAP * bed.size / load) if load > 0 else sim.smoothed_dt / 8
    # A change of stiffness shakes the bed, so it waits until it is worth it.
    if not 0.97 * bed.full_substep < full < 1.03 * bed.full_substep:
        bed.full_substep = full
    timing.frequency = larger(bed.frequency, _hardest_blow(sim) / bed.size)
    timing.wanted = smaller(
        larger(_SUBSTEP_TRAVEL / timing.frequency, _LEAST_SUBSTEP * bed.full_substep),
        bed.full_substep,
    )
    # Only this may change the choice of the tick: one that starts again for room must not.
    bed.surprised = timing.frequency > _SURPRISE * larger(bed.frequency, 1 / sim.tick)
    if bed.surprised:
        bed.frequency, bed.substep = timing.frequency, timing.wanted
    timing.substeps = max(1, math.ceil(sim.tick / timing.wanted - 1e-6))
    timing.substep = sim.tick / timing.substeps
    timing.body_substeps = _fewest_body_substeps(sim)


@inline
def substep_in_sand(sim: Sim) -> float:
    """That of the bodies which touch it. They take a whole number in each of the bed's."""
    share = _BODY_SUBSTEP if sim.bed.timing.body_substeps > 1 else 1.0
    longest, rank = share * sim.bed.full_substep, sim.bed.body_rank
    return longest if rank == NONE else smaller(longest, sim.smoothed_dt / substeps_at(rank))
