"""Emitters, drains, kicks and repellers."""

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.world.sand.test_sand import least_gap


@pytest.mark.parametrize(("rate", "speed"), [(7, 0), (2000, 6)])
def test_an_emitter_keeps_its_rate_and_a_drain_counts(rate, speed):
    world = tb.World()
    spout = world.add_emitter((0, 0.5), rate=rate, width=0.15, velocity=(0, -speed))
    drain = world.add_drain((-9, -9, 9, 0))
    world.run(1, record_every=1)
    assert (spout.emitted, spout.missed, spout.blocked) == (rate, 0, False)
    assert 0 < drain.drained == rate - len(spout.sand)
    assert drain.area == approx(drain.drained * np.pi * 0.005**2, rel=0.3)
    assert drain.mass == approx(26.5 * drain.area)
    assert world.energy.error == approx(0, abs=0.01 * world.energy.kinetic)
    spout.rate = 0
    world.run(0.5)
    assert (spout.emitted, len(spout.sand)) == (rate, 0)


def test_a_blocked_emitter_says_so_and_stacks_nothing():
    world = tb.World(gravity=0)
    spout = world.add_emitter((0, 0), rate=1e9)
    world.run(0.2)
    assert spout.blocked
    assert not spout.exhausted
    assert "blocked" in repr(spout)
    assert spout.emitted < 6
    assert least_gap(world) >= 0


def test_an_emitter_stops_at_its_limit_and_goes_with_its_sand():
    world = tb.World()
    sand = world.add_sand(name="dust", radius=0.002)
    spout = world.add_emitter((0, 0), velocity=(1, 0), limit=9, sand="dust")
    world.run(0.3)
    assert spout.exhausted
    assert not spout.blocked
    assert len(sand) == 9
    world.remove(sand)
    assert spout.removed
    assert not world.emitters


def test_a_fast_emitter_puts_no_grain_beyond_a_thin_wall():
    world = tb.World()
    world.add_chain([(-1, 0), (1, 0)])
    spout = world.add_emitter((0, 0.05), rate=1e5, width=0.5, velocity=(0, -20))
    world.step()
    assert spout.emitted
    assert spout.sand.position[:, 1].min() > 0


def test_a_kick_throws_near_grains_up_and_away_even_across_the_seam():
    world = tb.World(wrap_x=(0, 1))
    sand = world.add_sand(positions=[(0, 0), (0.05, 0), (0.95, 0), (0, -0.05), (0.2, 0)])
    world.kick((0, 0), radius=0.1, speed=4)
    assert np.hypot(*sand.velocity.T) == approx([4, 3, 3, 3, 0])
    assert np.sign(sand.velocity).tolist() == [[0, 1], [1, 1], [-1, 1], [0, 1], [0, 0]]


def test_a_timed_kick_comes_once():
    world = tb.World(gravity=0)
    sand = world.add_sand(positions=[(0.5, 0)], drag=None)
    world.kick((0, 0), radius=1000, speed=1, time=0.2)
    speed = world.run(0.5, record_every=0.1)[sand].speed[:, 0]
    assert speed == approx([0, 0, 0, 1, 1, 1], abs=1e-5)


def test_a_repeller_pushes_steadily_from_where_it_is():
    world = tb.World(gravity=0)
    sand = world.add_sand(positions=[(1, 0)], drag=None)
    pointer = world.add_repeller((0, 0), radius=1000, acceleration=2)
    world.run(0.5)
    assert sand.velocity[0] == approx((1, 0), abs=1e-4)
    pointer.position = (3, 0)
    world.run(0.25)
    world.remove(pointer)
    world.run(0.25)
    assert sand.velocity[0] == approx((0.5, 0), abs=1e-4)
    assert world.energy.work == approx(world.energy.kinetic, rel=1e-4)


def test_squeezed_grains_are_reported():
    world = tb.World()
    world.add_chain([(0, 1), (0, 0), (0.1, 0), (0.1, 1)])
    piston = world.add_box((0.05, 0.07), (0.2, 0.04), kind="kinematic", velocity=(0, -0.1))
    world.add_sand((0, 0, 0.1, 0.05))
    events = []
    world.run(0.5, on_step=lambda world: events.extend(world.events))
    event = next(event for event in events if event.kind == "squeeze")
    assert (event.a, event.b, event.point.shape) == (piston, None, (2,))
    assert event.grains >= 1


def test_a_scene_fills_sand_after_its_bodies(tmp_path):
    (tmp_path / "scene.toml").write_text(
        """
        world = { wrap_x = [0, 1] }
        run = { duration = 0.1 }
        kick = [{ at = [0.1, 0.1], time = 0.05 }]
        emitter = [{ at = [0.5, 1], sand = "bed", rate = 60 }]
        sand = [{ region = [0, -1, 0.2, 0.1], name = "bed", drag = "none" }]
        drain = [{ region = [0.6, 0, 0.7, 1] }]
        ground = [{ y = 0 }]
        """
    )
    run = tb.load_scene(tmp_path / "scene.toml").run()
    (bed,) = run.sands
    assert bed.position(0)[:, 1].min() > 0
    assert bed.counts[-1] == bed.counts[0] + 6
    assert bed.velocity(2)[:, 1].max() < 0.5 < bed.velocity(4)[:, 1].max()
    assert run.energy.drag[-1] == 0
    assert run.wrap_x == (0, 1)
