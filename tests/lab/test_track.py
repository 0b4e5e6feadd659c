import dataclasses
import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure

from tumble import InputError
from tumble.lab.track import Track


def test_plain_numbers_are_heights():
    track = Track([0, 1, 2], [5, 4, 1], name="drop")
    assert track.height_only
    assert track.position.tolist() == [[0, 5], [0, 4], [0, 1]]
    assert repr(track) == "<Track 'drop': 3 heights, 0 to 2 s>"
    assert not Track([0, 1], [(0, 5), (0, 4)]).height_only


@pytest.mark.parametrize("pick", [slice(1, None), [1, 2], np.array([False, True, True])])
def test_a_stretch_keeps_its_times_and_its_kind(pick):
    rest = Track([0, 1, 2], [5, 4, 1], "drop", "drop.csv", 2)[pick]
    assert (len(rest), rest.height_only, rest.name, rest.source.stem) == (2, True, "drop", "drop")
    assert rest.time.tolist() == [1, 2]
    assert rest.position[:, 1].tolist() == [4, 1]


@pytest.mark.parametrize("pick", [1, slice(5, None), slice(0.5, 2), "time"])
def test_what_is_no_stretch_is_refused(pick):
    with pytest.raises(InputError, match=r"track\[15:\]"):
        Track([0, 1, 2], [5, 4, 1])[pick]


def test_a_track_is_frozen_and_leaves_its_arguments_alone():
    time = np.array([0.0, 1.0])
    track = Track(time, [5, 4])
    time[0] = -1
    assert pickle.loads(pickle.dumps(track)).time[0] == track.time[0] == 0
    with pytest.raises(ValueError, match="read-only"):
        track.position[0, 1] = 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        track.name = "other"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1, 1], [5, 4, 1]), r"time\[2\] is 1, after 1"),
        (([], []), "list of times"),
        (([0, 1], [5, np.nan]), r"position\[1\] is nan"),
        (([0, 1, 2], [[0, 1, 2], [5, 4, 1]]), r"shape \(2, 3\)"),
        (([0], [5], 7), "name is 7"),
        (([0], [5], "", None, -1), "skipped is -1"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Track(*arguments)


def test_the_velocity_of_a_parabola_is_exact_at_uneven_times():
    time = np.array([0, 0.1, 0.3, 0.35, 0.7])
    track = Track(time, np.column_stack([3 * time, 4 * time - 5 * time**2]))
    assert track.velocity == pytest.approx(np.column_stack([3 + 0 * time, 4 - 10 * time]))
    assert track.speed[0] == pytest.approx(5)
    with pytest.raises(InputError, match="at least two"):
        _ = track[:1].velocity


def test_a_track_plots_its_path_or_else_its_height_against_time(tmp_path):
    for position, drawn in ([(7, 5), (8, 4)], [[7, 5], [8, 4]]), ([5, 4], [[0, 5], [1, 4]]):
        track = Track([0, 1], position, name="$a^$")
        assert track.plot(Figure().add_subplot()).lines[0].get_xydata().tolist() == drawn
    assert track.save_plot(tmp_path / "track.png").read_bytes().startswith(b"\x89PNG")
