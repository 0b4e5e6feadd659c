"""Loading and compiling what the first frame would wait for."""

from tumble.draw.window.display import load_pygame
from tumble.draw.window.surface import draw_world
from tumble.world.world import World


def warm_up_drawing() -> None:
    world = World()
    world.add_circle((0, 1), 0.1)
    world.add_sand(region=(1, 0, 1.05, 0.05))
    draw_world(load_pygame().Surface((100, 100), depth=32), world)
