import math

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq

import tumble as tb
from tests.builders import G

STEPS = [1 / 30, 1 / 60, 1 / 144]


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize("radius", [0.001, 0.5, 40])
@pytest.mark.parametrize(("speed", "e"), [(5, 0.8), (5, 0.5), (5, 0), (0.05, 1), (900, 0.3)])
def test_equal_discs_part_at_e_times_their_speed(speed, e, radius, dt):
    world = tb.World(gravity=0)
    start = radius + 0.503 * speed
    discs = world.add_circles(
        [(-start, 0), (start, 0)],
        radius,
        velocity=[(speed, 0), (-speed, 0)],
        mass=10,
        restitution=e,
    )
    world.run(1, dt=dt)
    assert discs.velocity[:, 0] == approx([-e * speed, e * speed], abs=1e-9 * speed)
    assert discs.position[1, 0] == approx(radius + 0.497 * e * speed, abs=1e-3 * radius)


def test_a_glancing_elastic_hit_sends_equal_discs_off_at_right_angles():
    world = tb.World(gravity=0)
    cue = world.add_circle((-3, 0.5), 0.5, velocity=(4, 0), restitution=1, friction=0)
    target = world.add_circle((0, 0), 0.5)
    world.run(1)
    assert target.velocity == approx([3, -math.sqrt(3)], abs=1e-7)
    assert cue.velocity == approx([1, math.sqrt(3)], abs=1e-7)


def test_a_near_miss_is_a_miss():
    world = tb.World(gravity=0)
    world.add_box((0, -0.5), (1, 1), kind="static")
    world.add_circle((3, -0.5), 0.5, kind="static")
    ball = world.add_circle((-3, 0.1001), 0.1, velocity=(17, 0))
    world.run(1)
    assert list(ball.velocity) == [17, 0]


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize(("radius", "drop"), [(0.1, 5), (0.5, 5), (0.001, 0.05), (20, 300)])
def test_an_elastic_ball_is_as_high_after_a_hundred_bounces(radius, drop, dt):
    world = tb.World()
    world.add_ground()
    ball = world.add_circle((0, radius + drop), radius, restitution=1)
    world.run(200 * math.sqrt(2 * drop / G), dt=dt, record_every=10)
    assert ball.position[1] - radius == approx(drop, rel=1e-6)


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize("size", [0.002, 1, 50])
@pytest.mark.parametrize("floor", ["ground", "tiles", "chain"])
def test_a_box_dropped_flat_rises_a_quarter_without_spin(floor, size, dt):
    world = tb.World()
    if floor == "ground":
        world.add_ground()
    elif floor == "tiles":
        world.add_boxes(
            size * np.array([(-0.8, -1), (1.2, -1)]), (2 * size, 2 * size), kind="static"
        )
    else:
        world.add_chain(size * np.array([(-2, 0), (0.2, 0), (2, 0)]))
    box = world.add_box((0, 5.5 * size), (size, size), restitution=0.5)
    world.run(1.5 * math.sqrt(10 * size / G), dt=dt)
    assert box.position / size == approx([0, 0.5 + 5 / 4], abs=1e-6)
    assert box.angle == approx(0, abs=1e-6)


def test_a_table_lands_on_both_legs_at_once():
    world = tb.World()
    world.add_ground()
    outline = [(-1, 2), (-0.8, 2), (-0.8, 2.8), (0.8, 2.8), (0.8, 2), (1, 2), (1, 3), (-1, 3)]
    table = world.add_polygon(outline, restitution=0.5)
    start = table.position[1]
    world.run(1.5 * math.sqrt(4 / G))
    assert table.position[1] == approx(start - 1.5, abs=1e-6)
    assert table.angle == approx(0, abs=1e-6)


def test_a_ball_bounces_off_a_resting_crate_as_off_the_floor():
    world = tb.World()
    world.add_ground()
    world.add_boxes([(0, 0.5), (0, 1.5)], (1, 1), mass=1)
    ball = world.add_circle((0, 7.25), 0.25, mass=1, restitution=0.8)
    top = world.run(2.5)[ball].position[70:, 1].max()
    assert top - 2.25 == approx(5 * 0.8**2, rel=2e-3)


