"""Write rows of a recording without going back to Python."""

import math

from tumble._engine.plane import dot
from tumble._engine.state import DYNAMIC, State
from tumble._jit.compile import kernel

COLUMNS = 6
"""x, y, angle, and the rate of each."""


@kernel
def total_energy(state: State) -> tuple[float, float]:
    """Kinetic and potential."""
    kinetic = potential = 0.0
    for body in state.bodies:
        if body.alive and body.kind == DYNAMIC:
            kinetic += 0.5 * body.mass * dot(body.velocity, body.velocity)
            kinetic += 0.5 * body.inertia * body.angular_velocity**2
            potential -= (1 - body.buoyancy) * body.mass * dot(state.gravity, body.position)
    return kinetic, potential


@kernel
def write_row(state: State) -> None:
    tape, at = state.tape, state.tape.count
    for tracked in state.tracked:
        body = state.bodies[tracked.body]
        absent = 0.0 if body.generation == tracked.generation else math.nan
        tape[at], tape[at + 1] = body.position.x + absent, body.position.y + absent
        tape[at + 3], tape[at + 4] = body.velocity.x + absent, body.velocity.y + absent
        tape[at + 2], tape[at + 5] = body.angle + absent, body.angular_velocity + absent
        at += COLUMNS
    tape.count = at
    energy = state.energy_tape
    energy[energy.count], energy[energy.count + 1] = total_energy(state)
    energy.count += 2
    state.work += state.tracked.count // 8
