"""Take in the bodies that Python added, changed or removed since the last step."""

import math

from tumble._engine.pairs import across, remove_contact
from tumble._engine.sleep import enlist, spread_waking, wake
from tumble._engine.state import NONE, State, append
from tumble._engine.tree import drop_leaf
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import vec


@kernel
def apply_edits(state: State) -> None:
    removed = False
    for index in state.edited:
        body = state.bodies[index]
        body.edited, body.slack = False, 0.0
        body.rotation = vec(math.cos(body.angle), math.sin(body.angle))
        if not body.awake:
            enlist(state, index)
            spread_waking(state, body.slot)
        removed |= not body.alive
    if removed:
        _remove_bodies(state)
    state.edited.count = 0


@inline
def _remove_bodies(state: State) -> None:
    for index in state.edited:
        body = state.bodies[index]
        if body.alive:
            continue
        while body.first_edge != NONE:
            wake(state, across(state, body.first_edge))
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
