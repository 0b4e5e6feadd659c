"""Keep contacts in the order of the box tree, so that neighbours in space are near in memory."""

from tumble._engine.pairs import activate, link_contact
from tumble._engine.state import NONE, Contact, State
from tumble._jit.compile import inline, kernel
from tumble._jit.rows import swap

_SMALL = 2000  # contacts; fewer fit the processor's cache in any order


@inline
def _place_in_tree(state: State, contact: Contact) -> int:
    """Of the smaller body, since a wall is near everything."""
    smaller_is_a = state.bodies[contact.a].size <= state.bodies[contact.b].size
    return state.shapes[contact.shape_a if smaller_is_a else contact.shape_b].leaf


@kernel
def tidy_contacts(state: State) -> None:
    """A counting sort, once a good share of the contacts are new."""
    contacts, links, nodes = state.contacts, state.links, state.nodes
    if contacts.count < _SMALL or 3 * state.new_contacts < contacts.count:
        return
    for node in nodes:
        node.tally = 0
    for index in range(contacts.count):
        contact = contacts[index]
        if contact.alive:
            links[index].group = _place_in_tree(state, contact)
            nodes[links[index].group].tally += 1
    alive = 0
    for node in nodes:
        node.tally, alive = alive, alive + node.tally
    dead = alive
    for index in range(contacts.count):
        if contacts[index].alive:
            node = nodes[links[index].group]
            links[index].place = node.tally
            node.tally += 1
        else:
            links[index].place = dead
            contacts[index].listed = False
            dead += 1
    for index in range(contacts.count):
        while links[index].place != index:
            place = links[index].place
            swap(contacts[index], contacts[place])
            links[index].place, links[place].place = links[place].place, place

    contacts.count = alive
    state.active.count = state.free_contacts.count = state.new_contacts = 0
    for body in state.bodies:
        body.first_edge, body.pair_count = NONE, 0
    for index in range(alive):
        link_contact(state, index)
        if contacts[index].listed:
            contacts[index].listed = False
            activate(state, index)
