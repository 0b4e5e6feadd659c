"""The compile cache, tried on a copy of the package with two small kernels of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tumble

INNER = "from tumble._jit.compile import kernel\n@kernel\ndef inner():\n    return {}\n"
OUTER = """
from tumble._engine.inner import inner
from tumble._jit.compile import entry
@entry
def outer():
    return inner()
"""


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "site" / "tumble"
    shutil.copytree(
        Path(tumble.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__")
    )
    (copy / "_engine/inner.py").write_text(INNER.format(1))
    (copy / "_engine/outer.py").write_text(OUTER)
    return copy


def run(package, cache):
    result = subprocess.run(
        [sys.executable, "-B", "-c", "from tumble._engine.outer import outer; print(outer())"],
        env=os.environ | {"PYTHONPATH": str(package.parent), "TUMBLE_CACHE_DIR": str(cache)},
        capture_output=True,
        text=True,
        check=True,
    )
    return int(result.stdout), result.stderr.splitlines()


def test_it_compiles_once_for_each_source_and_writes_nothing_beside_it(package, tmp_path):
    files = set(package.rglob("*"))
    value, (notice,) = run(package, tmp_path / "cache")
    assert (value, "compiling" in notice) == (1, True)
    assert run(package, tmp_path / "cache") == (1, [])
    (package / "_engine/inner.py").write_text(INNER.format(2))
    assert run(package, tmp_path / "cache") == (2, [notice])
    assert set(package.rglob("*")) == files


def test_it_runs_when_the_cache_cannot_be_written(package, tmp_path):
    (tmp_path / "file").touch()
    value, lines = run(package, tmp_path / "file" / "cache")
    assert value == 1
    assert "TUMBLE_CACHE_DIR" in lines[-1]
