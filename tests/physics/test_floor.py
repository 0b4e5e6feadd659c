"""Friction with the floor of a world that is seen from above, and angular damping."""

import math

import numpy as np
import pytest
from pytest import approx

import tumble as tb


@pytest.mark.parametrize("scale", [0.01, 1, 100])
@pytest.mark.parametrize("count", [1, 40])
def test_a_puck_slides_straight_for_v_squared_over_2a_and_sleeps(scale, count):
    world, starts = tb.World(gravity=0), scale * np.array([(0, 3 * n) for n in range(count)])
    options = {"velocity": (3 * scale, 4 * scale), "floor_friction": 2.9 * scale}
    pucks = world.add_circles(starts, 0.2 * scale, **options)
    energy = world.energy.kinetic
    world.run(4)
    assert (pucks.position - starts) / scale == approx(
        np.tile((0.6, 0.8), (count, 1)) * 25 / 5.8, rel=1e-4
    )
    assert pucks.asleep.all()
    assert world.energy.friction == approx(energy, rel=1e-6)


@pytest.mark.parametrize("gap", [0.31, 0.52, 0.77])
@pytest.mark.parametrize("restitution", [0.5, 1])
def test_a_struck_puck_slides_as_far_as_its_speed_allows(gap, restitution):
    world = tb.World(gravity=0)
    options = {"floor_friction": 2, "friction": 0, "restitution": restitution}
    cue = world.add_circle((0, 0), 0.1, velocity=(3, 0), **options)
    puck = world.add_circle((gap + 0.2, 0), 0.1, **options)
    world.run(3)
    shares = np.array([1 - restitution, 1 + restitution]) / 2
    slid = cue.position[0] - gap, puck.position[0] - gap - 0.2
    assert slid == approx(shares**2 * (9 - 4 * gap) / 4, abs=1e-4)


@pytest.mark.parametrize(("push", "acceleration"), [(0.95, 0), (1.5, 2)])
def test_a_crate_holds_under_a_lesser_push_and_slides_under_a_greater(push, acceleration):
    world = tb.World(gravity=0)
    crate = world.add_box((0, 0), (1, 1), mass=3, floor_friction=4, force=(0, push * 12))
    world.run(2)
    assert crate.position == approx((0, 2 * acceleration), abs=1e-9)
    assert world.energy.error == approx(0, abs=1e-9)


@pytest.mark.parametrize("count", [2, 5])
@pytest.mark.parametrize(("push", "acceleration"), [(0.9, 0), (1.5, 2)])
def test_a_row_of_crates_resists_with_the_friction_of_all(count, push, acceleration):
    world = tb.World(gravity=0)
    crates = world.add_boxes([(n, 0) for n in range(count)], (1, 1), mass=3, floor_friction=4)
    crates[0].force = (push * 12 * count, 0)
    world.run(1)
    # A crate's friction answers a push from another one tick late.
    assert (before := crates.velocity[:, 0]) == approx(acceleration, abs=4 / 60)
    world.run(1)
    assert crates.velocity[:, 0] - before == approx(acceleration, abs=1e-3)


def test_a_spinning_disc_stops_under_the_torque_of_two_thirds_of_its_radius():
    world = tb.World(gravity=0)
    disc = world.add_circle((0, 0), 0.5, angular_velocity=10, floor_friction=3)
    world.run(2)
    assert (disc.angle, disc.angular_velocity) == approx((100 / (2 * 4 * 3 / 1.5), 0), rel=1e-3)


@pytest.mark.parametrize("rate", [0.5, 5, 500])
@pytest.mark.parametrize("hinged", [False, True])
def test_damped_spin_fades_exponentially(rate, hinged):
    world = tb.World()
    wheel = world.add_circle((0, 0), 0.5, angular_velocity=10, angular_damping=rate)
    if hinged:
        world.add_hinge(None, wheel)
    spin = world.energy.kinetic
    run = world.run(1)
    assert run[wheel].angular_velocity == approx(10 * np.exp(-rate * run.time), abs=1e-6)
    assert world.energy.drag == approx(spin * (1 - math.exp(-2 * rate)), rel=1e-4)


def test_a_torque_against_damping_reaches_its_terminal_spin():
    world = tb.World(gravity=0)
    wheel = world.add_circle((0, 0), 0.5, inertia=2, torque=6, angular_damping=4)
    world.run(5)
    assert wheel.angular_velocity == approx(6 / (2 * 4))
