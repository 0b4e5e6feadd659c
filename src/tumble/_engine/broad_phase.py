"""Make a contact for each pair of shapes whose padded boxes have come to overlap."""

from typing import Any

from tumble._engine.crew import cut, share
from tumble._engine.filters import may_collide
from tumble._engine.pairs import add_contact, find_contact
from tumble._engine.scratch import Chunk
from tumble._engine.state import NONE, State
from tumble._engine.tree import first_overlap, meets, next_overlap, renew_tree
from tumble._jit.compile import inline, kernel
from tumble._jit.memory import local_ints, prefetch

PICKS = 8
"""Numbers in `picked_pairs` for each shape that moved."""
_BITS = 4
_GROUP = 1 << _BITS  # shapes that search together. A visit is a node << _BITS, and one of those
_MOST_VISITS = 4096  # of a group; more, and the tree is due to be rebuilt or a shape is huge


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
    start, room = PICKS * chunk.first, PICKS * (chunk.end - chunk.first)
    visits, found = local_ints(_MOST_VISITS), local_ints(_MOST_VISITS)
    while chunk.first < chunk.end:
        count, picked = _find_overlaps(state, chunk, visits, found), chunk.picked
        if count == NONE:
            return
        for place in range(count):
            prefetch(state.shapes[found[min(place + 8, count - 1)] >> _BITS], 3)
            index = state.moved[chunk.first + (found[place] & (_GROUP - 1))]
            if _is_new_pair(state, index, found[place] >> _BITS):
                if picked == room:
                    return
                state.picked_pairs[start + picked] = index
                state.picked_pairs[start + picked + 1] = found[place] >> _BITS
                picked += 2
        chunk.first, chunk.picked = min(chunk.first + _GROUP, chunk.end), picked


@inline
def _find_overlaps(state: State, chunk: Chunk, visits: Any, found: Any) -> int:
    """Returns how many it found, or NONE. Going breadth first, and with no branch, the processor
    works on many visits at once: three times as fast as a walk for each shape."""
    nodes, members = state.nodes, min(chunk.end - chunk.first, _GROUP)
    root = queued = 0
    while root < nodes.count:
        if queued + _GROUP > _MOST_VISITS:
            return NONE
        for member in range(members):
            visits[queued + member] = root << _BITS | member
        root, queued = nodes[root].skip, queued + members
    done = count = 0
    while done < queued:
        if queued + 2 > _MOST_VISITS:
            return NONE
        index, member = visits[done] >> _BITS, visits[done] & (_GROUP - 1)
        node, child = nodes[index], min(index + 1, nodes.count - 1)
        hit = meets(state, node.box, state.shapes[state.moved[chunk.first + member]].box)
        visits[queued] = child << _BITS | member
        visits[queued + 1] = nodes[child].skip << _BITS | member
        found[count] = node.shape << _BITS | member
        queued += 2 * (hit & (node.skip > index + 1))
        done, count = done + 1, count + (hit & (node.shape != NONE))
    chunk.visits += done
    return count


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
                if (
                    add_contact(state, state.picked_pairs[place], state.picked_pairs[place + 1])
                    == NONE
                ):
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
        if _is_new_pair(state, index, other) and add_contact(state, index, other) == NONE:
            return False
        leaf = next_overlap(state, box, leaf + 1)
    return True
