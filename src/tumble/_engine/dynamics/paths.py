"""The path of a body through one tick.

A body in free flight follows the exact solution for constant force and linear drag. A held body
has the velocity that the solver left it with, and a `drift` on top that carries it in a straight
line to where the solver put it.
"""

import math
from typing import NamedTuple

from tumble._engine.air.drag import Air, coast, drag_rate, turn_rate
from tumble._engine.air.path import Phase, fly
from tumble._engine.gravity import attraction, orbital_frequency, total_energy_of
from tumble._engine.plane import Pose, cross, dot, extent, left, length
from tumble._engine.runtime.parts import CURVES
from tumble._engine.types.data import DYNAMIC, Body
from tumble._engine.types.ledger import Ledger
from tumble._engine.types.sim import Sim, open_sim
from tumble._engine.water import work_at_sides
from tumble._jit.compile import entry, inline, kernel
from tumble._jit.lanes import Vec, lane_sum, larger, pack, smaller, vec
from tumble._jit.parts import part_of

_ORBIT_STEP = 0.002  # radians


class Moment(NamedTuple):
    """A point on a path, and its derivatives there."""

    pose: Pose
    velocity: Vec
    spin: float
    acceleration: Vec


@inline
def path_end(sim: Sim, body: Body) -> float:
    """Until when its path is known."""
    return smaller(body.end, sim.tick) if body.direct and body.awake else sim.tick


@inline
def applied_acceleration(sim: Sim, body: Body, time: float) -> Vec:
    """Over the time to come: all but the drag that its own velocity adds."""
    pull = _pull(sim, body) + body.drag_rate * sim.wind
    if sim.attractors.count:
        pull += attraction(sim, body.size, body.position + 0.5 * time * body.velocity)
    if _has_lift(body):
        pull += _lift(sim, body, time)
    return pull


@inline
def _dry(sim: Sim, body: Body) -> float:
    return 1 - body.wet if sim.has_water else 1.0


@inline
def _has_lift(body: Body) -> bool:
    return body.quadratic_drag > 0 and body.lift > 0


@inline
def _rim_speed(body: Body, spin: float) -> float:
    """Only circles have lift, and their size is their diameter."""
    return 0.5 * body.size * spin if _has_lift(body) else 0.0


@kernel
def _turn_rate(body: Body, airspeed: Vec, spin: float) -> float:
    rim_speed = _rim_speed(body, spin)
    return turn_rate((1 - body.wet) * body.lift, rim_speed, length(airspeed)) if rim_speed else 0.0


@kernel
def _lift(sim: Sim, body: Body, time: float) -> Vec:
    """On a held body, as it will be halfway through the time to come. Then it does no work."""
    airspeed, spin = body.velocity - sim.wind, body.angular_velocity
    gaining, spinning_up = body.predicted_acceleration, body.predicted_spin_up * body.direct
    if not (body.last_substep > 0 if body.direct else body.held):
        # That is of free flight, and whatever holds it now will leave only the part along its way.
        way, spinning_up = body.velocity, 0.0
        gaining = (dot(gaining, way) / (dot(way, way) + 1e-300)) * way
    turned = 0.5 * time * _turn_rate(body, airspeed, spin)
    ahead = 0.5 * time / (1 + turned * turned)  # a guess from the last lift must not run away
    airspeed, spin = airspeed + ahead * gaining, spin + ahead * spinning_up
    return _turn_rate(body, airspeed, spin) * vec(-airspeed.y, airspeed.x)


@entry
def lift_on(address: int, slot: int) -> tuple[float, float]:
    """The force of lift on a body as it moves now."""
    sim = open_sim(address)
    body = sim.bodies[slot]
    force = body.mass * _lift(sim, body, 0.0)
    return force.x, force.y


@inline
def _pull(sim: Sim, body: Body) -> Vec:
    pull = (1 - body.buoyancy) * sim.gravity + body.inverse_mass * (body.force + body.step_force)
    if sim.has_surroundings:
        force = body.buoyant + body.drag + body.floor_force
        pull += body.attraction + body.inverse_mass * vec(force.x, force.y)
    return pull


@inline
def applied_torque(sim: Sim, body: Body) -> float:
    around = (body.buoyant + body.drag + body.floor_force).z if sim.has_surroundings else 0.0
    return body.torque + body.step_torque + around


@inline
def applied_angular_acceleration(sim: Sim, body: Body) -> float:
    return body.inverse_inertia * applied_torque(sim, body)


