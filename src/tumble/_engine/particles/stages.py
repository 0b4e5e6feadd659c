"""Sand's part in each stage of a tick."""

from tumble._engine.particles.bed import note_load, sand_energy, sand_push_speed
from tumble._engine.particles.grain_contacts import fill_pairs, keep_pairs, relax_pairs, solve_pairs
from tumble._engine.particles.grid import sort_grains
from tumble._engine.particles.integrate import (
    finish_particles,
    kick_particles,
    move_and_kick_particles,
    release_particles,
    start_particles,
)
from tumble._engine.particles.shape_contacts import (
    account_for_shape_contacts,
    fill_shape_contacts,
    find_shape_contacts,
    follow_shape_contacts,
    keep_shape_contacts,
    relax_shape_contacts,
    solve_shape_contacts,
)
from tumble._engine.particles.sleep import wake_sand
from tumble._engine.particles.strips import boundary_of, list_pairs, particles_for
from tumble._engine.runtime.parallel_for import parallel_for
from tumble._engine.runtime.parts import SAND
from tumble._engine.types.particles import MOST_STRIPS, Strip
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import Timing
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller
from tumble._jit.parts import part_of
from tumble._jit.rows import fits

_EASING, _LEAST_KEPT = 0.05, 0.4
_TURN = 0.02  # sizes that grains typically move before their normals are found afresh


@part_of(SAND)
def find_sand_contacts(sim: Sim) -> bool:
    """Says whether they fit."""
    bed = sim.bed
    was_active, bed.active = bed.active, sim.grains.count > 0 and wake_sand(sim)
    sim.shape_contacts.count = 0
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
    return list_pairs(sim) and find_shape_contacts(sim)


@part_of(SAND)
def prepare_sand(sim: Sim, timing: Timing) -> None:
    parallel_for(sim, _fill_strip, sim.strips)
    fill_pairs(sim, boundary_of(sim))
    fill_shape_contacts(sim, timing.substep)
    parallel_for(sim, release_particles, sim.strips)


@kernel
def _fill_strip(sim: Sim, strip: Strip) -> None:
    start_particles(sim, strip)
    fill_pairs(sim, strip)


@inline
def _share_to_keep(sim: Sim) -> float:
    """A deep bed of soft contacts is a spring, and no rule for one contact can damp all of it.

    Real sand gives no energy back. So while the contacts as a whole do positive work, all of their
    impulses are eased together, which keeps momentum and leaves flow alone.
    """
    bed = sim.bed
    rebound = bed.power / bed.impulse_energy if bed.power > 0 else 0.0  # in substeps' impulses
    return larger(1 - _EASING * rebound * larger(3 * rebound - 2, 1.0), _LEAST_KEPT)


@part_of(SAND)
def solve_sand(sim: Sim, timing: Timing) -> None:
    sim.bed.kept = _share_to_keep(sim)
    parallel_for(sim, _solve_strip, sim.strips)
    solve_pairs(sim, boundary_of(sim))
    solve_shape_contacts(sim, timing, sand_push_speed(sim), sim.bed.kept)


@kernel
def _solve_strip(sim: Sim, strip: Strip) -> None:
    kick_particles(sim, strip)
    solve_pairs(sim, strip)


@kernel
def _move_strip(sim: Sim, strip: Strip) -> None:
    move_and_kick_particles(sim, strip)
    relax_pairs(sim, strip)


@part_of(SAND)
def move_sand(sim: Sim, timing: Timing, done: int) -> None:
    """Once the bodies have moved."""
    bed = sim.bed
    every = int(larger(smaller(_TURN / (bed.frequency * timing.substep), timing.substeps), 1.0))
    bed.turning = (done - 1) % every + 1 if done % every == 0 or done == timing.substeps else 0
    parallel_for(sim, _move_strip, sim.strips)
    bed.power = bed.impulse_energy = 0.0
    for strip in sim.strips:
        bed.power, bed.impulse_energy = (
            bed.power + strip.power,
            bed.impulse_energy + strip.impulse_energy,
        )
    relax_pairs(sim, boundary_of(sim))
    follow_shape_contacts(sim)
    relax_shape_contacts(sim, 1 / timing.substep)


@part_of(SAND)
def account_for_sand(sim: Sim, timing: Timing) -> None:
    account_for_shape_contacts(sim, timing.substep)


@part_of(SAND)
def finish_sand(sim: Sim, timing: Timing) -> None:
    parallel_for(sim, keep_pairs, sim.strips)
    keep_pairs(sim, boundary_of(sim))
    load, loaded, friction = 0.0, 0, 0.0
    for index in range(sim.strips.count + 1):
        strip = sim.strips[index]
        load, loaded, friction = load + strip.load, loaded + strip.loaded, friction - strip.rubbed
    if loaded and not sim.bed.crushed:  # stiffer grains would only be shot out harder
        note_load(sim, load / loaded)
    keep_shape_contacts(sim, timing)
    work = finish_particles(sim, timing.substep)
    sim.ledger.friction += friction
    sim.ledger.impacts -= work + friction
    kinetic, potential = sand_energy(sim)
    sim.bed.booked_energy = kinetic + potential
    sim.work += sim.grains.count + timing.substeps * sim.pair_batches.needed
