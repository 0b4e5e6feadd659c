"""The joints' share of each stage of a solve. Only worlds with joints compile it."""

from tumble._engine.parts import CROWDED_JOINTS, JOINTS
from tumble._engine.solver import lines, pins
from tumble._engine.solver.rows import Block
from tumble._engine.state import State
from tumble._jit.lanes import larger
from tumble._jit.parts import part_of


@part_of(JOINTS, CROWDED_JOINTS)
def fill_joints(state: State, block: Block) -> None:
    pins.fill(state, block)
    lines.fill(state, block)


@part_of(JOINTS, CROWDED_JOINTS)
def warm_start_joints(block: Block) -> None:
    pins.warm_start(block)
    lines.warm_start(block)


@part_of(JOINTS, CROWDED_JOINTS)
def joint_pass(block: Block, soft: bool, measure: bool) -> float:
    return larger(lines.solve(block, soft, measure), pins.solve(block, soft, measure))


@part_of(JOINTS, CROWDED_JOINTS)
def aim_joints(block: Block) -> None:
    """Follow the bodies to where they are now, and turn the joints' share of the kick with them."""
    pins.aim(block)
    lines.aim(block)


@part_of(JOINTS)
def take_stock_of_joints(block: Block, moment: int) -> None:
    pins.take_stock(block, moment)
    lines.take_stock(block, moment)


@part_of(JOINTS, CROWDED_JOINTS)
def account_for_joints(block: Block, jerked: bool) -> None:
    pins.account(block, jerked)
    lines.account(block, jerked)


@part_of(JOINTS, CROWDED_JOINTS)
def keep_joint_forces(state: State, block: Block) -> None:
    pins.keep_forces(state, block)
    lines.keep_forces(state, block)
