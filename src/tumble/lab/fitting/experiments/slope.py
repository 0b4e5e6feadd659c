"""A body on a straight slope, which may go up and come down, and bounce at the foot.

Distance is measured against the acceleration, so that each run between bounces is an arch.
"""

import cmath
import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from tumble._checks import Floats
from tumble.lab.fitting.drag.bounces import find_arcs
from tumble.lab.fitting.drag.trimming import within_bounces
from tumble.lab.fitting.estimation.observations import Observations
from tumble.lab.fitting.estimation.samples import Samples
from tumble.lab.fitting.estimation.solution import Quantity
from tumble.lab.fitting.estimation.solve import Parameter, Points
from tumble.lab.fitting.estimation.windows import Values
from tumble.lab.fitting.experiments.finding import (
    Conditions,
    Finding,
    Mask,
    estimate,
    in_motion,
    main_direction,
    observe,
    points_of,
    solve_in_any_frame,
    start_of,
)
from tumble.lab.fitting.experiments.recorded import Apparatus
from tumble.lab.fitting.wording import missed_by
from tumble.lab.track import Track

_LEAST_RETURN = 0.1  # of the whole travel: less is too little to measure an acceleration
_STEEPEST = math.radians(80)
_MOST_BEND = 0.08  # four times the sag over the length: more than a lens gives


def slope(tracks: Sequence[Track], given: Conditions) -> Finding:
    (track,), moving = tracks, in_motion(tracks[0])
    whole = observe(tracks, [moving])
    distance = _along_line(whole)[1]
    within = np.flatnonzero(moving)[within_bounces(Samples(whole.time, distance[None]))]
    moving = np.isin(np.arange(len(track)), within)
    whole = observe(tracks, [moving])
    line, distance, bounces = _along_line(whole)
    kept, sense = _between_turns(distance, bounces, whole.jitter)
    used = moving.copy()
    used[moving] = kept
    data = observe(tracks, [used])
    time = track.time[moving] - start_of(tracks, [used])
    values, free = (
        _one_way(time[kept], distance[kept], data) if sense else _arches(time, distance, bounces)
    )
    values |= {"direction": cmath.phase(line), "aside": 0.0}
    if not track.height_only:
        free |= {"direction": Parameter(1.0), "aside": Parameter(data.extent)}
    model = partial(_paths, whole.centre, 0 if sense else len(bounces) + 1)
    found = solve_in_any_frame(data, model, values, free, given.camera)

    estimates = estimate(found, _quantities(sense, given.gravity, track.height_only))
    notes, reason = [], None
    if "inertia_ratio" in estimates and estimates["inertia_ratio"][1][1] < 0:
        del estimates["inertia_ratio"]
    if "inertia_ratio" in estimates and sense:
        notes.append(
            "One run cannot tell sliding from rolling: friction holds if the object slides, and "
            "inertia_ratio if it rolls. A run up and back down measures both."
        )
    if "friction" in estimates and estimates["friction"][1][1] < 0:
        notes.append(
            "The friction is negative, so something besides gravity drives the object. If nothing "
            "does, check the scale, the frame rate and y_down=."
        )
    if data.is_missed_by(found.rms):
        reason = f"The closest steady acceleration {missed_by(found.rms, data.extent)}."
    elif not track.height_only and _flies(data, found["direction"]):
        reason = "The path is upright or curved, as in free flight."

    radius, along = 0.04 * data.extent, cmath.exp(1j * found["direction"])
    origin = whole.centre + 1j * along * (found["aside"] - math.copysign(radius, along.real))
    ends = [origin + along * s for s in (distance.min() - radius, distance.max() + radius)]
    apparatus = Apparatus(radius, "friction", -1j * given.gravity, surface=ends)

    return Finding([used], model, found, estimates, apparatus, reason, notes)


def _paths(origin: complex, arches: int, time: Floats, each: Mapping[str, Floats]) -> Points:
    if arches:
        since = np.array([time - each[f"turn {i}"] for i in range(arches)])
        tops = np.array([each[f"top {i}"] for i in range(arches)])
        pull = each["acceleration"] - each["rub"] * np.sign(since)
        distance = (tops - pull * since**2 / 2).max(axis=0)
    else:
        distance = each["distance"] + each["speed"] * time - each["acceleration"] * time**2 / 2
    return (origin + (distance + 1j * each["aside"]) * np.exp(1j * each["direction"]))[:, None]


