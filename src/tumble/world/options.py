"""The keywords that the `add_*` calls share, and what they come to once checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from tumble._checks import (
    ANY,
    NOT_NEGATIVE,
    POSITIVE,
    Floats,
    Range,
    flag,
    number_each,
    pair_each,
    show,
    suggest,
)
from tumble.air.drag import Curve, Drag, SphereDrag, force_of, sphere_volume
from tumble.errors import InputError
from tumble.world.figures import Figures
from tumble.world.outline import Kind
from tumble.world.surfaces import surface_fields

KINDS: tuple[Kind, ...] = ("dynamic", "kinematic", "static")  # in the engine's order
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


@dataclass(frozen=True, eq=False)
class Blueprint:
    """n bodies that have passed every check."""

    figures: Figures
    kind: Kind
    fields: dict[str, Floats]
    """Values for the engine's Body record."""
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

    def numbers(name: str, default: float, allowed: Range = ANY) -> Floats:
        return number_each(name, given.get(name, default), count, allowed)

    hollow = figures.form in ("chain", "ground")
    kind = given.get("kind", "static" if hollow else "dynamic")
    kinds = KINDS[1:] if hollow else KINDS
    if not isinstance(kind, str) or kind not in kinds:
        raise InputError(f"kind is {show(kind)}. {suggest(kind, kinds)}")

    velocity = pair_each("velocity", given.get("velocity", (0, 0)), count)
    if "speed" in given:
        heading = np.radians(numbers("heading_deg", 0.0))
        direction = np.stack([np.cos(heading), np.sin(heading)], axis=1)
        velocity = numbers("speed", 0.0, NOT_NEGATIVE)[:, None] * direction
    elif "heading_deg" in given:
        raise InputError(f"heading_deg is {show(given['heading_deg'])}. Give a speed with it.")
    fields = {
        "position": figures.centre,
        "velocity": velocity,
        "angle": numbers("angle", 0.0) + np.radians(numbers("angle_deg", 0.0)),
        "angular_velocity": numbers("angular_velocity", 0.0),
        "force": pair_each("force", given.get("force", (0, 0)), count),
        "torque": numbers("torque", 0.0),
    }
    for name, values in fields.items():
        if values.any():
            check_kind_allows(kind, name)

    mass = numbers("density", 1000.0, POSITIVE) * depth * figures.area
    mass = numbers("mass", 0.0, POSITIVE) if "mass" in given else mass
    inertia = numbers("inertia", 0.0, POSITIVE) if "inertia" in given else mass * figures.gyration
    fixed = flag("fixed_rotation", given.get("fixed_rotation", False))
    if fixed and fields["angular_velocity"].any():
        raise InputError(
            "A body with fixed_rotation has no angular_velocity. Leave one of them out."
        )
    dense, curve = None if "mass" in given else depth, Curve()
    if kind == "dynamic":
        fields["size"] = number_each("size", 4 * figures.area / figures.perimeter, len(mass), _SANE)
        fields |= mass_fields(mass, inertia)
        fields["inverse_inertia"] *= not fixed
        radius = figures.radius if figures.form == "circle" else None
        air, curve = drag_fields(given.get("drag"), radius, mass, dense)
        fields |= air
    else:
        force_of(given.get("drag"), np.ones(1))
        fields |= dict.fromkeys(["size", "mass", "inertia"], np.full(len(mass), np.inf))

    return Blueprint(
        figures,
        kind,
        fields,
        surface=surface_fields(given, count),
        filters={name: given[name] for name in ("layer", "ignores", "group") if name in given},
        data=given.get("data"),
        drag=given.get("drag"),
        curve=curve,
        depth=dense,
        names=checked_texts("name", given.get("name"), count, shared=False),
        colors=checked_colors(given.get("color"), count),
    )


# Squares and inverses of these must not overflow.
_SANE = Range(lambda x: (x > 1e-100) & (x < 1e100), "values that keep it from 1e-100 to 1e100")


def mass_fields(mass: Floats, inertia: Floats) -> dict[str, Floats]:
    mass = number_each("mass", mass, len(mass), _SANE)
    inertia = number_each("inertia", inertia, len(mass), _SANE)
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
    declared = {"ground": SurfaceOptions, "chain": ChainOptions}.get(figures.form, BodyOptions)
    for name in given:
        if name not in declared.__annotations__:
            remedy = suggest(name, declared.__annotations__)
            raise InputError(f"A {figures.form} has no option {name!r}. {remedy}")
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
