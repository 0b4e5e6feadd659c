"""Orbits: two stars go round their centre of mass in ellipses, as Kepler's laws say."""

import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import newton

import tumble as tb

G, heavy, light, a, e = 6.674e-11, 4e30, 2e30, 1.5e11, 0.6  # SI; a is the semi-major axis
day, total = 86400, heavy + light

period = 2 * np.pi * np.sqrt(a**3 / (G * total))
apart = np.array([a * (1 + e), 0])  # at their farthest
passing = np.array([0, np.sqrt(G * total / a * (1 - e) / (1 + e))])
world = tb.World(gravity=0, mutual_gravity=G)
for name, mass, share in ("heavy", heavy, -light / total), ("light", light, heavy / total):
    world.add_circle(share * apart, 5e9, mass=mass, velocity=share * passing, name=name)
run = world.run(1.7 * period, dt=day)

time = run.time
simulated = np.hypot(*(run["light"].position - run["heavy"].position).T)
mean = np.pi + 2 * np.pi * time / period
anomaly = newton(lambda E: E - e * np.sin(E) - mean, mean)  # Kepler's equation
formula = a * (1 - e * np.cos(anomaly))
print(f"period: simulation {run['light'].period('x') / day:.2f} d, formula {period / day:.2f} d")
print(f"distance at the end: simulation {simulated[-1]:.4e} m, formula {formula[-1]:.4e} m")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), width_ratios=(4, 3), layout="constrained")
run.plot(left, title="Orbits")
days = time / day
right.plot(days, formula / 1e9, color="#2b7bd6", label="r = a·(1 − e·cos E)")
right.plot(days[::8], simulated[::8] / 1e9, "o", color="#ee5a36", markersize=4, label="simulation")
right.set(xlabel="time (days)", ylabel="distance (10⁶ km)")
right.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
plt.show()
