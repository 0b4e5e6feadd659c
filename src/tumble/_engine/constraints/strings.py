"""How a string lies on its wheels.

It lifts off a wheel that it no longer bends round. A wheel that can turn grips it while it is taut
on both sides, and slips under it while it is not.
"""

import math

from tumble._engine.constraints.linkage import (
    list_sums,
    rate_now,
    source_of,
    tangent_of,
    turn_between,
)
from tumble._engine.plane import cross, dot, left, rotate
from tumble._engine.policy import LARGEST_TURN
from tumble._engine.tolerances import TOUCH
from tumble._engine.types.data import DYNAMIC, GRIPS, LIFTED, SLIDES, SPAN, Body, Constraint
from tumble._engine.types.linkages import Sum, Term
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, smaller

_LANDING = 0.5  # radians; a string that bends more has come at the wheel from behind
_SLACK = 4.0  # tolerances × sizes


@inline
def _velocity(body: Body, arm: Vec) -> Vec:
    return body.velocity + body.angular_velocity * left(arm)


@inline
def _swing(sim: Sim, term: Term) -> float:
    """How fast a span turns."""
    a, b = (
        _velocity(sim.bodies[term.a], term.anchor_a),
        _velocity(sim.bodies[term.b], term.anchor_b),
    )
    return cross(term.axis, b - a) / term.length


@kernel
def _wrap_of_lifted(sim: Sim, term: Term, span: Constraint) -> tuple[float, float]:
    """The angle by which the string would bend round a wheel that it is off, and its rate."""
    a, wheel, b = sim.bodies[term.a], sim.bodies[span.b], sim.bodies[term.b]
    arm = rotate(wheel.rotation, span.anchor_b)
    gap = (wheel.position + arm) - (a.position + term.anchor_a)
    before, one = tangent_of(gap, span.radius_b - term.radius_a)
    after, other = tangent_of(term.gap - gap, term.radius_b - span.radius_b)
    if dot(before, term.axis) <= 0 or dot(after, term.axis) <= 0:
        return -math.inf, 0.0
    velocity, side = _velocity(wheel, arm), math.copysign(1.0, span.radius_b)
    rate = cross(after, _velocity(b, term.anchor_b) - velocity) / other
    rate -= cross(before, velocity - _velocity(a, term.anchor_a)) / one
    return side * turn_between(before, after), side * rate


@inline
def _wrap_between(sim: Sim, term: Term, following: Term) -> tuple[float, float]:
    if term.radius_b == 0:  # an eyelet holds it either way
        return math.inf, 0.0
    side = math.copysign(1.0, term.radius_b)
    return side * (following.bearing - term.bearing), side * (
        _swing(sim, following) - _swing(sim, term)
    )


@inline
def _has_wheel(sim: Sim, index: int) -> bool:
    """Whether the next term goes on from this one."""
    more = index + 1 < sim.terms.count and sim.terms[index].kind == SPAN
    return more and sim.constraints[sim.terms[index].last].sibling == sim.terms[index + 1].first


@kernel
def lay_string(sim: Sim, head: int, time: float) -> None:
    """Bring its wraps up to date, for the `time` to come. This uses up `sim.sums`.

    A time of 0 is a jerk, in which it grips its wheels as it snaps taut.
    """
    sim.sums.count = sim.terms.count = 0
    list_sums(sim, head)
    if sim.sums[0].two_way:
        return
    slack = _SLACK * sim.tolerance + TOUCH * (time == 0)
    for index in range(sim.sums.count):
        total = sim.sums[index]
        if total.value + time * rate_now(sim, total) > slack * total.size:
            sim.constraints[sim.terms[total.end - 1].last].wrap = SLIDES
            if index:
                sim.constraints[sim.terms[total.first - 1].last].wrap = SLIDES
        elif source_of(sim, total).load.x > 0 or (time == 0 and rate_now(sim, total) < 0):
            _take_hold(sim, total)
    for index in range(sim.terms.count):
        term = sim.terms[index]
        last, which = sim.constraints[term.last], term.first
        last.bearing = term.bearing
        if _has_wheel(sim, index) and _wrap_between(sim, term, sim.terms[index + 1])[0] < 0:
            last.wrap = LIFTED
        while which != term.last:
            span = sim.constraints[which]
            wrap, rate = _wrap_of_lifted(sim, term, span)
            if 0 < wrap < (_LANDING if rate > 0 else _SLACK * sim.tolerance):
                span.wrap, span.bearing = SLIDES, term.bearing
            which = span.sibling


@inline
def _take_hold(sim: Sim, total: Sum) -> None:
    """Each span between wheels that now grip keeps the string that it has."""
    takes = False
    for index in range(total.first, total.end - 1):
        term = sim.terms[index]
        wheel = sim.bodies[term.b]
        turns = wheel.inverse_inertia > 0 if wheel.kind == DYNAMIC else wheel.angular_velocity != 0
        if turns and term.radius_b:
            sim.constraints[term.last].wrap, takes = GRIPS, True
    for index in range(total.first, total.end if takes else 0):
        term = sim.terms[index]
        which = term.first
        while which != term.last:
            sim.constraints[which].target, which = 0.0, sim.constraints[which].sibling
        sim.constraints[which].target = term.value + total.value / (total.end - total.first)


@kernel
def time_to_next_wrap(sim: Sim, overshoot: float) -> float:
    """Until a string in `sim.terms` meets or leaves a wheel, or a span has swung far."""
    soonest = math.inf
    for index in range(sim.terms.count):
        term = sim.terms[index]
        if term.kind == SPAN and sim.constraints[term.first].load.x > 0:
            soonest, which = smaller(soonest, LARGEST_TURN / abs(_swing(sim, term))), term.first
            if _has_wheel(sim, index):
                wrap, rate = _wrap_between(sim, term, sim.terms[index + 1])
                soonest = smaller(soonest, (abs(wrap) + overshoot) / -rate) if rate < 0 else soonest
            while which != term.last:
                wrap, rate = _wrap_of_lifted(sim, term, sim.constraints[which])
                soonest = smaller(soonest, (abs(wrap) + overshoot) / rate) if rate > 0 else soonest
                which = sim.constraints[which].sibling
    return soonest
