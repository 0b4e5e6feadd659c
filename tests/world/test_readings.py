"""What handles work out or remember is that of the world as it is now."""

import sys
from functools import cache
from unittest.mock import patch

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.world.twins import fingerprint, reopened

G = 9.81


@cache
def _playground():
    world = tb.World(wind=(2, 0))
    world.add_ground(name="ground")
    world.add_circles([(0.21 * (i % 6), 0.1 + 0.2 * (i // 6)) for i in range(18)], 0.1)
    world.add_box((5, 0.5), (1, 1), velocity=(3, 0), name="crate")
    world.add_circle((9, 9), 0.1, drag=tb.LinearDrag(0.1), name="ball")
    world.add_rope(None, world.add_circle((-3, 2), 0.1, name="bob"), at_a=(-4, 3), name="rope")
    one, other = world.add_circle((-8, 2), 0.1, mass=1), world.add_circle((-7, 2), 0.1, mass=2)
    world.add_string(one, other, over=[(-8, 4), (-7, 4)], name="string")
    hinges = [world.add_hinge(None, world.add_circle((x, 3), 0.3)) for x in (-12, -11)]
    hinges[0].name, hinges[0].max_torque, hinges[0].motor_speed = "motor", 0.01, 50
    world.add_gear(*hinges, name="gear")
    world.run(0.1)
    return world


def playground(edited):
    """With an edit pending, every acceleration has to be probed."""
    world = _playground().copy()
    if edited:
        world["crate"].apply_force((40, 0))
    return world


def accelerations(world):
    return [(*body.acceleration, body.angular_acceleration) for body in world.bodies]


def setter(name, attribute, value):
    def edit(world):
        setattr(world[name] if name in world else world.joint(name), attribute, value)

    return pytest.param(edit, id=f"{name}.{attribute}")


def rewind(world):
    earlier = world.copy()
    earlier["ball"].velocity = 50, 0
    world.restore(earlier)


EDITS = [
    *(setter("ball", name, (3, 4)) for name in ("velocity", "force")),
    *(setter("ball", name, 2) for name in ("mass", "density", "gravity_scale", "torque")),
    *(setter("crate", name, 0.1) for name in ("friction", "floor_friction")),
    setter("ball", "drag", None),
    setter("crate", "position", (5, 3)),
    setter("crate", "kind", "kinematic"),
    setter("crate", "enabled", False),
    setter("ground", "sensor", True),
    setter("crate", "ignores", "default"),
    setter("rope", "length", 2),
    setter("rope", "break_force", 1e-3),
    setter("string", "length", 6),
    setter("gear", "ratio", 3),
    setter("motor", "max_torque", 0.02),
    setter("motor", "limits", (0, 0)),
    lambda world: setattr(world, "gravity", 3),
    lambda world: setattr(world, "wind", (0, 9)),
    lambda world: setattr(world, "mutual_gravity", 1),
    lambda world: world["ball"].apply_force((1, 0)),
    lambda world: world["ball"].apply_impulse((1, 0)),
    lambda world: tb.Bodies([world["ball"]]).apply_torque(1),
    lambda world: world.add_circle((30, 30), 1),
    lambda world: world.add_rod(None, world["ball"], at_a=(9, 12)),
    lambda world: world.add_attractor((9, 12), 5),
    lambda world: world.add_water(20),
    lambda world: world.add_field(lambda position: -position),
    lambda world: world.add_sand(positions=[(5, 1.04)], radius=0.05, density=1e6),
    lambda world: world.set_pair(world["crate"], world["ground"], friction=0),
    lambda world: world.remove(world["ground"]),
    lambda world: world.remove(world.joint("rope")),
    lambda world: world.step(),
    lambda world: world.run(0.05),
    rewind,
]


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("edit", EDITS)
def test_no_acceleration_outlasts_an_edit(edit, edited):
    watched, unwatched = playground(edited), playground(edited)
    before = accelerations(watched)
    edit(watched), edit(unwatched)
    after = np.column_stack([watched.bodies.acceleration, watched.bodies.angular_acceleration])
    assert after[:, :2] == approx(unwatched.bodies.acceleration, rel=1e-6, abs=1e-6)
    assert not np.array_equal(after, before)


def test_a_step_of_no_time_drops_the_push_from_the_acceleration():
    world = tb.World()
    ball = world.add_circle((0, 0), 1, mass=2)
    ball.apply_force((6, 0))
    assert ball.acceleration == approx([3, -G])
    world.step(0)
    assert ball.acceleration == approx([0, -G])


def test_a_field_is_asked_again_at_each_reading():
    world, slider = tb.World(gravity=0), [1.0]
    ball = world.add_circle((1, 0), 0.1, mass=1)
    world.add_field(
        lambda position: -slider[0] * position,
        potential=lambda position: slider[0] * (position**2).sum(axis=1) / 2,
    )
    for slider[0] in 1.0, 4.0:
        assert ball.acceleration == approx([-slider[0], 0], rel=1e-4)
        assert ball.energy.potential == approx(slider[0] / 2)


def test_reading_accelerations_changes_nothing():
    watched, unwatched = playground(False), playground(False)
    for _ in range(5):
        accelerations(watched)
        watched.step(), unwatched.step()
    assert fingerprint(watched) == fingerprint(unwatched)


def test_a_copy_has_the_same_contact_forces_though_they_were_read_before_an_edit():
    world = tb.World()
    world.add_ground()
    box = world.add_box((0, 0.5), (1, 1), angular_velocity=2, friction=1)
    world.run(0.1)
    assert world.contacts_of(box)
    box.color, box.restitution = "red", 0.1
    assert fingerprint(world.copy()) == fingerprint(world)


def test_a_sliding_pile_slows_at_mu_g_and_is_read_without_a_copy():
    world = tb.World()
    world.add_ground()
    places = [(i + row / 2, row + 0.5) for row in range(6) for i in range(6 - row)]
    boxes = world.add_boxes(places, (1, 1), friction=0.9)
    for box in boxes[:6]:
        world.set_pair(box, world.bodies[0], friction=0.1)
    boxes.velocity = 5, 0
    world.run(1.5)
    with patch("tumble.world.running.probing.copied", side_effect=AssertionError):
        assert boxes.acceleration == approx(np.tile((-0.1 * G, 0), (21, 1)), abs=0.01 * G)
    assert boxes.angular_acceleration == approx(np.zeros(21), abs=0.01 * G)


def test_after_a_step_flight_and_mechanisms_are_read_without_a_copy():
    world = tb.World(wind=(2, 0))
    shot = world.add_circle((9, 9), 0.1, mass=2, velocity=(7, 1), drag=tb.QuadraticDrag(0.3))
    bob = world.add_circle((1, 0), 0.01)
    world.add_rod(None, bob, at_a=(0, 0))
    world.run(0.3)
    airspeed, along = shot.velocity - (2, 0), bob.position[::-1] * (-1, 1)
    with patch("tumble.world.running.probing.copied", side_effect=AssertionError):
        assert shot.acceleration == approx((0, -G) - 0.15 * np.hypot(*airspeed) * airspeed)
        swing = -G * along[1] * along - bob.speed**2 * bob.position
        assert bob.acceleration == approx(swing, rel=2e-3)


@pytest.mark.parametrize(
    "read",
    [
        lambda world: world["ball"].momentum,
        lambda world: world["ball"].acceleration,
        lambda world: world.joint("rope").anchors,
        lambda world: world.joint("string").tension,
    ],
)
def test_an_array_from_the_engine_is_a_snapshot_that_nothing_else_holds(read):
    world = playground(False)
    array = read(world)
    kept = array.tolist()
    with pytest.raises(tb.InputError, match="copy"):
        array[0] = 1
    with pytest.raises(ValueError, match="WRITEABLE"):
        array.flags.writeable = True
    world.step()
    read(world)
    plain = np.zeros(2)
    assert (array.tolist(), sys.getrefcount(array)) == (kept, sys.getrefcount(plain))


def test_parts_follow_their_compound_through_changes_and_a_restore():
    world = tb.World()
    pieces = [world.add_box((x, 0), (1, 1), friction=x / 10, density=100) for x in range(3)]
    body = world.add_compound(pieces)
    last, whole = body.parts[2], world.copy()
    assert (last.index, last.friction, body.density) == (2, 0.2, approx(100))
    body.remove_part(body.parts[0])
    body.add_part(world.add_box((3, 0), (1, 2), density=400))
    assert (len(body.parts), last.index, last.friction, body.density) == (3, 1, 0.2, approx(250))
    added = body.parts[2]
    added.friction = 0.9
    world.restore(whole)
    assert (last.index, [part.friction for part in body.parts]) == (2, [0, 0.1, 0.2])
    with pytest.raises(tb.RemovedError):
        _ = added.friction


def test_a_group_gives_each_body_its_own_coefficient_of_drag(tmp_path):
    world = tb.World(gravity=0)
    world.add_circles([(0, 0), (5, 0)], 0.5, velocity=(0, 1), drag=tb.LinearDrag([1, 2]))
    for one in world, reopened(world, tmp_path):
        one.bodies.mass = 4
        assert [body.drag for body in one.bodies] == [tb.LinearDrag(1), tb.LinearDrag(2)]
        assert one.bodies.acceleration[:, 1] == approx([-1 / 4, -2 / 4], rel=1e-4)
