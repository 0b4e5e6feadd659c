"""What happened in a step, for Python to read after it."""

from tumble._engine.plane import dot
from tumble._engine.types.data import ANCHOR, NONE, Contact
from tumble._engine.types.events import BEGIN, BREAK, END, HIT, SQUEEZE, Event
from tumble._engine.types.sim import Sim
from tumble._jit.compile import inline, kernel
from tumble._jit.lanes import Vec, larger
from tumble._jit.memory import clear
from tumble._jit.rows import fits

_RECENT = 32  # events


@inline
def has_room_for_events(sim: Sim) -> bool:
    """Room for all that a tick can bring, but for hits, which have no bound."""
    most = 3 * sim.contacts.capacity + sim.constraints.count + sim.bodies.count
    most += sim.events.count + _room_for_hits(sim) + 1
    room = fits(sim.events, most)
    if sim.followed.count:
        room &= fits(sim.event_log, sim.event_log.count + most)
        room &= fits(sim.knots, sim.knots.count + 4 * _room_for_hits(sim))
    return room


@inline
def _room_for_hits(sim: Sim) -> int:
    return 256 + 4 * sim.bodies.count


@kernel
def _add(sim: Sim, kind: int, a: int, b: int) -> Event:
    event = sim.events[sim.events.count]
    sim.events.count += 1
    clear(event)
    event.kind, event.a, event.b, event.time = kind, a, b, sim.time + sim.now
    event.serial_a, event.serial_b = sim.bodies[a].serial, sim.bodies[b].serial
    return event


@inline
def note_touching(sim: Sim, contact: Contact, touching: bool) -> None:
    if touching != contact.touching:
        contact.touching = touching
        _note_change(sim, contact)


@inline
def _sensors(sim: Sim, contact: Contact) -> int:
    """Each part that is a sensor has events of its own."""
    a, b = sim.shapes[contact.shape_a], sim.shapes[contact.shape_b]
    first, second = a.part * a.sensor, b.part * b.sensor
    return first << 32 | second if contact.a < contact.b else second << 32 | first


@kernel
def _note_change(sim: Sim, contact: Contact) -> None:
    """Events are of bodies, so a ball that rolls along a chain begins only once."""
    a, b = sim.bodies[contact.a], sim.bodies[contact.b]
    edge, far = (
        (a.first_edge, contact.b) if a.pair_count < b.pair_count else (b.first_edge, contact.a)
    )
    while edge != NONE and contact.has_twins:
        if sim.edges[edge].body == far:
            other = sim.contacts[edge >> 1]
            same_shapes = other.shape_a == contact.shape_a and other.shape_b == contact.shape_b
            same_kind = other.sensor == contact.sensor
            if (
                other.touching
                and not same_shapes
                and same_kind
                and _sensors(sim, other) == _sensors(sim, contact)
            ):
                return
        edge = sim.edges[edge].next
    kind = BEGIN if contact.touching else END
    event = _add(sim, kind, contact.a, contact.b)  # a shape may just have left its body
    event.part_a, event.part_b = sim.shapes[contact.shape_a].part, sim.shapes[contact.shape_b].part
    event.sensor = contact.sensor


@kernel
def note_hit(
    sim: Sim, shape_a: int, shape_b: int, point: Vec, normal: Vec, speed: float, impulse: float
) -> None:
    """A body that rattles between two others at one instant has one hit with each."""
    a, b = sim.shapes[shape_a], sim.shapes[shape_b]
    for index in range(sim.events.count - 1, max(sim.events.count - 1 - _RECENT, -1), -1):
        event = sim.events[index]
        if event.time != sim.time + sim.now or event.logged:
            break
        pair = event.kind == HIT and event.a == a.body and event.b == b.body
        parts = event.part_a == a.part and event.part_b == b.part
        if pair and parts and dot(event.normal, normal) > 1 - 1e-6:
            event.point += (impulse / (event.impulse + impulse)) * (point - event.point)
            event.speed, event.impulse = larger(event.speed, speed), event.impulse + impulse
            return
    sim.hits += 1
    if sim.hits > _room_for_hits(sim):
        sim.events_lost += 1
        return
    event = _add(sim, HIT, a.body, b.body)
    event.part_a, event.part_b = a.part, b.part
    event.point, event.normal, event.speed, event.impulse = point, normal, speed, impulse


@kernel
def note_squeeze(sim: Sim, body: int, crushed: int, point: Vec) -> None:
    """Grains have ANCHOR as `crushed`, and one event in a step counts all that slip through."""
    for event in sim.events:
        if event.kind == SQUEEZE and event.a == body and event.b == crushed:
            event.impulse += crushed == ANCHOR
            return
    event = _add(sim, SQUEEZE, body, crushed)
    event.point, event.impulse = point, 1.0 * (crushed == ANCHOR)


@inline
def note_break(sim: Sim, owner: int) -> None:
    _add(sim, BREAK, sim.constraints[owner].a, sim.constraints[owner].b).joint = sim.constraints[
        owner
    ].serial
