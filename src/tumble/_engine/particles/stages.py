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
from tumble._engine.particles.strips import MOST_STRIPS, boundary_of, list_pairs, particles_for
from tumble._engine.runtime.parallel_for import parallel_for
from tumble._engine.runtime.parts import SAND
from tumble._engine.types.particles import Strip
from tumble._engine.types.solver import Timing
from tumble._engine.types.state import State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller
from tumble._jit.parts import part_of

_EASING, _LEAST_KEPT = 0.05, 0.7
_TURN = 0.02  # sizes that grains typically move before their normals are found afresh


@part_of(SAND)
def find_sand_contacts(state: State) -> bool:
    """Says whether they fit."""
    bed = state.bed
    was_active, bed.active = bed.active, state.grains.count > 0 and wake_sand(state)
    state.shape_contacts.count = 0
    if not bed.active:
        for index in range(state.grains.count if was_active else 0):
            grain = state.grains[index]
            grain.asleep, grain.velocity, grain.angular_velocity = True, 0.0 * grain.velocity, 0.0
        return True
    state.particles_needed = particles_for(state.grains.count)
    state.pairs_needed = 4 * (MOST_STRIPS + 1)
    if (
        state.particles_needed > state.particles.capacity
        or state.pairs_needed > state.pairs.capacity
    ):
        return False
    sort_grains(state)
    return list_pairs(state) and find_shape_contacts(state)


@part_of(SAND)
def prepare_sand(state: State, timing: Timing) -> None:
    parallel_for(state, _fill_strip, state.strips)
    fill_pairs(state, boundary_of(state))
    fill_shape_contacts(state, timing.substep)
    parallel_for(state, release_particles, state.strips)


@kernel
def _fill_strip(state: State, strip: Strip) -> None:
    start_particles(state, strip)
    fill_pairs(state, strip)


@inline
def _share_to_keep(state: State) -> float:
    """A deep bed of soft contacts is a spring, and no rule for one contact can damp all of it.

    Real sand gives no energy back. So while the contacts as a whole do positive work, all of their
    impulses are eased together, which keeps momentum and leaves flow alone.
    """
    bed = state.bed
    return (
        larger(1 - _EASING * bed.power / bed.impulse_energy, _LEAST_KEPT) if bed.power > 0 else 1.0
    )


@part_of(SAND)
def solve_sand(state: State, timing: Timing) -> None:
    state.bed.kept = _share_to_keep(state)
    parallel_for(state, _solve_strip, state.strips)
    solve_pairs(state, boundary_of(state))
    solve_shape_contacts(state, timing, sand_push_speed(state), state.bed.kept)


@kernel
def _solve_strip(state: State, strip: Strip) -> None:
    kick_particles(state, strip)
    solve_pairs(state, strip)


@kernel
def _move_strip(state: State, strip: Strip) -> None:
    move_and_kick_particles(state, strip)
    relax_pairs(state, strip)


@part_of(SAND)
def move_sand(state: State, timing: Timing, done: int) -> None:
    """Once the bodies have moved."""
    bed = state.bed
    every = int(larger(smaller(_TURN / (bed.frequency * timing.substep), timing.substeps), 1.0))
    bed.turning = (done - 1) % every + 1 if done % every == 0 or done == timing.substeps else 0
    parallel_for(state, _move_strip, state.strips)
    bed.power = bed.impulse_energy = 0.0
    for strip in state.strips:
        bed.power, bed.impulse_energy = (
            bed.power + strip.power,
            bed.impulse_energy + strip.impulse_energy,
        )
    relax_pairs(state, boundary_of(state))
    follow_shape_contacts(state)
    relax_shape_contacts(state, 1 / timing.substep)


@part_of(SAND)
def account_for_sand(state: State, timing: Timing) -> None:
    account_for_shape_contacts(state, timing.substep)


@part_of(SAND)
def finish_sand(state: State, timing: Timing) -> None:
    parallel_for(state, keep_pairs, state.strips)
    keep_pairs(state, boundary_of(state))
    load, loaded, friction = 0.0, 0, 0.0
    for index in range(state.strips.count + 1):
        strip = state.strips[index]
        load, loaded, friction = load + strip.load, loaded + strip.loaded, friction - strip.rubbed
    if loaded and not state.bed.crushed:  # stiffer grains would only be shot out harder
        note_load(state, load / loaded)
    keep_shape_contacts(state, timing)
    work = finish_particles(state, timing.substep)
    state.ledger.friction += friction
    state.ledger.impacts -= work + friction
    kinetic, potential = sand_energy(state)
    state.bed.booked_energy = kinetic + potential
    state.work += state.grains.count + timing.substeps * state.pair_batches_needed
