"""Find where the scenery's shapes adjoin, so that bodies never meet the edges that they share."""

import math

from tumble._engine.collision.distance import corners, edge_end
from tumble._engine.collision.filters import is_one_way
from tumble._engine.collision.proxies import cover_path
from tumble._engine.collision.tracks import distance_to_shape
from tumble._engine.collision.tree import box_between, first_overlap, next_overlap, tighten_tree
from tumble._engine.plane import Pose, dot, extent, left, length, place, rotate, unrotate
from tumble._engine.runtime.parts import SEAMS
from tumble._engine.types.data import DYNAMIC, NONE, STATIC, Body
from tumble._engine.types.model import (
    BURIED,
    DIAGONAL,
    EVEN_CORNERS,
    GENTLE,
    INTERNAL_AT_END,
    INTERNAL_AT_START,
    Shape,
)
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, smaller, vec
from tumble._jit.parts import part_of
from tumble._jit.rows import append

# As shares of an edge: the widest crack that counts as closed, and how far past it to look.
_CRACK, _BEYOND = 1e-5, 1e-3
_KINK = 0.05  # radians by which a curve's end may fall away, since a spline only guesses its slope


@part_of(SEAMS)
def renew_seams(sim: Sim) -> None:
    """Around each edited body: where it was, and where it is."""
    listed = sim.picked_pairs
    listed.count = 0
    _list_around_edited(sim)
    for index in sim.edited:
        body = sim.bodies[index]
        if _may_have_moved(body) and body.alive > body.disabled and body.kind != DYNAMIC:
            body.rotation = vec(math.cos(body.angle), math.sin(body.angle))
            cover_path(sim, index, 0.0)
    tighten_tree(sim)
    _list_around_edited(sim)
    for index in listed:
        sim.proxies[index].unseamed = False
        _find_seams(sim, sim.shapes[index])


@inline
def _may_have_moved(body: Body) -> bool:
    """A kinematic body's own seams last, and one that was static has just been refiltered."""
    is_new = body.first_shape != NONE and math.isnan(body.booked_energy)
    return body.kind == STATIC or body.refilter or is_new


@kernel
def _list_around_edited(sim: Sim) -> None:
    for index in sim.edited:
        if _may_have_moved(sim.bodies[index]):
            _list_around(sim, sim.bodies[index].first_shape)


@kernel
def _list_around(sim: Sim, index: int) -> None:
    while index != NONE:
        shape, proxy = sim.shapes[index], sim.proxies[index]
        matters = shape.neighbor_layers or sim.bodies[shape.body].kind != DYNAMIC
        if proxy.in_tree and matters:
            box = proxy.box - _CRACK * sim.bodies[shape.body].reach
            leaf = first_overlap(sim, box)
            while leaf != NONE:
                near = sim.nodes[leaf].shape
                other, leaf = sim.shapes[near], next_overlap(sim, box, leaf + 1)
                if not sim.proxies[near].unseamed and (
                    other.neighbor_layers or sim.bodies[other.body].kind != DYNAMIC
                ):
                    sim.proxies[near].unseamed = True
                    append(sim.picked_pairs, near)
        index = shape.next


@kernel
def _find_seams(sim: Sim, shape: Shape) -> None:
    body = sim.bodies[shape.body]
    if shape.track:
        return
    pose, shape.neighbor_layers, shape.has_internal_edges = (
        Pose(body.position, body.rotation),
        0,
        False,
    )
    is_sharp = shape.vertex_count > 1 and shape.radius == 0
    for index in corners(shape):
        face = sim.vertices[index]
        face.seams = 0
        if is_sharp and body.kind != DYNAMIC and not shape.sensor:
            start, end = place(pose, face.point), place(pose, edge_end(sim.vertices, shape, index))
            normal, span = rotate(pose.rotation, face.normal), length(end - start)
            face.seams = INTERNAL_AT_START * _goes_on(
                sim, shape, start, -left(normal), normal, span
            )
            face.seams |= INTERNAL_AT_END * _goes_on(sim, shape, end, left(normal), normal, span)
            face.seams |= BURIED * _is_covered(sim, shape, start, end, normal)
            face.seams |= BURIED * (face.internal_edges == DIAGONAL)  # even by a sharp tip
        shape.has_internal_edges |= face.seams | face.internal_edges & ~DIAGONAL != 0


