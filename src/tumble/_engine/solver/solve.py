"""Solve each substep group: fill its batches, take its substeps, and give the bodies paths."""

from tumble._engine.constraints.softness import set_timing
from tumble._engine.particles.bed import sand_substep
from tumble._engine.particles.stages import finish_sand, prepare_sand
from tumble._engine.policy import substeps_at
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
from tumble._engine.types.sim import Sim
from tumble._engine.types.singles import in_singles
from tumble._engine.types.solver import SAND_GROUP, Block, SubstepGroup
from tumble._jit.compile import inline, kernel
from tumble._jit.parts import part_of


@kernel
def solve(sim: Sim, groups: int) -> None:
    """Replace the path of every body that a contact or a joint holds."""
    for number in range(SAND_GROUP if groups else -1, -1, -1):
        if groups >> number & 1:
            group, with_sand = sim.substep_groups[number], number == SAND_GROUP
            substep = sand_substep(sim) if with_sand else sim.smoothed_dt / substeps_at(number)
            if group.blocks.count == 1:
                _solve_alone(sim, group, substep, with_sand)
            else:
                _solve_together(sim, in_singles(group), substep)
    sim.jerked = False


@inline
def _solve_alone(sim: Sim, group: SubstepGroup, substep: float, with_sand: bool) -> None:
    block = group.blocks[0]
    _start(sim, group, substep)
    if with_sand:
        prepare_sand(sim, block.timing)
    lap(sim, PREPARE)
    take_substeps_alone(sim, block, with_sand)
    lap(sim, SOLVE)
    if with_sand:
        finish_sand(sim, block.timing)
    _finish(sim, group)


@part_of(CROWDS)
def _solve_together(sim: Sim, group: SubstepGroup, substep: float) -> None:
    _start(sim, group, substep)
    lap(sim, PREPARE)
    take_substeps_together(sim, group)
    lap(sim, SOLVE)
    _finish(sim, group)


@inline
def _start(sim: Sim, group: SubstepGroup, substep: float) -> None:
    allot_rows(sim, group)
    for block in group.with_boundary:
        set_timing(sim, block.timing, substep)
    parallel_for_pairs(sim, _prepare, group.with_boundary)


@inline
def _finish(sim: Sim, group: SubstepGroup) -> None:
    parallel_for(sim, _keep_forces, group.with_boundary)
    for block in group.with_boundary:
        note_landings(sim, block)
    parallel_for(sim, finish_bodies, group.blocks)
    for block in group.with_boundary:
        post(block.ledger, sim.ledger)
        batches = block.batches.count + block.point_batches.count + block.axis_batches.count
        sim.work += block.timing.substeps * batches
    lap(sim, PREPARE)


@kernel
def _prepare(sim: Sim, block: Block) -> None:
    if not block.is_boundary:
        start_bodies(sim, block)
    fill_contacts(sim, block)
    if block.jointed:
        fill_joints(sim, block)
    if not block.is_boundary:
        find_kicks(block)


@kernel
def _keep_forces(sim: Sim, block: Block) -> None:
    write_ledger(sim, block)
    keep_contact_forces(sim, block)
    if block.jointed:
        keep_joint_forces(sim, block)
