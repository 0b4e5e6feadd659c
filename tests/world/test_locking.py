from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
from pytest import approx

import tumble as tb


@pytest.mark.parametrize("second", [tb.World.step, lambda world: world.run(1)])
def test_stepping_a_world_that_another_thread_steps_raises_and_changes_nothing(second):
    world, inside, tried = tb.World(gravity=0), Event(), Event()
    ball = world.add_circle((0, 0), 1, velocity=(60, 0))

    def pause(position, velocity, mass):
        inside.set()
        assert tried.wait(60)
        return 0 * position

    world.add_field(pause)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(world.step)
        assert inside.wait(60)
        try:
            with pytest.raises(tb.InputError, match="another thread"):
                second(world)
        finally:
            tried.set()
        first.result()
    assert (world.time, ball.position[0]) == approx((1 / 60, 1))


def test_edits_and_queries_from_another_thread_wait_for_the_step():
    world = tb.World()
    world.add_ground()
    world.add_circles([(i % 40, 0.5 + i // 40) for i in range(800)], 0.45)

    def step():
        for _ in range(150):
            world.step()

    with ThreadPoolExecutor(1) as pool:
        stepping = pool.submit(step)
        for x in range(100, 400):
            added = world.add_boxes([(x, 0.25 + 0.6 * i) for i in range(10)], (0.5, 0.5))
            world.add_rope(added[0], added[1])
            assert world.raycast((x, 50), (x, -1)).body == added[-1]
            world.remove(added[1:])
        stepping.result()
    world.run(1)
    assert world.bodies.position[801:] == approx(np.c_[100:400, [0.25] * 300], abs=0.01)
