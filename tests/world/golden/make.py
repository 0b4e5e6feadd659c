"""Write the golden files of the current formats. Those of a released version are never replaced."""

from pathlib import Path

import tumble as tb
from tumble.world.saving.migrations import current_version


def golden_world():
    world = tb.World(gravity=10)
    world.add_ground(name="ground")
    world.add_box((0, 0.5), (1, 1), mass=2, name="crate", data={"lives": 3}, color="teal")
    world.add_circle((3, 0.5), 0.5, velocity=(2, 0), angular_velocity=-4, name="wheel")
    world.add_circle((-9, 100), 0.1, mass=1, drag=tb.LinearDrag(0.5), name="drop")
    bob = world.add_circle((-4, 4), 0.1, mass=1, name="bob")
    world.add_spring(None, bob, at_a=(-4, 5), stiffness=100, name="spring")
    world.add_sand(positions=[(9, 0.1), (10, 100)], radius=[0.1, 0.1], drag=None, name="sand")
    world.add_drain((20, 0, 21, 1))
    world.add_emitter((20.5, 0.5), rate=10, radius=0.1)
    return world


if __name__ == "__main__":
    world = golden_world()
    for kind, item in {"recording": world.run(0.5, record_every=0.1), "world": world}.items():
        path = Path(__file__).with_name(f"{kind}-{current_version(kind)}.tumble")
        if not path.exists():
            item.save(path)
