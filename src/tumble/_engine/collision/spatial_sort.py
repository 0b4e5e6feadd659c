"""Keep awake bodies and contacts in the order of the box tree, which keeps neighbours together."""

from tumble._engine.collision.contact_graph import activate, link_contact
from tumble._engine.runtime.parts import PILES
from tumble._engine.types.data import NONE, Contact
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.memory import prefetch, swap
from tumble._jit.parts import part_of
from tumble._jit.rows import append

_SEVERAL_BLOCKS = 500  # awake bodies
_TICKS_BETWEEN = 6  # in a storm the order is lost at once
_PAST_THE_CACHE = 800  # fewer fit the processor's cache in any order


@inline
def _place_in_tree(sim: Sim, contact: Contact) -> int:
    """Of the smaller body, since a wall is near everything."""
    smaller_is_a = sim.bodies[contact.a].size <= sim.bodies[contact.b].size
    return sim.proxies[contact.shape_a if smaller_is_a else contact.shape_b].leaf


@inline
def sort_spatially(sim: Sim) -> None:
    if sim.tree_is_new and sim.awake.count > _SEVERAL_BLOCKS:
        _sort_awake(sim)
    shuffled = 3 * sim.new_contacts > sim.contacts.count and sim.ticks >= sim.next_sort
    if sim.awake.count > _PAST_THE_CACHE and shuffled:
        _sort_contacts(sim)


@part_of(PILES)
def _sort_awake(sim: Sim) -> None:
    sim.awake.count, sim.tree_is_new = 0, False
    for node in sim.nodes:
        if node.shape != NONE:
            index = sim.shapes[node.shape].body
            body = sim.bodies[index]
            if body.awake and body.first_shape == node.shape:
                body.slot = sim.awake.count
                append(sim.awake, index)


@part_of(PILES)
def _sort_contacts(sim: Sim) -> None:
    """A counting sort."""
    contacts, places, nodes = sim.contacts, sim.picked_refs, sim.nodes
    for node in nodes:
        node.tally = 0
    for index in range(contacts.count):
        contact = contacts[index]
        if contact.alive:
            places[index] = _place_in_tree(sim, contact)
            nodes[places[index]].tally += 1
    alive = 0
    for node in nodes:
        node.tally, alive = alive, alive + node.tally
    dead = alive
    for index in range(contacts.count):
        if contacts[index].alive:
            node = nodes[places[index]]
            places[index] = node.tally
            node.tally += 1
        else:
            places[index] = dead
            contacts[index].listed = False
            dead += 1
    for index in range(contacts.count):
        ahead = places[places[places[places[index]]]]
        while places[index] != index:
            place, ahead = places[index], places[ahead]
            prefetch(contacts[ahead], 5)
            swap(contacts[index], contacts[place])
            places[index], places[place] = places[place], place

    contacts.count, sim.next_sort = alive, sim.ticks + _TICKS_BETWEEN
    sim.active.count = sim.free_contacts.count = sim.new_contacts = 0
    for body in sim.bodies:
        body.first_edge, body.pair_count = NONE, 0
    for proxy in sim.proxies:
        proxy.partners = 0
    for index in range(alive):
        link_contact(sim, index)
        if contacts[index].listed:
            contacts[index].listed = False
            activate(sim, index)
