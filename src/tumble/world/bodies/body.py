"""A handle on one body. Games make these calls in their inner loops, so they use plain numbers."""

from functools import partial
from math import cos, hypot, isfinite, sin
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tumble._checks import Floats, number, point, show
from tumble._engine.handles import bodies as kernels
from tumble._engine.types.data import DYNAMIC, NONE, STATIC
from tumble.air.drag import Drag, TerminalDrag, under_gravity
from tumble.errors import InputError, RemovedError
from tumble.recording.energy import BodyEnergy
from tumble.recording.momentum import Totals, total_moments
from tumble.recording.subjects import Outline
from tumble.world.bodies import compound
from tumble.world.bodies.changes import set_drag
from tumble.world.bodies.mass_data import PartEntry
from tumble.world.bodies.measured import (
    acceleration_of,
    angular_acceleration_of,
    energies_of,
    masses_and_states,
)
from tumble.world.bodies.options import (
    KINDS,
    check_kind_allows,
    checked_name,
    ground_cannot_turn,
    overflow,
    rotation_is_fixed,
)
from tumble.world.bodies.part import Part
from tumble.world.bodies.settings import BodySettings, not_dynamic
from tumble.world.impulses import Impulse, checked_time
from tumble.world.locking import exclusive
from tumble.world.readonly import FLOAT, Reading, pack_pair
from tumble.world.registry import Entry, Registry
from tumble.world.storage import Indices


