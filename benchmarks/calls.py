"""The tables of fixed costs: single calls from Python, and starting up."""

import os
import subprocess
import sys
import timeit
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from tempfile import TemporaryDirectory

import tumble as tb
from benchmarks import crowds
from benchmarks.engines import load_engine
from benchmarks.piles import circles_in_bin
from benchmarks.properties import report_properties
from benchmarks.report import figure, print_table
from benchmarks.single_calls import report_single_calls
from benchmarks.timing import repeated

_FIRST_STEP = (
    "import tumble as tb; w = tb.World(); w.add_ground(); w.add_circle((0, 1), 1); w.step()"
)


def _microseconds(call: Callable[[], object], number: int) -> float:
    return 1e6 * min(timeit.repeat(call, number=number, repeat=5)) / number


def _call_rows(with_box2d: bool) -> Iterator[list[str]]:
    world = tb.World()
    world.add_ground()
    world.add_circle((0, 1), 0.1, velocity=(1, 0), restitution=1)
    yield ["`world.step` of one bouncing ball", figure(_microseconds(world.step, 50_000)), "", "5"]
    in_run = _microseconds(partial(world.run, 1000), 1) / 60_000
    yield ["a step of it inside `world.run`, recorded", figure(in_run), "", "1"]

    bin_of_circles, doll = circles_in_bin(), crowds.ragdoll()
    places = bin_of_circles.groups[-1].positions
    ours, theirs = load_engine("tumble"), load_engine("Box2D") if with_box2d else None

    def row(what: str, job: Callable[[], object], peer: Callable[[], object], n: int) -> list[str]:
        cost = figure(_microseconds(peer, n)) if theirs else ""
        return [what, figure(_microseconds(job, n)), cost]

    def in_bulk() -> object:
        return tb.World().add_circles(places, 0.25)

    def one_by_one() -> None:
        fresh = tb.World()
        for x, y in map(tuple, places):
            fresh.add_circle((x, y), 0.25)

    def loop() -> object:
        return theirs and theirs(bin_of_circles)

    yield [*row("a world of 5,000 circles, in one call", in_bulk, loop, 1), "Box2D's loop"]
    yield [*row("the same, one call each", one_by_one, loop, 1), ""]
    mine, peers = ours(doll), (theirs or ours)(doll)
    add_peer = partial(peers.add, doll, (0, 0))  # type: ignore[attr-defined]
    add, build = partial(mine.add, doll, (0, 0)), partial(mine.build, doll)  # type: ignore[attr-defined]
    yield [*row("a ragdoll of 10 bodies and 9 hinges, as a prefab", add, add_peer, 100), ""]
    yield [*row("the same, one call each", build, add_peer, 100), ""]


def report_calls(engines: Sequence[str]) -> None:
    header = ["call", "tumble, µs", "Box2D, µs", "tumble's limit"]
    note = "From Python, the best of five runs."
    print_table("Single calls", note, header, _call_rows("Box2D" in engines))
    report_single_calls(engines)
    report_properties()


def _seconds(*arguments: str, times: int = 5, cache: str | None = None) -> float:
    environment = os.environ | ({"TUMBLE_CACHE_DIR": cache} if cache else {})
    command = [sys.executable, *arguments]
    run = partial(subprocess.run, command, env=environment, check=True, capture_output=True)
    return min(repeated(run, times))


def _start_rows() -> Iterator[list[str]]:
    base = _seconds("-c", "import numba, matplotlib.pyplot")

    def row(what: str, seconds: float, limit: str = "") -> list[str]:
        return [what, figure(seconds), f"{seconds / base:.2f}", limit]

    yield row("`import numba, matplotlib.pyplot`", base)
    yield row("`tumble --help`", _seconds("-m", "tumble", "--help"))
    yield row("import to first step, warm cache", _seconds("-c", _FIRST_STEP), "2")
    warm_up = partial(_seconds, "-c", "import tumble as tb; tb.warm_up()")
    with TemporaryDirectory() as cache:
        first = _seconds("-c", _FIRST_STEP, times=1, cache=cache)
        yield row("the same, empty cache", first, "25")
        rest = warm_up(times=1, cache=cache)
        yield row("that, and then `tb.warm_up()` in another process", first + rest, "50")
    with TemporaryDirectory() as cache:
        yield row("`tb.warm_up()`, empty cache", warm_up(times=1, cache=cache), "50")
        yield row("`tb.warm_up()`, warm cache", warm_up(cache=cache))


def report_start() -> None:
    header = ["whole process", "seconds", "over the first row", "limit"]
    print_table(
        "Starting up", "The best of five, or one run if it compiles.", header, _start_rows()
    )
