"""A layout in Box2D 3.1, through pyb2d3, at its defaults."""

import math
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyb2d3 as b2d  # type: ignore[import-untyped, import-not-found, unused-ignore]

from benchmarks.engines.in_box2d import SUBSTEPS
from benchmarks.scene import DT, Floats
from benchmarks.versus.layout import Body, Joint, Scene, Shape


class InBox2D:
    def __init__(self, scene: Scene, substeps: int = SUBSTEPS, stiffened: bool = False) -> None:
        """If `stiffened`, its contacts' frequency grows in step with the substeps."""
        layout, self._unit = scene.layout(), scene.units_a_metre
        assert self._unit == 1 or not layout.joints, "joints are in metres"
        hertz = b2d.WorldDef().contact_hertz * (substeps / SUBSTEPS if stiffened else 1)
        self._world = b2d.World(gravity=(0, -scene.gravity / self._unit), contact_hertz=hertz)
        self._world.sleeping_enabled = scene.sleep
        self._fixed = self._world.create_body(type=b2d.BodyType.STATIC)
        self.bodies = {body: self._add_body(body) for body in layout.bodies}
        for joint in layout.joints:
            self._add_joint(joint)
        self.step = partial(self._world.step, DT, substeps)

    def poses(self) -> Floats:
        poses = [(body.position[0], body.position[1], body.angle) for body in self.bodies.values()]
        return np.array(poses) * (self._unit, self._unit, 1)

    def _add_body(self, body: Body) -> Any:
        origin = body.position
        made = self._world.create_body(
            type=getattr(b2d.BodyType, body.kind.upper()),
            position=_pair(origin / self._unit),
            linear_velocity=_pair(np.asarray(body.velocity) / self._unit),
            angular_velocity=body.angular_velocity,
        )
        for shape in body.shapes:
            _add_shape(made, shape, (shape.points - origin) / self._unit, shape.radius / self._unit)
        if body.mass is not None:
            data = made.mass_data
            data.rotational_inertia *= body.mass / data.mass
            data.mass = body.mass
            made.mass_data = data
        return made

    def _add_joint(self, joint: Joint) -> None:
        a, b = self._fixed if joint.a is None else self.bodies[joint.a], self.bodies[joint.b]
        ends = {
            "body_a": a,
            "body_b": b,
            "local_anchor_a": a.local_point(_pair(joint.anchors[0])),
            "local_anchor_b": b.local_point(_pair(joint.anchors[1])),
        }
        motor = {
            "enable_motor": joint.max_torque > 0,
            "motor_speed": joint.motor_speed,
            "max_motor_torque": joint.max_torque,
        }
        if joint.kind == "rod":
            rod = b2d.distance_joint_def(**ends, length=math.dist(*joint.anchors))
            self._world.create_distance_joint(rod)
        elif joint.kind == "wheel":
            wheel = b2d.wheel_joint_def(**ends, **motor, **_suspension(joint, a, b))
            self._world.create_wheel_joint(wheel)
        else:
            hinge = b2d.revolute_joint_def(**ends, **motor)
            if joint.limits:
                hinge.enable_limit, (hinge.lower_angle, hinge.upper_angle) = True, joint.limits
            self._world.create_revolute_joint(hinge)


def _add_shape(body: Any, shape: Shape, points: Floats, radius: float) -> None:
    material = b2d.surface_material(friction=shape.friction, restitution=shape.restitution)
    if shape.chain:  # Box2D's own chains have one side, and let a crushed body out
        outlines = [b2d.segment(_pair(start), _pair(end)) for start, end in pairwise(points)]
    elif len(points) == 1:
        outlines = [b2d.circle(_pair(points[0]), radius)]
    elif len(points) == 2:
        outlines = [b2d.capsule(_pair(points[0]), _pair(points[1]), radius)]
    else:
        outlines = [b2d.polygon(points)]
    apart = b2d.make_filter(group_index=-shape.group)
    body.create_shapes(
        b2d.shape_def(density=shape.mass_per_area, material=material, filter=apart), outlines
    )


def _suspension(joint: Joint, *bodies: Any) -> dict[str, float]:
    """Box2D states a spring by its frequency on the mass that it feels along its rail."""
    mass = 1 / sum(
        1 / body.mass + (joint.anchors[0, 0] - body.position[0]) ** 2 / body.rotational_inertia()
        for body in bodies
    )
    rate = math.sqrt(joint.stiffness / mass)
    return {"hertz": rate / math.tau, "damping_ratio": joint.damping / (2 * mass * rate)}


def _pair(vector: Floats) -> tuple[float, float]:
    return float(vector[0]), float(vector[1])
