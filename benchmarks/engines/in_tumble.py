"""tumble at its defaults, on one thread."""

from typing import Any

import numpy as np

import tumble as tb
from benchmarks.scene import DT, Circle, Floats, Group, Pair, Scene


class Simulation:
    def __init__(self, scene: Scene) -> None:
        self.world = tb.World(gravity=scene.gravity, sleep=scene.sleep, threads=1)
        added = [(group, self._add(scene, group)) for group in scene.groups]
        self._moving = [bodies for group, bodies in added if not group.static]
        each = [body for bodies in self._moving for body in bodies] if scene.hinges else []
        for hinge in scene.hinges:
            first = None if hinge.a is None else each[hinge.a]
            self.world.add_hinge(first, each[hinge.b], at=hinge.at)

    def _add(self, scene: Scene, group: Group) -> tb.Bodies:
        options: dict[str, Any] = {
            "angle": group.angle,
            "friction": scene.friction,
            "restitution": scene.restitution,
        }
        if group.static:
            options["kind"] = "static"
        else:
            options |= {"velocity": group.velocity, "mass": group.mass}
        if group.inertia is not None:
            options["inertia"] = group.inertia
        shape = group.shape
        if isinstance(shape, Circle):
            return self.world.add_circles(group.positions, shape.radius, **options)
        return self.world.add_boxes(group.positions, (shape.width, shape.height), **options)

    def step(self) -> None:
        self.world.step(DT)

    def positions(self) -> Floats:
        return np.concatenate([bodies.position for bodies in self._moving])

    def angles(self) -> Floats:
        return np.concatenate([bodies.angle for bodies in self._moving])

    def velocities(self) -> Floats:
        return np.concatenate([bodies.velocity for bodies in self._moving])

    def spins(self) -> Floats:
        return np.concatenate([bodies.angular_velocity for bodies in self._moving])

    def push(self, index: int, impulse: Pair, at: Pair) -> None:
        [body for bodies in self._moving for body in bodies][index].apply_impulse(impulse, at=at)
