"""The narrow phase between a section of a track and a rounded hull.

In a bowl each corner of a box has a normal of its own. So a manifold here has one point, and the
section's three shapes take different features of the hull. Where the nearest feature is another
shape's, or meets the next section, the manifold has a separation and no point.
"""

import math

from tumble._engine.collision.bezier import (
    BEFORE,
    PAST,
    WITHIN,
    Spot,
    crossing,
    end_of,
    goes_on,
    lowest_spot,
    nearest_spot,
    side_of,
)
from tumble._engine.collision.bulges import is_gentle
from tumble._engine.collision.distance import corners, distance_to, edge_end, nearest_feature
from tumble._engine.collision.vertices import meet_at_vertices, meeting_normal
from tumble._engine.plane import Pose, cross, dot, left, length, place, rotate, seen_from, unrotate
from tumble._engine.runtime.parts import TRACKS
from tumble._engine.tolerances import EXACT, SLOP
from tumble._engine.types.data import Contact, Manifold
from tumble._engine.types.model import EVEN_CORNERS, FACES, Shape, Vertex
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, Vec, pack, smaller, vec
from tumble._jit.parts import part_of
from tumble._jit.rows import Table


@inline
def section_and_hull(sim: Sim, contact: Contact) -> tuple[Shape, Shape]:
    a, b = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    return (a, b) if a.track else (b, a)


@inline
def takes_corner(section: Shape, hull: Shape, index: int) -> bool:
    """Neighbours are never one shape's."""
    number = index - hull.first_vertex
    odd_one_out = number > 0 and number == hull.vertex_count - 1 and not number & 1
    return section.track == (FACES if odd_one_out else EVEN_CORNERS + (number & 1))


@kernel
def corner_gap(
    ours: Table[Vertex], section: Shape, theirs: Table[Vertex], hull: Shape, pose: Pose, index: int
) -> tuple[float, Vec, Spot]:
    """With the normal towards the hull, which has `pose` in the track's frame."""
    corner = place(pose, theirs[index].point)
    spot = nearest_spot(ours, section, corner)
    distance, normal = length(corner - spot.point), side_of(spot, corner)
    if spot.beyond != WITHIN:
        return (
            distance - hull.radius,
            (corner - spot.point) / distance if distance else normal,
            spot,
        )
    if hull.vertex_count > 1:  # a wall has no inside, so a corner that pokes through is pulled back
        middle = vec(0.0, 0.0)
        for other in corners(hull):
            middle += theirs[other].point / hull.vertex_count
        middle = place(pose, middle)
        if distance < EXACT * length(middle - corner):  # rounding cannot tell the side
            return -hull.radius, side_of(spot, middle), spot
        if _pokes_through(ours, section, corner, middle, spot):
            return -distance - hull.radius, -normal, spot
    return distance - hull.radius, normal, spot


@inline
def _pokes_through(
    ours: Table[Vertex], section: Shape, corner: Vec, middle: Vec, spot: Spot
) -> bool:
    """Whether the track passes between a corner and the hull's middle."""
    depth, height = (
        cross(spot.tangent, corner - spot.point),
        cross(spot.tangent, middle - spot.point),
    )
    if depth * height >= 0:
        return False
    between = corner + depth / (depth - height) * (middle - corner)
    for which in range(BEFORE, PAST + 1, 2):  # or it is a free end that pokes into a face
        at_end = length(end_of(ours, section, which).point - between) < 0.5 * abs(depth)
        if at_end and not goes_on(ours, section, which):
            return False
    beyond, aside = nearest_spot(ours, section, between).beyond, between - spot.point
    shallow = abs(depth) * section.sharpest < 0.3
    if shallow and dot(aside, aside) * section.sharpest <= 0.3 * abs(depth):  # so it is straight
        return beyond == WITHIN or goes_on(ours, section, beyond)
    span = length(middle - corner)
    return crossing(ours, section, corner, (middle - corner) / span, 0.0)[0] < span


@kernel
def face_gap(
    ours: Table[Vertex], section: Shape, theirs: Table[Vertex], hull: Shape, pose: Pose, slop: float
) -> tuple[float, Vec, Spot]:
    """The least over a bulge or a free end of the track, or infinity."""
    best, normal, found = math.inf, vec(0.0, 1.0), end_of(ours, section, BEFORE)
    for index in range(hull.first_vertex - 2, hull.first_vertex + hull.vertex_count):
        at_end = index < hull.first_vertex
        if at_end:
            which = BEFORE if index == hull.first_vertex - 1 else PAST
            spot = end_of(ours, section, which)
            if goes_on(ours, section, which):
                continue
        else:
            spot = lowest_spot(ours, section, rotate(pose.rotation, theirs[index].normal))
        point = unrotate(pose.rotation, spot.point - pose.position)
        height, face, at_corner, _ = nearest_feature(theirs, hull, point)
        if at_end:  # a corner that only clips the end slides past, as from one tile to the next
            tangent = left(theirs[face].normal)
            before, after = point - theirs[face].point, edge_end(theirs, hull, face) - point
            at_corner |= (
                hull.radius == 0 and smaller(dot(before, tangent), dot(after, tangent)) < slop
            )
        if (
            not at_corner
            and (at_end or (face == index and spot.beyond == WITHIN))
            and height < best
        ):
            best, normal, found = height, -rotate(pose.rotation, theirs[face].normal), spot
    return best - hull.radius, normal, found


