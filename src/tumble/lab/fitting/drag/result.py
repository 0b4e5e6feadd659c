"""What `fit` returns: every model, and the verdict on them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tumble._checks import show, suggest
from tumble.air.drag import LinearDrag, QuadraticDrag
from tumble.errors import InputError, NotFoundError
from tumble.lab.fitting.drag.model import ModelFit
from tumble.lab.fitting.drag.report import report, verdict
from tumble.lab.fitting.pictured import Pictured
from tumble.lab.track import Track

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Pictured):
    """Vacuum, linear and quadratic drag fitted to one track. Print it for a report."""

    track: Track
    used: slice
    """The samples that were fitted: all but those that `notes` says were left out at either end."""
    height_only: bool
    mass: float
    bounces: int
    models: Mapping[str, ModelFit]
    best: str | None
    """The simplest law that no other clearly beats, or None if none should be believed."""
    rivals: tuple[str, ...]
    """The laws that the data cannot tell from the best."""
    reason: str | None
    """Why `best` is None."""
    notes: tuple[str, ...]
    roll_error_deg: float
    scale_error: float

    def __getitem__(self, law: str | None) -> ModelFit:
        if law is None and self.reason:  # as in fit[fit.best]
            raise InputError(f"No model fits this track. {self.reason}")
        if not isinstance(law, str) or law not in self.models:
            raise NotFoundError(f"There is no model {show(law)}. {suggest(law, self.models)}")
        return self.models[law]

    def __iter__(self) -> Iterator[str]:
        return iter(self.models)

    @property
    def drag(self) -> LinearDrag | QuadraticDrag | None:
        """The best model's law, which is None for vacuum. Raises if there is no best."""
        return self[self.best].drag

    def to_dict(self) -> dict[str, Any]:
        """The report as plain values, ready for JSON."""
        return {
            "track": self.track.name,
            "experiment": "throw",
            "samples": self.used.stop - self.used.start,
            "skipped": int(self.track.skipped),
            "height_only": self.height_only,
            "mass": self.mass,
            "bounces": self.bounces,
            "best": self.best,
            "rivals": list(self.rivals),
            "reason": self.reason,
            "notes": list(self.notes),
            "models": {name: model.to_dict() for name, model in self.models.items()},
        }

    def __repr__(self) -> str:
        return report(self)

    @property
    def _title(self) -> str:
        return self.track.name

    @property
    def _verdict(self) -> str:
        return verdict(self)

    def _draw(self, ax: "Axes") -> None:
        from tumble.lab.fitting.figure import draw_drag_fit

        draw_drag_fit(self, ax)
