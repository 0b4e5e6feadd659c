import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from pytest import approx

import tumble as tb
from tumble.cli import main


@pytest.fixture
def scheduler():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": True}
    with LocalCluster(n_workers=0, **options) as cluster:
        yield cluster


@pytest.fixture
def workers(scheduler, tmp_path_factory):
    """Two processes, each in a folder of its own, that nothing restarts."""
    command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address]
    command += ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"]
    started = [subprocess.Popen(command, cwd=tmp_path_factory.mktemp("worker")) for _ in range(2)]
    try:
        scheduler.wait_for_workers(2, timeout=120)
        yield started
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_sweep_outlives_the_death_of_one_of_two_workers(scheduler, workers, tmp_path):
    victim, survivor = (process.pid for process in workers)

    def square(x):
        time.sleep(0.02)
        if x > 60 and os.getpid() == victim:
            os.kill(victim, signal.SIGKILL)
        return {"square": x * x, "process": os.getpid()}

    with Client(scheduler) as client:
        table = tb.sweep(square, {"x": range(200)}, client=client, out=tmp_path / "runs")
    assert workers[0].wait(timeout=10) == -signal.SIGKILL
    assert table["square"].tolist() == [x * x for x in range(200)]
    assert set(table["process"]) == {victim, survivor}
    assert table["error"].isna().all()


def test_losing_the_scheduler_is_an_error_and_keeps_the_finished_rows(scheduler, workers, tmp_path):
    def stalls(x):
        if x == 30 and not (tmp_path / "stalled").exists():
            (tmp_path / "stalled").touch()
            time.sleep(600)
        return {"y": x}

    def pull_the_plug():
        while not (tmp_path / "stalled").exists():
            time.sleep(0.05)
        scheduler.close()

    with Client(scheduler.scheduler_address, timeout=2) as client, ThreadPoolExecutor() as aside:
        aside.submit(pull_the_plug)
        with pytest.raises(tb.SimulationError, match="cluster stopped"):
            tb.sweep(stalls, {"x": range(50)}, client=client, out=tmp_path / "runs")
    table = tb.sweep(stalls, {"x": range(50)}, workers=1, out=tmp_path / "runs")
    assert table["y"].tolist() == list(range(50))
    assert table.attrs["summary"]["kept"] > 0


def test_the_command_sends_a_scene_to_workers_that_cannot_see_its_file(
    scheduler, workers, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "drop.toml").write_text('[[circle]]\nname = "ball"\nposition = [0, 0]\nradius = 1')
    line = f"sweep drop.toml --vary run.duration=1,2,3 --scheduler {scheduler.scheduler_address}"
    assert main(line.split()) == 0
    fallen = pd.read_csv("drop-sweep.csv")["ball.final_y"]
    assert fallen.tolist() == approx([-9.81 * time**2 / 2 for time in (1, 2, 3)])
