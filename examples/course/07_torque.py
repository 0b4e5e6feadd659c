"""Torque: a force F, square to a door at a distance r from its hinge, gives it α = r·F / I."""

import matplotlib.pyplot as plt
import numpy as np

import tumble as tb

mass, length, width, arm, force = 20.0, 1.0, 0.04, 0.8, 10.0  # kg, m, m, m, N

world = tb.World(gravity=0)  # seen from above
door = world.add_box(position=(length / 2, 0), size=(length, width), mass=mass)
world.add_hinge(None, door, at=(0, 0))


def push(world):
    along = np.array([np.cos(door.angle), np.sin(door.angle)])
    door.apply_force(force * np.array([-along[1], along[0]]), at=arm * along)


push(world)
run = world.run(2, dt=1 / 240, on_step=push)

inertia = mass * (length**2 / 3 + width**2 / 12)  # about the hinge
time = run.time
simulated = run[door].angle
formula = arm * force / inertia * time**2 / 2
print(f"angle after 2 s: simulation {simulated[-1]:.4f} rad, formula {formula[-1]:.4f} rad")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), width_ratios=(4, 3), layout="constrained")
run.strobe(left, every=0.2, title="Torque")
right.plot(time, formula, color="#2b7bd6", label="θ = ½·(r·F / I)·t²")
right.plot(time[::24], simulated[::24], "o", color="#ee5a36", markersize=4, label="simulation")
right.set(xlabel="time (s)", ylabel="angle (rad)")
right.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
plt.show()
