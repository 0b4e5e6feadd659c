"""What a batch reads and writes is what a world's own handles would."""

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.world.twins import fingerprint


def workshop():
    world = tb.World()
    world.add_ground(name="ground")
    world.add_chain([(20, 2), (22, 0.1), (24, 0.2), (26, 2)], name="hills")
    world.add_box((0, 0.5), (1, 1), name="crate", velocity=(3, 0))
    world.add_circle(
        (3, 2), 0.2, name="ball", drag=tb.SphereDrag(), velocity=(1, 0), restitution=0.8
    )
    world.add_box((3.5, 1), (1, 2), kind="static", sensor=True, name="gate")
    world.add_box((-9, 0.5), (1, 1), fixed_rotation=True, name="upright")
    world.add_sand((30, 0, 30.3, 0.1), radius=0.02)
    a, b, c, d, e = (
        world.add_box((6 + 2 * i, 4), (0.8, 0.3), name=n) for i, n in enumerate("abcde")
    )
    world.add_hinge(None, a, at=(5.5, 4), max_torque=1, name="hinge")
    world.add_slider(a, b, axis=(1, 2), max_force=0.1, name="slider")
    world.add_rod(None, c, at_a=(9, 6), name="rod")
    world.add_spring(c, d, stiffness=30, name="spring", break_force=500)
    world.grab(e, at=(14, 4), name="grab")
    f, g, h, i, j = (world.add_circle((-20 - 2 * k, 4), 0.3, name=n) for k, n in enumerate("fghij"))
    f.angle = 0.4
    world.add_hinge(None, f, at=(-20.5, 4), target_angle=0.1, max_torque=50, name="servo")
    world.add_hinge(None, g, at=(-22.5, 4), stiffness=20, name="torsion")
    world.add_rope(None, h, at_a=(-24, 5), min_length=0.2, name="rope")
    world.add_string(i, j, over=[(-26, 6), (-28, 6)], name="string")
    world.add_arc((10, 9), 2, name="hoop")
    world.add_box(
        (-14, 0.5), (1, 1), friction=0.3, static_friction=0.7, force=(52, 0), name="stuck"
    )
    k, m = (world.add_circle((40 + x, 4), 0.3, angular_velocity=2 - 4 * x) for x in (0, 1))
    world.add_gear(world.add_hinge(None, k), world.add_hinge(None, m), name="gear")
    world.run(0.2)
    return world


def find(owner, name):
    if not name:
        return owner
    return owner[name] if name in owner else owner.joint(name)


SETTINGS = [
    ("crate", "position", (0.2, 3)),
    ("crate", "velocity", (1, 2)),
    ("crate", "angle", 0.3),
    ("crate", "angular_velocity", 4),
    ("crate", "force", (90, 0)),
    ("crate", "torque", 70),
    ("a", "inertia", 3),
    ("upright", "mass", 2),
    ("crate", "gravity_scale", -0.7),
    ("a", "angular_damping", 3),
    ("crate", "floor_friction", 4),
    ("string", "length", 8.5),
    ("gear", "ratio", -3),
    ("ground", "friction", 0.1),
    ("ball", "mass", 0.2),
    ("ground", "surface_speed", 2),
    ("hinge", "motor_speed", 2),
    ("hinge", "max_torque", 300),
    ("slider", "max_force", 3),
    ("rod", "length", 2),
    ("spring", "length", 1),
    ("spring", "stiffness", 90),
    ("spring", "damping", 2),
    ("servo", "target_angle", 1),
    ("servo", "max_torque", 1),
    ("torsion", "stiffness", 300),
    ("rope", "min_length", 1),
    ("stuck", "static_friction", 0.8),
    ("grab", "target", (15, 5)),
    ("", "gravity", (1, -3)),
    ("", "wind", (9, 0)),
]


