"""Contacts between grains, eight at a time. Their normals follow the grains within a tick."""

from typing import NamedTuple

from tumble._engine.constraints.coloring import lane_of
from tumble._engine.constraints.contact import inverse
from tumble._engine.constraints.gather import End, displacements, ends
from tumble._engine.constraints.impulses import normal_impulse, resisting_impulse
from tumble._engine.particles.bed import impact_load
from tumble._engine.particles.contact_law import GAIN, carried, drifted, spring_force, spring_of
from tumble._engine.particles.history import forget, recall, remember
from tumble._engine.periodic import shortest
from tumble._engine.types.particles import GrainBatch, Strip
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import SINGLES, Singles, lane_sum, larger, multiply_add, root, smaller
from tumble._jit.memory import clear, prefetch
from tumble._jit.rows import lane
from tumble._jit.shuffles import columns, set_columns

_SQUASHED = 0.2  # of the radius


class Particles(NamedTuple):
    x: Singles
    y: Singles
    turn: Singles
    inverse_mass: Singles


@inline
def _empty(batch: GrainBatch, idle: int) -> None:
    """Such a lane has no size, no mass and no impulse, and so does nothing."""
    batch.offset_x = batch.offset_y = batch.radius_a = batch.radius_b = batch.mass = 0.0
    batch.impulse = batch.friction_impulse = batch.rolling_impulse = 0.0
    batch.friction = batch.rolling_arm = 0.0
    for index in range(SINGLES):
        lane(batch, index).a = lane(batch, index).b = idle


@inline
def _prefetch_history(sim: Sim, strip: Strip, index: int) -> None:
    pair = strip.pairs[min(index + 12, strip.pairs.count - 1)]
    prefetch(sim.grains[sim.grid_entries[pair.index_a].grain].history, 3)


@kernel
def fill_pairs(sim: Sim, strip: Strip) -> None:
    clear(sim.particles[strip.idle])
    for index in range(strip.pairs.count):
        _prefetch_history(sim, strip, index)
        pair = strip.pairs[index]
        a, b = sim.grid_entries[pair.index_a], sim.grid_entries[pair.index_b]
        if pair.opens_gap:
            _empty(strip.batches[pair.batch], strip.idle)
        row = lane_of(strip.batches, pair)
        offset = shortest(sim, b.position - a.position)
        row.a, row.b, row.offset_x, row.offset_y = pair.index_a, pair.index_b, offset.x, offset.y
        row.radius_a, row.radius_b, row.friction = a.radius, b.radius, a.friction * b.friction
        row.rolling_arm = larger(a.rolling, b.rolling) * 0.5 * (a.radius + b.radius)
        row.impulse, row.friction_impulse, row.rolling_impulse = recall(
            sim.grains[a.grain].history, b.serial
        )
        # A sleeper counts with its mass here, so that the contact stays as stiff as it was.
        row.mass = a.inverse_mass + b.inverse_mass
        a.crowded = b.crowded = True

    for batch in strip.batches:
        at_a, at_b = ends(sim.particles, batch)
        va, vb = _velocities(at_a), _velocities(at_b)
        batch.inverse_inertia_a = 2.0 * va.inverse_mass / (batch.radius_a * batch.radius_a + 1e-30)
        batch.inverse_inertia_b = 2.0 * vb.inverse_mass / (batch.radius_b * batch.radius_b + 1e-30)
        batch.mass = inverse(batch.mass)
        batch.rolling_mass = inverse(batch.inverse_inertia_a + batch.inverse_inertia_b)
        _aim(batch, batch.offset_x, batch.offset_y)
        if not sim.bed.substep:
            batch.impulse = spring_force(sim, batch.mass, batch.gap)
        unit = carried(sim, batch.impulse, batch.mass)
        normal = batch.impulse = unit * batch.impulse
        friction = batch.friction_impulse = unit * batch.friction_impulse
        rolling = batch.rolling_impulse = unit * batch.rolling_impulse
        x, y = _along(batch, normal, friction)
        _apply(batch, at_a, at_b, va, vb, x, y, friction, rolling)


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


@inline
def _velocities(end: End) -> Particles:
    return Particles(*columns(end, "velocity"))


@inline
def _set_velocities(end: End, particles: Particles) -> None:
    set_columns(end, "velocity", particles.x, particles.y, particles.turn, particles.inverse_mass)


@inline
def _aim(batch: GrainBatch, x: Singles, y: Singles) -> None:
    y += 1e-15  # two grains in one place part upwards
    distance = root(multiply_add(x, x, y * y))
    scale, radii = 1 / distance, batch.radius_a + batch.radius_b
    batch.normal_x, batch.normal_y, batch.gap = (scale * x, scale * y, distance - radii)
    batch.start_gap = scale * multiply_add(batch.offset_x, x, batch.offset_y * y) - radii


@inline
def _along(batch: GrainBatch, normal: Singles, tangent: Singles) -> tuple[Singles, Singles]:
    x, y = batch.normal_x, batch.normal_y
    return multiply_add(normal, x, -tangent * y), multiply_add(normal, y, tangent * x)


