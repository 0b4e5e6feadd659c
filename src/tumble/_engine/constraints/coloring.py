"""Colour a block's graph of contacts and joints, so that a batch never holds one body twice."""

from typing import Any

from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from tumble._engine.types.sim import Sim
from tumble._engine.types.solver import COLORS, IDLE, KINDS, BatchRef, Block
from tumble._jit.compile import inline, kernel
from tumble._jit.memory import clear
from tumble._jit.rows import View, lane


@kernel
def color_block(_sim: Sim, block: Block) -> None:
    block.axis_batches.count = _place(block, block.axis_refs)
    block.point_batches.count = _place(block, block.point_refs)
    block.batches.count = _place(block, block.contact_refs)


@kernel
def _place(block: Block, refs: View[BatchRef]) -> int:
    """Give each link its lane. Returns how many batches they take."""
    bins, used, shift, batches = block.bins, _color(block, refs), block.shift, 0
    while used:
        index = trailing_zeros(used)
        used &= used - 1
        bins[KINDS + index] = batches
        batches += (bins[index] + (1 << shift) - 1) >> shift
    for ref in refs:
        unfilled = (ref.lane + (1 << shift) > bins[ref.bin]) | (ref.bin >= 2 * COLORS)
        ref.batch = bins[KINDS + ref.bin] + (ref.lane >> shift)
        ref.lane &= (1 << shift) - 1
        ref.opens_gap = unfilled & (ref.lane == 0)
    return batches


@inline
def _color(block: Block, refs: View[BatchRef]) -> int:
    """No two constraints of a body get the same colour. Returns a bit for each bin in use."""
    bins, body_refs, used = block.bins, block.body_refs, 0
    for ref in refs:
        body_refs[ref.index_a].colors = body_refs[ref.index_b].colors = 0
    for ref in refs:
        a, b = body_refs[ref.index_a], body_refs[ref.index_b]
        free, color = ~(a.colors | b.colors) & ((1 << COLORS) - 1), COLORS
        if free:
            # The scenery takes its colours from the top, so that it has the last word.
            scenery = ref.index_a == IDLE or ref.index_b == IDLE
            color = 63 - leading_zeros(free) if scenery else trailing_zeros(free)
            a.colors |= (ref.index_a != IDLE) << color
            b.colors |= (ref.index_b != IDLE) << color
        ref.bin = 2 * color + ref.variant
        ref.lane = bins[ref.bin] if used >> ref.bin & 1 else 0
        bins[ref.bin] = ref.lane + (1 if free else 1 << block.shift)
        used |= 1 << ref.bin
    return used


@inline
def lane_of(batches: View[Any], ref: BatchRef) -> Any:
    return lane(batches[ref.batch], ref.lane)


@inline
def open_lane(batches: View[Any], ref: BatchRef) -> Any:
    """The constraint's lane, to be filled. Lanes that none takes are zeros, which do nothing."""
    if ref.opens_gap:
        clear(batches[ref.batch])
    row = lane_of(batches, ref)
    row.a, row.b = ref.index_a, ref.index_b
    return row
