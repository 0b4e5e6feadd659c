"""When a flight reaches the level y = 0, and its bounces there.

A flight is cut into legs on which it only rises or only falls, so no crossing can be stepped over.
"""

import math
from typing import NamedTuple

from tumble._engine.air.drag import Air
from tumble._engine.air.path import Phase, acceleration, adaptive_step, linear_flight, one_step
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import larger, smaller, vec

CROSSED, TURNED, ENDLESS = range(3)
_FOR_EVER = 1e100  # seconds


class Leg(NamedTuple):
    time: float
    end: Phase
    ending: int


class Crossing(NamedTuple):
    time: float  # infinite if it never comes
    end: Phase
    top: float  # the highest y on the way


@inline
def cross_level(air: Air, start: Phase) -> Crossing:
    """The first time that y is 0 again. That is at once, if it starts there and does not rise."""
    weight = -(air.pull.y + air.linear * air.wind.y)
    if air.quadratic == 0 and weight > 0 and start.velocity.y > 0 and start.position.y >= 0:
        return _plain_throw(air, start, weight)
    return _cross_by_legs(air, start)


@inline
def _plain_throw(air: Air, start: Phase, weight: float) -> Crossing:
    """Up and down again under linear drag. Any time past the top leads Newton's method home."""
    rate, height, stop = air.linear, start.position.y, start.velocity.y / weight
    if rate * stop > 1:  # mostly at terminal speed: start on the asymptote
        memory = 1 / rate
        top = height + weight * memory * (stop - memory * math.log(1 + rate * stop))
        guess = rate * height / weight + stop + memory
    else:
        top = linear_flight(air, start, _time_to_stop(rate, stop)).position.y
        guess = stop + math.sqrt(stop * stop + 2 * height / weight)
    time, end, _ = _linear_crossing(air, start, guess)
    return Crossing(time, end, top) if time < math.inf else Crossing(math.inf, start, top)


@inline
def _time_to_stop(rate: float, without_drag: float) -> float:
    return math.log1p(rate * without_drag) / rate if rate * without_drag != 0 else without_drag


@kernel
def _cross_by_legs(air: Air, start: Phase) -> Crossing:
    time, top = 0.0, start.position.y
    if top == 0 and _heading(air, start) <= 0:
        return Crossing(time, start, top)
    while True:
        leg = _linear_leg(air, start) if air.quadratic == 0 else _integrated_leg(air, start)
        if leg.ending == ENDLESS:
            return Crossing(math.inf, start, math.inf if _heading(air, start) > 0 else top)
        time, start, top = time + leg.time, leg.end, larger(top, leg.end.position.y)
        if leg.ending == CROSSED or start.position.y == 0:
            return Crossing(time, start, top)


@inline
def _heading(air: Air, phase: Phase) -> float:
    """1 if it is rising or about to, −1 if falling, and 0 if it hovers."""
    rise = phase.velocity.y if phase.velocity.y != 0 else acceleration(air, phase.velocity).y
    return 1.0 if rise > 0 else -1.0 if rise < 0 else 0.0


@inline
def _arrive(air: Air, phase: Phase, time: float, last: float, ending: int) -> Leg:
    """Take the last, tiny step to an event by Taylor's series, and land on it exactly."""
    change = last * acceleration(air, phase.velocity)
    position, velocity = (
        phase.position + last * (phase.velocity + 0.5 * change),
        phase.velocity + change,
    )
    if ending == CROSSED:
        return Leg(time + last, Phase(vec(position.x, 0.0), velocity), ending)
    return Leg(time + last, Phase(position, vec(velocity.x, 0.0)), ending)


@inline
def _time_at_steady_acceleration(distance: float, speed: float, gaining: float) -> float:
    return 2 * distance / (speed + math.sqrt(speed * speed + 2 * larger(gaining, 0.0) * distance))


