"""A scene goes the same way however fast all of it travels."""

import math

import numpy as np
import pytest
from pytest import approx

import tumble as tb
from tests.builders import G

SPEEDS = [0, 30, 3000]


def deck(speed, **surface):
    world = tb.World()
    world.add_box((0, -0.5), (20, 1), kind="kinematic", velocity=(speed, 0), **surface)
    return world


@pytest.mark.parametrize("speed", SPEEDS)
@pytest.mark.parametrize(("share", "holds"), [(0.95, True), (1.05, False)])
def test_a_crate_on_a_deck_holds_up_to_its_static_friction(speed, share, holds):
    world = deck(speed, friction=0.3, static_friction=0.5)
    crate = world.add_box((0, 0.1), (1, 0.2), mass=1, velocity=(speed, 0))
    world.run(0.2)
    crate.force = (share * 0.5 * G, 0)
    world.run(1)
    slid = crate.position[0] - speed * world.time
    assert slid == approx(0 if holds else (share * 0.5 - 0.3) * G / 2, rel=0.02, abs=1e-4)


@pytest.mark.parametrize("speed", SPEEDS)
def test_a_pendulum_in_a_train_keeps_its_period(speed):
    world = tb.World()
    train = world.add_box((0, 2), (1, 0.1), kind="kinematic", velocity=(speed, 0))
    bob = world.add_circle((1, 2), 0.05, velocity=(speed, 0))
    world.add_rod(train, bob)
    period = 1.18034060 * 2 * math.pi / math.sqrt(G)  # from 90°
    for _ in range(130):
        world.step(1.25 * period / 130)
    assert bob.position - train.position == approx((0, -1), abs=2e-3)


@pytest.mark.parametrize("speed", SPEEDS)
def test_a_crate_that_is_dropped_on_a_deck_is_heard_to_land(speed):
    world = deck(speed)
    world.add_box((0, 0.3), (0.2, 0.2), mass=2, velocity=(speed, 0))
    hits = []
    for _ in range(30):
        world.step(1 / 60)
        hits += [event for event in world.events if event.kind == "hit"]
    assert [hit.speed for hit in hits] == approx([math.sqrt(2 * G * 0.2)], rel=0.01)


@pytest.mark.parametrize("speed", [10, 30, 60])
def test_cargo_stays_put_on_a_truck_that_brakes_gently(speed):
    world, moving = tb.World(), {"velocity": (speed, 0)}
    world.add_ground(friction=1)
    bed = world.add_box((0, 0.9), (6, 0.3), mass=3000, friction=0.6, **moving)
    for x in (-2, 2):
        wheel = world.add_circle((x, 0.4), 0.4, mass=50, angular_velocity=-speed / 0.4, **moving)
        world.add_hinge(bed, wheel, at=(x, 0.4), motor_speed=0, max_torque=1500)
    crates = world.add_boxes([(x, 1.25) for x in (-2, 0, 2)], (0.8, 0.4), mass=20, **moving)
    world.run(3)
    assert speed - bed.velocity[0] == approx(3 * 2 * 1500 / 0.4 / 3210, rel=0.01)
    assert crates.position[:, 0] - bed.position[0] == approx(np.array([-2, 0, 2]), abs=1e-3)


def steer(world, body, velocity_at, seconds, dt):
    """Before each step, give the body the velocity that it has in the middle of it."""
    for step in range(round(seconds / dt)):
        body.velocity = velocity_at((step + 0.5) * dt)
        world.step(dt)


def laden_deck(crates, **surface):
    world = deck(0, **surface)
    row, column = np.divmod(np.arange(crates), 6)
    cargo = world.add_boxes(np.column_stack([column, 0.1 + 0.2 * row]), (1, 0.2), mass=1)
    world.run(0.5)
    return world, world.bodies[0], cargo


@pytest.mark.parametrize("dt", [1 / 30, 1 / 144])
@pytest.mark.parametrize(("crates", "within"), [(1, 1e-3), (30, 0.02)])
@pytest.mark.parametrize("gain", [3, -5])
def test_a_scale_in_a_lift_whose_velocity_is_set_reads_its_acceleration(gain, crates, within, dt):
    world, lift, cargo = laden_deck(crates)
    steer(world, lift, lambda time: (0, gain * time), 2, dt)
    borne = sum(abs(each.force[1]) for each in world.contacts if lift in (each.a, each.b))
    assert borne == approx(crates * (G + gain), rel=within)
    assert cargo.velocity[:, 1] == approx(2 * gain, rel=within)
    assert lift.velocity[1] == gain * ((round(2 / dt) - 0.5) * dt)
    assert lift.position[1] == approx(-0.5 + 2 * gain, abs=1e-9)


