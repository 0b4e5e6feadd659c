import _thread
import re
import threading

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G, pyramid


@pytest.mark.parametrize(
    ("settings", "times"),
    [
        ({"duration": 0.3, "dt": 0.1}, [0, 0.1, 0.2, 0.3]),
        ({"duration": 1, "dt": 0.3}, [0, 0.25, 0.5, 0.75, 1]),
        ({"duration": 1, "record_every": 0.4}, [0, 0.4, 0.8, 1]),
        ({"duration": 0.01, "record_every": 0.005}, [0, 0.005, 0.01]),
        ({"duration": 1, "record_every": 5}, [0, 1]),
        ({"duration": 0}, [0]),
    ],
)
def test_rows_land_on_the_record_times(settings, times):
    world = tb.World()
    ball = world.add_circle((0, 0), 1, mass=2)
    world.step(2)
    run = world.run(**settings)
    times = 2 + np.array(times)
    assert run.time == approx(times)
    assert run[ball].position[:, 1] == approx(-G * times**2 / 2)
    assert run.energy.kinetic == approx((G * times) ** 2)


def test_on_step_can_push_add_and_remove():
    world = tb.World(gravity=0)
    ball = world.add_circle((0, 0), 0.1, mass=1, name="ball")

    def play(world):
        step = round(world.time)
        world.add_circle((0, 10 * step), 0.1, velocity=(1, 0), name=f"spark{step}")
        if step == 1:
            ball.apply_force((2, 0))
        if step == 3:
            world.remove(ball)
            world.add_circle((0, -5), 0.1, name="ball")

    run = world.run(5, dt=1, on_step=play)
    assert run["ball"].position[:, 0] == approx([0, 0, 1, 3, np.nan, np.nan], nan_ok=True)
    assert run["spark2"].position[:, 0] == approx([np.nan] * 3 + [1, 2, 3], nan_ok=True)
    assert run[ball].position[3, 0] == approx(3)
    assert run[world["ball"]].position[-1] == approx([0, -5])


def test_stepping_inside_a_run_is_refused():
    world = tb.World()
    with pytest.raises(tb.InputError, match="during"):
        world.run(1, on_step=lambda world: world.step())
    world.step()


def test_a_recording_too_large_for_memory_is_refused_with_what_would_fit():
    world = tb.World()
    pyramid(world, 30)
    with pytest.raises(tb.InputError, match="GB") as caught:
        world.run(1e7)
    assert float(re.search(r"record_every=(\S+)", str(caught.value))[1]) > 1
    assert world.time == 0


@pytest.mark.parametrize("call", ["run", "step"])
def test_ctrl_c_stops_a_long_call_and_leaves_the_world_usable(call):
    world = tb.World(sleep=False)
    world.add_ground()
    top = pyramid(world, 10)[-1]
    world.step()
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        world.run(1e6, record_every=1e5) if call == "run" else world.step(1e6)
    stopped = world.time
    assert world.run(1).time[-1] == approx(stopped + 1)
    assert top.position == approx([0, 9.5], abs=0.02)
