"""Joints stay rigid and do no work, under tensions far above the weights that they bear."""

import itertools
import math
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

import tumble as tb

G = 9.81


def assert_keeps_its_energy(world, seconds, share=0.005):
    energy = world.run(seconds, dt=1 / 60, follow=[]).energy
    assert np.ptp(energy.total) < share * energy.kinetic.max()
    assert world.missed_tolerance == 0


@pytest.mark.parametrize("push", [3.5, 4, 5])
def test_a_seat_on_two_rods_swings_until_it_flips(push):
    world = tb.World()
    seat = world.add_box(
        (0, -2), (0.4, 0.05), mass=5, velocity=(push, 0), angular_velocity=-push / 4
    )
    for side in -1, 1:
        world.add_rod(None, seat, at_a=(0.3 * side, 0), at_b=(0.2 * side, -2))
    assert_keeps_its_energy(world, 10)


@pytest.mark.parametrize("rod", [0.301, 0.303, 0.31])
def test_a_crank_drives_a_piston_by_a_rod_that_is_hardly_longer(rod):
    world = tb.World(gravity=0)
    wheel = world.add_circle((0, 0), 0.35, mass=10, angular_velocity=10, group=1)
    piston = world.add_circle((0.3 + rod, 0), 0.05, mass=10, group=1)
    world.add_hinge(None, wheel)
    world.add_slider(None, piston)
    world.add_rod(wheel, piston, at_a=(0.3, 0))
    assert_keeps_its_energy(world, 5)


@pytest.mark.parametrize("rise", [-0.03, -0.005, 0.01, 0.04])
def test_two_rods_in_a_shallow_v_or_arch_bear_what_statics_says(rise):
    world = tb.World()
    knot = world.add_circle((0, rise), 0.1, mass=10)
    rods = [world.add_rod(None, knot, at_a=(x, 0)) for x in (-1, 1)]
    world.run(3)
    assert knot.position[1] == approx(rise, rel=0.01)
    assert rods[0].tension == approx(-5 * G * math.hypot(1, rise) / rise, rel=0.01)


@pytest.mark.parametrize("links", [10, 20])
def test_a_chain_swings_on_with_the_energy_that_it_had(links):
    world, last = tb.World(), None
    for index in range(links):
        link = world.add_box(((2 * index + 1) / links, 0), (2 / links, 0.04), mass=1, group=1)
        world.add_hinge(last, link, at=(2 * index / links, 0))
        last = link
    assert_keeps_its_energy(world, 40)


@pytest.mark.parametrize("joint", ["add_rod", "add_rope"])
@pytest.mark.parametrize("seed", range(3))
def test_a_tether_that_spins_and_shakes_keeps_its_angular_momentum(joint, seed):
    world, x = tb.World(gravity=0), np.linspace(-1, 1, 17)
    speed = 6 * x + np.random.default_rng(seed).uniform(-0.6, 0.6, 17)
    knots = world.add_circles(
        np.outer(x, (1, 0)), 0.02, mass=[15] + [1] * 15 + [15], velocity=np.outer(speed, (0, 1))
    )
    for pair in itertools.pairwise(knots):
        getattr(world, joint)(*pair)
    start = world.angular_momentum
    world.run(20, dt=1 / 60, follow=[])
    assert world.angular_momentum == approx(start, rel=0.003)


@pytest.mark.parametrize("damping", [5, 20])
def test_the_spring_of_a_wheel_on_a_long_arm_adds_no_energy(damping):
    world = tb.World(gravity=0)
    hub = world.add_circle((0, 0), 0.05, mass=1, angular_velocity=20)
    wheel = world.add_circle((2, 0), 0.2, mass=1, velocity=(3, 1))
    world.add_wheel(hub, wheel, stiffness=500, damping=damping, motor_speed=1, max_torque=0.01)
    energy = world.run(3, dt=1 / 60).energy
    assert abs(energy.error[-1]) < 2e-4 * energy.total[0]


@pytest.mark.parametrize("bays", [60, 120])
def test_a_long_truss_is_no_chain_though_its_chords_bear_many_times_its_weight(bays):
    world = tb.World()
    deck = [world.add_circle((x, 0), 0.05, mass=1) for x in range(bays + 1)]
    top = [world.add_circle((x + 0.5, 1), 0.05, mass=1) for x in range(bays)]
    for pairs in (
        pairwise(deck),
        pairwise(top),
        zip(deck[:-1], top, strict=True),
        zip(deck[1:], top, strict=True),
    ):
        for one, other in pairs:
            world.add_rod(one, other)
    world.add_hinge(None, deck[0], at=(0, 0))
    world.add_rod(None, deck[-1], at_a=(bays, -2))
    world.run(3)
    assert deck[bays // 2].position[1] == approx(0, abs=1e-3 * bays)
