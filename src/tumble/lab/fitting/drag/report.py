"""A fit in words and a table."""

import math
import textwrap
from typing import TYPE_CHECKING

from tumble.lab.fitting.drag.model import QUANTITIES, ModelFit
from tumble.lab.fitting.estimation.camera import Camera
from tumble.lab.fitting.wording import WIDTH, aligned, bracketed, counted, skipped

if TYPE_CHECKING:
    from tumble.lab.fitting.drag.result import Fit

COEFFICIENTS = {"linear": ("b", "kg/s"), "quadratic": ("c", "kg/m")}

_LABELS = {
    "coefficient": "b (kg/s), c (kg/m)",
    "terminal_speed": "terminal speed (m/s)",
    "cd": "Cd",
    "restitution": "restitution",
    "gravity": "gravity (m/s²)",
}


def report(fit: "Fit") -> str:
    footer = [
        Camera(fit.roll_error_deg, fit.scale_error).footnote,
        f"b and c are for a mass of {fit.mass:g} kg.",
    ]
    remarks = [textwrap.fill(text, WIDTH) for text in (verdict(fit), *fit.notes)]
    table = [*_table(fit), *footer, ""] if fit.best else []
    return "\n".join([_heading(fit), "", *table, *remarks])


def verdict(fit: "Fit") -> str:
    if fit.best is None:
        return f"No model fits. {fit.reason}"
    if fit.rivals:
        rivals = " or ".join(fit.rivals)
        return f"Best: {fit.best}, but the data cannot tell it apart from {rivals} drag."
    return f"Best: {fit.best}."


def with_interval(model: ModelFit, quantity: str) -> str:
    """As in `0.231 (0.219 to 0.243)`, or nothing if the quantity was not fitted."""
    value, interval = model.estimate(quantity)
    if value is None or interval is None:
        return "unknown" if quantity in model.unknown else ""
    return "none" if math.isinf(interval[0]) else bracketed(value, interval)


def _heading(fit: "Fit") -> str:
    time = fit.track.time[fit.used]
    facts = [f"{len(time)} samples from {time[0]:.4g} to {time[-1]:.4g} s"]
    if fit.track.skipped:
        facts.append(skipped(fit.track))
    if fit.height_only:
        facts.append("height only")
    if fit.bounces and fit.best:
        facts.append(counted(fit.bounces, "bounce"))
    return f"{fit.track.name or 'Track'}: {', '.join(facts)}"


def _table(fit: "Fit") -> list[str]:
    models = fit.models.values()
    rows = [["", *fit.models], ["RMS (m)", *(f"{model.rms:.3g}" for model in models)]]
    for quantity in QUANTITIES:
        cells = [with_interval(model, quantity) for model in models]
        if any(cells):
            rows.append([_LABELS[quantity], *cells])
    return aligned(rows)
