"""The broad phase: a contact for each pair of shapes whose padded boxes overlap."""

import math

from tumble._engine.crew import cut, share
from tumble._engine.events import note_touching
from tumble._engine.filters import may_collide, mix_materials
from tumble._engine.scratch import Chunk
from tumble._engine.state import NONE, State, append
from tumble._engine.tree import first_overlap, meets, next_overlap, renew_tree, walk
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import smaller
from tumble._jit.memory import clear

PICKS = 8
"""Numbers in `picked_pairs` for each shape that moved."""
_MOST_VISITS = 400  # for each shape; past it the tree is in such a state that it must be rebuilt


@inline
def _is_new_pair(state: State, index: int, other_index: int) -> bool:
    shape, other = state.shapes[index], state.shapes[other_index]
    return (
        (other_index > index or not other.moved)  # or the other finds it
        and not meets(state, shape.paired_box, other.paired_box)
        and may_collide(state, shape, other)
        and find_contact(state, index, other_index) == NONE
    )


@kernel
def _search(state: State, chunk: Chunk) -> None:
    """Lists new pairs, and leaves `first` at the shape where it had to give up."""
    start, count = PICKS * chunk.first, chunk.end - chunk.first
    while chunk.first < chunk.end and chunk.visits < _MOST_VISITS * count:
        index, leaf = state.moved[chunk.first], NONE
        while True:
            leaf, visits = walk(state, state.shapes[index].box, leaf + 1)
            chunk.visits += visits
            if leaf == NONE:
                break
            if _is_new_pair(state, index, state.nodes[leaf].shape):
                if chunk.picked == PICKS * count:
                    return
                state.picked_pairs[start + chunk.picked] = index
                state.picked_pairs[start + chunk.picked + 1] = state.nodes[leaf].shape
                chunk.picked += 2
        chunk.first += 1


@kernel
def find_pairs(state: State) -> bool:
    """Make contacts around the shapes that moved. Returns False if they do not fit."""
    if state.moved.count:
        renew_tree(state)
        share(state, _search, cut(state, 0, state.moved.count, 64), True)
        start = 0
        for chunk in state.chunks:
            state.tree_work += chunk.visits
            for place in range(start, start + chunk.picked, 2):
                if _add(state, state.picked_pairs[place], state.picked_pairs[place + 1]) == NONE:
                    return False
            start = PICKS * chunk.end
            for place in range(chunk.first, chunk.end):
                if not _pair_up(state, state.moved[place]):
                    return False
        for index in state.moved:
            shape = state.shapes[index]
            shape.paired_box, shape.moved = shape.box, False
        state.moved.count = 0
    # Impacts may need to make a few more.
    spare = state.contacts.capacity - state.contacts.count + state.free_contacts.count
    return spare >= 8 + state.awake.count // 8


@inline
def _pair_up(state: State, index: int) -> bool:
    box = state.shapes[index].box
    leaf = first_overlap(state, box)
    while leaf != NONE:
        other = state.nodes[leaf].shape
        if _is_new_pair(state, index, other) and _add(state, index, other) == NONE:
            return False
        leaf = next_overlap(state, box, leaf + 1)
    return True


@kernel
def find_contact(state: State, shape_a: int, shape_b: int) -> int:
    """The contact between two shapes, or NONE."""
    a, b = state.bodies[state.shapes[shape_a].body], state.bodies[state.shapes[shape_b].body]
    if b.pair_count < a.pair_count:
        a, shape_a, shape_b = b, shape_b, shape_a
    edge = a.first_edge
    while edge != NONE:
        if state.edges[edge].shape == shape_b and state.edges[edge ^ 1].shape == shape_a:
            return edge >> 1
        edge = state.edges[edge].next
    return NONE


@kernel
def ensure_contact(state: State, shape_a: int, shape_b: int) -> int:
    """The contact between two shapes, made if need be. NONE if there is no room."""
    index = find_contact(state, shape_a, shape_b)
    return _add(state, shape_a, shape_b) if index == NONE else index


@inline
def activate(state: State, index: int) -> None:
    contact = state.contacts[index]
    if not contact.listed:
        contact.listed = True
        append(state.active, index)


@kernel
def _add(state: State, shape_a: int, shape_b: int) -> int:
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
        link = state.edges[edge]
        link.previous, link.next = NONE, body.first_edge
        link.shape = contact.shape_a if edge & 1 else contact.shape_b
        link.body = contact.a if edge & 1 else contact.b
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
