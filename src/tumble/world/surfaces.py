"""The options that belong to a body's shapes: materials, and what they collide with."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from tumble._checks import ANY, FRACTION, NOT_NEGATIVE, Floats, flag, number_each, pair, show
from tumble.errors import InputError

MATERIALS = {
    "friction": (0.5, NOT_NEGATIVE),
    "restitution": (0.0, FRACTION),
    "rolling": (0.0, NOT_NEGATIVE),
    "surface_speed": (0.0, ANY),
}
MOST_LAYERS = 63


def surface_fields(given: Mapping[str, Any], count: int | None) -> dict[str, Any]:
    """Values for the engine's Shape record, with one row for each body."""
    fields: dict[str, Any] = {
        name: number_each(name, given.get(name, default), count, allowed)[:, None]
        for name, (default, allowed) in MATERIALS.items()
    }
    return fields | {
        "sensor": flag("sensor", given.get("sensor", False)),
        "one_way": _solid_side(given.get("one_way", False)),
    }


def _solid_side(value: Any) -> Floats:
    if isinstance(value, bool | np.bool_):
        return np.array([0.0, value])
    side = pair("one_way", value)
    if not side.any():
        raise InputError("one_way is (0, 0). Give True, or the direction of the solid side.")
    return side / np.hypot(*side)


class Filters:
    """The numbers that stand for users' layers and groups."""

    def __init__(self) -> None:
        self.layers = {"default": 1}
        self.groups: dict[Hashable, int] = {}

    def fields(
        self, layer: Any = "default", ignores: Any = (), group: Any = None
    ) -> dict[str, int]:
        ignored = [ignores] if isinstance(ignores, str) else ignores
        if not isinstance(layer, str):
            raise InputError(f"layer is {show(layer)}. Give a name, such as 'enemies'.")
        if not isinstance(ignored, list | tuple | set) or not all(
            isinstance(x, str) for x in ignored
        ):
            raise InputError(f"ignores is {show(ignores)}. Give a layer's name, or a list of them.")
        if group is not None and (
            not isinstance(group, str | int | np.integer) or isinstance(group, bool)
        ):
            raise InputError(f"group is {show(group)}. Give a name or a whole number.")
        new = sorted({layer, *ignored} - set(self.layers))
        if len(self.layers) + len(new) > MOST_LAYERS:
            raise InputError(
                f"The layer {new[-1]!r} is one more than the {MOST_LAYERS} that a world can have. "
                "For bodies that only ignore each other, use group=."
            )
        for name in new:
            self.layers[name] = 1 << len(self.layers)
        key = group if group is None or isinstance(group, str) else int(group)
        return {
            "layer": self.layers[layer],
            "ignored_layers": sum(self.layers[name] for name in set(ignored)),
            "team": 0 if key is None else self.groups.setdefault(key, len(self.groups) + 1),
        }
