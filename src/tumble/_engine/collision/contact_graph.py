"""Make, find and remove the contact between two shapes. Each body keeps a list of its own."""

import math

from tumble._engine.collision.filters import mix_materials
from tumble._engine.events import note_touching
from tumble._engine.types.data import NONE
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import smaller
from tumble._jit.memory import clear
from tumble._jit.rows import append


@inline
def _bit(shape: int) -> int:
    return 1 << (shape * 0x9E3779B1 >> 26 & 63)


@inline
def find_contact(sim: Sim, shape_a: int, shape_b: int) -> int:
    """The contact between two shapes, or NONE."""
    a, b = sim.proxies[shape_a], sim.proxies[shape_b]
    if a.partners & _bit(shape_b) and b.partners & _bit(shape_a):
        return _search_edges(sim, shape_a, shape_b)
    return NONE


@kernel
def _search_edges(sim: Sim, shape_a: int, shape_b: int) -> int:
    a, b = sim.bodies[sim.shapes[shape_a].body], sim.bodies[sim.shapes[shape_b].body]
    if b.pair_count < a.pair_count:
        a, shape_a, shape_b = b, shape_b, shape_a
    edge = a.first_edge
    while edge != NONE:
        if sim.edges[edge].shape == shape_b and sim.edges[edge ^ 1].shape == shape_a:
            return edge >> 1
        edge = sim.edges[edge].next
    return NONE


@kernel
def ensure_contact(sim: Sim, shape_a: int, shape_b: int) -> int:
    """The contact between two shapes, made if need be. NONE if there is no room."""
    index = find_contact(sim, shape_a, shape_b)
    return add_contact(sim, shape_a, shape_b) if index == NONE else index


@inline
def activate(sim: Sim, index: int) -> None:
    contact = sim.contacts[index]
    if not contact.listed:
        contact.listed = True
        append(sim.active, index)


@kernel
def add_contact(sim: Sim, shape_a: int, shape_b: int) -> int:
    if sim.free_contacts.count:
        sim.free_contacts.count -= 1
        index = sim.free_contacts[sim.free_contacts.count]
    elif sim.contacts.count < sim.contacts.capacity:
        index = sim.contacts.count
        sim.contacts.count += 1
    else:
        return NONE
    contact = sim.contacts[index]
    listed = contact.listed
    clear(contact)
    contact.shape_a, contact.shape_b = shape_a, shape_b
    contact.a, contact.b = sim.shapes[shape_a].body, sim.shapes[shape_b].body
    contact.size = smaller(sim.bodies[contact.a].size, sim.bodies[contact.b].size)
    mix_materials(sim, contact)
    contact.alive, contact.listed, contact.manifold.separation = True, listed, math.inf
    contact.unjoined = sim.bodies[contact.a].unjoined and sim.bodies[contact.b].unjoined
    activate(sim, index)
    link_contact(sim, index)
    sim.new_contacts += 1
    return index


@inline
def link_contact(sim: Sim, index: int) -> None:
    contact = sim.contacts[index]
    sim.proxies[contact.shape_a].partners |= _bit(contact.shape_b)
    sim.proxies[contact.shape_b].partners |= _bit(contact.shape_a)
    for edge in range(2 * index, 2 * index + 2):
        body = sim.bodies[contact.b if edge & 1 else contact.a]
        node = sim.edges[edge]
        node.previous, node.next = NONE, body.first_edge
        node.shape = contact.shape_a if edge & 1 else contact.shape_b
        node.body = contact.a if edge & 1 else contact.b
        if body.first_edge != NONE:
            sim.edges[body.first_edge].previous = edge
        body.first_edge = edge
        body.pair_count += 1


@kernel
def remove_contact(sim: Sim, index: int) -> None:
    contact = sim.contacts[index]
    for edge in range(2 * index, 2 * index + 2):
        body = sim.bodies[contact.b if edge & 1 else contact.a]
        previous, following = sim.edges[edge].previous, sim.edges[edge].next
        if previous == NONE:
            body.first_edge = following
        else:
            sim.edges[previous].next = following
        if following != NONE:
            sim.edges[following].previous = previous
        body.pair_count -= 1
    contact.alive = False
    note_touching(sim, contact, False)
    append(sim.free_contacts, index)
