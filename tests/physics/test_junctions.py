"""Many joints on one light body, where sand or sheer size leaves them to the soft solver."""

import numpy as np
import pytest
from pytest import approx

import tumble as tb


def directions(count):
    angles = 2 * np.pi * np.arange(count) / count + 0.3
    return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("hub_mass", [0.05, 0.7])
@pytest.mark.parametrize("count", [6, 8, 24])
def test_a_paddle_wheel_turns_in_sand_as_one_body(count, hub_mass):
    world, centre = tb.World(), np.array([0, 1.1])
    world.add_ground()
    hub = world.add_circle(centre, 0.15, mass=hub_mass, group=1)
    world.add_hinge(None, hub, motor_speed=1, max_torque=1e3)
    paddles = []
    for way in directions(count):
        paddles.append(world.add_capsule(centre + 0.12 * way, centre + way, 0.02, group=1))
        world.add_weld(hub, paddles[-1], at=centre + 0.12 * way)
    start = tb.Bodies(paddles).angle.copy()
    world.add_sand((-1, 0, 1, 0.17), radius=0.02)
    world.run(1)
    assert tb.Bodies(paddles).angle - start == approx(np.ones(count), abs=0.02)


@pytest.mark.parametrize("join", ["add_weld", "add_hinge"])
def test_a_wheel_of_130_spokes_stays_at_rest(join):
    world, ways = tb.World(sleep=False), directions(130)
    hub, add = world.add_circle((0, 0), 1, mass=30, group=1), getattr(world, join)
    world.add_hinge(None, hub)
    rim = [world.add_capsule(15 * ways[i - 1], 15 * ways[i], 0.05, group=1) for i in range(130)]
    for i, way in enumerate(ways):
        spoke = world.add_capsule(0.9 * way, 15 * way, 0.04, group=1)
        add(rim[i], rim[(i + 1) % 130], at=15 * way)
        add(hub, spoke, at=0.9 * way)
        add(rim[i], spoke, at=15 * way)
    start = tb.Bodies(rim).position.copy()
    world.run(1)
    assert tb.Bodies(rim).position == approx(start, abs=1e-3)


def test_balls_on_rods_from_a_light_hub_gain_no_energy_as_they_swing_into_sand():
    world, centre = tb.World(), np.array([0, 1.2])
    world.add_ground()
    hub = world.add_circle(centre, 0.15, mass=0.05, group=1)
    world.add_hinge(None, hub)
    for way in directions(6):
        ball = world.add_circle(centre + way, 0.1, mass=1, group=1)
        world.add_rod(hub, ball, at_a=centre + 0.12 * way)
    world.add_sand((-1, 0, 1, 0.3), radius=0.03)
    assert world.run(3).energy.error.max() < 0.01 * 6 * 9.81


@pytest.mark.parametrize("count", [12, 24])
def test_a_ring_of_beads_on_rods_from_a_light_hub_comes_to_rest_on_sand(count):
    world, centre = tb.World(), np.array([0, 1.2])
    world.add_ground()
    hub = world.add_circle(centre, 0.08, mass=0.05, group=1)
    beads = [
        world.add_circle(centre + way / 2, 0.06, mass=0.3, group=1) for way in directions(count)
    ]
    for index, bead in enumerate(beads):
        world.add_rod(bead, beads[index - 1])
        world.add_rod(hub, bead)
    world.add_sand((-1, 0, 1, 0.3), radius=0.035)
    total = world.run(1.5).energy.total
    assert total.max() < 1.001 * total[0]
    assert abs(hub.angular_velocity) < 1e-6


def test_the_rope_above_a_light_ring_with_many_slings_keeps_its_length():
    world = tb.World()
    ring, tray = world.add_circle((0, 2), 0.05, mass=0.05), world.add_box((0, 0), (2, 0.1), mass=80)
    rope = world.add_rope(None, ring, at_a=(0, 3))
    for x in np.linspace(-1, 1, 16):
        world.add_rope(ring, tray, at_b=(x, 0))
    world.add_sand((-0.4, 0.05, 0.4, 0.2), radius=0.03)
    world.run(1)
    assert rope.distance == approx(1, abs=0.005)


def test_a_light_paddle_in_sand_drives_a_dozen_gears():
    world = tb.World()
    world.add_ground()
    paddle = world.add_box((0, 0.2), (0.3, 0.05), mass=0.2)
    shaft = world.add_hinge(None, paddle, motor_speed=2, max_torque=1e3)
    gears = [world.add_circle((2 + index, 1), 0.3, mass=1) for index in range(12)]
    for gear in gears:
        world.add_gear(shaft, world.add_hinge(None, gear), 1)
    world.add_sand((-0.5, 0, 0.5, 0.16), radius=0.02)
    world.run(1)
    assert abs(tb.Bodies(gears).angular_velocity) == approx(np.full(12, 2), rel=0.02)
