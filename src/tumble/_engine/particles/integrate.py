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
from tumble._engine.types.particles import (
    Grain,
    GridEntry,
    ParticleKick,
    ParticleMove,
    SolverParticle,
    Strip,
)
from tumble._engine.types.sim import Sim
from tumble._engine.water import soak_grain
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Quad, Vec, larger, multiply_add, pack, quad, smaller, vec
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


@inline
def _solver_rows(sim: Sim, index: int) -> tuple[SolverParticle, ParticleMove, ParticleKick]:
    return sim.particles[index], sim.particle_moves[index], sim.particle_kicks[index]


@inline
def with_rim(linear: Vec, angular: float, radius: float) -> Quad:
    return quad(linear.x, linear.y, angular, angular * radius)


@kernel
def start_particles(sim: Sim, strip: Strip) -> None:
    """The first kick is summed in `velocity`, where contacts apply their impulses.

    Meanwhile the velocity waits in `offset`.
    """
    entries, still = sim.grid_entries, extent(sim.wind) == 0
    unit = sim.bed.timing.substep / GAIN
    for index in range(strip.first, strip.end):
        prefetch(sim.grains[entries[min(index + 8, entries.count - 1)].grain], 3)
        entry, (particle, move, kicks) = entries[index], _solver_rows(sim, index)
        grain = sim.grains[entry.grain]
        clear(particle)
        clear(move)
        clear(kicks)
        entry.pull = entry.drag = vec(0.0, 0.0)
        if entry.asleep:
            continue
        entry.pull = (1 - grain.buoyancy) * sim.gravity + grain.field_acceleration
        if sim.attractors.count:
            entry.pull += attraction(sim, 2 * grain.radius, grain.position + 0.5 * entry.travel)
        wet = pack(0.0, 0.0, 0.0, 0.0)
        if sim.waters.count:
            wet = soak_grain(sim, grain, grain.position + (0.5 * sim.tick) * grain.velocity)
            entry.pull -= wet.y * sim.gravity
        resting = still and grain.held and extent(entry.travel) < 0.01 * grain.radius
        if grain.linear_drag + grain.quadratic_drag > 0 and not resting:
            exposure = larger(1 - wet.x, 0.0) * (_exposure(sim, entry) if grain.sheltered else 1.0)
            if exposure:
                entry.drag = _drag(sim, grain, entry.pull, exposure)
        if wet.z:
            # At rest on others, it must still press on them with all its weight.
            free = (0.0 if grain.held else 1.0) * (entry.pull + entry.drag)
            entry.drag += (free - wet.z * grain.velocity) * (
                coast(wet.z, sim.tick)[0] / sim.tick
            ) - free
        kick, inverse_mass = unit * (entry.pull + entry.drag), 1 / grain.mass
        at_rim = 2 * inverse_mass / grain.radius
        particle.response = quad(inverse_mass, inverse_mass, at_rim / grain.radius, at_rim)
        move.moved = quad(0.0, 0.0, 0.0, grain.mass)
        particle.velocity = with_rim(kick, unit * grain.field_spin_up, grain.radius)
        kicks.applied = particle.velocity
        kicks.offset = with_rim(grain.velocity, grain.angular_velocity, grain.radius)


@kernel
def release_particles(sim: Sim, strip: Strip) -> None:
    for index in range(strip.first, strip.end):
        particle, kicks = sim.particles[index], sim.particle_kicks[index]
        kick, velocity = particle.velocity, kicks.offset
        particle.velocity, kicks.offset = velocity, kick - velocity
        # Rounded as its kick is, or a very fast grain would seem to be pushed.
        kicks.applied = kicks.applied - velocity + velocity


@inline
def _spread(value: float) -> Quad:
    return quad(value, value, value, value)


