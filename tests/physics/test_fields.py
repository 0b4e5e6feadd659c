"""The error of a step under `add_field` stays small, or the step says that it cannot."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.special import ellipk

import tumble as tb
from tests.builders import G
from tumble.world.fields import stepping as fields


def central(strength, power=2):
    """An outward acceleration of strength / r^power."""
    return lambda x, v, m: strength * m[:, None] * x / np.hypot(*x.T)[:, None] ** (power + 1)


def eccentricity_vector(body, strength):
    (x, y), (vx, vy) = body.position, body.velocity
    return (x * vy - y * vx) * np.array([vy, -vx]) / strength + body.position / math.hypot(x, y)


@pytest.mark.parametrize("sign", [1, -1], ids=["repelled", "attracted"])
@pytest.mark.parametrize(
    ("speed", "miss", "reach", "start", "dt"),
    [
        (3000, 0.01, 0.01, 5, 1 / 60),
        (3, 0.01, 0.01, 5, 1 / 60),
        (300, 0.002, 0.01, 5, 1 / 144),
        (50, 0.3, 0.01, 40, 1),
        (2e7, 1e-5, 2e-5, 1, 1 / 60),
    ],
)
def test_a_close_pass_keeps_to_rutherfords_hyperbola(speed, miss, reach, start, dt, sign):
    world, strength = tb.World(gravity=0), sign * reach * speed**2
    particle = world.add_circle((-start, miss), miss / 10, mass=2, velocity=(speed, 0))
    world.add_field(central(strength))
    before = eccentricity_vector(particle, strength)
    world.run(2 * start / speed, dt=dt)
    climbed = strength * (1 / np.hypot(*particle.position) - 1 / math.hypot(start, miss))
    assert math.sqrt(particle.speed**2 + 2 * climbed) == approx(speed, rel=1e-3)
    assert eccentricity_vector(particle, strength) == approx(before, abs=1e-3 * np.hypot(*before))


@pytest.mark.parametrize("power", [2, 5, 13])
@pytest.mark.parametrize("dt", [0.7, 1, 9])
def test_a_core_of_short_range_turns_back_a_body_that_would_cross_it_in_one_step(power, dt):
    world, speed, nearest = tb.World(gravity=0), 20, 0.01
    strength = (power - 1) * nearest ** (power - 1) * speed**2 / 2
    body = world.add_circle((-5, 0), 0.001, velocity=(speed, 0))
    world.add_field(central(strength, power))
    world.step(dt)
    descended = (nearest / 5) ** (power - 1) - (nearest / -body.position[0]) ** (power - 1)
    assert body.velocity == approx([-speed * math.sqrt(1 + descended), 0], rel=1e-3)


def test_an_eccentric_orbit_keeps_its_energy():
    world, far, axis = tb.World(gravity=0), 1.9, 1
    comet = world.add_circle((far, 0), 0.01, velocity=(0, math.sqrt(2 / far - 1 / axis)))
    world.add_field(central(-1))
    world.run(8 * math.tau, dt=0.1, record_every=math.tau)
    assert comet.speed**2 / 2 - 1 / np.hypot(*comet.position) == approx(-1 / 2, rel=1e-3)


def test_a_body_leaves_a_patch_of_force_with_the_work_done_on_it():
    world = tb.World(gravity=0)
    body = world.add_circle((-1.03, 0), 0.1, mass=1, velocity=(3, 0))
    world.add_field(lambda x, v, m: (np.abs(x[:, :1]) < 0.5) * (8, 0))
    world.run(1)
    assert body.speed == approx(5, rel=1e-3)


def test_dry_friction_as_a_field_stops_a_body():
    world = tb.World(gravity=0)
    puck = world.add_circle((0, 0), 0.1, mass=1, velocity=(1, 0))
    world.add_field(lambda x, v, m: -5 * np.sign(v))
    world.run(0.2)
    assert puck.position == approx([0.1, 0], rel=1e-3)
    world.run(0.2)
    assert puck.position == approx([0.1, 0], abs=1e-3)


def test_a_crate_rests_where_a_field_presses_it():
    world = tb.World(gravity=0)
    world.add_ground(y=10)
    crate = world.add_box((0, 10.6), (1, 1), mass=2)
    world.add_field(central(-G * 10.5**2))
    world.run(3)
    assert (*crate.position, crate.speed) == approx((0, 10.5, 0), abs=1e-4)
    assert world.contacts[0].normal_force == approx(2 * G, rel=1e-3)


def test_a_crate_sleeps_where_a_field_leaves_it_alone():
    world = tb.World()
    world.add_ground()
    crate = world.add_box((0, 0.6), (1, 1), velocity=(1, 0))
    world.add_field(lambda x, v, m: (x[:, :1] < -1) * (5, 0))
    world.run(3)
    assert crate.asleep


def test_the_error_follows_the_tolerance():
    def error(tolerance):
        world = tb.World(gravity=0, tolerance=tolerance)
        body = world.add_circle((1, 0), 0.1, mass=1, velocity=(0, 1))
        world.add_field(central(-1))
        world.step(3)
        return math.dist(body.position, (math.cos(3), math.sin(3)))

    for tolerance in 1e-2, 1e-3, 1e-4:
        assert tolerance / 100 < error(tolerance) < tolerance


def test_a_fall_into_a_singular_point_is_an_error_that_names_the_body():
    world = tb.World(gravity=0)
    world.add_circle((5, 0), 0.1, velocity=(0, 0.4))
    world.add_circle((1, 0), 0.1, name="stone")
    world.add_field(central(-1))
    with pytest.raises(tb.SimulationError, match=r"'stone'.*soften"):
        world.run(2)
    assert world.time == approx(math.pi / 8**0.5, rel=1e-3)


def test_a_step_of_too_many_parts_is_an_error(monkeypatch):
    monkeypatch.setattr(fields, "_MOST_PARTS", 100)
    world = tb.World(gravity=0)
    world.add_circle((1, 0), 0.1, velocity=(0, 1))
    world.add_field(central(-1))
    with pytest.raises(tb.SimulationError, match="shorter steps"):
        world.step(10)


@pytest.mark.parametrize(
    ("radius", "mass", "hertz", "ratio", "quality", "amplitude"),
    [(0.1, 1, 1, 1, 3, 0.3), (0.002, 1e-3, 20, 1.1, 4, 1e-4), (10, 1e3, 0.2, 2.5, 1, 1)],
)
def test_a_driven_spring_has_the_textbooks_amplitude_and_phase(
    radius, mass, hertz, ratio, quality, amplitude
):
    natural, length = math.tau * hertz, 10 * radius
    rate, stiffness, damping = ratio * natural, mass * natural**2, mass * natural / quality
    response = 1 / (stiffness - mass * rate**2 + 1j * damping * rate)
    drive = amplitude / abs(response)
    swing = drive * response
    # It starts on the steady swing, and runs for long enough to settle on any other.
    world = tb.World(gravity=0)
    bob = world.add_circle(
        (length + swing.real, 0), radius, mass=mass, velocity=(-rate * swing.imag, 0)
    )
    world.add_spring(None, bob, at_a=(0, 0), length=length, stiffness=stiffness, damping=damping)
    world.add_field(lambda time: (drive * math.cos(rate * time), 0))
    world.run(8 * quality / natural)
    now = complex(bob.position[0] - length, -bob.velocity[0] / rate)
    assert now == approx(swing * np.exp(1j * rate * world.time), rel=1e-3)


@pytest.mark.parametrize(
    ("length", "hertz", "swing"), [(0.1, 1, 2.5), (0.001, 30, 1), (9, 0.5, 0.01)]
)
def test_a_compass_needle_keeps_the_period_and_energy_of_a_pendulum(length, hertz, swing):
    world = tb.World()
    needle = world.add_box((0, 0), (length, length / 10), angle=swing)
    world.add_hinge(None, needle, at=(0, 0))
    moment = needle.inertia * (math.tau * hertz) ** 2
    world.add_field(
        torque=lambda angle: -moment * np.sin(angle),
        potential=lambda angle: moment * (1 - np.cos(angle)),
    )
    period = 4 * ellipk(math.sin(swing / 2) ** 2) / (math.tau * hertz)
    energy = world.run(1.25 * period).energy
    assert abs(needle.angle / needle.angular_velocity) < 1e-4 * period
    assert energy.total == approx(energy.total[0], rel=1e-3)


def test_a_torque_against_the_spin_slows_it_exponentially_unless_rotation_is_fixed():
    world = tb.World(gravity=0)
    wheel = world.add_circle((0, 0), 0.3, angular_velocity=50)
    locked = world.add_circle((5, 0), 0.3, fixed_rotation=True)
    world.add_field(torque=lambda angular_velocity, inertia: inertia * (6 - 3 * angular_velocity))
    world.run(1)
    assert wheel.angular_velocity == approx(2 + 48 * math.exp(-3), rel=1e-3)
    assert locked.angle == locked.angular_velocity == 0


@pytest.mark.parametrize("hertz", [60, 120, 240])
def test_a_drive_in_time_with_the_steps_is_not_missed(hertz):
    world, rate = tb.World(gravity=0), math.tau * hertz
    body = world.add_circle((0, 0), 0.1, mass=1, velocity=(0, 5))
    world.add_field(lambda time: (math.sin(rate * time), 0))
    world.step()
    assert body.position[0] == approx(world.time / rate, rel=1e-3)


@pytest.mark.parametrize(("on", "off"), [(0.013, 0.071), (1 / 60, 3 / 60)])
def test_a_force_that_is_switched_gives_its_exact_impulse(on, off):
    world = tb.World(gravity=0)
    body = world.add_circle((0, 0), 0.1, mass=1)
    world.add_field(lambda time: (1e4 * (on <= time < off), 0))
    world.run(0.1)
    assert body.speed == approx(1e4 * (off - on), rel=1e-5)


def test_a_swarm_that_has_gathered_calls_its_field_seldom():
    world, calls = tb.World(gravity=0), []
    places = 0.3 * np.column_stack(np.divmod(np.arange(64), 8)) - 1
    swarm = world.add_circles(places, 0.1, mass=1)

    def pull(position, velocity):
        calls.append(1)
        return -10 * position / np.sqrt((position**2).sum(1) + 0.01)[:, None] - 3 * velocity

    world.add_field(pull)
    world.run(2, dt=1 / 60, follow=[])
    calls.clear()
    world.run(1, dt=1 / 60, follow=[])
    assert len(calls) < 30 * 60
    assert np.hypot(*swarm.position.T).max() < 1.1  # closely packed, they would reach 0.84