@inline
def _linear_leg(air: Air, start: Phase) -> Leg:
    rate, heading = air.linear, _heading(air, start)
    distance, speed = -heading * start.position.y, heading * start.velocity.y
    push = heading * (air.pull.y + rate * air.wind.y)
    if push < 0:
        stop = _time_to_stop(rate, -speed / push)
        if not stop < math.inf:
            return Leg(0.0, start, ENDLESS)
        end = linear_flight(air, start, stop)
        if distance <= 0 or heading * end.position.y < 0:
            return _arrive(air, end, stop, 0.0, TURNED)
    elif distance <= 0 or (push == 0 and speed <= rate * distance):
        return Leg(0.0, start, ENDLESS)

    # The height bends one way throughout, so Newton's method cannot go astray.
    time = _time_at_steady_acceleration(distance, speed, push - rate * speed)
    if rate * time > 2 and push > rate * speed:  # mostly at terminal speed: start on the asymptote
        time = (rate * distance - speed) / push + 1 / rate
    return _linear_crossing(air, start, time)


@inline
def _linear_crossing(air: Air, start: Phase, time: float) -> Leg:
    for _ in range(100):
        end = linear_flight(air, start, time)
        last = -end.position.y / end.velocity.y if end.position.y != 0 else 0.0
        if not abs(last) > 1e-8 * time:
            break
        time += last
    if air.linear * abs(last) > 1e-6:  # too stiff for the series
        return _arrive(air, linear_flight(air, start, time + last), time + last, 0.0, CROSSED)
    return _arrive(air, end, time, last, CROSSED)


@kernel
def _integrated_leg(air: Air, start: Phase) -> Leg:
    heading, time, hint = _heading(air, start), 0.0, math.inf
    nearing = heading * start.position.y < 0
    while heading != 0 and time < _FOR_EVER:
        # Aim a little past the event, lest a step in thin air overshoot it by miles.
        speed, gaining = heading * start.velocity.y, heading * acceleration(air, start.velocity).y
        longest = -speed / gaining if heading * air.pull.y < 0 and gaining < 0 else _FOR_EVER
        if nearing:
            distance = -heading * start.position.y
            longest = smaller(_time_at_steady_acceleration(distance, speed, gaining), longest)
        end, taken, hint = adaptive_step(air, start, hint, 1.5 * longest, 1.0)
        if hint == math.inf:  # at terminal velocity
            if not (nearing and speed > 0 and math.isfinite(end.position.y)):
                break
            wait = -start.position.y / start.velocity.y
            end = Phase(start.position + wait * start.velocity, start.velocity)
            return _arrive(air, end, time + wait, 0.0, CROSSED)

        leg = Leg(taken, end, ENDLESS)
        if heading * end.velocity.y <= 0:
            leg = _locate(air, start, taken, heading, TURNED)
        if nearing and heading * leg.end.position.y >= 0:
            leg = _locate(air, start, leg.time, heading, CROSSED)
        if leg.ending != ENDLESS:
            return Leg(time + leg.time, leg.end, leg.ending)
        time, start = time + taken, end
    return Leg(0.0, start, ENDLESS)


@kernel
def _locate(air: Air, start: Phase, span: float, heading: float, ending: int) -> Leg:
    """Newton's method for an event within one step, kept inside its bracket."""
    early, late, time, phase = 0.0, span, 0.0, start
    for _ in range(100):
        if ending == CROSSED:
            short, rate = -heading * phase.position.y, heading * phase.velocity.y
        else:
            short, rate = heading * phase.velocity.y, -heading * acceleration(air, phase.velocity).y
        early, late = (time, late) if short >= 0 else (early, time)
        last = short / rate
        if (time > 0 or short > 0) and abs(last) <= 1e-6 * (time + last):
            return _arrive(air, phase, time, last, ending)
        time = time + last if early < time + last < late else 0.5 * (early + late)
        phase = one_step(air, start, time, 1.0)[0]
    return _arrive(air, phase, time, 0.0, ending)


@inline
def rebound(end: Phase, restitution: float) -> Phase:
    return Phase(end.position, vec(end.velocity.x, -restitution * end.velocity.y))
