import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

import tumble as tb
from tests.builders import G

STEPS = [1 / 30, 1 / 60, 1 / 144, 0.7]


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize("radius", [0.001, 0.1, 50])
def test_a_throw_follows_the_parabola(dt, radius):
    world = tb.World()
    ball = world.add_circle((0, 0), radius, velocity=(3, 10))
    world.run(2, dt=dt)
    assert ball.position == approx([6, 20 - 2 * G], abs=1e-9)
    assert ball.velocity == approx([3, 10 - 2 * G], abs=1e-9)


def test_a_throw_from_the_ground_is_exact_too():
    world = tb.World()
    world.add_ground()
    ball = world.add_circle((0, 0.1), 0.1, velocity=(3, 10))
    world.run(2)
    assert ball.position == approx([6, 20.1 - 2 * G], abs=1e-9)


@pytest.mark.parametrize("b", [1e-12, 1e-6, 0.2, 30, 1e4])
@pytest.mark.parametrize("dt", [1 / 60, 0.5])
def test_linear_drag_with_wind_matches_an_ode_solver(b, dt):
    wind, mass = np.array([-4.0, 1.0]), 2.0
    world = tb.World(wind=wind)
    ball = world.add_circle((0, 0), 5, velocity=(3, 10), mass=mass, drag=tb.LinearDrag(b))
    world.run(2, dt=dt)

    def slope(_, y):
        return [*y[2:], *(np.array([0, -G]) - b / mass * (y[2:] - wind))]

    exact = solve_ivp(slope, (0, 2), [0, 0, 3, 10], method="Radau", rtol=1e-11, atol=1e-12).y[:, -1]
    assert [*ball.position, *ball.velocity] == approx(exact, abs=1e-8)


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize(
    ("speed", "start", "limit"),
    [(1000, 0, 1e-9), (3e8, 0, 1e-9), (1e-6, 0, 1e-9), (0.2, 1e5, 1e-6), (0.02, -1e4, 1e-6)],
)
def test_a_coasting_body_keeps_going(speed, start, limit, dt):
    world = tb.World(gravity=0)
    ball = world.add_circle((start, 0), 0.5, velocity=(speed, 0))
    world.run(10, dt=dt)
    assert ball.position[0] - start == approx(10 * speed, rel=limit)


def test_spin_has_no_cap():
    world = tb.World(gravity=0)
    box = world.add_box((0, 0), (1, 1), angular_velocity=1e5)
    world.run(1)
    assert box.angle == approx(1e5, rel=1e-12)


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_an_impulse_off_the_centre_gives_speed_and_spin(scale):
    world = tb.World(gravity=0)
    body = world.add_box((2, 3), (scale, scale), mass=10, inertia=5 * scale)
    body.apply_impulse((0, 10), at=(2 + scale, 3))
    world.step()
    assert body.velocity == approx([0, 1], abs=1e-9)
    assert body.angular_velocity == approx(2, rel=1e-9)


def test_an_applied_force_lasts_one_step_however_many_ticks_that_takes():
    world = tb.World()
    body = world.add_circle((0, 0), 0.001, mass=2, inertia=4)
    body.apply_force((4, 0), at=(0, -1))
    body.apply_force((2, 0))
    body.apply_torque(4)
    world.step(0.5)
    world.step(0.5)
    assert body.velocity[0] == approx(6 / 2 * 0.5)
    assert body.angular_velocity == approx(8 / 4 * 0.5)


def test_a_lasting_force_and_torque_accelerate_uniformly():
    world = tb.World(gravity=(1, 0))
    body = world.add_box((0, 0), (1, 1), mass=2, inertia=4, force=(0, 6), torque=math.pi)
    world.run(2)
    assert body.position == approx([2, 6], abs=1e-9)
    assert body.angle == approx(math.pi / 2, abs=1e-9)


def test_a_kinematic_body_ignores_gravity_and_what_it_meets():
    world = tb.World()
    world.add_ground()
    plough = world.add_box((0, 0.4), (1, 1), kind="kinematic", velocity=(2, 0))
    crate = world.add_box((2, 0.25), (0.5, 0.5))
    world.run(3)
    assert plough.position == approx([6, 0.4], abs=1e-12)
    assert crate.position == approx([6.75, 0.25], abs=1e-3)


def test_an_elastic_ball_keeps_its_height_on_a_planet():
    world = tb.World(gravity=0)
    world.add_circle((0, 0), 5, kind="static")
    world.add_attractor((0, 0), 250)
    ball = world.add_circle((0, 6), 0.5, restitution=1, friction=0)
    world.run(60, dt=1 / 30)
    assert world.run(1.5, dt=1e-3)[ball].position[:, 1].max() == approx(6, abs=5e-4)
