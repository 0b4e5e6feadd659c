"""Chains, ropes and bridges that are pulled straight, or nearly so."""

import math
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import hinged_links

G = 9.81


def parabola(span, sag, pieces):
    x = np.linspace(0, 1, pieces + 1)
    return np.column_stack([span * x, -4 * sag * x * (1 - x)])


def depth_as_a_v(points):
    """The lowest that a line of this length can reach between its two ends."""
    length, span = np.hypot(*np.diff(points, axis=0).T).sum(), points[-1, 0] - points[0, 0]
    return math.sqrt(length**2 - span**2) / 2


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
    world, points = tb.World(), parabola(10, 0.2, planks)
    deck = tb.Bodies(hinged_links(world, points, 100 / planks, 0.05, pinned=True))
    places = [(5 + 0.45 * (i - crates / 2), 0.3) for i in range(crates)]
    world.add_boxes(places, (0.4, 0.4), mass=70 / crates)
    deepest = -world.run(4, dt=1 / 60)[deck].position[..., 1].min()
    assert deepest < 1.25 * depth_as_a_v(points)


@pytest.mark.parametrize(("planks", "crates"), [(12, 2), (30, 6), (50, 10)])
@pytest.mark.parametrize("dt", [1 / 60, 1 / 144])
def test_the_planks_of_a_taut_bridge_move_together_at_their_hinges(planks, crates, dt):
    world, points = tb.World(sleep=False), parabola(0.6 * planks, 0, planks)
    deck = hinged_links(world, points, 5, 0.1, pinned=True)
    places = [(0.6 * planks * (0.25 + 0.5 * i / crates), 1 + 0.7 * i) for i in range(crates)]
    world.add_boxes(places, (0.6, 0.6), mass=20)
    world.run(10, dt=dt, follow=[])
    for left, right in pairwise(deck):
        hinge = left.to_world((0.3, 0))
        assert left.velocity_at(hinge) == approx(right.velocity_at(hinge), abs=1e-4)


@pytest.mark.parametrize(("crates", "dt"), [(18, 1 / 60), (18, 1 / 30), (25, 1 / 30)])
def test_a_bridge_under_a_stack_of_crates_comes_to_rest_unstretched(crates, dt):
    world, points = tb.World(), parabola(15, 0.75, 30)
    deck = tb.Bodies(hinged_links(world, points, 5, 0.06, pinned=True))
    places = [(6.4 + 0.55 * (i % 5), -0.35 + 0.51 * (i // 5)) for i in range(crates)]
    load = world.add_boxes(places, (0.5, 0.5), mass=10)
    world.run(15, dt=dt, follow=[])
    assert -deck.position[:, 1].min() < 1.1 * depth_as_a_v(points)
    assert np.hypot(*load.velocity.T).max() < 0.05


@pytest.mark.parametrize("dt", [1 / 60, 1 / 144, 1 / 240])
def test_a_weight_that_stands_on_a_taut_bridge_is_followed_within_the_tolerance(dt):
    world = tb.World()
    hinged_links(world, parabola(20, 0.6, 40), 5, 0.06, pinned=True)
    world.add_capsule((10.2, -0.22), (10.2, 0.78), 0.3, mass=50, fixed_rotation=True)
    world.run(4, dt=dt, follow=[])
    assert world.missed_tolerance == 0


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


@pytest.mark.parametrize(("planks", "sag"), [(80, 0.04), (80, 0.1), (150, 0.1)])
@pytest.mark.parametrize("dt", [1 / 60, 1 / 240])
def test_a_long_bridge_gains_no_energy_from_a_crate(planks, sag, dt):
    world, points = tb.World(), parabola(planks / 2, sag * planks / 2, planks)
    deck = [
        world.add_box(
            (a + b) / 2, (math.dist(a, b), 0.08), angle=math.atan2(*(b - a)[::-1]), mass=0.4
        )
        for a, b in pairwise(points)
    ]
    for one, other, at in zip([None, *deck], [*deck, None], points, strict=True):
        world.add_hinge(one, other, at=at)
    world.add_box(points[planks // 2] + (0.2, 0.5), (0.4, 0.4), mass=1.6)
    dropped = 1.6 * G * 0.26
    world.run(20, dt=dt, follow=[])
    assert abs(world.energy.error) < 0.3 * dropped
