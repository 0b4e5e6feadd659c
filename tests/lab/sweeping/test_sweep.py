import functools
import math
import os
import subprocess
import sys
import threading
import time
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

import tumble as tb


def area(width, height):
    return {"area": width * height}


def root(x):
    if np.any(np.asarray(x) % 1000 == 7):
        raise ValueError("unlucky")
    return {"root": np.sqrt(x)}


def test_a_grid_comes_in_order_with_the_last_name_changing_fastest():
    table = tb.sweep(area, {"width": [3, 1, 2], "height": [0.5, 4]}, workers=1)
    assert list(table) == ["width", "height", "area", "error"]
    expected = [[w, h, w * h] for w, h in product([3, 1, 2], [0.5, 4])]
    assert table[["width", "height", "area"]].to_numpy().tolist() == expected
    assert table["error"].isna().all()


def test_rows_are_taken_as_given_and_reach_the_function_as_plain_values():
    def plain(n, word, on):
        return {"plain": (type(n), type(word), type(on)) == (int, str, bool), "length": len(word)}

    rows = [{"n": 2, "word": "sand", "on": True}, {"n": 1, "word": "air", "on": False}]
    table = tb.sweep(plain, rows, workers=1)
    assert (table["plain"].tolist(), table["length"].tolist()) == ([1, 1], [4, 3])
    assert_frame_equal(tb.sweep(plain, pd.DataFrame(rows, index=[9, 4]), workers=1), table)


def test_a_sobol_sample_puts_one_point_in_each_cell_and_follows_its_seed():
    def sample(seed):
        ranges = {"width": (0, 8), "fixed": 3, "height": (-8, 0)}
        return tb.sweep(lambda **_: {"one": 1}, ranges, samples=64, seed=seed, workers=1)

    table = sample(0)
    assert len(table[["width", "height"]].map(math.floor).drop_duplicates()) == 64
    assert table["width"].between(0, 8).all()
    assert table["height"].between(-8, 0).all()
    assert set(table["fixed"]) == {3}
    assert table.equals(sample(0))
    assert not table.equals(sample(1))


def test_vectorised_throws_in_two_processes_have_the_range_of_theory():
    def flight(speed, angle_deg):
        return {"range": tb.throw(speed, angle_deg).range}

    grid = {"speed": np.linspace(1, 50, 1000), "angle_deg": range(1, 90)}
    table = tb.sweep(flight, grid, vectorized=True, workers=2)
    speed, angle = np.repeat(grid["speed"], 89), np.radians(np.tile(grid["angle_deg"], 1000))
    assert np.allclose(table["range"], speed**2 * np.sin(2 * angle) / 9.81, rtol=1e-12)


def test_the_order_does_not_depend_on_which_worker_is_quicker():
    def uneven(x):
        time.sleep(0.3 * (x % 5 == 0))
        return {"twice": 2 * x, "process": os.getpid()}

    table = tb.sweep(uneven, {"x": range(12)}, workers=2)
    assert table["twice"].tolist() == list(range(0, 24, 2))
    assert len(set(table["process"]) - {os.getpid()}) == 2


@pytest.mark.parametrize("vectorized", [False, True])
def test_only_the_rows_that_raise_fail_and_they_are_counted(vectorized, capsys):
    table = tb.sweep(root, {"x": range(3000)}, vectorized=vectorized, workers=1)
    failed = table["error"].notna()
    assert table["x"][failed].tolist() == [7, 1007, 2007]
    assert set(table["error"][failed]) == {"ValueError: unlucky"}
    assert table["root"][failed].isna().all()
    assert (table["root"][~failed] ** 2).tolist() == approx(table["x"][~failed].tolist())
    assert (table.attrs["summary"]["computed"], table.attrs["summary"]["failed"]) == (2997, 3)
    assert "3 failed.\nThe first to fail was row 7 (x=7)" in capsys.readouterr().err