def test_a_heavy_ball_does_not_spring_back_from_a_light_box():
    world = tb.World()
    world.add_ground()
    world.add_box((0, 0.5), (1, 1), mass=1)
    ball = world.add_circle((0, 6.5), 0.5, mass=25)
    assert world.run(2)[ball].position[62:, 1] == approx(1.5, abs=5e-3)


def test_friction_in_a_bounce_turns_speed_into_spin():
    world = tb.World(gravity=0)
    world.add_ground()
    ball = world.add_circle((0, 1), 0.1, velocity=(3, -5), restitution=0.8)
    world.run(1)
    assert ball.velocity == approx([2, 4])  # it grips, and a disc rolls at two thirds
    assert ball.angular_velocity == approx(-20)


def exact_bounces(b, g, e, radius, position, velocity, count):
    """Each flight of a ball of unit mass under linear drag: its start time and its path."""

    def path_from(position, velocity):
        fall = np.array([0, -g / b])
        return (
            lambda t: position + fall * t - (velocity - fall) * math.expm1(-b * t) / b,
            lambda t: fall + (velocity - fall) * math.exp(-b * t),
        )

    start = 0.0
    for _ in range(count):
        place, speed = path_from(position, velocity)
        flight = brentq(lambda t, place=place: place(t)[1] - radius, 1e-4, 10, xtol=1e-15)
        yield start, start + flight, place
        start, position, velocity = start + flight, place(flight), speed(flight) * (1, -e)


@pytest.mark.parametrize("dt", STEPS)
def test_the_ball_scene_follows_the_exact_path_through_ten_bounces(dt):
    world = tb.load_scene("ball").world
    run = world.run(20, dt=dt)
    launch = 8 * np.array([math.cos(math.radians(75)), math.sin(math.radians(75))])
    flights = list(exact_bounces(0.2, 9.8, 0.7, 0.1, np.array([0, 1.5]), launch, 11))
    assert flights[9][1] == approx(5.13255731274, abs=1e-9)  # from 50-digit arithmetic
    for start, end, place in flights:
        during = (run.time >= start) & (run.time < end)
        expected = [place(time - start) for time in run.time[during]]
        assert run["ball"].position[during] == approx(np.array(expected), abs=1e-7)
    assert world["ball"].position == approx([10.1631443574, 0.1], abs=1e-4)


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize(("radius", "speed"), [(0.05, 300), (0.02, 300), (0.001, 3e4), (2, 900)])
@pytest.mark.parametrize("e", [0, 0.6])
def test_no_disc_passes_a_thin_plate(radius, speed, e, dt):
    world = tb.World(gravity=0)
    world.add_box((0, 0), (0.02, 500 * radius), kind="static")
    starts = np.column_stack(
        [
            -2 * radius - 0.02 - np.linspace(1, 2, 50) * speed * dt,
            np.linspace(-200, 200, 50) * radius,
        ]
    )
    discs = world.add_circles(starts, radius, velocity=(speed, 0), restitution=e)
    world.run(5 * dt, dt=dt)
    assert (discs.position[:, 0] < 0).all()
    assert discs.velocity[:, 0] == approx(-e * speed, abs=1e-6 * speed)


def test_a_spinning_plank_cannot_swing_through_a_wall():
    world = tb.World(gravity=0)
    world.add_chain([(0.8, -5), (0.8, 5)], friction=0)
    plank = world.add_box((0, 0), (0.05, 2), angular_velocity=2 * math.pi * 60, restitution=1)
    before = world.energy.total
    world.step()
    assert plank.velocity[0] < -50
    assert world.energy.total == approx(before, rel=1e-9)


def test_a_ball_in_a_vice_does_not_hang_the_step():
    world = tb.World(gravity=0)
    world.add_chain([(-0.5, -9), (-0.5, 9), (0.5, 9), (0.5, -9)], friction=0)
    ball = world.add_circle((0, 0), 0.5, velocity=(3, 1), restitution=1)
    world.run(1)
    assert ball.position == approx([0, 1], abs=0.02)
