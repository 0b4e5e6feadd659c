"""Sand's part in each stage of a tick."""

import math

from tumble._engine.particles.batches import fill_pairs, keep_pairs
from tumble._engine.particles.bed import note_load, pull_on, sand_energy
from tumble._engine.particles.contact_law import GAIN
from tumble._engine.particles.grain_contacts import relax_pairs, solve_pairs, turn_and_relax_pairs
from tumble._engine.particles.grid import sort_grains
from tumble._engine.particles.integrate import (
    finish_particles,
    kick_particles,
    move_and_kick_particles,
    release_particles,
    start_particles,
)
from tumble._engine.particles.pace import pace_sand
from tumble._engine.particles.shape_contacts import (
    account_for_shape_contacts,
    brace_shape_contacts,
    fill_shape_contacts,
    find_shape_contacts,
    follow_shape_contacts,
    keep_shape_contacts,
    open_shape_accounts,
    relax_shape_contacts,
    solve_shape_contacts,
)
from tumble._engine.particles.sleep import wake_sand
from tumble._engine.particles.strips import boundary_of, list_pairs, particles_for
from tumble._engine.particles.tangles import calm_tangles
from tumble._engine.runtime.parallel_for import parallel_for
from tumble._engine.runtime.parts import SAND
from tumble._engine.types.particles import MOST_STRIPS, Bed, Strip
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import Timing
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import lane_sum, larger, smaller
from tumble._jit.parts import part_of
from tumble._jit.rows import fits

_EASING, _LEAST_KEPT = 0.05, 0.4
_REBOUND = 0.1  # × √(g·size): the speed at which the contacts' power could lift the whole bed
_BRACINGS = 8  # in a substep of the bed. Far more than a body needs set the grains shivering
_TURN = 0.02  # sizes that grains typically move before their normals are found afresh


@part_of(SAND)
def find_sand_contacts(sim: Sim) -> bool:
    """Says whether they fit."""
    bed = sim.bed
    was_active, bed.active = bed.active, sim.grains.count > 0 and wake_sand(sim)
    sim.shape_contacts.count, bed.surprised = 0, False
    if not bed.active:
        for index in range(sim.grains.count if was_active else 0):
            grain = sim.grains[index]
            grain.asleep, grain.velocity, grain.angular_velocity = True, 0.0 * grain.velocity, 0.0
        return True
    if not (
        fits(sim.particles, particles_for(sim.grains.count))
        & fits(sim.pairs, 4 * (MOST_STRIPS + 1))
    ):
        return False
    sort_grains(sim)
    if not find_shape_contacts(sim):
        return False
    pace_sand(sim)
    return bed.surprised or list_pairs(sim)


