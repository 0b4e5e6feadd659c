"""What a sweep can measure in a scene, as in `ball.max_y` or `sand.final_top`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import fields
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble.errors import InputError
from tumble.recording.energy import Energy
from tumble.scenes.keywords import blame, check_known
from tumble.world.sand.handle import Sand
from tumble.world.world import World

Readers = dict[str, Callable[[Any], Any]]

_EXTREMES = {"max": np.fmax, "min": np.fmin}  # these pass over the NaN of a sand with no grains
_MOST_BY_DEFAULT = 8


class _Grains(NamedTuple):
    x: Floats
    y: Floats
    speed: Floats
    radius: Floats
    mass: Floats


_OF_BODY: Readers = {
    "x": lambda body: body.position[0],
    "y": lambda body: body.position[1],
    "vx": lambda body: body.velocity[0],
    "vy": lambda body: body.velocity[1],
    "speed": lambda body: math.hypot(*body.velocity),
    "angle": lambda body: body.angle,
    "angular_velocity": lambda body: body.angular_velocity,
}
_OF_SAND: Readers = {
    "x": lambda grains: np.average(grains.x, weights=grains.mass),
    "y": lambda grains: np.average(grains.y, weights=grains.mass),
    "speed": lambda grains: np.sqrt(np.mean(grains.speed**2)),
    "top": lambda grains: np.max(grains.y + grains.radius),
    "bottom": lambda grains: np.min(grains.y - grains.radius),
    "left": lambda grains: np.min(grains.x - grains.radius),
    "right": lambda grains: np.max(grains.x + grains.radius),
    "count": lambda grains: len(grains.x),
}
_OF_ENERGY: Readers = {
    name: attrgetter(name)
    for name in ("total", *(field.name for field in fields(Energy)), "lost", "error")
}
_READERS = {"body": _OF_BODY, "sand": _OF_SAND, "energy": _OF_ENERGY}


class Measure(NamedTuple):
    name: str
    kind: str
    subject: str
    when: str
    quantity: str

    def read(self, world: World) -> float:
        subject: Any
        if self.kind == "sand":
            sands = [sand for sand in world.sands if sand.name == self.subject] or world.sands
            subject = _grains(sands)
            if not len(subject.x) and self.quantity != "count":
                return math.nan
        else:
            subject = world[self.subject] if self.kind == "body" else world.energy
        return float(_READERS[self.kind][self.quantity](subject))


class Watch:
    """Keeps the extremes of a run as it goes."""

    def __init__(self, world: World, measures: list[Measure]) -> None:
        self._world, self._measures = world, measures
        self._extremes = {one: one.read(world) for one in measures if one.when in _EXTREMES}
        self.follows_steps = bool(self._extremes)

    def look(self, world: World) -> None:
        for measure, so_far in self._extremes.items():
            self._extremes[measure] = _EXTREMES[measure.when](so_far, measure.read(world))

    def results(self) -> dict[str, float]:
        return {
            one.name: self._extremes[one] if one in self._extremes else one.read(self._world)
            for one in self._measures
        }


def choose_measures(world: World, names: list[str]) -> list[Measure]:
    """Without `names`: where the named bodies and the sand end, and the energy that is left."""
    bodies = [body for body in world.bodies if body.name]
    kinds = {"energy": "energy"} | ({"sand": "sand"} if world.sands else {})
    kinds |= {sand.name: "sand" for sand in world.sands if sand.name}
    kinds |= {str(body.name): "body" for body in bodies}
    if not names:
        moving = [body.name for body in bodies if body.kind != "static"][:_MOST_BY_DEFAULT]
        names = [f"{one}.final_position" for one in moving + ["sand"] * bool(world.sands)]
        names += ["energy.final_total"] * (kinds["energy"] == "energy")
    halves = [
        [name.removesuffix("position") + axis for axis in "xy"]
        if name.endswith("_position")
        else [name]
        for name in names
    ]
    return [_measure(name, kinds) for name in dict.fromkeys(chain(*halves))]


def _measure(name: str, kinds: dict[str, str]) -> Measure:
    subject, dot, what = name.rpartition(".")
    with blame(f"cannot measure {name}"):
        if not dot:
            raise InputError(f"say whose it is, as in {list(kinds)[-1]}.final_x.")
        check_known(subject, kinds, "name")
        when, _, quantity = what.partition("_")
        readers = _READERS[kinds[subject]]
        if when not in ("final", *_EXTREMES) or quantity not in readers:
            raise InputError(
                f"write {subject}.final_Q, {subject}.max_Q or {subject}.min_Q, where Q is one of: "
                f"{', '.join(readers)}."
            )
    return Measure(name, kinds[subject], subject, when, quantity)


def _grains(sands: Sequence[Sand]) -> _Grains:
    each = [(*one.position.T, np.hypot(*one.velocity.T), one.radius, one.mass) for one in sands]
    return _Grains(*map(np.concatenate, zip(*each, strict=True)))
