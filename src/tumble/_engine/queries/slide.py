"""Where one hull, sliding in a straight line, meets another.

Two convex shapes first touch at a vertex of one of them, so a ray from each vertex finds it.
"""

import math

from tumble._engine.collision.distance import corners, distance_to
from tumble._engine.plane import Pose, place, rotate, unrotate
from tumble._engine.queries.hull import Hull, separation
from tumble._engine.queries.ray import enter
from tumble._jit.compile import kernel
from tumble._jit.lanes import Vec, smaller, vec

_NUDGE = 1e-5  # of the reach


@kernel
def slide(
    probe: Hull, target: Hull, heading: Vec, reach: float, allowed: float, rounding: float
) -> tuple[float, Vec, Vec]:
    """How far the probe goes, or infinity, and the point and the normal on the target.

    It passes a target that it would overlap by no more than `allowed` within `reach`. If they
    overlap from the start, the distance is below 0 by the depth.
    """
    clearance, normal = separation(probe, target, reach * heading)
    if clearance >= -allowed:
        return math.inf, normal, normal
    gap, normal = separation(probe, target, vec(0.0, 0.0))
    if gap <= rounding:
        sharp = probe.shape.radius + target.shape.radius == 0
        if sharp and gap > -_NUDGE * reach:  # where corners touch, normals tie until it moves
            position = probe.pose.position + (_NUDGE * reach) * heading
            nudged = Hull(probe.shape, Pose(position, probe.pose.rotation), probe.vertices)
            normal = separation(nudged, target, vec(0.0, 0.0))[1]
        return smaller(gap, 0.0), _point_of_overlap(probe, target, normal), normal

    distance, vertex, normal = _first_vertex(probe, target, heading, rounding)
    point = vertex + distance * heading - probe.shape.radius * normal
    if not target.shape.endless:
        back, vertex, facing = _first_vertex(target, probe, -heading, rounding)
        if back < distance:
            return back, vertex - target.shape.radius * facing, -facing
    return distance, point, normal


@kernel
def _first_vertex(
    moving: Hull, still: Hull, heading: Vec, rounding: float
) -> tuple[float, Vec, Vec]:
    """How far the first vertex to arrive goes, where it starts, and the normal that it meets."""
    radius, frame = moving.shape.radius + still.shape.radius, still.pose
    best, first, normal = math.inf, heading, heading
    for index in corners(moving.shape):
        vertex = place(moving.pose, moving.vertices[index].point)
        start = unrotate(frame.rotation, vertex - frame.position)
        distance, met = enter(still, radius, start, unrotate(frame.rotation, heading), rounding)
        if distance < best:
            best, first, normal = distance, vertex, met
    return best, first, rotate(frame.rotation, normal)


@kernel
def _deepest_vertex(of: Hull, within: Hull) -> tuple[float, Vec]:
    best, deepest, frame = math.inf, of.pose.position, within.pose
    for index in corners(of.shape):
        vertex = place(of.pose, of.vertices[index].point)
        gap = distance_to(
            within.vertices, within.shape, unrotate(frame.rotation, vertex - frame.position)
        )[0]
        if gap - of.shape.radius < best:
            best, deepest = gap - of.shape.radius, vertex
    return best, deepest


@kernel
def _point_of_overlap(probe: Hull, target: Hull, normal: Vec) -> Vec:
    gap, vertex = _deepest_vertex(probe, target)
    if not target.shape.endless:
        other_gap, other = _deepest_vertex(target, probe)
        if other_gap < gap:
            return other + target.shape.radius * normal
    return vertex - (probe.shape.radius + gap) * normal
