import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from benchmarks.versus.everyday import EVERYDAY
from tests.builders import pyramid


@pytest.fixture
def settled():
    world = tb.World()
    floor = world.add_box((0, -0.5), (40, 1), kind="static")
    boxes = pyramid(world, 4)
    world.run(3)
    assert boxes.asleep.all()
    return world, floor, boxes


@pytest.mark.parametrize("size", [0.001, 1, 50])
def test_a_settled_stack_sleeps_at_any_scale(size):
    world = tb.World()
    world.add_ground()
    boxes = pyramid(world, 6, size)
    world.run(4 * math.sqrt(size))
    assert boxes.asleep.all()
    assert (boxes.speed == 0).all()


def test_nothing_sleeps_with_sleep_off(settled):
    world, _, boxes = settled
    world.sleep = False
    world.run(3)
    assert not boxes.asleep.any()


def test_a_slow_puck_on_ice_does_not_sleep():
    world = tb.World()
    world.add_ground(friction=0)
    puck = world.add_box((0, 0.5), (1, 1), velocity=(1e-4, 0))
    world.run(20)
    assert puck.position[0] == approx(2e-3, rel=1e-3)


def test_a_box_barely_off_balance_still_topples():
    world = tb.World()
    world.add_ground()
    box = world.add_box((0, math.sqrt(0.5)), (1, 1), angle=math.pi / 4 + 1e-6)
    world.run(10)
    assert box.angle == approx(math.pi / 2, abs=1e-3)


@pytest.mark.parametrize("e", [0, 0.8])
def test_a_hit_wakes_the_whole_stack_and_no_other(settled, e):
    world, _, boxes = settled
    others = pyramid(world, 2, x=15)
    world.run(3)
    world.add_circle((-4, 0.6), 0.3, velocity=(20, 0), restitution=e)
    world.run(0.15)
    assert not boxes.asleep.any()
    assert others.asleep.all()


@pytest.mark.parametrize("change", ["remove", "move", "gravity"])
def test_a_stack_falls_when_its_support_goes(settled, change):
    world, floor, boxes = settled
    start = boxes.position
    if change == "remove":
        world.remove(floor)
    elif change == "move":
        floor.position = (100, 0)
    else:
        world.gravity = (0, 9.81)
    world.run(1)
    assert abs(boxes.position[:, 1] - start[:, 1]) == approx(9.81 / 2, abs=0.02)


def test_a_force_wakes_a_sleeper(settled):
    world, _, boxes = settled
    boxes[-1].force = (0, 3 * 9.81 * boxes[-1].mass)
    world.run(1)
    assert boxes[-1].velocity[1] == approx(2 * 9.81, rel=1e-3)


def test_wind_wakes_only_what_it_can_push():
    world = tb.World()
    world.add_ground(friction=0)
    sail = world.add_box((0, 0.5), (1, 1), mass=1, drag=tb.LinearDrag(1))
    rock = world.add_box((-5, 0.5), (1, 1))
    world.run(3)
    world.wind = (2, 0)
    world.run(1)
    assert sail.velocity[0] == approx(2 * (1 - math.exp(-1)), rel=1e-6)
    assert rock.asleep


def test_a_lift_carries_a_sleeper():
    world = tb.World()
    lift = world.add_box((0, -0.5), (4, 1), kind="kinematic")
    crate = world.add_box((0, 0.5), (1, 1))
    world.run(3)
    lift.velocity = (0, -1e-3)
    world.run(10)
    assert crate.position[1] == approx(0.49, abs=2e-4)


def test_a_small_heap_of_planks_does_not_keep_itself_shivering():
    """Its substeps follow its motion, and a change of stiffness could set it moving again."""
    shivering = 0
    for nudge in range(30):
        world = replace(EVERYDAY["castle"], gravity=9.81 + 0.01 * nudge).world()
        planks = [body for body in world.bodies if body.kind == "dynamic"][1:]
        world.run(6, dt=1 / 60, follow=[])
        run = world.run(2, dt=1 / 60)  # over time, since the ball may roll back into it
        shivering += np.median([run[plank].speed for plank in planks]) > 1e-3
    assert shivering == 0


@pytest.mark.parametrize("speed", [0.04, 0.1])
def test_a_pile_that_glides_slowly_on_ice_is_not_taken_to_shiver(speed):
    world = tb.World()
    world.add_ground(friction=0)
    sledge = world.add_box((0, 0.5), (12, 1), velocity=(speed, 0), friction=1)
    places = [(i + row / 2 - 4.5, row + 1.5) for row in range(10) for i in range(10 - row)]
    world.add_boxes(places, (1, 1), velocity=(speed, 0))
    world.run(10)
    assert sledge.position[0] == approx(10 * speed, rel=0.01)


