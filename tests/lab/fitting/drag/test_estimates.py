"""Fits to tracks simulated with SciPy give back the numbers that made them."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import signal, stats

import tumble as tb
from benchmarks.fitting.throws import Experiment
from tumble.lab.fitting.drag.analysis import fit
from tumble.lab.fitting.drag.report import with_interval
from tumble.lab.track import Track

G = 9.81
EXACT = Experiment(noise=0)
BOUNCING = Experiment(velocity=(1, 0), restitution=0.8, duration=2.6, samples=130, noise=0.002)


@pytest.mark.parametrize(
    ("law", "coefficient"),
    [("linear", 0.01), ("linear", 8), ("quadratic", 0.001), ("quadratic", 0.2), ("quadratic", 5)],
)
def test_exact_track_gives_its_law_and_launch(law, coefficient):
    result = fit(replace(EXACT, law=law, coefficient=coefficient).track())
    assert (result.best, result.rivals) == (law, ())
    assert result[law].coefficient == approx(coefficient, rel=1e-5)
    assert result[law].position == approx((0, 1.5), abs=1e-6)
    assert result[law].velocity == approx((6, 7), rel=1e-5)


def test_exact_parabola_is_vacuum():
    result = fit(replace(EXACT, law="vacuum").track())
    assert (result.best, result.drag, result["vacuum"].drag_interval) == ("vacuum", None, None)


def test_vacuum_rms_is_that_of_straight_lines_through_the_unbent_track():
    track = Experiment().track()
    x, y = track.position.T
    misses = [
        np.polyval(np.polyfit(track.time, values, 1), track.time) - values
        for values in (x, y + G * track.time**2 / 2)
    ]
    assert fit(track)["vacuum"].rms == approx(np.sqrt(np.mean(np.sum(np.square(misses), axis=0))))


def test_interval_on_a_long_independent_track_is_the_textbook_one():
    track = Experiment("vacuum", samples=3000, height_only=True).track()
    _, covariance = np.polyfit(track.time, track.position[:, 1], 2, cov=True)
    low, high = fit(track, gravity="fit", scale_error=0)["vacuum"].gravity_interval
    assert (high - low) / 2 == approx(stats.norm.ppf(0.975) * 2 * covariance[0, 0] ** 0.5, rel=0.06)


@pytest.mark.parametrize("size", [{"radius": 0.02}, {"area": math.pi * 0.02**2}])
def test_mass_and_size_give_the_law_cd_and_terminal_speed(size):
    mass = 0.0027
    c = 0.45 * 1.204 * math.pi * 0.02**2 / 2
    model = fit(Experiment(coefficient=c / mass).track(), mass=mass, **size)["quadratic"]
    assert model.drag == tb.QuadraticDrag(model.coefficient)
    truths = {"coefficient": c, "cd": 0.45, "terminal_speed": math.sqrt(mass * G / c)}
    for quantity, truth in truths.items():
        value, (low, high) = model.estimate(quantity)
        assert value == approx(truth, rel=0.02)
        assert 0.95 * truth < low < value < high < 1.05 * truth


def test_fitted_drag_repeats_the_track_in_a_throw():
    model = fit(EXACT.track(), mass=0.3)["quadratic"]
    launch = {"speed": math.hypot(6, 7), "angle_deg": math.degrees(math.atan2(7, 6)), "height": 1.5}
    flight = tb.throw(**launch, mass=0.3, drag=model.drag)
    assert flight.at(1.3).position == approx(EXACT.path[-1], abs=1e-5)


def test_gravity_can_be_fitted():
    result = fit(Experiment(gravity=3.71, noise=0.001).track(), gravity="fit")
    assert result.best == "quadratic"
    assert result["quadratic"].gravity == approx(3.71, rel=0.01)
    assert "times the Earth's" in " ".join(result.notes)


def test_drop_is_fitted_on_height_alone():
    time = np.linspace(0, 2, 50)
    terminal = math.sqrt(G / 0.3)
    result = fit(Track(time, 20 - terminal**2 / G * np.log(np.cosh(G * time / terminal))))
    assert (result.best, result.height_only) == ("quadratic", True)
    assert result["quadratic"].terminal_speed == approx(terminal)


def test_clock_origin_and_uneven_steps_do_not_matter():
    kept = np.sort(np.random.default_rng(0).permutation(40)[:25])
    time, path = EXACT.time[kept] + 1000, EXACT.path[kept] + (500, -200)
    model = fit(Track(time, path))["quadratic"]
    assert model.coefficient == approx(0.1, rel=1e-5)
    assert model.position_at(time[::-1]) == approx(path[::-1], abs=1e-6)
    assert model.position_at(time[3]) == approx(path[3], abs=1e-6)
    with pytest.raises(tb.InputError, match="time is 0"):
        model.position_at(0)


@pytest.mark.parametrize("samples", [26, 130])
@pytest.mark.parametrize("height_only", [False, True])
def test_bounces_give_the_restitution(height_only, samples):
    result = fit(replace(BOUNCING, height_only=height_only, samples=samples).track())
    model = result["quadratic"]
    assert (result.best, result.bounces) == ("quadratic", 4)  # near 0.6, 1.4, 2.0 and 2.4 s
    assert model.restitution == approx(0.8, abs=0.005)
    assert model.restitution_interval == approx((0.8, 0.8), abs=0.01)
    assert model.floor == approx(0, abs=0.005)


def test_samples_at_rest_are_left_out_and_reported():
    drop = Experiment(position=(0, 2), velocity=(0, 0), duration=0.6, samples=61, noise=0)
    height = np.pad(drop.path[:, 1], (20, 15), mode="edge")
    height += np.random.default_rng(0).normal(0, 3e-4, len(height))
    result = fit(Track(np.arange(len(height)) / 100, height))
    assert (result.used.start, result.used.stop) == approx((21, 80), abs=2)
    assert result["quadratic"].coefficient == approx(0.1, rel=0.05)
    assert all(text in " ".join(result.notes) for text in ("as if held", "as if it has landed"))


def hops(time, restitution):
    """A drop from 1 m in a vacuum, with all its bounces and the rest after them."""
    flights = 2 * math.sqrt(2 / G) * restitution ** np.arange(200)
    landings = np.cumsum(flights) - flights[0] / 2
    since = time[:, None] - (landings - flights)
    return np.maximum(G / 2 * since * (flights - since), 0).max(axis=1)


NOISES = {
    "fine": lambda height, shocks: height + 0.0005 * shocks,
    "rough": lambda height, shocks: height + 0.008 * shocks,
    "drifting": lambda height, shocks: height + signal.lfilter([0.0013], [1, -0.9], shocks),
    "whole pixels": lambda height, shocks: 0.004 * np.round(height / 0.004 + 0.2 * shocks),
    "a slip": lambda height, shocks: height + 0.002 * shocks + 0.08 * np.eye(len(height))[-30],
}


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(("restitution", "fps"), [(0.35, 30), (0.5, 120), (0.7, 60)])
def test_ball_that_lies_still_for_most_of_its_track_still_bounces(restitution, fps, noise):
    time = np.arange(0, 12, 1 / fps)
    shocks = np.random.default_rng(0).normal(size=len(time))
    result = fit(Track(time, NOISES[noise](hops(time, restitution), shocks)))
    assert result[result.best].restitution == approx(restitution, abs=0.03)
    assert time[result.used][-1] < math.sqrt(2 / G) * (1 + restitution) / (1 - restitution) + 0.1


@pytest.mark.parametrize("noise", [0, 0.002])
@pytest.mark.parametrize("phase", [0.2, 0.6, 0.9])
@pytest.mark.parametrize("frames", [(-12, 1), (-1, 20)], ids=["after", "before"])
def test_it_takes_two_samples_beyond_a_bounce_to_know_the_restitution(frames, phase, noise):
    def fitted(first, last):
        time = math.sqrt(2 / G) + (np.arange(first, last) + (phase if last < 9 else 1 - phase)) / 30
        return fit(
            Track(time, hops(time, 0.8) + np.random.default_rng(1).normal(0, noise, len(time)))
        )

    one = fitted(*frames)
    assert (one.best, one["vacuum"].rms) == ("vacuum", approx(0, abs=1e-6 + 1.5 * noise))
    assert [one[law].estimate("restitution") for law in one] == [(None, None)] * 3
    assert "restitution is unknown" in " ".join(one.notes)
    two = fitted(frames[0] - 1, frames[1] + 1)
    assert two[two.best].restitution == approx(0.8, abs=0.04)


def test_what_the_data_cannot_fix_is_unknown():
    """A steady fall shows gravity over drag, and neither of the two."""
    time = np.arange(40) / 30
    result = fit(
        Track(time, -0.5 * time + np.random.default_rng(0).normal(0, 0.002, 40)), gravity="fit"
    )
    model = result["linear"]
    assert {"coefficient", "gravity"} <= set(model.unknown)
    assert (model.gravity, model.coefficient, model.drag_interval) == (None, None, None)
    assert with_interval(model, "coefficient") == "unknown"
    assert fit(BOUNCING.track(), gravity="fit")["quadratic"].unknown == ()


def test_negative_drag_is_reported_and_gives_a_valid_law():
    result = fit(replace(EXACT, coefficient=-0.002).track())
    model = result["quadratic"]
    assert result.best == "vacuum"
    assert model.coefficient == approx(-0.002, rel=1e-4)
    assert (model.drag, model.terminal_speed) == (tb.QuadraticDrag(0), math.inf)
    assert "came out negative" in " ".join(result.notes)
