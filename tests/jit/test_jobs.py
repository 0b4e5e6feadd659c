"""Compiling on several cores, tried on two small kernels."""

import importlib
import os
import subprocess
import sys
from unittest.mock import Mock

import psutil
import pytest
from filelock import FileLock

from tumble._jit import cache, jobs
from tumble.cli import main

KERNELS = """
import os, time
from pathlib import Path
from tumble._jit import cache
from tumble._jit.compile import entry

IS_WORKER = os.environ.setdefault("FIRST_PROCESS", str(os.getpid())) != str(os.getpid())
REACHED = Path(__file__).with_name("reached")

@entry
def double(x):
    return 2 * x

@entry
def triple(x):
    return 3 * x

def first():
    assert double(1) == 2

def last():
    assert triple(1) == 3

def first_then_wait():
    first()
    deadline = time.monotonic() + 60
    while not REACHED.exists():
        assert time.monotonic() < deadline, "no worker came"
        time.sleep(0.01)

def last_then_tell():
    last()
    REACHED.touch()

def last_or_die():
    if IS_WORKER:
        cache.KernelCache.save_overload = lambda *_: (REACHED.touch(), os._exit(1))
    last()

def interrupt():
    raise KeyboardInterrupt

def hang():
    REACHED.touch()
    time.sleep(60 * IS_WORKER)
"""

UNGUARDED = """
import two_kernels as kernels
from tumble._jit import jobs
print("started")
jobs.usable_cores = lambda: 2
jobs.run_jobs([kernels.first_then_wait, kernels.last_then_tell])
print(len(kernels.double.stats.cache_hits), len(kernels.triple.stats.cache_hits))
"""


@pytest.fixture
def kernels(empty_cache, tmp_path, monkeypatch):
    (tmp_path / "two_kernels.py").write_text(KERNELS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("FIRST_PROCESS", str(os.getpid()))
    monkeypatch.setattr(jobs, "usable_cores", lambda: 2)
    yield importlib.import_module("two_kernels")
    del sys.modules["two_kernels"]


@pytest.fixture
def started(monkeypatch):
    workers = []

    class Noted(subprocess.Popen):
        def __init__(self, *args, **keywords):
            super().__init__(*args, **keywords)
            workers.append(self.pid)

    monkeypatch.setattr(subprocess, "Popen", Noted)
    return workers


def test_a_script_without_a_guard_loads_what_a_worker_compiled(kernels, tmp_path, monkeypatch):
    monkeypatch.delenv("FIRST_PROCESS")
    (script := tmp_path / "game.py").write_text(UNGUARDED)
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["started", "0 1"], done.stderr
    assert done.stderr.splitlines()[1:] == ["tumble: 50% compiled", "tumble: 100% compiled"]


def test_with_a_full_cache_it_is_silent_and_starts_nothing(kernels, started, capsys):
    kernels.first(), kernels.last(), capsys.readouterr()
    importlib.reload(kernels)
    jobs.run_jobs([kernels.first, kernels.last])
    assert (started, capsys.readouterr().err) == ([], "")
    assert kernels.triple.stats.cache_hits


def test_it_compiles_what_a_dead_worker_had_claimed(kernels):
    jobs.run_jobs([kernels.first_then_wait, kernels.last_or_die])
    assert kernels.triple.stats.cache_misses


def test_ctrl_c_leaves_no_worker(kernels, started):
    with pytest.raises(KeyboardInterrupt):
        jobs.run_jobs([kernels.first_then_wait, kernels.interrupt, kernels.hang])
    assert [psutil.pid_exists(worker) for worker in started] == [False]


def test_it_puts_off_a_claimed_job_but_not_for_ever(kernels, empty_cache, started, monkeypatch):
    kernels.first()
    (entry,) = empty_cache.glob("*.bin")
    entry.unlink()
    importlib.reload(kernels)
    order = []
    monkeypatch.setattr(jobs, "_PATIENCE", 0.2)
    locks = empty_cache / "locks"
    with FileLock(locks / entry.stem), FileLock(locks / "worker-0"):  # as a suspended program does
        jobs.run_jobs([lambda: order.append(kernels.double(1)), lambda: order.append("next")])
    assert (order, started) == (["next", 2], [])


def test_a_packaged_game_does_not_start_itself(kernels, started, tmp_path, monkeypatch):
    (game := tmp_path / "game").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(game))
    jobs.run_jobs([kernels.first, kernels.last])
    assert (started, len(kernels.triple.overloads)) == ([], 1)


@pytest.mark.parametrize("writable", [True, False])
def test_the_command_fails_if_it_keeps_nothing(kernels, started, writable, monkeypatch, capsys):
    monkeypatch.setattr("tumble.warming.warm_up", lambda: jobs.run_jobs([kernels.first]))
    if not writable:
        cache.cache_folder().parent.touch()
    status, said = main(["warm-up"]), capsys.readouterr()
    assert (status, len(started), len(kernels.double.overloads)) == (not writable, writable, 1)
    assert (str(cache.cache_folder()) in said.out) == writable
    assert ("TUMBLE_CACHE_DIR" in said.err) != writable


def test_it_counts_only_whole_lines_from_a_worker_that_is_killed_as_it_writes():
    said = b"a library's words, tumble finished job 3\r\nnoise\ntumble finished job 12\n"
    for cut in range(len(said) + 1):
        progress = Mock()
        jobs._listen(said[:cut].splitlines(keepends=True), progress)
        whole = [3] * (b"3\r\n" in said[:cut]) + [12] * (cut == len(said))
        assert [call.args[0] for call in progress.finish.mock_calls] == whole
