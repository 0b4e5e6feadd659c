"""Cut each substep group into blocks of neighbouring bodies, and deal out its constraints."""

from tumble._engine.constraints.coloring import BINS, color_block
from tumble._engine.policy import SAND_GROUP
from tumble._engine.runtime.parallel_for import parallel_for
from tumble._engine.types.scratch import ConstraintRef
from tumble._engine.types.singles import FEWEST_BODIES
from tumble._engine.types.solver import DOUBLE_SHIFT, IDLE, SINGLE_SHIFT, Block, SubstepGroup
from tumble._engine.types.state import NONE, State
from tumble._jit.compile import inline, kernel
from tumble._jit.memory import carve, clear

_ONE_BLOCK, _ONE_IN_A_CROWD = 1800, 500  # constraints, at most
_BODIES = 400  # in a block, at most


@kernel
def lay_out_blocks(state: State, groups: int) -> bool:
    """Says whether they fit."""
    if not (_count_blocks(state, groups) and _count_members(state)):
        return False
    _deal_refs(state)
    for number in range(SAND_GROUP + 1):
        if groups >> number & 1:
            group = state.substep_groups[number]
            parallel_for(state, color_block, group.blocks)
            if group.blocks.count > 1:
                color_block(state, group.with_boundary[group.blocks.count])
    return _batches_fit(state)


@inline
def _is_worth_cutting(state: State, group: SubstepGroup) -> bool:
    most = _ONE_BLOCK + state.thrift * (_ONE_IN_A_CROWD - _ONE_BLOCK)
    return group.refs > most and group.bodies >= FEWEST_BODIES and not group.needs_doubles


