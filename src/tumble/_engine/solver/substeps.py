"""Soft substeps, after Erin Catto's soft step in Box2D 3.

A substep is half a kick, a solve pass that also undoes errors, the move, the other half of the
kick, and a relax pass that takes back the speed which undoing the errors put in. Splitting the
kick makes motion under a steady force exact, and for joints is the RATTLE method, which keeps
energy. The kick includes the impulses found so far, so only the first needs a warm start.
"""

from tumble._engine.runtime.parallel_for import parallel_for
from tumble._engine.solver.accounts import open_next_account, write_ledger
from tumble._engine.solver.bodies import (
    first_half_kick,
    move_and_kick,
    prefetch_bodies,
    restart_kicks,
)
from tumble._engine.solver.contacts import relax_contacts, solve_contacts, warm_start_contacts
from tumble._engine.solver.joints import aim_joints, joint_pass, warm_start_joints
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import Block, SubstepGroup
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger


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
        joint_pass(block, True, False)
    solve_contacts(block)


@inline
def move(block: Block, turning: bool) -> None:
    """With `turning`, it also follows each body's rotation, for joints and grains."""
    if not block.is_boundary:
        move_and_kick(block, turning)
    if block.jointed:
        aim_joints(block)
    block.done += 1


@inline
def relax_pass(block: Block, measure: bool) -> float:
    """With `measure`, returns the largest change of speed that it made, over the push speed."""
    change = joint_pass(block, False, measure) if block.jointed else 0.0
    return larger(change, relax_contacts(block, measure))


@kernel
def _rest_of_substep(sim: Sim, block: Block) -> None:
    prefetch_bodies(block)
    solve_pass(block)
    move(block, sim.constraints.count > 0)
    relax_pass(block, False)


@kernel
def take_substeps_together(sim: Sim, group: SubstepGroup) -> None:
    """Each block takes most of a substep in one go, while it is in the processor's cache."""
    boundary = group.with_boundary[group.blocks.count]
    find_kicks(boundary)
    for done in range(boundary.timing.substeps):
        parallel_for(sim, first_half_kick, group.blocks)
        solve_pass(boundary)
        parallel_for(sim, _rest_of_substep, group.blocks)
        move(boundary, False)
        relax_pass(boundary, False)
        if sim.jerked and done == 0:
            parallel_for(sim, write_ledger, group.with_boundary)
            for block in group.blocks:
                open_next_account(block)
