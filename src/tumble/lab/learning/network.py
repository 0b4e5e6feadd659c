"""The network of one output: layers of tanh units, and a straight path around them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tumble._checks import Floats
from tumble.lab.learning.scaling import Scaling

_ROWS_AT_ONCE = 8192  # so that the layers stay in the cache


@dataclass(frozen=True)
class Layout:
    """Where the layers lie in one flat vector of weights. A layer's last row is its bias."""

    inputs: int
    hidden: tuple[int, ...]

    @property
    def shapes(self) -> list[tuple[int, int]]:
        inner = [(before + 1, after) for before, after in pairwise((self.inputs, *self.hidden))]
        # The last layer sees the inputs too, so that a line or a power law needs no units.
        return [*inner, (self.hidden[-1] + self.inputs + 1, 1)]

    @property
    def size(self) -> int:
        return sum(rows * columns for rows, columns in self.shapes)

    def layers(self, weights: Any) -> Iterator[Any]:
        start = 0
        for rows, columns in self.shapes:
            yield weights[start : start + rows * columns].reshape(rows, columns)
            start += rows * columns

    def evaluate(self, weights: Any, x: Any) -> Any:
        """The output for each row of `x`. Serves NumPy's arrays and JAX's alike."""
        xp = x.__array_namespace__()
        *inner, last = self.layers(weights)
        units = x
        for layer in inner:
            units = xp.tanh(units @ layer[:-1] + layer[-1])
        return xp.concat([units, x], axis=-1) @ last[:-1, 0] + last[-1, 0]

    def first_weights(self, random: np.random.Generator, sharpness: float) -> Floats:
        """Sharper units turn over within a shorter span of the inputs."""
        weights = random.normal(size=self.size)
        *inner, last = self.layers(weights)
        for layer in inner:
            layer /= np.sqrt(len(layer))
        inner[0] *= sharpness
        last *= 0.1 / np.sqrt(len(last))
        return weights

    def families(self) -> NDArray[np.intp]:
        """A number for each weight, shared by weights that should be of a size.

        Each input has its own, so that one which does not matter can be silenced.
        """
        numbers = np.empty(self.size, np.intp)
        first, *_, last = layers = list(self.layers(numbers))
        for depth, layer in enumerate(layers):
            layer[:] = depth
        last[self.hidden[-1] :] = len(layers)
        first[:-1] = len(layers) + 1 + np.arange(self.inputs)[:, None]
        return numbers


@dataclass(frozen=True, eq=False)
class Network:
    """A trained network between the table's own units."""

    layout: Layout
    weights: Floats
    inputs: Scaling
    output: Scaling

    def __call__(self, x: Floats) -> Floats:
        parts = np.split(x, range(_ROWS_AT_ONCE, len(x), _ROWS_AT_ONCE))
        scaled = [self.layout.evaluate(self.weights, self.inputs.apply(part)) for part in parts]
        return self.output.undo(np.concatenate(scaled))
