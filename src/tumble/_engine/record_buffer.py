"""Write rows of a recording without going back to Python."""

import math

from tumble._engine.ledger import totals
from tumble._engine.types.state import State
from tumble._jit.compile import kernel

COLUMNS = 6
"""x, y, angle, and the rate of each."""


@kernel
def write_row(state: State) -> None:
    buffer, at = state.record_buffer, state.record_buffer.count
    for tracked in state.tracked:
        body = state.bodies[tracked.body]
        absent = 0.0 if body.generation == tracked.generation else math.nan
        buffer[at], buffer[at + 1] = body.position.x + absent, body.position.y + absent
        buffer[at + 3], buffer[at + 4] = body.velocity.x + absent, body.velocity.y + absent
        buffer[at + 2], buffer[at + 5] = body.angle + absent, body.angular_velocity + absent
        at += COLUMNS
    buffer.count = at
    for joules in totals(state):
        state.energy_buffer[state.energy_buffer.count] = joules
        state.energy_buffer.count += 1
    state.work += state.tracked.count // 8
