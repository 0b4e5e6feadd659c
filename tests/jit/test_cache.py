"""The compile cache, tried on a copy of the package with two small kernels of its own."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tumble

INNER = "from tumble._jit.compile import kernel\n@kernel\ndef inner():\n    return {}\n"
OUTER = """
from tumble._engine.inner import inner
from tumble._jit.compile import entry
@entry
def outer(x):
    return x * inner()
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


def run(package, cache, argument=1, **environment):
    program = f"from tumble._engine.outer import outer; print(outer({argument}))"
    environment |= {"PYTHONPATH": str(package.parent), "TUMBLE_CACHE_DIR": str(cache)}
    result = subprocess.run(
        [sys.executable, "-B", "-c", program],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=True,
    )
    return float(result.stdout), result.stderr.splitlines()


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


def with_a_bit_flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


def test_a_damaged_entry_is_compiled_again_and_mended(package, tmp_path):
    cache = tmp_path / "cache"
    _, notice = run(package, cache, 0.5)
    (for_floats,) = cache.glob("*/*")
    run(package, cache, 3)
    (entry,) = set(cache.glob("*/*")) - {for_floats}
    good = entry.read_bytes()
    for damaged in b"", good[:-100], with_a_bit_flipped(good), for_floats.read_bytes():
        entry.write_bytes(damaged)
        assert run(package, cache, 3) == (3, notice)
    assert run(package, cache, 3) == (3, [])


def test_first_runs_at_once_keep_the_code_of_each_signature_and_processor(package, tmp_path):
    cases = [(3, {}), (3, {}), (0.5, {}), (3, {"NUMBA_CPU_NAME": "generic"})]

    def start(case):
        return run(package, tmp_path / "cache", case[0], **case[1])

    with ThreadPoolExecutor(len(cases)) as pool:
        assert [value for value, _ in pool.map(start, cases)] == [3, 3, 0.5, 3]
        assert list(pool.map(start, cases)) == [(3, []), (3, []), (0.5, []), (3, [])]
    assert len(list(tmp_path.glob("cache/*/*"))) == 3
