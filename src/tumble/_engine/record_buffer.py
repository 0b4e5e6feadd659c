"""Write rows of a recording without going back to Python."""

import math

from tumble._engine.ledger import totals
from tumble._engine.types.state import State
from tumble._jit.compile import kernel

COLUMNS = 6
"""x, y, angle, and the rate of each."""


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
    for joules in totals(state):
        state.energy_tape[state.energy_tape.count] = joules
        state.energy_tape.count += 1
    state.work += state.tracked.count // 8
