import itertools
import math
import re

import numpy as np
import pytest
from pytest import approx
from scipy.special import ellipk

import tumble as tb
from tests.builders import G


@pytest.fixture
def space():
    return tb.World(gravity=0)


def crossings(time, values):
    at = np.flatnonzero(np.diff(np.sign(values)))
    return time[at] - values[at] * (time[at + 1] - time[at]) / (values[at + 1] - values[at])


@pytest.mark.parametrize("joint", ["rod", "hinge"])
@pytest.mark.parametrize("length", [0.1, 1, 12])
@pytest.mark.parametrize("degrees", [5, 90, 170])
def test_a_pendulum_has_the_period_of_the_elliptic_integral(degrees, length, joint):
    world, angle = tb.World(), math.radians(degrees)
    bob = world.add_circle(length * np.array([math.sin(angle), -math.cos(angle)]), length / 10)
    if joint == "rod":
        world.add_rod(None, bob, at_a=(0, 0))
    else:
        world.add_hinge(None, bob, at=(0, 0))
        length *= 1 + 0.1**2 / 2  # the disc turns with it
    period = 4 * math.sqrt(length / G) * ellipk(math.sin(angle / 2) ** 2)
    run = world.run(5 * period)
    times = crossings(run.time, run[bob].position[:, 0])
    assert (times[8] - times[0]) / 4 == approx(period, rel=1e-3)


@pytest.mark.parametrize(
    ("mass", "stiffness", "damping"),
    [(1, 40, 0), (1, 40, 0.4), (0.02, 300, 0.05), (500, 90, 20), (1, 40, 11)],
)
def test_a_spring_is_a_damped_oscillator(mass, stiffness, damping):
    world, sag = tb.World(), mass * G / stiffness
    bob = world.add_circle((0, -2.3 - sag), 0.1, mass=mass)
    world.add_spring(None, bob, at_a=(0, 0), stiffness=stiffness, damping=damping, length=2)
    decay = damping / (2 * mass)
    ring = math.sqrt(stiffness / mass - decay**2)
    run = world.run(20 * math.pi / ring)
    t = run.time
    expected = (
        -2 - sag - 0.3 * np.exp(-decay * t) * (np.cos(ring * t) + decay / ring * np.sin(ring * t))
    )
    assert run[bob].position[:, 1] == approx(expected, abs=0.003)
    assert np.abs(run.energy.error).max() < 0.01 * stiffness * 0.3**2 / 2


def test_a_spring_too_stiff_for_any_substep_acts_as_a_rod():
    world = tb.World()
    bob = world.add_circle((1, 0), 0.1, mass=1)
    world.add_spring(None, bob, at_a=(0, 0), stiffness=1e15)
    assert np.hypot(*world.run(2)[bob].position.T) == approx(1, abs=1e-5)


def test_joints_report_their_loads():
    world = tb.World()
    beam = world.add_box((1, 0), (2, 0.1), mass=3)
    lamp = world.add_circle((2, -1), 0.1, mass=2)
    weld, rope = world.add_weld(None, beam, at=(0, 0)), world.add_rope(beam, lamp, at_a=(2, 0))
    world.run(3)
    assert rope.tension == approx(2 * G, rel=1e-3)
    assert weld.force == approx([0, 5 * G], abs=0.05)
    assert weld.torque == approx(7 * G, rel=1e-3)
    assert beam.angle == approx(0, abs=2e-3)


def test_a_rod_pulls_with_the_centripetal_force(space):
    stone = space.add_circle((2, 0), 0.1, mass=3, velocity=(0, 40))
    rod = space.add_rod(stone, None, at_b=(0, 0))
    space.run(5)
    assert (rod.tension, stone.speed, rod.distance) == approx((2400, 40, 2), rel=1e-3)


def test_a_rope_is_slack_until_it_is_taut():
    world = tb.World()
    stone = world.add_circle((0, -1), 0.1, mass=1)
    rope = world.add_rope(None, stone, at_a=(0, 0), length=3)
    world.run(0.5)
    assert (stone.position[1], rope.tension) == approx((-1 - G / 8, 0))
    world.run(1)
    assert (stone.position[1], world.energy.impacts) == approx((-3, 2 * G), rel=2e-3)


