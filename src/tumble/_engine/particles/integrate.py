"""The solver's passes over the grains, and what the air does to them."""

import math

from tumble._engine.air.drag import Air, coast, drag_rate
from tumble._engine.collision.tree import box_between
from tumble._engine.gravity import attraction
from tumble._engine.particles.bed import sand_timing
from tumble._engine.particles.grid import grains_in
from tumble._engine.particles.shape_contacts import stop_at_walls
from tumble._engine.particles.sleep import calm_speed, stir_at
from tumble._engine.periodic import wrap_round
from tumble._engine.plane import dot, extent, length
from tumble._engine.types.particles import Grain, Speck, Strip
from tumble._engine.types.state import State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, quad, smaller, vec
from tumble._jit.memory import prefetch

_SHELTER = 4.0  # grains in the six cells above one that keep the air from it


@inline
def _exposure(state: State, speck: Speck) -> float:
    up, above = -1 if state.gravity.y > 0 else 1, 0
    for row in range(1, 3):
        for column in range(speck.column - 1, speck.column + 2):
            above += grains_in(state, column, speck.row + up * row)
    return larger(1 - above / _SHELTER, 0.0)


@kernel
def _drag(state: State, grain: Grain, pull: Vec, exposure: float) -> Vec:
    """Its mean acceleration over the tick, were it free."""
    air = Air(
        pull,
        state.wind,
        grain.linear_drag,
        grain.quadratic_drag,
        grain.reynolds,
        state.curve,
        grain.first_curve_point,
        grain.curve_points,
    )
    airspeed = grain.velocity - state.wind
    rate = exposure * drag_rate(air, length(airspeed))
    return (pull - rate * airspeed) * (coast(rate, state.tick)[0] / state.tick) - pull


@kernel
def start_motes(state: State, strip: Strip) -> None:
    """The first kick is summed in `velocity`, where contacts apply their impulses."""
    specks, zero, still = state.specks, quad(0.0, 0.0, 0.0, 0.0), extent(state.wind) == 0
    substep = sand_timing(state).substep
    for index in range(strip.first, strip.end):
        prefetch(state.grains[specks[min(index + 8, specks.count - 1)].grain], 3)
        speck, mote = specks[index], state.motes[index]
        grain = state.grains[speck.grain]
        mote.velocity = mote.coasting = mote.moved = mote.passage = mote.applied = zero
        speck.pull = speck.drag = vec(0.0, 0.0)
        if speck.asleep:
            continue
        speck.pull = (1 - grain.buoyancy) * state.gravity
        if state.attractors.count:
            speck.pull += attraction(state, 2 * grain.radius, grain.position + 0.5 * speck.travel)
        resting = still and grain.held and extent(speck.travel) < 0.01 * grain.radius
        if grain.linear_drag + grain.quadratic_drag > 0 and not resting:
            exposure = _exposure(state, speck) if grain.sheltered else 1.0
            if exposure:
                speck.drag = _drag(state, grain, speck.pull, exposure)
        kick, inverse_mass = substep * (speck.pull + speck.drag), 1 / grain.mass
        mote.velocity = quad(kick.x, kick.y, 0.0, inverse_mass)
        mote.applied = quad(kick.x, kick.y, 0.0, grain.mass)
        mote.coasting = quad(
            grain.velocity.x, grain.velocity.y, grain.angular_velocity, inverse_mass
        )


@kernel
def release_motes(state: State, strip: Strip) -> None:
    for index in range(strip.first, strip.end):
        mote = state.motes[index]
        mote.kick, mote.velocity = mote.velocity * quad(1.0, 1.0, 1.0, 0.0), mote.coasting


@kernel
def kick_motes(state: State, strip: Strip) -> None:
    share = quad(state.bed.kept, state.bed.kept, state.bed.kept, 1.0)
    for index in range(strip.first, strip.end):
        mote = state.motes[index]
        velocity, applied = mote.velocity, mote.applied
        mote.kick = kick = applied + share * (mote.kick + (velocity - mote.coasting) - applied)
        mote.velocity = mote.coasting = velocity + 0.5 * kick
        mote.passage += velocity


@kernel
def move_and_kick_motes(state: State, strip: Strip) -> None:
    substep = sand_timing(state).substep
    step = quad(substep, substep, substep, 0.0)
    power = vigour = quad(0.0, 0.0, 0.0, 0.0)
    for index in range(strip.first, strip.end):
        mote = state.motes[index]
        velocity, kick = mote.velocity, mote.kick
        mote.moved += step * velocity
        mote.kick = kick + (velocity - mote.coasting)
        mote.velocity = mote.coasting = velocity + 0.5 * kick
        pushed = kick - mote.applied
        impulse = mote.applied.w * pushed
        power, vigour = power + impulse * velocity, vigour + impulse * pushed
    strip.power, strip.vigour = power.x + power.y, vigour.x + vigour.y


@kernel
def finish_motes(state: State, substep: float) -> float:
    """Move the grains. Returns the work that contacts did on them."""
    specks, calm = state.specks, calm_speed(state)
    low, high = vec(math.inf, math.inf), vec(-math.inf, -math.inf)
    crushed, state.bed.crushed = state.bed.crushed, False
    work = squares = fastest = touched = 0.0
    for index in range(specks.count):
        prefetch(state.grains[specks[min(index + 8, specks.count - 1)].grain], 2)
        speck, mote = specks[index], state.motes[index]
        grain = state.grains[speck.grain]
        grain.asleep = speck.asleep
        before, spun = grain.velocity, grain.angular_velocity * grain.radius
        if speck.asleep:
            grain.velocity, grain.angular_velocity = vec(0.0, 0.0), 0.0
        else:
            after, moved = vec(mote.velocity.x, mote.velocity.y), vec(mote.moved.x, mote.moved.y)
            if extent(moved) > extent(speck.travel) + grain.radius:
                share = stop_at_walls(state, grain.position, moved, grain.radius)
                moved, after = share * moved, after if share == 1 else vec(0.0, 0.0)
            grain.slowed = grain.passing != 0 or (speck.squashed and (grain.slowed or crushed))
            state.bed.crushed |= speck.pinched or grain.passing != 0
            if grain.slowed:  # or the grains behind would shoot it out like a pip
                after *= smaller(state.bed.crushing_speed / length(after), 1.0)
            grain.pinched *= speck.pinched
            grain.position, grain.velocity = (
                wrap_round(
                    state, grain.position + moved, grain.mass * (1 - grain.buoyancy), state.ledger
                ),
                after,
            )
            grain.angle, grain.angular_velocity = grain.angle + mote.moved.z, mote.velocity.z
            grain.held, grain.sheltered = speck.touched, speck.crowded

            spin, squared = grain.angular_velocity * grain.radius, dot(after, after)
            gained = 0.5 * (squared - dot(before, before)) + 0.25 * (spin * spin - spun * spun)
            passage = substep * (vec(mote.passage.x, mote.passage.y) + 0.5 * (after - before))
            work += grain.mass * (gained - dot(speck.pull + speck.drag, passage))
            state.ledger.drag -= grain.mass * dot(speck.drag, passage)
            if speck.crowded:
                squares, fastest, touched = squares + squared, larger(fastest, squared), touched + 1
            if extent(after) > calm or extent(moved) > calm * state.tick:
                stir_at(state, grain.position)
        low, high = (
            smaller(low, grain.position - grain.radius),
            larger(high, grain.position + grain.radius),
        )
    state.bed.box = box_between(low, high)
    state.bed.tempo = (
        math.sqrt(larger(squares / larger(touched, 1.0), fastest / 64)) / state.bed.size
    )
    return work