@pytest.mark.parametrize(("name", "attribute", "value"), SETTINGS)
def test_setting_something_is_as_in_a_world(name, attribute, value):
    world = workshop()
    batch, untouched = tb.Batch(world, count=3), world.copy()
    for scale in 1, 0.5:
        before = getattr(find(batch, name), attribute)
        assert np.array_equal(before[1], getattr(find(world, name), attribute))
        setattr(find(world, name), attribute, np.multiply(scale, value))
        if name:
            setattr(find(batch, name)[1], attribute, np.multiply(scale, value))
        else:
            setattr(batch, attribute, [before[0], np.multiply(scale, value), before[2]])
        for one in batch, world, untouched:
            one.step(0.1)
    expected, found = fingerprint(world), fingerprint(batch.world(1))
    assert found[2:] == expected[2:]
    assert vars(found[1]) == approx(vars(expected[1]), rel=1e-12)
    assert fingerprint(batch.world(2)) == fingerprint(untouched) != expected


def test_a_share_of_gravity_keeps_the_airs_lift_and_a_mass_set_later():
    world = tb.World()
    ball = world.add_circle((0, 0), 0.2, density=5, drag=tb.SphereDrag(), name="ball")
    batch = tb.Batch(world, count=2)
    for one in ball, batch["ball"]:
        one.gravity_scale = 0.3
        one.gravity_scale = 2
        one.mass = 0.4
    world.step(0.5), batch.step(0.5)
    assert batch["ball"].velocity[1] == approx(ball.velocity, rel=1e-12)


@pytest.mark.parametrize(
    ("name", "attribute", "remedy"),
    [
        ("", "gravty", "Did you mean 'gravity'"),
        ("ball", "frction", "Did you mean 'friction'"),
        ("hinge", "motorspeed", "Did you mean 'motor_speed'"),
        ("ball", "drag", "before the batch is made"),
    ],
)
def test_an_attribute_that_a_batch_lacks_has_a_remedy(name, attribute, remedy):
    handle = find(tb.Batch(workshop(), count=2), name)
    with pytest.raises(AttributeError, match=remedy):
        getattr(handle, attribute)
    with pytest.raises(AttributeError, match=remedy):
        setattr(handle, attribute, 1)


def test_pushes_are_as_in_a_world():
    world = workshop()
    batch = tb.Batch(world, count=2)
    for one in world, batch:
        for _ in range(3):
            one["crate"].apply_force((30, 200), at=(0.3, 0.1))
            one["crate"].apply_force((5, 0))
            one["a"].apply_torque(7)
            one["b"].apply_impulse((1, 2), at=(8.2, 4))
            one.step()
    assert fingerprint(batch.world(1)) == fingerprint(world)


def test_joints_read_as_in_a_world():
    world = workshop()
    batch = tb.Batch(world, count=2)
    batch.step(0.3), world.step(0.3)
    for name, attributes in {
        "hinge": ("angle", "force", "torque"),
        "slider": ("translation", "speed", "force"),
        "rod": ("distance", "tension"),
        "string": ("tension",),
        "servo": ("speed", "target_angle"),
    }.items():
        for attribute in attributes:
            expected = getattr(world.joint(name), attribute)
            assert getattr(batch.joint(name), attribute)[1] == approx(expected, rel=1e-12)
    hinge, slider = batch.joint("hinge"), batch.joint("slider")
    before, rates = (
        (hinge.angle, slider.translation),
        (hinge.speed, slider.speed),
    )
    batch.step(1e-5)
    assert np.subtract((hinge.angle, slider.translation), before) / 1e-5 == approx(
        np.array(rates), rel=1e-2
    )


def test_a_joint_breaks_in_its_own_world():
    batch = tb.Batch(workshop(), count=2)
    batch.joint("spring").stiffness = [30, 1e5]
    batch["d"].velocity = (20, 0)
    batch.step(0.1)
    assert batch.joint("spring").broken.tolist() == [False, True]
    assert (batch.joint("spring").tension > 0).tolist() == [True, False]
    assert len(batch.world(1).joints) == len(batch.world(0).joints) - 1


def test_who_touches_what():
    batch = tb.Batch(workshop(), count=2)
    ball, bounced = batch["ball"], np.zeros(2, bool)
    ball[1].position = (-5, 9)
    batch.step()
    assert batch[["crate", "ball"]].touching("ground").tolist() == [[True, False]] * 2
    assert ball.touching("gate").tolist() == batch["gate"].touching().tolist() == [True, False]
    assert ball.touching(["gate", "crate"]).tolist() == [True, False]
    assert not ball.touching().any()
    for _ in range(30):
        batch.step()
        bounced |= ball.met("ground")
    assert bounced.tolist() == [True, False]