@inline
def _apply(
    batch: GrainBatch,
    at_a: End,
    at_b: End,
    a: Particles,
    b: Particles,
    x: Singles,
    y: Singles,
    friction: Singles,
    rolling: Singles,
) -> None:
    on_a, on_b = -a.inverse_mass, b.inverse_mass
    turn_a = multiply_add(
        -batch.inverse_inertia_a, multiply_add(batch.radius_a, friction, rolling), a.turn
    )
    turn_b = multiply_add(
        batch.inverse_inertia_b, multiply_add(-batch.radius_b, friction, rolling), b.turn
    )
    _set_velocities(
        at_a,
        Particles(multiply_add(on_a, x, a.x), multiply_add(on_a, y, a.y), turn_a, a.inverse_mass),
    )
    _set_velocities(
        at_b,
        Particles(multiply_add(on_b, x, b.x), multiply_add(on_b, y, b.y), turn_b, b.inverse_mass),
    )


@inline
def _slip(batch: GrainBatch, a: Particles, b: Particles, rolling: Singles) -> Singles:
    """Of one rim on the other, once a rolling impulse has acted."""
    along = multiply_add(b.y - a.y, batch.normal_x, -(b.x - a.x) * batch.normal_y)
    before = multiply_add(-batch.radius_a, a.turn, multiply_add(-batch.radius_b, b.turn, along))
    coupling = multiply_add(
        batch.radius_a, batch.inverse_inertia_a, -batch.radius_b * batch.inverse_inertia_b
    )
    return multiply_add(coupling, rolling, before)


@inline
def _solve(
    batch: GrainBatch, a: Particles, b: Particles, per_substep: float
) -> tuple[Singles, Singles]:
    """Update the three impulses. Returns the changes of friction and rolling."""
    room = per_substep * larger(batch.gap, 0.0)
    parting = multiply_add(b.x - a.x, batch.normal_x, multiply_add(b.y - a.y, batch.normal_y, room))
    batch.impulse = load = normal_impulse(batch.impulse, batch.mass, parting, 1.0)
    old, limit = batch.rolling_impulse, batch.rolling_arm * load
    batch.rolling_impulse = new = resisting_impulse(old, batch.rolling_mass, b.turn - a.turn, limit)
    rolling, old = new - old, batch.friction_impulse
    # At a disc's rim a tangent impulse meets a third of the mass.
    mass, slip = batch.mass * (1 / 3), _slip(batch, a, b, rolling)
    batch.friction_impulse = new = resisting_impulse(old, mass, slip, batch.friction * load)
    return new - old, rolling


@kernel
def solve_pairs(sim: Sim, strip: Strip) -> None:
    per_substep, kept, spring = 1 / sim.bed.timing.substep, sim.bed.kept, spring_of(sim)
    for index in range(strip.batches.count - 1, -1, -1):
        batch = strip.batches[index]
        prefetch(strip.batches[max(index - 4, 0)], 8)
        at_a, at_b = ends(sim.particles, batch)
        a, b, before = _velocities(at_a), _velocities(at_b), kept * batch.impulse
        batch.impulse = drifted(spring, before, batch.mass, batch.gap)
        batch.friction_impulse *= kept
        batch.rolling_impulse *= kept
        friction, rolling = _solve(batch, a, b, per_substep)
        x, y = _along(batch, batch.impulse - before, friction)
        _apply(batch, at_a, at_b, a, b, x, y, friction, rolling)


@kernel
def relax_pairs(sim: Sim, strip: Strip) -> None:
    if sim.bed.turning:
        return _turning_pass(sim, strip)
    per_substep = 1 / sim.bed.timing.substep
    for index in range(strip.batches.count):
        batch = strip.batches[index]
        prefetch(strip.batches[min(index + 4, strip.batches.count - 1)], 9)
        at_a, at_b = ends(sim.particles, batch)
        x, y = _shift(at_a, at_b)
        a, b, before = _velocities(at_a), _velocities(at_b), batch.impulse
        batch.gap = multiply_add(
            x, batch.normal_x, multiply_add(y, batch.normal_y, batch.start_gap)
        )
        friction, rolling = _solve(batch, a, b, per_substep)
        x, y = _along(batch, batch.impulse - before, friction)
        _apply(batch, at_a, at_b, a, b, x, y, friction, rolling)


@inline
def _shift(at_a: End, at_b: End) -> tuple[Singles, Singles]:
    a, b = displacements(at_a), displacements(at_b)
    return b.x - a.x, b.y - a.y


@kernel
def _turning_pass(sim: Sim, strip: Strip) -> None:
    """A relax pass that also turns the normals, and books friction since the last such."""
    per_substep = 1 / sim.bed.timing.substep
    for index in range(strip.batches.count):
        batch = strip.batches[index]
        prefetch(strip.batches[min(index + 4, strip.batches.count - 1)], 10)
        at_a, at_b = ends(sim.particles, batch)
        old_x, old_y = _along(batch, batch.impulse, batch.friction_impulse)
        a, b, (x, y) = _velocities(at_a), _velocities(at_b), _shift(at_a, at_b)
        _aim(batch, batch.offset_x + x, batch.offset_y + y)
        friction, rolling = _solve(batch, a, b, per_substep)
        x, y = _along(batch, batch.impulse, batch.friction_impulse)
        _apply(batch, at_a, at_b, a, b, x - old_x, y - old_y, friction, rolling)

        # Only what still slips or rolls afterwards does work.
        slip = _slip(batch, a, b, rolling) + 3.0 * friction * (a.inverse_mass + b.inverse_mass)
        turning = b.turn - a.turn + rolling * (batch.inverse_inertia_a + batch.inverse_inertia_b)
        rubbed = batch.friction_impulse * slip + batch.rolling_impulse * turning
        strip.rubbed += GAIN * sim.bed.turning * lane_sum(rubbed)
