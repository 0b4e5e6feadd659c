"""`fit_experiment`: from tracks to the values of a standard experiment."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tumble._checks import POSITIVE, number, show, suggest
from tumble.errors import InputError, NotFoundError
from tumble.lab.fitting.checks import EARTH_GRAVITY, checked_track, require_motion
from tumble.lab.fitting.estimation.camera import ROLL_ERROR_DEG, SCALE_ERROR, Camera
from tumble.lab.fitting.estimation.solve import path_of
from tumble.lab.fitting.experiments.collision import collision
from tumble.lab.fitting.experiments.finding import Conditions, Finding, Mask, start_of
from tumble.lab.fitting.experiments.oscillators import pendulum, spring
from tumble.lab.fitting.experiments.recorded import recording_of
from tumble.lab.fitting.experiments.slope import slope
from tumble.lab.fitting.result import SceneFit
from tumble.lab.fitting.wording import counted
from tumble.lab.track import Track


class Experiment(NamedTuple):
    find: Callable[[Sequence[Track], Conditions], Finding]
    bodies: tuple[str, ...]


EXPERIMENTS = {
    "pendulum": Experiment(pendulum, ("bob",)),
    "spring": Experiment(spring, ("mass",)),
    "slope": Experiment(slope, ("body",)),
    "collision": Experiment(collision, ("first", "second")),
}
UNITS = {
    "angular_frequency": "rad/s",
    "stiffness": "N/m",
    "damping": "1/s",
    "quadratic_damping": "1/m",
    "closing_speed": "m/s",
    **dict.fromkeys(("period", "contact_time"), "s"),
    **dict.fromkeys(("length", "radius", "amplitude"), "m"),
    **dict.fromkeys(("gravity", "acceleration", "acceleration_up", "acceleration_down"), "m/s²"),
}


def fit_experiment(
    tracks: Track | Sequence[Track] | Mapping[str, Track],
    experiment: str,
    *,
    mass: float | None = None,
    gravity: float = EARTH_GRAVITY,
    roll_error_deg: float = ROLL_ERROR_DEG,
    scale_error: float = SCALE_ERROR,
) -> SceneFit:
    """Fit a "pendulum", a "spring" or a "slope" to a track, or a "collision" to two.

    `mass` gives a spring its stiffness. The intervals allow for a camera that is rolled by up to
    `roll_error_deg`, and for lengths that are wrong by up to the share `scale_error`.
    """
    if not isinstance(experiment, str) or experiment not in EXPERIMENTS:
        raise NotFoundError(
            f"There is no experiment {show(experiment)}. {suggest(experiment, EXPERIMENTS)}"
        )
    named, camera = _named(tracks, experiment), Camera.checked(roll_error_deg, scale_error)
    given, gravity = list(named.values()), number("gravity", gravity, POSITIVE)
    conditions = Conditions(
        None if mass is None else number("mass", mass, POSITIVE), gravity, camera
    )
    require_motion(*given)
    found = EXPERIMENTS[experiment].find(given, conditions)
    data, used = found.solution.data, dict(zip(named, found.used, strict=True))
    paths = partial(path_of, found.model, values=found.solution.values, centre=data.centre)
    rows = np.linspace(0, data.time[-1], 2 * len(data.time) - 1)
    left_out = [note for name in named for note in _left_out(named, name, used[name])]
    return SceneFit(
        experiment=experiment,
        tracks=named,
        used=used,
        start=start_of(given, found.used),
        values={name: float(value) for name, (value, _) in found.estimates.items()},
        intervals={name: interval for name, (_, interval) in found.estimates.items()},
        units={name: UNITS.get(name, "") for name in found.estimates},
        rms=found.solution.rms,
        unknown=(),
        reason=found.reason,
        notes=() if found.reason else (*left_out, *found.notes),
        roll_error_deg=camera.roll_error_deg,
        scale_error=camera.scale_error,
        _paths=paths,
        _record=partial(recording_of, found.apparatus, list(named), paths, rows),
    )


def recognise(tracks: Sequence[Track], **options: Any) -> SceneFit | None:
    """The experiment that one track shows, or that two show together, if any does."""
    for name, experiment in EXPERIMENTS.items():
        # With one coordinate, a slope is just what a drop with the wrong scale looks like.
        is_in_doubt = name == "slope" and tracks[0].height_only
        if len(tracks) == len(experiment.bodies) and not is_in_doubt:
            with suppress(InputError):
                if not (found := fit_experiment(tracks, name, **options)).reason:
                    return found
    return None


def _named(tracks: object, experiment: str) -> dict[str, Track]:
    names = EXPERIMENTS[experiment].bodies
    if isinstance(tracks, Mapping):
        names, given = tuple(map(str, tracks)), list(tracks.values())
    else:
        given = list(tracks) if isinstance(tracks, list | tuple) else [tracks]
    checked = [checked_track("track", track) for track in given]
    if len(checked) != (wanted := len(EXPERIMENTS[experiment].bodies)):
        raise InputError(
            f"A {experiment} takes {counted(wanted, 'track')}, not {len(checked)}. "
            + ("Fit each on its own." if wanted == 1 else "Give one for each of the two bodies.")
        )
    own = tuple(track.name for track in checked)
    if not isinstance(tracks, Mapping) and len(set(own) - {""}) > 1:
        names = own
    return dict(zip(names, checked, strict=True))


def _left_out(tracks: Mapping[str, Track], name: str, used: Mask) -> Iterator[str]:
    time, (first, *_, last) = tracks[name].time, np.flatnonzero(used).tolist()
    whose = f" of {tracks[name].name or name}" if len(tracks) > 1 else ""
    for count, side, edge in (first, "before", first), (len(time) - 1 - last, "after", last):
        if count:
            yield (
                f"Left out: {counted(count, 'sample')}{whose} {side} {time[edge]:.4g} s, where the "
                "object is at rest or its motion changes."
            )
