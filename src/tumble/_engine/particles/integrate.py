"""The solver's passes over the grains, and what the air does to them."""

import math

from tumble._engine.air.drag import Air, coast, drag_rate
from tumble._engine.collision.tree import box_between
from tumble._engine.gravity import attraction
from tumble._engine.particles.contact_law import GAIN
from tumble._engine.particles.grid import grains_in
from tumble._engine.particles.shape_contacts import stop_at_walls
from tumble._engine.particles.sleep import calm_speed, wake_at
from tumble._engine.periodic import wrap_round
from tumble._engine.plane import dot, extent, length
from tumble._engine.types.particles import Grain, GridEntry, SolverParticle, Strip
from tumble._engine.types.sim import Sim
from tumble._engine.water import soak_grain
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Quad, Vec, larger, multiply_add, quad, smaller, vec
from tumble._jit.memory import clear, prefetch

_SHELTER = 4.0  # grains in the six cells above one that keep the air from it
_CALMING = 0.8  # what a tick leaves of the frequency, at least, since a blow's forces outlast it


@inline
def _exposure(sim: Sim, entry: GridEntry) -> float:
    up, above = -1 if sim.gravity.y > 0 or (sim.gravity.y == 0 and sim.y_down) else 1, 0
    for row in range(1, 3):
        for column in range(entry.column - 1, entry.column + 2):
            above += grains_in(sim, column, entry.row + up * row)
    return larger(1 - above / _SHELTER, 0.0)


@kernel
def _drag(sim: Sim, grain: Grain, pull: Vec, exposure: float) -> Vec:
    """Its mean acceleration over the tick, were it free."""
    air = Air(
        pull,
        sim.wind,
        grain.linear_drag,
        grain.quadratic_drag,
        grain.reynolds,
        sim.curve,
        grain.first_curve_point,
        grain.curve_points,
        0.0,
        0.0,
    )
    airspeed = grain.velocity - sim.wind
    rate = exposure * drag_rate(air, length(airspeed))
    return (pull - rate * airspeed) * (coast(rate, sim.tick)[0] / sim.tick) - pull


@kernel
def start_particles(sim: Sim, strip: Strip) -> None:
    """The first kick is summed in `velocity`, where contacts apply their impulses.

    Meanwhile the velocity waits in `offset`.
    """
    entries, still = sim.grid_entries, extent(sim.wind) == 0
    unit = sim.bed.timing.substep / GAIN
    for index in range(strip.first, strip.end):
        prefetch(sim.grains[entries[min(index + 8, entries.count - 1)].grain], 3)
        entry, particle = entries[index], sim.particles[index]
        grain = sim.grains[entry.grain]
        clear(particle)
        entry.pull = entry.drag = vec(0.0, 0.0)
        if entry.asleep:
            continue
        entry.pull = (1 - grain.buoyancy) * sim.gravity + grain.field_acceleration
        if sim.attractors.count:
            entry.pull += attraction(sim, 2 * grain.radius, grain.position + 0.5 * entry.travel)
        resting = still and grain.held and extent(entry.travel) < 0.01 * grain.radius
        if grain.linear_drag + grain.quadratic_drag > 0 and not resting:
            exposure = _exposure(sim, entry) if grain.sheltered else 1.0
            if exposure:
                entry.drag = _drag(sim, grain, entry.pull, exposure)
        if sim.waters.count:
            wet = soak_grain(sim, grain)
            entry.pull += vec(wet.x, wet.y)
            # At rest on others, it must still press on them with all its weight.
            free = (0.0 if grain.held else 1.0) * (entry.pull + entry.drag)
            entry.drag += (free - wet.z * grain.velocity) * (
                coast(wet.z, sim.tick)[0] / sim.tick
            ) - free
        kick, inverse_mass = unit * (entry.pull + entry.drag), 1 / grain.mass
        particle.velocity = quad(kick.x, kick.y, unit * grain.field_spin_up, inverse_mass)
        particle.applied = quad(kick.x, kick.y, unit * grain.field_spin_up, grain.mass)
        particle.offset = quad(
            grain.velocity.x, grain.velocity.y, grain.angular_velocity, inverse_mass
        )


