"""Soft substeps, after Erin Catto's soft step in Box2D 3.

A substep is half a kick, a soft pass that also undoes errors, the move, the other half of the
kick, and a rigid pass that takes back the speed which undoing the errors put in. Splitting the
kick makes motion under a steady force exact, and for joints is the RATTLE method, which keeps
energy. The kick includes the impulses found so far, so only the first needs a warm start.
"""

from tumble._engine.runtime.parallel_for import share
from tumble._engine.solver.accounts import open_next_account, write_ledger
from tumble._engine.solver.bodies import (
    first_half_kick,
    move_and_kick,
    prefetch_movers,
    restart_kicks,
)
from tumble._engine.solver.contacts import (
    rigid_contact_pass,
    soft_contact_pass,
    warm_start_contacts,
)
from tumble._engine.solver.joints import aim_joints, joint_pass, warm_start_joints
from tumble._engine.types.solver import Block, Level
from tumble._engine.types.state import State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger


@kernel
def find_kicks(block: Block) -> None:
    """Sum forces and impulses into each mover's kick. A seam adds to those of the blocks."""
    if not block.is_seam:
        restart_kicks(block)
    warm_start_contacts(block)
    if block.jointed:
        warm_start_joints(block)


@inline
def soft_pass(block: Block) -> None:
    if block.jointed:
        joint_pass(block, True, False)
    soft_contact_pass(block)


@inline
def move(block: Block, turning: bool) -> None:
    """With `turning`, it also follows each body's rotation, for joints and grains."""
    if not block.is_seam:
        move_and_kick(block, turning)
    if block.jointed:
        aim_joints(block)
    block.done += 1


@inline
def rigid_pass(block: Block, measure: bool) -> float:
    """With `measure`, returns the largest change of speed that it made, over the push speed."""
    change = joint_pass(block, False, measure) if block.jointed else 0.0
    return larger(change, rigid_contact_pass(block, measure))


@kernel
def _rest_of_substep(state: State, block: Block) -> None:
    prefetch_movers(block)
    soft_pass(block)
    move(block, state.constraints.count > 0)
    rigid_pass(block, False)


@kernel
def take_substeps_together(state: State, level: Level) -> None:
    """Each block takes most of a substep in one go, while it is in the processor's cache."""
    seam = level.with_seam[level.blocks.count]
    find_kicks(seam)
    for done in range(seam.timing.substeps):
        share(state, first_half_kick, level.blocks)
        soft_pass(seam)
        share(state, _rest_of_substep, level.blocks)
        move(seam, False)
        rigid_pass(seam, False)
        if state.jerked and done == 0:
            share(state, write_ledger, level.with_seam)
            for block in level.blocks:
                open_next_account(block)
