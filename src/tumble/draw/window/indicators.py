"""What the window can draw over a world: arrows, contacts and trails, as primitives."""

import math
from collections import deque

import numpy as np

from tumble._checks import Floats
from tumble.draw import theme
from tumble.draw.scene.live import Moment, Sketch, moment_of
from tumble.draw.scene.primitives import Discs, Indices, Lines, Primitive, trails
from tumble.draw.scene.readings import denoised
from tumble.world.appearance import Appearance
from tumble.world.world import World

_VELOCITY_TIME = 0.2  # an arrow reaches as far as its body goes in this time
_WEIGHT_PIXELS = 50  # the length of a typical body's weight
_SHORTEST, _LONGEST, _HEAD = 3, 250, 8  # pixels
_TRAIL_POINTS, _MOST_TRAILS = 180, 200
_TRAIL_EVERY = 1 / 61  # seconds, a little under the usual step
_VELOCITY, _FORCE, _CONTACT = theme.ACCENTS[1], theme.ACCENTS[0], theme.INK
_HALO = 2.0  # pixels of paper round an arrow, so that it shows on a body of its own colour


class Indicators:
    def __init__(self, world: World) -> None:
        self._world = world
        self.shown: set[str] = set()
        self._sketch: Sketch | None = None
        self._path: deque[Floats] = deque(maxlen=_TRAIL_POINTS)
        self.forget()

    def forget(self) -> None:
        self._path.clear()
        self._traced_at = -math.inf
        self._velocity: Floats | None = None
        self._acceleration: Floats | None = None

    def toggle(self, name: str) -> None:
        self.shown ^= {name}
        if name == "trails":
            self._path.clear()

    def watch(self, dt: float) -> None:
        """Call after each step."""
        sketch, poses, _ = moment_of(self._world)
        if sketch is not self._sketch:
            self._sketch = sketch
            self.forget()
        velocity = Appearance(self._world).velocities()
        if self._velocity is not None:
            speed = np.hypot(*velocity.T)[:, None]
            self._acceleration = denoised(velocity - self._velocity, speed) / dt
        self._velocity = velocity
        if "trails" in self.shown and self._world.time >= self._traced_at + _TRAIL_EVERY:
            self._traced_at = self._world.time
            self._path.append(poses[_traced(sketch)])

    def behind(self, moment: Moment) -> list[Primitive]:
        if len(self._path) < 2 or moment.sketch is not self._sketch:
            return []
        traced = _traced(moment.sketch)
        path = np.array([*list(self._path)[:-1], moment.poses[traced]])
        colors = theme.fade(moment.sketch.shapes.colors[traced], 0.6)
        return [trails(path, colors, theme.TRAIL_WIDTH, self._world.wrap_x)]

    def in_front(self, moment: Moment, pixel: float) -> list[Primitive]:
        world, sketch, centers = self._world, moment.sketch, moment.poses[:, :2]
        now, batch = Appearance(world), list[Primitive]()
        if "contacts" in self.shown and (contacts := world.contacts):
            points = np.concatenate([contact.points for contact in contacts])
            batch.append(Discs.of(points, theme.PIN_RADIUS * pixel, _CONTACT))
        if "velocity" in self.shown:
            reach = now.velocities() * _VELOCITY_TIME
            batch += _arrows(centers, reach, _VELOCITY, pixel)
        is_known = self._acceleration is not None and sketch is self._sketch
        if "force" in self.shown and is_known and (dynamic := sketch.is_dynamic).any():
            assert self._acceleration is not None
            mass = now.masses()[dynamic]
            force = mass[:, None] * self._acceleration[dynamic]
            unit = np.median(mass) * math.hypot(*world.gravity) or np.abs(force).max() or 1
            reach = force / unit * _WEIGHT_PIXELS * pixel
            batch += _arrows(centers[dynamic], reach, _FORCE, pixel)
        return batch


def _traced(sketch: Sketch) -> Indices:
    dynamic = np.flatnonzero(sketch.is_dynamic)
    return dynamic[:: max(1, math.ceil(len(dynamic) / _MOST_TRAILS))]


def _arrows(tails: Floats, reach: Floats, color: str, pixel: float) -> list[Lines]:
    length = np.hypot(*reach.T) / pixel
    seen = length >= _SHORTEST
    tails, length = tails[seen], length[seen, None]
    along = reach[seen] / length  # one pixel long
    tips = tails + along * np.minimum(length, _LONGEST)
    back = along * np.minimum(length / 2, _HEAD)
    side = back[:, ::-1] * (-0.45, 0.45)
    paths = np.stack([tails, tips, tips - back + side, tips, tips - back - side], axis=1)
    width = theme.TRAIL_WIDTH
    return [Lines.of(paths, theme.PAPER, width + _HALO), Lines.of(paths, color, width)]
