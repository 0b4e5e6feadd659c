"""A tree of boxes over the shapes, stored in the order that a search walks it.

A box is (left, bottom, −right, −top), so a union or a test is one vector operation. A shape that
moves stretches the nodes above it, and a new one joins the end of the array. Both slow the search,
so the tree is tightened before many searches, and rebuilt once searching has cost several times
what building does.
"""

import math

from tumble._engine.periodic import wrap_width
from tumble._engine.types.data import NONE, Node, Proxy
from tumble._engine.types.scratch import Leaf
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, Vec, all_at_most, larger, pack, smaller, vec

_VISITS_PER_SHAPE = 250
_LOOSE = _TWIG = 8  # leaves
_FAR = 1e150  # stands in for the ground's infinite sides where centres are needed


@inline
def box_between(low: Vec, high: Vec) -> Lanes:
    return pack(low.x, low.y, -high.x, -high.y)


@inline
def overlaps(a: Lanes, b: Lanes) -> bool:
    return all_at_most(a, -pack(b.z, b.w, b.x, b.y))


@inline
def meets(sim: Sim, a: Lanes, b: Lanes) -> bool:
    """Whether two boxes overlap, perhaps across the periodic boundary."""
    width = wrap_width(sim)
    if width == 0:
        return overlaps(a, b)
    shift = pack(width, 0.0, -width, 0.0)
    return overlaps(a, b) or overlaps(a + shift, b) or overlaps(a - shift, b)


@inline
def walk(sim: Sim, box: Lanes, start: int) -> tuple[int, int]:
    """The first leaf from node `start` on that overlaps `box`, or NONE, and the nodes visited."""
    nodes, index, visits = sim.nodes, start, 0
    while index < nodes.count:
        node = nodes[index]
        visits += 1
        if not meets(sim, node.box, box):
            index = node.skip
        elif node.shape == NONE:
            index += 1
        else:
            break
    return index if index < nodes.count else NONE, visits


@inline
def twig_of(sim: Sim, leaf: int) -> Node:
    """The largest branch that holds the leaf, and few others."""
    node = sim.nodes[leaf]
    while node.parent != NONE and sim.nodes[node.parent].skip - node.parent < 2 * _TWIG:
        node = sim.nodes[node.parent]
    return node


@inline
def next_overlap(sim: Sim, box: Lanes, start: int) -> int:
    leaf, visits = walk(sim, box, start)
    sim.tree_work += visits
    return leaf


@inline
def renew_tree(sim: Sim) -> None:
    if sim.tree_work > _VISITS_PER_SHAPE * sim.shapes.count + 2000:
        _rebuild(sim, 0)


@inline
def tighten_tree(sim: Sim) -> None:
    """Before many searches: gather the newer shapes into a second tree, and shrink the nodes."""
    nodes = sim.nodes
    newer = nodes.count - nodes[0].skip
    worth_it = sim.loose_leaves >= _LOOSE and sim.loose_leaves * sim.moved.count > 8 * newer
    if worth_it and nodes.count + sim.loose_leaves <= nodes.capacity:
        _rebuild(sim, nodes[0].skip if 4 * newer < nodes.count else 0)
    if 32 * sim.moved.count > nodes.count:
        _fit_nodes(sim, 0)


@kernel
def first_overlap(sim: Sim, box: Lanes) -> int:
    renew_tree(sim)
    return next_overlap(sim, box, 0)


@kernel
def place_leaf(sim: Sim, index: int) -> None:
    """Bring the tree up to date with a shape's box."""
    nodes, proxy = sim.nodes, sim.proxies[index]
    if not proxy.in_tree:
        if nodes.count == nodes.capacity:
            _rebuild(sim, 0)
        proxy.leaf, proxy.in_tree = nodes.count, True
        nodes.count += 1
        sim.loose_leaves += 1
        node = nodes[proxy.leaf]
        node.shape, node.parent, node.skip = index, NONE, nodes.count
    node = nodes[proxy.leaf]
    node.box = proxy.box
    while node.parent != NONE:
        node = nodes[node.parent]
        if all_at_most(node.box, proxy.box):
            break
        node.box = smaller(node.box, proxy.box)


