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
from tumble._engine.types.scratch import Chunk
from tumble._engine.types.state import DONE, NEEDS_CONTACTS, NONE, TOO_MANY_PAIRS, State
from tumble._jit.compile import inline, kernel

PICKS = 8
"""Numbers in `picked_pairs` for each shape that moved."""
_MOST_VISITS = 400  # for each shape; past it the tree is in such a state that it must be rebuilt


@inline
def most_pairs(state: State) -> int:
    return 1_000_000 + 20 * state.shapes.count


@inline
def _have_just_met(state: State, index: int, other_index: int) -> bool:
    shape, other = state.shapes[index], state.shapes[other_index]
    return (
        (other_index > index or not other.moved)  # or the other finds it
        and not meets(state, shape.paired_box, other.paired_box)
        and may_collide(state, shape, other)
    )


@inline
def _is_new_pair(state: State, index: int, other: int) -> bool:
    return _have_just_met(state, index, other) and find_contact(state, index, other) == NONE


@kernel
def _search(state: State, chunk: Chunk) -> None:
    """Lists new pairs, and leaves `first` at the shape where it had to give up."""
    start, room = PICKS * chunk.first, PICKS * (chunk.end - chunk.first)
    most_visits = _MOST_VISITS * (chunk.end - chunk.first)
    while chunk.first < chunk.end and chunk.visits < most_visits:
        index, leaf = state.moved[chunk.first], NONE
        while True:
            leaf, visits = walk(state, state.shapes[index].box, leaf + 1)
            chunk.visits += visits
            if leaf == NONE:
                break
            if _is_new_pair(state, index, state.nodes[leaf].shape):
                if chunk.picked == room:
                    return
                state.picked_pairs[start + chunk.picked] = index
                state.picked_pairs[start + chunk.picked + 1] = state.nodes[leaf].shape
                chunk.picked += 2
        chunk.first += 1


@kernel
def find_pairs(state: State) -> int:
    """Make contacts around the shapes that moved. Returns a status."""
    before = state.contacts.count - state.free_contacts.count
    if state.moved.count and not _make_contacts(state):
        state.contacts_needed = before + _count_meetings(state)
        return NEEDS_CONTACTS if state.contacts_needed <= most_pairs(state) else TOO_MANY_PAIRS
    # Impacts may need to make a few more.
    in_use = state.contacts.count - state.free_contacts.count
    state.contacts_needed = in_use + 8 + state.awake.count // 8
    return NEEDS_CONTACTS if state.contacts_needed > state.contacts.capacity else DONE


@inline
def _make_contacts(state: State) -> bool:
    """Says whether they fit."""
    renew_tree(state)
    tighten_tree(state)
    parallel_for(state, _search, partition(state, 0, state.moved.count, 64))
    picked, start = state.picked_pairs, 0
    for chunk in state.chunks:
        state.tree_work += chunk.visits
        for place in range(start, start + chunk.picked, 2):
            if add_contact(state, picked[place], picked[place + 1]) == NONE:
                return False
        start = PICKS * chunk.end
        for place in range(chunk.first, chunk.end):
            if not _pair_up(state, state.moved[place]):
                return False
    for index in state.moved:
        shape = state.shapes[index]
        shape.paired_box, shape.moved = shape.box, False
    state.moved.count = 0
    return True


@kernel
def _count_meetings(state: State) -> int:
    """So that the table grows in one go, or the step is refused before it does."""
    count = 0
    for index in state.moved:
        box = state.shapes[index].box
        leaf = first_overlap(state, box)
        while leaf != NONE:
            count += _have_just_met(state, index, state.nodes[leaf].shape)
            leaf = next_overlap(state, box, leaf + 1)
        if count > most_pairs(state):
            break
    return count


@inline
def _pair_up(state: State, index: int) -> bool:
    box = state.shapes[index].box
    leaf = first_overlap(state, box)
    while leaf != NONE:
        other = state.nodes[leaf].shape
        if _is_new_pair(state, index, other) and add_contact(state, index, other) == NONE:
            return False
        leaf = next_overlap(state, box, leaf + 1)
    return True
