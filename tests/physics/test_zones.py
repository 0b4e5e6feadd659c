"""Parts of a world that lie apart take ticks of their own, and nothing else shows it."""

import math

import numpy as np
import pytest
from pytest import approx

import tumble as tb

G, DT, FAR = 9.81, 1 / 60, 200


def add_pyramid(world, x, rows=14):
    places = [(x + i + row / 2, row + 0.5) for row in range(rows) for i in range(rows - row)]
    return world.add_boxes(places, (1, 1))


def add_marbles(world):
    """A stirrer keeps them moving."""
    world.add_chain([(0, 1), (0, 0), (0.3, 0), (0.3, 1)])
    world.add_box((0.15, 0.09), (0.1, 0.01), kind="kinematic", angular_velocity=6)
    row, column = np.divmod(np.arange(100), 10)
    places = np.column_stack([0.02 + 0.027 * column + 0.008 * (row % 2), 0.16 + 0.025 * row])
    return world.add_circles(places, 0.01, restitution=0.5)


def two_zones(far=FAR):
    world = tb.World(sleep=False)
    world.add_ground()
    boxes, marbles = add_pyramid(world, far), add_marbles(world)
    for _ in range(30):
        world.step(DT)
    assert leads(world)
    return world, boxes, marbles


def leads(world):
    """Whether some zone takes a whole step in one tick, as the others take several."""
    sim = world._registry.storage.sim
    return sim["lead"]["last_smoothed_dt"] == approx(DT) and sim["last_smoothed_dt"] < 0.6 * DT


def test_a_pile_that_leads_stands_and_the_clock_keeps_time():
    world, boxes, _ = two_zones()
    for _ in range(90):
        world.step(DT)
    assert leads(world)
    assert world.time == 2
    assert boxes.position[-1] == approx((FAR + 6.5, 13.5), abs=0.0015 * 14)
    assert not any(body.asleep for body in world.bodies if body.kind == "dynamic")


@pytest.mark.parametrize("x", [-2, FAR - 2])
def test_either_side_flies_and_is_pushed_for_the_whole_time(x):
    world, _, _ = two_zones()
    ball = world.add_circle((x, 50), 0.3, mass=2, velocity=(0, 3))
    for _ in range(60):
        ball.apply_force((-1, 0))
        world.step(DT)
    assert leads(world)
    assert ball.position == approx((x - 0.25, 53 - G / 2), abs=1e-9)


def test_events_and_knots_of_both_sides_keep_their_times():
    world, _, _ = two_zones()
    start, heights = world.time, (1.0, 1.01, 1.02, 1.03)
    balls = [
        world.add_circle((x, height + 0.2), 0.2, restitution=1)
        for x, height in zip((-2, FAR - 2, -3, FAR - 3), heights, strict=True)
    ]
    twin = world.copy()
    hits = []
    for _ in range(30):
        twin.step(DT)
        times = [event.time for event in twin.events]
        assert times == sorted(times)
        hits += [e.time for e in twin.events if e.kind == "hit" and e.speed > 4]
    falls = [math.sqrt(2 * height / G) for height in heights]
    assert np.subtract(hits, start) == approx(falls, abs=1e-7)

    run = world.run(0.5, dt=DT, follow=balls)
    assert leads(world)
    assert world.bodies.position.tolist() == twin.bodies.position.tolist()
    for ball, height, fall in zip(balls, heights, falls, strict=True):
        for since in -0.002, 0.002:
            above = height - G / 2 * (fall - abs(since)) ** 2
            assert run[ball].at(start + fall + since).position[1] == approx(0.2 + above, abs=1e-6)


@pytest.mark.parametrize("speed", [20, 300, 5000])
def test_what_crosses_from_one_zone_strikes_the_other(speed):
    world, boxes, _ = two_zones(far=10)
    bullet = world.add_circle((1, 2.5), 0.02, mass=0.01, velocity=(speed, 0))
    for _ in range(40):
        world.step(DT)
        assert bullet.position[0] < 12
    assert boxes.position[:, 1].min() > 0.49


def test_a_body_flung_across_within_a_tick_wakes_what_it_hits():
    """It is far faster than anything was as the zones were found."""
    world, _, _ = two_zones()
    target = world.add_circle((FAR - 30, 50), 0.5, mass=1, restitution=1, gravity_scale=0)
    # Each ball is far lighter than the last, and leaves at nearly twice its speed.
    balls = [
        world.add_circle((1.001 * i, 50), 0.5, mass=30 ** (8 - i), restitution=1, gravity_scale=0)
        for i in range(9)
    ]
    world.step(DT)
    balls[0].velocity = (200, 0)
    world.step(DT)
    assert leads(world)
    assert target.velocity[0] >= 200 * (60 / 31) ** 8 * (1 - 1e-9)
    assert max(ball.position[0] for ball in balls) < target.position[0]


@pytest.mark.parametrize("x", [0, FAR])
@pytest.mark.parametrize("speed", [15, 30, 100])
def test_a_ball_that_is_struck_in_one_turn_strikes_the_next_in_another(x, speed):
    world, _, _ = two_zones()
    world.add_circle((x - 1 - 0.045 * speed, 60), 0.5, velocity=(speed, 0), restitution=1, mass=1)
    world.add_circle((x, 60), 0.5, restitution=1, mass=1)
    last = world.add_circle((x + 1 + speed / 75, 60), 0.5, restitution=1, mass=1)
    for _ in range(8):
        world.step(DT)
    assert leads(world)
    assert last.velocity[0] == approx(speed)


def test_a_joint_that_breaks_in_the_lead_lets_go_at_once():
    world, _, _ = two_zones()
    weight = world.add_circle((FAR - 3, 10), 0.3, mass=1)
    rod = world.add_rod(None, weight, at_a=(FAR - 3, 11), break_force=5)
    for _ in range(31):
        world.step(DT)
    assert leads(world)
    assert rod.broken
    assert weight.velocity == approx((0, -G / 2), abs=1e-6)


def test_sand_pours_while_a_pile_leads():
    world = tb.World(sleep=False)
    world.add_ground()
    boxes = add_pyramid(world, FAR)
    world.add_chain([(0, 2), (0, 0), (0.2, 0), (0.2, 2)])
    sand = world.add_sand((0, 0.8, 0.2, 1), radius=0.004)
    count, start, led = len(sand), sand.position[:, 1].mean(), False
    for step in range(90):
        world.step(DT)
        led |= world._registry.storage.sim["lead"]["last_smoothed_dt"] > 0
        if step == 17:
            assert sand.position[:, 1].mean() == approx(start - G / 2 * 0.3**2, abs=2e-3)
    assert led
    assert len(sand) == count
    assert sand.position[:, 1].max() < 0.3
    assert boxes.position[-1, 1] == approx(13.5, rel=2e-3)
