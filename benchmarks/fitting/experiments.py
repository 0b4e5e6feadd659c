"""How often the intervals of experiments and scenes cover the truth, on seeded random set-ups."""

import cmath
import math
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from scipy.integrate import solve_ivp

import tumble as tb
from benchmarks.fitting.camera import Floats, film
from benchmarks.report import print_table

G = 9.81
Random = np.random.Generator


class Setup(NamedTuple):
    experiment: str
    time: Floats
    paths: list[Any]
    """As x + iy."""
    truth: dict[str, float]

    def tracks(
        self, rng: Random, noise: float = 0.003, correlation: float = 0, is_askew: bool = False
    ) -> list[tb.Track]:
        """`noise` is a share of the longest path's size."""
        paths = [np.column_stack([path.real, path.imag]) for path in self.paths]
        size = max(float(np.linalg.norm(np.ptp(path, axis=0))) for path in paths)
        filmed = film(paths, rng, noise * size, correlation, is_askew)
        return [tb.Track(self.time, position) for position in filmed]


def pendulum(rng: Random, swing_deg: tuple[float, float] = (10, 60), drag: float = 0) -> Setup:
    length, damping = rng.uniform(0.2, 1.5), rng.uniform(0.01, 0.2)
    angle, time = math.radians(rng.uniform(*swing_deg)), np.arange(240) / 30

    def slope(_: float, state: Floats) -> tuple[float, float]:
        resistance = damping + drag * length * abs(state[1])
        return state[1], -G / length * math.sin(state[0]) - resistance * state[1]

    swing = solve_ivp(slope, (0, 8), (angle, 0), "DOP853", time, rtol=1e-9, atol=1e-10).y[0]
    truth = {
        "length": length,
        "damping": damping,
        "gravity": G,
        "amplitude_deg": math.degrees(angle),
    }
    truth |= {"quadratic_damping": drag} if drag else {}
    return Setup("pendulum", time, [-1j * length * np.exp(1j * swing)], truth)


def spring(rng: Random) -> Setup:
    rate, damping, size = rng.uniform(3, 20), rng.uniform(0.05, 1.5), rng.uniform(0.02, 0.3)
    time, line = np.arange(180) / 30, rng.choice((1, 1j))
    phase = math.sqrt(rate**2 - damping**2 / 4) * time + rng.uniform(0, 2 * math.pi)
    path = 0.4 + 1j + line * size * np.exp(-damping * time / 2) * np.cos(phase)
    return Setup("spring", time, [path], {"angular_frequency": rate, "damping": damping})


def slope(rng: Random, rolls: bool = False, returns: bool = False) -> Setup:
    angle = math.radians(rng.uniform(5, 40))
    friction = 0 if rolls else math.tan(angle) * rng.uniform(0.1, 0.7)
    inertia = rng.choice((0.4, 0.5, 1)) if rolls else 0
    up, down = (G * (math.sin(angle) + way * friction * math.cos(angle)) for way in (1, -1))
    up, down = up / (1 + inertia), down / (1 + inertia)
    since = np.linspace(-math.sqrt(2 / up) * returns, math.sqrt(2 / down), 50)
    uphill = rng.choice((cmath.exp(1j * angle), -cmath.exp(-1j * angle)))
    path = -uphill * np.where(since < 0, up, down) * since**2 / 2
    truth = {
        "angle_deg": math.degrees(angle),
        "acceleration_down" if returns else "acceleration": down,
    }
    truth |= {"inertia_ratio": inertia} if rolls else {"friction": friction}
    return Setup("slope", since - since[0], [path], truth)


