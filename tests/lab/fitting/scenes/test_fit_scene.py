"""Worlds fitted to tracks that are simulated with SciPy."""

import math
import signal
import threading

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

import tumble as tb
from benchmarks.fitting.experiments import G, hanging_bob, pendulum
from benchmarks.fitting.throws import Experiment
from tumble.lab.fitting.scenes import simulation

SETUP = pendulum(np.random.default_rng(2))
GUESS = {"length": 0.7, "damping": 0, "amplitude_deg": 40}


def swing(**filming):
    return {"bob": SETUP.tracks(np.random.default_rng(0), **filming)[0]}


@pytest.mark.parametrize("is_askew", [False, True])
def test_long_swing_converges_from_a_poor_guess(is_askew):
    tracks = swing(correlation=0.8, is_askew=is_askew)
    found = tb.fit_scene(hanging_bob, tracks, GUESS)
    assert found.values["length"] == approx(SETUP.truth["length"], rel=1e-3)
    for name, (low, high) in found.intervals.items():  # four standard errors
        assert found.values[name] == approx(SETUP.truth[name], abs=high - low)
    assert (found.reason, found.unknown) == (None, ())
    assert ["camera roll" in note for note in found.notes] == [True] * is_askew
    assert np.sqrt(np.mean(np.sum(found.residuals["bob"] ** 2, axis=1))) == approx(found.rms)


def test_intervals_of_an_exact_track_allow_for_the_error_of_the_simulation():
    found = tb.fit_scene(hanging_bob, {"bob": swing(noise=0)["bob"][:90]}, GUESS)
    low, high = found.intervals["length"]
    assert low < SETUP.truth["length"] < high < low + 1e-4
    assert found.notes == ()


def test_keys_of_a_scene_file_are_fitted_through_bounces_at_uneven_times(tmp_path):
    (path := tmp_path / "drop.toml").write_text(
        "[[ground]]\ny = -0.02\nfriction = 0\n"
        '[[circle]]\nname = "ball"\nposition = [0, 1]\nradius = 0.02\nfriction = 0\n'
    )
    hops = Experiment(
        "vacuum", velocity=(0, 0), restitution=0.8, duration=3, samples=1000, noise=1e-3
    )
    track = hops.track()[np.sort(np.random.default_rng(0).permutation(np.arange(30, 1000))[:90])]
    guess = {"ball.position.y": 1.2, "ball.restitution": 1}
    found = tb.fit_scene(path, {"ball": tb.Track(track.time + 7, track.position)}, guess, start=7)
    assert list(found.values.values()) == approx([1.5, 0.8], rel=2e-3)
    assert found.run["ball"].position[0] == approx((0, 1.5), abs=3e-3)


def test_chaos_is_followed_by_two_tracks_one_of_them_off_centre():
    """Point masses of 1 and 0.6 kg on rods of 0.3 m. The upper rod's middle is tracked."""

    def slope(_, state):
        angles, rates = state[:2], state[2:]
        apart, share = angles[0] - angles[1], 0.6 / 1.6
        inertia = [[1, share * math.cos(apart)], [math.cos(apart), 1]]
        whirl = rates[::-1] ** 2 * math.sin(apart) * (-share, 1)
        return [*rates, *np.linalg.solve(inertia, whirl - G / 0.3 * np.sin(angles))]

    def rod(angle):
        return 0.3 * np.array([np.sin(angle), -np.cos(angle)]).T

    def build(upper, lower, mass):
        world = tb.World()
        first = world.add_circle(rod(upper), 0.01, mass=1, inertia=1e-7)
        second = world.add_circle(rod(upper) + rod(lower), 0.01, mass=mass, name="tip")
        world.add_hinge(None, first, at=(0, 0))
        world.add_rod(first, second)
        return world, {"middle": (first, rod(upper) / 2)}

    time, rng = np.arange(180) / 60, np.random.default_rng(0)
    true = solve_ivp(slope, (0, 3), (2.2, 2.6, 0, 0), "DOP853", time, rtol=1e-10, atol=1e-10).y
    paths = {"middle": rod(true[0]) / 2, "tip": rod(true[0]) + rod(true[1])}
    tracks = {n: tb.Track(time, p + rng.normal(0, 0.002, p.shape)) for n, p in paths.items()}
    tracks["middle"] = tracks["middle"][::2]
    found = tb.fit_scene(build, tracks, {"upper": 2.1, "lower": 2.7, "mass": 1})
    assert list(found.values.values()) == approx([2.2, 2.6, 0.6], rel=0.005)
    assert found.rms < 0.0032


