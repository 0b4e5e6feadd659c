"""Experiments that are simulated with SciPy or in closed form give back what made them."""

import json
import math
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx

import tumble as tb
from benchmarks.fitting.experiments import (
    CASES,
    G,
    Setup,
    collision,
    coverage,
    pendulum,
    slope,
    spring,
)
from benchmarks.fitting.throws import Experiment
from tumble.lab.video.footage import Footage

EXPERIMENTS = {name: case for name, case in CASES.items() if "scene" not in name}
KINDS = ["pendulum, 10° to 60°", "spring", "slope, sliding", "collision of pucks"]


def filmed(case, noise=0.001, **options):
    rng = np.random.default_rng(5)
    setup = case(rng, **options)
    return setup, setup.tracks(rng, noise)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_exact_tracks_give_the_truth(name):
    setup, tracks = filmed(CASES[name], noise=0)
    found = tb.fit_experiment(tracks, setup.experiment)
    assert found.reason is None
    assert {key: found.values[key] for key in setup.truth} == approx(setup.truth, rel=1e-3)


@pytest.mark.parametrize("name", KINDS)
def test_intervals_cover_the_truth_under_drifting_noise_and_a_camera_askew(name):
    shares = coverage(CASES[name], range(100), correlation=0.8, is_askew=True)
    assert min(shares.values()) >= 0.9


@pytest.mark.parametrize("name", KINDS)
def test_result_follows_the_tracks_on_their_own_clock(name):
    setup, tracks = filmed(CASES[name], noise=0)
    kept = np.random.default_rng(0).random(len(setup.time)) < 0.8
    tracks = [tb.Track(one.time + 100, one.position + (3, -2))[kept] for one in tracks]
    found = tb.fit_experiment(tracks, setup.experiment)
    for body, track in found.tracks.items():
        assert found.position_at(track.time, body) == approx(track.position, abs=1e-5)
        assert found.run[body].position[-1] == approx(track.position[-1], abs=1e-5)
    assert found.run.energy.lost[-1] > 0
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["values"] == found.values


@pytest.mark.parametrize("name", KINDS)
def test_fit_and_its_run_are_drawn(name):
    plt.switch_backend("agg")
    setup, tracks = filmed(CASES[name])
    names = ["_$a", "b"][: len(tracks)]
    found = tb.fit_experiment(dict(zip(names, tracks, strict=True)), setup.experiment)
    labels = [text.get_text() for text in found.plot().get_legend().get_texts()]
    assert labels == ["measured", *(f"{name}, fitted" for name in names)]
    found.run.plot().figure.canvas.draw()
    plt.close("all")


def test_a_levelled_and_measured_camera_narrows_the_intervals():
    _, tracks = filmed(slope, noise=1e-4)
    doubted = tb.fit_experiment(tracks, "slope")
    trusted = tb.fit_experiment(tracks, "slope", roll_error_deg=0, scale_error=0)
    assert np.ptp(doubted.intervals["angle_deg"]) == approx(4, abs=0.1)
    assert np.ptp(doubted.intervals["acceleration"]) == approx(
        0.06 * doubted.values["acceleration"], rel=0.1
    )
    assert np.ptp(trusted.intervals["angle_deg"]) < 0.1
    assert "2° of camera roll and 3 % of scale" in str(doubted)
    assert "camera" not in str(trusted)


def test_pendulum_that_is_held_first_and_has_no_scale_still_gives_its_length():
    setup, (track,) = filmed(pendulum)
    held = np.pad(track.position, ((30, 0), (0, 0)), "edge")
    found = tb.fit_experiment(tb.Track(np.arange(270) / 30, 500 * held), "pendulum")
    assert found.values["length"] == approx(setup.truth["length"], rel=1e-3)
    assert all(words in " ".join(found.notes) for words in ("Left out: 3", "scale"))


def test_mass_gives_a_spring_its_stiffness_from_one_coordinate():
    time = np.arange(90) / 30
    found = tb.fit_experiment(
        tb.Track(time, np.cos(math.sqrt(20 / 0.5) * time)), "spring", mass=0.5
    )
    assert (found.values["stiffness"], found.values["amplitude"]) == approx((20, 1), rel=1e-5)


