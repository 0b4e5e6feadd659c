"""The keywords that the `add_*` calls share, and what they come to once checked."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from tumble._checks import (
    ANY,
    NOT_NEGATIVE,
    POSITIVE,
    Each,
    Floats,
    Range,
    each,
    flag,
    number,
    number_each,
    pair_each,
    point,
    show,
    suggest,
)
from tumble.air.drag import Curve, Drag, SphereDrag, force_of, sphere_volume
from tumble.errors import InputError
from tumble.world.figures import Figures
from tumble.world.outline import Kind
from tumble.world.surfaces import surface_fields

KINDS: tuple[Kind, ...] = ("dynamic", "kinematic", "static")  # in the engine's order
Check = Callable[..., Each]
_WATER = 1000.0  # kg/m³, the default density
_FILTERS = ("layer", "ignores", "group")
_EXCLUSIVE = [
    ("velocity", "speed"),
    ("velocity", "heading_deg"),
    ("angle", "angle_deg"),
    ("mass", "density"),
]


class IdentityOptions(TypedDict, total=False):
    name: str | Sequence[str] | None
    color: str | Sequence[str] | None
    data: Any


class SurfaceOptions(IdentityOptions, total=False):
    friction: ArrayLike
    restitution: ArrayLike
    rolling: ArrayLike
    surface_speed: ArrayLike
    one_way: bool | ArrayLike
    sensor: bool
    layer: str
    ignores: str | Sequence[str]
    group: str | int | None


class MotionOptions(TypedDict, total=False):
    velocity: ArrayLike
    speed: ArrayLike
    heading_deg: ArrayLike
    angle: ArrayLike
    angle_deg: ArrayLike
    angular_velocity: ArrayLike


class ChainOptions(SurfaceOptions, MotionOptions, total=False):
    kind: Kind


class CompoundOptions(IdentityOptions, MotionOptions, total=False):
    mass: ArrayLike | None
    inertia: ArrayLike | None
    fixed_rotation: bool
    drag: Drag | None
    force: ArrayLike
    torque: ArrayLike


class BodyOptions(ChainOptions, CompoundOptions, total=False):
    density: ArrayLike


_DECLARED = {"ground": SurfaceOptions, "chain": ChainOptions}


@dataclass(slots=True, eq=False)
class Blueprint:
    """n bodies that have passed every check."""

    figures: Figures
    kind: Kind
    count: int | None
    """None for a body on its own."""
    fields: dict[str, Each]
    """Values for the engine's Body record. Those left out are 0."""
    surface: dict[str, Any]
    """And for its Shape record."""
    filters: dict[str, Any]
    data: Any
    drag: Drag | None
    curve: Curve
    depth: float | None
    """The world's, if the masses came from a density."""
    names: Sequence[str] | None
    colors: Sequence[str] | None


def make_blueprint(
    figures: Figures, given: Mapping[str, Any], count: int | None, depth: float
) -> Blueprint:
    """Check the options for `count` bodies, or with None for a body on its own."""
    given = _known_options(figures, given)
    numbers, pairs = (number, point) if count is None else _checks_for(count)
    hollow = figures.form in ("chain", "ground")
    kind = given.get("kind", "static" if hollow else "dynamic")
    kinds = KINDS[1:] if hollow else KINDS
    if not isinstance(kind, str) or kind not in kinds:
        raise InputError(f"kind is {show(kind)}. {suggest(kind, kinds)}")

    fields = _motion_fields(given, numbers, pairs)
    if kind != "dynamic":
        for name, values in fields.items():
            if np.any(values):
                check_kind_allows(kind, name)
    fixed = "fixed_rotation" in given and flag("fixed_rotation", given["fixed_rotation"])
    if fixed and np.any(fields.get("angular_velocity", 0)):
        raise InputError(
            "A body with fixed_rotation has no angular_velocity. Leave one of them out."
        )
    fields["position"] = figures.centre

    if "mass" in given:
        mass, dense = numbers("mass", given["mass"], POSITIVE), None
    else:
        density = numbers("density", given.get("density", _WATER), POSITIVE)
        mass, dense = density * depth * figures.area, depth
    inertia = mass * figures.gyration
    if "inertia" in given:
        inertia = numbers("inertia", given["inertia"], POSITIVE)
    drag, curve = given.get("drag"), Curve()
    if kind == "dynamic":
        fields["size"] = each("size", 4 * figures.area / figures.perimeter, _SANE)
        fields |= mass_fields(mass, inertia)
        fields["inverse_inertia"] *= not fixed
        if drag is not None:
            radius = np.atleast_1d(figures.radius) if figures.form == "circle" else None
            air, curve = drag_fields(drag, radius, np.atleast_1d(mass), dense)
            fields |= {
                name: value.item() if count is None else value for name, value in air.items()
            }
    else:
        force_of(drag, np.ones(1))
        fields["size"] = fields["mass"] = fields["inertia"] = math.inf

    return Blueprint(
        figures,
        kind,
        count,
        fields,
        surface_fields(given, numbers),
        {name: given[name] for name in _FILTERS if name in given},
        given.get("data"),
        drag,
        curve,
        dense,
        checked_texts("name", given["name"], count, shared=False) if "name" in given else None,
        checked_colors(given["color"], count) if "color" in given else None,
    )


