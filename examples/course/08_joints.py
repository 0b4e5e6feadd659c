"""Joints: a pendulum on a rod. In a wide swing it falls behind the small-angle formula."""

import matplotlib.pyplot as plt
import numpy as np
from scipy.special import ellipj, ellipk

import tumble as tb

g, length, start = 9.81, 1.0, np.radians(60)

world = tb.World(gravity=g)
bob = world.add_circle(length * np.array([np.sin(start), -np.cos(start)]), radius=0.06)
world.add_rod(None, bob, at_a=(0, 0))
twin = world.copy()  # to picture one swing
run = world.run(5)

time, (x, y) = run.time, run[bob].position.T
simulated = np.arctan2(x, -y)
omega, k = np.sqrt(g / length), np.sin(start / 2)
formula = 2 * np.arcsin(k * ellipj(ellipk(k**2) - omega * time, k**2)[0])  # exact at any angle
small_angle = start * np.cos(omega * time)
print(f"angle after 5 s: simulation {simulated[-1]:.4f} rad, formula {formula[-1]:.4f} rad")
print(f"the small-angle formula gives {small_angle[-1]:.4f} rad")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), width_ratios=(4, 3), layout="constrained")
twin.run(2 * ellipk(k**2) / omega).strobe(left, every=0.1, title="Joints")
right.plot(time, small_angle, "--", color="#9aa6b8", label="small angles")
right.plot(time, formula, color="#2b7bd6", label="exact formula")
right.plot(time[::6], simulated[::6], "o", color="#ee5a36", markersize=4, label="simulation")
right.set(xlabel="time (s)", ylabel="angle (rad)")
right.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False)
plt.show()
