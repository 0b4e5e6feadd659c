"""A bucket of sand weighs what it should, on whatever holds it and at any step."""

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G

WIDTH, WALL, RADIUS = 1.5, 0.075, 0.05


def add_bucket(world, mass):
    """The inside of its floor is centred on the origin."""
    walls = [world.add_box((x * (WIDTH + WALL) / 2, WIDTH / 2), (WALL, WIDTH)) for x in (-1, 1)]
    floor = world.add_box((0, -WALL / 2), (WIDTH + 2 * WALL, WALL))
    return world.add_compound([floor, *walls], mass=mass)


def fill(world, **options):
    """With about 20 kg."""
    region = (-0.49 * WIDTH, 0, 0.49 * WIDTH, WIDTH / 2)
    return world.add_sand(region=region, radius=RADIUS, drag=None, **options)


def hold(world, bucket, holder):
    """Returns a function that reads the upward force."""
    if holder == "weld":
        weld = world.add_weld(None, bucket)
        return lambda: weld.force[1]
    if holder == "stop":
        slider = world.add_slider(None, bucket, axis=(0, 1), limits=(0, 1))
        return lambda: slider.force[1]
    if holder == "string":
        world.add_slider(None, bucket, axis=(0, 1))
        post = world.add_box((9, 0), (1, 1), kind="static")
        string = world.add_string(bucket, post, over=[(0, 5), (9, 5)])
        return lambda: np.max(string.tension)
    world.add_ground(y=-WALL - 0.1)
    for x in -0.6, 0.6:
        world.add_box((x, -WALL - 0.05), (0.1, 0.1), mass=0.01 * bucket.mass)
    return lambda: sum(abs(contact.force[1]) for contact in world.contacts_of(bucket))


@pytest.mark.parametrize("holder", ["weld", "stop", "string", "light feet"])
@pytest.mark.parametrize("mass", [7, 0.7])
@pytest.mark.parametrize(("dt", "tolerance"), [(1 / 60, 1e-3), (1 / 300, 1e-3), (1 / 60, 6e-5)])
def test_sand_lies_still_in_a_light_bucket(holder, mass, dt, tolerance):
    world = tb.World(sleep=False, tolerance=tolerance)
    bucket = add_bucket(world, mass)
    read, sand, height = hold(world, bucket, holder), fill(world), bucket.position[1]
    world.run(5, dt=dt)
    assert read() == approx(G * (mass + sand.mass.sum()), rel=0.01)
    assert np.abs(sand.velocity).max() < 0.01
    assert bucket.position[1] == approx(height, abs=0.1 * WALL)


@pytest.mark.parametrize("emptying", ["remove", "drain"])
def test_a_spring_scale_that_sleeps_notices_that_it_is_emptied(emptying):
    world = tb.World()
    bucket = add_bucket(world, 7)
    world.add_slider(None, bucket, axis=(0, 1))
    spring = world.add_spring(None, bucket, at_a=(0, 4), stiffness=5e3, damping=500)
    sand = fill(world)
    world.run(12)
    assert bucket.asleep
    world.remove(sand) if emptying == "remove" else world.add_drain((-1, -1, 1, 1))
    world.run(3)
    assert spring.tension == approx(7 * G, rel=1e-3)


@pytest.mark.parametrize("link_mass", [0.3, 0.08])
def test_a_welded_beam_holds_out_a_bucket(link_mass):
    world = tb.World()
    last = bucket = add_bucket(world, 2.5)
    for x in -0.825 - 0.45 * np.arange(10):
        link = world.add_box((x - 0.225, 0), (0.45, 0.09), mass=link_mass)
        world.add_weld(link, last, at=(x, 0))
        last = link
    world.add_weld(None, last, at=(x - 0.45, 0))
    height = bucket.position[1]
    fill(world)
    world.run(6)
    assert bucket.position[1] == approx(height, abs=0.01 * 4.5)


@pytest.mark.parametrize("links_a_load", [1e3, 3e4])
def test_and_a_light_chain_holds_one_up(links_a_load):
    world, last = tb.World(), None
    bucket = add_bucket(world, 2.5)
    for y in 6 - 0.25 * np.arange(16):
        link = world.add_capsule((0, y), (0, y - 0.25), 0.03, mass=20 / links_a_load)
        world.add_hinge(last, link, at=(0, y))
        last = link
    world.add_hinge(last, bucket, at=(0, 2))
    height = bucket.position[1]
    fill(world)
    world.run(4)
    assert bucket.position[1] == approx(height, abs=0.01 * 4)


@pytest.mark.parametrize("speed", [0.005, 1.0])
def test_a_lift_raises_sand_at_any_speed(speed):
    world = tb.World()
    bucket = add_bucket(world, 7)
    lift = world.add_slider(None, bucket, axis=(0, 1), motor_speed=0, max_force=1e4)
    sand = fill(world)
    world.run(8)
    height, lift.motor_speed = sand.position[:, 1].mean(), speed
    world.run(20)
    assert sand.position[:, 1].mean() - height == approx(20 * speed, rel=0.02)


def test_and_a_slow_belt_carries_it():
    world = tb.World()
    world.add_box((0, -0.05), (10, 0.1), kind="static", surface_speed=0.001)
    sand = world.add_sand(region=(-0.05, 0, 0.05, 0.03))
    world.run(3)
    start = sand.position[:, 0].mean()
    world.run(10)
    assert sand.position[:, 0].mean() - start == approx(0.01, rel=0.02)


def test_sand_lies_as_deep_in_a_fast_tub_as_in_a_still_one():
    heights = []
    for speed in 0, 60:
        world = tb.World()
        tub = add_bucket(world, 7)
        tub.kind, tub.velocity = "kinematic", (speed, 0)
        sand = fill(world, velocity=(speed, 0))
        world.run(3, dt=1 / 60)
        heights.append(sand.position[:, 1].mean())
    assert heights[1] == approx(heights[0], rel=0.03)


def test_a_plank_that_sleeps_on_sand_does_not_drop_when_a_grain_wakes_it():
    world = tb.World()
    world.add_chain([(-0.5, 1), (-0.5, 0), (0.5, 0), (0.5, 1)])
    world.add_sand(region=(-0.5, 0, 0.5, 0.06))
    plank = world.add_box((0, 0.09), (0.8, 0.04))
    world.run(4)
    assert plank.asleep
    world.add_sand(positions=[(0.39, plank.position[1] + 0.0251)])
    assert world.run(0.2, dt=1 / 60)[plank].speed.max() < 0.01
