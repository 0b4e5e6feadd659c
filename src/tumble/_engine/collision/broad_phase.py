"""Make a contact for each pair of shapes whose padded boxes have come to overlap."""

from numba.cpython.unsafe.numbers import trailing_zeros

from tumble._engine.collision.contact_graph import add_contact, find_contact
from tumble._engine.collision.filters import may_collide
from tumble._engine.collision.proxies import are_near, have_just_met, may_meet, were_near
from tumble._engine.collision.tree import (
    first_overlap,
    meets,
    next_overlap,
    renew_tree,
    tighten_tree,
    twig_of,
    walk,
)
from tumble._engine.runtime.parallel_for import parallel_for, partition
from tumble._engine.types.data import NONE, Proxy
from tumble._engine.types.scratch import PICKS, Chunk
from tumble._engine.types.sim import DONE, NEEDS_ROOM, TOO_MANY_PAIRS, Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, larger, smaller
from tumble._jit.rows import append, fits

_MOST_VISITS = 400  # for each shape; past it the tree is in such a state that it must be rebuilt


@inline
def most_pairs(sim: Sim) -> int:
    return 1_000_000 + 20 * sim.shapes.count


@inline
def _is_its_to_find(proxy: Proxy, other: Proxy) -> bool:
    """Of two shapes that both search, the earlier in the tree finds the pair."""
    return other.leaf > proxy.leaf or not other.moved


@kernel
def _lacks_contact(sim: Sim, index: int, other: int) -> bool:
    collides = may_collide(sim, sim.shapes[index], sim.shapes[other])
    return collides and find_contact(sim, index, other) == NONE


@inline
def _search_party(sim: Sim, chunk: Chunk) -> tuple[int, Lanes, int]:
    """The end of the next shapes that search as one, their box, and the node to start after."""
    proxy, end = sim.proxies[sim.moved[chunk.first]], chunk.first + 1
    if not sim.all_search:
        return end, proxy.box, NONE
    twig = twig_of(sim, proxy.leaf)
    while end < chunk.end and sim.proxies[sim.moved[end]].leaf < twig.skip:
        end += 1
    return end, twig.box, proxy.leaf


@inline
def _newly_near(sim: Sim, first: int, end: int, other: Proxy) -> int:
    """A bit for each of those shapes, since a branch for each could not be foreseen."""
    met = 0
    if not (other.carried | other.was_carried):
        for place in range(first, end):
            own = sim.proxies[sim.moved[place]]
            before = meets(sim, own.paired_box, other.paired_box)
            met = met << 1 | (meets(sim, own.box, other.box) > before)
        return met
    for place in range(first, end):
        met = met << 1 | are_near(sim, sim.proxies[sim.moved[place]], other)
    rest = met
    while rest:
        bit, rest = trailing_zeros(rest), rest & (rest - 1)
        met ^= were_near(sim, sim.proxies[sim.moved[end - 1 - bit]], other) << bit
    return met


@kernel
def _search(sim: Sim, chunk: Chunk) -> None:
    """Lists new pairs, and leaves `first` at the shape where it had to give up."""
    start, room = PICKS * chunk.first, PICKS * (chunk.end - chunk.first)
    most_visits = _MOST_VISITS * (chunk.end - chunk.first)
    while chunk.first < chunk.end and chunk.visits < most_visits:
        end, box, leaf = _search_party(sim, chunk)
        slowest = fastest = sim.proxies[sim.moved[chunk.first]].travel
        for place in range(chunk.first + 1, end):
            travel = sim.proxies[sim.moved[place]].travel
            slowest, fastest = smaller(slowest, travel), larger(fastest, travel)
        while True:
            leaf, visits = walk(sim, box, leaf + 1)
            chunk.visits += visits
            if leaf == NONE:
                break
            near = sim.nodes[leaf].shape
            other = sim.proxies[near]
            if other.carried and not may_meet(sim, box, slowest, fastest, other):
                continue
            met = _newly_near(sim, chunk.first, end, other)
            while met:
                index, met = sim.moved[end - 1 - trailing_zeros(met)], met & (met - 1)
                if _is_its_to_find(sim.proxies[index], other) and _lacks_contact(sim, index, near):
                    if chunk.picked == room:
                        return
                    sim.picked_pairs[start + chunk.picked] = index
                    sim.picked_pairs[start + chunk.picked + 1] = near
                    chunk.picked += 2
        chunk.first = end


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
    sim.all_search = 6 * sim.moved.count > sim.nodes.count
    if sim.all_search:
        _list_every_leaf(sim)
    parallel_for(sim, _search, partition(sim, 0, sim.moved.count, 64))
    picked, start = sim.picked_pairs, 0
    for chunk in sim.chunks:
        sim.tree_work += chunk.visits
        for place in range(start, start + chunk.picked, 2):
            if add_contact(sim, picked[place], picked[place + 1]) == NONE:
                return False
        start = PICKS * chunk.end
    for chunk in sim.chunks:
        for place in range(chunk.first, chunk.end):
            if not _pair_up(sim, sim.moved[place]):
                return False
    _forget_moves(sim)
    return True


@inline
def _list_every_leaf(sim: Sim) -> None:
    """Then neighbours can search together, and only among the nodes after their own."""
    sim.moved.count = 0
    for node in sim.nodes:
        if node.shape != NONE:
            sim.proxies[node.shape].moved = True
            append(sim.moved, node.shape)


@kernel
def _count_meetings(sim: Sim) -> int:
    """So that the table grows in one go, or the step is refused before it does."""
    count = 0
    for index in sim.moved:
        box = sim.proxies[index].box
        leaf = first_overlap(sim, box)
        while leaf != NONE:
            near = sim.nodes[leaf].shape
            new = have_just_met(sim, sim.proxies[index], sim.proxies[near])
            once = near > index or not sim.proxies[near].moved  # leaves may move meanwhile
            count += new and once and may_collide(sim, sim.shapes[index], sim.shapes[near])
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
        new = have_just_met(sim, sim.proxies[index], sim.proxies[other])
        if new and _lacks_contact(sim, index, other) and add_contact(sim, index, other) == NONE:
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
        proxy.was_carried, proxy.paired_travel = proxy.carried, proxy.travel
    sim.moved.count = 0
