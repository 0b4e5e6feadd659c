"""Which of an island's contacts are near, and whether each rests or is struck."""

import math

from tumble._engine.collision.manifold import collide
from tumble._engine.collision.materials import sticks
from tumble._engine.collision.recycle import gap_bound, remember
from tumble._engine.direct.contact_rows import add_contact
from tumble._engine.direct.static_friction import start_friction
from tumble._engine.dynamics.bounce import (
    bears_weight,
    closing_speed,
    deepest_gap,
    heading_of,
    least_bounce,
    load_of,
    passing_velocity,
    pressing,
)
from tumble._engine.dynamics.contacts import carry_forces, forgive_overlap
from tumble._engine.dynamics.passing import check_passing
from tumble._engine.dynamics.paths import catch_up
from tumble._engine.periodic import bring_near, put_back
from tumble._engine.plane import Pose, dot, extent
from tumble._engine.policy import LONGEST_APPROACH, foresight, is_sharp, lands_sharply, shows_errors
from tumble._engine.tolerances import (
    BODY_PENETRATION,
    MARGIN,
    SLOP,
    TOUCH,
    WALL_PENETRATION,
)
from tumble._engine.types.data import DYNAMIC, KINEMATIC, NONE, PIVOTS, Body, Contact
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller, vec
from tumble._jit.memory import copy
from tumble._jit.rows import append

APART, RESTING, STRUCK = range(3)
_TOUCHING = 2 * TOUCH


@kernel
def find_near(sim: Sim, time: float, substep: float, closed: int) -> None:
    """List in `sim.near` the contacts that may close, within the island or with the scenery.

    The impact stage has found that one has `closed`, and would again if it were left out.
    """
    sim.near.count = 0
    for index in sim.cluster:
        edge = sim.bodies[index].first_edge
        while edge != NONE:
            other = sim.bodies[sim.edges[edge].body]
            if other.kind != DYNAMIC or (other.in_cluster and edge & 1):
                if other.kind != DYNAMIC and other.awake and other.clock < time:
                    catch_up(sim, other, time)
                _look_at(sim, edge >> 1, substep, edge >> 1 == closed)
            edge = sim.edges[edge].next


@inline
def _find_manifold(
    sim: Sim, contact: Contact, a: Body, b: Body, substep: float, closed: bool
) -> None:
    """It looks ahead, so that nothing trips on a corner, unless the two go round each other."""
    shape_a, shape_b = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    at_a, at_b = Pose(a.position, a.rotation), Pose(b.position, b.rotation)
    sharp, manifold = is_sharp(sim), contact.manifold
    ahead = foresight(sim, substep)
    collide(
        sim, shape_a, at_a, shape_b, at_b, ahead * heading_of(contact, a, b), contact.size, manifold
    )
    pivoted = sharp and contact.touching and contact.marks & PIVOTS != 0
    contact.marks &= ~PIVOTS
    missed = closed and manifold.count == 0
    if missed or ((contact.loaded or contact.touching or sharp) and manifold.at_vertices):
        collide(sim, shape_a, at_a, shape_b, at_b, vec(0.0, 0.0), contact.size, sim.probe)
        if missed:
            copy(sim.probe, manifold)
        elif sim.probe.count and (
            pivoted or dot(sim.probe.normal, manifold.normal) > 1 - 0.5 * SLOP**2
        ):
            copy(sim.probe, manifold)
            contact.marks |= PIVOTS


@inline
def _look_at(sim: Sim, index: int, substep: float, closed: bool) -> None:
    contact = sim.contacts[index]
    a, b, manifold = sim.bodies[contact.a], sim.bodies[contact.b], contact.manifold
    if contact.sensor:
        contact.clearance = 0.0
        return
    home = bring_near(sim, a, b)
    turning = abs(a.angular_velocity) * a.reach + abs(b.angular_velocity) * b.reach
    pulled = substep * extent(a.predicted_acceleration - b.predicted_acceleration)
    reach = (
        1.5 * substep * (extent(b.velocity - a.velocity) + turning + pulled) + MARGIN * contact.size
    )
    contact.clearance = (
        0.0 if contact.loaded | contact.passing | contact.unjoined else gap_bound(contact, a, b)
    )
    if contact.clearance <= reach:
        normal, count, contact.ahead = manifold.normal, manifold.count, 0.0
        _find_manifold(sim, contact, a, b, substep, closed)
        remember(contact, a, b)
        check_passing(sim, contact)
        contact.clearance = manifold.separation
        near = manifold.count > 0 and manifold.separation <= reach and not contact.passing
        carry_forces(contact, near, normal, count)
        if near:
            if contact.restitution > 0:
                forgive_overlap(sim, contact)
            append(sim.near, index)
    contact.solved = False
    put_back(sim, b, home)


@inline
def _closing(contact: Contact, a: Body, b: Body) -> float:
    """Of the deepest point, or of the faster if both touch."""
    manifold = contact.manifold
    closing = closing_speed(a, b, manifold.point1, manifold.normal)
    if manifold.count == 2 and manifold.gap2 < larger(manifold.gap1, 0.0) + TOUCH * contact.size:
        second = closing_speed(a, b, manifold.point2, manifold.normal)
        both = manifold.gap1 < larger(manifold.gap2, 0.0) + TOUCH * contact.size
        return larger(closing, second) if both else second
    return closing


@inline
def _bounces(sim: Sim, contact: Contact, a: Body, b: Body, closing: float) -> bool:
    normal, restitution = contact.manifold.normal, contact.restitution
    if restitution == 0 or closing <= sim.workspace.least_closing or sim.hurried:
        return False
    gap = deepest_gap(contact)
    arrival = closing**2 + 2 * pressing(a, b, normal) * gap * (gap > _TOUCHING * contact.size)
    slowest = least_bounce(sim, a, b, normal, contact.size, restitution, load_of(contact, a, b))
    return restitution**2 * arrival > slowest


