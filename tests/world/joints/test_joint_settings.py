import math

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.world.twins import reopened


@pytest.mark.parametrize("first", [None, (-0.1, 0.1), (0, 0)])
def test_limits_can_be_set_moved_and_taken_away(first, tmp_path):
    world = tb.World()
    arm, block = world.add_box((1, 0), (2, 0.1), angle=0.05), world.add_box((9, 0), (1, 1))
    hinge = world.add_hinge(None, arm, at=(0, 0), limits=first)
    slider = world.add_slider(None, block, axis=(0, 1), limits=first)
    world.run(0.1)
    hinge.limits_deg, slider.limits = (-30, 10), (-2, 1)
    for one in reopened(world, tmp_path), world:
        assert one.joints[0].limits == approx((-math.pi / 6, math.pi / 18))
        one.run(1)
        assert (one.joints[0].angle, one.joints[1].translation) == approx(
            (-math.pi / 6, -2), abs=1e-3
        )
    hinge.limits = slider.limits = None
    world.run(0.5)
    assert (slider.limits, slider.speed) == (None, approx(-9.81 / 2))
    assert hinge.angle < -1
    with pytest.raises(tb.InputError, match="lower first"):
        hinge.limits = (1, 0)


@pytest.mark.parametrize(("share", "breaks"), [(0.98, True), (1.02, False)])
def test_a_breaking_force_set_later_acts_on_a_sleeping_load(share, breaks):
    world = tb.World()
    rod = world.add_rod(None, world.add_circle((0, -1), 0.1, mass=2), at_a=(0, 0))
    world.run(2)
    assert rod.break_force is None
    rod.break_force = share * 2 * 9.81
    assert world.copy().joints[0].break_force == share * 2 * 9.81
    world.step()
    assert rod.broken == breaks


@pytest.mark.parametrize("kind", ["rope", "string"])
@pytest.mark.parametrize("collide", [True, False])
def test_joined_bodies_collide_as_they_are_last_told(kind, collide, tmp_path):
    world = tb.World(gravity=0)
    a, b = world.add_circles([(0, 0), (3, 0)], 0.5, velocity=[(1, 0), (0, 0)])
    joint = getattr(world, f"add_{kind}")(a, b, collide=not collide)
    world.step()
    joint.collide, joint.name = collide, "tie"
    for one in reopened(world, tmp_path), world:
        one.run(3)
        assert (one.joint("tie").collide, one.bodies[1].speed) == (collide, approx(0.5 * collide))


def atwood():
    world = tb.World(gravity=10)
    wheel = world.add_circle((0, 9), 0.2, mass=2, name="wheel")
    world.add_hinge(None, wheel)
    light, heavy = world.add_boxes([(-0.2, 1), (0.2, 1)], (0.1, 0.1), mass=[1, 2])
    world.add_string(light, heavy, over=[wheel], name="string")
    return world


@pytest.mark.parametrize(
    ("which", "name", "value", "acceleration", "tension"),
    [
        (1, "kind", "static", 0, 20),
        (2, "kind", "kinematic", 0, 10),
        (slice(None), "kind", "static", 0, 0),
        (1, "enabled", False, -10, 0),
        (0, "kind", "static", -10 / 3, 40 / 3),
        (0, "fixed_rotation", True, -10 / 3, 40 / 3),
    ],
)
def test_a_string_follows_changes_to_its_bodies(
    which, name, value, acceleration, tension, tmp_path
):
    world = atwood()
    snapshot, before = world.copy(), getattr(world.bodies[which], name)
    setattr(world.bodies[which], name, value)
    for one in reopened(world, tmp_path), world:
        one.run(0.5)
        assert one.bodies[2].velocity[1] == approx(acceleration / 2, abs=1e-3)
        assert one.joint("string").tension == approx(tension, abs=1e-2)

    world.restore(snapshot)
    setattr(world.bodies[which], name, value)
    setattr(world.bodies[which], name, before)
    world.run(0.5)
    start = world.bodies[2].velocity[1]
    world.run(1)
    assert world.bodies[2].velocity[1] - start == approx(-10 / 4, abs=1e-3)


def test_a_gear_keeps_its_ratio_through_changes_and_refuses_a_change_of_kind():
    world = tb.World()
    small, large = world.add_circles([(0, 0), (1, 0)], [0.1, 0.2])
    driven = world.add_hinge(None, small, motor_speed=2, max_torque=100)
    gear = world.add_gear(driven, world.add_hinge(None, large), ratio=-0.5)
    world.run(0.5)
    gear.collide, large.enabled = True, False
    world.step()
    small.angle -= 2 / 60  # back to where the teeth were
    large.enabled = True
    world.run(0.5)
    assert (large.angle, large.angular_velocity) == approx((-0.5 * small.angle, -1), abs=1e-3)
    with pytest.raises(tb.InputError, match="Remove the gear"):
        large.kind = "static"


