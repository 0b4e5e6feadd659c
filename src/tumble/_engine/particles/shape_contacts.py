"""Contacts between grains and shapes. They are few, and are solved one by one."""

import math

from tumble._engine.collision.manifold import nearest_feature
from tumble._engine.collision.tree import box_between, first_overlap, next_overlap
from tumble._engine.dynamics.sleep import wake
from tumble._engine.events import note_squeeze
from tumble._engine.particles.history import recall, remember
from tumble._engine.periodic import shortest
from tumble._engine.plane import cross, dot, extent, left, length, rotate, unrotate
from tumble._engine.types.particles import WALL, Touch
from tumble._engine.types.solver import IDLE, Timing
from tumble._engine.types.state import DYNAMIC, KINEMATIC, NONE, STATIC, Shape, State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, Vec, larger, pack, quad, smaller, vec
from tumble._jit.memory import clear

# As shares of a grain's radius.
_WALL_DEPTH = 0.8  # no grain goes deeper into a static shape
_SQUEEZE_DEPTH = 0.35  # deeper into a kinematic one, it slips through
# It also does after this long under this many times the weight of the bed's depth.
_SQUEEZE_TIME, _SQUEEZE_LOAD = 0.7, 25.0


@inline
def distance_to(state: State, shape: Shape, point: Vec) -> tuple[float, Vec]:
    """Signed, with the outward normal, in the frame of the shape's body."""
    height, normal, at_corner, corner = nearest_feature(state, shape, point)
    if not at_corner:
        return height - shape.radius, normal
    offset = point - corner
    distance = length(offset)
    return distance - shape.radius, offset / distance if distance > 0 else normal


@inline
def _stops_sand(shape: Shape) -> bool:
    return not shape.sensor and not shape.ignored_layers & 1


@kernel
def find_touches(state: State) -> bool:
    """Says whether they fit."""
    touches, count = state.touches, 0
    for index in range(state.specks.count):
        speck = state.specks[index]
        reach, inside = 2 * speck.radius + extent(speck.travel), False
        box = box_between(speck.position - reach, speck.position + reach)
        leaf = first_overlap(state, box)
        while leaf != NONE:
            near = state.nodes[leaf].shape
            leaf = next_overlap(state, box, leaf + 1)
            shape = state.shapes[near]
            body, grain = state.bodies[shape.body], state.grains[speck.grain]
            if not _stops_sand(shape) or (
                speck.asleep and not (body.awake and body.kind == DYNAMIC)
            ):
                continue
            start = speck.position - body.position
            start = shortest(state, start) if body.kind == DYNAMIC else start
            distance, normal = distance_to(state, shape, unrotate(body.rotation, start))
            if grain.passing == body.serial and distance < speck.radius:
                inside = True
            elif distance < reach + extent(body.travel) + body.wobble:
                if not body.awake and distance < speck.reach + extent(speck.travel):
                    wake(state, shape.body)
                if count < touches.capacity:
                    touch = touches[count]
                    clear(touch)
                    touch.speck, touch.shape, touch.body, touch.start = (
                        index,
                        near,
                        shape.body,
                        start,
                    )
                    touch.normal, touch.gap = rotate(body.rotation, normal), distance - speck.radius
                count += 1
        if not (inside or speck.asleep) and speck.passing:
            state.grains[speck.grain].passing = 0
    state.touches_needed, fits = count, count <= touches.capacity
    touches.count = count * fits
    return fits


@kernel
def fill_touches(state: State, substep: float) -> None:
    for touch in state.touches:
        speck, shape, body = (
            state.specks[touch.speck],
            state.shapes[touch.shape],
            state.bodies[touch.body],
        )
        touch.radius, touch.arm = speck.radius, touch.start - speck.radius * touch.normal
        touch.friction, touch.belt_speed = (
            speck.friction * math.sqrt(shape.friction),
            shape.surface_speed,
        )
        touch.rolling_arm = larger(speck.rolling, shape.rolling) * speck.radius
        touch.inverse_mass = state.motes[touch.speck].velocity.w
        touch.inverse_inertia = 2 * touch.inverse_mass / speck.radius**2
        moves = body.awake and body.kind != STATIC
        touch.mover = state.islands[body.slot].mover if moves else IDLE
        touch.body_inverse_mass, touch.body_inverse_inertia = (
            body.inverse_mass * moves,
            body.inverse_inertia * moves,
        )
        touch.own_inverse_mass, touch.fixed = speck.inverse_mass, body.kind == STATIC
        normal, friction, rolling = recall(state.grains[speck.grain].grips, WALL + touch.shape)
        touch.impulse, touch.friction_impulse, touch.rolling_impulse = (
            substep * normal,
            substep * friction,
            substep * rolling,
        )
        _find_masses(touch)
        _apply(state, touch, False)
        state.movers[touch.mover].kick += _reaction(touch, touch.applied)


