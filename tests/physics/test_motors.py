"""Motors and servos change speed as fast as their force allows, whatever the step."""

import numpy as np
import pytest
from pytest import approx

import tumble as tb

G = 9.81
STEPS = [1 / 30, 1 / 60, 1 / 500]


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize("force", [300, 1e4, 1e7])
def test_a_strong_motor_reaches_its_speed_within_a_step(force, dt):
    world = tb.World()
    ram = world.add_box((0, 0), (0.2, 0.2), mass=1)
    slider = world.add_slider(None, ram, axis=(1, 0), motor_speed=0, max_force=force)
    world.run(0.1, dt=dt)
    slider.motor_speed = 3
    world.run(0.1, dt=dt)
    assert ram.position[0] == approx(0.3 - 3**2 / (2 * force), abs=1e-3)


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize("torque", [10, 20, 60])
def test_a_rigid_servo_overshoots_as_its_law_says(torque, dt):
    world = tb.World(gravity=0)
    arm = world.add_box((0.5, 0), (1, 0.08), mass=1)
    world.add_hinge(None, arm, at=(0, 0), target_angle=1, max_torque=torque)
    angle = spin = peak = 0
    most = 1e-5 * torque / (arm.inertia + 0.5**2)
    for _ in range(100_000):
        spin += min(max(20 * (1 - angle) - spin, -most), most)
        angle += 1e-5 * spin
        peak = max(peak, angle)
    assert world.run(1, dt=dt)[arm].angle.max() == approx(peak, abs=0.01)
    world.run(10, dt=dt)
    assert arm.asleep


@pytest.mark.parametrize("force", [2e3, 1e5])
def test_a_lift_that_stalls_at_its_stop_does_only_the_work_of_getting_there(force):
    world = tb.World()
    lift = world.add_box((0, 0), (2, 0.1), mass=10)
    world.add_slider(None, lift, axis=(0, 1), limits=(0, 0.5), motor_speed=2, max_force=force)
    world.add_box((0, 0.2), (0.3, 0.3), mass=5)
    world.run(2, dt=1 / 60)
    assert world.energy.work == approx(15 * (2**2 / 2 + G * 0.5), rel=0.02)


@pytest.mark.parametrize("radius", [3e3, 3e4])
def test_a_motor_keeps_to_its_torque_on_a_free_planet(radius):
    world = tb.World()
    world.add_circle((0, -radius), radius, gravity_scale=0)
    car = world.add_box((0, 1.2), (4, 0.6), mass=20)
    for x in -1.5, 1.5:
        wheel = world.add_circle((x, 0.5), 0.5, friction=1, mass=2)
        world.add_hinge(car, wheel, at=(x, 0.5), motor_speed=-100, max_torque=5)
    world.run(1)
    assert car.velocity[0] == approx(2 * 5 / 0.5 / (20 + 2 * 1.5 * 2), rel=0.01)


def _involute_gear(world, x, phase):
    """Of 16 teeth, 0.16 m across."""
    base = 0.08 * np.cos(np.radians(20))
    radii = np.linspace(base, 0.0895, 12)
    pressure = np.arccos(base / np.append(radii, 0.08))
    involute = np.tan(pressure) - pressure
    half = 0.93 * np.pi / 32 + involute[-1] - involute[:-1]
    side = np.column_stack([np.append(0.065, radii), np.append(half[0], half)])
    reach, angle = np.vstack([side * (1, -1), side[::-1]]).T
    parts = [world.add_circle((x, 0), 0.067)]
    for turn in phase + np.pi * np.arange(16) / 8:
        outline = reach * np.array([np.cos(angle + turn), np.sin(angle + turn)])
        parts.append(world.add_polygon(outline.T + (x, 0)))
    gear = world.add_compound(parts)
    gear.friction = 0
    world.add_hinge(None, gear)
    return gear


def test_a_long_train_of_toothed_gears_spins_up_as_one_flywheel():
    world = tb.World()
    gears = tb.Bodies([_involute_gear(world, 0.16 * i, np.pi / 16 * (i % 2)) for i in range(14)])
    gears[0].torque = 10 * gears.inertia.sum()
    world.run(1.5, dt=1 / 60, follow=[])
    assert abs(gears.angular_velocity).mean() == approx(15, rel=0.07)
