"""Take in the bodies that Python added, changed or removed since the last step."""

import math

from tumble._engine.collision.contact_graph import add_contact, remove_contact
from tumble._engine.collision.filters import may_collide, mix_materials
from tumble._engine.collision.proxies import cover_path, seek_pairs
from tumble._engine.collision.tree import drop_leaf
from tumble._engine.dynamics.joints import relink_joints
from tumble._engine.dynamics.sleep import enlist, is_still, spread_waking, wake
from tumble._engine.ledger import book_edits
from tumble._engine.particles.sleep import wake_around
from tumble._engine.types.state import ANCHOR, NONE, Body, State, append, open_state
from tumble._jit.compile import entry, inline, kernel


@kernel
def apply_edits(state: State) -> None:
    book_edits(state)
    if state.joints_changed:
        relink_joints(state)
    removed = False
    for index in state.edited:
        body = state.bodies[index]
        body.edited, body.slack = False, 0.0
        state.has_quadratic_drag |= body.quadratic_drag > 0
        state.jerked |= body.joint_count > 0 and not _is_new_and_still(state, body)
        if not body.awake and index != ANCHOR:
            enlist(state, index)
            spread_waking(state, body.slot)
        if state.grains.count and state.bed.tile:
            wake_around(state, body, True)  # where it was
        if body.refilter:
            _refilter(state, body)
        removed |= not body.alive
    if removed:
        _remove_bodies(state)
    state.edited.count = 0


@inline
def _is_new_and_still(state: State, body: Body) -> bool:
    return (
        body.first_shape != NONE and state.shapes[body.first_shape].leaf == NONE and is_still(body)
    )


@inline
def _refilter(state: State, body: Body) -> None:
    body.refilter, edge = False, body.first_edge
    while edge != NONE:
        index, edge = edge >> 1, state.edges[edge].next
        contact = state.contacts[index]
        a, b = state.shapes[contact.shape_a], state.shapes[contact.shape_b]
        mix_materials(state, contact)
        if not may_collide(state, a, b):
            remove_contact(state, index)
    shape = body.first_shape
    while shape != NONE:
        state.shapes[shape].paired_box *= math.nan
        seek_pairs(state, shape)
        shape = state.shapes[shape].next


@inline
def _remove_bodies(state: State) -> None:
    for index in state.edited:
        body = state.bodies[index]
        if body.alive:
            continue
        while body.first_edge != NONE:
            wake(state, state.edges[body.first_edge].body)
            remove_contact(state, body.first_edge >> 1)
        while body.first_shape != NONE:
            shape = state.shapes[body.first_shape]
            drop_leaf(state, shape)
            shape.alive = shape.moved = False
            append(state.free_shapes, body.first_shape)
            body.first_shape = shape.next
        append(state.free_bodies, index)

    kept = 0
    for index in state.awake:
        body = state.bodies[index]
        if body.alive:
            state.awake[kept], body.slot = index, kept
            kept += 1
    state.awake.count = kept
    kept = 0
    for index in state.moved:
        if state.shapes[index].moved:
            state.moved[kept] = index
            kept += 1
    state.moved.count = kept


@entry
def install_bodies(address: int, contacts: int) -> None:
    """Put the bodies of a new world into the broad phase, asleep, without taking a step.

    The first rows of the empty table of contacts name the shapes of those to make.
    """
    state = open_state(address)
    apply_edits(state)
    for index in state.awake:
        cover_path(state, index, 0.0)
        state.bodies[index].awake = False
    state.awake.count = 0
    for index in range(contacts):
        add_contact(state, state.contacts[index].shape_a, state.contacts[index].shape_b)
