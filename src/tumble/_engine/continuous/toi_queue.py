"""A heap of bodies, ordered by the time of their next impact."""

import math

from tumble._engine.types.state import NONE, State, append
from tumble._jit.compile import kernel


@kernel
def propose(state: State, time: float, shape: int, other: int) -> None:
    """Note an impact with the dynamic one of two shapes' bodies, unless it has an earlier one."""
    index = state.shapes[shape].body
    body, agenda = state.bodies[index], state.agenda
    if time == math.inf or (body.agenda_place != NONE and body.impact_time <= time):
        return
    body.impact_time, body.impact_shape, body.impact_other = time, shape, other
    body.other_version = state.bodies[state.shapes[other].body].version
    if body.agenda_place == NONE:
        body.agenda_place = agenda.count
        append(agenda, index)
    _sift(state, index, body.agenda_place)


@kernel
def cancel(state: State, index: int) -> None:
    """Take a body off the agenda."""
    body, agenda = state.bodies[index], state.agenda
    if body.agenda_place != NONE:
        agenda.count -= 1
        if body.agenda_place < agenda.count:
            _sift(state, agenda[agenda.count], body.agenda_place)
        body.agenda_place = NONE


@kernel
def _sift(state: State, index: int, place: int) -> None:
    """Put a body where it belongs, starting from the hole at `place`."""
    agenda, bodies = state.agenda, state.bodies
    time = bodies[index].impact_time
    while True:
        source = (place - 1) >> 1
        if place == 0 or bodies[agenda[source]].impact_time <= time:
            source = 2 * place + 1
            if source + 1 < agenda.count:
                source += (
                    bodies[agenda[source + 1]].impact_time < bodies[agenda[source]].impact_time
                )
            if source >= agenda.count or bodies[agenda[source]].impact_time >= time:
                break
        agenda[place] = agenda[source]
        bodies[agenda[place]].agenda_place = place
        place = source
    agenda[place], bodies[index].agenda_place = index, place
