"""An option that is set later must act as the same option given at the start."""

import math

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.world.twins import reopened

G = 9.81
OPTIONS = {
    "kind": "kinematic",
    "enabled": False,
    "fixed_rotation": True,
    "sensor": True,
    "sticky": True,
    "one_way": (1.0, 0.0),
    "layer": "ghosts",
    "ignores": ("default",),
    "group": "team",
    "color": "teal",
    "gravity_scale": -0.5,
    "angular_damping": 3.0,
    "floor_friction": 2.0,
    "density": 250.0,
    "surface_speed": 2.0,
}


def scene(down=1, **options):
    world = tb.World(gravity=(0, -down * G))
    world.add_box((0, -down * 0.5), (40, 1), kind="static", group="team", ignores="ghosts")
    return world, world.add_box((0, down), (0.6, 0.4), angle=0.3, velocity=(1, 0), **options)


def state(body):
    return [*body.position, *body.velocity, body.angle, body.angular_velocity]


@pytest.mark.parametrize("down", [1, -1])
@pytest.mark.parametrize("name", OPTIONS)
def test_an_option_set_later_acts_as_one_given(name, down, tmp_path):
    (world, given), (twin, changed) = scene(down, **{name: OPTIONS[name]}), scene(down)
    setattr(changed, name, OPTIONS[name])
    worlds = [world, twin, twin.copy(), reopened(twin, tmp_path)]
    for one in worlds:
        assert getattr(one.bodies[1], name) == approx(OPTIONS[name])
        one.step(0.75)
        assert state(one.bodies[1]) == approx(state(given), abs=1e-6)
    (copy,) = world.add_prefab(tb.Prefab(given))
    assert (getattr(copy, name) == approx(OPTIONS[name])) == (name != "group")  # it gets its own


@pytest.mark.parametrize("name", OPTIONS)
def test_a_group_takes_one_value_or_one_each_and_a_snapshot_rewinds_them(name):
    world = tb.World()
    group = world.add_circles([(0, 0), (3, 0), (6, 0)], 1)
    before, snapshot = list(getattr(group, name)), world.copy()
    setattr(group, name, OPTIONS[name])
    assert list(getattr(group, name)) == [approx(OPTIONS[name])] * 3
    setattr(group, name, [before[0], OPTIONS[name], before[2]])
    assert [getattr(body, name) for body in group] == [before[0], approx(OPTIONS[name]), before[2]]
    world.restore(snapshot)
    assert list(getattr(group, name)) == before


@pytest.mark.parametrize("name", OPTIONS)
def test_a_bad_value_for_one_member_changes_none(name):
    group = tb.World().add_circles([(0, 0), (3, 0)], 1)
    before = list(getattr(group, name))
    with pytest.raises(tb.InputError, match=name):
        setattr(group, name, [OPTIONS[name], {}])
    assert list(getattr(group, name)) == before


@pytest.mark.parametrize(
    ("name", "value"),
    [("sensor", True), ("enabled", False), ("ignores", "default"), ("one_way", (0, -1))],
)
def test_a_sleeper_falls_when_its_floor_stops_being_solid(name, value):
    world = tb.World()
    floor, box = world.add_box((0, -0.5), (4, 1), kind="static"), world.add_box((0, 0.5), (1, 1))
    world.run(2)
    assert box.asleep
    setattr(floor, name, value)
    world.step()
    assert ("end", False) in [(event.kind, event.sensor) for event in world.events]
    world.step(29 / 60)
    assert box.position[1] == approx(0.5 - G / 8, abs=0.01)


@pytest.mark.parametrize(
    ("name", "value"), [("sensor", True), ("enabled", False), ("kind", "dynamic")]
)
def test_the_side_of_a_tile_is_solid_once_its_neighbour_is_not_scenery(name, value):
    world = tb.World(gravity=0)
    _, right = world.add_boxes([(0, 0), (1, 0)], (1, 1), kind="static")
    world.step()
    setattr(right, name, value)
    if name == "kind":
        right.velocity = (0, 100)
        world.step(0.1)
    ball = world.add_circle((1, 0), 0.1, velocity=(-1, 0), restitution=1)
    world.step(0.8)
    assert ball.position == approx((1, 0), abs=1e-6)


def test_a_body_that_is_dynamic_again_has_its_old_mass_and_drag(tmp_path):
    options = {"mass": 3, "inertia": 0.7, "drag": tb.LinearDrag(1.5), "gravity_scale": 2}
    world = tb.World()
    world.add_circle((0, 0), 0.5, name="was", **options).kind = "static"
    world.add_circle((5, 0), 0.5, name="never", kind="static", **options)
    world.step(1)
    for one in world, reopened(world, tmp_path):
        assert one["was"].mass == math.inf
        one.bodies.kind = "dynamic"
        one.step(1)
        assert one.bodies.inertia == approx([0.7, 0.7])
        assert one.bodies.velocity[:, 1] == approx(-4 * G * (1 - math.exp(-0.5)))
        assert one.energy.error == approx(0, abs=1e-9)