def test_a_row_that_kills_its_worker_fails_alone():
    def fatal(x):
        return {"y": os._exit(1) if x == 5 else x}

    table = tb.sweep(fatal, {"x": range(12)}, workers=2)
    assert table["y"].dropna().tolist() == [x for x in range(12) if x != 5]
    assert table["error"][5].startswith("WorkerDied")


def test_a_worker_that_dies_once_costs_no_row(tmp_path):
    def unlucky(x):
        if x == 1 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return {"y": x}

    assert tb.sweep(unlucky, {"x": range(4)}, workers=2)["y"].tolist() == [0, 1, 2, 3]


def test_what_a_function_caches_lasts_in_each_worker():
    @functools.cache
    def prepared(depth):
        return prepared(depth - 1) if depth else time.perf_counter()

    table = tb.sweep(lambda x: {"when": prepared(3)}, {"x": range(200)}, workers=2)
    assert table["when"].count() == 200
    assert table["when"].nunique() <= 2


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import tumble as tb\n"
        "print('once')\n"
        "offset = 10\n"
        "print(tb.sweep(lambda x: {'y': x + offset}, {'x': [1, 2]}, workers=2).y.tolist())\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("once\n[11.0, 12.0]\n", "")


@pytest.mark.parametrize(
    ("result", "vectorized", "message"),
    [
        (2.5, False, "returned 2.5"),
        ({"y": "far"}, False, "y is 'far'"),
        ({"y": [1, 2]}, False, "one number"),
        ({"y": 1.0}, True, "one number for each row"),
        ({"x": 1}, False, "no input has"),
    ],
)
def test_a_result_that_is_not_numbers_is_the_rows_error(result, vectorized, message):
    table = tb.sweep(lambda x: result, {"x": [1, 2, 3]}, vectorized=vectorized, workers=1)
    assert table["error"].str.contains(message, regex=False).all()


WIDE = {"width": np.broadcast_to(1, 10**7), "height": np.broadcast_to(1, 10**7)}


@pytest.mark.parametrize(
    ("over", "options", "message"),
    [
        ({}, {}, "nothing to vary"),
        ([1, 2], {}, "Cannot sweep over"),
        ({"width": [], "height": 1}, {}, "width has no values"),
        ({"width": [1, "a"], "height": 1}, {}, "width holds 'a'"),
        ({"width": [(1, 2)], "height": 1}, {}, r"width holds \(1, 2\)"),
        ({"width": np.ones((2, 2)), "height": 1}, {}, "flat list"),
        ({"width": range(10**13), "height": 1}, {}, "Give width fewer values"),
        ([{"width": 1, "height": 2}, {"width": 1}], {}, "height is missing or NaN in 1 of 2"),
        ({"width": [1], "heigth": [1]}, {}, r"takes \(width, height\)"),
        ({"error": [1]}, {}, "called 'error'"),
        ({"width": (2, 1), "height": 1}, {"samples": 8}, "low, high"),
        ({"width": (1, 2), "height": 1}, {"samples": 0}, "samples is 0"),
        ({"width": 1, "height": 1}, {"workers": 0}, "workers is 0"),
        ({"width": 1, "height": 1}, {"client": "tcp"}, "client is 'tcp'"),
        ({"width": 1, "height": 1}, {"load": False}, "need a folder"),
        (WIDE, {}, "100,000,000,000,000 rows needs"),
        (WIDE, {"out": "runs", "load": False}, "will not fit"),
    ],
)
def test_bad_input_is_refused_before_any_work(over, options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(tb.InputError, match=message):
        tb.sweep(area, over, **options)
    assert not list(tmp_path.iterdir())


def test_a_function_that_cannot_be_sent_runs_with_one_worker():
    lock = threading.Lock()

    def locked(x):
        with lock:
            return {"y": x}

    with pytest.raises(tb.InputError, match="workers=1"):
        tb.sweep(locked, {"x": [1]})
    assert tb.sweep(locked, {"x": [1]}, workers=1)["y"].tolist() == [1]
