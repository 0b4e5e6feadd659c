"""Momentum and impulse: a force F that acts for a time Δt adds F·Δt to the momentum."""

import matplotlib.pyplot as plt
import numpy as np

import tumble as tb

mass, vy, force, start, stop = 2.0, 1.0, 6.0, 1.0, 2.0  # kg, m/s, N, s, s

world = tb.World(gravity=0)
puck = world.add_circle(position=(0, 0), radius=0.15, velocity=(0, vy), mass=mass)


def push(world):
    """Called after each step, to choose the force for the next."""
    puck.force = (force, 0) if start <= round(world.time, 6) < stop else (0, 0)


run = world.run(3, on_step=push)

time = run.time
simulated = mass * run[puck].velocity[:, 0]
formula = force * (np.clip(time, start, stop) - start)
print(f"momentum gained: simulation {simulated[-1]:.4f} kg·m/s, formula {formula[-1]:.4f} kg·m/s")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), width_ratios=(4, 3), layout="constrained")
run.strobe(left, every=0.25, title="Momentum and impulse")
right.plot(time, formula, color="#2b7bd6", label="p = F·Δt")
right.plot(time[::10], simulated[::10], "o", color="#ee5a36", markersize=4, label="simulation")
right.set(xlabel="time (s)", ylabel="momentum along x (kg·m/s)")
right.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
plt.show()
