"""A damped oscillation along an arc, or along a line: its path, and the fit of it.

The body is at the distance s along the arc from its place of rest, and
s'' = −ω² sin(curvature·s) / curvature − damping·s' − quadratic_damping·|s'|·s'.
"""

import math
from collections.abc import Mapping

import numpy as np
from scipy.special import ellipk

from tumble._checks import Floats
from tumble._jit.compile import entry, inline
from tumble.lab.fitting.estimation.camera import Camera
from tumble.lab.fitting.estimation.observations import Observations
from tumble.lab.fitting.estimation.solution import Solution
from tumble.lab.fitting.estimation.solve import Parameter, Points, solve
from tumble.lab.fitting.estimation.windows import Values, grow_window
from tumble.lab.fitting.experiments.finding import main_direction, points_of, solve_in_any_frame

_PHASE_STEP = 0.05  # radians, for an error of 5e-8 a radian
_STATE = "offset", "speed", "angular_frequency", "curvature", "damping", "quadratic_damping"
_CLEARLY_BENT = 0.3  # radians of arc, beyond which a line is a poor first guess


def paths(time: Floats, each: Mapping[str, Floats]) -> Points:
    states = np.hstack([each[name] for name in _STATE])
    fastest = np.max(each["angular_frequency"] + np.abs(each["damping"]))
    arc = np.empty((len(states), len(time)))
    _integrate(states, np.diff(time, prepend=0.0), _PHASE_STEP / fastest, arc)
    with np.errstate(all="ignore"):  # a negative damping can run away
        half_turn = each["curvature"] * arc / 2
        chord = arc * np.sinc(half_turn / np.pi) * np.exp(1j * (each["direction"] + half_turn))
        return (each["x"] + 1j * each["y"] + chord)[:, None]


def fit_oscillation(data: Observations, is_curved: bool, camera: Camera) -> Solution:
    """The damping has a quadratic part only if the data clearly show one."""

    def refine(window: Observations, values: Values) -> Values:
        scales = _parameters(data, values, window.time[-1])
        free = {name: scales[name] for name in names}
        return solve(window, paths, values, free, precision=1e-4).values

    names = ["y", "offset", "speed", "angular_frequency", "damping"]
    if len(data.lengths) == 2:
        names += ["x", "direction", *["curvature"] * is_curved]
    values = grow_window(data, paths, _first_guess(data, is_curved), refine)
    scales = _parameters(data, values, data.time[-1])
    free = {name: scales[name] for name in names}
    linear = solve_in_any_frame(data, paths, values, free, camera)
    free["quadratic_damping"] = scales["quadratic_damping"]
    both = solve_in_any_frame(data, paths, linear.values, free, camera)
    is_clear = both.interval("quadratic_damping")[0] > 0 and both.clearly_beats(linear)
    return both if is_clear else linear


def amplitude(values: Values) -> float:
    """Along the arc, from the energy at the start."""
    turn = values["curvature"] / 2
    chord = values["offset"] * np.sinc(turn * values["offset"] / np.pi)
    reach = math.hypot(chord, values["speed"] / values["angular_frequency"])
    return math.asin(min(abs(turn) * reach, 1)) / abs(turn) if turn else reach


def _parameters(data: Observations, values: Values, duration: float) -> dict[str, Parameter]:
    size, rate = data.extent, values["angular_frequency"]
    fastest = 2 * np.pi / np.median(np.diff(data.time))  # a whole cycle between two samples
    return dict.fromkeys(("x", "y", "offset"), Parameter(size)) | {
        "direction": Parameter(1.0),
        "curvature": Parameter(1 / size),
        "speed": Parameter(size * rate),
        "angular_frequency": Parameter(1 / duration, bounds=(1e-3 / data.time[-1], fastest)),
        "damping": Parameter(1 / duration, bounds=(-fastest, fastest)),
        "quadratic_damping": Parameter(1 / (size * rate * duration)),
    }


