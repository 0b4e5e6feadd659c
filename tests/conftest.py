import os
import shutil
import signal
import subprocess

import pytest
from hypothesis import HealthCheck, settings

# No deadline, since the first example may wait for the compiler.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A shell starts background jobs deaf to Ctrl-C, and the tests that send it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def system_program():
    """Find a program on PATH by any of its names. Without it a test skips, except in CI."""

    def find(*names):
        for name in names:
            if path := shutil.which(name):
                return path
        stop = pytest.fail if os.environ.get("TUMBLE_NO_SKIPS") else pytest.skip
        stop(f"{names[0]} is not installed")

    return find


@pytest.fixture(scope="module")
def x_server(system_program):
    command = [system_program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()
