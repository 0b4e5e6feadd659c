"""The substeps of a group that is one block, which can afford to finish each impact."""

from tumble._engine.constraints.softness import (
    CLOSE,
    IMPACT_BEGINS,
    IMPACT_ENDS,
    OPEN,
    SETTLED_SPEED,
)
from tumble._engine.particles.stages import account_for_sand, move_sand, solve_sand
from tumble._engine.solver.accounts import open_next_account, write_ledger
from tumble._engine.solver.bodies import first_half_kick
from tumble._engine.solver.contacts import take_stock_of_contacts
from tumble._engine.solver.joints import take_stock_of_joints
from tumble._engine.solver.substeps import find_kicks, move, relax_pass, solve_pass
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import Block
from tumble._jit.compile import inline, kernel

_SPARE_BATCHES = 4000  # a tick may solve this many again, after an impact
_FEWEST_SPARE_PASSES = 8  # fewer would not finish one
_SMALL = 32  # batches, for which the ledger is written after every substep


@kernel
def take_substeps_alone(sim: Sim, block: Block, with_sand: bool) -> None:
    batches = block.batches.count + block.point_batches.count + block.axis_batches.count
    spare = int(_SPARE_BATCHES * (1 - 0.75 * sim.thrift)) // max(batches, 1)
    spare *= spare >= _FEWEST_SPARE_PASSES and not with_sand
    # The fewer the batches, the closer we can afford to get.
    tolerance = SETTLED_SPEED * batches / 4 * min(batches / 8, 1.0)
    if spare:
        _take_stock(block, OPEN)
    for done in range(1, block.timing.substeps + 1):
        first_half_kick(sim, block)
        solve_pass(block)
        if with_sand:
            solve_sand(sim, block.timing)
        move(block, block.jointed or with_sand)
        if with_sand:
            move_sand(sim, block.timing, done)

        # After an impact one pass leaves bodies closing, to spring apart as if elastic.
        measure, impact = spare > 0, False
        while relax_pass(block, measure) > tolerance and spare:
            if not impact:
                _take_stock(block, IMPACT_BEGINS)
            spare, impact = spare - 1, True
        if with_sand:
            account_for_sand(sim, block.timing)
        if measure:
            _take_stock(block, IMPACT_ENDS if impact else CLOSE)
        if impact:
            find_kicks(block)
        if impact or batches <= _SMALL or (sim.jerked and done == 1):
            write_ledger(sim, block)
            open_next_account(block)


@inline
def _take_stock(block: Block, moment: int) -> None:
    take_stock_of_contacts(block, moment)
    if block.jointed:
        take_stock_of_joints(block, moment)
