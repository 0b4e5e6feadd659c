"""Cut each substep group into blocks of neighbouring bodies, and deal out its constraints."""

from tumble._engine.constraints.coloring import color_graph
from tumble._engine.runtime.parallel_for import parallel_for
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import NONE
from tumble._engine.types.scratch import ONE_POINT, ConstraintRef
from tumble._engine.types.sim import Sim
from tumble._engine.types.singles import FEWEST_BODIES
from tumble._engine.types.solver import (
    BINS,
    DOUBLE_SHIFT,
    IDLE,
    SAND_GROUP,
    SINGLE_SHIFT,
    BatchRef,
    Block,
    SubstepGroup,
)
from tumble._jit.compile import inline, kernel
from tumble._jit.memory import carve, clear
from tumble._jit.parts import part_of
from tumble._jit.rows import View, fits

_ONE_BLOCK = 500  # constraints, at most
_BODIES = 400  # in a block, at most


@part_of(PILES)
def lay_out_blocks(sim: Sim, groups: int) -> bool:
    """Says whether they fit."""
    if not (_count_blocks(sim, groups) and _count_members(sim)):
        return False
    _deal_refs(sim)
    for number in range(SAND_GROUP + 1):
        if groups >> number & 1:
            group = sim.substep_groups[number]
            parallel_for(sim, _color_block, group.blocks)
            if group.blocks.count > 1:
                _color_block(sim, group.with_boundary[group.blocks.count])
    return _batches_fit(sim)


@kernel
def _color_block(_sim: Sim, block: Block) -> None:
    block.axis_batches.count = _color(block, block.axis_refs)
    block.point_batches.count = _color(block, block.point_refs)
    block.batches.count = _color(block, block.contact_refs)


@inline
def _color(block: Block, refs: View[BatchRef]) -> int:
    return color_graph(refs, 0, refs.count, block.body_refs, IDLE, block.bins, block.shift, 0)


@inline
def _is_worth_cutting(sim: Sim, group: SubstepGroup) -> bool:
    return group.refs > _ONE_BLOCK and group.bodies >= FEWEST_BODIES and not group.needs_doubles


