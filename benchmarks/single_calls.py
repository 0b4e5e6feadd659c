"""What one call from Python costs, beside Box2D's and pymunk's."""

import time
import timeit
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchmarks.properties import READ, UNIT, WRITE
from benchmarks.report import figure, print_table

_QUERY = 12
_CALLS_A_RUN, _ADDED_A_RUN = 2000, 500

# A ball rests on the ground, and an arm hangs on a hinge. `fresh` makes bodies to be joined.
_SETUPS = {
    "tumble": """
import tumble as tb
world = tb.World()
world.add_ground()
body, arm = world.add_circle((0, 0.5), 0.5), world.add_box((5, 3), (1, 0.2))
hinge = world.add_hinge(None, arm, at=(4.5, 3), limits=(-1, 1), motor_speed=0, max_torque=1)
for _ in range(5): world.step()
def fresh(x): return world.add_circle((x, 9.0), 0.25)
""",
    "Box2D": """
import math, pyb2d3 as b2d
world, DYNAMIC = b2d.World(gravity=(0, -9.81)), b2d.BodyType.DYNAMIC
ground = world.create_body(type=b2d.BodyType.STATIC, position=(0, -1))
ground.create_shape(b2d.shape_def(), b2d.box(20, 1))
def fresh(x, y=9.0, radius=0.25):
    body = world.create_body(type=DYNAMIC, position=(x, y))
    body.create_shape(b2d.shape_def(density=10), b2d.circle(radius=radius))
    return body
def box(x, kind, **surface):
    body = world.create_body(type=kind, position=(x, 9.0))
    shape = b2d.shape_def(material=b2d.surface_material(**surface)) if surface else b2d.shape_def()
    body.create_shape(shape, b2d.box(0.5, 0.25))
def join(a, b, at):
    return world.create_revolute_joint(b2d.revolute_joint_def(
        body_a=a, body_b=b, local_anchor_a=a.local_point(at), local_anchor_b=b.local_point(at)))
def elbow(a, b, at):
    world.create_revolute_joint(b2d.revolute_joint_def(
        body_a=a, body_b=b, local_anchor_a=a.local_point(at), local_anchor_b=b.local_point(at),
        enable_limit=True, lower_angle=-1.0, upper_angle=1.0, reference_angle=b.angle - a.angle))
def rod(a, b):
    gap = a.local_point(b.position)
    world.create_distance_joint(b2d.distance_joint_def(
        body_a=a, body_b=b, length=math.hypot(gap[0], gap[1])))
def wheel(a, b):
    world.create_wheel_joint(b2d.wheel_joint_def(
        body_a=a, body_b=b, local_anchor_a=a.local_point(b.position),
        local_axis_a=a.local_vector((0.0, 1.0)), enable_spring=True, hertz=5.0))
body = fresh(0, 0.5, 0.5)
hinge = join(ground, fresh(5, 3), (4.5, 3))
for _ in range(5): world.step(1 / 60, 4)
""",
    "pymunk": """
import pymunk
world, ALL = pymunk.Space(), pymunk.ShapeFilter()
world.gravity = 0, -9.81
world.add(pymunk.Segment(world.static_body, (-20, 0), (20, 0), 0))
def fresh(x, y=9.0, radius=0.25):
    body = pymunk.Body(1, 1)
    body.position = x, y
    world.add(body, pymunk.Circle(body, radius))
    return body
body = fresh(0, 0.5, 0.5)
(shape,), hinge = body.shapes, pymunk.PivotJoint(world.static_body, fresh(5, 3), (4.5, 3))
motor = pymunk.SimpleMotor(hinge.a, hinge.b, 0)
world.add(hinge, motor)
for _ in range(5): world.step(1 / 60)
""",
}


class _Call(NamedTuple):
    limit: int | None
    tumble: str
    box2d: str = ""
    pymunk: str = ""


