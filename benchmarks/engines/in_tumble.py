"""tumble at its defaults."""

from typing import Any

import numpy as np

import tumble as tb
from benchmarks.scene import DT, Box, Capsule, Circle, Floats, Group, Pair, Scene


class Simulation:
    def __init__(self, scene: Scene) -> None:
        self.world = tb.World(gravity=scene.gravity, sleep=scene.sleep, threads=scene.threads)
        self._material: dict[str, Any] = {
            "friction": scene.friction,
            "restitution": scene.restitution,
        }
        self.moving: list[tb.Body] = []
        if scene.drum:
            centres, sizes = zip(*scene.drum.walls, strict=True)
            walls = self.world.add_boxes(centres, sizes, kind="kinematic", **self._material)
            self.world.add_compound(walls, angular_velocity=scene.drum.spin)
        self._prefabs: dict[int, tb.Prefab] = {}
        self.build(scene)

    def add(self, scene: Scene, offset: Pair) -> None:
        if id(scene) not in self._prefabs:
            self._prefabs[id(scene)] = tb.Prefab(Simulation(scene).moving)
        self.moving += self.world.add_prefab(self._prefabs[id(scene)], offset)

    def build(self, scene: Scene) -> None:
        added = [body for group in scene.groups for body in self._add(group)]
        self.moving += added
        for hinge in scene.hinges:
            first = None if hinge.a is None else added[hinge.a]
            self.world.add_hinge(first, added[hinge.b], at=hinge.at, limits=hinge.limits)

    def _add(self, group: Group) -> list[tb.Body]:
        options: dict[str, Any] = self._material | {"angle": group.angle}
        if group.static:
            options["kind"] = "static"
        else:
            options |= {"velocity": group.velocity, "mass": group.mass}
        if group.inertia is not None:
            options["inertia"] = group.inertia
        shape, world, positions = group.shape, self.world, group.positions
        if isinstance(shape, Circle) and len(positions) == 1:
            bodies = [world.add_circle(positions[0], shape.radius, **options)]
        elif isinstance(shape, Circle):
            bodies = list(world.add_circles(positions, shape.radius, **options))
        elif isinstance(shape, Box):
            bodies = list(world.add_boxes(positions, (shape.width, shape.height), **options))
        elif isinstance(shape, Capsule):
            half = shape.length / 2
            bodies = [
                world.add_capsule((x - half, y), (x + half, y), shape.radius, **options)
                for x, y in positions
            ]
        else:
            bodies = [world.add_polygon(shape.corners + at, **options) for at in positions]
        return [] if group.static else bodies

    def remove_first(self, count: int) -> None:
        for body in self.moving[:count]:
            self.world.remove(body)
        del self.moving[:count]

    def cast(self, starts: Floats, ends: Floats) -> Floats:
        hits = self.world.raycast(starts, ends)
        assert isinstance(hits, tb.Hits)
        return np.where(hits.hit, hits.fraction, 1.0)

    def step(self) -> None:
        self.world.step(DT)

    def positions(self) -> Floats:
        return np.array([body.position for body in self.moving])

    def angles(self) -> Floats:
        return np.array([body.angle for body in self.moving])

    def velocities(self) -> Floats:
        return np.array([body.velocity for body in self.moving])

    def spins(self) -> Floats:
        return np.array([body.angular_velocity for body in self.moving])

    def push(self, index: int, impulse: Pair, at: Pair) -> None:
        self.moving[index].apply_impulse(impulse, at=at)
