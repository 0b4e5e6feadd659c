"""The Speed of sand table: a deep bed here and in Box2D, with the overlap that each allows."""

import tracemalloc
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from scipy.spatial import KDTree

from benchmarks.report import figure, print_table
from benchmarks.sand_rigs import Bed, advance, dropped_bed, twice_as_wide_as_deep
from benchmarks.scene import DT, Floats
from benchmarks.timing import seconds_a_step

CASES = {"sand_10000": 10_000, "sand_100000": 100_000}
_COMPARED_UP_TO = 10_000  # beyond it Box2D takes a second a step


def overlap(position: Floats, radius: Floats) -> Floats:
    """The depth of each overlap between two grains, over the mean diameter."""
    first, second = KDTree(position).query_pairs(2 * radius.max(), output_type="ndarray").T
    depth = radius[first] + radius[second] - np.hypot(*(position[first] - position[second]).T)
    return np.asarray(depth[depth > 0] / (2 * radius.mean()))


def bytes_a_grain(count: int) -> float:
    """The most that a bed holds at once in its first second. All its tables are NumPy's."""
    tracemalloc.start()
    try:
        advance(dropped_bed(count)[0], 1)
        return tracemalloc.get_traced_memory()[1] / count
    finally:
        tracemalloc.stop()


def report(names: Sequence[str], with_box2d: bool, steps: int) -> None:
    note = (
        "A bed twice as wide as deep, on one thread unless it says two, in steps of 1/60 s. "
        "Falling is the first second of "
        f"the drop, and the rest are means over {steps} steps. Box2D starts from tumble's settled "
        "bed, tuned for it: 48 substeps, 720 Hz contacts, and lengths and gravity ten times "
        "larger. Overlaps are shares of the mean diameter."
    )
    header = ["grains", "engine", "state", "ms a step", "over tumble's, settled", "notes"]
    rows = (row for name in names for row in _rows(CASES[name], with_box2d, steps))
    print_table("Speed of sand", note, header, rows)


def _rows(count: int, with_box2d: bool, steps: int) -> Iterator[list[str]]:
    world, sand = dropped_bed(count)
    ours = partial(world.step, DT)
    falling = seconds_a_step([ours], 60)[0]
    advance(world, 3)
    peer = None
    if with_box2d and count <= _COMPARED_UP_TO:
        from benchmarks.engines.sand_in_box2d import TunedBed

        peer = TunedBed(Bed(sand.position, sand.radius), twice_as_wide_as_deep(count))
        seconds_a_step([peer.step], 30)  # it has yet to find its contacts and their loads
    settled, *theirs = seconds_a_step([ours, peer.step] if peer else [ours], steps)

    def row(engine: str, state: str, seconds: float, notes: str) -> list[str]:
        return [
            f"{count:,}",
            engine,
            state,
            figure(1000 * seconds),
            figure(seconds / settled),
            notes,
        ]

    yield row("tumble", "settled, sleep off", settled, _overlaps(sand.position, sand.radius))
    if peer:
        yield row(
            "Box2D", "settled, sleep off", theirs[0], _overlaps(peer.positions(), sand.radius)
        )
    world, _ = dropped_bed(count, threads=2)
    falling_on_two = seconds_a_step([partial(world.step, DT)], 60)[0]
    advance(world, 3)
    on_two = seconds_a_step([partial(world.step, DT)], steps)[0]
    yield row("tumble", "settled, two threads", on_two, "")
    yield row("tumble", "falling, two threads", falling_on_two, "")
    yield row("tumble", "falling", falling, f"{figure(bytes_a_grain(count))} bytes a grain at most")
    if count <= _COMPARED_UP_TO:
        world, sand = dropped_bed(count, sleep=True)
        advance(world, 6)
        asleep = seconds_a_step([partial(world.step, DT)], steps)[0]
        yield row("tumble", "asleep", asleep, f"{100 * sand.asleep.mean():.0f} % of grains asleep")


def _overlaps(position: Floats, radius: Floats) -> str:
    percent = 100 * overlap(position, radius)
    return f"overlap {percent.mean():.2f} % mean, {percent.max():.1f} % worst"
