"""Make a contact for each pair of shapes whose padded boxes have come to overlap."""

from tumble._engine.collision.contact_graph import add_contact, find_contact
from tumble._engine.collision.filters import may_collide
from tumble._engine.collision.tree import (
    first_overlap,
    meets,
    next_overlap,
    renew_tree,
    tighten_tree,
    walk,
)
from tumble._engine.runtime.parallel_for import parallel_for, partition
from tumble._engine.types.data import NONE
from tumble._engine.types.scratch import PICKS, Chunk
from tumble._engine.types.sim import DONE, NEEDS_ROOM, TOO_MANY_PAIRS, Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.rows import fits

_MOST_VISITS = 400  # for each shape; past it the tree is in such a state that it must be rebuilt


@inline
def most_pairs(sim: Sim) -> int:
    return 1_000_000 + 20 * sim.shapes.count


@inline
def _have_just_met(sim: Sim, index: int, other_index: int) -> bool:
    proxy, other = sim.proxies[index], sim.proxies[other_index]
    return (
        (other_index > index or not other.moved)  # or the other finds it
        and not meets(sim, proxy.paired_box, other.paired_box)
        and may_collide(sim, sim.shapes[index], sim.shapes[other_index])
    )


@inline
def _is_new_pair(sim: Sim, index: int, other: int) -> bool:
    return _have_just_met(sim, index, other) and find_contact(sim, index, other) == NONE


@kernel
def _search(sim: Sim, chunk: Chunk) -> None:
    """Lists new pairs, and leaves `first` at the shape where it had to give up."""
    start, room = PICKS * chunk.first, PICKS * (chunk.end - chunk.first)
    most_visits = _MOST_VISITS * (chunk.end - chunk.first)
    while chunk.first < chunk.end and chunk.visits < most_visits:
        index, leaf = sim.moved[chunk.first], NONE
        while True:
            leaf, visits = walk(sim, sim.proxies[index].box, leaf + 1)
            chunk.visits += visits
            if leaf == NONE:
                break
            if _is_new_pair(sim, index, sim.nodes[leaf].shape):
                if chunk.picked == room:
                    return
                sim.picked_pairs[start + chunk.picked] = index
                sim.picked_pairs[start + chunk.picked + 1] = sim.nodes[leaf].shape
                chunk.picked += 2
        chunk.first += 1


@kernel
def find_pairs(sim: Sim) -> int:
    """Make contacts around the shapes that moved. Returns a status."""
    before = sim.contacts.count - sim.free_contacts.count
    if sim.moved.count and not _make_contacts(sim):
        needed = before + _count_meetings(sim)
        sim.contacts.needed = max(needed, sim.contacts.capacity + 1)
        return NEEDS_ROOM if needed <= most_pairs(sim) else TOO_MANY_PAIRS
    # Impacts may need to make a few more.
    in_use = sim.contacts.count - sim.free_contacts.count
    return DONE if fits(sim.contacts, in_use + 32 + sim.awake.count // 4) else NEEDS_ROOM


@inline
def _make_contacts(sim: Sim) -> bool:
    """Says whether they fit."""
    renew_tree(sim)
    tighten_tree(sim)
    parallel_for(sim, _search, partition(sim, 0, sim.moved.count, 64))
    picked, start = sim.picked_pairs, 0
    for chunk in sim.chunks:
        sim.tree_work += chunk.visits
        for place in range(start, start + chunk.picked, 2):
            if add_contact(sim, picked[place], picked[place + 1]) == NONE:
                return False
        start = PICKS * chunk.end
        for place in range(chunk.first, chunk.end):
            if not _pair_up(sim, sim.moved[place]):
                return False
    _forget_moves(sim)
    return True


@kernel
def _count_meetings(sim: Sim) -> int:
    """So that the table grows in one go, or the step is refused before it does."""
    count = 0
    for index in sim.moved:
        box = sim.proxies[index].box
        leaf = first_overlap(sim, box)
        while leaf != NONE:
            count += _have_just_met(sim, index, sim.nodes[leaf].shape)
            leaf = next_overlap(sim, box, leaf + 1)
        if count > most_pairs(sim):
            break
    return count


@inline
def _pair_up(sim: Sim, index: int) -> bool:
    box = sim.proxies[index].box
    leaf = first_overlap(sim, box)
    while leaf != NONE:
        other = sim.nodes[leaf].shape
        if _is_new_pair(sim, index, other) and add_contact(sim, index, other) == NONE:
            return False
        leaf = next_overlap(sim, box, leaf + 1)
    return True


@kernel
def pair_up_moved(sim: Sim) -> bool:
    """As `find_pairs`, for a few shapes in the middle of a tick. Says whether they had room."""
    for index in sim.moved:
        if not _pair_up(sim, index):
            return False
    _forget_moves(sim)
    return True


@inline
def _forget_moves(sim: Sim) -> None:
    for index in sim.moved:
        proxy = sim.proxies[index]
        proxy.paired_box, proxy.moved = proxy.box, False
    sim.moved.count = 0
