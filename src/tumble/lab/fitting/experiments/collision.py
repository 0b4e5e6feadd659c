"""Two bodies that meet once, and keep their momentum. A leg is a body's path before or after."""

import cmath
import math
from collections.abc import Mapping, Sequence

import numpy as np

from tumble._checks import Floats
from tumble.errors import InputError
from tumble.lab.fitting.estimation.camera import Camera
from tumble.lab.fitting.estimation.observations import Observations
from tumble.lab.fitting.estimation.solution import Quantity, Solution, hull
from tumble.lab.fitting.estimation.solve import Parameter, Points
from tumble.lab.fitting.estimation.windows import Values
from tumble.lab.fitting.experiments.finding import (
    Conditions,
    Finding,
    Mask,
    estimate,
    observe,
    points_of,
    solve_in_any_frame,
    start_of,
)
from tumble.lab.fitting.experiments.recorded import Apparatus
from tumble.lab.fitting.wording import label, missed_by
from tumble.lab.track import Track

_FEWEST_IN_LEG = 3
_CANDIDATES = 80  # places at which a kink is sought
_MOST_SKEW = math.radians(25)  # between impulse and line of centres: what friction 0.47 allows
_NOTABLE = 0.01  # as a difference of restitutions
_STEADY = 0.2  # the share of the top speed that a body may lose and still count as coasting
_BENDS = "bend before 0", "bend after 0", "bend before 1", "bend after 1"
_VECTORS = "place 0", "place 1", "velocity 0", "velocity 1", "kick", *_BENDS


def collision(tracks: Sequence[Track], given: Conditions) -> Finding:
    contact = _time_of_contact(tracks)
    used = [_two_legs(track, contact) for track in tracks]
    data, start = observe(tracks, used), start_of(tracks, used)
    coasting = _solve(data, _first_guess(data, contact - start), _VECTORS[:5], given.camera)
    slowing = _solve(data, coasting.values, _VECTORS, given.camera)
    is_slowed = slowing.clearly_beats(coasting)
    found = slowing if is_slowed and not _is_steady(slowing) else coasting

    quantities: dict[str, Quantity] = {
        "mass_ratio": lambda v: v["mass_ratio"],
        "closing_speed": lambda v: abs(_closing(v)),
        "contact_time": lambda v: start + v["time"],
    }
    # Friction too slight to show can still bias the velocities, so the intervals always allow it.
    allowing = estimate(slowing, quantities)
    estimates = {
        name: (of(found.values), hull((of(found.values),) * 2, allowing[name][1]))
        for name, of in quantities.items()
    }
    notes: list[str] = []
    allowed = f"a mass ratio of {slowing['mass_ratio']:.3g}"
    if _approaches(coasting):
        along, notes = _normal(found, slowing)
        value = along(found.values)
        # Rough edges turn the impulse, and points off centre turn their line. Either may be so.
        ends = hull((value, value), slowing.interval(_along_impulse))
        if _is_central(found.values):
            ends = hull(ends, slowing.interval(_along_centres))
        estimates = {"restitution": (value, ends)} | estimates
        allowed = f"a restitution of {along(slowing.values):.3g} and {allowed}"
        if ends[0] > 1:
            notes.append("The bodies part faster than they met, as if a spring was released.")
    else:
        notes.append("The bodies are pushed apart with no approach, so there is no restitution.")
    if is_slowed and found is coasting:
        notes.append(
            "The values take each body to coast at a steady velocity, and the tracks show that it "
            f"changes. Allowing for that gives {allowed}. The intervals hold both."
        )
    reason = None
    if data.is_missed_by(found.rms):
        reason = f"The closest single impact {missed_by(found.rms, data.extent)}."
    elif not _is_impact(slowing):
        reason = "The two bodies do not push each other apart."

    radius = abs(_apart(found.values)) / 2 or 0.03 * data.extent
    apparatus = Apparatus(radius, "impacts", masses=(found["mass_ratio"], 1.0))

    return Finding(used, _paths, found, estimates, apparatus, reason, notes)


