"""Simulated tracks that should not be believed, and arguments that cannot be used."""

from dataclasses import replace

import numpy as np
import pytest

import tumble as tb
from benchmarks.fitting.throws import Experiment
from tumble.lab.fitting.drag.analysis import fit
from tumble.lab.track import Track

THROW = Experiment()
DROP = Experiment(position=(0, 10), velocity=(0, 0), noise=0.002, height_only=True)
BOUNCE = Experiment(velocity=(1, 0), restitution=0.8, samples=80, noise=0.002)
TIME = THROW.time
each_motion = pytest.mark.parametrize(
    "experiment", [THROW, DROP, BOUNCE], ids=["throw", "drop", "bounce"]
)


def scaled(experiment, factor):
    return Track(experiment.time, experiment.track().position * factor)


@each_motion
@pytest.mark.parametrize(
    ("factor", "words"),
    [
        (100, "about 100 times too large"),
        (1000, "scale=0.001 "),
        (1e6, "too large"),
        (1e-6, "too small"),
        (0.01, "about 100 times too small"),
        (2, "about 2 times too large"),
    ],
)
def test_wrong_scale_is_named(experiment, factor, words):
    result = fit(scaled(experiment, factor))
    assert result.best is None
    assert words in result.reason
    with pytest.raises(tb.InputError, match=words):
        _ = result.drag


@pytest.mark.parametrize("factor", [0.5, (30 / 25) ** 2], ids=["half size", "25 fps read as 30"])
def test_wrong_scale_is_named_in_a_noisy_drop(factor):
    """Drag can stand in for part of the error, so the fitted gravity has a wide interval."""
    drop = replace(DROP, noise=0.03, correlation=0.8)
    for seed in range(10):
        assert "scale=" in fit(Track(TIME, drop.track(seed).position[:, 1] * factor)).reason


@each_motion
@pytest.mark.parametrize("gravity", [9.81, "fit"])
def test_flipped_axis_is_named(experiment, gravity):
    result = fit(scaled(experiment, (1, -1)), gravity=gravity)
    assert result.best is None
    assert "y_down=True" in result.reason
    assert "scale" not in result.reason


def test_pixels_that_point_down_get_both_remedies():
    reason = fit(scaled(BOUNCE, (500, -500))).reason
    assert all(words in reason for words in ("y_down=True", "scale=0.002 "))


@pytest.mark.parametrize(
    "position",
    [
        np.column_stack([np.cos(6 * TIME), np.sin(6 * TIME)]),
        np.column_stack([np.sin(0.6 * np.cos(5 * TIME)), -np.cos(0.6 * np.cos(5 * TIME))]),
        np.column_stack([2 * TIME, 0 * TIME]),
        np.column_stack([2 * TIME, 0 * TIME]) + np.random.default_rng(0).normal(0, 0.003, (40, 2)),
        np.sin(12 * TIME),
        np.random.default_rng(0).normal(size=(40, 2)),
        Experiment("linear", -0.8).path,
        Experiment(velocity=(1, 0), restitution=1.3).path,
    ],
    ids=["circle", "pendulum", "level", "cart", "spring", "noise", "rocket", "trampoline"],
)
def test_other_motion_is_not_free_flight(position):
    result = fit(Track(TIME, position))
    assert result.best is None
    assert "not free flight" in result.reason


def test_small_error_of_scale_is_noted():
    result = fit(scaled(THROW, 1.08))
    assert result.best is not None
    assert "fits better with gravity 10.6" in " ".join(result.notes)


def test_misplaced_sample_is_noted():
    position = THROW.track().position.copy()
    position[30, 0] += 0.1
    assert "The sample at 1 s" in " ".join(fit(Track(TIME, position)).notes)


def test_bounce_with_friction_suggests_height_alone():
    position = BOUNCE.track().position.copy()
    position[:, 0] -= 0.3 * np.maximum(BOUNCE.time - 0.57, 0)
    assert "height_only=True" in " ".join(fit(Track(BOUNCE.time, position)).notes)


@each_motion
def test_sound_track_needs_no_notes(experiment):
    assert fit(experiment.track()).notes == ()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mass": 0}, "mass is 0"),
        ({"radius": 0.1}, "Give mass="),
        ({"mass": 1, "radius": 0.1, "area": 1}, "Give only one"),
        ({"mass": 1, "area": -1}, "area is -1"),
        ({"gravity": "free"}, 'or "fit"'),
        ({"gravity": -9.81}, "gravity is -9.81"),
        ({"fluid": 1.2}, "fluid is 1.2"),
        ({"height_only": "yes"}, "height_only is 'yes'"),
    ],
)
def test_bad_option_is_named(options, message):
    with pytest.raises(tb.InputError, match=message):
        fit(THROW.track(), **options)


@pytest.mark.parametrize(
    ("track", "message"),
    [
        ("throw.txt", "read_track"),
        (Track(TIME[:5], THROW.path[:5], source="a.txt"), "a.txt has only 5 samples"),
        (Track(TIME, np.ones(40)), "never moves"),
    ],
)
def test_unusable_track_is_refused(track, message):
    with pytest.raises(tb.InputError, match=message):
        fit(track)


def test_roll_of_one_degree_is_not_taken_for_drag_unless_the_camera_is_said_to_be_level():
    true = Experiment("vacuum", noise=0.001).track()
    rolled = true.position @ (1, 1j) * np.exp(-1j * np.radians(1))
    track = Track(TIME, np.column_stack([rolled.real, rolled.imag]))
    result = fit(track)
    assert result.best == "vacuum"
    assert "a camera roll of -1.0°" in " ".join(result.notes)
    assert fit(track, roll_error_deg=0).best != "vacuum"
