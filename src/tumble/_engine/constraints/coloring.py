"""Colour a block's graph of contacts and joints, so that a batch never holds one body twice."""

from typing import Any

from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from tumble._engine.types.solver import IDLE, Block, Placed
from tumble._engine.types.state import State
from tumble._jit.compile import inline, kernel
from tumble._jit.memory import clear
from tumble._jit.rows import View, lane

_COLORS = 31
_KINDS = 2 * (_COLORS + 1)  # both variants of each colour, and with no colour
BINS = 2 * _KINDS
"""A count of each kind, and then where each starts."""


@kernel
def color_block(_state: State, block: Block) -> None:
    block.lines.count = _place(block, block.line_links)
    block.pins.count = _place(block, block.pin_links)
    block.batches.count = _place(block, block.contact_links)


@kernel
def _place(block: Block, links: View[Placed]) -> int:
    """Give each link its lane. Returns how many batches they take."""
    bins, used, shift, batches = block.bins, _color(block, links), block.shift, 0
    while used:
        index = trailing_zeros(used)
        used &= used - 1
        bins[_KINDS + index] = batches
        batches += (bins[index] + (1 << shift) - 1) >> shift
    for link in links:
        unfilled = (link.lane + (1 << shift) > bins[link.bin]) | (link.bin >= 2 * _COLORS)
        link.batch = bins[_KINDS + link.bin] + (link.lane >> shift)
        link.lane &= (1 << shift) - 1
        link.opens_gap = unfilled & (link.lane == 0)
    return batches


@inline
def _color(block: Block, links: View[Placed]) -> int:
    """No two links of a body get the same colour. Returns a bit for each bin in use."""
    bins, seats, used = block.bins, block.seats, 0
    for link in links:
        seats[link.mover_a].colors = seats[link.mover_b].colors = 0
    for link in links:
        a, b = seats[link.mover_a], seats[link.mover_b]
        free, color = ~(a.colors | b.colors) & ((1 << _COLORS) - 1), _COLORS
        if free:
            # The scenery takes its colours from the top, so that it has the last word.
            scenery = link.mover_a == IDLE or link.mover_b == IDLE
            color = 63 - leading_zeros(free) if scenery else trailing_zeros(free)
            a.colors |= (link.mover_a != IDLE) << color
            b.colors |= (link.mover_b != IDLE) << color
        link.bin = 2 * color + link.variant
        link.lane = bins[link.bin] if used >> link.bin & 1 else 0
        bins[link.bin] = link.lane + (1 if free else 1 << block.shift)
        used |= 1 << link.bin
    return used


@inline
def lane_of(batches: View[Any], link: Placed) -> Any:
    return lane(batches[link.batch], link.lane)


@inline
def open_lane(batches: View[Any], link: Placed) -> Any:
    """The link's lane, to be filled. Lanes that no link takes are zeros, which do nothing."""
    if link.opens_gap:
        clear(batches[link.batch])
    row = lane_of(batches, link)
    row.a, row.b = link.mover_a, link.mover_b
    return row
