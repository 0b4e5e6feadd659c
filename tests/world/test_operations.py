import os
import subprocess
import sys
from pathlib import Path


def test_thousands_of_random_operations_with_every_index_checked():
    """In its own process, since bounds checks are compiled in."""
    result = subprocess.run(
        [sys.executable, "-m", "tests.world.operations"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > 2000
