"""Make, find and remove the contact between two shapes. Each body keeps a list of its own."""

import math

from tumble._engine.collision.filters import mix_materials
from tumble._engine.events import note_touching
from tumble._engine.types.state import NONE, State, append
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import smaller
from tumble._jit.memory import clear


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
    return add_contact(state, shape_a, shape_b) if index == NONE else index


@inline
def activate(state: State, index: int) -> None:
    contact = state.contacts[index]
    if not contact.listed:
        contact.listed = True
        append(state.active, index)


@kernel
def add_contact(state: State, shape_a: int, shape_b: int) -> int:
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
        node = state.edges[edge]
        node.previous, node.next = NONE, body.first_edge
        node.shape = contact.shape_a if edge & 1 else contact.shape_b
        node.body = contact.a if edge & 1 else contact.b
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
