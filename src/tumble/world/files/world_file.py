"""The file of a world: a description that every release reads, and a checkpoint for this one."""

from typing import Any

from tumble._archive.container import Document, read_archive, require, write_archive
from tumble._checks import POSITIVE, number, point, show, whole_number
from tumble._engine.types.data import ANCHOR
from tumble._files import FilePath
from tumble.errors import InputError
from tumble.world.bodies.geometry import outlined
from tumble.world.files.checkpoint import add_checkpoint, has_checkpoint, resume
from tumble.world.files.codec import CODEC, decode_catalog
from tumble.world.files.describe import describe
from tumble.world.files.format_2 import upgrade_from_2
from tumble.world.files.rebuild import rebuild
from tumble.world.files.validation import validate
from tumble.world.impulses import Agenda, Impulse
from tumble.world.joints.kinds import SHARED
from tumble.world.joints.table import JointEntry, route_of
from tumble.world.registry import MOST_BODIES, SHORTCUTS, Entry, Registry


def write_world(path: FilePath, registry: Registry, depth: float) -> None:
    if registry.fields:
        raise InputError(
            f"This world has the force field {show(registry.fields[0].function)}, and a file holds "
            "no code. Remove it with world.remove and add it again after loading, or use pickle."
        )
    document = describe(registry, depth)
    add_checkpoint(document, registry)
    write_archive(path, "world", document)


def read_world(path: FilePath) -> tuple[Registry, float, int | None]:
    """The registry, the depth and the threads."""
    return read_archive(path, "world", _build)


def _build(document: Document) -> tuple[Registry, float, int | None]:
    if document.version == 2:
        document = upgrade_from_2(document)
    content, registry = document.content, Registry()
    registry.world_id.root = int(content["id"])
    for layer in content["layers"]:
        registry.filters.add_layers({layer})
    registry.filters.keep_groups({name: int(number) for name, number in content["groups"]})
    registry.created, registry.joints.created = (
        int(content["bodies_made"]),
        int(content["joints_made"]),
    )
    registry.sand = decode_catalog(content["sand"])
    _list_joints(registry, content, _list_bodies(registry, content))
    registry.impulses = Agenda(_impulse(registry, one) for one in content.get("impulses", ()))
    (resume if has_checkpoint(document) else rebuild)(registry, document)
    registry.retire_departed()
    validate(registry)
    threads = content["threads"] and whole_number("threads", content["threads"], 1)
    return registry, number("depth", content["depth"], POSITIVE), threads


def _list_bodies(registry: Registry, content: dict[str, Any]) -> dict[int, int]:
    """Returns each one's slot, by its serial number."""
    laws, slots = CODEC.decode(content["drag_laws"]), {}
    for body in content["bodies"]:
        geometry = outlined(body["form"], CODEC.decode(body["outlines"]))
        shared = {"drag": laws[body["drag"]], "data": content["data"][body["data"]]}
        entry = CODEC.decode_fields(
            Entry, body, geometry=geometry, ordinal=0, **shared, **SHORTCUTS
        )
        if (slot := body["slot"]) is None:
            registry.departed[entry.serial] = entry
            continue
        slots[entry.serial] = slot
        require(ANCHOR < slot < 16 * MOST_BODIES, f"the slot of {entry.label!r} is {slot}")
        if body["removed"]:
            registry.departing[entry.serial] = entry
        else:
            registry.entries[slot] = entry
    require(len(set(slots.values())) == len(slots), "two bodies have one slot")
    registry.named = {entry.name: slot for slot, entry in registry.entries.items() if entry.name}
    return slots


def _impulse(registry: Registry, saved: dict[str, Any]) -> Impulse:
    slot = whole_number("slot", saved["slot"])
    require(slot in registry.entries, "an impulse has lost its body")
    at = None if saved["at"] is None else point("at", saved["at"])
    return Impulse(number("time", saved["time"]), slot, point("impulse", saved["impulse"]), at)


def _list_joints(registry: Registry, content: dict[str, Any], slots: dict[int, int]) -> None:
    for saved in content["joints"]:
        joint = CODEC.decode({"dict": saved})
        ends = tuple(slots.get(body, ANCHOR) for body in joint["bodies"]), tuple(joint["bodies"])
        shared = {name: joint[name] for name in SHARED if name in joint}
        identity = joint["serial"], joint["branch"], joint["kind"], joint["name"]
        entry = JointEntry(*identity, *ends, shared, broken=joint["broken"], route=route_of(joint))
        if entry.broken:
            registry.joints.departed[entry.serial] = entry
        else:
            registry.joints.enter(entry)
