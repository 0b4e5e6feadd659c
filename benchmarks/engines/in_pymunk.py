"""pymunk at its defaults, except for the slop, whose default is meant for pixels."""

import math

import numpy as np
import pymunk

from benchmarks.scene import DT, Box, Circle, Floats, Group, Pair, Scene

SLOP = 0.005


class Simulation:
    def __init__(self, scene: Scene) -> None:
        self._space = pymunk.Space()
        self._space.gravity = (0, -scene.gravity)
        self._space.collision_slop = SLOP
        self._moving: list[pymunk.Body] = []
        for group in scene.groups:
            for x, y in np.asarray(group.positions, float).tolist():
                self._add(scene, group, (x, y))
        for hinge in scene.hinges:
            first = self._space.static_body if hinge.a is None else self._moving[hinge.a]
            joint = pymunk.PivotJoint(first, self._moving[hinge.b], hinge.at)
            joint.collide_bodies = False
            self._space.add(joint)

    def _add(self, scene: Scene, group: Group, position: Pair) -> None:
        body = pymunk.Body(body_type=pymunk.Body.STATIC if group.static else pymunk.Body.DYNAMIC)
        body.position, body.angle, body.velocity = position, group.angle, group.velocity
        shape: pymunk.Shape
        if isinstance(group.shape, Circle):
            shape = pymunk.Circle(body, group.shape.radius)
            inertia = pymunk.moment_for_circle(group.mass, 0, group.shape.radius)
        else:
            assert isinstance(group.shape, Box), "pymunk enters only scenes of circles and boxes"
            size = (group.shape.width, group.shape.height)
            shape = pymunk.Poly.create_box(body, size)
            inertia = pymunk.moment_for_box(group.mass, size)
        # pymunk multiplies the two shapes' values.
        shape.friction, shape.elasticity = math.sqrt(scene.friction), math.sqrt(scene.restitution)
        if not group.static:
            body.mass, body.moment = group.mass, group.inertia or inertia
            self._moving.append(body)
        self._space.add(body, shape)

    def step(self) -> None:
        self._space.step(DT)

    def positions(self) -> Floats:
        return np.array([body.position for body in self._moving])

    def angles(self) -> Floats:
        return np.array([body.angle for body in self._moving])

    def velocities(self) -> Floats:
        return np.array([body.velocity for body in self._moving])

    def spins(self) -> Floats:
        return np.array([body.angular_velocity for body in self._moving])

    def push(self, index: int, impulse: Pair, at: Pair) -> None:
        self._moving[index].apply_impulse_at_world_point(impulse, at)
