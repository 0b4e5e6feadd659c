"""Solve each substep group: fill its batches, take its substeps, and give the bodies paths."""

from tumble._engine.constraints.softness import set_timing
from tumble._engine.particles.pace import substep_in_sand
from tumble._engine.particles.stages import finish_sand, prepare_sand
from tumble._engine.policy import substeps_at
from tumble._engine.runtime.parallel_for import parallel_for, parallel_for_pairs
from tumble._engine.runtime.parts import CROWDS, PILES
from tumble._engine.runtime.stopwatch import PREPARE, SOLVE, lap
from tumble._engine.solver.accounts import credit_work, write_ledger
from tumble._engine.solver.blocks import allot_rows
from tumble._engine.solver.bodies import finish_bodies, start_bodies
from tumble._engine.solver.contacts import fill_contacts, keep_contact_forces, note_landings
from tumble._engine.solver.floor import keep_floor_forces, start_floor
from tumble._engine.solver.joints import fill_joints, keep_joint_forces
from tumble._engine.solver.linkages import finish_linkages, start_linkages
from tumble._engine.solver.prestress import SHORTENING, prestress_goes_on
from tumble._engine.solver.substeps import count_batches, find_kicks, take_substeps
from tumble._engine.types.ledger import post
from tumble._engine.types.sim import Sim
from tumble._engine.types.singles import in_singles
from tumble._engine.types.solver import SAND_GROUP, Block, SubstepGroup
from tumble._jit.compile import inline, kernel
from tumble._jit.parts import part_of


@part_of(PILES)
def solve(sim: Sim, groups: int) -> None:
    """Replace the path of every body that a contact or a joint holds."""
    for number in range(SAND_GROUP, -1, -1):
        if groups >> number & 1:
            group, with_sand = sim.substep_groups[number], number == SAND_GROUP
            substep = substep_in_sand(sim) if with_sand else sim.smoothed_dt / substeps_at(number)
            if sim.prestressing:
                _prestress(sim, group, substep / SHORTENING)
            elif group.blocks.count == 1:
                group.blocks[0].with_sand = with_sand
                _solve_group(sim, group, substep)
            else:
                _solve_in_singles(sim, in_singles(group), substep)


@inline
def _prestress(sim: Sim, group: SubstepGroup, substep: float) -> None:
    block, sim.tick = group.blocks[0], substep
    allot_rows(sim, group)
    set_timing(sim, block.timing, substep, 1)
    block.turning = True
    _prepare(sim, block)
    while prestress_goes_on(sim, block):
        take_substeps(sim, group)
    _keep_forces(sim, block)
    note_landings(sim, block)


@part_of(CROWDS)
def _solve_in_singles(sim: Sim, group: SubstepGroup, substep: float) -> None:
    _solve_group(sim, group, substep)


@inline
def _solve_group(sim: Sim, group: SubstepGroup, substep: float) -> None:
    first, jointed = group.blocks[0], False
    allot_rows(sim, group)
    multiple = sim.bed.timing.substeps * sim.bed.timing.body_substeps if first.with_sand else 1
    for block in group.with_boundary:
        set_timing(sim, block.timing, substep, multiple)
        block.timing.in_sand, jointed = first.with_sand, jointed or block.jointed
        group.wraps |= block.wraps > 0
    for block in group.blocks:
        block.turning = jointed or block.with_sand
    parallel_for_pairs(sim, _prepare, group.with_boundary)
    if first.linked:
        start_linkages(sim, first.axis_refs, first.timing)
    if first.with_sand:
        prepare_sand(sim, first.timing)
    lap(sim, PREPARE)
    take_substeps(sim, group)
    lap(sim, SOLVE)
    if first.with_sand:
        finish_sand(sim)
    parallel_for(sim, _keep_forces, group.with_boundary)
    if first.linked:
        finish_linkages(sim, first.timing)
    for block in group.with_boundary:
        note_landings(sim, block)
        if block.is_boundary:
            credit_work(sim, block)
    parallel_for(sim, _finish, group.blocks)
    for block in group.with_boundary:
        post(block.ledger, sim.ledger)
        sim.work += block.timing.substeps * count_batches(block)
    lap(sim, PREPARE)


@kernel
def _prepare(sim: Sim, block: Block) -> None:
    if not block.is_boundary:
        start_bodies(sim, block)
        if sim.has_floor:
            start_floor(sim, block)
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


@kernel
def _finish(sim: Sim, block: Block) -> None:
    credit_work(sim, block)
    finish_bodies(sim, block)
    if block.on_floor:
        keep_floor_forces(sim, block)