_CALLS = [
    _Call(READ, "body.position", "body.position", "body.position"),
    _Call(READ, "body.velocity", "body.linear_velocity", "body.velocity"),
    _Call(READ, "body.angle", "body.angle", "body.angle"),
    _Call(READ, "body.mass", "body.mass", "body.mass"),
    _Call(READ, "body.kind", "body.type", "body.body_type"),
    _Call(READ, "body.friction", "", "shape.friction"),
    _Call(READ, "body.layer", "", "shape.filter"),
    _Call(READ, "body.energy", "", "body.kinetic_energy"),
    _Call(READ, "hinge.angle", "hinge.angle", "hinge.b.angle - hinge.a.angle"),
    _Call(READ, "hinge.force", "hinge.get_constraint_force()", "hinge.impulse"),
    _Call(
        WRITE,
        "body.velocity = (1.0, 0.0)",
        "body.linear_velocity = (1.0, 0.0)",
        "body.velocity = (1.0, 0.0)",
    ),
    _Call(WRITE, "body.angle = 0.5", "", "body.angle = 0.5"),
    _Call(WRITE, "body.friction = 0.5", "", "shape.friction = 0.5"),
    _Call(WRITE, "body.mass = 2.0", "", "body.mass = 2.0"),
    _Call(WRITE, "hinge.motor_speed = 1.0", "hinge.motor_speed = 1.0", "motor.rate = 1.0"),
    _Call(
        WRITE,
        "body.apply_force((1.0, 0.0), at=(0.0, 1.0))",
        "body.apply_force((1.0, 0.0), (0.0, 1.0))",
        "body.apply_force_at_world_point((1.0, 0.0), (0.0, 1.0))",
    ),
    _Call(
        WRITE,
        "body.apply_impulse((1.0, 0.0), at=(0.0, 1.0))",
        "body.apply_linear_impulse((1.0, 0.0), (0.0, 1.0))",
        "body.apply_impulse_at_world_point((1.0, 0.0), (0.0, 1.0))",
    ),
    _Call(
        WRITE,
        "body.to_world((1.0, 0.0))",
        "body.world_point((1.0, 0.0))",
        "body.local_to_world((1.0, 0.0))",
    ),
    _Call(
        _QUERY,
        "world.raycast((0.0, 5.0), (0.0, -5.0))",
        "world.cast_ray_closest((0.0, 5.0), (0.0, -10.0))",
        "world.segment_query_first((0.0, 5.0), (0.0, -5.0), 0, ALL)",
    ),
    _Call(_QUERY, "world.contacts_of(body)", "", "body.each_arbiter(id)"),
    _Call(None, "fresh(next(places))", "fresh(next(places))", "fresh(next(places))"),
    _Call(None, "world.add_box((next(places), 9.0), (1.0, 0.5))", "box(next(places), DYNAMIC)"),
    _Call(
        None,
        "world.add_box((next(places), 9.0), (1.0, 0.5), kind='static', friction=0.3)",
        "box(next(places), b2d.BodyType.STATIC, friction=0.3)",
    ),
    _Call(
        None,
        "world.add_hinge(next(loose), next(loose), at=(0.0, 9.0))",
        "join(next(loose), next(loose), (0.0, 9.0))",
        "world.add(pymunk.PivotJoint(next(loose), next(loose), (0.0, 9.0)))",
    ),
    _Call(
        None,
        "world.add_hinge(next(loose), next(loose), at=(0.0, 9.0), limits=(-1.0, 1.0))",
        "elbow(next(loose), next(loose), (0.0, 9.0))",
    ),
    _Call(None, "world.add_rod(next(loose), next(loose))", "rod(next(loose), next(loose))"),
    _Call(
        None,
        "world.add_wheel(next(loose), next(loose), stiffness=5.0)",
        "wheel(next(loose), next(loose))",
    ),
]


def _seconds(statement: str, engine: str | None = None) -> float:
    """The least of several runs, each in a new world."""
    setup = "import numpy as np" + _SETUPS.get(engine or "", "")
    setup += f"\nplaces = iter([float(x) for x in range({2 * _ADDED_A_RUN})])"
    if "loose" in statement:
        setup += "\nloose = iter([fresh(x) for x in places])"
    number = _ADDED_A_RUN if "next(" in statement else _CALLS_A_RUN
    runs = timeit.repeat(statement, setup, time.thread_time, repeat=9, number=number)
    return min(runs) / number


def _rows(engines: Sequence[str]) -> Iterator[list[str]]:
    for call in _CALLS:
        statements = dict(zip(_SETUPS, call[1:], strict=True))
        unit = _seconds(UNIT)
        costs = [
            figure(_seconds(statements[name], name) / unit) if statements[name] else ""
            for name in engines
        ]
        shown = call.tumble.replace("fresh(next(places))", "world.add_circle(at, 0.25)")
        shown = shown.replace("next(loose), next(loose)", "a, b").replace(
            "(next(places), 9.0)", "at"
        )
        yield [f"`{shown}`", *costs, str(call.limit or "twice Box2D's")]


def report_single_calls(engines: Sequence[str]) -> None:
    chosen = [name for name in _SETUPS if name == "tumble" or name in engines]
    note = (
        f"As multiples of the time of `{UNIT}`, which is {1e9 * _seconds(UNIT):.0f} ns. "
        f"Adding is the mean of the first {_ADDED_A_RUN} in a new world, whose tables have to grow."
    )
    print_table("Reading and writing", note, ["call", *chosen, "tumble's limit"], _rows(chosen))