@inline
def straighten(body: Body) -> None:
    """Go on at the present velocity."""
    body.acceleration = body.drift = vec(0.0, 0.0)
    body.angular_acceleration = body.angular_drift = body.damping = 0.0


@inline
def plan_flight(sim: Sim, body: Body) -> None:
    """Go on as if nothing were in the way."""
    if body.kind == DYNAMIC or not body.on_ramp:
        straighten(body)
    if body.kind == DYNAMIC:
        body.damping = body.drag_rate = body.linear_drag * _dry(sim, body)
        time = sim.tick - body.clock
        body.acceleration = applied_acceleration(sim, body, time) - body.drag_rate * body.velocity
        body.angular_acceleration = applied_angular_acceleration(sim, body)
        if (body.quadratic_drag > 0 or sim.attractors.count) and time > 0:
            _fit_path(sim, body, time)
        if sim.mutual_gravity and body.clock == 0:
            body.drift += body.orbital_drift


@kernel
def replan_flight(sim: Sim, body: Body) -> None:
    """The same, compiled once for all who seldom call it."""
    plan_flight(sim, body)


@kernel
def _integrate(sim: Sim, body: Body, air: Air, time: float) -> Phase:
    """Leapfrog between the attractors and the air, which keeps an orbit's energy."""
    gone, velocity = vec(0.0, 0.0), body.velocity
    if not sim.attractors.count:
        return fly(air, Phase(gone, velocity), time, 1.0)
    pull, remaining = attraction(sim, body.size, body.position), time
    while remaining > 0:
        frequency = orbital_frequency(sim, body.size, body.position + gone, velocity)
        leap = remaining / larger(math.ceil(smaller(remaining * frequency / _ORBIT_STEP, 1e9)), 1.0)
        gone, velocity = fly(air, Phase(gone, velocity + 0.5 * leap * pull), leap, 1.0)
        pull, remaining = attraction(sim, body.size, body.position + gone), remaining - leap
        velocity += 0.5 * leap * pull
    return Phase(gone, velocity)


@inline
def _air_of(sim: Sim, body: Body, time: float) -> Air:
    dry = _dry(sim, body)
    return Air(
        _pull(sim, body),
        sim.wind,
        dry * body.linear_drag,
        dry * body.quadratic_drag,
        body.reynolds,
        sim.curve,
        body.first_curve_point,
        body.curve_points,
        dry * body.lift,
        _rim_speed(body, body.angular_velocity + 0.5 * time * body.angular_acceleration),
    )


@part_of(CURVES)
def _velocity_after(sim: Sim, body: Body, time: float) -> Vec:
    return _integrate(sim, body, _air_of(sim, body, time), time).velocity


@part_of(CURVES)
def _fit_path(sim: Sim, body: Body, time: float) -> None:
    """Integrate what has no closed form, and bend the path to end in the same state."""
    air, start = _air_of(sim, body, time), body.velocity
    gone, velocity = _integrate(sim, body, air, time)
    gain, extra = velocity - start, gone - time * start

    # The share of the gain that came early fixes the damping, through Langevin's function.
    early = smaller(2 * dot(extra, gain) / (time * dot(gain, gain)) - 1, 1 - 1e-9)
    damped = dot(gain, gain) > 0 and early > 0
    body.damping = 2 * early * (3 - early**2) / (1 - early**2) / time if damped else 0.0
    gained, covered = coast(body.damping, time)
    body.acceleration = gain / gained
    body.drift = (extra - covered * body.acceleration) / time

    # Should a contact hold it, the solver takes the drag at the tick's mean speed as linear.
    mean = _held_velocity(body, air, time) if body.held else gone / time
    body.drag_rate = drag_rate(air, length(mean - air.wind))


@inline
def _held_velocity(body: Body, air: Air, time: float) -> Vec:
    """The mean over that time, if all but drag goes on as in the last tick."""
    rate = body.last_drag_rate
    unfaded = time / coast(rate, time)[0] - rate * time
    pull = rate * (body.velocity - air.wind) + unfaded * body.predicted_acceleration
    held = Air(
        pull,
        air.wind,
        air.linear,
        air.quadratic,
        air.reynolds,
        air.curve,
        air.first,
        air.points,
        0.0,
        0.0,
    )
    return fly(held, Phase(vec(0.0, 0.0), body.velocity), time, 1.0).position / time


@inline
def _turn(body: Body, time: float) -> float:
    return time * (
        body.angular_velocity + body.angular_drift + 0.5 * time * body.angular_acceleration
    )


