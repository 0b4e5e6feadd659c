"""Loose bodies in things that spin."""

import math

import numpy as np
import pytest
from pytest import approx

import tumble as tb


def grid(side, spacing):
    places = spacing * (np.column_stack(np.divmod(np.arange(side**2), side)) - (side - 1) / 2)
    places += np.random.default_rng(side).uniform(-0.04, 0.04, places.shape) * spacing
    return places - places.mean(axis=0)  # so that gravity has no moment about the origin


@pytest.mark.parametrize("spin", [3, 6, 12, 25])
@pytest.mark.parametrize("gravity", [0, 9.81])
def test_a_full_crate_spins_on_in_flight(spin, gravity):
    world, places = tb.World(gravity=gravity), grid(5, 0.2)
    walls = [world.add_box((0, y), (1.46, 0.08)) for y in (-0.69, 0.69)]
    walls += [world.add_box((x, 0), (0.08, 1.3)) for x in (-0.69, 0.69)]
    crate = world.add_compound(walls, angular_velocity=spin)
    velocity = spin * places[:, ::-1] * (-1, 1)
    balls = world.add_circles(places, 0.085, velocity=velocity, angular_velocity=spin)
    start = world.angular_momentum
    world.run(3, dt=1 / 60, follow=[])
    assert world.angular_momentum == approx(start, rel=0.015)
    assert np.hypot(*(balls.position - crate.position).T).max() < 0.65 * math.sqrt(2)


@pytest.mark.parametrize("spin", [12, 20])
def test_a_centrifuge_holds_its_load_still_against_the_wall(spin):
    world, angles = tb.World(), np.arange(17) * math.pi / 8
    rim = np.column_stack([np.cos(angles), np.sin(angles)])
    drum = world.add_compound([world.add_capsule(*rim[i : i + 2], 0.05) for i in range(16)])
    motor = world.add_hinge(None, drum, motor_speed=0, max_torque=1e5)
    balls = world.add_circles(grid(7, 0.16), 0.07)
    while world.time < 8:
        motor.motor_speed = spin * min(1, world.time / 2)
        world.step()
    assert np.hypot(*balls.position.T).max() < 0.9
    slip = balls.velocity - spin * balls.position[:, ::-1] * (-1, 1)
    assert np.median(np.hypot(*slip.T)) < 0.01 * spin


@pytest.mark.parametrize(("spin", "gravity"), [(60, 9.81), (20, 0)])
def test_a_fast_drum_keeps_its_sand(spin, gravity):
    world = tb.World(gravity=gravity)
    drum = world.add_arc((0, 0), 0.2, kind="kinematic")
    sand = world.add_sand(region=(-0.13, -0.13, 0.13, 0))
    sand.velocity = 3 * sand.position[:, ::-1] * (-1, 1)
    while world.time < 2:
        drum.angular_velocity = spin * min(1, 0.1 + world.time)
        world.step()
    assert np.hypot(*sand.position.T).max() < 0.2


def ring(radius, corners):
    angles = np.arange(corners) * math.tau / corners
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def assert_sand_spins_on(world, sand, spin):
    sand.velocity, sand.angular_velocity = spin * sand.position[:, ::-1] * (-1, 1), spin
    start = world.angular_momentum
    world.run(1, dt=1 / 60, follow=[])
    settled = world.angular_momentum
    world.run(4, dt=1 / 60, follow=[])
    assert settled == approx(start, rel=0.005)
    assert world.angular_momentum == approx(settled, rel=0.001)


@pytest.mark.parametrize("spin", [0.1, 0.5, 4])
def test_sand_on_a_planet_keeps_its_angular_momentum(spin):
    world = tb.World(gravity=0, sleep=False)
    world.add_attractor((0, 0), strength=0.22)
    world.add_circle((0, 0), 0.12, density=2650, angular_velocity=spin)
    assert_sand_spins_on(world, world.add_sand(polygon=ring(0.2, 40), drag=None), spin)


@pytest.mark.parametrize(("spin", "density"), [(5, 500), (15, 5000)])
def test_sand_in_a_free_drum_keeps_its_angular_momentum(spin, density):
    world, rim = tb.World(gravity=0), ring(0.2, 20)
    walls = [world.add_capsule(rim[i - 1], rim[i], 0.01, density=density) for i in range(20)]
    world.add_compound(walls, angular_velocity=spin)
    sand = world.add_sand(polygon=ring(0.185, 20), drag=None)
    sand.remove(np.hypot(*sand.position.T) < 0.1)
    assert_sand_spins_on(world, sand, spin)


def test_a_very_long_chain_turns_as_one_without_gravity():
    world, links = tb.World(gravity=0), [None]
    for index in range(260):
        x = 0.1 * index + 0.05
        links.append(world.add_box((x, 0), (0.1, 0.03), velocity=(0, x), angular_velocity=1))
        world.add_hinge(*links[-2:], at=(x - 0.05, 0))
    start = world.energy.total
    world.run(3, dt=1 / 60, follow=[])
    assert world.energy.total == approx(start, rel=0.01)
    assert max(math.dist(*joint.anchors) for joint in world.joints) < 1e-3


@pytest.mark.parametrize(("side", "dt"), [(5, 1 / 60), (7, 1 / 60), (5, 1 / 240)])
def test_a_welded_rock_spins_on_after_a_blow(side, dt):
    places = 0.2 * (np.column_stack(np.divmod(np.arange(side**2), side)) - (side - 1) / 2)
    for height in np.linspace(0, 0.4, 5):
        world, velocity = tb.World(gravity=0), places[:, ::-1] * (-1, 1)
        rock = world.add_boxes(places, (0.2, 0.2), velocity=velocity, angular_velocity=1)
        for index in range(side**2):
            if index % side:
                world.add_weld(rock[index - 1], rock[index])
            if index >= side:
                world.add_weld(rock[index - side], rock[index])
        at = (0.1 * side + 0.6, height)
        world.add_circle(at, 0.2, velocity=(-4, 0), mass=rock.mass.sum() / 4)
        start = world.angular_momentum
        world.run(2, dt=dt, follow=[])
        assert world.angular_momentum == approx(start, rel=0.03)