@inline
def _count_blocks(sim: Sim, groups: int) -> bool:
    total = 0
    for number in range(SAND_GROUP, -1, -1):
        if groups >> number & 1:
            group = sim.substep_groups[number]
            several = number != SAND_GROUP and _is_worth_cutting(sim, group)
            count = 2 * (1 + group.bodies // (2 * _BODIES)) if several else 1  # even, for two cores
            group.first_block = total
            carve(group.blocks, sim.blocks, total, count)
            carve(group.with_boundary, sim.blocks, total, count + several)
            total += count + several
    if not fits(sim.blocks, total):
        return False
    sim.blocks.count = total
    for index in range(total):
        block = sim.blocks[index]
        clear(block)
        carve(block.bins, sim.bins, BINS * index, BINS)
        block.bins[0] = block.bins[1] = block.bins[2] = 0
        block.shift = DOUBLE_SHIFT
    for number in range(SAND_GROUP):
        if groups >> number & 1 and sim.substep_groups[number].blocks.count > 1:
            group = sim.substep_groups[number]
            group.with_boundary[group.blocks.count].is_boundary = True
            for block in group.with_boundary:
                block.shift = SINGLE_SHIFT
    return True


@inline
def _block_of(sim: Sim, ref: ConstraintRef) -> int:
    one, other = sim.islands[max(ref.slot_a, ref.slot_b)], min(ref.slot_a, ref.slot_b)
    if other == NONE or sim.islands[other].block == one.block:
        return one.block
    group = sim.substep_groups[one.substep_group]
    return group.first_block + group.blocks.count


@inline
def _count_members(sim: Sim) -> bool:
    """The awake bodies lie in the order of the box tree, so a run of them are neighbours."""
    for member in sim.islands:
        if sim.islands[member.parent].refs:
            group = sim.substep_groups[member.substep_group]
            member.block = group.first_block + group.filled * group.blocks.count // group.bodies
            group.filled += 1
            block = sim.blocks[member.block]
            member.solver_body = block.filled = block.filled + 1
    for place in sim.solved:
        ref = sim.refs[place]
        ref.block = _block_of(sim, ref)
        block = sim.blocks[ref.block]
        block.bins[ref.kind >> 1] += 1
        if ref.moving_scenery:
            block.bodies.count += 1

    body_refs = batch_refs = group_start = 0
    for block in sim.blocks:
        if block.is_boundary:
            block.bodies.count = body_refs - group_start
        else:
            block.first_body = body_refs - group_start
            block.bodies.count += 1 + block.filled
            body_refs += block.bodies.count
        carve(block.body_refs, sim.body_refs, group_start + block.first_body, block.bodies.count)
        if block.is_boundary or block.shift == DOUBLE_SHIFT:  # the last of its substep group
            group_start = body_refs
        # Each family's count becomes the place of its next constraint.
        axis_batches, contacts, point_batches = block.bins[0], block.bins[1], block.bins[2]
        block.bins[0], block.bins[1], block.bins[2] = (
            batch_refs,
            batch_refs + axis_batches,
            batch_refs + axis_batches + contacts,
        )
        carve(block.axis_refs, sim.batch_refs, block.bins[0], axis_batches)
        carve(block.contact_refs, sim.batch_refs, block.bins[1], contacts)
        carve(block.point_refs, sim.batch_refs, block.bins[2], point_batches)
        batch_refs += axis_batches + point_batches + contacts
        block.jointed = axis_batches + point_batches > 0
    return fits(sim.solver_bodies, body_refs)


@inline
def _index_in(sim: Sim, block: Block, ref: ConstraintRef, slot: int, body: int) -> int:
    if slot != NONE:
        member = sim.islands[slot]
        return member.solver_body + (
            sim.blocks[member.block].first_body if block.is_boundary else 0
        )
    if not ref.moving_scenery:
        return IDLE
    # A kinematic body is copied for each constraint, so it never ties up a colour.
    block.filled, block.has_moving_scenery = block.filled + 1, True
    block.body_refs[block.filled].body = body
    return block.filled


@inline
def _deal_refs(sim: Sim) -> None:
    for slot in range(sim.islands.count):
        member = sim.islands[slot]
        if member.block != NONE:
            sim.blocks[member.block].body_refs[member.solver_body].body = sim.awake[slot]
    for place in sim.solved:
        ref = sim.refs[place]
        block, kind = sim.blocks[ref.block], ref.kind >> 1
        batch_refs = sim.batch_refs[block.bins[kind]]
        block.bins[kind] += 1
        batch_refs.source, batch_refs.a, batch_refs.b = ref.source, ref.a, ref.b
        batch_refs.variant = bool(ref.kind & 1)
        batch_refs.wraps = ref.wraps & (ref.kind == ONE_POINT)
        if batch_refs.wraps:
            block.wraps += 1
        batch_refs.index_a = _index_in(sim, block, ref, ref.slot_a, ref.a)
        batch_refs.index_b = _index_in(sim, block, ref, ref.slot_b, ref.b)


@inline
def allot_rows(sim: Sim, group: SubstepGroup) -> None:
    """Each group in turn has the tables from their start, in its own precision."""
    axis_batches = point_batches = batches = 0
    for block in group.with_boundary:
        carve(block.bodies, sim.solver_bodies, block.first_body, block.bodies.count)
        carve(block.extras, sim.body_extras, block.first_body, block.bodies.count)
        carve(block.axis_batches, sim.axis_batches, axis_batches, block.axis_batches.count)
        carve(block.point_batches, sim.point_batches, point_batches, block.point_batches.count)
        carve(block.batches, sim.batches, batches, block.batches.count)
        axis_batches, point_batches = (
            axis_batches + block.axis_batches.count,
            point_batches + block.point_batches.count,
        )
        batches += block.batches.count


@inline
def _batches_fit(sim: Sim) -> bool:
    axis_batches = point_batches = batches = 0
    for block in sim.blocks:
        axis_batches, point_batches = (
            axis_batches + block.axis_batches.count,
            point_batches + block.point_batches.count,
        )
        batches += block.batches.count
    joints_fit = fits(sim.axis_batches, axis_batches) & fits(sim.point_batches, point_batches)
    return joints_fit & fits(sim.batches, batches)
