"""How long pictures take, and how large a replay page is."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import tumble as tb
from benchmarks.report import figure, print_table
from benchmarks.timing import repeated
from tumble.draw.window.display import load_pygame

_SIZE = (960, 600)


def sand_bed(grains: int) -> tb.World:
    world = tb.World()
    world.add_ground()
    world.add_sand(heap=(0, 0.3), count=grains)
    return world


def box_pile(boxes: int) -> tb.World:
    """Each is turned, since level edges are the quickest to draw."""
    world = tb.World()
    world.add_ground()
    row, column = np.divmod(np.arange(boxes), 57)
    angles = np.random.default_rng(0).uniform(0, np.pi, boxes)
    world.add_boxes(np.column_stack([column, row + 0.5]), (0.7, 0.7), angle=angles)
    return world


def _milliseconds(call: Callable[[], object]) -> str:
    times = repeated(call, 101)
    return f"{figure(1000 * statistics.median(times))} ms"


def frame_time(world: tb.World) -> str:
    surface, camera = load_pygame().Surface(_SIZE, depth=32), tb.Camera.fit(world, _SIZE)

    def draw() -> None:
        surface.fill("white")
        tb.draw_world(surface, world, camera)

    return _milliseconds(draw)


def _rows() -> Iterator[list[str]]:
    yield ["a frame of 10,000 grains", frame_time(sand_bed(10_000)), "4 ms"]
    yield ["a frame of 2,000 boxes", frame_time(box_pile(2000)), "4 ms"]
    yield ["`world.outlines()` of 1,000 boxes", _milliseconds(box_pile(1000).outlines), ""]
    with tempfile.TemporaryDirectory() as folder:
        run, start = tb.load_scene("ball").run(), time.perf_counter()
        run.animate(Path(folder, "ball.gif"))
        yield ["the `ball` GIF", f"{figure(time.perf_counter() - start)} s", "5 s"]

        world = sand_bed(5000)
        for second in range(10):  # still sand would cost next to nothing
            world.kick((0.3 * (second % 3 - 1), 0.1), radius=0.3, speed=4, time=second + 0.1)
        size = world.run(10).animate(Path(folder, "sand.html")).stat().st_size
        yield ["a 10 s replay page of 5,000 kicked grains", f"{figure(size / 1e6)} MB", "10 MB"]


def report() -> None:
    print_table(
        "Drawing",
        f"A frame is {_SIZE[0]} × {_SIZE[1]} pixels, cleared and drawn by `draw_world` with "
        "everything in view: the median of 101.",
        ["picture", "measured", "limit"],
        _rows(),
    )
