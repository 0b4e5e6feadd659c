"""The Company tables: what distant things do to an island's cost, and to its accuracy."""

from collections.abc import Callable, Iterator

import numpy as np

import tumble as tb
from benchmarks.errors import show_share
from benchmarks.report import figure, print_table
from benchmarks.scene import DT, G
from benchmarks.timing import seconds_a_step

_FAR = 1000
_COMPANIES = [(count, size) for count in (20, 600, 5000) for size in (0.02, 0.5, 10)]


def _pyramid(rows: int, size: float) -> Callable[[tb.World, float], None]:
    def add(world: tb.World, x: float) -> None:
        places = [(i + row / 2, row + 0.5) for row in range(rows) for i in range(rows - row)]
        world.add_boxes(size * np.array(places) + (x, 0), (size, size))

    return add


def _marbles(world: tb.World, x: float) -> None:
    world.add_chain([(x, 1), (x, 0), (x + 0.3, 0), (x + 0.3, 1)])
    row, column = np.divmod(np.arange(100), 10)
    places = np.column_stack([x + 0.02 + 0.027 * column + 0.008 * (row % 2), 0.05 + 0.025 * row])
    world.add_circles(places, 0.01, restitution=0.5)


def _chain(world: tb.World, x: float) -> None:
    last = None
    for index in range(10):
        link = world.add_box((x + 0.2 * index + 0.1, 3), (0.2, 0.04))
        world.add_hinge(last, link, at=(x + 0.2 * index, 3))
        last = link


def _sand(world: tb.World, x: float) -> None:
    world.add_chain([(x, 1), (x, 0), (x + 0.5, 0), (x + 0.5, 1)])
    world.add_sand((x, 0, x + 0.5, 0.2), radius=0.005)


_Scene = tuple[str, Callable[[tb.World, float], None]]
_PILE: _Scene = "1,275 boxes of 1 m", _pyramid(50, 1)
_BLOCKS: _Scene = "55 boxes of 10 m", _pyramid(10, 10)
_DICE: _Scene = "55 boxes of 2 cm", _pyramid(10, 0.02)
_MARBLES: _Scene = "100 marbles of 2 cm", _marbles
_CHAIN: _Scene = "a swinging chain", _chain
_SAND: _Scene = "sand of 1 cm", _sand
_PAIRS = [
    *((_PILE, other) for other in (_DICE, _MARBLES, _CHAIN, _SAND)),
    *((_BLOCKS, other) for other in (_DICE, _SAND)),
    (_CHAIN, _MARBLES),
]


def _world() -> tb.World:
    world = tb.World(sleep=False, threads=1)
    world.add_ground()
    return world


def _cost_rows(steps: int) -> Iterator[list[str]]:
    for (far_name, add_far), (near_name, add_near) in _PAIRS:
        far, near, both = _world(), _world(), _world()
        for world in far, both:
            add_far(world, _FAR)
        for world in near, both:
            add_near(world, 0)
        seconds = seconds_a_step([far.step, near.step, both.step], steps)
        times = [figure(1e6 * each) for each in seconds]
        yield [far_name, near_name, *times, f"{seconds[2] / sum(seconds[:2]):.2f}"]


def _accuracy(count: int, size: float, steps: int) -> list[float]:
    """Of three islands, which are 10 m apart."""
    world = _world()
    tower = world.add_boxes([(0, 0.2 * level + 0.1) for level in range(10)], (0.2, 0.2))
    bob = world.add_circle((-9, 2), 0.05)
    world.add_rod(None, bob, at_a=(-10, 2))
    _chain(world, -20)
    if count:
        places = [(_FAR + 2 * size * index, size / 2) for index in range(count)]
        world.add_circles(places, size / 2, velocity=(1, 0), friction=0)
    errors = []
    for _ in range(steps):
        world.step(DT)
        sag = abs(tower.position[-1, 1] / 1.9 - 1)
        energy = abs(bob.speed**2 / (2 * G) + bob.position[1] - 2)
        gaps = sum(np.hypot(*np.subtract(*hinge.anchors)) for hinge in world.joints[1:])
        errors.append((sag, energy, gaps / 2))
    return list(np.max(errors, axis=0))


def _accuracy_rows(steps: int) -> Iterator[list[str]]:
    alone = _accuracy(0, 0, steps)
    yield ["none", *map(show_share, alone), ""]
    for count, size in _COMPANIES:
        errors = _accuracy(count, size, steps)
        growth = np.max(np.maximum(errors, 1e-12) / np.maximum(alone, 1e-12))
        yield [f"{count:,} of {size:g} m", *map(show_share, errors), figure(growth)]


def report(steps: int) -> None:
    print_table(
        "Company",
        f"Two scenes a kilometre apart, for {steps} steps, one thread, sleep off. The limit is "
        "1.25 times the sum of each alone.",
        ["one scene", "the other", "µs a step, the one", "the other", "both", "over the sum"],
        _cost_rows(steps),
    )
    print_table(
        "Accuracy in company",
        f"The worst errors in {steps} steps of a tower of ten 20 cm boxes, a 1 m pendulum from 90° "
        "and a swinging chain of ten links, as discs slide by a kilometre away. "
        "Errors under 1e-12 are rounding. The limit is "
        "twice the error alone.",
        ["discs", "tower's sag", "pendulum's energy", "chain's stretch", "most times that alone"],
        _accuracy_rows(steps),
    )
