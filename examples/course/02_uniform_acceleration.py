"""Uniform acceleration: a thrown ball keeps its sideways speed, and gravity changes the rest."""

import matplotlib.pyplot as plt

import tumble as tb

g, height, vx, vy = 9.81, 1.0, 5.0, 8.0  # m/s², m, m/s, m/s

world = tb.World(gravity=g)
world.add_ground()
ball = world.add_circle(position=(0, height), radius=0.15, velocity=(vx, vy))
run = world.run(1.6)

time = run.time
simulated = run[ball].position[:, 1]
formula = height + vy * time - g * time**2 / 2
print(f"y after 1.6 s: simulation {simulated[-1]:.4f} m, formula {formula[-1]:.4f} m")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), width_ratios=(4, 3), layout="constrained")
run.strobe(left, every=0.1, title="Uniform acceleration")
right.plot(time, formula, color="#2b7bd6", label="y = y₀ + v₀·t − ½·g·t²")
right.plot(time[::6], simulated[::6], "o", color="#ee5a36", markersize=4, label="simulation")
right.set(xlabel="time (s)", ylabel="y (m)")
right.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
plt.show()
