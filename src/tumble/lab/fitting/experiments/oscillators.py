"""The pendulum and the spring: what an oscillation says about each."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from tumble.errors import InputError
from tumble.lab.fitting.estimation.solution import Quantity, Solution
from tumble.lab.fitting.experiments.finding import Conditions, Finding, estimate, in_motion, observe
from tumble.lab.fitting.experiments.oscillation import amplitude, fit_oscillation, paths
from tumble.lab.fitting.experiments.recorded import Apparatus
from tumble.lab.fitting.wording import label, missed_by, slow_motion
from tumble.lab.track import Track

_FEWEST_CYCLES = 0.75
_MOST_TILT = math.radians(20)
_LEAST_SWING = 0.03  # radians: a lens can bend a straight line by about this much
_MOST_SWAY = 0.25  # across a spring's line, as a share of the motion along it
_NOTABLE_SWAY = 0.02
_TRACKING_BIAS = 0.2  # pixels: compression holds back a motion of less than a pixel


def pendulum(tracks: Sequence[Track], given: Conditions) -> Finding:
    if tracks[0].height_only:
        raise InputError(
            f"{label(tracks[0])} has one coordinate, and a pendulum's arc needs x and y. For its "
            'frequency and damping alone, fit it as a "spring".'
        )
    used, gravity = [in_motion(tracks[0])], given.gravity
    found = _doubting_rise(fit_oscillation(observe(tracks, used), True, given.camera), tracks[0])
    quantities = _timing(found) | {"length": lambda v: gravity / v["angular_frequency"] ** 2}
    low, high = found.interval("curvature")
    notes = []
    if high < 2 * low:
        quantities |= {
            "amplitude_deg": lambda v: math.degrees(amplitude(v) * v["curvature"]),
            "radius": lambda v: 1 / v["curvature"],
            "gravity": lambda v: v["angular_frequency"] ** 2 / v["curvature"],
        }
    else:
        notes.append(
            "The arc is too flat to measure, so its radius, the amplitude and gravity are unknown. "
            "A wider swing would give them."
        )
    estimates = estimate(found, quantities)
    if "gravity" in estimates and not (ends := estimates["gravity"][1])[0] <= gravity <= ends[1]:
        cause = slow_motion(tracks[0], estimates["gravity"][0] / gravity) or (
            "Either the scale or the frame rate is wrong, or the mass is not all at the tracked "
            "point."
        )
        notes.append(
            f"The arc has a radius of {estimates['radius'][0]:.3g} m, and the period is that of a "
            f"string of {estimates['length'][0]:.3g} m. {cause}"
        )

    up = 1j * cmath.exp(1j * found["direction"])
    radius = estimates.get("radius", estimates["length"])[0]
    pivot = complex(found["x"], found["y"]) + radius * up
    pull = -(found["angular_frequency"] ** 2) * radius * up
    apparatus = Apparatus(0.04 * radius, "drag", pull, joint=("rod", pivot))

    reason = _misfit(found, found.rms) or _not_hanging(found, gravity)
    return Finding(used, paths, found, estimates, apparatus, reason, notes)


def spring(tracks: Sequence[Track], given: Conditions) -> Finding:
    used = [in_motion(tracks[0])]
    found = fit_oscillation(observe(tracks, used), False, given.camera)
    quantities = _timing(found) | {"amplitude": amplitude}
    mass = given.mass or 1.0
    if given.mass:
        quantities["stiffness"] = lambda v: mass * v["angular_frequency"] ** 2
    line, size = cmath.exp(1j * found["direction"]), found.data.extent
    residuals = found.residuals.reshape(len(found.data.lengths), -1)
    turned = (residuals[:-1].sum(axis=0) + 1j * residuals[-1]) / line
    along, across = float(np.sqrt(np.mean(turned.real**2))), float(turned.imag.std())
    reason, notes = _misfit(found, along), []
    if across > max(_NOTABLE_SWAY * size, 4 * found.data.jitter):
        sway = f"The object also moves across the spring's line, by {across:.2g} m RMS"
        notes.append(f"{sway}. Only the motion along it is modelled.")
        if across > _MOST_SWAY * np.linalg.norm(found.data.tracks[0].values.std(axis=1)):
            reason = reason or f"{sway}."

    rest = complex(found["x"], found["y"])
    joint = "spring", rest + size * (line if line.imag >= 0 else -line)
    stiffness = mass * found["angular_frequency"] ** 2
    apparatus = Apparatus(
        0.08 * size, "damping", masses=(mass,), joint=joint, spring=(stiffness, rest)
    )

    return Finding(used, paths, found, estimate(found, quantities), apparatus, reason, notes)


def _doubting_rise(found: Solution, track: Track) -> Solution:
    """Allow for an error in how high the bob rises that repeats, and so does not average out."""
    error = max(found.rms, _TRACKING_BIAS * track.footage.scale if track.footage else 0)
    # A typical swing of amplitude A rises by curvature·A²/2, and A²/2 is the variance of the path.
    change = error / found.data.tracks[0].values.var(axis=1).sum()
    slopes = found.jacobian[:, list(found.scales).index("curvature")] / found.scales["curvature"]
    return replace(found, path_error=change * slopes)


def _timing(found: Solution) -> dict[str, Quantity]:
    dampings = [name for name in ("damping", "quadratic_damping") if name in found.scales]
    return {
        "angular_frequency": itemgetter("angular_frequency"),
        "period": lambda v: 2 * math.pi / v["angular_frequency"],
        **{name: itemgetter(name) for name in dampings},
    }


def _misfit(found: Solution, rms: float) -> str | None:
    if found.data.is_missed_by(rms):
        return f"The closest oscillation {missed_by(rms, found.data.extent)}."
    swung = found["angular_frequency"] ** 2 - found["damping"] ** 2 / 4
    if swung * found.data.time[-1] ** 2 < (2 * math.pi * _FEWEST_CYCLES) ** 2:
        return "The object does not go there and back. Film at least one whole period."
    return None


def _not_hanging(found: Solution, gravity: float) -> str | None:
    low, high = found.interval("curvature")
    swing = amplitude(found.values)
    if abs(math.sin(found["direction"])) > math.sin(_MOST_TILT):
        return "The object does not swing from side to side. Check which column is x."
    if high * swing < -_LEAST_SWING:
        return "Its arc is upside down. Read the track with y_down=True, or without it."
    if low * swing < _LEAST_SWING and high < found["angular_frequency"] ** 2 / gravity / 1.25:
        return "Its path is straighter than that of a pendulum with this period."
    return None
