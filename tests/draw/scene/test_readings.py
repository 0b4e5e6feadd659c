"""Speeds and energies between the rows of a recording."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tumble as tb
from tests.draw.recordings import G, ball_states
from tumble.draw.scene.readings import readings_at


def readings(run, name, end=None):
    times = np.linspace(0, end or run.duration, 1201)
    states, energies = readings_at(run, times, np.arange(len(run.subjects)))
    return times, states[:, list(run).index(name)], *energies


def test_a_bounce_between_rows_follows_the_closed_form():
    times, states, kinetic, potential, _, total = readings(tb.load_scene("ball").run(), "ball", 4)
    exact = ball_states(times)
    is_clear = exact[:, 1] > 0.11  # of the instants of impact, where the speed has two values
    # In the 0.1 s that hold a bounce, the drag of one side stands in for that of the other.
    jump = np.abs(np.diff(exact[:, 4])).max()
    assert_allclose(states[is_clear, 3:5], exact[is_clear, 3:5], atol=0.2 * jump * 0.1 / 2)
    assert_allclose(kinetic, (states[:, 3:5] ** 2).sum(axis=1) / 2, atol=1e-9)
    assert_allclose(potential, G * states[:, 1], atol=1e-9)
    assert_allclose(total, kinetic + potential, atol=1e-9)


def test_a_spring_holds_the_energy_of_its_stretch():
    world = tb.World()
    bob = world.add_circle((0, 0), 0.1, mass=1, name="bob")
    world.add_spring(None, bob, at_a=(0, 1), stiffness=40)
    _, states, _, _, spring, _ = readings(world.run(2, record_every=0.1), "bob")
    assert_allclose(spring, 40 * states[:, 1] ** 2 / 2, atol=0.01 * spring.max())


def test_an_orbit_has_the_potential_of_its_distance():
    world = tb.World(gravity=0)
    world.add_attractor((0, 0), strength=40)
    world.add_circle((1, 0), 0.01, velocity=(0, 7.5), mass=1, name="moon")
    _, states, _, potential, _, _ = readings(world.run(2, record_every=0.05), "moon")
    assert_allclose(potential, -40 / np.hypot(states[:, 0], states[:, 1]), rtol=3e-3)


@pytest.mark.parametrize("scene", ["cradle", "pendulum"])
def test_sparse_rows_do_not_make_or_lose_energy(scene):
    run = tb.load_scene(scene).world.run(4, record_every=0.1)
    *_, kinetic, _, _, total = readings(run, run.subjects[-1].label)
    assert np.ptp(total) < np.ptp(run.energy.total) + 0.01 * kinetic.max()


def test_a_body_moved_by_hand_gains_no_speed_and_a_removed_one_takes_its_energy():
    world = tb.World(gravity=0)
    moved = world.add_circle((0, 0), 0.1, name="moved")
    gone = world.add_circle((0, 5), 0.1, mass=2, velocity=(1, 0))

    def meddle(_):
        if world.time > 0.5 and not gone.removed:
            moved.position = (50, 0)
            world.remove(gone)

    times, states, kinetic, *_ = readings(world.run(1, on_step=meddle), "moved")
    assert not states[:, 3:].any()
    assert_allclose(kinetic[times < 0.5], 1)
    assert_allclose(kinetic[times > 0.55], 0)