def test_a_pendulum_that_is_frozen_or_disabled_swings_on_as_if_it_had_not_been(tmp_path):
    def pendulum():
        world = tb.World()
        bob = world.add_circle((1, 0), 0.1, name="bob")
        world.add_rod(None, bob, at_a=(0, 0))
        world.add_spring(None, bob, at_a=(0, 2), stiffness=1)
        return world, bob

    plain, expected = pendulum()
    plain.run(0.5)
    for name, off, on in ("kind", "static", "dynamic"), ("enabled", False, True):
        world, bob = pendulum()
        setattr(bob, name, off)
        world.run(0.3)
        for one in world, reopened(world, tmp_path):
            setattr(one["bob"], name, on)
            one.run(0.5)
            assert one["bob"].position == approx(expected.position, abs=1e-3)
            assert one.energy.error == approx(0, abs=1e-3)


def test_a_disabled_body_is_nowhere_and_keeps_its_state():
    world = tb.World(gravity=0)
    ghost = world.add_circle((0, 0), 1, velocity=(1, 0), name="ghost")
    ball = world.add_circle((5, 0), 1, velocity=(-5, 0))
    ghost.enabled = False
    for _ in range(2):
        assert world.raycast((0, 3), (0, -3)) is None
        assert len(world.outlines().circles) == 1
        assert world.momentum == approx(ball.mass * ball.velocity)
        run = world.run(1)
        ball.position = (5, 0)
    assert np.isnan(run["ghost"].position).all()
    assert (state(ghost), ball.velocity[0]) == ([0, 0, 1, 0, 0, 0], -5)
    ghost.enabled = True
    world.step(1)
    assert ball.velocity == approx((-2, 0))
    assert world.energy.error == approx(0, abs=1e-9)


def test_sand_falls_through_a_shelf_that_is_disabled():
    world = tb.World()
    shelf = world.add_box((0, -0.1), (2, 0.2), kind="static")
    sand = world.add_sand((-0.2, 0, 0.2, 0.1), radius=0.02)
    world.run(1)
    shelf.enabled = False
    world.run(0.6)
    assert sand.position[:, 1].max() < -0.5


def test_a_recording_follows_a_body_that_becomes_dynamic():
    world = tb.World()
    ledge = world.add_box((0, 0), (1, 1), kind="static", mass=2, name="ledge")
    run = world.run(
        1, on_step=lambda w: setattr(ledge, "kind", "dynamic" if w.time > 0.49 else "static")
    )
    assert run.subjects[0].kind == "dynamic"
    assert run["ledge"].momentum[[10, -1], 1] == approx([0, -G])


def test_a_recording_has_no_path_while_a_body_is_disabled():
    world = tb.World(gravity=0)
    ball = world.add_circle((0, 0), 0.1, velocity=(1, 0))
    run = world.run(3, 0.1, on_step=lambda w: setattr(ball, "enabled", not 0.95 < w.time < 1.95))
    found = run[ball].at([0.55, 1.55, 2.55]).position[:, 0]
    assert found == approx([0.55, np.nan, 1.55], nan_ok=True)


def test_a_batch_keeps_the_gravity_scale_when_the_mass_changes():
    world = tb.World()
    world.add_circle((0, 0), 1, gravity_scale=0.25, name="ball")
    world.add_circle((0, 0), 1, enabled=False, name="off")
    batch = tb.Batch(world, count=2)
    batch["ball"].mass = [1, 7]
    batch.step(1)
    assert batch["ball"].velocity[:, 1] == approx(-G / 4)
    assert not batch["off"].position.any()


def test_what_cannot_change_kind_says_why():
    world = tb.World()
    with pytest.raises(tb.InputError, match="endless"):
        world.add_ground().kind = "kinematic"
    with pytest.raises(tb.InputError, match="thin wall"):
        world.add_chain([(0, 1), (1, 1)]).kind = "dynamic"


def test_points_go_to_and_from_a_bodys_frame():
    world = tb.World()
    group = world.add_boxes([(1, 2)], (1, 1), angle_deg=90, velocity=(3, 0), angular_velocity=2)
    for handle in group, group[0]:
        assert handle.to_world((1, 0.5)).ravel() == approx((0.5, 3))
        assert handle.to_local((0.5, 3)).ravel() == approx((1, 0.5))
        assert handle.velocity_at((0.5, 3)).ravel() == approx((1, -1))


