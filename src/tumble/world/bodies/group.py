"""A handle on many bodies, whose state reads and writes as arrays."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tumble._checks import Floats, check_unmasked, number_each, pair_each, show
from tumble._engine.types.data import DYNAMIC
from tumble.errors import InputError
from tumble.recording.energy import BodyEnergy
from tumble.recording.momentum import Totals, total_moments
from tumble.world.bodies.body import Body
from tumble.world.bodies.measured import (
    ANGULAR,
    LINEAR,
    accelerations_of,
    energies_of,
    masses_and_states,
)
from tumble.world.bodies.options import (
    KINDS,
    check_kind_allows,
    ground_cannot_turn,
    overflow,
    rotation_is_fixed,
)
from tumble.world.bodies.settings import BodySettings
from tumble.world.impulses import Impulse, checked_time
from tumble.world.locking import exclusive
from tumble.world.readonly import reading
from tumble.world.registry import Entry, Registry
from tumble.world.storage import Indices

Selection = slice | Sequence[int] | NDArray[np.integer[Any]] | NDArray[np.bool_]


class _State:
    """A field of the bodies' records."""

    def __init__(self, doc: str | None = None) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, group: "Bodies | None", owner: type) -> Any:
        return self if group is None else group._own(group._get(self._name))

    def __set__(self, group: "Bodies", value: ArrayLike) -> None:
        is_pair = group._columns[self._name].ndim == 2
        values = (group._pairs if is_pair else group._numbers)(self._name, value)
        self._check(group, values, value)
        moved = {"displaced": True} if self._name in ("position", "angle") else {}
        group._set(**{self._name: values}, **moved)

    def _check(self, group: "Bodies", values: Floats, given: ArrayLike) -> None:
        """Beyond what their kinds allow."""


class _Angle(_State):
    def _check(self, group: "Bodies", values: Floats, given: ArrayLike) -> None:
        endless = group._registry.storage.fields["shapes"]["endless"][group._get("first_shape")]
        if values[endless].any():
            raise ground_cannot_turn(given)


class _Spin(_State):
    def _check(self, group: "Bodies", values: Floats, given: ArrayLike) -> None:
        if values[(group._get("kind") == DYNAMIC) & (group._get("inverse_inertia") == 0)].any():
            raise rotation_is_fixed(given)


