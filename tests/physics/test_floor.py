"""Friction with the floor of a world that is seen from above, and angular damping."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

import tumble as tb


@pytest.mark.parametrize("scale", [0.01, 1, 100])
@pytest.mark.parametrize("count", [1, 40])
def test_a_puck_slides_straight_for_v_squared_over_2a_and_sleeps(scale, count):
    world, starts = tb.World(gravity=0), scale * np.array([(0, 3 * n) for n in range(count)])
    options = {"velocity": (3 * scale, 4 * scale), "floor_friction": 2.9 * scale}
    pucks = world.add_circles(starts, 0.2 * scale, **options)
    energy = world.energy.kinetic
    world.run(4)
    assert (pucks.position - starts) / scale == approx(
        np.tile((0.6, 0.8), (count, 1)) * 25 / 5.8, rel=1e-4
    )
    assert pucks.asleep.all()
    assert world.energy.friction == approx(energy, rel=1e-6)


@pytest.mark.parametrize("gap", [0.31, 0.52, 0.77])
@pytest.mark.parametrize("restitution", [0.5, 1])
def test_a_struck_puck_slides_as_far_as_its_speed_allows(gap, restitution):
    world = tb.World(gravity=0)
    options = {"floor_friction": 2, "friction": 0, "restitution": restitution}
    cue = world.add_circle((0, 0), 0.1, velocity=(3, 0), **options)
    puck = world.add_circle((gap + 0.2, 0), 0.1, **options)
    world.run(3)
    shares = np.array([1 - restitution, 1 + restitution]) / 2
    slid = cue.position[0] - gap, puck.position[0] - gap - 0.2
    assert slid == approx(shares**2 * (9 - 4 * gap) / 4, abs=1e-4)


@pytest.mark.parametrize(("push", "acceleration"), [(0.95, 0), (1.5, 2)])
def test_a_crate_holds_under_a_lesser_push_and_slides_under_a_greater(push, acceleration):
    world = tb.World(gravity=0)
    crate = world.add_box((0, 0), (1, 1), mass=3, floor_friction=4, force=(0, push * 12))
    world.run(2)
    assert crate.position == approx((0, 2 * acceleration), abs=1e-9)
    assert world.energy.error == approx(0, abs=1e-9)


def row_of_crates(count, angle=0.0, **options):
    world, way = tb.World(gravity=0), np.array([math.cos(angle), math.sin(angle)])
    centres = np.outer(range(count), way)
    crates = world.add_boxes(centres, (1, 1), angle=angle, mass=3, floor_friction=4, **options)
    return world, crates, way


@pytest.mark.parametrize("count", [2, 5, 12])
@pytest.mark.parametrize("angle", [0, 0.7])
@pytest.mark.parametrize("restitution", [0, 0.5])
@pytest.mark.parametrize("push", [0.5, 0.99])
def test_a_row_of_crates_stands_under_less_than_the_friction_of_all(
    count, angle, restitution, push
):
    world, crates, way = row_of_crates(count, angle, restitution=restitution)
    start = crates.position.copy()
    crates[0].force = push * 12 * count * way
    world.run(1)
    assert crates.position == approx(start, abs=1e-6)
    crates[0].force = (0, 0)
    world.run(1)
    assert crates.position == approx(start, abs=1e-6)
    assert world.missed_tolerance == 0


@pytest.mark.parametrize("count", [2, 5])
@pytest.mark.parametrize("angle", [0, 0.7])
@pytest.mark.parametrize("push", [1.02, 1.5])
def test_a_row_of_crates_slides_against_the_friction_of_all_and_stops(count, angle, push):
    world, crates, way = row_of_crates(count, angle)
    start, speed = crates.position.copy(), 4 * (push - 1)
    crates[0].force = push * 12 * count * way
    world.run(1)
    assert crates.velocity @ way == approx(speed, abs=1e-4)
    crates[0].force = (0, 0)
    world.run(2)
    assert (crates.position - start) @ way == approx(speed / 2 + speed**2 / 8, abs=1e-4)
    assert world.energy.friction == approx(push * 12 * count * speed / 2, rel=1e-3)
    assert crates.asleep.all()


@pytest.mark.parametrize("speed", [0.02, 1])
def test_a_blade_that_pushes_a_long_row_works_against_the_friction_of_all(speed):
    world, crates, _ = row_of_crates(100)
    world.add_box((-1, 0), (1, 1), kind="kinematic", velocity=(speed, 0))
    world.run(1)
    before = world.energy.friction
    world.run(1)
    assert crates.velocity[:, 0] == approx(speed, rel=1e-3)
    assert world.energy.friction - before == approx(12 * 100 * speed, rel=1e-3)


@pytest.mark.parametrize(("push", "acceleration"), [(0.99, 0), (1.5, 1)])
def test_a_towed_puck_resists_at_once(push, acceleration):
    world, way = tb.World(gravity=0), np.array([0.6, 0.8])
    towed = world.add_circle((0, 0), 0.1, mass=3, floor_friction=2)
    tug = world.add_circle(way, 0.1, mass=1, floor_friction=2, force=8 * push * way)
    rod = world.add_rod(towed, tug)
    world.run(1)
    assert towed.position == approx(acceleration * way / 2, abs=1e-6)
    assert rod.tension == approx(3 * (2 + acceleration), abs=0.08 if push < 1 else 1e-4)


def test_a_puck_on_a_rod_goes_as_far_round_as_it_would_go_straight():
    world = tb.World(gravity=0)
    puck = world.add_circle((1, 0), 0.1, velocity=(0, 4), floor_friction=2)
    world.add_rod(None, puck, at_a=(0, 0))
    world.run(3)
    assert puck.position == approx((math.cos(4), math.sin(4)), abs=2e-4)


def test_a_dumbbell_that_is_pushed_sideways_curves_as_coulombs_law_says():
    world, push = tb.World(gravity=0), np.array([0, 1.5])
    options = {"mass": 1, "floor_friction": 2, "velocity": (3, 0), "force": push}
    ends = world.add_circles([(0, 0), (1, 0)], 0.1, **options)
    world.add_rod(*ends)
    world.run(1)

    def rates(_, state):
        return [*state[2:], *(push - 2 * state[2:] / np.hypot(*state[2:]))]

    exact = solve_ivp(rates, (0, 1), [0, 0, 3, 0], rtol=1e-10, atol=1e-12).y[:2, -1]
    assert ends[0].position == approx(exact, abs=2e-4)


@pytest.mark.parametrize("share", [0.99, 1.5])
def test_a_door_resists_with_the_friction_of_its_centre_and_of_its_spin(share):
    world = tb.World(gravity=0)
    door = world.add_circle((1, 0), 0.6, mass=2, floor_friction=3)
    world.add_hinge(None, door, at=(0, 0))
    holds = 2 * 3 * (1 + 2 / 3 * 0.6)
    door.torque = share * holds
    world.run(0.5)
    spin_up = max(share - 1, 0) * holds / (2 * (1 + 0.6**2 / 2))
    assert door.angle == approx(spin_up * 0.5**2 / 2, abs=1e-6, rel=1e-3)


def test_a_spinning_disc_stops_under_the_torque_of_two_thirds_of_its_radius():
    world = tb.World(gravity=0)
    disc = world.add_circle((0, 0), 0.5, angular_velocity=10, floor_friction=3)
    world.run(2)
    assert (disc.angle, disc.angular_velocity) == approx((100 / (2 * 4 * 3 / 1.5), 0), rel=1e-3)


@pytest.mark.parametrize("rate", [0.5, 5, 500])
@pytest.mark.parametrize("hinged", [False, True])
def test_damped_spin_fades_exponentially(rate, hinged):
    world = tb.World()
    wheel = world.add_circle((0, 0), 0.5, angular_velocity=10, angular_damping=rate)
    if hinged:
        world.add_hinge(None, wheel)
    spin = world.energy.kinetic
    run = world.run(1)
    assert run[wheel].angular_velocity == approx(10 * np.exp(-rate * run.time), abs=1e-6)
    assert world.energy.drag == approx(spin * (1 - math.exp(-2 * rate)), rel=1e-4)


def test_a_torque_against_damping_reaches_its_terminal_spin():
    world = tb.World(gravity=0)
    wheel = world.add_circle((0, 0), 0.5, inertia=2, torque=6, angular_damping=4)
    world.run(5)
    assert wheel.angular_velocity == approx(6 / (2 * 4))


@pytest.mark.parametrize(("speed", "friction", "side"), [(3, 2, 1.5), (2, 5, 3), (1, 5, 3)])
def test_a_side_force_bends_a_slide_as_coulombs_law_says(speed, friction, side):
    world = tb.World(gravity=0)
    options = {"mass": 1, "floor_friction": friction, "velocity": (speed, 0), "force": (0, side)}
    puck = world.add_circle((0, 0), 0.05, **options)
    world.run(8, dt=1 / 60)
    end = 2 * friction / (4 * friction**2 - side**2), side / (4 * (friction**2 - side**2))
    assert puck.position / speed**2 == approx(end, rel=5e-3)
