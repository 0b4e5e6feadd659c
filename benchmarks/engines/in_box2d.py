"""Box2D 3.1 through pyb2d3, at its defaults, with the 4 substeps that its manual advises."""

from typing import Any

import numpy as np
import pyb2d3 as b2d  # type: ignore[import-untyped, import-not-found, unused-ignore]

from benchmarks.scene import DT, Circle, Floats, Group, Pair, Scene

SUBSTEPS = 4


class Simulation:
    def __init__(self, scene: Scene) -> None:
        self._world = b2d.World(gravity=(0, -scene.gravity))
        self._world.sleeping_enabled = scene.sleep
        self._material = b2d.surface_material(
            friction=scene.friction, restitution=scene.restitution
        )
        self._moving: list[Any] = []
        for group in scene.groups:
            self._add(group)
        fixed = self._world.create_body(type=b2d.BodyType.STATIC) if scene.hinges else None
        for hinge in scene.hinges:
            first: Any = fixed if hinge.a is None else self._moving[hinge.a]
            second = self._moving[hinge.b]
            self._world.create_revolute_joint(
                b2d.revolute_joint_def(
                    body_a=first,
                    body_b=second,
                    local_anchor_a=first.local_point(hinge.at),
                    local_anchor_b=second.local_point(hinge.at),
                )
            )

    def _add(self, group: Group) -> None:
        shape = group.shape
        if isinstance(shape, Circle):
            outline, area = b2d.circle(radius=shape.radius), np.pi * shape.radius**2
        else:
            outline, area = b2d.box(shape.width / 2, shape.height / 2), shape.width * shape.height
        definition = b2d.shape_def(density=group.mass / area, material=self._material)
        for x, y in np.asarray(group.positions, float).tolist():
            body = self._world.create_body(
                type=b2d.BodyType.STATIC if group.static else b2d.BodyType.DYNAMIC,
                position=(x, y),
                rotation=float(group.angle),
                linear_velocity=group.velocity,
            )
            body.create_shape(definition, outline)
            if group.inertia is not None:
                mass_data = body.mass_data
                mass_data.rotational_inertia = group.inertia
                body.mass_data = mass_data
            if not group.static:
                self._moving.append(body)

    def step(self) -> None:
        self._world.step(DT, SUBSTEPS)

    def positions(self) -> Floats:
        return _pairs([body.position for body in self._moving])

    def angles(self) -> Floats:
        return np.array([body.angle for body in self._moving])

    def velocities(self) -> Floats:
        return _pairs([body.linear_velocity for body in self._moving])

    def spins(self) -> Floats:
        return np.array([body.angular_velocity for body in self._moving])

    def push(self, index: int, impulse: Pair, at: Pair) -> None:
        self._moving[index].apply_linear_impulse(impulse, at)


def _pairs(vectors: list[Any]) -> Floats:
    return np.array([(vector[0], vector[1]) for vector in vectors])