@pytest.mark.parametrize("order", [1, -1])
def test_a_motor_speeds_a_wheel_up_with_its_torque_and_then_holds_the_speed(space, order):
    wheel = space.add_circle((0, 0), 1, mass=4)
    hinge = space.add_hinge(*(None, wheel)[::order], motor_speed=6, max_torque=4)
    space.run(1)
    assert (wheel.angular_velocity, hinge.torque, hinge.angle) == approx((2, 4, 1), rel=2e-3)
    space.run(3)
    assert (wheel.angular_velocity, space.energy.work) == approx((6, 36))
    hinge.motor_speed = 0
    space.run(4)
    assert wheel.angular_velocity == approx(0, abs=1e-9)


@pytest.mark.parametrize(("spin", "end"), [(5, 60), (-5, -20)])
def test_a_hinge_stops_at_its_limits(space, spin, end):
    door = space.add_box((0, 0), (2, 0.1), angle=1, angular_velocity=spin)
    hinge = space.add_hinge(None, door, limits_deg=(-20, 60))
    space.run(2)
    assert math.degrees(hinge.angle) == approx(end, abs=0.01)
    assert space.energy.impacts == approx(space.energy.added)


def test_a_slider_keeps_to_its_rail_up_to_its_limit():
    world = tb.World()
    bead = world.add_box((0, 0), (0.3, 0.2), mass=2)
    slider = world.add_slider(None, bead, axis=(4, -3), at=(0.1, 0), limits=(-1, 5))
    world.run(1)
    assert (slider.translation, bead.angle) == approx((0.3 * G, 0), abs=1e-4)
    assert math.hypot(*slider.force) == approx(1.6 * G, rel=1e-4)
    world.run(1)
    assert bead.position == approx([4, -3], abs=1e-3)
    slider.max_force, slider.motor_speed = 100, -2
    world.run(1)
    assert bead.speed == approx(2)


def test_a_bead_flies_out_along_a_turning_rail(space):
    rail = space.add_circle((0, 0), 0.1, kind="kinematic", angular_velocity=2)
    bead = space.add_circle((1, 0), 0.1, velocity=(0, 2), angular_velocity=2, mass=1)
    space.add_slider(rail, bead)
    space.run(1)
    assert math.hypot(*bead.position) == approx(math.cosh(2), rel=1e-3)
    assert abs(space.energy.error) < 1e-3 * space.energy.work


def test_a_car_sits_on_its_springs_and_drives():
    world = tb.World()
    world.add_ground(friction=1)
    chassis = world.add_box((0, 1), (3, 0.4), mass=100)
    wheels = [
        world.add_wheel(
            chassis, wheel, stiffness=5000, damping=500, motor_speed=-10, max_torque=100
        )
        for wheel in world.add_circles([(-1, 0.4), (1, 0.4)], 0.4, mass=5, friction=1)
    ]
    world.run(6)
    assert chassis.velocity == approx([4, 0], abs=1e-3)
    assert [wheel.translation for wheel in wheels] == approx([50 * G / 5000] * 2, rel=1e-2)


def test_a_ball_bounces_off_a_hinged_door_with_energy_and_angular_momentum_kept(space):
    door = space.add_box((0, 1), (0.1, 2), mass=3, friction=0)
    space.add_hinge(None, door, at=(0, 0))
    ball = space.add_circle((-1, 1.5), 0.1, mass=1, velocity=(4, 0), restitution=1)
    space.run(0.4)
    effective = (door.inertia + 3) / 1.5**2
    assert ball.velocity[0] == approx(4 * (1 - effective) / (1 + effective), abs=1e-3)
    assert door.angular_velocity == approx(-8 / (1 + effective) / 1.5, rel=1e-3)


@pytest.mark.parametrize(("limit", "breaks"), [(2.9, True), (3.1, False)])
def test_a_rope_breaks_past_its_strength(limit, breaks):
    world, events = tb.World(), []
    bob = world.add_circle((1, 0), 0.05, mass=1)
    rope = world.add_rope(None, bob, at_a=(0, 0), break_force=limit * G, name="rope")
    run = world.run(2, on_step=lambda world: events.extend(world.events))
    assert (rope.broken, rope in world, bob.position[1] < -2) == (breaks, not breaks, breaks)
    assert [(event.kind, event.joint) for event in events] == [("break", rope)] * breaks
    assert (run.ties[0].end < 1) == breaks


