"""`tumble track`, with options and with clicks."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from matplotlib import pyplot
from pytest import approx

import tumble as tb
from benchmarks.filming import Sprite, ball
from tests.lab.video.films import FRAME, SIZE, TIMES, film, thrown
from tumble.cli.app import run_command

SHOT = film(
    Sprite(ball(SIZE), thrown),
    Sprite(ball(SIZE, (30, 40, 200)), lambda time: (290 - 300 * time, 100)),
    times=TIMES[:8],
)
HINT = ["--at", "30,170", "--size", "16", "--scale", "0.01"]
PATIENCE = 60  # seconds, after which a test that hangs fails


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return SHOT.save(tmp_path_factory.mktemp("clips") / "throw.mp4")


@pytest.fixture(autouse=True)
def _in_a_folder_with_the_clip(saved, tmp_path, monkeypatch):
    shutil.copy(saved, tmp_path)
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")


def in_metres(sprite):
    return 0.01 * (SHOT.pixels(sprite) * (1, -1) + (0, FRAME[1]))


def test_the_table_of_two_objects_reads_back(capsys):
    names = ["--name", "ball", "--name", "puck, blue"]
    assert run_command(["track", "throw.mp4", *HINT, "--at", "290,100", *names]) == 0
    assert "ball: found in 8 frames from 0.000 to 0.233 s, lost in 0." in capsys.readouterr().out
    tracks = tb.read_tracks("tumble-track/throw.csv")
    assert [track.name for track in tracks] == ["ball", "puck, blue"]
    for sprite, track in enumerate(tracks):
        assert track.time == approx(SHOT.times)
        assert track.position == approx(in_metres(sprite), abs=0.006)
    assert pyplot.imread("tumble-track/throw.png").std() > 0.1


def test_one_bad_clip_does_not_stop_a_folder(tmp_path, capsys):
    (tmp_path / "broken.MOV").write_text("not a film")
    (tmp_path / "notes.txt").write_text("not even named like one")
    shutil.copy("throw.mp4", "throw.mov")
    assert run_command(["track", ".", *HINT, "--json"]) == 1
    output = capsys.readouterr()
    assert "broken.MOV is not a video" in output.err
    assert ["error" in one for one in json.loads(output.out)] == [True, False, False]
    assert {path.name for path in tmp_path.glob("*/*.csv")} == {"throw.csv", "throw-2.csv"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "no window can open"),
        (HINT[:4], "there is no scale"),
        (HINT[:2], "no --size"),
        (["--at", "30"], "--at is '30'. Give 2 numbers"),
        (["--at", "400,9", *HINT[2:]], "Pass --at with x from the left"),
        ([*HINT, "--first", "99"], "--first 99 is past the end"),
    ],
)
def test_a_mistake_is_one_line_in_terms_of_options_and_leaves_nothing(
    options, message, tmp_path, capsys
):
    assert run_command(["track", "throw.mp4", *options]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.name for path in tmp_path.iterdir()] == ["throw.mp4"]


def test_preview_draws_a_frame_and_needs_no_point(tmp_path):
    assert run_command(["track", "throw.mp4", "--preview", "--first", "3"]) == 0
    assert [path.name for path in tmp_path.glob("*/[!.]*")] == ["throw-frame-3.png"]


@pytest.fixture
def window(x_server, system_program):
    """The command with its window open, and a function that runs xdotool on that window."""
    environment = {**os.environ, "DISPLAY": x_server}
    environment.pop("MPLBACKEND", None)

    def xdotool(*words):
        command = [system_program("xdotool"), *map(str, words)]
        return subprocess.check_output(command, env=environment, timeout=PATIENCE, text=True)

    command = [sys.executable, "-m", "tumble", "track", "throw.mp4"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = xdotool("search", "--sync", "--onlyvisible", "--name", "tumble track").strip()
            xdotool("windowfocus", "--sync", found)
            time.sleep(0.5)  # for the first picture, which places the axes
            yield (
                process,
                lambda verb, *words: xdotool(verb, *["--window"] * bool(words), found, *words),
            )
        finally:
            process.kill()


def test_clicks_on_the_object_and_a_ruler_give_the_track(window):
    process, do = window
    stretch = int(do("getwindowgeometry").split("Geometry: ")[1].split("x")[0]) / 1000

    def click(x, y):
        zoom = 910 / FRAME[0]  # the axes are 910 by 574 at (70, 49), in a window 1000 wide
        across, down = 70 + zoom * (x + 0.5), 49 + 574 / 2 + zoom * (y + 0.5 - FRAME[1] / 2)
        do("mousemove", round(stretch * across), round(stretch * down), "click", 1)

    do("mousemove", 500, 300, "key", "Right", "Right", "Right", "Left")
    x, y = SHOT.pixels()[2]
    click(200, 20)
    do("mousemove", 500, 300, "key", "BackSpace")
    for point in (x, y), (x + SIZE / 2, y), (10, 10), (310, 10):
        click(*point)
    do("mousemove", 500, 300, "key", "3", "comma", "0", "Return")
    assert process.wait(PATIENCE) == 0
    assert "without clicking: --first 2 --at " in process.stderr.read()
    track = tb.read_track("tumble-track/throw.csv")
    assert np.abs(track.position - in_metres(0)[2:]).max() < 0.015


def test_ctrl_c_closes_the_window_and_leaves_nothing(window, tmp_path):
    process, _ = window
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 130
    assert [path.name for path in tmp_path.iterdir()] == ["throw.mp4"]
