"""Frames with more joints than they need bear their loads, and nothing more."""

import numpy as np
import pytest
from pytest import approx

import tumble as tb


def bridge(crossed, panels=8):
    """A through truss, and a function that gives the greatest force in any rod."""
    world, node = tb.World(), {"mass": 2, "layer": "bridge", "ignores": ["bridge", "default"]}
    low = [world.add_circle((2 * i, 0), 0.1, **node) for i in range(panels + 1)]
    top = [world.add_circle((2 * i, 2), 0.1, **node) for i in range(panels + 1)]
    world.add_hinge(None, low[0])
    world.add_slider(None, low[-1])
    pairs = list(zip(low, top, strict=True))
    for i in range(panels):
        deck = world.add_box((2 * i + 1, 0), (2, 0.2), mass=20, layer="bridge", ignores="bridge")
        for end in low[i : i + 2]:
            world.add_hinge(end, deck, at=end.position)
        pairs += [(top[i], top[i + 1]), (low[i], top[i + 1])] + [(top[i], low[i + 1])] * crossed
    rods = [world.add_rod(a, b) for a, b in pairs]
    return world, lambda: max(abs(rod.tension) for rod in rods)


def load_and_unload(crossed, crates, seed):
    """The greatest force when it is empty, at any time, and when it is empty again."""
    (world, most), random = bridge(crossed), np.random.default_rng(seed)
    world.step(1 / 60)
    empty = peak = most()
    places = [(random.uniform(1, 15), 0.8 + 0.6 * k) for k in range(crates)]
    load = [
        world.add_box(at, (0.5, 0.5), mass=10, angle=random.uniform(-0.1, 0.1)) for at in places
    ]
    for _ in range(150):
        world.step(1 / 60)
        peak = max(peak, most())
    world.remove(load)
    world.run(0.5, dt=1 / 60, follow=[])
    return empty, peak, most()


@pytest.mark.parametrize(("crates", "seed"), [(5, 1), (20, 0), (20, 1)])
def test_crossed_braces_add_no_force_and_keep_none(crates, seed):
    empty, peak, again = load_and_unload(True, crates, seed)
    assert again == pytest.approx(empty, rel=0.01)
    assert peak < 3 * load_and_unload(False, crates, seed)[1]


@pytest.mark.parametrize("sleep", [False, True])
def test_guy_ropes_go_slack_when_the_wind_drops(sleep):
    world = tb.World(sleep=sleep)
    mast = world.add_box((0, 1), (0.1, 2), mass=5)
    foot = world.add_hinge(None, mast, at=(0, 0))
    windward = world.add_rope(None, mast, at_a=(-1.5, 0), at_b=(0, 2))
    lee = world.add_rope(None, mast, at_a=(1.5, 0), at_b=(0, 2), break_force=50)
    for push in 600, 0:
        mast.force = (push, 0)
        world.run(2)
        assert (windward.tension, lee.tension) == approx((push / 2 / 0.6, 0), abs=0.5)
        assert foot.force[1] == approx(5 * 9.81 + 0.8 * windward.tension, abs=0.5)
    assert not lee.broken


def test_a_welded_ring_keeps_no_stress_from_being_moved():
    world, corners = tb.World(), np.array([(0, 0), (1.5, 0), (1.5, 1), (0, 1)])
    world.add_ground(-0.03)
    bars = [world.add_capsule(corners[i - 1], corners[i], 0.03, mass=1, group=1) for i in range(4)]
    welds = [world.add_weld(bars[i - 1], bars[i], at=corners[i - 1]) for i in range(4)]
    bars[3].position += (0.02, 0.03)
    world.run(3)
    assert np.abs([weld.force for weld in welds]).max() < 4 * 9.81
