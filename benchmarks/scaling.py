"""The Scaling table: what ten times the circles, in a bin ten times as wide, cost."""

import gc
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import psutil

from benchmarks.engines import load_engine
from benchmarks.piles import circles_in_bin
from benchmarks.report import figure, print_table
from benchmarks.timing import seconds_a_step


def measure(engine_name: str, widths: int, steps: int) -> tuple[float, float]:
    """Milliseconds a step, and the most MiB resident after any step, above the warmed-up engine."""
    engine, scene, process = load_engine(engine_name), circles_in_bin(widths), psutil.Process()
    warm_up(engine)
    gc.collect()
    baseline = most = process.memory_info().rss
    simulation, seconds = engine(scene), 0.0
    for _ in range(steps):
        seconds += seconds_a_step([simulation.step], 1)[0]
        most = max(most, process.memory_info().rss)
    return 1000 * seconds / steps, (most - baseline) / 2**20


def report(engines: Sequence[str], steps: int) -> None:
    note = (
        f"`circles_5000`, and 50,000 circles in a bin ten times as wide: {steps} steps, each scene "
        "in a fresh process. Memory is the most resident after any step, less that after warm-up."
    )
    header = ["engine", "measure", "5,000", "50,000", "ratio"]
    print_table("Scaling", note, header, _rows(engines, steps))


def _rows(engines: Sequence[str], steps: int) -> Iterator[list[str]]:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for engine in engines:
            # Fill the compile cache here: a compiler's freed memory would hide the scene's.
            warm_up(load_engine(engine))
            small, large = (fresh.submit(measure, engine, n, steps).result() for n in (1, 10))
            for what, one, ten in zip(("ms a step", "MiB"), small, large, strict=True):
                yield [engine, what, figure(one), figure(ten), f"{ten / one:.1f}" if one else ""]
