"""The solver's passes over the grains, and what the air does to them."""

import math

from tumble._engine.air.drag import Air, coast, drag_rate
from tumble._engine.collision.tree import box_between
from tumble._engine.gravity import attraction
from tumble._engine.particles.bed import sand_timing
from tumble._engine.particles.grid import grains_in
from tumble._engine.particles.shape_contacts import stop_at_walls
from tumble._engine.particles.sleep import calm_speed, wake_at
from tumble._engine.periodic import wrap_round
from tumble._engine.plane import dot, extent, length
from tumble._engine.types.particles import Grain, GridEntry, Strip
from tumble._engine.types.state import State
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger, quad, smaller, vec
from tumble._jit.memory import prefetch

_SHELTER = 4.0  # grains in the six cells above one that keep the air from it


@inline
def _exposure(state: State, entry: GridEntry) -> float:
    up, above = -1 if state.gravity.y > 0 else 1, 0
    for row in range(1, 3):
        for column in range(entry.column - 1, entry.column + 2):
            above += grains_in(state, column, entry.row + up * row)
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
def start_particles(state: State, strip: Strip) -> None:
    """The first kick is summed in `velocity`, where contacts apply their impulses."""
    entries, zero, still = state.grid_entries, quad(0.0, 0.0, 0.0, 0.0), extent(state.wind) == 0
    substep = sand_timing(state).substep
    for index in range(strip.first, strip.end):
        prefetch(state.grains[entries[min(index + 8, entries.count - 1)].grain], 3)
        entry, particle = entries[index], state.particles[index]
        grain = state.grains[entry.grain]
        particle.velocity = particle.coasting = particle.moved = particle.passage = (
            particle.applied
        ) = zero
        entry.pull = entry.drag = vec(0.0, 0.0)
        if entry.asleep:
            continue
        entry.pull = (1 - grain.buoyancy) * state.gravity
        if state.attractors.count:
            entry.pull += attraction(state, 2 * grain.radius, grain.position + 0.5 * entry.travel)
        resting = still and grain.held and extent(entry.travel) < 0.01 * grain.radius
        if grain.linear_drag + grain.quadratic_drag > 0 and not resting:
            exposure = _exposure(state, entry) if grain.sheltered else 1.0
            if exposure:
                entry.drag = _drag(state, grain, entry.pull, exposure)
        kick, inverse_mass = substep * (entry.pull + entry.drag), 1 / grain.mass
        particle.velocity = quad(kick.x, kick.y, 0.0, inverse_mass)
        particle.applied = quad(kick.x, kick.y, 0.0, grain.mass)
        particle.coasting = quad(
            grain.velocity.x, grain.velocity.y, grain.angular_velocity, inverse_mass
        )


@kernel
def release_particles(state: State, strip: Strip) -> None:
    for index in range(strip.first, strip.end):
        particle = state.particles[index]
        particle.kick, particle.velocity = (
            particle.velocity * quad(1.0, 1.0, 1.0, 0.0),
            particle.coasting,
        )


@kernel
def kick_particles(state: State, strip: Strip) -> None:
    share = quad(state.bed.kept, state.bed.kept, state.bed.kept, 1.0)
    for index in range(strip.first, strip.end):
        particle = state.particles[index]
        velocity, applied = particle.velocity, particle.applied
        particle.kick = kick = applied + share * (
            particle.kick + (velocity - particle.coasting) - applied
        )
        particle.velocity = particle.coasting = velocity + 0.5 * kick
        particle.passage += velocity


@kernel
def move_and_kick_particles(state: State, strip: Strip) -> None:
    substep = sand_timing(state).substep
    step = quad(substep, substep, substep, 0.0)
    power = impulse_energy = quad(0.0, 0.0, 0.0, 0.0)
    for index in range(strip.first, strip.end):
        particle = state.particles[index]
        velocity, kick = particle.velocity, particle.kick
        particle.moved += step * velocity
        particle.kick = kick + (velocity - particle.coasting)
        particle.velocity = particle.coasting = velocity + 0.5 * kick
        pushed = kick - particle.applied
        impulse = particle.applied.w * pushed
        power, impulse_energy = power + impulse * velocity, impulse_energy + impulse * pushed
    strip.power, strip.impulse_energy = power.x + power.y, impulse_energy.x + impulse_energy.y


@kernel
def finish_particles(state: State, substep: float) -> float:
    """Move the grains. Returns the work that contacts did on them."""
    entries, calm = state.grid_entries, calm_speed(state)
    low, high = vec(math.inf, math.inf), vec(-math.inf, -math.inf)
    crushed, state.bed.crushed = state.bed.crushed, False
    work = squares = fastest = touched = 0.0
    for index in range(entries.count):
        prefetch(state.grains[entries[min(index + 8, entries.count - 1)].grain], 2)
        entry, particle = entries[index], state.particles[index]
        grain = state.grains[entry.grain]
        grain.asleep = entry.asleep
        before, spun = grain.velocity, grain.angular_velocity * grain.radius
        if entry.asleep:
            grain.velocity, grain.angular_velocity = vec(0.0, 0.0), 0.0
        else:
            after, moved = (
                vec(particle.velocity.x, particle.velocity.y),
                vec(particle.moved.x, particle.moved.y),
            )
            if extent(moved) > extent(entry.travel) + grain.radius:
                share = stop_at_walls(state, grain.position, moved, grain.radius)
                moved, after = share * moved, after if share == 1 else vec(0.0, 0.0)
            grain.slowed = grain.passing != 0 or (entry.squashed and (grain.slowed or crushed))
            state.bed.crushed |= entry.pinched or grain.passing != 0
            if grain.slowed:  # or the grains behind would shoot it out like a pip
                after *= smaller(state.bed.crushing_speed / length(after), 1.0)
            grain.pinched *= entry.pinched
            grain.position, grain.velocity = (
                wrap_round(
                    state, grain.position + moved, grain.mass * (1 - grain.buoyancy), state.ledger
                ),
                after,
            )
            grain.angle, grain.angular_velocity = (
                grain.angle + particle.moved.z,
                particle.velocity.z,
            )
            grain.held, grain.sheltered = entry.touched, entry.crowded

            spin, squared = grain.angular_velocity * grain.radius, dot(after, after)
            gained = 0.5 * (squared - dot(before, before)) + 0.25 * (spin * spin - spun * spun)
            passage = substep * (
                vec(particle.passage.x, particle.passage.y) + 0.5 * (after - before)
            )
            work += grain.mass * (gained - dot(entry.pull + entry.drag, passage))
            state.ledger.drag -= grain.mass * dot(entry.drag, passage)
            if entry.crowded:
                squares, fastest, touched = squares + squared, larger(fastest, squared), touched + 1
            if extent(after) > calm or extent(moved) > calm * state.tick:
                wake_at(state, grain.position)
        low, high = (
            smaller(low, grain.position - grain.radius),
            larger(high, grain.position + grain.radius),
        )
    state.bed.box = box_between(low, high)
    state.bed.frequency = (
        math.sqrt(larger(squares / larger(touched, 1.0), fastest / 64)) / state.bed.size
    )
    return work
