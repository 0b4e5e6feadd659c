"""Where a world's steps spend their time."""

import ctypes
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from tumble._engine.runtime.stopwatch import STAGES
from tumble.world.storage import Storage

_CLOCK = ctypes.CFUNCTYPE(ctypes.c_double)(time.perf_counter)


@contextmanager
def profile_stages(storage: Storage) -> Iterator[dict[str, float]]:
    seconds, result = np.zeros(len(STAGES) + 1), dict.fromkeys(STAGES, 0.0)
    storage.attach("stage_seconds", seconds, 0)
    storage.sim["clock"] = ctypes.cast(_CLOCK, ctypes.c_void_p).value
    try:
        yield result
    finally:
        storage.sim["clock"] = 0
        result.update(zip(STAGES, seconds.tolist(), strict=False))
