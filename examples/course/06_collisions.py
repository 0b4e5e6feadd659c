"""Collisions: momentum is kept, and the discs part at e times the speed at which they met."""

import matplotlib.pyplot as plt
import numpy as np

import tumble as tb

m1, m2, u1, u2, e = 2.0, 1.0, 3.0, -1.0, 0.8  # kg, kg, m/s, m/s, restitution

# Both also drift upwards, which spreads the picture out and changes nothing along x.
world = tb.World(gravity=0)
surface = {"radius": 0.2, "restitution": e, "friction": 0}
heavy = world.add_circle((-3, 0), velocity=(u1, 2), mass=m1, name="heavy", **surface)
light = world.add_circle((1.3, 0), velocity=(u2, 2), mass=m2, name="light", **surface)
run = world.run(2)

v1 = (m1 * u1 + m2 * u2 - m2 * e * (u1 - u2)) / (m1 + m2)
v2 = v1 + e * (u1 - u2)
time, meeting = run.time, (4.3 - 0.4) / (u1 - u2)
simulated = np.column_stack([run[heavy].velocity[:, 0], run[light].velocity[:, 0]])
formula = np.where(time[:, None] < meeting, (u1, u2), (v1, v2))
print(f"heavy leaves at: simulation {heavy.velocity[0]:.4f} m/s, formula {v1:.4f} m/s")
print(f"light leaves at: simulation {light.velocity[0]:.4f} m/s, formula {v2:.4f} m/s")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), width_ratios=(4, 3), layout="constrained")
run.strobe(left, every=0.2, title="Collisions")
for index, (name, color) in enumerate([("heavy", "#ee5a36"), ("light", "#2b7bd6")]):
    right.plot(time, formula[:, index], color=color, label=f"{name}, formula")
    right.plot(time[::8], simulated[::8, index], "o", color=color, ms=4, label="simulation")
right.set(xlabel="time (s)", ylabel="velocity along x (m/s)")
right.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
plt.show()