@pytest.mark.parametrize("collide", [False, True])
def test_joined_bodies_collide_only_if_asked_or_once_parted(space, collide):
    pair = space.add_circles([(0, 0), (0.5, 0)], 0.5)
    space.step()
    rope = space.add_rope(*pair, length=9, collide=collide)
    space.run(2)
    assert (math.dist(*pair.position) > 0.99) == collide
    space.remove(rope)
    pair.position, pair.velocity = [(0, 0), (2, 0)], [(2, 0), (0, 0)]
    space.run(2)
    assert pair.speed == approx([1, 1])


@pytest.mark.parametrize("dt", [1 / 60, 1 / 960])
def test_links_that_overlap_at_their_hinge_part_without_a_kick(dt):
    world = tb.World()
    a, b = (world.add_capsule((x, 0), (0, -0.1), 0.05, mass=10) for x in (-1, 1))
    world.add_hinge(a, at=(-1, 0))
    world.add_hinge(b, at=(1, 0))
    middle = world.add_hinge(a, b, at=(0, -0.1))
    world.run(0.2, dt)
    world.remove(middle)
    assert np.abs(world.run(0.3, dt).energy.error).max() < 0.05


def test_what_a_joint_takes_from_an_impulse_or_by_friction_is_booked(space):
    bar = space.add_box((0.5, 0), (1, 0.1), mass=1)
    space.add_hinge(bar, at=(0, 0), max_torque=1)
    bar.apply_impulse((1, 1))
    space.run(2)
    kept = 0.5 * 0.25 / (bar.inertia + 0.25)
    assert (space.energy.impacts, space.energy.friction) == approx((1 - kept, kept), abs=5e-3)


def test_a_grabbed_body_follows_the_hand_but_not_through_a_wall():
    world = tb.World()
    world.add_chain([(5, -9), (5, 9)])
    box = world.add_box((0, 0), (1, 1))
    hand = world.grab(box, at=(0, 0.4))
    hand.target = (2, 3)
    world.run(1)
    assert hand.anchors[1] == approx([2, 3], abs=1e-3)
    hand.target = (500, 3)
    assert world.run(2)[box].position[:, 0].max() < 4.6


def test_removing_a_body_removes_its_joints_and_drops_what_hung_from_it():
    world = tb.World()
    hook, lamp = world.add_circle((0, 0), 0.1, kind="static"), world.add_circle((0, -1), 0.1)
    rod = world.add_rod(hook, lamp)
    world.run(3)
    assert lamp.asleep
    world.remove(hook)
    world.run(1)
    assert (rod.removed, rod.broken, world.joints) == (True, False, [])
    assert lamp.velocity[1] == approx(-G)
    with pytest.raises(tb.RemovedError):
        _ = rod.force


def test_a_slow_spring_does_not_sleep_at_the_end_of_its_swing():
    world = tb.World()
    bob = world.add_circle((0, -2.01 - G / 0.1), 0.1, mass=1)
    world.add_spring(None, bob, at_a=(0, 0), stiffness=0.1, length=2)
    assert np.ptp(world.run(60)[bob].position[-1200:, 1]) == approx(0.02, rel=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w, a, b: w.add_hinge(a, a), "two different bodies"),
        (lambda w, a, b: w.add_hinge(None, None), "two different bodies"),
        (lambda w, a, b: w.add_hinge(a, tb.World().add_ground()), "not a body of this world"),
        (lambda w, a, b: w.add_hinge(a, b, limits=(1, -1)), "as in (-1, 1)"),
        (lambda w, a, b: w.add_hinge(a, b, motor_speed=1), "max_torque"),
        (lambda w, a, b: w.add_hinge(a, b, limit=(0, 1)), "Did you mean 'limits'"),
        (lambda w, a, b: w.add_hinge(None, w.add_ground()), "dynamic"),
        (lambda w, a, b: w.add_slider(a, b, axis=(0, 0)), "axis is (0, 0)"),
        (lambda w, a, b: w.add_rod(None, b), "at_a is missing"),
        (lambda w, a, b: w.add_rod(a, b, (0, 0), (0, 0)), "Give a length"),
        (lambda w, a, b: w.add_spring(a, b, stiffness=-1), "stiffness is -1"),
        (lambda w, a, b: w.add_weld(a, b, break_force=math.nan), "break_force is nan"),
    ],
)
def test_a_bad_joint_is_refused(space, call, message):
    with pytest.raises(tb.InputError, match=re.escape(message)):
        call(space, *space.add_circles([(0, 0), (3, 0)], 1))
    assert space.joints == []