def _checks_for(count: int) -> tuple[Check, Check]:
    return (
        lambda name, value, allowed=ANY: number_each(name, value, count, allowed),
        lambda name, value: pair_each(name, value, count),
    )


def _motion_fields(given: Mapping[str, Any], numbers: Check, pairs: Check) -> dict[str, Each]:
    fields = {}
    for name, value in given.items():
        if name in ("velocity", "force"):
            fields[name] = pairs(name, value)
        elif name in ("angle", "angular_velocity", "torque"):
            fields[name] = numbers(name, value)
        elif name == "angle_deg":
            fields["angle"] = np.radians(numbers(name, value))
    if "speed" in given:
        heading = np.radians(numbers("heading_deg", given.get("heading_deg", 0)))
        speed = numbers("speed", given["speed"], NOT_NEGATIVE)
        fields["velocity"] = np.transpose([speed * np.cos(heading), speed * np.sin(heading)])
    elif "heading_deg" in given:
        raise InputError(f"heading_deg is {show(given['heading_deg'])}. Give a speed with it.")
    return fields


# Squares and inverses of these must not overflow.
_SANE = Range(lambda x: (x > 1e-100) & (x < 1e100), "values that keep it from 1e-100 to 1e100")


def mass_fields(mass: Each, inertia: Each) -> dict[str, Each]:
    mass, inertia = each("mass", mass, _SANE), each("inertia", inertia, _SANE)
    return {
        "mass": mass,
        "inertia": inertia,
        "inverse_mass": 1 / mass,
        "inverse_inertia": 1 / inertia,
    }


def drag_fields(
    drag: object, radius: Floats | None, mass: Floats, depth: float | None
) -> tuple[dict[str, Floats], Curve]:
    """`radius` is None except for circles, and `depth` unless a density gave the mass."""
    force = force_of(drag, radius)
    mass = mass * sphere_factor(drag, radius, depth)
    fields = {
        "linear_drag": number_each("drag", force.linear, len(mass)) / mass,
        "quadratic_drag": number_each("drag", force.quadratic, len(mass)) / mass,
        "reynolds": number_each("drag", force.reynolds, len(mass)),
        "buoyancy": force.displaced / mass,
    }
    return fields, force.curve


def sphere_factor(drag: object, radius: Floats | None, depth: float | None) -> Floats:
    """The mass that drag acts on, over the body's: a disc flies as a sphere of its density."""
    if isinstance(drag, SphereDrag) and radius is not None and depth is not None:
        return sphere_volume(radius) / (np.pi * radius**2 * depth)
    return np.ones(1)


def check_kind_allows(kind: Kind, field: str) -> None:
    if kind == "static" and field in ("velocity", "angular_velocity"):
        raise InputError(f"A static body has no {field}. Create it with kind='kinematic'.")
    if kind != "dynamic" and field in ("force", "torque", "impulse"):
        raise InputError(f"A {kind} body feels no {field}. Create it with kind='dynamic'.")


def _known_options(figures: Figures, given: Mapping[str, Any]) -> dict[str, Any]:
    declared = _DECLARED.get(figures.form, BodyOptions).__annotations__
    if not given.keys() <= declared.keys():
        name = next(name for name in given if name not in declared)
        raise InputError(f"A {figures.form} has no option {name!r}. {suggest(name, declared)}")
    given = {name: value for name, value in given.items() if value is not None}
    for first, second in _EXCLUSIVE:
        if first in given and second in given:
            raise InputError(
                f"{first} is {show(given[first])} and {second} is {show(given[second])}. "
                "Give only one of them."
            )
    return given


def checked_colors(value: Any, count: int | None) -> Sequence[str] | None:
    colors = checked_texts("color", value, count, shared=True)
    for color in set(colors or ()):
        from PIL import ImageColor

        try:
            ImageColor.getrgb(color)
        except ValueError:
            raise InputError(
                f"color is {color!r}. Give a CSS name such as 'teal', or a code such as '#008080'."
            ) from None
    return colors


def checked_texts(name: str, value: Any, count: int | None, shared: bool) -> Sequence[str] | None:
    if value is None:
        return None
    if isinstance(value, str) and (shared or count is None):
        texts = [value] * (1 if count is None else count)
    else:
        texts = list(value) if isinstance(value, list | tuple | np.ndarray) and count else []
    if len(texts) != (1 if count is None else count) or not all(
        isinstance(text, str) and text for text in texts
    ):
        wanted = "some text" if count is None else f"a list of {count} texts, one for each body"
        raise InputError(f"{name} is {show(value)}. Give {wanted}.")
    return [str(text) for text in texts]
