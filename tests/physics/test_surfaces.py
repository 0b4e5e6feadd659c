"""Surfaces made of many pieces, and walls that move."""

import math

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G


def arc(start, end, facets, radius=1.0):
    angles = np.linspace(start, end, facets + 1)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("speed", [0.05, 2, 5, 20])
@pytest.mark.parametrize("form", ["circle", "box", "capsule"])
@pytest.mark.parametrize("floor", ["chain", "tiles"])
def test_a_flat_floor_has_no_seams(floor, form, speed):
    world = tb.World()
    if floor == "chain":
        world.add_chain([(x, 0) for x in range(-2, 90)], friction=0)
    else:
        world.add_boxes([(x + 0.5, -0.5) for x in range(-2, 90)], (1, 1), kind="static", friction=0)
    body = {
        "circle": lambda: world.add_circle((0.87, 0.1), 0.1),
        "box": lambda: world.add_box((0.37, 0.5), (1, 1)),
        "capsule": lambda: world.add_capsule((0.3, 0.1), (0.87, 0.1), 0.1),
    }[form]()
    body.velocity = (speed, 0)
    run = world.run(4)[body]
    assert body.velocity[0] == approx(speed, rel=1e-3, abs=5e-4)
    assert np.ptp(run.position[:, 1]) < 1e-3


@pytest.mark.parametrize("points", [2, 5, 100])
def test_a_ramp_is_the_same_however_many_points_draw_it(points):
    world, down = tb.World(), np.array([math.sqrt(3), -1]) / 2
    world.add_chain(np.outer(np.linspace(-1, 20, points), down))
    disc = world.add_circle(0.1 * np.array([-down[1], down[0]]), 0.1)
    world.run(3)
    assert disc.speed == approx(G, rel=1e-3)


@pytest.mark.parametrize("solid", [False, True])
@pytest.mark.parametrize("form", ["circle", "box"])
def test_a_bowl_takes_little_more_than_its_corners_do(form, solid):
    world, facets = tb.World(), 200
    inside = arc(math.pi, 2 * math.pi, facets)
    if solid:
        world.add_polygon([*inside, (2, 0), (2, -2), (-2, -2), (-2, 0)], kind="static", friction=0)
    else:
        world.add_chain(inside, friction=0)
    start = 0.894 * np.array([math.sin(0.8), -math.cos(0.8)])
    body = (
        world.add_circle(start, 0.1)
        if form == "circle"
        else world.add_box(start, (0.2, 0.2), angle=0.8)
    )
    energy = world.run(2).energy.total + body.mass * G * 0.9
    # One swing there and back turns 3.2 rad, and each corner takes its angle squared.
    assert 1 - 2 * 3.2 * math.pi / facets < energy[-1] / energy[0] < 1


def test_a_disc_goes_round_a_loop():
    world = tb.World()
    world.add_chain(arc(0, 2 * math.pi, 1000)[:-1], closed=True, friction=0)
    disc = world.add_circle((0, -0.8995), 0.1, velocity=(7, 0))
    world.run(1.12)
    energy = 0.5 * disc.speed**2 + G * (disc.position[1] + 0.9)
    assert (
        0.9 < energy / 24.5 < math.cos(2 * math.pi / 1000) ** 2000
    )  # what one lap's corners leave


@pytest.mark.parametrize("dt", [1 / 30, 1 / 60])
def test_a_rocker_does_not_gain_energy(dt):
    world = tb.World()
    world.add_ground(friction=1)
    world.add_polygon(
        arc(math.pi, 2 * math.pi, 900, 0.1) + (0, 0.1), friction=1, angular_velocity=4
    )
    kinetic = world.run(10, dt=dt).energy.kinetic
    assert 0 < kinetic[-60:].max() < kinetic[:60].max()


@pytest.mark.parametrize(("sides", "spin"), [(32, 50), (6, 100)])
def test_a_fast_drum_keeps_its_contents(sides, spin):
    world = tb.World()
    outline = arc(0, 2 * math.pi, sides)[:-1]
    world.add_chain(outline, closed=True, kind="kinematic", angular_velocity=spin)
    disc = world.add_circle((0, -0.5), 0.05)
    assert np.hypot(*world.run(3)[disc].position.T).max() < 0.96


@pytest.mark.parametrize(("radius", "speed"), [(0.01, 20), (0.002, 6), (0.04, 3)])
@pytest.mark.parametrize("shift", np.linspace(0, 0.01, 12))
def test_a_shaken_box_keeps_its_contents(radius, speed, shift):
    world = tb.World()
    box = world.add_chain([(0, 0), (1, 0), (1, 1), (0, 1)], closed=True, kind="kinematic")
    discs = world.add_circles(
        [(0.1 + (0.16 + shift / 6) * (i % 6), 0.1 + 0.15 * (i // 6)) for i in range(30)], radius
    )
    for step in range(60):
        box.velocity = speed * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)][step // 3 % 4])
        world.step()
    assert np.abs(discs.position - box.position).max() < 0.5


def test_a_buried_box_comes_up_gently_before_it_sleeps():
    world = tb.World()
    world.add_ground()
    box = world.add_box((0, -2), (1, 1))
    assert world.run(5)[box].position[:, 1].max() < 0.51
    assert (box.position[1], box.asleep) == (approx(0.5, abs=1e-3), True)
