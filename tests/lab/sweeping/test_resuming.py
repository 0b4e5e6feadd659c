import errno
import math
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from pandas.testing import assert_frame_equal
from pyarrow import parquet

import tumble as tb
from tumble.lab.sweeping.store import PART_ROWS

GOLDEN = Path(__file__).parent / "golden" / "sweep-1"
GRID = {"x": [1, 2, 3], "word": ["a", "bc"]}

ROW_SECONDS, ROWS = 0.04, 200
SCRIPT = f"""
import math, sys, time
import tumble as tb

def slow(x):
    time.sleep({ROW_SECONDS})
    with open("calls", "a") as calls:
        calls.write(f"{{x}}\\n")
    return {{"sine": math.sin(x)}}

tb.sweep(slow, {{"x": range({ROWS})}}, out="runs", workers=2).to_pickle("table.pickle")
"""


def lengths(x, word):
    return {"y": x * len(word)}


def broken(x, word):
    return {"y": 1 / (x - 2)}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("how", ["SIGKILL", "Ctrl-C"])
def test_a_stopped_sweep_resumes_to_the_same_table(how, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command, calls = [sys.executable, "script.py"], tmp_path / "calls"
    calls.touch()
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as first:
        wait_until(lambda: len(calls.read_text().split()) > 0.8 * ROWS)
        workers = psutil.Process(first.pid).children()
        if how == "SIGKILL":
            first.kill()
        else:
            os.killpg(first.pid, signal.SIGINT)
    wait_until(lambda: all(map(has_ended, workers)))
    assert not (tmp_path / "table.pickle").exists()

    subprocess.run(command, cwd=tmp_path, check=True)
    table = pd.read_pickle(tmp_path / "table.pickle")
    unbroken = tb.sweep(lambda x: {"sine": math.sin(x)}, {"x": range(ROWS)}, workers=1)
    assert_frame_equal(table, unbroken, check_exact=True)
    # Starting again from nothing would repeat over 6 s.
    repeated = Counter(calls.read_text().split()).total() - ROWS
    assert repeated * ROW_SECONDS < (4 if how == "SIGKILL" else 2)


def test_failed_rows_are_tried_again_and_no_others(tmp_path):
    def needs_a_file(x):
        with (tmp_path / "calls").open("a") as calls:
            calls.write(f"{x} ")
        return {"y": len((tmp_path / "file").read_text()) if x % 2 else 0}

    def run():
        return tb.sweep(needs_a_file, {"x": range(4)}, out=tmp_path / "runs", workers=1)

    assert run()["error"].notna().tolist() == [False, True, False, True]
    (tmp_path / "file").write_text("abc")
    table = run()
    assert (table["y"].tolist(), table["error"].count()) == ([0, 3, 0, 3], 0)
    assert (table.attrs["summary"]["kept"], table.attrs["summary"]["computed"]) == (2, 2)
    assert_frame_equal(run(), table)
    assert (tmp_path / "calls").read_text() == "0 1 2 3 1 3 "


@pytest.mark.parametrize(
    ("function", "grid", "options", "message"),
    [
        (lengths, GRID, {}, "different function"),
        (broken, GRID | {"x": [1, 2, 4]}, {}, "different grid: 6 rows of x, word"),
        (broken, dict(reversed(GRID.items())), {"keep_finished": True}, "different grid"),
        (lambda x, word: {"z": 1}, GRID, {"keep_finished": True}, "now returns z"),
    ],
)
def test_another_sweeps_folder_is_refused_and_untouched(function, grid, options, message, tmp_path):
    tb.sweep(broken, GRID, out=tmp_path, workers=1)
    before = contents(tmp_path)
    with pytest.raises(tb.InputError, match=message):
        tb.sweep(function, grid, out=tmp_path, workers=1, **options)
    assert contents(tmp_path) == before


def test_a_mended_function_takes_over_the_finished_rows(tmp_path):
    tb.sweep(broken, GRID, out=tmp_path, workers=1)
    table = tb.sweep(lengths, GRID, out=tmp_path, workers=1, keep_finished=True)
    assert table["y"].tolist() == [-1, -1, 2, 4, 1, 1]
    assert_frame_equal(tb.sweep(lengths, GRID, out=tmp_path, workers=1), table)


def test_a_folder_of_the_first_format_still_resumes(tmp_path):
    folder = shutil.copytree(GOLDEN, tmp_path / "runs")
    table = tb.sweep(lengths, GRID, out=folder, workers=1, keep_finished=True)
    assert table["y"].tolist() == [-1, -1, 2, 4, 1, 1]


def test_the_folder_reads_as_one_table_even_if_a_whole_part_failed(tmp_path):
    def late(x):
        return {"y": x} if x >= PART_ROWS else {}

    grid = {"x": range(PART_ROWS + 2)}
    empty = tb.sweep(late, grid, out=tmp_path, workers=1, load=False)
    table = pd.read_parquet(tmp_path)
    assert (list(empty), len(empty)) == (list(table), 0)
    assert table["x"].tolist() == list(grid["x"])
    assert table["y"].dropna().tolist() == [PART_ROWS, PART_ROWS + 1]


def test_a_full_disk_keeps_the_parts_already_written(tmp_path, monkeypatch):
    write = parquet.write_table

    def fills_up(table, path, **options):
        write(table, path, **options)
        if table["x"][0].as_py():
            os.truncate(path, 100)
            raise OSError(errno.ENOSPC, "No space left on device")

    def run():
        grid = {"x": range(2 * PART_ROWS)}
        return tb.sweep(lambda x: {"y": -x}, grid, vectorized=True, out=tmp_path, workers=1)

    with monkeypatch.context() as patch:
        patch.setattr(parquet, "write_table", fills_up)
        with pytest.raises(tb.InputError, match="Free some space"):
            run()
    table = run()
    assert table.attrs["summary"]["kept"] == PART_ROWS
    assert np.array_equal(table["y"], -np.arange(2 * PART_ROWS))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("part-00000000.parquet", "PAR1", "part-00000000.parquet is damaged. Delete it"),
        ("_sweep.json", "{", "_sweep.json is damaged"),
        ("_sweep.json", '{"format": "tumble sweep 2"}', "later version"),
    ],
)
def test_a_damaged_folder_is_named(name, text, message, tmp_path):
    tb.sweep(lengths, GRID, out=tmp_path, workers=1)
    (tmp_path / name).write_text(text)
    with pytest.raises(tb.InputError, match=message):
        tb.sweep(lengths, GRID, out=tmp_path, workers=1)


def test_a_folder_or_file_of_the_users_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for out, message in (tmp_path, "holds 'notes.txt'"), (tmp_path / "notes.txt", "is a file"):
        with pytest.raises(tb.InputError, match=message):
            tb.sweep(lengths, GRID, out=out, workers=1)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_two_sweeps_cannot_share_a_folder(tmp_path):
    def intrudes(x):
        return {"rows": len(tb.sweep(lengths, GRID, out=tmp_path, workers=1))}

    assert "Another sweep" in tb.sweep(intrudes, {"x": 1}, out=tmp_path, workers=1)["error"][0]