def _paths(time: Floats, each: Mapping[str, Floats]) -> Points:
    def vector(name: str) -> Points:
        return each[f"{name} x"] + 1j * each[f"{name} y"]

    before, after = np.minimum(time - each["time"], 0), np.maximum(time - each["time"], 0)
    kicks = vector("kick"), -each["mass_ratio"] * vector("kick")
    paths = [
        vector(f"place {i}")
        + before * (vector(f"velocity {i}") + before / 2 * vector(f"bend before {i}"))
        + after * (vector(f"velocity {i}") + kick + after / 2 * vector(f"bend after {i}"))
        for i, kick in enumerate(kicks)
    ]
    return np.stack(paths, axis=1)


def _vector(values: Values, name: str) -> complex:
    return complex(values[f"{name} x"], values[f"{name} y"])


def _apart(values: Values) -> complex:
    return _vector(values, "place 1") - _vector(values, "place 0")


def _closing(values: Values) -> complex:
    return _vector(values, "velocity 0") - _vector(values, "velocity 1")


def _restitution(values: Values, normal: complex) -> float:
    change = (1 + values["mass_ratio"]) * _vector(values, "kick")
    closing = (_closing(values) * normal.conjugate()).real
    return -(change * normal.conjugate()).real / (closing or math.inf) - 1


def _along_centres(values: Values) -> float:
    return _restitution(values, _apart(values))


def _along_impulse(values: Values) -> float:
    return _restitution(values, _vector(values, "kick"))


def _is_central(values: Values) -> bool:
    turn = _vector(values, "kick") * _apart(values).conjugate()
    return abs(turn.imag) < math.sin(_MOST_SKEW) * abs(turn)


def _normal(found: Solution, slowing: Solution) -> tuple[Quantity, list[str]]:
    """How to measure the restitution, and notes on that.

    Friction turns the impulse towards the approach, which lowers the restitution along it. A line
    of centres that is turned the other way, or too far, is therefore not to be trusted.
    """
    centres, impulse = _along_centres(found.values), _along_impulse(found.values)
    is_trusted = _is_central(found.values) and centres > impulse
    low, high = slowing.interval(lambda v: _along_centres(v) - _along_impulse(v))
    notes = []
    if (low > 0 or high < 0) and abs(centres - impulse) > _NOTABLE:
        notes.append(
            "The impulse is not along the line between the tracked points, "
            + (
                "as when edges are rough or the points are off centre. The restitution is measured "
                f"along that line. For smooth bodies it would be {impulse:.3g}, and the interval "
                "holds both."
                if is_trusted
                else "so the restitution is measured along the impulse."
            )
        )
    return _along_centres if is_trusted else _along_impulse, notes


def _approaches(found: Solution) -> bool:
    """Whether the bodies clearly close in along the impulse."""
    back = cmath.exp(-1j * cmath.phase(_vector(found.values, "kick")))
    low, high = found.interval(lambda v: -(_closing(v) * back).real)
    return low > max(0, high / 3, found.data.resolution / found.data.time[-1])


def _is_impact(found: Solution) -> bool:
    """Whether each body's velocity clearly jumps, and the two jump opposite ways."""
    back = cmath.exp(-1j * cmath.phase(_vector(found.values, "kick")))
    jumps: list[Quantity] = [
        lambda v: (_vector(v, "kick") * back).real,
        lambda v: (_vector(v, "kick") * back).real * v["mass_ratio"],
    ]
    return all(0 < high < 10 * low for low, high in map(found.interval, jumps))


def _is_steady(found: Solution) -> bool:
    """Whether the velocity changes little along each leg, beside the top speed."""
    spans = [
        span
        for track in found.data.tracks
        for span in (found["time"] - track.time[0], track.time[-1] - found["time"])
    ]
    changes = (abs(_vector(found.values, b)) * t for b, t in zip(_BENDS, spans, strict=True))
    top_speed = max(abs(_vector(found.values, f"velocity {i}")) for i in (0, 1))
    return max(changes) <= _STEADY * top_speed


def _solve(data: Observations, start: Values, vectors: Sequence[str], camera: Camera) -> Solution:
    duration, axes = data.time[-1], "xy"[2 - len(data.tracks[0].values) :]
    free = {"time": Parameter(duration), "mass_ratio": Parameter(1.0)}
    for name in vectors:
        order = 0 if name.startswith("place") else 2 if name in _BENDS else 1
        free |= {f"{name} {axis}": Parameter(data.extent / duration**order) for axis in axes}
    return solve_in_any_frame(data, _paths, start, free, camera)


