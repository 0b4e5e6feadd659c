import subprocess
import sys

PROGRAM = """
import tumble as tb
from tumble._engine.runtime.parts import PARTS

def show():
    print(*sorted(part.name for part in PARTS if part.loaded))

world = tb.World()
ball = world.add_circle((0, 0), 1)
world.step(); show()
world.add_hinge(ball)
world.step(); show()
world.add_sand(positions=[(5, 5)], radius=[0.1])
world.step(); show()
tb.warm_up()
print(all(part.loaded for part in PARTS))
"""


SMALL_WORLDS = """
import itertools
import tumble as tb
from tumble._engine.runtime.parts import PILES

for count, join in itertools.product(range(2, 12), ["add_rod", "add_rope"]):
    world = tb.World()
    world.add_ground()
    balls = world.add_circles([(i % 3, 0.2 + i // 3) for i in range(count)], 0.2)
    for a, b in itertools.combinations(balls, 2):
        getattr(world, join)(a, b)
    world.run(0.1, follow=[])
print(PILES.loaded)
"""


def test_a_few_bodies_with_many_joints_call_no_part_that_is_not_loaded():
    done = subprocess.run([sys.executable, "-c", SMALL_WORLDS], capture_output=True, text=True)
    assert done.stdout == "False\n", done.stderr


def test_a_world_loads_only_the_parts_that_it_uses_and_warm_up_loads_the_rest():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "direct",
        "direct mechanisms",
        "direct joints mechanisms piles sand",
        "True",
    ], done.stderr
