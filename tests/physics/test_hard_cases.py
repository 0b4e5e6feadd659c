"""The cases that fill other engines' bug trackers, at default settings."""

import itertools
import math

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G, pyramid

STEPS = [1 / 30, 1 / 60, 1 / 144]


def cradle(world, count, arriving, size=1.0, overlap=0.0, speed=2.0, x=0.0):
    """A row on the ground. Returns the balls, and the velocities that they should end with."""
    places = np.arange(float(count)) * (size - overlap)
    places[:arriving] -= 0.31 * speed
    balls = world.add_circles(
        [(x + at, size / 2) for at in places], size / 2, restitution=1, friction=0
    )
    balls[:arriving].velocity = (speed, 0)
    return balls, speed * (np.arange(count) >= count - arriving)


def pendulum(world, length=1.0, radius=0.05, x=0.0):
    bob = world.add_circle((x + length, 2 * length), radius, mass=1)
    world.add_rod(None, bob, at_a=(x, 2 * length))
    return bob


def heavy_on_light(world, ratio, size=1.0, x=0.0, y=0.0):
    return world.add_boxes([(x, y + size / 2), (x, y + 1.5 * size)], (size, size), mass=[1, ratio])


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize(
    ("speed", "radius", "e"), [(300, 0.05, 0), (3000, 0.005, 0), (300, 0.02, 0.7)]
)
def test_a_bullet_does_not_pass_a_free_plate(speed, radius, e, dt):
    for start in np.linspace(1, 2, 12) * speed * dt:
        world = tb.World(gravity=0)
        plate = world.add_box((0, 0), (0.02, 2), mass=100)
        bullet = world.add_circle(
            (-start, 0), radius, mass=0.01, velocity=(speed, 0), restitution=e
        )
        world.run(4 * dt, dt=dt)
        assert bullet.position[0] < plate.position[0]
        assert plate.velocity[0] == approx((1 + e) * speed * 0.01 / 100.01)


def test_two_bullets_meet():
    world = tb.World(gravity=0)
    pair = world.add_boxes(
        [(-7, 0), (7, 0)], (0.01, 0.01), velocity=[(900, 0), (-900, 0)], restitution=1
    )
    world.step()
    assert pair.velocity[:, 0] == approx([-900, 900])


@pytest.mark.parametrize("sleep", [True, False])
@pytest.mark.parametrize(
    ("count", "size", "gravity"),
    [(10, 0.001, G), (10, 50, 900), (10, 1, G), (20, 0.02, G), (25, 32, 900), (6, 1e-4, G)],
)
def test_a_tower_stands(count, size, gravity, sleep):
    world = tb.World(gravity=gravity, sleep=sleep)
    world.add_ground()
    shifts = np.random.default_rng(0).uniform(-0.01, 0.01, count)
    top = world.add_boxes(size * np.column_stack([shifts, np.arange(count) + 0.5]), (size, size))[
        -1
    ]
    start = top.position
    world.run(5)
    assert math.dist(top.position, start) < 0.01 * count * size


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize(
    ("ratio", "size", "limit"),
    [(100, 1, 0.01), (1000, 1, 0.02), (1000, 0.05, 0.02), (300, 20, 0.02), (5000, 1, 0.02)],
)
def test_a_heavy_box_rests_on_a_light_one(ratio, size, limit, dt):
    world = tb.World(sleep=False)
    world.add_ground()
    top = heavy_on_light(world, ratio, size)[1]
    path = world.run(5, dt=dt)[top].position
    assert np.hypot(*(path - path[0]).T).max() < limit * size


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize("floor", [True, False])
@pytest.mark.parametrize(
    ("count", "arriving", "size", "speed"),
    [(5, 1, 1, 2), (5, 2, 1, 2), (9, 4, 0.02, 0.5), (5, 3, 1, 0.05), (30, 1, 1, 2)],
)
@pytest.mark.parametrize(("overlap", "limit"), [(0, 1e-6), (1e-4, 1e-3)])
def test_a_cradle_passes_the_blow_along(overlap, limit, count, arriving, size, speed, floor, dt):
    world = tb.World(gravity=G * floor)
    if floor:
        world.add_ground()
    balls, expected = cradle(world, count, arriving, size, overlap * size, speed)
    world.run(1, dt=dt)
    assert balls.velocity[:, 0] == approx(expected, abs=limit * speed)


