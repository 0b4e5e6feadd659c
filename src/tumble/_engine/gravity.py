"""Point attractors, and the energy that a body holds."""

import math

from tumble._engine.plane import dot
from tumble._engine.types.data import DYNAMIC, Body
from tumble._engine.types.sim import Sim, open_sim
from tumble._engine.water import water_energy
from tumble._jit.compile import entry, inline, kernel
from tumble._jit.lanes import Vec, larger, vec


@inline
def _core(radius: float, size: float) -> float:
    """Even a point pulls finitely on a body that covers it."""
    return larger(radius, 0.5 * size)


@kernel
def attraction(sim: Sim, size: float, position: Vec) -> Vec:
    pull = vec(0.0, 0.0)
    for attractor in sim.attractors:
        offset = attractor.position - position
        distance = larger(math.sqrt(dot(offset, offset)), _core(attractor.radius, size))
        pull += (attractor.strength / distance**3) * offset
    return pull


@kernel
def orbital_frequency(sim: Sim, size: float, position: Vec, velocity: Vec) -> float:
    """How fast the attractors' pull changes, in radians a second."""
    squared = 0.0
    for attractor in sim.attractors:
        offset = attractor.position - position
        distance = larger(math.sqrt(dot(offset, offset)), _core(attractor.radius, size))
        if attractor.strength:
            squared = larger(
                squared,
                larger(abs(attractor.strength) / distance, dot(velocity, velocity)) / distance**2,
            )
    return math.sqrt(squared)


@kernel
def attractor_potential(sim: Sim, size: float, position: Vec) -> float:
    potential = 0.0
    for attractor in sim.attractors:
        offset, core = attractor.position - position, _core(attractor.radius, size)
        squared = dot(offset, offset)
        depth = (
            1 / math.sqrt(squared) if squared > core**2 else (1.5 - 0.5 * squared / core**2) / core
        )
        potential -= attractor.strength * depth
    return potential


@inline
def has_mass(body: Body) -> bool:
    """Scenery, and a body that is disabled or removed, count in no sum and feel no force."""
    return body.alive and body.kind == DYNAMIC and not body.disabled


@inline
def energy_of(sim: Sim, body: Body) -> tuple[float, float]:
    """Kinetic and potential."""
    if not has_mass(body):
        return 0.0, 0.0
    kinetic = (
        body.mass * dot(body.velocity, body.velocity) + body.inertia * body.angular_velocity**2
    )
    potential = (body.buoyancy - 1) * dot(sim.gravity, body.position)
    if sim.attractors.count:
        potential += attractor_potential(sim, body.size, body.position)
    if sim.waters.count:
        potential += water_energy(sim, body) / body.mass
    return 0.5 * kinetic, body.mass * potential


@inline
def total_energy_of(sim: Sim, body: Body) -> float:
    kinetic, potential = energy_of(sim, body)
    return kinetic + potential


@entry
def attraction_on(address: int, slot: int) -> tuple[float, float]:
    """The force of attractors and of other bodies on a body where it is now."""
    sim = open_sim(address)
    body = sim.bodies[slot]
    force = body.mass * (attraction(sim, body.size, body.position) + body.attraction)
    return force.x, force.y
