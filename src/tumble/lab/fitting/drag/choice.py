"""Which laws the data rule out, and which is the best of the rest."""

from collections.abc import Mapping

import numpy as np

from tumble.lab.fitting.drag.motion import Law
from tumble.lab.fitting.drag.solve import Solution

_CLEAR_ODDS = 20
_HALF_WIDTH_IN_ERRORS = 1.96


def contenders(solutions: Mapping[Law, Solution]) -> list[Law]:
    """The laws that no other clearly beats, the best first.

    Vacuum is the simplest. The drag laws are equally simple, so the closer one leads. A law whose
    drag is clearly negative is no law of drag, and takes no part.
    """
    with_drag = sorted(
        (one for law, one in solutions.items() if law != "vacuum" and one.interval("rate")[1] > 0),
        key=lambda one: one.rms,
    )
    if not any(one.interval("rate")[0] > 0 for one in with_drag):
        return ["vacuum", *(one.motion.law for one in with_drag)]
    closest, *others = (one for one in with_drag if one["rate"] > 0)
    return [closest.motion.law, *(o.motion.law for o in others if not clearly_beats(closest, o))]


def clearly_beats(winner: Solution, loser: Solution) -> bool:
    """Whether the likelihoods differ by clear odds, given how noisy their difference is."""
    gain = np.sum(loser.residuals**2) - np.sum(winner.residuals**2)
    if gain <= 0:
        return False
    difference = loser.residuals - winner.residuals
    direction = difference / np.linalg.norm(difference)
    error = winner.noise.half_width(direction) / _HALF_WIDTH_IN_ERRORS
    return bool(gain > 2 * np.log(_CLEAR_ODDS) * error**2)