@pytest.mark.parametrize("crates", [1, 30])
@pytest.mark.parametrize(("share", "slips"), [(0.9, False), (1.2, True)])
def test_crates_slip_on_a_shaken_table_only_past_their_friction(crates, share, slips):
    world, table, cargo = laden_deck(crates, friction=0.5)

    def swing(time):
        return share * 0.5 * G * (1 - math.cos(math.tau * time)) / math.tau, 0

    steer(world, table, swing, 1, 1 / 60)
    rubbed, behind = world.energy.friction, table.position[0] - cargo.position[0, 0]
    steer(world, table, swing, 4, 1 / 60)
    assert (world.energy.friction - rubbed > 0.01 * crates) == slips
    assert slips or table.position[0] - cargo.position[0, 0] == approx(behind, abs=1e-3)


@pytest.mark.parametrize("dt", [1 / 30, 1 / 60, 1 / 240])
@pytest.mark.parametrize("size", [0.05, 0.3, 2])
@pytest.mark.parametrize("gain", [3.5, 5.5, 6.5])
def test_a_truck_that_pulls_away_keeps_its_load_up_to_the_static_friction(gain, size, dt):
    world = deck(0, friction=0.3, static_friction=0.6)
    truck, crate = world.bodies[0], world.add_box((0, size / 4), (size, size / 2))
    world.run(0.3)
    steer(world, truck, lambda time: (gain * time, 0), 1.5, dt)
    assert crate.acceleration[0] == approx(gain if gain < 0.6 * G else 0.3 * G, rel=1e-3)


@pytest.mark.parametrize("steps", [1, 2, 3, 6, 16, 40])
def test_a_puck_leaves_a_paddle_at_about_the_speed_that_it_reached(steps):
    world = tb.World(gravity=0)
    paddle = world.add_box((0, 0), (0.2, 2), kind="kinematic")
    puck = world.add_circle((0.2, 0), 0.1)
    for step in range(60):
        paddle.velocity = (3 * min((step + 1) / steps, 1), 0)
        world.step(1 / 60)
    assert puck.velocity[0] == approx(3, rel=0.03)


@pytest.mark.parametrize("join", ["add_string", "add_rope", "add_rod"])
def test_a_hoist_that_slows_and_turns_round_has_a_steady_tension(join):
    world, moving = tb.World(), {"velocity": (0, -1)}
    hook = world.add_box((0, 0), (0.2, 0.2), kind="kinematic", **moving)
    weight = world.add_circle((0, -2), 0.05, mass=1, **moving)
    line = getattr(world, join)(hook, weight)
    for step in range(1, 65):
        hook.velocity = (0, step / 32 - 1)
        world.step(1 / 64)
        if step > 18:
            assert abs(line.force[1]) == approx(G + 2, rel=1e-3)
            assert [hook.acceleration[1], weight.acceleration[1]] == approx([2, 2], rel=1e-3)


def test_a_plumb_line_in_a_train_that_gathers_speed_leans_and_pulls_as_it_should():
    world, weight = tb.World(), np.array([-5, -G])
    train = world.add_box((0, 0), (0.1, 0.1), kind="kinematic")
    bob = world.add_circle(weight / np.hypot(*weight), 0.05, mass=1)
    rod = world.add_rod(train, bob)
    steer(world, train, lambda time: (5 * time, 0), 3, 1 / 60)
    assert np.abs(rod.force) == approx(-weight, rel=2e-3)


def test_an_arm_that_is_spun_up_pushes_its_load_along():
    world = tb.World(gravity=0)
    hub = world.add_circle((0, 0), 0.1, kind="kinematic")
    load = world.add_box((1, 0), (0.2, 0.2), mass=1)
    weld = world.add_weld(hub, load, at=(1, 0))
    for step in range(60):
        hub.angular_velocity = 2 * (step + 0.5) / 60
        world.step(1 / 60)
    x, y = load.position
    assert np.abs([weld.force @ (x, y), weld.force @ (-y, x)]) == approx([4, 2], rel=1e-3)


@pytest.mark.parametrize("pause", [0, 1, 30])
@pytest.mark.parametrize("gap", [0.001, 0.04])
def test_a_paddle_that_is_started_stopped_and_turned_strikes_at_the_speed_given(pause, gap):
    world = tb.World(gravity=0)
    paddle = world.add_box((0, 0), (0.2, 1), kind="kinematic")
    ball = world.add_circle((-0.2 - gap, 0), 0.1, restitution=1)
    for speed in [3] + [0] * pause + [-6] * 3:
        paddle.velocity = (speed, 0)
        world.step(1 / 60)
    assert ball.velocity[0] == approx(-12)


def test_a_lift_is_as_smooth_where_a_field_cuts_each_step_into_parts():
    world, lift, cargo = laden_deck(1)
    world.add_circle((50.1, 0), 0.01, mass=1, gravity_scale=0)
    world.add_field(lambda position: -1e4 * (position - (50, 0)) * (position[:, :1] > 40))
    steer(world, lift, lambda time: (0, 3 * time), 1, 1 / 60)
    assert cargo.velocity[0, 1] == approx(3, rel=1e-3)
    assert lift.position[1] == approx(1, abs=1e-9)
