"""Shoot a ball into sand a few hundred times, and learn how deep it goes.

No two beds of sand are alike, so the same shot in another bed gives another depth. A model cannot
beat that scatter. One that comes close to it has learned all there is to learn.

An interrupted run resumes from the folder `tumble-craters`.
"""

from itertools import product

import matplotlib.pyplot as plt
import numpy as np

import tumble as tb

RADIUS, WIDTH, FILL = 0.03, 0.6, 0.3  # m


def crater(speed, mass, seed):
    """How far below the surface of a settled bed the ball's underside ends."""
    world = tb.World()
    world.add_chain([(0, 1), (0, 0), (WIDTH, 0), (WIDTH, 1)])
    sand = world.add_sand(region=(0, 0, WIDTH, FILL), seed=seed)
    world.step(0.3)
    x, y = sand.position.T
    surface = (y + sand.radius)[abs(x - WIDTH / 2) < RADIUS].max()
    ball = world.add_circle((WIDTH / 2, surface + RADIUS), RADIUS, velocity=(0, -speed), mass=mass)
    world.step(0.5)
    return {"depth": surface - (ball.position[1] - RADIUS)}


def study(speeds=10, masses=7, beds=4):
    """The model, its table, and the standard deviation of one shot's depth between beds."""
    shots = product(np.linspace(1, 5, speeds), np.linspace(0.04, 0.22, masses), range(beds))
    rows = [{"speed": v, "mass": m, "seed": seed} for seed, (v, m, _) in enumerate(shots)]
    table = tb.sweep(crater, rows, out="tumble-craters")
    # The seed is no input, so all the beds of one shot are held out, or trained on, together.
    model = tb.learn(table, inputs=["speed", "mass"], outputs=["depth"])
    scatter = np.sqrt(table[model.held_out].groupby(["speed", "mass"])["depth"].var().mean())
    return model, table, scatter


if __name__ == "__main__":
    model, table, scatter = study()
    print(model)
    print(f"The model misses a new crater by {1000 * model.score.rmse:.1f} mm.")
    print(f"The same shots scatter by {1000 * scatter:.1f} mm between beds.")
    model.plot()
    plt.show()