def _along_line(data: Observations) -> tuple[complex, Floats, list[int]]:
    """The line's direction, the distances along it, and the lowest sample of each bounce."""
    points = points_of(data.tracks[0]) - data.centre
    line = main_direction(points)
    both = {way: Samples(data.time, (points / way).real[None]) for way in (line, -line)}
    arcs = {way: find_arcs(samples) for way, samples in both.items()}
    line = min(arcs, key=lambda way: (arcs[way].gravity < 0, arcs[way].rms))
    return line, both[line].height, arcs[line].bounces


def _between_turns(distance: Floats, bounces: list[int], noise: float) -> tuple[Mask, int]:
    """The samples to fit, and the sign of their speed, or 0 if they go both ways."""
    kept, top, travel = np.ones(len(distance), bool), int(distance.argmax()), np.ptp(distance)
    rise, fall = distance[top] - distance[0], distance[top] - distance[-1]
    if bounces or min(rise, fall) > max(_LEAST_RETURN * travel, 10 * noise):
        kept[bounces] = False  # the bumper may be pressed in
        return kept, 0
    if min(rise, fall) > 5 * noise:  # friction changes sides at the top
        kept[slice(top) if rise < fall else slice(top + 1, None)] = False
    return kept, 1 if rise > fall else -1


def _one_way(
    time: Floats, distance: Floats, data: Observations
) -> tuple[dict[str, float], dict[str, Parameter]]:
    names, terms = ("distance", "speed", "acceleration"), np.polyfit(time, distance, 2)[::-1]
    values = dict(zip(names, (terms * (1, 1, -2)).tolist(), strict=True))
    return values, {name: Parameter(data.extent / time[-1] ** i) for i, name in enumerate(names)}


def _arches(
    time: Floats, distance: Floats, bounces: list[int]
) -> tuple[dict[str, float], dict[str, Parameter]]:
    """Each has its own top, so a bumper may behave as it likes."""
    pull, travel = find_arcs(Samples(time, distance[None])).gravity, float(np.ptp(distance))
    values = {"acceleration": pull, "rub": 0.0}
    free = dict.fromkeys(values, Parameter(pull))
    for i, (first, last) in enumerate(pairwise([0, *bounces, len(time) - 1])):
        t, s = time[first : last + 1], distance[first : last + 1]
        speed, start = np.polyfit(t, s + pull * t**2 / 2, 1)
        values |= {f"turn {i}": speed / pull, f"top {i}": start + speed**2 / pull / 2}
        free |= {f"turn {i}": Parameter(math.sqrt(travel / pull)), f"top {i}": Parameter(travel)}
    return values, free


def _flies(data: Observations, direction: float) -> bool:
    """Whether the acceleration is clearly upright, or across the line."""
    bend = np.polyfit(data.time / data.time[-1], points_of(data.tracks[0]), 2)[0]
    is_upright = abs(bend.imag) > math.tan(_STEEPEST) * abs(bend.real)
    is_curved = abs((bend * cmath.exp(-1j * direction)).imag) > _MOST_BEND * data.extent
    return bool(abs(bend) > 10 * data.jitter and (is_upright or is_curved))


def _rise(values: Values) -> float:
    """The angle above level of the direction in which distance grows."""
    return math.asin(math.sin(values["direction"]))


def _quantities(sense: int, gravity: float, height_only: bool) -> dict[str, Quantity]:
    def downhill(v: Values) -> float:
        return gravity * math.sin(v["direction"])

    def rub(v: Values) -> float:
        return sense * (v["acceleration"] - downhill(v)) if sense else v["rub"]

    quantities: dict[str, Quantity] = {"acceleration": lambda v: abs(v["acceleration"])}
    if not sense:
        quantities["acceleration_up"] = lambda v: v["acceleration"] + v["rub"]
        quantities["acceleration_down"] = lambda v: v["acceleration"] - v["rub"]
    if not height_only:
        quantities["angle_deg"] = lambda v: math.degrees(abs(_rise(v)))
        quantities["friction"] = lambda v: rub(v) / (gravity * math.cos(_rise(v)))
        quantities["inertia_ratio"] = lambda v: downhill(v) / (v["acceleration"] or math.inf) - 1
    return quantities
