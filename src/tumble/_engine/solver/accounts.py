"""Write the solver's work into the ledger: each impulse times the mean speed along it.

A rigid joint does no work, except to stop a jerk that the user gave. What else it takes or gives
is not written anywhere, and so shows as numerical error.
"""

from typing import Any

from tumble._engine.constraints.coloring import lane_of
from tumble._engine.constraints.contact import Motion, normal_work, scenery_only, sliding
from tumble._engine.constraints.gather import mean_velocities
from tumble._engine.solver.joints import account_for_joints
from tumble._engine.types.scratch import Island
from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import BatchRef, Block, ContactBatch
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, lane_sum
from tumble._jit.rows import View, lane


@kernel
def write_ledger(sim: Sim, block: Block) -> None:
    """Account for the substeps since `open_next_account`, or since the start of the tick."""
    if block.written < block.done:
        _account_for_contacts(block)
        if block.jointed:
            account_for_joints(block, sim.jerked and block.written == 0)
        block.written = block.done


@kernel
def credit_work(sim: Sim, block: Block) -> None:
    """Give each body the work that was done on it from outside its island."""
    if block.rolls_or_conveys or block.has_moving_scenery:
        _credit(sim, block.batches, block.contact_refs)
    if block.has_moving_scenery:
        _credit(sim, block.point_batches, block.point_refs)
    for ref in block.axis_refs:
        row = lane_of(block.axis_batches, ref)
        if row.work or row.drive_work:
            island = _member_of(sim, ref, row.inverse_mass_b)
            island.scenery_work += row.work
            island.drive_work += row.drive_work


@inline
def _credit(sim: Sim, batches: View[Any], refs: View[BatchRef]) -> None:
    for ref in refs:
        row = lane_of(batches, ref)
        if row.work:
            _member_of(sim, ref, row.inverse_mass_b).scenery_work += row.work


@inline
def _member_of(sim: Sim, ref: BatchRef, inverse_mass_b: float) -> Island:
    return sim.islands[sim.bodies[ref.b if inverse_mass_b else ref.a].slot]


@inline
def open_next_account(block: Block) -> None:
    for index in range(block.extras.count):
        block.extras[index].since = block.bodies[index].velocity


@inline
def _account_for_contacts(block: Block) -> None:
    work = friction = impacts = 0.0
    for batch in block.batches:
        (a, b), two_points = mean_velocities(block, batch), lane(batch, 0).points == 2
        impacts -= lane_sum(normal_work(batch, two_points, a, b))
        friction -= lane_sum(_surface_work(block, batch, a, b))
        if block.rolls_or_conveys:
            belt = -batch.friction_sum * batch.belt_speed
            friction, work = friction + lane_sum(belt), work + lane_sum(belt)
            batch.work += belt
        if block.has_moving_scenery:
            a, b = scenery_only(batch, a, b)
            taken = normal_work(batch, two_points, a, b) + _surface_work(block, batch, a, b)
            work, batch.work = work - lane_sum(taken), batch.work - taken
        total = batch.sum1 + batch.sum2 if two_points else batch.sum1
        batch.total_impulse = batch.total_impulse + total if block.written else total
        batch.sum1 = batch.friction_sum = 0.0
        if two_points:
            batch.sum2 = 0.0
        if block.rolls_or_conveys:
            batch.rolling_sum = 0.0
    block.ledger.work += work
    block.ledger.friction += friction
    block.ledger.impacts += impacts


@inline
def _surface_work(block: Block, batch: ContactBatch, a: Motion, b: Motion) -> Lanes:
    work = batch.friction_sum * sliding(batch, a, b)
    return work + batch.rolling_sum * (b.turn - a.turn) if block.rolls_or_conveys else work