@pytest.mark.parametrize("straight", [0, 0.5], ids=["disc", "capsule"])
@pytest.mark.parametrize("friction", [0.05, 0.5])
def test_a_light_plank_that_a_pile_pinches_comes_to_rest(straight, friction):
    world = tb.World()
    world.add_chain([(-1, 30), (-1, -1), (1, -1), (1, 30)], friction=0)
    world.add_circle((0, 0), 1, kind="static")
    plank = world.add_box((0, 1.05), (1, 0.1), angular_velocity=0.05, friction=friction)
    if straight:
        world.add_capsule((0, 2.1), (0, 2.1 + straight), 1)
    else:
        world.add_circle((0, 2.1), 1)
    row, column = np.divmod(np.arange(300), 6)
    x = 0.32 * column - 0.83 + 0.06 * (row % 2)
    world.add_circles(np.column_stack([x, 3.4 + straight + 0.32 * row]), 0.15)
    world.run(4)
    for _ in range(10):
        world.step(1 / 60)
        assert abs(plank.angular_velocity) < 0.01
        assert plank.position[1] == pytest.approx(1.05, abs=0.01)


@pytest.mark.parametrize("restitution", [0, 0.5])
def test_a_thin_plank_that_leans_on_a_crate_sleeps(restitution):
    for x in np.linspace(0.3, 0.4, 21):
        world = tb.World()
        world.add_ground()
        world.add_box((0, 0.2), (0.4, 0.4))
        plank = world.add_box((x, 0.9), (1, 0.022), angle=-0.04, restitution=restitution)
        world.run(12, dt=1 / 60)
        assert plank.asleep, x


@pytest.mark.parametrize("spin", [3, 12, 40])
def test_a_kinematic_paddle_strikes_a_sleeping_ball_on_time(spin):
    for angle, arm in np.random.default_rng(0).uniform((0.8, 0.4), (2.5, 0.9), (10, 2)):
        along, across = (
            np.array([np.cos(angle), np.sin(angle)]),
            np.array([-np.sin(angle), np.cos(angle)]),
        )
        world = tb.World(gravity=0)
        world.add_box((0, 0), (2, 0.08), kind="kinematic", angular_velocity=spin, friction=0)
        ball = world.add_circle(arm * along + 0.09 * across, 0.05, restitution=1)
        world.step()
        assert ball.asleep
        while world.time < angle / spin:
            world.step()
        assert ball.velocity == approx(2 * spin * arm * across, abs=1e-5 * spin)


@pytest.mark.parametrize("speed", [7, 30, 200])
def test_a_kinematic_ram_does_not_pass_through_a_sleeping_block(speed):
    for gap in np.linspace(0.2, 0.4, 10):
        world = tb.World()
        world.add_ground()
        block = world.add_box((0, 0.02), (0.04, 0.04))
        ram = world.add_box((-gap, 0.02), (0.02, 0.03), kind="kinematic")
        world.run(1)
        assert block.asleep
        ram.velocity = (speed, 0)
        world.run(0.1, dt=1 / 60)
        assert block.position[0] - ram.position[0] == approx(0.03, abs=1e-3)


def test_a_turning_sensor_finds_a_sleeping_ball_in_each_pass():
    world = tb.World(gravity=0)
    world.add_box((0, 0), (2, 0.05), kind="kinematic", angular_velocity=25, sensor=True)
    world.add_circle((0, 0.8), 0.05)
    events = world.run(10 * np.pi / 25, dt=1 / 60).events
    assert sum(event.kind == "begin" for event in events) == 10


def test_a_heap_round_a_braked_paddle_falls_asleep():
    for seed in range(16):
        random, world = np.random.default_rng(seed), tb.World()
        world.add_chain([(-2.5, 9), (-2.5, 0), (2.5, 0), (2.5, 9)])
        paddle = world.add_box((0, 1.5), (2.6, 0.2))
        motor = world.add_hinge(None, paddle, motor_speed=1.5, max_torque=500 * paddle.mass)
        places = [(0.37 * (index % 13) - 2.2, 2 + 0.37 * (index // 13)) for index in range(120)]
        boxes = tb.Bodies([world.add_box(at, random.uniform(0.2, 0.35, 2)) for at in places])
        world.run(3, dt=1 / 60, follow=[])
        motor.motor_speed = 0
        world.run(25, dt=1 / 60, record_every=25, follow=[])
        assert boxes.asleep.all(), seed
