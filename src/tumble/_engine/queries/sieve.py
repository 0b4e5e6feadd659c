"""Which shapes a query may find, and which a body that is cast would pass."""

from tumble._engine.collision.filters import is_one_way
from tumble._engine.joint_graph import next_joint
from tumble._engine.plane import dot, rotate
from tumble._engine.queries.hull import Hull
from tumble._engine.types.data import NONE
from tumble._engine.types.model import Shape
from tumble._engine.types.queries import Query
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec


@inline
def may_find(query: Query, shape: Shape) -> bool:
    return not (
        not shape.layer & query.layers
        or shape.body == query.own
        or (shape.sensor and not query.sensors)
        or (query.ignored.count > 0 and query.ignored[shape.body])
    )


@inline
def _keeps_apart(sim: Sim, own: Shape, other: Shape, index: int) -> bool:
    joint = sim.constraints[index]
    ends = (joint.a == own.body and joint.b == other.body) or (
        joint.b == own.body and joint.a == other.body
    )
    return ends and joint.alive and not joint.collide


@kernel
def passes_through(sim: Sim, query: Query, own: Shape, other: Shape) -> bool:
    """As in a step, but whatever their kinds, so that a kinematic body can feel its way."""
    if (
        (own.sensor and not query.sensors)
        or (own.collision_group and own.collision_group == other.collision_group)
        or (own.layer & other.ignored_layers) | (other.layer & own.ignored_layers)
    ):
        return True
    if sim.joints_changed:  # the bodies' lists are out of date
        for index in range(sim.constraints.count):  # noqa: SIM110
            if _keeps_apart(sim, own, other, index):
                return True
        return False
    edge = sim.bodies[own.body].first_joint
    while edge != NONE:
        if _keeps_apart(sim, own, other, edge >> 1):
            return True
        edge = next_joint(sim, edge)
    return False


@kernel
def passes_one_way(probe: Hull, target: Hull, normal: Vec, heading: Vec, inside: bool) -> bool:
    """A one-way shape stops only what meets it from outside, within 60° of its solid side."""
    if not (is_one_way(probe.shape) or is_one_way(target.shape)):
        return False
    return (
        inside or dot(normal, heading) >= 0 or _is_open(target, normal) or _is_open(probe, -normal)
    )


@inline
def _is_open(hull: Hull, normal: Vec) -> bool:
    side = rotate(hull.pose.rotation, hull.shape.one_way)
    return is_one_way(hull.shape) and dot(side, normal) <= 0.5
