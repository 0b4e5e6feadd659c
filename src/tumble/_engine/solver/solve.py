"""Solve each level: fill its batches, take its substeps, and hand the bodies their paths."""

from tumble._engine.constraints.softness import set_timing
from tumble._engine.particles.bed import sand_substep
from tumble._engine.particles.stages import finish_sand, prepare_sand
from tumble._engine.policy import SAND_LEVEL, substeps_at
from tumble._engine.runtime.parallel_for import share, share_pairs
from tumble._engine.runtime.parts import CROWDS
from tumble._engine.runtime.stopwatch import PREPARE, SOLVE, lap
from tumble._engine.solver.accounts import write_ledger
from tumble._engine.solver.alone import take_substeps_alone
from tumble._engine.solver.blocks import allot_rows
from tumble._engine.solver.bodies import finish_movers, start_movers
from tumble._engine.solver.contacts import fill_contacts, keep_contact_forces, note_landings
from tumble._engine.solver.joints import fill_joints, keep_joint_forces
from tumble._engine.solver.substeps import find_kicks, take_substeps_together
from tumble._engine.types.ledger import post
from tumble._engine.types.singles import in_singles
from tumble._engine.types.solver import Block, Level
from tumble._engine.types.state import State
from tumble._jit.compile import inline, kernel
from tumble._jit.parts import part_of


@kernel
def solve(state: State, levels: int) -> None:
    """Replace the path of every body that a contact or a joint holds."""
    for number in range(SAND_LEVEL if levels else -1, -1, -1):
        if levels >> number & 1:
            level, with_sand = state.levels[number], number == SAND_LEVEL
            substep = sand_substep(state) if with_sand else state.pace / substeps_at(number)
            if level.blocks.count == 1:
                _solve_alone(state, level, substep, with_sand)
            else:
                _solve_together(state, in_singles(level), substep)
    state.jerked = False


@inline
def _solve_alone(state: State, level: Level, substep: float, with_sand: bool) -> None:
    block = level.blocks[0]
    _start(state, level, substep)
    if with_sand:
        prepare_sand(state, block.timing)
    lap(state, PREPARE)
    take_substeps_alone(state, block, with_sand)
    lap(state, SOLVE)
    if with_sand:
        finish_sand(state, block.timing)
    _finish(state, level)


@part_of(CROWDS)
def _solve_together(state: State, level: Level, substep: float) -> None:
    _start(state, level, substep)
    lap(state, PREPARE)
    take_substeps_together(state, level)
    lap(state, SOLVE)
    _finish(state, level)


@inline
def _start(state: State, level: Level, substep: float) -> None:
    allot_rows(state, level)
    for block in level.with_seam:
        set_timing(state, block.timing, substep)
    share_pairs(state, _prepare, level.with_seam)


@inline
def _finish(state: State, level: Level) -> None:
    share(state, _keep_forces, level.with_seam)
    for block in level.with_seam:
        note_landings(state, block)
    share(state, finish_movers, level.blocks)
    for block in level.with_seam:
        post(block.ledger, state.ledger)
        batches = block.batches.count + block.pins.count + block.lines.count
        state.work += block.timing.substeps * batches
    lap(state, PREPARE)


@kernel
def _prepare(state: State, block: Block) -> None:
    if not block.is_seam:
        start_movers(state, block)
    fill_contacts(state, block)
    if block.jointed:
        fill_joints(state, block)
    if not block.is_seam:
        find_kicks(block)


@kernel
def _keep_forces(state: State, block: Block) -> None:
    write_ledger(state, block)
    keep_contact_forces(state, block)
    if block.jointed:
        keep_joint_forces(state, block)
