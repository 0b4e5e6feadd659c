"""The Flight table: batches of throws beside SciPy."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.integrate import solve_ivp
from scipy.special import lambertw

import tumble as tb
from benchmarks.report import figure, print_table
from benchmarks.scene import Floats, G
from benchmarks.timing import repeated


def _best_of_five(job: Callable[[], Floats]) -> tuple[float, Floats]:
    return min(repeated(job, 5)), job()


def _lambert_range(mass: Floats, angle: Floats, speed: Floats, b: Floats) -> Floats:
    rate, radians = b / mass, np.radians(angle)
    u: Any = 1 + rate * speed * np.sin(radians) / G
    return speed * np.cos(radians) / rate * (1 + lambertw(-u * np.exp(-u)).real / u)


def _scipy_range(speed: float, angle: float, c: float, tolerance: float) -> float:
    def slope(_: float, y: Any) -> list[float]:
        rate = c * (y[2] * y[2] + y[3] * y[3]) ** 0.5
        return [y[2], y[3], -rate * y[2], -G - rate * y[3]]

    lands: Any = lambda _, y: y[1]  # noqa: E731
    lands.terminal, lands.direction = True, -1
    start = [0, 0, speed * np.cos(np.radians(angle)), speed * np.sin(np.radians(angle))]
    path = solve_ivp(slope, (0, 99), start, "DOP853", events=lands, rtol=tolerance, atol=tolerance)
    return float(path.y[0, -1])


def _rows() -> Iterator[list[str]]:
    axes = (
        np.linspace(0.02, 0.09, 8),
        np.arange(10.0, 90),
        np.arange(15.0, 26),
        np.linspace(1, 4.8, 20),
    )
    mass, angle, speed, b = (axis.ravel() for axis in np.meshgrid(*axes))
    ours, ranges = _best_of_five(
        lambda: tb.throw(speed, angle, mass=mass, drag=tb.LinearDrag(b)).range
    )
    theirs, expected = _best_of_five(lambda: _lambert_range(mass, angle, speed, b))
    yield [
        "linear drag, a grid of 140,800, against Lambert's W",
        *(figure(1e6 * seconds / mass.size) for seconds in (ours, theirs)),
        figure(theirs / ours),
        f"they differ by {np.abs(ranges / expected - 1).max():.0e}",
    ]

    speed, angle, c = (
        np.random.default_rng(0).uniform((5, 10, 0.001), (40, 80, 0.1), (100_000, 3)).T
    )
    few = list(zip(speed[:100], angle[:100], c[:100], strict=True))
    exact = np.array([_scipy_range(*launch, 1e-13) for launch in few])
    ours, ranges = _best_of_five(lambda: tb.throw(speed, angle, drag=tb.QuadraticDrag(c)).range)
    theirs, found = _best_of_five(lambda: np.array([_scipy_range(*launch, 1e-9) for launch in few]))
    ours, theirs = ours / speed.size, theirs / len(few)
    errors = (np.abs(values[: len(few)] / exact - 1).max() for values in (ranges, found))
    yield [
        "quadratic drag, 100,000 at random, against `solve_ivp`",
        figure(1e6 * ours),
        figure(1e6 * theirs),
        figure(theirs / ours),
        "{:.0e} and {:.0e}".format(*errors),
    ]


def report() -> None:
    note = "The best of five runs. tumble uses every core; SciPy uses one."
    header = ["job", "tumble, µs a throw", "SciPy", "times faster", "worst relative error"]
    print_table("Flight", note, header, _rows())
