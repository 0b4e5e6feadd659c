"""An impulse with a time acts at exactly that time, once, in every copy of its world."""

import pickle

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.world.twins import reopened


def bar_in_space(**options):
    world = tb.World(gravity=0)
    return world, world.add_box((0, 0), (4, 1), mass=2, inertia=5, name="bar", **options)


@pytest.mark.parametrize("dt", [1 / 60, 0.25, 2])
@pytest.mark.parametrize("in_a_field", [False, True])
def test_each_acts_at_its_time_whatever_the_step(dt, in_a_field):
    world, bar = bar_in_space()
    if in_a_field:
        world.add_field(lambda position: 0 * position)
    for time, impulse in (1.237, (0, 6)), (0.5, (2, 0)), (1.237, (2, 0)), (0, (0, -2)):
        bar.apply_impulse(impulse, time=time)
    world.run(2, dt=dt)
    assert world.time == approx(2, abs=1e-12)
    assert bar.position == approx((1.5 + 0.763, -2 + 3 * 0.763), abs=1e-9)
    assert (world.energy.added, world.energy.work) == approx((1, 8 - 1))  # it starts with 1 J


def test_a_recording_has_the_jump_between_its_rows():
    world, bar = bar_in_space()
    bar.apply_impulse((2, 0), time=0.33)
    bar.apply_impulse((0, 2), time=0.5)
    run = world.run(1, record_every=0.5)
    assert run["bar"].velocity == approx(np.array([(0, 0), (1, 0), (1, 1)]))
    assert run["bar"].at(0.32).position == approx((0, 0), abs=1e-9)
    assert run["bar"].at(0.34).position == approx((0.01, 0), abs=1e-9)


@pytest.mark.parametrize("as_a_group", [False, True])
def test_the_point_turns_with_the_body_and_the_direction_does_not(as_a_group):
    world, bar = bar_in_space(angular_velocity=np.pi / 2)
    (world.bodies if as_a_group else bar).apply_impulse((10, 0), at=(1, 0), time=1)
    world.step(1.5)
    assert (*bar.velocity, bar.angular_velocity) == approx((5, 0, np.pi / 2 - 10 / 5))


def test_the_point_stays_put_when_the_centre_of_mass_moves():
    world, bar = bar_in_space()
    hammer = world.add_compound([bar])
    hammer.apply_impulse((0, 4), at=(1, 0), time=0.1)
    hammer.apply_impulse((0, 4), time=0.1)
    hammer.add_part(world.add_circle((2, 0), 0.1, mass=2))
    world.step(0.2)
    assert (*hammer.velocity, hammer.angular_velocity) == approx((0, 2, 0), abs=1e-12)


def test_a_step_that_is_cut_keeps_its_forces_and_its_events():
    world, bar = bar_in_space()
    world.add_box((10, 0), (1, 1), kind="static")
    ball = world.add_circle((9, 0), 0.25, velocity=(1, 0), restitution=1)
    bar.apply_impulse((2, 0), time=0.6)
    bar.apply_force((0, 4))
    world.step(1)
    assert bar.velocity == approx((1, 2))
    assert [ball in event for event in world.events if event.kind == "hit"] == [True]


def test_it_wakes_a_sleeper_and_is_no_part_of_an_acceleration():
    world = tb.World()
    world.add_ground()
    crate = world.add_box((0, 0.5), (1, 1), mass=2)
    crate.apply_impulse((0, 10), time=3)
    world.run(3)
    assert crate.asleep
    crate.force = (1, 0)
    assert crate.acceleration == approx((0, 0), abs=1e-3)
    world.step(0.1)
    assert crate.velocity[1] == approx(5 - 0.981, rel=1e-3)


def test_it_is_copied_saved_and_rewound(tmp_path):
    world, bar = bar_in_space()
    bar.apply_impulse((0, 10), at=(1, 0), time=0.5)
    world.save(tmp_path / "world")
    start = world.copy()
    twins = [tb.World.load(tmp_path / "world"), reopened(world, tmp_path)]
    twins.append(pickle.loads(pickle.dumps(world)))
    world.run(1)
    world.restore(start)
    for one in world, start, *twins:
        one.run(1)
        assert (*one["bar"].position, one["bar"].angle) == approx((0, 2.5, 1))


def test_it_lapses_with_its_body():
    world, bar = bar_in_space()
    post = world.add_circle((9, 0), 1)
    world.bodies.apply_impulse((1, 0), time=0.5)
    post.kind = "static"
    world.remove(bar)
    world.step()
    heir = world.add_circle((0, 0), 1)
    world.run(1)
    assert heir.speed == post.speed == 0


def test_a_time_that_has_passed_and_a_batch_are_refused():
    world, bar = bar_in_space()
    world.run(1)
    with pytest.raises(tb.InputError, match=r"time is 0\.5, which has passed"):
        bar.apply_impulse((1, 0), time=0.5)
    bar.apply_impulse((1, 0), time=1)
    with pytest.raises(tb.InputError, match="an impulse still to come"):
        tb.Batch(world, count=2)


def test_a_scene_gives_it_a_time(tmp_path):
    (path := tmp_path / "late.toml").write_text(
        "world = { gravity = 0 }\n"
        'circle = { name = "puck", position = [0, 0], radius = 1, mass = 2 }\n'
        'impulse = { body = "puck", impulse = [4, 0], time = 1.5 }\n'
    )
    assert tb.load_scene(path).run()["puck"].position[-1] == approx((2 * 3.5, 0))


def test_many_strike_in_order_of_time_however_they_were_given():
    world, times = tb.World(gravity=0), [(37 * n % 101 + 1) / 103 for n in range(101)]
    puck = world.add_circle((0, 0), 1, mass=1)
    for time in times:
        puck.apply_impulse((1, 0), time=time)
    twin = world.copy()
    for each in (world, twin):
        each.run(1)
        assert each.bodies[0].position == approx((sum(1 - time for time in times), 0))
