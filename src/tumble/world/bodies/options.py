"""The keywords that the `add_*` calls share, and the checks on kinds, names and colours."""

from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from tumble._checks import show
from tumble._colors import Color, checked_color, color_each
from tumble.air.drag import Drag
from tumble.errors import InputError
from tumble.recording.subjects import Kind

KINDS: tuple[Kind, ...] = ("dynamic", "kinematic", "static")  # in the engine's order
KIND_NUMBERS: dict[str, int] = {kind: number for number, kind in enumerate(KINDS)}


class IdentityOptions(TypedDict, total=False):
    name: str | Sequence[str] | None
    color: Color | Sequence[Color] | None
    data: Any
    enabled: bool


class SurfaceOptions(IdentityOptions, total=False):
    friction: ArrayLike
    static_friction: ArrayLike
    restitution: ArrayLike
    sticky: bool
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
    inertia: ArrayLike | str | None
    fixed_rotation: bool
    drag: Drag | None
    force: ArrayLike
    torque: ArrayLike
    gravity_scale: ArrayLike
    angular_damping: ArrayLike
    floor_friction: ArrayLike


class BodyOptions(ChainOptions, CompoundOptions, total=False):
    density: ArrayLike


def check_kind_allows(kind: Kind, field: str) -> None:
    if kind == "static" and field in ("velocity", "angular_velocity"):
        raise InputError(f"A static body has no {field}. Use kind='kinematic'.")
    if kind != "dynamic" and field in ("force", "torque", "impulse"):
        raise InputError(f"A {kind} body feels no {field}. Use kind='dynamic'.")


def ground_cannot_turn(angle: object) -> InputError:
    return InputError(f"The ground is level, so its angle cannot be {angle!r}. Use a chain.")


def rotation_is_fixed(spin: object) -> InputError:
    return InputError(f"A body with fixed_rotation cannot turn at {spin!r}. Set its angle instead.")


def overflow(name: str) -> InputError:
    return InputError(f"That would make the {name} overflow. Use smaller values.")


def checked_name(value: Any) -> str | None:
    if value is None or (type(value) is str and value):
        return value
    return _texts("name", value, None)[0]


def checked_names(value: Any, count: int | None) -> Sequence[str] | None:
    return None if value is None else _texts("name", value, count)


def checked_colors(value: Any, count: int | None) -> Sequence[str] | None:
    if value is None:
        return None
    return [checked_color("color", value)] if count is None else color_each("color", value, count)


def _texts(name: str, value: Any, count: int | None) -> list[str]:
    if isinstance(value, str) and count is None:
        texts = [value]
    else:
        texts = list(value) if isinstance(value, list | tuple | np.ndarray) and count else []
    if len(texts) != (1 if count is None else count):
        wanted = "some text" if count is None else f"a list of {count} texts, one for each body"
        raise InputError(f"{name} is {show(value)}. Give {wanted}.")
    for index, text in enumerate(texts):
        if not (isinstance(text, str) and text):
            label = name if count is None else f"{name}[{index}]"
            raise InputError(f"{label} is {show(text)}. Give some text.")
    return [str(text) for text in texts]
