"""A container's limits count, and not only the host's."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

import tumble as tb
from tumble import _machine

MB = 10**6


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Lay out the files of a cgroup tree on a host with 64 GB free."""
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=64_000 * MB))
    monkeypatch.setattr(_machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(_machine, "_OWN_GROUPS", tmp_path / "own")

    def lay_out(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return lay_out


def version_2(group, limit, used, cache=0):
    stats = f"anon 1\ninactive_file {cache}"
    files = {"memory.max": limit, "memory.current": used, "memory.stat": stats}
    return {f"{group}{name}": text for name, text in files.items()}


DOCKER_1 = {
    "own": "4:memory:/docker/1f\n1:cpu,cpuacct:/docker/1f\n0::/",
    "memory/memory.limit_in_bytes": 500 * MB,
    "memory/memory.usage_in_bytes": 300 * MB,
    "memory/memory.stat": f"inactive_file 1\ntotal_inactive_file {100 * MB}",
}
JOB = {"own": "0::/job/step"} | version_2("job/step/", "max", 5)


@pytest.mark.parametrize(
    ("files", "free"),
    [
        ({}, 64_000),
        ({"own": "0::/"} | version_2("", "max", 300 * MB), 64_000),
        ({"own": "0::/"} | version_2("", 500 * MB, 300 * MB, cache=100 * MB), 300),
        (DOCKER_1, 300),
        (JOB | version_2("job/", 900 * MB, 200 * MB), 700),
    ],
    ids=["not linux", "no limit", "cgroup 2", "cgroup 1", "a limit further up"],
)
def test_free_memory_is_what_the_tightest_limit_leaves(container, files, free):
    container(files)
    assert _machine.spare_memory(1e9) == free * MB / 2


def test_a_sweep_that_the_host_could_hold_is_refused_in_a_small_container(container):
    container({"own": "0::/"} | version_2("", 110 * MB, 100 * MB))
    with pytest.raises(tb.InputError, match="GB"):
        tb.sweep(lambda a, b: a, {"a": range(2000), "b": range(2000)})


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="cores cannot be chosen here")
def test_only_the_cores_given_to_the_process_count():
    program = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "from tumble._machine import usable_cores; print(usable_cores())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "1"
