"""How long a hull is sure to stay clear of a section of a track.

The section lies outside the circle of its greatest curvature that touches it at any point. So a
corner's gap is bounded by a parabola, as that from a plane is.
"""

import math

from tumble._engine.collision.bezier import BEFORE, PAST, WITHIN
from tumble._engine.collision.distance import corners
from tumble._engine.collision.tracks import corner_gap, end_gap, face_gap, takes_corner
from tumble._engine.dynamics.paths import moment_at, velocity_of
from tumble._engine.plane import dot, first_root, length, place, rotate, seen_from
from tumble._engine.runtime.parts import TRACKS
from tumble._engine.tolerances import SLOP, TOUCH
from tumble._engine.types.model import FACES, Shape
from tumble._engine.types.sim import Sim
from tumble._jit.lanes import larger, smaller
from tumble._jit.parts import part_of

_STRIDE = 0.25  # sizes, in which a face may come over a bulge unseen


@part_of(TRACKS)
def safe_time_at_track(
    sim: Sim, a: Shape, b: Shape, time: float, remaining: float, allowed: float, exact: float
) -> float:
    section, hull = (a, b) if a.track else (b, a)
    wall, body, vertices = sim.bodies[section.body], sim.bodies[hull.body], sim.vertices
    frame, at = moment_at(wall, time), moment_at(body, time)
    pose, size, pull = seen_from(frame.pose, at.pose), body.size, length(at.acceleration)
    # The most speed and acceleration of any corner, in the track's frame.
    spin = abs(at.spin - frame.spin) + remaining * abs(body.angular_acceleration)
    speed = length(at.velocity - velocity_of(frame, at.pose.position)) + pull * remaining
    whirl = frame.spin**2 * (length(pose.position) + 2 * speed * remaining)
    speed += whirl * remaining + spin * body.reach
    pull += whirl + 2 * abs(frame.spin) * speed
    pull += (spin * spin + abs(body.angular_acceleration)) * body.reach
    soonest = nearest = math.inf
    for index in corners(hull):
        own = takes_corner(section, hull, index)
        if not (own or section.track == FACES):
            continue
        gap, normal, spot = corner_gap(vertices, section, vertices, hull, pose, index)
        corner, nearest = place(at.pose, vertices[index].point), smaller(nearest, gap)
        parting = velocity_of(at, corner) - velocity_of(frame, corner)
        rate = dot(parting, rotate(frame.pose.rotation, normal))
        bend = pull + speed**2 / larger(1 / section.sharpest - gap - hull.radius, 0.1 * size)
        gap += allowed
        if not own:
            gap = larger(gap, SLOP * size)
        elif gap <= (exact if spot.beyond == WITHIN else TOUCH * size):
            gap = 2 * TOUCH * size  # it touches without striking, and may sink a little
        soonest = smaller(soonest, larger(first_root(gap, rate, -bend), gap / speed))
    if section.track == FACES:
        for which in range(BEFORE, PAST + 1, 2):  # a face may rock on to it from the next section
            gap, normal, end = end_gap(vertices, section, vertices, hull, pose, which)
            point, gap = place(frame.pose, end), larger(gap + allowed, SLOP * size)
            parting = velocity_of(at, point) - velocity_of(frame, point)
            rate = dot(parting, rotate(frame.pose.rotation, normal))
            at_end = first_root(gap, rate, -pull - 2 * spin * speed)
            soonest = smaller(soonest, larger(at_end, gap / speed))
        gap, normal, spot = face_gap(vertices, section, vertices, hull, pose, SLOP * size)
        soonest = smaller(soonest, larger(smaller(nearest, gap), _STRIDE * size) / speed)
        if gap < math.inf:
            point = place(frame.pose, spot.point)
            parting = velocity_of(at, point) - velocity_of(frame, point)
            rate = dot(parting, rotate(frame.pose.rotation, normal))
            gap = gap + allowed if gap + allowed > exact else 2 * TOUCH * size
            rolling = spin**2 / abs(spot.curvature) if spin and spot.beyond == WITHIN else 0.0
            pull += 2 * spin * speed
            at_spot = first_root(gap, rate, -pull - rolling)
            anywhere = first_root(gap, rate - 2 * spin * body.reach, -pull)
            soonest = smaller(soonest, larger(at_spot, anywhere))
    return soonest
