"""Timing steps side by side."""

import atexit
import gc
import time
from collections.abc import Callable, Sequence


def seconds_a_step(
    steppers: Sequence[Callable[[], object]], steps: int, turn: int = 10
) -> list[float]:
    """Each takes `turn` steps in turn, so that a busy spell on the machine slows them alike."""
    seconds = [0.0] * len(steppers)
    for done in range(0, steps, turn):
        for index, step in enumerate(steppers):
            start = time.perf_counter()
            for _ in range(min(turn, steps - done)):
                step()
            seconds[index] += time.perf_counter() - start
    return [total / steps for total in seconds]


def settle_garbage() -> None:
    """Or a full collection of the compiler's objects would be charged to whoever is running."""
    gc.collect()
    gc.freeze()
    atexit.register(gc.unfreeze)  # Box2D's binding complains of objects that outlive it


def repeated(job: Callable[[], object], times: int) -> list[float]:
    """The seconds that each of so many calls takes."""
    return [seconds_a_step([job], 1)[0] for _ in range(times)]