def _first_guess(data: Observations, contact: float) -> Values:
    vectors, kicks = dict.fromkeys(_BENDS, 0j), []
    for i, track in enumerate(data.tracks):
        since = track.time - contact
        terms = np.column_stack([np.ones(len(since)), since, np.maximum(since, 0)])
        vectors[f"place {i}"], vectors[f"velocity {i}"], kick = np.linalg.lstsq(
            terms, points_of(track)
        )[0]
        kicks.append(kick)
    vectors["kick"] = kicks[0]
    values = {"time": contact, "mass_ratio": abs(kicks[1]) / (abs(kicks[0]) or 1)}
    for name, vector in vectors.items():
        values |= {f"{name} x": vector.real, f"{name} y": vector.imag}
    return values


def _time_of_contact(tracks: Sequence[Track]) -> float:
    """When the two are first about as close as they get, refined by the kink in their paths."""
    first, second = tracks
    if first.height_only != second.height_only:
        raise InputError("One track has x and y, and the other has not. Give the same for both.")
    time = first.time[(first.time >= second.time[0]) & (first.time <= second.time[-1])]
    if len(time) < 2 * _FEWEST_IN_LEG:
        raise InputError(
            f"{label(first)} runs from {first.time[0]:g} to {first.time[-1]:g} s, and the other "
            f"from {second.time[0]:g} to {second.time[-1]:g} s. Give two tracks on one clock that "
            "both cover the collision."
        )
    one, other = (np.interp(time, track.time, _points(track)) for track in tracks)
    gap = np.abs(other - one)
    approach = gap[: gap.argmin() + 1].max() - gap.min()
    if approach > 0.1 * np.ptp(gap):
        near = int(np.argmax(gap <= gap.min() + 0.1 * approach))
    else:  # they start together, so the push comes just before they part
        near = int(np.flatnonzero(gap <= gap.min() + 0.1 * np.ptp(gap))[-1])
    reach = max(6, len(time) // 5)
    around = slice(max(near - reach, 0), near + reach + 1)
    time, apart = time[around], (other - one)[around]
    instants = np.linspace(time[1], time[-2], _CANDIDATES)
    return float(min(instants, key=lambda instant: _misfit(time, apart, instant, degree=1)))


def _two_legs(track: Track, contact: float) -> Mask:
    """The samples around the contact, up to a launch, a wall or a stop on either side."""
    points, used = _points(track), np.zeros(len(track), bool)
    size, meeting = np.linalg.norm(np.ptp(track.position, axis=0)), track.time.searchsorted(contact)
    for side, leg in ("before", np.arange(meeting)[::-1]), ("after", np.arange(meeting, len(used))):
        if len(leg) < _FEWEST_IN_LEG:
            raise InputError(
                f"{label(track)} has only {len(leg)} samples {side} the bodies are closest, at "
                f"{contact:.4g} s. A collision needs {_FEWEST_IN_LEG} on each side."
            )
        while (kink := _kink(track.time[leg], points[leg], 1e-3 * float(size))) is not None:
            # One that is next to the contact is the end of a soft bumper's push.
            leg = leg[kink + 1 :] if kink <= _FEWEST_IN_LEG else leg[:kink]
        used[leg] = True
    return used


def _points(track: Track) -> Points:
    return np.asarray(track.position @ (1, 1j), complex)


def _kink(time: Floats, points: Points, slight: float) -> int | None:
    """The sample at which the path stops being one parabola, if it clearly does."""
    if len(time) < 3 * _FEWEST_IN_LEG or (smooth := _misfit(time, points, None)) < slight:
        return None
    places = np.unique(np.linspace(1, len(time) - 2, _CANDIDATES).astype(int))
    misfits = [_misfit(time, points, float(time[place])) for place in places]
    return int(places[np.argmin(misfits)]) if min(misfits) < smooth / 3 else None


def _misfit(time: Floats, points: Points, kink: float | None, degree: int = 2) -> float:
    """The RMS about one polynomial, or about two that meet at the time `kink`."""
    since = (time - (time[0] if kink is None else kink)) / np.ptp(time)
    terms = np.vander(since, degree + 1)
    if kink is not None:
        terms = np.hstack([terms, np.vander(np.maximum(since, 0), degree + 1)[:, :-1]])
    return float(np.sqrt(np.mean(np.abs(terms @ np.linalg.lstsq(terms, points)[0] - points) ** 2)))
