"""What happened in a step, for Python to read after it."""

from tumble._engine.types.state import (
    ANCHOR,
    BEGIN,
    BREAK,
    END,
    HIT,
    NONE,
    SQUEEZE,
    Contact,
    Event,
    State,
)
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec
from tumble._jit.memory import clear


@inline
def has_room_for_events(state: State) -> bool:
    """Room for all that a tick can bring, but for hits, which have no bound."""
    most = 3 * state.contacts.capacity + state.constraints.count + state.bodies.count
    state.events_needed = state.events.count + most + _room_for_hits(state)
    return state.events_needed < state.events.capacity


@inline
def _room_for_hits(state: State) -> int:
    return 256 + 4 * state.bodies.count


@kernel
def _add(state: State, kind: int, a: int, b: int) -> Event:
    event = state.events[state.events.count]
    state.events.count += 1
    clear(event)
    event.kind, event.a, event.b = kind, a, b
    event.serial_a, event.serial_b = state.bodies[a].serial, state.bodies[b].serial
    return event


@inline
def note_touching(state: State, contact: Contact, touching: bool) -> None:
    if touching != contact.touching:
        contact.touching = touching
        _note_change(state, contact)


@kernel
def _note_change(state: State, contact: Contact) -> None:
    """Events are of bodies, so a ball that rolls along a chain begins only once."""
    a, b = state.bodies[contact.a], state.bodies[contact.b]
    edge, far = (
        (a.first_edge, contact.b) if a.pair_count < b.pair_count else (b.first_edge, contact.a)
    )
    while edge != NONE and contact.has_twins:
        if state.edges[edge].body == far:
            other = state.contacts[edge >> 1]
            same_shapes = other.shape_a == contact.shape_a and other.shape_b == contact.shape_b
            if other.touching and not same_shapes and other.sensor == contact.sensor:
                return
        edge = state.edges[edge].next
    _add(state, BEGIN if contact.touching else END, contact.a, contact.b).sensor = contact.sensor


@kernel
def note_hit(
    state: State, a: int, b: int, point: Vec, normal: Vec, speed: float, impulse: float
) -> None:
    state.hits += 1
    if state.hits > _room_for_hits(state):
        state.events_lost += 1
        return
    event = _add(state, HIT, a, b)
    event.point, event.normal, event.speed, event.impulse = point, normal, speed, impulse


@kernel
def note_squeeze(state: State, body: int, point: Vec) -> None:
    """One event for each body in a step counts the grains that slip through it."""
    for event in state.events:
        if event.kind == SQUEEZE and event.a == body:
            event.impulse += 1
            return
    event = _add(state, SQUEEZE, body, ANCHOR)
    event.point, event.impulse = point, 1.0


@inline
def note_break(state: State, owner: int) -> None:
    _add(
        state, BREAK, state.constraints[owner].a, state.constraints[owner].b
    ).joint = state.constraints[owner].serial
