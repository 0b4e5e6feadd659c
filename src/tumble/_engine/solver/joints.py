"""The joints' share of each stage of a solve. Only worlds with joints compile it."""

from tumble._engine.runtime.parts import CROWDED_JOINTS, JOINTS
from tumble._engine.solver import axis_constraints, point_constraints
from tumble._engine.solver.structures import bear_loads
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import Block
from tumble._jit.parts import part_of


@part_of(JOINTS, CROWDED_JOINTS)
def fill_joints(sim: Sim, block: Block) -> None:
    block.has_junctions = sim.has_junctions
    point_constraints.fill(sim, block)
    axis_constraints.fill(sim, block)
    if sim.any_laden:
        bear_loads(sim, block)


@part_of(JOINTS, CROWDED_JOINTS)
def warm_start_joints(block: Block) -> None:
    point_constraints.warm_start(block)
    axis_constraints.warm_start(block)


@part_of(JOINTS, CROWDED_JOINTS)
def joint_pass(block: Block, biased: bool) -> None:
    axis_constraints.solve(block, biased)
    point_constraints.solve(block, biased)


@part_of(JOINTS, CROWDED_JOINTS)
def aim_joints(block: Block) -> None:
    """Follow the bodies to where they are now, and turn the joints' share of the kick with them."""
    point_constraints.aim(block)
    axis_constraints.aim(block)


@part_of(JOINTS, CROWDED_JOINTS)
def account_for_joints(block: Block, jerked: bool) -> None:
    point_constraints.account(block, jerked)
    axis_constraints.account(block, jerked)


@part_of(JOINTS, CROWDED_JOINTS)
def keep_joint_forces(sim: Sim, block: Block) -> None:
    point_constraints.keep_forces(sim, block)
    axis_constraints.keep_forces(sim, block)
