"""How often the fits of throws are right, on SciPy's paths, filmed with seeded errors."""

from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import solve_ivp

from benchmarks.fitting.camera import film
from benchmarks.report import print_table
from tumble.lab.fitting.drag.analysis import fit
from tumble.lab.track import Track

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Experiment:
    """A simulated throw of 1 kg, filmed with noise. It uses none of tumble's physics."""

    law: str = "quadratic"
    coefficient: float = 0.1
    samples: int = 40
    duration: float = 1.3
    position: tuple[float, float] = (0, 1.5)
    velocity: tuple[float, float] = (6, 7)
    gravity: float = 9.81
    restitution: float | None = None
    """Off a frictionless floor at y = 0."""
    noise: float | tuple[float, float] = 0.005
    correlation: float = 0
    height_only: bool = False
    is_askew: bool = False
    """Whether the camera is at its worst, as in `film`."""

    @cached_property
    def time(self) -> Floats:
        return np.linspace(0, self.duration, self.samples)

    @cached_property
    def path(self) -> Floats:
        def landing(_: float, state: Floats) -> float:
            return 1.0 if self.restitution is None else state[1]

        vars(landing).update(terminal=True, direction=-1)
        path = np.empty((self.samples, 2))
        now, state = 0.0, np.array([*self.position, *self.velocity], float)
        while now < self.duration:
            arc = solve_ivp(
                self._slope,
                (now, self.duration),
                state,
                "DOP853",
                dense_output=True,
                events=landing,
                rtol=1e-11,
                atol=1e-12,
            )
            assert arc.sol is not None
            within = (self.time >= now) & (self.time <= arc.t[-1])
            path[within] = arc.sol(self.time)[:2].T[within]
            now, state = arc.t[-1], arc.y[:, -1] * (1, 1, 1, -(self.restitution or 0))
        return path

    def track(self, seed: int = 0) -> Track:
        rng = np.random.default_rng(seed)
        (measured,) = film([self.path], rng, self.noise, self.correlation, self.is_askew)
        return Track(self.time, measured[:, 1] if self.height_only else measured, "simulated")

    def _slope(self, _: float, state: Floats) -> Floats:
        velocity = state[2:]
        factor = {"vacuum": 0, "linear": 1, "quadratic": np.hypot(*velocity)}[self.law]
        return np.append(velocity, -self.coefficient * factor * velocity - (0, self.gravity))


class Rates(NamedTuple):
    """Shares of the tracks."""

    covered: float
    """The true law's interval holds the true coefficient. In a vacuum, quadratic drag's holds 0."""
    chosen: float
    """The true law is the best."""
    ruled_out: float
    """Another law is the best, and the true one is not among its rivals."""
    rejected: float
    """There is no best."""


def rates(experiment: Experiment, tracks: int, **options: Any) -> Rates:
    law = experiment.law
    model, truth = ("quadratic", 0.0) if law == "vacuum" else (law, experiment.coefficient)
    outcomes = []
    for seed in range(tracks):
        result = fit(experiment.track(seed), **options)
        interval = result[model].drag_interval
        ruled_out = law not in (result.best or law, *result.rivals)
        covered = interval is None or interval[0] <= truth <= interval[1]  # None: it is unknown
        outcomes.append((covered, result.best == law, ruled_out, result.best is None))
    return Rates(*np.mean(outcomes, axis=0).tolist())


_DROP = Experiment(position=(0, 10), velocity=(0, 0), height_only=True)
CASES = {
    "quadratic, c/m = 0.1": Experiment(),
    "15 samples": Experiment(samples=15),
    "200 samples": Experiment(samples=200),
    "noise 3 cm": Experiment(noise=0.03),
    "y four times as noisy as x": Experiment(noise=(0.002, 0.008)),
    "weak, c/m = 0.01": Experiment(coefficient=0.01),
    "strong, c/m = 0.5": Experiment(coefficient=0.5, velocity=(20, 20)),
    "drop, height only": _DROP,
    "two bounces": Experiment(velocity=(1, 0), restitution=0.8, duration=1.8),
    "linear, b/m = 0.5": Experiment("linear", 0.5),
    "vacuum": Experiment("vacuum"),
    "vacuum, 15 samples": Experiment("vacuum", samples=15),
    "vacuum, 200 samples": Experiment("vacuum", samples=200),
    "vacuum, noise 3 cm": Experiment("vacuum", noise=0.03),
    "vacuum drop, height only": replace(_DROP, law="vacuum"),
}


def report(tracks: int) -> None:
    def row(name: str, experiment: Experiment, **options: float) -> list[str]:
        fit(experiment.track())  # so that compiling is not timed
        started = perf_counter()
        both = [rates(replace(experiment, correlation=rho), tracks, **options) for rho in (0, 0.8)]
        each = (perf_counter() - started) / (2 * tracks)
        cells = (f"{100 * a:.1f} / {100 * b:.1f}" for a, b in zip(*both, strict=True))
        return [name, *cells, f"{1000 * each:.0f}"]

    columns = ["tracks", "interval covers", "true law best", "true law ruled out", "no best"]
    print_table(
        "Throws, with an exact camera that is declared so",
        f"Per cent of {tracks} seeded tracks, with independent noise / with lag-1 correlation 0.8. "
        "Unless the row says otherwise: a 1.3 s throw, c/m = 0.1, 40 samples, 5 mm of noise.",
        [*columns, "ms a fit"],
        (row(*case, roll_error_deg=0, scale_error=0) for case in CASES.items()),
    )
    print_table(
        "Throws, with 2° of roll and 3 % of scale",
        "The same, fitted with the defaults.",
        [*columns, "ms a fit"],
        (row(name, replace(case, is_askew=True)) for name, case in CASES.items()),
    )
