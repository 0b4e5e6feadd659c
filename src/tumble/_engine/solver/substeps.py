"""Soft substeps, after Erin Catto's soft step in Box2D 3.

A substep is half a kick, a solve pass that also undoes errors, the move, the other half of the
kick, and a relax pass that takes back the speed which undoing the errors put in. Splitting the
kick makes motion under a steady force exact, and for joints is the RATTLE method, which keeps
energy. The kick includes the impulses found so far, so only the first needs a warm start.
"""

from tumble._engine.particles.stages import account_for_sand, step_sand
from tumble._engine.runtime.parallel_for import parallel_for
from tumble._engine.solver.accounts import open_next_account, write_ledger
from tumble._engine.solver.bodies import (
    first_half_kick,
    move_and_kick,
    prefetch_bodies,
    restart_kicks,
)
from tumble._engine.solver.contacts import relax_contacts, solve_contacts, warm_start_contacts
from tumble._engine.solver.floor import solve_floor
from tumble._engine.solver.joints import aim_joints, joint_pass, warm_start_joints
from tumble._engine.solver.linkages import relax_linkages, solve_linkages
from tumble._engine.solver.wraps import aim_wraps
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import DOUBLE_SHIFT, SINGLE_SHIFT, Block, SubstepGroup
from tumble._jit.compile import inline, kernel

_SMALL = 32  # batches, for which the ledger is written after every substep


@kernel
def find_kicks(block: Block) -> None:
    """Sum forces and impulses into each body's kick. A boundary adds to those of the blocks."""
    if not block.is_boundary:
        restart_kicks(block)
    warm_start_contacts(block)
    if block.jointed:
        warm_start_joints(block)


@inline
def solve_pass(block: Block) -> None:
    if block.jointed:
        joint_pass(block, True)
    solve_contacts(block)


@inline
def move(sim: Sim, block: Block) -> None:
    if not block.is_boundary:
        move_and_kick(block, block.turning)
    if block.jointed:
        aim_joints(block)
    if block.wraps:
        aim_wraps(sim, block)
    block.done += 1


@inline
def relax_pass(block: Block) -> None:
    if block.jointed:
        joint_pass(block, False)
    relax_contacts(block)


@kernel
def take_substeps(sim: Sim, group: SubstepGroup) -> None:
    """Each block takes most of a substep in one go, while it is in the processor's cache."""
    several, boundary = group.blocks.count > 1, group.with_boundary[group.with_boundary.count - 1]
    if several:
        find_kicks(boundary)
    for done in range(boundary.timing.substeps):
        parallel_for(sim, first_half_kick, group.blocks)
        if several:
            solve_pass(boundary)
        parallel_for(sim, _rest_of_substep, group.blocks)
        if several:
            move(sim, boundary)
            relax_pass(boundary)
        if group.wraps or (sim.jerked and done == 0):  # the ledger takes levers as fixed
            parallel_for(sim, write_ledger, group.with_boundary)
            for block in group.blocks:
                open_next_account(block)


@kernel
def _rest_of_substep(sim: Sim, block: Block) -> None:
    if block.shift == SINGLE_SHIFT:
        prefetch_bodies(block)
    if block.linked:
        solve_linkages(sim, block.timing, block.done)
    solve_pass(block)
    if block.on_floor:
        solve_floor(block, False)
    move(sim, block)
    if block.with_sand:
        step_sand(sim, block.done)
    if block.linked:
        relax_linkages(sim, block.timing, block.done)
    relax_pass(block)
    if block.on_floor:
        solve_floor(block, True)
    if block.with_sand:
        account_for_sand(sim)
    if block.shift == DOUBLE_SHIFT and count_batches(block) <= _SMALL:
        write_ledger(sim, block)
        open_next_account(block)


@inline
def count_batches(block: Block) -> int:
    return block.batches.count + block.point_batches.count + block.axis_batches.count