def test_rays_find_what_each_world_would():
    batch, random = tb.Batch(workshop(), count=3), np.random.default_rng(0)
    batch["crate"].position = [(0, 0.5), (2, 2), (9, 1)]
    starts, ends = random.uniform(0.1, 12, (3, 2)), random.uniform(-2, 12, (3, 60, 2))
    for _ in range(2):  # with the crate just moved, and once the tree has it
        hits = batch.raycast(starts, ends, ignore=["a", "b"], sensors=True)
        for index in range(3):
            world = batch.world(index)
            own = world.raycast(starts[index], ends[index], None, [world["a"], world["b"]], True)
            assert np.array_equal(hits.point[index], own.point, equal_nan=True)
            assert np.array_equal(hits.on("crate")[index], own.serial == world["crate"].serial)
        assert 0 < hits.on("crate").sum() < hits.hit.sum() < hits.hit.size
        batch.step()


@pytest.mark.parametrize("closed", [False, True])
def test_new_terrain_is_like_a_chain_made_so(closed, tmp_path):
    def bowl(points):
        world = tb.World()
        world.add_chain(points, closed=closed, name="bowl", friction=0.05)
        world.add_box((-1.5, 1.2), (0.3, 0.2), name="sled")
        return world

    x = np.linspace(-3, 3, 13)
    flat, curved = np.stack([x, 0.1 * x**2 - 1], 1), np.stack([x, 0.3 * x**2], 1)
    batch, made = tb.Batch(bowl(flat), count=2), bowl(curved)
    batch.run(1)
    batch.reset([1], terrain={"bowl": [curved]})
    assert batch["bowl"].points == approx(np.array([flat, curved]))
    edges = [one._storage.used("vertices")["internal_edges"] for one in (batch.world(1), made)]
    assert edges[0].tolist() == edges[1].tolist()
    batch.world(1).save(tmp_path / "bowl.tumble")
    loaded = tb.World.load(tmp_path / "bowl.tumble")
    assert (loaded["bowl"].position + loaded["bowl"].outlines[0].points)[:13] == approx(curved)
    for one in batch, made, loaded:
        one.run(1.5)
    assert batch["sled"].position[1] == approx(made["sled"].position, abs=0.01)
    assert loaded["sled"].position == approx(made["sled"].position, abs=0.01)


def test_what_sleeps_on_terrain_falls_when_it_is_lowered():
    world = tb.World()
    world.add_chain([(-1, 0), (1, 0)], name="shelf")
    world.add_box((0, 0.1), (0.2, 0.2), name="box")
    batch = tb.Batch(world, count=2)
    batch.run(2)
    assert batch["box"].asleep.all()
    batch["shelf"][1].points = [(-1, -1), (1, -1)]
    batch.run(1)
    assert batch["box"].position[:, 1] == approx([0.1, -0.9], abs=1e-3)


def test_a_routine_does_what_its_calls_would():
    played, called = (tb.Batch(workshop(), count=4) for _ in range(2))
    inputs, places, again = np.zeros((4, 3)), np.zeros((4, 2, 2)), np.zeros(4, bool)
    routine = played.routine()
    routine.reset(again)
    routine.set(played.joint("hinge"), "motor_speed", inputs[:, 0])
    routine.apply_force(played["crate"], inputs[:, 1:])
    routine.step(0.02)
    routine.get(played[["a", "crate"]], "position", places)
    for step in range(6):
        inputs[:], again[:] = (
            np.random.default_rng(step).normal(0, 90, (4, 3)),
            np.arange(4) == step,
        )
        routine.play()
        called.reset(again)
        called.joint("hinge").motor_speed = inputs[:, 0]
        called["crate"].apply_force(inputs[:, 1:])
        called.step(0.02)
        assert np.array_equal(places, called[["a", "crate"]].position)
    inputs[2, 2] = np.nan
    with pytest.raises(tb.InputError, match=r"force\[2\]\[1\] is nan"):
        routine.play()
    assert all(fingerprint(played.world(i)) == fingerprint(called.world(i)) for i in range(4))


