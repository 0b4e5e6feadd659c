"""Sand sleeps by tiles. Whatever moves keeps the tiles around it awake for a while."""

import math

from tumble._engine.collision.tree import overlaps
from tumble._engine.dynamics.sleep import wake
from tumble._engine.periodic import wrap_width
from tumble._engine.plane import extent
from tumble._engine.types.data import DYNAMIC, NONE, Body
from tumble._engine.types.particles import TILES, Tile
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, smaller, vec

# In units of √(g·size) and √(size/g).
_CALM_SPEED = 0.01
_CALM_TIME = 10.0
_SIDE = math.isqrt(TILES)


@inline
def whole(value: float) -> int:
    """Rounded down. Grains that have flown absurdly far share the last number."""
    return math.floor(smaller(larger(value, -1e9), 1e9))


@inline
def calm_speed(sim: Sim) -> float:
    return _CALM_SPEED * math.sqrt(sim.bed.gravity * sim.bed.size)


@inline
def _tile(sim: Sim, column: int, row: int) -> Tile:
    return sim.tiles[(row & (_SIDE - 1)) * _SIDE + (column & (_SIDE - 1))]


@inline
def tile_at(sim: Sim, point: Vec) -> Tile:
    scale = 1 / sim.bed.tile
    return _tile(sim, whole(point.x * scale), whole(point.y * scale))


@kernel
def wake_region(sim: Sim, low: Vec, high: Vec) -> None:
    bed, width = sim.bed, wrap_width(sim)
    calm_time = _CALM_TIME * math.sqrt(bed.size / bed.gravity) if bed.gravity > 0 else 0.0
    until = bed.awake_until = larger(bed.awake_until, sim.time + 2 * sim.step_length + calm_time)
    low, high = low / bed.tile - 1, high / bed.tile + 1
    # A sleeper stands firm against its neighbours, which a weightless one has no right to.
    if bed.gravity == 0 or not (high.x - low.x < _SIDE and high.y - low.y < _SIDE):
        bed.all_awake_until = until
        return
    for image in range(-1 if width else 0, 2 if width else 1):
        shift = image * width / bed.tile
        if image and (
            high.x + shift < sim.wrap.x / bed.tile or low.x + shift > sim.wrap.y / bed.tile
        ):
            continue
        for row in range(whole(low.y), whole(high.y) + 1):
            for column in range(whole(low.x + shift), whole(high.x + shift) + 1):
                _tile(sim, column, row).awake_until = until


@inline
def wake_at(sim: Sim, point: Vec) -> None:
    tile = tile_at(sim, point)
    if tile.woken_at != sim.time + sim.tick:
        tile.woken_at = sim.time + sim.tick
        wake_region(sim, point, point)


@kernel
def wake_around(sim: Sim, body: Body, moving: bool) -> bool:
    """Says whether the body is near the sand at all."""
    near, index = False, body.first_shape
    while index != NONE:
        shape, proxy = sim.shapes[index], sim.proxies[index]
        if (
            proxy.in_tree
            and (body.refilter or not shape.sensor)  # it may just have become one
            and (wrap_width(sim) or overlaps(proxy.box, sim.bed.box))
        ):
            near = True
            if moving:
                box = proxy.box if wrap_width(sim) else larger(proxy.box, sim.bed.box)
                wake_region(sim, vec(box.x, box.y), vec(-box.z, -box.w))
        index = shape.next
    return near


@inline
def _wake_what_it_may_strike(sim: Sim, body: Body) -> None:
    """A sleeper has no contacts with grains, so an impact would drive it through them."""
    edge = body.first_edge
    while edge != NONE:
        index, edge = sim.edges[edge].body, sim.edges[edge].next
        other = sim.bodies[index]
        if other.kind == DYNAMIC and not other.awake and wake_around(sim, other, True):
            wake(sim, index)


@kernel
def wake_sand(sim: Sim) -> bool:
    """Says whether the sand takes part in this tick: it is awake, or a body may rest on it."""
    carries = False
    for index in sim.awake:
        body = sim.bodies[index]
        speed = extent(body.velocity) + abs(body.angular_velocity) * body.reach
        moving = body.kind != DYNAMIC or speed > calm_speed(sim)
        carries |= wake_around(sim, body, moving)
        if moving and body.kind == DYNAMIC:
            _wake_what_it_may_strike(sim, body)
    return carries or not sim.may_sleep or sim.time < sim.bed.awake_until
