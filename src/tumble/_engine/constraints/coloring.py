"""Colour a graph of constraints, so that a batch never holds one body or grain twice."""

from typing import Any

from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from tumble._engine.types.solver import COLORS, KINDS
from tumble._jit.compile import inline, kernel
from tumble._jit.memory import clear
from tumble._jit.rows import Table, View, lane


@kernel
def color_graph(
    refs: View[Any],
    first: int,
    end: int,
    nodes: Table[Any],
    idle: int,
    bins: View[int],
    shift: int,
    batches: int,
    spacing: int = 0,
) -> int:
    """Give a run of refs their `batch` and `lane`, after those of `batches`. Returns the new count.

    Each ref joins the `nodes` at `index_a` and `index_b`. The `idle` one may be in any lane.
    After each colour, `spacing` batches are left empty.
    """
    used, width = _color(refs, first, end, nodes, idle, bins, (1 + spacing) << shift), 1 << shift
    while used:
        index = trailing_zeros(used)
        used &= used - 1
        bins[KINDS + index] = batches
        batches += ((bins[index] + width - 1) >> shift) + spacing * (index < 2 * COLORS)
    for index in range(first, end):
        ref = refs[index]
        place, unfilled = ref.batch, (ref.batch + width >= bins[ref.bin]) | (ref.bin >= 2 * COLORS)
        ref.batch, ref.lane = bins[KINDS + ref.bin] + (place >> shift), place & (width - 1)
        ref.opens_gap = unfilled & (ref.lane == 0)
    return batches


@inline
def _color(
    refs: View[Any], first: int, end: int, nodes: Table[Any], idle: int, bins: View[int], apart: int
) -> int:
    """Leaves each one's place within its bin in `batch`. Returns a bit for each bin in use."""
    used = 0
    for index in range(first, end):
        nodes[refs[index].index_a].colors = nodes[refs[index].index_b].colors = 0
    for index in range(first, end):
        ref = refs[index]
        a, b = nodes[ref.index_a], nodes[ref.index_b]
        free, color = ~(a.colors | b.colors) & ((1 << COLORS) - 1), COLORS
        if free:
            # The scenery takes its colours from the top, so that it has the last word.
            scenery = ref.index_a == idle or ref.index_b == idle
            color = 63 - leading_zeros(free) if scenery else trailing_zeros(free)
            a.colors |= (ref.index_a != idle) << color
            b.colors |= (ref.index_b != idle) << color
        ref.bin = 2 * color + ref.variant
        ref.batch = bins[ref.bin] if used >> ref.bin & 1 else 0
        bins[ref.bin] = ref.batch + (1 if free else apart)
        used |= 1 << ref.bin
    return used


@inline
def lane_of(batches: View[Any], ref: Any) -> Any:
    return lane(batches[ref.batch], ref.lane)


@inline
def open_lane(batches: View[Any], ref: Any) -> Any:
    """The constraint's lane, to be filled. Lanes that none takes are zeros, which do nothing."""
    if ref.opens_gap:
        clear(batches[ref.batch])
    row = lane_of(batches, ref)
    row.a, row.b = ref.index_a, ref.index_b
    return row
