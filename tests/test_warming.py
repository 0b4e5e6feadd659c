"""After `warm_up`, a game's first frame and all that follows it are ready."""

import subprocess
import sys

GAME = """
import sys

import pygame
from numba.core.dispatcher import Dispatcher

import tumble as tb

tb.warm_up()
for name, module in list(sys.modules.items()):
    for kernel in vars(module).values() if name.startswith("tumble._engine") else ():
        if isinstance(kernel, Dispatcher) and not kernel.targetoptions.get("no_cpython_wrapper"):
            assert kernel.overloads, f"{kernel} is not ready"
compile_or_load, late = Dispatcher.compile, []
Dispatcher.compile = lambda kernel, types: late.append(kernel) or compile_or_load(kernel, types)

world, surface = tb.World(wind=(2, 0)), pygame.Surface((200, 100), depth=32)
world.add_ground()
world.add_chain([(-1, 1), (-1, 0), (3, 0)])
car = world.add_box((0, 0.4), (0.8, 0.2))
world.add_wheel(car, world.add_circle((0.3, 0.15), 0.15), stiffness=300)
world.add_rope(None, world.add_capsule((1, 1), (1.3, 1), 0.05), at_a=(0.5, 1))
world.add_circle((0, 1), 0.05, velocity=(30, 0), drag=tb.QuadraticDrag(0.001))
world.add_boxes([(-5 + 0.1 * (i % 20), 0.05 + 0.1 * (i // 20)) for i in range(300)], (0.1, 0.1))
world.add_sand(heap=(2, 0.2), count=100, radius=0.02)
world.add_emitter(at=(2, 1), radius=0.02)
for frame in range(20):
    world.step(1 / 60)
    world.kick(at=(2, 0), radius=0.1, speed=1)
    world.events, world.contacts, world.energy, car.energy, world.raycast((0, 3), (0, 0))
    tb.draw_world(surface, world)
flight = tb.throw(speed=8, angle_deg=60, drag=tb.LinearDrag(0.2), restitution=0.5)
flight.range, flight.apex, flight.bounces, flight.at(0.1), tb.aim(target=(2, 0), speed=12)
sys.exit(f"compiled or loaded in mid-play: {late}" if late else 0)
"""


def test_no_kernel_is_compiled_or_loaded_in_a_game_loop():
    done = subprocess.run([sys.executable, "-c", GAME], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
