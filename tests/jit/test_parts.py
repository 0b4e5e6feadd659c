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


def test_a_world_loads_only_the_parts_that_it_uses_and_warm_up_loads_the_rest():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "",
        "mechanisms",
        "joints mechanisms piles sand",
        "True",
    ], done.stderr