@inline
def _adjoins(sim: Sim, shape: Shape, other: Shape) -> bool:
    body, far = sim.bodies[shape.body], sim.bodies[other.body]
    rigid = shape.body == other.body or body.kind == far.kind == STATIC
    alike = other.ignored_layers & ~shape.ignored_layers == 0 and (
        not other.collision_group or other.collision_group == shape.collision_group
    )
    solid = far.alive > far.disabled and not other.sensor and other.track <= EVEN_CORNERS
    return rigid and alike and solid and other.first_vertex != shape.first_vertex


@kernel
def _distance(sim: Sim, shape: Shape, point: Vec) -> tuple[float, Vec]:
    body = sim.bodies[shape.body]
    distance, normal = distance_to_shape(sim, shape, unrotate(body.rotation, point - body.position))
    return distance, rotate(body.rotation, normal)


@kernel
def _goes_on(sim: Sim, shape: Shape, corner: Vec, onward: Vec, normal: Vec, span: float) -> int:
    """1 if another shape carries a face on past its corner, flat or hollow, and perhaps GENTLE."""
    crack, step = _CRACK * span + 1e-12 * extent(corner), _BEYOND * span
    box = box_between(corner, corner) - crack
    leaf = first_overlap(sim, box)
    while leaf != NONE:
        other, leaf = sim.shapes[sim.nodes[leaf].shape], next_overlap(sim, box, leaf + 1)
        if _adjoins(sim, shape, other) and _distance(sim, other, corner)[0] <= crack:
            distance, away = _distance(sim, other, corner + step * onward)
            nearest = step * onward - distance * away
            fall = 0.1 * crack + _KINK * step * (other.track > 0)
            if distance <= 0.1 * crack or (
                dot(nearest, normal) > -fall and dot(nearest, onward) > 0.3 * step
            ):
                shape.neighbor_layers |= other.layer
                return 1 + GENTLE * (dot(nearest, onward) > 0.75 * step and distance >= 0)
    return 0


@kernel
def _is_covered(sim: Sim, shape: Shape, start: Vec, end: Vec, normal: Vec) -> bool:
    """Whether solid shapes lie against all of an edge."""
    span = length(end - start)
    crack, along, layers = _CRACK * span + 1e-12 * extent(start), left(normal), 0
    done = 2 * crack
    while done < span - 2 * crack:
        point, reach = start + done * along + 2 * crack * normal, 0.0
        box = box_between(point, point)
        leaf = first_overlap(sim, box)
        while leaf != NONE and not reach:
            other, leaf = sim.shapes[sim.nodes[leaf].shape], next_overlap(sim, box, leaf + 1)
            thick = other.endless or (other.vertex_count > 2 and not other.track)
            if thick and _adjoins(sim, shape, other) and is_one_way(other) <= is_one_way(shape):
                reach, layers = _way_out(sim, other, point, along), layers | other.layer
        if not reach:
            return False
        done += reach + 2 * crack
    shape.neighbor_layers |= layers
    return True


@inline
def _way_out(sim: Sim, hull: Shape, point: Vec, heading: Vec) -> float:
    """How far a point inside a hull can go, or 0 if it is outside."""
    body, reach = sim.bodies[hull.body], 1e300
    point, heading = (
        unrotate(body.rotation, point - body.position),
        unrotate(body.rotation, heading),
    )
    for index in corners(hull):
        face = sim.vertices[index]
        depth, leaving = dot(face.normal, face.point - point), dot(face.normal, heading)
        if depth <= 0:
            return 0.0
        reach = smaller(reach, depth / leaving) if leaving > 0 else reach
    return reach