@pytest.mark.parametrize(
    ("side", "radius", "gravity"), [(14, 0.2, 0), (14, 0.2, G), (6, 0.35, 0), (20, 0.02, 0)]
)
def test_a_gas_keeps_its_energy(side, radius, gravity):
    world = tb.World(gravity=gravity)
    world.add_chain([(0, 0), (side, 0), (side, side), (0, side)], closed=True, friction=0)
    lattice = np.argwhere(np.ones((side, side))) + 0.5
    velocity = np.random.default_rng(0).normal(0, 5, lattice.shape)
    discs = world.add_circles(lattice, radius, velocity=velocity, restitution=1, friction=0)
    energy = world.run(60, record_every=1).energy.total
    assert energy == approx(energy[0], rel=1e-3)
    assert np.abs(discs.position - side / 2).max() < side / 2


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize(("length", "radius"), [(1, 0.05), (1, 0.3), (0.05, 0.002), (40, 3)])
def test_a_pendulum_keeps_its_energy(length, radius, dt):
    world = tb.World()
    pendulum(world, length, radius)
    assert np.ptp(world.run(60, dt=dt).energy.total) < 1e-3 * G * length


@pytest.mark.parametrize(
    ("links", "length", "ball"), [(30, 1, 100), (12, 0.05, 300), (60, 0.5, 30)]
)
def test_a_chain_holds_a_heavy_ball(links, length, ball):
    world = tb.World()
    bodies = list(
        world.add_boxes(
            [((i + 0.5) * length, 0) for i in range(links)], (length, length / 4), mass=1, group=1
        )
    )
    bodies.append(world.add_circle(((links + 1) * length, 0), length, mass=ball, group=1))
    hinges = [
        world.add_hinge(a, b, at=(i * length, 0))
        for i, (a, b) in enumerate(zip([None, *bodies], bodies, strict=False))
    ]
    stretch = []
    world.run(
        10, on_step=lambda _: stretch.append(sum(math.dist(*hinge.anchors) for hinge in hinges))
    )
    assert max(stretch) < 0.01 * links * length
    assert world.energy.error < 0.01 * ball * G * links * length


@pytest.mark.parametrize("of_rods", [False, True])
@pytest.mark.parametrize(("bob", "angles"), [(30, (90, 0)), (100, (30, -10)), (300, (40, -40))])
def test_a_double_pendulum_with_a_heavy_bob_keeps_its_energy(bob, angles, of_rods):
    world, angles = tb.World(), np.radians(angles)
    elbow, end = np.cumsum(0.5 * np.column_stack([np.sin(angles), -np.cos(angles)]), axis=0)
    weight = world.add_circle(end, 0.08, mass=bob, group=1)
    if of_rods:
        bead = world.add_circle(elbow, 0.02, mass=1)
        world.add_rod(None, bead, at_a=(0, 0))
        world.add_rod(bead, weight)
    else:
        upper = world.add_capsule((0, 0), elbow, 0.02, mass=1, group=1)
        lower = world.add_capsule(elbow, end, 0.02, mass=1, group=1)
        for a, b, at in (None, upper, (0, 0)), (upper, lower, elbow), (lower, weight, end):
            world.add_hinge(a, b, at)
    assert np.ptp(world.run(10, dt=1 / 60).energy.total) < 0.01 * bob * G * (1 + end[1])


@pytest.mark.parametrize(("ropes", "bob"), [(5, 10), (5, 30), (3, 100)])
def test_beads_on_ropes_lose_nothing_until_one_snaps_taut(ropes, bob):
    world = tb.World()
    places = [(0, -(i + 1) / ropes) for i in range(ropes)]
    beads = world.add_circles(places, 0.15 / ropes, mass=[1] * (ropes - 1) + [bob], group=1)
    world.add_rope(None, beads[0], at_a=(0, 0))
    for upper, lower in itertools.pairwise(beads):
        world.add_rope(upper, lower)
    beads[-1].velocity = (1.64 * math.sqrt(G), 0)
    assert np.ptp(world.run(1.7, dt=1 / 60).energy.total) < 0.01 * 0.5 * bob * 1.64**2 * G