@kernel
def release_particles(sim: Sim, strip: Strip) -> None:
    for index in range(strip.first, strip.end):
        particle = sim.particles[index]
        kick, velocity = particle.velocity * quad(1.0, 1.0, 1.0, 0.0), particle.offset
        particle.velocity, particle.offset = velocity, kick - velocity
        # Rounded as its kick is, or a very fast grain would seem to be pushed.
        moving = velocity * quad(1.0, 1.0, 1.0, 0.0)
        particle.applied = particle.applied - moving + moving


@inline
def _half_kick(particle: SolverParticle, velocity: Quad, kick: Quad) -> None:
    particle.velocity = after = velocity + 0.5 * GAIN * kick
    particle.offset = kick - after


@kernel
def kick_particles(sim: Sim, strip: Strip) -> None:
    kept, eased = sim.bed.kept, 1 - sim.bed.kept
    of_last, of_applied = quad(kept, kept, kept, 0.0), quad(eased, eased, eased, 0.0)
    for index in range(strip.first, strip.end):
        particle = sim.particles[index]
        velocity = particle.velocity
        kick = multiply_add(of_last, velocity + particle.offset, of_applied * particle.applied)
        _half_kick(particle, velocity, kick)


@kernel
def move_and_kick_particles(sim: Sim, strip: Strip) -> None:
    substep = sim.bed.timing.substep
    step = quad(substep, substep, substep, 0.0)
    power = impulse_energy = quad(0.0, 0.0, 0.0, 0.0)
    for index in range(strip.first, strip.end):
        particle = sim.particles[index]
        velocity, applied = particle.velocity, particle.applied
        kick = velocity + particle.offset
        particle.moved = multiply_add(step, velocity, particle.moved)
        _half_kick(particle, velocity, kick)
        pushed = kick - applied
        impulse = applied.w * pushed
        power = multiply_add(impulse, velocity, power)
        impulse_energy = multiply_add(impulse, pushed, impulse_energy)
    strip.power, strip.impulse_energy = power.x + power.y, impulse_energy.x + impulse_energy.y


@kernel
def finish_particles(sim: Sim) -> float:
    """Move the grains. Returns the work that contacts did on them."""
    entries, calm = sim.grid_entries, calm_speed(sim)
    low, high = vec(math.inf, math.inf), vec(-math.inf, -math.inf)
    crushed, sim.bed.crushed = sim.bed.crushed, False
    work = squares = fastest = touched = 0.0
    for index in range(entries.count):
        prefetch(sim.grains[entries[min(index + 8, entries.count - 1)].grain], 2)
        entry, particle = entries[index], sim.particles[index]
        grain = sim.grains[entry.grain]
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
                share = stop_at_walls(sim, grain.position, moved, grain.radius)
                moved, after = share * moved, after if share == 1 else vec(0.0, 0.0)
            grain.slowed = grain.passing != 0 or (entry.squashed and (grain.slowed or crushed))
            sim.bed.crushed |= entry.pinched or grain.passing != 0
            if grain.slowed:  # or the grains behind would shoot it out like a pip
                after *= smaller(sim.bed.crushing_speed / length(after), 1.0)
            grain.pinched *= entry.pinched
            grain.position, grain.velocity = (
                wrap_round(
                    sim, grain.position + moved, grain.mass * (1 - grain.buoyancy), sim.ledger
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
            twisted = 0.5 * grain.radius**2 * grain.field_spin_up * particle.moved.z
            work += grain.mass * (gained - twisted - dot(entry.pull + entry.drag, moved))
            sim.ledger.work += grain.mass * (twisted + dot(grain.field_acceleration, moved))
            sim.ledger.drag -= grain.mass * dot(entry.drag, moved)
            if entry.crowded:
                squares, fastest, touched = squares + squared, larger(fastest, squared), touched + 1
            twirled = abs(spin) > calm and (grain.field_spin_up != 0 or calm == 0)
            if extent(after) > calm or extent(moved) > calm * sim.tick or twirled:
                wake_at(sim, grain.position)
        low, high = (
            smaller(low, grain.position - grain.radius),
            larger(high, grain.position + grain.radius),
        )
    sim.bed.box = box_between(low, high)
    speed = math.sqrt(larger(squares / larger(touched, 1.0), fastest / 64))
    sim.bed.frequency = larger(speed / sim.bed.size, _CALMING * sim.bed.timing.frequency)
    return work
