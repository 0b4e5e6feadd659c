"""Grains that the user has put inside each other part, and gain no speed by it."""

from tumble._engine.constraints.linkage import mass_lanes, velocity_lanes
from tumble._engine.particles.integrate import with_rim
from tumble._engine.types.particles import ShapeContact
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Quad, lane_sum, larger, quad, smaller


@kernel
def calm_tangles(sim: Sim) -> None:
    """They end the tick with no more energy than free flight and moving shapes would give them.

    What contacts added to their velocities is scaled down as one, which keeps momentum. They are
    tangled until that is no longer needed.
    """
    _spread_tangles(sim)
    along = squared = 0.0
    for index in range(sim.grid_entries.count):
        grain = sim.grains[sim.grid_entries[index].grain]
        if grain.tangled:
            free = _free_velocity(sim, index)
            added = sim.particles[index].velocity - free
            weighted = added * quad(1.0, 1.0, 0.0, 0.5)
            along += grain.mass * lane_sum(weighted * free)
            squared += grain.mass * lane_sum(weighted * added)
    for contact in sim.shape_contacts:
        along -= contact.work * _pushed_tangle(sim, contact)
    sim.bed.tangled, share = squared + 2 * along > 0, larger(-2 * along / squared, 0.0)
    for contact in sim.shape_contacts:
        if sim.bed.tangled and contact.body_inverse_mass and _pushed_tangle(sim, contact):
            _calm_body(sim, contact, share)
    for index in range(sim.grid_entries.count):
        grain, particle = sim.grains[sim.grid_entries[index].grain], sim.particles[index]
        grain.tangled &= sim.bed.tangled
        if grain.tangled:
            free = _free_velocity(sim, index)
            particle.velocity = free + share * (particle.velocity - free)


@inline
def _spread_tangles(sim: Sim) -> None:
    """To all that they may have pushed."""
    spreading = True
    while spreading:
        spreading = False
        for number in range(sim.strips.count + 1):
            pairs = sim.strips[number].pairs
            for done in range(2 * pairs.count):  # there and back, or it would creep a row at a time
                pair = pairs[min(done, 2 * pairs.count - 1 - done)]
                a = sim.grains[sim.grid_entries[pair.index_a].grain]
                b = sim.grains[sim.grid_entries[pair.index_b].grain]
                if a.tangled != b.tangled:
                    a.tangled = b.tangled = spreading = True


@inline
def _pushed_tangle(sim: Sim, contact: ShapeContact) -> bool:
    return contact.pushed and sim.grains[sim.grid_entries[contact.entry].grain].tangled


@inline
def _calm_body(sim: Sim, contact: ShapeContact, share: float) -> None:
    """It keeps the same share of the speed that it has gained along their push."""
    body, solved = sim.bodies[contact.body], sim.solver_bodies[contact.solver_body]
    own, masses = sim.rebounds[body.slot], mass_lanes(body)
    if not own.calmed:
        impulse = masses * own.from_sand
        gained = lane_sum(impulse * (solved.velocity - velocity_lanes(body)))
        gained /= lane_sum(impulse * own.from_sand) + 1e-300
        lost = ((1 - share) * smaller(larger(gained, 0.0), 1.0)) * own.from_sand
        sim.ledger.impacts += lane_sum(masses * lost * (solved.velocity - 0.5 * lost))
        solved.velocity, own.from_sand = solved.velocity - lost, own.from_sand - lost
        own.calmed = True


@inline
def _free_velocity(sim: Sim, index: int) -> Quad:
    entry = sim.grid_entries[index]
    grain, tick = sim.grains[entry.grain], sim.tick * (not entry.asleep)
    spin = grain.angular_velocity + tick * grain.field_spin_up
    return with_rim(grain.velocity + tick * (entry.pull + entry.drag), spin, grain.radius)
