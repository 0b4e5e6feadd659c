"""A heap of bodies, ordered by the time of their next impact."""

import math

from tumble._engine.types.data import NONE
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.rows import append


@inline
def propose(sim: Sim, time: float, shape: int, other: int) -> None:
    """Note an impact with the dynamic one of two shapes' bodies, unless it has an earlier one."""
    if time < math.inf:
        _propose(sim, sim.shapes[shape].body, time, shape, other)


@inline
def propose_substep(sim: Sim, index: int) -> None:
    """If the body leads a direct island, note the end of its substep, as an impact of no shape."""
    body = sim.bodies[index]
    if body.direct and body.leader == index and body.end < sim.tick:
        _propose(sim, index, body.end, NONE, NONE)


@kernel
def _propose(sim: Sim, index: int, time: float, shape: int, other: int) -> None:
    body, toi_queue = sim.bodies[index], sim.toi_queue
    if body.queue_place != NONE and body.impact_time <= time:
        return
    body.impact_time, body.impact_shape, body.impact_other = time, shape, other
    if other != NONE:
        body.other_version = sim.bodies[sim.shapes[other].body].version
    if body.queue_place == NONE:
        body.queue_place = toi_queue.count
        append(toi_queue, index)
    _sift(sim, index, body.queue_place)


@kernel
def cancel(sim: Sim, index: int) -> None:
    """Take a body off the queue."""
    body, toi_queue = sim.bodies[index], sim.toi_queue
    if body.queue_place != NONE:
        toi_queue.count -= 1
        if body.queue_place < toi_queue.count:
            _sift(sim, toi_queue[toi_queue.count], body.queue_place)
        body.queue_place = NONE


@kernel
def _sift(sim: Sim, index: int, place: int) -> None:
    """Put a body where it belongs, starting from the hole at `place`."""
    toi_queue, bodies = sim.toi_queue, sim.bodies
    time = bodies[index].impact_time
    while True:
        source = (place - 1) >> 1
        if place == 0 or bodies[toi_queue[source]].impact_time <= time:
            source = 2 * place + 1
            if source + 1 < toi_queue.count:
                source += (
                    bodies[toi_queue[source + 1]].impact_time
                    < bodies[toi_queue[source]].impact_time
                )
            if source >= toi_queue.count or bodies[toi_queue[source]].impact_time >= time:
                break
        toi_queue[place] = toi_queue[source]
        bodies[toi_queue[place]].queue_place = place
        place = source
    toi_queue[place], bodies[index].queue_place = index, place
