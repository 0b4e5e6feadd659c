"""Real signals to real processes, sent at chosen moments."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

INTERRUPTED = 130, "tumble: interrupted.\n"
PRELUDE = """
import ctypes, gc, os, signal, sys, threading, time
from pathlib import Path

signal.signal(signal.SIGINT, signal.default_int_handler)

def press(*_, number=signal.SIGINT):
    signal.raise_signal(number)
"""
IN_A_COMMAND = """
from tumble._files import atomic_write
from tumble.cli.folder import output_folder
from tumble.cli.interrupts import allow_slow_exit, run_program

def swallow():
    try:
        press()
    except KeyboardInterrupt:
        pass

def convert():
    try:
        press()
    except KeyboardInterrupt as error:
        raise ImportError("initialization failed") from error

def stay_in_compiled_code():
    threading.Timer(0.2, press).start()  # on another thread, so that it does not cut the call short
    ctypes.CDLL(None).sleep(1000)

def command():
    with output_folder(Path("new/out"), ["a"]) as staging, atomic_write(staging / "a"):
        {}
    return 0

sys.exit(run_program(command))
"""
AT_A_CALL = """
def spy(frame, event, _):
    if event == "call" and ({}):
        sys.setprofile(None)
        press()

sys.argv[1:] = {!r}.split()
from tumble.cli import main
sys.setprofile(spy)
sys.exit(main())
"""


def run(program, folder):
    command = [sys.executable, "-c", PRELUDE + program]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    "work",
    [
        "press()",
        f"press(number={signal.SIGTERM:d})",
        "swallow()",
        "swallow(); time.sleep(1000)",
        "convert()",
        "stay_in_compiled_code()",
        "allow_slow_exit(); swallow(); press()",
    ],
)
def test_whatever_becomes_of_the_exception_the_command_ends_and_leaves_nothing(tmp_path, work):
    assert run(IN_A_COMMAND.format(work), tmp_path) == INTERRUPTED
    assert list(tmp_path.iterdir()) == []


def test_a_command_may_take_its_time_to_save(tmp_path):
    work = "allow_slow_exit(); swallow(); time.sleep(1.5); Path('clip').touch()"
    assert run(IN_A_COMMAND.format(work), tmp_path) == INTERRUPTED
    assert [path.name for path in tmp_path.iterdir()] == ["clip"]


def test_a_background_job_goes_on_ignoring_ctrl_c(tmp_path):
    program = "signal.signal(signal.SIGINT, signal.SIG_IGN)" + IN_A_COMMAND.format("press()")
    assert run(program, tmp_path) == (0, "")
    assert (tmp_path / "new/out/a").exists()


@pytest.mark.parametrize(
    ("line", "moment"),
    [
        ("learn t.csv", "frame.f_globals.get('__name__') == 'typer'"),
        ("learn t.csv", "frame.f_code.co_name == '_xla_gc_callback'"),
        ("learn t.csv --out m.safetensors", "frame.f_code.co_name == 'compile_or_get_cached'"),
        ("learn t.csv", "frame.f_code.co_name == '_judge'"),
        ("paper", "frame.f_globals.get('__name__') == 'optax'"),
    ],
    ids=["starting", "in JAX's callback", "compiling", "training", "loading"],
)
def test_learning_stops_at_any_moment(tmp_path, line, moment):
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{x},{x * x % 7}\n" for x in range(99)))
    assert run(AT_A_CALL.format(moment, line), tmp_path) == INTERRUPTED
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]
