"""What goes over an edge leaves it at the right moment, whatever the step."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

import tumble as tb

G = 9.81
pytestmark = pytest.mark.parametrize("dt", [1 / 30, 1 / 60, 1 / 500])


def table():
    """Its edge is at the origin."""
    world = tb.World()
    world.add_box((-2, -0.5), (4, 1), kind="static")
    return world


def test_a_smooth_ball_leaves_a_corner_where_that_can_no_longer_turn_it(dt):
    for radius, speed in np.random.default_rng(0).uniform((0.03, 0.2), (0.3, 0.5), (30, 2)):
        world = table()
        ball = world.add_circle((-0.1, radius), radius, velocity=(speed, 0), friction=0)
        world.run(1.5, dt=dt)
        cosine = (2 + speed**2 / (G * radius)) / 3
        assert ball.velocity[0] == approx(math.sqrt(G * radius * cosine) * cosine, rel=0.015)


@pytest.mark.parametrize(("radius", "gap", "speed"), [(0.15, 0.13, 1.8), (0.25, 0.22, 1.7)])
def test_a_ball_that_flies_over_a_gap_strikes_the_far_corner(radius, gap, speed, dt):
    world = table()
    world.add_box((gap + 5, -0.5), (10, 1), kind="static")
    world.add_circle((-0.1, radius), radius, velocity=(speed, 0), friction=0)
    hit = next(event for event in world.run(1, dt=dt).events if event.kind == "hit")

    def to_corner(time):
        return np.array([gap - speed * time, G / 2 * time**2 - radius])

    time = brentq(lambda time: math.hypot(*to_corner(time)) - radius, 1e-3, gap / speed)
    assert hit.speed == approx(to_corner(time) @ (speed, -G * time) / radius, rel=0.02)


def spin_off_edge(width, height, speed):
    """Of a smooth box, from when its centre is over the edge until its end is, or it lifts off."""
    give = np.array([1, 1, 12 / (width**2 + height**2)])

    def frame(state):
        along = np.array([math.cos(state[2]), math.sin(state[2])])
        return along, np.array([-along[1], along[0], -along @ state[:2]])

    def push(_, state):
        (along, row), spin = frame(state), state[5]
        return (G * row[1] + 2 * spin * along @ state[3:5] + spin**2 * height / 2) / (
            row @ (give * row)
        )

    def rates(time, state):
        return [*state[3:], *(push(time, state) * give * frame(state)[1] - (0, G, 0))]

    def overlap(_, state):
        return width / 2 - frame(state)[0] @ state[:2]

    push.terminal = overlap.terminal = True
    start = [0, height / 2, 0, speed, 0, 0]
    return solve_ivp(rates, (0, 2), start, events=[push, overlap], rtol=1e-9, atol=1e-12).y[5, -1]


def test_toast_that_slides_off_a_table_spins_as_its_equations_say(dt):
    for width, share, speed in np.random.default_rng(0).uniform(
        (0.1, 0.1, 0.3), (0.4, 0.8, 4), (20, 3)
    ):
        world, height = table(), share * width
        toast = world.add_box((-0.3, height / 2), (width, height), velocity=(speed, 0), friction=0)
        world.run(2, dt=dt)
        assert toast.angular_velocity == approx(spin_off_edge(width, height, speed), rel=0.03)
