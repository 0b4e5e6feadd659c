"""The primitives of a world as it is now, with no recording."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tumble._checks import Floats, show
from tumble.draw import theme
from tumble.draw.scene import periodic
from tumble.draw.scene.framing import View, assumed_travel, fitted_view, one_period_wide
from tumble.draw.scene.joints import Joints
from tumble.draw.scene.overlays import Overlays
from tumble.draw.scene.primitives import Primitive
from tumble.draw.scene.sand import SandLook, Scatter
from tumble.draw.scene.shapes import Shapes
from tumble.errors import InputError
from tumble.recording.subjects import Subject
from tumble.world.joints.joint import joint_handle
from tumble.world.world import World
from tumble.world.world_id import Identity

_RAIL_BEYOND = 1.5  # times a body's reach


class Moment(NamedTuple):
    """Where everything is."""

    sketch: "Sketch"
    poses: Floats
    """(bodies, 3), in the order of `world.bodies`."""
    sands: dict[int, Scatter]

    def blended(self, before: "Moment", share: float, wrap_x: periodic.Boundary) -> "Moment":
        """`share` of the way from `before` to this. What is new since then stays where it is."""

        def between(old: Floats, new: Floats) -> Floats:
            step = np.nan_to_num(new - old)
            step[:, 0] += periodic.laps(step[:, 0], 0, wrap_x)
            return new - (1 - share) * step

        sands = dict(self.sands)
        for key in sands.keys() & before.sands.keys():
            old, new = before.sands[key], sands[key]
            is_same = np.array_equal(old.serial, new.serial)
            start = old.position if is_same else old.find(new.serial)
            sands[key] = Scatter(between(start, new.position), new.radius, new.serial)
        poses = between(before.poses, self.poses) if before.sketch is self.sketch else self.poses
        return Moment(self.sketch, poses, sands)


class Sketch:
    """How one set of bodies looks. It serves until a body is added or removed."""

    def __init__(self, world: World, earlier: "Sketch | None") -> None:
        registry = world._registry
        self.version = registry.version
        self.slots = np.fromiter(registry.entries, np.intp)
        self.identities = _identities(world)
        known: dict[Identity, tuple[Subject, Floats]] = earlier._known if earlier else {}
        self.subjects: list[Subject] = [
            known[identity][0] if identity in known else registry.subject(slot)
            for slot, identity in zip(registry.entries, self.identities, strict=True)
        ]
        colors = theme.body_colors(self.subjects, registry.storage.columns["position"][self.slots])
        for index, identity in enumerate(self.identities):
            if identity in known:  # a body keeps its colour for life
                colors[index] = known[identity][1]
        looks = zip(self.subjects, colors, strict=True)
        self._known: dict[Identity, tuple[Subject, Floats]] = dict(
            zip(self.identities, looks, strict=True)
        )
        self.shapes = Shapes(self.subjects, colors)
        self.is_dynamic = np.array([one.kind == "dynamic" for one in self.subjects], dtype=bool)
        self.index_of_serial = {serial: index for index, (_, serial) in enumerate(self.identities)}


_SKETCHES: WeakKeyDictionary[object, Sketch] = WeakKeyDictionary()


def moment_of(world: World) -> Moment:
    if not isinstance(world, World):
        raise InputError(f"Cannot draw {show(world)}. Give a tb.World, such as scene.world.")
    sketch, storage = _sketch_of(world), world._storage
    poses = np.column_stack([storage.columns[name][sketch.slots] for name in ("position", "angle")])
    grains, sands = storage.used("grains"), {}
    for key, entry in world._registry.sand.sands.items():
        own = np.flatnonzero(grains["sand"] == entry.number)
        mine = grains if len(own) == len(grains) else grains.take(own)
        position = np.column_stack([*mine["position"].T])
        sands[key] = Scatter(position, mine["radius"].copy(), mine["serial"].astype(np.intp))
    return Moment(sketch, poses, sands)


def world_primitives(
    world: World, pixel: float, middle_x: float = 0.0, moment: Moment | None = None
) -> list[Primitive]:
    """Sand, bodies and overlays from back to front, at `pixel` metres to the pixel.

    The endless ground is drawn about `middle_x`.
    """
    sketch, poses, sands = moment or moment_of(world)
    shapes, shown = sketch.shapes, poses.copy()
    shown[shapes.is_ground, 0] = middle_x
    bodies = shapes.primitives(shown, pixel)
    overlays = overlays_of(world)
    if world.wrap_x is not None:
        shown[:, 0] = periodic.echoes(poses[:, 0], shapes.reach, world.wrap_x)
        shown[~sketch.is_dynamic | overlays.joints.joins(np.arange(len(poses)))] = np.nan
        bodies += shapes.primitives(shown, pixel)
    behind, in_front = overlays.joints.primitives(poses, 0, pixel, 1)
    grains = [
        SandLook(theme.sand_color(index, entry.color), world.wrap_x).discs(sands[key], pixel)
        for index, (key, entry) in enumerate(world._registry.sand.sands.items())
        if key in sands
    ]
    return [*grains, *behind, *bodies, overlays.crosses(pixel), *in_front]


def world_view(world: World) -> View:
    """A view of all that can move, and of the scenery near it."""
    sketch, poses, sands = moment_of(world)
    is_fixed = np.array([one.kind == "static" for one in sketch.subjects], dtype=bool)
    shapes, overlays = sketch.shapes, overlays_of(world)
    motion = [
        shapes.extremes(np.where(is_fixed[:, None], np.nan, poses)),
        overlays.joints.fixed_points(np.flatnonzero(is_fixed), poses),
        *(scatter.position for scatter in sands.values()),
        *(emitter.position[None] for emitter in world.emitters),
    ]
    paths = shapes.paths(np.where(is_fixed[:, None], poses, np.nan))
    scenery = [path for path in paths if not np.isnan(path).any()]
    scenery += overlays.paths(poses)
    travel = assumed_travel(shapes.reach[~is_fixed])
    view = fitted_view(np.concatenate(motion), scenery, shapes.ground_levels(poses), travel)
    return view if world.wrap_x is None else one_period_wide(view, *world.wrap_x)


def overlays_of(world: World) -> Overlays:
    attractors = world._storage.used("attractors")["position"].copy()
    return Overlays(_joints(world, _sketch_of(world)), attractors)


def _identities(world: World) -> list[Identity]:
    return [(entry.branch, entry.serial) for entry in world._registry.entries.values()]


def _sketch_of(world: World) -> Sketch:
    sketch = _SKETCHES.get(world._registry)
    if sketch is None or (
        sketch.version != world._registry.version and sketch.identities != _identities(world)
    ):
        sketch = _SKETCHES[world._registry] = Sketch(world, sketch)
    sketch.version = world._registry.version
    return sketch


def _joints(world: World, sketch: Sketch) -> Joints:
    table, joints, entries = world._registry.joints, [], []
    for entry in table.entries.values():
        joint = entry.tie(sketch.index_of_serial, -np.inf, np.inf)
        if joint and table.is_whole(entry):
            joints.append(joint)
            entries.append(entry)

    def rail(index: int) -> Floats:
        """From limit to limit, or else from where it began. A slider's shows beyond its body."""
        entry, joint = entries[index], joints[index]
        stops = [entry.parts[part] for part in ("lower", "upper") if part in entry.parts]
        along = table.rows["target"][stops]
        if not stops:
            slid = joint_handle(world._registry, entry).translation
            beyond = _RAIL_BEYOND * sketch.shapes.reach[joint.b] if joint.kind == "slider" else 0
            along = np.array([min(0, slid - beyond), max(0, slid + beyond)])
        return joint.anchors[0] + np.outer(along[[0, -1]], entry.shared["axis"])

    return Joints(joints, rail)
