"""Check the options of new bodies, and work out all that the registry needs to add them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tumble._checks import (
    ANY,
    NOT_NEGATIVE,
    Each,
    derived,
    flag,
    known_options,
    number,
    number_each,
    pair_each,
    point,
    show,
    suggest,
)
from tumble.air.drag import Curve, Drag, force_of
from tumble.errors import InputError
from tumble.recording.subjects import Kind
from tumble.world.bodies.geometry import WALLS, Geometry
from tumble.world.bodies.mass_data import MassData
from tumble.world.bodies.masses import (
    INERTIA,
    SANE,
    WEIGHT,
    drag_fields,
    laws_for_each,
    mass_fields,
)
from tumble.world.bodies.options import (
    KINDS,
    BodyOptions,
    ChainOptions,
    SurfaceOptions,
    check_kind_allows,
    checked_colors,
    checked_names,
)
from tumble.world.bodies.surfaces import surface_fields

Check = Callable[..., Each]
DENSITY = 1000.0  # kg/m³, that of water, unless one is given
FILTERS = ("layer", "ignores", "group")
_EXCLUSIVE = [
    ("velocity", "speed"),
    ("velocity", "heading_deg"),
    ("angle", "angle_deg"),
    ("mass", "density"),
]
_DECLARED = {"ground": SurfaceOptions, **dict.fromkeys(WALLS, ChainOptions)}
_HOLLOW = (*WALLS, "ground")
_GYRATIONS = {"disc": 1 / 2, "hoop": 1.0, "sphere": 2 / 5, "shell": 2 / 3}  # inertia / (m·r²)


@dataclass(slots=True, eq=False)
class BodyDefinition:
    """n bodies that have passed every check."""

    geometry: Geometry
    kind: Kind
    count: int | None
    """None for a body on its own."""
    fields: dict[str, Each]
    """Values for the engine's Body record. Those left out are 0."""
    surface: dict[str, Any]
    """And for its Shape record."""
    filters: dict[str, Any]
    data: Any
    drags: Sequence[Drag | None]
    curve: Curve
    depth: float | None
    """The world's, if the masses came from a density."""
    names: Sequence[str] | None
    colors: Sequence[str] | None
    mass_data: list[MassData] | None
    """Of solids that are not dynamic, which may become so."""


def define_bodies(
    geometry: Geometry,
    given: Mapping[str, Any],
    count: int | None,
    depth: float,
    y_down: bool = False,
) -> BodyDefinition:
    """Check the options for `count` bodies, or with None for a body on its own."""
    given = _given_options(geometry, given)
    numbers, pairs = (number, point) if count is None else _checks_for(count)
    kind = _checked_kind(geometry, given)
    fields = motion_fields(given, numbers, pairs)
    if kind != "dynamic":
        for name, values in fields.items():
            if np.count_nonzero(values):
                check_kind_allows(kind, name)
    fixed = "fixed_rotation" in given and flag("fixed_rotation", given["fixed_rotation"])
    if fixed and np.any(fields.get("angular_velocity", 0)):
        raise InputError(
            "A body with fixed_rotation has no angular_velocity. Leave one of them out."
        )
    fields["position"] = geometry.centre

    mass, inertia = _mass_and_inertia(geometry, given, numbers, depth)
    drag, curve, dense = given.get("drag"), Curve(), None if "mass" in given else depth
    mass_data = None
    if kind == "dynamic":
        fields["size"] = derived("size", 4 * geometry.area / geometry.perimeter, SANE)
        fields |= mass_fields(mass, inertia)
        fields["inverse_inertia"] *= not fixed
        if drag is not None:
            radius = np.atleast_1d(geometry.radius) if geometry.form == "circle" else None
            air, curve = drag_fields(drag, radius, np.atleast_1d(mass), dense)
            air["buoyancy"] = air["buoyancy"] + fields.get("buoyancy", 0.0)
            fields |= {
                name: value.item() if count is None else value for name, value in air.items()
            }
    else:
        force_of(drag, np.ones(1))  # refuses what is not a drag law
        fields["size"] = fields["mass"] = fields["inertia"] = math.inf
        if geometry.form not in _HOLLOW:
            values = mass, inertia, 4 * geometry.area / geometry.perimeter
            rows = [map(float, values)] if count is None else np.column_stack(values).tolist()
            mass_data = [MassData(*row, fixed) for row in rows]  # type: ignore[call-arg]

    return BodyDefinition(
        geometry,
        kind,
        count,
        fields,
        surface_fields(given, numbers, y_down),
        {name: given[name] for name in FILTERS if name in given},
        given.get("data"),
        laws_for_each(drag, 1 if count is None else count),
        curve,
        dense,
        checked_names(given.get("name"), count),
        checked_colors(given.get("color"), count),
        mass_data,
    )


