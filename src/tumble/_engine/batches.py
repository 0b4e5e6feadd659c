"""Colour the contact graph, and pack each colour into batches for the SIMD lanes."""

import math

from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from tumble._engine.constraint import prepare
from tumble._engine.plane import length
from tumble._engine.state import DYNAMIC, NONE, Batch, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import WIDTH, larger, pack
from tumble._jit.rows import lane

COLORS = 31
GROUPS = 2 * (COLORS + 1)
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
    state.batches_needed = links // WIDTH + GROUPS + min(uncolored, links)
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
    """Give each contact of one level a colour that no other contact of its bodies has."""
    groups, seats, used = state.groups, state.seats, 0
    seats.count = 1
    for link in state.links:
        link.group = NONE
        if state.islands[state.islands[link.island].parent].level != level:
            continue
        link.a, link.b = _seat(state, link.a), _seat(state, link.b)
        a, b = seats[link.a], seats[link.b]
        free = ~(a.colors | b.colors) & ((1 << COLORS) - 1)
        color = COLORS
        if free:
            # The scenery takes its colours from the top, so that it has the last word.
            scenery = link.a == IDLE or link.b == IDLE
            color = 63 - leading_zeros(free) if scenery else trailing_zeros(free)
            a.colors |= 1 << color
            b.colors |= 1 << color
            seats[IDLE].colors = 0
        link.group = 2 * color + link.two_points
        if not used >> link.group & 1:
            used |= 1 << link.group
            groups[link.group].size = 0
        link.place = groups[link.group].size
        groups[link.group].size += 1 if free else WIDTH

    # The groups in use are listed in order, in the second half of the table.
    state.batches.count, groups.count = 0, GROUPS
    while used:
        index = trailing_zeros(used)
        used &= used - 1
        group, listed = groups[index], groups[groups.count]
        groups.count += 1
        group.first = listed.first = state.batches.count
        state.batches.count += (group.size + WIDTH - 1) // WIDTH
        listed.end, listed.two_points = state.batches.count, index & 1
        for batch in range(listed.first if index >= 2 * COLORS else listed.end - 1, listed.end):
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
    for link in state.links:
        if link.group == NONE:
            continue
        link.place += WIDTH * state.groups[link.group].first
        row = lane(state.batches[link.place // WIDTH], link.place % WIDTH)
        contact = state.contacts[link.contact]
        a, b = state.bodies[contact.a], state.bodies[contact.b]
        prepare(row, a, b, contact.manifold, contact.friction)
        row.a, row.b, row.total_impulse = link.a, link.b, 0.0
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
            state.seats[link.a].pushed = state.seats[link.b].pushed = True
