"""Circular motion: a rope pulls a puck towards the centre with m·v²/r, and its speed stays."""

import matplotlib.pyplot as plt
import numpy as np

import tumble as tb

mass, speed, radius = 0.5, 3.0, 1.5  # kg, m/s, m

world = tb.World(gravity=0)
puck = world.add_circle(position=(radius, 0), radius=0.12, velocity=(0, speed), mass=mass)
rope = world.add_rope(None, puck, at_a=(0, 0))
run = world.run(2 * np.pi * radius / speed * 9 / 8)  # a turn and an eighth

time = run.time
simulated = run[puck].position[:, 0]
formula = radius * np.cos(speed / radius * time)
print(f"x at the end: simulation {simulated[-1]:.4f} m, formula {formula[-1]:.4f} m")
print(f"tension: simulation {rope.tension:.4f} N, formula {mass * speed**2 / radius:.4f} N")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), width_ratios=(4, 3), layout="constrained")
run.plot(left, title="Circular motion", region=(-2.6, -1.8, 2.6, 1.8))
right.plot(time, formula, color="#2b7bd6", label="x = r·cos(v·t / r)")
right.plot(time[::8], simulated[::8], "o", color="#ee5a36", markersize=4, label="simulation")
right.set(xlabel="time (s)", ylabel="x (m)")
right.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
plt.show()
