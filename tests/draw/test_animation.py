import re

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.draw.recordings import at_rest, ball, box, circle, coasting, pyramid, record
from tumble import InputError, draw


def play(path):
    """Each frame's delay in seconds, and a mask of its pure red pixels."""
    with Image.open(path) as gif:
        for frame in ImageSequence.Iterator(gif):
            red, green, _ = np.moveaxis(np.asarray(frame.convert("RGB")), -1, 0)
            yield frame.info["duration"] / 1000, (red == 255) & (green == 0)


def puck(duration, distance=4.0):
    time = np.linspace(0, duration, 3)
    motion = coasting(time, (0, 0, 0), (distance / duration, 0, 0))
    return record(time, (box("puck", 0.5, 0.5, color="red", named=False), motion))


@pytest.mark.parametrize(("duration", "speed"), [(0.2, 1), (0.37, 1), (30, 100), (0.003, 0.01)])
def test_it_plays_for_the_simulated_time(tmp_path, duration, speed):
    delays = [delay for delay, _ in play(puck(duration).animate(tmp_path / "a.gif", speed=speed))]
    assert sum(delays) == pytest.approx(duration / speed)
    assert min(delays) >= 0.02  # browsers stretch anything shorter


def test_a_body_moves_evenly_between_rows_and_leaves_no_smear(tmp_path):
    masks = [mask for _, mask in play(puck(0.4).animate(tmp_path / "a.gif"))]
    x = np.array([np.nonzero(mask)[1].mean() for mask in masks])
    assert (x[:-1] - x[0]) / (x[-1] - x[0]) == pytest.approx(np.arange(19) / 20, abs=0.003)
    areas = [mask.sum() for mask in masks]
    assert max(areas) < 1.05 * min(areas)


def test_a_static_body_vanishes_when_it_is_removed(tmp_path):
    states = np.array([at_rest(), at_rest() * np.nan, at_rest() * np.nan])
    run = record([0, 0.1, 0.2], (box("door", 1, 1, kind="static", color="red"), states))
    frames = list(play(run.animate(tmp_path / "a.gif")))
    assert sum(delay for delay, mask in frames if mask.any()) == pytest.approx(0.1)


def test_still_frames_merge_and_the_paper_stays_white(tmp_path):
    with Image.open(pyramid(3, duration=0.5).animate(tmp_path / "a.gif")) as gif:
        assert gif.n_frames == 6  # one for each reading of the clock
        assert gif.info["loop"] == 0
        assert gif.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_progress_counts_the_frames(tmp_path):
    calls = []
    puck(0.1).animate(tmp_path / "a.gif", progress=lambda *call: calls.append(call))
    assert calls == [(done, 5) for done in range(1, 6)]


def test_an_interrupted_animation_leaves_no_file(tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        puck(1).animate(tmp_path / "a.gif", progress=interrupt)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("run", [puck(3600), puck(0.001), pyramid(100, duration=60)])
def test_a_useless_length_is_refused_with_a_speed_that_works(tmp_path, run):
    def started(done, total):
        raise KeyboardInterrupt

    with pytest.raises(InputError, match="would play for") as refusal:
        run.animate(tmp_path / "a.gif")
    speed = float(re.search(r"Use speed=(.+)\.$", str(refusal.value))[1])
    assert speed == draw.fitting_speed(run)
    with pytest.raises(KeyboardInterrupt):
        run.animate(tmp_path / "a.gif", speed=speed, progress=started)


@pytest.mark.parametrize(
    ("run", "name", "speed", "message"),
    [
        (ball(1), "a.avi", 1, r"a\.avi\. End its name with \.gif"),
        (ball(1), "a.gif", 0, "speed is 0"),
        (ball(1), "a.gif", float("nan"), "speed is nan"),
        (ball(1), "missing/a.gif", 1, "Create its folder"),
        (record([0], (circle("ball", 1), at_rest())), "a.gif", 1, "one instant"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, run, name, speed, message):
    with pytest.raises(InputError, match=message):
        run.animate(tmp_path / name, speed=speed)
    assert not list(tmp_path.iterdir())
