"""A tree over the shapes as they stand now, for a query that the world's would serve badly.

Rebuilding the world's own tree would reorder its contacts, and change the bits of later steps.
"""

from tumble._engine.collision.tree import first_overlap, place_leaf
from tumble._engine.queries.hull import box_around, hull_of, pose_of
from tumble._engine.types.state import NONE, open_state
from tumble._jit.compile import entry

_OVERDUE = 1 << 62


@entry
def plant_tree(world: int, address: int) -> None:
    """`address` is a blank State with shapes, leaves and nodes enough for those of `world`."""
    state, tree = open_state(world), open_state(address)
    for index in range(state.shapes.count):
        shape, stand_in = state.shapes[index], tree.shapes[index]
        body = state.bodies[shape.body]
        if shape.alive and body.alive:
            stand_in.box, stand_in.leaf = box_around(hull_of(state, shape, pose_of(body))), NONE
            place_leaf(tree, index)
    if tree.nodes.count:
        tree.tree_work = _OVERDUE  # so the next search sorts the leaves into a tree
        first_overlap(tree, tree.nodes[0].box)