@inline
def measure_path(body: Body, end: float) -> float:
    """Set `travel`, the chord of the path, and `deviation`, the most a vertex strays from it.

    Returns the most that any vertex moves.
    """
    time = end - body.clock
    gained, gone = coast(body.damping, time)
    body.travel = time * (body.velocity + body.drift) + gone * body.acceleration
    # A parabola sags by a·t²/8; the bound grows to a/γ² as drag takes over.
    sag = extent(body.acceleration) * gained * gained * (0.125 + 0.875 * body.damping * gained)
    spin = abs(body.angular_velocity + body.angular_drift) + time * abs(body.angular_acceleration)
    body.deviation = sag + body.reach * smaller(2.0, spin * time)
    return extent(body.travel) + body.deviation


@inline
def moment_at(body: Body, when: float) -> Moment:
    time = when - body.clock
    gained, gone = coast(body.damping, time)
    velocity = body.velocity + body.drift
    rotation, turn = body.rotation, _turn(body, time)
    if turn != 0 and (body.reach > 0 or body.joint_count):
        rotation = vec(math.cos(body.angle + turn), math.sin(body.angle + turn))
    return Moment(
        Pose(body.position + time * velocity + gone * body.acceleration, rotation),
        velocity + gained * body.acceleration,
        body.angular_velocity + body.angular_drift + time * body.angular_acceleration,
        (1 - body.damping * gained) * body.acceleration,
    )


@inline
def _or_zero(after: float, before: float) -> float:
    return after if abs(after) > 1e-15 * abs(before) else 0.0


@kernel
def _book_surroundings(sim: Sim, body: Body, shift: Vec, turn: float, ledger: Ledger) -> float:
    """Returns the change that they make in the body's own energy."""
    move = pack(shift.x, shift.y, turn, 0.0)
    dragged, rubbed = lane_sum(body.drag * move), lane_sum(body.floor_force * move)
    entered = work_at_sides(sim, body, shift, turn) if sim.waters.count else 0.0
    ledger.drag, ledger.friction, ledger.work = (
        ledger.drag - dragged,
        ledger.friction - rubbed,
        ledger.work + entered,
    )
    return dragged + rubbed + entered + body.mass * dot(body.attraction, shift)


@inline
def move_to(sim: Sim, body: Body, when: float, ledger: Ledger) -> None:
    """Advance the body along its path, and book the work done on it."""
    time = when - body.clock
    moment = moment_at(body, when)
    work = dot(body.force + body.step_force, moment.pose.position - body.position)
    work += (body.torque + body.step_torque) * _turn(body, time) * (body.inverse_inertia > 0)
    ledger.work += work
    if sim.has_surroundings and body.kind == DYNAMIC:
        shift = moment.pose.position - body.position
        work += _book_surroundings(sim, body, shift, _turn(body, time), ledger)
    in_air = body.linear_drag + body.quadratic_drag > 0 and not body.held
    before = total_energy_of(sim, body) if in_air else 0.0
    if body.held and _has_lift(body) and time > 0:  # lift does work only in a wind
        gone = moment.pose.position - body.position
        rate = _turn_rate(body, gone / time - sim.wind, _turn(body, time) / time)
        ledger.drag += body.mass * rate * cross(sim.wind, gone)

    body.angle += _turn(body, time)
    body.position, body.rotation = moment.pose
    velocity = body.velocity + coast(body.damping, time)[0] * body.acceleration
    if body.damping * time > 30:  # all that is left of a stopped body's speed is rounding
        velocity = vec(_or_zero(velocity.x, body.velocity.x), _or_zero(velocity.y, body.velocity.y))
    body.velocity = velocity
    body.angular_velocity += time * body.angular_acceleration
    body.acceleration = moment.acceleration
    body.clock = when
    if body.quadratic_drag:
        body.last_drag_rate = body.drag_rate
    if in_air:
        ledger.drag += before + work - total_energy_of(sim, body)


@kernel
def catch_up(sim: Sim, body: Body, when: float) -> None:
    """`move_to`, within a tick. It is too long to compile into each caller."""
    # A fitted path has the true velocity only at its end, and bounces would add up the error.
    orbits = sim.attractors.count > 0 and body.kind == DYNAMIC and not (body.held or body.drag_rate)
    velocity = _velocity_after(sim, body, when - body.clock) if orbits else body.velocity
    move_to(sim, body, when, sim.ledger)
    if orbits:
        body.velocity = velocity


@inline
def velocity_of(moment: Moment, point: Vec) -> Vec:
    return moment.velocity + moment.spin * left(point - moment.pose.position)