def collision(rng: Random, skew_deg: float = 50, friction: float = 0) -> Setup:
    """Smooth discs of 8 cm. `friction` is the share of its speed that each loses in a second."""
    ratio, restitution = math.exp(rng.uniform(-1, 1)), rng.uniform(0.1, 1)
    heading = cmath.exp(1j * rng.uniform(0, 2 * math.pi)) if skew_deg else 1
    normal = heading * cmath.exp(1j * math.radians(rng.uniform(-skew_deg, skew_deg)))
    before = heading * rng.uniform(0.5, 1), heading * rng.choice((0, -0.3, 0.2))
    kick = (1 + restitution) * ((before[0] - before[1]) / normal).real * normal / (1 + ratio)
    time = np.arange(60) / 60
    since = time - rng.uniform(0.3, 0.7)
    travel = since - friction * since**2 / 2
    paths = [
        place + (velocity + change * (since > 0)) * travel
        for place, velocity, change in zip(
            (0, 0.08 * normal), before, (-kick, ratio * kick), strict=True
        )
    ]
    return Setup("collision", time, paths, {"restitution": restitution, "mass_ratio": ratio})


def pendulum_scene(rng: Random) -> Setup:
    return pendulum(rng)._replace(experiment="scene")


def hanging_bob(length: float, damping: float, amplitude_deg: float) -> tb.World:
    world, place = tb.World(), -1j * length * cmath.exp(1j * math.radians(amplitude_deg))
    drag = tb.LinearDrag(damping)
    bob = world.add_circle((place.real, place.imag), length / 20, mass=1, drag=drag, name="bob")
    world.add_rod(None, bob, at_a=(0, 0))
    return world


CASES: dict[str, Callable[[Random], Setup]] = {
    "pendulum, 10° to 60°": pendulum,
    "pendulum, 3° to 10°": partial(pendulum, swing_deg=(3, 10)),
    "pendulum, 60° to 160°": partial(pendulum, swing_deg=(60, 160)),
    "pendulum with air drag": partial(pendulum, swing_deg=(40, 80), drag=0.2),
    "spring": spring,
    "slope, sliding": slope,
    "slope, rolling": partial(slope, rolls=True),
    "slope, up and back": partial(slope, returns=True),
    "collision of pucks": collision,
    "collision of carts": partial(collision, skew_deg=0),
    "collision with friction": partial(collision, friction=0.4),
    "pendulum as a scene": pendulum_scene,
}


def fitted(setup: Setup, tracks: list[tb.Track]) -> tb.SceneFit:
    if setup.experiment != "scene":
        return tb.fit_experiment(tracks, setup.experiment)
    guess = {"length": 0.7, "damping": 0.05, "amplitude_deg": 30}
    return tb.fit_scene(hanging_bob, {"bob": tracks[0]}, guess)


def coverage(case: Callable[[Random], Setup], seeds: range, **filming: Any) -> dict[str, float]:
    """For each value, the share of its intervals that hold the truth. A refused fit holds none."""
    hits: dict[str, list[bool]] = {}
    for rng in map(np.random.default_rng, seeds):
        setup = case(rng)
        found = fitted(setup, setup.tracks(rng, **filming))
        for name in setup.truth.keys() & found.intervals.keys():
            low, high = found.intervals[name]
            hits.setdefault(name, []).append(not found.reason and low <= setup.truth[name] <= high)
    return {name: float(np.mean(hits[name])) for name in sorted(hits)}


def report(tracks: int) -> None:
    def rows() -> Iterator[list[str]]:
        for name, case in CASES.items():
            coverage(case, range(1))  # so that compiling is not timed
            started, count = perf_counter(), -(-tracks // 4) if case is pendulum_scene else tracks
            found = [
                min(coverage(case, range(count), correlation=rho, is_askew=is_askew).values())
                for is_askew in (False, True)
                for rho in (0, 0.8)
            ]
            each = (perf_counter() - started) / (4 * count)
            cells = (f"{100 * a:.1f} / {100 * b:.1f}" for a, b in (found[:2], found[2:]))
            yield [name, *cells, f"{1000 * each:.0f}"]

    print_table(
        "Experiments and scenes",
        f"Per cent of {tracks} random set-ups in which the interval covers the truth, for the "
        "value that does worst, with independent noise / with lag-1 correlation 0.8. The noise is "
        "0.3 % of the path's size. The scene gets a quarter as many set-ups.",
        ["experiment", "exact camera", "2° of roll and 3 % of scale", "ms a fit"],
        rows(),
    )
