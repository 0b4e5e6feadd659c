"""`fit_scene`: from tracks and a world to the values that make them agree."""

import inspect
import math
from collections.abc import Mapping
from functools import partial
from typing import TypeVar

import numpy as np

from tumble._checks import POSITIVE, number, show, suggest
from tumble._files import FilePath
from tumble.errors import InputError, NotFoundError
from tumble.lab.fitting.checks import checked_track, require_motion
from tumble.lab.fitting.estimation.camera import ROLL_ERROR_DEG, SCALE_ERROR, Camera, lens
from tumble.lab.fitting.estimation.observations import Observations
from tumble.lab.fitting.estimation.samples import Samples
from tumble.lab.fitting.estimation.solution import Interval
from tumble.lab.fitting.result import SceneFit
from tumble.lab.fitting.scenes.diagnosis import at_bounds, notes, reason_to_reject, unknown_groups
from tumble.lab.fitting.scenes.search import Search
from tumble.lab.fitting.scenes.simulation import IMPOSSIBLE, Build, Simulation
from tumble.lab.track import Track
from tumble.scenes.building import build_world
from tumble.scenes.description import describe
from tumble.scenes.keywords import blame
from tumble.scenes.overrides import overridden
from tumble.scenes.source import locate, read_toml

T = TypeVar("T")


def fit_scene(
    build: Build | FilePath,
    tracks: Mapping[str, Track],
    guess: Mapping[str, float],
    *,
    bounds: Mapping[str, Interval] | None = None,
    start: float | None = None,
    tolerance: float = 1e-5,
    roll_error_deg: float = ROLL_ERROR_DEG,
    scale_error: float = SCALE_ERROR,
) -> SceneFit:
    """Find the values with which a world's bodies follow their tracks, from a guess at each.

    Args:
        build: A function that takes the values as keywords and returns a new `World`, or a scene's
            name or file, whose keys they then are, as in "bob.mass".
        tracks: By the name of the body whose centre each one follows. For another point, return
            `world, {name: (body, point)}` from the function.
        bounds: (low, high) for any of the values.
        start: The time on the tracks' clock at which the world starts: by default, the first.
        tolerance: Each world runs with this, or with its own if that is finer.
    """
    tracks = _entries("tracks", tracks, '{"bob": track}')
    tracks = {name: checked_track(f"tracks[{name!r}]", one) for name, one in tracks.items()}
    require_motion(*tracks.values())
    guess = _entries("guess", guess, '{"length": 1}')
    guess = {name: _checked_guess(name, value, callable(build)) for name, value in guess.items()}
    limits, camera = _checked_bounds(bounds, guess), Camera.checked(roll_error_deg, scale_error)
    start = _checked_start(start, tracks)
    data = Observations([Samples.since(track, start) for track in tracks.values()])
    if len(data.values) < len(guess) + 4:
        raise InputError(
            f"The tracks hold {len(data.values)} numbers, too few for {len(guess)} values. "
            "Mark more frames, or fit fewer values."
        )
    function = _checked_function(build, guess) if callable(build) else _from_file(build)
    tolerance = number("tolerance", tolerance, POSITIVE)
    simulation = Simulation(function, limits, list(tracks), data.time, tolerance)
    _try_guess(simulation, guess, data)

    search = Search(simulation, guess)
    found = search.run(data, camera)
    values = {name: found[name] for name in guess}
    intervals = {name: found.interval(name) for name in guess}
    trial = simulation.prepare(values)  # now, as the function may read names that change later
    reason = reason_to_reject(found)
    unknown = () if reason else unknown_groups(found, intervals)
    remarks = *notes(found, unknown), *at_bounds(values, intervals, search.bounds, limits)
    return SceneFit(
        experiment="scene",
        tracks=tracks,
        used={name: np.ones(len(track), bool) for name, track in tracks.items()},
        start=start,
        values=values,
        intervals={name: _within(ends, search.bounds[name]) for name, ends in intervals.items()},
        units={},
        rms=found.rms,
        unknown=unknown,
        reason=reason,
        notes=() if reason else remarks,
        roll_error_deg=camera.roll_error_deg,
        scale_error=camera.scale_error,
        _paths=lambda time: lens(found.values) * simulation.follow(trial, time),
        _record=partial(simulation.record, trial, data.time[-1]),
    )


def _within(interval: Interval, bounds: Interval) -> Interval:
    """An infinite one stays so, as the mark of a value that is unknown."""
    if np.isinf(interval).all():
        return interval
    return max(interval[0], bounds[0]), min(interval[1], bounds[1])


def _checked_guess(name: str, value: object, is_keyword: bool) -> float:
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        parts = "an argument of its own" if is_keyword else f'a key, "{name}.x" and "{name}.y"'
        raise InputError(
            f"guess[{name!r}] is {show(value)}, and each guess is one number. "
            f"Give each part {parts}."
        )
    return number(f"guess[{name!r}]", value)


def _entries(name: str, given: Mapping[str, T], example: str) -> Mapping[str, T]:
    if not (isinstance(given, Mapping) and given and all(isinstance(key, str) for key in given)):
        raise InputError(f"{name} is {show(given)}. Give a dict by name, as in {example}.")
    return given


def _checked_bounds(
    bounds: Mapping[str, Interval] | None, guess: Mapping[str, float]
) -> dict[str, Interval]:
    checked = {}
    for name, ends in (_entries("bounds", bounds, '{"mass": (0, 1)}') if bounds else {}).items():
        if name not in guess:
            raise NotFoundError(f"bounds has {name!r}, and guess has not. {suggest(name, guess)}")
        try:
            low, high = map(float, ends)
        except (TypeError, ValueError):
            low = high = math.nan
        if not (low <= guess[name] <= high and low < high):
            raise InputError(
                f"bounds[{name!r}] is {show(ends)}. Give (low, high) around the guess of "
                f"{guess[name]:g}, with math.inf for no limit."
            )
        checked[name] = low, high
    return checked


def _checked_start(start: float | None, tracks: Mapping[str, Track]) -> float:
    first = min(float(track.time[0]) for track in tracks.values())
    if start is not None and number("start", start) > first:
        raise InputError(
            f"start is {start:g}, and the tracks begin at {first:g} s. Give that time or an "
            "earlier one, or slice the tracks."
        )
    return first if start is None else float(start)


def _checked_function(build: Build, guess: Mapping[str, float]) -> Build:
    try:
        inspect.signature(build).bind(**guess)
    except TypeError as error:
        raise InputError(
            f"The function cannot be called with the guess: {error}. Give a guess for each of its "
            "arguments that has no default, and for nothing else."
        ) from None
    return build


def _from_file(source: FilePath) -> Build:
    path = locate(source)
    with blame(str(source)):
        description = describe(read_toml(path))
    return lambda **values: build_world(overridden(description, values))


def _try_guess(simulation: Simulation, guess: Mapping[str, float], data: Observations) -> None:
    values = ", ".join(f"{name} = {value:g}" for name, value in guess.items())
    try:
        path = simulation.follow(simulation.prepare(guess), data.time)
    except IMPOSSIBLE as error:
        reason = str(error) if str(error).endswith((".", "?")) else f"{error}."
        raise InputError(
            f"The scene cannot be built and run with the guess {values}: "
            f"{reason} Correct the guess or the scene."
        ) from error
    if not np.isfinite(path).all():
        raise InputError(
            f"With the guess {values}, a tracked body leaves the world. Correct the guess."
        )
