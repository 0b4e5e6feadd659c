"""Compile all that a world can need."""

from tumble._engine.edits import install_bodies
from tumble._engine.gravity import attraction_on
from tumble._engine.runtime.parts import PARTS
from tumble._engine.step import measure_forces
from tumble.world.running.threads import start_workers
from tumble.world.world import World


def warm_up_worlds() -> None:
    world = World()
    world.add_circle((0, 0), 1)
    world.run(0.01)
    world.raycast([(-2, 0)] * 100, (2, 0))
    world.add_sand((2, 0, 3, 1), radius=0.2)
    attraction_on(world._storage.address, 1)
    measure_forces(world._storage.address)
    for part in PARTS:
        part.load()
    install_bodies.compile("(int64, int64)")  # type: ignore[attr-defined]
    start_workers()
