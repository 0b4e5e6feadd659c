"""Flat faces on planets and gentle hills."""

import math

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G

FORMS = pytest.mark.parametrize("form", ["circle", "arc"])


def hill(form, radius):
    """Its top is at the origin."""
    world = tb.World()
    if form == "circle":
        world.add_circle((0, -radius), radius, kind="static")
    else:
        half = math.degrees(min(1, 20 / radius))
        world.add_arc((0, -radius), radius, 90 - half, 90 + half)
    return world


@FORMS
@pytest.mark.parametrize("radius", [50, 300, 3000, 6.371e6])
@pytest.mark.parametrize("load", ["crate", "capsule", "pyramid"])
def test_what_lands_on_a_wide_hill_comes_to_rest(form, radius, load):
    world = hill(form, radius)
    if load == "crate":
        bodies = tb.Bodies([world.add_box((0.3, 1), (1, 1), angle=0.2)])
    elif load == "capsule":
        bodies = tb.Bodies([world.add_capsule((-0.5, 0.3), (0.5, 0.35), 0.2)])
    else:
        places = [(1.05 * (i + j / 2 - 3), 0.25 + 0.5 * j) for j in range(6) for i in range(6 - j)]
        bodies = world.add_boxes(places, (1, 0.5))
    world.run(10, dt=1 / 30, follow=[])
    assert bodies.asleep.all()
    assert abs(world.energy.error) < 2e-3 * G * bodies.mass.sum()


@FORMS
@pytest.mark.parametrize("radius", [3, 10])
def test_a_crate_keeps_rocking_on_a_small_one(form, radius):
    world, tilt = hill(form, radius), 0.3 / radius
    up, along = np.array([[math.sin(tilt), math.cos(tilt)], [math.cos(tilt), -math.sin(tilt)]])
    place = (0, -radius) + (radius + 0.5) * up - radius * tilt * along
    crate = world.add_box(place, (1, 1), angle=-tilt, friction=1)
    angles = world.run(10, dt=1 / 60)[crate].angle
    assert abs(angles[-300:]).max() == approx(tilt, rel=0.02)


@FORMS
def test_a_smooth_slab_slides_round_a_planet_at_a_steady_speed(form):
    world, radius = tb.World(gravity=0), 100
    world.add_attractor((0, 0), G * radius**2)
    if form == "circle":
        world.add_circle((0, 0), radius, kind="static")
    else:
        world.add_arc((0, 0), radius)
    motion = {"velocity": (10, 0), "angular_velocity": -10 / radius}
    slab = world.add_box((0, radius + 0.25), (1, 0.5), friction=0, **motion)
    assert world.run(10, dt=1 / 60)[slab].speed == approx(10, rel=1e-3)
