"""Attractors, fields, and the energy ledger."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import tumble as tb
from tests.builders import G, room, scatter


@pytest.mark.parametrize(
    ("radius", "period", "dt"), [(5, 3, 1 / 60), (1, 0.2, 1 / 30), (7e6, 5800, 60)]
)
def test_a_circular_orbit_keeps_its_radius_for_a_hundred_turns(radius, period, dt):
    world, speed = tb.World(gravity=0), 2 * math.pi * radius / period
    world.add_attractor((0, 0), strength=speed**2 * radius)
    moon = world.add_circle((radius, 0), 0.1, velocity=(0, speed))
    path = world.run(100 * period, dt=dt)[moon].position
    assert np.hypot(*path.T) == approx(radius, rel=1e-5)
    assert path[-1] == approx([radius, 0], abs=2e-3 * radius)


def test_an_eccentric_orbit_obeys_kepler():
    world = tb.World(gravity=0)
    world.add_attractor((0, 0), strength=100)
    comet = world.add_circle((19, 0), 0.1, velocity=(0, math.sqrt(100 * (2 / 19 - 1 / 10))))
    energy = world.run(10 * 2 * math.pi * math.sqrt(10**3 / 100)).energy
    assert comet.position == approx([19, 0], abs=0.01)
    assert energy.total == approx(-5 * comet.mass, rel=1e-4)


def test_a_crate_rests_on_a_planet():
    world = tb.World(gravity=0)
    world.add_circle((0, 0), 10, kind="static")
    attractor = world.add_attractor((0, 0), strength=1000, radius=10)
    crate = world.add_box((-13, 0), (1, 1), mass=2)
    world.run(4)
    assert crate.asleep
    assert world.contacts[0].normal_force == approx(2000 / 10.5**2, rel=1e-3)
    attractor.strength = -1000
    world.run(1)
    assert crate.position[0] < -14


@pytest.mark.parametrize(
    "field",
    [
        lambda x, v, m: -9 * m[:, None] * x,
        lambda x, v, m: -72 * m[:, None] * x / np.hypot(*x.T)[:, None] ** 3,
        lambda x, v, m: 3 * m[:, None] * v[:, ::-1] * (-1, 1),
    ],
    ids=["spring", "inverse square", "magnetic"],
)
def test_a_field_keeps_a_body_on_its_circle(field):
    world = tb.World(gravity=0)
    body = world.add_circle((2, 0), 0.1, velocity=(0, 6))
    world.add_field(field)
    run = world.run(10 * 2 * math.pi / 3, record_every=0.1)
    assert np.hypot(*run[body].position.T) == approx(2, rel=1e-4)
    assert run.energy.kinetic == approx(run.energy.kinetic[0], rel=2e-4)
    assert body.position == approx([2, 0], abs=0.01)


def test_a_field_adds_to_applied_forces_and_can_be_removed():
    world = tb.World(gravity=0)
    body = world.add_circle((0, 0), 0.1, mass=2)
    field = world.add_field(lambda x, v, m: (4, 0))
    body.apply_force((0, 6))
    world.step(1)
    world.remove(field)
    world.step(1)
    assert (*body.velocity, world.energy.work) == approx((2, 3, 13))


def test_a_field_that_gives_nan_is_named():
    world = tb.World()
    world.add_circle((0, 0), 0.1)
    world.add_field(lambda x, v, m: x * np.nan)
    with pytest.raises(tb.InputError, match="field's force"):
        world.step()
    assert world.time == 0


def test_each_loss_goes_to_its_own_account():
    world = tb.World()
    world.add_ground()
    world.add_box((0, 0.1), (1, 0.2), mass=2, velocity=(3, 0))
    world.add_circle((-5, 2.5), 0.5, mass=1, restitution=0.5)
    world.add_circle((-9, 900), 0.5, mass=1, drag=tb.LinearDrag(2))
    world.add_box((9, 0.1), (1, 0.2), mass=1, friction=0, force=(2, 0))
    world.run(10)
    energy, fallen = world.energy, G / 2 * (10 - 0.5)
    assert energy.friction == approx(9, rel=1e-3)
    assert energy.impacts == approx(2 * G, rel=1e-3)
    assert energy.drag == approx(G * fallen - (G / 2) ** 2 / 2)
    assert energy.work == approx(200)
    assert abs(energy.error) < 0.01


def test_edits_are_booked_whether_or_not_a_step_follows():
    world = tb.World()
    ball = world.add_circle((0, 2), 1, mass=1)
    world.step(1)
    ball.velocity = (0, 0)
    ball.position += (0, 1)
    assert (world.energy.added, world.energy.work) == approx((2 * G, G - G**2 / 2))
    world.gravity = 1
    world.step(1)
    world.remove(ball)
    assert (world.energy.total, world.energy.error) == approx((0, 0), abs=1e-9)


@given(st.integers(0, 10**6), st.sampled_from([0, 0.5, 1]), st.sampled_from([0, 0.6]))
def test_the_ledger_balances_in_a_shaken_room(seed, e, friction):
    world = tb.World(wind=(3, 0))
    room(world, friction=friction, kind="kinematic", angular_velocity=0.3)
    scatter(world, seed, restitution=e, friction=friction, drag=tb.QuadraticDrag(0.05))
    energy = world.run(4).energy
    assert np.abs(energy.error).max() < 0.01 * max(energy.kinetic.max(), energy.lost[-1])


def test_a_flight_has_a_ledger_too():
    energy = tb.throw(10, 30, mass=2, restitution=0.5).record(9).energy
    assert (energy.impacts[-1], energy.drag[-1], energy.error[-1]) == approx((25, 0, 0), abs=1e-9)


@pytest.mark.parametrize("ratio", [0.8, 1.2])
def test_the_forces_in_a_laden_lift_do_not_depend_on_its_speed(ratio):
    world = tb.World()
    floor = world.add_box((0, -0.05), (2.4, 0.1), mass=50)
    world.add_slider(None, floor, axis=(0, 1))
    places = [(0.36 * i + 0.08 * (j % 2) - 0.76, 0.1 + 0.2 * j) for j in range(6) for i in range(5)]
    world.add_boxes(places, (0.35, 0.2), mass=20)
    weight = world.add_box((3, 0), (0.5, 1), mass=650 * ratio)
    string = world.add_string(floor, weight, over=[(0, 30), (3, 30)])
    world.run(1, dt=1 / 60, follow=[])
    for _ in range(120):
        world.step(1 / 60)
        assert string.tension[0] == approx(650 * G * 2 * ratio / (ratio + 1), rel=0.03)


@pytest.mark.parametrize("rows", [3, 4, 5])
def test_a_crane_bears_the_weight_of_loose_bricks_that_swing_gently(rows):
    world = tb.World()
    trolley = world.add_box((0, 0), (0.5, 0.2), mass=100)
    rail = world.add_slider(None, trolley, motor_speed=0, max_force=1e6)
    chain = [world.add_capsule((0, -i / 4), (0, -(i + 1) / 4), 0.02, mass=0.5) for i in range(20)]
    hook = world.add_hinge(trolley, chain[0], (0, 0))
    for i in range(1, 20):
        world.add_hinge(chain[i - 1], chain[i], (0, -i / 4))
    pallet = world.add_box((0, -7), (3, 0.1), mass=300)
    for x in -1.5, 1.5:
        world.add_rope(chain[-1], pallet, (0, -5), (x, -7))
    places = [
        (0.26 * i - 0.13 * (rows - j - 1), 0.2 * j - 6.85)
        for j in range(rows)
        for i in range(rows - j)
    ]
    world.add_boxes(places, (0.25, 0.2), mass=10)
    world.run(3, dt=1 / 60, follow=[])
    for step in range(300):
        rail.motor_speed = min(2, step / 60)
        world.step(1 / 60)
        assert hook.force[1] == approx((310 + 10 * len(places)) * G, rel=0.1)
