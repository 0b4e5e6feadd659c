"""The options of a body as attributes, which read and write alike on a body and on a group.

Those of its shapes are attributes of a compound's part too.
"""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from tumble._checks import (
    ANY,
    NOT_NEGATIVE,
    POSITIVE,
    Range,
    flag,
    number,
    number_each,
    show,
    suggest,
)
from tumble._colors import checked_color, color_each
from tumble._engine.handles import bodies as kernels
from tumble._engine.types.data import DYNAMIC
from tumble.errors import InputError
from tumble.world.bodies import changes
from tumble.world.bodies.definition import named_gyration
from tumble.world.bodies.masses import LEAST, MOST, SANE, mass_fields
from tumble.world.bodies.options import KIND_NUMBERS, KINDS
from tumble.world.bodies.surfaces import (
    MATERIALS,
    check_group,
    check_layer,
    check_static_friction,
    checked_ignores,
    solid_side,
)
from tumble.world.readonly import reading

if TYPE_CHECKING:
    from tumble.world.bodies.body import Body
    from tumble.world.bodies.group import Bodies


class Setting:
    """Every body of a group is checked before any is changed."""

    absent: Any = None
    """What a removed member of a group reads as. With None, a group gives a list."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, handle: Any, owner: type) -> Any:
        if handle is None:
            return self
        if handle._count is None:
            return self.read(handle, handle._live_slot())
        return self._read_all(handle)

    def __set__(self, handle: Any, value: Any) -> None:
        registry = handle._registry
        registry.lock.acquire()  # faster than `with`
        try:
            if handle._count is not None:
                return self._write_all(handle, value)
            slot = handle._live_slot()
            self.write(handle, slot, self.checked(handle, slot, value))
            registry.storage.mark_edited(slot)
        finally:
            registry.lock.release()

    def _read_all(self, group: "Bodies") -> Any:
        values = [self.absent if x.removed else self.read(x, x._slot) for x in group]
        return values if self.absent is None else reading(np.array(values, type(self.absent)))

    def _write_all(self, group: "Bodies", value: Any) -> None:
        given = zip(group, self.each(group, value), strict=True)
        checked = [(x, self.checked(x, x._slot, one)) for x, one in given if not x.removed]
        for body, one in checked:
            self.write(body, body._slot, one)
            group._registry.storage.mark_edited(body._slot)

    def each(self, group: "Bodies", value: Any) -> list[Any]:
        """From one value for all of a group, or a list with one for each."""
        if not self.is_several(value):
            return [value] * len(group)
        if len(value) != len(group):
            raise InputError(
                f"{self.name} is {show(value)}, and there are {len(group):,} bodies. "
                "Give one value for all, or a list with one for each."
            )
        return list(value)

    def is_several(self, value: Any) -> bool:
        return isinstance(value, list | tuple | np.ndarray)

    def read(self, body: Any, slot: int) -> Any:
        raise NotImplementedError

    def checked(self, body: Any, slot: int, value: Any) -> Any:
        raise NotImplementedError

    def write(self, body: Any, slot: int, value: Any) -> None:
        raise NotImplementedError


class _Flag(Setting):
    absent = False

    def checked(self, body: Any, slot: int, value: Any) -> Any:
        return value if type(value) is bool else flag(self.name, value)


class Number(Setting):
    """A field of the body's record."""

    absent = math.nan

    def __init__(self, allowed: Range, doc: str | None = None) -> None:
        self.allowed, self.__doc__ = allowed, doc

    def each(self, group: "Bodies", value: Any) -> list[Any]:
        given = group._without_gaps(value, 1)
        return list(number_each(self.name, given, len(group), self.allowed).tolist())

    def read(self, body: Any, slot: int) -> Any:
        return getattr(body._registry.storage.cells, self.name)[slot]

    def checked(self, body: Any, slot: int, value: Any) -> Any:
        return number(self.name, value, self.allowed)

    def write(self, body: Any, slot: int, value: Any) -> None:
        getattr(body._registry.storage.cells, self.name)[slot] = value


class _GravityScale(Number):
    def write(self, body: "Body", slot: int, value: float) -> None:
        cells = body._registry.storage.cells
        cells.gravity_scale[slot], cells.buoyancy[slot] = value, 1 - value
        if body._entry.drag and cells.kind[slot] == DYNAMIC:
            changes.renew_drag(body._registry, slot, body._entry)


