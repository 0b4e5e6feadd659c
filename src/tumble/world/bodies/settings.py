"""The options of a body as a whole."""

import math
from typing import TYPE_CHECKING, Any

from tumble._checks import ANY, NOT_NEGATIVE, POSITIVE, Range, number, number_each
from tumble._colors import checked_color, color_each
from tumble._engine.handles import bodies as kernels
from tumble._engine.types.data import DYNAMIC
from tumble.errors import InputError
from tumble.world.bodies import changes
from tumble.world.bodies.definition import named_gyration
from tumble.world.bodies.kind import Kind
from tumble.world.bodies.masses import INERTIA, LEAST, MOST, SANE, WEIGHT, mass_fields
from tumble.world.bodies.setting import Flag, Setting
from tumble.world.bodies.shape_settings import ShapeSettings

if TYPE_CHECKING:
    from tumble.world.bodies.body import Body
    from tumble.world.bodies.group import Bodies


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
        if not LEAST < (inertia := number("inertia", value, INERTIA)) < MOST:
            number("inertia", inertia, SANE)  # which explains
        return cells.mass[slot], inertia, entry.depth


class _Mass(_Weight):
    def checked(self, body: "Body", slot: int, value: Any) -> Any:
        return self._scaled(body, slot, number("mass", value, WEIGHT), None)


class _Density(_Weight):
    def read(self, body: "Body", slot: int) -> float:
        volume = body._entry.area() * body._registry.depth
        return body._registry.storage.cells.mass[slot] / volume if volume else math.inf

    def checked(self, body: "Body", slot: int, value: Any) -> Any:
        depth = body._registry.depth
        mass = number("density", value, WEIGHT) * (body._entry.area() * depth or 1.0)
        return self._scaled(body, slot, mass, depth)


class _Enabled(Flag):
    """A disabled body keeps its state and its joints, and takes no part in anything."""

    def read(self, body: "Body", slot: int) -> bool:
        return not body._registry.storage.cells.disabled[slot]

    def write(self, body: "Body", slot: int, value: bool) -> None:
        registry, storage = body._registry, body._registry.storage
        if value == storage.cells.disabled[slot]:
            storage.cells.disabled[slot], registry.changes = not value, registry.changes + 1
            kernels.forget_past.call(storage.address, slot)
            registry.joints.review(body._entry.serial)


class _FixedRotation(Flag):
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


def not_dynamic(name: str) -> InputError:
    return InputError(f"Only a dynamic body has a {name} to set. Use kind='dynamic'.")


class BodySettings(ShapeSettings):
    __slots__ = ()

    kind = Kind()
    enabled = _Enabled()
    fixed_rotation = _FixedRotation()
    color = _Color()
    mass = _Mass(
        WEIGHT, "In kilograms; infinite unless the body is dynamic. The inertia scales with it."
    )
    density = _Density(WEIGHT, "Its mass over its volume, in kg/m³.")
    inertia = _Inertia(INERTIA, "About the centre of mass, in kg·m².")
    gravity_scale = _GravityScale(ANY, "The share of the world's `gravity` that it feels.")
    angular_damping = Number(NOT_NEGATIVE, "Its spin fades as exp(-angular_damping × time).")
    floor_friction = Number(
        NOT_NEGATIVE, "Seen from above: how fast the floor slows it, μ·g, in m/s²."
    )
