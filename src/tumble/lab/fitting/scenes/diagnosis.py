"""What a fitted scene leaves open, and where it falls short."""

from collections.abc import Container, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from tumble._checks import Floats
from tumble.lab.fitting.estimation.camera import camera_in_words
from tumble.lab.fitting.estimation.solution import Interval, Solution
from tumble.lab.fitting.wording import missed_by

_STANDS_IN = 10  # how many times wider an interval is for the other parameters being free
_AT_BOUND = 0.02  # of an interval's width: the search stops just short of a bound
_ALIKE = 0.7  # as a correlation
_SYSTEMATIC = 6  # times the noise from one sample to the next, which a drift seldom reaches


def unknown_groups(
    found: Solution, intervals: Mapping[str, Interval]
) -> tuple[tuple[str, ...], ...]:
    """Parameters that could be anything, grouped with those that make up for them."""
    inverse = found.inverse
    blind, seen = inverse.blind.T @ inverse.blind, inverse.influence @ inverse.influence.T
    inflation = np.sqrt(np.diag(seen)) * np.linalg.norm(found.jacobian[:, inverse.free], axis=0)
    widths = np.array([high - low for low, high in intervals.values()])
    sizes = np.array([found.scales[name] for name in intervals])
    is_blind = np.isinf(widths)
    is_open = is_blind | ((widths > 2 * sizes) & (inflation > _STANDS_IN))
    linked = _correlated(blind, 0.03) & np.outer(is_blind, is_blind)
    linked |= _correlated(seen, _ALIKE) & np.outer(
        is_open & ~is_blind, ~is_blind & (widths > sizes)
    )
    _, groups = connected_components(linked, directed=False)
    return tuple(
        tuple(name for name, own in zip(intervals, groups, strict=True) if own == group)
        for group in dict.fromkeys(groups[is_open])
        # One whose partners are all well fixed is just small, and its interval says so.
        if (groups == group).sum() > 1 or is_blind[groups == group].all()
    )


def reason_to_reject(found: Solution) -> str | None:
    if not found.data.is_missed_by(found.rms):
        return None
    return (
        f"The closest run {missed_by(found.rms, found.data.extent)}. Check that the scene has the "
        "tracks' origin and axes, let its start be fitted too, or give a closer guess."
    )


def notes(found: Solution, unknown: tuple[tuple[str, ...], ...]) -> Iterator[str]:
    for *others, last in unknown:
        if others:
            yield (
                f"The data cannot tell {', '.join(others)} and {last} apart: a change in one is "
                "made up for by the rest. Measure one, and leave it out of the guess."
            )
        else:
            yield f"{last} has no effect that the tracks could show. Leave it out of the guess."
    if camera := camera_in_words(found.values):
        yield f"The tracks fit best with {camera}, which the values allow for."
    if found.rms > max(_SYSTEMATIC * found.data.jitter, 1e-3 * found.data.extent):
        yield (
            f"The misfit is {found.rms / found.data.jitter:.0f} times the noise of the tracks, so "
            "the scene lacks something, or the camera distorts. Look at the residuals in plot()."
        )


def at_bounds(
    values: Mapping[str, float],
    intervals: Mapping[str, Interval],
    bounds: Mapping[str, Interval],
    given: Container[str],
) -> Iterator[str]:
    """`intervals` take no account of the bounds. Those not `given` are the world's own."""
    for name, (low, high) in intervals.items():
        nearest = min(bounds[name], key=lambda bound: abs(bound - values[name]))
        if abs(nearest - values[name]) < _AT_BOUND * (high - low) < np.inf:
            remedy = " Widen the bound, unless it is certain." * (name in given)
            yield (
                f"{name} is at its bound of {nearest:g}, where its interval is cut off. Without "
                f"the bound, that would run from {low:.3g} to {high:.3g}.{remedy}"
            )


def _correlated(covariance: Floats, least: float) -> NDArray[np.bool_]:
    spread = np.sqrt(np.diag(covariance))
    return np.abs(covariance) > least * np.outer(spread, spread)