@kernel
def kick_particles(sim: Sim, strip: Strip) -> None:
    kept, eased = sim.bed.kept, 1 - sim.bed.kept
    of_last, of_applied, half = _spread(kept), _spread(eased), _spread(0.5 * GAIN)
    for index in range(strip.first, strip.end):
        particle, kicks = sim.particles[index], sim.particle_kicks[index]
        velocity = particle.velocity
        kick = multiply_add(of_last, velocity + kicks.offset, of_applied * kicks.applied)
        particle.velocity = after = multiply_add(half, kick, velocity)
        kicks.last, kicks.offset = kick, kick - after


@kernel
def move_and_kick_particles(sim: Sim, strip: Strip) -> None:
    """The kick leaves out what the solve pass has just added, so the relax pass can take it back.

    Otherwise each overlap would end as speed, and grains would bounce down a heap and flatten it.
    """
    substep = sim.bed.timing.substep
    step, half = quad(substep, substep, substep, 0.0), _spread(0.5 * GAIN)
    power = impulse_energy = quad(0.0, 0.0, 0.0, 0.0)
    for index in range(strip.first, strip.end):
        particle, move, kicks = _solver_rows(sim, index)
        velocity, moved = particle.velocity, move.moved
        kick = velocity + kicks.offset
        move.moved = multiply_add(step, velocity, moved)
        particle.velocity = after = multiply_add(half, kicks.last, velocity)
        kicks.offset = kick - after
        pushed = kick - kicks.applied
        impulse = moved.w * pushed
        power = multiply_add(impulse, velocity, power)
        impulse_energy = multiply_add(impulse, pushed, impulse_energy)
    strip.power, strip.impulse_energy = power.x + power.y, impulse_energy.x + impulse_energy.y


@kernel
def finish_particles(sim: Sim) -> float:
    """Move the grains. Returns the work that contacts did on them."""
    entries, calm = sim.grid_entries, calm_speed(sim)
    low, high = vec(math.inf, math.inf), vec(-math.inf, -math.inf)
    crushed, sim.bed.crushed = sim.bed.crushed, False
    work = squares = fastest = touched = spins = spin_squares = 0.0
    for index in range(entries.count):
        prefetch(sim.grains[entries[min(index + 8, entries.count - 1)].grain], 2)
        entry, particle, move = entries[index], sim.particles[index], sim.particle_moves[index]
        grain = sim.grains[entry.grain]
        grain.asleep = entry.asleep
        before, spun = grain.velocity, grain.angular_velocity * grain.radius
        if entry.asleep:
            grain.velocity, grain.angular_velocity = vec(0.0, 0.0), 0.0
        else:
            after, moved = (
                vec(particle.velocity.x, particle.velocity.y),
                vec(move.moved.x, move.moved.y),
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
                grain.angle + move.moved.z,
                particle.velocity.z,
            )
            grain.held, grain.sheltered = entry.touched, entry.crowded

            spin, squared = grain.angular_velocity * grain.radius, dot(after, after)
            gained = 0.5 * (squared - dot(before, before)) + 0.25 * (spin * spin - spun * spun)
            twisted = 0.5 * grain.radius**2 * grain.field_spin_up * move.moved.z
            work += grain.mass * (gained - twisted - dot(entry.pull + entry.drag, moved))
            sim.ledger.work += grain.mass * (twisted + dot(grain.field_acceleration, moved))
            sim.ledger.drag -= grain.mass * dot(entry.drag, moved)
            if entry.crowded:
                squares, fastest, touched = squares + squared, larger(fastest, squared), touched + 1
                spins, spin_squares = spins + spin, spin_squares + spin * spin
            twirled = abs(spin) > calm and (grain.field_spin_up != 0 or calm == 0)
            if extent(after) > calm or extent(moved) > calm * sim.tick or twirled:
                wake_at(sim, grain.position)
        low, high = (
            smaller(low, grain.position - grain.radius),
            larger(high, grain.position + grain.radius),
        )
    sim.bed.box = box_between(low, high)
    sim.bed.whirls = 4 * spins**2 > touched * spin_squares
    speed = math.sqrt(larger(squares / larger(touched, 1.0), fastest / 64))
    sim.bed.frequency = larger(speed / sim.bed.size, _CALMING * sim.bed.timing.frequency)
    return work
