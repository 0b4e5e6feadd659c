"""Find each body's next impact, and put it in the queue."""

import math

from tumble._engine.collision.contact_graph import ensure_contact, find_contact
from tumble._engine.collision.filters import may_collide
from tumble._engine.collision.materials import pair_restitution
from tumble._engine.collision.proxies import have_just_met, swept_box
from tumble._engine.collision.tree import first_overlap, meets, next_overlap
from tumble._engine.continuous.time_of_impact import least_gap, look, time_of_impact
from tumble._engine.continuous.toi_queue import cancel, propose, propose_substep
from tumble._engine.direct.contacts import allowed_depth
from tumble._engine.dynamics.bounce import is_dead, least_bounce, load_of
from tumble._engine.dynamics.contacts import allowed_penetration
from tumble._engine.dynamics.manifolds import is_hemmed_in
from tumble._engine.dynamics.passing import has_landed_on, is_passing_through
from tumble._engine.plane import dot, extent, length
from tumble._engine.policy import has_had_its_share, is_among_many, strikes_calm_pile
from tumble._engine.runtime.parallel_for import parallel_for, partition
from tumble._engine.tolerances import RIGID_PENETRATION, TOUCH
from tumble._engine.types.data import DYNAMIC, NONE, STATIC, Body, Contact
from tumble._engine.types.scratch import Chunk
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, larger
from tumble._jit.memory import prefetch

_ALL, _STRANGERS, _WALLS = range(3)


@inline
def _is_inside(contact: Contact) -> bool:
    """Of a sensor or a one-way shape, which then has nothing more to say."""
    return (contact.sensor and contact.touching) or is_passing_through(contact)


@inline
def _allowed(
    sim: Sim, a: Body, b: Body, solved: bool, restitution: float, separation: float
) -> float:
    """How deep an overlap is left to the contact solver."""
    if (a.direct or b.direct) and not (a.batched or b.batched):
        return allowed_depth(a, b, separation) if solved else 0.0
    if not solved and a.kind == b.kind == DYNAMIC:
        speed = length(b.velocity - a.velocity)
        crowd = is_among_many(sim, a) or is_among_many(sim, b)
        dead = crowd and is_hemmed_in(a, b) and is_dead(sim, a, b, restitution, speed)
        solved = a.jammed or b.jammed or (dead and not strikes_calm_pile(sim, a, b))
    return allowed_penetration(a, b, separation) if solved else 0.0


@kernel
def _pick_close_calls(sim: Sim, chunk: Chunk) -> None:
    """The contacts whose bodies move far enough to strike."""
    picked, end = sim.picked_refs, chunk.first
    for listed in range(chunk.first, chunk.end):
        ref = sim.refs[listed]
        if 2 * sim.farthest < ref.clearance:  # in a calm pile this settles nearly every contact
            continue
        a, b = sim.bodies[ref.a], sim.bodies[ref.b]
        motion = extent(a.travel - b.travel) + a.deviation + b.deviation
        picked[end] = listed
        end += (motion >= ref.clearance) > ((a.direct & a.awake) | (b.direct & b.awake))
    for place in range(chunk.first, end):
        prefetch(sim.contacts[sim.refs[picked[min(place + 12, end - 1)]].source], 3)
        ref = sim.refs[picked[place]]
        if _may_strike(sim, sim.contacts[ref.source], ref.clearance):
            picked[chunk.first + chunk.picked] = ref.source
            chunk.picked += 1


@inline
def _may_strike(sim: Sim, contact: Contact, clearance: float) -> bool:
    a, b = sim.bodies[contact.a], sim.bodies[contact.b]
    closing = extent(a.travel - b.travel)
    if not contact.solved:
        clearance += _allowed_for(sim, contact, a, b)
    elif not contact.manifold.curved:  # its normal is fresh, and sliding across it does not count
        closing = larger(dot(a.travel - b.travel, contact.manifold.normal), 0.0)
    return not (closing + a.deviation + b.deviation < clearance or _is_inside(contact))


@inline
def _allowed_for(sim: Sim, contact: Contact, a: Body, b: Body) -> float:
    separation = contact.manifold.separation
    return (
        0.0
        if contact.sensor
        else _allowed(sim, a, b, contact.solved, contact.restitution, separation)
    )


@kernel
def schedule_first_impacts(sim: Sim) -> None:
    parallel_for(sim, _pick_close_calls, partition(sim, 0, sim.refs.count, 1024))
    for chunk in sim.chunks:
        for listed in range(chunk.first, chunk.first + chunk.picked):
            contact = sim.contacts[sim.picked_refs[listed]]
            a, b = sim.bodies[contact.a], sim.bodies[contact.b]
            first, second = contact.shape_a, contact.shape_b
            if a.kind != DYNAMIC or (b.kind == DYNAMIC and not a.awake):
                first, second = second, first
            allowed = _allowed_for(sim, contact, a, b)
            time = time_of_impact(
                sim, sim.shapes[first], sim.shapes[second], 0.0, allowed, has_landed_on(contact)
            )
            propose(sim, time, first, second)
    # A body that the solver threw out of its box may meet shapes that it has no contact with.
    for index in sim.picked_bodies:
        _look_ahead(sim, index, 0.0, _STRANGERS)


