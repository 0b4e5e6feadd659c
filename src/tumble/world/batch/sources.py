"""The worlds that a batch was made from, and where each of them keeps a body or a joint."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._checks import show, suggest
from tumble.errors import InputError, NotFoundError
from tumble.world.batch.shelves import image_of
from tumble.world.bodies.body import Body
from tumble.world.joints.joint import Joint
from tumble.world.joints.table import JointEntry
from tumble.world.registry import Registry
from tumble.world.world import World

Rows = NDArray[np.int64]
"""A row of some table, for each source."""


class Sources:
    """Private copies, which never change. A label is how a thing is known in all of them."""

    def __init__(self, worlds: Sequence[World]) -> None:
        names = _names_in(worlds[0]._registry)
        for index, world in enumerate(worlds):
            title = f"World {index}" if len(worlds) > 1 else "The world"
            _check_can_hold(title, world._registry)
            if odd := names ^ _names_in(world._registry):
                kind, name = min(odd)
                has, lacks = (0, index) if (kind, name) in names else (index, 0)
                raise InputError(
                    f"World {has} has a {kind} named {name!r}, and world {lacks} has none. "
                    "Give all the worlds of a batch the same names."
                )
        self.worlds = [world.copy() for world in worlds]
        self.images = [image_of(world._storage) for world in self.worlds]
        self.registries = [world._registry for world in self.worlds]
        self.slots = [
            {entry.label: slot for slot, entry in registry.entries.items()}
            for registry in self.registries
        ]
        self._joints = [
            {e.label: e for e in registry.joints.entries.values() if registry.joints.is_whole(e)}
            for registry in self.registries
        ]

    def common_labels(self) -> list[str]:
        return [label for label in self.slots[0] if all(label in one for one in self.slots)]

    def label_of(self, item: object, kind: type[Body | Joint]) -> str:
        if isinstance(item, str):
            return item
        noun = kind.__name__.lower()
        if not isinstance(item, kind):
            raise InputError(f"Cannot look up {show(item)} in a batch. Give a {noun} or its name.")
        if all(item._registry.world_id.root != one.world_id.root for one in self.registries):
            raise NotFoundError(f"{item!r} is of another world. Give a {noun} of the batch's own.")
        return item._entry.label

    def bodies(self, label: str) -> Rows:
        return np.array(self._find("body", label, self.slots), np.int64)

    def joints(self, label: str) -> list[JointEntry]:
        return self._find("joint", label, self._joints)

    def column(self, field: str, slots: Rows) -> NDArray[Any]:
        """A field of a body, as each source has it."""
        pairs = zip(self.registries, slots.tolist(), strict=True)
        return np.array([registry.storage.columns[field][slot] for registry, slot in pairs])

    def _find(self, kind: str, label: str, lists: list[dict[str, Any]]) -> list[Any]:
        for index, listed in enumerate(lists):
            if label not in listed and index == 0:
                raise NotFoundError(f"No {kind} is named {label!r}. {suggest(label, listed)}")
            if label not in listed:
                raise NotFoundError(
                    f"World {index} has no {kind} {label!r}. Give it a name in every world."
                )
        return [listed[label] for listed in lists]


def _names_in(registry: Registry) -> set[tuple[str, str]]:
    joints = registry.joints
    whole = (name for name, key in joints.named.items() if joints.is_whole(joints.entries[key]))
    return {("body", name) for name in registry.named} | {("joint", name) for name in whole}


def _check_can_hold(title: str, registry: Registry) -> None:
    sand = registry.sand
    in_python = {
        "a force field": registry.fields,
        "a sticky body or pair": registry.storage.sim["has_sticky"],
        "an emitter": sand.emitters,
        "a drain": sand.drains,
        "a repeller": sand.repellers,
        "a kick still to come": sand.kicks,
        "an impulse still to come": registry.impulses,
    }
    for what, present in in_python.items():
        if present:
            raise InputError(
                f"{title} has {what}, which needs Python in every step, so a batch cannot hold "
                "it. Remove it, or run such worlds with tb.sweep."
            )