@inline
def drop_leaf(sim: Sim, proxy: Proxy) -> None:
    if proxy.in_tree:
        node = sim.nodes[proxy.leaf]
        node.shape, node.box = NONE, _FAR  # inside out, so that nothing overlaps it
        proxy.in_tree = False


@kernel
def _rebuild(sim: Sim, start: int) -> None:
    """Make one tree of all the leaves from node `start` on."""
    nodes, leaves, count = sim.nodes, sim.leaves, 0
    for index in range(start, nodes.count):
        node = nodes[index]
        if node.shape != NONE:
            box, leaf = larger(node.box, -_FAR), leaves[count]
            leaf.centre = 0.5 * vec(box.x - box.z, box.y - box.w)
            leaf.extent = -smaller(box.x + box.z, box.y + box.w)
            leaf.shape = node.shape
            count += 1
    if start == 0:
        sim.tree_work, sim.tree_is_new = 0, True
    nodes.count, sim.loose_leaves = start + max(2 * count - 1, 0), 0
    root = nodes[start]
    root.tally, root.skip, root.parent = 0, nodes.count, NONE

    # A branch with k leaves takes 2k − 1 nodes, which fixes where its children go.
    for index in range(start, nodes.count):
        node = nodes[index]
        first, count = node.tally, (node.skip - index + 1) // 2
        if count == 1:
            node.shape = leaves[first].shape
            proxy = sim.proxies[node.shape]
            node.box, proxy.leaf = proxy.box, index
            continue
        middle = _split(sim, first, first + count)
        node.shape = NONE
        low = nodes[index + 1]
        low.tally, low.skip, low.parent = first, index + 2 * (middle - first), index
        high = nodes[low.skip]
        high.tally, high.skip, high.parent = middle, node.skip, index
    _fit_nodes(sim, start)


@kernel
def _fit_nodes(sim: Sim, start: int) -> None:
    nodes = sim.nodes
    for index in range(nodes.count - 1, start - 1, -1):
        node = nodes[index]
        if node.skip > index + 1:
            low = nodes[index + 1]
            node.box = smaller(low.box, nodes[low.skip].box)


@inline
def _swap(a: Leaf, b: Leaf) -> None:
    a.centre, b.centre = b.centre, a.centre
    a.extent, b.extent = b.extent, a.extent
    a.shape, b.shape = b.shape, a.shape


@kernel
def _split(sim: Sim, first: int, end: int) -> int:
    """Sort the leaves into two groups and return where the second starts."""
    if end - first == 2:
        return first + 1
    leaves = sim.leaves
    low, high = vec(math.inf, math.inf), vec(-math.inf, -math.inf)
    smallest, largest = math.inf, 0.0
    for index in range(first, end):
        leaf = leaves[index]
        low, high = smaller(low, leaf.centre), larger(high, leaf.centre)
        smallest, largest = smaller(smallest, leaf.extent), larger(largest, leaf.extent)
    span, centre = high - low, 0.5 * (low + high)

    # A wall among pebbles would stretch every node above it, so such shapes branch off first.
    by_extent = largest > 0.5 * larger(span.x, span.y) and largest > 4 * smallest
    by_x = span.x > span.y
    limit = 0.5 * largest if by_extent else centre.x if by_x else centre.y
    middle = first
    for index in range(first, end):
        leaf = leaves[index]
        key = leaf.extent if by_extent else leaf.centre.x if by_x else leaf.centre.y
        _swap(leaf, leaves[middle])  # harmless when key >= limit, and saves a branch
        middle += key < limit
    return middle if first < middle < end else (first + end) // 2
