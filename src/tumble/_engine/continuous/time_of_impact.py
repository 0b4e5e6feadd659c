"""When two shapes, each on its body's path, first strike each other.

Conservative advancement: find a separating plane, bound each vertex's gap from below by a
parabola, and jump to the first root. The bound is exact for flight without spin or drag.
"""

import math
from typing import NamedTuple

from tumble._engine.collision.distance import corners
from tumble._engine.collision.filters import is_solid
from tumble._engine.collision.manifold import collide
from tumble._engine.collision.materials import pair_restitution
from tumble._engine.continuous.tracks import safe_time_at_track
from tumble._engine.dynamics.bounce import least_bounce, passing_velocity
from tumble._engine.dynamics.contacts import allowed_penetration
from tumble._engine.dynamics.paths import Moment, moment_at, path_end, velocity_of
from tumble._engine.periodic import shortest, wrap_width
from tumble._engine.plane import (
    Pose,
    closest_approach,
    dot,
    extent,
    first_root,
    left,
    length,
    place,
    rotate,
    unrotate,
)
from tumble._engine.tolerances import EXACT, SLOP, TOUCH
from tumble._engine.types.data import DYNAMIC, NONE, STATIC, Body
from tumble._engine.types.model import Shape
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, smaller

_JUMPS = 100
_HEADING = 1e-20  # of a travel, which then only tells whether corners graze


class _Circle(NamedTuple):
    """One that moves steadily, and holds a shape for the rest of the tick."""

    centre: Vec
    velocity: Vec
    radius: float


@inline
def _span(sim: Sim, body: Body) -> float:
    return body.foresight if body.direct and body.awake else sim.tick


@kernel
def look(sim: Sim, shape_a: Shape, shape_b: Shape, time: float) -> tuple[Moment, Moment]:
    """Fill `sim.probe` with how two shapes meet at `time`."""
    a, b = sim.bodies[shape_a.body], sim.bodies[shape_b.body]
    at_a, at_b = moment_at(a, time), moment_at(b, time)
    if wrap_width(sim) and a.kind == b.kind == DYNAMIC:
        nearest = at_a.pose.position + shortest(sim, at_b.pose.position - at_a.pose.position)
        at_b = Moment(
            Pose(nearest, at_b.pose.rotation), at_b.velocity, at_b.spin, at_b.acceleration
        )
    # As far ahead as the direct solver looked, or it would never see what is struck here.
    ahead = smaller(_span(sim, a), _span(sim, b)) * (1.0 if a.held or b.held else _HEADING)
    travel = ahead * passing_velocity(a, b)
    collide(sim, shape_a, at_a.pose, shape_b, at_b.pose, travel, smaller(a.size, b.size), sim.probe)
    return at_a, at_b


@inline
def _bound(sim: Sim, shape: Shape, time: float) -> _Circle:
    body = sim.bodies[shape.body]
    velocity = body.velocity + body.drift
    centre, radius = body.position + (time - body.clock) * velocity, body.reach + shape.radius
    if body.kind == STATIC:  # a piece of a long chain is far smaller than that
        first = sim.vertices[shape.first_vertex].point
        centre, radius = place(Pose(body.position, body.rotation), first), 0.0
        for index in corners(shape):
            radius = larger(radius, extent(sim.vertices[index].point - first))
        radius += shape.radius
    strays = 0.5 * sim.tick**2 * extent(body.acceleration)
    return _Circle(centre, velocity, math.inf if shape.endless else radius + strays)


@inline
def _horizon(sim: Sim, body: Body) -> float:
    """The queue keeps only a body's first impact, so none after that need be found."""
    return sim.tick if body.queue_place == NONE else smaller(body.impact_time, sim.tick)


@kernel
def least_gap(sim: Sim, shape_a: Shape, shape_b: Shape, time: float) -> float:
    """Until a's horizon, with a circle for each shape but a far larger one."""
    if wrap_width(sim):
        return -math.inf
    a, b = _bound(sim, shape_a, time), _bound(sim, shape_b, time)
    remaining = _horizon(sim, sim.bodies[shape_a.body]) - time
    large, small = (shape_a, b) if a.radius > b.radius else (shape_b, a)
    if larger(a.radius, b.radius) > 3 * small.radius and large.vertex_count > 1 and not large.track:
        return _least_height(sim, large, small, time, remaining)
    travel = remaining * (b.velocity - a.velocity)
    return closest_approach(b.centre - a.centre, travel) - a.radius - b.radius


@inline
def _least_height(sim: Sim, shape: Shape, circle: _Circle, time: float, remaining: float) -> float:
    """Over any one face of a hull."""
    body = sim.bodies[shape.body]
    at = moment_at(body, time)
    offset, velocity = circle.centre - at.pose.position, circle.velocity - at.velocity
    (spin, whirl), speed = _top_spin(body, at, remaining), extent(velocity)
    bend = whirl * (extent(offset) + speed * remaining) + 2 * spin * speed
    start = unrotate(at.pose.rotation, offset)
    travel = unrotate(at.pose.rotation, remaining * (velocity - at.spin * left(offset)))
    height = -math.inf
    for index in corners(shape):
        face = sim.vertices[index]
        sinks = smaller(dot(face.normal, travel), 0.0)
        height = larger(height, dot(face.normal, start - face.point) + sinks)
    strays = 0.5 * remaining**2 * (bend + extent(at.acceleration))
    return height - strays - shape.radius - circle.radius


