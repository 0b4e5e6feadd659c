"""The paper's network and its training, in JAX. What it leaves unsaid is as Keras has it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pandas as pd

from tumble._checks import Floats
from tumble.lab.paper.grid import SERIES
from tumble.lab.paper.published import HIDDEN_UNITS, INPUTS, LEARNING_RATE

Weights = dict[str, jax.Array]

BATCH = 32

_RMSPROP = optax.rmsprop(LEARNING_RATE, decay=0.9, eps=1e-7)


@dataclass(frozen=True)
class Network:
    weights: Weights
    mean: Floats
    spread: Floats
    training_rmse: Floats
    """For each epoch, over its batches as they were met."""
    test_rmse: Floats
    """At the end of each epoch."""

    def predict(self, rows: pd.DataFrame) -> Floats:
        return np.asarray(_forward(self.weights, _z_scores(rows, self.mean, self.spread)), float)


def train(
    training: pd.DataFrame,
    test: pd.DataFrame,
    epochs: int,
    seed: int,
    progress: Callable[[float, float], object] | None = None,
) -> Network:
    """The weights are those of the last epoch, so the test rows choose nothing."""
    mean, spread = training[INPUTS].to_numpy().mean(0), training[INPUTS].to_numpy().std(0)
    training_set, test_set = (
        (_z_scores(rows, mean, spread), jnp.asarray(rows[SERIES].to_numpy(), jnp.float32))
        for rows in (training, test)
    )
    random = np.random.default_rng(seed)
    weights = _glorot_weights(random)
    state, history = (weights, _RMSPROP.init(weights)), []
    for epoch in range(epochs):
        batches = random.permutation(len(training)).reshape(-1, BATCH)
        state, loss = _epoch(state, *training_set, batches)
        history.append((float(loss), float(_loss(state[0], *test_set))))
        if progress:
            progress(epoch + 1, epochs)
    return Network(state[0], mean, spread, *np.sqrt(history).reshape(-1, 2).T)


def _z_scores(rows: pd.DataFrame, mean: Floats, spread: Floats) -> jax.Array:
    return jnp.asarray((rows[INPUTS].to_numpy() - mean) / spread, jnp.float32)


def _glorot_weights(random: np.random.Generator) -> Weights:
    def uniform(into: int, out: int) -> Floats:
        return random.uniform(-1, 1, (into, out)) * np.sqrt(6 / (into + out))

    weights = {
        "hidden": uniform(len(INPUTS), HIDDEN_UNITS),
        "hidden_bias": np.zeros(HIDDEN_UNITS),
        "output": uniform(HIDDEN_UNITS, 1)[:, 0],
        "output_bias": np.zeros(()),
    }
    return {name: jnp.asarray(values, jnp.float32) for name, values in weights.items()}


def _forward(weights: Weights, inputs: jax.Array) -> jax.Array:
    hidden = jax.nn.relu(inputs @ weights["hidden"] + weights["hidden_bias"])
    return hidden @ weights["output"] + weights["output_bias"]


@jax.jit
def _loss(weights: Weights, inputs: jax.Array, labels: jax.Array) -> jax.Array:
    return jnp.mean((_forward(weights, inputs) - labels) ** 2)


@jax.jit
def _epoch(state: Any, inputs: jax.Array, labels: jax.Array, batches: Any) -> tuple[Any, jax.Array]:
    """One compiled loop, since a batch is far less work than a call from Python."""

    def step(state: Any, batch: tuple[jax.Array, jax.Array]) -> tuple[Any, jax.Array]:
        weights, averages = state
        loss, slopes = jax.value_and_grad(_loss)(weights, *batch)
        updates, averages = _RMSPROP.update(slopes, averages)
        return (optax.apply_updates(weights, updates), averages), loss

    state, losses = jax.lax.scan(step, state, (inputs[batches], labels[batches]))
    return state, losses.mean()