@pytest.mark.parametrize(
    ("name", "attribute", "value", "message"),
    [
        ("ball", "velocity", np.zeros((2, 2)), r"shape \(2, 2\). Give \(3, 2\)"),
        ("ball", "velocity", np.zeros(3), r"shape \(3,\)"),
        ("ball", "velocity", 1, r"shape \(\)"),
        ("ball", "velocity", [(1, 1), (1, 1), (1, np.nan)], r"velocity\[2, 1\] is nan"),
        ("ball", "restitution", [0, 2, 0], r"restitution\[1\] is 2"),
        ("ball", "mass", [1, 1, 0], r"mass\[2\] is 0"),
        ("ball", "mass", np.ma.masked_equal([1, 2, 3], 2), r"mass\[1\] is masked"),
        ("ball", "floor_friction", [1, -1, 1], r"floor_friction\[1\] is -1"),
        ("string", "length", [7, 7, 1], "In world 2, length is 1, .* is 2. Give at least"),
        ("gear", "ratio", [1, 0, -1], r"ratio\[1\] is 0"),
        ("string", "min_length", 1, "A string in a batch has no min_length"),
        ("ball", "asleep", 1, "cannot be set"),
        ("ball", "points", 1, "has no points"),
        ("hills", "velocity", [(0, 0), (1, 0), (0, 0)], r"velocity\[1\].* static"),
        ("hills", "points", [(0, 0), (1, 0), (1, 0), (2, 0)], "same point twice"),
        ("upright", "angular_velocity", 1, "fixed_rotation"),
        ("ground", "angle", 1, "level"),
        ("hinge", "max_torque", [1, -1, 1], r"max_torque\[1\] is -1"),
        ("rod", "motor_speed", 1, "A rod in a batch has no motor_speed"),
        ("rope", "length", [1, 0.1, 1], "In world 1, .* min_length 0.2"),
        ("crate", "static_friction", [1, 1, 0.1], "In world 2, .* below the friction of 0.5"),
    ],
)
def test_a_bad_value_is_named_and_changes_no_world(name, attribute, value, message):
    world = workshop()
    batch = tb.Batch(world, count=3)
    with pytest.raises(tb.InputError, match=message):
        setattr(find(batch, name), attribute, value)
    batch.step(), world.step()
    assert fingerprint(batch.world(0)) == fingerprint(world)


@pytest.mark.parametrize(
    "array",
    [[0.0] * 3, np.zeros(4), np.zeros(3, np.float32), np.broadcast_to(0.0, 3), np.ma.zeros(3)],
)
def test_a_routine_refuses_an_array_that_it_cannot_fill(array):
    batch = tb.Batch(workshop(), count=3)
    with pytest.raises(tb.InputError, match="out is"):
        batch.routine().get(batch["ball"], "angle", array)


def test_a_routine_may_feed_on_its_own_results_while_tables_grow():
    world = tb.World(gravity=0)
    world.add_circle((0, 0), 1, name="ball")
    batch, velocities = tb.Batch(world, count=2), np.ones((2, 2))
    routine = batch.routine()
    routine.apply_impulse(batch["ball"], velocities)
    routine.get(batch["ball"], "velocity", velocities)
    routine.step()
    routine.play()
    assert batch["ball"].velocity == approx(np.full((2, 2), 1 / world["ball"].mass))


def test_down_and_clockwise_are_as_they_look_where_y_points_down():
    worlds = [tb.World(y_down=down) for down in (False, True)]
    for world, up in zip(worlds, (1, -1), strict=True):
        world.add_ground(name="belt", surface_speed=1)
        world.add_box((0, 0.5 * up), (1, 1), name="box")
    batch = tb.Batch(worlds)
    assert batch["belt"].surface_speed.tolist() == [1, 1]
    batch["belt"].surface_speed, batch.gravity = 2, 20
    batch.run(1)
    assert batch.gravity.tolist() == [[0, -20], [0, 20]]
    assert batch["box"].velocity == approx(np.array([(2, 0), (2, 0)]), abs=1e-3)