@inline
def _is_struck(sim: Sim, contact: Contact) -> bool:
    """Whether an impact has set a resting elastic contact closing fast enough to bounce."""
    if contact.restitution == 0:
        return False
    a, b, normal = sim.bodies[contact.a], sim.bodies[contact.b], contact.manifold.normal
    spin = abs(a.angular_velocity) * a.reach + abs(b.angular_velocity) * b.reach
    rebound = contact.restitution * larger(dot(a.velocity - b.velocity, normal) + spin, 0.0)
    return rebound**2 > least_bounce(
        sim, a, b, normal, contact.size, contact.restitution, load_of(contact, a, b)
    )


@inline
def predict(sim: Sim, index: int, time: float) -> None:
    """Put a body's next impact in the queue."""
    cancel(sim, index)
    _look_ahead(sim, index, time, _ALL)
    propose_substep(sim, index)


@inline
def predict_at_walls(sim: Sim, index: int, time: float) -> None:
    _look_ahead(sim, index, time, _WALLS)


@kernel
def _look_ahead(sim: Sim, index: int, time: float, among: int) -> None:
    body = sim.bodies[index]
    own = body.first_shape
    while own != NONE:
        shape = sim.shapes[own]
        box = swept_box(sim, body, shape)
        leaf = first_overlap(sim, box)
        while leaf != NONE:
            near = sim.nodes[leaf].shape
            if among != _STRANGERS or have_just_met(sim, sim.proxies[own], sim.proxies[near]):
                other_shape = sim.shapes[near]
                other = sim.bodies[other_shape.body]
                if (
                    (among != _WALLS or other.kind == STATIC)
                    and not (other.kind == DYNAMIC and has_had_its_share(body, other))
                    and least_gap(sim, shape, other_shape, time) < TOUCH * body.size
                    and _nears(sim, box, near)
                    and may_collide(sim, shape, other_shape)
                ):
                    _predict_pair(sim, own, near, time)
            leaf = next_overlap(sim, box, leaf + 1)
        own = shape.next


@inline
def _predict_pair(sim: Sim, own: int, near: int, time: float) -> None:
    shape, other, solved, separation = sim.shapes[own], sim.shapes[near], False, math.inf
    sensor = shape.sensor or other.sensor
    found = ensure_contact(sim, own, near) if sensor else find_contact(sim, own, near)
    if found != NONE:
        contact = sim.contacts[found]
        if _is_inside(contact):
            return
        solved, separation = (
            contact.solved and (sim.bodies[shape.body].in_cluster or not _is_struck(sim, contact)),
            contact.manifold.separation,
        )
    elif sensor:
        return
    a, b = sim.bodies[shape.body], sim.bodies[other.body]
    allowed = (
        0.0
        if sensor
        else _allowed(sim, a, b, solved, pair_restitution(sim, shape, other), separation)
    )
    landed = found != NONE and has_landed_on(sim.contacts[found])
    propose(sim, time_of_impact(sim, shape, other, time, allowed, landed), own, near)


@inline
def _nears(sim: Sim, box: Lanes, index: int) -> bool:
    """The scenery's own boxes are tight already."""
    shape = sim.shapes[index]
    body = sim.bodies[shape.body]
    return meets(
        sim, box, swept_box(sim, body, shape) if body.kind == DYNAMIC else sim.proxies[index].box
    )


@inline
def _rigid_depth(contact: Contact) -> float:
    return RIGID_PENETRATION * contact.size + larger(-contact.manifold.separation, 0.0)


@inline
def _sinks_unseen(sim: Sim, contact: Contact, closing: float, end: float) -> bool:
    """Rows hold the points that were nearest. As two hulls turn and slide, others come nearer."""
    a, b = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    discs = (a.vertex_count == 1) + (b.vertex_count == 1)
    exact = discs == 2 or (discs == 1 and not contact.manifold.at_vertices)
    if exact or sim.hurried or closing < contact.manifold.separation + _rigid_depth(contact):
        return False
    look(sim, a, b, end)
    return sim.probe.count > 0 and sim.probe.separation < -_rigid_depth(contact)


@kernel
def predict_along_contacts(sim: Sim, index: int, time: float) -> None:
    """For a member of the direct island in `sim.cluster`, whose contacts have their clearances."""
    body = sim.bodies[index]
    following = body.first_edge
    while following != NONE:
        edge, following = following, sim.edges[following].next
        contact, other = sim.contacts[edge >> 1], sim.bodies[sim.edges[edge].body]
        if other.in_cluster and (edge & 1 == 0 or sim.hurried or not other.direct):
            continue  # once for each pair
        sinks = False
        if other.in_cluster or other.kind != DYNAMIC:
            travel, deviation, left = other.travel, other.deviation, body.end - time
            if other.kind != DYNAMIC:
                travel, deviation = (
                    left * other.velocity,
                    left * other.reach * abs(other.angular_velocity),
                )
            travel -= body.travel
            along = dot(travel, contact.manifold.normal) * (1.0 if edge & 1 else -1.0)
            closing = (along if contact.solved else extent(travel)) + deviation + body.deviation
            sinks = contact.solved and _sinks_unseen(sim, contact, closing, body.end)
            if closing < contact.clearance and not sinks:
                continue
        own, near = sim.edges[edge ^ 1].shape, sim.edges[edge].shape
        if not _is_inside(contact) and _nears(sim, swept_box(sim, body, sim.shapes[own]), near):
            allowed = _rigid_depth(contact) if sinks else _allowed_for(sim, contact, body, other)
            shape, landed = sim.shapes[own], has_landed_on(contact)
            when = time_of_impact(sim, shape, sim.shapes[near], time, allowed, landed)
            propose(sim, when, own, near)
