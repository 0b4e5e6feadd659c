"""How well a model does on rows that it never saw, beside a straight-line fit."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from scipy.special import betaincinv

from tumble._checks import Floats, show, suggest
from tumble.errors import InputError, NotFoundError
from tumble.lab.learning.scaling import Scaling
from tumble.lab.learning.split import Rows

_LEAST_R2 = 0.01
_LUCK = 0.05


@dataclass(frozen=True)
class Accuracy:
    """Errors are in the output's own unit."""

    rmse: float
    worst: float
    r2: float
    """The share of the variance that is explained; 0 if the rows have none."""

    @classmethod
    def of(cls, predicted: Floats, true: Floats) -> Self:
        """The errors of `predicted` against `true`, two arrays of one length."""
        squared = float(np.mean((predicted - true) ** 2))
        r2 = 1 - squared / float(true.var()) if np.ptp(true) else 0.0
        return cls(math.sqrt(squared), float(np.abs(predicted - true).max()), r2)


@dataclass(frozen=True)
class OutputScore(Accuracy):
    linear: Accuracy
    """Of least squares on the same inputs and rows."""
    learned: bool
    """Whether R² is above 0.01, and above what luck gives on so few rows."""


def score_output(predicted: Floats, seen: Rows, held_out: Rows, distinct: int) -> OutputScore:
    ours = Accuracy.of(predicted, held_out.y)
    linear = Accuracy.of(_linear_prediction(seen, held_out.x), held_out.y)
    # R² is at most the squared correlation, which between unrelated numbers has a beta law.
    lucky = betaincinv(0.5, distinct / 2 - 1, 1 - 2 * _LUCK)
    return OutputScore(**asdict(ours), linear=linear, learned=bool(ours.r2 > max(lucky, _LEAST_R2)))


def _linear_prediction(seen: Rows, x: Floats) -> Floats:
    centred, mean = Scaling.linear(seen.x).apply, seen.y.mean()
    slopes, *_ = np.linalg.lstsq(centred(seen.x), seen.y - mean)
    return centred(x) @ slopes + mean


@dataclass(frozen=True, repr=False)
class Score(Mapping[str, OutputScore]):
    """`score["range"].rmse` for each output, or `score.rmse` if there is one. Print it."""

    outputs: Mapping[str, OutputScore]
    rows: int
    """Held out from both training and stopping."""
    skipped: int
    """Incomplete rows that were left out, on request."""

    @property
    def rmse(self) -> float:
        return self._only("rmse").rmse

    @property
    def worst(self) -> float:
        return self._only("worst").worst

    @property
    def r2(self) -> float:
        return self._only("r2").r2

    @property
    def linear(self) -> Accuracy:
        return self._only("linear").linear

    @property
    def learned(self) -> bool:
        """Whether every output was."""
        return all(score.learned for score in self.values())

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return asdict(self)

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> Self:
        """The score that `to_dict` gave these values for."""
        outputs = {
            name: OutputScore(**score | {"linear": Accuracy(**score["linear"])})
            for name, score in plain["outputs"].items()
        }
        return cls(outputs, plain["rows"], plain["skipped"])

    def __getitem__(self, output: str) -> OutputScore:
        if output not in self.outputs:
            raise NotFoundError(f"There is no output {show(output)}. {suggest(output, self)}")
        return self.outputs[output]

    def __iter__(self) -> Iterator[str]:
        return iter(self.outputs)

    def __len__(self) -> int:
        return len(self.outputs)

    def __repr__(self) -> str:
        width = max(map(len, self))
        lines = [
            f"On {self.rows:,} rows that neither training nor stopping saw:",
            f"{'':{width + 9}}{'RMSE':>11}{'worst error':>13}{'R²':>12}",
        ]
        for name, score in self.items():
            for label, kind, one in (name, "network", score), ("", "linear", score.linear):
                figures = f"{one.rmse:11.3g}{one.worst:13.3g}{one.r2:12.6f}"
                lines.append(f"{label:{width}}  {kind:7}{figures}")
        lines += filter(None, map(self.warning, self))
        if self.skipped:
            lines.append(f"Incomplete rows left out: {self.skipped:,}.")
        return "\n".join(lines)

    def warning(self, output: str) -> str:
        """Why the network of this output should not be used. Empty if there is no reason."""
        score = self[output]
        if not score.learned:
            return (
                f"Nothing was learned about {output}: on these rows the network does no better "
                "than luck. It needs other inputs, or more rows."
            )
        if score.linear.rmse <= score.rmse:
            return f"For {output}, a linear fit does as well as the network."
        return ""

    def _only(self, figure: str) -> OutputScore:
        first, *others = self
        if others:
            raise InputError(f"There are {len(self)} outputs. Name one: score[{first!r}].{figure}.")
        return self[first]
