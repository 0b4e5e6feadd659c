"""Other people's video tracks, against fits made with SciPy alone.

The files are not ours to ship. Set TUMBLE_MEASURED_DATA to a folder that holds them.
"""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tumble.cli import main
from tumble.lab.fitting.drag.analysis import fit
from tumble.lab.reading.tracks import read_track

FOLDER = os.environ.get("TUMBLE_MEASURED_DATA", "")
pytestmark = pytest.mark.skipif(not FOLDER, reason="TUMBLE_MEASURED_DATA is not set")


def read(name, **options):
    return read_track(Path(FOLDER, name), **options)


def bounce():
    return read("rebond-table.csv", columns="y,_", fps=100, scale=0.001505, y_down=True)


@pytest.mark.parametrize(
    ("name", "options", "rms", "drag"),
    [
        ("feather.txt", {}, (0.4301, 0.0706, 0.0399), (1.0847, 0.23051)),
        ("Ball_drops_data.csv", {"run": 1}, (2.560, 0.1208, 0.2751), (0.5731, 0.05137)),
        ("Ball_drops_data.csv", {"run": 2}, (3.150, 0.0892, 0.2713), (0.5907, 0.05290)),
        ("data2_avimeca3.txt", {}, (0.0086, 0.0077, 0.0078), (0.0705, 0.0259)),
        ("data1_avimeca3.txt", {"scale": 0.01}, (0.0470, 0.0191, 0.0218), (0.1659, 0.03736)),
    ],
)
def test_track_gives_its_reference_fit(name, options, rms, drag):
    result = fit(read(name, **options))
    assert result.best is not None
    assert [result[law].rms for law in result] == approx(rms, rel=0.02)
    assert (result["linear"].drag.b, result["quadratic"].drag.c) == approx(drag, rel=0.02)


def test_bounce_gives_its_reference_fit():
    result = fit(bounce()[15:])
    assert [result[law].rms for law in result] == approx((0.0146, 0.0049, 0.0036), rel=0.02)
    assert [result[law].restitution for law in result] == approx((0.769, 0.887, 0.918), rel=0.02)
    assert (result["linear"].drag.b, result["quadratic"].drag.c) == approx(
        (0.4235, 0.132), rel=0.02
    )


def test_held_rows_hardly_change_the_bounce():
    model = fit(bounce())["quadratic"]
    assert (model.drag.c, model.restitution) == approx((0.132, 0.918), rel=0.03)


def test_shuttlecock_is_quadratic():
    result = fit(read("feather.txt"))
    assert (result.best, result.rivals) == ("quadratic", ())


def test_centimetres_taken_for_metres_are_reported():
    result = fit(read("data1_avimeca3.txt"))
    assert result.best is None
    assert "about 100 times too large" in result.reason


def test_pendulum_gives_its_reference_fit():
    found = tb.fit_experiment(read("pendulum_1m.txt"), "pendulum")
    assert found.values["angular_frequency"] ** 2 == approx(9.785, rel=0.001)
    assert found.rms < 0.002  # linear damping alone gives 2.7 mm


def test_pendulum_goes_from_its_video_to_its_frequency_in_one_command(tmp_path, capsys):
    marks = ["--at", "118.6,217.4", "--size", "23", "--scale", "0.0025", "--overlay", "none"]
    video = str(Path(FOLDER, "video/pendulum.mp4"))
    assert main(["fit", video, *marks, "--out", str(tmp_path), "--json"]) == 0
    (found,) = json.loads(capsys.readouterr().out)["tracks"]
    assert found["experiment"] == "pendulum"
    assert found["values"]["angular_frequency"] == approx(4.861, rel=0.005)


def test_pucks_give_their_reference_fit():
    pucks = tb.read_tracks(Path(FOLDER, "pucks_2d.csv"), columns="t,x1,y1,x2,y2", scale=0.01)
    values = tb.fit_experiment(pucks, "collision").values
    found = [values[name] for name in ("contact_time", "restitution", "mass_ratio")]
    assert found == approx([0.175, 0.854, 0.978], rel=0.005)


def test_double_pendulum_is_followed_through_its_chaos():
    tip, elbow = tb.read_tracks(Path(FOLDER, "double_pendulum.csv"), scale=0.09174 / 445)

    def arms(elbow, tip):
        return np.array([elbow, tip - elbow]) @ (1, 1j)

    def xy(point):
        return point.real, point.imag

    measured = arms(elbow.position, tip.position)
    lengths = np.abs(measured).mean(axis=1)

    def build(**values):
        world, holder, joint, velocity, markers = tb.World(), None, 0j, 0j, {}
        for name, length in zip(("elbow", "tip"), lengths, strict=True):
            angle, spin, mass, share, spread, drag, rub = (
                values.get(f"{name} {key}", 1) for key in ("angle", "spin", "mass", *rest)
            )
            arm = length * np.exp(1j * angle)
            body = world.add_circle(
                xy(joint + share * arm),
                0.01,
                mass=mass,
                inertia=mass * spread * length**2,
                velocity=xy(velocity + 1j * spin * share * arm),
                angular_velocity=spin,
                drag=tb.LinearDrag(drag),
            )
            world.add_hinge(holder, body, at=xy(joint), max_torque=rub)
            holder, joint, velocity = body, joint + arm, velocity + 1j * spin * arm
            markers[name] = body, xy(joint)
        return world, markers

    rest = {"share": 0.5, "spread": 0.1, "drag": 0.1, "rub": 0.001}
    guess = {"tip mass": 1}
    for name, angle in zip(("elbow", "tip"), np.angle(measured[:, 0]), strict=True):
        guess |= {f"{name} {key}": one for key, one in {"angle": angle, "spin": 0, **rest}.items()}
    found = tb.fit_scene(build, {"elbow": elbow, "tip": tip}, guess)
    fitted = arms(*(found.position_at(tip.time, name) for name in ("elbow", "tip")))
    assert np.sqrt(np.mean(np.angle(fitted / measured) ** 2)) < 0.03