@inline
def _find_masses(touch: Touch) -> None:
    linear, turning = touch.own_inverse_mass + touch.body_inverse_mass, touch.body_inverse_inertia
    touch.mass = 1 / (linear + turning * cross(touch.arm, touch.normal) ** 2)
    touch.friction_mass = 1 / (
        linear + 2 * touch.inverse_mass + turning * dot(touch.arm, touch.normal) ** 2
    )
    touch.rolling_mass = 1 / (touch.inverse_inertia + turning + 1e-200)


@inline
def _apply(state: State, touch: Touch, on_body: bool) -> None:
    """Bring what has been applied up to the impulses as they are now."""
    push = touch.impulse * touch.normal + touch.friction_impulse * left(touch.normal)
    torque = touch.rolling_impulse - touch.radius * touch.friction_impulse
    total = pack(push.x, push.y, torque, cross(touch.arm, push) + touch.rolling_impulse)
    change, touch.applied = total - touch.applied, total
    linear = touch.inverse_mass
    state.motes[touch.speck].velocity += quad(
        linear * change.x, linear * change.y, touch.inverse_inertia * change.z, 0.0
    )
    if on_body:
        _push_body(state, touch, change)


@inline
def _reaction(touch: Touch, on_grain: Lanes) -> Lanes:
    linear, turning = -touch.body_inverse_mass, -touch.body_inverse_inertia
    return pack(linear * on_grain.x, linear * on_grain.y, turning * on_grain.w, 0.0)


@inline
def _push_body(state: State, touch: Touch, on_grain: Lanes) -> None:
    if touch.body_inverse_mass:
        state.movers[touch.mover].velocity += _reaction(touch, on_grain)


@inline
def _ease(state: State, touch: Touch, kept: float) -> None:
    """The grain's kick has been eased already."""
    _push_body(state, touch, (kept - 1) * touch.applied)
    touch.applied, touch.impulse = kept * touch.applied, kept * touch.impulse
    touch.friction_impulse, touch.rolling_impulse = (
        kept * touch.friction_impulse,
        kept * touch.rolling_impulse,
    )


@inline
def _solve(state: State, touch: Touch, bias: float, firmness: float) -> None:
    grain, body = state.motes[touch.speck].velocity, state.movers[touch.mover].velocity
    relative = vec(grain.x - body.x, grain.y - body.y) - body.z * left(touch.arm)
    parting = dot(relative, touch.normal) + bias
    if touch.impulse == 0 and parting >= 0:
        return
    touch.impulse = load = larger(firmness * (touch.impulse - touch.mass * parting), 0.0)
    old, limit, turning = touch.rolling_impulse, touch.rolling_arm * load, grain.z - body.z
    touch.rolling_impulse = larger(smaller(old - touch.rolling_mass * turning, limit), -limit)
    rim = touch.radius * (grain.z + touch.inverse_inertia * (touch.rolling_impulse - old))
    slip, limit = dot(relative, left(touch.normal)) - rim + touch.belt_speed, touch.friction * load
    rubbed = touch.friction_impulse
    touch.friction_impulse = larger(
        smaller(touch.friction_impulse - touch.friction_mass * slip, limit), -limit
    )
    slip += (touch.friction_impulse - rubbed) / touch.friction_mass
    turning += (touch.rolling_impulse - old) / touch.rolling_mass
    touch.rubbed = touch.friction_impulse * slip + touch.rolling_impulse * turning
    _apply(state, touch, True)


@kernel
def soft_touch_pass(state: State, timing: Timing, push_speed: float, kept: float) -> None:
    per_substep = 1 / timing.substep
    push_rate, firmness = timing.grains.push_rate, timing.grains.firmness
    for touch in state.touches:
        if kept < 1 and touch.impulse > 0:
            _ease(state, touch, kept)
        if not touch.released:
            bias = larger(larger(per_substep * touch.gap, push_rate * touch.gap), -push_speed)
            _solve(state, touch, bias, firmness if touch.gap < 0.1 * touch.radius else 1.0)
    # The solver yields, but a wall does not: a grain that would go too deep waits this substep.
    for touch in state.touches:
        mote = state.motes[touch.speck]
        approach = timing.substep * dot(vec(mote.velocity.x, mote.velocity.y), touch.normal)
        if touch.fixed and approach < 0 and touch.gap + approach < -_WALL_DEPTH * touch.radius:
            stopped = quad(mote.velocity.x, mote.velocity.y, 0.0, 0.0)
            mote.velocity, mote.coasting = mote.velocity - stopped, mote.coasting - stopped