class Body(BodySettings, Totals[float]):
    """A rigid body in a `World`, which makes it. Handles on the same body are equal."""

    __slots__ = ("_entry", "_parts", "_registry", "_slot")
    _count = None
    _number = 0
    """As that of a `Part`, where it stands for all the shapes."""
    _parts: tuple[tuple[PartEntry, ...], tuple[Part, ...]]
    """Once asked for: those of its entry, and the handles on them."""

    def __init__(self, registry: Registry, slot: int, entry: Entry) -> None:
        self._registry, self._slot, self._entry = registry, slot, entry

    @property
    def name(self) -> str | None:
        return self._entry.name

    @name.setter
    def name(self, value: str | None) -> None:
        with self._registry.lock:
            self._registry.rename(self._live_slot(), checked_name(value))

    @property
    def label(self) -> str:
        """Its name, or one such as `box#12`. A recording knows it by this."""
        return self._entry.label

    @property
    def serial(self) -> int:
        """1 for the first body that its world made, and so on. Never used again."""
        return self._entry.serial

    @property
    def removed(self) -> bool:
        return self._registry.entries.get(self._slot) is not self._entry

    @property
    def data(self) -> Any:
        """Anything you like. It can still be read once the body is removed, as from an event."""
        return self._entry.data

    @data.setter
    def data(self, value: Any) -> None:
        self._entry.data = value

    @property
    def position(self) -> Floats:
        """Of the centre of mass, in metres."""
        cells, slot = self._registry.storage.cells, self._live_slot()
        return Reading(2, FLOAT, pack_pair(cells.position_x[slot], cells.position_y[slot]))

    @position.setter
    def position(self, value: ArrayLike) -> None:
        pair, storage = point("position", value), self._registry.storage
        with self._registry.lock:
            cells, slot = storage.cells, self._live_slot()
            cells.position_x[slot], cells.position_y[slot] = pair
            cells.displaced[slot] = True
            storage.mark_edited(slot)

    @property
    def velocity(self) -> Floats:
        cells, slot = self._registry.storage.cells, self._live_slot()
        return Reading(2, FLOAT, pack_pair(cells.velocity_x[slot], cells.velocity_y[slot]))

    @velocity.setter
    def velocity(self, value: ArrayLike) -> None:
        pair, storage = point("velocity", value), self._registry.storage
        with self._registry.lock:
            cells, slot = storage.cells, self._live_slot()
            if cells.kind[slot] == STATIC and any(pair):
                self._refuse("velocity")
            cells.velocity_x[slot], cells.velocity_y[slot] = pair
            storage.mark_edited(slot)

    @property
    def angle(self) -> float:
        """Anticlockwise, in radians. It counts whole turns."""
        angle: float = self._registry.storage.cells.angle[self._live_slot()]
        return angle

    @angle.setter
    def angle(self, value: float) -> None:
        angle, storage = number("angle", value), self._registry.storage
        if angle and self._entry.geometry.form == "ground":
            raise ground_cannot_turn(value)
        with self._registry.lock:
            cells, slot = storage.cells, self._live_slot()
            cells.angle[slot], cells.displaced[slot] = angle, True
            storage.mark_edited(slot)

    @property
    def angular_velocity(self) -> float:
        spin: float = self._registry.storage.cells.angular_velocity[self._live_slot()]
        return spin

    @angular_velocity.setter
    def angular_velocity(self, value: float) -> None:
        spin, storage = number("angular_velocity", value), self._registry.storage
        with self._registry.lock:
            cells, slot = storage.cells, self._live_slot()
            if spin and not cells.inverse_inertia[slot]:
                if cells.kind[slot] == DYNAMIC:
                    raise rotation_is_fixed(value)
                self._refuse("angular_velocity")
            cells.angular_velocity[slot] = spin
            storage.mark_edited(slot)

    @property
    def force(self) -> Floats:
        """A lasting force on the centre of mass, in newtons."""
        cells, slot = self._registry.storage.cells, self._live_slot()
        return Reading(2, FLOAT, pack_pair(cells.force_x[slot], cells.force_y[slot]))

    @force.setter
    def force(self, value: ArrayLike) -> None:
        pair, storage = point("force", value), self._registry.storage
        with self._registry.lock:
            cells, slot = storage.cells, self._live_slot()
            if cells.kind[slot] != DYNAMIC and any(pair):
                self._refuse("force")
            cells.force_x[slot], cells.force_y[slot] = pair
            storage.mark_edited(slot)

    @property
    def torque(self) -> float:
        """A lasting torque, in newton metres."""
        torque: float = self._registry.storage.cells.torque[self._live_slot()]
        return torque

    @torque.setter
    def torque(self, value: float) -> None:
        torque, storage = number("torque", value), self._registry.storage
        with self._registry.lock:
            cells, slot = storage.cells, self._live_slot()
            if cells.kind[slot] != DYNAMIC and torque:
                self._refuse("torque")
            cells.torque[slot] = torque
            storage.mark_edited(slot)

    @property
    def speed(self) -> float:
        cells, slot = self._registry.storage.cells, self._live_slot()
        return hypot(cells.velocity_x[slot], cells.velocity_y[slot])

    @property
    def momentum(self) -> Floats:
        """In kg·m/s. Zero unless it is dynamic and enabled."""
        return kernels.momentum.call(self._registry.storage.address, self._live_slot())

    @property
    def angular_momentum(self) -> float:
        """About the origin, with spin, in kg·m²/s. Anticlockwise is positive."""
        cells, slot = self._registry.storage.cells, self._live_slot()
        if cells.kind[slot] != DYNAMIC or cells.disabled[slot]:
            return 0.0
        x, y = cells.position_x[slot], cells.position_y[slot]
        swept = cells.mass[slot] * (x * cells.velocity_y[slot] - y * cells.velocity_x[slot])
        return swept + cells.inertia[slot] * cells.angular_velocity[slot]

    @property
    def center_of_mass(self) -> Floats:
        """Its position, or NaN unless it is dynamic and enabled."""
        return kernels.centre_of_mass.call(self._registry.storage.address, self._live_slot())

    @property
    def energy(self) -> BodyEnergy[float]:
        """Its own, of travel, spin and height."""
        registry = self._registry
        if registry.fields:
            return BodyEnergy(*(one.item() for one in energies_of(registry, self._slots())))
        joules = kernels.energies.call(registry.storage.address, self._live_slot())
        return tuple.__new__(BodyEnergy, joules)

    @property
    def acceleration(self) -> Floats:
        """At this instant, under all the forces that now act."""
        return acceleration_of(self._registry, self._live_slot())

    @property
    def angular_acceleration(self) -> float:
        return angular_acceleration_of(self._registry, self._live_slot())

    @property
    def asleep(self) -> bool:
        """Whether it has settled, and costs nothing until it is disturbed."""
        cells, slot = self._registry.storage.cells, self._live_slot()
        return not (cells.awake[slot] or cells.edited[slot])

    @property
    def outlines(self) -> tuple[Outline, ...]:
        """Its shapes, measured from its centre of mass at angle 0."""
        self._live_slot()
        return self._entry.geometry.outlines(self._entry.ordinal)

    @property
    def drag(self) -> Drag | None:
        self._live_slot()
        return self._entry.drag

    @drag.setter
    def drag(self, law: Drag | None) -> None:
        registry, storage = self._registry, self._registry.storage
        if type(law) is TerminalDrag:
            law = under_gravity(law, storage.sim["gravity"])
        registry.lock.acquire()  # faster than `with`
        try:
            if storage.cells.kind[slot := self._live_slot()] != DYNAMIC:
                raise not_dynamic("drag")
            set_drag(registry, slot, law)
            storage.mark_edited(slot)
        finally:
            registry.lock.release()

    @property
    def parts(self) -> tuple[Part, ...]:
        """Of a compound, in the order given. Any other body has none."""
        slot, entries = self._live_slot(), self._entry.parts
        if not entries:
            return ()
        if not hasattr(self, "_parts") or self._parts[0] is not entries:
            body = Body(self._registry, slot, self._entry)  # or a cycle would keep the world alive
            self._parts = entries, tuple(Part(body, part.number, part.name) for part in entries)
        return self._parts[1]

    @exclusive
    def add_part(self, body: "Body") -> Part:
        """Fuse another body, as it stands, into this compound. That body is used up."""
        if not (isinstance(body, Body) and body._registry is self._registry):
            raise InputError(f"body is {show(body)}. Give a body of this world.")
        count = len(body._entry.parts) or 1
        compound.attach(self._registry, self._live_slot(), body._live_slot())
        return self.parts[-count]

    @exclusive
    def remove_part(self, part: Part | str) -> "Body":
        """Break off a part, or the one of that name. It goes on as the body that is returned."""
        found = [one for one in self.parts if part in (one, one.name or one)]
        if not found:
            known = [one.name or one for one in self.parts]
            raise InputError(
                f"part is {show(part)}. The parts of {self.label!r} are {show(known)}."
            )
        slot = compound.detach(self._registry, self._slot, found[0]._number)
        return Body(self._registry, slot, self._registry.entries[slot])

    def apply_force(self, force: ArrayLike, at: ArrayLike | None = None) -> None:
        """Push during the next step, at a world point or on the centre of mass."""
        (x, y), storage = point("force", force), self._registry.storage
        with self._registry.lock:
            cells, slot = storage.cells, self._live_slot()
            if cells.kind[slot] != DYNAMIC and (x or y):
                self._refuse("force")
            torque = cells.step_torque[slot]
            if at is not None:
                across, up = point("at", at)
                torque += (across - cells.position_x[slot]) * y - (up - cells.position_y[slot]) * x
            x, y = cells.step_force_x[slot] + x, cells.step_force_y[slot] + y
            if not (isfinite(x) and isfinite(y) and isfinite(torque)):
                raise overflow("force")
            cells.step_force_x[slot], cells.step_force_y[slot] = x, y
            cells.step_torque[slot] = torque
            storage.mark_edited(slot)

    def apply_torque(self, torque: float) -> None:
        """Twist during the next step."""
        twist, storage = number("torque", torque), self._registry.storage
        with self._registry.lock:
            cells, slot = storage.cells, self._live_slot()
            if cells.kind[slot] != DYNAMIC and twist:
                self._refuse("torque")
            if not isfinite(twist := cells.step_torque[slot] + twist):
                raise overflow("torque")
            cells.step_torque[slot] = twist
            storage.mark_edited(slot)

    def apply_impulse(
        self, impulse: ArrayLike, at: ArrayLike | None = None, time: float | None = None
    ) -> None:
        """Strike now, or at the world's `time`, at a world point or on the centre of mass.

        Until then, the point moves with the body.
        """
        (x, y), storage = point("impulse", impulse), self._registry.storage
        with self._registry.lock:
            cells, slot = storage.cells, self._live_slot()
            if cells.kind[slot] != DYNAMIC and (x or y):
                self._refuse("impulse")
            if time is not None:
                arm = None if at is None else _point(self.to_local(point("at", at)))
                due = Impulse(checked_time(time, float(storage.sim["time"])), slot, (x, y), arm)
                self._registry.impulses.extend([due])
                return
            spin, mass = cells.angular_velocity[slot], cells.mass[slot]
            if at is not None:
                across, up = point("at", at)
                moment = (across - cells.position_x[slot]) * y - (up - cells.position_y[slot]) * x
                spin += moment * cells.inverse_inertia[slot]
            x, y = cells.velocity_x[slot] + x / mass, cells.velocity_y[slot] + y / mass
            if not (isfinite(x) and isfinite(y) and isfinite(spin)):
                raise overflow("velocity")
            cells.velocity_x[slot], cells.velocity_y[slot] = x, y
            cells.angular_velocity[slot] = spin
            storage.mark_edited(slot)

    def to_world(self, point: ArrayLike) -> Floats:
        """Where a point is now, that is given from the centre of mass at angle 0."""
        (x, y), cells, slot = _point(point), self._registry.storage.cells, self._live_slot()
        cosine, sine = cos(angle := cells.angle[slot]), sin(angle)
        across = cells.position_x[slot] + cosine * x - sine * y
        return Reading(2, FLOAT, pack_pair(across, cells.position_y[slot] + sine * x + cosine * y))

    def to_local(self, point: ArrayLike) -> Floats:
        """A world point in the body's frame. The reverse of `to_world`."""
        (x, y), cells, slot = _point(point), self._registry.storage.cells, self._live_slot()
        cosine, sine = cos(angle := cells.angle[slot]), sin(angle)
        x, y = x - cells.position_x[slot], y - cells.position_y[slot]
        return Reading(2, FLOAT, pack_pair(cosine * x + sine * y, cosine * y - sine * x))

    def velocity_at(self, point: ArrayLike) -> Floats:
        """Of the bit of the body that is at a world point."""
        (x, y), cells, slot = _point(point), self._registry.storage.cells, self._live_slot()
        spin = cells.angular_velocity[slot]
        across = cells.velocity_x[slot] - spin * (y - cells.position_y[slot])
        up = cells.velocity_y[slot] + spin * (x - cells.position_x[slot])
        return Reading(2, FLOAT, pack_pair(across, up))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Body) and self._entry is other._entry

    def __hash__(self) -> int:
        return hash(self._entry)

    def __repr__(self) -> str:
        if self.removed:
            return f"<Body {self.label!r}, removed>"
        x, y = self.position
        return f"<Body {self.label!r}: {self.kind} {self._entry.geometry.form} at ({x:g}, {y:g})>"

    def _live_slot(self) -> int:
        if self._registry.entries.get(self._slot) is not self._entry:
            raise self._gone()
        return self._slot

    def _gone(self) -> RemovedError:
        return RemovedError(
            f"The body {self.label!r} was removed from its world. "
            "Check body.removed before using it, or add a new one."
        )

    def _refuse(self, name: str) -> None:
        """If its kind has no such thing."""
        check_kind_allows(KINDS[self._registry.storage.cells.kind[self._slot]], name)

    def _part(self, number: int) -> Part | None:
        """By the number that its shapes have. None unless this is a compound."""
        if not (number and self._entry.parts):
            return None
        return Part(
            self, number, next((x.name for x in self._entry.parts if x.number == number), None)
        )

    def _first_shape(self, slot: int) -> int:
        shape: int = self._registry.storage.cells.first_shape[slot]
        return shape

    def _shapes(self, slot: int) -> list[int]:
        storage, shapes = self._registry.storage, []
        shape = storage.cells.first_shape[slot]
        while shape != NONE:
            shapes.append(shape)
            shape = storage.shape_cells.next[shape]
        return shapes

    def _get(self, field: str) -> Any:
        return self._registry.storage.columns[field][self._live_slot()]

    def _slots(self) -> Indices:
        return np.array([self._live_slot()])

    def _moments(self) -> Floats:
        return total_moments(*masses_and_states(self._registry.storage, self._slots()))


_point = partial(point, "point")
