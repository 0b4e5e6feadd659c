import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.draw.recordings import G, at_rest, ball, ball_states, circle, coasting, record
from tumble.draw.scene.interpolation import poses_at

ROWS = np.linspace(0, 2, 21)
FINE = np.linspace(0, 2, 2001)


def interpolated(states, times=FINE):
    run = record(ROWS, (circle("ball", 0.1), states))
    return poses_at(run, times, np.array([0]))[:, 0]


def test_recorded_rows_are_kept_exactly():
    states = np.random.default_rng(0).normal(size=(21, 6))
    assert_array_equal(interpolated(states, ROWS), states[:, :3])


def test_a_parabola_and_a_fast_spin_are_exact():
    def throw(t):
        return coasting(t, (0, 0, 0), (3, 9, 100)) - np.outer(t, (0, 0, 0, 0, G, 0)) - sag(t)

    def sag(t):
        return np.outer(t**2, (0, G / 2, 0, 0, 0, 0))

    assert_allclose(interpolated(throw(ROWS)), throw(FINE)[:, :3], atol=1e-12)


def test_a_circle_is_followed_as_closely_as_a_cubic_can():
    def orbit(t):
        cos, sin = np.cos(3 * t), np.sin(3 * t)
        return np.column_stack([cos, sin, 0 * t, -3 * sin, 3 * cos, 0 * t])

    assert_allclose(interpolated(orbit(ROWS)), orbit(FINE)[:, :3], atol=0.3**4 / 384)


@pytest.mark.parametrize("impact", [0.01, 1.0, 1.013, 1.05, 1.099, 1.97])
@pytest.mark.parametrize("restitution", [0, 0.8, 1])
def test_an_impact_between_rows_keeps_its_corner(impact, restitution):
    def rebound(t):
        speed = np.where(t < impact, 5, -5 * restitution)
        return np.column_stack([speed * (t - impact), t, 0 * t, speed, 1 + 0 * t, 0 * t])

    assert_allclose(interpolated(rebound(ROWS)), rebound(FINE)[:, :3], atol=1e-12)


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
@pytest.mark.parametrize("every", [0.1, 0.08, 1 / 60])
def test_the_ball_neither_sinks_nor_turns_short_of_the_floor(scale, every):
    times = np.linspace(0, 6, 6001)
    height = poses_at(ball(6, every, scale), times, np.array([1]))[:, 0, 1] / scale
    error = np.abs(height - ball_states(times)[:, 1])
    assert height.min() > 0.1 - 0.005
    assert error[times < 4.4].max() < 0.01  # a pixel of its picture is 0.015
    assert error.max() < 0.02  # the last bounces are shorter than a row


def test_a_body_is_shown_only_while_it_exists():
    states = np.full((21, 6), np.nan)
    states[5:11] = at_rest(x=7)
    x = interpolated(states, np.array([0.45, 0.55, 1.05, 1.15]))[:, 0]
    assert_array_equal(x, [np.nan, 7, 7, np.nan])
