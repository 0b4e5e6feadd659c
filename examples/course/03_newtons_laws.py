"""Newton's laws: weight, the normal force and friction on a sliding block add up to m·a."""

import matplotlib.pyplot as plt
import numpy as np

import tumble as tb

g, mu, slope = 9.81, 0.25, np.radians(30)  # friction holds the block once mu > tan(slope)
downhill = np.array([np.cos(slope), -np.sin(slope)])
outwards = np.array([np.sin(slope), np.cos(slope)])
top = np.array([0, 4 * np.tan(slope)])

world = tb.World(gravity=g)
world.add_polygon([(0, 0), (4, 0), top], kind="static", friction=mu)
start = top + 0.5 * downhill + 0.3 * outwards
block = world.add_box(start, size=(0.9, 0.6), angle=-slope, mass=2, friction=mu)
run = world.run(1)

time = run.time
simulated = run[block].speed
formula = g * (np.sin(slope) - mu * np.cos(slope)) * time
print(f"speed after 1 s: simulation {simulated[-1]:.4f} m/s, formula {formula[-1]:.4f} m/s")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), width_ratios=(4, 3), layout="constrained")
world.plot(left, forces=True, title="Newton's laws", region=(-0.4, -0.4, 4.4, 2.9))
right.plot(time, formula, color="#2b7bd6", label="v = g·(sin θ − μ·cos θ)·t")
right.plot(time[::4], simulated[::4], "o", color="#ee5a36", markersize=4, label="simulation")
right.set(xlabel="time (s)", ylabel="speed (m/s)")
right.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
plt.show()
