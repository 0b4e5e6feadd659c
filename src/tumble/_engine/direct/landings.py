"""A contact or a stop that closes does so at the end of a substep, and then has an impact.

Otherwise it is braked over a substep or two, and bears its load on the way. That is quicker, but
takes energy which a rocking block or a wheel at a kerb should keep.
"""

import math

from tumble._engine.direct.active_set import rate_of
from tumble._engine.plane import first_root
from tumble._engine.policy import lands_sharply
from tumble._engine.tolerances import TOUCH
from tumble._engine.types.direct import AT_LOW, UNILATERAL, DirectRow
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Lanes, larger, pack, smaller

_SHORT = 0.25 * TOUCH  # sizes of gap that it aims at, since undoing an overlap would add energy


@inline
def _acceleration(sim: Sim, place: int) -> Lanes:
    body = sim.bodies[sim.members[place].body]
    linear = body.predicted_acceleration
    return pack(linear.x, linear.y, body.predicted_spin_up, 0.0)


@inline
def expected_bend(sim: Sim, row: DirectRow) -> float:
    """How fast its rate will change, if the bodies go on as they have."""
    return rate_of(row, _acceleration(sim, row.a), _acceleration(sim, row.b))


@inline
def _time_to_close(row: DirectRow, bend: float, substep: float) -> float:
    """Infinite unless the substep would take it too far."""
    short = _SHORT * row.size
    if row.value + substep * (row.start_rate + 0.5 * substep * bend) >= -short:
        return math.inf
    return first_root(row.value - short, row.start_rate, bend)


@kernel
def await_landings(sim: Sim, substep: float) -> float:
    """Keep the rows that will land sharply from pushing. Returns when the first should close."""
    first = math.inf
    for row in sim.rows:
        if row.role == UNILATERAL and row.value > TOUCH * row.size:
            if row.rides and row.impulse > 0:  # it only rings
                continue
            bend = expected_bend(sim, row)
            arrival = smaller(row.start_rate, 0.0) ** 2 - 2 * bend * row.value
            if lands_sharply(sim, math.sqrt(larger(arrival, 0.0)), row.size):
                row.arrives, row.state = True, AT_LOW
                row.warm = row.impulse = row.high = 0.0
                first = smaller(first, _time_to_close(row, bend, substep))
    return first


@inline
def first_overshoot(sim: Sim, substep: float) -> float:
    """When the first closed of those that the solved substep takes too far."""
    first = math.inf
    for row in sim.rows:
        if row.arrives:
            bend = 2 * (row.true_rate - row.start_rate) / substep
            first = smaller(first, _time_to_close(row, bend, substep))
    return first


@inline
def note_closed_stops(sim: Sim, substep: float) -> None:
    """Contacts are looked at before each substep, and joints only after a jerk."""
    for index in range(sim.workspace.joint_rows):
        row = sim.rows[index]
        if row.role == UNILATERAL and row.value + substep * row.true_rate <= TOUCH * row.size:
            closing = row.start_rate - 2 * row.true_rate
            sim.bodies[sim.cluster[0]].jerked |= lands_sharply(sim, closing, row.size)


@inline
def has_landed(sim: Sim) -> bool:
    """In the impact that the rows hold."""
    landed = False
    for row in sim.rows:
        landed |= row.role == UNILATERAL and lands_sharply(sim, -row.start_rate, row.size)
    return landed
