"""Structures of hundreds of bodies bear their loads from the first step, and keep their shape."""

import numpy as np
import pytest
from pytest import approx

import tumble as tb

G = 9.81


def curtain(world, across, down, add, **options):
    """Of knots of 0.1 kg, hung from all along its top. Returns the top joints and the knots."""
    knots, top = {}, []
    for i in range(across):
        for j in range(down):
            knot = knots[i, j] = world.add_circle((0.2 * i, -0.2 * (j + 1)), 0.04, mass=0.1)
            joint = add(knots.get((i, j - 1)), knot, at_a=(0.2 * i, -0.2 * j), **options)
            top += [joint] * (j == 0)
            if i:
                add(knots[i - 1, j], knot, **options)
    return top, list(knots.values())


def truss(world, bays, rows, rounded=False):
    nodes = {}
    for i in range(bays + 1):
        for j in range(rows):
            node = nodes[i, j] = world.add_circle((i, j), 0.1, mass=5)
            for k in (i - 1, j), (i, j - 1), (i - 1, j - 1):
                if k in nodes:
                    diagonal = k == (i - 1, j - 1)
                    world.add_rod(nodes[k], node, length=1.4142 if rounded and diagonal else None)
    return nodes


def beam(world, length, rows):
    """Of welded bricks of 2 kg, each 0.5 by 0.25 m."""
    bricks = {}
    for i in range(length):
        for j in range(rows):
            brick = bricks[i, j] = world.add_box((0.5 * i + 0.25, 0.25 * j), (0.5, 0.25), mass=2)
            if i:
                world.add_weld(bricks[i - 1, j], brick, at=(0.5 * i, 0.25 * j))
            if j:
                world.add_weld(bricks[i, j - 1], brick, at=(0.5 * i + 0.25, 0.25 * j - 0.125))
    return bricks


@pytest.mark.parametrize("kind", ["add_rod", "add_rope"])
def test_each_pin_of_a_new_curtain_bears_its_column_from_the_first_step(kind):
    world = tb.World()
    top, knots = curtain(world, 18, 24, getattr(world, kind))
    for _ in range(30):
        world.step(1 / 60)
        assert [pin.tension for pin in top] == approx([24 * 0.1 * G] * 18, rel=0.02)
    assert knots[-1].position[1] == approx(-4.8, abs=2e-4)


@pytest.mark.parametrize(("strength", "tears"), [(1.1, False), (0.9, True)])
def test_a_cloth_of_thousands_of_joints_tears_only_if_its_weight_is_too_much(strength, tears):
    world = tb.World()
    top, _ = curtain(world, 45, 40, world.add_rod, break_force=strength * 40 * 0.1 * G)
    world.run(0.5)
    assert [pin.broken for pin in top] == [tears] * 45


@pytest.mark.parametrize("rounded", [False, True])
def test_the_supports_of_a_wide_truss_never_bear_more_than_its_weight(rounded):
    world = tb.World()
    nodes = truss(world, 30, 26, rounded)
    left = world.add_hinge(None, nodes[0, 0], at=(0, 0))
    right = world.add_rod(None, nodes[30, 0], at_a=(30, -1))
    half = 31 * 26 * 5 * G / 2
    for _ in range(60):
        world.step(1 / 60)
        assert [left.force[1], right.force[1]] == approx([half, half], rel=0.1 if rounded else 0.02)


def test_a_curtain_that_is_added_later_leaves_the_rest_of_the_world_alone():
    positions = []
    for adds in False, True:
        world = tb.World()
        ball = world.add_circle((100, 0), 0.1, velocity=(1, 2))
        world.run(0.25)
        if adds:
            top, _ = curtain(world, 18, 24, world.add_rod)
        world.run(0.25)
        positions.append(ball.position)
    assert np.array(positions) == approx(np.array([(100.5, 1 - G / 8)] * 2))
    assert top[0].tension == approx(24 * 0.1 * G, rel=0.02)


@pytest.mark.parametrize(("length", "rows"), [(300, 1), (60, 3), (100, 3)])
def test_a_long_welded_cantilever_does_not_droop(length, rows):
    world = tb.World()
    bricks = beam(world, length, rows)
    welds = [world.add_weld(None, bricks[0, j], at=(0, 0.25 * j)) for j in range(rows)]
    world.run(3)
    assert bricks[length - 1, 0].position[1] == approx(0, abs=1e-3)
    assert sum(weld.force[1] for weld in welds) == approx(2 * length * rows * G, rel=1e-3)


def test_a_cantilever_truss_of_200_bays_does_not_droop():
    world = tb.World()
    nodes = truss(world, 200, 2)
    world.add_hinge(None, nodes[0, 0], at=(0, 0))
    world.add_rod(None, nodes[0, 1], at_a=(-1, 1))
    world.run(3)
    assert nodes[200, 0].position[1] == approx(0, abs=1e-3)


def test_a_long_welded_beam_swings_down_as_one_rigid_bar():
    world = tb.World()
    bricks = beam(world, 200, 1)
    world.add_hinge(None, bricks[0, 0], at=(0, 0))
    world.run(2)
    root, tip = bricks[0, 0], bricks[199, 0]
    assert tip.angle == approx(root.angle, abs=1e-3)
    assert root.angular_velocity**2 == approx(3 * G / 100 * np.sin(-root.angle), rel=2e-3)


