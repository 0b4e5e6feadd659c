"""Which shapes collide, and how their materials combine."""

import math

from tumble._engine.collision.materials import pair_friction, pair_restitution
from tumble._engine.joint_graph import across_joint, next_joint
from tumble._engine.plane import dot, rotate
from tumble._engine.tolerances import ONE_WAY, WALL_PENETRATION
from tumble._engine.types.data import DYNAMIC, NONE, Body, Contact, Manifold
from tumble._engine.types.model import EVEN_CORNERS, Shape
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger


@kernel
def may_collide(sim: Sim, shape_a: Shape, shape_b: Shape) -> bool:
    a, b = sim.bodies[shape_a.body], sim.bodies[shape_b.body]
    if (
        shape_a.body == shape_b.body
        or (a.kind != DYNAMIC and b.kind != DYNAMIC)
        or (shape_a.collision_group and shape_a.collision_group == shape_b.collision_group)
        or (shape_a.layer & shape_b.ignored_layers) | (shape_b.layer & shape_a.ignored_layers)
    ):
        return False
    if (
        shape_a.track | shape_b.track > EVEN_CORNERS
        and min(shape_a.vertex_count, shape_b.vertex_count) == 1
    ):
        return False  # a disc has only one corner
    edge, other = (
        (a.first_joint, shape_b.body)
        if a.joint_count < b.joint_count
        else (b.first_joint, shape_a.body)
    )
    while edge != NONE:
        if across_joint(sim, edge) == other and not sim.constraints[edge >> 1].collide:
            return False
        edge = next_joint(sim, edge)
    return True


@inline
def pair_rolling_arm(a: Shape, b: Shape) -> float:
    mean_radius = (a.radius + b.radius) / (2 if a.radius > 0 and b.radius > 0 else 1)
    return larger(a.rolling, b.rolling) * mean_radius


@inline
def pair_belt_speed(a: Shape, b: Shape) -> float:
    return a.surface_speed + b.surface_speed


@inline
def is_one_way(shape: Shape) -> bool:
    return shape.one_way.x != 0 or shape.one_way.y != 0


@kernel
def mix_materials(sim: Sim, contact: Contact) -> None:
    a, b = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    contact.friction, contact.restitution = pair_friction(sim, a, b), pair_restitution(sim, a, b)
    contact.rolls_or_conveys = pair_rolling_arm(a, b) + abs(pair_belt_speed(a, b)) > 0
    contact.sensor, contact.one_way = a.sensor or b.sensor, is_one_way(a) or is_one_way(b)
    one, other = sim.bodies[a.body], sim.bodies[b.body]
    contact.has_twins = (
        sim.shapes[one.first_shape].next != NONE or sim.shapes[other.first_shape].next != NONE
    )
    reaches = math.inf if a.endless or b.endless else one.reach + other.reach
    contact.radius_a = a.radius if reaches == 0 and not contact.one_way else 0.0
    contact.outer_radii = reaches + a.radius + b.radius


@inline
def _faces(shape: Shape, body: Body, manifold: Manifold, sign: float) -> bool:
    return (
        not is_one_way(shape)
        or sign * dot(rotate(body.rotation, shape.one_way), manifold.normal) > ONE_WAY
    )


@kernel
def is_solid(sim: Sim, a: Shape, b: Shape, manifold: Manifold, size: float, landed: bool) -> bool:
    """A one-way shape stops only what meets it from outside, within 60° of its solid side.

    What has `landed` on it is borne however deep it is pressed.
    """
    if not (is_one_way(a) or is_one_way(b)):
        return True
    facing = _faces(a, sim.bodies[a.body], manifold, 1.0) and _faces(
        b, sim.bodies[b.body], manifold, -1.0
    )
    return facing and (landed or manifold.separation > -2 * WALL_PENETRATION * size)