@kernel
def time_of_impact(
    sim: Sim, shape_a: Shape, shape_b: Shape, time: float, allowed: float, landed: bool
) -> float:
    """The first time from `time` on that the shapes close to an overlap of `allowed`, or infinity.

    A search that is slow to converge returns how far it got, to be taken up again from there.
    """
    a, b, probe = sim.bodies[shape_a.body], sim.bodies[shape_b.body], sim.probe
    size = smaller(a.size, b.size)
    if least_gap(sim, shape_a, shape_b, time) + allowed > TOUCH * size:
        return math.inf
    restitution = pair_restitution(sim, shape_a, shape_b) if allowed == 0 else 0.0
    end = smaller(path_end(sim, a), path_end(sim, b))
    last, piled = smaller(end, _horizon(sim, a)), a.piled or b.piled
    unseen = (0.5 * SLOP if piled else TOUCH) * size  # that they may sink unstruck
    for _ in range(_JUMPS if time <= last else 0):
        at_a, at_b = look(sim, shape_a, shape_b, time)
        sim.work += 1
        remaining = end - time
        # Far from the origin, rounding is coarser than EXACT.
        exact = EXACT * size + 1e-14 * smaller(
            length(at_a.pose.position), length(at_b.pose.position)
        )
        for k in range(probe.count):
            if (probe.gap2 if k else probe.gap1) + allowed > exact:
                continue
            point = probe.point2 if k else probe.point1
            closing = dot(velocity_of(at_a, point) - velocity_of(at_b, point), probe.normal)
            parting = restitution * closing if closing > 0 else closing
            least = least_bounce(sim, a, b, probe.normal, size, restitution, 0.0)
            if parting**2 > least and not (a.jammed or b.jammed):
                strikes = closing > 0
            elif (
                piled
                and allowed == 0
                and a.kind != b.kind
                and not (shape_a.sensor or shape_b.sensor)
            ):
                # With no bounce to follow, the next solve can stop it, as it does its neighbours.
                allowed, restitution = allowed_penetration(a, b, probe.separation), 0.0
                break
            else:
                falling = dot(at_a.acceleration - at_b.acceleration, probe.normal)
                strikes = remaining * (closing + 0.5 * remaining * falling) > unseen
            if strikes:
                return time if is_solid(sim, shape_a, shape_b, probe, size, landed) else math.inf

        leeway = 2 * unseen if probe.count else SLOP * size
        if probe.curved:
            time += safe_time_at_track(sim, shape_a, shape_b, time, remaining, allowed, exact)
        elif probe.flipped:
            time += _safe_time(
                sim, shape_b, at_b, shape_a, at_a, -probe.normal, remaining, allowed, exact, leeway
            )
        else:
            time += _safe_time(
                sim, shape_a, at_a, shape_b, at_b, probe.normal, remaining, allowed, exact, leeway
            )
        if not time <= last:
            break
    return time if time <= last else math.inf


@inline
def _top_spin(body: Body, moment: Moment, remaining: float) -> tuple[float, float]:
    """The fastest that the hull turns, and the most acceleration that gives at unit distance."""
    if body.reach == 0:
        return 0.0, 0.0
    spin = abs(moment.spin) + remaining * abs(body.angular_acceleration)
    return spin, spin * spin + abs(body.angular_acceleration)


@kernel
def _safe_time(
    sim: Sim,
    shape_a: Shape,
    at_a: Moment,
    shape_b: Shape,
    at_b: Moment,
    normal: Vec,
    remaining: float,
    allowed: float,
    exact: float,
    leeway: float,
) -> float:
    """How long all of b is sure to stay outside a plane that touches a and turns with it."""
    a, b = sim.bodies[shape_a.body], sim.bodies[shape_b.body]
    plane = -math.inf
    for index in corners(shape_a):
        plane = larger(plane, dot(normal, rotate(at_a.pose.rotation, sim.vertices[index].point)))
    plane += shape_a.radius + shape_b.radius - allowed

    # Drag fades each acceleration, so count only what is sure to be left of a helpful one.
    toward_a, toward_b = -dot(normal, at_a.acceleration), dot(normal, at_b.acceleration)
    bend = smaller(toward_a, toward_a * larger(1 - a.damping * remaining, 0.0))
    bend += smaller(toward_b, toward_b * larger(1 - b.damping * remaining, 0.0))
    spin_a, whirl_a = _top_spin(a, at_a, remaining)
    spin_b, whirl_b = _top_spin(b, at_b, remaining)
    offset, velocity = at_b.pose.position - at_a.pose.position, at_b.velocity - at_a.velocity
    bend -= whirl_b * b.reach
    if spin_a > 0:
        pull = length(at_a.acceleration) + length(at_b.acceleration)
        speed = length(velocity) + pull * remaining + spin_b * b.reach
        bend -= whirl_a * (length(offset) + b.reach + speed * remaining) + 2 * spin_a * speed
        bend -= pull * smaller(2.0, spin_a * remaining)
        velocity -= at_a.spin * left(offset)

    turning = at_b.spin - at_a.spin if spin_a > 0 else at_b.spin
    soonest = math.inf
    for index in corners(shape_b):
        arm = rotate(at_b.pose.rotation, sim.vertices[index].point)
        gap, rate = dot(normal, offset + arm) - plane, dot(normal, velocity + turning * left(arm))
        if gap <= exact:
            # It touches without striking. Either it is leaving, or it may sink a little.
            gap = 0.0 if rate > 0 and rate * rate > -bend * leeway else leeway
        soonest = smaller(first_root(gap, rate, bend), soonest)
    return soonest
