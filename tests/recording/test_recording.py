import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from tumble import Energy, InputError, NotFoundError, Recording
from tumble.recording import table as recording_table
from tumble.recording.subjects import Subject

TIME = np.arange(4) / 3


def subject(label, kind="dynamic"):
    return Subject(label, named=True, kind=kind, outlines=(), mass=1.0)


def record(subjects, frames, time=TIME):
    return Recording(time, subjects, frames, Energy(np.ones(len(time)), 2 * time, *[0 * time] * 7))


@pytest.fixture
def frames():
    frames = np.random.default_rng(0).normal(size=(4, 4, 6))
    frames[:, 1, 3:5] = (3, -4)
    frames[:2, 3] = np.nan
    return frames


@pytest.fixture
def run(frames):
    subjects = [subject("floor", "static"), subject("ball"), subject("lift", "kinematic")]
    return record([*subjects, subject("late")], frames)


def test_a_name_or_a_handle_gives_that_bodys_motion(run, frames):
    for ball in run["ball"], run[SimpleNamespace(label="ball", serial=1)]:
        assert_array_equal(ball.position, frames[:, 1, :2])
        assert_array_equal(ball.angle, frames[:, 1, 2])
        assert_array_equal(ball.velocity, [(3, -4)] * 4)
        assert_array_equal(ball.angular_velocity, frames[:, 1, 5])
        assert_array_equal(ball.speed, [5] * 4)
    assert "ball" in run
    assert "bat" not in run
    assert list(run) == ["floor", "ball", "lift", "late"]


@pytest.mark.parametrize("indices", [[1, 2, 3], [3, 1], []])
def test_a_group_gives_an_axis_of_bodies_in_its_own_order(run, frames, indices):
    group = SimpleNamespace(
        labels=[run.subjects[index].label for index in indices], serials=indices
    )
    assert_array_equal(run[group].position, frames[:, indices, :2])
    assert run[group].speed.shape == (4, len(indices))


def test_arrays_are_shared_and_read_only(run, frames):
    assert np.shares_memory(run["ball"].position, frames)
    assert_array_equal(run.energy.total, 1 + 2 * TIME)
    for array in run.time, run.energy.kinetic, run["ball"].position, run["ball"].speed:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


def test_an_unknown_name_suggests_the_known_ones(run):
    with pytest.raises(NotFoundError, match=r"'bal'\. Did you mean 'ball'"):
        run["bal"]
    with pytest.raises(NotFoundError, match="Choose from 'floor', 'ball'"):
        run["zeppelin"]
    with pytest.raises(InputError, match="Give a body's name"):
        run[0]


def test_arrays_that_do_not_match_are_refused(frames):
    with pytest.raises(InputError, match=r"\(4, 4, 6\)\. Give \(4, 1, 6\)"):
        record([subject("ball")], frames)
    with pytest.raises(InputError, match="each after the last"):
        record([subject("ball")], frames[:, :1], TIME[::-1])


def test_the_table_has_a_row_for_each_time_and_movable_body_that_exists(run, frames):
    table = run.to_frame()
    assert list(table) == ["time", "body", "x", "y", "angle", "vx", "vy", "angular_velocity"]
    assert list(table.body) == ["ball", "lift"] * 2 + ["ball", "lift", "late"] * 2
    late = table[table.body == "late"]
    assert_array_equal(late.time, TIME[2:])
    assert_array_equal(late.iloc[:, 2:], frames[2:, 3])


@pytest.mark.parametrize("batch", [1, 7, 1000])
def test_the_csv_holds_the_table_to_the_last_bit(run, tmp_path, monkeypatch, batch):
    monkeypatch.setattr(recording_table, "_CSV_BATCH", batch)
    run.to_csv(tmp_path / "run.csv")
    table = pd.read_csv(tmp_path / "run.csv", engine="pyarrow")
    pd.testing.assert_frame_equal(table, run.to_frame(), check_exact=True)


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    names = ["=1+1", "+a", "-a", "@a", 'a, "b"', "bål"]
    record([subject(name) for name in names], np.zeros((4, 6, 6))).to_csv(tmp_path / "run.csv")
    written = pd.read_csv(tmp_path / "run.csv").body[:6]
    assert list(written) == ["'=1+1", "'+a", "'-a", "'@a", 'a, "b"', "bål"]


def test_an_empty_world_gives_an_empty_table(tmp_path):
    run = record([], np.zeros((4, 0, 6)))
    run.to_csv(tmp_path / "run.csv")
    assert pd.read_csv(tmp_path / "run.csv").shape == run.to_frame().shape == (0, 8)


def test_repr_names_the_bodies_and_the_times(run):
    assert repr(run) == "<Recording of 'ball', 'lift', 'late': 4 rows from 0 s to 1 s>"


def test_importing_a_recording_loads_no_heavy_library():
    code = "import sys, tumble.recording.recording; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "numba", "pandas", "pyarrow"} & set(loaded)
