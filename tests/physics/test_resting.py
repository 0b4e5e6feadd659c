import math

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G, pyramid, slope

STEPS = [1 / 30, 1 / 60, 1 / 144]


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize("size", [0.002, 0.1, 1, 20])
@pytest.mark.parametrize("degrees", [35, 44])
def test_a_box_slides_down_a_steep_slope(degrees, size, dt):
    world, normal, angle = slope(degrees, 200)
    box = world.add_box(normal * size / 2, (size, size), angle=angle)
    world.run(2, dt=dt)
    acceleration = G * (math.sin(angle) - 0.5 * math.cos(angle))
    assert box.speed == approx(2 * acceleration, rel=1e-3)
    assert math.dist(box.position, normal * size / 2) == approx(2 * acceleration, rel=1e-3)


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize("size", [0.002, 0.1, 1, 5])
@pytest.mark.parametrize("sleep", [True, False])
def test_a_box_stays_put_on_a_gentle_slope(sleep, size, dt):
    world, normal, angle = slope(20, 50, sleep=sleep)
    box = world.add_box(normal * size / 2, (size, size), angle=angle)
    world.run(10, dt=dt)
    assert math.dist(box.position, normal * size / 2) < 1e-4 * size


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize("radius", [0.001, 0.05, 20])
def test_a_disc_rolls_down_a_slope_at_two_thirds_of_g_sin_theta(radius, dt):
    world, normal, angle = slope(20, 100)
    disc = world.add_circle(normal * radius, radius)
    world.run(3, dt=dt)
    assert disc.speed == approx(2 * G * math.sin(angle), rel=1e-3)
    assert disc.angular_velocity * radius == approx(disc.speed, rel=1e-3)


def test_a_pair_rubs_with_the_geometric_mean_of_its_frictions():
    world = tb.World()
    world.add_ground(friction=0.9)
    box = world.add_box((0, 0.1), (1, 0.2), velocity=(6, 0), friction=0.1)
    world.run(3)
    assert box.position[0] == approx(6**2 / (2 * 0.3 * G), rel=1e-3)


@pytest.mark.parametrize(
    ("rows", "size", "dt", "limit"),
    [
        (20, 1, 1 / 60, 0.0015),
        (20, 1, 1 / 30, 0.0015),
        (20, 1, 1 / 144, 0.0015),
        (20, 0.05, 1 / 60, 0.0015),
        (20, 0.5, 1 / 60, 0.0015),
        (20, 30, 1 / 60, 0.0015),
        (7, 0.001, 1 / 60, 0.0015),
        (100, 1, 1 / 60, 0.0073),
    ],
)
def test_a_pyramid_stands(rows, size, dt, limit):
    world = tb.World(sleep=False)
    world.add_ground()
    top = pyramid(world, rows, size)[-1]
    start = top.position
    world.run(10, dt=dt, record_every=10)
    assert math.dist(top.position, start) < limit * rows * size


def test_uneven_steps_do_not_shake_a_pyramid():
    world = tb.World(sleep=False)
    world.add_ground()
    boxes = pyramid(world, 15)
    world.run(3)
    start = boxes.position
    for dt in [1 / 60, 1e-7, 1 / 50, 1e-3, 1 / 75] * 40:
        world.step(dt)
    assert np.abs(boxes.position - start).max() < 0.02
    assert boxes.speed.max() < 0.05


@pytest.mark.parametrize(("overhang", "falls"), [(-0.02, False), (0.02, True)])
def test_a_plank_tips_when_its_centre_is_past_the_edge(overhang, falls):
    world = tb.World()
    world.add_box((-2, -1), (4, 2), kind="static")
    plank = world.add_capsule((overhang - 1, 0.05), (overhang + 1, 0.05), 0.05)
    world.run(5)
    assert (plank.position[1] < -1) == falls


def test_one_body_can_carry_more_contacts_than_there_are_colours():
    world = tb.World(sleep=False)
    world.add_ground()
    world.add_box((0, 0.5), (100, 1))
    balls = world.add_circles([(x, 1.4) for x in np.linspace(-49, 49, 99)], 0.4)
    world.run(2)
    assert balls.position[:, 1] == approx(1.4, abs=2e-3)
    assert balls.speed.max() < 1e-3


def test_a_huge_force_does_not_press_a_body_through_a_thin_wall():
    world = tb.World()
    world.add_chain([(-5, 0), (5, 0)])
    light = world.add_circle((0, 0.1), 0.1, mass=0.01)
    world.add_box((0, 0.7), (1, 1), mass=1e5, force=(0, -1e8))
    heights = world.run(0.5)[light].position
    assert (heights[np.abs(heights[:, 0]) < 5, 1] > 0).all()
