"""The broad phase: padded boxes around the shapes, and a contact for each pair that overlaps."""

import math

from tumble._engine.events import note_touching
from tumble._engine.filters import may_collide, mix_materials
from tumble._engine.plane import rotate
from tumble._engine.state import DYNAMIC, NONE, Body, Shape, State, append
from tumble._engine.tolerances import MARGIN, PADDING
from tumble._engine.tree import box_between, first_overlap, meets, next_overlap, place_leaf
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, Vec, larger, smaller, vec
from tumble._jit.rows import clear


@inline
def _sweep(box: Lanes, travel: Vec) -> Lanes:
    return box + smaller(box_between(travel, travel), 0.0)


@kernel
def swept_box(state: State, body: Body, shape: Shape) -> Lanes:
    """The box around a shape on the rest of its path."""
    low, high = vec(math.inf, math.inf), vec(-math.inf, -math.inf)
    for index in range(shape.first_vertex, shape.first_vertex + shape.vertex_count):
        point = body.position + rotate(body.rotation, state.vertices[index].point)
        low, high = smaller(low, point), larger(high, point)
    if shape.endless:
        low, high = vec(-math.inf, -math.inf), vec(math.inf, high.y)
    margin = MARGIN * body.size if body.kind == DYNAMIC else 0.0
    return _sweep(box_between(low, high), body.travel) - (shape.radius + body.wobble + margin)


@inline
def seek_pairs(state: State, shape: int) -> None:
    if not state.shapes[shape].moved:
        state.shapes[shape].moved = True
        append(state.moved, shape)


@kernel
def _refit_boxes(state: State, body: Body, motion: float) -> bool:
    padding = PADDING * body.size if body.kind == DYNAMIC else 0.0
    refitted = False
    # A fast body is looked at again next tick, so that its box shrinks when it stops.
    body.slack = padding if motion < padding else 0.0
    index = body.first_shape
    while index != NONE:
        shape = state.shapes[index]
        needed = swept_box(state, body, shape)
        room = needed - shape.box
        least = smaller(smaller(room.x, room.y), smaller(room.z, room.w))
        spare = room.x + room.y + room.z + room.w
        if shape.leaf == NONE or not least >= 0 or spare > 8 * (padding + motion):
            if shape.leaf == NONE:
                shape.paired_box = math.nan * needed
            shape.box = _sweep(needed, 2.0 * body.travel) - padding
            place_leaf(state, index)
            seek_pairs(state, index)
            least, refitted = padding, True
        body.slack = smaller(body.slack, least)
        index = shape.next
    return refitted


@inline
def cover_path(state: State, body: Body, motion: float) -> bool:
    """See that the padded boxes hold the rest of the body's path. Says whether any changed."""
    return motion >= body.slack and _refit_boxes(state, body, motion)


@kernel
def find_pairs(state: State) -> bool:
    """Make contacts around the shapes that moved. Returns False if they do not fit."""
    for index in state.moved:
        shape = state.shapes[index]
        if not shape.moved:
            continue
        leaf = first_overlap(state, shape.box)
        while leaf != NONE:
            other_index = state.nodes[leaf].shape
            other = state.shapes[other_index]
            # A shape that is still marked will find this pair in its own turn.
            if (
                not other.moved
                and not meets(
                    state, shape.paired_box, other.paired_box
                )  # or they are a pair already
                and may_collide(state, shape, other)
                and ensure_contact(state, index, other_index) == NONE
            ):
                return False
            leaf = next_overlap(state, shape.box, leaf + 1)
        shape.moved = False
    for index in state.moved:
        state.shapes[index].paired_box = state.shapes[index].box
    state.moved.count = 0
    # Impacts may need to make a few more.
    spare = state.contacts.capacity - state.contacts.count + state.free_contacts.count
    return spare >= 8 + state.awake.count // 8


@kernel
def find_contact(state: State, shape_a: int, shape_b: int) -> int:
    """The contact between two shapes, or NONE."""
    a, b = state.bodies[state.shapes[shape_a].body], state.bodies[state.shapes[shape_b].body]
    edge = a.first_edge if a.pair_count < b.pair_count else b.first_edge
    while edge != NONE:
        contact = state.contacts[edge >> 1]
        if (contact.shape_a == shape_a and contact.shape_b == shape_b) or (
            contact.shape_a == shape_b and contact.shape_b == shape_a
        ):
            return edge >> 1
        edge = state.edges[edge].next
    return NONE


@kernel
def ensure_contact(state: State, shape_a: int, shape_b: int) -> int:
    """The contact between two shapes, made if need be. NONE if there is no room."""
    index = find_contact(state, shape_a, shape_b)
    return _add_contact(state, shape_a, shape_b) if index == NONE else index


@inline
def activate(state: State, index: int) -> None:
    contact = state.contacts[index]
    if not contact.listed:
        contact.listed = True
        append(state.active, index)


@kernel
def _add_contact(state: State, shape_a: int, shape_b: int) -> int:
    if state.free_contacts.count:
        state.free_contacts.count -= 1
        index = state.free_contacts[state.free_contacts.count]
    elif state.contacts.count < state.contacts.capacity:
        index = state.contacts.count
        state.contacts.count += 1
    else:
        return NONE
    contact = state.contacts[index]
    listed = contact.listed
    clear(contact)
    contact.shape_a, contact.shape_b = shape_a, shape_b
    contact.a, contact.b = state.shapes[shape_a].body, state.shapes[shape_b].body
    contact.size = smaller(state.bodies[contact.a].size, state.bodies[contact.b].size)
    mix_materials(state, contact)
    contact.alive, contact.listed, contact.manifold.separation = True, listed, math.inf
    contact.unjoined = state.bodies[contact.a].unjoined and state.bodies[contact.b].unjoined
    activate(state, index)
    link_contact(state, index)
    state.new_contacts += 1
    return index


@inline
def link_contact(state: State, index: int) -> None:
    contact = state.contacts[index]
    for edge in range(2 * index, 2 * index + 2):
        body = state.bodies[contact.b if edge & 1 else contact.a]
        state.edges[edge].previous, state.edges[edge].next = NONE, body.first_edge
        if body.first_edge != NONE:
            state.edges[body.first_edge].previous = edge
        body.first_edge = edge
        body.pair_count += 1


@kernel
def remove_contact(state: State, index: int) -> None:
    contact = state.contacts[index]
    for edge in range(2 * index, 2 * index + 2):
        body = state.bodies[contact.b if edge & 1 else contact.a]
        previous, following = state.edges[edge].previous, state.edges[edge].next
        if previous == NONE:
            body.first_edge = following
        else:
            state.edges[previous].next = following
        if following != NONE:
            state.edges[following].previous = previous
        body.pair_count -= 1
    contact.alive = False
    note_touching(state, contact, False)
    append(state.free_contacts, index)


@inline
def across(state: State, edge: int) -> int:
    """The body at the far end of an edge."""
    contact = state.contacts[edge >> 1]
    return contact.a if edge & 1 else contact.b
