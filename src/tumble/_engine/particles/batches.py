"""Fill the batches of pairs from the grains before a tick, and keep their forces after it."""

from tumble._engine.constraints.coloring import lane_of
from tumble._engine.constraints.contact import inverse
from tumble._engine.constraints.gather import ends
from tumble._engine.particles.bed import impact_load
from tumble._engine.particles.contact_law import GAIN, carried, spring_force
from tumble._engine.particles.grain_contacts import aim, lead_of, warm_start
from tumble._engine.particles.history import forget, recall, remember
from tumble._engine.periodic import shortest
from tumble._engine.types.particles import LAG, GrainBatch, Strip
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, quad, smaller
from tumble._jit.memory import clear, prefetch
from tumble._jit.registers import REGISTER_LANES
from tumble._jit.rows import lane
from tumble._jit.shuffles import summed_columns

_SQUASHED = 0.2  # of the radius


@inline
def _empty(batch: GrainBatch, idle: int) -> None:
    """Such a lane has no size, no mass and no impulse, and so does nothing."""
    batch.offset_x = batch.offset_y = batch.lever_a = batch.lever_b = batch.mass = 0.0
    batch.impulse = batch.friction_impulse = batch.rolling_impulse = 0.0
    batch.friction = batch.rolling_arm = 0.0
    for index in range(REGISTER_LANES):
        lane(batch, index).a = lane(batch, index).b = idle


@inline
def _prefetch_history(sim: Sim, strip: Strip, index: int) -> None:
    pair = strip.pairs[min(index + 12, strip.pairs.count - 1)]
    prefetch(sim.grains[sim.grid_entries[pair.index_a].grain].history, 3)


@kernel
def fill_pairs(sim: Sim, strip: Strip) -> None:
    clear(sim.particles[strip.idle])
    clear(sim.particle_moves[strip.idle])
    clear(sim.particle_kicks[strip.idle])
    for spare in range(LAG):
        _empty(strip.batches[spare], strip.idle)
    for index in range(strip.pairs.count):
        _prefetch_history(sim, strip, index)
        pair = strip.pairs[index]
        a, b = sim.grid_entries[pair.index_a], sim.grid_entries[pair.index_b]
        if pair.opens_gap:
            for spare in range(pair.batch, pair.batch + LAG + 1):
                _empty(strip.batches[spare], strip.idle)
        row = lane_of(strip.batches, pair)
        offset = shortest(sim, b.position - a.position)
        row.a, row.b, row.offset_x, row.offset_y = pair.index_a, pair.index_b, offset.x, offset.y
        row.lever_a, row.lever_b, row.friction = a.radius, b.radius, a.friction * b.friction
        row.rolling_arm = larger(a.rolling, b.rolling) * 0.5 * (a.radius + b.radius)
        row.impulse, row.friction_impulse, row.rolling_impulse = recall(
            sim.grains[a.grain].history, b.serial
        )
        # A sleeper counts with its mass here, so that the contact stays as stiff as it was.
        row.mass = a.inverse_mass + b.inverse_mass
        a.crowded = b.crowded = True

    for batch in strip.batches:
        at_a, at_b = ends(sim.particles, batch)
        linear, _, turning, rims = summed_columns(at_a, at_b, "response", quad(1.0, 1.0, 1.0, -1.0))
        batch.inverse_friction_mass, batch.inverse_rolling_mass = 3.0 * linear, turning
        batch.coupling = rims
        batch.mass = inverse(batch.mass)
        batch.rolling_mass = inverse(turning)
        at_a, at_b = ends(sim.particle_kicks, batch)  # where the velocities wait
        x, y, _, _ = summed_columns(at_a, at_b, "offset", quad(-1.0, -1.0, -1.0, -1.0))
        batch.radii = batch.lever_a + batch.lever_b
        lead = lead_of(sim, batch)
        aim(batch, lead * x, lead * y)
        batch.gap = batch.start_gap
        # The levers of squashed grains must still meet, or their friction would turn the bed.
        squashed = 1.0 + smaller(batch.gap, 0.0) * inverse(batch.radii)
        batch.lever_a *= squashed
        batch.lever_b *= squashed
        if not sim.bed.substep:
            batch.impulse = spring_force(sim, batch.mass, batch.gap)
        unit = carried(sim, batch.impulse, batch.mass)
        batch.impulse *= unit
        batch.friction_impulse *= unit
        batch.rolling_impulse *= unit
        warm_start(sim, batch)


@kernel
def keep_pairs(sim: Sim, strip: Strip) -> None:
    for index in range(strip.first, strip.end):
        prefetch(sim.grains[sim.grid_entries[min(index + 12, strip.end - 1)].grain].history, 1)
        if not sim.grid_entries[index].asleep:
            forget(sim.grains[sim.grid_entries[index].grain].history)
    per_second, most, total, count = GAIN / sim.bed.timing.substep, impact_load(sim), 0.0, 0
    for index in range(strip.pairs.count):
        _prefetch_history(sim, strip, index)
        pair = strip.pairs[index]
        row = lane_of(strip.batches, pair)
        a, b = sim.grid_entries[pair.index_a], sim.grid_entries[pair.index_b]
        if row.gap < -_SQUASHED * a.radius:
            a.squashed = b.squashed = True
        if row.impulse > 0:
            a.touched = b.touched = True
            force, rubbing = per_second * row.impulse, per_second * row.friction_impulse
            remember(
                sim.grains[a.grain].history,
                b.serial,
                force,
                rubbing,
                per_second * row.rolling_impulse,
            )
            total, count = total + smaller(force / row.mass, most), count + 1
    strip.load, strip.loaded = total, count