def _first_guess(data: Observations, is_curved: bool) -> Values:
    points, time = points_of(data.tracks[0]), data.time
    rest, along, curvature = points.mean(), main_direction(points), 0.0
    arc = ((points - rest) / along).real
    if is_curved:
        # The equation of a circle is linear in its centre and in r² − |centre|².
        z = points - rest
        terms = np.column_stack([2 * z.real, 2 * z.imag, np.ones(len(z))])
        x, y, _ = np.linalg.lstsq(terms, np.abs(z) ** 2)[0]
        arms = z - complex(x, y)
        radius, angles = np.abs(arms).mean(), np.unwrap(np.angle(arms))
        if np.ptp(angles) > _CLEARLY_BENT and np.abs(arms).std() < ((z / along).imag).std() / 2:
            down = np.exp(1j * angles.mean())
            rest, along = rest + complex(x, y) + radius * down, 1j * down
            arc, curvature = radius * (angles - angles.mean()), 1 / radius
    if along.real < 0 and len(data.lengths) == 2:  # so that a positive curvature bends upwards
        along, arc, curvature = -along, -arc, -curvature
    rate = _strongest_frequency(time, arc)
    early = time <= max(2 * np.pi / rate, time[5])
    waves = np.column_stack([np.cos(rate * time), np.sin(rate * time), np.ones(len(time))])
    offset, lead, _ = np.linalg.lstsq(waves[early], arc[early])[0]
    half_swing = min(np.ptp(arc[early]) * abs(curvature) / 4, 1.4)
    slowing = 2 / np.pi * ellipk(np.sin(half_swing) ** 2)
    state = offset, lead * rate, rate * slowing, curvature, 0, 0
    place = {"x": rest.real, "y": rest.imag, "direction": np.angle(along)}
    return {
        name: float(one) for name, one in (place | dict(zip(_STATE, state, strict=True))).items()
    }


def _strongest_frequency(time: Floats, arc: Floats) -> float:
    even, step = np.linspace(0, time[-1], 2 * len(time), retstep=True)
    power = np.abs(np.fft.rfft(np.interp(even, time, arc - arc.mean()), 16 * len(even)))
    rates = 2 * np.pi * np.fft.rfftfreq(16 * len(even), step)
    is_seen = (rates > np.pi / time[-1]) & (rates < np.pi / np.median(np.diff(time)))
    return float(rates[np.argmax(power * is_seen)])


def warm_up_oscillations() -> None:
    _integrate(np.ones((1, len(_STATE))), np.zeros(1), 1.0, np.empty((1, 1)))


@entry
def _integrate(states: Floats, intervals: Floats, longest: float, arc: Floats) -> None:
    """Classical Runge-Kutta, for each row of `states`, which holds `_STATE`."""
    for row in range(len(states)):
        law = states[row, 2], states[row, 3], states[row, 4], states[row, 5]
        s, v = states[row, 0], states[row, 1]
        for sample in range(len(intervals)):
            steps = math.ceil(intervals[sample] / longest)
            h = intervals[sample] / max(steps, 1)
            for _ in range(steps):
                a1 = _acceleration(s, v, law)
                a2 = _acceleration(s + h / 2 * v, v + h / 2 * a1, law)
                a3 = _acceleration(s + h / 2 * (v + h / 2 * a1), v + h / 2 * a2, law)
                a4 = _acceleration(s + h * (v + h / 2 * a2), v + h * a3, law)
                s, v = s + h * (v + h / 6 * (a1 + a2 + a3)), v + h / 6 * (a1 + 2 * (a2 + a3) + a4)
            arc[row, sample] = s


@inline
def _acceleration(s: float, v: float, law: tuple[float, float, float, float]) -> float:
    rate, curvature, damping, quadratic = law
    pull = math.sin(curvature * s) / curvature if curvature else s
    return -rate * rate * pull - (damping + quadratic * abs(v)) * v
