"""Sand sleeps by tiles. Whatever moves keeps the tiles around it awake for a while."""

import math

from tumble._engine.collision.tree import overlaps
from tumble._engine.periodic import wrap_width
from tumble._engine.plane import extent
from tumble._engine.types.particles import TILES, Tile
from tumble._engine.types.state import DYNAMIC, NONE, Body, State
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
def calm_speed(state: State) -> float:
    return _CALM_SPEED * math.sqrt(state.bed.gravity * state.bed.size)


@inline
def _tile(state: State, column: int, row: int) -> Tile:
    return state.tiles[(row & (_SIDE - 1)) * _SIDE + (column & (_SIDE - 1))]


@inline
def tile_at(state: State, point: Vec) -> Tile:
    scale = 1 / state.bed.tile
    return _tile(state, whole(point.x * scale), whole(point.y * scale))


@kernel
def wake_region(state: State, low: Vec, high: Vec) -> None:
    bed, width = state.bed, wrap_width(state)
    calm_time = _CALM_TIME * math.sqrt(bed.size / bed.gravity) if bed.gravity > 0 else 0.0
    until = bed.awake_until = larger(
        bed.awake_until, state.time + 2 * state.step_length + calm_time
    )
    low, high = low / bed.tile - 1, high / bed.tile + 1
    # A sleeper stands firm against its neighbours, which a weightless one has no right to.
    if bed.gravity == 0 or not (high.x - low.x < _SIDE and high.y - low.y < _SIDE):
        bed.all_awake_until = until
        return
    for image in range(-1 if width else 0, 2 if width else 1):
        shift = image * width / bed.tile
        if image and (
            high.x + shift < state.wrap.x / bed.tile or low.x + shift > state.wrap.y / bed.tile
        ):
            continue
        for row in range(whole(low.y), whole(high.y) + 1):
            for column in range(whole(low.x + shift), whole(high.x + shift) + 1):
                _tile(state, column, row).awake_until = until


@inline
def wake_at(state: State, point: Vec) -> None:
    tile = tile_at(state, point)
    if tile.woken_at != state.time + state.tick:
        tile.woken_at = state.time + state.tick
        wake_region(state, point, point)


@kernel
def wake_around(state: State, body: Body, moving: bool) -> bool:
    """Says whether the body is near the sand at all."""
    near, index = False, body.first_shape
    while index != NONE:
        shape = state.shapes[index]
        if (
            shape.leaf != NONE
            and not shape.sensor
            and (wrap_width(state) or overlaps(shape.box, state.bed.box))
        ):
            near = True
            if moving:
                box = shape.box if wrap_width(state) else larger(shape.box, state.bed.box)
                wake_region(state, vec(box.x, box.y), vec(-box.z, -box.w))
        index = shape.next
    return near


@kernel
def wake_sand(state: State) -> bool:
    """Says whether the sand takes part in this tick: it is awake, or a body may rest on it."""
    carries = False
    for index in state.awake:
        body = state.bodies[index]
        speed = extent(body.velocity) + abs(body.angular_velocity) * body.reach
        moving = body.kind != DYNAMIC or speed > calm_speed(state)
        carries |= wake_around(state, body, moving)
    return carries or not state.may_sleep or state.time < state.bed.awake_until