@pytest.mark.parametrize("kind", ["rod", "rope"])
def test_reeling_in_keeps_angular_momentum_and_is_work(space, kind):
    puck = space.add_circle((2, 0), 0.1, mass=1, velocity=(0, 1))
    line = getattr(space, f"add_{kind}")(None, puck, at_a=(0, 0))
    space.run(10, on_step=lambda world: setattr(line, "length", 2 - world.time / 10))
    space.run(0.2)
    assert (puck.speed, space.energy.work) == approx((2, 1.5), rel=5e-3)


@pytest.mark.parametrize("links", [10, 20, 50])
def test_a_long_welded_beam_holds_itself_up(links):
    world = tb.World()
    boxes = world.add_boxes([(0.5 * i + 0.25, 0) for i in range(links)], (0.5, 0.1))
    for i, box in enumerate(boxes):
        world.add_weld(boxes[i - 1] if i else None, box, at=(0.5 * i, 0))
    assert world.run(2)[boxes[-1]].position[:, 1].min() > -0.015 * 0.5 * links


@pytest.mark.parametrize("seed", [33, 85, 109, 150, 161, 194, 243, 281])
def test_small_bodies_on_long_loaded_arms_gain_no_energy(seed):
    random, world = np.random.default_rng(seed), tb.World()
    last, place = None, np.zeros(2)
    for _ in range(random.integers(2, 5)):
        at = place + random.normal(size=2) * 10 ** random.uniform(-1, 0.4)
        place = at + random.normal(size=2) * 10 ** random.uniform(-1, 0.4)
        radius, mass = 10 ** random.uniform(-1.7, -0.3), 10 ** random.uniform(-2, 2)
        body, kind = world.add_circle(place, radius, mass=mass, group=1), random.integers(4)
        if kind < 2:
            world.add_hinge(last, body, at)
        elif kind == 2:
            world.add_rod(last, body, at_a=at)
        else:
            world.add_wheel(last, body, at, stiffness=1e3)
        last = body
    energy = world.run(3).energy
    assert energy.total.max() - energy.total[0] < 0.05 * energy.kinetic.max()


@pytest.mark.parametrize("height", [0.97, 1, 1.02, 1.1])
def test_crates_that_land_on_a_straight_bridge_do_not_fling_it(height):
    world, last = tb.World(), None
    for index in range(30):
        plank = world.add_box((0.5 * index + 0.25, 0), (0.5, 0.1), mass=5)
        world.add_hinge(last, plank, at=(0.5 * index, 0))
        last = plank
    world.add_hinge(None, last, at=(15, 0))
    world.add_boxes([(4 + 1.2 * n, height + 0.6 * n) for n in range(6)], (0.6, 0.6), mass=20)
    energy = [world.energy.total]
    for _ in range(50):
        world.step()
        energy.append(world.energy.total)
    assert world.missed_tolerance == 0
    assert np.diff(energy).max() < 0.01 * energy[0]


@pytest.mark.parametrize(("links", "mass"), [(21, 1e-3), (61, 1e-3), (101, 1e-5), (321, 1e-4)])
def test_a_light_chain_over_a_peg_is_an_atwood_machine(links, mass):
    world = tb.World()
    world.add_circle((0, 0), 0.5, kind="static", friction=0)
    pitch = 7.5 / links
    radius = math.hypot(0.5 + 0.2 * pitch, pitch / 2)
    bend = 2 * math.asin(pitch / 2 / radius)
    over = int(math.pi / bend)
    angles = math.pi / 2 + bend * (over / 2 - np.arange(over + 1))
    arc = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    down = np.outer(np.arange(1, (links - over) // 2 + 1), (0, pitch))
    points = np.vstack([arc[0] - down[::-1], arc, arc[-1] - down])
    last = world.add_circle(points[0], 0.15, mass=1, group=1)
    for start, end in itertools.pairwise(points):
        link = world.add_capsule(start, end, 0.2 * pitch, mass=mass, group=1, friction=0)
        world.add_hinge(last, link, at=start)
        last = link
    load = world.add_circle(points[-1], 0.15, mass=1.5, group=1)
    world.add_hinge(last, load, at=points[-1])
    world.run(1.2, dt=1 / 60)
    acceleration = 0.5 * 9.81 / (2.5 + mass * links)
    assert -load.velocity[1] == approx(1.2 * acceleration, rel=0.03)
    assert world.missed_tolerance == 0
    assert world.energy.impacts < 0.02 * world.energy.kinetic