@pytest.mark.parametrize(("length", "height"), [(30, 0), (50, 0), (60, 0.5)])
def test_a_deep_welded_cantilever_bears_a_crate_that_lands_on_it(length, height):
    world = tb.World()
    bricks = beam(world, length, 5)
    for j in range(5):
        world.add_weld(None, bricks[0, j], at=(0, 0.25 * j))
    world.add_box((0.43 * length, 1.225 + height), (0.2, 0.2), mass=10)
    world.run(2)
    assert bricks[length - 1, 0].position[1] == approx(0, abs=1e-3)


@pytest.mark.parametrize(("bays", "rows"), [(140, 6), (120, 10)])
def test_a_deep_truss_stays_put_as_its_load_and_then_its_weight_are_taken_away(bays, rows):
    world = tb.World()
    nodes = truss(world, bays, rows)
    world.add_hinge(None, nodes[0, 0], at=(0, 0))
    world.add_rod(None, nodes[bays, 0], at_a=(bays, -1))
    middle, load = nodes[bays // 2, 0], world.add_circle((bays // 2, -1), 0.3, mass=3000)
    world.add_rod(middle, load)
    for change in (lambda: None, lambda: world.remove(load), lambda: setattr(world, "gravity", 0)):
        change()
        assert abs(world.run(0.5, follow=[middle])[middle].position[:, 1]).max() < 1e-3


def test_a_curtain_does_not_leap_when_a_load_that_it_was_made_with_is_taken_away():
    world = tb.World()
    _, knots = curtain(world, 20, 20, world.add_rod)
    knot = knots[10 * 20 + 19]
    load = world.add_circle(knot.position - (0, 0.3), 0.1, mass=100)
    world.add_rod(knot, load)
    world.run(1)
    world.remove(load)
    assert abs(world.run(1, follow=[knot])[knot].position[:, 1] + 4).max() < 0.015


@pytest.mark.parametrize(("length", "rows", "count"), [(100, 3, 20), (50, 5, 150), (60, 10, 100)])
def test_a_deep_cantilever_bears_a_heap_of_crates(length, rows, count):
    world = tb.World()
    bricks = beam(world, length, rows)
    for j in range(rows):
        world.add_weld(None, bricks[0, j], at=(0, 0.25 * j))
    places = [(10 + 0.5 * (i % 20), 0.25 * rows + 0.3 + 0.5 * (i // 20)) for i in range(count)]
    world.add_boxes(places, (0.4, 0.4), mass=2)
    tip = bricks[length - 1, 0]
    assert abs(world.run(2, follow=[tip])[tip].position[:, 1]).max() < 0.01 * 0.5 * length


@pytest.mark.parametrize("load", ["ball", "sand"])
def test_a_deep_cantilever_bears_a_bouncing_ball_or_sand(load):
    world = tb.World()
    bricks = beam(world, 50, 6)
    for j in range(6):
        world.add_weld(None, bricks[0, j], at=(0, 0.25 * j))
    if load == "ball":
        world.add_circle((15, 2), 0.3, mass=5, restitution=0.7)
    else:
        world.add_sand((14, 1.4, 16, 2), radius=0.05)
    tip = bricks[49, 0]
    assert abs(world.run(2, follow=[tip])[tip].position[:, 1]).max() < 0.01 * 25


def test_a_long_beam_that_juts_out_from_a_table_stays_straight():
    world = tb.World()
    world.add_box((15, -1.125), (30, 2), kind="static")
    tip = beam(world, 100, 3)[99, 0]
    world.add_boxes([(5 + 0.5 * (i % 20), 1 + 0.5 * (i // 20)) for i in range(60)], (0.4, 0.4))
    assert abs(world.run(2, follow=[tip])[tip].position[:, 1]).max() < 0.01 * 50


def test_a_hinged_truss_bears_six_cars_without_sagging():
    world, first_bar = tb.World(), {}
    bars = [((i, j), (i + 1, k)) for i in range(30) for j in (0, 1) for k in (0, 1)]
    for ends in bars + [((i, 0), (i, 1)) for i in range(31)]:
        points = [(2 * i, -2 * j) for i, j in ends]
        bar = world.add_capsule(*points, 0.05, group="truss")
        for end, point in zip(ends, points, strict=True):
            if first_bar.setdefault(end, bar) is not bar:
                world.add_hinge(first_bar[end], bar, at=point)
    world.add_hinge(None, first_bar[0, 0], at=(0, 0))
    world.add_rod(None, first_bar[30, 0], at_a=(60, 2), at_b=(60, 0))
    for x in range(2, 20, 3):
        car = world.add_box((x, 0.85), (2, 0.4), mass=20)
        for at in (x - 0.7, 0.4), (x + 0.7, 0.4):
            wheel = world.add_circle(at, 0.35, mass=2, friction=1)
            world.add_wheel(car, wheel, stiffness=2e3, damping=120, motor_speed=-11, max_torque=20)
    middle = first_bar[15, 0]
    assert np.ptp(world.run(3, follow=[middle])[middle].position[:, 1]) < 0.01


def test_a_motor_raises_a_thick_welded_leaf_by_its_corner():
    world = tb.World()
    bricks = beam(world, 24, 26)
    world.add_hinge(None, bricks[0, 0], motor_speed=0.1, max_torque=1e6)
    world.run(1.5)
    assert bricks[23, 0].angle == approx(0.15, abs=0.02)
