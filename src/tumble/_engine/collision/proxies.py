"""The padded box around each shape, which holds it for all of its path through the tick."""

import math

from tumble._engine.collision.distance import corners, half_plane
from tumble._engine.collision.tree import box_between, meets, place_leaf
from tumble._engine.plane import extent, rotate
from tumble._engine.tolerances import MARGIN, PADDING
from tumble._engine.types.data import DYNAMIC, NONE, Body, Proxy
from tumble._engine.types.model import Shape
from tumble._engine.types.scratch import Chunk
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, Vec, larger, pack, smaller, vec
from tumble._jit.memory import prefetch
from tumble._jit.rows import append

KEPT, SHRUNK, OUTGROWN = range(3)
# Ticks of travel that a new box holds beyond this one's. Among many, a long box makes many pairs.
_LEAD, _LEAD_AMONG_MANY, _MANY = 2.5, 1.0, 7
_LONGEST_LEAD = 0.25  # sizes, among many
_FAST = 0.5  # sizes a tick, past which a box in a pile is `carried`


@inline
def _stretch(box: Lanes, travel: Vec) -> Lanes:
    return box + smaller(box_between(travel, travel), 0.0)


@inline
def swept_box(sim: Sim, body: Body, shape: Shape) -> Lanes:
    """The box around a shape on the rest of its path."""
    low = high = body.position
    if body.reach > 0:
        low, high = vec(math.inf, math.inf), vec(-math.inf, -math.inf)
        for index in corners(shape):
            point = body.position + rotate(body.rotation, sim.vertices[index].point)
            low, high = smaller(low, point), larger(high, point)
    if shape.endless:
        low, high = half_plane(high.y, sim.vertices[shape.first_vertex])
    margin = MARGIN * body.size if body.kind == DYNAMIC else 0.0
    return _stretch(box_between(low, high), body.travel) - (shape.radius + body.deviation + margin)


@inline
def _less_shared(box: Lanes, least: Vec, most: Vec, other_travel: Vec) -> Lanes:
    """Shapes that go the same way can meet only if their boxes overlap by the travel they share."""
    shared = larger(larger(smaller(least, other_travel), -larger(most, other_travel)), 0.0)
    return box + pack(shared.x, shared.y, shared.x, shared.y)


@inline
def may_meet(sim: Sim, box: Lanes, least: Vec, most: Vec, other: Proxy) -> bool:
    """Whether any shape in a box is near, if their travels lie between these two."""
    return meets(sim, _less_shared(box, least, most, other.travel), other.box)


@inline
def are_near(sim: Sim, a: Proxy, b: Proxy) -> bool:
    """Then they need a contact."""
    return may_meet(sim, a.box, a.travel, a.travel, b)


@inline
def were_near(sim: Sim, a: Proxy, b: Proxy) -> bool:
    """When pairs were last found."""
    box = _less_shared(a.paired_box, a.paired_travel, a.paired_travel, b.paired_travel)
    return meets(sim, box, b.paired_box)


@inline
def have_just_met(sim: Sim, a: Proxy, b: Proxy) -> bool:
    return are_near(sim, a, b) > were_near(sim, a, b)


@inline
def seek_pairs(sim: Sim, shape: int) -> None:
    if not sim.proxies[shape].moved:
        sim.proxies[shape].moved = True
        append(sim.moved, shape)


@inline
def _padding(body: Body) -> float:
    """The ends of a long thin body move far as it turns, so it gets up to twice as much."""
    if body.kind != DYNAMIC:
        return 0.0
    return PADDING * smaller(larger(3 * body.reach - body.size, body.size), 2 * body.size)


@kernel
def _refit(sim: Sim, body: Body, motion: float, at_start: bool) -> tuple[int, float]:
    """What became of its boxes, and the least room that they leave around its path."""
    padding = _padding(body)
    change, spare = KEPT, math.inf
    lead, carried = _LEAD, at_start and body.batched and extent(body.travel) > _FAST * body.size
    if carried:
        lead, padding = 0.0, 2 * PADDING * body.size
    elif body.pair_count >= _MANY:
        lead = smaller(_LEAD_AMONG_MANY, _LONGEST_LEAD * body.size / extent(body.travel))
    index = body.first_shape
    while index != NONE:
        shape, proxy = sim.shapes[index], sim.proxies[index]
        needed = swept_box(sim, body, shape)
        clearance = needed - proxy.box
        least = smaller(smaller(clearance.x, clearance.y), smaller(clearance.z, clearance.w))
        outgrown = not (proxy.in_tree and least >= 0) or carried or proxy.carried
        if outgrown or clearance.x + clearance.y + clearance.z + clearance.w > 8 * (
            padding + motion
        ):
            if not proxy.in_tree:
                proxy.paired_box = math.nan * needed
            proxy.box, proxy.refitted = _stretch(needed, lead * body.travel) - padding, True
            proxy.carried, proxy.travel = carried, (1.0 * carried) * body.travel
            least, change = padding, max(change, OUTGROWN if outgrown else SHRUNK)
        spare = smaller(spare, least)
        index = shape.next
    # A fast body is looked at again next tick, so that its box shrinks when it stops.
    body.slack = smaller(padding, spare) if motion < padding else 0.0
    return change, spare


@kernel
def _tell_tree(sim: Sim, index: int) -> None:
    index = sim.bodies[index].first_shape
    while index != NONE:
        shape, proxy = sim.shapes[index], sim.proxies[index]
        if proxy.refitted:
            proxy.refitted = False
            place_leaf(sim, index)
            seek_pairs(sim, index)
        index = shape.next


@inline
def cover_path(sim: Sim, index: int, motion: float) -> None:
    """See that a body's boxes hold the rest of its path."""
    if _refit(sim, sim.bodies[index], motion, False)[0] != KEPT:
        _tell_tree(sim, index)


@inline
def cover_path_in(sim: Sim, chunk: Chunk, index: int, motion: float) -> float:
    """As `cover_path`, from any thread. `finish_covering` must follow. Returns the room left."""
    body = sim.bodies[index]
    if motion < body.slack:
        return body.slack - motion
    change, spare = _refit(sim, body, motion, True)
    if change != KEPT:
        sim.picked_bodies[chunk.first + chunk.picked] = index << 1 | (change == OUTGROWN)
        chunk.picked += 1
    return spare


@inline
def finish_covering(sim: Sim) -> None:
    """Leaves the dynamic bodies that had outgrown their boxes in `picked_bodies`."""
    picked, count = sim.picked_bodies, 0
    for chunk in sim.chunks:
        for place in range(chunk.first, chunk.first + chunk.picked):
            index, outgrown = picked[place] >> 1, picked[place] & 1
            _tell_tree(sim, index)
            picked[count] = index
            count += outgrown and sim.bodies[index].kind == DYNAMIC
    picked.count = count


@inline
def prefetch_body(sim: Sim, slot: int) -> None:
    """For a loop over the awake bodies, which lie in any order."""
    last = sim.awake.count - 1
    prefetch(sim.bodies[sim.awake[min(slot + 12, last)]], 6)
    later, soon = (
        sim.bodies[sim.awake[min(slot + 6, last)]],
        sim.bodies[sim.awake[min(slot + 2, last)]],
    )
    if later.slack < 0.5 * PADDING * later.size:
        prefetch(sim.shapes[later.first_shape], 1)
        prefetch(sim.proxies[later.first_shape], 2)
    if (soon.slack <= 0) & (soon.reach > 0):
        prefetch(sim.vertices[sim.shapes[soon.first_shape].first_vertex], 3)