def test_a_group_from_a_list_outlives_a_member():
    world = tb.World(gravity=0)
    a, b, c = (world.add_circle((3 * n, 0), 1, mass=1) for n in range(3))
    group = tb.Bodies([c, a, b])
    world.remove(a)
    world.step()
    stranger = world.add_circle((0, 9), 1)
    group.velocity += [(1, 0), (2, 0), (3, 0)]
    group.mass *= 2
    assert group.position[:, 0] == approx([6, np.nan, 3], nan_ok=True)
    assert (c.speed, b.speed, stranger.speed, group.momentum[0]) == (1, 3, 0, 8)
    assert list(group.remaining) == [c, b]
    world.remove(group)
    assert list(world.bodies) == [stranger]
    with pytest.raises(tb.InputError, match="each once"):
        tb.Bodies([stranger, stranger])


def test_a_list_is_removed_whole_or_not_at_all():
    world = tb.World()
    a, b, c = world.add_circles([(0, 0), (3, 0), (6, 0)], 1)
    rod = world.add_rod(a, b)
    with pytest.raises(tb.InputError, match="not of this world"):
        world.remove([a, "b"])
    assert not a.removed
    world.remove([a, rod, b, a])
    assert (list(world.bodies), world.joints) == ([c], [])


def test_a_step_of_no_time_moves_nothing_and_has_no_events():
    world = tb.World()
    world.add_ground()
    ball = world.add_circle((0, 1), 1, velocity=(1, -1), restitution=1)
    world.step()
    assert world.events
    before = [world.time, *state(ball)]
    ball.apply_force((1e6, 0))
    world.step(0)
    assert ([world.time, *state(ball)], world.events) == (before, [])
    world.step()
    assert ball.velocity[0] == before[3]


def test_a_normal_is_seen_from_either_body():
    world = tb.World(gravity=0)
    floor, ceiling = world.add_boxes([(0, -1), (0, 1)], (4, 1), kind="static")
    box = world.add_box((0, 0), (1, 1), force=(0, -7))
    world.step()
    seen = {contact.other(box): contact for contact in world.contacts_of(box)}
    assert seen[floor].normal_on(box) == approx((0, 1))
    assert seen[floor].force_on(floor) == approx((0, -7))
    assert seen[ceiling].normal_on(box) == approx((0, -1))
    with pytest.raises(tb.InputError, match="body is"):
        seen[floor].normal_on(ceiling)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"mass": 3, "velocity": (1, 2), "angle": 0.3, "friction": 0.2, "static_friction": 0.4},
        {"density": 40.0, "gravity_scale": 2, "surface_speed": 1, "layer": "a", "group": 4},
        {"name": "one", "color": (255, 0, 0), "data": [1], "sensor": True, "ignores": "b"},
        {"kind": "static", "angle_deg": 30, "fixed_rotation": True, "one_way": True, "mass": 2},
        {"kind": "kinematic", "velocity": (1, 2), "angular_velocity": 3, "restitution": 0.5},
        {"fixed_rotation": True, "enabled": False, "sticky": True, "friction": 0, "group": 4},
    ],
)
def test_the_short_way_to_add_a_body_writes_the_same_records(options):
    calls = [
        lambda world, **more: world.add_circle((1, 2), 0.3, **options, **more),
        lambda world, **more: world.add_box((1, 2), (0.3, 0.7), **options, **more),
        lambda world, **more: world.add_capsule((1, 2), (2, 5), 0.1, **options, **more),
    ]
    for add in calls:
        short, long = tb.World(gravity=(0, 9)), tb.World(gravity=(0, 9))
        bodies = add(short), add(long, drag=None)
        for table in "bodies", "shapes", "vertices":
            assert short._storage.used(table).tobytes() == long._storage.used(table).tobytes()
        assert short._storage.sim["has_sticky"] == long._storage.sim["has_sticky"]
        assert len({(body.label, body.color, id(body.data), body.density) for body in bodies}) == 1
        assert bodies[0]._entry.mass_data == bodies[1]._entry.mass_data


@pytest.mark.parametrize(
    "options", [{}, {"gravity_scale": 3}, {"enabled": False}, {"kind": "kinematic"}]
)
def test_a_body_reads_the_same_totals_as_a_group_of_one(options):
    world = tb.World(gravity=(1, -7))
    body = world.add_box((2, 3), (1, 2), velocity=(4, -1), angular_velocity=5, **options)
    group = tb.Bodies([body])
    for name in "momentum", "angular_momentum", "center_of_mass":
        assert getattr(body, name) == approx(getattr(group, name), nan_ok=True)
    assert [*body.energy] == approx(np.ravel(group.energy))
    assert body.energy.total == approx(world.energy.total)


def test_a_layer_that_no_body_uses_yet_is_simply_empty():
    world = tb.World()
    ball = world.add_circle((0, 0), 1)
    for expected in [], [ball]:
        assert list(world.bodies_at((0, 0), layers="enemies")) == expected
        assert bool(world.raycast((0, 5), (0, 0), layers=["enemies", "bosses"])) == bool(expected)
        ball.layer = "enemies"