def _given_options(geometry: Geometry, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are None count as not given."""
    known_options(f"A {geometry.form}", given, _DECLARED.get(geometry.form, BodyOptions))
    given = {name: value for name, value in given.items() if value is not None}
    for first, second in _EXCLUSIVE:
        if first in given and second in given:
            raise InputError(
                f"{first} is {show(given[first])} and {second} is {show(given[second])}. "
                "Give only one of them."
            )
    return given


def _checked_kind(geometry: Geometry, given: Mapping[str, Any]) -> Kind:
    kinds = KINDS[1:] if geometry.form in _HOLLOW else KINDS
    kind: Kind = given.get("kind", "static" if geometry.form in _HOLLOW else "dynamic")
    if isinstance(kind, list | tuple | np.ndarray):
        raise InputError(
            f"kind is {show(kind)}. Give one kind, and add the others in another call."
        )
    if not isinstance(kind, str) or kind not in kinds:
        raise InputError(f"kind is {show(kind)}. {suggest(kind, kinds)}")
    return kind


def _mass_and_inertia(
    geometry: Geometry, given: Mapping[str, Any], numbers: Check, depth: float
) -> tuple[Each, Each]:
    if "mass" in given:
        mass = numbers("mass", given["mass"], WEIGHT)
    else:
        mass = numbers("density", given.get("density", DENSITY), WEIGHT) * depth * geometry.area
    if isinstance(given.get("inertia"), str):
        return mass, mass * named_gyration(given["inertia"], geometry.form, geometry.radius)
    if "inertia" in given:
        return mass, numbers("inertia", given["inertia"], INERTIA)
    return mass, mass * geometry.gyration


def named_gyration(name: str, form: str, radius: Each) -> Each:
    if name.lower() not in _GYRATIONS:
        raise InputError(f"inertia is {name!r}. {suggest(name, _GYRATIONS)} Or give kg·m².")
    if form != "circle":
        raise InputError(f"inertia is {name!r}, which needs a circle. Give this {form}'s in kg·m².")
    return _GYRATIONS[name.lower()] * radius**2


def _checks_for(count: int) -> tuple[Check, Check]:
    return (
        lambda name, value, allowed=ANY: number_each(name, value, count, allowed),
        lambda name, value: pair_each(name, value, count),
    )


def motion_fields(given: Mapping[str, Any], numbers: Check, pairs: Check) -> dict[str, Each]:
    fields = {}
    for name, value in given.items():
        if name in ("velocity", "force"):
            fields[name] = pairs(name, value)
        elif name in ("angle", "angular_velocity", "torque"):
            fields[name] = numbers(name, value)
        elif name in ("angular_damping", "floor_friction"):
            fields[name] = numbers(name, value, NOT_NEGATIVE)
        elif name == "gravity_scale":
            fields[name] = numbers(name, value)
            fields["buoyancy"] = 1 - fields[name]
        elif name == "enabled":
            fields["disabled"] = not flag(name, value)
        elif name == "angle_deg":
            fields["angle"] = np.radians(numbers(name, value))
    if "speed" in given:
        heading = np.radians(numbers("heading_deg", given.get("heading_deg", 0)))
        speed = numbers("speed", given["speed"], NOT_NEGATIVE)
        fields["velocity"] = np.transpose([speed * np.cos(heading), speed * np.sin(heading)])
    elif "heading_deg" in given:
        raise InputError(f"heading_deg is {show(given['heading_deg'])}. Give a speed with it.")
    return fields