@kernel
def follow_touches(state: State) -> None:
    """Find each contact afresh, where the grain and the body are now."""
    for touch in state.touches:
        moved, shifted = state.motes[touch.speck].moved, state.movers[touch.mover].moved
        turned, body = state.movers[touch.mover].turned, state.bodies[touch.body]
        rotation = rotate(vec(turned.x, turned.y), body.rotation)
        centre = touch.start + vec(moved.x - shifted.x, moved.y - shifted.y)
        distance, normal = distance_to(state, state.shapes[touch.shape], unrotate(rotation, centre))
        touch.normal, touch.gap = rotate(rotation, normal), distance - touch.radius
        touch.arm = centre - touch.radius * touch.normal
        if touch.body_inverse_inertia:
            _find_masses(touch)
        if (
            body.kind == KINEMATIC
            and touch.gap < -_SQUEEZE_DEPTH * touch.radius
            and not touch.released
        ):
            touch.released = True
            touch.impulse = touch.friction_impulse = touch.rolling_impulse = 0.0
            _apply(state, touch, True)


@kernel
def rigid_touch_pass(state: State, per_substep: float) -> None:
    for touch in state.touches:
        if not touch.released:
            _solve(state, touch, per_substep * larger(touch.gap, 0.0), 1.0)


@kernel
def account_for_touches(state: State, substep: float) -> None:
    """The work of one substep's impulses on bodies and belts."""
    weight = state.bed.gravity * substep  # about what a resting body gets from its grains
    for touch in state.touches:
        if touch.impulse > 0:
            mover, applied = state.movers[touch.mover], touch.applied
            velocity = 0.5 * (mover.velocity + mover.coasting - mover.kick)  # the substep's mean
            work = -(applied.x * velocity.x + applied.y * velocity.y + applied.w * velocity.z)
            belt = -touch.friction_impulse * touch.belt_speed
            state.ledger.work += belt - (work if touch.body_inverse_mass == 0 else 0.0)
            state.ledger.impacts += belt - work + touch.rubbed
            state.bed.power += work - belt
            state.bed.vigour += touch.impulse * weight * (touch.body_inverse_mass > 0)
            state.ledger.friction -= touch.rubbed
            state.seats[touch.mover].pushed = True


@kernel
def keep_touches(state: State, timing: Timing) -> None:
    per_second, bed = 1 / timing.substep, state.bed
    crushing = _SQUEEZE_LOAD * bed.gravity * larger(bed.depth, 10.0)
    for touch in state.touches:
        speck, body = state.specks[touch.speck], state.bodies[touch.body]
        grain = state.grains[speck.grain]
        if (
            body.kind == KINEMATIC
            and touch.impulse * per_second * speck.inverse_mass > crushing
            and not speck.pinched
        ):
            speck.pinched, grain.pinched = True, grain.pinched + state.tick
            touch.released = grain.pinched**2 * bed.gravity > _SQUEEZE_TIME**2 * bed.size
        if touch.released or (speck.pinched and body.kind == KINEMATIC):
            bed.crushing_speed = length(body.velocity) + abs(body.angular_velocity) * length(
                touch.arm
            )
        if touch.released and grain.passing != body.serial:
            grain.passing = body.serial
            note_squeeze(state, touch.body, speck.position)
        elif touch.impulse > 0:
            speck.touched = True
            force, rubbing = per_second * touch.impulse, per_second * touch.friction_impulse
            remember(
                grain.grips, WALL + touch.shape, force, rubbing, per_second * touch.rolling_impulse
            )
        if touch.gap < 0:
            state.seats[touch.mover].pushed = True


@kernel
def stop_at_walls(state: State, start: Vec, moved: Vec, radius: float) -> float:
    """The share of an unforeseen move that stays clear of static shapes."""
    box, share = (
        box_between(start + smaller(moved, 0.0) - radius, start + larger(moved, 0.0) + radius),
        1.0,
    )
    leaf = first_overlap(state, box)
    while leaf != NONE:
        shape = state.shapes[state.nodes[leaf].shape]
        body, done = state.bodies[shape.body], 0.0
        for _ in range(64 if body.kind == STATIC and _stops_sand(shape) else 0):
            point = unrotate(body.rotation, start + done * moved - body.position)
            distance, normal = distance_to(state, shape, point)
            closing, room = (
                -dot(normal, unrotate(body.rotation, moved)),
                distance - (1 - _WALL_DEPTH) * radius,
            )
            if closing <= 0 or done + room / closing >= share:
                break
            if room < 0.01 * radius:
                share = done
                break
            done += room / closing
        leaf = next_overlap(state, box, leaf + 1)
    return share