@part_of(SAND)
def prepare_sand(sim: Sim, timing: Timing) -> None:
    own, each = sim.bed.timing, timing.substeps // sim.bed.timing.substeps
    own.bracing_interval = max(each // max(own.body_substeps, _BRACINGS), 1)
    own.body_substeps = each
    parallel_for(sim, _fill_strip, sim.strips)
    fill_pairs(sim, boundary_of(sim))
    fill_shape_contacts(sim)
    sim.bed.is_loose = _is_loose(sim)
    parallel_for(sim, release_particles, sim.strips)
    _solve_sand(sim)
    open_shape_accounts(sim)


@inline
def _turn_interval(bed: Bed) -> int:
    """Normals that lag calm a bed that lies still, but would brake one that turns as a whole."""
    substeps = 1.0 if bed.whirls else _TURN / (bed.timing.frequency * bed.timing.substep)
    return int(larger(smaller(substeps, bed.timing.substeps), 1.0))


@inline
def _is_loose(sim: Sim) -> bool:
    pairs, load = 0, 0.0
    for number in range(sim.strips.count + 1):
        pairs += sim.strips[number].pairs.count
        for batch in sim.strips[number].batches:
            if lane_sum(batch.impulse) > 0:
                return False
    for contact in sim.shape_contacts:
        load += contact.impulse
    return load == 0 and pairs < sim.grains.count


@kernel
def _fill_strip(sim: Sim, strip: Strip) -> None:
    start_particles(sim, strip)
    fill_pairs(sim, strip)


@inline
def _share_to_keep(sim: Sim) -> float:
    """A deep bed of soft contacts is a spring, and no rule for one contact can damp all of it.

    Real sand gives no energy back. So while the contacts as a whole do positive work, all of their
    impulses are eased together, which keeps momentum and leaves flow alone. A little easing damps
    its ringing, and more holds its power to what squashed grains need in order to recover.
    """
    bed = sim.bed
    if bed.is_loose:  # each impulse is then a blow, which the gain would turn into a bounce
        return _LEAST_KEPT
    if not bed.power > 0:
        return 1.0
    weight = bed.mass * pull_on(bed) * bed.timing.substep / GAIN
    allowed = weight * _REBOUND * math.sqrt(pull_on(bed) * bed.size)
    damped = 1 - _EASING * bed.power / bed.impulse_energy
    return larger(smaller(damped, allowed / bed.power), _LEAST_KEPT)


@kernel
def _solve_sand(sim: Sim) -> None:
    sim.bed.kept = _share_to_keep(sim)
    parallel_for(sim, _solve_strip, sim.strips)
    solve_pairs(sim, boundary_of(sim))
    solve_shape_contacts(sim)


@kernel
def _solve_strip(sim: Sim, strip: Strip) -> None:
    kick_particles(sim, strip)
    solve_pairs(sim, strip)


@inline
def _relax_pairs(sim: Sim, strip: Strip) -> None:
    if sim.bed.turning:
        turn_and_relax_pairs(sim, strip)
    else:
        relax_pairs(sim, strip)


@kernel
def _move_strip(sim: Sim, strip: Strip) -> None:
    move_and_kick_particles(sim, strip)
    _relax_pairs(sim, strip)


@part_of(SAND)
def step_sand(sim: Sim, done: int) -> None:
    """Once the bodies have moved through this many substeps of their own."""
    each, interval = sim.bed.timing.body_substeps, sim.bed.timing.bracing_interval
    if done % each == 0:
        _move_sand(sim, done // each)
    elif done % each % interval == 0:
        brace_shape_contacts(sim, 0.5 - done % each / each, done // interval % 2 == 0)


@inline
def _move_sand(sim: Sim, done: int) -> None:
    """Finish one of the bed's substeps, and start the next."""
    bed, timing, every = sim.bed, sim.bed.timing, _turn_interval(sim.bed)
    bed.turning = (done - 1) % every + 1 if done % every == 0 or done == timing.substeps else 0
    parallel_for(sim, _move_strip, sim.strips)
    bed.power = bed.impulse_energy = 0.0
    for strip in sim.strips:
        bed.power, bed.impulse_energy = (
            bed.power + strip.power,
            bed.impulse_energy + strip.impulse_energy,
        )
    _relax_pairs(sim, boundary_of(sim))
    follow_shape_contacts(sim)
    relax_shape_contacts(sim)
    if done < timing.substeps:
        _solve_sand(sim)


@part_of(SAND)
def account_for_sand(sim: Sim) -> None:
    account_for_shape_contacts(sim)


@part_of(SAND)
def finish_sand(sim: Sim) -> None:
    parallel_for(sim, keep_pairs, sim.strips)
    keep_pairs(sim, boundary_of(sim))
    load, loaded, friction = 0.0, 0, 0.0
    for index in range(sim.strips.count + 1):
        strip = sim.strips[index]
        load, loaded, friction = load + strip.load, loaded + strip.loaded, friction - strip.rubbed
    if loaded and not sim.bed.crushed:  # stiffer grains would only be shot out harder
        note_load(sim, load / loaded)
    keep_shape_contacts(sim)
    if sim.bed.tangled:
        calm_tangles(sim)
    work = finish_particles(sim)
    sim.ledger.friction += friction
    sim.ledger.impacts -= work + friction
    kinetic, potential = sand_energy(sim)
    sim.bed.booked_energy, sim.bed.substep = kinetic + potential, sim.bed.timing.wanted
    sim.work += sim.grains.count + sim.bed.timing.substeps * sim.pair_batches.needed