def test_guess_with_which_a_block_sticks_is_left_behind():
    time, pull = np.arange(30) / 30, G * np.array([math.sin(0.4), -math.cos(0.4)])

    def build(friction):
        world = tb.World(gravity=pull)
        world.add_ground(-0.05, friction=friction)
        world.add_box((0, 0), (0.2, 0.1), friction=friction, name="block")
        return world

    track = tb.Track(time, np.outer(time**2 / 2, (pull @ (1, 0.25), 0)))
    found = tb.fit_scene(
        build, {"block": track}, {"friction": 0.6}, roll_error_deg=0, scale_error=0
    )
    assert found.values["friction"] == approx(0.25, rel=1e-3)


def test_what_the_data_cannot_tell_apart_is_named():
    def build(length, b, mass, amplitude_deg, friction):
        world = hanging_bob(length, b / mass, amplitude_deg)
        world.add_ground(-10, friction=friction)
        return world

    guess = {"length": 0.7, "b": 0.1, "mass": 2, "amplitude_deg": 40, "friction": 0.3}
    found = tb.fit_scene(build, swing(), guess)
    assert found.unknown == (("b", "mass"), ("friction",))
    assert found.intervals["mass"] == (-math.inf, math.inf)
    assert found.intervals["length"] == approx((SETUP.truth["length"],) * 2, rel=1e-3)
    assert "cannot tell b and mass apart" in str(found)


def test_scene_that_does_not_fit_says_so_and_keeps_to_its_bounds():
    def build(length):
        assert 2 <= length <= 3
        return hanging_bob(length, 0, 40)

    tracks = {"bob": swing()["bob"][:60]}
    found = tb.fit_scene(build, tracks, {"length": 3}, bounds={"length": (2, 3)})
    assert "misses by" in found.reason
    assert "The scene does not fit" in str(found)


def test_value_at_its_bound_is_noted_and_its_interval_ends_there():
    most = 0.9 * SETUP.truth["damping"]
    found = tb.fit_scene(hanging_bob, swing(), GUESS, bounds={"damping": (0, most)})
    assert found.intervals["damping"][1] == most
    assert f"damping is at its bound of {most:g}" in " ".join(found.notes)


def test_scene_that_lacks_a_small_effect_gets_a_note():
    track = Experiment(coefficient=0.02, noise=5e-4).track()

    def build(vx, vy):
        world = tb.World()
        world.add_circle((0, 1.5), 0.02, velocity=(vx, vy), name="ball")
        return world

    found = tb.fit_scene(build, {"ball": track}, {"vx": 1, "vy": 1})
    assert "the scene lacks something" in " ".join(found.notes)


def test_runs_share_the_cores_and_stop_at_ctrl_c(monkeypatch):
    """Two runs must be under way at once to pass the barrier, and would then take hours."""
    monkeypatch.setattr(simulation, "usable_cores", lambda: 2)
    together = threading.Barrier(2, lambda: signal.raise_signal(signal.SIGINT), timeout=20)
    workers = set()

    def field(position, velocity, mass):
        if (worker := threading.current_thread()) not in workers:
            workers.add(worker)
            together.wait()
        return 0 * position

    def build(length):
        world = hanging_bob(length, 0, 40)
        world.add_field(field)
        return world

    time = np.array([0, 1e4])
    with pytest.raises(KeyboardInterrupt):
        simulation.Simulation(build, {}, ["bob"], time, 1e-5)(time, {"length": np.ones((9, 1))})
    for worker in workers:
        worker.join(20)
    assert [worker.is_alive() for worker in workers] == [False, False]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"guess": GUESS | {"length": -1}}, "with the guess length = -1, .*radius is -0.05"),
        ({"guess": {"length": 1}}, "missing a required argument: 'damping'"),
        ({"guess": GUESS | {"length": "1"}}, r"guess\['length'\] is the text"),
        ({"tracks": {"bop": swing()["bob"]}}, "Did you mean 'bob'"),
        ({"tracks": swing()["bob"]}, "Give a dict"),
        ({"build": lambda **_: None}, "Return the World"),
        ({"build": "pendulum", "guess": {"single.mas": 1}}, "Did you mean 'mass'"),
        ({"build": "ball", "guess": {"ball.velocity": (1, 3)}}, '"ball.velocity.x" and'),
        ({"bounds": {"length": (1, 2)}}, "around the guess of 0.7"),
        ({"start": 1}, "the tracks begin at 0 s"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(tb.InputError, match=message):
        tb.fit_scene(**{"build": hanging_bob, "tracks": swing(), "guess": GUESS} | changes)
