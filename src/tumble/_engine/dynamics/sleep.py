"""Islands fall asleep when they have settled, and wake together."""

import math

from tumble._engine.collision.contact_graph import activate
from tumble._engine.dynamics.paths import straighten
from tumble._engine.joint_graph import across_joint, next_joint
from tumble._engine.plane import dot, extent, length
from tumble._engine.types.data import DYNAMIC, NONE, Body
from tumble._engine.types.scratch import Island
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import lane_sum, larger, pack, smaller, vec
from tumble._jit.rows import append

# In units of √(g·size) and √(size/g).
_CALM_SPEED = 1e-3
_STILL_SPEED = 1e-8
_JOINTED_CALM_SPEED = 3e-6  # a slow pendulum seems calm for a long while at the end of each swing
_ROUNDED_JOINTS = 1e-4, 3e-5  # calm and still, above the noise of single precision
_IN_A_PILE = 5e-3, 3e-4  # calm and still, where soft contacts creep
_SHIVER = 5e-2
# The sizes within which it may rock, and for how many calm times. A balance may swing slowly.
_STAY, _JOINTED_STAY = (0.025, 10.0), (0.01, 24.0)
_TURNING = 0.05  # of the calm speed, that a force may add in the calm time
_CALM_TIME = 1.5
_WEIGHTLESS = 1e-6  # sizes a tick, which stand in for that unit, so that rounding is no motion


@inline
def enlist(sim: Sim, index: int) -> None:
    body = sim.bodies[index]
    body.awake, body.slot, body.calm_time = True, sim.awake.count, 0.0
    body.stay = 0.0
    body.clock, body.direct, body.waits = 0.0, False, False
    append(sim.awake, index)


@kernel
def wake(sim: Sim, index: int) -> None:
    """Wake a dynamic body and all that it rests on or carries."""
    if sim.bodies[index].kind == DYNAMIC and not sim.bodies[index].awake:
        enlist(sim, index)
        spread_waking(sim, sim.awake.count - 1)


@kernel
def spread_waking(sim: Sim, slot: int) -> None:
    """Wake whatever touches the bodies from `slot` on in the awake list, their queue."""
    while slot < sim.awake.count:
        edge = sim.bodies[sim.awake[slot]].first_edge
        while edge != NONE:
            activate(sim, edge >> 1)
            other = sim.bodies[sim.edges[edge].body]
            if sim.contacts[edge >> 1].solved and other.kind == DYNAMIC and not other.awake:
                enlist(sim, sim.edges[edge].body)
            edge = sim.edges[edge].next
        edge = sim.bodies[sim.awake[slot]].first_joint
        while edge != NONE:
            other = sim.bodies[across_joint(sim, edge)]
            if other.kind == DYNAMIC and not other.awake:
                enlist(sim, across_joint(sim, edge))
            edge = next_joint(sim, edge)
        slot += 1


@inline
def is_still(body: Body) -> bool:
    linear = (
        abs(body.velocity.x)
        + abs(body.velocity.y)
        + abs(body.predicted_acceleration.x)
        + abs(body.predicted_acceleration.y)
    )
    return linear + abs(body.angular_velocity) + abs(body.angular_acceleration) == 0


@inline
def _calming(sim: Sim, body: Body, pull: float) -> float:
    """One over the time for which it must stay calm."""
    return math.sqrt(pull / body.size) / _CALM_TIME if pull > 0 else 1 / (30 * sim.smoothed_dt)


@inline
def _stays(sim: Sim, body: Body, member: Island, pull: float) -> bool:
    """In one place for long. Soft contacts may keep it rocking or creeping there for ever."""
    island, lever = sim.islands[member.parent], body.reach + body.size / 2
    here = pack(body.position.x, body.position.y, body.angle * lever, 0.0)
    gone, (room, time) = here - body.haunt, _JOINTED_STAY if body.joint_count else _STAY
    distance, passed = math.sqrt(lane_sum(gone * gone)), sim.tick * _calming(sim, body, pull)
    if distance > room * body.size:
        body.haunt, body.stay = here, 0.0
    elif not body.joint_count:
        body.haunt += smaller(room * body.size * passed / (time * distance), 1.0) * gone
    body.stay += passed
    driven = island.motored or island.conveyed or island.sandy or not island.contacts
    return body.stay > time and not driven