def test_cart_that_bounces_at_the_foot_of_a_slope_gives_its_acceleration():
    pull = G * math.sin(0.2)
    hops = Experiment("vacuum", velocity=(0, 0), gravity=pull, restitution=0.8, duration=6)
    distance = replace(hops, samples=150).path[:, 1:]
    track = tb.Track(np.linspace(0, 6, 150), distance * (-math.cos(0.2), math.sin(0.2)))
    values = tb.fit_experiment(track, "slope").values
    assert (values["acceleration"], values["friction"]) == approx((pull, 0), abs=1e-5)


def test_block_that_slides_to_rest_on_a_table_gives_its_friction():
    time = np.arange(90) / 60
    sliding = np.minimum(time, 2 / (0.3 * G))
    path = np.column_stack([2 * sliding - 0.3 * G * sliding**2 / 2, 0 * time])
    noise = np.random.default_rng(0).normal(0, 5e-4, path.shape)
    found = tb.fit_experiment(tb.Track(time, path + noise), "slope")
    assert found.values["friction"] == approx(0.3, rel=0.01)


def test_collision_leaves_out_a_launch_and_a_wall():
    setup, (first, second) = filmed(collision)
    launched, returned = first.position.copy(), second.position.copy()
    launched[:6], returned[-8:] = launched[6], returned[-10:-18:-1]
    found = tb.fit_experiment(
        [tb.Track(setup.time, one) for one in (launched, returned)], "collision"
    )
    assert {key: found.values[key] for key in setup.truth} == approx(setup.truth, rel=0.02)
    assert " ".join(found.notes).count("Left out") == 2


def test_slight_friction_is_noted_and_stays_inside_the_intervals():
    setup, tracks = filmed(collision, noise=2e-4, friction=0.15)
    found = tb.fit_experiment(tracks, "collision")
    low, high = found.intervals["restitution"]
    assert low <= setup.truth["restitution"] <= high
    assert "coast at a steady velocity" in " ".join(found.notes)


def test_carts_that_stick_have_no_restitution():
    time = np.arange(60) / 60
    together = 0.2 * np.maximum(time - 0.51, 0)
    carts = (
        tb.Track(time, 0.6 * np.minimum(time - 0.51, 0) + together),
        tb.Track(time, together + 0.1),
    )
    values = tb.fit_experiment(carts, "collision").values
    assert (values["restitution"], values["mass_ratio"]) == approx((0, 0.5), abs=1e-5)


SWING, BOB = filmed(pendulum)[1][0], filmed(spring)[1][0]
TIME = SWING.time


@pytest.mark.parametrize(
    ("tracks", "experiment", "words"),
    [
        (Experiment().track(), "pendulum", "misses by|there and back"),
        (tb.Track(TIME, SWING.position * (1, -1)), "pendulum", "y_down=True"),
        (tb.Track(TIME, SWING.position * (1, 0)), "pendulum", "straighter"),
        (SWING[:12], "pendulum", "one whole period"),
        (tb.Track(TIME, np.column_stack([np.cos(4 * TIME), np.sin(4 * TIME)])), "spring", "across"),
        (BOB, "slope", "misses by"),
        (Experiment(velocity=(0, 0)).track(), "slope", "free flight"),
        ([tb.Track(TIME, TIME), tb.Track(TIME, 5 - TIME)], "collision", "do not push"),
    ],
)
def test_other_motion_does_not_fit(tracks, experiment, words):
    found = tb.fit_experiment(tracks, experiment)
    assert any(word in found.reason for word in words.split("|"))
    assert "Brackets" not in str(found)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((SWING, "pendlum"), {}, "Did you mean 'pendulum'"),
        ((SWING, "collision"), {}, "takes 2 tracks, not 1"),
        (("swing.csv", "pendulum"), {}, "read_track"),
        ((SWING[:7], "pendulum"), {}, "only 7 samples"),
        ((tb.Track(TIME, 0 * TIME), "spring"), {}, "never moves"),
        ((tb.Track(TIME, np.cos(TIME)), "pendulum"), {}, "needs x and y"),
        (([SWING[:50], SWING[60:]], "collision"), {}, "on one clock"),
        ((SWING, "pendulum"), {"scale_error": 3}, "0.03 for 3 %"),
    ],
)
def test_bad_input_is_named(arguments, options, message):
    with pytest.raises(tb.InputError, match=message):
        tb.fit_experiment(*arguments, **options)