@kernel
def end_gap(
    ours: Table[Vertex], section: Shape, theirs: Table[Vertex], hull: Shape, pose: Pose, which: int
) -> tuple[float, Vec, Vec]:
    """With the normal and the end. Here a long face may be near, though its corners are far."""
    end = end_of(ours, section, which).point
    gap, normal = distance_to(theirs, hull, unrotate(pose.rotation, end - pose.position))
    return gap, -rotate(pose.rotation, normal), end


@part_of(TRACKS)
def collide_track(
    sim: Sim,
    a: Shape,
    position_a: Vec,
    rotation_a: Vec,
    b: Shape,
    position_b: Vec,
    rotation_b: Vec,
    travel: Vec,
    size: float,
    out: Manifold,
) -> None:
    first, vertices = a.track != 0, sim.vertices
    at_a, at_b = Pose(position_a, rotation_a), Pose(position_b, rotation_b)
    section, frame, hull, at_hull = (a, at_a, b, at_b) if first else (b, at_b, a, at_a)
    pose, best = seen_from(frame, at_hull), math.inf
    stands = is_gentle(sim, 1 / section.sharpest, hull, size)
    for index in corners(hull):
        own = takes_corner(section, hull, index)
        if not (own or section.track == FACES):
            continue
        gap, normal, spot = corner_gap(vertices, section, vertices, hull, pose, index)
        stands &= spot.beyond == WITHIN
        rounds_end = hull.radius > 0 and not goes_on(vertices, section, spot.beyond)
        own &= spot.beyond == WITHIN or rounds_end
        if gap - own * SLOP * size < best:
            best, corner = gap - own * SLOP * size, place(at_hull, vertices[index].point)
            normal, end = rotate(frame.rotation, normal), place(frame, spot.point)
            _fill(out, gap, normal, corner - hull.radius * normal, first, not first)
            out.count = own
            if own and spot.beyond != WITHIN:
                apart = corner - end if first else end - corner
                normal = meeting_normal(apart, hull.radius, travel, size)
                if first:
                    meet_at_vertices(end, 0.0, corner, hull.radius, normal, out)
                else:
                    meet_at_vertices(corner, hull.radius, end, 0.0, normal, out)
    if section.track == FACES and not stands:
        gap, normal, spot = face_gap(vertices, section, vertices, hull, pose, SLOP * size)
        if gap - SLOP * size < best:
            best = gap - SLOP * size
            _fill(out, gap, rotate(frame.rotation, normal), place(frame, spot.point), first, first)
        for which in range(BEFORE, PAST + 1, 2):
            if not goes_on(vertices, section, which):  # a free end is among the faces' gaps
                continue
            gap, normal, end = end_gap(vertices, section, vertices, hull, pose, which)
            if gap < best:
                _fill(out, gap, rotate(frame.rotation, normal), place(frame, end), first, first)
                best, out.count = gap, 0


@inline
def _fill(out: Manifold, gap: float, normal: Vec, point: Vec, first: bool, flipped: bool) -> None:
    out.normal, out.point1, out.separation, out.gap1 = normal if first else -normal, point, gap, gap
    out.count, out.flipped, out.at_vertices = 1, flipped, False


@part_of(TRACKS)
def distance_to_track(sim: Sim, section: Shape, point: Vec) -> Lanes:
    """The normal, and in z the distance. Grains on the next section do not trip on its end."""
    spot = nearest_spot(sim.vertices, section, point)
    distance, normal = length(point - spot.point), side_of(spot, point)
    if spot.beyond != WITHIN and distance and not goes_on(sim.vertices, section, spot.beyond):
        normal = (point - spot.point) / distance
    return pack(normal.x, normal.y, distance, 0.0)


@inline
def distance_to_shape(sim: Sim, shape: Shape, point: Vec) -> tuple[float, Vec]:
    """As `distance_to`, for a hull or a track."""
    if shape.track:
        found = distance_to_track(sim, shape, point)
        return found.z, vec(found.x, found.y)
    return distance_to(sim.vertices, shape, point)
