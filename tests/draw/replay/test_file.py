"""The replay page as a file: its size, and what it refuses."""

import re

import numpy as np
import pytest

import tumble as tb
from tumble import draw
from tumble.recording.energy import Energy
from tumble.recording.sand import GRAIN, SandRecord


def dust(grains, time):
    """Grains that are somewhere new in every row: the hardest sand to compress."""
    random = np.random.default_rng(0)
    rows = np.zeros((min(len(time), 601), grains), GRAIN)
    rows["position"] = random.random((*rows.shape, 2))
    rows["radius"], rows["serial"] = 0.005, np.arange(1, grains + 1)
    sand = SandRecord(1, "dust", None, None, [rows[i % len(rows)] for i in range(len(time))])
    energy = Energy(*np.zeros((9, len(time))))
    return tb.Recording(time, [], np.empty((len(time), 0, 6)), energy, sands=[sand])


def test_ten_seconds_of_five_thousand_grains_take_under_ten_megabytes(tmp_path):
    page = dust(5000, np.arange(601) / 60).animate(tmp_path / "dust.html")
    assert page.stat().st_size < 10e6


@pytest.mark.parametrize(
    ("grains", "time", "message"),
    [
        (5000, np.arange(3601) / 30, "numbers"),
        (1, np.array([0, 1e7]), "would play for"),
        (1, np.array([0, 1e-3]), "would play for"),
    ],
)
def test_too_much_is_refused_with_a_speed_that_fits(tmp_path, grains, time, message):
    run = dust(grains, time)
    with pytest.raises(tb.TumbleError, match=message) as caught:
        run.animate(tmp_path / "a.html")
    assert list(tmp_path.iterdir()) == []
    speed = float(re.search(r"Use speed=(\S+)\.$", str(caught.value))[1])
    assert speed == draw.replay_speed(run)
    draw.replay.schedule.schedule(run, speed)


def test_one_instant_shows_in_a_notebook_as_text():
    assert dust(1, np.zeros(1))._repr_html_() is None


def test_an_empty_world_and_an_empty_sand_have_a_page(tmp_path):
    assert tb.World().run(0.1).animate(tmp_path / "a.html").exists()
    assert dust(0, np.arange(3.0)).animate(tmp_path / "b.html").exists()
