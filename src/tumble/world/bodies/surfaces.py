"""The options that belong to a body's shapes: materials, and what they collide with."""

import math
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from tumble._checks import (
    ANY,
    FRACTION,
    NOT_NEGATIVE,
    Each,
    Point,
    element,
    flag,
    is_integer,
    point,
    show,
)
from tumble.errors import InputError

MATERIALS = {
    "friction": NOT_NEGATIVE,
    "static_friction": NOT_NEGATIVE,
    "restitution": FRACTION,
    "rolling": NOT_NEGATIVE,
    "surface_speed": ANY,
}
DEFAULT_FRICTION = 0.5
MOST_LAYERS = 63
_SEVERAL, _FLAGS, _is_text = (list, tuple, set), (bool, np.bool_), str.__instancecheck__


def surface_fields(
    given: Mapping[str, Any], numbers: Callable[..., Each], y_down: bool
) -> dict[str, Each]:
    """Values for the engine's Shape record. Those left out are 0.

    Where y points down, "on top" and "clockwise" are as they look.
    """
    fields: dict[str, Each] = {
        "friction": DEFAULT_FRICTION,
        "yields_friction": "friction" not in given,
    }
    for name, value in given.items():
        if name in MATERIALS:
            fields[name] = numbers(name, value, MATERIALS[name])
        elif name in ("sensor", "sticky"):
            fields[name] = flag(name, value)
        elif name == "one_way":
            fields[name] = solid_side(value, y_down)
    if y_down and "surface_speed" in fields:
        fields["surface_speed"] = -fields["surface_speed"]
    if "static_friction" in given:
        check_static_friction(
            fields["static_friction"], None if fields["yields_friction"] else fields["friction"]
        )
    return fields


def check_static_friction(static: Each, kinetic: Each | None) -> None:
    if kinetic is None:
        raise InputError(f"static_friction is {show(static)}. Give the kinetic friction= too.")
    if np.any(static < kinetic):
        static, kinetic = map(np.squeeze, np.broadcast_arrays(static, kinetic))
        label, index = element("static_friction", static < kinetic)
        raise InputError(
            f"{label} is {static[index]:g}, below the friction of {kinetic[index]:g}. "
            "Give one that is at least as high."
        )


def solid_side(value: Any, y_down: bool) -> Point:
    if isinstance(value, _FLAGS):
        return 0.0, (-1.0 if y_down else 1.0) if value else 0.0
    x, y = point("one_way", value)
    if not (length := math.hypot(x, y)):
        raise InputError("one_way is (0, 0). Give True, or the direction of the solid side.")
    return x / length, y / length


def check_layer(layer: Any) -> str:
    if not isinstance(layer, str):
        raise InputError(f"layer is {show(layer)}. Give a name, such as 'enemies'.")
    return layer


def checked_ignores(ignores: Any) -> Collection[str]:
    names = [ignores] if isinstance(ignores, str) else ignores
    if not (isinstance(names, _SEVERAL) and all(map(_is_text, names))):
        raise InputError(f"ignores is {show(ignores)}. Give a layer's name, or a list of them.")
    return names


def check_group(group: Any) -> str | int | None:
    if group is None or isinstance(group, str):
        return group
    if not is_integer(group):
        raise InputError(f"group is {show(group)}. Give a name or a whole number.")
    return int(group)


class FilterNames(NamedTuple):
    layer: str
    ignores: tuple[str, ...]
    group: Hashable


class Filters:
    """The numbers that stand for users' layers and groups."""

    def __init__(self) -> None:
        self.layers = {"default": 1}
        self._names: dict[int, tuple[str, ...]] = {}
        """Of the layers in some bits, once asked for."""
        self.keep_groups({})

    def copy(self) -> "Filters":
        twin = Filters()
        twin.layers = self.layers.copy()
        twin.keep_groups(self.groups.copy())
        return twin

    def keep_groups(self, groups: dict[Hashable, int]) -> None:
        self.groups, self._keys = groups, {number: key for key, number in groups.items()}

    def fields(
        self, layer: Any = "default", ignores: Any = (), group: Any = None
    ) -> dict[str, int]:
        ignored, key = checked_ignores(ignores), check_group(group)
        if not (names := {check_layer(layer), *ignored}) <= self.layers.keys():
            self.add_layers(names)
        return {
            "layer": self.layers[layer],
            "ignored_layers": self.bits_of(ignored),
            "collision_group": self.number_of(key),
        }

    def bits_of(self, names: Collection[str]) -> int:
        """Layers that are new are added."""
        bits = 0
        for name in names:
            if name not in self.layers:
                self.add_layers(set(names))
            bits |= self.layers[name]
        return bits

    def number_of(self, group: Hashable) -> int:
        if group is None:
            return 0
        if group not in self.groups:
            self.groups[group] = number = next(reversed(self.groups.values()), 0) + 1
            self._keys[number] = group
        return self.groups[group]

    def layer_of(self, bit: int) -> str:
        return self.layers_of(bit)[0]

    def layers_of(self, bits: int) -> tuple[str, ...]:
        if bits not in self._names:
            self._names[bits] = tuple(name for name, bit in self.layers.items() if bit & bits)
        return self._names[bits]

    def group_of(self, number: int) -> Hashable:
        return self._keys[number] if number else None

    def add_layers(self, names: set[str]) -> None:
        new = sorted(names - self.layers.keys())
        if len(self.layers) + len(new) > MOST_LAYERS:
            raise InputError(
                f"The layer {new[-1]!r} is one more than the {MOST_LAYERS} that a world can have. "
                "For bodies that only ignore each other, use group=."
            )
        for name in new:
            self.layers[name] = 1 << len(self.layers)

    def forget_unused_groups(self, shapes: Any) -> None:
        """Or a game that gives each new ragdoll a group would grow for ever."""
        if len(self.groups) > 2 * len(shapes) + 64:
            used = set(shapes["collision_group"][shapes["alive"]].tolist())
            self.keep_groups({key: number for key, number in self.groups.items() if number in used})

    def names_in(self, shape: Any) -> FilterNames | None:
        """The options that gave a shape its filters, unless they are the defaults."""
        layer, ignored, collision_group = (
            int(shape[field]) for field in ("layer", "ignored_layers", "collision_group")
        )
        if (layer, ignored, collision_group) == (1, 0, 0):
            return None
        return FilterNames(
            self.layer_of(layer), self.layers_of(ignored), self.group_of(collision_group)
        )
