"""Joints stay rigid and do no work, under tensions far above the weights that they bear."""

import itertools
import math

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import hinged_links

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


@pytest.mark.parametrize("links", [2, 6, 20])
def test_a_dead_straight_chain_sags_a_little_and_comes_to_rest(links):
    world = tb.World()
    chain = hinged_links(world, [(0.5 * i, 0) for i in range(links + 1)], 1, 0.04, pinned=True)
    world.run(5)
    assert 0 < -chain[links // 2].position[1] < 0.02 * 0.5 * links
    assert max(link.speed for link in chain) < 1e-3
    assert world.missed_tolerance == 0


@pytest.mark.parametrize("links", [4, 10, 40])
@pytest.mark.parametrize("dt", [1 / 30, 1 / 120])
def test_a_dead_straight_chain_does_not_snap_under_its_own_weight(links, dt):
    world = tb.World()
    hinged_links(world, np.linspace((0, 0), (10, 0), links + 1), 100 / links, 0.05, pinned=True)
    for hinge in world.joints:
        hinge.break_force = 50 * 100 * G
    world.run(1, dt=dt)
    assert len(world.joints) == links + 1
    assert not any(hinge.broken for hinge in world.joints)


@pytest.mark.parametrize("ropes", [2, 5, 20])
def test_a_dead_straight_line_of_ropes_bears_its_beads_as_statics_says(ropes):
    world, points = tb.World(), np.linspace((0, 0), (10, 0), ropes + 1)
    beads = [None, *world.add_circles(points[1:-1], 0.02, mass=1), None]
    line = [world.add_rope(*beads[i : i + 2], *points[i : i + 2]) for i in range(ropes)]
    world.run(20)
    slope = -beads[1].position[1] * ropes / 10
    assert 0 < slope < 0.1
    assert line[0].tension * slope == approx((ropes - 1) * G / 2, rel=0.1)
    assert world.missed_tolerance == 0


@pytest.mark.parametrize(("planks", "crates"), [(40, 3), (20, 6)])
def test_a_few_crates_do_not_stretch_a_shallow_bridge(planks, crates):
    world, x = tb.World(), np.linspace(0, 1, planks + 1)
    points = np.column_stack([10 * x, -0.8 * x * (1 - x)])
    deck = tb.Bodies(hinged_links(world, points, 100 / planks, 0.05, pinned=True))
    places = [(5 + 0.45 * (i - crates / 2), 0.3) for i in range(crates)]
    world.add_boxes(places, (0.4, 0.4), mass=70 / crates)
    deepest = -world.run(4, dt=1 / 60)[deck].position[..., 1].min()
    as_a_v = math.sqrt(np.hypot(*np.diff(points, axis=0).T).sum() ** 2 - 10**2) / 2
    assert deepest < 1.25 * as_a_v


@pytest.mark.parametrize(("crates", "dt"), [(18, 1 / 60), (18, 1 / 30), (25, 1 / 30)])
def test_a_bridge_under_a_stack_of_crates_comes_to_rest_unstretched(crates, dt):
    world, x = tb.World(), np.linspace(0, 1, 31)
    points = np.column_stack([15 * x, -3 * x * (1 - x)])
    deck = tb.Bodies(hinged_links(world, points, 5, 0.06, pinned=True))
    places = [(6.4 + 0.55 * (i % 5), -0.35 + 0.51 * (i // 5)) for i in range(crates)]
    load = world.add_boxes(places, (0.5, 0.5), mass=10)
    world.run(15, dt=dt, follow=[])
    as_a_v = math.sqrt(np.hypot(*np.diff(points, axis=0).T).sum() ** 2 - 15**2) / 2
    assert -deck.position[:, 1].min() < 1.1 * as_a_v
    assert np.hypot(*load.velocity.T).max() < 0.05


@pytest.mark.parametrize("dt", [1 / 60, 1 / 144, 1 / 240])
def test_a_weight_that_stands_on_a_taut_bridge_is_followed_within_the_tolerance(dt):
    world, x = tb.World(), np.linspace(0, 1, 41)
    hinged_links(world, np.column_stack([20 * x, -2.4 * x * (1 - x)]), 5, 0.06, pinned=True)
    world.add_capsule((10.2, -0.22), (10.2, 0.78), 0.3, mass=50, fixed_rotation=True)
    world.run(4, dt=dt, follow=[])
    assert world.missed_tolerance == 0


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


def rope_of_knots(world, points, mass, weight, ends_at=None):
    """From the first point, which is fixed, to a weight at the last."""
    knots = [None, *world.add_circles(points[1:-1], 0.05, mass=mass, group=1)]
    knots.append(ends_at or world.add_circle(points[-1], 0.3, mass=weight, group=1))
    ropes = [world.add_rope(*knots[i : i + 2], *points[i : i + 2]) for i in range(len(points) - 1)]
    return ropes, knots[-1]


@pytest.mark.parametrize(("count", "speed"), [(3, 2), (5, 8), (10, 4), (20, 8)])
def test_a_rope_of_light_knots_reels_in_a_swinging_weight(count, speed):
    world = tb.World()
    ropes, weight = rope_of_knots(world, np.linspace((0, 0), (8, -6), count + 1), 0.2, 70)
    for step in range(1, 49):
        for rope in ropes:
            rope.length = (10 - speed * step / 60) / count
        world.step(1 / 60)
    assert math.hypot(*weight.position) < 1.01 * (10 - 0.8 * speed)
    assert sum(rope.distance for rope in ropes) == approx(10 - 0.8 * speed, rel=0.05)


@pytest.mark.parametrize("count", [5, 8])
@pytest.mark.parametrize("weight", [200, 2000, 5000])
def test_a_wrecking_ball_on_a_slack_rope_keeps_its_swing(count, weight):
    """Its light knots whip, and so the rope comes taut without a blow."""
    world, along = tb.World(), np.linspace(0, 1, count + 1)
    points = np.column_stack([-7 * along, -3 * along - 3 * along * (1 - along)])
    rope_of_knots(world, points, 1, weight)
    energy = world.run(2, dt=1 / 60).energy
    assert np.ptp(energy.total) < 0.01 * energy.kinetic.max()


def test_a_sweet_on_four_straight_ropes_does_not_snap_them():
    world = tb.World()
    sweet = world.add_circle((0, 0), 0.15, mass=1, group=1)
    for hook in (-2, 1), (2, 1.5), (-1.5, -1), (2, -1):
        rope_of_knots(world, np.linspace(hook, (0, 0), 7), 0.02, None, sweet)
    for rope in world.joints:
        rope.break_force = 100 * G
    world.run(2)
    assert not any(rope.broken for rope in world.joints)
    assert world.missed_tolerance == 0
