"""Box2D 3.1 through pyb2d3, at its defaults, with the 4 substeps that its manual advises."""

from typing import Any

import numpy as np
import pyb2d3 as b2d  # type: ignore[import-untyped, import-not-found, unused-ignore]

from benchmarks.scene import DT, Box, Capsule, Circle, Floats, Group, Pair, Scene, Shape

SUBSTEPS = 4


class Simulation:
    def __init__(self, scene: Scene) -> None:
        pool = b2d.ThreadPool(scene.threads) if scene.threads > 1 else None
        self._world = b2d.World(pool, gravity=(0, -scene.gravity))
        self._world.sleeping_enabled = scene.sleep
        self._material = b2d.surface_material(
            friction=scene.friction, restitution=scene.restitution
        )
        self._moving: list[Any] = []
        self._fixed = self._world.create_body(type=b2d.BodyType.STATIC)
        if scene.drum:
            drum = self._world.create_body(
                type=b2d.BodyType.KINEMATIC, angular_velocity=scene.drum.spin
            )
            for centre, (width, height) in scene.drum.walls:
                wall = b2d.box(width / 2, height / 2, center=centre)
                drum.create_shape(b2d.shape_def(material=self._material), wall)
        self.add(scene)

    def add(self, scene: Scene, offset: Pair = (0, 0)) -> None:
        added = [body for group in scene.groups for body in self._add(group, offset)]
        self._moving += added
        for hinge in scene.hinges:
            first, second = self._fixed if hinge.a is None else added[hinge.a], added[hinge.b]
            at = hinge.at[0] + offset[0], hinge.at[1] + offset[1]
            joint = b2d.revolute_joint_def(
                body_a=first,
                body_b=second,
                local_anchor_a=first.local_point(at),
                local_anchor_b=second.local_point(at),
            )
            if hinge.limits:
                joint.enable_limit, joint.reference_angle = True, second.angle - first.angle
                joint.lower_angle, joint.upper_angle = hinge.limits
            self._world.create_revolute_joint(joint)

    def _add(self, group: Group, offset: Pair) -> list[Any]:
        outline, area = _outline(group.shape)
        definition = b2d.shape_def(density=group.mass / area, material=self._material)
        bodies = []
        for x, y in np.asarray(group.positions, float).tolist():
            body = self._world.create_body(
                type=b2d.BodyType.STATIC if group.static else b2d.BodyType.DYNAMIC,
                position=(x + offset[0], y + offset[1]),
                rotation=float(group.angle),
                linear_velocity=group.velocity,
            )
            body.create_shape(definition, outline)
            if group.inertia is not None:
                mass_data = body.mass_data
                mass_data.rotational_inertia = group.inertia
                body.mass_data = mass_data
            bodies.append(body)
        return [] if group.static else bodies

    def remove_first(self, count: int) -> None:
        for body in self._moving[:count]:
            body.destroy()
        del self._moving[:count]

    def cast(self, starts: Floats, ends: Floats) -> Floats:
        origins, travels = (zip(*xy.T.tolist(), strict=True) for xy in (starts, ends - starts))
        hits = map(self._world.cast_ray_closest, origins, travels)
        return np.array([hit.fraction if hit.hit else 1.0 for hit in hits])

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


def _outline(shape: Shape) -> tuple[Any, float]:
    """Box2D's form of it, and its area."""
    if isinstance(shape, Circle):
        return b2d.circle(radius=shape.radius), np.pi * shape.radius**2
    if isinstance(shape, Box):
        return b2d.box(shape.width / 2, shape.height / 2), shape.width * shape.height
    if isinstance(shape, Capsule):
        half, radius = shape.length / 2, shape.radius
        return b2d.capsule((-half, 0), (half, 0), radius), radius * (4 * half + np.pi * radius)
    wedge = shape.radius**2 * np.sin(2 * np.pi / shape.sides) / 2
    return b2d.polygon(shape.corners), shape.sides * wedge


def _pairs(vectors: list[Any]) -> Floats:
    return np.array([(vector[0], vector[1]) for vector in vectors])