@pytest.mark.parametrize("scale", [1e-3, 1, 500])
def test_a_string_is_no_shorter_than_the_way_through_its_fixed_points(scale):
    world = tb.World()
    wheel, weight = (world.add_circle((x * scale, -9 * scale), scale / 2) for x in (1, 3))
    post = world.add_box((0, 0), (scale, scale), kind="static")
    way = {"a": post, "b": weight, "over": [wheel, (3 * scale, 4 * scale), (3 * scale, 2 * scale)]}
    with pytest.raises(tb.InputError, match=f"is {7 * scale:g}. Give at least"):
        world.add_string(**way, length=6.9 * scale)
    assert not world.joints
    string = world.add_string(**way, length=7 * scale)
    with pytest.raises(tb.InputError, match=f"is {7 * scale:g}. Give at least"):
        string.length = 6.9 * scale
    assert string.length == approx(7 * scale)
    post.kind = "dynamic"
    string.length = 2 * scale
    assert world.add_string(**way, drum_b=scale / 9, length=scale).length == approx(scale)


@pytest.mark.parametrize("held", [{"kind": "static"}, {"fixed_rotation": True}])
@pytest.mark.parametrize("end", "ab")
def test_a_drum_that_cannot_turn_pays_out_no_string(held, end):
    world = tb.World()
    drum, weight = world.add_circle((0, -2), 0.2, **held), world.add_circle((3, -2), 0.1)
    way = {"a": weight, "b": weight, "over": [(0, 0), (3, 4)], end: drum, f"drum_{end}": 0.1}
    with pytest.raises(tb.InputError, match=r"is 5\. Give at least"):
        world.add_string(**way, length=4.9)
    with pytest.raises(tb.InputError, match=r"is 5\. Give at least"):
        world.add_string(**way).length = 4.9


def test_a_target_angle_reads_and_writes_in_degrees():
    world = tb.World(gravity=0)
    servo = world.add_hinge(None, world.add_box((0, 0), (1, 1)), target_angle=1, max_torque=1e4)
    assert servo.target_angle_deg == approx(180 / math.pi)
    servo.target_angle_deg = -90
    world.run(1)
    assert (servo.target_angle, servo.angle) == approx((-math.pi / 2,) * 2, abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "name", "most"),
    [
        *((kind, "length", 1e20) for kind in ("rod", "rope", "spring", "string")),
        *((kind, "at_a", (0, -1e20)) for kind in ("rod", "spring", "string")),
        *((kind, "limits", (-1e20, 1e20)) for kind in ("hinge", "slider", "wheel")),
        *((kind, "stiffness", 1e100) for kind in ("spring", "hinge", "wheel")),
        ("spring", "damping", 1e100),
        ("hinge", "at", (1e20, 0)),
        ("hinge", "limits_deg", (0, 1e20)),
        ("hinge", "target_angle", 1e20),
        ("hinge", "target_angle_deg", -1e20),
        ("string", "over", [(1e20, 1)]),
    ],
)
def test_a_number_that_could_overflow_the_energy_is_refused(kind, name, most):
    world = tb.World()
    add, bob = getattr(world, f"add_{kind}"), world.add_circle((0, 0), 0.1)
    given = {"at_a": (0, 1)} if kind in ("rod", "rope", "spring", "string") else {}
    given |= {"stiffness": 1e100} if kind in ("spring", "hinge", "wheel") else {}
    with pytest.raises(tb.InputError, match=r"to 1e(20|100)\.$"):
        add(None, bob, **given | {name: np.multiply(most, 2)})
    joint = add(None, bob, name="joint", **given | {name: most})
    for handle in joint, tb.Batch(world, 1).joint("joint"):
        if name != "over" and hasattr(type(handle), name) and (handle is joint or kind != "string"):
            with pytest.raises(tb.InputError, match=r"to 1e(20|100)\.$"):
                setattr(handle, name, np.multiply(most, 2))
    assert math.isfinite(world.energy.error)


@pytest.mark.parametrize("held", [(0,), (1,), (2,), (0, 1), (0, 2), (0, 1, 2)])
def test_an_atwood_machine_runs_again_once_its_bodies_are_dynamic_again(held, tmp_path):
    world = tb.World()
    bodies = world.add_circles([(-0.2, -9), (0.2, -9), (0, 0)], [0.1, 0.1, 0.2], mass=[1, 2, 2])
    world.add_hinge(None, bodies[2])
    world.add_string(bodies[0], bodies[1], over=[bodies[2]])
    bodies[list(held)].kind = "static"
    for one in reopened(world, tmp_path), world:
        one.run(0.5)
        assert one.bodies[1].velocity[1] == approx(-9.81 / 6 * (held == (2,)), abs=1e-3)
    bodies.kind, bodies.velocity = "dynamic", (0, 0)
    world.run(0.5)
    assert bodies[1].velocity[1] == approx(-9.81 / 8, rel=1e-3)