class Bodies(BodySettings, Totals[float]):
    """A fixed list of bodies. `position` is (n, 2) and `angle` (n,); one value sets them all.

    An index gives a `Body`. A slice, a mask or a list of indices gives a smaller group. A member
    that is removed keeps its place: it reads as NaN, and writing passes over it.
    """

    __slots__ = ("_entries", "_generations", "_registry", "_restores", "_where")

    position = _State("Of the centres of mass, in metres.")
    velocity = _State()
    angle = _Angle("Anticlockwise, in radians. It counts whole turns.")
    angular_velocity = _Spin()
    force = _State("A lasting force on the centre of mass, in newtons.")
    torque = _State("A lasting torque, in newton metres.")

    def __init__(self, bodies: Iterable[Body] = ()) -> None:
        given: list[Any] = list(bodies) if isinstance(bodies, Iterable) else [bodies]
        if not all(isinstance(body, Body) for body in given):
            raise InputError(f"bodies is {show(bodies)}. Give a list of bodies.")
        registry = given[0]._registry if given else Registry()
        if any(body._registry is not registry for body in given) or len(set(given)) < len(given):
            raise InputError(f"bodies is {show(given)}. Give bodies of one world, and each once.")
        slots = np.array([body._slot for body in given], np.intp)
        self._start(registry, slots, [body._entry for body in given])

    @classmethod
    def _at(
        cls, registry: Registry, slots: Indices, entries: list[Entry] | None = None
    ) -> "Bodies":
        group = cls.__new__(cls)
        group._start(registry, slots, entries or [registry.entries[x] for x in slots.tolist()])
        return group

    def _start(self, registry: Registry, slots: Indices, entries: list[Entry]) -> None:
        self._registry, self._where, self._entries = registry, slots, entries
        self._find_generations()

    @property
    def labels(self) -> list[str]:
        return [entry.label for entry in self._entries]

    @property
    def serials(self) -> list[int]:
        return [entry.serial for entry in self._entries]

    @property
    def removed(self) -> NDArray[np.bool_]:
        if self._restores != self._registry.restores:
            self._find_generations()
        generations = self._columns["generation"]
        # A restore can leave the table too short for the slot of a body that it took away.
        return generations[np.minimum(self._where, len(generations) - 1)] != self._generations

    @property
    def remaining(self) -> "Bodies":
        """The group of those that have not been removed."""
        return self[~self.removed]

    @property
    def speed(self) -> Floats:
        speeds: Floats = self._own(np.hypot(*self._get("velocity").T))
        return speeds

    @property
    def asleep(self) -> NDArray[np.bool_]:
        asleep = ~self.removed
        asleep[asleep] = ~(self._get("awake") | self._get("edited"))
        return asleep

    @property
    def acceleration(self) -> Floats:
        """At this instant, under all the forces that now act."""
        return self._own(accelerations_of(self._registry, self._slots(), LINEAR))

    @property
    def angular_acceleration(self) -> Floats:
        return self._own(accelerations_of(self._registry, self._slots(), ANGULAR)[:, 0])

    @property
    def energy(self) -> BodyEnergy[Floats]:
        """Each body's own, of travel, spin and height."""
        return BodyEnergy(*map(self._own, energies_of(self._registry, self._slots())))

    @np.errstate(all="ignore")
    def apply_force(self, force: ArrayLike, at: ArrayLike | None = None) -> None:
        """Push during the next step, at a world point or on the centre of mass."""
        push = self._pairs("force", force)
        self._set(
            step_force=self._get("step_force") + push,
            step_torque=self._get("step_torque") + self._moment(push, at),
        )

    @np.errstate(all="ignore")
    def apply_torque(self, torque: ArrayLike) -> None:
        """Twist during the next step."""
        self._set(step_torque=self._get("step_torque") + self._numbers("torque", torque))

    @np.errstate(all="ignore")
    def apply_impulse(
        self, impulse: ArrayLike, at: ArrayLike | None = None, time: float | None = None
    ) -> None:
        """Strike now, or at the world's `time`, at a world point or on the centre of mass."""
        push = self._pairs("impulse", impulse)
        if time is not None:
            return self._strike_later(push, at, time)
        turn = self._moment(push, at) * self._get("inverse_inertia")
        self._set(
            velocity=self._get("velocity") + push / self._get("mass")[:, None],
            angular_velocity=self._get("angular_velocity") + turn,
        )

    def to_world(self, point: ArrayLike) -> Floats:
        """Where a point is now, that is given from each one's centre of mass at angle 0."""
        return self._turned(self._pairs("point", point), 1, self._get("position"))

    def to_local(self, point: ArrayLike) -> Floats:
        """A world point in each one's frame. The reverse of `to_world`."""
        return self._turned(self._pairs("point", point) - self._get("position"), -1, 0.0)

    def velocity_at(self, point: ArrayLike) -> Floats:
        """Of the bit of each body that is at a world point."""
        arm = self._pairs("point", point) - self._get("position")
        swing = self._get("angular_velocity")[:, None] * arm[:, ::-1] * (-1, 1)
        velocities: Floats = self._own(self._get("velocity") + swing)
        return velocities

    def __len__(self) -> int:
        return len(self._where)

    def __iter__(self) -> Iterator[Body]:
        return map(Body, repeat(self._registry), self._where.tolist(), self._entries)

    @overload
    def __getitem__(self, key: int) -> Body: ...
    @overload
    def __getitem__(self, key: Selection) -> "Bodies": ...
    def __getitem__(self, key: int | Selection) -> "Body | Bodies":
        if isinstance(key, int | np.integer):
            return Body(self._registry, int(self._where[key]), self._entries[key])
        check_unmasked("index", key)
        chosen = np.arange(len(self))[key]
        if np.unique(chosen).size < chosen.size:
            raise InputError(f"The indices {show(key)} name a body twice. Give each one once.")
        return Bodies._at(self._registry, self._where[chosen], [self._entries[i] for i in chosen])

    def __repr__(self) -> str:
        return f"<Bodies: {len(self):,}>"

    @property
    def _count(self) -> int:
        return len(self)

    @property
    def _columns(self) -> dict[str, Any]:
        return self._registry.storage.columns

    def _find_generations(self) -> None:
        """A serial number is no proof: a restored twin may have used it for another body."""
        present, self._restores = self._registry.entries, self._registry.restores
        members = zip(self._where.tolist(), self._entries, strict=True)
        self._generations = np.array(
            [entry.serial if present.get(slot) is entry else -1 for slot, entry in members],
            np.int64,
        )

    def _remaining(self, values: NDArray[Any]) -> NDArray[Any]:
        """From one for each member."""
        removed = self.removed
        return values[~removed] if removed.any() else values

    def _own(self, values: Floats) -> Any:
        """From one for each that remains."""
        if len(values) == len(self):
            return reading(values)
        every = np.full((len(self), *values.shape[1:]), np.nan)
        every[~self.removed] = values
        return reading(every)

    def _moments(self) -> Floats:
        return total_moments(*masses_and_states(self._registry.storage, self._slots()))

    def _present(self, values: Floats) -> Floats:
        return reading(values)

    def _slots(self) -> Indices:
        return self._remaining(self._where)

    def _get(self, field: str) -> Any:
        return self._columns[field][self._slots()]

    def _pairs(self, name: str, value: Any) -> Floats:
        values = self._remaining(pair_each(name, self._without_gaps(value, 2), len(self)))
        self._check_kinds(name, values.any(axis=1))
        return values

    def _numbers(self, name: str, value: Any) -> Floats:
        values = self._remaining(number_each(name, self._without_gaps(value, 1), len(self)))
        self._check_kinds(name, values != 0)
        return values

    def _without_gaps(self, value: Any, ndim: int) -> Any:
        """What was read can be written back, though it has NaN for removed members."""
        is_each = isinstance(value, np.ndarray) and value.ndim == ndim and len(value) == len(self)
        if is_each and value.dtype == float and (removed := self.removed).any():
            value = value.copy()
            value[removed] = 1.0
        return value

    def _check_kinds(self, name: str, affected: Any) -> None:
        for kind in set(self._get("kind")[affected].tolist()):
            check_kind_allows(KINDS[kind], name)

    def _turned(self, points: Floats, sign: int, offset: Floats | float) -> Floats:
        turned = points @ (1, 1j) * np.exp(sign * 1j * self._get("angle"))
        placed: Floats = self._own(np.column_stack([turned.real, turned.imag]) + offset)
        return placed

    def _moment(self, vector: Floats, at: ArrayLike | None) -> Floats | float:
        if at is None:
            return 0.0
        arm = self._pairs("at", at) - self._get("position")
        moment: Floats = arm[:, 0] * vector[:, 1] - arm[:, 1] * vector[:, 0]
        return moment

    @exclusive
    def _strike_later(self, push: Floats, at: ArrayLike | None, time: float) -> None:
        registry = self._registry
        time = checked_time(time, float(registry.storage.sim["time"]))
        arms: list[Any] = [None] * len(push)
        if at is not None:
            arms = self.remaining.to_local(self._pairs("at", at)).tolist()
        each = zip(self._slots().tolist(), push.tolist(), arms, strict=True)
        due = (Impulse(time, slot, tuple(one), arm and tuple(arm)) for slot, one, arm in each)
        registry.impulses.extend(due)

    @exclusive
    def _set(self, **fields: ArrayLike) -> None:
        for field, values in fields.items():
            if not np.isfinite(values).all():
                raise overflow(field.removeprefix("step_"))
        slots = self._slots()
        self._registry.storage.write("bodies", slots, fields)
        self._registry.storage.mark_edited(slots)
