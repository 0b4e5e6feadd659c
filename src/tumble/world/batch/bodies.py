"""A body, or a group of them, in every world of a batch."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tumble._checks import ANY, NOT_NEGATIVE, POSITIVE, Floats, Range, between
from tumble._engine.batch import types
from tumble._engine.types.data import DYNAMIC, STATIC
from tumble.air.drag import TerminalDrag
from tumble.errors import InputError
from tumble.world.batch.handle import Attribute, BatchHandle
from tumble.world.batch.pool import Pool
from tumble.world.batch.program import Mask, Program
from tumble.world.batch.sources import Rows
from tumble.world.bodies.body import Body
from tumble.world.bodies.group import Bodies
from tumble.world.bodies.masses import mass_fields
from tumble.world.bodies.surfaces import MATERIALS

PUSHES = {"force": types.APPLY_FORCE, "impulse": types.APPLY_IMPULSE, "torque": types.ADD_TO_BODY}
PER_MASS = ("linear_drag", "quadratic_drag", "buoyancy", "lift")
WEIGHED = ("mass", "linear_drag", "quadratic_drag", "lift")
"""A change in any of these shows that the mass has been set."""


class _Field(Attribute):
    def __init__(
        self, doc: str = "", shape: tuple[int, ...] = (), name: str = "", allowed: Range = ANY
    ) -> None:
        self.__doc__, self.shape, self.name, self.allowed = doc, shape, name, allowed

    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        for rows, values in handle._each(out):
            program.add(types.GET, rows=rows, values=values, where=where, **self._place)

    def write(self, handle: Any, program: Program, values: Floats, where: Mask | None) -> None:
        for rows, given in handle._each(values):
            allowed = handle._allowed(self.name, rows) if self.allowed is ANY else self.allowed
            program.add(
                types.SET_BODY, rows=rows, values=given, where=where, allowed=allowed, **self._place
            )

    @property
    def _place(self) -> dict[str, Any]:
        width = 2 if self.shape else 1
        return {"table": "bodies", "field": self.name, "name": self.name, "width": width}


class _Mass(_Field):
    """Or the inertia. Other fields follow from it."""

    def write(self, handle: Any, program: Program, values: Floats, where: Mask | None) -> None:
        raise InputError(f"A routine cannot set the {self.name}. Set it on the body itself.")

    def __set__(self, handle: Any, value: ArrayLike) -> None:
        selection, sources = handle._selection, handle._pool.sources
        if any((sources.column("kind", rows) != DYNAMIC).any() for rows in handle._rows):
            raise InputError(f"Only a dynamic body has a {self.name} to set. Use kind='dynamic'.")
        given = selection.spread(self.name, value, handle._members, self.allowed)
        with handle._pool.lock:
            names = ("mass", "inertia", "inverse_inertia", "gravity_scale", *PER_MASS)
            old = {name: _Field(name=name).values_in(handle._everywhere()) for name in names}
            new = np.array(old[self.name])
            chosen = slice(None) if selection.mask is None else selection.mask
            new[chosen] = given[chosen]
            if self.name == "mass":
                fields = mass_fields(new, old["inertia"] * new / old["mass"])
                share, lost = handle._dragged_share(old), 1 - old["gravity_scale"]
                old["buoyancy"] = old["buoyancy"] - lost  # the rest is the air's
                ratio = np.where(handle._has_terminal_speed(new.shape), 1, old["mass"] / new)
                fields |= {name: old[name] * share * ratio for name in PER_MASS}
                fields["buoyancy"] += lost
            else:
                fields = mass_fields(old["mass"], new)
            fields["inverse_inertia"] *= old["inverse_inertia"] > 0  # a fixed rotation stays so
            program = Program()
            for name, values in fields.items():
                _Field(name=name).write(handle, program, values, selection.mask)
            handle._pool.play(program)


class _Material(Attribute):
    _SET = types.SET_MATERIAL

    def __init__(self, name: str) -> None:
        self.__doc__, self.name, self.allowed = "", name, MATERIALS[name]

    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        self._add(types.GET_MATERIAL, handle, program, out, where)

    def write(self, handle: Any, program: Program, values: Floats, where: Mask | None) -> None:
        self._add(self._SET, handle, program, values, where)

    def _add(self, kind: int, handle: Any, program: Program, array: Any, where: Any) -> None:
        place: Any = {"table": "shapes", "field": self.name, "name": self.name}
        for rows, values in handle._each(array):
            program.add(kind, rows=rows, values=values, where=where, allowed=self.allowed, **place)


class _Friction(_Material):
    """Kinetic or static. The static one is never the lower."""

    _SET = types.SET_FRICTION

    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        self._refuse_static()
        super().read(handle, program, out, where)

    def write(self, handle: Any, program: Program, values: Floats, where: Mask | None) -> None:
        self._refuse_static()
        super().write(handle, program, values, where)

    def values_in(self, handle: Any) -> NDArray[Any]:
        names = {"friction", self.name}
        return np.max([_Material(name).values_in(handle) for name in names], axis=0)

    def __set__(self, handle: Any, value: ArrayLike) -> None:
        selection, program = handle._selection, Program()
        values = selection.spread(self.name, value, handle._members, self.allowed)
        with handle._pool.lock:
            limits, reading = np.zeros((*values.shape, 2)), Program()
            self._add(types.GET_FRICTIONS, handle, reading, limits, selection.mask)
            handle._pool.play(reading)
            kinetic, static = np.moveaxis(limits, -1, 0)
            kinetic, static = (values, static) if self.name == "friction" else (kinetic, values)
            crossed = static < kinetic
            if selection.mask is not None:
                crossed[~selection.mask] = False
            for at in map(tuple, np.argwhere(crossed)[:1]):
                raise InputError(
                    f"In world {at[0]}, that makes static_friction {static[at]:g}, below the "
                    f"friction of {kinetic[at]:g}. Keep it at least as high."
                )
            super().write(handle, program, values, selection.mask)
            handle._pool.play(program)

    def _refuse_static(self) -> None:
        if self.name != "friction":
            raise InputError(f"A routine has no {self.name}. Use the body itself.")


class _Points(Attribute):
    def shape_in(self, handle: Any) -> tuple[int, ...]:
        return self._form(handle)[0], 2

    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        self._add(types.GET_POINTS, handle, program, out, where)

    def write(self, handle: Any, program: Program, values: Floats, where: Mask | None) -> None:
        self._add(types.SET_POINTS, handle, program, values, where)

    def _add(self, kind: int, handle: Any, program: Program, values: Any, where: Any) -> None:
        count, closed = self._form(handle)
        about: Any = {"name": "points", "width": 2 * count, "field": closed}
        program.add(kind, rows=handle._rows[0], values=values, where=where, **about)

    def _form(self, handle: Any) -> tuple[int, bool]:
        """How many points it has, and whether it is closed."""
        forms = set()
        for registry, slot in zip(handle._pool.sources.registries, handle._rows[0], strict=True):
            geometry = registry.entries[slot].geometry
            if handle._members or geometry.form != "chain":
                raise InputError(f"{handle!r} has no points. Give one body from add_chain.")
            joints = geometry.outlines(0)[0].points
            closed = bool((joints[0] == joints[-1]).all())
            forms.add((len(joints) - closed, closed))
        if len(forms) > 1:
            raise InputError(
                f"{handle!r} has {min(forms)[0]} points in one world and {max(forms)[0]} in "
                "another, or is closed in only some. Give it the same form in all."
            )
        return forms.pop()


class _Flag(Attribute):
    dtype = bool

    def __init__(self, doc: str, kind: int, others: Rows | None = None) -> None:
        self.__doc__, self._kind, self._others = doc, kind, others

    def read(self, handle: Any, program: Program, out: NDArray[Any], where: Mask | None) -> None:
        for rows, values in handle._each(out):
            program.add(self._kind, rows=rows, others=self._others, values=values, where=where)


class BatchBody(BatchHandle):
    """A body in every world, with the attributes of a `Body` as arrays whose first axis is the
    world. A group adds a second axis. One value serves all worlds.

    `handle[worlds]` is the same body in only some: give a mask, indices or a slice.
    """

    __slots__ = ("_labels", "_members", "_rows")
    _alone = (Body,)

    position = _Field("Of the centre of mass, in metres.", (2,))
    velocity = _Field("", (2,))
    angle = _Field("Anticlockwise, in radians. It counts whole turns.")
    angular_velocity = _Field()
    force = _Field("A lasting force on the centre of mass, in newtons.", (2,))
    torque = _Field("A lasting torque, in newton metres.")
    mass = _Mass("In kilograms. The inertia scales with it.", allowed=POSITIVE)
    inertia = _Mass("About the centre of mass, in kg·m².", allowed=POSITIVE)
    gravity_scale = _Field("The share of the world's `gravity` that it feels.")
    angular_damping = _Field(
        "Its spin fades as exp(-angular_damping × time).", allowed=NOT_NEGATIVE
    )
    floor_friction = _Field("Seen from above: μ·g, in m/s².", allowed=NOT_NEGATIVE)
    asleep = _Flag("Whether it has settled, and costs nothing until it is disturbed.", types.ASLEEP)
    points = _Points("A chain's world points, (worlds, n, 2). Setting them gives new terrain.")

    def __init__(self, pool: Pool, labels: list[str], is_group: bool) -> None:
        super().__init__(pool)
        self._labels, self._members = labels, (len(labels),) * is_group
        self._rows = [pool.sources.bodies(label) for label in labels]

    @property
    def speed(self) -> Floats:
        return np.hypot(*np.moveaxis(self.velocity, -1, 0))

    def apply_force(self, force: ArrayLike, at: ArrayLike | None = None) -> None:
        """Push during the next step, at a world point or on the centre of mass."""
        self._apply("force", force, at)

    def apply_torque(self, torque: ArrayLike) -> None:
        """Twist during the next step."""
        self._apply("torque", torque, None)

    def apply_impulse(self, impulse: ArrayLike, at: ArrayLike | None = None) -> None:
        """Strike now, at a world point or on the centre of mass."""
        self._apply("impulse", impulse, at)

    def touching(self, other: Any = None) -> NDArray[np.bool_]:
        """Whether it touches `other` now, or any of several, or by default anything solid."""
        return self._with_any(types.TOUCHING, other)

    def met(self, other: Any = None) -> NDArray[np.bool_]:
        """Whether it hit or began to touch `other` in the last step, even if it bounced off."""
        return self._with_any(types.MET, other)

    def __repr__(self) -> str:
        what = f"{len(self._labels)} bodies" if self._members else repr(self._labels[0])
        return f"<{what} in {int(np.prod(self._selection.shape)):,} worlds>"

    def _each(self, array: NDArray[Any]) -> Iterator[tuple[Rows, NDArray[Any]]]:
        """Each member's rows, and its part of an array."""
        parts = np.moveaxis(array, 1, 0) if self._members else [array]
        return zip(self._rows, parts, strict=True)

    def _everywhere(self) -> "BatchBody":
        return BatchBody(self._pool, self._labels, bool(self._members))

    def _with_any(self, kind: int, others: Any) -> NDArray[np.bool_]:
        found = np.zeros((self._pool.count, *self._members), bool)
        for other in [None] if others is None else labels_of(self._pool, others):
            found |= self._contact(kind, other).values_in(self)
        return self._selection.pick(found)

    def _contact(self, kind: int, other: Any) -> Attribute:
        sources = self._pool.sources
        if isinstance(other, BatchBody) and not other._members:
            other = other._labels[0]
        rows = None if other is None else sources.bodies(sources.label_of(other, Body))
        return _Flag("", kind, rows)

    def _apply(self, name: str, value: ArrayLike, at: ArrayLike | None) -> None:
        selection, program, shape = self._selection, Program(), self._shape_of_push(name)
        values = selection.spread(name, value, shape, ANY)
        points = None if at is None else selection.spread("at", at, shape, ANY)
        self._push(program, name, values, points, selection.mask)
        self._pool.play(program)

    def _shape_of_push(self, name: str) -> tuple[int, ...]:
        return self._members if name == "torque" else (*self._members, 2)

    def _push(
        self, program: Program, name: str, values: Floats, at: Floats | None, where: Mask | None
    ) -> None:
        points = [None] * len(self._rows) if at is None else [part for _, part in self._each(at)]
        for (rows, given), point in zip(self._each(values), points, strict=True):
            program.add(
                PUSHES[name],
                table="bodies",
                field="step_torque",
                width=1 if name == "torque" else 2,
                name=name,
                allowed=self._allowed(name, rows),
                rows=rows,
                values=given,
                points=point,
                where=where,
            )

    def _allowed(self, name: str, rows: Rows) -> Range:
        """Only 0, of what a body of its kind cannot have."""
        sources = self._pool.sources
        kinds, why = sources.column("kind", rows), ""
        if name in PUSHES and (kinds != DYNAMIC).any():
            why = f"only a dynamic body feels a {name}"
        elif name in ("velocity", "angular_velocity") and (kinds == STATIC).any():
            why = f"a static body has no {name}, or create it with kind='kinematic'"
        elif name == "angular_velocity":
            if ((kinds == DYNAMIC) & (sources.column("inverse_inertia", rows) == 0)).any():
                why = "a body with fixed_rotation cannot turn"
        elif name == "angle":
            pairs = zip(sources.registries, rows.tolist(), strict=True)
            if any(registry.entries[slot].geometry.form == "ground" for registry, slot in pairs):
                why = "the ground is level, or use a chain"
        return between(0.0, 0.0, f"0, since {why}") if why else ANY

    def _has_terminal_speed(self, shape: tuple[int, ...]) -> Floats:
        sources, origins = self._pool.sources, self._pool.shelves.places["source"]
        found = np.zeros(shape)
        for rows, own in self._each(found):
            laws = [
                one.entries[slot].drag
                for one, slot in zip(sources.registries, rows.tolist(), strict=True)
            ]
            own[:] = np.array([isinstance(law, TerminalDrag) for law in laws])[origins]
        return found

    def _dragged_share(self, fields: dict[str, Floats]) -> Floats:
        """As `Entry.dragged_share`, which is 1 once a mass has been set."""
        sources, origins = self._pool.sources, self._pool.shelves.places["source"]
        shares = np.ones(fields["mass"].shape)
        for member, (rows, share) in enumerate(self._each(shares)):
            pairs = zip(sources.registries, rows.tolist(), strict=True)
            share[:] = np.array([one.entries[slot].dragged_share for one, slot in pairs])[origins]
            for name in WEIGHED:
                now = fields[name][:, member] if self._members else fields[name]
                share[now != sources.column(name, rows)[origins]] = 1
        return shares


def labels_of(pool: Pool, bodies: Any) -> list[str]:
    """Of a body or a group, by its name or any kind of handle, or of a list of those."""
    if isinstance(bodies, BatchBody):
        return bodies._labels
    if isinstance(bodies, list | tuple | set | Bodies):
        return [label for one in bodies for label in labels_of(pool, one)]
    return [pool.sources.label_of(bodies, Body)]


for _name in MATERIALS:
    setattr(BatchBody, _name, (_Friction if _name.endswith("friction") else _Material)(_name))