class _Weight(Number):
    """Once checked, it is a mass, an inertia, and the depth that the mass came from, if any."""

    def write(self, body: "Body", slot: int, value: tuple[float, float, float | None]) -> None:
        registry, entry = body._registry, body._entry
        mass, inertia, entry.depth = value
        kernels.set_mass.call(registry.storage.address, slot, mass, inertia)
        if entry.drag:
            changes.renew_drag(registry, slot, entry)

    def _scaled(self, body: "Body", slot: int, mass: float, depth: float | None) -> Any:
        cells = body._registry.storage.cells
        if cells.kind[slot] != DYNAMIC:
            raise not_dynamic(self.name)
        inertia = cells.inertia[slot] * mass / cells.mass[slot]
        if not (LEAST < mass < MOST and LEAST < inertia < MOST):
            mass_fields(number("mass", mass, POSITIVE), inertia)  # which explains
        return mass, inertia, depth


class _Inertia(_Weight):
    def each(self, group: "Bodies", value: Any) -> list[Any]:
        return [value] * len(group) if isinstance(value, str) else super().each(group, value)

    def checked(self, body: "Body", slot: int, value: Any) -> Any:
        cells, entry = body._registry.storage.cells, body._entry
        if cells.kind[slot] != DYNAMIC:
            raise not_dynamic(self.name)
        if isinstance(value, str):
            radius = entry.geometry.radius_of(entry.ordinal)
            value = cells.mass[slot] * named_gyration(value, entry.geometry.form, radius)
        if not LEAST < (inertia := number("inertia", value, POSITIVE)) < MOST:
            number("inertia", inertia, SANE)  # which explains
        return cells.mass[slot], inertia, entry.depth


class _Mass(_Weight):
    def checked(self, body: "Body", slot: int, value: Any) -> Any:
        return self._scaled(body, slot, number("mass", value, POSITIVE), None)


class _Density(_Weight):
    def read(self, body: "Body", slot: int) -> float:
        volume = body._entry.area() * body._registry.depth
        return body._registry.storage.cells.mass[slot] / volume if volume else math.inf

    def checked(self, body: "Body", slot: int, value: Any) -> Any:
        depth = body._registry.depth
        mass = number("density", value, POSITIVE) * (body._entry.area() * depth or 1.0)
        return self._scaled(body, slot, mass, depth)


class _Kind(Setting):
    """Dynamic, kinematic or static. A body that is dynamic again has its old mass."""

    def read(self, body: "Body", slot: int) -> Any:
        return KINDS[body._registry.storage.cells.kind[slot]]

    def checked(self, body: "Body", slot: int, value: Any) -> int | None:
        """None if it is of that kind already."""
        if not isinstance(value, str) or (kind := KIND_NUMBERS.get(value)) is None:
            raise InputError(f"kind is {show(value)}. {suggest(value, KINDS)}")
        if kind == body._registry.storage.cells.kind[slot]:
            return None
        changes.check_kind(body._registry, slot, kind)
        return kind

    def write(self, body: "Body", slot: int, value: int | None) -> None:
        if value is not None:
            changes.change_kind(body._registry, slot, value)


class _Enabled(_Flag):
    """A disabled body keeps its state and its joints, and takes no part in anything."""

    def read(self, body: "Body", slot: int) -> bool:
        return not body._registry.storage.cells.disabled[slot]

    def write(self, body: "Body", slot: int, value: bool) -> None:
        registry, storage = body._registry, body._registry.storage
        if value == storage.cells.disabled[slot]:
            storage.cells.disabled[slot], registry.changes = not value, registry.changes + 1
            kernels.forget_past.call(storage.address, slot)
            registry.joints.note_idleness_at(body._entry.serial)


class _FixedRotation(_Flag):
    """Fixing it stops the body's spin."""

    def read(self, body: "Body", slot: int) -> bool:
        cells, data = body._registry.storage.cells, body._entry.mass_data
        if cells.kind[slot] == DYNAMIC:
            return not cells.inverse_inertia[slot]
        return data is not None and data.fixed_rotation

    def write(self, body: "Body", slot: int, value: bool) -> None:
        if value != self.read(body, slot):
            changes.fix_rotation(body._registry, slot, value)


