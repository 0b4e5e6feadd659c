"""Chains and belts of hinged links that run over wheels."""

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G, hinged_links


def over_a_wheel(along, radius):
    """Up its left side, over the top and down the right. 0 is where the wheel begins."""
    angle = np.clip(along / radius, 0, np.pi)
    below = abs(along - radius * angle)
    return np.column_stack([-radius * np.cos(angle), radius * np.sin(angle) - below])


@pytest.mark.parametrize(("links", "mass", "far"), [(70, 3, 0), (80, 6, 0), (70, 3, 400)])
def test_a_chain_over_a_free_wheel_is_an_atwood_machine(links, mass, far):
    world, radius = tb.World(), 0.424
    length = 6 + np.pi * radius
    points = over_a_wheel(np.linspace(-3, length - 3, links + 1), radius)
    chain = hinged_links(world, points, 0.1)
    light = world.add_circle(points[0], 0.02, mass=mass)
    heavy = world.add_circle(points[-1], 0.02, mass=1.5 * mass)
    world.add_hinge(chain[0], light, points[0])
    world.add_hinge(chain[-1], heavy, points[-1])
    world.add_hinge(None, world.add_circle((0, 0), 0.4, mass=1))
    if far:
        world.add_ground(-10)
        row, column = np.divmod(np.arange(far), 20)
        world.add_boxes(np.column_stack([20 + 0.1 * column, 0.1 * row - 9.95]), (0.1, 0.1))
    world.run(1.2, dt=1 / 60, follow=[])

    density, inertia = 0.1 * links / length, 2.5 * mass + 0.1 * links + 0.5
    rate = np.sqrt(2 * density * G / inertia)
    fall = 0.25 * mass / density * (np.cosh(rate * 1.2) - 1)
    assert points[-1, 1] - heavy.position[1] == approx(fall, rel=0.06)


@pytest.mark.parametrize("links", [60, 120])
def test_a_belt_coasts_on_free_wheels(links):
    world, radius, speed = tb.World(), 0.335, 2.0
    half = over_a_wheel(np.linspace(-2, 2 + np.pi * radius, links // 2 + 1), radius) + (0, 2)
    points = np.vstack([half, -half[1:]])[:, ::-1]
    belt = hinged_links(world, points, 0.25)
    world.add_hinge(belt[-1], belt[0], points[0])
    for link, along in zip(belt, np.diff(points, axis=0), strict=True):
        link.velocity = speed * along / np.hypot(*along)
    for x in -2, 2:
        wheel = world.add_circle((x, 0), 0.28, mass=5, angular_velocity=speed / radius)
        world.add_hinge(None, wheel)
    world.run(3, dt=1 / 60, follow=[])
    assert tb.Bodies(belt).speed.mean() > 0.75 * speed
