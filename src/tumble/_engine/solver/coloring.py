"""Colour the graph of contacts and joints, so that a batch never holds one body twice."""

from typing import Any

from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from tumble._engine.solver.rows import IDLE, Link, Seat
from tumble._engine.state import DYNAMIC, NONE, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import WIDTH
from tumble._jit.rows import Table, clear

COLORS = 31
BLOCK = 2048
BINS = 2 * (COLORS + 1)
"""One- and two-point links of each colour, and of those that found no colour free."""


@inline
def _most_batches(links: int, uncolored: int) -> int:
    return links // WIDTH + min(BINS * (links // BLOCK + 1) + uncolored, links)


@kernel
def has_room_to_solve(state: State) -> bool:
    uncolored, kinematic = 0, 0
    for index in state.awake:
        body = state.bodies[index]
        if body.kind == DYNAMIC:
            uncolored += max(0, max(body.pair_count, body.joint_count) - COLORS // 2)
        else:
            kinematic += body.pair_count + body.joint_count
    state.movers_needed = 1 + state.awake.count + kinematic
    state.batches_needed = _most_batches(state.links.count, uncolored)
    state.pins_needed = _most_batches(state.pin_links.count, uncolored)
    state.lines_needed = _most_batches(state.line_links.count, uncolored)
    state.groups_needed = BINS * (max(state.links.count, state.constraints.count) // BLOCK + 1)
    return (
        state.movers_needed <= state.movers.capacity
        and state.batches_needed <= state.batches.capacity
        and state.pins_needed <= state.pins.capacity
        and state.lines_needed <= state.lines.capacity
        and state.groups_needed <= state.groups.capacity
    )


@inline
def seat(state: State, index: int) -> int:
    """A body's mover. A kinematic body has one for each link, so it never ties up a colour."""
    body = state.bodies[index]
    if not body.awake:
        return IDLE
    if body.mover != IDLE:
        return body.mover
    mover = state.seats.count
    state.seats.count = state.movers.count = state.frames.count = mover + 1
    taken = state.seats[mover]
    taken.body, taken.colors, taken.pushed = index, 0, False
    if body.kind == DYNAMIC:
        body.mover = mover
    else:
        state.has_moving_scenery = True
    return mover


@inline
def place_links(state: State, links: Table[Link], batches: Table[Any], level: int) -> None:
    """Give each link of one level a place in `batches`, and list the groups."""
    batches.count = _color(state, links, level)
    for group in state.groups:  # a lane of zeros does nothing
        for index in range(group.first if group.crowded else group.end - 1, group.end):
            clear(batches[index])


@kernel
def _color(state: State, links: Table[Link], level: int) -> int:
    """A block at a time, so that its bodies stay in the processor's cache through its colours."""
    state.groups.count, batches = 0, 0
    for start in range(0, links.count, BLOCK):
        end = min(start + BLOCK, links.count)
        state.blocks += 1
        batches = _lay_out(state, _color_block(state, links, level, start, end), batches)
        for index in range(start, end):
            link = links[index]
            if link.group != NONE:
                link.place += WIDTH * state.bins[link.group]
    return batches


@inline
def _colors(taken: Seat, block: int) -> int:
    return taken.colors if taken.block == block else 0


@inline
def _color_block(state: State, links: Table[Link], level: int, start: int, end: int) -> int:
    """No two links of a body get the same colour. Returns a bit for each bin in use."""
    bins, seats, block, used = state.bins, state.seats, state.blocks, 0
    for index in range(start, end):
        link = links[index]
        link.group = NONE
        if state.islands[link.island].level != level:
            continue
        link.mover_a, link.mover_b = seat(state, link.a), seat(state, link.b)
        a, b = seats[link.mover_a], seats[link.mover_b]
        seats[IDLE].colors = 0
        free = ~(_colors(a, block) | _colors(b, block)) & ((1 << COLORS) - 1)
        color = COLORS
        if free:
            # The scenery takes its colours from the top, so that it has the last word.
            scenery = link.mover_a == IDLE or link.mover_b == IDLE
            color = 63 - leading_zeros(free) if scenery else trailing_zeros(free)
            a.colors, a.block = _colors(a, block) | 1 << color, block
            b.colors, b.block = _colors(b, block) | 1 << color, block
        link.group = 2 * color + link.two_points
        link.place = bins[link.group] if used >> link.group & 1 else 0
        bins[link.group] = link.place + (1 if free else WIDTH)
        used |= 1 << link.group
    return used


@inline
def _lay_out(state: State, used: int, batches: int) -> int:
    while used:
        index = trailing_zeros(used)
        used &= used - 1
        group = state.groups[state.groups.count]
        state.groups.count += 1
        group.first, group.two_points, group.crowded = batches, index & 1, index >= 2 * COLORS
        group.end = batches = batches + (state.bins[index] + WIDTH - 1) // WIDTH
        state.bins[index] = group.first
    return batches