@kernel
def _slides_clear(sim: Sim, contact: Contact, a: Body, b: Body, time: float) -> bool:
    """Whether a corner will have passed the end of the face by the `time` that it reaches it."""
    at_a = Pose(a.position + time * a.velocity, a.rotation)
    at_b = Pose(b.position + time * b.velocity, b.rotation)
    shape_a, shape_b = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    collide(sim, shape_a, at_a, shape_b, at_b, vec(0.0, 0.0), contact.size, sim.probe)
    turned = time * (abs(a.angular_velocity) * a.reach + abs(b.angular_velocity) * b.reach)
    return sim.probe.count == 0 or sim.probe.separation > turned + TOUCH * contact.size


@kernel
def _judge(sim: Sim, contact: Contact, a: Body, b: Body, substep: float) -> int:
    """A hard landing waits for its time of impact. For the others, see landings.py."""
    closing, gap = _closing(contact, a, b), deepest_gap(contact)
    hard = closing * substep > LONGEST_APPROACH * contact.size and not sim.hurried
    # One that cannot yield might crush the body, which is to be judged only once they touch.
    hard |= (
        (a.kind == KINEMATIC or b.kind == KINEMATIC)
        and 2 * closing * substep > gap > _TOUCHING * contact.size
        and not (contact.loaded or sim.hurried)
    )
    # A body that slides into the next facet of a curve is turned by that corner alone.
    if gap > _TOUCHING * contact.size and a.kind != b.kind and not sim.hurried:
        speed, rider = extent(passing_velocity(a, b)), a if a.kind == DYNAMIC else b
        wall = sim.shapes[contact.shape_b if a.kind == DYNAMIC else contact.shape_a]
        if wall.has_internal_edges and sim.tolerance * speed < closing < 0.5 * speed:
            # Blocks that abut are seldom a curve, and a tumbling doll would not show it.
            hard |= wall.vertex_count == 2 or shows_errors(
                sim, rider.smooth_time, sim.cluster.count
            )
        if not (hard or contact.loaded) and 2 * closing * substep > gap:
            hard = _slides_clear(sim, contact, a, b, gap / closing)
    if (
        sim.has_sticky
        and not sim.hurried
        and closing * substep > _TOUCHING * contact.size
        and sticks(sim, sim.shapes[contact.shape_a], sim.shapes[contact.shape_b])
    ):
        return APART  # the impact stage welds them
    if hard or _bounces(sim, contact, a, b, closing):
        return STRUCK if gap <= _TOUCHING * contact.size else APART
    if gap <= TOUCH * contact.size and lands_sharply(sim, closing, contact.size):
        return STRUCK
    if contact.restitution > 0 and closing <= 0 and not sim.hurried:  # it may fall back, and bounce
        lowest = (pressing(a, b, contact.manifold.normal) + load_of(contact, a, b)) * substep**2
        return RESTING if gap <= _TOUCHING * contact.size + lowest else APART
    return RESTING


@kernel
def any_struck(sim: Sim, substep: float) -> bool:
    struck = False
    for index in sim.near:
        contact = sim.contacts[index]
        a, b = sim.bodies[contact.a], sim.bodies[contact.b]
        if contact.manifold.separation <= _TOUCHING * contact.size:
            home = bring_near(sim, a, b)
            struck |= _judge(sim, contact, a, b, substep) == STRUCK
            put_back(sim, b, home)
    return struck


@kernel
def add_resting_contacts(sim: Sim, substep: float, forced: int) -> None:
    """The `forced` one has just had an impact, and must not have another at once."""
    for index in sim.near:
        contact = sim.contacts[index]
        a, b, gap = sim.bodies[contact.a], sim.bodies[contact.b], contact.manifold.separation
        home = bring_near(sim, a, b)
        contact.solved = index == forced or _judge(sim, contact, a, b, substep) != APART
        contact.clearance = gap + contact.solved * allowed_depth(a, b, gap)
        if contact.solved:
            add_contact(sim, index, contact.manifold, substep, math.inf, 0.0)
        put_back(sim, b, home)
    if sim.has_special_surfaces:
        start_friction(sim, substep)


@inline
def allowed_depth(a: Body, b: Body, separation: float) -> float:
    """How deep a contact with rows may sink before the impact stage steps in."""
    share = BODY_PENETRATION if a.kind == b.kind else WALL_PENETRATION
    return share * smaller(a.size, b.size) + larger(-separation, 0.0)


@kernel
def add_struck_contacts(sim: Sim, forced: int) -> None:
    """With those that bodies rest on, so that a ball bounces off a crate as off the floor under it.

    Elastic contacts that bear no weight are struck in turn instead, which makes a cradle work.
    """
    for index in sim.near:
        contact = sim.contacts[index]
        a, b, gap = sim.bodies[contact.a], sim.bodies[contact.b], contact.manifold.separation
        # A search that was slow to converge may force one that is still apart.
        slack = _TOUCHING + smaller(larger(gap, 0.0) / contact.size, MARGIN) * (index == forced)
        if gap <= slack * contact.size:
            home = bring_near(sim, a, b)
            closing = _closing(contact, a, b)
            bounces = _bounces(sim, contact, a, b, closing)
            if (
                bounces
                or index == forced
                or lands_sharply(sim, closing, contact.size)
                or contact.restitution == 0
                or sim.hurried
                or bears_weight(sim, contact)
            ):
                add_contact(sim, index, contact.manifold, 0.0, slack, contact.restitution * bounces)
            put_back(sim, b, home)
