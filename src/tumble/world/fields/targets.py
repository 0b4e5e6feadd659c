"""What fields act on: the dynamic bodies, and after them the grains if a field asks for those.

Arrays have a row for each, and columns for x and y. A third, for the angle, is there only if a
field has to do with turning.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats, floats, spread_over
from tumble._engine.types.data import SLIPS
from tumble.errors import InputError
from tumble.world.fields.arguments import Law
from tumble.world.fields.field import Field
from tumble.world.registry import Registry
from tumble.world.sand.grains import accelerate_grains, nudge_grains


class Motion(NamedTuple):
    time: float
    place: Floats
    rate: Floats


class Targets:
    """It is good until something is added or removed, or a mass changes."""

    def __init__(self, registry: Registry) -> None:
        self._registry, self._storage = registry, registry.storage
        self.slots = registry.dynamic_slots()
        self._grainy = any(field._on_grains for field in registry.fields)
        self._turning = any(field._turns for field in registry.fields)
        self.mass, size = self._all("mass"), self._bodies("size")
        if self._grainy:
            size = np.append(size, 2 * self._grains["radius"])
        self.size = size[:, None]
        """A column for travel, and one for turning, where it is a radian."""
        self.inverse_mass = (1 / self.mass[:, None]).repeat(2, axis=1)
        if self._turning:
            spun = self._grains["mass"] * self._grains["radius"] ** 2 / 2
            self._inertia = np.append(self._bodies("inertia"), spun)
            inverse = np.append(self._bodies("inverse_inertia"), 1 / spun)
            self.inverse_mass = np.column_stack([self.inverse_mass, inverse])
            self.size = np.column_stack([size, np.ones(len(size))])
        self.may_be_gripped = bool(self._storage.sim["has_special_surfaces"])
        self._pushed, self._twisted = self._bodies("step_force"), self._bodies("step_torque")

    def motion(self) -> Motion:
        place, rate = self._all("position"), self._all("velocity")
        if self._turning:
            place = np.column_stack([place, self._all("angle")])
            rate = np.column_stack([rate, self._all("angular_velocity")])
        return Motion(float(self._storage.sim["time"]), place, rate)

    def other_accelerations(self) -> Floats:
        """From gravity, and from the forces that the user has put on bodies."""
        total, bodies = np.zeros(self.inverse_mass.shape), len(self.slots)
        total[:bodies, :2] = self._pushed + self._bodies("force")
        if self._turning:
            total[:bodies, 2] = self._twisted + self._bodies("torque")
        total *= self.inverse_mass
        total[:, :2] += self._storage.sim["gravity"]
        return total

    def jostling(self) -> Floats:
        """A column of the speeds that contacts may give at any time: √(g·size) for a held grain."""
        gravity = self._storage.sim["bed"]["gravity"]
        grains = self._grains["held"] * np.sqrt(gravity * 2 * self._grains["radius"])
        return np.append(np.zeros(len(self.slots)), grains)[:, None]

    def in_piles(self) -> NDArray[np.bool_]:
        """A column that marks the bodies which a pile holds."""
        held = self._bodies("batched") & self._bodies("held") & (self._bodies("joint_count") == 0)
        return np.append(held, np.zeros(len(self.mass) - len(held), bool))[:, None]

    def grips(self) -> tuple[NDArray[np.intp], Floats, Floats]:
        """The bodies that friction holds, the most that it can bear, and how much is left."""
        contacts = self._storage.used("contacts")
        contacts = contacts[
            contacts["alive"] & contacts["loaded"] & (contacts["marks"] & SLIPS == 0)
        ]
        limit = contacts["friction"] * (contacts["force1"] + contacts["force2"])
        left = limit - np.abs(contacts["friction_force"])
        index = np.full(self._storage.count("bodies"), -1)
        index[self.slots] = np.arange(len(self.slots))
        ends = index[np.stack([contacts["a"], contacts["b"]])]
        side, which = np.nonzero((ends >= 0) & (limit > 0))
        return ends[side, which], limit[which], left[which]

    def keys(self, field: Field) -> NDArray[np.int64]:
        """A number for each thing in the field that no other will have."""
        return np.append(self._bodies("serial"), -self._grains["serial"])[: self._count(field)]

    def label(self, index: int) -> str:
        if index >= len(self.slots):
            return "a grain"
        return repr(self._registry.entries[int(self.slots[index])].label)

    def load(self, fields: Sequence[Field], motion: Motion) -> Floats:
        """The sum of their forces and torques."""
        load = np.zeros(motion.place.shape)
        for field in fields:
            if count := self._count(field):
                if field._force:
                    load[:count, :2] += self._ask("force", field._force, motion, count, 2)
                if field._torque:
                    load[:count, 2] += self._ask("torque", field._torque, motion, count)
        return load

    def potentials(self, field: Field, motion: Motion) -> Floats:
        if not (field._potential and (count := self._count(field))):
            return np.zeros(0)
        joules = floats("The field's potential", self._call(field._potential, motion, count))
        if joules.shape != (count,) and (joules.ndim or count > 1):  # a total, or one for all?
            raise InputError(
                f"The field's potential has shape {joules.shape}. Give the joules of each thing "
                f"in the field, as an array of shape ({count},)."
            )
        return joules.reshape(count)

    def hold(self, load: Floats) -> None:
        """Have the engine apply it through its next step."""
        storage, bodies = self._storage, len(self.slots)
        force = self._pushed + load[:bodies, :2]
        torque = self._twisted + load[:bodies, 2] if self._turning else self._twisted
        storage.columns["step_force"][self.slots] = force
        storage.columns["step_torque"][self.slots] = torque
        storage.mark_edited(self.slots[(force[:, 0] != 0) | (force[:, 1] != 0) | (torque != 0)])
        if len(load) > bodies:
            accelerate_grains(storage, _with_turning(load[bodies:] * self.inverse_mass[bodies:]))

    def mobility(self) -> Floats:
        """The inverse mass, but 0 for grains that sleep."""
        if not self._grainy:
            return self.inverse_mass
        awake = np.append(np.ones(len(self.slots)), ~self._grains["asleep"])
        return self.inverse_mass * awake[:, None]

    def speed_up(self, rate: Floats, gain: Floats) -> None:
        """By `gain`, to `rate`."""
        columns, bodies = self._storage.columns, len(self.slots)
        columns["velocity"][self.slots] = rate[:bodies, :2]
        if self._turning:
            columns["angular_velocity"][self.slots] = rate[:bodies, 2]
        self._storage.mark_edited(self.slots[gain[:bodies].any(axis=1)])
        if len(gain) > bodies:
            nudge_grains(self._storage, _with_turning(gain[bodies:]))

    def _ask(self, what: str, law: Law, motion: Motion, *shape: int) -> Floats:
        name = f"The field's {what}"
        values = floats(name, self._call(law, motion, shape[0]))
        if values.shape in (shape, shape[1:]):
            return values
        things = "bodies and grains" if shape[0] > len(self.slots) else "bodies"
        return spread_over(things, name, values, shape)  # which explains

    def _call(self, law: Law, motion: Motion, count: int) -> object:
        """It gets copies of the arrays, which it may change."""

        def read(name: str) -> Floats | float:
            match name:
                case "time":
                    return motion.time
                case "position" | "velocity":
                    values = (motion.place if name == "position" else motion.rate)[:, :2]
                case "angle" | "angular_velocity":
                    values = (motion.place if name == "angle" else motion.rate)[:, 2]
                case _:
                    values = self.mass if name == "mass" else self._inertia
            return values[:count].copy()

        return law(read)

    def _count(self, field: Field) -> int:
        return len(self.mass if field._on_grains else self.slots)

    @property
    def _grains(self) -> NDArray[Any]:
        return self._storage.used("grains")[: None if self._grainy else 0]

    def _bodies(self, column: str) -> NDArray[Any]:
        values: NDArray[Any] = self._storage.columns[column][self.slots]
        return values

    def _all(self, column: str) -> Floats:
        values = self._bodies(column)
        return np.concatenate([values, self._grains[column]]) if self._grainy else values


def _with_turning(columns: Floats) -> Floats:
    return np.pad(columns, [(0, 0), (0, 3 - columns.shape[1])])


def forces_by_slot(registry: Registry) -> dict[int, Floats]:
    """A field is asked about all its targets at once, as in a step."""
    targets = Targets(registry)
    forces = targets.load(registry.fields, targets.motion())[:, :2]
    return dict(zip(targets.slots.tolist(), forces, strict=False))
