"""Writes the model that every later release must still read. Run it once for each new version."""

from pathlib import Path

import numpy as np

import tumble as tb
from tumble.lab.learning.model_file import VERSION

if __name__ == "__main__":
    random = np.random.default_rng(0)
    length, shift = random.uniform(0.1, 2, 60), random.uniform(-1, 1, 60)
    period = 2 * np.pi * np.sqrt(length / 9.81)
    table = {"length": length, "shift": shift, "period": period, "wave": np.sin(2 * shift)}
    model = tb.learn(table, outputs=["period", "wave"], hidden=(4, 3), epochs=60)
    model.save(Path(__file__).with_name(f"model-{VERSION}.safetensors"))
