"""The Scaling tables: what ten times as much costs, and what an hour of play leaves behind."""

import gc
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np
import psutil

import tumble as tb
from benchmarks import crowds
from benchmarks.engines import load_engine
from benchmarks.engines.in_tumble import Simulation
from benchmarks.piles import circles_in_bin
from benchmarks.report import figure, print_table
from benchmarks.sand_rigs import DIAMETER, Bed, add_box, settled_bed
from benchmarks.timing import seconds_a_step

Step = Callable[[], object]
_BED_WIDTH = 100 * DIAMETER


def _resident() -> float:
    return psutil.Process().memory_info().rss / 2**20


def _circles(engine: str, times: int) -> Step:
    return load_engine(engine)(circles_in_bin(2 * times)).step


def _grains(bed: Bed, times: int) -> Step:
    """Copies of a settled bed, side by side."""
    copies, world = 10 * times, tb.World(sleep=False, threads=1)
    shifts = np.outer(np.arange(copies) - (copies - 1) / 2, (_BED_WIDTH, 0))
    add_box(world, copies * _BED_WIDTH, 2.0)
    places = (bed.position + shifts[:, None]).reshape(-1, 2)
    Bed(places, np.tile(bed.radius, copies)).add_to(world, rolling=0.3)
    return world.step


def _measure(build: Callable[[int], Step], times: int, steps: int) -> tuple[float, float]:
    """Milliseconds a step, and the most MiB resident after any step, above the bare engine."""
    tb.warm_up()
    gc.collect()
    baseline = most = _resident()
    step, seconds = build(times), 0.0
    for _ in range(steps):
        seconds += seconds_a_step([step], 1)[0]
        most = max(most, _resident())
    return 1000 * seconds / steps, most - baseline


def _in_a_fresh_process(job: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return fresh.submit(job, *arguments).result()


def _rows(engines: Sequence[str], steps: int) -> Iterator[list[str]]:
    engines = [name for name in engines if name != "pymunk"]  # it would take many minutes
    cases = [("10,000 circles", name, partial(_circles, name), steps) for name in engines]
    if "tumble" in engines:
        bed = settled_bed(_BED_WIDTH, 10_000)
        cases.append(("100,000 grains", "tumble", partial(_grains, bed), steps // 15 + 1))
    for what, engine, build, count in cases:
        small, large = (_in_a_fresh_process(_measure, build, times, count) for times in (1, 10))
        for unit, one, ten in zip(("ms a step", "MiB"), small, large, strict=True):
            yield [what, engine, unit, figure(one), figure(ten), f"{ten / one:.1f}"]


def _an_hour_of_play() -> list[float]:
    """MiB resident after each ten minutes."""
    world, doll = tb.World(), tb.Prefab(Simulation(crowds.ragdoll()).moving)
    world.add_ground()
    world.add_emitter((-90, 1), rate=20, radius=0.05)
    world.add_drain((-95, 0, -85, 0.5))
    living: deque[list[Any]] = deque()
    sizes = []
    for second in range(1, 3601):
        x, y = crowds.drop_point(second)
        ball = world.add_circle((x, y + 3), 0.2, name=f"ball {second}", group=second)
        living.append([world.add_prefab(doll, (x, y)), ball, world.add_box((x + 2, y), (1, 1))])
        for old in living.popleft() if len(living) > 2 else ():
            world.remove(old)
        for _ in range(60):
            world.step()
        if second % 600 == 0:
            sizes.append(_resident())
    return sizes


def report(engines: Sequence[str], steps: int) -> None:
    note = (
        "Ten times as many at the same depth, on one thread; the limit is 15 times. The circles "
        f"are those of `circles_5000` in wider bins, over {steps} steps. The grains are a bed 100 "
        f"deep, over its first {steps // 15 + 1}. Each runs in a fresh process, and memory is the "
        "most resident after any step, less that of the bare engine."
    )
    header = ["scene", "engine", "measure", "as it is", "ten times as many", "ratio"]
    print_table("Scaling", note, header, _rows(engines, steps))


def report_hour() -> None:
    note = (
        "Every second a ragdoll, a box and a named ball are made, and older ones removed. An "
        "emitter pours grains into a drain throughout."
    )
    sizes = [f"{size:.1f}" for size in _in_a_fresh_process(_an_hour_of_play)]
    header = ["simulated minutes", *map(str, range(10, 61, 10))]
    print_table("An hour of play", note, header, [["MiB resident", *sizes]])
