"""The manifold for a tick: as the bodies are at its start, or will be at its middle."""

from tumble._engine.collision.manifold import collide, is_circle
from tumble._engine.collision.recycle import remember
from tumble._engine.dynamics.bounce import (
    heading_of,
    passing_velocity,
)
from tumble._engine.dynamics.passing import check_passing
from tumble._engine.plane import Pose, cross, dot, extent, length, rotate
from tumble._engine.policy import HEMMED_IN
from tumble._engine.runtime.parts import TRACKS
from tumble._engine.tolerances import MARGIN, WALL_PENETRATION
from tumble._engine.types.data import DYNAMIC, Body, Contact
from tumble._engine.types.model import Shape
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline
from tumble._jit.lanes import larger, vec
from tumble._jit.parts import part_of

_SIZES_PER_RADIAN = 4.0
# Sizes a tick, over the tolerance. A hinge has no friction to damp a wobble.
_STEADY, _STEADY_JOINTED = 2.0, 1e-3


@inline
def find_manifold(sim: Sim, contact: Contact, a: Body, b: Body) -> None:
    shape_a, shape_b, manifold = (
        sim.shapes[contact.shape_a],
        sim.shapes[contact.shape_b],
        contact.manifold,
    )
    travel, contact.ahead = vec(0.0, 0.0), 0.0
    # Free bodies that bounce are left wholly to the impact stage, which does not look ahead.
    watched = is_hemmed_in(a, b) if contact.restitution == 0 else a.held or b.held
    if watched and not contact.sensor:
        travel = sim.tick * heading_of(contact, a, b)
    on_track = shape_a.track | shape_b.track != 0 and watched and (a.batched or b.batched)
    solid = not (contact.sensor | contact.one_way | contact.passing | contact.unjoined)
    if on_track and solid and _glides(sim, contact, a, b):
        remember(contact, a, b)
        return
    if contact.loaded and not (a.direct or b.direct):
        turn = larger(_turning(a), _turning(b)) * sim.tick * _SIZES_PER_RADIAN * contact.size
        steady = sim.tolerance * (_STEADY_JOINTED if a.joint_count + b.joint_count else _STEADY)
        # The solver holds levers and normal fixed. Taken at the start of the tick they would lag
        # the motion, and pump energy into anything that rocks.
        if steady * contact.size < larger(length(travel), turn) < 2 * contact.size:
            contact.ahead = 0.5 * sim.tick
    before = manifold.normal
    while True:
        at_a, at_b = _pose_after(a, contact.ahead), _pose_after(b, contact.ahead)
        collide(sim, shape_a, at_a, shape_b, at_b, travel, contact.size, manifold)
        flips = dot(before, manifold.normal) < 0
        if not (contact.ahead and (flips or _is_blow(contact, a, at_a, b, at_b))):
            break
        contact.ahead = 0.0  # they will not go as far as they are heading, maybe through a wall
    remember(contact, a, b)
    check_passing(sim, contact)


@part_of(TRACKS)
def _glides(sim: Sim, contact: Contact, a: Body, b: Body) -> bool:
    """Along a track, maybe onto its next section. If so, the manifold is that at mid-tick."""
    travel, ahead = sim.tick * passing_velocity(a, b), 0.5 * sim.tick
    if extent(travel) < MARGIN * contact.size:
        return False
    shape_a, shape_b = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    at_a, at_b = _pose_after(a, ahead), _pose_after(b, ahead)
    collide(sim, shape_a, at_a, shape_b, at_b, travel, contact.size, contact.manifold)
    glides = abs(dot(travel, contact.manifold.normal)) < 0.5 * contact.size
    contact.ahead = ahead * glides
    return glides


@inline
def _is_blow(contact: Contact, a: Body, at_a: Pose, b: Body, at_b: Pose) -> bool:
    """Whether the gap changes much on the way to those poses."""
    manifold, fastest = contact.manifold, 0.0
    for second in range(max(manifold.count, 1)):
        point, normal = manifold.point2 if second else manifold.point1, manifold.normal
        rate = dot(b.velocity - a.velocity, normal)
        if manifold.count:
            rate += b.angular_velocity * cross(point - at_b.position, normal)
            rate -= a.angular_velocity * cross(point - at_a.position, normal)
        if (
            manifold.count < 2
            or (manifold.gap2 if second else manifold.gap1) < MARGIN * contact.size
        ):
            fastest = larger(fastest, abs(rate))
    return fastest * contact.ahead > WALL_PENETRATION * contact.size


@inline
def _turning(body: Body) -> float:
    return abs(body.angular_velocity) if body.reach > 0 else 0.0


@inline
def _pose_after(body: Body, time: float) -> Pose:
    if time == 0:
        return Pose(body.position, body.rotation)
    half = 0.5 * time * body.angular_velocity if body.reach > 0 else 0.0
    turn = vec(1 - half * half, 2 * half) / (1 + half * half)  # a rotation, without the sine
    return Pose(body.position + time * body.velocity, rotate(turn, body.rotation))


@inline
def _is_link_on_wheel(sim: Sim, link: Shape, wheel: Shape) -> bool:
    body = sim.bodies[link.body]
    large = is_circle(wheel) and wheel.radius > body.reach + 0.5 * body.size
    return large and body.joint_count > 1 and body.kind == DYNAMIC and not link.has_internal_edges


@inline
def wraps(sim: Sim, contact: Contact) -> bool:
    """Then the vector solver finds its manifold in each substep."""
    one, other = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    plain = contact.manifold.count == 1 and not contact.manifold.curved
    return plain and (_is_link_on_wheel(sim, one, other) or _is_link_on_wheel(sim, other, one))


@inline
def is_hemmed_in(a: Body, b: Body) -> bool:
    """Whether other contacts may change these bodies' paths within the tick."""
    if a.held or b.held:
        return True
    return a.kind == b.kind == DYNAMIC and a.pair_count >= HEMMED_IN and b.pair_count >= HEMMED_IN
