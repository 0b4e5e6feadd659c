"""What lies around a character: the ground under it, and where a stride would take it."""

import math
from typing import NamedTuple

import numpy as np

from tumble._checks import Floats
from tumble._engine.tolerances import EXACT, MARGIN
from tumble._engine.types.data import NONE
from tumble._engine.types.queries import RAY, SHAPE_CAST
from tumble.world.bodies.body import Body
from tumble.world.queries.hits import Hit
from tumble.world.queries.probe import NO_PROBE, body_probe
from tumble.world.queries.search import Sieve, every_hit
from tumble.world.storage import vertices_of

_SOLIDS = Sieve(-1, [], False)
_FLUSH = 1e-3  # skins
_GLANCING = 1e-6  # the sine of an angle that is none


class Gait(NamedTuple):
    max_slope: float
    step_height: float
    snap: float


class Footing(NamedTuple):
    hit: Hit
    normal: Floats
    """Of the surface that bears it. On a corner, the hit's own leans more."""


class Terrain:
    """A body's surroundings as they are now. Heights are along `up`."""

    def __init__(self, body: Body, gait: Gait) -> None:
        self._registry, self.gait, slot = body._registry, gait, body._live_slot()
        storage, self._slot = self._registry.storage, slot
        self._probe, self.position = body_probe(storage, slot), np.array(body.position)
        gravity = storage.sim["gravity"]
        strength = math.hypot(*gravity)
        self.up: Floats = -gravity / strength if strength else np.array([0.0, 1.0])
        self.right: Floats = self.up[::-1] * ((-1, 1) if storage.sim["y_down"] else (1, -1))
        self.width, self.height, self.leg = measure(body, self.right, self.up)
        self.skin = MARGIN * min(self.width, self.height)
        """A gap that is none."""

    def hits(self, start: Floats, travel: Floats) -> list[Hit]:
        """What would stand in the body's way, nearest first."""
        hits = every_hit(self._registry, SHAPE_CAST, self._probe, start, start + travel, _SOLIDS)
        least = _GLANCING * math.hypot(*travel)
        return [hit for hit in hits if -hit.normal @ travel > least]

    def exposed(self, hits: list[Hit]) -> list[Hit]:
        """Less those that nearer scenery would keep it from, such as the next tile's corner."""
        kept: list[Hit] = []
        for hit in hits:
            walls = (near for near in kept if near.body.kind != "dynamic")
            if all((hit.point - wall.point) @ wall.normal > _FLUSH * self.skin for wall in walls):
                kept.append(hit)
        return kept

    def slide(self, start: Floats, travel: Floats) -> Floats:
        hits = self.hits(start, travel)
        return hits[0].position if hits else start + travel

    def is_walkable(self, normal: Floats) -> bool:
        return bool(normal @ self.up >= math.cos(self.gait.max_slope) - EXACT)

    def is_level(self, normal: Floats) -> bool:
        return bool(normal @ self.up > 1 - EXACT)

    def footing(self, start: Floats, depth: float) -> Footing | None:
        """What the body would come down on, if it can stand there."""
        hits = self.hits(start, -(depth + self.skin) * self.up)
        hits = [hit for hit in hits if hit.distance <= hits[0].distance + self.skin]
        for hit in hits:
            if self.is_walkable(hit.normal):
                return Footing(hit, hit.normal)
        for hit in hits:
            low = self.rise(hit.position, hit.point) <= self.gait.step_height + self.skin
            if low and self.is_walkable(top := self.top_beside(hit)):
                return Footing(hit, top)
        leans = {bool(hit.normal @ self.right > 0) for hit in hits}
        return Footing(hits[0], self.up) if len(leans) == 2 else None  # wedged between two slopes

    def is_passing(self, hit: Hit, emerging: bool) -> bool:
        """Whether the hit is on a one-way shape that the body is going through, up or back down.

        Its place and speed are those of a hop, or of a ride on a lift that stops. Only the last
        step's contacts tell them apart.
        """
        storage = self._registry.storage
        if not storage.tables["shapes"]["one_way"][hit._shape].any():
            return False
        rows, edge = [], storage.cells.first_edge[self._slot]
        while edge != NONE:
            rows.append(edge >> 1)
            edge = storage.edge_cells.next[edge]
        contacts = storage.used("contacts")[rows]
        if (contacts["one_way"] & contacts["loaded"]).any():
            return False
        own = (contacts["shape_a"] == hit._shape) | (contacts["shape_b"] == hit._shape)
        return emerging or bool(contacts["passing"][own].any())

    def is_even(self, footing: Footing, travel: Floats) -> bool:
        """Whether the ground goes on as it is. A slope must do so under all of the body."""
        offsets = [travel]
        if not self.is_level(footing.normal):
            margin = travel * (1 + 0.5 * self.width / abs(travel @ self.right))
            offsets = [travel + margin, -margin]
        others = (self.footing(self.position + offset, 0.0) for offset in offsets)
        return all(other and other.hit.normal @ footing.normal > 1 - EXACT for other in others)

    def rise(self, position: Floats, point: Floats) -> float:
        """Of a point, over the feet of the body at `position`."""
        return float((point - position) @ self.up) + self.leg

    def stride(self, across: float, obstacle: Hit | None) -> Footing | None:
        """Lift the body, carry it `across`, and put it down."""
        start, step = self.position, self.gait.step_height
        slope = abs(across) * math.tan(self.gait.max_slope)
        if obstacle and not self.is_walkable(obstacle.normal):
            most = step + max(float((obstacle.position - start) @ self.up), 0)
        else:
            most = max(step, slope)
        lifted = self.slide(start, (most + self.skin) * self.up)
        carried = self.slide(lifted, across * self.right)
        depth = float((lifted - start) @ self.up) + max(self.gait.snap, slope)
        landing = self.footing(carried, depth)
        if landing and self.rise(start, landing.hit.point) > most + self.skin:
            # A round foot meets a slope above its sole, but so it does too high a step.
            on_slope = self.top_beside(landing.hit) @ landing.hit.normal > 1 - _GLANCING
            return landing if on_slope else None
        return landing

    def top_beside(self, hit: Hit) -> Floats:
        """The normal of the hit shape, just past the point and as seen from above."""
        aside = 0.01 * self.skin
        point = hit.point - math.copysign(aside, hit.normal @ self.right) * self.right
        reach = aside * (1 + math.tan(self.gait.max_slope)) * self.up
        tops = every_hit(self._registry, RAY, NO_PROBE, point + reach, point - reach, _SOLIDS)
        return next((top.normal for top in tops if top._slot == hit._slot), np.zeros(2))

    def grains_below(self, depth: float = 0.0) -> Floats:
        """The velocities of those that the soles touch, or would on going down so far."""
        grains = self._registry.storage.used("grains")
        if not len(grains):
            return np.empty((0, 2))
        offsets, radii = grains["position"] - self.position, grains["radius"]
        height = offsets @ self.up + self.leg
        under = abs(offsets @ self.right) < 0.35 * self.width
        under &= height > -radii - 2 * self.skin - depth
        under &= height < 0.15 * self.width - 0.5 * radii
        return np.array(grains["velocity"][under])


def measure(body: Body, right: Floats, up: Floats) -> tuple[float, float, float]:
    """Of its solid shapes: the width, the height, and that of the centre over the feet."""
    tables, shapes = body._registry.storage.tables, body._registry.shapes_of(body._live_slot())
    shapes = shapes[~tables["shapes"]["sensor"][shapes]]
    cos, sin = math.cos(body.angle), math.sin(body.angle)
    points = tables["vertices"]["point"][vertices_of(tables["shapes"], shapes)]
    spans = points @ [(cos, sin), (-sin, cos)] @ np.transpose([right, up])
    radii = tables["shapes"]["radius"][shapes].repeat(tables["shapes"]["vertex_count"][shapes])
    low, high = (spans.T - radii).min(axis=1), (spans.T + radii).max(axis=1)
    return float(high[0] - low[0]), float(high[1] - low[1]), float(-low[1])
