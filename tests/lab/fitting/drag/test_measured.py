"""Other people's video tracks, against fits made with SciPy alone.

The files are not ours to ship. Set TUMBLE_MEASURED_DATA to a folder that holds them.
"""

import os
from pathlib import Path

import pytest
from pytest import approx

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
