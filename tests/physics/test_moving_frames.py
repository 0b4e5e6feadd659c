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