def test_they_hold_beside_a_large_pyramid():
    world = tb.World(sleep=False)
    world.add_ground()
    pyramid(world, 40)
    balls, expected = cradle(world, 5, 2, x=100)
    bob, top = pendulum(world, x=-40), heavy_on_light(world, 1000, x=-60)[1]
    run = world.run(60, record_every=0.5)
    assert balls.velocity[:, 0] == approx(expected, abs=2e-6)
    assert (
        np.ptp(
            run[bob].speed ** 2 / 2
            + G * run[bob].position[:, 1]
            + bob.inertia * run[bob].angular_velocity ** 2 / 2
        )
        < 1e-3 * G
    )
    assert top.position == approx([-60, 1.5], abs=0.02)


def test_a_heavy_pair_stands_on_a_wall():
    world = tb.World(sleep=False)
    world.add_ground()
    world.add_boxes(np.argwhere(np.ones((20, 10))) + 0.5, (1, 1), mass=1)
    pair = heavy_on_light(world, 1000, x=10, y=10)
    heights = world.run(5)[pair].position[..., 1]
    assert np.diff(heights).min() > 0.98


def test_a_moving_wall_sends_a_disc_off_at_twice_its_speed():
    world = tb.World(gravity=0)
    world.add_box((-1, 0), (0.1, 4), kind="kinematic", velocity=(2, 0))
    disc = world.add_circle((0, 0), 0.1, restitution=1, mass=1)
    world.run(1)
    assert disc.velocity == approx([4, 0])
    assert world.energy.work == approx(8)


def test_a_fast_square_stays_in_its_box_with_its_energy():
    world = tb.World(gravity=0)
    world.add_chain([(-1, -1), (1, -1), (1, 1), (-1, 1)], closed=True, friction=0)
    square = world.add_box((0, 0), (0.2, 0.2), angle=0.3, speed=200, heading_deg=23, restitution=1)
    run = world.run(10)
    assert np.abs(run[square].position).max() < 0.9 + 1e-6
    assert run.energy.total == approx(run.energy.total[0], rel=1e-9)


def test_a_grazing_disc_bounces():
    world = tb.World(gravity=0)
    world.add_chain([(1, -9), (1, 9)], friction=0)
    disc = world.add_circle((0.49, 0), 0.5, velocity=(0.01, 1), restitution=1)
    world.run(3)
    assert disc.velocity == approx([-0.01, 1])


def test_bodies_made_overlapping_part_gently():
    world = tb.World(gravity=0)
    bodies = world.add_boxes([(0, 0), (0.1, 0.02), (0.15, 0.3)], (1, 1))
    assert world.run(3)[bodies].speed.max() < 0.3
    assert math.dist(bodies[0].position, bodies[1].position) > 0.99


@pytest.mark.parametrize("mass", [100, 1e4])
def test_a_heavy_blow_on_a_light_pyramid_shoots_nothing_out(mass):
    world = tb.World()
    world.add_ground()
    places = [(j - (3 - i) / 2, 0.5 + i) for i in range(4) for j in range(4 - i)]
    boxes = world.add_boxes(places, (1, 1), mass=1)
    world.add_box((0, 5), (1, 1), mass=mass)
    assert world.run(1.5)[boxes].speed.max() < math.sqrt(G)  # the speed of the blow
    assert world.missed_tolerance == 0


@pytest.mark.parametrize("stiffness", [1e4, 1e6, 1e8])
def test_a_stiff_spring_keeps_ringing(stiffness):
    world = tb.World(gravity=0)
    ball = world.add_circle((1, 0), 0.1, mass=1)
    world.add_spring(None, ball, (0, 0), stiffness=stiffness, length=0.999)
    world.run(1)
    assert world.energy.total == approx(stiffness * 0.001**2 / 2, rel=0.01)