class _Color(Setting):
    """As a CSS name or code, or None for the picture's own choice."""

    def each(self, group: "Bodies", value: Any) -> list[Any]:
        if isinstance(value, list) and any(one is None for one in value):
            return super().each(group, value)
        return [None] * len(group) if value is None else [*color_each("color", value, len(group))]

    def read(self, body: "Body", slot: int) -> str | None:
        return body._entry.color

    def checked(self, body: "Body", slot: int, value: Any) -> str | None:
        return None if value is None else checked_color("color", value)

    def __set__(self, handle: Any, value: Any) -> None:
        """Nothing wakes for this."""
        if handle._count is None:
            handle._entry.color = self.checked(handle, handle._live_slot(), value)
        else:
            colors = [self.checked(handle, 0, one) for one in self.each(handle, value)]
            for body, color in zip(handle, colors, strict=True):
                body._entry.color = color
        handle._registry.changes += 1


class _OfShapes(Setting):
    """All of a body's shapes take it. A compound reads its first part's."""

    field = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.field = name, self.field or name

    def read(self, body: Any, slot: int) -> Any:
        return getattr(body._registry.storage.shape_cells, self.field)[body._first_shape(slot)]

    def write(self, body: Any, slot: int, value: Any) -> None:
        storage = body._registry.storage
        column = getattr(storage.shape_cells, self.field)
        for shape in body._shapes(slot):
            column[shape] = value
        storage.cells.refilter[slot] = True


class _Material(_OfShapes):
    absent = math.nan

    def each(self, group: "Bodies", value: Any) -> list[Any]:
        given = group._without_gaps(value, 1)
        return list(number_each(self.name, given, len(group), MATERIALS[self.name]).tolist())

    def checked(self, body: Any, slot: int, value: Any) -> float:
        return number(self.name, value, MATERIALS[self.name])


class _SurfaceSpeed(_Material):
    """The engine's is clockwise with y up, and users' is clockwise as it looks."""

    def read(self, body: Any, slot: int) -> Any:
        storage = body._registry.storage
        speed = storage.shape_cells.surface_speed[body._first_shape(slot)]
        return 0.0 - speed if storage.sim_cells.y_down[0] else speed

    def checked(self, body: Any, slot: int, value: Any) -> float:
        speed = number("surface_speed", value)
        return -speed if body._registry.storage.sim_cells.y_down[0] else speed


class _Friction(_Material):
    def checked(self, body: Any, slot: int, value: Any) -> float:
        kinetic = number("friction", value, NOT_NEGATIVE)
        storage = body._registry.storage
        for shape in body._shapes(slot) if storage.sim_cells.has_special_surfaces[0] else ():
            if 0 < (static := storage.shape_cells.static_friction[shape]) < kinetic:
                check_static_friction(static, kinetic)
        return kinetic

    def write(self, body: Any, slot: int, value: float) -> None:
        kernels.set_friction.call(body._registry.storage.address, slot, body._number, value, False)


class _StaticFriction(_Material):
    def read(self, body: Any, slot: int) -> Any:
        cells, shape = body._registry.storage.shape_cells, body._first_shape(slot)
        return max(cells.static_friction[shape], cells.friction[shape])

    def checked(self, body: Any, slot: int, value: Any) -> float:
        static = number("static_friction", value, NOT_NEGATIVE)
        kinetic = body._registry.storage.shape_cells.friction
        for shape in body._shapes(slot):
            if static < kinetic[shape]:
                check_static_friction(static, kinetic[shape])
        return static

    def write(self, body: Any, slot: int, value: float) -> None:
        kernels.set_friction.call(body._registry.storage.address, slot, body._number, value, True)


class _Sticky(_Flag, _OfShapes):
    def write(self, body: Any, slot: int, value: bool) -> None:
        super().write(body, slot, value)
        if value:
            sim = body._registry.storage.sim_cells
            sim.has_special_surfaces[0] = sim.has_sticky[0] = True


