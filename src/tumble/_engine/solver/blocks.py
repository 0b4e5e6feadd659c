"""Cut each level into blocks of neighbouring bodies, and deal its links out among them."""

from tumble._engine.constraints.coloring import BINS, color_block
from tumble._engine.policy import SAND_LEVEL
from tumble._engine.runtime.parallel_for import share
from tumble._engine.types.scratch import Link
from tumble._engine.types.singles import FEWEST_BODIES
from tumble._engine.types.solver import DOUBLE_SHIFT, IDLE, SINGLE_SHIFT, Block, Level
from tumble._engine.types.state import NONE, State
from tumble._jit.compile import inline, kernel
from tumble._jit.memory import carve, clear

_ONE_BLOCK, _ONE_IN_A_CROWD = 1800, 500  # links, at most
_BODIES = 400  # in a block, at most


@kernel
def lay_out_blocks(state: State, levels: int) -> bool:
    """Says whether they fit."""
    if not (_count_blocks(state, levels) and _count_members(state)):
        return False
    _deal_links(state)
    for number in range(SAND_LEVEL + 1):
        if levels >> number & 1:
            level = state.levels[number]
            share(state, color_block, level.blocks)
            if level.blocks.count > 1:
                color_block(state, level.with_seam[level.blocks.count])
    return _batches_fit(state)


@inline
def _is_worth_cutting(state: State, level: Level) -> bool:
    most = _ONE_BLOCK + state.thrift * (_ONE_IN_A_CROWD - _ONE_BLOCK)
    return level.links > most and level.bodies >= FEWEST_BODIES and not level.needs_doubles


@inline
def _count_blocks(state: State, levels: int) -> bool:
    total = 0
    for number in range(SAND_LEVEL, -1, -1):
        if levels >> number & 1:
            level = state.levels[number]
            several = number != SAND_LEVEL and _is_worth_cutting(state, level)
            count = 2 * (1 + level.bodies // (2 * _BODIES)) if several else 1  # even, for two cores
            level.first_block = total
            carve(level.blocks, state.blocks, total, count)
            carve(level.with_seam, state.blocks, total, count + several)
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
    for number in range(SAND_LEVEL):
        if levels >> number & 1 and state.levels[number].blocks.count > 1:
            level = state.levels[number]
            level.with_seam[level.blocks.count].is_seam = True
            for block in level.with_seam:
                block.shift = SINGLE_SHIFT
    return True


@inline
def _block_of(state: State, link: Link) -> int:
    one, other = state.islands[max(link.slot_a, link.slot_b)], min(link.slot_a, link.slot_b)
    if other == NONE or state.islands[other].block == one.block:
        return one.block
    level = state.levels[one.level]
    return level.first_block + level.blocks.count


@inline
def _count_members(state: State) -> bool:
    """The awake bodies lie in the order of the box tree, so a run of them are neighbours."""
    for member in state.islands:
        if state.islands[member.parent].links:
            level = state.levels[member.level]
            member.block = level.first_block + level.seated * level.blocks.count // level.bodies
            level.seated += 1
            block = state.blocks[member.block]
            member.mover = block.seated = block.seated + 1
    for place in state.solved:
        link = state.links[place]
        link.block = _block_of(state, link)
        block = state.blocks[link.block]
        block.bins[link.kind >> 1] += 1
        if link.stirs:
            block.movers.count += 1

    seats = placed = level_start = 0
    for block in state.blocks:
        if block.is_seam:
            block.movers.count = seats - level_start
        else:
            block.first_mover = seats - level_start
            block.movers.count += 1 + block.seated
            seats += block.movers.count
        carve(block.seats, state.seats, level_start + block.first_mover, block.movers.count)
        if block.is_seam or block.shift == DOUBLE_SHIFT:  # the last of its level
            level_start = seats
        # Each family's count becomes the place of its next link.
        lines, contacts, pins = block.bins[0], block.bins[1], block.bins[2]
        block.bins[0], block.bins[1], block.bins[2] = (
            placed,
            placed + lines,
            placed + lines + contacts,
        )
        carve(block.line_links, state.placed, block.bins[0], lines)
        carve(block.contact_links, state.placed, block.bins[1], contacts)
        carve(block.pin_links, state.placed, block.bins[2], pins)
        placed += lines + pins + contacts
        block.jointed = lines + pins > 0
    state.movers_needed = seats
    return seats <= state.movers.capacity


@inline
def _seat(state: State, block: Block, link: Link, slot: int, body: int) -> int:
    if slot != NONE:
        member = state.islands[slot]
        return member.mover + (state.blocks[member.block].first_mover if block.is_seam else 0)
    if not link.stirs:
        return IDLE
    # A kinematic body has a mover for each link, so it never ties up a colour.
    block.seated, block.has_moving_scenery = block.seated + 1, True
    block.seats[block.seated].body = body
    return block.seated


@inline
def _deal_links(state: State) -> None:
    for slot in range(state.islands.count):
        member = state.islands[slot]
        if member.block != NONE:
            state.blocks[member.block].seats[member.mover].body = state.awake[slot]
    for place in state.solved:
        link = state.links[place]
        block, kind = state.blocks[link.block], link.kind >> 1
        placed = state.placed[block.bins[kind]]
        block.bins[kind] += 1
        placed.source, placed.a, placed.b = link.source, link.a, link.b
        placed.variant = bool(link.kind & 1)
        placed.mover_a = _seat(state, block, link, link.slot_a, link.a)
        placed.mover_b = _seat(state, block, link, link.slot_b, link.b)


@inline
def allot_rows(state: State, level: Level) -> None:
    """Each level in turn has the tables from their start, in its own precision."""
    lines = pins = batches = 0
    for block in level.with_seam:
        carve(block.movers, state.movers, block.first_mover, block.movers.count)
        carve(block.frames, state.frames, block.first_mover, block.movers.count)
        carve(block.lines, state.lines, lines, block.lines.count)
        carve(block.pins, state.pins, pins, block.pins.count)
        carve(block.batches, state.batches, batches, block.batches.count)
        lines, pins = lines + block.lines.count, pins + block.pins.count
        batches += block.batches.count


@inline
def _batches_fit(state: State) -> bool:
    lines = pins = batches = 0
    for block in state.blocks:
        lines, pins = lines + block.lines.count, pins + block.pins.count
        batches += block.batches.count
    state.lines_needed, state.pins_needed, state.batches_needed = lines, pins, batches
    return (
        lines <= state.lines.capacity
        and pins <= state.pins.capacity
        and batches <= state.batches.capacity
    )
