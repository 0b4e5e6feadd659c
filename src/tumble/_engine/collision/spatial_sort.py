"""Keep awake bodies and contacts in the order of the box tree, which keeps neighbours together."""

from tumble._engine.collision.contact_graph import activate, link_contact
from tumble._engine.types.state import NONE, Contact, State, append
from tumble._jit.compile import inline, kernel
from tumble._jit.memory import swap

_SEVERAL_BLOCKS = 500  # awake bodies
_PAST_THE_CACHE = 800  # fewer fit the processor's cache in any order


@inline
def _place_in_tree(state: State, contact: Contact) -> int:
    """Of the smaller body, since a wall is near everything."""
    smaller_is_a = state.bodies[contact.a].size <= state.bodies[contact.b].size
    return state.shapes[contact.shape_a if smaller_is_a else contact.shape_b].leaf


@inline
def sort_spatially(state: State) -> None:
    if state.tree_is_new and state.awake.count > _SEVERAL_BLOCKS:
        _sort_awake(state)
    if state.awake.count > _PAST_THE_CACHE and 3 * state.new_contacts > state.contacts.count:
        _sort_contacts(state)


@kernel
def _sort_awake(state: State) -> None:
    state.awake.count, state.tree_is_new = 0, False
    for node in state.nodes:
        if node.shape != NONE:
            index = state.shapes[node.shape].body
            body = state.bodies[index]
            if body.awake and body.first_shape == node.shape:
                body.slot = state.awake.count
                append(state.awake, index)


@kernel
def _sort_contacts(state: State) -> None:
    """A counting sort."""
    contacts, places, nodes = state.contacts, state.picked_refs, state.nodes
    for node in nodes:
        node.tally = 0
    for index in range(contacts.count):
        contact = contacts[index]
        if contact.alive:
            places[index] = _place_in_tree(state, contact)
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
        while places[index] != index:
            place = places[index]
            swap(contacts[index], contacts[place])
            places[index], places[place] = places[place], place

    contacts.count = alive
    state.active.count = state.free_contacts.count = state.new_contacts = 0
    for body in state.bodies:
        body.first_edge, body.pair_count = NONE, 0
    for index in range(alive):
        link_contact(state, index)
        if contacts[index].listed:
            contacts[index].listed = False
            activate(state, index)