@pytest.mark.parametrize("offset", [-0.1, -0.05, 0.05, 0.1])
def test_points_off_centre_leave_the_restitution_inside_its_interval(offset):
    """Smooth discs 8 cm apart meet at 30°, and each point is off by a share of that distance."""
    time, normal = np.arange(60) / 60 - 0.51, np.exp(1j * math.pi / 6)
    kick = 1.8 / 2 * normal.real * normal * np.maximum(time, 0)
    across = 0.08j * normal * offset
    paths = time - kick + across, 0.08 * normal + kick - across
    tracks = Setup("collision", time, paths, {}).tracks(np.random.default_rng(0), 2e-4)
    found = tb.fit_experiment(tracks, "collision")
    low, high = found.intervals["restitution"]
    assert low < 0.8 < high
    assert "not along the line" in " ".join(found.notes)
    if offset > 0:  # which friction cannot explain
        assert found.values["restitution"] == approx(0.8, abs=0.005)


@pytest.mark.parametrize("noise", [0, 0.003])
@pytest.mark.parametrize("drift", [0, 0.1])
def test_carts_pushed_apart_give_a_mass_ratio_and_no_restitution(drift, noise):
    time = np.arange(60) / 30
    after = np.maximum(time - 1.01, 0)
    paths = [drift * time - 0.2 * after + 0j, 0.2 + drift * time + 0.4 * after + 0j]
    tracks = Setup("collision", time, paths, {}).tracks(np.random.default_rng(0), noise)
    found = tb.fit_experiment(tracks, "collision")
    assert found.reason is None
    assert found.values["contact_time"] == approx(1.01, rel=0.02)
    low, high = found.intervals["mass_ratio"]
    assert 1.6 < low < 2 < high < 2.4
    assert "restitution" not in found.values


def test_collision_keeps_the_names_of_its_tracks():
    tracks = zip(filmed(collision)[1], ("red", "blue"), strict=True)
    named = [tb.Track(track.time, track.position, name) for track, name in tracks]
    assert list(tb.fit_experiment(named, "collision").tracks) == ["red", "blue"]


def on_video(time, position, scale=0.004):
    view = np.broadcast_to(np.eye(3), (len(time), 3, 3))
    footage = Footage(Path("swing.mp4"), 0, scale, 18, 360, time, time, view)
    return tb.Track(time, position, footage=footage)


@pytest.mark.parametrize(("swing_deg", "is_known"), [(3, False), (5, False), (12, True)])
def test_rise_that_is_off_by_a_part_of_a_pixel_does_not_give_a_wrong_gravity(swing_deg, is_known):
    time = np.arange(150) / 30
    angle = math.radians(swing_deg) * np.cos(math.sqrt(G / 0.8) * time)
    rise = 0.8 * (1 - np.cos(angle))
    rise *= 1 - 0.17 * 0.004 / rise.max()
    noise = np.random.default_rng(0).normal(0, 1e-4, (150, 2))
    track = on_video(time, np.column_stack([0.8 * np.sin(angle), rise]) + noise)
    found = tb.fit_experiment(track, "pendulum", scale_error=0)
    low, high = found.intervals.get("gravity", (0, math.inf))
    assert low < G < high
    assert found.reason is None
    assert ["too flat" in note for note in found.notes] == [True] * (not is_known)


def test_slow_motion_is_told_to_give_its_frame_rate():
    throw = Experiment("vacuum", noise=1e-3).track()
    advice = tb.fit(on_video(8 * throw.time, throw.position)).reason
    assert "fps=30." in advice
    assert "scale=" not in advice
    swing = tb.fit_experiment(on_video(4 * SWING.time, SWING.position), "pendulum")
    assert "fps=30." in " ".join(swing.notes)


def test_frames_in_which_the_object_is_lost_are_called_so():
    throw = Experiment(noise=1e-3).track()
    footage = on_video(throw.time, throw.position).footage
    track = tb.Track(throw.time, throw.position, skipped=3, footage=footage)
    assert "lost in 3 frames" in str(tb.fit(track))
