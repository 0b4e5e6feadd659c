"""Grains that the user has put inside each other part, and gain no speed by it."""

from tumble._engine.particles.integrate import with_rim
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Quad, lane_sum, larger, quad


@kernel
def calm_tangles(sim: Sim) -> None:
    """They end the tick with no more energy than free flight would give them.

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
    sim.bed.tangled = squared + 2 * along > 0 and not _is_driven(sim)
    share = larger(-2 * along / squared, 0.0)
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
def _is_driven(sim: Sim) -> bool:
    """By a belt or a body that moves, whose work cannot be told from the overlap's."""
    for contact in sim.shape_contacts:
        moves = not contact.fixed or contact.belt_speed != 0
        if moves and contact.pushed and sim.grains[sim.grid_entries[contact.entry].grain].tangled:
            return True
    return False


@inline
def _free_velocity(sim: Sim, index: int) -> Quad:
    entry = sim.grid_entries[index]
    grain, tick = sim.grains[entry.grain], sim.tick * (not entry.asleep)
    spin = grain.angular_velocity + tick * grain.field_spin_up
    return with_rim(grain.velocity + tick * (entry.pull + entry.drag), spin, grain.radius)
