"""A body's kind as a setting."""

from typing import TYPE_CHECKING, Any

from tumble._checks import derived, show, suggest
from tumble._engine.handles import bodies as kernels
from tumble._engine.types.data import DYNAMIC
from tumble.errors import InputError
from tumble.world.bodies.changes import make_dynamic, mass_data_of
from tumble.world.bodies.mass_data import MassData
from tumble.world.bodies.masses import SANE, mass_fields
from tumble.world.bodies.options import KIND_NUMBERS, KINDS
from tumble.world.bodies.setting import Setting
from tumble.world.periodic import check_bodies_fit
from tumble.world.registry import Entry, Registry

if TYPE_CHECKING:
    from tumble.world.bodies.body import Body


class Kind(Setting):
    """Dynamic, kinematic or static. A body that is dynamic again has its old mass."""

    def read(self, body: "Body", slot: int) -> Any:
        return KINDS[body._registry.storage.cells.kind[slot]]

    def checked(self, body: "Body", slot: int, value: Any) -> int | None:
        """None if it is of that kind already."""
        if not isinstance(value, str) or (kind := KIND_NUMBERS.get(value)) is None:
            raise InputError(f"kind is {show(value)}. {suggest(value, KINDS)}")
        registry, entry = body._registry, body._entry
        if kind == registry.storage.cells.kind[slot]:
            return None
        if entry.geometry.form == "ground":
            raise InputError("The ground is endless, so it stays static. Use a chain or a box.")
        if (kinds := registry.joints.kinds_at(entry.serial)) and "gear" in kinds.values():
            _check_has_no_gear(registry, entry)
        if kind == DYNAMIC and not (entry.mass_data and entry.mass_data is entry.was_dynamic_with):
            _check_can_be_dynamic(registry, slot)
        return kind

    def write(self, body: "Body", slot: int, value: int | None) -> None:
        """A static body stops, and only a dynamic one keeps the forces on it."""
        registry, entry = body._registry, body._entry
        if value is None:
            return
        if value == DYNAMIC:
            data, entry.mass_data = entry.mass_data or mass_data_of(registry, slot), None
            make_dynamic(registry, slot, data)
        elif registry.storage.cells.kind[slot] == DYNAMIC:
            had = MassData(*kernels.make_scenery.call(registry.storage.address, slot, value))
            entry.mass_data = entry.was_dynamic_with = had
        else:
            kernels.make_scenery.call(registry.storage.address, slot, value)
        registry.joints.review(entry.serial)
        registry.changes += 1


def _check_has_no_gear(registry: Registry, entry: Entry) -> None:
    for joint in registry.joints.at(entry.serial):
        if joint.kind == "gear":
            raise InputError(
                f"{entry.label!r} is in {joint.label!r}, which needs its bodies to keep their "
                "kinds. Remove the gear, change the kind, and add it again."
            )


def _check_can_be_dynamic(registry: Registry, slot: int) -> None:
    entry = registry.entries[slot]
    if any(one.form == "chain" for one in entry.geometry.outlines(entry.ordinal)):
        raise InputError(
            f"{entry.label!r} has a thin wall, which has no mass, so it cannot be dynamic. "
            "Make it kinematic, or build it of capsules."
        )
    data = mass_data_of(registry, slot)
    mass_fields(data.mass, data.inertia)
    derived("size", data.size, SANE)
    check_bodies_fit(registry.storage.wrap_x, entry.geometry, entry.ordinal)
