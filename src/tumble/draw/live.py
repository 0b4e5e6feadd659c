"""The primitives of a world as it is now, with no recording."""

from collections.abc import Sequence
from dataclasses import fields
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tumble._checks import show
from tumble.draw import seam, theme
from tumble.draw.framing import View, between_seams, fitted_view
from tumble.draw.grains import Grains, Scatter
from tumble.draw.primitives import Discs, Primitive
from tumble.draw.shapes import Shapes
from tumble.draw.ties import Ties
from tumble.errors import InputError
from tumble.world.energy import Energy
from tumble.world.lineage import Identity
from tumble.world.outline import Subject, Tie
from tumble.world.recording import Floats, Recording
from tumble.world.sand.record import GRAIN, SandRecord
from tumble.world.world import World

_GRAIN_BLEED = 0.25  # pixels, so that the background does not wash out a bed


class Moment(NamedTuple):
    """Where everything is."""

    sketch: "Sketch"
    poses: Floats
    """(bodies, 3), in the order of `world.bodies`."""
    sands: dict[int, Scatter]

    def blended(self, before: "Moment", share: float, wrap_x: seam.Seam) -> "Moment":
        """`share` of the way from `before` to this. What is new since then stays where it is."""

        def between(old: Floats, new: Floats) -> Floats:
            step = np.nan_to_num(new - old)
            step[:, 0] += seam.laps(step[:, 0], 0, wrap_x)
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
        roster = world._roster
        self.version = _version(world)
        self.slots = np.fromiter(roster.entries, np.intp)
        self.identities = _identities(world)
        known: dict[Identity, tuple[Subject, Floats]] = earlier._known if earlier else {}
        self.subjects: list[Subject] = [
            known[identity][0] if identity in known else roster.subject(slot)
            for slot, identity in zip(roster.entries, self.identities, strict=True)
        ]
        colors = theme.body_colors(self.subjects, roster.storage.columns["position"][self.slots])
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
    for key, entry in world._roster.sand.sands.items():
        own = np.flatnonzero(grains["sand"] == entry.number)
        mine = grains if len(own) == len(grains) else grains.take(own)
        position = np.column_stack([*mine["position"].T])
        sands[key] = Scatter(position, mine["radius"].copy(), mine["serial"].astype(np.intp))
    return Moment(sketch, poses, sands)


def world_primitives(
    world: World, pixel: float, middle_x: float = 0.0, moment: Moment | None = None
) -> list[Primitive]:
    """Sand, bodies and joints from back to front, at `pixel` metres to the pixel.

    The endless ground is drawn about `middle_x`.
    """
    sketch, poses, sands = moment or moment_of(world)
    shapes, shown = sketch.shapes, poses.copy()
    shown[shapes.is_ground, 0] = middle_x
    bodies = shapes.primitives(shown, pixel)
    run = _instant(world, sketch, poses)
    if world.wrap_x is not None:
        shown[:, 0] = seam.echoes(poses[:, 0], shapes.reach, world.wrap_x)
        shown[~sketch.is_dynamic | Ties(run).joins(np.arange(len(poses)))] = np.nan
        bodies += shapes.primitives(shown, pixel)
    behind, in_front = Ties(run).primitives(poses, 0, pixel, 1) if run.ties else ([], [])
    grains = [_grains(world, run, key, scatter, pixel) for key, scatter in sands.items()]
    return [*grains, *behind, *bodies, *in_front]


def world_view(world: World) -> View:
    """A view of all that can move, and of the scenery near it."""
    sketch, poses, sands = moment_of(world)
    is_fixed = np.array([one.kind == "static" for one in sketch.subjects], dtype=bool)
    shapes, ties = sketch.shapes, Ties(_instant(world, sketch, poses))
    motion = [
        shapes.extremes(np.where(is_fixed[:, None], np.nan, poses)),
        ties.fixed_points(np.flatnonzero(is_fixed), poses),
        *(scatter.position for scatter in sands.values()),
        *(emitter.position[None] for emitter in world.emitters),
    ]
    paths = shapes.paths(np.where(is_fixed[:, None], poses, np.nan))
    scenery = [path for path in paths if not np.isnan(path).any()]
    view = fitted_view(np.concatenate(motion), scenery, shapes.ground_levels(poses))
    return view if world.wrap_x is None else between_seams(view, *world.wrap_x)


def _version(world: World) -> tuple[int, int, int]:
    return world._roster.created, len(world._roster.entries), world._roster.restores


def _identities(world: World) -> list[Identity]:
    return [(entry.branch, entry.serial) for entry in world._roster.entries.values()]


def _sketch_of(world: World) -> Sketch:
    sketch = _SKETCHES.get(world._roster)
    if sketch is None or (
        sketch.version != _version(world) and sketch.identities != _identities(world)
    ):
        sketch = _SKETCHES[world._roster] = Sketch(world, sketch)
    sketch.version = _version(world)
    return sketch


def _instant(world: World, sketch: Sketch, poses: Floats) -> Recording:
    """A recording of one row, which is what joints and grains are drawn from."""
    frames = np.zeros((1, len(poses), 6))
    frames[0, :, :3] = poses
    energy = Energy(*np.zeros((len(fields(Energy)), 1)))
    return Recording(
        np.zeros(1), sketch.subjects, frames, energy, _ties(world, sketch), wrap_x=world.wrap_x
    )


def _ties(world: World, sketch: Sketch) -> Sequence[Tie]:
    table, ties = world._roster.joints, []
    for entry in table.entries.values():
        a, b = map(sketch.index_of_serial.get, entry.body_serials)
        if entry.kind != "grab" and b is not None and table.is_whole(entry):
            anchors = np.array([entry.shared["anchor_a"], entry.shared["anchor_b"]])
            ties.append(Tie(entry.kind, a, b, anchors, -np.inf, np.inf))
    return ties


def _grains(world: World, run: Recording, key: int, scatter: Scatter, pixel: float) -> Primitive:
    sands = world._roster.sand.sands
    color = theme.sand_color(list(sands).index(key), sands[key].color)
    look = Grains(run, SandRecord(key, "", None, None, [np.empty(0, GRAIN)]), color)
    discs = look.primitive(scatter, pixel=0)  # at no scale every grain is a disc of its true size
    assert isinstance(discs, Discs)
    radii = np.maximum(discs.radii + _GRAIN_BLEED * pixel, theme.CROWD_DOT_RADIUS * pixel)
    return Discs(discs.centers, radii, discs.style)
