import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import tumble as tb
from tests.builders import room, scatter

seeds = st.integers(0, 10**6)
restitutions = st.sampled_from([0, 0.3, 0.7, 1])
frictions = st.sampled_from([0, 0.3, 1])
steps = st.sampled_from([1 / 30, 1 / 60, 1 / 144])


def angular_momentum(bodies):
    (x, y), (vx, vy) = bodies.position.T, bodies.velocity.T
    return bodies.mass @ (x * vy - y * vx) + bodies.inertia @ bodies.angular_velocity


@given(seeds, restitutions, frictions, steps)
def test_collisions_keep_momentum(seed, e, friction, dt):
    world = tb.World(gravity=0)
    bodies = scatter(world, seed, mass_range=30, restitution=e, friction=friction)
    bodies.velocity += 2 * (bodies.position.mean(axis=0) - bodies.position)
    start, turning = bodies.velocity, angular_momentum(bodies)
    scale = bodies.mass @ bodies.speed
    world.run(2, dt=dt)
    assert not np.allclose(bodies.velocity, start)
    assert bodies.mass @ bodies.velocity == approx(bodies.mass @ start, abs=1e-12 * scale)
    # Levers are fixed through a tick, so they are out by about as far as the bodies slide in one.
    assert angular_momentum(bodies) == approx(turning, abs=2 * dt * scale)


@given(seeds, restitutions, frictions, steps, st.sampled_from([0, 9.81]), st.sampled_from([1, 30]))
def test_energy_never_rises(seed, e, friction, dt, gravity, mass_range):
    world = tb.World(gravity=gravity)
    room(world, friction=friction)
    bodies = scatter(world, seed, mass_range=mass_range, restitution=e, friction=friction)
    energy = world.run(5, dt=dt).energy.total
    # Easing an overlap apart lifts a body a little, which is all that this allows for.
    assert (energy - np.minimum.accumulate(energy)).max() < 2e-3 * energy[0]
    assert energy.max() <= energy[0] * (1 + 1e-4)
    assert (np.abs(bodies.position - (0, 6)) < (4, 6)).all()


@given(seeds, steps, st.sampled_from([4, 400]))
def test_smooth_elastic_bodies_keep_their_energy_and_stay_inside(seed, dt, speed):
    world = tb.World(gravity=0)
    room(world, friction=0)
    bodies = scatter(world, seed, mass_range=30, speed=speed, restitution=1, friction=0)
    energy = world.run(10 / speed, dt=dt).energy.total
    assert energy == approx(energy[0], rel=1e-9)
    assert (np.abs(bodies.position - (0, 6)) < (4, 6)).all()


def test_the_same_inputs_give_the_same_bits_for_any_threads():
    def frames(threads):
        world = tb.World(threads=threads)
        room(world)
        scatter(world, 3, count=20, restitution=0.4)
        return world.run(3).frames

    assert np.array_equal(frames(1), frames(2))


@pytest.mark.parametrize("pull", ["mutual gravity", "attractor", "springs"])
def test_a_clump_of_discs_keeps_spinning(pull):
    cells = [(i, j) for i in range(-2, 3) for j in range(-2, 3) if abs(i + j) <= 2]
    places = 0.6 * np.array([(i + j / 2, j * 3**0.5 / 2) for i, j in cells])
    world = tb.World(gravity=0, mutual_gravity=float(pull == "mutual gravity"))
    velocity = 0.3 * places[:, ::-1] * (-1, 1)
    discs = world.add_circles(places, 0.3, mass=1, velocity=velocity, angular_velocity=0.3)
    if pull == "attractor":
        world.add_attractor((0, 0), 50, radius=2)
    if pull == "springs":
        for disc in discs[places.any(axis=1)]:
            world.add_spring(None, disc, at_a=(0, 0), length=0.01, stiffness=6)
    start = world.angular_momentum
    world.run(20, dt=1 / 60, follow=[])
    assert world.angular_momentum == approx(start, rel=0.01)


@pytest.mark.parametrize(("rollers", "gap"), [(14, 0.1), (20, 0.03), (30, 0.06)])
def test_nothing_turns_a_smooth_shaft_on_smooth_rollers(rollers, gap):
    for phase in np.linspace(0, 0.4, 4):
        world, radius = tb.World(), 0.09 * np.sin(np.pi / rollers)
        world.add_arc((0, 0), 0.1 + radius * (1 + gap), friction=0)
        angles = phase + 2 * np.pi * np.arange(rollers) / rollers
        places = 0.1 * np.column_stack([np.cos(angles), np.sin(angles)])
        world.add_circles(places, radius, density=7800, friction=0)
        shaft = world.add_circle((0, 0), 0.1 - radius, mass=10, angular_velocity=10, friction=0)
        world.run(2, dt=1 / 60, follow=[])
        assert shaft.angular_velocity == approx(10, rel=1e-6)


def test_smooth_discs_keep_their_spins_when_their_cloud_is_struck():
    world, random = tb.World(gravity=0), np.random.default_rng(0)
    places = 0.2 * np.column_stack(np.divmod(np.arange(60), 8)) + random.uniform(0, 1e-3, (60, 2))
    discs = world.add_circles(places, 0.099, friction=0, mass=1)
    discs.angular_velocity = spins = random.uniform(0, 30, 60)
    world.add_circle((-1, 0.2), 0.3, mass=50, velocity=(10, 0), friction=0)
    world.run(0.5, dt=1 / 60, follow=[])
    assert discs.angular_velocity == approx(spins, abs=1e-9)
