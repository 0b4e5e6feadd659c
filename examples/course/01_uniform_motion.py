"""Uniform motion: with no force on it, a puck covers equal distances in equal times."""

import matplotlib.pyplot as plt

import tumble as tb

vx, vy = 2.0, 1.0  # m/s

world = tb.World(gravity=0)
puck = world.add_circle(position=(0, 0), radius=0.2, velocity=(vx, vy))
run = world.run(4)

time = run.time
simulated = run[puck].position[:, 0]
formula = vx * time
print(f"x after 4 s: simulation {simulated[-1]:.4f} m, formula {formula[-1]:.4f} m")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), width_ratios=(4, 3), layout="constrained")
run.strobe(left, every=0.5, title="Uniform motion")
right.plot(time, formula, color="#2b7bd6", label="x = v·t")
right.plot(time[::15], simulated[::15], "o", color="#ee5a36", markersize=4, label="simulation")
right.set(xlabel="time (s)", ylabel="x (m)")
right.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
plt.show()
