"""The options that a body keeps in its shapes. Each part of a compound has its own."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from tumble._checks import NOT_NEGATIVE, number, number_each
from tumble._engine.handles import bodies as kernels
from tumble.world.bodies.setting import Flag, Setting
from tumble.world.bodies.surfaces import (
    MATERIALS,
    check_group,
    check_layer,
    check_static_friction,
    checked_ignores,
    solid_side,
)

if TYPE_CHECKING:
    from tumble.world.bodies.group import Bodies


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


class _Sticky(Flag, _OfShapes):
    def write(self, body: Any, slot: int, value: bool) -> None:
        super().write(body, slot, value)
        if value:
            sim = body._registry.storage.sim_cells
            sim.has_special_surfaces[0] = sim.has_sticky[0] = True


class _Sensor(Flag, _OfShapes):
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
        _OfShapes.write(self, body, slot, filters.number_of(value))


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
