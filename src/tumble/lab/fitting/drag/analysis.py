"""`fit`: from a track to a verdict."""

import math
from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np

from tumble._checks import POSITIVE, Range, flag, number, show
from tumble.air.drag import QuadraticDrag
from tumble.air.fluid import AIR, Fluid, check_fluid
from tumble.errors import InputError
from tumble.lab.fitting.checks import EARTH_GRAVITY, checked_track, require_motion, require_samples
from tumble.lab.fitting.drag.bounces import find_arcs
from tumble.lab.fitting.drag.choice import contenders
from tumble.lab.fitting.drag.diagnosis import cautions, reason_to_reject
from tumble.lab.fitting.drag.model import ModelFit
from tumble.lab.fitting.drag.result import Fit
from tumble.lab.fitting.drag.solve import solve_laws
from tumble.lab.fitting.drag.trimming import in_flight, within_one_arc
from tumble.lab.fitting.estimation.camera import ROLL_ERROR_DEG, SCALE_ERROR, Camera
from tumble.lab.fitting.estimation.samples import Samples
from tumble.lab.fitting.wording import counted
from tumble.lab.track import Track

_FEWEST_WITH_BOUNCES = 9
_GRAVITY = Range(POSITIVE.holds, 'a finite number above 0, or "fit"')


def fit(
    track: Track,
    *,
    mass: float | None = None,
    radius: float | None = None,
    area: float | None = None,
    fluid: Fluid = AIR,
    gravity: float | Literal["fit"] = EARTH_GRAVITY,
    height_only: bool = False,
    roll_error_deg: float = ROLL_ERROR_DEG,
    scale_error: float = SCALE_ERROR,
) -> Fit:
    """Fit vacuum, linear and quadratic drag to a track, and its restitution if it bounces.

    Drag laws are for `mass`, or for 1 kg without it. With `radius` or `area` as well, the
    quadratic model has a Cd in `fluid`. `gravity="fit"` fits gravity too. `height_only` ignores x.
    The verdict and the intervals allow for a camera that is rolled by up to `roll_error_deg`, and
    for lengths that are wrong by up to the share `scale_error`.
    """
    require_motion(checked_track("track", track))
    mass, unit_cd = checked_object(mass, radius, area, fluid)
    given, camera = checked_gravity(gravity), Camera.checked(roll_error_deg, scale_error)
    height_only = flag("height_only", height_only) or not np.ptp(track.position[:, 0])

    everything = Samples.of(track, height_only)
    moving = in_flight(everything, given or EARTH_GRAVITY)
    require_samples(track, moving.stop - moving.start, what="samples in flight")
    arc = within_one_arc(everything[moving])
    used = slice(moving.start + arc.start, moving.start + arc.stop)
    samples, start = everything[used], float(track.time[used.start])
    arcs = find_arcs(samples)
    if arcs.bounces:
        require_samples(track, len(samples), _FEWEST_WITH_BOUNCES, "samples and a bounce")

    solutions = free = solve_laws(samples, arcs, given, camera)
    if given:  # a free gravity shows the error of scale, so none is allowed for
        free = solve_laws(samples, arcs, None, camera._replace(scale_error=0))
    reason = reason_to_reject(track, solutions, free, given)
    laws = [] if reason else contenders(solutions)
    models: dict[str, ModelFit] = {
        law: ModelFit(solution, start, mass, unit_cd) for law, solution in solutions.items()
    }
    notes: list[str] = []
    if laws:
        notes += [*_rest_notes(track, moving), *_bounce_notes(track, moving, used)]
        notes += _negative_drag_notes(models)
        notes += cautions(solutions[laws[0]], free[contenders(free)[0]], given, start)
    return Fit(
        track=track,
        used=used,
        height_only=height_only,
        mass=mass,
        bounces=len(arcs.bounces),
        models=models,
        best=laws[0] if laws else None,
        rivals=tuple(laws[1:]),
        reason=reason,
        notes=tuple(notes),
        roll_error_deg=camera.roll_error_deg,
        scale_error=camera.scale_error,
    )


def checked_gravity(gravity: object) -> float | None:
    """None if it is to be fitted."""
    is_fitted = isinstance(gravity, str) and gravity == "fit"
    return None if is_fitted else number("gravity", gravity, _GRAVITY)


def checked_object(
    mass: float | None, radius: float | None, area: float | None, fluid: Fluid = AIR
) -> tuple[float, float | None]:
    """The mass, and the quadratic coefficient that a Cd of 1 would give if the size is known."""
    check_fluid(fluid)
    if radius is not None:
        if area is not None:
            raise InputError(f"radius is {show(radius)} and area is {show(area)}. Give only one.")
        area = math.pi * number("radius", radius, POSITIVE) ** 2
    unit_cd = None
    if area is not None:
        unit_cd = QuadraticDrag.of(1, number("area", area, POSITIVE), fluid).c
    if mass is None and unit_cd is not None:
        raise InputError("Cd needs the object's mass as well as its size. Give mass= in kg.")
    return 1.0 if mass is None else number("mass", mass, POSITIVE), unit_cd


def _rest_notes(track: Track, used: slice) -> Iterator[str]:
    if used.start:
        yield (
            f"The first {used.start} samples are left out: until {track.time[used.start]:.4g} s "
            "the object keeps its height, as if held."
        )
    if used.stop < len(track):
        yield (
            f"The last {len(track) - used.stop} samples are left out: after "
            f"{track.time[used.stop - 1]:.4g} s the object keeps its height, as if it has landed."
        )


def _bounce_notes(track: Track, moving: slice, used: slice) -> Iterator[str]:
    for side, count, edge in (
        ("before", used.start - moving.start, used.start),
        ("after", moving.stop - used.stop, used.stop - 1),
    ):
        if count:
            yield (
                f"What looks like a bounce or a landing has only {counted(count, 'sample')} {side} "
                f"it, so the restitution is unknown. Nothing {side} {track.time[edge]:.4g} s "
                "is fitted."
            )


def _negative_drag_notes(models: Mapping[str, ModelFit]) -> Iterator[str]:
    negative = [model for model in models.values() if (model.coefficient or 0) < 0]
    if negative:
        is_clear = any(model.drag_interval and model.drag_interval[1] < 0 for model in negative)
        yield (
            f"The {' and '.join(model.name for model in negative)} drag came out negative, "
            f"{'beyond' if is_clear else 'within'} what noise explains. Air cannot push an object "
            "along, so the drag law handed back has a coefficient of 0."
        )