@inline
def note_calm(sim: Sim, body: Body, member: Island) -> None:
    """Its part in whether its island sleeps."""
    if body.kind != DYNAMIC or not sim.may_sleep or sim.mutual_gravity:
        member.restless = body.kind == DYNAMIC or not is_still(body)
        return
    # By water, or by a floor that it lies on.
    borne = (
        sim.has_surroundings
        and extent(vec(body.buoyant.x, body.buoyant.y)) + body.floor_friction > 0
    )
    if not (
        body.batched or sim.islands[member.parent].direct or borne
    ):  # one that has just landed has no support yet
        member.restless = body.held or not is_still(body)
        return
    pull = sim.typical_gravity + (body.floor_friction if borne else 0.0)
    if extent(body.force):
        pull += length(body.force) * body.inverse_mass
    rim = body.angular_velocity * (body.reach + body.size / 2)
    speed, unit = dot(body.velocity, body.velocity) + rim * rim, pull * body.size  # both squared
    unit = larger(unit, (_WEIGHTLESS * body.size / sim.smoothed_dt) ** 2)
    if (
        body.batched and body.reach > 0
    ):  # wedged between soft contacts, it has a speed but stays put
        speed = smaller(speed, ((extent(body.travel) + body.deviation) / sim.tick) ** 2)
    calm_speed, still_speed = _IN_A_PILE if body.piled else (_CALM_SPEED, _STILL_SPEED)
    slow = body.batched and speed < _SHIVER**2 * unit
    member.stays = slow and not member.restless and _stays(sim, body, member, pull)
    shivers = slow and body.piled and speed > calm_speed**2 * unit
    if shivers:  # and is calm if that takes it nowhere
        turning = (body.angular_velocity + body.angular_drift) * (body.reach + body.size / 2)
        now = pack(body.travel.x / sim.tick, body.travel.y / sim.tick, turning, 0.0)
        body.wander += smaller(sim.tick * _calming(sim, body, pull), 1.0) * (now - body.wander)
        speed = lane_sum(body.wander * body.wander)
    if speed > calm_speed**2 * unit:
        body.calm_time, body.calm_speed, member.restless = 0.0, 0.0, True
        return
    if extent(body.force):  # which may be turning it round
        gain = extent(body.predicted_acceleration) / _calming(sim, body, pull)
        member.restless |= gain**2 > (_TURNING * calm_speed) ** 2 * unit
    if not shivers:  # as out of an overlap
        speed = larger(speed, dot(body.travel, body.travel) / sim.tick**2)
    if sim.islands[member.parent].jointed or (borne and not body.held):
        calm_speed, still_speed = (
            _ROUNDED_JOINTS if member.rounded else (_JOINTED_CALM_SPEED, still_speed)
        )
    body.calm_time = body.calm_time + sim.tick if speed <= calm_speed**2 * unit else 0.0
    calm = body.calm_time * _calming(sim, body, pull)
    body.calm_speed = larger(body.calm_speed, speed) if calm > 0.5 else 0.0
    member.restless |= calm < 1
    # Slow is not enough: a puck on ice and a pencil about to fall are slow too. Motion must fade.
    earlier = body.calm_speed
    # A shiver or a creep that lasts and lasts is the solver's.
    if body.piled:
        still_speed *= smaller(larger(0.5 * calm, 1.0), 5.0)
        earlier = smaller(earlier, still_speed**2 * unit)
    elif body.held:
        still_speed = larger(still_speed, _STILL_SPEED * smaller(calm**2, 100.0))
    member.speed_drop = 0.5 * earlier + still_speed**2 * unit - speed


@kernel
def put_islands_to_sleep(sim: Sim) -> None:
    islands, kept = sim.islands, 0
    for slot in range(islands.count if sim.may_sleep else 0):
        member = islands[slot]
        if member.parent != slot:
            islands[member.parent].restless |= member.restless
            islands[member.parent].stays &= member.stays
            islands[member.parent].speed_drop += member.speed_drop
    for slot in range(sim.awake.count):
        body = sim.bodies[sim.awake[slot]]
        if slot < islands.count and _has_settled(islands[islands[slot].parent]):
            straighten(body)
            body.velocity = body.travel = body.predicted_acceleration = body.step_force = vec(
                0.0, 0.0
            )
            body.angular_velocity = body.deviation = body.step_torque = 0.0
            body.awake = False
            continue
        if kept < slot:
            sim.awake[kept], body.slot = sim.awake[slot], kept
        kept += 1
    sim.awake.count = kept


@inline
def _has_settled(island: Island) -> bool:
    return island.stays or not (island.restless or island.speed_drop < 0)