@inline
def _count_blocks(state: State, groups: int) -> bool:
    total = 0
    for number in range(SAND_GROUP, -1, -1):
        if groups >> number & 1:
            group = state.substep_groups[number]
            several = number != SAND_GROUP and _is_worth_cutting(state, group)
            count = 2 * (1 + group.bodies // (2 * _BODIES)) if several else 1  # even, for two cores
            group.first_block = total
            carve(group.blocks, state.blocks, total, count)
            carve(group.with_boundary, state.blocks, total, count + several)
            total += count + several
    state.blocks_needed = total
    if total > state.blocks.capacity:
        return False
    state.blocks.count = total
    for index in range(total):
        block = state.blocks[index]
        clear(block)
        carve(block.bins, state.bins, BINS * index, BINS)
        block.bins[0] = block.bins[1] = block.bins[2] = 0
        block.shift = DOUBLE_SHIFT
    for number in range(SAND_GROUP):
        if groups >> number & 1 and state.substep_groups[number].blocks.count > 1:
            group = state.substep_groups[number]
            group.with_boundary[group.blocks.count].is_boundary = True
            for block in group.with_boundary:
                block.shift = SINGLE_SHIFT
    return True


@inline
def _block_of(state: State, ref: ConstraintRef) -> int:
    one, other = state.islands[max(ref.slot_a, ref.slot_b)], min(ref.slot_a, ref.slot_b)
    if other == NONE or state.islands[other].block == one.block:
        return one.block
    group = state.substep_groups[one.substep_group]
    return group.first_block + group.blocks.count


@inline
def _count_members(state: State) -> bool:
    """The awake bodies lie in the order of the box tree, so a run of them are neighbours."""
    for member in state.islands:
        if state.islands[member.parent].refs:
            group = state.substep_groups[member.substep_group]
            member.block = group.first_block + group.filled * group.blocks.count // group.bodies
            group.filled += 1
            block = state.blocks[member.block]
            member.solver_body = block.filled = block.filled + 1
    for place in state.solved:
        ref = state.refs[place]
        ref.block = _block_of(state, ref)
        block = state.blocks[ref.block]
        block.bins[ref.kind >> 1] += 1
        if ref.moving_scenery:
            block.bodies.count += 1

    body_refs = batch_refs = group_start = 0
    for block in state.blocks:
        if block.is_boundary:
            block.bodies.count = body_refs - group_start
        else:
            block.first_body = body_refs - group_start
            block.bodies.count += 1 + block.filled
            body_refs += block.bodies.count
        carve(block.body_refs, state.body_refs, group_start + block.first_body, block.bodies.count)
        if block.is_boundary or block.shift == DOUBLE_SHIFT:  # the last of its substep group
            group_start = body_refs
        # Each family's count becomes the place of its next constraint.
        axis_batches, contacts, point_batches = block.bins[0], block.bins[1], block.bins[2]
        block.bins[0], block.bins[1], block.bins[2] = (
            batch_refs,
            batch_refs + axis_batches,
            batch_refs + axis_batches + contacts,
        )
        carve(block.axis_refs, state.batch_refs, block.bins[0], axis_batches)
        carve(block.contact_refs, state.batch_refs, block.bins[1], contacts)
        carve(block.point_refs, state.batch_refs, block.bins[2], point_batches)
        batch_refs += axis_batches + point_batches + contacts
        block.jointed = axis_batches + point_batches > 0
    state.solver_bodies_needed = body_refs
    return body_refs <= state.solver_bodies.capacity


@inline
def _index_in(state: State, block: Block, ref: ConstraintRef, slot: int, body: int) -> int:
    if slot != NONE:
        member = state.islands[slot]
        return member.solver_body + (
            state.blocks[member.block].first_body if block.is_boundary else 0
        )
    if not ref.moving_scenery:
        return IDLE
    # A kinematic body is copied for each constraint, so it never ties up a colour.
    block.filled, block.has_moving_scenery = block.filled + 1, True
    block.body_refs[block.filled].body = body
    return block.filled


@inline
def _deal_refs(state: State) -> None:
    for slot in range(state.islands.count):
        member = state.islands[slot]
        if member.block != NONE:
            state.blocks[member.block].body_refs[member.solver_body].body = state.awake[slot]
    for place in state.solved:
        ref = state.refs[place]
        block, kind = state.blocks[ref.block], ref.kind >> 1
        batch_refs = state.batch_refs[block.bins[kind]]
        block.bins[kind] += 1
        batch_refs.source, batch_refs.a, batch_refs.b = ref.source, ref.a, ref.b
        batch_refs.variant = bool(ref.kind & 1)
        batch_refs.index_a = _index_in(state, block, ref, ref.slot_a, ref.a)
        batch_refs.index_b = _index_in(state, block, ref, ref.slot_b, ref.b)


@inline
def allot_rows(state: State, group: SubstepGroup) -> None:
    """Each group in turn has the tables from their start, in its own precision."""
    axis_batches = point_batches = batches = 0
    for block in group.with_boundary:
        carve(block.bodies, state.solver_bodies, block.first_body, block.bodies.count)
        carve(block.extras, state.body_extras, block.first_body, block.bodies.count)
        carve(block.axis_batches, state.axis_batches, axis_batches, block.axis_batches.count)
        carve(block.point_batches, state.point_batches, point_batches, block.point_batches.count)
        carve(block.batches, state.batches, batches, block.batches.count)
        axis_batches, point_batches = (
            axis_batches + block.axis_batches.count,
            point_batches + block.point_batches.count,
        )
        batches += block.batches.count


@inline
def _batches_fit(state: State) -> bool:
    axis_batches = point_batches = batches = 0
    for block in state.blocks:
        axis_batches, point_batches = (
            axis_batches + block.axis_batches.count,
            point_batches + block.point_batches.count,
        )
        batches += block.batches.count
    state.axis_batches_needed, state.point_batches_needed, state.batches_needed = (
        axis_batches,
        point_batches,
        batches,
    )
    return (
        axis_batches <= state.axis_batches.capacity
        and point_batches <= state.point_batches.capacity
        and batches <= state.batches.capacity
    )
