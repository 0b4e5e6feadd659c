"""Which laws the data rule out, and which is the best of the rest."""

from collections.abc import Mapping

from tumble.lab.fitting.drag.motion import Law
from tumble.lab.fitting.drag.solve import LawFit


def contenders(fits: Mapping[Law, LawFit]) -> list[Law]:
    """The laws that no other clearly beats, whatever the camera, with the best first.

    Vacuum is the simplest. The drag laws are equally simple, so the closer one leads. A law whose
    drag is clearly negative is no law of drag, and takes no part.
    """
    with_drag = sorted(
        (one for law, one in fits.items() if law != "vacuum" and one.interval("rate")[1] > 0),
        key=lambda one: one.adjusted.rms,
    )
    if not any(one.interval("rate")[0] > 0 for one in with_drag):
        return ["vacuum", *(one.law for one in with_drag)]
    closest, *others = (one for one in with_drag if one["rate"] > 0)
    return [closest.law, *(o.law for o in others if not closest.adjusted.clearly_beats(o.adjusted))]
