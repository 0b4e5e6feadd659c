"""Sand's part in each stage of a tick."""

from tumble._engine.parts import SAND
from tumble._engine.sand.bed import sand_energy
from tumble._engine.sand.motes import (
    finish_motes,
    kick_motes,
    move_and_kick_motes,
    release_motes,
    start_motes,
)
from tumble._engine.sand.neighbours import find_neighbours, sort_grains
from tumble._engine.sand.pairs import (
    color_pairs,
    fill_pairs,
    keep_pairs,
    rigid_pair_pass,
    soft_pair_pass,
    turning_pair_pass,
)
from tumble._engine.sand.touches import (
    account_for_touches,
    fill_touches,
    find_touches,
    follow_touches,
    keep_touches,
    rigid_touch_pass,
    soft_touch_pass,
)
from tumble._engine.sand.waking import rouse_sand
from tumble._engine.solver.rows import Timing
from tumble._engine.state import State
from tumble._jit.compile import inline
from tumble._jit.lanes import larger, smaller
from tumble._jit.parts import part_of

_EASING, _LEAST_KEPT = 0.05, 0.7
_TURN = 0.02  # sizes that grains typically move before their normals are found afresh
_PUSH = 0.03  # the most overlap that a substep undoes, in sizes


@part_of(SAND)
def find_sand_contacts(state: State) -> bool:
    """Says whether they fit."""
    bed = state.bed
    was_active, bed.active = bed.active, state.grains.count > 0 and rouse_sand(state)
    state.touches.count = 0
    if not bed.active:
        for index in range(state.grains.count if was_active else 0):
            grain = state.grains[index]
            grain.asleep, grain.velocity, grain.angular_velocity = True, 0.0 * grain.velocity, 0.0
        return True
    state.motes_needed = state.grains.count + 1
    if state.motes_needed > state.motes.capacity:
        return False
    sort_grains(state)
    return find_neighbours(state) and color_pairs(state) and find_touches(state)


@part_of(SAND)
def prepare_sand(state: State, timing: Timing) -> None:
    substep = timing.substep
    start_motes(state, substep)
    fill_pairs(state, substep)
    fill_touches(state, substep)
    release_motes(state)
    state.bed.rubbed = 0.0


@inline
def _share_to_keep(state: State) -> float:
    """A deep bed of soft contacts is a spring, and no rule for one contact can damp all of it.

    Real sand gives no energy back. So while the contacts as a whole do positive work, all of their
    impulses are eased together, which keeps momentum and leaves flow alone.
    """
    bed = state.bed
    return larger(1 - _EASING * bed.power / bed.vigour, _LEAST_KEPT) if bed.power > 0 else 1.0


@part_of(SAND)
def soften_sand(state: State, timing: Timing) -> None:
    speed = _PUSH * state.bed.size / timing.full_substep
    kept = _share_to_keep(state)
    kick_motes(state, kept)
    soft_pair_pass(state, timing, speed, kept)
    soft_touch_pass(state, timing, speed, kept)


@part_of(SAND)
def move_sand(state: State, timing: Timing, done: int) -> None:
    """Once the bodies have moved."""
    move_and_kick_motes(state, timing.substep)
    follow_touches(state)
    every = int(larger(smaller(_TURN / (state.bed.tempo * timing.substep), timing.substeps), 1.0))
    if done % every == 0 or done == timing.substeps:
        turning_pair_pass(state, 1 / timing.substep, (done - 1) % every + 1.0)
    else:
        rigid_pair_pass(state, 1 / timing.substep)
    rigid_touch_pass(state, 1 / timing.substep)


@part_of(SAND)
def account_for_sand(state: State, timing: Timing) -> None:
    account_for_touches(state, timing.substep)


@part_of(SAND)
def finish_sand(state: State, timing: Timing) -> None:
    keep_pairs(state, timing)
    keep_touches(state, timing)
    work, friction = finish_motes(state, timing.substep), -state.bed.rubbed
    state.ledger.friction += friction
    state.ledger.impacts -= work + friction
    kinetic, potential = sand_energy(state)
    state.bed.booked_energy = kinetic + potential
    state.work += state.grains.count + timing.substeps * state.pair_batches.count
