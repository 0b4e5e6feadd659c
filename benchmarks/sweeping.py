"""The Sweeps tables: whole `tumble sweep` commands, and the paper's recipe."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from pyarrow import dataset

from benchmarks.report import figure, print_table

_THROWS = "throw --vary angle_deg=5:84.2:0.8 --vary c=0.001:0.1:0.001 --vary speed=5:54.99:{step}"
_WORLDS = "crater --vary ball.speed=1:12:1 --vary sand.seed=0:2:1"


def _sweep(line: str, out: str, rows: int, one_thread: bool = False) -> tuple[float, float]:
    """Seconds from start to exit, and the most GB that all its processes held at once."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "tumble", "sweep", *line.split(), "--out", out]
        start, peak = time.perf_counter(), 0
        environment = os.environ | ({"OMP_NUM_THREADS": "1"} if one_thread else {})
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        if process.returncode or dataset.dataset(Path(folder, out)).count_rows() != rows:
            raise RuntimeError(f"tumble sweep {line} did not give {rows:,} rows")
    return seconds, peak / 1e9


def throw_rows() -> Iterator[list[str]]:
    _sweep("throw --vary speed=1 --set c=1", "runs", 1)  # so that compiling is not timed
    for job, line, out, rows in (
        ("1,000,000 throws to one Parquet file", _THROWS.format(step=0.5), "runs.parquet", 10**6),
        ("10,000,000 throws to a folder", _THROWS.format(step=0.05), "runs", 10**7),
    ):
        seconds, gigabytes = _sweep(line, out, rows)
        yield [job, figure(seconds), f"{gigabytes:.2f}", ""]


def world_rows() -> Iterator[list[str]]:
    _sweep("crater --vary run.duration=0.1", "runs", 1)
    alone, gigabytes = _sweep(f"{_WORLDS} --workers 1", "runs", 36, one_thread=True)
    yield ["36 craters, one worker on one thread", figure(alone), f"{gigabytes:.2f}", ""]
    for job, workers in ("one worker, whose worlds use every core", 1), ("two workers", 2):
        seconds, gigabytes = _sweep(f"{_WORLDS} --workers {workers}", "runs", 36)
        yield [f"36 craters, {job}", figure(seconds), f"{gigabytes:.2f}", f"{alone / seconds:.2f}"]


def recipe_rows() -> Iterator[list[str]]:
    from tumble.lab.paper import published
    from tumble.lab.paper.grid import build_grid, split
    from tumble.lab.paper.recipe import train

    yield ["the paper", "", f"{published.RMSE:g}"]
    training, test = split(build_grid(), seed=0)
    start = time.perf_counter()
    network = train(training, test, published.EPOCHS, seed=0)
    yield ["tumble", figure(time.perf_counter() - start), f"{network.test_rmse[-1]:.3g}"]


def report() -> None:
    note = (
        "Each is a whole `tumble sweep` command, start-up included. The throws have quadratic drag "
        "and three outputs. Memory is the peak of the resident sizes of all its processes together."
    )
    header = ["job", "seconds", "GB", "times faster"]
    print_table("Sweeps", note, header, chain(throw_rows(), world_rows()))
    note = "1000 epochs in batches of 32, compiling included."
    print_table("The paper's recipe", note, ["", "seconds", "test RMSE, m"], recipe_rows())


if __name__ == "__main__":
    report()