class _Sensor(_Flag, _OfShapes):
    """A compound is one if all its parts are. The mass stays as it is."""

    def read(self, body: Any, slot: int) -> bool:
        sensor = body._registry.storage.shape_cells.sensor
        return sensor[body._first_shape(slot)] and all(sensor[x] for x in body._shapes(slot))

    def write(self, body: Any, slot: int, value: bool) -> None:
        super().write(body, slot, value)
        body._registry.changes += 1


class _OneWay(_OfShapes):
    """False, True if it is solid on top, or else the solid side in the body's frame."""

    def is_several(self, value: Any) -> bool:
        return super().is_several(value) and all(
            isinstance(one, bool | np.bool_ | tuple | list | np.ndarray) for one in value
        )

    def read(self, body: Any, slot: int) -> bool | tuple[float, float]:
        storage, shape = body._registry.storage, body._first_shape(slot)
        x, y = storage.shape_cells.one_way_x[shape], storage.shape_cells.one_way_y[shape]
        return (x, y) if x or y == (1 if storage.y_down else -1) else y != 0

    def checked(self, body: Any, slot: int, value: Any) -> Any:
        return solid_side(value, body._registry.storage.y_down)

    def write(self, body: Any, slot: int, value: Any) -> None:
        storage = body._registry.storage
        for shape in body._shapes(slot):
            storage.shape_cells.one_way_x[shape], storage.shape_cells.one_way_y[shape] = value
        storage.cells.refilter[slot] = True


class _Layer(_OfShapes):
    def read(self, body: Any, slot: int) -> Any:
        bit = body._registry.storage.shape_cells.layer[body._first_shape(slot)]
        return body._registry.filters.layer_of(bit)

    def checked(self, body: Any, slot: int, value: Any) -> Any:
        return body._registry.filters.bits_of([check_layer(value)])


class _Ignores(_OfShapes):
    """The layers that it passes through, as a tuple."""

    field = "ignored_layers"

    def is_several(self, value: Any) -> bool:
        return isinstance(value, list) and any(isinstance(one, tuple | list) for one in value)

    def read(self, body: Any, slot: int) -> Any:
        bits = body._registry.storage.shape_cells.ignored_layers[body._first_shape(slot)]
        return body._registry.filters.layers_of(bits)

    def checked(self, body: Any, slot: int, value: Any) -> Any:
        return body._registry.filters.bits_of(checked_ignores(() if value is None else value))


class _Group(_OfShapes):
    field = "collision_group"

    def read(self, body: Any, slot: int) -> Any:
        number = body._registry.storage.shape_cells.collision_group[body._first_shape(slot)]
        return body._registry.filters.group_of(number)

    def checked(self, body: Any, slot: int, value: Any) -> Any:
        return check_group(value)

    def write(self, body: Any, slot: int, value: Any) -> None:
        filters = body._registry.filters
        if value is not None and value not in filters.groups:
            filters.forget_unused_groups(body._registry.storage.used("shapes"))
        super().write(body, slot, filters.number_of(value))


def not_dynamic(name: str) -> InputError:
    return InputError(f"Only a dynamic body has a {name} to set. Use kind='dynamic'.")


class ShapeSettings:
    __slots__ = ()

    friction = _Friction()
    static_friction = _StaticFriction()
    restitution = _Material()
    rolling = _Material()
    surface_speed = _SurfaceSpeed()
    sticky = _Sticky()
    sensor = _Sensor()
    one_way = _OneWay()
    layer = _Layer()
    ignores = _Ignores()
    group = _Group()


class BodySettings(ShapeSettings):
    __slots__ = ()

    kind = _Kind()
    enabled = _Enabled()
    fixed_rotation = _FixedRotation()
    color = _Color()
    mass = _Mass(
        POSITIVE, "In kilograms; infinite unless the body is dynamic. The inertia scales with it."
    )
    density = _Density(POSITIVE, "Its mass over its volume, in kg/m³.")
    inertia = _Inertia(POSITIVE, "About the centre of mass, in kg·m².")
    gravity_scale = _GravityScale(ANY, "The share of the world's `gravity` that it feels.")
    angular_damping = Number(NOT_NEGATIVE, "Its spin fades as exp(-angular_damping × time).")
    floor_friction = Number(
        NOT_NEGATIVE, "Seen from above: how fast the floor slows it, μ·g, in m/s²."
    )
