"""The network's errors and their derivatives, by JAX."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import jax
import numpy as np
from jax import Array

from tumble._checks import Floats
from tumble.lab.learning.network import Layout

# Rows go through in blocks of one size, so that any number of them needs one compilation.
_BLOCK = 512


@contextmanager
def double_precision_on_cpu() -> Iterator[None]:
    """For the length of the block only: the user's own JAX code keeps its settings."""
    with jax.enable_x64(True), jax.default_device(jax.devices("cpu")[0]):
        yield


class _Block(NamedTuple):
    x: Array
    y: Array
    factor: Array
    """On each row's error; 0 for padding."""


class Errors:
    """Predicted minus true on some scaled rows, as a function of the weights."""

    def __init__(self, layout: Layout, x: Floats, y: Floats, factor: Floats | float = 1) -> None:
        self.layout, self.count = layout, len(x)
        spare = -len(x) % _BLOCK
        columns = np.pad([y, np.broadcast_to(factor, len(y))], ((0, 0), (0, spare)))
        padded = np.pad(x, ((0, spare), (0, 0))), *columns
        self._blocks = [
            _Block(*(jax.device_put(array[start : start + _BLOCK]) for array in padded))
            for start in range(0, len(x), _BLOCK)
        ]

    def __call__(self, weights: Floats) -> Floats:
        parts = [_errors(self.layout, weights, block) for block in self._blocks]
        return np.concatenate(parts)[: self.count]

    def normal_equations(self, weights: Floats) -> tuple[Floats, Floats]:
        """JᵀJ and Jᵀe, where J holds the slope of each error e along each weight."""
        curvature, gradient = np.zeros((len(weights), len(weights))), np.zeros(len(weights))
        for block in self._blocks:
            errors, slopes = map(np.asarray, _errors_and_slopes(self.layout, weights, block))
            curvature += slopes.T @ slopes  # NumPy sees the symmetry, and does half of the work
            gradient += errors @ slopes
        return curvature, gradient

    def bend(self, weights: Floats, direction: Floats) -> Floats:
        """Jᵀ times the second derivative of the errors along `direction`."""
        return np.sum([_bend(self.layout, weights, direction, b) for b in self._blocks], axis=0)


@partial(jax.jit, static_argnums=0)
def _errors(layout: Layout, weights: Array, block: _Block) -> Array:
    return (layout.evaluate(weights, block.x) - block.y) * block.factor


@partial(jax.jit, static_argnums=0)
def _errors_and_slopes(layout: Layout, weights: Array, block: _Block) -> tuple[Array, Array]:
    of_one_row = jax.value_and_grad(partial(_errors, layout))
    return jax.vmap(of_one_row, in_axes=(None, 0))(weights, block)


@partial(jax.jit, static_argnums=0)
def _bend(layout: Layout, weights: Array, direction: Array, block: _Block) -> Array:
    def errors(at: Array) -> Array:
        return _errors(layout, at, block)

    def slope(at: Array) -> Array:
        return jax.jvp(errors, (at,), (direction,))[1]

    _, second = jax.jvp(slope, (weights,), (direction,))
    _, transposed = jax.vjp(errors, weights)
    return transposed(second)[0]
