"""Keep what the bodies that a run follows do between its rows: their events, and knots.

A knot is a body's state on either side of a jump, or wherever its acceleration has changed by a
few per cent. So a cubic from each row or knot to the next is true, however far apart the rows are.
"""

import math

from tumble._engine.types.data import DYNAMIC, NONE, Body
from tumble._engine.types.events import Followed
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, lane_sum, larger, pack
from tumble._jit.memory import copy

_BEND = 0.06  # of the peak acceleration
_FADING = 0.98  # of that peak, at each look
_NOISE = 1e-3  # of gravity
_ROUNDING = 1e-9


@inline
def follow_cluster(sim: Sim) -> None:
    """Call before and after the velocities of `sim.cluster` may jump."""
    if sim.followed.count:
        _follow_cluster(sim)


@inline
def follow_edits(sim: Sim) -> None:
    if sim.followed.count:
        _follow_all(sim, True)


@inline
def follow_tick(sim: Sim) -> None:
    """At its end."""
    if sim.followed.count:
        _follow_all(sim, False)


@kernel
def _follow_cluster(sim: Sim) -> None:
    for index in sim.cluster:
        if _is_followed(sim, index):
            _look(sim, sim.followed[sim.follower[index]], False)


@kernel
def _follow_all(sim: Sim, edited: bool) -> None:
    for followed in sim.followed:
        body = sim.bodies[followed.body]
        # Within a step, a ramp's velocity is not the one that the rows have.
        if body.awake and body.on_ramp and not edited:
            continue
        if not sim.is_parked or body.awake:
            _look(sim, followed, edited)
    if sim.knots.count + sim.event_log.count > sim.most_logged:
        sim.followed.count = 0
        sim.followed_until = sim.time - (sim.step_length - sim.remaining)


@kernel
def _look(sim: Sim, followed: Followed, edited: bool) -> None:
    body, last, time = sim.bodies[followed.body], followed.last, sim.time + sim.now
    if body.generation != last.serial:
        followed.gone = True
        _keep(sim, followed)
        return
    pose = pack(body.position.x, body.position.y, body.angle, 0.0)
    rate = pack(body.velocity.x, body.velocity.y, body.angular_velocity, 0.0)
    gain, span = (rate - last.rate) * _rim(body), time - last.time
    # A force that Python works out, such as a field's, comes as slight changes of velocity.
    slight = edited * (2 * _BEND * followed.span) ** 2 * followed.peak
    jumps = False
    if math.isnan(span):
        last.time, jumps = time, True
    elif span > _ROUNDING * sim.tick:
        per_second = 1 / span
        _note_acceleration(sim, followed, gain * per_second, rate * _rim(body) * per_second)
        last.time, followed.span, followed.kept = time, span, False
    elif _squared(gain) > slight or _squared(pose - last.pose) > 0:
        followed.kept, jumps = False, True
        _keep(sim, followed)
    last.pose, last.rate = pose, rate
    if jumps:
        followed.kept, followed.kept_acceleration = False, pack(math.inf, 0.0, 0.0, 0.0)
        _keep(sim, followed)


@inline
def _note_acceleration(sim: Sim, followed: Followed, acceleration: Lanes, scale: Lanes) -> None:
    followed.peak = larger(_squared(acceleration), _FADING**2 * followed.peak)
    noise = (_NOISE * sim.typical_gravity) ** 2 + _squared(_ROUNDING * scale)
    change = _squared(acceleration - followed.kept_acceleration)
    most = _BEND**2 * larger(followed.peak, noise)
    # Near its own peak the acceleration hardly changes, yet a long piece would miss its curve.
    age = 0.5 * followed.looks * (followed.looks + 1)
    if change * age * age > most or followed.keeps_next:
        _keep(sim, followed)
    followed.keeps_next, followed.looks = change > 4 * most, followed.looks + 1
    if followed.kept:
        followed.kept_acceleration, followed.looks = acceleration, 1


@inline
def _keep(sim: Sim, followed: Followed) -> None:
    """Impacts have no bound, so a tick may have more than there is room for."""
    if not followed.kept and sim.knots.count < sim.knots.capacity:
        copy(followed.last, sim.knots[sim.knots.count])
        sim.knots.count += 1
    followed.kept = True


@inline
def _rim(body: Body) -> Lanes:
    return pack(1.0, 1.0, 0.5 * body.size if body.kind == DYNAMIC else 1.0, 0.0)


@inline
def _squared(vector: Lanes) -> float:
    return lane_sum(vector * vector)


@kernel
def log_events(sim: Sim) -> None:
    for event in sim.events:
        if not event.logged and (_is_followed(sim, event.a) or _is_followed(sim, event.b)):
            copy(event, sim.event_log[sim.event_log.count])
            sim.event_log.count += 1
        event.logged = True


@inline
def _is_followed(sim: Sim, index: int) -> bool:
    return index < sim.follower.count and sim.follower[index] != NONE
