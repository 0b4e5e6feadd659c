"""A corner, a rope or a stop that takes up a load does so at one instant, at any step."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import quad

import tumble as tb

G = 9.81
STEPS = [1 / 30, 1 / 60, 1 / 500]


def peaks_of(values):
    sizes = abs(np.asarray(values))
    return sizes[1:-1][(sizes[1:-1] > sizes[:-2]) & (sizes[1:-1] >= sizes[2:])]


def housner(lean, tilt, count):
    """The peaks of a rocking block, which keeps 1 − 1.5·sin²(lean) of its spin at each landing."""
    kept, peaks = (1 - 1.5 * math.sin(lean) ** 2) ** 2, []
    for _ in range(count):
        tilt = lean - math.acos(math.cos(lean) + kept * (math.cos(lean - tilt) - math.cos(lean)))
        peaks.append(tilt)
    return peaks


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize(
    ("width", "height", "pieces"), [(0.25, 1.35, 1), (0.6, 1.8, 1), (1, 5, 4), (1, 5, 16)]
)
def test_a_rocking_block_has_housners_peaks_and_comes_to_rest(width, height, pieces, dt):
    lean, world = math.atan(width / height), tb.World()
    world.add_ground()
    tilt, parts = 0.7 * lean, []
    up, across = np.array([(math.sin(tilt), math.cos(tilt)), (math.cos(tilt), -math.sin(tilt))])
    for piece in range(pieces):
        centre = (piece + 0.5) * height / pieces * up - 0.5 * width * across
        parts.append(world.add_box(centre, (width, height / pieces), angle=-tilt))
        if piece:
            world.add_weld(parts[-2], parts[-1])
    angles = [(world.step(dt), parts[0].angle)[1] for _ in range(round(8 / dt))]
    assert peaks_of(angles)[:4] == approx(housner(lean, tilt, 4), rel=0.03)
    world.run(40, dt=dt, record_every=40, follow=[])
    assert parts[0].asleep


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize(
    ("sides", "degrees", "radius"), [(6, 12, 0.05), (12, 4, 0.3), (20, 2, 0.3)]
)
def test_a_pencil_rolls_down_a_slope_as_a_rimless_wheel(sides, degrees, radius, dt):
    slope, half, spin = math.radians(degrees), math.pi / sides, 0.5 * math.sqrt(G / radius)
    world = tb.World(gravity=(G * math.sin(slope), -G * math.cos(slope)))
    world.add_ground()
    turns = 2 * half * np.arange(sides)
    outline = radius * np.c_[np.sin(turns), 1 - np.cos(turns)]
    pencil = world.add_polygon(outline, velocity=(spin * radius, 0), angular_velocity=-spin)
    seconds = round(40 * math.sqrt(radius))
    start, end = ((world.run(seconds, dt=dt), pencil.position[0])[1] for _ in range(2))

    about_corner, side = pencil.inertia / pencil.mass + radius**2, 2 * radius * math.sin(half)
    kept = (1 - radius**2 * (1 - math.cos(2 * half)) / about_corner) ** 2
    least = 2 * G * side * math.sin(slope) / about_corner * kept / (1 - kept)

    def slowness(angle):
        drop = radius * (math.cos(slope - half) - math.cos(angle))
        return (least + 2 * G * drop / about_corner) ** -0.5

    period = quad(slowness, slope - half, slope + half)[0]
    assert (end - start) / seconds == approx(side / period, rel=0.015)


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize("haste", [0.97, 1.03])
def test_a_wheel_climbs_a_kerb_from_the_critical_speed(haste, dt):
    for radius, share, x in np.random.default_rng(0).uniform(
        (0.05, 0.05, 0.6), (0.5, 0.25, 1), (15, 3)
    ):
        world, height = tb.World(), share * radius
        speed = haste * math.sqrt(4 * G * height / 3) / (1 - 2 * share / 3)
        world.add_ground()
        world.add_box((20 + x, height / 2), (40, height), kind="static")
        rolling = {"velocity": (speed, 0), "angular_velocity": -speed / radius}
        wheel = world.add_circle((0, radius), radius, **rolling)
        for _ in range(round((x / speed + 2) / dt)):
            world.step(dt)
        assert (wheel.velocity[0] > 0) == (haste > 1)


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize("apart", [0.1, 0.3])
def test_a_ball_that_swings_from_one_rope_to_another_keeps_its_speed_across_that(apart, dt):
    world, start, bottom = tb.World(), 0.7, math.asin(apart)
    ball = world.add_circle((apart - math.sin(start), -math.cos(start)), 0.05)
    for x in -apart, apart:
        world.add_rope(None, ball, at_a=(x, 0), length=1)
    heights = [(world.step(dt), ball.position[1] + 1)[1] for _ in range(round(1.5 / dt))]
    fall = math.cos(bottom) - math.cos(start)
    rise = peaks_of(heights)[0] - (1 - math.cos(bottom))
    assert rise == approx(fall * math.cos(2 * bottom) ** 2, rel=0.01)


@pytest.mark.parametrize("dt", STEPS)
def test_a_crate_that_is_tied_by_a_corner_loses_only_the_jerk_of_its_rope(dt):
    world, side, length = tb.World(), 0.3, 1.2
    crate = world.add_box((0.2, -0.3), (side, side), mass=1)
    world.add_rope(None, crate, at_a=(0, 0), at_b=(0.35, -0.15), length=length)
    world.run(1, dt=dt)
    along = np.array([0.35, -math.sqrt(length**2 - 0.35**2)]) / length
    closing_squared = 2 * G * (-length * along[1] - 0.15) * along[1] ** 2
    lever = side / 2 * (along[1] - along[0])
    jerk = 0.5 * closing_squared / (1 + lever**2 / crate.inertia)
    assert world.energy.impacts == approx(jerk, rel=0.01)


def test_a_bouncy_box_that_tips_over_on_ice_keeps_e_squared_of_its_energy():
    for width, tall, lean in np.random.default_rng(0).uniform(
        (0.1, 1.5, 1.1), (0.5, 6, 1.6), (150, 3)
    ):
        world, tilt = tb.World(), lean * math.atan(1 / tall)
        world.add_ground()
        centre = 0, width / 2 * (tall * math.cos(tilt) + math.sin(tilt))
        box = world.add_box(centre, (width, tall * width), angle=tilt, restitution=0.8, friction=0)
        lying = box.mass * G * width / 2
        before = box.energy.total - lying
        while not any(event.kind == "hit" and event.speed > 0.3 for event in world.events):
            world.step(1 / 30)
        assert (box.energy.total - lying) / before == approx(0.64, abs=0.02)


@pytest.mark.parametrize("dt", STEPS)
def test_a_crate_on_a_lift_whose_speed_is_set_in_each_step_has_no_hits(dt):
    world = tb.World()
    lift = world.add_box((0, -0.1), (3, 0.2), kind="kinematic")
    world.add_box((0, 0.25), (0.5, 0.5))
    while world.time < 4:
        lift.velocity = (0, math.sin(2 * world.time))
        world.step(dt)
        assert all(event.kind != "hit" for event in world.events)


@pytest.mark.parametrize("dt", STEPS)
def test_a_ball_that_rises_through_a_one_way_platform_touches_it_only_as_it_lands(dt):
    for clearance in np.linspace(0.01, 0.6, 60):
        world = tb.World()
        world.add_box((0, 1.9), (4, 0.2), kind="static", one_way=True)
        world.add_circle((0, 0.3), 0.3, velocity=(0, math.sqrt(2 * G * (2 + clearance))))
        kinds = [event.kind for event in world.run(1.2, dt=dt).events]
        assert kinds == ["begin", "hit"]


def test_a_ball_on_a_rail_makes_a_hop_that_lasts_under_two_steps():
    world = tb.World()
    world.add_ground()
    ball = world.add_circle((0, 0.1015), 0.1, restitution=0.8)
    world.add_slider(None, ball, axis=(0, 1))
    hits = [event.speed for event in world.run(1, dt=1 / 60).events if event.kind == "hit"]
    assert hits[:2] == approx(math.sqrt(2 * G * 0.0015) * np.array([1, 0.8]), rel=0.02)
