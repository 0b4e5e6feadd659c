"""Put a query to one shape, and keep the answer if it is the best so far."""

from tumble._engine.plane import Pose, extent, rotate, unrotate
from tumble._engine.queries.hull import ROUNDING, Hull, hull_of, pose_of, separation
from tumble._engine.queries.ray import enter, leave_or_enter
from tumble._engine.queries.slide import slide
from tumble._engine.types.data import NONE
from tumble._engine.types.queries import OVERLAP, RAY, Cast, Query
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, vec
from tumble._jit.rows import append


@inline
def probe_hull(query: Query, index: int, position: Vec) -> Hull:
    pose = Pose(position, query.rotation)
    return Hull(query.shapes[index], pose, query.vertices, query.shapes, query.first_shape)


@kernel
def meet(sim: Sim, query: Query, cast: Cast, index: int, box_distance: float) -> None:
    shape = sim.shapes[index]
    if (
        not shape.layer & query.layers
        or (shape.sensor and not query.sensors)
        or (query.ignored.count > 0 and query.ignored[shape.body])
    ):
        return
    body = sim.bodies[shape.body]
    target = hull_of(sim, shape, pose_of(body))
    scale = extent(cast.start) + extent(body.position) + body.reach + shape.radius
    rounding = ROUNDING * scale
    if query.kind == RAY:
        rotation = target.pose.rotation
        start = unrotate(rotation, cast.start - body.position)
        heading = unrotate(rotation, query.heading)
        if box_distance > rounding:
            distance, normal = enter(target, shape.radius, start, heading)
        else:
            distance, normal = leave_or_enter(target, start, heading, rounding)
        point = cast.start + distance * query.heading
        if shape.endless and distance > 0:  # level 0 has no scale to forgive rounding by
            point = vec(point.x, body.position.y)
        _keep(sim, cast, index, distance, point, rotate(rotation, normal))
    else:
        _meet_probe(sim, query, cast, index, target, rounding)


@kernel
def _meet_probe(
    sim: Sim, query: Query, cast: Cast, index: int, target: Hull, rounding: float
) -> None:
    piece = query.first_shape
    while piece != NONE:
        probe = probe_hull(query, piece, cast.start)
        if query.kind != OVERLAP:
            distance, point, normal = slide(
                probe, target, query.heading, query.length, query.allowed_penetration, rounding
            )
            _keep(sim, cast, index, distance, point, normal)
        elif separation(probe, target, vec(0.0, 0.0))[0] <= rounding:
            append(query.found, target.shape.body)
            return
        piece = probe.shape.next


@inline
def _keep(sim: Sim, cast: Cast, index: int, distance: float, point: Vec, normal: Vec) -> None:
    if not distance <= cast.distance:
        return
    body = sim.shapes[index].body
    serial = sim.bodies[body].generation
    # The older body wins a tie, so that the answer does not depend on the tree.
    tied = distance == cast.distance and cast.serial != 0
    if tied and (serial > cast.serial or (serial == cast.serial and index >= cast.shape)):
        return
    cast.distance, cast.point, cast.normal = distance, point, normal
    cast.serial, cast.body, cast.shape = serial, body, index
