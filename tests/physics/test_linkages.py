"""Strings, gears and servos, beyond the problems of the course."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

import tumble as tb
from tests.builders import G


def atwood(heavy=2.0, height=5.0, **options):
    world = tb.World()
    world.add_ground()
    wheel = world.add_circle((0, 10), 0.2, mass=2, name="wheel")
    world.add_hinge(None, wheel)
    a = world.add_box((-0.2, 3), (0.1, 0.1), mass=1, name="a")
    b = world.add_box((0.2, height + 0.05), (0.1, 0.1), mass=heavy, name="b")
    return world, a, b, world.add_string(a, b, [wheel], **options)


def test_the_light_mass_flies_on_when_the_heavy_one_lands():
    world, a, _, _ = atwood(height=1)
    rise = world.run(1.3, dt=1e-3)[a].position[:, 1].max() - 3
    assert rise == approx(1 + 1 / 4, rel=2e-3)


def test_a_string_that_snaps_taut_shares_the_momentum_with_the_wheel():
    world, a, b, string = atwood(heavy=1)
    string.length += 0.5
    a.velocity = (0, -1)
    world.run(1)
    assert string.tension == approx([G, G], rel=1e-2)
    assert (b.velocity[1], -a.velocity[1]) == approx(
        [0.2 * world["wheel"].angular_velocity] * 2, rel=1e-2
    )
    assert abs(world.energy.error) < 1e-2 * world.energy.lost
    assert 0 < b.velocity[1] <= 0.5


@pytest.mark.parametrize("hangs_by", ["add_rope", "add_string"])
@pytest.mark.parametrize(("mass", "aside"), [(0.01, 0.1), (0.001, 0.1), (0.001, 0.4)])
def test_a_light_pulley_gives_way_to_a_weight_that_snaps_its_rope_taut(mass, aside, hangs_by):
    world = tb.World()
    pulley = world.add_circle((0, 2), 0.1, mass=mass, fixed_rotation=True)
    world.add_string(None, None, at_a=(-1, 4), at_b=(1, 4), over=[pulley])
    weight = world.add_box((aside, 1.6), (0.1, 0.1), mass=2)
    getattr(world, hangs_by)(pulley, weight, length=1)
    world.run(1, dt=1 / 60)

    # At the snap the pulley can only move sideways, and after it nothing takes energy.
    energy = 2 * G * (math.sqrt(1 - aside**2) - 0.4)
    share = (1 - aside**2) / (1 + aside**2 * 2 / mass)
    assert world.energy.lost == approx(share * energy, abs=0.02 * energy)


def test_a_swinging_atwood_machine_follows_its_equations():
    def rates(_, state):
        r, angle, speed, spin = state
        pull = (r * spin**2 + G * (math.cos(angle) - 2)) / 3
        return speed, spin, pull, -(2 * speed * spin + G * math.sin(angle)) / r

    r, angle = solve_ivp(rates, (0, 3), (1, math.pi / 2, 0, 0), rtol=1e-11, atol=1e-11).y[:2, -1]
    world = tb.World()
    bob, weight = world.add_circle((1, 0), 0.02, mass=1), world.add_circle((-5, -3), 0.02, mass=2)
    world.add_string(bob, weight, over=[(0, 0), (-5, 0)])
    world.run(3)
    assert bob.position == approx([r * math.sin(angle), -r * math.cos(angle)], abs=5e-3)


def test_a_pendulum_that_meets_a_peg_rises_as_high_on_both_sides():
    world = tb.World()
    peg = world.add_circle((0.01, -0.6), 0.01, kind="static")
    bob = world.add_circle((0.33, -0.85), 0.02)
    string = world.add_string(None, bob, [peg], at_a=(0, 0))
    x, y = world.run(10, dt=2e-3)[bob].position.T
    assert y[x < 0].max() == approx(-0.85, abs=1e-4)
    assert y[2500:][x[2500:] > 0].max() == approx(-0.85, abs=1e-4)
    assert x.min() == approx(-math.sqrt(string.length**2 - 0.85**2), rel=1e-3)


def test_a_winch_lifts_at_its_rim_speed_and_stops_the_load_at_the_drum():
    world = tb.World()
    drum, load = world.add_circle((0, 3), 0.1), world.add_circle((0.1, 1), 0.05, mass=2)
    motor = world.add_hinge(None, drum, motor_speed=5, max_torque=4)
    string = world.add_string(drum, load, drum_a=0.1)
    world.run(2)
    assert (load.velocity[1], string.tension[0], motor.torque) == approx(
        (0.5, 2 * G, 0.2 * G), rel=1e-3
    )
    assert string.length == approx(3 - load.position[1], rel=1e-3)
    assert np.hypot(*(world.run(4)[load].position - (0, 3)).T).min() > 0.1


def test_a_kinematic_hand_does_the_work_of_a_moving_pulley():
    world = tb.World()
    wheel = world.add_circle((0, 0), 0.1, mass=3, velocity=(0, 0.5), angular_velocity=5)
    hand = world.add_circle((0.1, 2), 0.02, kind="kinematic", velocity=(0, 1))
    string = world.add_string(None, hand, [wheel], at_a=(-0.1, 5))
    world.run(2)
    assert string.tension == approx([1.5 * G] * 2)
    assert world.energy.work == approx(3 * G, rel=1e-6)


def test_a_string_breaks_at_its_greatest_tension():
    for limit, breaks in (1.49 * G, True), (1.51 * G, False):
        world, *_, string = atwood(break_force=limit)
        world.run(0.2)
        assert string.broken == breaks
        assert string.tension.any() != breaks


def test_a_cup_of_sand_on_a_string_has_atwoods_acceleration():
    world = tb.World()
    world.add_hinge(None, wheel := world.add_circle((0, 1), 0.3, mass=0.2))
    outline = (
        np.array([(-10, 0), (10, 0), (10, 15), (9, 15), (9, 1), (-9, 1), (-9, 15), (-10, 15)]) / 100
    )
    cup = world.add_polygon(outline + np.array([-0.3, -0.5]), mass=0.2, fixed_rotation=True)
    weight = world.add_box((0.3, -0.5), (0.1, 0.1), mass=0.45)
    full = 0.2 + world.add_sand((-0.39, -0.49, -0.21, -0.44), radius=0.008, drag=None).mass.sum()
    string = world.add_string(cup, weight, [wheel])
    speeds = world.run(0.8, record_every=0.4)[weight].velocity[:, 1]
    rising = G * (full - 0.45) / (full + 0.55)
    assert (speeds[2] - speeds[1]) / 0.4 == approx(rising, rel=1e-2)
    assert string.tension[1] == approx(0.45 * (G + rising), rel=1e-2)


def test_a_rack_falls_against_its_pinion():
    world = tb.World()
    pinion = world.add_hinge(None, world.add_circle((0, 0), 0.1, mass=4))
    rack = world.add_slider(None, world.add_box((0.2, 0), (0.1, 2), mass=1), axis=(0, 1))
    gear = world.add_gear(pinion, rack, ratio=0.1)
    world.run(1)
    assert (rack.translation, rack.speed, pinion.speed) == approx((-G / 6, -G / 3, -G / 0.3))
    assert gear.force == approx([0, 2 * G / 3], abs=1e-2)


def test_gears_on_a_free_carrier_keep_its_angular_momentum():
    world = tb.World(gravity=0)
    carrier = world.add_box((0, 0), (1, 0.1), group=1)
    wheels = world.add_circles([(-0.3, 0), (0.3, 0)], [0.2, 0.4], group=1)
    first = world.add_hinge(carrier, wheels[0], motor_speed=6, max_torque=1)
    gear = world.add_gear(first, second := world.add_hinge(carrier, wheels[1]), ratio=-0.5)
    for ratio in -0.5, 2:
        gear.ratio = ratio
        world.run(8)
        every = world.bodies
        spin = every.inertia * every.angular_velocity
        turning = every.mass * (
            every.position[:, 0] * every.velocity[:, 1]
            - every.position[:, 1] * every.velocity[:, 0]
        )
        assert abs((spin + turning).sum()) < 1e-3 * np.abs(spin).max()
        assert (first.speed, second.speed) == approx((6, 6 * ratio), rel=1e-4)


def test_a_gear_goes_with_its_joints():
    world = tb.World()
    hinges = [
        world.add_hinge(None, world.add_circle((x, 0), 0.1), break_force=1 + 99 * x)
        for x in range(3)
    ]
    first, second = world.add_gear(*hinges[:2]), world.add_gear(*hinges[1:])
    world.step()
    assert first.broken
    assert not second.removed
    world.remove(hinges[2])
    assert second.removed
    assert world.joints == [hinges[1]]


@pytest.mark.parametrize("pile", [0, 1])
@pytest.mark.parametrize("law", [{}, {"stiffness": 100, "damping": 3}])
def test_a_servo_never_passes_its_torque_and_reaches_its_target(law, pile):
    world = tb.World(gravity=0)
    disc = world.add_circle((0, 0), 0.1, mass=2, friction=0)
    servo = world.add_hinge(None, disc, target_angle=2, max_torque=0.1, **law)
    if pile:  # a grain makes it the vector solver's
        world.add_sand(positions=[(0.11, 0)], radius=[0.01])
    world.run(0.3)
    assert (servo.angle, world.energy.work) == approx((0.45, 0.045), rel=2e-3)
    world.run(20)
    assert servo.angle == approx(2, abs=1e-4)


def test_a_rope_keeps_its_least_length():
    world = tb.World()
    rope = world.add_rope(None, world.add_circle((0, 1), 0.1, mass=1), (0, 0), min_length=0.4)
    world.run(1)
    assert (rope.distance, rope.tension) == approx((0.4, -G), rel=2e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda w: w.add_string(None, w["b"], [w["wheel"]], at_a=(0.1, 10)),
            "in or against the pulley",
        ),
        (lambda w: w.add_string(w["a"], w["b"], [w["a"]]), "list of circles"),
        (lambda w: w.add_string(None, None, [w["wheel"]], (-1, 10), (1, 10)), "either side"),
        (lambda w: w.add_string(None, None, (), (-1, 10), (1, 10)), "is dynamic"),
        (lambda w: w.add_gear(*w.joints), "no coordinate"),
        (lambda w: w.add_gear(w.joints[0], w.joints[0]), "two different"),
        (lambda w: w.add_hinge(None, w["a"], target_angle=1), "stiffness"),
        (lambda w: w.add_rope(w["a"], w["b"], min_length=9), "min_length is 9"),
        (
            lambda w: w.add_slider(None, w["a"], stiffness=1),
            r"no option 'stiffness'(?!.*stiffness)",
        ),
        (lambda w: w.add_weld(None, w["a"], length=1), r"no option 'length'(?!.*length)"),
    ],
)
def test_bad_joints_are_refused(call, message):
    world = atwood()[0]
    with pytest.raises(tb.InputError, match=message):
        call(world)
    assert len(world.joints) == 2


def test_a_copy_of_a_prefab_moves_as_the_original():
    world, a, *_ = atwood()
    world.add_string(None, world["b"], [(1, 7)], at_a=(2, 5), length=4.6)
    copies = world.add_prefab(tb.Prefab(world.bodies[1:]), offset=(10, 0))
    world.run(1.5)
    assert copies[1].position == approx(a.position + (10, 0), abs=1e-6)
    assert a.position[1] > 3.1


@pytest.mark.parametrize("kind", ["string", "rope", "rod"])
def test_a_ball_that_is_reeled_in_keeps_its_angular_momentum(kind):
    world = tb.World(gravity=0)
    ball = world.add_circle((1, 0), 0.02, mass=1, velocity=(0, 1))
    line = getattr(world, f"add_{kind}")(None, ball, at_a=(0, 0))
    for _ in range(360):
        line.length = max(0.5, line.length - 0.1 / 60)
        world.step()
    assert ball.speed == approx(2, rel=2e-3)


@pytest.mark.parametrize("tolerance", [1e-3, 1e-6])
def test_a_string_grips_a_heavy_pulley_as_it_snaps_taut(tolerance):
    world = tb.World(tolerance=tolerance)
    world.add_ground()
    pulley = world.add_circle((0, 3), 0.2, mass=1)
    world.add_hinge(None, pulley)
    light = world.add_box((-0.2, 1), (0.1, 0.1), mass=1)
    heavy = world.add_box((0.2, 1), (0.1, 0.1), mass=2)
    world.add_string(light, heavy, over=[pulley])
    run = world.run(1.6, dt=1 / 240)

    # The light one falls back as fast as it was thrown, against the rim, which has run on.
    acceleration = G / 3.5
    jerk = math.sqrt(2 * acceleration * 0.95) * (1 - 0.5) / 3.5
    rise = run[heavy].position[run.time > 1.2, 1].max() - 0.05
    assert rise == approx(jerk**2 / (2 * acceleration), rel=0.03)
