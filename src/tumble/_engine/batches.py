"""Colour the contact graph, and pack each colour into batches for the SIMD lanes."""

import math

from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from tumble._engine.constraint import prepare
from tumble._engine.plane import length
from tumble._engine.state import DYNAMIC, NONE, Batch, Seat, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import WIDTH, larger, pack
from tumble._jit.rows import lane, prefetch

COLORS = 31
BLOCK = 2048
BINS = 2 * (COLORS + 1)
"""One- and two-point contacts of each colour, and of those that found no colour free."""
IDLE = 0
"""The mover of every body at rest, and of the lanes that hold no contact."""

_WEIGHTLESS_PUSH = 0.025  # sizes a tick


@kernel
def has_room_to_solve(state: State) -> bool:
    uncolored, kinematic = 0, 0
    for index in state.awake:
        body = state.bodies[index]
        if body.kind == DYNAMIC:
            uncolored += max(0, body.pair_count - COLORS // 2)
        else:
            kinematic += body.pair_count
    links = state.links.count
    state.movers_needed = 1 + state.awake.count + min(kinematic, links)
    state.batches_needed = links // WIDTH + BINS * (links // BLOCK + 1) + min(uncolored, links)
    return (
        state.movers_needed <= state.movers.capacity
        and state.batches_needed <= state.batches.capacity
    )


@inline
def _seat(state: State, index: int) -> int:
    """A body's mover. A kinematic body has one for each contact, so it never ties up a colour."""
    body = state.bodies[index]
    if not body.awake:
        return IDLE
    if body.mover != IDLE:
        return body.mover
    mover = state.seats.count
    state.seats.count = state.movers.count = mover + 1
    seat = state.seats[mover]
    seat.body, seat.colors, seat.pushed = index, 0, False
    if body.kind == DYNAMIC:
        body.mover = mover
    return mover


@kernel
def color_contacts(state: State, level: int) -> None:
    """Give each contact of one level a place in a batch.

    Contacts are coloured a block at a time, so that a block's bodies stay in the processor's cache
    while the solver goes through its colours.
    """
    state.seats.count = state.movers.count = 1
    state.batches.count = state.groups.count = 0
    for start in range(0, state.links.count, BLOCK):
        end = min(start + BLOCK, state.links.count)
        _lay_out_batches(state, _color_block(state, level, start, end))
        for index in range(start, end):
            link = state.links[index]
            if link.group != NONE:
                link.place += WIDTH * state.bins[link.group]


@inline
def _colors(seat: Seat, block: int) -> int:
    return seat.colors if seat.block == block else 0


@inline
def _color_block(state: State, level: int, start: int, end: int) -> int:
    """No two contacts of a body get the same colour. Returns a bit for each bin in use."""
    bins, seats, used = state.bins, state.seats, 0
    for index in range(start, end):
        link = state.links[index]
        link.group = NONE
        if state.islands[link.island].level != level:
            continue
        link.mover_a, link.mover_b = _seat(state, link.a), _seat(state, link.b)
        a, b = seats[link.mover_a], seats[link.mover_b]
        seats[IDLE].colors = 0
        free = ~(_colors(a, start) | _colors(b, start)) & ((1 << COLORS) - 1)
        color = COLORS
        if free:
            # The scenery takes its colours from the top, so that it has the last word.
            scenery = link.mover_a == IDLE or link.mover_b == IDLE
            color = 63 - leading_zeros(free) if scenery else trailing_zeros(free)
            a.colors, a.block = _colors(a, start) | 1 << color, start
            b.colors, b.block = _colors(b, start) | 1 << color, start
        link.group = 2 * color + link.two_points
        link.place = bins[link.group] if used >> link.group & 1 else 0
        bins[link.group] = link.place + (1 if free else WIDTH)
        used |= 1 << link.group
    return used


@inline
def _lay_out_batches(state: State, used: int) -> None:
    while used:
        index = trailing_zeros(used)
        used &= used - 1
        group = state.groups[state.groups.count]
        state.groups.count += 1
        group.first, group.two_points = state.batches.count, index & 1
        group.end = state.batches.count = group.first + (state.bins[index] + WIDTH - 1) // WIDTH
        state.bins[index] = group.first
        for batch in range(group.first if index >= 2 * COLORS else group.end - 1, group.end):
            _clear(state.batches[batch])


@kernel
def _clear(batch: Batch) -> None:
    """Make every lane a contact that does nothing."""
    for i in range(WIDTH):
        lane(batch, i).a = lane(batch, i).b = IDLE
    zero = pack(0.0, 0.0, 0.0, 0.0)
    batch.mass1 = batch.mass2 = batch.friction_mass = batch.inverse_determinant = zero
    batch.impulse1 = batch.impulse2 = batch.friction_impulse = batch.total_impulse = zero
    batch.inverse_mass_a = batch.inverse_mass_b = zero
    batch.inverse_inertia_a = batch.inverse_inertia_b = zero
    batch.normal_x = batch.normal_y = batch.friction = batch.push_speed = zero
    batch.arm1_a = batch.arm1_b = batch.arm2_a = batch.arm2_b = zero
    batch.friction_arm_a = batch.friction_arm_b = zero
    batch.start_gap1 = batch.start_gap2 = batch.gap1 = batch.gap2 = zero
    batch.response11 = batch.response12 = batch.response22 = zero


@kernel
def fill_batches(state: State, substep: float) -> None:
    gravity, least_push = length(state.gravity), _WEIGHTLESS_PUSH / state.pace
    for index in range(state.links.count):
        link, soon = state.links[index], state.links[min(index + 8, state.links.count - 1)]
        if link.group == NONE:
            continue
        prefetch(state.bodies[soon.a], 2)
        prefetch(state.bodies[soon.b], 2)
        row = lane(state.batches[link.place // WIDTH], link.place % WIDTH)
        contact = state.contacts[link.contact]
        a, b = state.bodies[contact.a], state.bodies[contact.b]
        prepare(row, a, b, contact.manifold, contact.friction, contact.ahead)
        row.a, row.b, row.total_impulse = link.mover_a, link.mover_b, 0.0
        # Overlap is undone no faster than a body falls its own size.
        row.push_speed = larger(math.sqrt(gravity * contact.size), least_push * contact.size)
        row.impulse1 = substep * contact.force1
        row.friction_impulse = substep * contact.friction_force
        row.impulse2 = substep * contact.force2


@kernel
def keep_forces(state: State, substep: float, full_substep: float) -> None:
    """Save each contact's force to start the next solve from, and mark the bodies it held."""
    # A short substep says little about the lasting force, and dividing by it would amplify noise.
    kept, per_second = 1 - substep / full_substep, 1 / full_substep
    for link in state.links:
        if link.group == NONE:
            continue
        row = lane(state.batches[link.place // WIDTH], link.place % WIDTH)
        contact = state.contacts[link.contact]
        contact.force1 = kept * contact.force1 + per_second * row.impulse1
        contact.friction_force = kept * contact.friction_force + per_second * row.friction_impulse
        if link.two_points:
            contact.force2 = kept * contact.force2 + per_second * row.impulse2
        contact.loaded = row.total_impulse > 0
        if contact.loaded:
            state.seats[link.mover_a].pushed = state.seats[link.mover_b].pushed = True
