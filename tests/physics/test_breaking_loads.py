"""A joint breaks by the load that it really bears."""

import itertools

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G, join_at_shared_ends


def loaded_truss(join, safety):
    """Ten bays under a tonne, whose joints are all rated by the greatest force of any."""
    world = tb.World()
    deck, top = [(i, 0) for i in range(11)], [(i + 0.5, 1) for i in range(10)]
    braces = [(top[i], deck[i + k]) for k in (0, 1) for i in range(10)]
    ends = [*itertools.pairwise(deck), *itertools.pairwise(top), *braces]
    bars = [
        world.add_capsule(*pair, 0.04, mass=2, group=1, ignores=["load"] * (index >= 10))
        for index, pair in enumerate(ends)
    ]
    joints = join_at_shared_ends(getattr(world, join), bars, ends)
    world.add_hinge(None, bars[0], at=(0, 0))
    world.add_rod(None, bars[9], at_a=(10, -2), at_b=(10, 0))
    for x in (1.5, 2.5):  # a bin
        wall = world.add_box((x, 0.8), (0.05, 1.5), mass=1, layer="load", group=1)
        world.add_weld(bars[int(x)], wall)
    world.add_box((5, 0.29), (0.5, 0.5), mass=1000, layer="load")
    world.run(1)
    most = max(np.hypot(*joint.force) for joint in joints)
    for joint in joints:
        joint.break_force = safety * most
    return world, joints


@pytest.mark.parametrize("join", ["add_hinge", "add_weld"])
@pytest.mark.parametrize("seed", range(3))
def test_marbles_do_not_break_a_truss_that_bears_a_tonne(join, seed):
    (world, joints), random = loaded_truss(join, 1.2), np.random.default_rng(seed)
    for k in range(30):
        at = (1.7 + 0.2 * (k % 4) + random.uniform(-0.02, 0.02), 0.3 + 0.017 * k)
        world.add_circle(at, 0.06, mass=0.05, layer="load")
        world.run(0.15, dt=1 / 60)
    assert not any(joint.broken for joint in joints)


@pytest.mark.parametrize("safety", [0.9, 1.1])
def test_nor_the_string_of_a_heavy_balance(safety):
    world = tb.World()
    pan, weight = (world.add_box((x, 0), (2, 0.1), mass=100) for x in (0, 3))
    world.add_slider(None, pan, axis=(0, 1))
    string = world.add_string(pan, weight, over=[(0, 5), (3, 5)], break_force=safety * 100 * G)
    for k in range(8):
        world.add_circle((0.2 * k - 0.7, 0.3 + 0.017 * k), 0.06, mass=0.01)
        world.run(0.15, dt=1 / 60)
    assert string.broken == (safety < 1)


@pytest.mark.parametrize("spin", [1, 10])
def test_a_braced_wheel_spins_on_with_all_its_energy(spin):
    world, turns = tb.World(gravity=0), np.linspace(0, 2 * np.pi, 7)
    points = np.column_stack([np.cos(turns), np.sin(turns)])
    rims = [world.add_capsule(*ends, 0.03, group=1) for ends in itertools.pairwise(points)]
    for index, rim in enumerate(rims):
        world.add_weld(rims[index - 1], rim, at=points[index])
        x, y = rim.position
        rim.velocity, rim.angular_velocity = (-spin * y, spin * x), spin
    before = world.energy.kinetic
    world.run(20)
    assert world.energy.kinetic == approx(before, rel=1e-3)


@pytest.mark.parametrize("join", ["add_hinge", "add_weld"])
@pytest.mark.parametrize("asleep", [False, True])
def test_a_pinch_of_sand_does_not_break_a_loaded_truss(join, asleep):
    world, joints = loaded_truss(join, 1.15)
    if asleep:
        world.run(3)
    world.add_sand(positions=[(3.4 + 0.03 * k, 0.052) for k in range(5)], radius=0.01)
    world.run(2)
    assert not any(joint.broken for joint in joints)


@pytest.mark.parametrize("join", ["add_hinge", "add_weld"])
def test_nor_does_opening_it_from_a_file(join, tmp_path):
    world, joints = loaded_truss(join, 1.3)
    world.add_sand(positions=[(3.4, 0.052)], radius=0.01)
    world.run(0.2)
    world.save(tmp_path / "truss.tumble")
    world = tb.World.load(tmp_path / "truss.tumble")
    world.run(1)
    assert sum(not joint.broken for joint in world.joints) == len(joints) + 4


def test_nor_a_bin_full_of_marbles():
    world, joints = loaded_truss("add_hinge", 1.2)
    for k in range(70):
        at = (1.7 + 0.2 * (k % 4) + 0.02 * np.sin(k), 0.3 + 0.017 * k)
        world.add_circle(at, 0.06, mass=0.05, layer="load")
        world.run(0.15, dt=1 / 60)
    assert not any(joint.broken for joint in joints)


@pytest.mark.parametrize("hail", [False, True])
def test_a_joint_keeps_no_trace_of_a_load_that_has_gone(hail):
    world = tb.World(sleep=False)
    paddle = world.add_box((0, 0), (4, 0.2), mass=1)
    axle = world.add_hinge(None, paddle, motor_speed=0, max_torque=1e9)
    weight = world.add_box((0, 0.35), (0.5, 0.5), mass=1e4)
    world.run(0.5)
    sand = world.add_sand(positions=[(1, 0.11)], radius=0.01)
    world.run(0.2)
    world.remove(weight)
    if hail:  # it is rigid for a moment, and then stirs a pile
        world.remove(sand)
        world.run(0.1)
        axle.motor_speed = 1
        centres = [(0.1 * (k % 30) - 1.5, 0.15 + 0.1 * (k // 30)) for k in range(300)]
        world.add_boxes(centres, (0.1, 0.1), mass=0.01, velocity=(0, -1))
    world.run(0.3 if hail else 4)
    assert np.hypot(*np.subtract(*axle.anchors)) < 1e-3


def blow_at_the_root(planks, height, share):
    """Whether a welded beam breaks, if it is rated at that share of a falling weight's blow."""
    world, dt, mass = tb.World(), 1 / 240, 20
    beam = [world.add_box((k + 0.5, 0), (1, 0.2), mass=0.01) for k in range(planks)]
    for k in range(1, planks):
        world.add_weld(beam[k - 1], beam[k], at=(k, 0))
    blow = mass * np.sqrt(2 * G * height) / dt
    root = world.add_weld(None, beam[0], at=(0, 0), break_force=share * blow)
    world.add_box((planks - 0.5, 0.35 + height), (0.5, 0.5), mass=mass)
    world.run(1, dt=dt)
    return root.broken


@pytest.mark.parametrize("planks", [2, 10])
@pytest.mark.parametrize("height", [0.7, 1.0, 1.3, 1.6])
def test_a_blow_on_a_beam_counts_whole_and_in_one_tick(planks, height):
    assert blow_at_the_root(planks, height, 0.85)
    assert not blow_at_the_root(planks, height, 1.15)
