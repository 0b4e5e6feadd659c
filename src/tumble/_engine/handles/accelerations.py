"""A body's acceleration, where that is known without taking a step.

`measured_at` is the tick at whose end the direct solver's islands were last measured. `probed` is
the address of what a step has shown since, as three numbers for each slot, or 0.
"""

import math
from typing import Any

from tumble._checks import Floats
from tumble._engine.air.drag import Air, drag_rate
from tumble._engine.dynamics.paths import applied_acceleration, applied_angular_acceleration
from tumble._engine.gravity import has_mass
from tumble._engine.plane import extent, length
from tumble._engine.types.data import KINEMATIC, NONE, Body
from tumble._engine.types.sim import Sim, open_sim
from tumble._jit.addresses import pair_at, real_at
from tumble._jit.arrays import no_array, vector
from tumble._jit.compile import entry, inline, kernel
from tumble._jit.lanes import Vec, vec
from tumble._jit.quick import Quick

_ROW = 24  # bytes


@Quick
def linear(address: int, slot: int, measured_at: int, probed: int) -> Floats | None:
    found = _known(open_sim(address), slot, measured_at, probed)[0]
    return no_array() if math.isnan(found.x) else vector(found)


@Quick
def angular(address: int, slot: int, measured_at: int, probed: int) -> float:
    return _known(open_sim(address), slot, measured_at, probed)[1]


@entry
def fill_known(address: int, slots: Any, measured_at: int, probed: int, found: Any) -> None:
    for row in range(len(slots)):
        pull, found[row, 2] = _known(open_sim(address), slots[row], measured_at, probed)
        found[row, 0], found[row, 1] = pull.x, pull.y


@kernel
def _known(sim: Sim, slot: int, measured_at: int, probed: int) -> tuple[Vec, float]:
    """Or else NaN."""
    body, is_measured = sim.bodies[slot], measured_at == sim.ticks
    is_current = not (sim.edited.count or sim.joints_changed or sim.bed.edited)
    if body.kind == KINEMATIC and body.awake:
        return body.acceleration, body.angular_acceleration
    if not has_mass(body) or (is_current and not body.awake):
        return vec(0.0, 0.0), 0.0
    if is_current and is_measured and body.direct:
        return body.acceleration, body.angular_acceleration
    if is_current and _is_in_flight(sim, body):
        return _in_flight(sim, body), applied_angular_acceleration(sim, body)
    pull, spin_up = vec(math.nan, math.nan), math.nan
    if probed and is_measured and not sim.bed.edited:
        pull, spin_up = (
            pair_at(probed + _ROW * slot).value,
            real_at(probed + _ROW * slot + 16).value,
        )
    # The vector solver keeps the mean of the last tick, though not for turning.
    if is_current and body.batched and body.held and extent(body.predicted_acceleration) > 0:
        pull = body.predicted_acceleration
    return pull, spin_up


@inline
def _is_in_flight(sim: Sim, body: Body) -> bool:
    """The forces of its surroundings are known only as means over the last tick."""
    free = not (body.direct or body.batched or body.joint_count or sim.has_surroundings)
    edge = body.first_edge
    while edge != NONE:
        contact, edge = sim.contacts[edge >> 1], sim.edges[edge].next
        free &= contact.sensor or not (contact.touching or contact.solved)
    return free


@inline
def _in_flight(sim: Sim, body: Body) -> Vec:
    pull, breeze = applied_acceleration(sim, body, 0.0), sim.wind - body.velocity
    law = body.linear_drag, body.quadratic_drag, body.reynolds
    air = Air(pull, sim.wind, *law, sim.curve, body.first_curve_point, body.curve_points, 0.0, 0.0)
    return pull - body.drag_rate * sim.wind + drag_rate(air, length(breeze)) * breeze
