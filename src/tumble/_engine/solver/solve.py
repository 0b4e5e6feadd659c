"""Solve each substep group: fill its batches, take its substeps, and give the bodies paths."""

from tumble._engine.constraints.softness import set_timing
from tumble._engine.particles.bed import sand_substep
from tumble._engine.particles.stages import finish_sand, prepare_sand
from tumble._engine.policy import SAND_GROUP, substeps_at
from tumble._engine.runtime.parallel_for import parallel_for, parallel_for_pairs
from tumble._engine.runtime.parts import CROWDS
from tumble._engine.runtime.stopwatch import PREPARE, SOLVE, lap
from tumble._engine.solver.accounts import write_ledger
from tumble._engine.solver.alone import take_substeps_alone
from tumble._engine.solver.blocks import allot_rows
from tumble._engine.solver.bodies import finish_bodies, start_bodies
from tumble._engine.solver.contacts import fill_contacts, keep_contact_forces, note_landings
from tumble._engine.solver.joints import fill_joints, keep_joint_forces
from tumble._engine.solver.substeps import find_kicks, take_substeps_together
from tumble._engine.types.ledger import post
from tumble._engine.types.singles import in_singles
from tumble._engine.types.solver import Block, SubstepGroup
from tumble._engine.types.state import State
from tumble._jit.compile import inline, kernel
from tumble._jit.parts import part_of


@kernel
def solve(state: State, groups: int) -> None:
    """Replace the path of every body that a contact or a joint holds."""
    for number in range(SAND_GROUP if groups else -1, -1, -1):
        if groups >> number & 1:
            group, with_sand = state.substep_groups[number], number == SAND_GROUP
            substep = sand_substep(state) if with_sand else state.smoothed_dt / substeps_at(number)
            if group.blocks.count == 1:
                _solve_alone(state, group, substep, with_sand)
            else:
                _solve_together(state, in_singles(group), substep)
    state.jerked = False


@inline
def _solve_alone(state: State, group: SubstepGroup, substep: float, with_sand: bool) -> None:
    block = group.blocks[0]
    _start(state, group, substep)
    if with_sand:
        prepare_sand(state, block.timing)
    lap(state, PREPARE)
    take_substeps_alone(state, block, with_sand)
    lap(state, SOLVE)
    if with_sand:
        finish_sand(state, block.timing)
    _finish(state, group)


@part_of(CROWDS)
def _solve_together(state: State, group: SubstepGroup, substep: float) -> None:
    _start(state, group, substep)
    lap(state, PREPARE)
    take_substeps_together(state, group)
    lap(state, SOLVE)
    _finish(state, group)


@inline
def _start(state: State, group: SubstepGroup, substep: float) -> None:
    allot_rows(state, group)
    for block in group.with_boundary:
        set_timing(state, block.timing, substep)
    parallel_for_pairs(state, _prepare, group.with_boundary)


@inline
def _finish(state: State, group: SubstepGroup) -> None:
    parallel_for(state, _keep_forces, group.with_boundary)
    for block in group.with_boundary:
        note_landings(state, block)
    parallel_for(state, finish_bodies, group.blocks)
    for block in group.with_boundary:
        post(block.ledger, state.ledger)
        batches = block.batches.count + block.point_batches.count + block.axis_batches.count
        state.work += block.timing.substeps * batches
    lap(state, PREPARE)


@kernel
def _prepare(state: State, block: Block) -> None:
    if not block.is_boundary:
        start_bodies(state, block)
    fill_contacts(state, block)
    if block.jointed:
        fill_joints(state, block)
    if not block.is_boundary:
        find_kicks(block)


@kernel
def _keep_forces(state: State, block: Block) -> None:
    write_ledger(state, block)
    keep_contact_forces(state, block)
    if block.jointed:
        keep_joint_forces(state, block)
